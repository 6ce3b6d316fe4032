"""How each arrow bends and where its label stands, so that least is hidden or crossed."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations, product

import numpy as np
from numpy.typing import NDArray

from discviz.layout.paper.sheet import LEADING, TIP, Arrow, Panel, PaperNode
from discviz.layout.shapes import Area, Point, towards

_ANGLES = 20, 40, 65, 90
_BULGES = 9, 17, 27, 39, 53, 70, 90, 115
_STOPS = 0.5, 0.42, 0.58, 0.34, 0.66, 0.26, 0.74, 0.18, 0.82
_MARGIN = 120
"""How far above and below the nodes an arrow can reach."""
_CLASH = 1000
"""The cost of what cannot be read. A bend or a crossing costs about 20."""


def _turned(start: Point, end: Point, degrees: float, length: float = 1) -> Point:
    angle = math.atan2(end[1] - start[1], end[0] - start[0]) - math.radians(degrees)
    return length * math.cos(angle), length * math.sin(angle)


def _courses(arrow: Arrow, source: PaperNode, target: PaperNode) -> Iterator[Arrow]:
    """The arrow in each course that it could take, the straight one first."""
    a, b = source.area.centre, target.area.centre
    if source.area.meets(target.area):
        # A link to itself, or between a CDU and what it holds, is a loop on the right.
        start, end = source.border(2, -1), target.border(2, 1)
        curve = start, (start[0] + 30, start[1] - 15), (end[0] + 30, end[1] + 15), end
        yield arrow._replace(curve=curve, bend=math.inf, distance=math.hypot(30, 15))
        return
    start, end = source.border(*_turned(a, b, 0)), target.border(*_turned(b, a, 0))
    third = math.dist(start, end) / 3
    yield arrow._replace(curve=(start, towards(start, end, third), towards(end, start, third), end))
    for angle, side in product(_ANGLES, (1, -1)):
        bend = angle * side
        start, end = source.border(*_turned(a, b, bend)), target.border(*_turned(b, a, -bend))
        for bulge in _BULGES:
            reach = round(bulge / 0.75 / math.sin(math.radians(angle)))
            if 0.08 < reach / (math.dist(start, end) or 1) < min(1.6, angle / 50):
                x0, y0 = _turned(start, end, bend, reach)
                x1, y1 = _turned(end, start, -bend, reach)
                curve = start, (start[0] + x0, start[1] + y0), (end[0] + x1, end[1] + y1), end
                yield arrow._replace(curve=curve, bend=bend, distance=reach)


def _traced(arrows: Sequence[Arrow]) -> NDArray[np.float64]:
    """For each arrow, points about a pixel apart."""
    first = arrows[0].curve
    t = np.linspace(0, 1, int(math.dist(first[0], first[-1])) + 80)
    weights = np.stack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3], axis=1)
    return np.asarray(weights @ np.array([arrow.curve for arrow in arrows]))


def _within(points: NDArray[np.float64], area: Area) -> NDArray[np.bool_]:
    x, y = points[..., 0], points[..., 1]
    return (area.left < x) & (x < area.right) & (area.top < y) & (y < area.bottom)


def _text_of(node: PaperNode) -> Area:
    """The part of a node that nothing may hide. For a CDU, that is only its name."""
    left, top = node.area[:2]
    if node.kind == "box":
        return Area(left, top, left + 3 + 6 * len(node.lines[0]), top + LEADING)
    return node.area


class _Raster:
    """What has been drawn on each pixel so far."""

    def __init__(self, nodes: Sequence[PaperNode], width: float) -> None:
        self._nodes = {node.name: node for node in nodes}
        whole = Panel(nodes).bounds
        self._page = Area(
            min(0, whole.left), -_MARGIN, max(width, whole.right), whole.bottom + _MARGIN
        )
        shape = int(self._page.height) + 1, int(self._page.right) + 1
        self._lines, self._labels, self._taken = np.zeros((3, *shape))
        for node in nodes:
            if node.kind == "box":
                self._taken[self._cells(node.area.grown(1))] += 0.3
                self._taken[self._cells(node.area.grown(-1))] -= 0.3
            self._taken[self._cells(_text_of(node).grown(1))] += _CLASH

    def _cells(self, area: Area) -> tuple[slice, slice]:
        left, top, right, bottom = (max(0, edge) for edge in area.moved(0, _MARGIN))
        return slice(int(top), math.ceil(bottom)), slice(int(left), math.ceil(right))

    def _pixels(self, points: NDArray[np.float64]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        rows, columns = self._lines.shape
        x, y = points[..., 0].clip(0, columns - 1), (points[..., 1] + _MARGIN).clip(0, rows - 1)
        return y.astype(np.intp), x.astype(np.intp)

    def draw(self, arrow: Arrow, times: int = 1) -> None:
        """Add an arrow to the pixels, or with -1 take it away again."""
        around = np.array(list(product((-2, 0, 2), (-1, 0, 1))))
        thick = _traced([arrow])[0][:, None] + np.concatenate([around, around[:, ::-1]])
        self._lines[self._pixels(thick)] += times
        self._labels[self._cells(arrow.label)] += times
        self._taken[self._cells(Area.around(arrow.curve[-1], TIP, TIP))] += times

    def _line_costs(self, courses: Sequence[Arrow]) -> NDArray[np.float64]:
        points = _traced(courses)
        pixels = self._pixels(points)
        # Lines that leave one node together are no crossing.
        clear = np.linalg.norm(points - points[:, :1], axis=2) > 8
        costs = 3 * self._lines[pixels] * clear + 5 * self._labels[pixels]
        costs += _CLASH * ~_within(points, self._page.grown(0.5))
        ends = [self._nodes[name] for name in courses[0][:2]]
        for node in self._nodes.values():
            held = [node.area.holds(end.area.centre) for end in ends]
            if node in ends:
                costs += 20 * _within(points, node.area.grown(-3))
                continue
            costs += (10 if node.kind == "box" else 100) * _within(points, _text_of(node).grown(2))
            if node.kind == "box" and held[0] == held[1]:
                costs += 1.5 * (_within(points, node.area) != held[0])
        steps = np.linalg.norm(np.diff(points, axis=1), axis=2)
        bends = [18 + arrow.distance / 6 if arrow.bend else 0 for arrow in courses]
        return np.asarray((costs[:, 1:] * steps).sum(axis=1) + bends)

    def _labelled(self, arrow: Arrow) -> Iterator[tuple[float, Arrow]]:
        """The arrow with its label at each stop, and what that costs."""
        level = abs(arrow.curve[0][1] - arrow.curve[-1][1]) < 1 and not arrow.bend
        stops = _STOPS if arrow.lines else _STOPS[:1]
        for at in stops:
            tried = arrow._replace(at=at, above=level)
            area = tried.label
            cells = self._cells(area)
            cost = float(self._taken[cells].sum() + 0.9 * self._lines[cells].sum())
            cost += _CLASH * bool(self._labels[cells].any()) + 12 * abs(at - arrow.at)
            cost += _CLASH * (area.left < self._page.left - 1 or area.right > self._page.right + 1)
            cost += 100 * (not level and area.grown(TIP).holds(arrow.curve[-1]))
            yield cost, tried

    def best(self, arrow: Arrow) -> tuple[float, Arrow]:
        courses = list(_courses(arrow, self._nodes[arrow.source], self._nodes[arrow.target]))
        costs, least, best = self._line_costs(courses), math.inf, courses[0]
        for index in costs.argsort(kind="stable"):
            if costs[index] >= least:
                break
            for cost, tried in self._labelled(courses[index]):
                if costs[index] + cost < least:
                    least, best = costs[index] + cost, tried
        return least, best


def route_arrows(
    nodes: Sequence[PaperNode], arrows: Sequence[Arrow], width: float
) -> tuple[Panel, float]:
    """The graph with a course for each arrow, and the total cost of those courses.

    Short arrows choose first. Then each chooses again, knowing where all the others are.
    """
    raster, centres = _Raster(nodes, width), {node.name: node.area.centre for node in nodes}
    order = sorted(
        range(len(arrows)), key=lambda n: math.dist(*(centres[e] for e in arrows[n][:2]))
    )
    drawn, costs = dict[int, Arrow](), dict[int, float]()
    for index in order * 2:
        if index in drawn:
            raster.draw(drawn[index], -1)
        # A label keeps away from the end that more arrows share.
        arrow = arrows[index]
        shared = [sum(it[end] == arrow[end] and not it.across for it in arrows) for end in (0, 1)]
        at = 0.5 if arrow.across else 0.5 + 0.16 * np.sign(shared[0] - shared[1])
        costs[index], drawn[index] = raster.best(arrow._replace(at=at))
        raster.draw(drawn[index])
    return Panel(nodes, [drawn[index] for index in range(len(arrows))]), sum(costs.values())


def clashes(panel: Panel) -> int:
    """How many labels touch a label or a node, and how many arrows pass through a node."""

    labels = [arrow.label for arrow in panel.arrows if arrow.lines]
    count = sum(a.meets(b) for a, b in combinations(labels, 2))
    count += sum(label.meets(_text_of(node)) for label in labels for node in panel.nodes)
    for arrow in panel.arrows:
        points = _traced([arrow])
        others = (n for n in panel.nodes if n.kind != "box" and n.name not in arrow[:2])
        count += any(_within(points, node.area.grown(-1)).any() for node in others)
    return count
