"""Searching for the terms under which something happens to links more often than expected.

A set of links has a *score*: its excess over what is expected, in standard deviations.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import erfc, sqrt

import numpy as np

from discviz.base.arrays import Floats, Indices, Mask, ranges, starts_of

LEAST_EXCESS = 0.1
"""The least excess for each link. A smaller one may be real, but is not worth anyone's time."""
LEAST_SCORE = 2.5
TERM_COST = 0.5
"""What each further term must add to the score, so that it is not there by chance."""
_LEAST_LINKS = 8
_MOST_TERMS, _MOST_CHOSEN = 3, 8
_BEAM = 20
"""How many of the best patterns of each length get a further term, besides all common terms."""
_KEPT = 120
"""How many patterns of each length may be chosen from."""
_COMMON = 0.02
"""A term is common if this share of the links meet it. It may matter only beside another term."""

TermNumbers = tuple[int, ...]
"""A pattern, as the numbers of its terms."""


@dataclass(frozen=True, eq=False)
class Observed:
    """A value for each of some links, such as 1 for a wrong one and 0 for a right one."""

    values: Floats
    strata: Indices
    """A link is expected to have the mean value of those that share its number here."""
    dialogues: Indices

    def _means(self, values: Floats, among: Mask | bool = True) -> Floats:
        counts = np.bincount(self.strata, np.broadcast_to(among, len(values)))
        means = np.bincount(self.strata, values * among) / np.maximum(counts, 1)
        of_links: Floats = means[self.strata]
        return of_links

    @cached_property
    def expected(self) -> Floats:
        return self._means(self.values)

    @cached_property
    def summands(self) -> Floats:
        """What each link adds to the five sums that `_scores` takes, with a row for each sum."""
        excess = self.values - self.expected
        variance = self._means(excess**2)
        return np.stack([np.ones(len(excess)), self.values, excess, variance, excess**2])

    def score(self, inside: Mask, among: Mask | bool = True) -> float:
        """Mantel and Haenszel's test of the links inside against the others of their strata.

        Only the links `among` count. Errors come in bursts, so the variance between dialogues is
        used where it is the greater.
        """
        excess = (self.values - self._means(self.values, among)) * among
        contrast = (inside - self._means(inside.astype(float), among)) * among
        by_dialogue = np.bincount(self.dialogues, excess * contrast)
        spread = max(self._means(excess**2, among) @ contrast**2, by_dialogue @ by_dialogue)
        return float(by_dialogue.sum() / sqrt(spread)) if spread else 0.0

    def stands_out(self, inside: Mask) -> bool:
        return bool(_scores(self.summands @ inside) >= LEAST_SCORE)


def p_value(score: float) -> float:
    """The one-sided p-value of a score."""
    return erfc(score / sqrt(2)) / 2


def _scores(sums: Floats) -> Floats:
    """Scores from sums of `Observed.summands`. Too few links, or too small an excess, score 0."""
    links, values, excess, variance, squares = sums
    worthy = (links >= _LEAST_LINKS) & (np.minimum(values, excess) >= LEAST_EXCESS * links)
    # Either variance alone would flatter a few links whose outcome is nearly certain.
    return np.where(worthy, excess / np.sqrt(np.maximum(variance, squares) + 1e-9), 0)


class TermMatches:
    """Which links meet which terms. It is sparse, since most terms are rare words."""

    def __init__(self, links: Sequence[Indices], size: int) -> None:
        """`links` has, for each term, the rows that meet it. There are `size` rows in all."""
        self._links, self._size = links, size
        rows = np.concatenate(links)
        terms = np.repeat(np.arange(len(links)), list(map(len, links)))
        self._terms = terms[np.argsort(rows, kind="stable")]
        self._counts = np.bincount(rows, minlength=size)
        self._starts = starts_of(self._counts)

    def inside(self, pattern: TermNumbers) -> Mask:
        """Which links meet every term of the pattern."""
        met = np.zeros(self._size, np.int8)
        for term in pattern:
            met[self._links[term]] += 1
        flags: Mask = met == len(pattern)
        return flags

    def sums(self, inside: Mask, summands: Floats) -> Floats:
        """For each term, the sums of `summands` over the links inside that meet it."""
        rows = np.flatnonzero(inside)
        counts = self._counts[rows]
        terms = self._terms[ranges(self._starts[rows], counts)]
        weights = np.repeat(summands[:, rows], counts, axis=1)
        return np.stack([np.bincount(terms, each, len(self._links)) for each in weights])


def _candidates(observed: Observed, matches: TermMatches, seen: Mask) -> list[TermNumbers]:
    """A beam search, in which a pattern must score better than the one that it extends."""
    found: dict[TermNumbers, float] = {}
    beam: dict[TermNumbers, float] = {(): -TERM_COST}
    for _ in range(_MOST_TERMS):
        longer: dict[TermNumbers, float] = {}
        common: dict[TermNumbers, float] = {}
        for base, to_beat in beam.items():
            sums = matches.sums(matches.inside(base) & seen, observed.summands)
            scores = _scores(sums)
            for term in np.flatnonzero(scores > to_beat + TERM_COST).tolist():
                longer[tuple(sorted((*base, term)))] = scores[term]
            if not base:
                often = np.flatnonzero(sums[0] >= _COMMON * seen.sum()).tolist()
                common = {(term,): scores[term] for term in often}
        best = sorted(longer, key=lambda pattern: -longer[pattern])
        found |= {pattern: longer[pattern] for pattern in best[:_KEPT]}
        beam = common | {pattern: longer[pattern] for pattern in best[:_BEAM]}
    return [pattern for pattern, score in found.items() if score >= LEAST_SCORE]


def best_patterns(observed: Observed, matches: TermMatches, seen: Mask) -> list[TermNumbers]:
    """The best patterns on the `seen` links. Each is scored without the links of earlier ones."""
    patterns = _candidates(observed, matches, seen)
    if not patterns:
        return []
    rows = [np.flatnonzero(matches.inside(pattern) & seen) for pattern in patterns]
    pool, left = TermMatches(rows, len(seen)), seen.copy()
    costs = TERM_COST * (np.array(list(map(len, patterns))) - 1)
    sums, taken = pool.sums(left, observed.summands), list[TermNumbers]()
    while len(taken) < _MOST_CHOSEN:
        scores = _scores(sums) - costs
        best = int(scores.argmax())
        if scores[best] < LEAST_SCORE:
            break
        costs[best] = np.inf
        if _needs_every_term(patterns[best], observed, matches, seen):
            taken.append(patterns[best])
            covered = pool.inside((best,)) & left
            sums -= pool.sums(covered, observed.summands)
            left &= ~covered
    return taken


def _needs_every_term(
    pattern: TermNumbers, observed: Observed, matches: TermMatches, seen: Mask
) -> bool:
    """Whether the pattern's links differ clearly from those that dropping any term would add."""
    inside = matches.inside(pattern) & seen
    links, _, excess, variance, _ = observed.summands @ inside
    for others in combinations(pattern, len(pattern) - 1):
        rest = matches.inside(others) & seen & ~inside
        more, _, their_excess, their_variance, _ = observed.summands @ rest
        if not more:
            return False
        error = sqrt(variance / links**2 + their_variance / more**2)
        if excess / links - their_excess / more < LEAST_SCORE * error:
            return False
    return True
