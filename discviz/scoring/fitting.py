"""Fit scikit-learn's estimators, and copy what they learn into plain arrays."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import BernoulliNB
from sklearn.neural_network import MLPClassifier

from discviz.scoring.arrays import Array, Floats, Ints
from discviz.scoring.learners import MAX_LEAVES, Forest, Network
from discviz.scoring.linear import Block, Linear, Terms

_UNSEEN = -12.0
"""The logit of a class with no example."""
_GRAIN = 1 / 256
"""Linear weights are rounded to this, which changes no score and shrinks the file fourfold."""


def _design(blocks: Sequence[Block]) -> Any:
    parts = []
    for block in blocks:
        table = block.table
        if isinstance(table, Terms):
            rows = sparse.csr_array((table.values, (table.rows, table.columns)), table.shape)
            rows.eliminate_zeros()
        else:
            rows = sparse.csr_array(table)
        rows = rows[block.rows]
        context = np.repeat(block.context, np.diff(rows.indptr))
        columns = (rows.indices * block.contexts + context).astype(np.int32)
        values = (rows.data * block.scale).astype(np.float32)
        shape = (len(block.rows), block.width)
        parts.append(sparse.csr_array((values, columns, rows.indptr.astype(np.int32)), shape))
    return sparse.hstack(parts, format="csr")


def _by_class(weights: Floats, bias: Floats, seen: Ints, classes: int) -> tuple[Floats, Floats]:
    """One output for each class, or for two classes that `classes=1` asks about, the log-odds."""
    if len(seen) == 2 and len(bias) == 1:
        weights, bias = weights * [-0.5, 0.5], bias * [-0.5, 0.5]
    all_weights = np.zeros((len(weights), max(classes, 2)))
    all_bias = np.full(max(classes, 2), _UNSEEN)
    all_weights[:, seen], all_bias[seen] = weights, bias
    return (all_weights, all_bias) if classes > 1 else (np.diff(all_weights), np.diff(all_bias))


def _logistic(
    table: Any, answers: Ints, classes: int, strength: float, counts: Array | None = None
) -> tuple[Floats, Floats]:
    if len(seen := np.unique(answers)) < 2:
        return _by_class(np.zeros((table.shape[1], len(seen))), np.zeros(len(seen)), seen, classes)
    estimator = LogisticRegression(C=strength, max_iter=150, tol=1e-3 if classes > 1 else 1e-4)
    with warnings.catch_warnings(action="ignore"):
        estimator.fit(table, answers, counts)
    return _by_class(estimator.coef_.T, estimator.intercept_, seen, classes)


def _linear(weights: Floats, bias: Floats) -> Linear:
    return Linear((np.round(weights / _GRAIN) * _GRAIN + 0).astype(np.float16), bias)


def fit_maxent(
    blocks: Sequence[Block],
    answers: Ints,
    classes: int,
    strength: float,
    counts: Array | None = None,
) -> Linear:
    """`counts` says how many examples each row stands for."""
    design = _design(blocks)
    # Most features never meet most contexts, and the solver's time goes with the columns.
    used = np.flatnonzero(np.bincount(design.indices, minlength=design.shape[1]))
    found, bias = _logistic(design[:, used], answers, classes, strength, counts)
    weights = np.zeros((design.shape[1], len(bias)))
    weights[used] = found
    scales = np.repeat([block.scale for block in blocks], [block.width for block in blocks])
    return _linear(weights * scales[:, None], bias)


def fit_bayes(blocks: Sequence[Block], answers: Ints, classes: int) -> Linear:
    """Naive Bayes is log-linear too. It leaves out words and crossings, which repeat evidence."""
    plain = [not isinstance(block.table, Terms) and block.contexts <= 3 for block in blocks]
    used = np.repeat(plain, [block.width for block in blocks])
    design = _design([block for block, kept in zip(blocks, plain, strict=True) if kept])
    estimator = BernoulliNB().fit(design, answers)
    met = estimator.feature_count_.any(axis=0)
    present = estimator.feature_log_prob_ * met
    absent = np.log1p(-np.exp(estimator.feature_log_prob_)) * met
    weights = np.zeros((len(used), len(present)))
    weights[used] = (present - absent).T
    bias = estimator.class_log_prior_ + absent.sum(axis=1)
    return _linear(*_by_class(weights, bias - bias.max(), estimator.classes_, classes))


def fit_log_linear(table: Floats, answers: Ints, classes: int, strength: float) -> Network:
    weights, bias = _logistic(table, answers, classes, strength)
    return Network((weights.astype(np.float16),), (bias,))


def fit_network(
    table: Floats, answers: Ints, classes: int, epochs: int, decay: float, check: Callable[[], None]
) -> Network:
    """One hidden layer. The weights are the mean over the later epochs, which are noisy singly."""
    if len(seen := np.unique(answers)) < 2:
        return fit_log_linear(table, answers, classes, 1)
    estimator = MLPClassifier(
        (64,), alpha=decay, learning_rate_init=2e-3, batch_size=min(128, len(table)), random_state=0
    )
    history = []
    for _ in range(epochs):
        check()
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            estimator.partial_fit(table, answers, classes=seen)
        history.append([part.copy() for part in (*estimator.coefs_, *estimator.intercepts_)])
    inner, outer, inner_bias, outer_bias = (
        np.mean(parts, axis=0) for parts in zip(*history[epochs // 2 :], strict=True)
    )
    outer, outer_bias = _by_class(outer, outer_bias, seen, classes)
    return Network((inner.astype(np.float16), outer.astype(np.float16)), (inner_bias, outer_bias))


def fit_forest(table: Floats, answers: Ints, trees: int, rate: float, leaves: int) -> Forest:
    estimator = HistGradientBoostingClassifier(
        max_iter=trees,
        learning_rate=rate,
        max_leaf_nodes=min(leaves, MAX_LEAVES),
        min_samples_leaf=40,
        max_features=0.2,
        l2_regularization=10,
        max_bins=63,
        early_stopping=False,
        random_state=0,
    )
    return forest_of(estimator.fit(table, answers))


def forest_of(estimator: Any) -> Forest:
    """The trees of a fitted two-class `HistGradientBoostingClassifier`."""
    trees = [predictor.nodes for (predictor,) in estimator._predictors]
    width = max(int(tree["is_leaf"].sum()) for tree in trees)
    forest = Forest(
        *(np.zeros((width - 1, len(trees)), kind) for kind in (np.int16, np.float32, np.uint32)),
        leaves=np.zeros((len(trees), width), np.float32),
        bias=estimator._baseline_prediction.ravel(),
    )

    def copy(tree: int, index: int, first: int) -> int:
        """Copy a subtree whose leaves are numbered from `first`; give the number after its last."""
        node = trees[tree][index]
        if node["is_leaf"]:
            forest.leaves[tree, first] = node["value"]
            return first + 1
        middle = copy(tree, node["left"], first)
        limit = np.float32(node["num_threshold"])
        if limit > node["num_threshold"]:
            limit = np.nextafter(limit, np.float32(-np.inf))
        forest.features[middle - 1, tree] = node["feature_idx"]
        forest.thresholds[middle - 1, tree] = limit
        forest.masks[middle - 1, tree] = (1 << middle) - (1 << first)
        return copy(tree, node["right"], middle)

    for tree in range(len(trees)):
        copy(tree, 0, 0)
    return forest
