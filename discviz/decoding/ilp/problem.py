"""The ILP as its solvers see it, and the ways in which a set of links can break it."""

from collections import deque
from collections.abc import Iterator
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


def cycles(candidates: Candidates, chosen: Indices) -> Iterator[list[int]]:
    """For each backward link on a cycle, the shortest cycle through it, as candidates."""
    sources, targets = candidates.sources[chosen].tolist(), candidates.targets[chosen].tolist()
    links = list(zip(sources, targets, chosen.tolist(), strict=True))
    backward = sorted([(target, source, link) for source, target, link in links if source > target])
    if not backward:
        return
    # A cycle stays inside a run of EDUs that backward links cover, so no other link is followed.
    run_of: dict[int, int] = {}
    end = -1
    for first, last, _ in backward:
        run = run_of.get(first, first)
        run_of.update(dict.fromkeys(range(max(first, end), last + 1), run))
        end = max(end, last)
    leaving: dict[int, dict[int, int]] = {edu: {} for edu in run_of}
    for source, target, link in links:
        if run_of.get(source, -1) == run_of.get(target, -2):
            leaving[source][target] = link
    for first, last, link in backward:
        if path := _shortest_path(leaving, first, last):
            yield [link, *path]


def _shortest_path(leaving: dict[int, dict[int, int]], start: int, goal: int) -> list[int]:
    paths: dict[int, list[int]] = {start: []}
    queue = deque([start])
    while queue:
        edu = queue.popleft()
        if goal in leaving[edu]:
            return [*paths[edu], leaving[edu][goal]]
        for target, link in leaving[edu].items():
            if target not in paths:
                paths[target] = [*paths[edu], link]
                queue.append(target)
    return []
