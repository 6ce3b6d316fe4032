"""The ILP of Perret et al. (2016), solved by the cheapest means that proves the optimum.

*Sorting* solves a *relaxation*, which ignores cycles, the right frontier and *quotas* (caps on the
links at one EDU). That settles most dialogues. A *flaw* is a set of its links that cannot all stay.
*Branching* on flaws settles most other dialogues, and the solver gets the rest. A link's *gain* is
its weight less the threshold. For the solver, a *column* is a variable, a *row* is a linear
constraint, and a link's *share* is how much of it a solution takes, from 0 to 1.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from discviz.base.arrays import Indices, Mask
from discviz.decoding.clock import Clock
from discviz.decoding.ilp.branching import branch_and_bound, find_flaws
from discviz.decoding.ilp.problem import IlpProblem, Solution
from discviz.decoding.ilp.sorting import relaxed_optimum


class Solutions(NamedTuple):
    """The graphs of a problem's dialogues."""

    chosen: Indices
    possible: Mask
    """For each dialogue, whether any graph meets the constraints."""
    by_sorting: Mask
    """For each dialogue, whether sorting alone found its graph."""
    unproven: dict[int, Solution]
    """The dialogues at which the time limit came. Links count from the dialogue's first."""


def solve(problem: IlpProblem, clock: Clock) -> Solution | None:
    """Solve the problem of a single dialogue. None if no graph meets the constraints."""
    chosen, possible, _, unproven = solve_all(problem, lambda *_: clock)
    return unproven.get(0, Solution(chosen)) if possible[0] else None


def solve_all(problem: IlpProblem, start_clock: Callable[[int, int], Clock]) -> Solutions:
    """`start_clock` is called before each search, with the number done and the total."""
    candidates = problem.candidates
    relaxed, possible = relaxed_optimum(problem, candidates.forced, ~candidates.forced)
    flaws, by_sorting = find_flaws(problem, relaxed), possible.copy()
    if not flaws:
        return Solutions(relaxed, possible, by_sorting, {})
    by_sorting[list(flaws)] = False
    graphs = branch_and_bound(problem, flaws, start_clock(0, 0))
    unproven: dict[int, Solution] = {}
    if hard := sorted(flaws.keys() - graphs.keys()):
        from discviz.decoding.ilp.highs import own_scheduler
        from discviz.decoding.ilp.joint_programme import solve_together
        from discviz.decoding.ilp.search import search

        with own_scheduler():
            untied = np.compress(~candidates.tied(relaxed)[hard], hard)
            graphs |= solve_together(problem, untied, start_clock(0, 0))
            hard = [dialogue for dialogue in hard if dialogue not in graphs]
            for done, dialogue in enumerate(hard):
                solution = search(problem.take(np.array([dialogue])), start_clock(done, len(hard)))
                possible[dialogue] = solution is not None
                if solution:
                    graphs[dialogue] = solution.chosen + candidates.starts[dialogue]
                    if solution.bound is not None:
                        unproven[dialogue] = solution
    settled = relaxed[by_sorting[candidates.owners(relaxed)]]
    return Solutions(np.concatenate([settled, *graphs.values()]), possible, by_sorting, unproven)
