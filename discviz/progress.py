"""How long work reports on itself and is stopped."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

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
