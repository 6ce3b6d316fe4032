"""Local scores for one dialogue: what a model gives and a decoder takes."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from discviz.discourse.caching import Caching
from discviz.discourse.dialogue import Link


@dataclass(frozen=True, eq=False)
class ScoreTable(Caching):
    """One row for each scored pair of EDU positions. A pair with no row scores zero.

    A table is compared and hashed by identity, so that work on it can be cached.
    """

    size: int
    """The number of EDUs."""
    sources: NDArray[np.intp]
    targets: NDArray[np.intp]
    attach: NDArray[np.float64]
    """s_a: the probability of each row's link."""
    labels: tuple[str, ...]
    label_scores: NDArray[np.float32]
    """s_r, rows by labels: the probability of the label, given the link."""
    root: NDArray[np.float64] | None = None
    """For each EDU, the probability that it has no parent."""
    origin: str = ""
    """Where the scores come from, in words for the user."""
    stated: Mapping[Link, str] | None = None
    """The links that a user's function gave instead of scores, each with its relation's `extra`.
    They are the prediction, and only pins and rules change them."""

    @classmethod
    def certain(cls, size: int, links: Collection[Link]) -> "ScoreTable":
        """Scores of 1 for these links and their labels, and of 0 for all others."""
        labels = tuple(sorted({link.label for link in links}))
        rows = {pair: row for row, pair in enumerate(sorted({link[:2] for link in links}))}
        label_scores = np.zeros((len(rows), len(labels)), dtype=np.float32)
        for source, target, label in links:
            label_scores[rows[source, target], labels.index(label)] = 1
        sources, targets = np.array(list(rows), dtype=np.intp).reshape(-1, 2).T
        return cls(size, sources, targets, np.ones(len(rows)), labels, label_scores)

    def moved(self, places: Mapping[int, int], size: int) -> "ScoreTable":
        """The table for `size` EDUs, where `places` maps old positions to new ones."""
        new = np.array([places.get(old, -1) for old in range(self.size)], dtype=np.intp)
        if size == self.size and (new == np.arange(size)).all():
            return self
        kept = (new[self.sources] >= 0) & (new[self.targets] >= 0)
        root = None
        if self.root is not None:
            root = np.ones(size)
            root[new[new >= 0]] = self.root[new >= 0]
        stated = self.stated and {
            Link(places[source], places[target], label): extra
            for (source, target, label), extra in self.stated.items()
            if source in places and target in places
        }
        return replace(
            self,
            stated=stated,
            size=size,
            sources=new[self.sources[kept]],
            targets=new[self.targets[kept]],
            attach=self.attach[kept],
            label_scores=self.label_scores[kept],
            root=root,
        )

    @cached_property
    def _rows(self) -> dict[tuple[int, int], int]:
        pairs = zip(self.sources.tolist(), self.targets.tolist(), strict=True)
        return {pair: row for row, pair in enumerate(pairs)}

    def row(self, source: int, target: int) -> int | None:
        return self._rows.get((source, target))

    def attachment(self, source: int, target: int) -> float:
        row = self.row(source, target)
        return 0.0 if row is None else float(self.attach[row])

    def ranked_labels(self, source: int, target: int) -> list[tuple[str, float]]:
        """The pair's labels, likeliest first; none for an unscored pair."""
        row = self.row(source, target)
        if row is None:
            return []
        scores = self.label_scores[row]
        return [(self.labels[k], float(scores[k])) for k in np.argsort(-scores, kind="stable")]

    def ranked_parents(self, target: int) -> list[tuple[int, float]]:
        """The EDU's scored parents, likeliest first."""
        rows = np.flatnonzero(self.targets == target)
        rows = rows[np.argsort(-self.attach[rows], kind="stable")]
        return list(zip(self.sources[rows].tolist(), self.attach[rows].tolist(), strict=True))

    def matrix(self) -> NDArray[np.float64]:
        """s_a as a dense matrix, sources by targets."""
        dense = np.zeros((self.size, self.size))
        dense[self.sources, self.targets] = self.attach
        return dense
