"""Who has been given which dialogues, and how far they are with them."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from discviz.analysis.tables import Cell, Table
from discviz.discourse.dialogue import PROPOSED_BY, Dialogue, feature
from discviz.discourse.layers import Layer
from discviz.team.messaging import status_of, waiting_table
from discviz.team.people import annotators

WorkloadRows = Literal["person", "dialogue", "waiting"]
_COLUMNS = {
    "handed out": "Not begun",
    "in progress": "In progress",
    "done": "Done",
    "sent back": "Sent back",
    "skipped": "Skipped",
}


def not_handed_out(dialogues: Sequence[Dialogue], people: Sequence[Layer]) -> list[Dialogue]:
    """The dialogues that none of these people has, or that were withdrawn from all who had them."""
    return [
        each
        for each in dialogues
        if all(part.withdrawn for layer in people for part in layer.parts_of(each))
    ]


def _stage(layer: Layer, dialogue: Dialogue) -> str | None:
    """How far a person is with a dialogue of any layer; None if they were never given it."""
    if not (parts := layer.parts_of(dialogue)):
        return None
    for status in map(status_of, parts):
        if status in ("withdrawn", "sent back", "skipped"):
            return status
    if all(part.done for part in parts):
        return "done"
    begun = any(each.annotation or each.reviewed for each in parts)
    if layer.origin.corrects:
        proposers = {feature(it.features, PROPOSED_BY) for each in parts for it in each.relations}
        begun = not proposers.isdisjoint(("", layer.author))
    return "in progress" if begun else "handed out"


def _numbers(dialogues: Sequence[Dialogue], stages: Sequence[str | None]) -> list[int]:
    """One person's row, from their stage in each dialogue."""
    counts, edus = Counter[str](), Counter[str]()
    for dialogue, stage in zip(dialogues, stages, strict=True):
        if stage and stage != "withdrawn":
            counts[stage] += 1
            edus[stage] += len(dialogue.edus)
    return [counts.total(), *(counts[stage] for stage in _COLUMNS), edus.total(), edus["done"]]


def workload(layers: Sequence[Layer], by: WorkloadRows = "person") -> Table:
    """Who has done what. Dialogues are those of the first layer that has their text."""
    if by == "waiting":
        return waiting_table(layers)
    people, rows = annotators(layers), list[Dialogue]()
    for number, layer in enumerate(layers):
        rows += (d for d in layer.dialogues if not any(it.parts_of(d) for it in layers[:number]))
    stages = [[_stage(layer, dialogue) for layer in people] for dialogue in rows]
    left = sum({*row} <= {None, "withdrawn"} for row in stages)
    note = f"Not handed out: {left:,} of {len(rows):,} dialogues."
    note += "".join(
        f" {it.name} corrects {it.origin.corrects}." for it in people if it.origin.corrects
    )
    if by == "dialogue":
        header = ["Dialogue", "EDUs", "Done by", *(layer.name for layer in people)]
        cells = [
            [Cell(each.id), Cell(len(each.edus)), Cell(row.count("done")), *map(Cell, row)]
            for each, row in zip(rows, stages, strict=True)
        ]
        return Table("Who has done what", header, cells, note)
    cells = [
        [Cell(layer.name), *map(Cell, _numbers(rows, [row[column] for row in stages]))]
        for column, layer in enumerate(people)
    ]
    header = ["Person", "Handed out", *_COLUMNS.values(), "EDUs", "EDUs done"]
    return Table("Who has done what", header, cells, note)
