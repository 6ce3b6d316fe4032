"""Dialogues decoded under one choice of settings, ready to be decoded under another."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from discviz.analysis.case import Case
from discviz.analysis.matching import Counting
from discviz.analysis.tables import Hit, hits_of
from discviz.decoding import decode
from discviz.decoding.settings import SPEC_BY_NAME, Settings
from discviz.model.labels import Inventory
from discviz.progress import Progress, silent, stopped, tracked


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
        cases: list[Case] = []
        for case in tracked(self.cases, progress):
            assert case.scores is not None
            cancelled = partial(stopped, progress, len(cases), len(self.cases))
            result = decode(
                case.dialogue, case.scores, settings, self.inventory, cancelled=cancelled
            )
            links = None if result.status == "impossible" else result.links
            cases.append(Case(case.dialogue, case.gold, links, case.scores))
        return replace(self, cases=cases, settings=settings)


def titled(settings: Settings, name: str) -> str:
    """A constraint that is on, as the decoder panel calls it: `Single root`, `Window: 5`."""
    value = settings.text(name).partition("=")[2]
    return f"{SPEC_BY_NAME[name].title}: {value}".removesuffix(": on")


def part(progress: Progress, index: int, parts: int) -> Progress:
    """The progress of one of several equal parts, as that of the whole."""
    return lambda done, total: progress(100 * index + 100 * done // (total or 1), 100 * parts)
