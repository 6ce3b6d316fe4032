"""Whether a parser's wrong links gather where a pattern holds.

Poor precision does not show that. Errors that are scattered at random also make the predictions
mostly wrong wherever gold has few links, as for answers to an EDU that is no question.
"""

from functools import cached_property

import numpy as np

from discviz.analysis.judgement import Judgement
from discviz.analysis.marks import NONE, RIGHT, pair_keys_of
from discviz.analysis.weak_spots.search import Observed
from discviz.base.arrays import Indices, Mask, among, distinct, owners_of, starts_of
from discviz.discourse.graphs import Graphs
from discviz.structure.patterns import Pattern
from discviz.structure.patterns_columns import LinkColumns

_DISTANCES = np.array([-2, -1, *range(1, 11)])
_POSITIONS = (1, 2, 3, 4, 6, 10, 20)
_LEAST_RATIO = 1.5


class NearPairs:
    """Every pair of nearby EDUs, each an opportunity to predict a wrong link."""

    def __init__(self, run: Judgement) -> None:
        self._run, self._marks = run, run.all_marks
        sizes = self._marks.sizes * ~run.cases.absent
        dialogues = owners_of(sizes)
        targets = np.arange(len(dialogues)) - starts_of(sizes)[dialogues]
        sources = targets[:, None] - _DISTANCES
        edus, self._distances = np.nonzero((sources >= 0) & (sources < sizes[dialogues, None]))
        ends = sources[edus, self._distances], targets[edus]
        graphs = Graphs(self._marks.sizes, dialogues[edus], *ends, np.zeros_like(edus), ("",))
        self._links = LinkColumns(run.cases.edus, graphs, run.inventory)
        self._pairs = pair_keys_of(graphs)

    @cached_property
    def _strata(self) -> Indices:
        """Each pair's stratum: by distance, the target's position, and gold's label into it."""
        gold = self._marks[(self._marks.gold != NONE) & self._marks.between_edus]
        into = np.full(int(gold.sizes.sum()), NONE)
        into[gold.numbers[1]] = gold.gold
        labels = into[self._links.numbers[1]]
        # Pairs that gold links, and targets with several parents, each have strata of their own.
        linked = among(self._pairs, distinct(gold.pairs))
        several = self._run.cases.gold_parents[self._links.numbers[1]] > 1
        positions = np.searchsorted(_POSITIONS, self._links.graphs.targets)
        columns = self._distances, positions, labels - NONE, linked, several
        shape = len(_DISTANCES), len(_POSITIONS) + 1, len(gold.names) + 1, 2, 2
        return np.ravel_multi_index(columns, shape)

    def score(self, pattern: Pattern, unseen: Mask) -> float:
        """How strongly wrong links gather on the pattern's pairs, in the `unseen` dialogues.

        Only the links whose label the pattern allows are counted.
        """
        marks, dialogues = self._marks, self._links.graphs.dialogues
        allowed = [pattern.allows(name, self._run.inventory) for name in marks.names]
        wrong = np.array([*allowed, False])[marks.predicted] & (marks.verdicts != RIGHT)
        values = among(self._pairs, distinct(marks.pairs[wrong])).astype(float)
        observed = Observed(values, self._strata, dialogues)
        terms = (term for term in pattern.terms if not Pattern.of([term]).reads_labels)
        inside = Pattern.of(terms).mask(self._links) & unseen[dialogues]
        gathers = values[inside].sum() >= _LEAST_RATIO * observed.expected[inside].sum()
        return observed.score(inside, unseen[dialogues]) if gathers else 0.0
