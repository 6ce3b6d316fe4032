"""What the library's calls give back. Jupyter shows each as a table."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from html import escape
from pathlib import Path
from typing import Any, TypeVar

from discviz.analysis.comparison import Comparison
from discviz.analysis.comparison_tables import table_of
from discviz.analysis.evaluation import Evaluation
from discviz.analysis.tables import Cell, Table
from discviz.api.arguments import check
from discviz.decoding.result import Result
from discviz.report.tables import as_html, as_text, write_table
from discviz.team.agreement import Agreement

T = TypeVar("T")
_ROWS_SHOWN = 50


def _html(table: Table, basis: Iterable[str] = ()) -> str:
    """The classes keep Jupyter from taking words between two dollar signs for a formula."""
    notes = f"<p><small>{escape(' '.join(basis))}</small></p>"
    return f'<div class="tex2jax_ignore mathjax_ignore">{as_html(table)}{notes}</div>'


def _table(records: Sequence[Mapping[str, Any]]) -> Table:
    shown = records[:_ROWS_SHOWN]
    header = list(dict.fromkeys(key for record in shown for key in record))

    def cell(value: Any) -> Cell:
        return Cell(value if value is None or isinstance(value, float) else str(value))

    rows = [[cell(record.get(key)) for key in header] for record in shown]
    note = f"The first {len(shown)} of {len(records):,} rows." if len(shown) < len(records) else ""
    return Table("", header, rows, note if records else "No rows.")


def as_kind(kind: type[T], value: Any, **more: object) -> T:
    """A dataclass value as an instance of its subclass `kind`, whose extra fields are `more`."""
    return kind(**{each.name: getattr(value, each.name) for each in fields(value)}, **more)


class Records(list[dict[str, Any]]):
    """A list of dicts, such as `pandas.DataFrame` takes."""

    def _repr_html_(self) -> str:
        return _html(_table(self))


@dataclass(frozen=True)
class Parse(Result):
    """What `decode` gives."""

    record: Mapping[str, Any] = field(kw_only=True, repr=False, compare=False)
    """How the links were made, with the same keys as a corpus's record."""

    def _repr_html_(self) -> str:
        records = [link._asdict() for link in self.links]
        return _html(_table(records), [f"Status: {self.status}.", self.message])


class Evaluated(Evaluation):
    """What `evaluate` gives."""

    def _repr_html_(self) -> str:
        records = [{"": name} | counts for name, counts in self.figures.items()]
        return _html(_table(records), self.basis)


class Agreed(Agreement):
    """What `agree` gives."""

    def _repr_html_(self) -> str:
        return _html(self.table(), self.basis)


@dataclass(frozen=True)
class Compared:
    """What `compare` gives. `systems` and `pairs` are as under `discviz compare --json`."""

    systems: list[dict[str, Any]]
    pairs: list[dict[str, Any]]
    notes: list[str]
    _comparison: Comparison = field(repr=False)

    def records(self, table: str = "scores", measure: str | None = None) -> Records:
        """The rows of a table that `discviz compare` gives under `--table` or `--by`."""
        return Records(table_of(self._comparison, table, measure).records())

    def save(self, path: Path | str, table: str = "scores", measure: str | None = None) -> None:
        """Write one of those tables as .tex or .csv."""
        check(path=path)
        write_table(table_of(self._comparison, table, measure), Path(path), self._comparison.basis)

    def as_data(self) -> dict[str, Any]:
        return self._comparison.as_data()

    def __str__(self) -> str:
        return as_text(table_of(self._comparison, "scores"), self._comparison.basis)

    def _repr_html_(self) -> str:
        return _html(table_of(self._comparison, "scores"), self._comparison.basis)
