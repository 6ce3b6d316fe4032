"""Array types, and arithmetic that several stages share."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
AnyFloats = NDArray[Any]
"""Any precision: weights are stored in half, features in single and scores in double."""
Array = NDArray[Any]
Columns = dict[str, Array]
"""Features by their readable names."""

_TINY = 1e-6
_STEP = " >= "


def steps(name: str, counts: Array, levels: Iterable[float]) -> Columns:
    """A yes-or-no feature for each level that a count may reach. `name` has `{}` for the count.

    A linear model can then give each range of the count a weight of its own.
    """
    return {f"{name}{_STEP}{level}": counts >= level for level in levels}


def in_words(names: Sequence[str], values: AnyFloats) -> Iterator[tuple[str, int]]:
    """The name and column of each feature that is present. A count's steps all name its range."""
    for template, group in groupby(range(len(names)), lambda k: names[k].partition(_STEP)[0]):
        levels = {column: names[column].partition(_STEP)[2] for column in group}
        if present := [column for column in levels if values[column]]:
            amount = _range_in_words(levels[present[-1]], levels.get(present[-1] + 1))
            words = template.replace("{}", amount).replace("(s)", "" if amount == "1" else "s")
            yield from ((words, column) for column in present)


def _range_in_words(level: str, next_level: str | None) -> str:
    if not next_level:
        return f"{level} or more"
    highest = str(int(next_level) - 1) if (level + next_level).isdigit() else next_level
    return level if level == highest else f"{level} to {highest}"


def matrix(columns: Columns) -> AnyFloats:
    return np.ascontiguousarray(np.array(list(columns.values()), np.float32).T)


def sigmoid(logits: AnyFloats) -> AnyFloats:
    return np.asarray(1 / (1 + np.exp(-np.clip(logits, -30, 30))))


def logit(probabilities: AnyFloats) -> AnyFloats:
    clipped = np.clip(probabilities, _TINY, 1 - _TINY)
    return np.asarray(np.log(clipped / (1 - clipped)))


def softmax(logits: AnyFloats) -> AnyFloats:
    powers = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=1, keepdims=True))


def log_softmax(logits: AnyFloats) -> AnyFloats:
    return np.log(softmax(logits) + _TINY)


def sum_by(groups: Ints, values: AnyFloats, size: int) -> AnyFloats:
    """Sum the rows of a matrix by group; `groups` must be sorted."""
    sums = np.zeros((size, *values.shape[1:]), values.dtype)
    starts = np.flatnonzero(np.diff(groups, prepend=-1))
    if len(starts):
        sums[groups[starts]] = np.add.reduceat(values, starts)
    return sums
