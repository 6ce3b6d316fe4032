"""A breakdown as a chart that fits a column: lines along a scale, and otherwise bars.

Each column of the table is a series. Whiskers are standard deviations over seeds.
"""

import math
import re
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from discviz.analysis.facets import OFF_SCALE
from discviz.analysis.tables import Cell, Table
from discviz.base.errors import DiscvizError
from discviz.layout.figures import Figure, FigurePart, on_paper, with_width_note
from discviz.layout.picture import CM, Paper
from discviz.layout.shapes import Area, Path, Point, Rect, Shape, TextLine, line
from discviz.layout.style import PRINT, Font, Pen
from discviz.layout.text import elide, estimate
from discviz.report.colours import GREYS, SERIES

MOST_ROWS = 20
_LINE, _SAMPLE = 12, 18
_NARROWEST, _TALLEST = 5 * CM, 5 * CM
_GRID, _AXIS = Pen("rule", 0.6), Pen("black", 0.6)
_DASHES = ((), (5, 2), (1.5, 2), (6, 2, 1.5, 2))
_MARKERS = ((16, 0), (4, 45), (3, -90), (4, 0), (3, 90))
"""A circle, a square, a triangle and so on: their corners, and the angle of the first."""


class _Data(NamedTuple):
    """What is drawn of a table."""

    names: list[str]
    """The names of the rows."""
    series: list[str]
    levels: list[list[list[float]]]
    """By series and row, as `_levels` gives them."""
    ticks: list[float]
    axis: str
    measure: str
    mono: bool


def _width(text: str, font: Font = PRINT) -> float:
    """A text's width, with a margin for wider fonts, since no font is at hand to measure."""
    return 1.1 * estimate(text, font)


def _text(x: float, y: float, text: str, flush_right: bool = False) -> TextLine:
    return TextLine(x, y, text, PRINT, "black", not flush_right, flush_right)


def _levels(cell: Cell) -> list[float]:
    """The cell's value, and one standard deviation below and above it. A share is in percent."""
    if not isinstance(cell.value, int | float):
        return []
    factor = 100 if cell.is_share else 1
    value, deviation = factor * cell.value, factor * (cell.deviation or 0)
    return [max(level, 0) for level in (value, value - deviation, value + deviation)]


def _ticks(most: float) -> list[float]:
    """Round numbers from 0 to past the greatest value."""
    size = 10 ** math.floor(math.log10(max(most, 1) / 5))
    step = next(size * it for it in (1, 2, 5, 10) if 5 * size * it >= most)
    return [step * tick for tick in range(max(math.ceil(most / step), 1) + 1)]


def _pen(series: int, mono: bool) -> Pen:
    ink = "black" if mono else SERIES[series % len(SERIES)]
    return Pen(ink, 1.2, _DASHES[series % len(_DASHES)])


def _marker(centre: Point, series: int, mono: bool) -> Path:
    """Shapes, fills and dashes tell the series apart in black and white too."""
    (corners, start), ink = _MARKERS[series % len(_MARKERS)], _pen(series, mono).ink
    radius = 2.2 if corners > 4 else 2.8
    angles = (math.radians(start + 360 * corner / corners) for corner in range(corners + 1))
    first, *rest = (
        (centre[0] + radius * math.cos(it), centre[1] + radius * math.sin(it)) for it in angles
    )
    return Path(first, tuple((it,) for it in rest), Pen(ink, 0.9), "paper" if series % 2 else ink)


def _bar(area: Area, series: int, mono: bool) -> Rect:
    fills = GREYS if mono else SERIES
    return Rect(area, fill=fills[series % len(fills)], pen=Pen("black", 0.4) if mono else None)


def _legend(data: _Data, width: float, lines: bool) -> tuple[list[Shape], float]:
    """The legend's shapes and its height. A single series that the axis names needs no legend."""
    shapes: list[Shape] = []
    if len(data.series) == 1 and data.measure.startswith(data.series[0]):
        return shapes, _LINE / 2
    x, y = 2.0, _LINE / 2 + 1
    for series, whole in enumerate(data.series):
        name = elide(whole, width - _SAMPLE - 8, PRINT, _width)
        if series and x + _SAMPLE + 3 + _width(name) > width:
            x, y = 2, y + _LINE
        if lines:
            shapes.append(line((x, y), (x + _SAMPLE, y), _pen(series, data.mono)))
            shapes.append(_marker((x + _SAMPLE / 2, y), series, data.mono))
        else:
            shapes.append(_bar(Area(x + 6, y - 3, x + _SAMPLE, y + 3), series, data.mono))
        shapes.append(TextLine(x + _SAMPLE + 3, y, name, PRINT, "black"))
        x += _SAMPLE + 10 + _width(name)
    return shapes, y + _LINE


def _slots(names: Sequence[str], room: float) -> list[float]:
    """Widths as even as can be, each with room for its name's longest word."""
    needs = [max(map(_width, name.split())) + 3 for name in names]
    widest = sorted(needs, reverse=True)
    even = min((room - sum(widest[:wide])) / (len(needs) - wide) for wide in range(len(needs)))
    return [max(need, even) for need in needs]


def _lines(data: _Data, width: float, top: float) -> tuple[list[FigurePart], float, float]:
    """A line chart's parts, width and height. It is widened if the names need more room."""
    left = _LINE + 5 + max(_width(f"{tick:,g}") for tick in data.ticks)
    names = [re.sub(" EDUs?$", "", name) for name in data.names]
    edges = list(accumulate([left, *_slots(names, width - 2 - left)]))
    floor, right = top + min(0.45 * width, _TALLEST), edges[-1]
    xs, scale = [(a + b) / 2 for a, b in pairwise(edges)], (floor - top) / data.ticks[-1]
    shapes: list[Shape] = []
    for tick in data.ticks:
        y = floor - scale * tick
        shapes.append(line((left, y), (right, y), _GRID if tick else _AXIS))
        shapes.append(_text(left - 3, y, f"{tick:,g}", flush_right=True))
    for name, x in zip(names, xs, strict=True):
        shapes += (_text(x, floor + 9 + 11 * n, word) for n, word in enumerate(name.split()))
    bottom = floor + 11 * max(len(name.split()) for name in names) + _LINE
    shapes.append(_text((left + right) / 2, bottom, elide(data.axis, right - left, PRINT, _width)))
    for series, levels in enumerate(data.levels):
        # A little apart, so that equal values and their whiskers do not hide each other.
        pen, aside = _pen(series, data.mono), 1.5 * (series - (len(data.series) - 1) / 2)
        points = {
            name: [(x + aside, floor - scale * level) for level in own]
            for name, x, own in zip(data.names, xs, levels, strict=True)
            if own
        }
        steps = [points[name][0] for name in points if name not in OFF_SCALE]
        if len(steps) > 1:
            shapes.append(Path(steps[0], tuple((it,) for it in steps[1:]), pen))
        for middle, low, high in points.values():
            if low != high:
                shapes.append(line(low, high, Pen(pen.ink, 0.8)))
            shapes.append(_marker(middle, series, data.mono))
    title = FigurePart(_LINE / 2, (top + floor) / 2, [_text(0, 0, data.measure)], upright=True)
    return [FigurePart(0, 0, shapes), title], max(width, round(right + 1)), bottom + _LINE / 2 + 2


def _bars(data: _Data, width: float, top: float) -> tuple[list[FigurePart], float, float]:
    """A bar chart's parts, width and height. Horizontal bars leave room for long names."""
    names = [elide(name, 0.52 * width, PRINT, _width) for name in data.names]
    left, right = max(map(_width, names)) + 5, width - _width(f"{data.ticks[-1]:,g}") / 2 - 1
    thickness = max(8 / len(data.series), 3.5)
    step, scale = thickness * len(data.series) + 4, (right - left) / data.ticks[-1]
    floor = top + _LINE / 2 + step * len(names)
    axis = TextLine(2, top - 1, elide(data.axis, width - 4, PRINT, _width), PRINT, "black")
    shapes: list[Shape] = [axis, _text((left + right) / 2, floor + 21, data.measure)]
    top += _LINE / 2
    for tick in data.ticks:
        x = left + scale * tick
        shapes += line((x, top), (x, floor), _GRID), _text(x, floor + 8, f"{tick:,g}")
    for row, name in enumerate(names):
        shapes.append(_text(left - 3, top + step * (row + 0.5), name, flush_right=True))
        for series, levels in enumerate(data.levels):
            if levels[row]:
                end, low, high = (left + scale * level for level in levels[row])
                y = top + step * row + 2 + thickness * (series + 0.5)
                area = Area(left, y - thickness / 2, end, y + thickness / 2)
                shapes.append(_bar(area, series, data.mono))
                if low != high:
                    shapes.append(line((low, y), (high, y), _AXIS))
    shapes.append(line((left, top), (left, floor), _AXIS))
    return [FigurePart(0, 0, shapes)], width, floor + 29


def plot_figure(table: Table, paper: Paper) -> Figure:
    """A chart of the table's first `MOST_ROWS` rows, without its totals."""
    plot, count = table.plot, len(table.rows) - table.totals
    if not (plot and count):
        raise DiscvizError(f"{table.title}: there is no link to chart")
    rows = table.rows[: min(count, MOST_ROWS)]
    levels = [[_levels(row[column]) for row in rows] for column in plot.columns]
    shares = any(row[column].is_share for row in rows for column in plot.columns)
    data = _Data(
        [row[0].text for row in rows],
        [table.header[column] for column in plot.columns],
        levels,
        _ticks(max((max(own) for series in levels for own in series if own), default=0)),
        plot.rows + (f" (the first {MOST_ROWS} of {count:,})" if count > MOST_ROWS else ""),
        plot.measure + (" (%)" if shares else ""),
        paper.mono,
    )
    width = max(paper.width, _NARROWEST)
    legend, top = _legend(data, width, lines=bool(plot.steps))
    parts, width, height = (_lines if plot.steps else _bars)(data, width, top)
    return with_width_note(
        on_paper(table.title, width, height, [FigurePart(0, 0, legend), *parts]), paper
    )
