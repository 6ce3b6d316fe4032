"""The ILP's linear relaxation, kept warm in HiGHS while rows and columns are added.

Few of the candidates can matter, so the programme starts with the likeliest. The dual prices then
say which others could improve it, and bound the optimum over all of them.
"""

from collections.abc import Iterator

import highspy
import numpy as np

from discviz.decoding.candidates import Floats, Indices
from discviz.decoding.ilp.problem import TOLERANCE
from discviz.decoding.ilp.rows import Formulation, Rows
from discviz.decoding.ilp.sorting import ranks_among_equals

_STATUS = highspy.HighsModelStatus
_OPTIONS = {
    "output_flag": False,
    "presolve": "off",
    "solver": "simplex",
    "threads": 1,
    "dual_feasibility_tolerance": 1e-9,
    # A slice of work, after which the caller looks at the clock.
    "simplex_iteration_limit": 500,
}
_FIRST_PARENTS = 4


class LinearProgramme:
    def __init__(self, formulation: Formulation, seeds: Indices) -> None:
        self._formulation = formulation
        self._highs = highspy.Highs()
        for name, value in _OPTIONS.items():
            self._highs.setOptionValue(name, value)
        self.rows = formulation.degree_rows()
        self.feasible = True
        self.values = np.zeros(len(formulation.gains))
        self.reduced_gains = formulation.gains
        """What each column would add at the present prices."""
        self.bound = np.inf
        """No graph is worth more. It goes with `reduced_gains`."""
        self._columns = np.empty(0, dtype=np.intp)
        self._place = np.full(len(formulation.gains), -1, dtype=np.int32)
        self._parents = _FIRST_PARENTS
        candidates = formulation.candidates
        self._ranks = ranks_among_equals(candidates.targets)
        # With the links between neighbours, nearly any settings can be met.
        first = (self._ranks < self._parents) | (candidates.targets - candidates.sources == 1)
        first[seeds] = True
        roots = self.rows.columns[self.rows.columns >= formulation.links]
        self._pass_rows(self.rows)
        self._add_columns(np.append(first.nonzero()[0], np.unique(roots)))

    def solve(self) -> Iterator[None]:
        """Find the optimum under all rows that can be found, yielding between slices of work."""
        formulation = self._formulation
        while True:
            self._highs.run()
            status = self._highs.getModelStatus()
            if status == _STATUS.kOptimal:
                solution = self._highs.getSolution()
                self.values[self._columns] = solution.col_value
                broken = formulation.broken_rows(self.values)
                promising = self._price(-np.array(solution.row_dual))
                if not len(broken.limits) and not len(promising):
                    return
                self._add_columns(promising)
                self._add_rows(broken)
            elif status != _STATUS.kIterationLimit and not self._widen():
                self.feasible = False
                return
            yield

    def _price(self, prices: Floats) -> Indices:
        """Bound the optimum by these prices, and give the columns that would pay at them."""
        formulation, rows = self._formulation, self.rows
        prices = np.maximum(prices, 0)
        costs = np.bincount(rows.columns, rows.values * prices[rows.rows], len(self.values))
        self.reduced_gains = reduced = formulation.gains - costs
        self.bound = prices @ rows.limits + reduced[formulation.forced | (reduced > 0)].sum()
        promising = ((reduced > TOLERANCE / 100) & (self._place < 0)).nonzero()[0]
        if len(promising) <= len(self._columns):
            return promising
        return promising[np.argsort(-reduced[promising], kind="stable")[: len(self._columns)]]

    def _widen(self) -> bool:
        """Offer each EDU more parents. Say whether there were any left to offer."""
        unused = self._place[: len(self._ranks)] < 0
        if not unused.any():
            return False
        self._parents *= 4
        self._add_columns((unused & (self._ranks < self._parents)).nonzero()[0])
        return True

    def _add_columns(self, columns: Indices) -> None:
        if not len(columns):
            return
        before = len(self._columns)
        self._place[columns] = np.arange(before, before + len(columns))
        self._columns = np.append(self._columns, columns)
        places = self._place[self.rows.columns] - before
        terms = _compressed(places, self.rows.rows, self.rows.values, len(columns), places >= 0)
        lowest = self._formulation.forced[columns].astype(np.float64)
        costs = -self._formulation.gains[columns]
        self._highs.addCols(len(columns), costs, lowest, np.ones(len(columns)), *terms)

    def _add_rows(self, rows: Rows) -> None:
        if len(rows.limits):
            extras = rows.columns[rows.columns >= self._formulation.links]
            self._add_columns(np.unique(extras[self._place[extras] < 0]))
            self._pass_rows(rows)
            self.rows = Rows.stack([self.rows, rows])

    def _pass_rows(self, rows: Rows) -> None:
        count, places = len(rows.limits), self._place[rows.columns]
        terms = _compressed(rows.rows, places, rows.values, count, places >= 0)
        self._highs.addRows(count, np.full(count, -highspy.kHighsInf), rows.limits, *terms)


def _compressed(
    major: np.ndarray, minor: np.ndarray, values: Floats, count: int, wanted: np.ndarray
) -> tuple[int, np.ndarray, np.ndarray, Floats]:
    """The wanted entries in the compressed sparse form that HiGHS takes."""
    entries = wanted.nonzero()[0]
    entries = entries[np.argsort(major[entries], kind="stable")]
    starts = np.searchsorted(major[entries], np.arange(count))
    return len(entries), starts.astype(np.int32), minor[entries].astype(np.int32), values[entries]
