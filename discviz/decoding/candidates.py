"""The links that a decoder may choose from: one label each, best first.

No constraint but the right frontier reads a label, so a pair needs only its best one. Under the
frontier a coordinating link also keeps its best subordinating label, to fall back on.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from discviz.decoding.pins import Demand
from discviz.decoding.roots import root_groups
from discviz.discourse.dialogue import Link
from discviz.discourse.labels import Inventory
from discviz.discourse.scores import ScoreTable

Indices = NDArray[np.intp]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Weighing = Literal["paper", "expected", "joint", "pipeline"]

_UNSCORED = 1e-30
"""Stands for the zero score of a label or link that is used all the same."""
_KEPT_PER_TABLE = 3


class Recipe(NamedTuple):
    """All that candidates depend on besides the scores. Most sliders leave it as it is."""

    weighing: Weighing
    turns: tuple[int, ...]
    backward: Literal["none", "in turn", "across turns", "any"]
    window: int | None
    chain: bool = False
    frontier: tuple[int, ...] | None = None
    """Under the right frontier, each EDU's `open_until`."""
    demands: tuple[Demand, ...] = ()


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
        labels = self.labels[chosen]
        if self.frontier is not None:
            labels = np.where(self.demoted(chosen), self.fallbacks[chosen], labels)
        names = [self.names[label] for label in labels.tolist()]
        ends = self.targets[chosen].tolist(), self.sources[chosen].tolist()
        entries = list(zip(*ends, names, strict=True))
        entries += [(target, source, label) for source, target, label in self.further_labels]
        return tuple([Link(source, target, label) for target, source, label in sorted(entries)])


_Kept = dict[Recipe, tuple[Inventory, Candidates | None]]
_kept: WeakKeyDictionary[ScoreTable, _Kept] = WeakKeyDictionary()


def candidates(table: ScoreTable, recipe: Recipe, inventory: Inventory) -> Candidates | None:
    """None if a link is both required and ruled out."""
    kept = _kept.get(table, {})
    if recipe in kept and kept[recipe][0] is inventory:
        return kept[recipe][1]
    made = _make(table, recipe, inventory)
    # A new dict each time, so that other threads never see one change.
    _kept[table] = dict([*kept.items(), (recipe, (inventory, made))][-_KEPT_PER_TABLE:])
    return made


class _Pairs:
    """A copy of the usable rows of a table, which the chain and the pins then amend."""

    def __init__(self, table: ScoreTable, recipe: Recipe, inventory: Inventory) -> None:
        self.recipe, self.inventory = recipe, inventory
        self.turns = np.array(recipe.turns, dtype=np.intp)
        rows = (self.allows(table.sources, table.targets) & (table.attach > 0)).nonzero()[0]
        self.sources, self.targets = table.sources[rows], table.targets[rows]
        self.attach = table.attach[rows]
        self.scores = table.label_scores.take(rows, axis=0)
        self.names = table.labels
        self.forced = np.zeros(len(rows), dtype=bool)

    def allows(self, sources: Indices, targets: Indices) -> Mask:
        allowed = sources < targets
        if self.recipe.backward == "any":
            allowed = sources != targets
        elif self.recipe.backward != "none":
            same_turn = self.turns[sources] == self.turns[targets]
            wanted = same_turn if self.recipe.backward == "in turn" else ~same_turn
            allowed |= wanted & (sources != targets)
        if self.recipe.window is not None:
            allowed &= np.abs(targets - sources) <= self.recipe.window
        return allowed

    def force_chain(self) -> None:
        runs_on = np.append(self.turns[:-1] == self.turns[1:], False)
        self.forced = (self.targets - self.sources == 1) & runs_on[self.sources]
        runs_on[self.sources[self.forced]] = False
        unscored = runs_on.nonzero()[0]
        self._add(unscored, unscored + 1)

    def force(self, demands: Sequence[Demand]) -> bool:
        """Say whether the links are allowed at all."""
        pairs = [(demand.source, demand.target) for demand in demands]
        rows = self._rows(demands)
        self.forced[list(rows.values())] = True
        unscored = np.array([pair for pair in pairs if pair not in rows], dtype=np.intp)
        sources, targets = unscored.reshape(-1, 2).T
        self._add(sources, targets)
        return bool(self.allows(sources, targets).all())

    def restrict(self, demands: Sequence[Demand]) -> list[int]:
        """Leave each pair only the labels that it may take. Give the rows left with none."""
        rows, dropped = self._rows(demands), []
        for demand in demands:
            row = rows.get((demand.source, demand.target))
            if row is not None and (demand.forbidden or not self._relabel(row, demand)):
                dropped.append(row)
        return dropped

    def column(self, label: str) -> int:
        if label not in self.names:
            self.names += (label,)
            self.scores = np.pad(self.scores, ((0, 0), (0, 1)))
        return self.names.index(label)

    def _relabel(self, row: int, demand: Demand) -> bool:
        had_scores = self.scores[row].any()
        self.scores[row, [name in demand.forbidden_labels for name in self.names]] = 0
        if demand.labels:
            label = demand.labels[0]
        elif self.scores[row].any():
            return True
        else:
            left = [name for name in self.inventory.names if name not in demand.forbidden_labels]
            if not left or (had_scores and not self.forced[row]):
                return False
            label = left[0]
        column = self.column(label)
        score = max(self.scores[row, column], _UNSCORED)
        self.scores[row] = 0
        self.scores[row, column] = score
        return True

    def _rows(self, demands: Sequence[Demand]) -> dict[tuple[int, int], int]:
        size = len(self.turns)
        wanted = [demand.source * size + demand.target for demand in demands]
        rows = np.isin(self.sources * size + self.targets, wanted).nonzero()[0].tolist()
        return {(int(self.sources[row]), int(self.targets[row])): row for row in rows}

    def _add(self, sources: Indices, targets: Indices) -> None:
        """Add forced links that have no score."""
        if count := len(sources):
            self.sources = np.append(self.sources, sources)
            self.targets = np.append(self.targets, targets)
            self.attach = np.append(self.attach, np.full(count, _UNSCORED))
            self.scores = np.pad(self.scores, ((0, count), (0, 0)))
            self.forced = np.append(self.forced, np.ones(count, dtype=bool))


def _make(table: ScoreTable, recipe: Recipe, inventory: Inventory) -> Candidates | None:
    pairs, demands = _Pairs(table, recipe, inventory), recipe.demands
    if recipe.chain:
        pairs.force_chain()
    if any(demand.contradictory for demand in demands):
        return None
    if demands and not pairs.force([demand for demand in demands if demand.forced]):
        return None
    # Before links are forbidden: to forbid every parent is a clash, and not a further root.
    roots = root_groups(table.size, pairs.sources, pairs.targets)
    dropped = pairs.restrict(demands) if demands else []
    if dropped and pairs.forced[dropped].any():
        return None

    commonest = pairs.column(inventory.commonest)
    labels, label_scores = _best_labels(pairs.scores)
    labels[label_scores == 0] = commonest
    weights = _weigh(recipe.weighing, pairs.attach, label_scores)
    lengths = (pairs.targets - pairs.sources) % max(table.size, 1)
    order = np.lexsort((lengths, -weights))
    if dropped:
        order = order[~np.isin(order, dropped)]
    labels, weights = labels[order], weights[order]

    frontier, coordinating, fallbacks, losses = None, pairs.forced[:0], labels[:0], weights[:0]
    if recipe.frontier is not None:
        frontier = np.array(recipe.frontier, dtype=np.intp)
        coordinates = np.array([inventory[name].coordinating for name in pairs.names])
        coordinating = coordinates[labels]
        pairs.scores[:, coordinates] = 0
        fallbacks, fallback_scores = _best_labels(pairs.scores[order])
        losses = weights - _weigh(recipe.weighing, pairs.attach[order], fallback_scores)
        losses[fallback_scores == 0] = np.inf
        losses[~coordinating] = 0
    return Candidates(
        table.size,
        pairs.sources[order],
        pairs.targets[order],
        weights,
        pairs.forced[order],
        labels,
        pairs.names,
        tuple(Link(d.source, d.target, label) for d in demands for label in d.labels[1:]),
        roots,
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
        return np.log(attach) + np.log(np.maximum(label_scores, _UNSCORED))
    return np.log(attach)
