"""Two systems against one gold: what changed, and whether chance could explain it."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from discviz.analysis.case import Case, total
from discviz.analysis.matching import Counting
from discviz.analysis.tables import Cell, Hit, Table, count, hits_of
from discviz.base.words import counted
from discviz.discourse.dialogue import game_of

MEASURES = ("link", "labelled")
_LEVEL = 0.05
_FEW_GAMES = 4

Floats = NDArray[np.float64]
DialogueCounts = NDArray[np.int64]
"""Annotated dialogues in the order of their ids, by `MEASURES`, by right, predicted and gold."""


def _annotated(cases: Iterable[Case]) -> list[Case]:
    return sorted((c for c in cases if c.dialogue.annotated), key=lambda case: case.dialogue.id)


def dialogue_counts(cases: Iterable[Case], counting: Counting) -> DialogueCounts:
    counts = [astuple(total([case], counting)) for case in _annotated(cases)]
    return np.array(counts, dtype=np.int64).reshape(-1, 2, 3)


def game_numbers(cases: Iterable[Case]) -> NDArray[np.intp]:
    """The game of each row of `dialogue_counts`, numbered from 0 in the order of their names."""
    names = [game_of(case.dialogue) for case in _annotated(cases)]
    return np.unique(names, return_inverse=True)[1]


def f1(counts: DialogueCounts) -> Floats:
    """The pooled F1 of the dialogues, for each of `MEASURES`."""
    right, predicted, gold = counts.sum(axis=0).T
    return np.asarray(2 * right / np.maximum(predicted + gold, 1))


class Difference(NamedTuple):
    """Two systems' F1 on the same dialogues. With under two of those there is no test."""

    first: float
    second: float
    interval: tuple[float, float] | None = None
    """95% for `gain`."""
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
        if self.p is None:
            return ""
        return "< 0.001" if self.p < 0.001 else f"{self.p:.3f}"

    @property
    def clear(self) -> bool:
        return self.p is not None and self.p < _LEVEL


def _influence(counts: DialogueCounts) -> tuple[Floats, Floats]:
    """For one measure: how far each dialogue moves the pooled F1, and its share of the links."""
    right, size = counts[:, 0], counts[:, 1] + counts[:, 2]
    shares = size / max(size.sum(), 1)
    return 2 * (right - shares * right.sum()) / max(size.sum(), 1), shares


def _variance(influence: Floats, shares: Floats) -> tuple[float, float]:
    """The variance of a sum of independent parts, and its degrees of freedom.

    Both are corrected for few parts of unequal size, by the method of Bell and McCaffrey.
    """
    if np.count_nonzero(shares) < 2:
        return 0, 1
    weights = shares**2 / (1 - shares)
    freedom = 1 / (np.sum(shares**2) + weights.sum() ** 2 - np.sum(weights**2))
    return np.sum(influence**2 / (1 - shares)), freedom


def _test(
    first: DialogueCounts, second: DialogueCounts, games: NDArray[np.intp], gain: float
) -> tuple[tuple[float, float], float]:
    """The interval and the p-value for one measure, by a paired t-test with a random game effect.

    Dialogues alone would overlook that a system suits some games. Games alone are too few.
    """
    # SciPy is slow to import, and the window loads this module as it starts.
    from scipy.special import stdtr, stdtrit

    (before, first_shares), (after, second_shares) = _influence(first), _influence(second)
    influence, shares = after - before, (first_shares + second_shares) / 2
    within, freedom = _variance(influence, shares)
    sums = (np.bincount(games, each).astype(float) for each in (influence, shares))
    by_game, game_freedom = _variance(*sums)
    if by_game > within:
        # Satterthwaite: the more of the variance is due to games, the fewer degrees of freedom.
        part = within / by_game
        freedom = 1 / (part**2 / freedom + (1 - part) ** 2 / game_freedom)
    error = float(np.sqrt(max(within, by_game)))
    margin = error * float(stdtrit(freedom, 1 - _LEVEL / 2))
    p = 2 * float(stdtr(freedom, -abs(gain) / error)) if error else float(gain == 0)
    # However alike a few differences are, all may favour one side by chance, as tossed coins may.
    by_chance = min(2.0 ** (1 - int((first != second).any(axis=1).sum())), 1.0)
    if by_chance >= _LEVEL:
        margin = max(margin, abs(gain))
    return (gain - margin, gain + margin), max(p, by_chance)


def differences(
    first: DialogueCounts, second: DialogueCounts, games: NDArray[np.intp]
) -> dict[str, Difference]:
    """F1 on both sides for each of `MEASURES`, and whether chance could explain the gain."""
    found = {}
    for k, (before, after) in enumerate(zip(f1(first).tolist(), f1(second).tolist(), strict=True)):
        tested = _test(first[:, k], second[:, k], games, after - before) if len(games) > 1 else ()
        found[MEASURES[k]] = Difference(before, after, *tested)
    return found


class Changes(NamedTuple):
    """What a second system did differently. Each hit is the mark on the side that is wrong."""

    links_fixed: list[Hit]
    links_broken: list[Hit]
    labels_fixed: list[Hit]
    """On links that both systems found."""
    labels_broken: list[Hit]

    @property
    def every(self) -> list[Hit]:
        return [hit for hits in self for hit in hits]


def _only_wrong_in(one: Sequence[Hit], other: Sequence[Hit], note: str) -> tuple[list[Hit], ...]:
    unlinked = {(id_, mark[:2]) for id_, mark, *_ in other if None in mark[2:4] and not mark.repeat}
    right = {(id_, mark[:3]) for id_, mark, *_ in other if mark.gold == mark.predicted}
    links, labels = [], []
    for id_, mark, *_ in one:
        if None in mark[2:4] and not mark.repeat:
            if (id_, mark[:2]) not in unlinked:
                links.append(Hit(id_, mark, note))
        elif mark.gold != mark.predicted and (id_, mark[:3]) in right:
            labels.append(Hit(id_, mark, note))
    return links, labels


def changes(first: Sequence[Hit], second: Sequence[Hit]) -> Changes:
    fixed, broken = _only_wrong_in(first, second, "fixed"), _only_wrong_in(second, first, "broken")
    return Changes(fixed[0], broken[0], fixed[1], broken[1])


def _verdict(found: Difference, in_sample: Sequence[bool]) -> str | None:
    """The interval allows for chance, but not for a winner that was chosen on these dialogues."""
    if not found.clear:
        return "no" if found.interval else None
    return "yes, but in-sample" if in_sample[found.gain > 0] else "yes"


def compare(
    first: Sequence[Case],
    second: Sequence[Case],
    counting: Counting = "links",
    in_sample: Sequence[bool] = (False, False),
) -> Table:
    """Systems A and B on the same dialogues."""
    hits = hits_of(first, counting), hits_of(second, counting)
    changed = changes(*hits)
    counts = dialogue_counts(first, counting), dialogue_counts(second, counting)
    games = game_numbers(first)
    every, blank = changed.every, Cell(None)
    rows = [
        [
            Cell(f"{measure.capitalize()} F1", every),
            Cell(found.first, hits[0]),
            Cell(found.second, hits[1]),
            Cell(found.gain, every, signed=True),
            Cell(found.interval_text, every),
            Cell(found.p_text, every),
            Cell(_verdict(found, in_sample), every),
        ]
        for measure, found in differences(*counts, games).items()
    ]
    names = ("Links that B fixed", "Links that B broke", "Labels it fixed", "Labels it broke")
    for name, group in zip(names, changed, strict=True):
        rows.append([Cell(name, group), blank, blank, count(group), blank, blank, blank])
    game_count = len(np.unique(games))
    note = f"Paired t-test over {counted(len(games), 'dialogue')} in {counted(game_count, 'game')}."
    if game_count < _FEW_GAMES:
        note += " With so few games, a difference may not hold for other games."
    if any(in_sample):
        note += " For a fair test, use Search settings or filter on games that tuning did not see."
    header = ("", "A", "B", "B − A", "95% interval", "p", "Excludes 0")
    return Table("Two systems against gold", header, rows, note)
