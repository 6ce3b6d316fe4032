"""The pairs of EDUs that may be linked, and their labels, once constraints and pins are applied."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from discviz.base.arrays import Floats, Indices, Mask, owners_of, ranges, starts_of
from discviz.decoding.batch import ScoreBatch
from discviz.decoding.effects import Effects, LabelTest, PairTest, Require, Weigh
from discviz.decoding.label_caps import best_labels
from discviz.decoding.pins import PairPins
from discviz.decoding.roots import root_groups
from discviz.discourse.labels import Inventory

UNSCORED = 1e-30
"""Stands for the zero score of a label or link that is used all the same."""


class AllowedPairs:
    """An amended copy of the usable rows of some dialogues of a batch.

    EDUs are numbered through those dialogues. Pins need a batch of one dialogue.
    """

    def __init__(
        self,
        batch: ScoreBatch,
        dialogues: Indices,
        effects: Effects,
        pair_pins: Sequence[PairPins] = (),
    ) -> None:
        self._batch, self.inventory = batch, batch.inventory
        self.effects, self.pins = effects, pair_pins
        self.dialogues = [batch.dialogues[index] for index in dialogues.tolist()]
        self.sizes, counts = batch.sizes[dialogues], batch.counts[dialogues]
        self._first_edus, self._edu_owners = starts_of(self.sizes), owners_of(self.sizes)
        rows = ranges(batch.starts[dialogues], counts)
        usable = ~batch.barred(effects)[rows]
        self.rows = rows = rows[usable]
        """Each pair's row in the batch, or -1 for a forced pair that has none."""
        shifts = self._first_edus.repeat(counts)[usable]
        self.sources, self.targets = batch.sources[rows] + shifts, batch.targets[rows] + shifts
        self.attach = batch.attach[rows]
        self._scores: NDArray[np.float32] | None = None
        self.names = batch.names
        for weigh in effects.weighs:
            self._weigh(weigh)
        self.forced = np.zeros(len(rows), dtype=bool)
        self.clashing = np.zeros(len(dialogues), dtype=bool)
        """For each dialogue, whether a link is both required and ruled out."""
        for require in effects.requires:
            self._force_parents(require)
        if pair_pins:
            self.clashing |= any(pin.contradictory for pin in pair_pins)
            self._force_pins([pin for pin in pair_pins if pin.forced])
        if any(forbid.labels for forbid in effects.forbids):
            self._restrict_labels(())
        # Before pins forbid links: to forbid every parent is a clash, and not a further root.
        self.root_groups = root_groups(self.sizes, self.sources, self.targets)
        if pair_pins:
            self._restrict_labels(pair_pins)
        self.cap_bits = self._cap_bits() if effects.label_caps else None
        """For each pair and label, a bit for each cap on labels that counts such a link."""

    @property
    def scores(self) -> NDArray[np.float32]:
        """Label scores by pair. Copied only on demand, as most settings need just `best_labels`."""
        if self._scores is None:
            self._scores = self._batch.label_scores.take(self.rows, axis=0)
        return self._scores

    def best_labels(self) -> tuple[Indices, Floats]:
        if self._scores is not None:
            return best_labels(self._scores)
        labels, scores = self._batch.best_labels
        return labels[self.rows], scores[self.rows]

    @property
    def owners(self) -> Indices:
        """The dialogue of each pair."""
        return self._edu_owners[self.targets]

    def matching(self, matches: PairTest) -> Mask:
        """Which pairs match. The batch has the answer for all but the unscored ones."""
        scored = self.rows >= 0
        found = np.zeros(len(scored), dtype=bool)
        found[scored] = self._batch.matching(matches)[self.rows[scored]]
        if not scored.all():
            owners = np.where(scored, -1, self.owners)
            for owner in np.unique(owners[~scored]).tolist():
                own, first = owners == owner, self._first_edus[owner]
                ends = self.sources[own] - first, self.targets[own] - first
                found[own] = matches(self.dialogues[owner], *ends)
        return found

    def column(self, label: str) -> int:
        """The label's column in `scores`. One of zeros is added for a new label."""
        if label not in self.names:
            self.names += (label,)
            self._scores = np.pad(self.scores, ((0, 0), (0, 1)))
        return self.names.index(label)

    def _labels_mask(self, labels: LabelTest | None) -> Mask:
        return _labels_mask(labels, self.names, self.inventory)

    def _weigh(self, weigh: Weigh) -> None:
        """Multiply the odds of matching links, so that both kinds of score stay probabilities."""
        rows = self.matching(weigh.matches).nonzero()[0]
        factors = np.full(len(rows), weigh.factor)
        if weigh.labels:
            by_label = np.where(self._labels_mask(weigh.labels), weigh.factor, 1)
            scores = self.scores[rows].astype(np.float64)
            # A pair with no label scores takes the commonest label.
            if not weigh.labels(self.inventory.commonest, self.inventory):
                factors[:] = 1
            totals = scores.sum(axis=1)
            np.divide(scores @ by_label, totals, out=factors, where=totals > 0)
            self.scores[rows] = scores * by_label / factors[:, None]
        attach = self.attach[rows]
        self.attach[rows] = attach * factors / (attach * factors + (1 - attach).clip(0))

    def _cap_bits(self) -> Indices:
        commonest = self.column(self.inventory.commonest)
        self.scores[~self.scores.any(axis=1), commonest] = UNSCORED
        cap_bits = np.zeros(self.scores.shape, dtype=np.intp)
        for bit, cap in enumerate(self.effects.label_caps):
            bits = self._labels_mask(cap.labels).astype(np.intp) << bit
            if cap.matches:
                bits = bits * self.matching(cap.matches)[:, None]
            cap_bits |= bits
        # A pair that is forced with several labels counts wherever one of them does.
        for pin in (pin for pin in self.pins if len(pin.labels) > 1):
            for row in self._rows_of([pin]).values():
                columns = [self.names.index(label) for label in pin.labels]
                cap_bits[row] = np.bitwise_or.reduce(cap_bits[row, columns])
        return cap_bits

    def _rows_of(self, pair_pins: Sequence[PairPins]) -> dict[tuple[int, int], int]:
        """The row of each pinned pair that has one, by source and target."""
        size = len(self._edu_owners)
        wanted = [pin.source * size + pin.target for pin in pair_pins]
        rows = np.isin(self.sources * size + self.targets, wanted).nonzero()[0].tolist()
        return {(self.sources.item(row), self.targets.item(row)): row for row in rows}

    def _force_parents(self, require: Require) -> None:
        parents = np.concatenate([self.rows[:0], *map(require.parents, self.dialogues)])
        parents = np.where(parents >= 0, parents + self._first_edus[self._edu_owners], -1)
        scored, unscored = parents[self.targets] == self.sources, parents >= 0
        self.forced |= scored
        unscored[self.targets[scored]] = False
        if len(targets := unscored.nonzero()[0]):
            self._add_unscored(parents[targets], targets)

    def _force_pins(self, pair_pins: Sequence[PairPins]) -> None:
        rows = self._rows_of(pair_pins)
        self.forced[list(rows.values())] = True
        if unscored := [pin[:2] for pin in pair_pins if pin[:2] not in rows]:
            self._add_unscored(*np.array(unscored, dtype=np.intp).T)

    def _add_unscored(self, sources: Indices, targets: Indices) -> None:
        """Add forced links that have no row in the batch."""
        count = len(sources)
        self._scores = np.pad(self.scores, ((0, count), (0, 0)))
        self.rows = np.append(self.rows, np.full(count, -1))
        self.sources = np.append(self.sources, sources)
        self.targets = np.append(self.targets, targets)
        self.attach = np.append(self.attach, np.full(count, UNSCORED))
        self.forced = np.append(self.forced, np.ones(count, dtype=bool))
        barred = self.sources == self.targets
        for matches in self.effects.barred:
            barred |= self.matching(matches)
        self.clashing[self.owners[barred]] = True

    def _restrict_labels(self, pair_pins: Sequence[PairPins]) -> None:
        """Leave each pair only the labels that it may take, and drop those left with none."""
        known = np.array([self.column(name) for name in self.inventory.names])
        pinned = {label: self.column(label) for pin in pair_pins for label in pin.labels}
        barred = np.zeros(self.scores.shape, dtype=bool)
        for forbid in self.effects.forbids:
            if forbid.labels:
                covered = self._labels_mask(forbid.labels)
                barred[self.matching(forbid.matches)] |= covered
        row_of = self._rows_of(pair_pins)
        for pin in pair_pins:
            if (row := row_of.get(pin[:2])) is None:
                continue
            if pin.labels:
                columns = [pinned[label] for label in pin.labels]
                self.clashing |= bool(barred[row, columns].any())
                barred[row] = np.arange(len(self.names)) != columns[0]
                self.scores[row, columns[0]] = max(self.scores[row, columns[0]], UNSCORED)
            else:
                barred[row] |= [name in pin.forbidden_labels for name in self.names]
                barred[row] |= pin.forbidden

        rows = np.flatnonzero(barred.any(axis=1))
        unlabelled = self.scores[rows].max(axis=1) <= UNSCORED
        self.scores[barred] = 0
        emptied = ~self.scores[rows].any(axis=1)
        # A pair that is forced, or has no label scores at all, takes the first label left to it.
        left = ~barred[rows][:, known]
        saved = emptied & (unlabelled | self.forced[rows]) & left.any(axis=1)
        self.scores[rows[saved], known[left[saved].argmax(axis=1)]] = UNSCORED
        if len(dropped := rows[emptied & ~saved]):
            self.clashing[self.owners[dropped[self.forced[dropped]]]] = True
            kept = np.delete(np.arange(len(self.forced)), dropped)
            self.sources, self.targets = self.sources[kept], self.targets[kept]
            self.attach, self._scores = self.attach[kept], self.scores[kept]
            self.rows, self.forced = self.rows[kept], self.forced[kept]


@lru_cache(maxsize=256)
def _labels_mask(labels: LabelTest | None, names: tuple[str, ...], inventory: Inventory) -> Mask:
    return np.array([not labels or labels(name, inventory) for name in names], dtype=bool)
