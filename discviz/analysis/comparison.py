"""Two systems against one gold: what changed, and whether chance could explain it."""

from collections import defaultdict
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
_SAMPLES = 2000
_FEW_GAMES = 10

GameCounts = NDArray[np.int64]
"""Games in the order of their names, by `MEASURES`, by right, predicted and gold."""


def game_counts(cases: Iterable[Case], counting: Counting) -> GameCounts:
    games = defaultdict(list)
    for case in cases:
        if case.dialogue.annotated:
            games[game_of(case.dialogue)].append(case)
    counts = [astuple(total(games[game], counting)) for game in sorted(games)]
    return np.array(counts, dtype=np.int64).reshape(-1, 2, 3)


def f1(counts: GameCounts) -> NDArray[np.float64]:
    """The pooled F1 of the games, for each of `MEASURES`."""
    right, predicted, gold = counts.sum(axis=0).T
    return np.asarray(2 * right / np.maximum(predicted + gold, 1))


class Difference(NamedTuple):
    first: float
    second: float
    interval: tuple[float, float] | None
    """95% for `gain`; None where there is only one game to resample."""

    @property
    def gain(self) -> float:
        return self.second - self.first

    @property
    def interval_text(self) -> str:
        return "{:+z.3f} to {:+z.3f}".format(*self.interval) if self.interval else "needs two games"

    @property
    def clear(self) -> bool:
        return bool(self.interval and (self.interval[0] > 0 or self.interval[1] < 0))


def differences(first: GameCounts, second: GameCounts) -> dict[str, Difference]:
    """F1 on both sides for each of `MEASURES`, with a paired bootstrap over games."""
    games = len(first)
    intervals: list[tuple[float, float] | None] = [None, None]
    if games > 1:
        random = np.random.default_rng(0)
        draws = (random.integers(games, size=games) for _ in range(_SAMPLES))
        gains = [f1(second[drawn]) - f1(first[drawn]) for drawn in draws]
        intervals = [(low, high) for low, high in np.quantile(gains, (0.025, 0.975), 0).T.tolist()]
    found = map(Difference, f1(first).tolist(), f1(second).tolist(), intervals)
    return dict(zip(MEASURES, found, strict=True))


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
    counts = game_counts(first, counting), game_counts(second, counting)
    every, blank = changed.every, Cell(None)
    rows = [
        [
            Cell(f"{measure.capitalize()} F1", every),
            Cell(found.first, hits[0]),
            Cell(found.second, hits[1]),
            Cell(found.gain, every, signed=True),
            Cell(found.interval_text, every),
            Cell(_verdict(found, in_sample), every),
        ]
        for measure, found in differences(*counts).items()
    ]
    names = ("Links that B fixed", "Links that B broke", "Labels it fixed", "Labels it broke")
    for name, group in zip(names, changed, strict=True):
        rows.append([Cell(name, group), blank, blank, count(group), blank, blank])
    games = len(counts[0])
    note = f"Paired bootstrap: {_SAMPLES:,} resamples of {counted(games, 'game')}."
    if 1 < games < _FEW_GAMES:
        note += " With so few games the interval is too narrow."
    if any(in_sample):
        note += " For a fair test, use Search settings or filter on games that tuning did not see."
    header = ("", "A", "B", "B − A", "95% interval", "Excludes 0")
    return Table("Two systems against gold", header, rows, note)
