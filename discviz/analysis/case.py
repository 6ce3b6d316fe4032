"""One dialogue's gold and predicted graphs: the unit of every analysis."""

from collections.abc import Iterable
from dataclasses import dataclass

from discviz.analysis.matching import Counting, Mark, Tally, match, tally
from discviz.discourse.dialogue import Dialogue, Link
from discviz.discourse.scores import ScoreTable
from discviz.structure.distribution import DependencyGraph


@dataclass(frozen=True, eq=False)
class Case:
    dialogue: Dialogue
    gold: DependencyGraph
    predicted: tuple[Link, ...] | None
    """None where there is no prediction. Unlike an empty graph, that earns no root link."""
    scores: ScoreTable | None = None
    """The scores that were decoded, where they are known."""

    def marks(self, counting: Counting = "links") -> tuple[Mark, ...]:
        """None for an unannotated dialogue, which no score counts."""
        if not self.dialogue.annotated:
            return ()
        size = len(self.dialogue.edus)
        if self.predicted is None:
            wanted = match(self.gold, self.gold, size, counting)
            return tuple(mark._replace(predicted=None) for mark in wanted)
        return match(self.gold, self.predicted, size, counting)


def total(cases: Iterable[Case], counting: Counting = "links") -> Tally:
    return tally(mark for case in cases for mark in case.marks(counting))
