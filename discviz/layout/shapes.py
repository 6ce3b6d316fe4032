"""The three shapes that every painter and writer draws, and their geometry."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from discviz.layout.style import Font, Pen

Point = tuple[float, float]
Segment = tuple[Point, ...]
"""One point ends a line; three are the controls and the end of a Bézier curve."""

ARROW = 6.0
"""The length of an arrowhead."""
_CORNER = 6.0
"""The radius of a line's rounded corners."""


class Area(NamedTuple):
    """A rectangle's edges."""

    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, centre: Point, width: float, height: float) -> "Area":
        x, y = centre
        return cls(x - width / 2, y - height / 2, x + width / 2, y + height / 2)

    @classmethod
    def of(cls, points: Sequence[Point]) -> "Area":
        xs, ys = zip(*points, strict=True)
        return cls(min(xs), min(ys), max(xs), max(ys))

    @classmethod
    def over(cls, areas: Sequence["Area"]) -> "Area":
        lefts, tops, rights, bottoms = zip(*areas, strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def centre(self) -> Point:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def grown(self, by: float) -> "Area":
        return Area(self.left - by, self.top - by, self.right + by, self.bottom + by)

    def moved(self, x: float, y: float = 0) -> "Area":
        return Area(self.left + x, self.top + y, self.right + x, self.bottom + y)

    def holds(self, point: Point) -> bool:
        return self.left <= point[0] <= self.right and self.top <= point[1] <= self.bottom

    def meets(self, other: "Area") -> bool:
        return (
            self.top < other.bottom
            and other.top < self.bottom
            and self.left < other.right
            and other.left < self.right
        )


class Rect(NamedTuple):
    """A rectangle, perhaps with round corners."""

    area: Area
    radius: float = 0
    fill: str | None = None
    pen: Pen | None = None

    @property
    def corner(self) -> float:
        """The radius, as far as the area has room for it."""
        return min(self.radius, self.area.width / 2, self.area.height / 2)


class TextLine(NamedTuple):
    """A line of text, centred on `y`. Its first letter decides if it runs right to left."""

    x: float
    y: float
    text: str
    font: Font
    ink: str
    centred: bool = False
    flush_right: bool = False
    """`x` is its right edge, and not its left or its centre."""

    def left(self, measure: Callable[[str, Font], float]) -> float:
        if not (self.centred or self.flush_right):
            return self.x
        return self.x - measure(self.text, self.font) / (2 if self.centred else 1)

    @property
    def baseline(self) -> float:
        return self.y + 0.36 * self.font.size


class Path(NamedTuple):
    """Lines and curves from one starting point."""

    start: Point
    segments: tuple[Segment, ...]
    pen: Pen | None = None
    fill: str | None = None

    def points(self, steps: int = 8) -> list[Point]:
        """A polyline that follows it."""
        points = [self.start]
        for segment in self.segments:
            if len(segment) == 1:
                points += segment
            else:
                curve = (points[-1], *segment)
                points += (bezier(curve, step / steps) for step in range(1, steps + 1))
        return points


Shape = Rect | TextLine | Path


def bezier(curve: Sequence[Point], t: float) -> Point:
    (x0, y0), (x1, y1), (x2, y2), (x3, y3) = curve
    s = 1 - t
    a, b, c, d = s * s * s, 3 * s * s * t, 3 * s * t * t, t * t * t
    return a * x0 + b * x1 + c * x2 + d * x3, a * y0 + b * y1 + c * y2 + d * y3


def towards(start: Point, end: Point, distance: float) -> Point:
    share = distance / (math.dist(start, end) or 1)
    return start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share


def shifted(points: Sequence[Point], x: float, y: float) -> tuple[Point, ...]:
    return tuple((px + x, py + y) for px, py in points)


def line(start: Point, end: Point, pen: Pen) -> Path:
    return Path(start, ((end,),), pen)


def rounded(points: Sequence[Point], pen: Pen) -> Path:
    """A polyline with its corners rounded off."""
    segments: list[Segment] = []
    for before, corner, after in zip(points, points[1:], points[2:], strict=False):
        radius = min(_CORNER, math.dist(before, corner) / 2, math.dist(corner, after) / 2)
        enter, leave = towards(corner, before, radius), towards(corner, after, radius)
        controls = towards(corner, before, radius * 0.45), towards(corner, after, radius * 0.45)
        segments += (enter,), (*controls, leave)
    return Path(points[0], (*segments, (points[-1],)), pen)


def spline(points: Sequence[Point], pen: Pen) -> Path:
    """Bézier curves through 3n + 1 control points."""
    return Path(points[0], tuple(tuple(points[i : i + 3]) for i in range(1, len(points), 3)), pen)


def arrowhead(before: Point, tip: Point, pen: Pen) -> Path:
    left, right = barbs(before, tip, ARROW + pen.width / 2, 0.42)
    return Path(tip, ((left,), (right,), (tip,)), fill=pen.ink)


def barbs(before: Point, tip: Point, length: float, spread: float) -> tuple[Point, Point]:
    """An arrowhead's back corners. Each is `spread` times its length away from the line."""
    x, y = towards(tip, before, length)
    across, down = (y - tip[1]) * spread, (tip[0] - x) * spread
    return (x + across, y + down), (x - across, y - down)


def distance_to(points: Sequence[Point], point: Point) -> float:
    """The distance from a point to the polyline through `points`."""

    nearest = math.inf
    for start, end in pairwise(points):
        across, down = end[0] - start[0], end[1] - start[1]
        length = math.hypot(across, down) or 1
        along = ((point[0] - start[0]) * across + (point[1] - start[1]) * down) / length
        nearest = min(nearest, math.dist(point, towards(start, end, max(0, min(length, along)))))
    return nearest
