"""The scores of many dialogues as one table, so that one array step serves them all."""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from discviz.base.arrays import Floats, Indices, Mask, owners_of, starts_of
from discviz.base.errors import DiscvizError
from discviz.base.words import counted
from discviz.decoding.effects import Budget, Effects, PairTest
from discviz.decoding.label_caps import best_labels
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.labels import Inventory
from discviz.discourse.scores import ScoreTable

T = TypeVar("T")
_CACHED_MASKS = 100
"""Enough for every stop of the window's slider, and for every rule."""


class ScoreBatch:
    """The rows of the score tables of one or more dialogues, one dialogue after the other."""

    def __init__(
        self, dialogues: Sequence[Dialogue], tables: Sequence[ScoreTable], inventory: Inventory
    ) -> None:
        for dialogue, table in zip(dialogues, tables, strict=True):
            if table.size != len(dialogue.edus):
                raise DiscvizError(
                    f"{dialogue.id}: the scores are for {counted(table.size, 'EDU')}, "
                    f"but it has {len(dialogue.edus)}"
                )
        self.dialogues, self.inventory = dialogues, inventory
        self.sizes = np.array([table.size for table in tables], np.intp)
        self.counts = np.array([len(table.attach) for table in tables], np.intp)
        """The number of rows of each dialogue."""
        self.starts, self.owners = starts_of(self.counts), owners_of(self.counts)
        tables = tables or [ScoreTable.certain(0, ())]
        self.sources = np.concatenate([table.sources for table in tables])
        """Like `targets`, positions within the row's own dialogue."""
        self.targets = np.concatenate([table.targets for table in tables])
        self.attach = np.concatenate([table.attach for table in tables])
        self.names, self.label_scores = _label_scores(tables)
        self._unusable = ~(self.attach > 0) | (self.sources == self.targets)
        self._cache: dict[str, dict[Hashable, Any]] = {}

    @cached_property
    def best_labels(self) -> tuple[Indices, Floats]:
        """Each row's likeliest label, and its score."""
        return best_labels(self.label_scores)

    def cached(self, kind: str, key: Hashable, make: Callable[[], T], most: int) -> T:
        """`make()`, cached by key. Only the latest `most` values of each kind are kept."""
        values = self._cache.get(kind, {})
        if key not in values:
            # A new dictionary each time, so that other threads never see one change.
            values = self._cache[kind] = dict([*values.items(), (key, make())][-most:])
        value: T = values[key]
        return value

    def matching(self, matches: PairTest) -> Mask:
        """Which rows match."""

        def make() -> Mask:
            ends = self.counts.cumsum().tolist()
            sources, targets, found = self.sources, self.targets, np.zeros(len(self.attach), bool)
            for dialogue, start, end in zip(self.dialogues, [0, *ends], ends, strict=False):
                if start < end:
                    found[start:end] = matches(dialogue, sources[start:end], targets[start:end])
            return found

        return self.cached("mask", matches, make, _CACHED_MASKS)

    def barred(self, effects: Effects) -> Mask:
        """The rows that no link may take."""
        barred: Mask = self._unusable
        for matches in effects.barred:
            barred = barred | self.matching(matches)
        return barred

    def max_links(self, budgets: Sequence[Budget]) -> Indices | None:
        """The most links of each dialogue; None if there is no limit."""

        def make() -> Indices:
            sizes = self.sizes.tolist()
            limits = {size: min(budget.limit(size) for budget in budgets) for size in set(sizes)}
            return np.array([limits[size] for size in sizes], np.intp)

        return self.cached("limits", tuple(budgets), make, _CACHED_MASKS) if budgets else None


def _label_scores(tables: Sequence[ScoreTable]) -> tuple[tuple[str, ...], NDArray[np.float32]]:
    """All the labels, and each row's scores for them."""
    known = {table.labels for table in tables}
    if len(known) == 1:
        return tables[0].labels, np.concatenate([table.label_scores for table in tables])
    names = _merged_order(sorted(known))
    columns = {labels: [names.index(name) for name in labels] for labels in known}
    scores = np.zeros((sum(len(table.attach) for table in tables), len(names)), np.float32)
    start = 0
    for table in tables:
        scores[start : start + len(table.attach), columns[table.labels]] = table.label_scores
        start += len(table.attach)
    return names, scores


def _merged_order(lists: Sequence[tuple[str, ...]]) -> tuple[str, ...]:
    """All labels, in each table's order if those agree, since the earlier label wins a tie."""
    order: TopologicalSorter[str] = TopologicalSorter()
    for labels in lists:
        for place, name in enumerate(labels):
            order.add(name, *labels[max(place - 1, 0) : place])
    try:
        return tuple(order.static_order())
    except CycleError:
        return tuple(sorted({name for labels in lists for name in labels}))
