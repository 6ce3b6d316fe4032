"""CSV and TSV: finding the header, reading rows by column name, and writing cells as text."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from discviz.base.limits import MAX_VALUES
from discviz.discourse.labels import spelling_key
from discviz.formats.disk import Files
from discviz.formats.names import Namer
from discviz.formats.reading import Fault, Reading, check_count

SUFFIXES = (".csv", ".tsv")

_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+@-])")
_NEGATIVE = re.compile(r"-[0-9]+(\.[0-9]+)?%?")
_TITLE_ROWS = 20
_SEPARATORS = "\t,;|"
_QUOTED_CELL = re.compile(r'(?<![^\t,;|\r\n]) *"(?:[^"]|"")*+(?:"(?![^\t,;|\r\n])|\Z)')


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """CSV in which a spreadsheet finds no formula: such a cell starts with an apostrophe."""
    out = io.StringIO()
    csv.writer(out).writerows([_guarded(cell) for cell in row] for row in rows)
    return out.getvalue()


def _guarded(cell: object) -> object:
    risky = isinstance(cell, str) and _FORMULA.match(cell) and not _NEGATIVE.fullmatch(cell)
    return f"'{cell}" if risky else cell


def unguarded(cell: str) -> str:
    """The text that `csv_text` was given."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


@dataclass
class RawTable:
    """A table in a file, whose rows are read as they are asked for."""

    text: str
    separator: str
    header: list[str]
    header_row: int
    """Counted from 0; -1 if the file has no header."""
    columns: dict[str, int] = field(default_factory=dict)
    """The column of each role that a heading names."""
    skipped: dict[int, str] = field(default_factory=dict)
    """Filled in as the rows are read: why each line that is not blank was left out."""

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row below the header, with its line. Short rows are filled up with empty cells."""
        header = self.header
        check_count(max(map(self.text.count, "\r\n")) * len(header), "cells", MAX_VALUES)
        for number, (line, cells) in enumerate(_rows(self.text, self.separator, True)):
            stripped = [cell.strip() for cell in cells]
            if not any(stripped):
                continue
            if number <= self.header_row or (stripped == header and not header[0].isdigit()):
                self.skipped[line] = "headings and the rows above them"
                continue
            if any(stripped[len(header) :]):
                raise Fault(
                    f"line {line}: {len(cells)} cells under {len(header)} headings; "
                    f"put quotation marks around text that holds {self.separator!r}"
                )
            yield line, cells + [""] * (len(header) - len(cells))


def choose_tables(files: Files, layer: str | None, reading: Reading) -> list[Path]:
    """A folder's tables. Of a STAC game's, only those in which the turns are cut into EDUs."""
    sheets = files.with_suffix(*SUFFIXES)
    return [path for path in sheets if path.parent.name == "segmented"] or sheets


def headed_table(text: str, roles: Mapping[str, str]) -> RawTable:
    """The table whose header names the text's column, or else is the first row below any title."""
    table = role_table(text, roles)
    if "text" not in table.columns:
        table = _from_first_row(text)
    namer = Namer()
    return replace(table, header=[name and namer(name) for name in table.header])


def numbered_table(text: str) -> RawTable:
    """A table with no header, whose columns are called 1, 2 and so on."""
    table = _from_first_row(text)
    names = [str(number) for number in range(1, len(table.header) + 1)]
    return replace(table, header=names, header_row=table.header_row - 1)


def _first_rows(text: str) -> dict[str, list[list[str]]]:
    """The first rows under each separator. The one that gives the most even rows comes first.

    Separators inside a quoted cell are blanked first, since they are text under any separator.
    """
    start = _QUOTED_CELL.sub(lambda cell: re.sub(r"[\t,;|\r\n]", " ", cell[0]), text[:50_000])
    rows = {
        separator: [cells for _, cells in islice(_rows(start, separator, False), 2 * _TITLE_ROWS)]
        for separator in _SEPARATORS
    }

    def evenness(separator: str) -> tuple[int, int]:
        widths = Counter(len(cells) for cells in rows[separator] if len(cells) > 1)
        return max(((count, width) for width, count in widths.items()), default=(0, 0))

    return {separator: rows[separator] for separator in sorted(rows, key=evenness, reverse=True)}


def _with_header(text: str, separator: str, number: int) -> RawTable:
    _, cells = next(islice(_rows(text, separator, False), number, None), (0, []))
    return RawTable(text, separator, [cell.strip() for cell in cells], number)


def _from_first_row(text: str) -> RawTable:
    """The table whose header is the first row with several cells, or else with any."""
    separator, rows = next(iter(_first_rows(text).items()))
    for least in (2, 1):
        for number, cells in enumerate(rows):
            if sum(bool(cell.strip()) for cell in cells) >= least:
                return _with_header(text, separator, number)
    raise Fault("is empty")


def role_table(text: str, roles: Mapping[str, str]) -> RawTable:
    """The table whose header is the row that names the most roles.

    `roles` lists the headings for each role, best first, as spelling keys between spaces.
    """

    def columns_in(cells: list[str]) -> dict[str, int]:
        keys = [spelling_key(cell.strip()) for cell in cells]
        return {
            role: keys.index(key)
            for role, known in roles.items()
            for key in reversed(known.split())
            if key in keys
        }

    for separator, rows in _first_rows(text).items():
        found = [columns_in(cells) for cells in rows[:_TITLE_ROWS]]
        # The first row that names the text and more wins, since later rows may hold such words too.
        whole = (n for n, columns in enumerate(found) if "text" in columns and len(columns) > 1)
        number = next(whole, max(range(len(found)), key=lambda n: len(found[n]), default=0))
        if found and found[number]:
            # A lone column has no separator, so its commas are text.
            separator = separator if len(rows[number]) > 1 else "\t"
            return replace(_with_header(text, separator, number), columns=found[number])
    return RawTable(text, ",", [], 0)


def _rows(text: str, separator: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """Each row with the line that it starts on."""
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=separator,
        # Tab-separated files are often written with no quoting, and then a quote is just text.
        quoting=csv.QUOTE_NONE if separator == "\t" and not _is_quoted(text) else csv.QUOTE_MINIMAL,
        skipinitialspace=separator != "\t",
        strict=strict,
    )
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise Fault(
            f"line {line}: a quotation mark is out of place or not closed ({error})"
        ) from error


def _is_quoted(text: str) -> bool:
    """Whether a tab-separated text is valid with quoting."""
    try:
        deque(csv.reader(io.StringIO(text, newline=""), "excel-tab", strict=True), maxlen=0)
    except csv.Error:
        return False
    return True
