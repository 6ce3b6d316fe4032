"""The right frontier: the rule for dependency graphs that the decoders and searches share.

EDU i is no longer open to a later EDU j once some EDU between them has a parent before i, or is
joined to i by a coordinating label. The threaded rule keeps i open until its speaker speaks again.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from discviz.discourse.dialogue import Link
from discviz.discourse.labels import Inventory


def open_until(speakers: Sequence[str], threaded: bool) -> list[int]:
    """For each EDU, the last target that it may take whatever the other links are."""
    if not threaded:
        return list(range(1, len(speakers) + 1))
    limits, next_edu = [], dict.fromkeys(speakers, len(speakers))
    for position in reversed(range(len(speakers))):
        limits.append(next_edu[speakers[position]])
        next_edu[speakers[position]] = position
    return limits[::-1]


def closings(
    links: Sequence[tuple[int, int, bool]], limits: Sequence[int]
) -> Iterator[tuple[int, int]]:
    """The index of each closed link, with that of the first link to close it.

    A link is (source, target, whether it coordinates); `limits` is from `open_until`.
    """
    forward = sorted(
        (target, source, index)
        for index, (source, target, _) in enumerate(links)
        if source < target
    )
    closer: dict[int, int] = {}
    frontier: list[int] = []
    stacked = 0
    for target, group in groupby(forward, key=lambda entry: entry[0]):
        arriving = [(source, index) for _, source, index in group]
        frontier += range(stacked, target)
        stacked = target
        for source, index in arriving:
            if source in closer and target > limits[source]:
                yield index, closer[source]
        for source, index in arriving:
            first_closed = source if links[index][2] else source + 1
            while frontier and frontier[-1] >= first_closed:
                closer[frontier.pop()] = index


def closed_links(
    links: Iterable[Link], speakers: Sequence[str], inventory: Inventory, threaded: bool
) -> dict[Link, Link]:
    """Each link that breaks the right frontier, with a link that closes it."""
    listed = list(links)
    kinds = [(source, target, inventory[label].coordinating) for source, target, label in listed]
    pairs = closings(kinds, open_until(speakers, threaded))
    return {listed[closed]: listed[closer] for closed, closer in pairs}
