"""Slices: the marks whose links match a pattern.

A gold link is in the slice if it matches, and so is a predicted link, each by its own label. Recall
is then over the gold links that match, and precision over the predicted ones.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from discviz.analysis.case import Cases
from discviz.analysis.marks import NONE, Marks, Matcher, concatenated
from discviz.analysis.matching import ROOT
from discviz.analysis.tables import Listing
from discviz.base.arrays import Indices, Mask
from discviz.discourse.graphs import Graphs
from discviz.discourse.labels import Inventory
from discviz.structure.patterns import Pattern
from discviz.structure.patterns_columns import NO_CDU, LinkColumns

_HALF_OUTSIDE = "A mislabelled link with only one label in the slice counts as missed or spurious."


def marked_links(
    cases: Cases, marks: Marks, labels: Indices, inventory: Inventory, with_cdus: bool
) -> LinkColumns:
    """A link for each mark, to test patterns on. `labels` are the marks' `gold` or `predicted`.

    Parents are counted in gold for either side. Otherwise a right link could be in a slice as a
    gold link but not as a predicted one, and count as missed.
    """
    sources = np.where(marks.between_edus, marks.sources, ROOT)
    graphs = Graphs(marks.sizes, marks.dialogues, sources, marks.targets, labels, marks.names)
    ends = cases.from_gold(cases.gold_ends, NO_CDU, marks) if with_cdus else NO_CDU
    parents = cases.gold_parents[marks.numbers]
    return LinkColumns(cases.edus, graphs, inventory, ends, given_parents=parents)


@dataclass(frozen=True, eq=False)
class Slice:
    """The part of some marks that a pattern picks."""

    cases: Cases
    marks: Marks
    """All the marks of `cases`."""
    pattern: Pattern
    inventory: Inventory

    @cached_property
    def _left_out(self) -> Mask:
        """The marks that the pattern cannot test.

        A root link has nothing to test, and a link to an invented EDU has only its label.
        """
        marks, pattern = self.marks, self.pattern
        if pattern.reads_edus or pattern.reads_cdus or pattern.reads_graph:
            return ~marks.between_edus
        roots: Mask = marks.sources == ROOT
        return roots

    @cached_property
    def _sides(self) -> tuple[Mask, Mask]:
        """Which marks have their gold link in the slice, and which their predicted one."""
        cases, marks, pattern = self.cases, self.marks, self.pattern
        if len(pattern.steps) > 1:
            links = LinkColumns(cases.edus, cases.gold, self.inventory, cases.gold_ends)
            masks = [cases.from_gold(pattern.mask(links).astype(np.intp), 0, marks) > 0] * 2
        else:
            masks = [
                pattern.mask(marked_links(cases, marks, labels, self.inventory, pattern.reads_cdus))
                for labels in (marks.gold, marks.predicted)
            ]
        gold, predicted = (mask & ~self._left_out for mask in masks)
        return gold & (marks.gold != NONE), predicted & (marks.predicted != NONE)

    @cached_property
    def whole(self) -> Listing:
        """The marks whose gold or predicted link is in the slice, with both their labels."""
        gold, predicted = self._sides
        return Listing(self.marks[gold | predicted], self.cases.ids)

    @cached_property
    def counted(self) -> Listing:
        """`whole`, matched again without the links whose labels are outside the slice."""
        if not self.pattern.reads_labels or len(self.pattern.steps) > 1:
            return self.whole
        marks, (gold, predicted) = self.marks, self._sides
        real = marks[predicted & marks.between_edus]
        invented = marks[predicted & ~marks.between_edus]
        again = Matcher(marks[gold].graphs("gold")).marks(real.graphs("predicted"))
        kept = concatenated([invented, again])
        outside = defaultdict(list)
        for words, labels, inside in (
            ("gold has", marks.gold, gold),
            ("predicted as", marks.predicted, predicted),
        ):
            notes = [f"{words} {self.inventory.short(name)}" for name in marks.names]
            lost = (gold | predicted) & ~inside & (labels != NONE)
            for pair, label in zip(marks.pairs[lost].tolist(), labels[lost].tolist(), strict=True):
                outside[pair].append(notes[label])
        return Listing(kept, self.cases.ids, {at: ", ".join(outside[at]) for at in outside})

    def caveats(self) -> Iterator[str]:
        """What a reader must know of the slice's figures."""
        pattern, sources = self.pattern, self.marks.sources[self._left_out]
        gold, _ = self._sides
        if not gold.any():
            yield "No gold link matches, so every score is 0."
        if len(pattern.steps) > 1:
            yield "Chains are gold's; a spurious link goes with the gold links into its target."
        elif pattern.reads_labels:
            yield _HALF_OUTSIDE
        if len(pattern.steps) == 1 and pattern.reads_graph:
            yield "Parents are counted in gold."
        if pattern.reads_cdus:
            yield "CDUs are gold's; a spurious link goes with the gold links into its target."
        if (sources == ROOT).any():
            yield "Root links are left out of a slice."
        if (sources != ROOT).any():
            yield "Links to an EDU that does not exist are left out of this slice."
