"""Grouping and ordering things by how they are connected."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)


def components(nodes: Iterable[K], ties: Iterable[tuple[K, K]]) -> Iterator[list[K]]:
    """The groups that the ties connect, in the order of the nodes."""
    near = defaultdict(list)
    for one, two in ties:
        near[one].append(two)
        near[two].append(one)
    seen = set()
    for node in nodes:
        if node not in seen:
            seen.add(node)
            group = [node]
            for member in group:
                fresh = [other for other in dict.fromkeys(near[member]) if other not in seen]
                seen.update(fresh)
                group += fresh
            yield group


def grouped(
    sides: Sequence[Sequence[T]], keys: Callable[[T], Iterable[Hashable]]
) -> Iterator[list[list[T]]]:
    """Group the items of several lists, the `sides`, where shared keys connect them.

    Each group has a list for each side, in that side's order.
    """
    things = [(side, thing) for side, own in enumerate(sides) for thing in own]
    first: dict[Hashable, int] = {}
    ties = {
        (earlier, number)
        for number, (_, thing) in enumerate(things)
        for key in keys(thing)
        if (earlier := first.setdefault(key, number)) != number
    }
    for numbers in components(range(len(things)), ties):
        group: list[list[T]] = [[] for _ in sides]
        for number in sorted(numbers):
            side, thing = things[number]
            group[side].append(thing)
        yield group


def interleaved(order: Iterable[K], other: Iterable[K]) -> list[K]:
    """`order`, with the nodes that only `other` has put in.

    Each goes after the shared node that it follows in `other`. Those that follow none go before
    the first shared node of `other`, or at the end if nothing is shared.
    """
    followers: dict[K, list[K]] = {node: [] for node in order}
    leading: list[K] = []
    first, waiting = None, leading
    for node in other:
        if node in followers:
            first = node if waiting is leading else first
            waiting = followers[node]
        else:
            waiting.append(node)
    result = []
    for node, after in followers.items():
        result += [*leading, node, *after] if node == first else [node, *after]
    return result if first is not None else result + leading
