"""How long work reports on itself and is stopped."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from discviz.base.errors import Cancelled

T = TypeVar("T")

Progress = Callable[[int, int], None]
"""Called with (done, total). It raises `Cancelled` to stop the work."""


def silent(done: int, total: int) -> None:
    """The `Progress` for work that nobody watches."""


def tracked(items: Sequence[T], progress: Progress) -> Iterator[T]:
    """Yield the items, reporting before each one and after the last."""
    for done, item in enumerate(items):
        progress(done, len(items))
        yield item
    progress(len(items), len(items))


def stopped(progress: Progress, done: int = 0, total: int = 0) -> bool:
    """Report, and say whether the work is to stop; for callers that must not raise."""
    try:
        progress(done, total)
    except Cancelled:
        return True
    return False
