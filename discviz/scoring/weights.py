"""One fold's weights, and the stages that turn text into scores with them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from discviz.scoring.arrays import Flags, Floats, logit, softmax
from discviz.scoring.context import context
from discviz.scoring.edus import Edus
from discviz.scoring.learners import Learner, mean_logits
from discviz.scoring.linear import Linear, Terms
from discviz.scoring.maxent import Scores, act_blocks, pair_blocks, with_acts
from discviz.scoring.pairs import Pairs

_PLAUSIBLE = logit(np.array(0.007))


@dataclass(frozen=True, eq=False)
class Pass:
    """Scores pairs again, given their earlier scores. Its learners' logits are averaged."""

    attach: tuple[Learner, ...]
    label: tuple[Learner, ...]
    structural: bool
    """It reads the earlier scores of the pairs around, too."""

    def scores(self, table: Floats) -> Scores:
        return Scores(
            mean_logits(list(self.attach), table)[:, 0], mean_logits(list(self.label), table)
        )


@dataclass(frozen=True, eq=False)
class Weights:
    acts: Linear | None
    attach: Linear
    label: Linear
    passes: dict[str, tuple[Pass, ...]]
    """By distribution. One with no entry is scored as `head` is."""
    cdus: tuple[Learner, ...] = ()

    def read(self, edus: Edus, terms: Terms) -> Edus:
        """The EDUs with their predicted dialogue acts."""
        if self.acts is None:
            return edus
        return with_acts(edus, softmax(self.acts.logits(act_blocks(edus, terms))))

    def local_scores(self, edus: Edus, pairs: Pairs, terms: Terms) -> Scores:
        return Scores(
            self.attach.logits(pair_blocks(edus, pairs, terms, labelling=False))[:, 0],
            self.label.logits(pair_blocks(edus, pairs, terms, labelling=True)),
        )

    def rescored(self, edus: Edus, pairs: Pairs, local: Scores, distribution: str) -> Scores:
        passes = self.passes.get(distribution, self.passes["head"])
        if not passes:
            return local
        rows = plausible(pairs, local)
        pairs, scores = pairs.only(rows), local.only(rows)
        for step in passes:
            scores = step.scores(pass_table(edus, pairs, scores, step.structural))
        attach, labels = local.attach.copy(), local.labels.copy()
        attach[rows], labels[rows] = scores.attach, scores.labels
        return Scores(attach, labels)


def plausible(pairs: Pairs, local: Scores) -> Flags:
    """The pairs that later passes score again: half of all pairs, and 99% of the gold links."""
    return (local.attach > _PLAUSIBLE) | (pairs.source == pairs.target)


def pass_table(edus: Edus, pairs: Pairs, scores: Scores, structural: bool) -> Floats:
    if structural:
        earlier = context(edus, pairs, scores)
    else:
        earlier = np.column_stack([scores.attach, np.log(softmax(scores.labels) + 1e-4)])
    parts = [earlier, pairs.features, edus.cues[pairs.source], edus.cues[pairs.target]]
    return np.concatenate(parts, axis=1, dtype=np.float32)


def _mean_linear(models: Sequence[Linear]) -> Linear:
    return Linear(
        sum(model.weights.astype(np.float32) for model in models) / np.float32(len(models)),
        np.mean([model.bias for model in models], axis=0),
    )


def _joined(passes: Sequence[Pass]) -> Pass:
    return Pass(
        tuple(learner for step in passes for learner in step.attach),
        tuple(learner for step in passes for learner in step.label),
        passes[0].structural,
    )


def mean_weights(folds: Sequence[Weights]) -> Weights:
    """Weights whose every stage gives the mean of the folds' logits."""
    acts = [fold.acts for fold in folds if fold.acts]
    passes = {}
    for distribution in folds[0].passes:
        stages = zip(*(fold.passes[distribution] for fold in folds), strict=True)
        passes[distribution] = tuple(map(_joined, stages))
    return Weights(
        _mean_linear(acts) if acts else None,
        _mean_linear([fold.attach for fold in folds]),
        _mean_linear([fold.label for fold in folds]),
        passes,
        tuple(learner for fold in folds for learner in fold.cdus),
    )
