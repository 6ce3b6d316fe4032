"""How one layer follows a change of the text. Any thread may call."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from discviz.discourse.carrying import Carried, Conflict, Take, carry
from discviz.discourse.carrying.alignment import components
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.layers import Layer
from discviz.formats.names import Namer
from discviz.project.incoming import Reading
from discviz.project.revision import Revision
from discviz.structure.versions import Family


class Swap(NamedTuple):
    """In one layer, `after` takes the place of the neighbours `before`."""

    layer: str
    before: tuple[Dialogue, ...]
    after: tuple[Dialogue, ...]


def transcripts(dialogues: Iterable[Dialogue]) -> set[str]:
    return {id_ for dialogue in dialogues for id_ in dialogue.covers}


def named(dialogue: Dialogue, name: str) -> Dialogue:
    """Under another id, over the same transcripts."""
    return dialogue if name == dialogue.id else replace(dialogue, id=name).over(dialogue.covers)


def left_behind(dialogue: Dialogue) -> Conflict:
    message = f"{dialogue.id} is no longer in the source. It is kept here, with the work on it."
    return Conflict("words", message, dialogue.covers[0], "")


def _grouped(*sides: Sequence[Iterable[object]]) -> Iterator[list[list[int]]]:
    """Each side lists things by their keys. Gives the places of those that keys connect."""
    nodes = [(side, at) for side, things in enumerate(sides) for at in range(len(things))]
    first: dict[object, tuple[int, int]] = {}
    ties = [
        (first.setdefault(key, node), node) for node in nodes for key in sides[node[0]][node[1]]
    ]
    for group in map(sorted, components(nodes, ties)):
        yield [[at for side, at in group if side == each] for each in range(len(sides))]


def reworded(dialogues: Sequence[Dialogue], changes: Sequence[Family]) -> Carried:
    """With the new words, and their own cuts and annotation."""
    result: dict[str, Dialogue | None] = {each.id: each for each in dialogues}
    conflicts: list[Conflict] = []
    keys = [each.covers for each in dialogues], [transcripts(each.old) for each in changes]
    for own, changed in _grouped(*keys):
        if own and changed:
            ours = [dialogues[at] for at in own]
            old, new = ([d for at in changed for d in changes[at][side]] for side in (0, 1))
            carried = carry(ours, old, new)
            result |= {each.id: None for each in ours} | {d.id: d for d in carried.dialogues}
            conflicts += carried.conflicts
    return Carried(tuple(filter(None, result.values())), tuple(conflicts))


def corrections(
    revision: Revision, before: Sequence[Dialogue], after: Sequence[Dialogue], take: Take
) -> tuple[list[Swap], Sequence[Conflict]]:
    """What a typed correction of some dialogues does to a layer, and what that loses."""
    covering = revision.in_order(revision.layer.covering(transcripts(before)))
    carried = carry(covering, before, after, take, same_ids=True) if covering else Carried(())
    now = {each.id: (each,) for each in carried.dialogues}
    swaps = (Swap(revision.name, (each,), now.get(each.id, ())) for each in covering)
    return [swap for swap in swaps if swap.before != swap.after], carried.conflicts


def edits_carried(edits: Revision, to: Layer, reading: Reading) -> tuple[Revision, list[Conflict]]:
    """The edits, on the next version of the opened dialogues. That names the same transcripts."""
    revision, conflicts = Revision(to, reading, {}), list[Conflict]()
    if not edits.changed_slots:
        return revision, conflicts
    if edits.opened is not edits.as_read.opened:
        # The edits have the labels of the user's inventory, so the other two must have them too.
        revision.set_inventory(edits.opened.inventory)
    versions = edits.opened.dialogues, tuple(edits), revision.opened.dialogues
    keys = (
        [each.covers for each in versions[0]],
        [transcripts(edits.originals(each) or [each]) for each in versions[1]],
        [each.covers for each in versions[2]],
    )
    namer = Namer(each.id for each in to.opened.dialogues)
    for group in _grouped(*keys):
        old, ours, new = (
            [v[at] for at in places] for v, places in zip(versions, group, strict=True)
        )
        if ours == old:
            continue
        if new:
            # A dialogue that the user had pasted may have come into the source since.
            carried = carry(ours, old or [each.unannotated() for each in ours], new, "annotation")
        else:
            carried = Carried(tuple(ours), tuple(map(left_behind, ours)) if old else ())
        conflicts += carried.conflicts
        free = {each.id for each in new}
        after = [d if d.id in free else named(d, namer(d.id)) for d in carried.dialogues]
        if [each.id for each in after] == [each.id for each in new]:
            for one, two in zip(new, after, strict=True):
                revision.replace([one], [two])
        else:
            revision.replace(new, after)
    return revision, conflicts
