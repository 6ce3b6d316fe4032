"""The two things that end a long search: the user, and the time limit."""

import math
from collections.abc import Callable
from time import monotonic

from discviz.base.errors import Cancelled


class Clock:
    def __init__(self, cancelled: Callable[[], bool] | None, seconds: float | None) -> None:
        self.cancelled = cancelled or (lambda: False)
        self._end = math.inf if seconds is None else monotonic() + seconds

    @property
    def left(self) -> float:
        return max(self._end - monotonic(), 0.0)

    def check(self) -> None:
        if self.cancelled():
            raise Cancelled
