"""One lane of the transcript: nodes, CDU boxes, and links that run on tracks beside them.

A *track* is a vertical line to the right of the labels. The links of one source and style share a
*trunk* on one track, from which each turns left through its label to its target.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from discviz.discourse.dialogue import Dialogue
from discviz.layout.contents import Edge, end_name, stub_name
from discviz.layout.rows import LEVEL, NEST, RADIUS, LanePlan, Nest, Rows
from discviz.layout.scene import (
    PILL_HEIGHT,
    PlacedEdus,
    Route,
    Strip,
    Unit,
    edu_unit,
    flag_shapes,
    pill_width,
)
from discviz.layout.shapes import Area, Point, Rect, Shape, TextLine, line
from discviz.layout.style import GROUP, LABEL, TINY, Pen
from discviz.layout.text import Measure

TRACK = 7.0
_MARGIN = 9.0
_LEAD = 13.0
"""The gap between a unit and its labels, which leaves room for an arrowhead."""
_RISE = 3.0
"""Links arrive this far above a node's centre, and leave below it."""


class _Arrival(NamedTuple):
    """A link's label, and its last stretch from there to the target."""

    edge: Edge
    row: int
    pill: Area
    text: str
    tail: tuple[Point, ...]
    beyond: bool
    """Another label has its level. This one goes beyond the tracks, so that they need not move."""


def _node(dialogue: Dialogue, rows: Rows, x: float, width: float, position: int) -> Unit:
    edu, y = dialogue.edus[position], rows.ys[position - rows.edus.start]
    area = Area.around((x, y), width, 2 * RADIUS)
    outline = Rect(area, 3 if edu.event else RADIUS, "paper", Pen("quiet"))
    return edu_unit(edu, outline, [TextLine(x, y, str(position + 1), TINY, "text", True)])


def _pill(left: float, y: float, width: float) -> Area:
    return Area(left, y - PILL_HEIGHT / 2, left + width, y + PILL_HEIGHT / 2)


class LaneLayout:
    """Places one lane's nodes, boxes and links on the transcript's rows."""

    def __init__(self, plan: LanePlan, rows: Rows, dialogue: Dialogue, measure: Measure) -> None:
        self._plan, self._rows, self._dialogue, self._measure = plan, rows, dialogue, measure
        names = [measure(nest.group.name, LABEL) / 2 - 2 for nest in plan.nests]
        self._node_half = max(RADIUS, 3 * len(str(rows.edus.stop)) + 3)
        self._box_half = max([self._node_half, *names])
        self._depth = {nest.group.id: nest.depth for nest in plan.nests}
        self._x = _MARGIN + self._box_half // 1 + NEST * max(self._depth.values(), default=0) + 0.5
        self._walls = [self._x + self._node_half] * len(plan.stacks)
        """The right side of each row's outermost unit."""
        for nest in plan.nests:
            for first, last in nest.runs:
                self._walls[first : last + 1] = [self._side(nest.group.id)] * (last + 1 - first)
        self._extents = self._walls.copy()
        """How far right each row's labels reach."""
        self._top_level: dict[str, int] = {}
        """The highest level that each unit takes in its first row."""
        self._labelled: set[str] = set()
        """The units that have a label beside them."""
        self._routes: list[Route] = []
        self._trunks: defaultdict[tuple[str, str, bool], list[_Arrival]] = defaultdict(list)
        """The links by their source, their style, and whether they point backwards."""

    def strip(self) -> Strip:
        plan = self._plan
        labelled = (*plan.arriving, *(nest.group.id for nest in plan.nests))
        for row in sorted({*plan.straight, *(plan.span[unit][0] for unit in labelled)}):
            self._label_row(row)
        for unit, edges in plan.dropped.items():
            self._label_level(unit, plan.span[unit][0], 0, edges, unit in self._labelled)
        self._lay_trunks()
        right = max([*self._walls, *(route.bounds.right for route in self._routes)], default=0)
        boxes = [self._box(nest) for nest in sorted(self._plan.nests, key=lambda n: -n.depth)]
        dialogue, rows = self._dialogue, self._rows
        node = partial(_node, dialogue, rows, self._x, 2 * self._node_half)
        edus = PlacedEdus(dialogue, rows.edus, rows.heights, node)
        return Strip(right + _MARGIN, edus, boxes, self._routes)

    def _side(self, unit: str) -> float:
        depth = self._depth.get(unit)
        return self._x + (self._box_half + NEST * depth if depth else self._node_half)

    def _level_y(self, row: int, level: int) -> float:
        return self._rows.ys[row] - _RISE - LEVEL * level

    def _top(self, unit: str, row: int) -> float:
        if unit not in self._depth:
            return self._rows.ys[row] - RADIUS
        if row == self._plan.span[unit][0]:
            return self._level_y(row, self._top_level[unit]) - 7
        return self._rows.ys[row] - RADIUS - 4 * (self._plan.resuming[row].index(unit) + 1)

    def _bottom(self, unit: str, row: int) -> float:
        nested = self._plan.closing[row].index(unit) + 1 if unit in self._depth else 0
        return self._rows.ys[row] + RADIUS + NEST * nested

    def _label_row(self, row: int) -> None:
        """Share the row's levels among the units that begin in it, and lay their labels."""
        plan = self._plan
        stack, straight = plan.stacks[row], plan.straight.get(row)
        if straight and len(stack) == 1 and stack[0] not in plan.arriving:
            self._top_level[stack[0]] = 0
            self._lay_straight(straight, row, 1)
            return
        arriving = [plan.arriving.get(unit, []) for unit in stack]
        room = self._rows.levels[row] - bool(straight)
        if straight and room < len(stack):
            arriving[-1], straight, room = [*arriving[-1], straight], None, room + 1
        spare, level = room - len(stack), 0
        for unit, edges in zip(stack, arriving, strict=True):
            count = 1 + min(spare, max(0, len(edges) - 1))
            spare -= count - 1
            self._top_level[unit] = level + count - 1
            if len(edges) > 1:
                # Nearer sources take higher levels, so that nested links do not cross.
                edges = sorted(edges, key=lambda e: self._order(e, row))
            for offset in range(count if edges else 0):
                share = edges[len(edges) * offset // count : len(edges) * (offset + 1) // count]
                self._label_level(unit, row, level + offset, share)
            level += count
        if straight:
            self._lay_straight(straight, row, level)

    def _order(self, edge: Edge, row: int) -> tuple[bool, int]:
        source = self._plan.span.get(edge.source, (-1, -1))[1]
        return source < row, source

    def _label_level(
        self, unit: str, row: int, level: int, edges: list[Edge], taken: bool = False
    ) -> None:
        """Where links outnumber levels they share one, and each label names its source."""
        y, side = self._level_y(row, level), self._side(unit)
        self._labelled.add(unit)
        tail: tuple[Point, ...] = ((side, y),)
        if level and unit not in self._depth:
            tip = side - 3, self._rows.ys[row] - 7
            tail = (tip[0] + 9, y), tip
        left = self._walls[row] + _LEAD
        for index, edge in enumerate(edges):
            text, span = edge.text, self._plan.span
            whole = edge.source in span and edge.target in span
            if (taken or len(edges) > 1) and whole:
                text = f"{text} ({end_name(self._plan.content, self._dialogue, edge.source)})"
            pill = _pill(left, y, pill_width(text, edge, self._measure))
            right = pill.right
            arrival = _Arrival(edge, row, pill, text, tail, beyond=whole and (taken or index > 0))
            if whole:
                backward = span[edge.source][1] >= row
                self._trunks[edge.source, edge.style.name, backward].append(arrival)
            else:
                right = self._lay_stub(arrival)
            if not arrival.beyond:
                left = right + 4
                self._extents[row] = max(self._extents[row], right)

    def _lay_stub(self, arrival: _Arrival) -> float:
        """Lay a link whose other end is not drawn, and return how far right it reaches."""
        edge, _, pill, text, tail, _ = arrival
        incoming = edge.target in self._plan.span
        end = pill.right + 12, pill.centre[1]
        name = stub_name(self._plan.content, self._dialogue, edge, incoming)
        right = end[0] + 4 + self._measure(name, TINY)
        points = (end, *tail) if incoming else (*tail[::-1], end)
        bounds = Area.of([*points, (right, pill.top), (right, pill.bottom)])
        tag = TextLine(end[0] + 3, end[1], name, TINY, "quiet")
        self._routes.append(Route(edge, bounds, pill, text, points, tag=tag))
        return right

    def _lay_straight(self, edge: Edge, row: int, level: int) -> None:
        start, tip = self._bottom(edge.source, row - 1), self._top(edge.target, row)
        y = self._level_y(row, level)
        inside = self._walls[row] > self._side(edge.target)
        left = self._walls[row] + 3 if inside else self._x + 7
        pill = _pill(left, y, pill_width(edge.text, edge, self._measure))
        self._extents[row] = max(self._extents[row], pill.right)
        bounds, points = Area(self._x, start, pill.right, tip), ((self._x, start), (self._x, tip))
        self._routes.append(Route(edge, bounds, pill, edge.text, points))

    def _lay_trunks(self) -> None:
        """Give the links of one source and style a track, short ones first, clear of all labels."""
        span = self._plan.span
        reaches = []
        for (source, _, _), arrivals in self._trunks.items():
            # In half rows: links arrive in a row's upper half and leave from its lower.
            ends = [2 * span[source][1] + 1, *(2 * arrival.row for arrival in arrivals)]
            reaches.append((arrivals[0].edge.style.struck, min(ends), max(ends), source, arrivals))
        # Dropped links come last, so that they move no live link.
        reaches.sort(key=lambda reach: (reach[0], reach[2] - reach[1]))
        # For each track, a bit for each half row that is in use.
        taken: defaultdict[int, int] = defaultdict(int)
        leaving: defaultdict[str, int] = defaultdict(int)
        displaced: list[tuple[int, Route]] = []
        for _, first, last, source, arrivals in reaches:
            clear = max(self._x + 64, *self._extents[(first + 1) // 2 : last // 2 + 1])
            track, mask = math.ceil(clear / TRACK) + 1, (2 << last) - (1 << first)
            while taken[track] & mask:
                track += 1
            taken[track] |= mask
            x = track * TRACK + 0.5
            start = self._port(source, leaving[source])
            leaving[source] += 1
            for edge, row, pill, text, tail, beyond in arrivals:
                y = pill.top + PILL_HEIGHT / 2
                points = start, (x, start[1]), (x, y), *tail
                top, bottom = min(start[1], pill.top), max(start[1], pill.bottom, tail[-1][1])
                route = Route(edge, Area(self._x, top, x, bottom), pill, text, points)
                if beyond:
                    displaced.append((row, route))
                else:
                    self._routes.append(route)
        self._lay_beyond(displaced, taken)

    def _lay_beyond(self, displaced: list[tuple[int, Route]], taken: dict[int, int]) -> None:
        """Line up a level's further labels to the right of every track that meets their row."""
        ends: dict[float, float] = {}
        for row, route in displaced:
            pill = route.handle
            if pill.top not in ends:
                passing = (track for track, used in taken.items() if (used >> 2 * row) & 0b11)
                ends[pill.top] = TRACK * max(passing) + 4
            pill = pill.moved(ends[pill.top] + 4 - pill.left)
            ends[pill.top], (x, y) = pill.right, route.points[2]
            bounds = route.bounds._replace(right=pill.right)
            self._routes.append(route._replace(bounds=bounds, handle=pill, leader=(x - 5, y)))

    def _port(self, unit: str, index: int) -> Point:
        """Where a unit's trunk with this index leaves it. Successive trunks leave a bit apart."""
        row = self._plan.span[unit][1]
        bottom = self._bottom(unit, row)
        if unit in self._depth:
            return self._side(unit) - 2, bottom - 1.5 - 2.5 * (index % 2)
        return self._x + self._node_half - RADIUS + 2, bottom + (-0.5, -3, 2)[index % 3]

    def _box(self, nest: Nest) -> Unit:
        group, right = nest.group, self._side(nest.group.id)
        left, style = 2 * self._x - right, group.style
        is_inner = self._walls[nest.runs[0][0]] > right
        fill = "cdu_inner" if is_inner and style is GROUP else style.fill
        outlines = tuple(
            Rect(
                Area(left, self._top(group.id, first), right, self._bottom(group.id, last)),
                8,
                fill,
                style.pen,
            )
            for first, last in nest.runs
        )
        top, bottom = outlines[0].area.top, outlines[-1].area.bottom
        handle = Area(left, top, right, top + PILL_HEIGHT)

        def details() -> Iterator[Shape]:
            yield TextLine(*handle.centre, group.name, LABEL, style.text, True)
            yield from flag_shapes(group.flags, handle)
            if not group.edus:
                yield TextLine(self._x, handle.bottom + 5, "∅", TINY, style.text, True)
            for above, below in pairwise(outlines):
                ends = (left, above.area.bottom - 8), (left, below.area.top + 8)
                yield line(*ends, Pen(style.pen.ink, 1.6, (2, 2)))
            if nest.depth > 1:
                # Drawn again, over the fill of any box that it crosses.
                yield from (outline._replace(fill=None) for outline in outlines)

        return Unit(group.ref, Area(left, top, right, bottom), handle, outlines, tuple(details()))
