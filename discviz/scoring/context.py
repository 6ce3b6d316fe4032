"""What one pass of scores says about the structure around a pair, as features for the next."""

import numpy as np

from discviz.scoring.arrays import AnyFloats, Ints, logit, sigmoid, softmax, sum_by
from discviz.scoring.edus import Edus
from discviz.scoring.maxent import Scores
from discviz.scoring.pairs import Between, Pairs

_NEAR = 10
"""Paths of two links are followed through links of at most this length."""


class _Graph:
    """Link probabilities in a band: the row is the target, the column how far back the source."""

    def __init__(self, size: int, pairs: Pairs, values: AnyFloats) -> None:
        distance = pairs.target - pairs.source
        self._reach = int(abs(distance).max(initial=0)) + 1
        # The last row and the outer columns stay zero. Pairs outside the band are looked up there.
        self._band = np.zeros((size + 1, 2 * self._reach + 1))
        self._band[pairs.target, distance + self._reach] = values * (distance != 0)

    def __call__(self, source: Ints, target: Ints) -> AnyFloats:
        distance = np.clip(target - source, -self._reach, self._reach)
        row = np.clip(target, -1, len(self._band) - 1)
        return np.asarray(self._band[row, distance + self._reach])


def _running(groups: Ints, values: AnyFloats, order: Ints) -> tuple[AnyFloats, AnyFloats]:
    """For each row, the sums of its group's earlier and of its later rows in that order."""
    groups, values = groups[order], values[order]
    totals = np.concatenate([np.zeros_like(values[:1]), np.cumsum(values, axis=0)])
    before, after = np.empty_like(values), np.empty_like(values)
    before[order] = totals[:-1] - totals[np.searchsorted(groups, groups)]
    after[order] = totals[np.searchsorted(groups, groups, "right")] - totals[1:]
    return before, after


def best_rival(groups: Ints, values: AnyFloats, size: int) -> AnyFloats:
    """For each row, the greatest value of the other rows in its group."""
    best, second = np.zeros(size), np.zeros(size)
    np.maximum.at(best, groups, values)
    wins = values == best[groups]
    np.maximum.at(second, groups[~wins], values[~wins])
    return np.where(wins, second[groups], best[groups])


def _paths(edus: Edus, link: _Graph, i: Ints, j: Ints) -> list[AnyFloats]:
    """For each pair, how likely it is to be part of each of several patterns of links."""
    steps, rows, speaker = np.arange(1, _NEAR + 1), np.arange(len(edus))[:, None], edus.speaker
    parents, children = link(rows - steps, rows), link(rows, rows + steps)
    parent_speaker = speaker[np.maximum(rows - steps, 0)]
    child_speaker = speaker[np.minimum(rows + steps, len(edus) - 1)]
    source, target, last = i[:, None], j[:, None], edus.previous[j]

    def replies_to(edu: Ints, other: Ints) -> AnyFloats:
        return np.where(
            (parent_speaker[edu] == speaker[other, None]) & (edu >= 0)[:, None], parents[edu], 0
        )

    def answered_by(edu: Ints, other: Ints) -> AnyFloats:
        return np.where(child_speaker[edu] == speaker[other, None], children[edu], 0)

    shared_child = children[j] * link(source, target + steps)
    shapes = [
        # The source is a sister of the target, or of its speaker's last EDU; or a grandparent.
        parents[i] * link(source - steps, target),
        parents[i] * link(source - steps, last[:, None]),
        parents[j] * link(source, target - steps),
        shared_child,
        shared_child * (child_speaker[j] == speaker[source]),
        # Who talks to whom.
        *(replies_to(i, j), replies_to(j, i), replies_to(last, i)),
        *(answered_by(j, i), answered_by(i, j), answered_by(j, j)),
    ]
    # A link from before the source into an EDU between the two closes the source off.
    beyond = np.cumsum(parents[:, ::-1], axis=1)[:, ::-1]
    middle = target - steps
    closing = beyond[middle.clip(0), (middle - source).clip(0, _NEAR - 1)] * (middle > source)
    closers = (True, parent_speaker[j] == speaker[target], parent_speaker[j] == speaker[source])
    return [shape.sum(axis=1) for shape in shapes] + [(closing * by).max(axis=1) for by in closers]


def _neighbours(edus: Edus, link: _Graph, i: Ints, j: Ints) -> list[AnyFloats]:
    """The probabilities of nearby links, and of links to either speaker's previous EDU."""
    last, source_last = edus.previous[j], edus.previous[i]
    pairs = (
        *((i, j - 1), (i, j + 1), (i - 1, j), (i + 1, j), (i, j - 2), (i, j + 2)),
        *((j - 1, j), (j, j + 1), (i - 1, i), (i, i + 1), (j, i)),
        *((i, last), (last, i), (last, j), (source_last, j), (source_last, i)),
    )
    return [link(*pair) for pair in pairs]


def context(edus: Edus, pairs: Pairs, scores: Scores) -> tuple[AnyFloats, AnyFloats]:
    """Two tables with a row for each pair: features for all learners, and for networks alone."""
    i, j, size, speaker = pairs.source, pairs.target, len(edus), edus.speaker
    raw = sigmoid(scores.attach)
    total, rival = np.bincount(j, raw, size)[j], best_rival(j, raw, size)
    # Most EDUs have one parent, so rivals share their probability.
    share = raw / np.sqrt(total * np.maximum(total, 0.5))
    linked = share * (i != j)
    root_chance = np.bincount(j, share - linked, size)
    link = _Graph(size, pairs, linked)
    labels = softmax(scores.labels)
    labelled = labels * linked[:, None]
    by_source = np.lexsort((j, i))
    incoming = sum_by(j, labelled, size)
    outgoing = sum_by(i[by_source], labelled[by_source], size)
    # The source's other children say whether a question is still open, and for this speaker.
    earlier_children, later_children = _running(i, labelled, by_source)
    replier, asker = i * size + speaker[j], j * size + speaker[i]
    replies = np.column_stack([linked, labelled[:, :3]])
    columns = [
        *(scores.attach, (scores.attach - logit(rival)).clip(-8, 8), raw, share, total, rival),
        i == j,
        # The target's other parents, farther and nearer: all, and those by the source's speaker.
        *_running(j, linked, np.arange(len(pairs))),
        *_running(asker, linked, np.lexsort((i, asker))),
        *(root_chance[i], root_chance[j], best_rival(i, linked, size)),
        *_neighbours(edus, link, i, j),
        *_paths(edus, link, i, j),
        *(np.minimum(mass, 2) for mass in Between(edus, i, j)(root_chance)),
        *(earlier_children.sum(axis=1), later_children.sum(axis=1), outgoing.sum(axis=1)[j]),
        *_running(replier, replies, np.lexsort((j, replier))),
    ]
    # Labels come commonest first.
    by_label = (labels, incoming[i], incoming[j], earlier_children, outgoing[j], later_children)
    common = [part[:, :count] for part, count in zip(by_label, (10, 10, 8, 6, 4, 4), strict=True)]
    rare = [part[:, first.shape[1] :] for part, first in zip(by_label[:4], common, strict=False)]
    # Running sums carry rounding errors that depend on the batch, and a tree could split on them.
    main = np.column_stack(columns + common).round(6)
    return main, np.column_stack([*rare, np.log(labels + 1e-3)])
