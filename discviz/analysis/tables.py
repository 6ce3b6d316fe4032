"""Tables whose every number knows the links behind it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np

from discviz.analysis.marks import MISLABELLED, MISSED, RIGHT, SPURIOUS, Marks
from discviz.analysis.matching import Mark
from discviz.base.arrays import Mask
from discviz.formats.names import Namer

T = TypeVar("T")
ERRORS_FIRST = (MISSED, SPURIOUS, MISLABELLED, RIGHT)


class Hit(NamedTuple):
    """A mark, and the id of the dialogue that it is in."""

    dialogue: str
    mark: Mark
    note: str = ""
    kind: Literal["judged", "gold", "sides"] = "judged"
    """`judged` sets a prediction against gold, and `gold` is a gold link by itself.

    `sides` sets two people's annotations against each other, the first in gold's place.
    """
    lane: str = ""
    """The lane to show it in, where that is not the judged one."""
    sides: tuple[str, str] = ("A", "B")
    """The names of the two annotations."""


class Deferred(Sequence[Hit]):
    """Hits that are gathered when first used, for a table with many large cells."""

    def __init__(self, gather: Callable[[], Sequence[Hit]]) -> None:
        self._gather = gather

    @cached_property
    def _hits(self) -> Sequence[Hit]:
        return self._gather()

    def __len__(self) -> int:
        return len(self._hits)

    def __iter__(self) -> Iterator[Hit]:
        return iter(self._hits)

    def __getitem__(self, index: Any) -> Any:
        return self._hits[index]


@dataclass(frozen=True, eq=False)
class Listing:
    """Marks, with the dialogues' ids and any notes, from which hits can be made."""

    marks: Marks
    ids: Sequence[str]
    notes: Mapping[int, str] = field(default_factory=dict)
    """For the hits, by the key of their pair."""

    def hits(
        self, rows: Mask | None = None, verdicts: Sequence[int] | None = ERRORS_FIRST
    ) -> Deferred:
        """The marks of `rows`, or all, that have these verdicts, sorted by them.

        With None for `verdicts`, every mark is listed, in the order of the table.
        """
        return Deferred(partial(self._gather, rows, verdicts))

    def confused(self, gold: int, predicted: int) -> Deferred:
        """The marks with these two labels."""
        return Deferred(partial(self._confused, gold, predicted))

    def _confused(self, gold: int, predicted: int) -> list[Hit]:
        return self._gather((self.marks.gold == gold) & (self.marks.predicted == predicted), None)

    def _gather(self, rows: Mask | None, verdicts: Sequence[int] | None) -> list[Hit]:
        marks = self.marks if rows is None else self.marks[rows]
        if verdicts:
            marks = marks[np.concatenate([np.flatnonzero(marks.verdicts == it) for it in verdicts])]
        found = zip(marks.dialogues.tolist(), marks, marks.pairs.tolist(), strict=True)
        return [Hit(self.ids[at], mark, self.notes.get(pair, "")) for at, mark, pair in found]


class Lazy(Sequence[T]):
    """Rows or cells that are made when they are looked at, for a table with very many."""

    def __init__(self, size: int, make: Callable[[int], T]) -> None:
        self._indices, self._make = range(size), make
        self._made: dict[int, T] = {}

    def __len__(self) -> int:
        return len(self._indices)

    def __getitem__(self, index: Any) -> Any:
        found = self._indices[index]
        if not isinstance(found, int):
            return [self[each] for each in found]
        if found not in self._made:
            self._made[found] = self._make(found)
        return self._made[found]


class Cell(NamedTuple):
    """A value, and the links that it counts."""

    value: str | int | float | None
    hits: Sequence[Hit] = ()
    heat: float = 0.0
    """How strongly to shade the cell, from -1 to 1. Below 0 it has the colour of errors."""
    signed: bool = False
    unit: Literal["share", "number", "links", "p"] = "share"
    """What a float is: `links` is a mean of counts. Only a share may be shown as a percentage."""
    deviation: float | None = None
    """The standard deviation over seeds, if the value is their mean."""
    best: bool = False

    @property
    def is_share(self) -> bool:
        return isinstance(self.value, float) and self.unit == "share"

    def figure(self, percent: bool = False) -> str:
        """The value without its deviation."""
        sign = "+" if self.signed else ""
        if not isinstance(self.value, float):
            return f"{self.value:{sign},}" if isinstance(self.value, int) else self.value or ""
        if self.unit == "p" and self.value < 0.001:
            return "< 0.001"
        return self._number(self.value, sign, percent)

    def spread(self, percent: bool = False) -> str:
        """The deviation as text, or nothing."""
        return "" if self.deviation is None else self._number(self.deviation, "", percent)

    def _number(self, value: float, sign: str, percent: bool) -> str:
        if percent and self.unit == "share":
            return f"{100 * value:{sign}z.1f}"
        return f"{value:{sign}z,.1f}" if self.unit == "links" else f"{value:{sign}z.3f}"

    @property
    def text(self) -> str:
        return " ± ".join(filter(None, [self.figure(), self.spread()]))


Row = Sequence[Cell]
"""The first cell is the row's name."""


class Plot(NamedTuple):
    """How a table is drawn as a chart."""

    rows: str
    """The name of the axis along which the rows lie."""
    measure: str
    columns: Sequence[int]
    """The columns to draw, each as a series."""
    steps: Sequence[str] = ()
    """If the rows are steps on a scale, the names of all its steps. Lines then join them."""


@dataclass(frozen=True)
class Table:
    """What an analysis gives, for the window, the report and exports alike."""

    title: str
    header: Sequence[str]
    rows: Sequence[Row]
    note: str = ""
    axes: tuple[str, str] | None = None
    """For a matrix: what its rows are, and what its columns are."""
    totals: int = 0
    """How many of its last rows sum up the others."""
    plot: Plot | None = None

    def has_deviation(self, column: int) -> bool:
        return any(row[column].deviation is not None for row in self.rows)

    def values(self) -> tuple[list[str], list[list[object]]]:
        """The header and the rows as plain values. Deviations get columns of their own."""
        header: list[str] = []
        rows: list[list[object]] = [[] for _ in self.rows]
        for column, title in enumerate(self.header):
            width = 2 if self.has_deviation(column) else 1
            header += [title, f"{title} sd"][:width]
            for values, row in zip(rows, self.rows, strict=True):
                values += [row[column].value, row[column].deviation][:width]
        return header, rows

    def records(self) -> list[dict[str, Any]]:
        header, rows = self.values()
        # A system or a label may have the name of another column.
        keys = list(map(Namer(), header))
        return [dict(zip(keys, row, strict=True)) for row in rows]

    def cell(self, row: str, column: str) -> Cell:
        cells = next(cells for cells in self.rows if cells[0].value == row)
        return cells[self.header.index(column)]


def with_best(cells: Sequence[Cell]) -> list[Cell]:
    """Cells that compete, with the highest marked as the best."""
    values = [cell.value for cell in cells if isinstance(cell.value, int | float)]
    if len(values) < 2 or not max(values):
        return list(cells)
    return [cell._replace(best=cell.value == max(values)) for cell in cells]


def count(hits: Sequence[Hit]) -> Cell:
    return Cell(len(hits), hits)
