"""Boosted trees and neural networks as plain arrays, run with NumPy alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from discviz.scoring.arrays import AnyFloats, Array

_ROWS = 2048
_CELLS = 1 << 16
"""Trees times rows in one step: few enough to stay in the processor's cache."""


@dataclass(frozen=True, eq=False)
class Forest:
    """Trees whose tests are all made at once, with no walk from node to node.

    A test that sends a row right rules out the leaves on its left, which are the bits of `masks`.
    The row ends in the leftmost leaf that is not ruled out.
    """

    features: Array
    """The column that each test reads. This and the next two have a column for each tree."""
    thresholds: AnyFloats
    masks: Array
    leaves: AnyFloats
    """A row for each tree, with its leaves' values from left to right."""
    bias: AnyFloats

    def __post_init__(self) -> None:
        if (self.masks >> (self.leaves.shape[1] - 1)).any():
            raise ValueError("a test rules out the last leaf")

    def logits(self, table: AnyFloats) -> AnyFloats:
        trees = np.arange(len(self.leaves))[:, None]
        sums = np.empty((len(table), 1))
        step = max(_CELLS // len(trees), 1)
        for start in range(0, len(table), step):
            columns = np.ascontiguousarray(table[start : start + step].T)
            out = np.zeros((len(trees), columns.shape[1]), np.uint32)
            for feature, limit, mask in zip(
                self.features, self.thresholds, self.masks, strict=True
            ):
                out |= (columns[feature] > limit[:, None]) * mask[:, None]
            leaf = np.bitwise_count(out & ~(out + 1))
            sums[start : start + step, 0] = self.leaves[trees, leaf].sum(axis=0, dtype=float)
        return sums + self.bias


@dataclass(frozen=True, eq=False)
class Network:
    """Layers with rectifiers between them. One layer alone is a log-linear model."""

    weights: tuple[AnyFloats, ...]
    biases: tuple[AnyFloats, ...]

    def logits(self, table: AnyFloats) -> AnyFloats:
        values = table
        for layer, (weights, bias) in enumerate(zip(self.weights, self.biases, strict=True)):
            values = (np.maximum(values, 0) if layer else values) @ weights.astype(float) + bias
        return values


Learner = Forest | Network


@dataclass(frozen=True, eq=False)
class Committee:
    """A weighted sum of learners' logits."""

    members: tuple[Learner, ...]
    shares: tuple[float, ...]

    def _logits(self, table: AnyFloats) -> AnyFloats:
        # In double precision, so that a score does not depend on what is scored with it.
        exact = table.astype(float)
        parts = (
            share * member.logits(table if isinstance(member, Forest) else exact)
            for member, share in zip(self.members, self.shares, strict=True)
        )
        return sum(parts, np.zeros((len(table), 1)))

    def logits(self, table: AnyFloats) -> AnyFloats:
        chunks = np.split(table, range(_ROWS, len(table), _ROWS))
        return np.concatenate(list(map(self._logits, chunks)))

    @classmethod
    def mean(cls, committees: Sequence["Committee"]) -> "Committee":
        return cls(
            tuple(member for committee in committees for member in committee.members),
            tuple(share / len(committees) for c in committees for share in c.shares),
        )
