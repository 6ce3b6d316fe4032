"""The judged lane beside one other: agreement between people, or a test between parsers."""

from dataclasses import replace
from typing import NamedTuple

from discviz.analysis.agreement import agreement
from discviz.analysis.comparison import compare
from discviz.analysis.lineup import Lineup
from discviz.analysis.study import Study
from discviz.analysis.tables import SCORE_COLUMNS, Table, score_row
from discviz.base.errors import DiscvizError
from discviz.base.progress import Progress, silent
from discviz.base.words import counted
from discviz.discourse.layers import Layer


class Comparison(NamedTuple):
    """A table, and the sentences that must go with its figures."""

    table: Table
    basis: list[str]


def annotators(study: Study, lineup: Lineup, other: str) -> tuple[Layer, Layer] | None:
    """Sides A and B, if both are people's layers. Beside itself, a layer is taken as opened."""
    if not (study.is_person(lineup[other]) and study.is_person(lineup[lineup.judged])):
        return None
    first, second = study.layers[other], study.layers[lineup.judged]
    return first.as_opened if first is second else first, second


def compare_lanes(
    study: Study, lineup: Lineup, other: str, progress: Progress = silent
) -> Comparison:
    """`other` is side A, and the judged lane side B."""
    if layers := annotators(study, lineup, other):
        return _agreement(*layers, lineup)
    second = study.analysable(lineup, progress)
    if other == lineup.reference:
        row = score_row(second.judged, second.hits)
        table = Table("A parser against the reference", ("", *SCORE_COLUMNS), [row])
        return Comparison(table, [*second.basis, "Add a lane to compare two parsers."])
    first = study.analysable(replace(lineup, judged=other), progress)
    ids = {case.dialogue.id for case in first.cases} & {case.dialogue.id for case in second.cases}
    if not ids:
        raise DiscvizError(f"{other} and {lineup.judged} have no annotated dialogue in common.")
    runs = first, second
    one, two = ([case for case in run.cases if case.dialogue.id in ids] for run in runs)
    table = compare(one, two, lineup.counting, [run.in_sample for run in runs])
    caption = replace(second, cases=two, judged=f"A is {other}, B is {lineup.judged}").basis[0]
    notes = [note for note in first.notes if note in second.notes]
    for side, run in zip("AB", runs, strict=True):
        notes += [f"{side}: {note}" for note in run.notes if note not in notes]
    return Comparison(table, [caption, *notes])


def _agreement(first: Layer, second: Layer, lineup: Lineup) -> Comparison:
    only = lineup.only
    ours = [d for d in first.dialogues if only is None or not only.isdisjoint(d.covers)]
    pairs = [(dialogue, theirs) for dialogue in ours if (theirs := second.on(dialogue))]
    found = agreement(pairs, lineup.distribution, first.opened.inventory)
    if not found.hits:
        raise DiscvizError(f"{first.name} and {second.name} have no annotated dialogue in common.")
    used = len(pairs) - found.unannotated
    name = f"{first.name} as opened" if first.name == second.name else first.name
    basis = [
        f"A is {name}, B is {second.name}: {counted(used, 'dialogue')} that both have annotated; "
        f"{lineup.distribution} distribution, links counting."
    ]
    if used < len(ours):
        basis.append(f"{counted(len(ours) - used, 'dialogue')} of A left out.")
    return Comparison(found.table(), basis)
