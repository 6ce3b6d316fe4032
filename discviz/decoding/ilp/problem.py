"""The ILP as its solvers see it, and the ways in which a set of links can break it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np

from discviz.base.arrays import Floats, Indices
from discviz.decoding.candidates import Candidates
from discviz.decoding.effects import Effects
from discviz.decoding.result import Result, further_roots
from discviz.structure.right_frontier import closings

TOLERANCE = 1e-7
WHOLE = 10 * TOLERANCE
"""A value this near to 0 or 1 is whole."""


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


@dataclass(frozen=True, eq=False)
class IlpProblem:
    """Choose an acyclic set of candidates, with the forced ones, that has the greatest gain.

    The candidates may be those of many dialogues, each of which is a problem of its own.
    """

    candidates: Candidates
    effects: Effects
    threshold: float
    """Taken off each link's weight."""
    max_links: Indices | None
    """The most links of each dialogue."""

    @cached_property
    def quotas(self) -> list[Quota]:
        """The caps that sorting cannot meet by itself: `max_out`, and the selective ones."""
        offered, max_out = self.candidates, self.effects.max_out
        quotas = [] if max_out is None else [Quota(offered.sources, max_out)]
        for bit, cap in enumerate(self.effects.selective_caps):
            ends = offered.sources if cap.end == "source" else offered.targets
            quotas.append(Quota(np.where(offered.caps >> bit & 1, ends, -1), cap.most))
        return quotas

    def take(self, dialogues: Indices) -> "IlpProblem":
        max_links = None if self.max_links is None else self.max_links[dialogues]
        return replace(self, candidates=self.candidates.take(dialogues), max_links=max_links)

    @property
    def gains(self) -> Floats:
        return self.candidates.weights - self.threshold

    def objective(self, chosen: Indices) -> float:
        return self.candidates.total(chosen) - self.threshold * len(chosen)

    def result(self, solution: Solution) -> Result:
        """The result that a solution gives, in a problem of a single dialogue."""
        offered, (chosen, bound) = self.candidates, solution
        links, objective = offered.links(chosen), self.objective(chosen)
        message = further_roots(links, offered.size) if self.effects.rooted else ""
        if bound is None:
            return Result(links, "optimal", objective, message=message)
        gap = max(bound - objective, 0) / max(abs(bound), abs(objective), TOLERANCE)
        message = f"The time limit came before a proof: a better graph may exist. {message}"
        return Result(links, "limit", objective, gap, message.strip())


def overloaded(problem: IlpProblem, chosen: Indices) -> Iterator[tuple[list[int], int]]:
    """The links of each EDU that is over a quota, with that quota."""
    for edus, most in problem.quotas:
        counted = edus[chosen]
        loads = np.bincount(counted + 1, minlength=1)
        loads[0] = 0
        over = (loads[counted + 1] > most).nonzero()[0]
        links = iter(chosen[over[np.argsort(counted[over], kind="stable")]].tolist())
        for load in loads[loads > most].tolist():
            yield list(islice(links, load)), most


def closed(candidates: Candidates, chosen: Indices) -> dict[int, int]:
    """Maps each link that closes another, whatever labels they take, to one that it closes."""
    if candidates.frontier is None:
        return {}
    ends = candidates.sources[chosen].tolist(), candidates.targets[chosen].tolist()
    links = list(zip(*ends, np.isinf(candidates.losses[chosen]).tolist(), strict=True))
    pairs = closings(links, candidates.frontier.tolist())
    return {chosen.item(closer): chosen.item(link) for link, closer in pairs}
