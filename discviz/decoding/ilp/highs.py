"""Running HiGHS: next to a host program that uses it too, and on a PuLP model."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from math import inf, isfinite
from typing import Any, NamedTuple

import highspy

from discviz.base.errors import DiscvizError
from discviz.base.progress import stopped
from discviz.decoding.clock import Clock
from discviz.decoding.ilp.problem import TOLERANCE

STATUS = highspy.HighsModelStatus
INFEASIBLE = (STATUS.kInfeasible, STATUS.kUnboundedOrInfeasible)


class SolverOutcome(NamedTuple):
    """How an integer programme ended."""

    found: bool
    """Whether the variables hold values that meet the constraints."""
    bound: float
    """No values are worth more; minus infinity if the constraints cannot be met."""
    finished: bool


@contextmanager
def own_scheduler() -> Iterator[None]:
    """Drop HiGHS's scheduler before and after, so that a host program can use other threads.

    Each calling thread has a scheduler, which refuses any thread count but its first.
    """
    highspy.Highs.resetGlobalScheduler(True)
    try:
        yield
    finally:
        highspy.Highs.resetGlobalScheduler(True)


def maximise(
    model: Any, constraints: Iterable[Any], terms: Iterable[Any], clock: Clock
) -> SolverOutcome:
    """Add the constraints to a PuLP model, and solve it for the greatest sum of the terms.

    The terms are read last, so they may be gathered while the constraints are made.
    """
    import pulp

    def interrupt(kind: int, message: str, state: Any, reply: Any, data: None) -> None:
        reply.user_interrupt = stopped(clock.progress)

    for constraint in constraints:
        clock.check()
        if not clock.left:
            return SolverOutcome(False, inf, finished=False)
        model += constraint
    # The model minimises, so that the sign of HiGHS's bound does not depend on PuLP's version.
    model += -pulp.lpSum(terms)
    model.solve(
        pulp.HiGHS(
            msg=False,
            gapRel=0,
            gapAbs=TOLERANCE,
            threads=1,
            timeLimit=clock.left if isfinite(clock.left) else None,
            callbackTuple=(interrupt, None),
            callbacksToActivate=[highspy.cb.HighsCallbackType.kCallbackMipInterrupt],
        )
    )
    # PuLP's own statuses differ between its versions, and call a time-out optimal.
    highs = model.solverModel
    status, info = highs.getModelStatus(), highs.getInfo()
    clock.check()
    if status in INFEASIBLE:
        return SolverOutcome(False, -inf, finished=True)
    if status not in (STATUS.kOptimal, STATUS.kTimeLimit):
        raise failure(highs)
    found = info.primal_solution_status == highspy.kSolutionStatusFeasible
    return SolverOutcome(found, -info.mip_dual_bound, finished=status == STATUS.kOptimal)


def failure(highs: Any) -> DiscvizError:
    return DiscvizError(f"HiGHS gave up: {highs.modelStatusToString(highs.getModelStatus())}")
