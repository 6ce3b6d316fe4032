"""The ILP as its solvers see it, and the ways in which a set of links can break it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from discviz.decoding.candidates import Candidates
from discviz.decoding.effects import Effects, Floats, Indices
from discviz.decoding.result import Result, further_roots
from discviz.discourse.dialogue import Dialogue
from discviz.structure.right_frontier import closings

TOLERANCE = 1e-7


class Solution(NamedTuple):
    """A valid graph."""

    chosen: Indices
    bound: float | None = None
    """The most that any graph can be worth; None if this one is proven optimal."""


class Quota(NamedTuple):
    """At most so many chosen candidates count towards any one EDU."""

    edus: Indices
    """The EDU that each candidate counts towards, or -1 for none."""
    most: int


@dataclass(frozen=True, slots=True)
class Problem:
    """Choose an acyclic set of candidates, the forced ones among them, of the most worth."""

    candidates: Candidates
    threshold: float
    """Taken off each link's weight."""
    max_links: int | None
    max_out: int | None
    max_in: int | None
    rooted: bool
    """Each of the candidates' root groups has one root, and every other EDU has a parent."""
    quotas: list[Quota]
    """The caps that sorting cannot meet by itself: `max_out`, and those on matching links only."""

    @classmethod
    def of(
        cls, candidates: Candidates, threshold: float, effects: Effects, dialogue: Dialogue
    ) -> "Problem":
        sources, targets = candidates.sources, candidates.targets
        quotas = [] if effects.max_out is None else [Quota(sources, effects.max_out)]
        counting = [
            (c, c.matches(dialogue, sources, targets)) for c in effects.pair_caps if c.matches
        ]
        counting += [
            (c, candidates.caps >> bit & 1 > 0) for bit, c in enumerate(effects.label_caps)
        ]
        for cap, counted in counting:
            ends = sources if cap.end == "source" else targets
            quotas.append(Quota(np.where(counted, ends, -1), cap.most))
        limits = [budget.limit(candidates.size) for budget in effects.budgets]
        caps = min(limits) if limits else None, effects.max_out, effects.max_in
        return cls(candidates, threshold, *caps, effects.rooted, quotas)

    @property
    def gains(self) -> Floats:
        return self.candidates.weights - self.threshold

    def worth(self, chosen: Indices) -> float:
        return self.candidates.total(chosen) - self.threshold * len(chosen)

    def result(self, solution: Solution) -> Result:
        offered, (chosen, bound) = self.candidates, solution
        links, worth = offered.links(chosen), self.worth(chosen)
        message = further_roots(links, offered.size) if self.rooted and offered.roots[1:] else ""
        if bound is None:
            return Result(links, "optimal", worth, message=message)
        gap = max(bound - worth, 0) / max(abs(bound), abs(worth), TOLERANCE)
        message = f"The time limit came before a proof: a better graph may exist. {message}"
        return Result(links, "limit", worth, gap, message.strip())


def overloaded(problem: Problem, chosen: Indices) -> Iterator[tuple[Indices, int]]:
    """The links of each EDU that is over a quota, with that quota."""
    for edus, most in problem.quotas:
        if len(chosen) > most:
            counted = edus[chosen]
            for edu in (np.bincount(counted + 1)[1:] > most).nonzero()[0]:
                yield chosen[counted == edu], most


def closed(candidates: Candidates, chosen: Indices) -> dict[int, int]:
    """Each link that closes another, however these are labelled, with one that it closes."""
    if candidates.frontier is None:
        return {}
    ends = candidates.sources[chosen].tolist(), candidates.targets[chosen].tolist()
    links = list(zip(*ends, np.isinf(candidates.losses[chosen]).tolist(), strict=True))
    pairs = closings(links, candidates.frontier.tolist())
    return {chosen.item(closer): chosen.item(link) for link, closer in pairs}


def breaks_frontier(candidates: Candidates, chosen: Indices) -> bool:
    return bool(closed(candidates, chosen))
