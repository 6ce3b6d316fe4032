"""Passes that score the plausible pairs again, given the earlier scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from discviz.scoring.arrays import Flags, Floats, log_softmax, logit
from discviz.scoring.context import context
from discviz.scoring.edus import Edus
from discviz.scoring.learners import Committee
from discviz.scoring.maxent import ACT_CUE, Scores
from discviz.scoring.pairs import Between, Pairs

_PLAUSIBLE = logit(np.array(0.007))
_TELLING = (
    "same speaker",
    "same mood",
    "no source shares more words",
    "another source shares more words",
    "the source names the target's speaker",
    "the target names the source's speaker",
)


def plausible(pairs: Pairs, local: Scores) -> Flags:
    """Half of all pairs, which hold 99% of the gold links. The rest keep their local scores."""
    return np.asarray((local.attach > _PLAUSIBLE) | (pairs.source == pairs.target))


class PassInput(NamedTuple):
    """What a pass reads, with one row for each pair."""

    values: Floats
    telling: int
    """Trees read only this many first columns, since their time goes with the columns."""


def _measures(edus: Edus, pairs: Pairs) -> Floats:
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
        np.bitwise_count(edus.content[i] & edus.content[j]).sum(axis=1) * (i != j),
    ]
    lengths = [edus.characters[i], edus.characters[j], typed, 10 * edus.characters[j] / (typed + 5)]
    return np.hstack([np.log1p(np.minimum(counts, 60)).T, np.log1p(np.minimum(lengths, 400)).T])


def pass_input(edus: Edus, pairs: Pairs, scores: Scores, structural: bool = True) -> PassInput:
    i, j = pairs.source, pairs.target
    if structural:
        telling, rest = context(edus, pairs, scores)
        acts = edus.cues[:, [name.startswith(ACT_CUE) for name in edus.cue_names]]
        picked = pairs.features[:, [pairs.feature_names.index(name) for name in _TELLING]]
        first = [telling, _measures(edus, pairs), picked, acts[i], acts[j]]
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
    """It reads the earlier scores of the pairs around, too."""

    def apply(self, table: Floats, earlier: Scores) -> Scores:
        labels = self.label.logits(table) + self.kept * log_softmax(earlier.labels)
        return Scores(self.attach.logits(table)[:, 0], labels)

    def scores(self, edus: Edus, pairs: Pairs, earlier: Scores) -> Scores:
        return self.apply(pass_input(edus, pairs, earlier, self.structural).values, earlier)

    @classmethod
    def mean(cls, passes: Sequence["Pass"]) -> "Pass":
        return cls(
            Committee.mean([step.attach for step in passes]),
            Committee.mean([step.label for step in passes]),
            float(np.mean([step.kept for step in passes])),
            passes[0].structural,
        )
