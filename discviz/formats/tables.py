"""CSV and TSV: finding the header, reading rows by column name, and writing cells as text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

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


class SheetRow(NamedTuple):
    """A row below the header."""

    line: int
    cells: dict[str, str]
    """The known columns, by their role."""
    others: dict[str, str]
    """The other columns, by their heading."""


class Sheet(NamedTuple):
    """A table in a file, whose rows are read as they are asked for."""

    headings: dict[str, str]
    """The heading that was found for each role, as a spelling key."""
    rows: Iterator[SheetRow]


class Grid(NamedTuple):
    """A table whose columns have no roles yet."""

    names: list[str]
    rows: Callable[[], Iterator[SheetRow]]


def choose_sheets(files: Files, layer: str | None, reading: Reading) -> list[Path]:
    """A STAC game has its table both before and after it was cut into EDUs."""
    sheets = files.with_suffix(*SUFFIXES)
    return [path for path in sheets if path.parent.name == "segmented"] or sheets


def read_sheet(text: str, roles: Mapping[str, str]) -> Sheet:
    """`roles` lists the headings for each role, best first, as spelling keys between spaces.

    The separator and the header row are those that show the most roles.
    """
    columns, header, separator, skipped = _header(text, roles)
    headings = {role: spelling_key(header[index]) for role, index in columns.items()}
    return Sheet(headings, _body(text, columns, header, separator, skipped))


def headed_grid(text: str, roles: Mapping[str, str]) -> Grid:
    """The header is the row that names the text's column, or else the first below any title."""
    columns, header, separator, skipped = _header(text, roles)
    if "text" not in columns:
        header, separator, skipped = _first_row(text)
    namer = Namer()
    header = [name and namer(name) for name in header]
    return Grid([*filter(None, header)], partial(_body, text, {}, header, separator, skipped))


def numbered_grid(text: str) -> Grid:
    """A table with no header, whose columns are called 1, 2 and so on."""
    first, separator, skipped = _first_row(text)
    names = [str(number) for number in range(1, len(first) + 1)]
    return Grid(names, partial(_body, text, {}, names, separator, skipped - 1))


def _first_row(text: str) -> tuple[list[str], str, int]:
    """The first row of several cells, the separator, and the number of lines above that row.

    The separator is the one that gives the most rows of one width.
    """
    start = text[:50_000]
    rows = {sep: [*islice(_rows(start, sep, False), 2 * _TITLE_ROWS)] for sep in _SEPARATORS}

    def evenness(separator: str) -> tuple[int, int]:
        widths = Counter(len(cells) for _, cells in rows[separator] if cells[1:])
        return max(((count, width) for width, count in widths.items()), default=(0, 0))

    separator = max(_SEPARATORS, key=evenness)
    for least in (2, 1):
        for line, cells in rows[separator]:
            if sum(bool(cell.strip()) for cell in cells) >= least:
                return [cell.strip() for cell in cells], separator, line - 1
    raise Fault("is empty")


def _header(text: str, roles: Mapping[str, str]) -> tuple[dict[str, int], list[str], str, int]:
    best: tuple[dict[str, int], list[str], str, int] = ({}, [], ",", 0)
    lines = io.StringIO(text, newline="")
    for number, line in enumerate(islice(lines, _TITLE_ROWS)):
        for separator in _SEPARATORS:
            header = [c.strip() for c in next(_rows(line[:10_000], separator, False), (0, []))[1]]
            keys = [spelling_key(cell) for cell in header]
            columns = {
                role: keys.index(key)
                for role, known in roles.items()
                for key in reversed(known.split())
                if key in keys
            }
            if len(columns) > len(best[0]):
                best = columns, header, separator, number
    return best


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
    try:
        return all(
            row is not None
            for row in csv.reader(io.StringIO(text, newline=""), "excel-tab", strict=True)
        )
    except csv.Error:
        return False


def _body(
    text: str, columns: dict[str, int], header: list[str], separator: str, skipped: int
) -> Iterator[SheetRow]:
    # Short rows are filled up to the width of the header.
    check_count(max(map(text.count, "\r\n")) * len(header), "cells", MAX_VALUES)
    others = {name: i for i, name in enumerate(header) if name and i not in columns.values()}
    for line, cells in _rows(text, separator, True):
        bare = [cell.strip() for cell in cells]
        if line <= skipped + 1 or not any(bare) or bare == header:
            continue
        if any(bare[len(header) :]):
            raise Fault(
                f"line {line}: {len(cells)} cells under {len(header)} headings; "
                f"put quotation marks around text that holds {separator!r}"
            )
        cells += [""] * (len(header) - len(cells))
        yield SheetRow(
            line,
            {role: cells[index] for role, index in columns.items()},
            {name: cells[index].strip() for name, index in others.items()},
        )
