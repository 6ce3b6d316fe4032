"""A table as a figure with shaded cells: the confusion matrix, the heat map, or any other."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from discviz.analysis.tables import Cell, Table
from discviz.base.errors import DiscvizError
from discviz.layout.figures import Figure, FigurePart, on_paper, with_width_note
from discviz.layout.paper.sheet import BOLD
from discviz.layout.picture import Paper
from discviz.layout.shapes import Area, Rect, Shape, TextLine, line
from discviz.layout.style import PRINT, Pen
from discviz.layout.text import elide, estimate, one_line, wrap
from discviz.report.colours import shade

MAX_ROWS = 200
_ROW, _NAME_WIDTH = 14, 125


def _fill(cell: Cell, mono: bool) -> str:
    """The cell's shade as an opaque colour, as it looks on white."""
    colour, opacity = shade(cell)
    channels = bytes.fromhex("707070" if mono else colour[1:])
    return "#" + bytes(round(255 - opacity * (255 - channel)) for channel in channels).hex()


def _cells(cells: Sequence[Cell], xs: Sequence[float], top: float, mono: bool) -> Iterator[Shape]:
    """The cells of one row, and the rule above them."""
    for cell, (left, right) in zip(cells, pairwise(xs), strict=False):
        area = Area(left, top, right, top + _ROW)
        if cell.heat:
            yield Rect(area, fill=_fill(cell, mono))
        if cell.text:
            font = PRINT._replace(bold=cell.best)
            yield TextLine(*area.centre, one_line(cell.text), font, "black", centred=True)
    yield line((xs[0], top), (xs[-1], top), Pen("faint", 0.4))


def _wrapped(note: str, width: float) -> Iterator[str]:
    """The note's lines. Each sentence starts a new one."""
    for sentence in re.split(r"(?<=\.) ", note):
        yield from wrap(sentence, width, PRINT, estimate)


def _column_width(rows: Sequence[Sequence[Cell]], column: int) -> float:
    return max([_ROW - 3, *(estimate(row[column].text, PRINT) for row in rows)]) + 3


def _body(
    names: Sequence[str],
    rows: Sequence[Sequence[Cell]],
    xs: Sequence[float],
    corner: tuple[float, float],
    mono: bool,
) -> Iterator[Shape]:
    """The rows with their names, the rules between columns, and the frame."""
    left, top = corner
    bottom = top + _ROW * len(rows)
    for number, (name, row) in enumerate(zip(names, rows, strict=True)):
        y = top + _ROW * number
        yield TextLine(left, y + _ROW / 2, name, PRINT, "black")
        yield from _cells(row[1:], xs, y, mono)
    yield from (line((x, top), (x, bottom), Pen("faint", 0.4)) for x in xs)
    yield Rect(Area(xs[0], top, xs[-1], bottom), pen=Pen("black", 0.6))


def grid_figure(table: Table, paper: Paper) -> Figure:
    """A figure as wide as the cells need. Headings stand upright if one is too wide."""
    if len(table.rows) > MAX_ROWS:
        raise DiscvizError(f"{table.title}: a figure holds up to {MAX_ROWS} rows; save it as CSV")
    rows = [list(row) for row in table.rows]
    names = [elide(row[0].text, _NAME_WIDTH, PRINT, estimate) for row in rows]
    titles = [elide(title, _NAME_WIDTH, PRINT, estimate) for title in table.header[1:]]
    widths = [_column_width(rows, column) for column in range(1, len(table.header))]
    lengths = [estimate(title, PRINT) for title in titles]
    upright = any(length > width for length, width in zip(lengths, widths, strict=True))
    margin = _ROW if table.axes else 0
    top = margin + (max(lengths) + 4 if upright else _ROW)
    first = margin + max([0, *(estimate(name, PRINT) for name in names)]) + 4
    xs = list(accumulate([first, *widths]))
    bottom, width = top + _ROW * len(rows), xs[-1] + 1
    shapes: list[Shape] = []
    parts = [FigurePart(0, 0, shapes)]
    height = 0.0
    if table.axes:
        down, across = (TextLine(0, 0, name, BOLD, "black", centred=True) for name in table.axes)
        # A small matrix may be shorter or narrower than the name of its axis.
        tall, wide = (estimate(name, BOLD) / 2 + 1 for name in table.axes)
        x, y = max(wide, (first + width) / 2), max(tall, (top + bottom) / 2)
        parts += (
            FigurePart(_ROW / 2 - 1, y, [down], upright=True),
            FigurePart(x, _ROW / 2, [across]),
        )
        width, height = max(width, x + wide), y + tall
    for title, left, right in zip(titles, xs, xs[1:], strict=False):
        text = TextLine(0, 0, title, PRINT, "black", centred=not upright)
        parts.append(
            FigurePart((left + right) / 2, top - (3 if upright else _ROW / 2), [text], upright)
        )
    shapes += _body(names, rows, xs, (margin, top), paper.mono)
    bottom = max(bottom, height)
    note = _wrapped(table.note, width) if paper.legend else ()
    for text_line in note:
        shapes.append(TextLine(0, bottom + 9, text_line, PRINT, "black"))
        bottom += 12
    return with_width_note(on_paper(table.title, width, bottom + 4, parts), paper)
