"""Positions from Graphviz's `dot`. Run as a module, this answers requests on standard input.

Each CDU is laid out by itself and then stands as one node in what holds it. Unlike Graphviz's own
clusters, that lets a link end on a CDU, and lets CDUs coordinate side by side.
"""

import json
import math
import signal
import sys
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from discviz.layout.shapes import Area, Point

PADDING = 9
HEADING = 10
"""Further room at the top of a CDU's box, for its name."""
_GAP = 13
"""Between the nodes of a rank."""
_KEPT = 2000
"""Nodes in the placements that are remembered, besides the newest two."""
_MANY_NODES, _MANY_CROSSINGS = 200, 500
"""Past either, `dot` is told to try less hard."""


class Node(NamedTuple):
    """An EDU or a CDU."""

    width: float
    height: float
    """Of a CDU, these are the least."""
    parent: int
    """The index of the CDU that holds it, which is a greater one; -1 for none."""


class Arc(NamedTuple):
    """A link between two nodes, by their indices. One that coordinates runs `across`."""

    source: int
    target: int
    across: bool
    label_width: float


class Request(NamedTuple):
    """A graph to be laid out."""

    nodes: tuple[Node, ...]
    arcs: tuple[Arc, ...]
    rank_gap: float
    """Between two ranks, besides a label's height."""


class Placement(NamedTuple):
    """Where a request's nodes and arcs go."""

    areas: list[Area]
    splines: Sequence[Sequence[Point]]
    """For each arc, Bézier control points; none if it crosses a CDU's border."""

    @classmethod
    def from_json(cls, line: bytes) -> "Placement":
        areas, splines = json.loads(line)
        return cls([Area(*area) for area in areas], [tuple(map(tuple, s)) for s in splines])


_placements: dict[Request, Placement] = {}
_lock = threading.Lock()


def recall(request: Request) -> Placement | None:
    if placement := _placements.pop(request, None):
        _placements[request] = placement
    return placement


def remember(request: Request, placement: Placement) -> None:
    _placements[request] = placement
    nodes = 0
    for old in reversed(list(_placements)[:-2]):
        nodes += len(old.nodes)
        if nodes > _KEPT:
            _placements.pop(old, None)


def place(request: Request) -> Placement:
    """Any thread may call, but Graphviz holds the interpreter: the window uses a process."""
    with _lock:
        placement = recall(request) or _solve(request)
        remember(request, placement)
    return placement


def _lifted(nodes: tuple[Node, ...], arc: Arc) -> tuple[int, int] | None:
    """The two nodes of one parent that hold the arc's ends; None if one end holds the other."""

    def lineage(node: int) -> dict[int, int]:
        children = {}
        while node >= 0:
            children[nodes[node].parent], node = node, nodes[node].parent
        return children

    sources, targets = lineage(arc.source), lineage(arc.target)
    parent = next(parent for parent in sources if parent in targets)
    return None if sources[parent] == targets[parent] else (sources[parent], targets[parent])


class _Level(NamedTuple):
    """The nodes of one parent in reading order, and the arcs among them by index."""

    order: list[int]
    arcs: dict[int, Arc]

    def earlier(self) -> dict[int, list[tuple[int, int]]]:
        """For each node, the earlier nodes that it is linked with, each with the arc's index."""
        place_of = {node: index for index, node in enumerate(self.order)}
        earlier: dict[int, list[tuple[int, int]]] = {node: [] for node in self.order}
        for index, arc in self.arcs.items():
            first, second = sorted(arc[:2], key=place_of.__getitem__)
            earlier[second].append((first, index))
        return earlier

    def ranks(self) -> dict[int, int]:
        """The later of two nodes goes below or to the right, whichever way their link points."""
        earlier, ranks = self.earlier(), {self.order[0]: 0}
        for before, node in pairwise(self.order):
            below = (ranks[first] + (not self.arcs[index].across) for first, index in earlier[node])
            ranks[node] = max(below, default=ranks[before] + 1)
        return ranks

    def crossings(self) -> int:
        ranks = self.ranks()
        return sum(max(abs(ranks[a.target] - ranks[a.source]) - 1, 0) for a in self.arcs.values())


def _levels(request: Request) -> dict[int, _Level]:
    """By parent, each CDU before the one that holds it."""
    nodes = request.nodes
    levels: defaultdict[int, _Level] = defaultdict(lambda: _Level([], {}))
    firsts = list(range(len(nodes)))
    for index, node in enumerate(nodes):
        levels[node.parent].order.append(index)
        if node.parent >= 0:
            firsts[node.parent] = min(firsts[node.parent], firsts[index])
    for level in levels.values():
        level.order.sort(key=firsts.__getitem__)
    for index, arc in enumerate(request.arcs):
        if ends := _lifted(nodes, arc):
            levels[nodes[ends[0]].parent].arcs[index] = Arc(*ends, *arc[2:])
    return {parent: levels[parent] for parent in sorted(levels, key=lambda p: (p < 0, p))}


def crossings(request: Request) -> int:
    """How many ranks the arcs pass through, in all. Graphviz's time grows steeply with this."""
    return sum(level.crossings() for level in _levels(request).values())


def _solve(request: Request) -> Placement:
    nodes, arcs, rank_gap = request
    levels = _levels(request)
    areas = [Area(0, 0, node.width, node.height) for node in nodes]
    splines: list[list[Point]] = [[] for _ in arcs]
    for parent, level in levels.items():
        width, height = _dot(level, rank_gap, areas, splines)
        if parent >= 0:
            width = max(nodes[parent].width, width + 2 * PADDING)
            areas[parent] = Area(0, 0, width, height + 2 * PADDING + HEADING)
    for parent, level in reversed(levels.items()):
        x, y = (areas[parent].left + PADDING, areas[parent].top + PADDING + HEADING)
        x, y = (x, y) if parent >= 0 else (0, 0)
        for member in level.order:
            areas[member] = areas[member].moved(x, y)
        for index, arc in level.arcs.items():
            points = splines[index] if arc == arcs[index] else []
            splines[index] = [(px + x, py + y) for px, py in points]
    return Placement(areas, splines)


def _dot(
    level: _Level, rank_gap: float, areas: list[Area], splines: list[list[Point]]
) -> tuple[float, float]:
    """Lay out sibling nodes, from the origin, into `areas` and `splines`. Gives their size."""
    import pygraphviz

    order, arcs = level
    large = len(order) > _MANY_NODES or level.crossings() > _MANY_CROSSINGS
    effort = "nslimit=2 nslimit1=4 mclimit=0.3" if large else ""
    lines = [
        f"digraph {{ graph [nodesep={_GAP / 72:f} ranksep={rank_gap / 72:f} {effort}]",
        'node [shape=box fixedsize=true label=""] edge [arrowhead=none]',
    ]
    lines += (f"{n} [width={areas[n].width / 72:f} height={areas[n].height / 72:f}]" for n in order)
    lines += _edge_lines(level)
    graph = pygraphviz.AGraph(string="\n".join([*lines, "}"]))
    graph.layout(prog="dot")
    left, bottom, right, top = map(float, graph.graph_attr["bb"].split(","))

    def point(text: str) -> Point:
        x, y = text.split(",")
        return float(x) - left, top - float(y)

    for node in graph.nodes():
        area = areas[int(node)]
        areas[int(node)] = Area.around(point(node.attr["pos"]), area.width, area.height)
    for edge in graph.edges():
        if edge.attr["id"] and edge.attr["pos"]:
            index, points = int(edge.attr["id"]), [*map(point, edge.attr["pos"].split())]
            splines[index] = points if int(edge[0]) == arcs[index].source else points[::-1]
    graph.close()
    return right - left, top - bottom


def _edge_lines(level: _Level) -> Iterator[str]:
    (order, arcs), earlier, ranks = level, level.earlier(), level.ranks()
    # Graphviz doubles every length once a link has a label.
    unit = 2 * _GAP if any(ranks.values()) else _GAP
    for before, node in pairwise(order):
        if not earlier[node]:
            yield f"{before} -> {node} [style=invis {_label(1)}]"
        for first, index in earlier[node]:
            width = arcs[index].label_width
            if ranks[first] == ranks[node]:
                # Graphviz can abort over labels within a rank, so length makes the room.
                length = math.ceil(width / unit)
                yield f"{{rank=same {first} -> {node} [id={index} minlen={length} weight=3]}}"
            else:
                yield f"{first} -> {node} [id={index} weight=2 {_label(width)}]"


def _label(width: float) -> str:
    """Empty room of a known size, so that Graphviz needs no font."""
    cell = f'<td fixedsize="true" width="{width:.0f}" height="16"></td>'
    return f'label=<<table border="0" cellspacing="0" cellpadding="0"><tr>{cell}</tr></table>>'


def _request(data: Any) -> Request:
    nodes, arcs, rank_gap = data
    return Request(tuple(Node(*node) for node in nodes), tuple(Arc(*arc) for arc in arcs), rank_gap)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for text in sys.stdin:
        print(json.dumps(_solve(_request(json.loads(text)))), flush=True)
