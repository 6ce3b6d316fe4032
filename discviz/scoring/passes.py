"""Passes that score the plausible pairs again, given the earlier scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from discviz.base.arrays import Mask
from discviz.scoring.arrays import AnyFloats, log_softmax, logit, sigmoid
from discviz.scoring.context import best_rival, context
from discviz.scoring.edus import Edus
from discviz.scoring.learners import Committee
from discviz.scoring.maxent import ACT_CUE, Scores
from discviz.scoring.pairs import Between, Pairs

_PLAUSIBLE = logit(np.array(0.007))
_BORDERLINE = logit(np.array([0.35, 0.45]))
"""Where decoders draw the line between a link and none."""
_UNLIKELY = logit(np.array(0.05))
_FOLD_SPREAD = 0.5
"""In logits: how far one fold commonly strays from the mean of all."""
_TREE_FEATURES = (
    "same speaker",
    "same mood",
    "no source shares more words",
    "another source shares more words",
    "the source names the target's speaker",
    "the target names the source's speaker",
)


def plausible(pairs: Pairs, local: Scores) -> Mask:
    """The pairs that passes score again: about half of all, which hold 99% of the gold links."""
    return np.asarray((local.attach > _PLAUSIBLE) | (pairs.source == pairs.target))


class PassInput(NamedTuple):
    """What a pass reads, with one row for each pair."""

    values: AnyFloats
    tree_columns: int
    """Trees read only this many first columns, since their time goes with the columns."""


def _measures(edus: Edus, pairs: Pairs) -> AnyFloats:
    """Distances and lengths, which the local models see only in steps."""
    i, j = pairs.source, pairs.target
    between = Between(edus, i, j)
    size = np.bincount(edus.dialogue)[edus.dialogue[j]]
    typed = between(edus.characters)[0]
    counts = [
        *(abs(j - i), edus.position[j], size, size - edus.position[j]),
        *between(np.ones(len(edus)))[1:],
        between(edus.cue("opens its turn"))[2],
        *(np.where(edus.previous[end] < 0, 30, end - edus.previous[end]) for end in (i, j)),
        np.where(edus.following[i] < len(edus), edus.following[i] - i, 30),
        edus.shared_words(i, j) * (i != j),
    ]
    lengths = [edus.characters[i], edus.characters[j], typed, 10 * edus.characters[j] / (typed + 5)]
    return np.hstack([np.log1p(np.minimum(counts, 60)).T, np.log1p(np.minimum(lengths, 400)).T])


def pass_input(edus: Edus, pairs: Pairs, scores: Scores, structural: bool = True) -> PassInput:
    i, j = pairs.source, pairs.target
    if structural:
        main, rest = context(edus, pairs, scores)
        acts = edus.cues[:, [name.startswith(ACT_CUE) for name in edus.cue_names]]
        picked = pairs.features[:, [pairs.feature_names.index(name) for name in _TREE_FEATURES]]
        first = [main, _measures(edus, pairs), picked, acts[i], acts[j]]
    else:
        first, rest = [scores.attach[:, None]], log_softmax(scores.labels)
    parts = [*first, rest, pairs.features, edus.cues[i], edus.cues[j]]
    return PassInput(
        np.concatenate(parts, axis=1, dtype=np.float32), sum(p.shape[1] for p in first)
    )


@dataclass(frozen=True, eq=False)
class Pass:
    """Learners that give new attachment and label scores."""

    attach: Committee
    label: Committee
    kept: float
    """The share of the earlier label logits that is added to the new ones."""
    structural: bool
    """Whether it also reads the earlier scores of the surrounding pairs."""

    def labels(self, table: AnyFloats, earlier: Scores) -> AnyFloats:
        return self.label.logits(table) + self.kept * log_softmax(earlier.labels)

    def apply(self, table: AnyFloats, earlier: Scores) -> Scores:
        return Scores(self.attach.logits(table)[:, 0], self.labels(table, earlier))

    def scores(self, edus: Edus, pairs: Pairs, earlier: Scores) -> Scores:
        return self.apply(pass_input(edus, pairs, earlier, self.structural).values, earlier)


@dataclass(frozen=True, eq=False)
class MeanPass:
    """The mean of the folds' passes, each asked only about the pairs that are still in doubt.

    Folds agree closely, so the first settles most pairs: the others could not change what a
    decoder makes of those.
    """

    folds: Sequence[Pass]
    thorough: bool
    """Whether every fold is asked about every pair after all."""
    refines: bool
    """Whether the earlier scores are for the same distribution. Unlikely pairs then keep them."""

    def scores(self, edus: Edus, pairs: Pairs, earlier: Scores) -> Scores:
        table = pass_input(edus, pairs, earlier, self.folds[0].structural).values
        attach, labels = earlier.attach.copy(), earlier.labels.copy()

        def lead() -> AnyFloats:
            """How far each pair is ahead of its target's best other parent, in logits."""
            return attach - logit(best_rival(pairs.target, sigmoid(attach), len(edus)))

        link_in_doubt = label_in_doubt = (attach > _UNLIKELY) | (lead() > -2) | (not self.refines)
        for asked, fold in enumerate(self.folds, 1):
            rows = np.flatnonzero(link_in_doubt | self.thorough)
            attach[rows] += (fold.attach.logits(table[rows])[:, 0] - attach[rows]) / asked
            rows = np.flatnonzero(label_in_doubt | self.thorough)
            labels[rows] += (fold.labels(table[rows], earlier.only(rows)) - labels[rows]) / asked
            # How far the mean so far may still be from that of all the folds.
            margin, ahead = _FOLD_SPREAD * (1 / asked - 1 / len(self.folds)) ** 0.5, lead()
            likely = attach > _BORDERLINE[0] - margin
            borderline = likely & (attach < _BORDERLINE[1] + margin)
            link_in_doubt = link_in_doubt & (borderline | (abs(ahead) < margin))
            second, best = np.sort(labels, axis=1)[:, -2:].T
            label_in_doubt = (
                label_in_doubt & (likely | (ahead > -margin)) & (best - second < margin)
            )
        return Scores(attach, labels)
