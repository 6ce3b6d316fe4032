"""Fit one fold's weights. A later stage learns from held-out scores of the stage before.

Those come from inner folds of the training games, so nothing of the fold's own games, not even
a score made with them, reaches its weights.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from discviz.scoring import fitting
from discviz.scoring.arrays import Flags, softmax
from discviz.scoring.edus import Edus
from discviz.scoring.examples import NONE, Answers, Examples
from discviz.scoring.games import assign_folds
from discviz.scoring.linear import Linear, Terms
from discviz.scoring.maxent import ACTS, Scores, act_blocks, pair_blocks, with_acts
from discviz.scoring.weights import Pass, Weights, pass_table, plausible

KINDS = ("default", "maxent", "bayes")

INNER_FOLDS = 4
_NEAR, _FAR_SAMPLE = 6, 4
"""Of unlinked pairs further apart than the first number, one in so many stands for the rest."""


@dataclass(frozen=True, slots=True)
class Recipe:
    kind: str = "default"
    folds: int = 8
    reach: int = 30
    resample: bool = False
    """Train on two unlinked pairs for each linked one, as Muller et al. balance their classes."""


def frequent_terms(examples: Examples, among: Flags) -> np.ndarray:
    """The hashes of terms that recur, and where there are many games, in more than one."""
    edus = examples.edus
    chosen = among[edus.term_rows]
    hashes, games = edus.term_hashes[chosen], examples.game[edus.term_rows[chosen]]
    terms, counts = np.unique(hashes, return_counts=True)
    spread = np.unique(np.unique(hashes << 24 | games) >> 24, return_counts=True)[1]
    return terms[(counts >= 4) & ((spread > 1) | (len(np.unique(games)) < 8))]  # type: ignore[no-any-return]


class FoldTrainer:
    """Fits weights on the EDUs marked `training`. `check` is called often, and may cancel."""

    def __init__(
        self,
        examples: Examples,
        vocabulary: np.ndarray,
        training: Flags,
        recipe: Recipe,
        check: Callable[[], None],
    ) -> None:
        self._examples, self._training, self._recipe, self._check = (
            examples,
            training,
            recipe,
            check,
        )
        self._classes = max(len(examples.labels), 2)
        self._terms = Terms(examples.edus, vocabulary)
        # The vocabulary is shared by all folds, but a fold weighs only what its own games attest.
        self._terms.values *= np.isin(vocabulary, frequent_terms(examples, training))[
            self._terms.columns
        ]

    def _inner(self, among: Flags) -> Iterator[tuple[Flags, Flags]]:
        """Splits of these EDUs by game into training and held out; none if they are one game."""
        games, sizes = np.unique(self._examples.game[among], return_counts=True)
        folds = assign_folds(games.astype(str).tolist(), sizes.tolist(), INNER_FOLDS)
        for fold in range(folds.max() + 1) if len(games) > 1 else ():
            held_out = among & np.isin(self._examples.game, games[folds == fold])
            yield among & ~held_out, held_out

    def _acts(self) -> tuple[Linear | None, Edus]:
        edus, acts = self._examples.edus, self._examples.acts
        if not (acts > 0).any():
            return None, edus
        blocks = act_blocks(edus, self._terms)

        def fit(among: Flags) -> Linear:
            self._check()
            own = [replace(b, rows=b.rows[among], context=b.context[among]) for b in blocks]
            return fitting.fit_maxent(own, acts[among], len(ACTS), strength=1)

        known = self._training & (acts != NONE)
        model = fit(known)
        logits = model.logits(blocks)
        for inside, held_out in self._inner(known) if known.any() else ():
            logits[held_out] = fit(inside).logits(blocks)[held_out]
        return model, with_acts(edus, softmax(logits))

    def _local(self, edus: Edus, among: Flags) -> Weights:
        pairs, answers = self._examples.pairs, self._examples.answers["head"]
        rows = np.flatnonzero(among[pairs.target] & (answers.attached != NONE))
        linked = answers.attached[rows] == 1
        if self._recipe.resample:
            every = np.where(linked, 1, max(round((~linked).sum() / (2 * linked.sum())), 1))
        else:
            near = abs(pairs.target - pairs.source)[rows] <= _NEAR
            every = np.where(linked | near, 1, _FAR_SAMPLE)
        drawn = np.random.default_rng(0).random(len(rows)) * every < 1
        counts = None if self._recipe.resample else every[drawn]

        def fit(rows: np.ndarray, labelling: bool) -> Linear:
            self._check()
            blocks = pair_blocks(edus, pairs.only(rows), self._terms, labelling)
            wanted = (answers.label if labelling else answers.attached)[rows]
            classes = self._classes if labelling else 1
            if self._recipe.kind == "bayes":
                return fitting.fit_bayes(blocks, wanted, classes)
            return fitting.fit_maxent(blocks, wanted, classes, 0.07, None if labelling else counts)

        attach, label = fit(rows[drawn], False), fit(rows[answers.label[rows] != NONE], True)
        return Weights(None, attach, label, {"head": ()})

    def _held_out_local(self, edus: Edus, whole: Weights, wanted: Flags) -> Scores:
        pairs = self._examples.pairs
        scores = Scores(np.zeros(len(pairs)), np.zeros((len(pairs), self._classes)))
        for inside, held_out in list(self._inner(self._training)) or [(None, self._training)]:
            if (held_out & wanted).any():
                rows = held_out[pairs.target]
                weights = whole if inside is None else self._local(edus, inside)
                part = weights.local_scores(edus, pairs.only(rows), self._terms)
                scores.attach[rows], scores.labels[rows] = part.attach, part.labels
        return scores

    def _adapter(self, table: np.ndarray, answers: Answers) -> Pass:
        self._check()
        known, linked = answers.attached != NONE, answers.label != NONE
        return Pass(
            (fitting.fit_log_linear(table[known], answers.attached[known], 1, 0.03),),
            (fitting.fit_log_linear(table[linked], answers.label[linked], self._classes, 0.01),),
            structural=False,
        )

    def weights(self) -> Weights:
        examples = self._examples
        acts, edus = self._acts()
        weights = replace(self._local(edus, self._training), acts=acts)
        if len(examples.answers) == 1:
            return weights
        wanted = self._training & examples.has_cdus
        local = self._held_out_local(edus, weights, wanted)
        rows = wanted[examples.pairs.target] & plausible(examples.pairs, local)
        table = pass_table(edus, examples.pairs.only(rows), local.only(rows), structural=False)
        for distribution, answers in list(examples.answers.items())[1:]:
            weights.passes[distribution] = (
                self._adapter(table, Answers(answers.attached[rows], answers.label[rows])),
            )
        return weights
