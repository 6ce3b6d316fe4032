"""What each person had finished in each round of a campaign.

A dialogue says in which round it was last finished. Its versions of earlier rounds are in the
history of the lead's project, as each gathering left them.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

from discviz.discourse.dialogue import Dialogue, lines_in
from discviz.discourse.edits.labels import with_inventory_names
from discviz.discourse.layers import Layer
from discviz.project.codec import key_of
from discviz.project.file.reading import Contents
from discviz.project.history import History
from discviz.team.people import independent_work

FinishedWork = Mapping[str, Sequence[Dialogue]]
"""The finished dialogues, by person."""


def work_by_round(people: Sequence[Layer], project: Contents | None) -> dict[int, FinishedWork]:
    """Everyone's finished work as it stood at the end of each round, under the present labels."""
    inventory = people[0].opened.inventory
    found = defaultdict[int, dict[str, list[Dialogue]]](lambda: defaultdict(list))
    withdrawn = {it.name: [d for d in it.with_messages if d.withdrawn] for it in people}
    past = _past(project) if project else ()
    # From the present backwards, so that a round keeps the last version that was finished in it.
    for layers in chain([people], past):
        for layer in (each for each in layers if each.name in withdrawn):
            done = _outside(withdrawn[layer.name], independent_work(layer, people))
            for round_ in {max(each.round, 1) for each in done}:
                own = found[round_][layer.name]
                older = _outside(own, (each for each in done if max(each.round, 1) == round_))
                own += (with_inventory_names(inventory, each) for each in older)
    rounds, so_far = dict[int, FinishedWork](), {layer.name: list[Dialogue]() for layer in people}
    for round_, new in sorted(found.items()):
        so_far = {name: [*new[name], *_outside(new[name], old)] for name, old in so_far.items()}
        rounds[round_] = so_far
    return rounds


def _outside(taken: Iterable[Dialogue], others: Iterable[Dialogue]) -> list[Dialogue]:
    """The dialogues among `others` that share no line with those that are `taken`."""
    lines = lines_in(taken).keys()
    return [each for each in others if lines.isdisjoint(each.lines)]


def _past(project: Contents) -> Iterator[Sequence[Layer]]:
    """The layers after each gathering or hand-out that has not been taken back, latest first."""
    keys = [key_of("gathered", name) for name in project.state.layers]
    steps = (entry.latest for entry in History(project.steps).done)
    ids = {step.id for step in steps if not step.changed.isdisjoint(keys)}
    numbers = [number for number, step in enumerate(project.steps) if step.id in ids]
    return (list(state.layers.values()) for state in project.going_back(numbers))
