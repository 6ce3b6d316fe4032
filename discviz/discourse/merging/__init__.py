"""Merging two versions of a layer's annotation, item by item.

*Ours* and *theirs* have each been made from a common *base*. An *item* is the boundaries in a
stretch of text, a CDU, the link between two units, a feature, or a mark. What only one side has
changed is kept. Where both have changed one item, ours stays and a conflict quotes theirs.

The versions have their own ids, so here a part goes by a *name* that its counterparts share. An
EDU's name is its *row*, which is its position in the result. A row's *home* is its dialogue.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from discviz.base.collections import grouped, interleaved
from discviz.discourse.conflicts import Conflict
from discviz.discourse.dialogue import Dialogue, identical
from discviz.discourse.merging.items import Merge
from discviz.discourse.merging.side import BASE, OURS, THEIRS
from discviz.discourse.text import Text


class Merged(NamedTuple):
    """The merged dialogues, and a conflict for each item that both sides have changed."""

    dialogues: list[Dialogue]
    conflicts: list[Conflict]


def merged(
    base: Sequence[Dialogue],
    ours: Sequence[Dialogue],
    theirs: Sequence[Dialogue],
    text: Text,
    stands_alone: Callable[[Dialogue], bool] = lambda _: False,
) -> Merged:
    """All three must be on the same versions of their lines.

    If a finished dialogue of theirs covers only part of one of ours, the result is not finished.
    But if theirs `stands_alone`, as half of a split dialogue does, the two parts stay separate.
    """
    results: list[list[Dialogue]] = []
    conflicts: list[Conflict] = []
    groups: list[dict[str, int]] = [{}, {}, {}]
    """For each side, the place of each dialogue's group in `results`."""
    for group in _sharing_lines([base, ours, theirs]):
        for side, dialogues in enumerate(group):
            groups[side] |= {each.id: len(results) for each in dialogues}
        if _same(group[BASE], group[OURS]):
            results.append(group[THEIRS])
        elif _same(group[BASE], group[THEIRS]) or _same(group[OURS], group[THEIRS]):
            results.append(group[OURS])
        else:
            merge = Merge(group, text, stands_alone)
            results.append(merge.dialogues)
            conflicts += merge.conflicts
    order = interleaved(
        dict.fromkeys(groups[THEIRS][each.id] for each in theirs),
        dict.fromkeys(groups[OURS][each.id] for each in ours),
    )
    return Merged([each for number in order for each in results[number]], conflicts)


def _sharing_lines(sides: Sequence[Sequence[Dialogue]]) -> Iterator[list[list[Dialogue]]]:
    """Groups with a list for each side. Grouping by transcript first is much quicker."""
    for group in grouped(sides, lambda dialogue: dialogue.covers):
        if max(map(len, group)) == 1:
            yield group
        else:
            yield from grouped(group, lambda dialogue: dialogue.lines)


def _same(one: Sequence[Dialogue], two: Sequence[Dialogue]) -> bool:
    return len(one) == len(two) and all(map(identical, one, two))
