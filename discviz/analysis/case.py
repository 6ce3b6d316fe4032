"""One dialogue's gold and predicted graphs: the unit of every analysis."""

from dataclasses import dataclass

from discviz.analysis.matching import Counting, Mark, match
from discviz.model.dialogue import Dialogue, Link
from discviz.model.scores import ScoreTable
from discviz.structure.distribution import DependencyGraph


@dataclass(frozen=True, eq=False)
class Case:
    dialogue: Dialogue
    gold: DependencyGraph
    predicted: tuple[Link, ...]
    scores: ScoreTable | None = None
    """The scores that were decoded, where they are known."""

    def marks(self, counting: Counting = "links") -> tuple[Mark, ...]:
        """None for an unannotated dialogue, which no score counts."""
        if not self.dialogue.annotated:
            return ()
        return match(self.gold, self.predicted, len(self.dialogue.edus), counting)
