"""The shortcut: sorting solves a relaxation, and a few branches mend what it breaks."""

import heapq
from collections.abc import Iterator
from itertools import count
from math import comb, prod

import numpy as np

from discviz.decoding.candidates import Shared
from discviz.decoding.cycles import MANY_LINKS, cycles
from discviz.decoding.effects import Indices, Mask
from discviz.decoding.ilp.problem import TOLERANCE, Problem, closed, overloaded

_MOST_BRANCHES = 24
"""Beyond this many, the linear programme is quicker."""


def relaxed_optimum(problem: Problem, forced: Mask, free: Mask) -> Indices | None:
    """The best links if cycles, quotas and the right frontier are ignored; None if none do."""
    candidates = problem.candidates
    if candidates.shared:
        if (narrowed := _one_for_each_pair(candidates.shared, forced, free)) is None:
            return None
        forced, free = narrowed
    targets, nothing = candidates.targets, len(free)
    chosen, offered = forced.copy(), free.nonzero()[0]
    parents = np.bincount(targets[forced], minlength=candidates.size)
    if problem.max_in is not None:
        if parents.max() > problem.max_in:
            return None
        offered = offered[
            ranks_among_equals(targets[offered]) < (problem.max_in - parents)[targets[offered]]
        ]
    if problem.rooted:
        best = candidates.best_parents(offered)
        best[parents > 0] = -1
        for group in candidates.roots:
            # Candidates come best first, so this EDU has the least to lose by being the root.
            best[max(group, key=best.__getitem__)] = -1
        if best.max() == nothing:
            return None
        chosen[best[best >= 0]] = True
    room = nothing if problem.max_links is None else problem.max_links - np.count_nonzero(chosen)
    if room < 0:
        return None
    if room:
        offered = offered[: room + candidates.size]
        extras = offered[(candidates.weights[offered] > problem.threshold) & ~chosen[offered]]
        chosen[extras[:room]] = True
    return chosen.nonzero()[0]


def _one_for_each_pair(shared: Shared, forced: Mask, free: Mask) -> tuple[Mask, Mask] | None:
    """Leave a pair its forced candidate, or its best free one. None if a forced pair has none."""
    links, pairs, required = shared
    best = np.full(len(required), len(free))
    np.minimum.at(best, pairs[free[links]], links[free[links]])
    best[pairs[forced[links]]] = links[forced[links]]
    if (best[required] == len(free)).any():
        return None
    forced, free = forced.copy(), free.copy()
    forced[best[required]] = True
    free[links] = (links == best[pairs]) & ~forced[links]
    return forced, free


def branch_and_bound(problem: Problem, relaxed: Indices) -> Indices | None:
    """The proven optimum, if a few branches from the relaxed optimum reach it."""
    candidates, tiebreak = problem.candidates, count()
    queue = [(0.0, 0, relaxed, candidates.forced, ~candidates.forced)]
    branches = 0
    while queue:
        _, _, chosen, forced, free = heapq.heappop(queue)
        flaws = _flaws(problem, chosen)
        if flaws is None:
            return None
        if not flaws:
            return chosen if _loses_nothing(problem, chosen) else None
        if branches + prod(ways for ways, _ in flaws) > _MOST_BRANCHES:
            return None
        for branch in _branches(flaws[0][1], forced, free):
            branches += 1
            if (links := relaxed_optimum(problem, *branch)) is not None:
                bound = candidates.weights[links].sum() - problem.threshold * len(links)
                heapq.heappush(queue, (-bound, -next(tiebreak), links, *branch))
    return None


def forward_graph(problem: Problem) -> Indices | None:
    """The best graph that adds no backward link, if sorting alone finds it.

    Not for problems with a right frontier, which it ignores.
    """
    candidates = problem.candidates
    forward = ~candidates.forced & (candidates.sources < candidates.targets)
    chosen = relaxed_optimum(problem, candidates.forced, forward)
    if chosen is None or _flaws(problem, chosen) != []:
        return None
    return chosen


def _flaws(problem: Problem, chosen: Indices) -> list[tuple[int, list[int]]] | None:
    """Sets of links that cannot all stay, each with the ways to mend it. None if far too many."""
    candidates, flaws = problem.candidates, []
    if len(chosen) > MANY_LINKS and (candidates.sources > candidates.targets)[chosen].any():
        return None
    for links, most in overloaded(problem, chosen):
        flaws.append((comb(len(links), most), links[: most + 1].tolist()))
        if len(flaws) > _MOST_BRANCHES:
            return None
    for cycle in cycles(candidates, chosen):
        flaws.append((len(cycle), cycle))
        if len(flaws) > _MOST_BRANCHES:
            return None
    return flaws + [(2, list(pair)) for pair in closed(candidates, chosen).items()]


def _branches(links: list[int], forced: Mask, free: Mask) -> Iterator[tuple[Mask, Mask]]:
    """Split the graphs that lack one of these links by the first that they lack."""
    for link in links:
        if free[link]:
            free = free.copy()
            free[link] = False
            yield forced, free
            forced = forced.copy()
            forced[link] = True


def _loses_nothing(problem: Problem, chosen: Indices) -> bool:
    """Whether no weight is lost in labelling the links so that they keep the right frontier."""
    candidates = problem.candidates
    if candidates.frontier is None:
        return True
    return bool(candidates.losses[chosen[candidates.demoted(chosen)]].sum() <= TOLERANCE)


def ranks_among_equals(values: Indices) -> Indices:
    """For each value, how many equal ones come before it."""
    order = np.argsort(values.astype(np.uint16), kind="stable")
    counts = np.bincount(values)
    ranks = np.empty_like(values)
    ranks[order] = np.arange(len(values)) - np.repeat(counts.cumsum() - counts, counts)
    return ranks
