"""One dialogue's gold and predicted graphs: the unit of every analysis."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from discviz.analysis.counting import Counting
from discviz.analysis.marks import Marks, Matcher, pair_keys_of
from discviz.analysis.matching import Tally
from discviz.base.arrays import Indices, Mask, distinct, found_in
from discviz.base.progress import Progress, silent
from discviz.decoding import CorpusDecoder
from discviz.decoding.batch_result import BatchResult
from discviz.decoding.result import Result, Status
from discviz.decoding.settings import Settings
from discviz.discourse.caching import Caching
from discviz.discourse.dialogue import Dialogue, Link, game_of
from discviz.discourse.flaws import Flaws
from discviz.discourse.graphs import Graphs
from discviz.discourse.labels import Inventory
from discviz.discourse.scores import ScoreTable
from discviz.structure.distribution import DependencyGraph
from discviz.structure.patterns_columns import EduColumns, link_ends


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
    """A parser's links to EDUs that do not exist, and the EDUs that it left unanswered."""

    @property
    def covered(self) -> bool:
        """Whether the judged lane has links or scores for this dialogue."""
        return self.scores is not None or self.predicted is not None

    @cached_property
    def table(self) -> ScoreTable | None:
        """The scores or, for a layer, a table that is certain of the layer's links."""
        if self.scores or self.predicted is None:
            return self.scores
        return ScoreTable.certain(len(self.dialogue.edus), self.predicted)


class _Shared:
    """What every decoding of the same cases shares: their dialogues, gold and scores."""

    def __init__(self, cases: Iterable[Case]) -> None:
        self.cases = tuple(cases)
        self.dialogues = [case.dialogue for case in self.cases]
        self.ids = [dialogue.id for dialogue in self.dialogues]
        self.flaws = {number: case.flaws for number, case in enumerate(self.cases) if case.flaws}
        self.matchers: dict[Counting, Matcher] = {}
        self.decoders: dict[Inventory, CorpusDecoder] = {}
        self.latest: Cases | None = None

    @cached_property
    def edus(self) -> EduColumns:
        return EduColumns(self.dialogues)

    @cached_property
    def gold(self) -> Graphs:
        sizes = [len(dialogue.edus) for dialogue in self.dialogues]
        return Graphs.of([case.gold for case in self.cases], sizes)

    @cached_property
    def scored(self) -> Indices:
        """The positions of the cases that can be decoded."""
        return np.flatnonzero([case.covered for case in self.cases])


class Cases(Sequence[Case]):
    """A corpus of cases, with its links as columns.

    After a decoding, the `Case` objects are made only if one is read, since that is slow.
    """

    def __init__(self, shared: _Shared, results: BatchResult | None = None) -> None:
        self._shared, self._results = shared, results
        self.dialogues, self.ids, self.flaws = shared.dialogues, shared.ids, shared.flaws
        self._marks: dict[Counting, Marks] = {}

    @classmethod
    def of(cls, cases: Iterable[Case]) -> "Cases":
        return cases if isinstance(cases, Cases) else cls(_Shared(cases))

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, index: Any) -> Any:
        return self._cases[index]

    def __iter__(self) -> Iterator[Case]:
        return iter(self._cases)

    @cached_property
    def _cases(self) -> Sequence[Case]:
        if self._results is None:
            return self._shared.cases
        cases = list(self._shared.cases)
        for number, it in zip(self._shared.scored.tolist(), self._results.each, strict=True):
            case = cases[number]
            cases[number] = Case(
                case.dialogue, case.gold, it.graph, case.table, it.status, case.flaws
            )
        return cases

    @property
    def edus(self) -> EduColumns:
        return self._shared.edus

    @property
    def gold(self) -> Graphs:
        return self._shared.gold

    @cached_property
    def predicted(self) -> Graphs:
        if self._results is None:
            return Graphs.of([case.predicted or () for case in self], self.gold.sizes)
        graphs = self._results.graphs
        dialogues = self._shared.scored[graphs.dialogues]
        return replace(graphs, sizes=self.gold.sizes, dialogues=dialogues)

    @cached_property
    def absent(self) -> Mask:
        """Which cases have no prediction."""
        if self._results is None:
            return np.array([case.predicted is None for case in self], bool)
        absent = np.ones(len(self), bool)
        absent[self._shared.scored] = ~self._results.possible
        return absent

    @property
    def unusual(self) -> list[Result]:
        """The decoder's results that have something to report, such as a time limit."""
        return list(self._results.overrides.values()) if self._results else []

    def marks(self, counting: Counting = "links") -> Marks:
        if counting not in self._marks:
            matchers = self._shared.matchers
            if counting not in matchers:
                matchers[counting] = Matcher(self.gold, counting)
            self._marks[counting] = matchers[counting].marks(
                self.predicted, self.absent, self.flaws
            )
        return self._marks[counting]

    def decoded(self, settings: Settings, inventory: Inventory, progress: Progress) -> "Cases":
        """These cases with their scores decoded. A case without scores gets no prediction."""
        shared = self._shared
        if inventory not in shared.decoders:
            dialogues = [case.dialogue for case in shared.cases if case.table]
            tables = [case.table for case in shared.cases if case.table]
            shared.decoders[inventory] = CorpusDecoder(dialogues, tables, inventory)
        results = shared.decoders[inventory].decode(settings, progress)
        # Most stops of a slider change nothing, and then nothing is counted again.
        if not (shared.latest and shared.latest._results is results):
            shared.latest = Cases(shared, results)
        return shared.latest

    @cached_property
    def games(self) -> Indices:
        """The game of each case, numbered from 0 in the order of the games' names."""
        return np.unique(list(map(game_of, self.dialogues)), return_inverse=True)[1]

    @cached_property
    def gold_pairs(self) -> Indices:
        """The sorted keys of the pairs that gold links, even those that a counting leaves out."""
        return distinct(pair_keys_of(self.gold))

    @cached_property
    def gold_parents(self) -> Indices:
        """The number of gold parents of each EDU of the corpus."""
        count = int(self.gold.sizes.sum())
        return np.bincount(self.gold_pairs // max(count, 1), minlength=count)

    @cached_property
    def gold_ends(self) -> Indices:
        """For each link of `gold`, its entry in `LinkColumns.ends`."""
        ends = [
            link_ends(case.dialogue, origin.relations)
            for case in self
            for origin in case.gold.values()
        ]
        return np.array(ends, np.intp)

    def from_gold(self, bits: Indices, default: int, marks: Marks) -> Indices:
        """Carry bit flags from gold's links over to the marks.

        A mark gets the flags of the gold links on its pair, or else of those into its target.
        `bits` has an entry for each link of `gold`. `default` is for a target without a parent.
        """
        count, pairs = int(self.gold.sizes.sum()), pair_keys_of(self.gold)
        of_pair = np.zeros(len(self.gold_pairs) + 1, np.intp)
        np.bitwise_or.at(of_pair, np.searchsorted(self.gold_pairs, pairs), bits)
        of_target = np.where(self.gold_parents, 0, default)
        np.bitwise_or.at(of_target, pairs // max(count, 1), bits)
        places, in_gold = found_in(self.gold_pairs, marks.pairs)
        return np.where(in_gold, of_pair[places], of_target[marks.numbers[1]])


def decoded(
    cases: Iterable[Case], settings: Settings, inventory: Inventory, progress: Progress = silent
) -> Cases:
    return Cases.of(cases).decoded(settings, inventory, progress)


def total(cases: Iterable[Case], counting: Counting = "links") -> Tally:
    return Cases.of(case for case in cases if case.dialogue.annotated).marks(counting).tally
