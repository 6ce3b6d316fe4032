"""The shortcut: sorting solves a relaxation of the ILP, for all dialogues at once."""

import numpy as np

from discviz.base.arrays import Indices, Mask, ranks_among_equals, starts_of
from discviz.decoding.ilp.problem import IlpProblem


def relaxed_optimum(problem: IlpProblem, forced: Mask, free: Mask) -> tuple[Indices, Mask]:
    """The best links if cycles, quotas and the right frontier are ignored.

    `forced` and `free` mark the candidates that must and may be taken. The mask that is returned
    says which dialogues have a solution. The others get no links.
    """
    candidates = problem.candidates
    possible = ~candidates.clashing
    if candidates.shared:
        forced, free = _one_for_each_pair(problem, forced, free, possible)
    targets, no_parent = candidates.targets, len(free)
    chosen, offered = forced.copy(), free.nonzero()[0]
    parents = np.bincount(targets[forced], minlength=candidates.size)
    if problem.effects.max_in is not None:
        possible[candidates.edu_owners[parents > problem.effects.max_in]] = False
        entered = targets[offered]
        offered = offered[ranks_among_equals(entered) < (problem.effects.max_in - parents)[entered]]
    if problem.effects.rooted:
        best = candidates.best_parents(offered)
        best[parents > 0] = -1
        best[_roots(candidates.root_groups, best)] = -1
        possible[candidates.edu_owners[best == no_parent]] = False
        chosen[best[(best >= 0) & (best < no_parent)]] = True
    extras = offered[((candidates.weights > problem.threshold) & ~chosen)[offered]]
    if problem.max_links is not None:
        room = problem.max_links - candidates.sums(chosen.nonzero()[0])
        possible &= room >= 0
        counts = candidates.sums(extras)
        extras = extras[np.arange(len(extras)) < (starts_of(counts) + room).repeat(counts)]
    chosen[extras] = True
    links = chosen.nonzero()[0]
    return links if possible.all() else links[possible[candidates.owners(links)]], possible


def _roots(groups: Indices, best_parents: Indices) -> Indices:
    """In each group, the EDU whose best parent comes last, and so has the least to lose."""
    members, size = (groups >= 0).nonzero()[0], len(groups)
    last = np.full(size, -1)
    # The parent and the EDU share one number, so that one maximum finds both.
    np.maximum.at(last, groups[members], (best_parents[members] + 1) * size + members)
    roots: Indices = last[last >= 0] % size
    return roots


def _one_for_each_pair(
    problem: IlpProblem, forced: Mask, free: Mask, possible: Mask
) -> tuple[Mask, Mask]:
    """Leave a pair its forced candidate, or its best free one.

    Where a forced pair has none, its dialogue is struck from `possible`.
    """
    assert problem.candidates.shared
    links, pairs, required = problem.candidates.shared
    best = np.full(len(required), len(free))
    np.minimum.at(best, pairs[free[links]], links[free[links]])
    best[pairs[forced[links]]] = links[forced[links]]
    lacking = required & (best == len(free))
    possible[problem.candidates.owners(links[lacking[pairs]])] = False
    forced, free = forced.copy(), free.copy()
    forced[best[required & ~lacking]] = True
    free[links] = (links == best[pairs]) & ~forced[links]
    return forced, free
