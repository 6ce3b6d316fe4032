"""The judged lane beside others: agreement between two people, or a comparison of systems."""

from dataclasses import replace
from typing import NamedTuple

from discviz.analysis.agreement import agreement
from discviz.analysis.comparison import Comparison, compare
from discviz.analysis.comparison_tables import table_of
from discviz.analysis.judgement import part
from discviz.analysis.lineup import Lane, Lineup
from discviz.analysis.study import Study
from discviz.analysis.tables import Hit, Table
from discviz.base.errors import DiscvizError
from discviz.base.progress import Progress, silent
from discviz.base.words import counted
from discviz.discourse.layers import Layer


class Shown(NamedTuple):
    """A table, and the sentences that must go with its figures."""

    table: Table
    basis: list[str]


def annotators(study: Study, lineup: Lineup, other: str) -> tuple[Layer, Layer] | None:
    """Sides A and B, if both are people's layers. Beside itself, a layer is taken as opened.

    So is the reference, as in every score, or adjudicating into it would raise the agreement.
    """
    if not (study.is_person(lineup[other]) and study.is_person(lineup[lineup.judged])):
        return None
    if other == lineup.judged:
        return study.layers[other].as_opened, study.layers[other]

    def side(name: str) -> Layer:
        layer = study.layers[name]
        came_annotated = any(dialogue.relations for dialogue in layer.opened.dialogues)
        return study.reference(lineup) if name == lineup.reference and came_annotated else layer

    return side(other), side(lineup.judged)


def _comparison(study: Study, lineup: Lineup, progress: Progress) -> Comparison:
    def is_empty(lane: Lane) -> bool:
        return study.is_person(lane) and not any(
            d.relations for d in study.layers[lane.name].dialogues
        )

    def judged() -> Comparison:
        # An annotator's empty layer would leave no dialogue that all have.
        lanes = tuple(it for it in lineup.lanes if it.name == lineup.judged or not is_empty(it))
        systems = replace(lineup, lanes=lanes).compared
        names = [name for seeds in systems.values() for name in seeds]
        if not names:
            raise DiscvizError("Tick a lane other than the reference to compare it.")
        runs = {
            name: study.analysable(replace(lineup, judged=name), part(progress, n, len(names)))
            for n, name in enumerate(names)
        }
        subject = next((name for name in systems if lineup.judged in systems[name]), None)
        return compare({name: [runs[lane] for lane in systems[name]] for name in systems}, subject)

    return study.latest(lineup, judged)


def compare_lanes(study: Study, lineup: Lineup, table: str, progress: Progress = silent) -> Shown:
    """Without the links behind its cells, which are too many to send to the window at once."""
    found = _comparison(study, lineup, progress)
    full = table_of(found, table)
    rows = [[cell._replace(hits=()) for cell in row] for row in full.rows]
    return Shown(replace(full, rows=rows), found.basis)


def links_behind(
    study: Study, lineup: Lineup, table: str, row: int, column: int, progress: Progress = silent
) -> list[Hit]:
    """Of one cell of what `compare_lanes` gives."""
    return list(table_of(_comparison(study, lineup, progress), table).rows[row][column].hits)


def compare_people(study: Study, lineup: Lineup, other: str, progress: Progress = silent) -> Shown:
    """`other` is side A, and the judged lane side B."""
    layers = annotators(study, lineup, other)
    if not layers:
        raise DiscvizError(f"{other} and {lineup.judged} are not both people's layers.")
    first, second = layers
    only = lineup.only
    ours = [d for d in first.dialogues if only is None or not only.isdisjoint(d.covers)]
    pairs = [(dialogue, theirs) for dialogue in ours if (theirs := second.on(dialogue))]
    found = agreement(pairs, lineup.distribution, first.opened.inventory)
    if not found.hits:
        raise DiscvizError(f"{first.name} and {second.name} have no annotated dialogue in common.")
    used = len(pairs) - found.unannotated

    def title(side: Layer) -> str:
        if side.corrections:
            return f"{side.name} with {counted(len(side.corrections), 'edited dialogue')}"
        edited = study.layers[side.name].corrections
        return f"{side.name} as opened" if edited or first.name == second.name else side.name

    basis = [
        f"A is {title(first)}, B is {title(second)}: "
        f"{counted(used, 'dialogue')} that both have annotated; "
        f"{lineup.distribution} distribution, links counting."
    ]
    if used < len(ours):
        basis.append(f"{counted(len(ours) - used, 'dialogue')} of A left out.")
    return Shown(found.table(), basis)
