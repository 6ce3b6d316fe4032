"""Dialogues decoded under one choice of settings, ready to be decoded under another."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from discviz.analysis.case import Case
from discviz.analysis.matching import Counting
from discviz.analysis.tables import Hit, hits_of
from discviz.base.progress import Progress, silent
from discviz.decoding import decode_many
from discviz.decoding.settings import SPEC_BY_NAME, Settings
from discviz.discourse.labels import Inventory


@dataclass(frozen=True, eq=False)
class Run:
    cases: Sequence[Case]
    """Annotated dialogues, with their scores if they are to be decoded again."""
    settings: Settings
    inventory: Inventory
    counting: Counting = "links"

    @cached_property
    def hits(self) -> list[Hit]:
        return hits_of(self.cases, self.counting)

    def under(self, settings: Settings, progress: Progress = silent) -> "Run":
        """The same scores, decoded with other settings."""
        if settings == self.settings:
            return self
        dialogues = [case.dialogue for case in self.cases]
        tables = [case.scores for case in self.cases if case.scores]
        results = decode_many(dialogues, tables, settings, self.inventory, progress)
        progress(len(results), len(results))
        cases = [
            Case(case.dialogue, case.gold, result.graph, case.scores)
            for case, result in zip(self.cases, results, strict=True)
        ]
        return replace(self, cases=cases, settings=settings)


def titled(settings: Settings, name: str) -> str:
    """A constraint that is on, as the decoder panel calls it: `Single root`, `Window: 5`."""
    return f"{SPEC_BY_NAME[name].title}: {settings.shown(name)}".removesuffix(": on")


def part(progress: Progress, index: int, parts: int) -> Progress:
    """The progress of one of several equal parts, as that of the whole."""
    return lambda done, total: progress(100 * index + 100 * done // (total or 1), 100 * parts)
