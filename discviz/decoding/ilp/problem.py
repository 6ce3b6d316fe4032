"""The ILP as its solvers see it, and the ways in which a set of links can break it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from discviz.decoding.candidates import Candidates, Floats, Indices
from discviz.structure.right_frontier import closings

TOLERANCE = 1e-7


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

    @property
    def gains(self) -> Floats:
        return self.candidates.weights - self.threshold

    def worth(self, chosen: Indices) -> float:
        return self.candidates.total(chosen) - self.threshold * len(chosen)


class Solution(NamedTuple):
    chosen: Indices
    bound: float | None = None
    """The most that any graph can be worth; None if this one is proven optimal."""


def overloaded(problem: Problem, chosen: Indices) -> list[Indices]:
    """The links of each EDU that sends more than `max_out`."""
    if problem.max_out is None or len(chosen) <= problem.max_out:
        return []
    sources = problem.candidates.sources[chosen]
    return [chosen[sources == edu] for edu in (np.bincount(sources) > problem.max_out).nonzero()[0]]


def breaks_frontier(candidates: Candidates, chosen: Indices) -> bool:
    """Whether a link is closed, however these are labelled."""
    if candidates.frontier is None:
        return False
    ends = candidates.sources[chosen].tolist(), candidates.targets[chosen].tolist()
    links = list(zip(*ends, np.isinf(candidates.losses[chosen]).tolist(), strict=True))
    return any(closings(links, candidates.frontier.tolist()))
