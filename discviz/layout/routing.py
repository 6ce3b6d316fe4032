"""Lines and labels for links that Graphviz made no room for, among nodes that must not move."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, islice, pairwise, product
from typing import NamedTuple

from discviz.layout.shapes import Area, Point, bezier, rounded, spline, towards
from discviz.layout.style import Pen

_CELL = 96
_STEP = 9.0
"""The distance between the points at which a line is tested for obstacles."""


class Course(NamedTuple):
    """The way that a line takes: its Bézier control points or, if not `curved`, its corners."""

    points: tuple[Point, ...]
    curved: bool = True

    def polyline(self) -> list[Point]:
        return (spline if self.curved else rounded)(self.points, Pen("link")).points()


def _cells_of(area: Area) -> Iterator[tuple[int, int]]:
    left, top, right, bottom = area
    return product(
        range(int(left // _CELL), int(right // _CELL) + 1),
        range(int(top // _CELL), int(bottom // _CELL) + 1),
    )


class Space:
    """The areas that are taken, in a region that is open at the bottom."""

    def __init__(self, width: float, areas: Iterable[Area] = ()) -> None:
        self.width = width
        self._cells: dict[tuple[int, int], tuple[tuple[float, ...], ...]] = {}
        """The areas in each cell of a grid, as plain tuples, which the garbage collector skips."""
        self._barrier = 0.0, 0.0, 0.0, 0.0
        for area in areas:
            self.take(area)

    def copy(self) -> "Space":
        other = Space(self.width)
        other._cells = self._cells.copy()
        return other

    def take(self, area: Area) -> None:
        area = area.grown(1.5)
        for cell in _cells_of(area):
            self._cells[cell] = *self._cells.get(cell, ()), (*area,)

    def has_room(self, area: Area) -> bool:
        x0, y0, x1, _ = area
        inside = x0 >= 3 and y0 >= 3 and x1 <= max(self.width, x1 - x0 + 40) - 4
        return inside and self.is_free(area)

    def is_free(self, area: Area) -> bool:
        x0, y0, x1, y1 = area
        # A label tries places close together, so test first the area that was last in its way.
        left, top, right, bottom = self._barrier
        if y0 < bottom and top < y1 and x0 < right and left < x1:
            return False
        for cell in _cells_of(area):
            for left, top, right, bottom in self._cells.get(cell, ()):
                if y0 < bottom and top < y1 and x0 < right and left < x1:
                    self._barrier = left, top, right, bottom
                    return False
        return True

    def is_clear(self, points: Iterable[Point]) -> bool:
        for x, y in points:
            if y < 2 or not 2 < x < self.width - 2:
                return False
            for left, top, right, bottom in self._cells.get((int(x // _CELL), int(y // _CELL)), ()):
                if left < x < right and top < y < bottom:
                    return False
        return True


def _along(points: Sequence[Point], step: float = _STEP) -> Iterator[Point]:
    """Points at even steps on a polyline, but not at its very ends."""
    due = step
    for start, end in pairwise(points):
        length = math.dist(start, end)
        while due < length - (4 if end is points[-1] else 0):
            yield towards(start, end, due)
            due += step
        due = max(0, due - length)


def _courses(upper: Area, lower: Area, width: float) -> Iterator[Course]:
    """Ways from one area to another that is not above it, the plainest first."""
    (ux, uy), (lx, ly) = upper.centre, lower.centre
    side = 1 if lx >= ux else -1
    near, far = (upper.right, lower.left) if side > 0 else (upper.left, lower.right)
    apart, drop, middle = (far - near) * side, lower.top - upper.bottom, (near + far) / 2
    # Off the centres, which Graphviz's own lines use.
    x0, x1 = ux + side * upper.width / 4, lx + (side if apart < 0 else -side) * lower.width / 4
    if drop > 12:
        pull = min(drop / 2, 40)
        start, end = (x0, upper.bottom), (x1, lower.top)
        if abs(x1 - x0) < 1.5 * drop:
            yield Course((start, (x0, start[1] + pull), (x1, end[1] - pull), end))
        if apart > 0:
            yield Course(((near, uy + 8), (x1, uy + 8), (x1, uy + 8), end))
            yield Course((start, (x0, ly - 8), (x0, ly - 8), (far, ly - 8)))
            yield Course(((near, uy + 8), (middle, uy + 8), (middle, ly - 8), (far, ly - 8)))
        yield Course((start, towards(start, end, 10), towards(end, start, 10), end))
    elif apart > 0:
        yield Course(((near, uy + 8), (middle, uy + 8), (middle, ly + 8), (far, ly + 8)))
        for y0, y1, y in (
            (upper.bottom, lower.bottom, max(upper.bottom, lower.bottom) + 26),
            (upper.top, lower.top, min(upper.top, lower.top) - 26),
        ):
            yield Course(((x0, y0), (x0, y), (x1, y), (x1, y1)))
    spread = min(30, abs(ly - uy) / 12)
    for bulge in (26 + spread, 60 + spread, 110 + spread):
        for x0, x1, x in (
            (upper.right, lower.right, max(upper.right, lower.right) + bulge),
            (upper.left, lower.left, min(upper.left, lower.left) - bulge),
        ):
            yield Course(((x0, uy + 6), (x, uy + 6), (x, ly - 6), (x1, ly - 6)))
    # Through the gaps between ranks, and down the nearest free corridor.
    shift = (ux + ly) % 7
    x0, x1, y0, y1 = ux + 12, lx - 12, upper.bottom + 6 + shift, lower.top - 11 - shift
    margins = 3.5 + shift / 2, width - 3.5 - shift / 2
    for x in sorted([*range(int(shift) + 17, int(width), 17), *margins], key=lambda x: abs(x - lx)):
        corners = (x0, upper.bottom), (x0, y0), (x, y0), (x, y1), (x1, y1), (x1, lower.top)
        yield Course(corners, curved=False)


def route(source: Area, target: Area, everything: Space, nodes: Space) -> Course:
    """A curve that is clear of everything, or else a line that passes no node, if there is one."""
    if source.meets(target):
        (_, y0), (_, y1), x = source.centre, target.centre, max(source.right, target.right) + 30
        return Course(((source.right, y0 + 8), (x, y0 + 16), (x, y1 - 16), (target.right, y1 - 8)))
    upward = target.centre[1] < source.centre[1]
    ends = (target, source) if upward else (source, target)

    def is_clear(space: Space, course: Course) -> bool:
        points, curved = course
        if curved:
            # Most curves fail at one of a few points, which are quick to try.
            few = (bezier(points, share) for share in (0.5, 0.3, 0.7, 0.15, 0.85))
            return space.is_clear(few) and space.is_clear(_along(course.polyline()))
        # A corridor may be as long as the dialogue, so it is tried as one area.
        ends = chain(_along(points[:3]), _along(points[3:]))
        return space.is_free(Area.of(points[2:4])) and space.is_clear(ends)

    courses = list(_courses(*ends, nodes.width))
    curves = (course for course in courses if course.curved and is_clear(everything, course))
    others = (course for course in courses if is_clear(nodes, course))
    points, curved = next(chain(curves, others, courses))
    return Course(points[::-1] if upward else points, curved)


def between(course: Course, source: Area | None, target: Area | None) -> Course:
    """The part of a line from where it leaves one area to where it enters the other."""
    points = _along(course.polyline(), 2)
    outside = [point for point in points if not any(a and a.holds(point) for a in (source, target))]
    # Counted from the tip, so that the last stretch is long enough to aim an arrowhead by.
    return Course(tuple(outside[::-4][::-1]), curved=False) if len(outside) > 8 else course


def label_spots(course: Course) -> tuple[Point, ...]:
    """Where a line's label may stand, best first: in its middle, but not far from its target."""
    spots = list(islice(_along(course.polyline()[::-1]), 30)) or [Area.of(course.points).centre]
    best = min((len(spots) - 0.5) / 2, 3.2)
    return tuple(spots[i] for i in sorted(range(len(spots)), key=lambda i: abs(i - best)))


def place_label(spots: Sequence[Point], width: float, height: float, space: Space) -> Area:
    """Take room for a label: on one of the spots, or else as near to the first as possible."""

    def centres() -> Iterator[Point]:
        yield from spots
        for shift in (width / 2 - 6, 6 - width / 2):
            yield from ((x + shift, y) for x, y in spots)
        x, y = spots[0]
        # Far out, a label's exact place no longer matters, and fine steps would take seconds.
        for ring in chain(range(1, 16), count(16, 3)):
            reach, step = min(ring, 8), 1 if ring < 16 else 4
            rows = (ring, -ring) if ring > 8 else sorted(range(-ring, ring + 1), key=abs)
            for row in rows:
                columns = range(-reach, reach + 1, step) if abs(row) == ring else (ring, -ring)
                for column in sorted(columns, key=abs):
                    across = min(x + column * 14, space.width - width / 2 - 5)
                    yield max(across, width / 2 + 4), y + row * (height + 2) / 2

    area = next(filter(space.has_room, (Area.around(c, width, height) for c in centres())))
    space.take(area)
    return area


def aimed(points: Sequence[Point]) -> tuple[Point, ...]:
    """Graphviz's curve, with a last control far enough back to aim an arrowhead by."""
    *rest, control, tip = points
    back = next((point for point in points[::-1] if math.dist(point, tip) > 3), control)
    return (*rest, towards(tip, back, max(6, math.dist(control, tip))), tip)
