"""From a prediction to an annotation: what accepting and completing add."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from discviz.base.errors import DiscvizError
from discviz.base.progress import Progress
from discviz.decoding import decode
from discviz.decoding.effects import Effect
from discviz.decoding.presets import preset
from discviz.decoding.settings import DECODERS
from discviz.discourse.dialogue import Dialogue, Link, Pin, Relation
from discviz.discourse.edits import groups, links
from discviz.discourse.labels import Inventory
from discviz.discourse.scores import ScoreTable
from discviz.structure.distribution import distribute
from discviz.structure.units import Units
from discviz.systems.scorers import Scorer
from discviz.systems.system import System


def with_head_links(dialogue: Dialogue, wanted: Sequence[Link]) -> Dialogue:
    """Add links of a head graph as the model's, each end on the widest CDU that it stands for."""
    units = Units(dialogue)
    headed: defaultdict[int | None, list[str]] = defaultdict(list)
    for cdu in sorted(dialogue.cdu_by_id, key=lambda id_: -len(units.inside(id_))):
        headed[units.head(cdu)].append(cdu)

    def end(row: int, other: int) -> str:
        apart = (cdu for cdu in headed[row] if other not in units.edus(cdu))
        return next(apart, dialogue.edus[row].id)

    relations = (Relation("", end(i, j), end(j, i), label) for i, j, label in wanted)
    return links.propose(dialogue, relations)


def with_predicted_cdus(
    dialogue: Dialogue, wanted: Sequence[Link], sdrs: Dialogue, cdus: Collection[str] = ()
) -> Dialogue:
    """Add links and CDUs of the predicted `sdrs` as the model's.

    A link that the prediction lifts onto a CDU brings that CDU along.
    """
    units = Units(sdrs)
    lifted: dict[object, Relation] = {
        (units.head(r.source), units.head(r.target), r.label): r for r in sdrs.relations
    }
    relations = [lifted.get(link) or dialogue.relations_of([link])[0] for link in wanted]
    ends = {end for r in relations for end in (r.source, r.target) if end in sdrs.cdu_by_id}
    own = Units(dialogue)
    present = {own.edus(cdu.id): cdu.id for cdu in dialogue.cdus}
    taken = {row for rows in present for row in rows}
    names = {}
    for id_ in sorted({*cdus, *ends}, key=units.edus):
        rows = units.edus(id_)
        # A new CDU inside or across a person's could change a head, and so the gold graph.
        if taken.isdisjoint(rows):
            dialogue = groups.group(dialogue, [dialogue.edus[r].id for r in rows], by_model=True)
            present[rows] = dialogue.cdus[-1].id
        names[id_] = present.get(rows) or dialogue.edus[units.head(id_) or 0].id
    renamed = links.renamed(replace(sdrs, relations=tuple(relations)), names)
    return links.propose(dialogue, renamed.relations)


def in_inventory(
    wanted: Sequence[Link], scores: ScoreTable | None, inventory: Inventory
) -> list[Link]:
    """The links, where a label that the inventory lacks gives way to the likeliest that it has."""

    def label(link: Link) -> str:
        ranked = scores.ranked_labels(link.source, link.target) if scores else []
        names = (link.label, *(name for name, _ in ranked))
        return next(
            (inventory[name].name for name in names if name in inventory), inventory.commonest
        )

    return [link._replace(label=label(link)) for link in wanted]


def completion(
    dialogue: Dialogue, system: System, scorer: Scorer, inventory: Inventory, progress: Progress
) -> list[Link]:
    """Parents for the EDUs that have none, decoded with the annotation and the pins fixed.

    Annotators break the decoder's constraints freely, so those that clash with them are lifted.
    """
    graph = distribute(dialogue, "head", inventory)
    fixed = [Pin(r.source, r.target, r.label) for r in dialogue.relations_of(list(graph))]
    pairs = {pin[:2] for pin in fixed}
    pins = fixed + [pin for pin in dialogue.pins if pin[:2] not in pairs]
    settings = system.for_heads().settings
    # Only a decoder that obeys every kind of effect can keep all links of the annotation.
    if Effect not in DECODERS[settings.decoder].obeys:
        settings = preset("best")
    scores = scorer.table(dialogue, "head", progress)
    while True:
        result = decode(dialogue, scores, settings, inventory, pins=pins, progress=progress)
        if result.status != "impossible":
            attached = {link.target for link in graph}
            return in_inventory(
                [link for link in result.links if link.target not in attached], scores, inventory
            )
        if clashing := [name for name in result.clash if name in settings.constraints]:
            # A single root is what makes the result complete, so it goes last.
            name = min(clashing, key=lambda name: name == "single_root")
            settings = settings.without([name])
        elif result.clashing_pins:
            pins = [pin for pin in pins if pin != result.clashing_pins[-1]]
        else:
            raise DiscvizError(result.message)
