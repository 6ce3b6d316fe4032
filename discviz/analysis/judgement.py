"""One lane against the reference, ready to be counted, or decoded under other settings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from discviz.analysis.case import Cases
from discviz.analysis.counting import Counting, convention
from discviz.analysis.marks import Marks
from discviz.analysis.slicing import Slice
from discviz.analysis.tables import Hit, Listing
from discviz.base.progress import Progress, silent
from discviz.base.words import counted
from discviz.decoding.settings import Settings, spec_of
from discviz.discourse.labels import Inventory
from discviz.discourse.layers import Layer
from discviz.structure.distribution import Distribution
from discviz.structure.patterns import Pattern

IN_SAMPLE = "In-sample: the settings were chosen on these dialogues, so the score is optimistic."


@dataclass(frozen=True, eq=False)
class Judgement:
    """One lane's cases, and all that is needed to count them and to caption the figures."""

    cases: Cases
    """Annotated dialogues, with their scores if they are to be decoded again."""
    settings: Settings
    inventory: Inventory
    counting: Counting = "links"
    distribution: Distribution = "head"
    judged: str = ""
    reference: str = ""
    notes: tuple[str, ...] = ()
    """Sentences that qualify the figures, such as which dialogues were left out."""
    where: Pattern | None = None
    """The pattern of the slice that `marks` cover. It takes nothing out of `cases`."""
    layer: Layer | None = None
    """The judged layer, for scoring its CDUs. None if a system is judged."""

    @property
    def in_sample(self) -> bool:
        return IN_SAMPLE in self.notes

    @property
    def basis(self) -> list[str]:
        """The sentences that go with every figure: its scope, and then the notes."""
        return [*self.scope(self.judged), *self.notes]

    def scope(self, judged: str) -> list[str]:
        """What was counted, and how."""
        sentence = (
            f"{judged}: {counted(len(self.cases), 'dialogue')} against {self.reference}; "
            f"{self.distribution} distribution, {convention(self.counting).description}."
        )
        if not self._slice:
            return [sentence]
        return [f"{sentence} Only links where {self.where}.", *self._slice.caveats()]

    @property
    def basis_for_tuning(self) -> list[str]:
        """`basis` as it is worded for tuning that starts from this run's settings."""
        start = "The starting settings were chosen on these games, which favours them."
        return [start if note == IN_SAMPLE else note for note in self.basis]

    @property
    def all_marks(self) -> Marks:
        """The marks inside and outside the slice."""
        return self.cases.marks(self.counting)

    @cached_property
    def _slice(self) -> Slice | None:
        return Slice(self.cases, self.all_marks, self.where, self.inventory) if self.where else None

    @cached_property
    def listing(self) -> Listing:
        return self._slice.counted if self._slice else Listing(self.all_marks, self.cases.ids)

    @property
    def whole_listing(self) -> Listing:
        """As `listing`, but a mislabelled link keeps both labels if one is outside the slice."""
        return self._slice.whole if self._slice else self.listing

    @property
    def marks(self) -> Marks:
        """The marks in the slice, which every score counts."""
        return self.listing.marks

    @property
    def hits(self) -> Sequence[Hit]:
        return self.listing.hits(verdicts=None)

    def sliced(self, pattern: Pattern | None) -> "Judgement":
        """Only the gold and the predicted links that match, in place of any earlier slice."""
        if pattern:
            graphs = (graph for case in self.cases for graph in (case.gold, case.predicted or ()))
            pattern.check(self.inventory, (link.label for graph in graphs for link in graph))
            pattern.check_names(self.cases.dialogues)
        return self if pattern == self.where else replace(self, where=pattern)

    def decoded_with(self, settings: Settings, progress: Progress = silent) -> "Judgement":
        """The same scores, decoded with other settings."""
        if settings == self.settings:
            return self
        cases = self.cases.decoded(settings, self.inventory, progress)
        return replace(self, cases=cases, settings=settings)


def constraint_title(settings: Settings, name: str) -> str:
    """A constraint that is on, as the decoder panel calls it: `Single root`, `Window: 5`."""
    return f"{spec_of(name).title}: {settings.shown(name)}".removesuffix(": on")
