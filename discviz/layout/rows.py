"""The transcript's rows, and the room that a lane asks of them.

A row is a stack of levels, each as high as a label. The EDU's node is on the lowest. Above it come
the labels of further parents, then the name of each CDU that opens there, with its own parents.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from discviz.discourse.dialogue import Dialogue
from discviz.layout.contents import Edge, Group, LaneContent
from discviz.structure.units import runs

LEVEL = 17.0
RADIUS = 9.0
"""Half the height of an EDU's node."""
NEST = 5.0
"""The gap between a CDU's box and the box around it."""


class Rows(NamedTuple):
    """Where each EDU stands, in every lane."""

    edus: range
    """The positions of the first rows' EDUs. A further row follows for each empty CDU."""
    levels: list[int]
    ys: list[float]
    """The centre of each row's node."""
    heights: list[tuple[float, float]]
    """The top and the bottom of each row."""


@dataclass(slots=True)
class Nest:
    """A CDU's place among the rows."""

    group: Group
    runs: list[tuple[int, int]]
    """The first and last row of each unbroken stretch."""
    depth: int
    """1 for a box that holds no other."""


class BareRows:
    """The rows with their EDUs alone, which every lane's plan copies."""

    def __init__(self, dialogue: Dialogue, edus: range) -> None:
        self.edus, self.whole = edus, len(edus) == len(dialogue.edus)
        self.span = {dialogue.edus[p].id: (row, row) for row, p in enumerate(edus)}
        self.stacks: list[tuple[str, ...]] = [(unit,) for unit in self.span]


class LanePlan:
    """Which links and boxes of a lane meet which row."""

    def __init__(self, content: LaneContent, bare: BareRows) -> None:
        self.content = content
        self.span = bare.span.copy()
        """The first and last row of each unit that is drawn."""
        self.stacks = bare.stacks.copy()
        """The units that begin in each row, innermost first."""
        self.nests: list[Nest] = []
        self.closing: defaultdict[int, list[str]] = defaultdict(list)
        self.resuming: defaultdict[int, list[str]] = defaultdict(list)
        """The CDUs whose boxes end in each row, and those that go on there after a gap."""
        self._nest(content.groups, bare.edus, bare.whole)
        self.straight: dict[int, Edge] = {}
        """For each row, the link, if any, that comes straight down from the row above."""
        self.arriving: defaultdict[str, list[Edge]] = defaultdict(list)
        """The other links, by the unit beside which their label stands."""
        self.dropped: defaultdict[str, list[Edge]] = defaultdict(list)
        """The links that a slider has just dropped, by their target. They ask for no room."""
        span, stacks = self.span, self.stacks
        for edge in content.edges:
            source, target = span.get(edge.source), span.get(edge.target)
            if edge.style.struck:
                if source and target:
                    self.dropped[edge.target].append(edge)
            elif (
                source
                and target
                and source[1] + 1 == (row := target[0])
                and stacks[row][-1] == edge.target
                and row not in self.straight
            ):
                self.straight[row] = edge
            elif source or target:
                self.arriving[edge.target if target else edge.source].append(edge)

    def _nest(self, groups: tuple[Group, ...], edus: range, whole: bool) -> None:
        depths = [0] * len(edus)
        # Of two CDUs over the same EDUs, the one that has a CDU as a member is the outer.
        ids = {group.id for group in groups}
        for group in sorted(groups, key=lambda g: (len(g.edus), not ids.isdisjoint(g.members))):
            rows = [position - edus.start for position in group.edus if position in edus]
            if not group.edus and whole:
                rows = [len(self.stacks)]
                self.stacks.append(())
                depths.append(0)
            if not rows:
                continue
            first, last = rows[0], rows[-1]
            depth = max(depths[first : last + 1]) + 1
            depths[first : last + 1] = [depth] * (last + 1 - first)
            stretches = runs(rows)
            self.nests.append(Nest(group, stretches, depth))
            self.span[group.id] = first, last
            self.stacks[first] += (group.id,)
            for start, end in stretches:
                self.closing[end].append(group.id)
                if start != first:
                    self.resuming[start].append(group.id)

    def levels(self) -> list[int]:
        """How many levels each row needs, if every label is to have its own."""
        levels = [len(stack) for stack in self.stacks]
        for unit, edges in self.arriving.items():
            levels[self.span[unit][0]] += len(edges) - 1
        for row in self.straight:
            levels[row] += 1
        for row, boxes in self.resuming.items():
            levels[row] += len(boxes) // 2
        return levels

    def crowding(self) -> int:
        """The most sources whose links pass one row."""
        reach: dict[str, tuple[int, int]] = {}
        for unit, edges in self.arriving.items():
            row = self.span[unit][0]
            for edge in edges:
                first, last = reach.get(edge.source) or self.span.get(edge.source, (row, row))
                reach[edge.source] = min(first, row), max(last, row)
        passing = most = 0
        for _, step in sorted(end for a, b in reach.values() for end in ((a, 1), (b + 0.5, -1))):
            passing += step
            most = max(most, passing)
        return most
