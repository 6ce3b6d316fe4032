"""Log-linear models over features that are crossed with a context.

A word of an EDU is looked up once, however many pairs the EDU is in.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from discviz.base.arrays import found_in, starts_of
from discviz.scoring.arrays import AnyFloats, Ints, in_words
from discviz.scoring.edus import Edus, term_in_words


class Terms:
    """The known terms of each EDU: a sparse matrix of ones, with a column for each term."""

    def __init__(self, edus: Edus, vocabulary: Ints) -> None:
        columns, self._known = found_in(vocabulary, edus.term_hashes)
        self._edus = edus
        self.rows, self.columns = edus.term_rows[self._known], columns[self._known]
        self.shape = (len(edus), len(vocabulary))
        # Scaled by length, or the many terms of a long EDU would outweigh a short one's.
        self.values = (np.bincount(edus.term_rows)[self.rows] / 5) ** -0.5

    def sums(self, weights: AnyFloats, wanted: Ints) -> AnyFloats:
        """The matrix times `weights`. Rows that are not `wanted` are left zero."""
        needed = np.zeros(self.shape[0], bool)
        needed[wanted] = True
        sums, counts = np.zeros((len(needed), weights.shape[1])), np.bincount(self.rows)
        starts = starts_of(counts)
        # EDUs with equally many terms make one product of arrays.
        for count in np.unique(counts[needed[: len(counts)]]):
            rows = np.flatnonzero((counts == count) & needed[: len(counts)])
            entries = starts[rows, None] + np.arange(count)
            sums[rows] = (self.values[entries][:, None] @ weights[self.columns[entries]])[:, 0]
        return sums

    def of(self, row: int) -> Iterator[tuple[str, int, float]]:
        """The name, column and value of each known term of one EDU."""
        known = self._known[self._edus.term_rows == row]
        names = map(term_in_words, compress(self._edus.terms[row].values(), known))
        return zip(
            names, self.columns[self.rows == row], self.values[self.rows == row], strict=True
        )


@dataclass(frozen=True, eq=False)
class Block:
    """Example k has the features of `table[rows[k]]`, with weights of their own in each context."""

    title: str
    """Whose features they are, as in "source". It goes before their `names` in explanations."""
    table: AnyFloats | Terms
    names: Sequence[str]
    rows: Ints
    context: Ints
    """Each example's context, a number below `contexts`."""
    contexts: int
    scale: float = 1.0
    """Smaller for features that are to be regularised more."""

    @property
    def width(self) -> int:
        return int(self.table.shape[1]) * self.contexts


def plain_block(table: AnyFloats | Terms) -> Block:
    """A block with one example for each row and no context."""
    rows = np.arange(table.shape[0])
    return Block("", table, (), rows, np.zeros_like(rows), 1)


@dataclass(frozen=True, eq=False)
class Linear:
    """A log-linear model over a list of blocks."""

    weights: AnyFloats
    """A row for each block's features in each context, and a column for each output."""
    bias: AnyFloats

    @classmethod
    def mean(cls, models: Sequence["Linear"]) -> "Linear":
        weights = np.array([model.weights for model in models], np.float32).mean(axis=0)
        return cls(weights, np.mean([model.bias for model in models], axis=0))

    def _split(self, blocks: Sequence[Block]) -> Iterator[tuple[Block, AnyFloats]]:
        ends = np.cumsum([block.width for block in blocks])
        if ends[-1] != len(self.weights):
            raise ValueError("the weights do not fit the features")
        return zip(blocks, np.split(self.weights, ends[:-1]), strict=True)

    def logits(self, blocks: Sequence[Block]) -> AnyFloats:
        outputs = len(self.bias)
        total = np.tile(self.bias.astype(float), (len(blocks[0].rows), 1))
        for block, weights in self._split(blocks):
            table, shape = block.table, (-1, block.contexts, outputs)
            if isinstance(table, Terms):
                sums = table.sums(weights.reshape(-1, block.contexts * outputs), block.rows)
            elif outputs > 1 and len(block.rows) <= len(table):
                # No row is used twice, so each is weighed for its own context only.
                for context, own in enumerate(weights.reshape(shape).swapaxes(0, 1)):
                    among = np.flatnonzero(block.context == context)
                    total[among] += table[block.rows[among]] @ own.astype(float)
                continue
            else:
                sums = table @ weights.reshape(-1, block.contexts * outputs).astype(float)
            total += sums.reshape(shape)[block.rows, block.context]
        return total

    def contributions(self, blocks: Sequence[Block], output: int) -> dict[str, float]:
        """What each feature of the first example adds to one output, over all its contexts."""
        sums: defaultdict[str, float] = defaultdict(float)
        for block, weights in self._split(blocks):
            row = block.rows[0]
            own = weights[block.context[0] :: block.contexts, output].astype(float)
            if isinstance(block.table, Terms):
                present = list(block.table.of(row))
            else:
                values = block.table[row]
                present = [(name, k, values[k]) for name, k in in_words(block.names, values)]
            for name, column, value in present:
                sums[f"{block.title} {name}".strip()] += value * own[column]
        return {name: float(total) for name, total in sums.items()}
