"""Nodes that Graphviz has placed, with room for links. Several lanes may share them."""

import math
from collections import Counter
from collections.abc import Container, Sequence
from functools import cache, partial
from itertools import chain
from typing import NamedTuple

from discviz.discourse.dialogue import Dialogue
from discviz.layout.cards import Card
from discviz.layout.contents import Edge, LaneContent
from discviz.layout.graphviz import GAP, DotArc, Node, Placement, Request
from discviz.layout.nesting import nest
from discviz.layout.routing import Course, Space, aimed, label_spots, route
from discviz.layout.scene import PILL_HEIGHT, Trail, pill_size
from discviz.layout.shapes import Area, Point, shifted
from discviz.layout.style import MISSED
from discviz.layout.text import Measure

_MARGIN = 12
_NARROWEST_LABEL = 50
"""Most labels fit this, so that relabelling seldom moves a node."""

UnitPair = tuple[str, str]


def label_of(edge: Edge) -> str:
    """The text of an edge. A wrong label goes below the right one, to take no extra width."""
    return edge.text.replace(" as ", "\nas ")


def ends_of(edge: Edge, dialogue: Dialogue, units: Container[str]) -> UnitPair:
    """A link's ends among these units. A CDU that is not one of them gives way to its head."""
    if edge.ref.link and not (edge.source in units and edge.target in units):
        return dialogue.edus[edge.ref.link.source].id, dialogue.edus[edge.ref.link.target].id
    return edge.source, edge.target


class NodeRequest:
    """A request to Graphviz that makes room for the links of all these lanes.

    The first lane gives the CDUs. The first lane that has a link decides whether it coordinates.
    """

    def __init__(
        self,
        lanes: Sequence[LaneContent],
        dialogue: Dialogue,
        edus: range,
        cards: dict[str, Card],
        width: float,
        measure: Measure,
    ) -> None:
        _, boxes, parents = nest(lanes[0], dialogue, edus)
        self.cards, self.boxes = cards, {id_: group.edus for id_, group in boxes.items()}
        self.units = {unit: number for number, unit in enumerate([*cards, *self.boxes])}
        sizes = [(card.width, card.height) for card in cards.values()] + [(56, 30)] * len(boxes)
        nodes = (
            Node(*size, self.units[parents[unit]] if unit in parents else -1)
            for unit, size in zip(self.units, sizes, strict=True)
        )
        # Lanes share the arc for the first link between two units, that for the second, and so on.
        arcs: dict[tuple[UnitPair, int], DotArc] = {}
        for lane in lanes:
            turns = Counter[UnitPair]()
            for edge in lane.edges:
                source, target = pair = ends_of(edge, dialogue, self.units)
                if source in self.units and target in self.units and not edge.style.struck:
                    turns[pair] += 1
                    ends, key = (self.units[source], self.units[target]), (pair, turns[pair])
                    least, loose = (_NARROWEST_LABEL, 0), edge.style is MISSED
                    arc = arcs.get(key) or DotArc(*ends, edge.coordinating, least, loose)
                    wide, high = pill_size(label_of(edge), edge, measure)
                    label = max(wide, arc.label[0]), max(high, arc.label[1])
                    arcs[key] = arc._replace(label=label)
        self.pairs = [pair for pair, _ in arcs]
        self.request = Request(tuple(nodes), tuple(arcs.values()), width - 2 * _MARGIN)


class Slot(NamedTuple):
    """The room that was made for a link."""

    course: Course
    bounds: Area
    centre: Point
    width: float
    """The centre of the label, and the widest label that fits there."""


class PlacedNodes:
    """Graphviz's answer to a request, centred in a lane."""

    def __init__(self, asked: NodeRequest, placement: Placement, least_width: float) -> None:
        areas, splines, labels = placement
        self.cards, self.boxes = asked.cards, asked.boxes
        links = zip(asked.pairs, asked.request.arcs, splines, labels, strict=True)
        laid = [(pair, arc, spline, label) for pair, arc, spline, label in links if spline]
        rooms = [Area.around(label, *arc.label) for _, arc, _, label in laid]
        rooms += (Area.of(spline) for spline in splines if spline)
        whole = Area.over([Area(0, 0, 0, 0), *areas, *rooms])
        width = max(least_width, math.ceil(whole.width) + 2 * _MARGIN)
        x, y = (width - whole.width) // 2 - whole.left, _MARGIN + 6 - whole.top
        self.bounds = Area(0, 0, width, y + whole.bottom + 2 * _MARGIN)
        self.areas = {unit: area.moved(x, y) for unit, area in zip(asked.units, areas, strict=True)}
        self.slots: dict[UnitPair, list[Slot]] = {}
        for pair, arc, spline, label in laid:
            course = Course(aimed(shifted(spline, x, y)))
            centre, room = (label[0] + x, label[1] + y), arc.label[0] + GAP - 2
            bounds = Area.over([Area.of(course.points), Area.around(centre, room, 26)])
            self.slots.setdefault(pair, []).append(Slot(course, bounds, centre, room))
        self.trail = Trail(self.bounds[2:], [self.areas[unit].centre for unit in self.cards])
        self.heights = [(self.areas[unit].top, self.areas[unit].bottom) for unit in self.cards]
        self.nodes = Space(self.bounds.width, (self.areas[unit] for unit in self.cards))
        everything = self.nodes.copy()
        for slot in chain.from_iterable(self.slots.values()):
            everything.take(Area.around(slot.centre, slot.width - GAP, PILL_HEIGHT))
        self.route = cache(partial(route, everything=everything, nodes=self.nodes))
        """The course from one area to another, for a link that has no slot."""
        self.spots = cache(label_spots)
