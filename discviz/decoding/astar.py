"""A* under the plain right frontier, after Muller et al. (2012)."""

import heapq
from itertools import count

import numpy as np

from discviz.decoding.candidates import Candidates, Indices
from discviz.decoding.clock import Clock
from discviz.decoding.spans import Band, best_parents

_STATES_PER_EDU = {"zero": 4, "best": 4, "average": 50}
"""Past this bound the span programme takes over. Where both are exact, it is soon the quicker."""

_Trail = tuple[int, "_Trail"] | None


def frontier_tree(
    candidates: Candidates, heuristic: str, clock: Clock
) -> tuple[Indices, bool] | None:
    """The tree, and whether it is proven optimal. None if forced links rule out all trees."""
    usable = candidates.as_only_parents()
    if usable is None:
        return None
    band = Band.of(candidates, usable)
    parents = _search(band, _estimates(candidates, usable, heuristic), heuristic, clock)
    proven = parents is None or heuristic != "average"
    if not (parents := parents or best_parents(band, clock)):
        return None
    chosen = usable[np.array(parents)[candidates.targets[usable]] == candidates.sources[usable]]
    # Where a link that cannot subordinate had to, its target is in truth a further root.
    return chosen[~(candidates.demoted(chosen) & np.isinf(candidates.losses[chosen]))], proven


def _estimates(candidates: Candidates, usable: Indices, heuristic: str) -> list[float]:
    """For each EDU, the guessed cost of attaching it and all after it."""
    size, targets, costs = candidates.size, candidates.targets[usable], -candidates.weights[usable]
    parents = np.bincount(targets, minlength=size)
    each = np.zeros(size)
    if heuristic == "best":
        each += np.inf
        np.minimum.at(each, targets, costs)
    elif heuristic == "average":
        each = np.bincount(targets, costs, size) / np.maximum(parents, 1)
    each[parents == 0] = candidates.root_penalty()
    return [*each[::-1].cumsum()[::-1].tolist(), 0.0]


def _search(band: Band, estimates: list[float], heuristic: str, clock: Clock) -> list[int] | None:
    """Each EDU's parent; None if the bound on states is reached, or there is no tree."""
    longest, size = len(band.last) - 1, band.last.shape[1]
    tiebreak, seen = count(), set()
    # A state is the frontier, whose last EDU is the latest attached.
    queue: list[tuple[float, int, float, tuple[int, ...], _Trail]] = [(0.0, 0, 0.0, (0,), None)]
    while queue and len(seen) < _STATES_PER_EDU[heuristic] * size:
        _, _, cost, frontier, trail = heapq.heappop(queue)
        if frontier in seen:
            continue
        seen.add(frontier)
        edu = frontier[-1] + 1
        if edu == size:
            return _parents(trail)
        clock.check()
        frontier = tuple([parent for parent in frontier if edu - parent <= longest])
        for depth, parent in enumerate(frontier):
            subordinating = band.earlier.item(edu - parent, parent)
            best = band.last.item(edu - parent, parent)
            moves = [(subordinating, depth + 1)] if subordinating > -np.inf else []
            if best > subordinating:
                moves.append((best, depth))
            for weight, kept in moves:
                guess = cost - weight + estimates[edu + 1]
                state = (*frontier[:kept], edu)
                heapq.heappush(
                    queue, (guess, -next(tiebreak), cost - weight, state, (parent, trail))
                )
    return None


def _parents(trail: _Trail) -> list[int]:
    parents = []
    while trail:
        parent, trail = trail
        parents.append(parent)
    return [-1, *reversed(parents)]
