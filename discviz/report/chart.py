"""A slider's curves as shapes, for the report and for print."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from discviz.analysis.breakdowns import confusion
from discviz.analysis.case import Cases
from discviz.analysis.curves import CurvePoint, point, sliders, stops
from discviz.analysis.judgement import Judgement
from discviz.analysis.matching import Counts
from discviz.analysis.score_map import score_map
from discviz.base.errors import DiscvizError
from discviz.base.progress import Progress, in_steps
from discviz.decoding.settings import Value, spec_of
from discviz.layout.figures import Figure, FigurePart, on_paper, with_width_note
from discviz.layout.picture import CM, Paper
from discviz.layout.shapes import Area, Path, Rect, Shape, TextLine, line
from discviz.layout.style import PRINT, SMALL, Font, Pen
from discviz.report.colours import BAD, GOOD
from discviz.report.grid import grid_figure

_LEFT, _RIGHT, _TOP, _BOTTOM = 42, 18, 22, 20
_NEAR_BEST = 0.03
_NARROWEST = 6 * CM
"""The width that the legend needs."""
_CURRENT_PEN = Pen("halo", 6)


class _Axes(NamedTuple):
    width: float
    floor: float
    points: int
    low: float
    high: float
    step: float

    def x(self, index: float) -> float:
        return _LEFT + (self.width - _LEFT - _RIGHT) * index / max(1, self.points - 1)

    def y(self, score: float) -> float:
        return self.floor - (self.floor - _TOP) * (score - self.low) / (self.high - self.low)


@dataclass(frozen=True)
class Chart:
    """Precision, recall and F1 over a setting's range."""

    title: str
    points: Sequence[CurvePoint]
    """From left to right. They are drawn evenly spaced, whatever their values."""
    measure: str
    current: Value

    @classmethod
    def of(cls, run: Judgement, name: str, most: int, progress: Progress) -> "Chart":
        """The link scores at up to `most` stops of a slider."""
        values, title = stops(name, most), f"{spec_of(name).title}: link scores"
        current = run.settings.values[name]
        if name == "threshold":
            # At 0 every pair is linked, which takes longest to decode and lies far off the chart.
            del values[0]
        if name in run.settings.constraints:
            # Decode without the limit first. Most of those graphs obey it, and are then reused.
            run = run.decoded_with(run.settings.without([name]))
        points = [point(run, name, value, step) for value, step in in_steps(values, progress)]
        return cls(title, points, "link", current)

    def figure(self, width: float, height: float) -> Figure:
        """The chart for the screen, with the present value marked."""
        best = max(each.f1 for each in self._counts)
        # Fitted to the best points, since one poor extreme would flatten the curves.
        near = [each for each in self._counts if each.f1 > best - _NEAR_BEST]
        axes = _Axes(width, height - _BOTTOM, len(self.points), *_score_range(near))
        now = axes.x(self._current_place())
        shapes = [
            TextLine(_LEFT, 9, self.title, SMALL, "text"),
            line((now, _TOP), (now, axes.floor), _CURRENT_PEN),
            *self._grid(axes, SMALL, "text"),
            *self._curves(axes, SMALL, Pen("text", 2), mono=False),
        ]
        return on_paper(self.title, width, height, [FigurePart(0, 0, shapes)])

    def printed(self, paper: Paper) -> Figure:
        """The chart for print. It shows every point, and has its title under the axis."""
        width = max(paper.width, _NARROWEST)
        height = min(0.65 * width, 7 * CM)
        axes = _Axes(width, height - _BOTTOM - 12, len(self.points), *_score_range(self._counts))
        shapes = [
            TextLine(width / 2 + 12, height - 7, self.title, PRINT, "black", centred=True),
            *self._grid(axes, PRINT, "black"),
            *self._curves(axes, PRINT, Pen("black", 1.3), paper.mono),
        ]
        return with_width_note(
            on_paper(self.title, width, height, [FigurePart(0, 0, shapes)]), paper
        )

    @cached_property
    def _counts(self) -> list[Counts]:
        return [getattr(each.counts, self.measure) for each in self.points]

    def _current_place(self) -> float:
        """Where the present value lies among the points."""
        if self.current is None:
            return len(self.points) - 1
        numbers = [float(each.value) for each in self.points if each.value is not None]
        share = (float(self.current) - numbers[0]) / (numbers[-1] - numbers[0])
        return min(max(share, 0), 1) * (len(numbers) - 1)

    def _grid(self, axes: _Axes, font: Font, ink: str) -> Iterator[Shape]:
        for tick in range(round((axes.high - axes.low) / axes.step) + 1):
            y = axes.y(score := axes.low + tick * axes.step)
            yield line((_LEFT, y), (axes.width - _RIGHT, y), Pen("rule"))
            yield TextLine(_LEFT - 18, y, f"{score:.2f}", font, ink, centred=True)
        every = math.ceil(len(self.points) * 36 / (axes.width - _LEFT))
        for index in range(len(self.points) - 1, -1, -every):
            value = self.points[index].value
            text = "none" if value is None else f"{value:g}"
            yield TextLine(axes.x(index), axes.floor + 11, text, font, ink, centred=True)

    def _curves(self, axes: _Axes, font: Font, f1_pen: Pen, mono: bool) -> Iterator[Shape]:
        """The three curves and their legend, with a dot at each F1."""
        ink, floor = f1_pen.ink, axes.floor
        series = (("precision", GOOD, (6, 3)), ("recall", BAD, (2, 3)), ("f1", ink, ()))
        for (name, colour, dashes), indent in zip(series, (220, 132, 56), strict=True):
            pen, left = Pen(ink if mono else colour, f1_pen.width, dashes), axes.width - indent
            dots = [(axes.x(n), axes.y(getattr(it, name))) for n, it in enumerate(self._counts)]
            parts = filter(None, (_clipped(*ends, floor) for ends in pairwise(dots)))
            yield from (line(start, end, pen) for start, end in parts)
            yield line((left, 9), (left + 20, 9), pen)
            yield TextLine(left + 24, 9, name.capitalize(), font, ink)
        best = max(self._counts, key=lambda each: each.f1)
        for counts, (x, y) in zip(self._counts, dots, strict=True):
            radius = (2.2 if counts is best else 1.25) * f1_pen.width
            if y <= floor:
                yield Rect(Area.around((x, y), 2 * radius, 2 * radius), radius, ink)
            else:
                # An arrowhead says that the point lies below the axis.
                yield Path((x - 3, floor - 5), (((x, floor),), ((x + 3, floor - 5),)), Pen(ink))


def _score_range(counts: Sequence[Counts]) -> tuple[float, float, float]:
    """The low end, the high end and the step of an axis that holds each precision and recall."""
    scores = [score for each in counts for score in (each.precision, each.recall)]
    least, most = min(scores), max(scores)
    step = next((step for step in (0.01, 0.02, 0.05, 0.1) if most - least <= 4 * step), 0.2)
    low = min(math.floor(least / step) * step, 1 - step)
    return low, max(math.ceil(most / step) * step, low + step), step


def _clipped(
    start: tuple[float, float], end: tuple[float, float], floor: float
) -> list[tuple[float, float]]:
    """The part of a segment inside the plot."""
    (x0, y0), (x1, y1) = start, end
    if max(y0, y1) < _TOP or min(y0, y1) > floor:
        return []
    if y0 == y1:
        return [start, end]
    levels = (min(max(y, _TOP), floor) for y in (y0, y1))
    return [(x0 + (x1 - x0) * (y - y0) / (y1 - y0), y) for y in levels]


def named_chart(name: str, run: Judgement, paper: Paper, progress: Progress) -> Figure:
    """`confusion`, the `heatmap` of the run's first dialogue, or a slider's curves."""
    if name == "confusion":
        return grid_figure(confusion(run), paper)
    if name == "heatmap":
        case = run.cases[0]
        if not case.table:
            raise DiscvizError(f"{case.dialogue.id}: {run.judged} does not have it")
        return grid_figure(score_map(case.dialogue, case.table, [*Cases.of([case]).marks()]), paper)
    if name not in (known := sliders(run.settings)):
        raise DiscvizError(f"no chart {name}; choose among confusion, heatmap, {', '.join(known)}")
    return Chart.of(run, name, 21, progress).printed(paper)
