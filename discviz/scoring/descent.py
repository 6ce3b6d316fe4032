"""Fitting a log-linear model, in single precision.

scikit-learn's solvers are not preconditioned, and take three to four times as long on these tables.
Answers are rows of ones and zeros: one column for two classes, and else a column for each class.
"""

from typing import Any

import numpy as np

from discviz.scoring.arrays import AnyFloats, sigmoid, softmax

_MOST_STEPS = 100
_TOLERANCE = 5e-4
"""Descent ends when a step lowers the loss by less than this share of all that it has fallen."""


def _probabilities(logits: AnyFloats) -> AnyFloats:
    return sigmoid(logits) if logits.shape[1] == 1 else softmax(logits)


def log_linear(
    table: Any, answers: AnyFloats, counts: AnyFloats, strength: float
) -> tuple[AnyFloats, AnyFloats]:
    """The weights and bias of least log-loss, with a penalty of 1 / `strength` on their square.

    The method is conjugate gradients. Centring the columns and scaling each by its curvature saves
    most of the steps. The table may be sparse. `counts` says how many examples each row stands for.
    """
    counts, penalty = counts[:, None], np.float32(1 / strength)
    rows = counts.sum()
    centre, share = table.T @ counts / rows, (counts * answers).sum(axis=0) / rows + 1e-6
    spread = np.maximum((table**2).T @ counts - rows * centre**2, 0)
    # A fitted model is more confident than the class frequencies, so its loss is less curved.
    variance = (share * (1 - share) + 0.01) * 0.05
    preconditioner = 1 / np.vstack([spread * variance + penalty, rows * variance])
    # The last row is the bias, which has no penalty.
    weights, direction, last_gradient = (np.zeros_like(preconditioner) for _ in range(3))
    weights[-1] = np.log(share / (abs(1 - share) + 1e-6) if len(share) == 1 else share)
    logits, total_gain, norm = np.tile(weights[-1], (len(answers), 1)), 0.0, np.inf
    for _ in range(_MOST_STEPS):
        errors = (_probabilities(logits) - answers) * counts
        total = errors.sum(axis=0)
        gradient = np.vstack([table.T @ errors - centre * total + penalty * weights[:-1], total])
        scaled = preconditioner * gradient
        direction = max(np.vdot(scaled, gradient - last_gradient) / norm, 0) * direction - scaled
        last_gradient, norm = gradient, np.vdot(scaled, gradient)
        if norm < 1e-9:
            break
        inner = direction[:-1]
        change = table @ inner + (direction[-1] - centre[:, 0] @ inner)
        penalty_slope = penalty * np.vdot(inner, weights[:-1])
        penalty_curvature = penalty * np.vdot(inner, inner)
        # Newton's method along the line, which needs no further pass over the table.
        length, low, high = 0.0, 0.0, np.inf
        for _ in range(4):
            probabilities = _probabilities(logits + length * change)
            moved = probabilities * change
            slope = (
                np.vdot((probabilities - answers) * counts, change)
                + penalty_slope
                + length * penalty_curvature
            )
            curvature = np.vdot(counts * moved, change) - counts[:, 0] @ moved.sum(axis=1) ** 2
            low, high = (length, high) if slope < 0 else (low, length)
            length -= float(slope / (curvature + penalty_curvature + 1e-9))
            length = length if low <= length <= high else (low + high) / 2
        weights += length * direction
        logits += length * change
        gain = -length * np.vdot(gradient, direction) / 2
        if gain < _TOLERANCE * (total_gain := total_gain + gain):
            break
    return weights[:-1], weights[-1] - centre[:, 0] @ weights[:-1]
