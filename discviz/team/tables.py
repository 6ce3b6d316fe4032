"""The tables of a team's work, for the window."""

from dataclasses import replace
from typing import Any

from discviz.analysis.lane_comparisons import TableWithBasis, without_links
from discviz.analysis.lineup import Lineup
from discviz.analysis.study import Study
from discviz.analysis.tables import Cell, Hit, Table
from discviz.base.progress import Progress, silent
from discviz.discourse.dialogue import Dialogue
from discviz.project.file.reading import Contents
from discviz.project.renaming import pseudonymiser
from discviz.project.state import State
from discviz.team.agreement import Agreement, agreement
from discviz.team.people import annotators
from discviz.team.workload import workload

TEAM_TABLES: dict[str, tuple[str, Any]] = {
    "Work by person": ("work", "person"),
    "Work by dialogue": ("work", "dialogue"),
    "What is waiting": ("work", "waiting"),
    "Agreement by pair": ("agreement", "pair"),
    "Agreement by person": ("agreement", "person"),
    "Agreement by label": ("agreement", "label"),
    "Agreement by feature": ("agreement", "feature"),
    "Agreement by dialogue": ("agreement", "dialogue"),
    "Agreement by round": ("history", "round"),
}
"""By title: what a table is computed from, and what one of its rows is."""


def _agreement(study: Study, lineup: Lineup, progress: Progress) -> Agreement:
    people = annotators(study.layers.values())
    if len(people) == 1 and people[0].corrections:
        people.insert(0, replace(people[0].as_opened, name=f"{people[0].name} as opened"))
    key = "agreement", lineup.distribution, lineup.only
    return study.latest(key, lambda: agreement(people, lineup.distribution, progress, lineup.only))


def team_table(
    study: Study, lineup: Lineup, title: str, progress: Progress = silent
) -> TableWithBasis:
    """One of `TEAM_TABLES`, without the links behind its cells."""
    kind, by = TEAM_TABLES[title]
    if kind == "work":
        return TableWithBasis(workload(list(study.layers.values()), by), [])
    found = _agreement(study, lineup, progress)
    return TableWithBasis(without_links(found.table(by)), found.basis)


def round_table(project: Contents, lineup: Lineup, progress: Progress = silent) -> TableWithBasis:
    """Agreement by round. It needs the project's history, which a study lacks."""
    people = annotators(project.state.layers.values())
    found = agreement(people, lineup.distribution, progress, lineup.only, project)
    return TableWithBasis(found.table("round"), found.basis)


def behind_team_cell(
    study: Study, lineup: Lineup, title: str, row: int, column: int, progress: Progress = silent
) -> tuple[list[Hit], dict[str, Dialogue]]:
    """The links of one cell of an agreement table, and the dialogues that they are in."""
    found = _agreement(study, lineup, progress)
    hits = list(found.table(TEAM_TABLES[title][1]).rows[row][column].hits)
    return hits, found.texts(hits)


def for_export(table: Table, state: State) -> Table:
    """The table with its dialogues' ids as an export under pseudonyms has them."""
    public = pseudonymiser(state)
    if not public or table.header[0] != "Dialogue":
        return table
    return replace(table, rows=[[Cell(public(row[0].text)), *row[1:]] for row in table.rows])
