"""The general case: the integer programme, through PuLP and HiGHS."""

from collections.abc import Callable
from math import inf, isfinite
from typing import Any, NamedTuple

import highspy
import numpy as np
import pulp

from discviz.decoding.candidates import Floats, Mask
from discviz.decoding.ilp.problem import TOLERANCE
from discviz.decoding.ilp.rows import Rows


class Outcome(NamedTuple):
    values: Floats | None
    """The best whole values found, if any were."""
    bound: float
    """No values are worth more; minus infinity if the rows cannot be met."""


def solve_integer(
    gains: Floats, rows: Rows, ones: Mask, free: Mask, seconds: float, cancelled: Callable[[], bool]
) -> Outcome:
    """Choose among the `free` columns. Of the others, `ones` are 1 and the rest 0."""
    values, settled = ones.astype(np.float64), float(gains[ones].sum())
    count = len(rows.limits)
    limits = rows.limits - np.bincount(rows.rows, rows.values * ones[rows.columns], count)
    terms = free[rows.columns]
    most = np.bincount(rows.rows, terms & (rows.values > 0), count)
    least = -np.bincount(rows.rows, terms & (rows.values < 0), count)
    if (least > limits).any():
        return Outcome(None, -inf)
    if not free.any():
        return Outcome(values, settled)

    model = pulp.LpProblem("links", pulp.LpMinimize)
    variables = {
        column: model.add_variable(f"x{column}", cat=pulp.LpBinary)
        for column in free.nonzero()[0].tolist()
    }
    model += pulp.lpSum(-gains.item(column) * variable for column, variable in variables.items())
    sums: dict[int, list[Any]] = {}
    terms &= (most > limits)[rows.rows]
    for row, column, value in zip(*(part[terms].tolist() for part in rows[:3]), strict=True):
        sums.setdefault(row, []).append(value * variables[column])
    for row, products in sums.items():
        model += pulp.lpSum(products) <= limits.item(row)

    def interrupt(kind: int, message: str, state: Any, reply: Any, data: None) -> None:
        reply.user_interrupt = cancelled()

    model.solve(
        pulp.HiGHS(
            msg=False,
            gapRel=0,
            gapAbs=TOLERANCE,
            threads=1,
            timeLimit=seconds if isfinite(seconds) else None,
            callbackTuple=(interrupt, None),
            callbacksToActivate=[highspy.cb.HighsCallbackType.kCallbackMipInterrupt],
        )
    )
    # PuLP's own statuses differ between its versions, and call a time-out optimal.
    highs = model.solverModel
    if highs.getModelStatus() == highspy.HighsModelStatus.kInfeasible:
        return Outcome(None, -inf)
    info = highs.getInfo()
    bound = settled - info.mip_dual_bound
    if info.primal_solution_status != highspy.kSolutionStatusFeasible:
        return Outcome(None, bound)
    values[free] = [round(variable.varValue or 0) for variable in variables.values()]
    return Outcome(values, bound)
