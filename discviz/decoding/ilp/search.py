"""The exact search, for problems that sorting does not settle."""

from collections.abc import Iterator
from math import inf

import numpy as np

from discviz.base.arrays import Floats, Indices, Mask
from discviz.decoding.clock import Clock
from discviz.decoding.cycles import cycles
from discviz.decoding.ilp.branching import find_flaws
from discviz.decoding.ilp.formulation import LpRows
from discviz.decoding.ilp.frontier import formulation_of
from discviz.decoding.ilp.linear import LinearProgramme
from discviz.decoding.ilp.problem import TOLERANCE, WHOLE, IlpProblem, Solution, closed, overloaded
from discviz.decoding.ilp.repair import valid_graph
from discviz.decoding.ilp.sorting import relaxed_optimum

_PROVEN = 10 * TOLERANCE
MOST_BRANCHES = 300
"""Branches on the linear programme. They also gather rows, which the integer solver cannot do."""


def search(problem: IlpProblem, clock: Clock) -> Solution | None:
    """Solve a single dialogue whose relaxation has a solution. None if no graph is valid."""
    candidates = problem.candidates
    forced = candidates.forced.nonzero()[0]
    if len(forced) and (
        any(overloaded(problem, forced))
        or any(cycles(candidates, forced))
        or closed(candidates, forced)
    ):
        return None
    relaxed, _ = relaxed_optimum(problem, candidates.forced, ~candidates.forced)
    return _Search(problem, relaxed, clock).run()


def _forward_graph(problem: IlpProblem) -> Indices | None:
    """The best graph that adds no backward link, if sorting alone finds it."""
    candidates = problem.candidates
    forward = ~candidates.forced & (candidates.sources < candidates.targets)
    chosen, possible = relaxed_optimum(problem, candidates.forced, forward)
    return chosen if possible[0] and not find_flaws(problem, chosen) else None


class _Search:
    """The linear programme; if its optimum is not whole, branches on it; then the integer one."""

    def __init__(self, problem: IlpProblem, relaxed: Indices, clock: Clock) -> None:
        self._problem, self._clock = problem, clock
        self._formulation = formulation_of(problem)
        self._programme = LinearProgramme(self._formulation, relaxed)
        self._guide = np.zeros(len(problem.candidates.weights))
        """The latest share of each link, near which a valid graph is sought."""
        self._guide[relaxed] = 1
        self._bound = float(problem.gains[relaxed].sum())
        self._best: Indices | None = None
        self._best_objective = -inf

    def run(self) -> Solution | None:
        """None if no graph is valid. Past the time limit it goes on only until it has one."""
        for _ in self._steps():
            self._clock.check()
            if not self._clock.left:
                self._repair()
                if self._problem.candidates.frontier is None:
                    self._keep_if_better(_forward_graph(self._problem))
            if self._best_objective >= self._bound - _PROVEN:
                break
            if not self._clock.left and self._best is not None:
                return Solution(self._best, self._bound)
        return None if self._best is None else Solution(self._best)

    def _steps(self) -> Iterator[None]:
        """Yield between slices of work, and end once the best graph is proven optimal."""
        programme = self._programme
        yield
        for _ in programme.solve():
            if programme.bound < inf:
                self._bound = min(self._bound, programme.bound)
                self._guide = self._formulation.shares(programme.values)
            yield
        self._bound = min(self._bound, programme.bound)
        if programme.bound == -inf or self._fractional(programme.values) is None:
            return
        self._repair()
        yield
        bound, reduced = programme.bound, programme.reduced_gains

        def fixed_by_prices() -> tuple[Mask, Mask]:
            # The columns that must be 1, and those that may be. To go against a reduced gain
            # costs that much, and a better graph can lose no more than the gap to the bound.
            return reduced > bound - self._best_objective, reduced >= self._best_objective - bound

        branches: list[dict[int, bool]] = [{}]
        for _ in range(MOST_BRANCHES):
            yield from self._explore(branches, *fixed_by_prices())
            if not branches:
                return
        while not self._solve_integer(*fixed_by_prices()):
            yield

    def _explore(
        self, branches: list[dict[int, bool]], ones: Mask, allowed: Mask
    ) -> Iterator[None]:
        """Solve the latest branch, and split it if it may hold a better graph."""
        programme, fixed = self._programme, branches.pop()
        for column, value in fixed.items():
            ones[column] = allowed[column] = value
        programme.restrict(ones, allowed)
        yield from programme.solve(enough=self._best_objective + _PROVEN)
        if programme.bound > self._best_objective + _PROVEN:
            split = self._fractional(programme.values)
            if split is not None:
                branches += [{**fixed, split: False}, {**fixed, split: True}]
        yield

    def _fractional(self, values: Floats) -> int | None:
        """The column furthest from whole. If there is none, these valid values are kept."""
        self._guide = self._formulation.shares(values)
        fraction = np.minimum(values, 1 - values)
        if fraction.max(initial=0) > WHOLE:
            return int(fraction.argmax())
        self._keep_if_better((self._guide > 0.5).nonzero()[0])
        return None

    def _solve_integer(self, ones: Mask, allowed: Mask) -> bool:
        """Run the integer solver on the rows known so far. Say whether that ends the search."""
        from discviz.decoding.ilp.integer import solve_integer

        formulation, programme = self._formulation, self._programme
        clock = Clock(self._clock.progress, None) if self._best is None else self._clock
        values, outcome = solve_integer(formulation, programme.rows, ones, allowed, clock)
        self._bound = min(self._bound, outcome.bound)
        if values is None:
            return outcome.finished
        self._guide = formulation.shares(values)
        if broken := list(formulation.broken_rows(values)):
            programme.add_rows(LpRows.of(broken))
            self._repair()
            return False
        self._keep_if_better(self._guide.nonzero()[0])
        return outcome.finished

    def _repair(self) -> None:
        self._keep_if_better(valid_graph(self._problem, self._guide, self._clock))

    def _keep_if_better(self, graph: Indices | None) -> None:
        objective = -inf if graph is None else self._problem.objective(graph)
        if objective > self._best_objective:
            self._best, self._best_objective = graph, objective
