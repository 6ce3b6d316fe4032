"""A* under the plain right frontier, after Muller et al. (2012)."""

import heapq
from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from discviz.base.arrays import Indices
from discviz.base.errors import logged
from discviz.decoding.candidates import Candidates
from discviz.decoding.clock import Clock, OutOfTime
from discviz.decoding.decoders._trees import ONE_PARENT, SCORING, TREE, Tree, solve_tree
from discviz.decoding.decoders.ilp import best_graph
from discviz.decoding.effects import Forbid, Frontier, Weigh
from discviz.decoding.records import Decoder, Spec
from discviz.decoding.result import Result
from discviz.decoding.span_programme import Band, best_parents
from discviz.decoding.task import Task

# Past these bounds the span programme takes over. Where A* is exact too, that is soon the quicker.
_EXACT_MOVES_PER_EDU = 8
_AVERAGE_MOVES = 200_000

_Trail = tuple[int, "_Trail"] | None
"""The parents chosen so far, as a linked list with the latest first."""


class _Move(NamedTuple):
    """`edu` is attached, and the first `kept` EDUs of the frontier stay open."""

    estimate: float
    """The cost so far, plus the heuristic's guess at the rest."""
    tie_breaker: int
    cost: float
    frontier: tuple[int, ...]
    kept: int
    edu: int
    trail: _Trail


def _frontier_tree(task: Task, candidates: Candidates, clock: Clock) -> Tree:
    heuristic = task.settings.heuristic
    usable = candidates.usable_in_tree()
    if usable is None:
        return None
    band = Band.of(candidates, usable)
    exact = heuristic != "average"
    most_moves = _EXACT_MOVES_PER_EDU * candidates.size if exact else _AVERAGE_MOVES
    parents = _search(band, _estimates(candidates, usable, heuristic), most_moves, clock)
    proven = exact or parents is None
    if not (parents := parents or best_parents(band, clock)):
        return None
    chosen = usable[np.array(parents)[candidates.targets[usable]] == candidates.sources[usable]]
    # A link that must subordinate, and has no such label, stands for a further root in the band.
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


def _search(band: Band, estimates: list[float], most_moves: int, clock: Clock) -> list[int] | None:
    """Each EDU's parent; None if the moves run out, or there is no tree."""
    longest, size = len(band.last) - 1, band.last.shape[1]
    seen, moves = set(), 0
    queue = [_Move(0.0, 0, 0.0, (), 0, 0, None)]
    while queue and moves < most_moves:
        move = heapq.heappop(queue)
        edu = move.edu + 1
        # A state is the frontier, as far back as a link can reach.
        frontier = (*move.frontier[bisect_left(move.frontier, edu - longest) : move.kept], move.edu)
        if frontier in seen:
            continue
        seen.add(frontier)
        if edu == size:
            return _parents(move.trail)
        clock.check_deadline()
        for depth, parent in enumerate(frontier):
            subordinating = band.earlier.item(edu - parent, parent)
            best = band.last.item(edu - parent, parent)
            options = [(subordinating, depth + 1)] if subordinating > -np.inf else []
            if best > subordinating:
                options.append((best, depth))
            for weight, kept in options:
                moves += 1
                cost = move.cost - weight
                # Rounded, so that among equal estimates the latest move really comes first.
                estimate = round(cost + estimates[edu + 1], 9)
                trail = parent, move.trail
                heapq.heappush(queue, _Move(estimate, -moves, cost, frontier, kept, edu, trail))
    return None


def _parents(trail: _Trail) -> list[int]:
    parents = []
    while trail:
        parent, trail = trail
        parents.append(parent)
    return [-1, *reversed(parents)]


def _solve(task: Task, clock: Clock) -> Result | None:
    if task.settings.right_frontier != "threaded":
        with logged(OutOfTime):
            return solve_tree(_frontier_tree, task, clock)
    # The ILP knows threaded trees. Unlike A*, it also has a valid tree to give when time is up.
    return best_graph(task, clock, task.settings.scoring)


HEURISTIC = Spec(
    "heuristic",
    "A* heuristic",
    "How A* guesses the cost still to come. best and zero both find the optimal tree. "
    "average, the choice of Muller et al., may miss it.",
    "choice",
    default="best",
    choices=("best", "zero", "average"),
    read_if=lambda settings: settings.right_frontier != "threaded",
)
ASTAR = Decoder(
    "astar",
    "the best tree under the right frontier",
    _solve,
    obeys=(Forbid, Weigh, Frontier),
    options=(SCORING, HEURISTIC),
    timed=True,
    imposes=(*TREE, Forbid(lambda _, sources, targets: sources > targets)),
    implies=("turn",),
    keeps={"right_frontier": "plain"},
    shape="astar gives a tree of forward links under the right frontier",
    freer=(("mst", "astar keeps to reading order and the right frontier"), ONE_PARENT),
    place=3,
)
