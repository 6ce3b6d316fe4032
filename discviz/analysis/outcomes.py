"""Which links one system gets right and another does not.

A system with several seeds finds a link, or gets it right, if more than half of its seeds do.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from discviz.analysis.marks import MISLABELLED, NONE, RIGHT, concatenated
from discviz.analysis.tables import Hit, Listing
from discviz.base.arrays import Indices, Mask, among


@dataclass(frozen=True, eq=False)
class LinkSet:
    """A set of pairs or of labelled links, each with a mark that stands for it."""

    keys: Indices
    """Sorted, and each once."""
    rows: Indices
    """For each key, the row of its mark in `listing`."""
    listing: Listing

    def __len__(self) -> int:
        return len(self.keys)

    def __and__(self, other: "LinkSet") -> "LinkSet":
        return self.where(among(self.keys, other.keys))

    def __sub__(self, other: "LinkSet") -> "LinkSet":
        return self.where(~among(self.keys, other.keys))

    def where(self, flags: Mask) -> "LinkSet":
        return LinkSet(self.keys[flags], self.rows[flags], self.listing)

    def hits(self, note: str = "") -> list[Hit]:
        own = replace(self.listing, marks=self.listing.marks[self.rows])
        return [hit._replace(note=note) for hit in own.hits(verdicts=None)]


class Outcome:
    """One system's right and wrong links, as sets that can be compared with other systems'."""

    def __init__(self, seeds: Sequence[Listing], labels: Sequence[str]) -> None:
        """All systems that are to be compared need the same `labels`."""
        marks = concatenated([seed.marks for seed in seeds]).with_names(labels)
        listing, links = Listing(marks, seeds[0].ids), marks.pairs * len(labels) + marks.gold

        def chosen(keys: Indices, flags: Mask, votes: float = 0) -> LinkSet:
            """The keys of the flagged marks, if more than `votes` seeds have them."""
            rows = np.flatnonzero(flags)
            keys, firsts, counts = np.unique(keys[rows], return_index=True, return_counts=True)
            return LinkSet(keys, rows[firsts], listing).where(counts > votes)

        in_gold, predicted, half = marks.gold != NONE, marks.predicted != NONE, len(seeds) / 2
        pairs, first = marks.pairs, ~marks.repeat
        self.found = chosen(pairs, first & in_gold & predicted, half)
        """The gold pairs that the system links, whatever the label."""
        self.right = chosen(links, marks.verdicts == RIGHT, half)
        """The gold links that the system predicts with their label."""
        self._missed = chosen(pairs, first & ~predicted) - self.found
        self._spurious = chosen(pairs, first & ~in_gold, half)
        lacks_label = (marks.verdicts == MISLABELLED) | (marks.repeat & ~predicted)
        self._mislabelled = chosen(links, lacks_label & among(pairs, self.found.keys)) - self.right

    def links_wrong_unlike(self, other: "Outcome") -> list[LinkSet]:
        """The missed links and the spurious links that the other system does not have wrong."""
        return [self._missed - other._missed, self._spurious - other._spurious]

    def labels_wrong_unlike(self, other: "Outcome") -> list[LinkSet]:
        """The mislabelled links that the other system has right."""
        return [self._mislabelled & other.right]


def changes(before: Outcome, after: Outcome) -> dict[tuple[str, str], list[LinkSet]]:
    """The links that changed, by measure and `fixed` or `broken`, each with the wrong mark."""
    return {
        ("link", "fixed"): before.links_wrong_unlike(after),
        ("link", "broken"): after.links_wrong_unlike(before),
        ("labelled", "fixed"): before.labels_wrong_unlike(after),
        ("labelled", "broken"): after.labels_wrong_unlike(before),
    }
