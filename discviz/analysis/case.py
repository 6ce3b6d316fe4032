"""One dialogue's gold and predicted graphs: the unit of every analysis."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from discviz.analysis.matching import Counting, Mark, Tally, match, tally
from discviz.base.progress import Progress, silent
from discviz.decoding import decode_many
from discviz.decoding.result import Status
from discviz.decoding.settings import Settings
from discviz.discourse.dialogue import Dialogue, Link
from discviz.discourse.labels import Inventory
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
    status: Status | None = None

    def marks(self, counting: Counting = "links") -> tuple[Mark, ...]:
        """None for an unannotated dialogue, which no score counts."""
        if not self.dialogue.annotated:
            return ()
        size = len(self.dialogue.edus)
        if self.predicted is None:
            wanted = match(self.gold, self.gold, size, counting)
            return tuple(mark._replace(predicted=None) for mark in wanted)
        return match(self.gold, self.predicted, size, counting)


def decoded(
    cases: Sequence[Case], settings: Settings, inventory: Inventory, progress: Progress = silent
) -> list[Case]:
    """The cases with their scores decoded. One with no scores has no prediction."""
    dialogues = [case.dialogue for case in cases if case.scores]
    tables = [case.scores for case in cases if case.scores]
    results = iter(decode_many(dialogues, tables, settings, inventory, progress))
    progress(len(tables), len(tables))

    def predicted(case: Case) -> Case:
        result = next(results)
        return Case(case.dialogue, case.gold, result.graph, case.scores, result.status)

    return [predicted(case) if case.scores else case for case in cases]


def total(cases: Iterable[Case], counting: Counting = "links") -> Tally:
    return tally(mark for case in cases for mark in case.marks(counting))
