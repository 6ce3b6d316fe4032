"""How the annotation of several corpora is shaped, side by side."""

from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from discviz.analysis import facets
from discviz.analysis.case import Case, Cases
from discviz.analysis.tables import Cell, Table
from discviz.base.arrays import Indices
from discviz.base.errors import DiscvizError
from discviz.base.words import counted
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue
from discviz.structure.distribution import Distribution, distribute
from discviz.structure.units import Units

StatisticName = Literal[
    "distance", "parents", "label", "cdu-size", "cdu-depth", "act", "source-act"
]
_NO_ACT = "(none)"
_DEEPEST = 4


def _banded(numbers: list[int] | Indices, first: int, last: int) -> dict[str, int]:
    """How often each number from `first` to `last` occurs. Larger ones count as `last`."""
    counts = np.bincount(np.minimum(np.array(numbers, np.intp), last), minlength=last + 1)
    names = [*map(str, range(first, last)), f"{last} or more"]
    return dict(zip(names, counts[first:].tolist(), strict=True))


def _distances(cases: Cases) -> dict[str, int]:
    names, numbers = facets.distance(cases, cases.marks())
    return dict(zip(names, np.bincount(numbers, minlength=len(names)).tolist(), strict=True))


def _labels(cases: Cases) -> dict[str, int]:
    counts = Counter({label: it.gold for label, it in cases.marks().by_label.items()})
    return dict(counts.most_common())


def _cdu_sizes(cases: Cases) -> dict[str, int]:
    sizes: list[int] = []
    for dialogue in cases.dialogues:
        units = Units(dialogue)
        sizes += (len(units.edus(cdu.id)) for cdu in dialogue.cdus)
    return _banded(sizes, 0, 6)


def _cdu_depths(cases: Cases) -> dict[str, int]:
    depths = [_depth(dialogue, cdu.id) for dialogue in cases.dialogues for cdu in dialogue.cdus]
    return _banded(depths, 1, _DEEPEST)


def _depth(dialogue: Dialogue, cdu: str) -> int:
    """1 for a CDU that holds no other. It stops at `_DEEPEST`, since a CDU may contain itself."""
    cdus, level, depth = dialogue.cdu_by_id, {cdu}, 0
    while level and depth < _DEEPEST:
        level = {member for id_ in level for member in cdus[id_].members if member in cdus}
        depth += 1
    return depth


class _Statistic(NamedTuple):
    title: str
    rows: str
    counts: Callable[[Cases], Mapping[str, int]]


_STATISTICS = {
    "distance": _Statistic("Links by distance", "Distance", _distances),
    "parents": _Statistic("EDUs by parents", "Parents", lambda it: _banded(it.gold_parents, 0, 4)),
    "label": _Statistic("Links by label", "Label", _labels),
    "cdu-size": _Statistic("CDUs by their number of EDUs", "EDUs", _cdu_sizes),
    "cdu-depth": _Statistic("CDUs by depth; 1 holds only EDUs", "Depth", _cdu_depths),
}


def stats_by(corpora: Mapping[str, Corpus], by: StatisticName, distribution: Distribution) -> Table:
    """A table of the corpora's linked dialogues. The others would only add EDUs without parents."""
    by_corpus = {name: _cases_of(corpus, distribution) for name, corpus in corpora.items()}
    covered = ", ".join(
        f"{len(by_corpus[name]):,} of {counted(len(corpus), 'dialogue')} of {name}"
        for name, corpus in corpora.items()
    )
    note = f"Counted: {covered}; {distribution} distribution."
    if by in ("act", "source-act"):
        return _label_by_act(by_corpus, "target" if by == "act" else "source", note)
    title, rows, counts = _STATISTICS[by]
    columns = {name: counts(cases) for name, cases in by_corpus.items()}
    if not _used_rows(columns):
        raise DiscvizError(f"there is nothing to count by {by} in {', '.join(corpora)}")
    header = [rows, *(text for name in columns for text in (name, f"{name} share"))]

    def cells(row: str, column: Mapping[str, int]) -> tuple[Cell, Cell]:
        number, total = column.get(row, 0), sum(column.values())
        return Cell(number), Cell(number / total if total else None)

    lines = [
        [Cell(row), *(cell for column in columns.values() for cell in cells(row, column))]
        for row in _used_rows(columns)
    ]
    return Table(title, header, lines, note)


def _cases_of(corpus: Corpus, distribution: Distribution) -> Cases:
    graph = partial(distribute, distribution=distribution, inventory=corpus.inventory)
    linked = (each for each in corpus if each.relations or len(each.edus) < 2)
    return Cases.of(Case(dialogue, graph(dialogue), None) for dialogue in linked)


def _used_rows(columns: Mapping[str, Mapping[str, int]]) -> list[str]:
    rows = dict.fromkeys(row for column in columns.values() for row in column)
    return [row for row in rows if any(column.get(row) for column in columns.values())]


def _label_by_act(by_corpus: Mapping[str, Cases], end: str, note: str) -> Table:
    """A row for each label, and for each corpus a column for each act."""
    if not any(cases.edus.named("act") for cases in by_corpus.values()):
        raise DiscvizError(f"there are no dialogue acts in {', '.join(by_corpus)}")
    columns = {}
    for name, cases in by_corpus.items():
        marks, edus = cases.marks(), cases.edus
        numbers = marks.numbers[1 if end == "target" else 0]
        flags = {act: np.isin(numbers, own) for act, own in sorted(edus.named("act").items())}
        flags[_NO_ACT] = ~np.any([np.zeros(len(marks), bool), *flags.values()], axis=0)
        for act, rows in flags.items():
            if rows.any():
                title = act if len(by_corpus) == 1 else f"{name}: {act}"
                columns[title] = {label: it.gold for label, it in marks[rows].by_label.items()}
    labels = _used_rows({name: _labels(cases) for name, cases in by_corpus.items()})
    lines = [[Cell(it), *(Cell(own.get(it, 0)) for own in columns.values())] for it in labels]
    return Table(f"Links by label and the {end}'s act", ["Label", *columns], lines, note)
