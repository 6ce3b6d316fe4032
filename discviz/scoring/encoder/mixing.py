"""The weighted sum of a plain model's logits and an encoder's."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from discviz.discourse.dialogue import Dialogue
from discviz.discourse.scores import ScoreTable
from discviz.scoring.arrays import AnyFloats, log_softmax, logit, sigmoid, softmax
from discviz.scoring.edus import read_edus
from discviz.scoring.examples import NONE, Answers
from discviz.scoring.maxent import Scores
from discviz.scoring.pairs import FIRST_GROUPS, Pairs, read_pairs

REACH = 30
_REGULARISATION = 5
"""How hard the weights are drawn to where they start. It matters only on little data."""


def pairs_of(dialogue: Dialogue) -> Pairs:
    """The pairs that a plain model scores, with the features that the encoder's network reads."""
    # An encoder's file does not say how it reads sentences, so this must never change.
    return read_pairs(read_edus([dialogue], turns_end_sentences=False), REACH, FIRST_GROUPS)


def logits_of(table: ScoreTable, pairs: Pairs) -> Scores:
    """A model's table as one row for each pair, where (j, j) says that j has no parent."""
    attach, labels = np.zeros(len(pairs)), np.zeros((len(pairs), len(table.labels)))
    rows = pairs.find(table.sources, table.targets)
    attach[rows], labels[rows] = table.attach, table.label_scores
    attach[pairs.source == pairs.target] = table.root
    return Scores(logit(attach), np.log(labels + 1e-9))


def with_logits(table: ScoreTable, pairs: Pairs, scores: Scores) -> ScoreTable:
    rows, chances = pairs.find(table.sources, table.targets), sigmoid(scores.attach)
    return replace(
        table,
        attach=chances[rows],
        label_scores=softmax(scores.labels[rows]).astype(np.float32),
        root=chances[pairs.source == pairs.target],
    )


class Mix(NamedTuple):
    """The weights of the plain model and of the encoder, for links and for labels."""

    plain_link: float = 0.7
    encoder_link: float = 0.3
    link_bias: float = 0
    plain_label: float = 0.7
    encoder_label: float = 0.3

    def __call__(self, plain: Scores, encoder: Scores) -> Scores:
        return Scores(
            self.plain_link * plain.attach + self.encoder_link * encoder.attach + self.link_bias,
            self.plain_label * plain.labels + self.encoder_label * encoder.labels,
        )

    @classmethod
    def fitted(cls, held_out: Sequence[tuple[Scores, Scores, Answers]]) -> "Mix":
        """The mix of each dialogue's plain and encoder scores that makes its answers likeliest."""
        from scipy.optimize import minimize

        plain, encoder, answers = zip(*held_out, strict=True)
        attached, label = map(np.concatenate, zip(*answers, strict=True))
        known, linked = attached != NONE, label != NONE
        both = [
            Scores(
                np.concatenate([scores.attach for scores in side])[known],
                np.concatenate([scores.labels for scores in side])[linked],
            )
            for side in (plain, encoder)
        ]

        def loss(weights: AnyFloats) -> float:
            mixed = cls(*weights)(*both)
            on_links = np.logaddexp(0, np.where(attached[known], -1, 1) * mixed.attach).sum()
            on_labels = -log_softmax(mixed.labels)[np.arange(linked.sum()), label[linked]].sum()
            return float(on_links + on_labels + _REGULARISATION * np.square(weights - cls()).sum())

        return cls(*minimize(loss, cls(), method="L-BFGS-B").x.round(3).tolist())
