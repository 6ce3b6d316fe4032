"""The labels that a pair needs when a cap counts links by their label.

A pair then has several options: its best label, and the best that each choice of caps would leave
it. A set of caps is an integer with one bit for each of `Effects.label_caps`.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from discviz.base.arrays import Floats, Indices, Mask


class LabelOptions(NamedTuple):
    """Parallel arrays, with one entry or more for each pair."""

    rows: Indices
    caps: Indices
    """The caps that count this option."""
    labels: Indices
    scores: Floats


def best_within(
    scores: NDArray[np.float32], cap_bits: Indices, caps: int | Indices
) -> tuple[Indices, Floats]:
    """Each pair's best label that no cap but these counts, and its score."""
    return best_labels(np.where(cap_bits & ~caps, 0, scores))


def best_labels(scores: NDArray[np.float32]) -> tuple[Indices, Floats]:
    labels = scores.argmax(axis=1)
    return labels, scores[np.arange(len(labels)), labels].astype(np.float64)


def label_options(
    scores: NDArray[np.float32], cap_bits: Indices, coordinates: Mask | None
) -> LabelOptions:
    """The options of all pairs. `cap_bits` has the caps that count each pair and label.

    `coordinates` marks the coordinating labels, and is given only under the right frontier.
    """
    found = []
    for caps in np.unique(cap_bits).tolist() or [0]:
        own = (cap_bits == caps) & (scores > 0)
        rows = own.any(axis=1).nonzero()[0]
        labels, best = best_within(scores[rows], cap_bits[rows], caps)
        # A label is of no use if a likelier one needs fewer caps, unless that one coordinates and
        # this one is to fall back on.
        useful = own[rows, labels]
        if coordinates is not None:
            useful |= coordinates[labels] & (own[rows] & ~coordinates).any(axis=1)
        found.append((rows[useful], np.full(len(rows), caps)[useful], labels[useful], best[useful]))
    return LabelOptions(*map(np.concatenate, zip(*found, strict=True)))
