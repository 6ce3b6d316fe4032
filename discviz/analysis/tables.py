"""Tables whose every number knows the links behind it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from discviz.analysis.case import Case
from discviz.analysis.matching import VERDICTS, Counting, Mark, Verdict, tally


class Hit(NamedTuple):
    """A mark, and the id of the dialogue that it is in."""

    dialogue: str
    mark: Mark
    note: str = ""
    kind: Literal["judged", "gold", "sides"] = "judged"
    """A prediction against gold; a gold link by itself; or two annotations, A in gold's place."""
    lane: str = ""
    """The lane to show it in, where that is not the judged one."""


class Cell(NamedTuple):
    """A value, and the links that it counts."""

    value: str | int | float | None
    hits: Sequence[Hit] = ()
    heat: float = 0.0
    """How strongly to shade it, up to 1; below 0 in the colour of errors."""
    signed: bool = False

    @property
    def text(self) -> str:
        sign = "+" if self.signed else ""
        if isinstance(self.value, float):
            return f"{self.value:{sign}z.3f}"
        return f"{self.value:{sign},}" if isinstance(self.value, int) else self.value or ""


Row = Sequence[Cell]
"""Its first cell names it."""


@dataclass(frozen=True)
class Table:
    """What an analysis gives, for the window, the report and exports alike."""

    title: str
    header: Sequence[str]
    rows: Sequence[Row]
    note: str = ""

    def cell(self, row: str, column: str) -> Cell:
        return next(cells for cells in self.rows if cells[0].value == row)[
            self.header.index(column)
        ]


def hits_of(cases: Iterable[Case], counting: Counting) -> list[Hit]:
    return [Hit(case.dialogue.id, mark) for case in cases for mark in case.marks(counting)]


def count(hits: Sequence[Hit]) -> Cell:
    return Cell(len(hits), hits)


def ratio(value: float, hits: Sequence[Hit]) -> Cell:
    """A ratio over these links; blank where there are none."""
    return Cell(value if hits else None, hits)


def by_verdict(hits: Iterable[Hit]) -> dict[Verdict, list[Hit]]:
    groups: dict[Verdict, list[Hit]] = {verdict: [] for verdict in VERDICTS}
    for hit in hits:
        groups[hit.mark.verdict].append(hit)
    return groups


SCORE_COLUMNS = (
    *("Gold", "Predicted", "Link F1", "Labelled F1", "Missed", "Spurious", "Mislabelled"),
    *("Link P", "Link R", "Labelled P", "Labelled R"),
)


def score_row(name: str, hits: Sequence[Hit]) -> Row:
    """The cells of `SCORE_COLUMNS`. Each lists its errors before its right links."""
    right, mislabelled, spurious, missed = by_verdict(hits).values()
    gold, predicted = missed + mislabelled + right, spurious + mislabelled + right
    every = missed + predicted
    total = tally(hit.mark for hit in hits)
    cells = [Cell(name, every), count(gold), count(predicted)]
    cells += ratio(total.link.f1, every), ratio(total.labelled.f1, every)
    cells += map(count, (missed, spurious, mislabelled))
    for counts in (total.link, total.labelled):
        cells += ratio(counts.precision, predicted), ratio(counts.recall, gold)
    return cells
