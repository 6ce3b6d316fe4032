"""Fit each kind of learner, and keep what it learns as plain arrays.

`classes` is the number of outputs, where 1 means the log-odds of yes against no. `strength` is
the inverse of the penalty on the weights, like scikit-learn's `C`.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import sklearn
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.naive_bayes import BernoulliNB
from sklearn.neural_network import MLPClassifier

from discviz.base.errors import DiscvizError
from discviz.scoring import descent
from discviz.scoring.arrays import AnyFloats, Array, Ints
from discviz.scoring.learners import Forest, Network
from discviz.scoring.linear import Block, Linear, Terms

_UNSEEN = -12.0
"""The logit of a class with no example."""
_REDUNDANT = 0.7
"""The correlation from which one feature repeats another."""
_WEIGHT_STEP = 1 / 256
"""Linear weights are rounded to this, which changes no score and shrinks the file fourfold."""
_CHECKED_ROWS = 1000
_KNOWN = "1.9.*"
"""A version of scikit-learn whose trees `forest_of` is known to copy correctly."""


def _sparse(table: AnyFloats | Terms) -> Any:
    if not isinstance(table, Terms):
        return sparse.csr_array(table, dtype=np.float32)
    places = table.rows.astype(np.int32), table.columns.astype(np.int32)
    rows = sparse.csr_array((table.values, places), table.shape, np.float32)
    rows.eliminate_zeros()
    return rows


def _design(blocks: Sequence[Block]) -> Any:
    """The sparse design matrix, with a column for each feature in each context."""
    distinct = {id(block.table): block.table for block in blocks}
    tables = {key: _sparse(table) for key, table in distinct.items()}
    parts = []
    for block in blocks:
        rows = tables[id(block.table)][block.rows]
        context = np.repeat(block.context.astype(np.int32), np.diff(rows.indptr))
        entries = rows.data * block.scale, rows.indices * block.contexts + context, rows.indptr
        parts.append(sparse.csr_array(entries, (len(block.rows), block.width)))
    return sparse.hstack(parts, format="csr")


def _by_class(
    weights: AnyFloats, bias: AnyFloats, seen: Ints, classes: int
) -> tuple[AnyFloats, AnyFloats]:
    """Widen weights that were fitted on the `seen` classes alone to `classes` outputs."""
    if len(seen) == 2 and len(bias) == 1:
        weights, bias = weights * [-0.5, 0.5], bias * [-0.5, 0.5]
    all_weights = np.zeros((len(weights), max(classes, 2)))
    all_bias = np.full(max(classes, 2), _UNSEEN)
    all_weights[:, seen], all_bias[seen] = weights, bias
    return (all_weights, all_bias) if classes > 1 else (np.diff(all_weights), np.diff(all_bias))


def _logistic(
    table: Any, answers: Ints, classes: int, strength: float, counts: Array | None = None
) -> tuple[AnyFloats, AnyFloats]:
    if len(seen := np.unique(answers)) < 2:
        return _by_class(np.zeros((table.shape[1], len(seen))), np.zeros(len(seen)), seen, classes)
    one_hot = np.asarray(answers[:, None] == (seen[1:] if len(seen) == 2 else seen), np.float32)
    counts = np.ones(len(answers)) if counts is None else counts
    found = descent.log_linear(table, one_hot, counts.astype(np.float32), strength)
    return _by_class(*found, seen, classes)


def _rounded(weights: AnyFloats) -> AnyFloats:
    return (np.round(weights / _WEIGHT_STEP) * _WEIGHT_STEP + 0).astype(np.float16)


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
    used = np.zeros(design.shape[1], bool)
    used[design.indices] = True
    columns = (np.cumsum(used, dtype=np.int32) - 1)[design.indices]
    design = sparse.csr_array((design.data, columns, design.indptr), (len(answers), used.sum()))
    found, bias = _logistic(design, answers, classes, strength, counts)
    weights = np.zeros((len(used), len(bias)), np.float32)
    weights[used] = found
    scales = np.repeat([block.scale for block in blocks], [block.width for block in blocks])
    return Linear(_rounded(weights * scales[:, None]), bias)


def _independent_columns(design: Any) -> Ints:
    """The columns of ones and zeros that vary, and that are not redundant with an earlier one."""
    share = np.asarray(design.mean(axis=0))
    together = (design.T @ design).toarray() / design.shape[0] - np.outer(share, share)
    spread = np.sqrt(np.maximum(np.diag(together), 0))
    kept: list[int] = []
    for column in np.flatnonzero(spread > 1e-3).tolist():
        if (abs(together[column, kept]) < _REDUNDANT * spread[column] * spread[kept]).all():
            kept.append(column)
    return np.array(kept or [0])


def fit_bayes(blocks: Sequence[Block], answers: Ints, classes: int) -> Linear:
    """Naive Bayes as a linear model. Redundant features are left out, or it would count twice."""
    plain = [not isinstance(block.table, Terms) and block.contexts <= 3 for block in blocks]
    chosen = np.repeat(plain, [block.width for block in blocks])
    design = _design([block for block, kept in zip(blocks, plain, strict=True) if kept])
    design = (design > 0).astype(float)
    used = _independent_columns(design)
    estimator = BernoulliNB().fit(design[:, used], answers)
    present = estimator.feature_log_prob_
    absent = np.log1p(-np.exp(present))
    weights = np.zeros((len(chosen), len(present)))
    weights[np.flatnonzero(chosen)[used]] = (present - absent).T
    bias = estimator.class_log_prior_ + absent.sum(axis=1)
    by_class, bias = _by_class(weights, bias - bias.max(), estimator.classes_, classes)
    return Linear(_rounded(by_class), bias)


def _standardised(
    table: AnyFloats,
) -> tuple[AnyFloats, Callable[[AnyFloats, AnyFloats], tuple[AnyFloats, AnyFloats]]]:
    """The table on one scale, and a function that moves a first layer back to the table's own."""
    centre, spread = table.mean(axis=0), table.std(axis=0) + 0.15

    def restore(weights: AnyFloats, bias: AnyFloats) -> tuple[AnyFloats, AnyFloats]:
        weights = _rounded(weights / spread[:, None] * (spread > 0.15)[:, None])
        return weights, bias - centre @ weights

    return ((table - centre) / spread).astype(np.float32, copy=False), restore


def fit_log_linear(table: AnyFloats, answers: Ints, classes: int, strength: float) -> Network:
    table, restore = _standardised(table)
    weights, bias = restore(*_logistic(table, answers, classes, strength))
    return Network((weights,), (bias,))


def fit_network(
    table: AnyFloats, answers: Ints, classes: int, decay: float, epochs: int, seed: int
) -> Network:
    """One hidden layer. The weights are the mean over the later epochs, which are noisy singly."""
    if len(seen := np.unique(answers)) < 2:
        return fit_log_linear(table, answers, classes, 1)
    table, restore = _standardised(table)
    # Little data gets small batches, and so about as many steps as much data.
    batch = int(np.clip(len(table) // 48, min(8, len(table)), 256))
    estimator = MLPClassifier(
        (64,), alpha=decay, batch_size=batch, random_state=np.random.RandomState(seed)
    )
    history = []
    for _ in range(epochs):
        estimator.partial_fit(table, answers, classes=seen)
        history.append([part.copy() for part in (*estimator.coefs_, *estimator.intercepts_)])
    inner, outer, inner_bias, outer_bias = (
        np.mean(parts, axis=0) for parts in zip(*history[epochs // 2 :], strict=True)
    )
    inner, inner_bias = restore(inner, inner_bias)
    outer, outer_bias = _by_class(outer, outer_bias, seen, classes)
    return Network((inner, outer.astype(np.float16)), (inner_bias, outer_bias))


def fit_forest(table: AnyFloats, answers: Ints, trees: int) -> Forest:
    estimator = HistGradientBoostingClassifier(
        max_iter=trees,
        learning_rate=10 / trees,
        max_leaf_nodes=20,
        min_samples_leaf=40,
        max_features=0.2,
        l2_regularization=10,
        max_bins=31,
        early_stopping=False,
        random_state=0,
    )
    return forest_of(estimator.fit(table, answers), table)


def forest_of(estimator: Any, table: AnyFloats) -> Forest:
    """The trees, of at most 32 leaves, of a two-class `HistGradientBoostingClassifier`.

    scikit-learn keeps them private and may change them, so the copy is tried on rows of `table`.
    """
    sample = table[:: max(len(table) // _CHECKED_ROWS, 1)]
    expected = estimator.decision_function(sample)
    message = (
        f"the trees of scikit-learn {sklearn.__version__} cannot be copied, so training has "
        f'stopped; install a version that is known to work: pip install "scikit-learn=={_KNOWN}"'
    )
    try:
        forest = _copied(estimator)
        found = forest.logits(sample)[:, 0]
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise DiscvizError(message) from error
    if not np.allclose(found, expected, rtol=0, atol=1e-3):
        raise DiscvizError(message)
    return forest


def _copied(estimator: Any) -> Forest:
    trees = [predictor.nodes for (predictor,) in estimator._predictors]
    width = max(int(tree["is_leaf"].sum()) for tree in trees)
    tests = (width - 1, len(trees))
    forest = Forest(
        features=np.zeros(tests, np.int16),
        thresholds=np.zeros(tests, np.float32),
        masks=np.zeros(tests, np.uint32),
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
