"""The ILP's linear relaxation, kept warm in HiGHS while rows and columns are added.

Few of the candidates can matter, so the programme starts with the likeliest. The dual prices then
say which others could improve it, and bound the optimum over all of them.
"""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import highspy
import numpy as np
from numpy.typing import NDArray

from discviz.base.arrays import Floats, Indices, Mask, ranks_among_equals
from discviz.decoding.ilp.formulation import Formulation, LpRows
from discviz.decoding.ilp.highs import INFEASIBLE, STATUS, failure
from discviz.decoding.ilp.problem import TOLERANCE

_OPTIONS = {
    "output_flag": False,
    "presolve": "off",
    "solver": "simplex",
    "threads": 1,
    "dual_feasibility_tolerance": TOLERANCE / 100,
    # A slice of work, after which the caller looks at the clock.
    "simplex_iteration_limit": 500,
}
_ROWS_PER_SLICE = 100
_FIRST_PARENTS = 4
_MOST_SEEDS_PER_EDU = 12


class LinearProgramme:
    """The relaxation, with the rows and columns that have been needed so far."""

    def __init__(self, formulation: Formulation, seeds: Indices) -> None:
        """It starts with the candidates in `seeds`, and each EDU's likeliest parents."""
        self._formulation = formulation
        self._highs = highspy.Highs()
        for name, value in _OPTIONS.items():
            self._highs.setOptionValue(name, value)
        count = len(formulation.gains)
        self.rows = LpRows.stack(formulation.first_rows())
        self.values = np.zeros(count)
        self.reduced_gains = formulation.gains
        """What each column would add at the present prices."""
        self.bound = np.inf
        """No graph is worth more, by those prices. Minus infinity if the rows cannot be met."""
        self._ones, self._allowed = np.zeros(count, dtype=bool), np.ones(count, dtype=bool)
        self._columns = np.empty(0, dtype=np.intp)
        self._place = np.full(count, -1, dtype=np.int32)
        """Each column's position in HiGHS, or -1 while it is left out."""

        candidates = formulation.candidates
        ranks = ranks_among_equals(candidates.targets)
        # With the links between neighbours, nearly any settings can be met.
        ranks[candidates.forced | (candidates.targets - candidates.sources == 1)] = 0
        ranks[seeds[: _MOST_SEEDS_PER_EDU * candidates.size]] = 0
        self._ranks = np.append(ranks[formulation.link_of], np.zeros_like(formulation.roots))
        self._pass_rows(self.rows)
        self._add_columns((self._ranks < _FIRST_PARENTS).nonzero()[0])

    def restrict(self, ones: Mask, allowed: Mask) -> None:
        """Fix `ones` at 1, and all but `allowed` at 0, in place of what was fixed before."""
        differ = (ones != self._ones) | (allowed != self._allowed)
        changed = (differ & (self._place >= 0)).nonzero()[0]
        self._ones, self._allowed, self.bound = ones, allowed, np.inf
        self._highs.changeColsBounds(len(changed), self._place[changed], *self._range(changed))
        self._add_columns((ones & (self._place < 0)).nonzero()[0])

    def solve(self, enough: float = -np.inf) -> Iterator[None]:
        """Find the optimum under all rows that can be found, yielding between slices of work.

        It stops early when the bound falls to `enough`.
        """
        while True:
            self._highs.run()
            status = self._highs.getModelStatus()
            if status == STATUS.kOptimal:
                solution = self._highs.getSolution()
                self.values[self._columns] = solution.col_value
                promising = self._price(-np.array(solution.row_dual))
                if self.bound <= enough:
                    return
                broken, found = [], self._formulation.broken_rows(self.values)
                while more := list(islice(found, _ROWS_PER_SLICE)):
                    broken += more
                    if len(more) == _ROWS_PER_SLICE:
                        yield
                if not broken and not len(promising):
                    return
                self._add_columns(promising)
                if broken:
                    self.add_rows(LpRows.of(broken))
            elif status in INFEASIBLE:
                if not self._widen():
                    self.bound = -np.inf
                    return
            elif status != STATUS.kIterationLimit:
                raise failure(self._highs)
            yield

    def add_rows(self, rows: LpRows) -> None:
        self._pass_rows(rows)
        self.rows = LpRows.stack([self.rows, rows])

    def _price(self, prices: Floats) -> Indices:
        """Bound the optimum by these prices, and give the columns that would pay at them."""
        rows, prices = self.rows, np.maximum(prices, 0)
        costs = np.bincount(rows.columns, rows.values * prices[rows.rows], len(self.values))
        self.reduced_gains = reduced = self._formulation.gains - costs
        taken = self._ones | (self._allowed & (reduced > 0))
        self.bound = float(prices @ rows.limits + reduced[taken].sum())
        promising = (taken & (self._place < 0) & (reduced > TOLERANCE / 100)).nonzero()[0]
        return promising[np.argsort(-reduced[promising], kind="stable")[: len(self._columns)]]

    def _widen(self) -> bool:
        """Offer each EDU more parents. Say whether there were any left to offer."""
        unused = self._allowed & (self._place < 0)
        if not unused.any():
            return False
        self._add_columns((unused & (self._ranks <= 4 * self._ranks[unused].min())).nonzero()[0])
        return True

    def _range(self, columns: Indices) -> tuple[Floats, Floats]:
        return self._ones[columns].astype(np.float64), self._allowed[columns].astype(np.float64)

    def _add_columns(self, columns: Indices) -> None:
        if not len(columns):
            return
        before = len(self._columns)
        self._place[columns] = np.arange(before, before + len(columns))
        self._columns = np.append(self._columns, columns)
        places = self._place[self.rows.columns] - before
        terms = _compressed(places, self.rows.rows, self.rows.values, len(columns), places >= 0)
        costs = -self._formulation.gains[columns]
        self._highs.addCols(len(columns), costs, *self._range(columns), *terms)

    def _pass_rows(self, rows: LpRows) -> None:
        count, places = len(rows.limits), self._place[rows.columns]
        terms = _compressed(rows.rows, places, rows.values, count, places >= 0)
        self._highs.addRows(count, np.full(count, -highspy.kHighsInf), rows.limits, *terms)


def _compressed(
    major: NDArray[Any], minor: NDArray[Any], values: Floats, count: int, wanted: Mask
) -> tuple[int, NDArray[np.int32], NDArray[np.int32], Floats]:
    """The wanted entries in the compressed sparse form that HiGHS takes."""
    entries = wanted.nonzero()[0]
    entries = entries[np.argsort(major[entries], kind="stable")]
    starts = np.searchsorted(major[entries], np.arange(count))
    return len(entries), starts.astype(np.int32), minor[entries].astype(np.int32), values[entries]
