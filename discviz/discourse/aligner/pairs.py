"""Ways to pair the items of two versions, which serve for both dialogues and EDUs."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import TypeVar

from discviz.base.collections import components

T = TypeVar("T")
OldAndNew = tuple[int, int]
"""A position in the old version, and one in the new."""


def by_key(
    old: Iterable[T], new: Iterable[T], key: Callable[[T], Hashable]
) -> list[tuple[list[T], list[T]]]:
    """The old and the new items of each key that both versions have."""
    groups = defaultdict[Hashable, tuple[list[T], list[T]]](lambda: ([], []))
    for side, items in enumerate((old, new)):
        for item in items:
            groups[key(item)][side].append(item)
    return [(olds, news) for olds, news in groups.values() if olds and news]


def one_to_one(ranked: Iterable[tuple[T, T]]) -> Iterator[tuple[T, T]]:
    """The pairs, given best first, that share no item with a better one that was taken."""
    olds, news = set(), set()
    for old, new in ranked:
        if old not in olds and new not in news:
            olds.add(old)
            news.add(new)
            yield old, new


def connected(pairs: Sequence[OldAndNew]) -> Iterator[tuple[list[int], list[int]]]:
    """The old and the new positions of each group that the pairs connect, in the pairs' order."""
    edges = [((0, old), (1, new)) for old, new in pairs]
    for group in map(sorted, components([new for _, new in edges], edges)):
        yield [at for side, at in group if side == 0], [at for side, at in group if side == 1]
