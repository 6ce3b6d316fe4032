"""The exact search, for problems that sorting does not settle."""

from collections.abc import Iterator
from math import inf

import numpy as np

from discviz.decoding.candidates import Floats, Indices
from discviz.decoding.clock import Clock
from discviz.decoding.ilp.linear import LinearProgramme
from discviz.decoding.ilp.problem import TOLERANCE, Problem, Solution
from discviz.decoding.ilp.repair import valid_graph
from discviz.decoding.ilp.rows import Formulation, Rows

_PROVEN = 10 * TOLERANCE


class Search:
    """Solve the linear programme. If its optimum is not whole, solve the integer programme."""

    def __init__(self, problem: Problem, relaxed: Indices, clock: Clock) -> None:
        self._problem, self._relaxed, self._clock = problem, relaxed, clock
        self._formulation = Formulation(problem)
        self._guide = np.zeros(self._formulation.links)
        self._guide[relaxed] = 1
        self._bound = float(problem.gains[relaxed].sum())
        self._best: Indices | None = None
        self._worth = -inf

    def run(self) -> Solution | None:
        """None if no graph is valid. Past the time limit it goes on only until it has one."""
        for _ in self._steps():
            self._clock.check()
            if not self._clock.left:
                self._repair()
                if self._best is not None and not self._proven:
                    return Solution(self._best, self._bound)
            if self._proven:
                break
        return None if self._best is None else Solution(self._best)

    @property
    def _proven(self) -> bool:
        return self._worth >= self._bound - _PROVEN

    def _steps(self) -> Iterator[None]:
        yield
        programme = LinearProgramme(self._formulation, self._relaxed)
        for _ in programme.solve():
            if programme.bound < inf:
                self._follow(programme.values, programme.bound)
            yield
        if not programme.feasible:
            return
        self._follow(programme.values, programme.bound)
        if np.abs(programme.values - programme.values.round()).max() < _PROVEN:
            self._best = (self._guide > 0.5).nonzero()[0]
            return
        self._repair()
        yield
        yield from self._integer_steps(programme)

    def _integer_steps(self, programme: LinearProgramme) -> Iterator[None]:
        from discviz.decoding.ilp.integer import solve_integer

        formulation, rows, reduced = self._formulation, programme.rows, programme.reduced_gains
        while True:
            # To go against a reduced gain costs that much. Where this is more than lies between
            # the bound and the best graph so far, no better graph does so.
            slack = programme.bound - self._worth
            ones = formulation.forced | (reduced > slack)
            free = ~ones & (reduced >= -slack)
            free[formulation.links :] &= np.isin(
                np.arange(formulation.links, len(free)), rows.columns
            )
            seconds = inf if self._best is None else self._clock.left
            values, bound = solve_integer(
                formulation.gains, rows, ones, free, seconds, self._clock.cancelled
            )
            self._clock.check()
            self._bound = min(self._bound, max(bound, self._worth))
            if values is not None:
                self._follow(values, inf)
                broken = formulation.broken_rows(values)
                if len(broken.limits):
                    rows = Rows.stack([rows, broken])
                    self._repair()
                else:
                    self._offer((self._guide > 0.5).nonzero()[0])
            yield

    def _follow(self, values: Floats, bound: float) -> None:
        self._bound = min(self._bound, bound)
        self._guide = values[: self._formulation.links]

    def _repair(self) -> None:
        if (graph := valid_graph(self._problem, self._guide)) is not None:
            self._offer(graph)

    def _offer(self, graph: Indices) -> None:
        if (worth := self._problem.worth(graph)) > self._worth:
            self._best, self._worth = graph, worth
