"""The links that a decoder may choose from: one label each, best first.

Once forbidden labels are gone, a pair needs only its best one. Under the right frontier a
coordinating link also keeps its best subordinating label, to fall back on.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from discviz.decoding import pins
from discviz.decoding.effects import Floats, Indices, Mask
from discviz.decoding.pairs import UNSCORED, Pairs
from discviz.decoding.task import Task
from discviz.discourse.dialogue import Link
from discviz.discourse.scores import ScoreTable
from discviz.structure.right_frontier import open_until

Weighing = Literal["paper", "expected", "joint", "pipeline"]

_KEPT_PER_TABLE = 3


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
    commonest = pairs.column(inventory.commonest)
    labels, label_scores = _best_labels(pairs.scores)
    labels[label_scores == 0] = commonest
    weights = _weigh(weighing, pairs.attach, label_scores)
    lengths = (pairs.targets - pairs.sources) % size
    order = np.lexsort((lengths, -weights))
    labels, weights = labels[order], weights[order]

    frontier, coordinating, fallbacks, losses = None, pairs.forced[:0], labels[:0], weights[:0]
    if rule := task.settings.effects.frontier:
        frontier = np.array(open_until(task.dialogue.speakers, rule.threaded), dtype=np.intp)
        coordinates = np.array([inventory[name].coordinating for name in pairs.names])
        coordinating = coordinates[labels]
        pairs.scores[:, coordinates] = 0
        fallbacks, fallback_scores = _best_labels(pairs.scores[order])
        losses = weights - _weigh(weighing, pairs.attach[order], fallback_scores)
        losses[fallback_scores == 0] = np.inf
        losses[~coordinating] = 0
    return Candidates(
        size,
        pairs.sources[order],
        pairs.targets[order],
        weights,
        pairs.forced[order],
        labels,
        pairs.names,
        tuple(Link(d.source, d.target, label) for d in demands for label in d.labels[1:]),
        pairs.roots,
        frontier,
        coordinating,
        fallbacks,
        losses,
    )


def _best_labels(scores: NDArray[np.float32]) -> tuple[Indices, Floats]:
    labels = scores.argmax(axis=1)
    return labels, scores[np.arange(len(labels)), labels].astype(np.float64)


def _weigh(weighing: Weighing, attach: Floats, label_scores: Floats) -> Floats:
    if weighing == "paper":
        return attach + label_scores
    if weighing == "expected":
        return attach
    if weighing == "joint":
        return np.log(attach) + np.log(np.maximum(label_scores, UNSCORED))
    return np.log(attach)
