"""How long work reports on itself and is stopped."""

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from discviz.base.errors import Cancelled

T = TypeVar("T")

Progress = Callable[[int, int], None]
"""Called with (done, total). It raises `Cancelled` to stop the work."""

_LONGEST_SLEEP = 0.25 if sys.platform == "win32" else None
"""In seconds. On Windows, Ctrl+C cannot interrupt a wait that has no limit."""
_waiters: set[threading.Event] = set()


def silent(done: int, total: int) -> None:
    """The `Progress` for work that nobody watches."""


def tracked(items: Sequence[T], progress: Progress) -> Iterator[T]:
    """Yield the items, reporting before each one and after the last."""
    for done, item in enumerate(items):
        progress(done, len(items))
        yield item
    progress(len(items), len(items))


def subprogress(progress: Progress, index: int, parts: int) -> Progress:
    """A `Progress` for one of several equal steps, which reports to that of the whole job."""
    return lambda done, total: progress(100 * index + 100 * done // (total or 1), 100 * parts)


def in_steps(items: Sequence[T], progress: Progress) -> Iterator[tuple[T, Progress]]:
    """Each item, with the `subprogress` for the work on it."""
    return ((item, subprogress(progress, index, len(items))) for index, item in enumerate(items))


def pinned_at(progress: Progress, done: int, total: int) -> Progress:
    """A `Progress` that repeats one report, for inner work that only needs to be cancellable."""
    return lambda *_: progress(done, total)


def stopped(progress: Progress, done: int = 0, total: int = 0) -> bool:
    """Report, and say whether the work is to stop; for callers that must not raise."""
    try:
        progress(done, total)
    except Cancelled:
        return True
    return False


def wait_until(finished: Callable[[], bool], progress: Progress) -> None:
    """Sleep until other work has finished, or until `progress` raises `Cancelled`.

    The thread that finishes that work, or that cancels this, must then call `wake_waiters`.
    """
    woken = threading.Event()
    _waiters.add(woken)
    try:
        while not finished():
            progress(0, 0)
            woken.wait(_LONGEST_SLEEP)
            woken.clear()
    finally:
        _waiters.remove(woken)


def wake_waiters() -> None:
    for woken in _waiters.copy():
        woken.set()
