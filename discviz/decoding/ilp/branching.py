"""Branch and bound on what the relaxation breaks, for all dialogues at once, a node a round."""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from itertools import count
from math import comb, prod
from typing import NamedTuple

import numpy as np

from discviz.base.arrays import Indices
from discviz.decoding.clock import Clock
from discviz.decoding.cycles import cycles, near_cycles
from discviz.decoding.ilp.problem import TOLERANCE, IlpProblem, closed, overloaded
from discviz.decoding.ilp.sorting import relaxed_optimum

MOST_BRANCHES = 24
"""The most branches for one dialogue. Beyond this many, the linear programme is quicker."""
_MOST_LINKS = 300
"""A dialogue with more links that may lie on cycles has too many cycles to look for."""


class Flaw(NamedTuple):
    """Links that cannot all stay."""

    links: list[int]
    ways: int
    """About how many ways there are to mend it."""


class _Branch(NamedTuple):
    """The graphs of one dialogue that have some links and lack others.

    Links are counted from the dialogue's first candidate.
    """

    dialogue: int
    forced: tuple[int, ...]
    banned: tuple[int, ...]


_TOO_HARD = Flaw([], MOST_BRANCHES + 1)
"""Makes branching leave a dialogue to the solver."""


class _Node(NamedTuple):
    """A branch whose relaxation has been solved."""

    loss: float
    """Minus the objective of `best`, so that a heap gives the most promising node first."""
    tie_breaker: int
    branch: _Branch
    best: Indices
    """The branch's relaxed optimum."""
    flaws: list[Flaw]


def find_flaws(problem: IlpProblem, chosen: Indices) -> dict[int, list[Flaw]]:
    """What is wrong in each dialogue whose chosen links are not a valid, optimal graph.

    Links are counted from the dialogue's first candidate.
    """
    candidates, found = problem.candidates, defaultdict[int, list[Flaw]](list)
    near = chosen[near_cycles(candidates, chosen)]
    tangled = candidates.sums(near) > _MOST_LINKS
    for dialogue in tangled.nonzero()[0].tolist():
        found[dialogue].append(_TOO_HARD)
    # Each flaw's links and ways. Of any `most + 1` links over a quota, one must go.
    flaws = [
        (links[: most + 1], comb(len(links), most)) for links, most in overloaded(problem, chosen)
    ]
    if len(near):
        near = near[~tangled[candidates.owners(near)]]
        flaws += [(cycle, len(cycle)) for cycle in cycles(candidates, near)]
    flaws += [(list(pair), 2) for pair in closed(candidates, chosen).items()]
    owners = candidates.owners(np.array([links[0] for links, _ in flaws], np.intp))
    starts = candidates.starts[owners].tolist()
    for (links, ways), owner, start in zip(flaws, owners.tolist(), starts, strict=True):
        found[owner].append(Flaw([link - start for link in links], ways))
    if candidates.frontier is not None:
        # Where a link must give up its best label, the relaxation overrates the graph.
        demoted = chosen[candidates.demoted(chosen)]
        losing = candidates.sums(demoted, candidates.losses[demoted]) > TOLERANCE
        for dialogue in losing.nonzero()[0].tolist():
            found.setdefault(dialogue, [_TOO_HARD])
    return dict(found)


def branch_and_bound(
    problem: IlpProblem, flaws: dict[int, list[Flaw]], clock: Clock
) -> dict[int, Indices]:
    """The proven optimum of each flawed dialogue for which a few branches reach it."""
    starts, tie_breakers = problem.candidates.starts, count(0, -1)
    # A first node has flaws, so its loss and its links are never read.
    queues = {
        dialogue: [_Node(0, 0, _Branch(dialogue, (), ()), np.empty(0, np.intp), own)]
        for dialogue, own in flaws.items()
    }
    branches = dict.fromkeys(flaws, 0)
    optima = {}
    while queues:
        clock.check()
        pending: list[_Branch] = []
        for dialogue, queue in list(queues.items()):
            node = heapq.heappop(queue) if queue else None
            if node and not node.flaws:
                optima[dialogue] = node.best + starts[dialogue]
            elif node and branches[dialogue] + prod(f.ways for f in node.flaws) <= MOST_BRANCHES:
                split = list(_branches(node))
                branches[dialogue] += len(split)
                pending += split
                continue
            del queues[dialogue]
        if pending:
            for dialogue, node in _relaxed_nodes(problem, pending, tie_breakers):
                heapq.heappush(queues[dialogue], node)
    return optima


def _branches(node: _Node) -> Iterator[_Branch]:
    """One branch for each link of the first flaw: it is banned, and those before it forced."""
    dialogue, forced, banned = node.branch
    for link in node.flaws[0].links:
        if link not in forced:
            yield _Branch(dialogue, forced, (*banned, link))
            forced = (*forced, link)


def _relaxed_nodes(
    problem: IlpProblem, pending: list[_Branch], tie_breakers: Iterator[int]
) -> Iterator[tuple[int, _Node]]:
    """Relax all these branches at once, each on a copy of its dialogue."""
    copies = problem.take(np.array([branch.dialogue for branch in pending]))
    candidates, starts = copies.candidates, copies.candidates.starts.tolist()
    forced, banned = candidates.forced.copy(), np.zeros_like(candidates.forced)
    with_starts = list(zip(starts, pending, strict=True))
    forced[[start + link for start, branch in with_starts for link in branch.forced]] = True
    banned[[start + link for start, branch in with_starts for link in branch.banned]] = True
    chosen, possible = relaxed_optimum(copies, forced, ~(forced | banned))
    possible[candidates.owners((forced & banned).nonzero()[0])] = False
    flaws, owners = find_flaws(copies, chosen), candidates.owners(chosen)
    losses = candidates.sums(chosen, problem.threshold - candidates.weights[chosen]).tolist()
    own, bounds = chosen - candidates.starts[owners], [*chosen.searchsorted(starts).tolist(), None]
    for copy in possible.nonzero()[0].tolist():
        branch, best = pending[copy], own[bounds[copy] : bounds[copy + 1]]
        yield (
            branch.dialogue,
            _Node(losses[copy], next(tie_breakers), branch, best, flaws.get(copy, [])),
        )
