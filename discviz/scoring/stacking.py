"""Fit one fold's weights. A later stage learns from held-out scores of the stage before.

Those come from inner folds of the training games, so nothing of the fold's own games, not even
a score made with them, reaches its weights.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from discviz.base.arrays import Mask
from discviz.scoring import fitting
from discviz.scoring.arrays import Ints, softmax
from discviz.scoring.cdu_training import FEWEST_CDUS, fit_cdus, guessed_cdus, with_guessed_cdus
from discviz.scoring.cdus import SpanFeatures
from discviz.scoring.edus import Edus
from discviz.scoring.examples import NONE, Answers, Examples
from discviz.scoring.folds import assign_folds
from discviz.scoring.learners import Committee, Learner
from discviz.scoring.linear import Block, Linear, Terms
from discviz.scoring.maxent import ACTS, Scores, act_blocks, attach_blocks, label_blocks, with_acts
from discviz.scoring.passes import Pass, PassInput, pass_input, plausible
from discviz.scoring.weights import Weights
from discviz.structure.distribution import DISTRIBUTIONS

KINDS = ("default", "maxent", "bayes")
INNER_FOLDS = 3
_NEAR = 6
_FAR_SAMPLE = 4
"""Of the unlinked pairs more than `_NEAR` EDUs apart, one in so many stands for the rest."""
_FEWEST_FOR_A_PASS = 500
"""With fewer links than this, a second pass has only noise to learn."""
_LINKS_A_SIZE = 2500
"""A second pass gains from more trees and networks only with this many more links."""


@dataclass(frozen=True, slots=True)
class Recipe:
    """What kind of model to train, and in how many folds."""

    kind: str = "default"
    folds: int = 5
    reach: int = 30
    resample: bool = False
    """Train on two unlinked pairs for each linked one, as Muller et al. balance their classes."""


def frequent_terms(examples: Examples, among: Mask) -> Ints:
    """The hashes of terms that recur, and where there are many games, in more than one."""
    edus = examples.edus
    chosen = among[edus.term_rows]
    hashes, games = edus.term_hashes[chosen], examples.game[edus.term_rows[chosen]]
    terms, counts = np.unique(hashes, return_counts=True)
    spread = np.unique(np.unique(hashes << 24 | games) >> 24, return_counts=True)[1]
    return np.extract((counts >= 4) & ((spread > 1) | (len(np.unique(games)) < 8)), terms)


class FoldTrainer:
    """Fits weights on the EDUs marked `training`. `step` reports progress, and may cancel."""

    def __init__(
        self,
        examples: Examples,
        vocabulary: Ints,
        training: Mask,
        recipe: Recipe,
        step: Callable[[], None],
    ) -> None:
        self._examples, self._training, self._recipe, self._step = examples, training, recipe, step
        self._head = examples.answers(examples.dialogues, "head")
        self._classes = len(examples.labels)
        self._terms = Terms(examples.edus, vocabulary)
        # The vocabulary is shared by all folds, but a fold uses only terms from its own games.
        attested = np.isin(vocabulary, frequent_terms(examples, training))
        self._terms.values *= attested[self._terms.columns]

    def _inner_folds(self, among: Mask, useful: Mask) -> list[tuple[Mask, Mask]]:
        """The EDUs to train on and to hold out in each inner fold.

        There are no folds unless two games have `useful` EDUs, which are those with answers.
        """
        game = self._examples.game
        games = np.unique(game[among])
        sizes = np.bincount(game[among & useful], minlength=len(game))[games]
        if np.count_nonzero(sizes) < 2:
            return []
        folds = assign_folds(games.astype(str).tolist(), sizes.tolist(), INNER_FOLDS)
        parts = (among & np.isin(game, games[folds == fold]) for fold in np.unique(folds))
        return [(among & ~part, part) for part in parts]

    def _acts(self) -> tuple[Linear | None, Edus]:
        """The model of dialogue acts, and the EDUs with held-out predictions of their acts."""
        edus, acts = self._examples.edus, self._examples.acts
        if not (acts > 0).any():
            return None, edus
        blocks = act_blocks(edus, self._terms)

        def fit(among: Mask) -> Linear:
            own = [replace(b, rows=b.rows[among], context=b.context[among]) for b in blocks]
            return fitting.fit_maxent(own, acts[among], len(ACTS), strength=0.3)

        known = self._training & (acts != NONE)
        model = fit(known)
        logits = model.logits(blocks)
        for inside, held_out in self._inner_folds(known, known):
            logits[held_out] = fit(inside).logits(blocks)[held_out]
        return model, with_acts(edus, softmax(logits))

    def _local(self, edus: Edus, among: Mask) -> Weights:
        pairs, (attached, label) = self._examples.pairs, self._head
        rows = np.flatnonzero(among[pairs.target] & (attached != NONE))
        linked = attached[rows] == 1
        if self._recipe.resample:
            every = np.where(linked, 1, max(round((~linked).sum() / (2 * linked.sum())), 1))
        else:
            near = abs(pairs.target - pairs.source)[rows] <= _NEAR
            every = np.where(linked | near, 1, _FAR_SAMPLE)
        drawn = np.random.default_rng(0).random(len(rows)) * every < 1
        sample, links = rows[drawn], rows[label[rows] != NONE]
        counts = None if self._recipe.resample else every[drawn]
        # The usual penalty would leave the weights of a few dialogues next to nothing.
        strength = 0.06 * float(np.clip((1000 / max(len(links), 1)) ** 0.5, 1, 5))

        def fit(blocks: list[Block], answers: Ints, classes: int, counts: Ints | None) -> Linear:
            self._step()
            if self._recipe.kind == "bayes":
                return fitting.fit_bayes(blocks, answers, classes)
            return fitting.fit_maxent(blocks, answers, classes, strength, counts)

        for_links = attach_blocks(edus, pairs.only(sample), self._terms)
        for_labels = label_blocks(edus, pairs.only(links), self._terms)
        return Weights(
            acts=None,
            attach=fit(for_links, attached[sample], 1, counts),
            label=fit(for_labels, label[links], self._classes, None),
        )

    def _pass(
        self, table: PassInput, answers: Answers, *, trees: int, networks: int, labellers: int
    ) -> Pass:
        """A pass with so many trees and networks for links, and so many networks for labels.

        For links, the trees count as much as the networks. For labels, the networks count as much
        as the earlier scores.
        """
        known, linked = answers.attached != NONE, answers.label != NONE
        values, attached = table.values[known], answers.attached[known]
        attach: list[Learner] = []
        label: list[Learner] = []
        for seed in range(networks):
            self._step()
            attach.append(fitting.fit_network(values, attached, 1, 0.1, 6, seed))
        shares = [1 / networks] * networks
        if trees:
            self._step()
            attach.append(fitting.fit_forest(values[:, : table.tree_columns], attached, trees))
            shares = [*(share / 2 for share in shares), 0.5]
        for seed in range(labellers):
            self._step()
            examples = table.values[linked], answers.label[linked]
            label.append(fitting.fit_network(*examples, self._classes, 2, 10, seed))
        return Pass(
            Committee(tuple(attach), tuple(shares)),
            Committee(tuple(label), tuple(0.5 / labellers for _ in label)),
            kept=0.5 if label else 1,
            structural=True,
        )

    def _linear_pass(self, table: PassInput, answers: Answers) -> Pass:
        self._step()
        known, linked = answers.attached != NONE, answers.label != NONE
        attach = fitting.fit_log_linear(table.values[known], answers.attached[known], 1, 0.03)
        label = fitting.fit_log_linear(
            table.values[linked], answers.label[linked], self._classes, 0.01
        )
        return Pass(Committee((attach,), (1,)), Committee((label,), (0.3,)), 0.7, structural=False)

    def weights(self) -> Weights:
        examples, pairs, training = self._examples, self._examples.pairs, self._training
        acts, edus = self._acts()
        weights = replace(self._local(edus, training), acts=acts)
        links = training[pairs.target] & (self._head.label != NONE)
        inner = self._inner_folds(training, np.isin(np.arange(len(edus)), pairs.target[links]))
        learns_pass = (
            self._recipe.kind == "default" and links.sum() >= _FEWEST_FOR_A_PASS and bool(inner)
        )
        learns_cdus = examples.gold_cdu_spans(training).sum() >= FEWEST_CDUS
        if not (learns_pass or learns_cdus):
            return weights

        scores = Scores(np.zeros(len(pairs)), np.zeros((len(pairs), self._classes)))
        for inside, held_out in inner or [(training, training)]:
            rows = held_out[pairs.target]
            part = self._local(edus, inside).local_scores(edus, pairs.only(rows), self._terms)
            scores = scores.changed(rows, part)
        rows = training[pairs.target] & plausible(pairs, scores)
        chosen = pairs.only(rows)

        if learns_pass:
            earlier, answers = scores.only(rows), self._head.only(rows)
            table = pass_input(edus, chosen, earlier)
            size = int(np.clip(links.sum() // _LINKS_A_SIZE, 1, 3))
            weights.passes["head"] = self._pass(
                table, answers, trees=40 * size, networks=size, labellers=min(size, 2)
            )
        if not learns_cdus:
            return weights
        if learns_pass:
            # A lighter pass gives the held-out scores that the last stages learn from.
            for inside, held_out in inner:
                known, own = answers.masked(inside[chosen.target]), held_out[chosen.target]
                light = self._pass(table, known, trees=0, networks=2, labellers=1)
                part = light.apply(table.values[own], earlier.only(own))
                scores = scores.changed(np.flatnonzero(rows)[own], part)

        self._step()
        features = SpanFeatures.of(edus, pairs, self._terms, scores)
        guesses = guessed_cdus(examples, features, self._head, training, self._classes)
        dialogues = with_guessed_cdus(examples, features.spans, guesses)
        table = pass_input(edus, chosen, scores.only(rows), structural=learns_pass)
        for distribution in DISTRIBUTIONS[1:]:
            answers = examples.answers(dialogues, distribution).only(rows)
            weights.passes[distribution] = (
                self._pass(table, answers, trees=80, networks=1, labellers=0)
                if learns_pass
                else self._linear_pass(table, answers)
            )
        self._step()
        networks = 3 if learns_pass else 0
        return replace(weights, cdus=fit_cdus(examples, features, guesses, training, networks))
