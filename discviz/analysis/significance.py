"""F1 from arrays of counts, and tests of whether chance could explain a difference in F1.

The t-test allows for chance in the dialogues, the games and the seeds. The permutation test, also
known as approximate randomisation, allows for the dialogues only.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from discviz.analysis.marks import DialogueCounts
from discviz.analysis.tables import Cell
from discviz.base.arrays import Floats

MEASURES = ("link", "labelled")
LEVEL = 0.05
SHUFFLES = 10_000
_SHUFFLES_AT_ONCE = 500
_ROUNDING = 1e-7


def f1(totals: DialogueCounts, average: str = "micro") -> Floats:
    """The F1 for each of `MEASURES`, on a last axis that replaces those of classes and counts."""
    right, predicted, gold = np.moveaxis(totals, -1, 0)
    return _averaged(2 * right, predicted + gold, totals, average)


def ratios(totals: DialogueCounts, average: str) -> Floats:
    """As `f1`, with a further last axis: precision, recall and F1."""
    right, predicted, gold = np.moveaxis(totals, -1, 0)
    shares = (_averaged(right, whole, totals, average) for whole in (predicted, gold))
    return np.stack([*shares, f1(totals, average)], axis=-1)


def _averaged(part: Floats, whole: Floats, totals: DialogueCounts, average: str) -> Floats:
    """`part / whole` for unlabelled links, and its mean over the classes of labelled ones."""
    scores = part / np.where(whole > 0, whole, 1)
    predicted, gold = totals[..., 1:, 1], totals[..., 1:, 2]
    weights = gold if average == "weighted" else predicted + gold > 0
    weight = weights.sum(-1)
    labelled = (scores[..., 1:] * weights).sum(-1) / np.where(weight > 0, weight, 1)
    return np.stack([scores[..., 0], labelled], axis=-1)


class _Parts(NamedTuple):
    """Dialogues, or games, as independent parts of a score."""

    influence: Floats
    """By seed, part and measure: how far the part moves the F1."""
    shares: Floats
    """By part and measure: the part's share of the links."""


@dataclass(frozen=True, eq=False)
class SystemCounts:
    """One system's counts on the dialogues, for each of its seeds."""

    counts: DialogueCounts
    """`DialogueCounts` for each seed, stacked on a new first axis."""
    games: NDArray[np.intp]
    average: str = "micro"

    @cached_property
    def f1(self) -> Floats:
        """A row for each seed, and a column for each measure."""
        return f1(self.counts.sum(axis=1), self.average)

    @cached_property
    def mean_counts(self) -> Floats:
        return np.asarray(self.counts.mean(axis=0))

    @cached_property
    def by_dialogue(self) -> _Parts:
        return self._parts(self.counts)

    @cached_property
    def by_game(self) -> _Parts:
        sums = np.zeros((len(self.counts), self.games.max() + 1, *self.counts.shape[2:]), np.int64)
        np.add.at(sums.swapaxes(0, 1), self.games, self.counts.swapaxes(0, 1))
        return self._parts(sums)

    def _parts(self, counts: DialogueCounts) -> _Parts:
        """A jackknife: each part is left out in turn. That suits any average over labels."""
        links = counts[..., 1:].sum(axis=(0, 3))
        sizes = np.column_stack([links[:, 0], links[:, 1:].sum(axis=1)])
        shares = sizes / np.maximum(sizes.sum(axis=0), 1)
        without = f1(counts.sum(axis=1, keepdims=True) - counts, self.average)
        return _Parts((self.f1[:, None] - without) * (1 - shares), shares)


class Difference(NamedTuple):
    """Two systems' mean F1 on the same dialogues. A test needs at least two dialogues."""

    first: float
    second: float
    interval: tuple[float, float] | None = None
    """The 95% confidence interval of `gain`."""
    p: float | None = None
    """Two-sided."""

    @property
    def gain(self) -> float:
        return self.second - self.first

    @property
    def interval_text(self) -> str:
        if self.interval is None:
            return "needs two dialogues"
        return "{:+z.3f} to {:+z.3f}".format(*self.interval)

    @property
    def p_text(self) -> str:
        return Cell(self.p, unit="p").text

    @property
    def significant(self) -> bool:
        """Whether the difference is significant at `LEVEL`."""
        return self.p is not None and self.p < LEVEL


class _Variance(NamedTuple):
    """An estimate of a variance, with its degrees of freedom."""

    size: float
    freedom: float


def _variance_of_parts(first: _Parts, second: _Parts, measure: int) -> _Variance:
    """The gain's variance, with Bell and McCaffrey's correction for few parts of unequal size."""
    influence = second.influence[..., measure].mean(0) - first.influence[..., measure].mean(0)
    shares = (first.shares[:, measure] + second.shares[:, measure]) / 2
    if np.count_nonzero(shares) < 2:
        return _Variance(0, 1)
    weights = shares**2 / (1 - shares)
    freedom = 1 / (np.sum(shares**2) + weights.sum() ** 2 - np.sum(weights**2))
    return _Variance(np.sum(influence**2 / (1 - shares)), freedom)


def _variance_of_text(first: SystemCounts, second: SystemCounts, measure: int) -> _Variance:
    """The larger of the variances over dialogues and over games.

    Dialogues alone would overlook that a system suits some games, and games alone are too few.
    """
    dialogues = _variance_of_parts(first.by_dialogue, second.by_dialogue, measure)
    games = _variance_of_parts(first.by_game, second.by_game, measure)
    if games.size <= dialogues.size:
        return dialogues
    # Satterthwaite: the more of the variance is due to games, the fewer degrees of freedom.
    part = dialogues.size / games.size
    return _Variance(
        games.size, 1 / (part**2 / dialogues.freedom + (1 - part) ** 2 / games.freedom)
    )


def _variance_of_seeds(first: SystemCounts, second: SystemCounts, measure: int) -> _Variance:
    """A system with one seed is taken to vary as the other does, if that has several."""
    sides = [side.f1[:, measure] for side in (first, second)]
    known = [side for side in sides if len(side) > 1]
    if not known:
        return _Variance(0, 1)
    seeds = np.array([len(side) for side in known])
    weights = 1 / seeds + (len(sides) - len(known))
    size = weights @ [side.var(ddof=1) for side in known]
    # Welch's degrees of freedom, from the numbers of seeds alone: their variances are too rough.
    return _Variance(size, weights.sum() ** 2 / np.sum(weights**2 / (seeds - 1)))


def _t_test(
    first: SystemCounts, second: SystemCounts, measure: int, gain: float
) -> tuple[tuple[float, float], float]:
    """The interval and the p-value, by a paired t-test with random effects of game and seed."""
    # SciPy is slow to import, and the window loads this module as it starts.
    from scipy.special import chdtri, stdtr, stdtrit

    text = _variance_of_text(first, second, measure)
    seeds = _variance_of_seeds(first, second, measure)
    error, freedom = float(np.sqrt(text.size + seeds.size)), text.freedom
    if seeds.size:
        # A few seeds often lie close by chance, so their part is taken at its upper quartile.
        high = seeds.size * seeds.freedom / chdtri(seeds.freedom, 0.75)
        part = high / (high + text.size)
        freedom = 1 / (part / seeds.freedom + (1 - part) / text.freedom)
    margin = error * float(stdtrit(freedom, 1 - LEVEL / 2))
    p = 2 * float(stdtr(freedom, -abs(gain) / error)) if error else float(gain == 0)
    # However alike a few differences are, all may favour one side by chance, as tossed coins may.
    classes = slice(1, None) if measure else slice(1)
    differing = (first.mean_counts[:, classes] != second.mean_counts[:, classes]).any(axis=(1, 2))
    by_chance = min(2.0 ** (1 - int(differing.sum())), 1.0)
    if by_chance >= LEVEL:
        margin = max(margin, abs(gain))
    return (gain - margin, gain + margin), max(p, by_chance)


def differences(first: SystemCounts, second: SystemCounts) -> dict[str, Difference]:
    """F1 on both sides for each of `MEASURES`, and whether chance could explain the gain."""
    found = {}
    for measure, name in enumerate(MEASURES):
        before, after = (float(side.f1[:, measure].mean()) for side in (first, second))
        tested = _t_test(first, second, measure, after - before) if len(first.games) > 1 else ()
        found[name] = Difference(before, after, *tested)
    return found


def holm(raw: Sequence[float]) -> list[float]:
    """Corrected p-values: if no systems differ, the chance that any is under 5% is at most 5%."""
    order = np.argsort(raw)
    corrected = np.empty(len(raw))
    corrected[order] = np.maximum.accumulate(np.sort(raw) * np.arange(len(raw), 0, -1))
    return [min(float(p), 1.0) for p in corrected]


def permutation_test(systems: Sequence[SystemCounts]) -> list[dict[str, float]]:
    """For each pair of systems, by measure: how often chance gives as great a difference in F1.

    A shuffle swaps the two systems' outputs on each dialogue, with a chance of one half. A system
    with several seeds has their mean counts. The same input always gives the same p.
    """
    counts = np.stack([system.mean_counts for system in systems], axis=1)
    totals, average = counts.sum(axis=0), systems[0].average
    pairs = list(combinations(range(len(systems)), 2))
    seen = [abs(f1(totals[a], average) - f1(totals[b], average)) for a, b in pairs]
    chance, as_great = np.random.default_rng(0), np.zeros((len(pairs), len(MEASURES)))
    for _ in range(SHUFFLES // _SHUFFLES_AT_ONCE):
        swaps = chance.integers(2, size=(_SHUFFLES_AT_ONCE, len(counts)), dtype=bool)
        swapped = np.tensordot(swaps.astype(float), counts, axes=1)
        for number, (a, b) in enumerate(pairs):
            moved = swapped[:, b] - swapped[:, a]
            # Rounding must not leave a trace of a label that the swaps took away.
            first, second = (it.round(6) for it in (totals[a] + moved, totals[b] - moved))
            shuffled = abs(f1(first, average) - f1(second, average))
            as_great[number] += (shuffled >= seen[number] - _ROUNDING).sum(axis=0)
    p_values = (as_great + 1) / (SHUFFLES + 1)
    return [dict(zip(MEASURES, own, strict=True)) for own in p_values.tolist()]
