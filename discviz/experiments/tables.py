"""A table of measured figures, each beside the published one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple


class Measured(NamedTuple):
    """One figure, and the paper's if it gives one."""

    measured: float
    published: float | None = None


ResultRows = dict[tuple[str, ...], Sequence[Measured]]
"""A table's cells, by the words that say what each row is."""


def cells(measured: Iterable[float], published: Iterable[float] = ()) -> list[Measured]:
    return [Measured(*figures) for figures in zip_longest(measured, published)]


@dataclass(frozen=True)
class ResultsTable:
    """What an experiment found, to be printed as Markdown or JSON."""

    title: str
    keys: tuple[str, ...]
    """The headings of the columns that say what a row is."""
    columns: tuple[str, ...]
    rows: ResultRows
    number: str = ".3f"
    """How figures are written, as a format specification."""
    note: str = ""

    def _text(self, cell: Measured) -> str:
        published = "" if cell.published is None else f" ({cell.published:{self.number}})"
        return f"{cell.measured:{self.number}}{published}"

    def markdown(self) -> str:
        head = (*self.keys, *self.columns)
        body = [(*key, *map(self._text, row)) for key, row in self.rows.items()]
        widths = [max(map(len, column)) for column in zip(head, *body, strict=True)]
        lines = [
            f"| {' | '.join(map(str.ljust, row, widths))} |"
            for row in (head, ["-" * width for width in widths], *body)
        ]
        return "\n".join([f"### {self.title}", "", *lines, "", self.note]).strip()

    def as_data(self) -> dict[str, object]:
        rows = [
            dict(zip(self.keys, key, strict=True))
            | {name: cell._asdict() for name, cell in zip(self.columns, row, strict=True)}
            for key, row in self.rows.items()
        ]
        return {"title": self.title, "note": self.note, "rows": rows}
