"""What one pass of scores says about the structure around a pair, as features for the next."""

import numpy as np

from discviz.scoring.arrays import Floats, Ints, logit, sigmoid, softmax, sum_by
from discviz.scoring.edus import Edus
from discviz.scoring.maxent import Scores
from discviz.scoring.pairs import Between, Pairs

_NEAR = 10
"""Paths of two links are followed through links of at most this length."""


class _Graph:
    """Link probabilities in a band: the row is the target, the column how far back the source."""

    def __init__(self, size: int, pairs: Pairs, values: Floats) -> None:
        distance = pairs.target - pairs.source
        self._reach = int(abs(distance).max(initial=0)) + 1
        # The last row and the outer columns stay zero, and answer for all that is outside.
        self._band = np.zeros((size + 1, 2 * self._reach + 1))
        self._band[pairs.target, distance + self._reach] = values * (distance != 0)

    def __call__(self, source: Ints, target: Ints) -> Floats:
        distance = np.clip(target - source, -self._reach, self._reach)
        return self._band[np.clip(target, -1, len(self._band) - 1), distance + self._reach]


def _running(groups: Ints, values: Floats, order: Ints) -> tuple[Floats, Floats]:
    """For each row, the sums of its group's earlier and of its later rows in that order."""
    groups, values = groups[order], values[order]
    totals = np.concatenate([np.zeros_like(values[:1]), np.cumsum(values, axis=0)])
    before, after = np.empty_like(values), np.empty_like(values)
    before[order] = totals[:-1] - totals[np.searchsorted(groups, groups)]
    after[order] = totals[np.searchsorted(groups, groups, "right")] - totals[1:]
    return before, after


def _rivals(groups: Ints, values: Floats, size: int) -> Floats:
    """For each row, the greatest value of the other rows in its group."""
    best, second = np.zeros(size), np.zeros(size)
    np.maximum.at(best, groups, values)
    wins = values == best[groups]
    np.maximum.at(second, groups[~wins], values[~wins])
    return np.where(wins, second[groups], best[groups])


def context(edus: Edus, pairs: Pairs, scores: Scores) -> Floats:
    """One row for each pair. Only these pairs count as links of the first pass."""
    i, j, size, speaker = pairs.source, pairs.target, len(edus), edus.speaker
    raw = sigmoid(scores.attach)
    total = np.bincount(j, raw, size)[j]
    # Most EDUs have one parent, so rivals share their probability.
    share = raw / np.sqrt(total * np.maximum(total, 0.5))
    p = share * (i != j)
    labels = softmax(scores.labels)
    labelled = labels * p[:, None]
    link = _Graph(size, pairs, p)
    by_source = np.lexsort((j, i))
    incoming = sum_by(j, labelled, size)
    outgoing = sum_by(i[by_source], labelled[by_source], size)
    orphan = np.bincount(j, share - p, size)
    elder, younger = _running(i, labelled, by_source)
    voice = i * size + speaker[j]
    own_elder, own_younger = _running(
        voice, np.column_stack([p, labelled[:, :3]]), np.lexsort((j, voice))
    )
    kin = j * size + speaker[i]
    farther, nearer = _running(j, p, np.arange(len(p)))
    own_farther, own_nearer = _running(kin, p, np.lexsort((i, kin)))

    back = np.arange(1, _NEAR + 1)
    rows = np.arange(size)[:, None]
    parents, children = link(rows - back, rows), link(rows, rows + back)
    parent_speaker = speaker[np.maximum(rows - back, 0)]
    child_speaker = speaker[np.minimum(rows + back, size - 1)]
    i_, j_ = i[:, None], j[:, None]
    last, source_last = edus.previous[j], edus.previous[i]
    inside = j_ - back > i_
    from_source = link(i_, j_ - back)
    # The mass of links into an EDU between the two from before the source: they close it off.
    beyond = np.cumsum(parents[:, ::-1], axis=1)[:, ::-1]
    closing = beyond[np.maximum(j_ - back, 0), np.clip(j_ - back - i_, 0, _NEAR - 1)] * inside
    between = Between(edus, i, j)

    def addresses(edu: Ints, other: Ints) -> Floats:
        return (parents[edu] * (parent_speaker[edu] == speaker[other, None])).sum(axis=1) * (
            edu >= 0
        )

    def answered(edu: Ints, other: Ints) -> Floats:
        return (children[edu] * (child_speaker[edu] == speaker[other, None])).sum(axis=1)

    rival = _rivals(j, raw, size)
    return np.column_stack(
        [
            scores.attach / 2,
            (scores.attach - logit(rival)).clip(-8, 8) / 2,
            *(raw, share, total, rival, i == j, farther, nearer, own_farther, own_nearer),
            *(orphan[i], orphan[j], _rivals(i, p, size)),
            *(link(i + a, j + b) for a, b in ((0, -1), (0, 1), (-1, 0), (1, 0), (0, -2), (0, 2))),
            *(link(j - 1, j), link(j, j + 1), link(i - 1, i), link(i, i + 1), link(j, i)),
            *(link(i, last), link(last, i), link(last, j), link(source_last, j)),
            link(source_last, i),
            (parents[i] * link(i_ - back, j_)).sum(axis=1),
            (parents[i] * link(i_ - back, last[:, None])).sum(axis=1),
            (parents[j] * from_source).sum(axis=1),
            (children[j] * link(i_, j_ + back)).sum(axis=1),
            (children[j] * link(i_, j_ + back) * (child_speaker[j] == speaker[i_])).sum(axis=1),
            *(addresses(i, j), addresses(j, i), addresses(last, i)),
            *(answered(j, i), answered(i, j), answered(j, j)),
            closing.max(axis=1),
            (closing * (parent_speaker[j] == speaker[j_])).max(axis=1),
            (closing * (parent_speaker[j] == speaker[i_])).max(axis=1),
            *(np.minimum(mass, 2) for mass in between(orphan)),
            *(elder.sum(axis=1), younger.sum(axis=1), outgoing.sum(axis=1)[j]),
            *(own_elder, own_younger),
            *(
                labels,
                np.log(labels + 1e-3) / 3 + 1,
                incoming[i],
                incoming[j],
                outgoing[j],
                elder,
                younger[:, :4],
            ),
        ]
    )
