"""The links that a decoder may choose from: one label each, best first.

Once forbidden labels are gone, a pair needs only its best one. Under the right frontier a
coordinating link also keeps its best subordinating label, to fall back on. A cap on labels is the
one reason for a pair to have several candidates.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from discviz.decoding import pins
from discviz.decoding.effects import Floats, Indices, Mask
from discviz.decoding.label_caps import best_labels, options
from discviz.decoding.pairs import UNSCORED, Pairs
from discviz.decoding.task import Task
from discviz.discourse.dialogue import Link
from discviz.discourse.scores import ScoreTable
from discviz.structure.right_frontier import open_until

Weighing = Literal["paper", "expected", "joint", "pipeline"]

_KEPT_PER_TABLE = 3


class Shared(NamedTuple):
    """The pairs that have several candidates, of which a graph takes one at most."""

    links: Indices
    """Their candidates, best first. None of these is marked as forced."""
    pairs: Indices
    """For each of those the number of its pair, from 0."""
    forced: Mask
    """For each pair, whether one of its candidates must be taken."""


@dataclass(eq=False)
class Candidates:
    """Parallel arrays, by falling weight and then by length. Never changed once made."""

    size: int
    sources: Indices
    targets: Indices
    weights: Floats
    forced: Mask
    labels: Indices
    names: tuple[str, ...]
    further_labels: tuple[Link, ...]
    """Where a pair is forced with several labels, all but the first."""
    roots: list[list[int]]
    """Groups of EDUs that no scored link enters from outside. Each must hold a root."""
    caps: Indices
    """A bit for each cap on labels that counts the link."""
    shared: Shared | None
    frontier: Indices | None
    """Each EDU's `open_until`. With no right frontier it is None, and the rest are empty."""
    coordinating: Mask
    fallbacks: Indices
    losses: Floats
    """What a coordinating link loses by taking its fallback; infinite if it has none."""

    def as_only_parents(self) -> Indices | None:
        """The candidates that a tree can use; None if an EDU is forced to have two parents."""
        if not np.count_nonzero(self.forced):
            return np.arange(len(self.forced))
        parents = np.bincount(self.targets[self.forced], minlength=self.size)
        if parents.max() > 1:
            return None
        return np.flatnonzero(self.forced | (parents[self.targets] == 0))

    def best_parents(self, offered: Indices) -> Indices:
        """For each EDU, the best offered link into it; one past the last candidate if none is."""
        best = np.full(self.size, len(self.targets))
        np.minimum.at(best, self.targets[offered], offered)
        return best

    def root_penalty(self) -> float:
        """More than any tree can cost, when weights are log probabilities."""
        dearest = self.losses[np.isfinite(self.losses)].max(initial=0) - self.weights.min(initial=0)
        return self.size * float(dearest) + 1

    def demoted(self, chosen: Indices) -> Mask:
        """Which of these links would close a later one from their source, if they coordinated."""
        if self.frontier is None:
            return np.zeros(len(chosen), dtype=bool)
        sources, targets = self.sources[chosen], self.targets[chosen]
        exposed = targets > self.frontier[sources]
        last = np.zeros(self.size, dtype=np.intp)
        np.maximum.at(last, sources[exposed], targets[exposed])
        return self.coordinating[chosen] & (sources < targets) & (targets < last[sources])

    def total(self, chosen: Indices) -> float:
        """The weight of these links, once they are labelled."""
        total = float(self.weights[chosen].sum())
        if self.frontier is not None:
            total -= float(self.losses[chosen[self.demoted(chosen)]].sum())
        return total

    def links(self, chosen: Indices) -> tuple[Link, ...]:
        chosen = chosen[np.lexsort((self.sources[chosen], self.targets[chosen]))]
        labels = self.labels[chosen]
        if self.frontier is not None:
            labels = np.where(self.demoted(chosen), self.fallbacks[chosen], labels)
        names = [self.names[label] for label in labels.tolist()]
        links = list(map(Link, self.sources[chosen].tolist(), self.targets[chosen].tolist(), names))
        if self.further_labels:
            links = sorted([*links, *self.further_labels], key=lambda link: (link.target, link))
        return tuple(links)


class _Kept(NamedTuple):
    basis: tuple[object, ...]
    """All that the candidates depend on besides the scores. Most sliders leave it as it is."""
    made: Candidates | None


_kept: WeakKeyDictionary[ScoreTable, list[_Kept]] = WeakKeyDictionary()


def candidates(task: Task, weighing: Weighing) -> Candidates | None:
    """None if a link is both required and ruled out."""
    demands = pins.demands(task.pins, task.dialogue, task.inventory) if task.pins else ()
    basis = weighing, task.settings.effects.on_pairs, demands, task.inventory, task.dialogue.edus
    kept = _kept.get(task.scores, [])
    for each in kept:
        if each.basis == basis:
            return each.made
    made = _make(task, weighing, demands)
    # A new list each time, so that other threads never see one change.
    _kept[task.scores] = [*kept, _Kept(basis, made)][-_KEPT_PER_TABLE:]
    return made


def _make(task: Task, weighing: Weighing, demands: Sequence[pins.Demand]) -> Candidates | None:
    pairs, size, inventory = Pairs(task, demands), task.scores.size, task.inventory
    if pairs.clash:
        return None
    commonest, rule = pairs.column(inventory.commonest), task.settings.effects.frontier
    coordinates = np.array([inventory[name].coordinating for name in pairs.names]) if rule else None
    labels, label_scores = best_labels(pairs.scores)
    labels[label_scores == 0] = commonest
    rows, caps, attach = np.arange(len(labels)), np.zeros_like(labels), pairs.attach
    if pairs.counted is not None:
        best = label_scores
        rows, caps, labels, label_scores = options(pairs.scores, pairs.counted, coordinates)
        attach = attach[rows]
        if weighing == "expected":
            # This objective reads no label score, and would not care which link gives way to a cap.
            attach = attach * (label_scores / best[rows])
    weights = _weigh(weighing, attach, label_scores)
    lengths = (pairs.targets - pairs.sources)[rows] % size
    order = np.lexsort((lengths, -weights))
    rows, caps, labels, weights = rows[order], caps[order], labels[order], weights[order]

    forced, shared = pairs.forced[rows], None
    if len(rows) > len(pairs.forced):
        shared = _shared(rows, pairs.forced)
        forced[shared.links] = False
    frontier, coordinating, fallbacks, losses = None, forced[:0], labels[:0], weights[:0]
    if rule and coordinates is not None:
        frontier = np.array(open_until(task.dialogue.speakers, rule.threaded), dtype=np.intp)
        coordinating = coordinates[labels]
        others = pairs.scores[rows]
        others[:, coordinates] = 0
        if pairs.counted is not None:
            others[pairs.counted[rows] != caps[:, None]] = 0
        fallbacks, fallback_scores = best_labels(others)
        losses = weights - _weigh(weighing, attach[order], fallback_scores)
        losses[fallback_scores == 0] = np.inf
        losses[~coordinating] = 0
    return Candidates(
        size,
        pairs.sources[rows],
        pairs.targets[rows],
        weights,
        forced,
        labels,
        pairs.names,
        tuple(Link(d.source, d.target, label) for d in demands for label in d.labels[1:]),
        pairs.roots,
        caps,
        shared,
        frontier,
        coordinating,
        fallbacks,
        losses,
    )


def _shared(rows: Indices, forced: Mask) -> Shared:
    several = np.bincount(rows) > 1
    links = several[rows].nonzero()[0]
    return Shared(links, (several.cumsum() - 1)[rows[links]], forced[several])


def _weigh(weighing: Weighing, attach: Floats, label_scores: Floats) -> Floats:
    if weighing == "paper":
        return attach + label_scores
    if weighing == "expected":
        return attach
    if weighing == "joint":
        return np.log(attach) + np.log(np.maximum(label_scores, UNSCORED))
    return np.log(attach)
