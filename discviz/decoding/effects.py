"""What a constraint can ask of a graph: forbid, weigh, require or cap links, or give it a shape.

The decoders know these effects, and no constraint by name. The functions in an effect take arrays
of EDU positions. They may read the dialogue's EDUs but not its annotation, as results are cached.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import compress
from operator import attrgetter
from typing import Literal, NamedTuple, TypeVar

import numpy as np

from discviz.base.arrays import Indices, Mask
from discviz.discourse.dialogue import Dialogue, Link
from discviz.discourse.labels import Inventory
from discviz.structure.right_frontier import closed_links

PairTest = Callable[[Dialogue, Indices, Indices], Mask]
"""Says which pairs of a source and a target are meant."""
LabelTest = Callable[[str, Inventory], bool]
"""Says which labels are meant. An effect that has none means them all."""


class Graph(NamedTuple):
    """Links, with what is needed to judge them."""

    dialogue: Dialogue
    links: Sequence[Link]
    inventory: Inventory

    def matching(self, matches: PairTest | None, labels: LabelTest | None) -> list[Link]:
        links = [link for link in self.links if not labels or labels(link.label, self.inventory)]
        if matches is None:
            return links
        sources, targets = (np.array([link[end] for link in links], np.intp) for end in (0, 1))
        return list(compress(links, matches(self.dialogue, sources, targets).tolist()))


class Effect:
    """One thing that is asked of a graph."""

    def breach(self, graph: Graph) -> list[Link] | None:
        """The links that break this effect, which may be none; None if the graph obeys it."""
        return None


@dataclass(frozen=True, eq=False)
class Forbid(Effect):
    """No link joins a matching pair; or, if labels are given, none with one of those."""

    matches: PairTest
    labels: LabelTest | None = None

    def breach(self, graph: Graph) -> list[Link] | None:
        return graph.matching(self.matches, self.labels) or None


@dataclass(frozen=True, eq=False)
class Weigh(Effect):
    """The odds of a matching link, against no link or another label, are multiplied by a factor."""

    matches: PairTest
    factor: float
    labels: LabelTest | None = None


@dataclass(frozen=True, eq=False)
class Require(Effect):
    """Some EDUs have a given parent, whether or not the pair is scored."""

    parents: Callable[[Dialogue], Indices]
    """Gives each EDU's required parent, or -1."""

    def breach(self, graph: Graph) -> list[Link] | None:
        pairs = {link[:2] for link in graph.links}
        wanted = enumerate(self.parents(graph.dialogue).tolist())
        unserved = {edu for edu, parent in wanted if parent >= 0 and (parent, edu) not in pairs}
        return [link for link in graph.links if link.target in unserved] if unserved else None


@dataclass(frozen=True, eq=False)
class Cap(Effect):
    """At most so many links, or matching links, leave one EDU or enter it."""

    end: Literal["source", "target"]
    most: int
    matches: PairTest | None = None
    labels: LabelTest | None = None

    def breach(self, graph: Graph) -> list[Link] | None:
        links = graph.matching(self.matches, self.labels)
        ends = list(map(attrgetter(self.end), links))
        if len(ends) - len(set(ends)) < self.most:
            # A shortcut: too few links share an end for any EDU to be over the cap.
            return None
        one_per_pair = {link[:2]: link for link in links}.values()
        counts = Counter(getattr(link, self.end) for link in one_per_pair)
        return [link for link in links if counts[getattr(link, self.end)] > self.most] or None


@dataclass(frozen=True, eq=False)
class Budget(Effect):
    """The whole graph has at most so many links, given the number in a tree."""

    most: Callable[[int], int]

    def limit(self, size: int) -> int:
        return self.most(max(size - 1, 0))

    def breach(self, graph: Graph) -> list[Link] | None:
        limit = self.limit(len(graph.dialogue.edus))
        if len(graph.links) <= limit or len({link[:2] for link in graph.links}) <= limit:
            return None
        # Only second parents take a graph beyond a tree.
        return Cap("target", 1).breach(graph) or []


class Root(Effect):
    """Every EDU but one has a parent."""

    def breach(self, graph: Graph) -> list[Link] | None:
        further = set(roots(graph.links, len(graph.dialogue.edus))[1:])
        return [link for link in graph.links if link.source in further] if further else None


@dataclass(frozen=True, eq=False)
class Frontier(Effect):
    """No link leaves an EDU that is off the right frontier."""

    threaded: bool

    def breach(self, graph: Graph) -> list[Link] | None:
        speakers = graph.dialogue.speakers
        return list(closed_links(graph.links, speakers, graph.inventory, self.threaded)) or None


_Kind = TypeVar("_Kind", bound=Effect)


class Effects:
    """All that is asked of a graph, by kind."""

    def __init__(self, effects: Sequence[Effect]) -> None:
        def of_kind(kind: type[_Kind]) -> list[_Kind]:
            return [effect for effect in effects if isinstance(effect, kind)]

        self.forbids, self.weighs = of_kind(Forbid), of_kind(Weigh)
        self.requires, self.budgets = of_kind(Require), of_kind(Budget)
        self.caps = caps = of_kind(Cap)
        self.label_caps = [cap for cap in caps if cap.labels]
        self.pair_caps = [cap for cap in caps if not cap.labels]
        self.selective_caps = self.label_caps + [cap for cap in self.pair_caps if cap.matches]
        """The caps that count only some links. A set of them is an integer with a bit for each."""
        self.rooted = bool(of_kind(Root))
        self.frontier = min(of_kind(Frontier), key=lambda effect: effect.threaded, default=None)
        counted = ((cap.matches, cap.labels) for cap in self.selective_caps)
        on_labels = (forbid for forbid in self.forbids if forbid.labels)
        self.on_scores = (*on_labels, *self.weighs, *self.requires, *counted, self.frontier)
        """The effects that change a pair's candidates. The others only limit the choice."""
        self.barred = tuple(forbid.matches for forbid in self.forbids if not forbid.labels)
        """The tests for pairs that no link may join."""
        self.max_out, self.max_in = self._tightest_cap("source"), self._tightest_cap("target")

    def _tightest_cap(self, end: str) -> int | None:
        on_all_links = (cap.most for cap in self.pair_caps if cap.end == end and not cap.matches)
        return min(on_all_links, default=None)


def roots(links: Iterable[Link], size: int) -> list[int]:
    """The EDUs without a parent."""
    return sorted(set(range(size)) - {link.target for link in links})
