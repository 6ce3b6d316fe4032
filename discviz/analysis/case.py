"""One dialogue's gold and predicted graphs: the unit of every analysis."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from discviz.analysis.counting import Counting, convention
from discviz.analysis.matching import ROOT, Counts, Mark, Sums, Tally, match, sums, tally
from discviz.base.progress import Progress, silent
from discviz.decoding import decode_many
from discviz.decoding.result import Status
from discviz.decoding.settings import Settings
from discviz.discourse.caching import Caching
from discviz.discourse.dialogue import Dialogue, Link
from discviz.discourse.flaws import Flaws
from discviz.discourse.labels import Inventory
from discviz.discourse.scores import ScoreTable
from discviz.structure.distribution import DependencyGraph


@dataclass(frozen=True, eq=False)
class Case(Caching):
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

    @property
    def covered(self) -> bool:
        """Whether the judged lane has this dialogue at all."""
        return self.scores is not None or self.predicted is not None

    @cached_property
    def table(self) -> ScoreTable | None:
        """Its scores or, for a layer's links, certain ones. Few analyses read those."""
        if self.scores or self.predicted is None:
            return self.scores
        return ScoreTable.certain(len(self.dialogue.edus), self.predicted)

    @cached_property
    def _counts(self) -> dict[Counting, Sums]:
        return {}

    def sums(self, counting: Counting) -> Sums:
        """Kept, since most cases stay as they are from one setting to the next."""
        if counting not in self._counts:
            self._counts[counting] = sums(self.marks(counting))
        return self._counts[counting]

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
    dialogues = [case.dialogue for case in cases if case.table]
    tables = [case.table for case in cases if case.table]
    results = iter(decode_many(dialogues, tables, settings, inventory, progress))
    progress(len(tables), len(tables))

    def predicted(case: Case) -> Case:
        result = next(results)
        if (result.graph, result.status, result.lifted) == (
            case.predicted,
            case.status,
            case.lifted,
        ):
            return case
        return Case(
            case.dialogue,
            case.gold,
            result.graph,
            case.table,
            result.status,
            case.flaws,
            result.lifted,
        )

    return [predicted(case) if case.table else case for case in cases]


def total(cases: Iterable[Case], counting: Counting = "links") -> Tally:
    if convention(counting).average == "micro":
        found = [
            sum(column) for column in zip(*(case.sums(counting) for case in cases), strict=True)
        ]
        return Tally(Counts(*found[:3]), Counts(*found[3:]))
    return tally((mark for case in cases for mark in case.marks(counting)), counting)
