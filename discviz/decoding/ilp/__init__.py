"""The ILP of Perret et al. (2016), solved by the cheapest means that proves the optimum."""

from discviz.decoding.clock import Clock
from discviz.decoding.cycles import cycles
from discviz.decoding.ilp.problem import Problem, Solution, breaks_frontier, overloaded
from discviz.decoding.ilp.sorting import branch_and_bound, relaxed_optimum


def solve(problem: Problem, clock: Clock) -> Solution | None:
    """None if no graph meets the constraints."""
    candidates = problem.candidates
    relaxed = relaxed_optimum(problem, candidates.forced, ~candidates.forced)
    if relaxed is None:
        return None
    if (optimum := branch_and_bound(problem, relaxed)) is not None:
        return Solution(optimum)
    forced = candidates.forced.nonzero()[0]
    if len(forced) and (
        any(overloaded(problem, forced))
        or any(cycles(candidates, forced))
        or breaks_frontier(candidates, forced)
    ):
        return None
    from discviz.decoding.ilp.highs import own_scheduler
    from discviz.decoding.ilp.search import Search

    with own_scheduler():
        return Search(problem, relaxed, clock).run()
