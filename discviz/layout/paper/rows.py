"""Where a graph's nodes go: subordination down, and coordination across while the width lasts.

A *run* is a chain of coordinated nodes that stand side by side. A row holds one or more runs.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from statistics import fmean

from discviz.layout.nesting import sibling_ends
from discviz.layout.paper.sheet import LEADING, Arrow, PaperNode
from discviz.layout.shapes import Area, Point

_PADDING = 5
_GAP = 8
_SHAFT = 15
"""What shows of an arrow, besides its label."""
_SPACINGS = 1.7, 1.5, 1.3, 1.0
"""The distances to try between runs, in widths of their labels, which stand where lines meet."""


class _Level:
    """The nodes that one CDU holds, or the outermost ones, in rows."""

    def __init__(
        self,
        sizes: dict[str, Point],
        arrows: list[Arrow],
        width: float,
        spacing: float,
        column: bool,
    ) -> None:
        """`sizes` are in reading order, and `arrows` run from the earlier node to the later.

        In a `column`, every node has a row of its own.
        """
        self._sizes, self._arrows, self._width, self._spacing = sizes, arrows, width, spacing
        self._column = column
        self._rank: dict[str, int] = {}
        self._rows: defaultdict[int, list[list[str]]] = defaultdict(list)
        """The runs in each rank."""
        self._labels: defaultdict[str, float] = defaultdict(float)
        """The width of the widest label over or under each node."""
        self._between: defaultdict[tuple[str, str], float] = defaultdict(float)
        self._above: defaultdict[str, list[str]] = defaultdict(list)
        self.folded = 0
        """How often a node had to go a row lower for want of width."""
        for arrow in arrows:
            self._between[arrow[:2]] += arrow.size[0] + _GAP
            if not arrow.across:
                self._make_room(arrow)
        for name in sizes:
            self._add(name)

    def _make_room(self, arrow: Arrow) -> None:
        for end in arrow[:2]:
            self._labels[end] = max(self._labels[end], arrow.size[0])

    def _slot(self, name: str) -> float:
        return max(self._labels[name], self._sizes.get(name, (2, 0))[0])

    def _offsets(self, run: Sequence[str]) -> list[float]:
        """The distance from the left end of a run to each centre, and then to its right end."""
        steps = (
            max(
                (self._sizes[a][0] + self._sizes[b][0]) / 2 + self._between[a, b] + 4,
                (self._slot(a) + self._slot(b)) / 2 + _GAP,
            )
            for a, b in pairwise(run)
        )
        return list(accumulate([self._slot(run[0]) / 2, *steps, self._slot(run[-1]) / 2]))

    def _starts(self, runs: Sequence[Sequence[str]], spacing: float) -> list[float]:
        """Where each run of a row begins if they are packed, and then where the last ends."""
        starts = [0.0]
        for run, following in pairwise(runs):
            a, b = run[-1], following[0]
            labels = (self._labels[a] + self._labels[b]) / 2 * spacing
            gap = max(0, labels - (self._slot(a) + self._slot(b)) / 2) + _GAP
            starts.append(starts[-1] + self._offsets(run)[-1] + gap)
        return [*starts, starts[-1] + self._offsets(runs[-1])[-1]]

    def _has_room(self, runs: Sequence[Sequence[str]]) -> bool:
        return self._starts(runs, self._spacing)[-1] <= self._width

    def _add(self, name: str) -> None:
        into = [arrow for arrow in self._arrows if arrow.target == name]
        ranks = [self._rank[arrow.source] + (not arrow.across) for arrow in into]
        rank = max(ranks) if ranks and not self._column else len(self._rows)
        linked = {arrow.source for arrow in into if self._rank[arrow.source] == rank}
        row = self._rows[rank]
        run = next((run for run in row if run[-1] in linked), None)
        if run and self._has_room([[*run, name] if each is run else each for each in row]):
            run.append(name)
        else:
            self.folded += bool(run)
            rank += bool(linked)
            for arrow in into:
                self._make_room(arrow)
            while self._rows[rank] and not self._has_room([*self._rows[rank], [name]]):
                rank, self.folded = rank + 1, self.folded + 1
            self._rows[rank].append([name])
        self._rank[name] = rank

    def _keep_corridors(self) -> None:
        """A link that passes rows gets an invisible node in each. The middle one has its label."""
        for index, arrow in enumerate(self._arrows):
            last = arrow.source
            between = range(self._rank[arrow.source] + 1, self._rank[arrow.target])
            passed = range(0) if self._column else between
            for rank in passed:
                name = f"{index} {rank}"
                self._labels[name] = (
                    arrow.size[0] / self._spacing if rank == passed[len(passed) // 2] else 0
                )
                if self._has_room([*self._rows[rank], [name]]):
                    self._rows[rank].append([name])
                    self._above[name], last = [last], name
            if self._rank[arrow.source] < self._rank[arrow.target]:
                self._above[arrow.target].append(last)

    def _spread(self, row: list[list[str]], xs: dict[str, float], extent: Point) -> Point:
        """Put each run as near as can be under its parents. Return the extent of all rows yet."""
        aims = []
        for run in row:
            offsets = self._offsets(run)
            places = zip(run, offsets, strict=False)
            lefts = [xs[parent] - x for name, x in places for parent in self._above[name]]
            ideal = fmean(lefts) if lefts else fmean(extent) - offsets[-1] / 2
            aims.append((ideal, offsets, run))
        aims.sort(key=lambda aim: round(aim[0] + aim[1][-1] / 2))
        runs = [run for _, _, run in aims]
        # In their new order, runs may need more room for their labels than there is.
        starts = self._starts(runs, self._spacing if self._has_room(runs) else 1)
        # Runs that would overlap move as one, by the mean of their ideal shifts.
        blocks: list[list[float]] = []
        for (ideal, _, _), start in zip(aims, starts, strict=False):
            blocks.append([ideal - start])
            while len(blocks) > 1 and fmean(blocks[-2]) > fmean(blocks[-1]):
                blocks[-2:] = [blocks[-2] + blocks[-1]]
        shifts = [fmean(block) for block in blocks for _ in block]
        least, most = extent[1] - self._width, extent[0] + self._width - starts[-1]
        for (_, offsets, run), start, shift in zip(aims, starts, shifts, strict=False):
            left = start + max(min(shift, most), least)
            xs.update((name, left + x) for name, x in zip(run, offsets, strict=False))
            extent = min(extent[0], left), max(extent[1], left + offsets[-1])
        return extent

    def areas(self) -> tuple[dict[str, Area], Point]:
        """Each node's area, measured from the level's own corner, and the size of the level."""
        self._keep_corridors()
        xs, ys, extent, bottom = dict[str, float](), dict[str, float](), (0.0, 0.0), 0.0
        for rank in range(len(self._rows)):
            extent = self._spread(self._rows[rank], xs, extent)
            into = [arrow for arrow in self._arrows if self._rank[arrow.target] == rank]
            down = [arrow for arrow in into if self._rank[arrow.source] == rank - 1]
            # A line that slants needs more height, or its label would hide most of it.
            gaps = (a.size[1] + _SHAFT + min(24, abs(xs[a[0]] - xs[a[1]]) / 4) for a in down)
            top = bottom + max(gaps, default=LEADING) if rank else 0
            # Where nodes have several parents, labels need room one above another.
            top += min(33, 5 * (len(down) - len({arrow.target for arrow in down})))
            for run in (run for run in self._rows[rank] if run[0] in self._sizes):
                over = [2 * a.size[1] + 2 for a in into if a.source in run and not rank]
                height = max([self._sizes[name][1] for name in run] + over)
                ys.update(dict.fromkeys(run, top + height / 2))
                bottom = max(bottom, top + height)
        areas = {
            name: Area.around((xs[name] - extent[0], ys[name]), *size)
            for name, size in self._sizes.items()
        }
        return areas, (extent[1] - extent[0], bottom)


def place_nodes(
    nodes: Sequence[PaperNode],
    parents: Mapping[str, str],
    arrows: Sequence[Arrow],
    width: float,
    column: bool,
) -> tuple[list[PaperNode], int]:
    """Place the nodes, which are in reading order. Also return how often one had to go lower.

    `parents` names the box around each node that has one. Boxes grow to hold their members.
    """
    folded = 0

    def inside(box: str | None, room: float) -> tuple[list[PaperNode], Point]:
        nonlocal folded
        own = {node.name: node for node in nodes if parents.get(node.name) == box}
        sizes, held = dict[str, Point](), dict[str, list[PaperNode]]()
        for name, node in own.items():
            sizes[name], held[name] = (node.area.width, node.area.height), []
            if node.kind == "box":
                members, (across, down) = inside(name, room - 2 * _PADDING)
                wide = max(across + 2 * _PADDING, node.area.width)
                sizes[name] = wide, down + _PADDING + node.area.height
                held[name] = [it.moved((wide - across) / 2, node.area.height) for it in members]
        among = []
        for arrow in arrows:
            ends = sibling_ends(arrow.source, arrow.target, parents)
            if ends and ends[0] in own:
                earlier, later = (name for name in own if name in ends)
                among.append(arrow._replace(source=earlier, target=later))
        levels = (_Level(sizes, among, room, spacing, column) for spacing in _SPACINGS)
        level = min(levels, key=lambda each: each.folded)
        areas, size = level.areas()
        folded += level.folded
        laid: list[PaperNode] = []
        for name, area in areas.items():
            laid += own[name]._replace(area=area), *(it.moved(*area[:2]) for it in held[name])
        return laid, size

    laid, size = inside(None, width)
    return [node.moved(max(0, width - size[0]) / 2, 0) for node in laid], folded
