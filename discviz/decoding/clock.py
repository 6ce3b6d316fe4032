"""The two things that end a long search: the user, and the time limit."""

import math
from time import monotonic

from discviz.base.progress import Progress

_GRACE = 0.25
"""Seconds past the limit that may go into making a valid graph."""


class OutOfTime(Exception):
    """The time limit came in the middle of work that has no partial result."""


class Clock:
    """The time left for one decoding, counted from the moment that the clock is made."""

    def __init__(self, progress: Progress, seconds: float | None) -> None:
        self.progress = progress
        self._end = math.inf if seconds is None else monotonic() + seconds

    @property
    def left(self) -> float:
        return max(self._end - monotonic(), 0.0)

    def check(self) -> None:
        self.progress(0, 0)

    @property
    def overdue(self) -> bool:
        return monotonic() > self._end + _GRACE

    def check_deadline(self) -> None:
        """Like `check`, but also raise `OutOfTime` once the limit and its grace have passed."""
        self.check()
        if self.overdue:
            raise OutOfTime
