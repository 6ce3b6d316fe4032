"""Which links one system gets right and another does not.

A system with several seeds finds a link, or gets it right, if more than half of its seeds do.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from discviz.analysis.marks import MISLABELLED, NONE, RIGHT, merged
from discviz.analysis.tables import Hit, Listing
from discviz.base.arrays import Indices, Mask, among


@dataclass(frozen=True, eq=False)
class Links:
    """A set of pairs or of labelled links, each with a mark that stands for it."""

    keys: Indices
    """In order."""
    rows: Indices
    listing: Listing

    def __len__(self) -> int:
        return len(self.keys)

    def __and__(self, other: "Links") -> "Links":
        return self.where(among(self.keys, other.keys))

    def __sub__(self, other: "Links") -> "Links":
        return self.where(~among(self.keys, other.keys))

    def where(self, flags: Mask) -> "Links":
        return Links(self.keys[flags], self.rows[flags], self.listing)

    def hits(self, note: str = "") -> list[Hit]:
        own = replace(self.listing, marks=self.listing.marks[self.rows])
        return [hit._replace(note=note) for hit in own.hits(verdicts=None)]


class Outcome:
    """One system's marks, sorted once so that it can be set beside many others."""

    def __init__(self, seeds: Sequence[Listing], labels: Sequence[str]) -> None:
        """All systems that are to be compared need the same `labels`."""
        marks = merged([seed.marks for seed in seeds]).with_names(labels)
        listing, links = Listing(marks, seeds[0].ids), marks.pairs * len(labels) + marks.gold

        def chosen(keys: Indices, flags: Mask, votes: float = 0) -> Links:
            """The flagged ones that more than so many seeds have."""
            rows = np.flatnonzero(flags)
            keys, firsts, counts = np.unique(keys[rows], return_index=True, return_counts=True)
            return Links(keys, rows[firsts], listing).where(counts > votes)

        in_gold, predicted, half = marks.gold != NONE, marks.predicted != NONE, len(seeds) / 2
        pairs, first = marks.pairs, ~marks.repeat
        self.found = chosen(pairs, first & in_gold & predicted, half)
        """The gold pairs that it links, whatever the label."""
        self.right = chosen(links, marks.verdicts == RIGHT, half)
        self._missed = chosen(pairs, first & ~predicted) - self.found
        self._spurious = chosen(pairs, first & ~in_gold, half)
        lacks_label = (marks.verdicts == MISLABELLED) | (marks.repeat & ~predicted)
        self._mislabelled = chosen(links, lacks_label & among(pairs, self.found.keys)) - self.right

    def links_wrong_unlike(self, other: "Outcome") -> list[Links]:
        """The missed and the spurious links that the other does not have."""
        return [self._missed - other._missed, self._spurious - other._spurious]

    def labels_wrong_unlike(self, other: "Outcome") -> list[Links]:
        """On links that both find."""
        return [self._mislabelled & other.right]


def changes(before: Outcome, after: Outcome) -> dict[tuple[str, str], list[Links]]:
    """By measure, and by `fixed` or `broken`. Each mark is of the side that is wrong."""
    return {
        ("link", "fixed"): before.links_wrong_unlike(after),
        ("link", "broken"): after.links_wrong_unlike(before),
        ("labelled", "fixed"): before.labels_wrong_unlike(after),
        ("labelled", "broken"): after.labels_wrong_unlike(before),
    }
