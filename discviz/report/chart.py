"""A slider's curves as SVG, for the report and the window alike."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from itertools import pairwise

from discviz.analysis.curves import Point
from discviz.decoding.settings import Value
from discviz.report.colours import BAD, GOOD

_LEFT, _RIGHT, _TOP, _BOTTOM = 42, 18, 22, 20
_CONTENDING = 0.03


def value_text(value: Value) -> str:
    return "none" if value is None else f"{value:g}"


@dataclass(frozen=True)
class Chart:
    """Precision, recall and F1 over a setting's range."""

    title: str
    values: Sequence[Value]
    """The stops along the axis, evenly spaced."""
    points: Sequence[Point]
    """Those measured so far."""
    measure: str
    current: Value

    def x(self, index: float, width: float) -> float:
        return _LEFT + (width - _LEFT - _RIGHT) * index / max(1, len(self.values) - 1)

    def value_at(self, x: float, width: float) -> Value:
        nearest = min(range(len(self.values)), key=lambda index: abs(self.x(index, width) - x))
        return self.values[nearest]

    def svg(self, width: int, height: int, ink: str = "currentColor") -> str:
        measured = sorted(
            ((self.values.index(p.value), getattr(p.counts, self.measure)) for p in self.points),
            key=lambda entry: entry[0],
        )
        best = max((counts for _, counts in measured), key=lambda counts: counts.f1, default=None)
        # The axis is fitted to the contenders, or one poor extreme would flatten them all.
        near = [c for _, c in measured if best and c.f1 > best.f1 - _CONTENDING]
        scores = [score for c in near for score in (c.precision, c.recall)] or [0, 1]
        low, high, step = _axis(min(scores), max(scores))
        floor = height - _BOTTOM

        def y(score: float) -> float:
            return floor - (floor - _TOP) * (score - low) / (high - low)

        def text(x: float, y: float, words: str, anchor: str = "middle") -> str:
            place = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"'
            return f'<text {place} fill="{ink}">{escape(words)}</text>'

        parts = []
        for tick in range(round((high - low) / step) + 1):
            level = y(low + tick * step)
            parts.append(_line([(_LEFT, level), (width - _RIGHT, level)], ink, 'opacity="0.15"'))
            parts.append(text(_LEFT - 6, level + 4, f"{low + tick * step:.2f}", "end"))
        every = math.ceil(len(self.values) * 36 / max(1, width - _LEFT))
        for index in range(len(self.values) - 1, -1, -every):
            parts.append(text(self.x(index, width), height - 5, value_text(self.values[index])))
        now = self.x(self.place, width)
        parts.append(_line([(now, _TOP), (now, floor)], ink, 'stroke-width="6" opacity="0.2"'))
        series = (("precision", GOOD, "6 3"), ("recall", BAD, "2 3"), ("f1", ink, "none"))
        for order, (name, colour, dashes) in enumerate(series):
            style = f'stroke-width="2" stroke-dasharray="{dashes}"'
            dots = [(self.x(index, width), y(getattr(c, name))) for index, c in measured]
            parts += [_line(_clipped(*ends, floor), colour, style) for ends in pairwise(dots)]
            for (_, counts), (a, b) in zip(measured, dots, strict=True):
                if name == "f1" and b <= floor:
                    radius = 4.5 if counts is best else 2.5
                    parts.append(f'<circle cx="{a:.1f}" cy="{b:.1f}" r="{radius}" fill="{ink}"/>')
                elif name == "f1":
                    # Measured, and below the axis: a blank would read as still to come.
                    parts.append(
                        _line([(a - 3, floor - 5), (a, floor), (a + 3, floor - 5)], ink, "")
                    )
            left = width - 220 + 88 * order - 12 * (order > 1)
            parts.append(_line([(left, 9), (left + 20, 9)], colour, style))
            parts.append(text(left + 24, 13, name.capitalize(), "start"))
        parts.append(text(_LEFT, 13, self.title, "start"))
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="11" role="img" '
            f'aria-label="{escape(self.title)}">{"".join(parts)}</svg>'
        )

    @property
    def place(self) -> float:
        """Where the present value lies among the stops."""
        numbers = [float(value) for value in self.values if value is not None]
        if self.current is None:
            return len(self.values) - 1
        share = (float(self.current) - numbers[0]) / (numbers[-1] - numbers[0])
        return min(max(share, 0), 1) * (len(numbers) - 1)


def _axis(least: float, most: float) -> tuple[float, float, float]:
    step = next((step for step in (0.01, 0.02, 0.05, 0.1) if most - least <= 4 * step), 0.2)
    low = min(math.floor(least / step) * step, 1 - step)
    return low, max(math.ceil(most / step) * step, low + step), step


def _clipped(
    start: tuple[float, float], end: tuple[float, float], floor: float
) -> list[tuple[float, float]]:
    """The part of a segment inside the plot. Qt's SVG renderer has no clip paths."""
    (x0, y0), (x1, y1) = start, end
    if max(y0, y1) < _TOP or min(y0, y1) > floor:
        return []
    if y0 == y1:
        return [start, end]
    levels = (min(max(y, _TOP), floor) for y in (y0, y1))
    return [(x0 + (x1 - x0) * (y - y0) / (y1 - y0), y) for y in levels]


def _line(points: Sequence[tuple[float, float]], colour: str, style: str) -> str:
    listed = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    return f'<polyline points="{listed}" fill="none" stroke="{colour}" {style}/>' if points else ""
