"""One dialogue's gold and predicted graphs: the unit of every analysis."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from discviz.analysis.counting import Counting
from discviz.analysis.matching import ROOT, Mark, Tally, match, tally
from discviz.base.progress import Progress, silent
from discviz.decoding import decode_many
from discviz.decoding.result import Status
from discviz.decoding.settings import Settings
from discviz.discourse.dialogue import Dialogue, Link
from discviz.discourse.flaws import Flaws
from discviz.discourse.labels import Inventory
from discviz.discourse.scores import ScoreTable
from discviz.structure.distribution import DependencyGraph


@dataclass(frozen=True, eq=False)
class Case:
    """A dialogue with its gold graph, and what was predicted for it."""

    dialogue: Dialogue
    gold: DependencyGraph
    predicted: tuple[Link, ...] | None
    """None where there is no prediction. Unlike an empty graph, that earns no root link."""
    scores: ScoreTable | None = None
    """The scores that were decoded, where they are known."""
    status: Status | None = None
    flaws: Flaws | None = None
    """What a parser's file has besides links between these EDUs."""
    lifted: tuple[str, ...] = ()
    """The constraints that gave way to a rule."""

    def marks(self, counting: Counting = "links") -> tuple[Mark, ...]:
        """None for an unannotated dialogue, which no score counts."""
        if not self.dialogue.annotated:
            return ()
        size = len(self.dialogue.edus)
        if self.predicted is None:
            wanted = match(self.gold, self.gold, size, counting)
            return tuple(mark._replace(predicted=None) for mark in wanted)
        marks = match(self.gold, self.predicted, size, counting)
        return with_flaws(marks, self.flaws) if self.flaws else marks


def with_flaws(marks: Iterable[Mark], flaws: Flaws) -> tuple[Mark, ...]:
    """Invented links are spurious, and an EDU that the parser gave no answer for is no root."""
    kept = [Mark(*link[:2], None, link.label, repeat) for link, repeat in flaws.invented]
    for mark in marks:
        if mark.source != ROOT or mark.target not in flaws.not_roots:
            kept.append(mark)
        elif mark.gold is not None:
            kept.append(mark._replace(predicted=None))
    return tuple(sorted(kept, key=lambda mark: mark.target))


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
        return replace(case, predicted=result.graph, status=result.status, lifted=result.lifted)

    return [predicted(case) if case.scores else case for case in cases]


def total(cases: Iterable[Case], counting: Counting = "links") -> Tally:
    return tally((mark for case in cases for mark in case.marks(counting)), counting)
