"""The window's jobs that set lanes side by side: comparisons, and the search for weak spots."""

from dataclasses import replace
from typing import NamedTuple

from discviz.analysis.comparison import Comparison, compare
from discviz.analysis.comparison_tables import table_of
from discviz.analysis.lineup import Lane, Lineup
from discviz.analysis.study import Study
from discviz.analysis.tables import Hit, Table
from discviz.analysis.weak_spots import weak_spots
from discviz.analysis.weak_spots.spots import WeakSpots
from discviz.base.errors import DiscvizError
from discviz.base.progress import Progress, in_steps, silent, subprogress
from discviz.structure.patterns import Pattern


class TableWithBasis(NamedTuple):
    """A table, and the sentences that must go with its figures."""

    table: Table
    basis: list[str]


class TableRequest(NamedTuple):
    """The arguments of `table_of` for one table of a comparison, and the slice to cover."""

    name: str
    measure: str | None = None
    where: Pattern | None = None


def _comparison(
    study: Study, lineup: Lineup, where: Pattern | None, progress: Progress
) -> Comparison:
    def takes_part(lane: Lane) -> bool:
        """An annotator's empty layer does not, since it would leave no dialogue that all have."""
        if lane.name == lineup.judged or not study.is_person(lane):
            return True
        return any(dialogue.relations for dialogue in study.layers[lane.name].dialogues)

    def compared() -> Comparison:
        systems = replace(lineup, lanes=tuple(filter(takes_part, lineup.lanes))).compared
        names = [name for seeds in systems.values() for name in seeds]
        if not names:
            raise DiscvizError("Tick a lane other than the reference to compare it.")
        runs = {
            name: study.judge_or_refuse(replace(lineup, judged=name), step)
            for name, step in in_steps(names, progress)
        }
        subject = next((name for name in systems if lineup.judged in systems[name]), None)
        seeds = {name: [runs[lane] for lane in systems[name]] for name in systems}
        return compare(seeds, subject).sliced(where)

    return study.latest((lineup, where), compared)


def compare_lanes(
    study: Study, lineup: Lineup, asked: TableRequest, progress: Progress = silent
) -> TableWithBasis:
    """A table without the links behind its cells, which are too many to send to the window."""
    found = _comparison(study, lineup, asked.where, progress)
    return TableWithBasis(without_links(table_of(found, asked.name, asked.measure)), found.basis)


def without_links(table: Table) -> Table:
    return replace(table, rows=[[cell._replace(hits=()) for cell in row] for row in table.rows])


def links_behind(
    study: Study,
    lineup: Lineup,
    asked: TableRequest,
    row: int,
    column: int,
    progress: Progress = silent,
) -> list[Hit]:
    """The links behind one cell of the table that `compare_lanes` gave."""
    found = _comparison(study, lineup, asked.where, progress)
    return list(table_of(found, asked.name, asked.measure).rows[row][column].hits)


def lane_weak_spots(
    study: Study, lineup: Lineup, rival: str, progress: Progress = silent
) -> WeakSpots:
    """The judged lane's weak spots, by itself or against the lane that `rival` names."""
    run, other = study.judge_or_refuse(lineup, subprogress(progress, 0, 3)), None
    if rival:
        other = study.judge_or_refuse(replace(lineup, judged=rival), subprogress(progress, 1, 3))
    return weak_spots(run, other, subprogress(progress, 2, 3))
