"""The pairs of EDUs that may be linked, and their labels, once constraints and pins are applied."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from discviz.decoding.effects import Cap, Indices, LabelTest, Mask, Weigh
from discviz.decoding.pins import Demand
from discviz.decoding.roots import root_groups
from discviz.decoding.task import Task
from discviz.discourse.labels import Inventory

UNSCORED = 1e-30
"""Stands for the zero score of a label or link that is used all the same."""


class Pairs:
    """An amended copy of the usable rows of a score table."""

    def __init__(self, task: Task, demands: Sequence[Demand]) -> None:
        table, effects = task.scores, task.settings.effects
        self._dialogue, self._inventory, self._size = task.dialogue, task.inventory, table.size
        self._forbids = effects.forbids
        rows = (self._allows(table.sources, table.targets) & (table.attach > 0)).nonzero()[0]
        self.sources, self.targets = table.sources[rows], table.targets[rows]
        self.attach = table.attach[rows]
        self.scores = table.label_scores.take(rows, axis=0)
        self.names = table.labels
        for weigh in effects.weighs:
            self._weigh(weigh)
        self.forced = np.zeros(len(rows), dtype=bool)
        self.clash = False
        """A link is both required and ruled out."""
        for require in effects.requires:
            self._force_parents(require.parents(task.dialogue))
        if demands:
            self.clash |= any(demand.contradictory for demand in demands)
            self._force_pins([demand for demand in demands if demand.forced])
        if any(forbid.labels for forbid in self._forbids):
            self._restrict(())
        # Before pins forbid links: to forbid every parent is a clash, and not a further root.
        self.roots = root_groups(table.size, self.sources, self.targets)
        if demands:
            self._restrict(demands)
        self.counted = self._count(effects.label_caps, demands) if effects.label_caps else None
        """For each pair and label, a bit for each cap on labels that counts such a link."""

    def column(self, label: str) -> int:
        if label not in self.names:
            self.names += (label,)
            self.scores = np.pad(self.scores, ((0, 0), (0, 1)))
        return self.names.index(label)

    def _covered(self, labels: LabelTest | None) -> Mask:
        return _covered(labels, self.names, self._inventory)

    def _weigh(self, weigh: Weigh) -> None:
        """Both kinds of score stay probabilities."""
        rows = weigh.matches(self._dialogue, self.sources, self.targets).nonzero()[0]
        factors = np.full(len(rows), weigh.factor)
        if weigh.labels:
            by_label = np.where(self._covered(weigh.labels), weigh.factor, 1)
            scores = self.scores[rows].astype(np.float64)
            # A pair with no label scores takes the commonest label.
            if not weigh.labels(self._inventory.commonest, self._inventory):
                factors[:] = 1
            totals = scores.sum(axis=1)
            np.divide(scores @ by_label, totals, out=factors, where=totals > 0)
            self.scores[rows] = scores * by_label / factors[:, None]
        attach = self.attach[rows]
        self.attach[rows] = attach * factors / (attach * factors + (1 - attach).clip(0))

    def _count(self, caps: Sequence[Cap], demands: Sequence[Demand]) -> Indices:
        commonest = self.column(self._inventory.commonest)
        self.scores[~self.scores.any(axis=1), commonest] = UNSCORED
        counted = np.zeros(self.scores.shape, dtype=np.intp)
        for bit, cap in enumerate(caps):
            bits = self._covered(cap.labels).astype(np.intp) << bit
            if cap.matches:
                bits = bits * cap.matches(self._dialogue, self.sources, self.targets)[:, None]
            counted |= bits
        # A pair that is forced with several labels counts wherever one of them does.
        for demand in (demand for demand in demands if demand.labels[1:]):
            for row in self._rows([demand]).values():
                columns = [self.names.index(label) for label in demand.labels]
                counted[row] = np.bitwise_or.reduce(counted[row, columns])
        return counted

    def _allows(self, sources: Indices, targets: Indices) -> Mask:
        barred: Mask = sources == targets
        for forbid in self._forbids:
            if not forbid.labels:
                barred |= forbid.matches(self._dialogue, sources, targets)
        return ~barred

    def _rows(self, demands: Sequence[Demand]) -> dict[tuple[int, int], int]:
        wanted = [demand.source * self._size + demand.target for demand in demands]
        rows = np.isin(self.sources * self._size + self.targets, wanted).nonzero()[0].tolist()
        return {(self.sources.item(row), self.targets.item(row)): row for row in rows}

    def _force_parents(self, parents: Indices) -> None:
        scored, unscored = parents[self.targets] == self.sources, parents >= 0
        self.forced |= scored
        unscored[self.targets[scored]] = False
        if len(targets := unscored.nonzero()[0]):
            self._add(parents[targets], targets)

    def _force_pins(self, demands: Sequence[Demand]) -> None:
        rows = self._rows(demands)
        self.forced[list(rows.values())] = True
        if unscored := [demand[:2] for demand in demands if demand[:2] not in rows]:
            self._add(*np.array(unscored, dtype=np.intp).T)

    def _add(self, sources: Indices, targets: Indices) -> None:
        """Add forced links that have no row."""
        count = len(sources)
        self.clash |= not self._allows(sources, targets).all()
        self.sources = np.append(self.sources, sources)
        self.targets = np.append(self.targets, targets)
        self.attach = np.append(self.attach, np.full(count, UNSCORED))
        self.scores = np.pad(self.scores, ((0, count), (0, 0)))
        self.forced = np.append(self.forced, np.ones(count, dtype=bool))

    def _restrict(self, demands: Sequence[Demand]) -> None:
        """Leave each pair only the labels that it may take, and drop those left with none."""
        known = np.array([self.column(name) for name in self._inventory.names])
        pinned = {label: self.column(label) for demand in demands for label in demand.labels}
        barred = np.zeros(self.scores.shape, dtype=bool)
        for forbid in self._forbids:
            if forbid.labels:
                covered = self._covered(forbid.labels)
                barred[forbid.matches(self._dialogue, self.sources, self.targets)] |= covered
        row_of = self._rows(demands)
        for demand in demands:
            if (row := row_of.get(demand[:2])) is None:
                continue
            if demand.labels:
                columns = [pinned[label] for label in demand.labels]
                self.clash |= bool(barred[row, columns].any())
                barred[row] = np.arange(len(self.names)) != columns[0]
                self.scores[row, columns[0]] = max(self.scores[row, columns[0]], UNSCORED)
            else:
                barred[row] |= [name in demand.forbidden_labels for name in self.names]
                barred[row] |= demand.forbidden

        rows = np.unique(barred.ravel().nonzero()[0] // len(self.names))
        unlabelled = self.scores[rows].max(axis=1) <= UNSCORED
        self.scores[barred] = 0
        emptied = ~self.scores[rows].any(axis=1)
        # A pair that is forced, or has no label scores at all, takes the first label left to it.
        left = ~barred[rows][:, known]
        saved = emptied & (unlabelled | self.forced[rows]) & left.any(axis=1)
        self.scores[rows[saved], known[left[saved].argmax(axis=1)]] = UNSCORED
        if len(dropped := rows[emptied & ~saved]):
            self.clash |= bool(self.forced[dropped].any())
            kept = np.delete(np.arange(len(self.forced)), dropped)
            self.sources, self.targets = self.sources[kept], self.targets[kept]
            self.attach, self.scores = self.attach[kept], self.scores[kept]
            self.forced = self.forced[kept]


@lru_cache(maxsize=256)
def _covered(labels: LabelTest | None, names: tuple[str, ...], inventory: Inventory) -> Mask:
    return np.array([not labels or labels(name, inventory) for name in names], dtype=bool)
