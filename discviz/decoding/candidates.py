"""The links that a decoder may choose from: one label each, best first.

Once forbidden labels are gone, a pair needs only its best one. Under the right frontier a
coordinating link also keeps its best subordinating label, to fall back on. A cap on labels is the
one reason for a pair to have several candidates.

The candidates of many dialogues lie one dialogue after the other, and their EDUs are numbered
through, so that no link or constraint joins two dialogues.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from discviz.base.arrays import Floats, Indices, Mask, owners_of, ranges, starts_of
from discviz.decoding.batch import ScoreBatch
from discviz.decoding.effects import Effects
from discviz.decoding.label_caps import best_labels, label_options
from discviz.decoding.pairs import UNSCORED, AllowedPairs
from discviz.decoding.pins import PairPins
from discviz.decoding.task import Task
from discviz.discourse.dialogue import Link
from discviz.discourse.graphs import Graphs
from discviz.structure.right_frontier import open_until

Weighing = Literal["paper", "expected", "joint", "pipeline"]

_CACHED_SETS = 3


class SharedPairs(NamedTuple):
    """The pairs that have several candidates, of which a graph takes one at most."""

    links: Indices
    """The candidates of those pairs, best first. None of them is marked as forced."""
    pairs: Indices
    """For each of `links`, the number of its pair, from 0."""
    forced: Mask
    """For each pair, whether one of its candidates must be taken."""


_COLUMNS = ("rows", "weights", "required", "labels", "caps", "coordinating", "fallbacks", "losses")
"""The fields with an entry for each candidate, other than `sources` and `targets`."""


@dataclass(eq=False)
class Candidates:
    """Parallel arrays: by dialogue, falling weight and then length. Never changed once made."""

    sizes: Indices
    """The number of EDUs of each dialogue."""
    counts: Indices
    """The number of candidates of each dialogue."""
    clashing: Mask
    """For each dialogue, whether a link is both required and ruled out."""
    root_groups: Indices
    """For each EDU, the first of a group that must hold a root, or -1."""
    rows: Indices
    """Each candidate's row in the batch; -1 for a forced link that has no score."""
    sources: Indices
    targets: Indices
    weights: Floats
    required: Mask
    """Whether the candidate's pair must be linked."""
    labels: Indices
    names: tuple[str, ...]
    further_labels: tuple[Link, ...]
    """Where a pair is forced with several labels, all but the first."""
    caps: Indices
    """A bit for each selective cap that counts the link. It is empty if there is no such cap."""
    several_per_pair: bool
    frontier: Indices | None
    """Each EDU's `open_until`. With no right frontier it is None, and the next three are empty."""
    coordinating: Mask
    fallbacks: Indices
    """The best subordinating label of each candidate."""
    losses: Floats
    """What a coordinating link loses by taking its fallback; infinite if it has none."""

    def __post_init__(self) -> None:
        self.size = len(self.root_groups)
        """The number of EDUs."""
        self.first_edus, self.starts = starts_of(self.sizes), starts_of(self.counts)
        self.edu_owners = owners_of(self.sizes)
        """The dialogue of each EDU."""
        self.forced, self.shared = self.required, None
        """`forced` marks the candidates that must be taken themselves."""
        if self.several_per_pair:
            self.shared = _shared(self.sources * self.size + self.targets, self.required)
            self.forced = self.required.copy()
            self.forced[self.shared.links] = False

    def owners(self, links: Indices) -> Indices:
        """The dialogue of each of these candidates."""
        return self.edu_owners[self.targets[links]]

    def sums(self, links: Indices, values: Floats | None = None) -> NDArray[Any]:
        """For each dialogue, how many of these links it has, or the sum of their values."""
        return np.bincount(self.owners(links), values, len(self.sizes))

    @cached_property
    def roots(self) -> list[list[int]]:
        """Groups of EDUs that no scored link enters from outside. Each must hold a root."""
        groups = defaultdict(list)
        for edu in (self.root_groups >= 0).nonzero()[0].tolist():
            groups[self.root_groups.item(edu)].append(edu)
        return list(groups.values())

    def of_dialogues(self, dialogues: Indices) -> Indices:
        """The candidates of these dialogues."""
        return ranges(self.starts[dialogues], self.counts[dialogues])

    def take(self, dialogues: Indices) -> "Candidates":
        """The candidates of some dialogues, numbered afresh. A dialogue may be named twice."""
        sizes, counts = self.sizes[dialogues], self.counts[dialogues]
        links, edus = self.of_dialogues(dialogues), ranges(self.first_edus[dialogues], sizes)
        shifts = starts_of(sizes) - self.first_edus[dialogues]
        by_link, by_edu = shifts.repeat(counts), shifts.repeat(sizes)
        groups = self.root_groups[edus]
        columns = {name: getattr(self, name) for name in _COLUMNS}
        return replace(
            self,
            sizes=sizes,
            counts=counts,
            clashing=self.clashing[dialogues],
            root_groups=np.where(groups >= 0, groups + by_edu, -1),
            sources=self.sources[links] + by_link,
            targets=self.targets[links] + by_link,
            frontier=None if self.frontier is None else self.frontier[edus] + by_edu,
            **{name: column[links] for name, column in columns.items() if len(column)},
        )

    def usable_in_tree(self) -> Indices | None:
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
        most_lost = self.losses[np.isfinite(self.losses)].max(initial=0)
        return self.size * float(most_lost - self.weights.min(initial=0)) + 1

    def demoted(self, chosen: Indices) -> Mask:
        """Which of these links would close a later one from their source, if they coordinated."""
        if self.frontier is None:
            return np.zeros(len(chosen), dtype=bool)
        sources, targets = self.sources[chosen], self.targets[chosen]
        exposed = targets > self.frontier[sources]
        last = np.zeros(self.size, dtype=np.intp)
        np.maximum.at(last, sources[exposed], targets[exposed])
        return self.coordinating[chosen] & (sources < targets) & (targets < last[sources])

    def totals(self, chosen: Indices) -> Floats:
        """The weight of each dialogue's links among these, once they are labelled."""
        weights = self.weights[chosen]
        if self.frontier is not None:
            weights = weights - np.where(self.demoted(chosen), self.losses[chosen], 0)
        return self.sums(chosen, weights).astype(np.float64)

    def total(self, chosen: Indices) -> float:
        return float(self.totals(chosen).sum())

    def graphs(self, chosen: Indices) -> Graphs:
        """The graphs of these candidates, with a row for each, in the same order."""
        owners, labels = self.owners(chosen), self.labels[chosen]
        if self.frontier is not None:
            labels = np.where(self.demoted(chosen), self.fallbacks[chosen], labels)
        first = self.first_edus[owners]
        ends = self.sources[chosen] - first, self.targets[chosen] - first
        return Graphs(self.sizes, owners, *ends, labels, self.names)

    def links(self, chosen: Indices) -> tuple[Link, ...]:
        """The labelled links of these candidates, where there is a single dialogue."""
        (links,) = self.graphs(chosen).links
        if self.further_labels:
            return tuple(sorted((*links, *self.further_labels), key=lambda k: (k.target, k)))
        return links

    def tied(self, chosen: Indices) -> Mask:
        """For each dialogue, whether another candidate weighs as much as one of these links."""
        weights, last = self.weights, len(self.weights) - 1
        tied = np.zeros(len(self.sizes), dtype=bool)
        for beside in (np.maximum(chosen - 1, 0), np.minimum(chosen + 1, last)):
            same = (weights[beside] == weights[chosen]) & (beside != chosen)
            same &= self.owners(beside) == self.owners(chosen)
            tied[self.owners(chosen[same])] = True
        return tied


def candidates(task: Task, weighing: Weighing) -> Candidates | None:
    """The candidates of one dialogue. None if a link is both required and ruled out."""
    found = batch_candidates(task.batch, task.settings.effects, weighing, pair_pins=task.pair_pins)
    if len(found.sizes) > 1:
        found = found.take(np.array([task.index]))
    return None if found.clashing[0] else found


def batch_candidates(
    batch: ScoreBatch,
    effects: Effects,
    weighing: Weighing,
    dialogues: Indices | None = None,
    pair_pins: Sequence[PairPins] = (),
) -> Candidates:
    """The candidates of some dialogues, or of all.

    Those of the whole batch are cached, as most sliders leave them unchanged.
    """

    def make(dialogues: Indices) -> Candidates:
        return _candidates_of(AllowedPairs(batch, dialogues, effects, pair_pins), weighing)

    if dialogues is not None:
        return make(dialogues)
    key = weighing, effects.on_scores, effects.barred, pair_pins
    return batch.cached("candidates", key, lambda: make(np.arange(len(batch.sizes))), _CACHED_SETS)


def _candidates_of(pairs: AllowedPairs, weighing: Weighing) -> Candidates:
    effects, inventory = pairs.effects, pairs.inventory
    commonest, rule = pairs.column(inventory.commonest), effects.frontier
    coordinates = np.array([inventory[name].coordinating for name in pairs.names]) if rule else None
    labels, label_scores = pairs.best_labels()
    labels[label_scores == 0] = commonest
    # `rows` has the pair of each candidate. Only caps on labels give a pair more than one.
    rows, caps, attach = np.arange(len(labels)), np.zeros_like(labels), pairs.attach
    if pairs.cap_bits is not None:
        best = label_scores
        rows, caps, labels, label_scores = label_options(pairs.scores, pairs.cap_bits, coordinates)
        attach = attach[rows]
        if weighing == "expected":
            # This objective reads no label score, and would not care which link gives way to a cap.
            attach = attach * (label_scores / best[rows])
    weights = _weigh(weighing, attach, label_scores)
    owners = pairs.owners[rows]
    order = _best_first(pairs, rows, owners, weights)
    rows, labels, weights = rows[order], labels[order], weights[order]
    caps = caps[order] if effects.selective_caps else caps[:0]

    frontier, coordinating, fallbacks, losses = None, pairs.forced[:0], labels[:0], weights[:0]
    if rule and coordinates is not None:
        # A coordinating link may have to fall back on a subordinating label, under the same caps.
        own = [edu for each in pairs.dialogues for edu in open_until(each.speakers, rule.threaded)]
        frontier = np.array(own, dtype=np.intp) + starts_of(pairs.sizes).repeat(pairs.sizes)
        coordinating = coordinates[labels]
        others = pairs.scores[rows]
        others[:, coordinates] = 0
        if pairs.cap_bits is not None:
            others[pairs.cap_bits[rows] != caps[:, None]] = 0
        fallbacks, fallback_scores = best_labels(others)
        losses = weights - _weigh(weighing, attach[order], fallback_scores)
        losses[fallback_scores == 0] = np.inf
        losses[~coordinating] = 0
    for bit, cap in enumerate(effects.selective_caps):
        if cap.matches and not cap.labels:
            caps |= pairs.matching(cap.matches)[rows].astype(np.intp) << bit
    return Candidates(
        sizes=pairs.sizes,
        counts=np.bincount(owners, minlength=len(pairs.sizes)),
        clashing=pairs.clashing,
        root_groups=pairs.root_groups,
        rows=pairs.rows[rows],
        sources=pairs.sources[rows],
        targets=pairs.targets[rows],
        weights=weights,
        required=pairs.forced[rows],
        labels=labels,
        names=pairs.names,
        further_labels=tuple(link for pin in pairs.pins for link in pin.further_links),
        caps=caps,
        several_per_pair=len(rows) > len(pairs.forced),
        frontier=frontier,
        coordinating=coordinating,
        fallbacks=fallbacks,
        losses=losses,
    )


def _best_first(pairs: AllowedPairs, rows: Indices, owners: Indices, weights: Floats) -> Indices:
    """The order by dialogue, falling weight and length. One `lexsort` takes five times as long."""
    order = np.argsort(-weights)
    narrow = owners.astype(np.min_scalar_type(len(pairs.sizes)))
    order = order[np.argsort(narrow[order], kind="stable")]
    ordered = weights[order]
    if len(before_equal := (ordered[:-1] == ordered[1:]).nonzero()[0]):
        places = np.union1d(before_equal, before_equal + 1)
        tied = order[places]
        distances = pairs.targets[rows[tied]] - pairs.sources[rows[tied]]
        # A short backward link counts as a long one.
        lengths = distances % pairs.sizes[owners[tied]]
        order[places] = tied[np.lexsort((tied, lengths, -weights[tied], owners[tied]))]
    return order


def _shared(pair_keys: Indices, required: Mask) -> SharedPairs:
    _, first, pairs, counts = np.unique(
        pair_keys, return_index=True, return_inverse=True, return_counts=True
    )
    several = counts > 1
    links = several[pairs].nonzero()[0]
    return SharedPairs(links, (several.cumsum() - 1)[pairs[links]], required[first[several]])


def _weigh(weighing: Weighing, attach: Floats, label_scores: Floats) -> Floats:
    if weighing == "paper":
        return attach + label_scores
    if weighing == "expected":
        return attach
    if weighing == "joint":
        return np.log(attach) + np.log(np.maximum(label_scores, UNSCORED))
    return np.log(attach)
