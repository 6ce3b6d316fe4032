"""Positions from Graphviz's `dot`.

Each CDU is laid out by itself and then stands as one node in what holds it. Unlike Graphviz's own
clusters, that lets a link end on a CDU, and lets CDUs coordinate side by side.

A *rank* is a row of nodes. Ranks are settled here, and `dot` orders and spaces each. A label is a
node too, in a row of its own above its link's target, so that it always has room on its line.
"""

import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from discviz.base.progress import Progress, silent
from discviz.layout.nesting import sibling_ends
from discviz.layout.shapes import Area, Point, shifted

PADDING = 9
HEADING = 10
"""Further room at the top of a CDU's box, for its name."""
GAP = 8
"""The gap between the nodes or labels of a row."""
_LEAD = 13
"""The length of a line from a node to its label."""
_KEPT = 4000
"""How many nodes the cached placements may have in all, besides those of the newest two."""
_MANY_NODES, _MANY_PASSES = 200, 500
"""Past either, `dot` is told to try less hard."""
_LONGEST, _MOST_PASSES = 150, 2000
"""Graphviz's time grows steeply with the ranks that an arc passes, and that all do.
Past these, the longest arcs get no room."""

_Spline = Sequence[Point]


class Node(NamedTuple):
    """An EDU or a CDU."""

    width: float
    height: float
    """For a CDU, the width and the height are minimums."""
    parent: int
    """The index of the CDU that holds it, which comes later among the nodes; -1 for none."""


class DotArc(NamedTuple):
    """A link between two nodes, by their indices. One that coordinates runs `across`."""

    source: int
    target: int
    across: bool
    label: Point
    """Its label's width and height."""
    loose: bool = False
    """A loose arc does not affect the ranks of its ends, and gets no room if they share one."""


class Request(NamedTuple):
    """A graph to be laid out."""

    nodes: tuple[Node, ...]
    arcs: tuple[DotArc, ...]
    width: float
    """The width to aim for. The graph may turn out wider."""


class Placement(NamedTuple):
    """Where a request's nodes and arcs go."""

    areas: list[Area]
    splines: Sequence[_Spline]
    """For each arc, Bézier control points; none if it crosses a CDU's border or is too long."""
    labels: Sequence[Point]
    """The centre of each arc's label."""


_placements: dict[Request, Placement] = {}
_lock = threading.Lock()


def recall(request: Request) -> Placement | None:
    """The cached placement, if any, which now counts as the newest."""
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
        placement = recall(request) or solve(request)
        remember(request, placement)
    return placement


class _Level(NamedTuple):
    """The nodes of one parent in reading order, and the arcs among them by index."""

    order: list[int]
    arcs: dict[int, DotArc]

    def earlier(self) -> dict[int, list[tuple[int, int]]]:
        """For each node, the earlier nodes that it is linked with, each with the arc's index."""
        place_of = {node: index for index, node in enumerate(self.order)}
        earlier: dict[int, list[tuple[int, int]]] = {node: [] for node in self.order}
        for index, arc in self.arcs.items():
            first, second = sorted(arc[:2], key=place_of.__getitem__)
            earlier[second].append((first, index))
        return earlier

    def ranks(self, widths: Sequence[float], room: float) -> dict[int, int]:
        """The later of two nodes goes below, whichever way their link points.

        It goes to the right instead if they coordinate and that place is free. No node stands more
        than one rank above an earlier one, so that the graph goes down the page with the text.
        """
        ranks: dict[int, int] = {}
        used, followed, lowest = defaultdict[int, float](float), set[int](), -1
        for node, earlier in self.earlier().items():
            links = [(first, index) for first, index in earlier if not self.arcs[index].loose]
            rank = max([lowest - 1, *(ranks[first] + 1 for first, _ in links)])
            rank = rank if links else lowest + 1
            above = [(first, self.arcs[i]) for first, i in links if ranks[first] == rank - 1]
            if len(above) == 1 and rank >= lowest:
                ((first, arc),) = above
                width = widths[node] + arc.label[0] + 2 * _LEAD
                if arc.across and first not in followed and used[rank - 1] + width <= room:
                    followed.add(first)
                    ranks[node] = rank - 1
                    used[rank - 1] += width
                    continue
            width = max(widths[node] + GAP, sum(self.arcs[i].label[0] + GAP for _, i in links))
            while used[rank] and used[rank] + width > room:
                rank += 1
            ranks[node], lowest = rank, max(lowest, rank)
            used[rank] += width
        return ranks

    def passes(self, ranks: dict[int, int]) -> dict[int, int]:
        """The arcs that `dot` is given, shortest first, with a running total of ranks passed."""
        lengths = {i: abs(ranks[arc.target] - ranks[arc.source]) for i, arc in self.arcs.items()}
        wanted = (i for i, arc in self.arcs.items() if lengths[i] or not arc.loose)
        order = sorted((i for i in wanted if lengths[i] <= _LONGEST), key=lengths.__getitem__)
        totals = accumulate(max(lengths[index] - 1, 0) for index in order)
        return {i: total for i, total in zip(order, totals, strict=True) if total <= _MOST_PASSES}


def _levels(request: Request) -> dict[int, _Level]:
    """The level inside each CDU, inner ones first, and last the outermost level, under -1."""
    nodes = request.nodes
    levels: defaultdict[int, _Level] = defaultdict(lambda: _Level([], {}))
    firsts = list(range(len(nodes)))
    for index, node in enumerate(nodes):
        levels[node.parent].order.append(index)
        if node.parent >= 0:
            firsts[node.parent] = min(firsts[node.parent], firsts[index])
    for level in levels.values():
        level.order.sort(key=firsts.__getitem__)
    parents = {index: node.parent for index, node in enumerate(nodes) if node.parent >= 0}
    for index, arc in enumerate(request.arcs):
        if ends := sibling_ends(arc.source, arc.target, parents):
            levels[nodes[ends[0]].parent].arcs[index] = arc._replace(source=ends[0], target=ends[1])
    return {parent: levels[parent] for parent in sorted(levels, key=lambda p: (p < 0, p))}


def solve(request: Request, progress: Progress = silent) -> Placement:
    nodes, arcs, room = request
    levels = _levels(request)
    areas = [Area(0, 0, node.width, node.height) for node in nodes]
    splines: list[_Spline] = [()] * len(arcs)
    labels: list[Point] = [(0, 0)] * len(arcs)
    for parent, level in levels.items():
        width, height = _dot(level, room - 2 * PADDING * (parent >= 0), areas, splines, labels)
        if parent >= 0:
            width = max(nodes[parent].width, width + 2 * PADDING)
            areas[parent] = Area(0, 0, width, height + 2 * PADDING + HEADING)
    for parent, level in reversed(levels.items()):
        x, y = (areas[parent].left + PADDING, areas[parent].top + PADDING + HEADING)
        x, y = (x, y) if parent >= 0 else (0, 0)
        for member in level.order:
            areas[member] = areas[member].moved(x, y)
        for index, arc in level.arcs.items():
            # An arc that was laid out to a CDU around its real end keeps no line.
            splines[index] = shifted(splines[index], x, y) if arc == arcs[index] else ()
            labels[index] = labels[index][0] + x, labels[index][1] + y
    return Placement(areas, splines, labels)


def _dot(
    level: _Level, room: float, areas: list[Area], splines: list[_Spline], labels: list[Point]
) -> Point:
    """Lay out a level from the origin, into the three lists. Return its width and height."""
    import pygraphviz

    graph = pygraphviz.AGraph(string="\n".join(_source(level, room, areas)))
    graph.layout(prog="dot")
    left, bottom, right, top = map(float, graph.graph_attr["bb"].split(","))

    def points(item: Any) -> list[Point]:
        pairs = (pair.split(",") for pair in (item.attr["pos"] or "").split())
        return [(float(x) - left, top - float(y)) for x, y in pairs]

    for node in level.order:
        (centre,) = points(graph.get_node(node))
        areas[node] = Area.around(centre, areas[node].width, areas[node].height)
    for index, arc in level.arcs.items():
        if not graph.has_node(name := f"label{index}"):
            continue
        (labels[index],) = points(graph.get_node(name))
        (into,), (out,) = graph.in_edges(name), graph.out_edges(name)
        upper, lower = points(into), points(out)
        # Each half ends in the middle of the label.
        whole = upper + lower[1:] if upper and lower else []
        splines[index] = whole if int(into[0]) == arc.source else whole[::-1]
    graph.close()
    return right - left, top - bottom


def _source(level: _Level, room: float, areas: list[Area]) -> Iterator[str]:
    """The level in Graphviz's language. The length of each edge holds its ends to their ranks."""

    def sized(name: object, width: float, height: float) -> str:
        return f"{name} [width={width / 72:f} height={height / 72:f}]"

    (order, arcs), earlier = level, level.earlier()
    ranks = level.ranks([area.width for area in areas], room)
    given, last = level.passes(ranks), dict[int, int]()
    large = len(order) > _MANY_NODES or max(given.values(), default=0) > _MANY_PASSES
    effort = f"nslimit={min(2, 150 / len(order)):f} mclimit=0.3" if large else "mclimit=4"
    yield f"digraph {{ graph [nodesep={GAP / 72:f} ranksep={_LEAD / 72:f} {effort}]"
    yield f'graph [ratio=compress size="{room / 72:f},100000"]'
    yield 'node [shape=box fixedsize=true label=""] edge [arrowhead=none]'
    yield from (sized(node, areas[node].width, areas[node].height) for node in order)
    for node in order:
        links = [(first, index) for first, index in earlier[node] if index in given]
        last[ranks[node]] = node
        if ranks[node] and not links:
            yield f"{last[ranks[node] - 1]} -> {node} [style=invis minlen=2]"
        for first, index in links:
            name, (width, height) = f"label{index}", arcs[index].label
            upper, lower = sorted((first, node), key=ranks.__getitem__)
            if drop := 2 * (ranks[lower] - ranks[upper]):
                yield sized(name, width, height)
                yield f"{upper} -> {name} [headclip=false minlen={drop - 1}]"
                yield f"{name} -> {lower} [tailclip=false weight=2]"
            else:
                yield sized(name, width + 2 * (_LEAD - GAP), height)
                yield f"{{rank=same {first} -> {name} [headclip=false weight=9]"
                yield f"{name} -> {node} [tailclip=false weight=9]}}"
    yield "}"
