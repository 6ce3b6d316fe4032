"""Judging a lane against the reference. Every score, table, list and report starts here."""

from collections import Counter, OrderedDict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from discviz.analysis.case import Case, Cases
from discviz.analysis.judgement import IN_SAMPLE, Judgement
from discviz.analysis.lineup import Lane, Lineup
from discviz.analysis.notes import file_notes, flaw_notes
from discviz.base.errors import DiscvizError
from discviz.base.progress import Progress, silent
from discviz.base.words import counted, some
from discviz.decoding import lifted_notes
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.flaws import flaws_of
from discviz.discourse.labels import Inventory
from discviz.discourse.layers import Layer
from discviz.structure.distribution import Distribution, gold_graph
from discviz.systems.parsing import record_notes
from discviz.systems.scorers import links_of

T = TypeVar("T")
_KEPT = 24
"""How many corpus-wide results are remembered, besides three for each layer."""


class Study:
    """A project's layers, with a cache of the work that moving a slider need not repeat."""

    def __init__(self, *layers: Layer) -> None:
        self.layers: Mapping[str, Layer] = {layer.name: layer for layer in layers}
        self._memory: OrderedDict[Hashable, tuple[object, Any]] = OrderedDict()
        self._latest: tuple[Hashable, Any] = None, None

    def once(self, key: Hashable, inputs: tuple[object, ...], make: Callable[[], T]) -> T:
        """Cache `make()` by `key` and by the identity of each input.

        The cache holds the inputs, so that no other object can take the id of one.
        """
        key = key, *map(id, inputs)
        if key not in self._memory:
            self._memory[key] = inputs, make()
            if len(self._memory) > _KEPT + 3 * len(self.layers):
                self._memory.popitem(last=False)
        self._memory.move_to_end(key)
        value: T = self._memory[key][1]
        return value

    def latest(self, key: Hashable, make: Callable[[], T]) -> T:
        """Cache one result that is too large to keep several of, until `key` or a layer changes."""
        key = key, *self.layers.values()
        if self._latest[0] != key:
            self._latest = key, make()
        value: T = self._latest[1]
        return value

    def reference(self, lineup: Lineup) -> Layer:
        layer = self.layers[lineup.reference]
        return layer if lineup.corrected else layer.as_opened

    def inventory(self, lineup: Lineup) -> Inventory:
        return self.layers[lineup.reference].opened.inventory

    def is_person(self, lane: Lane) -> bool:
        return not (lane.system or self.layers[lane.name].opened.predicted)

    def cases(
        self, lineup: Lineup, dialogues: Sequence[Dialogue], progress: Progress = silent
    ) -> Cases:
        """The judged lane on these dialogues, each against its own links. Pins are ignored."""
        return self._decoded(lineup, self._undecoded(lineup, dialogues, progress), progress)

    def _decoded(self, lineup: Lineup, cases: Cases, progress: Progress) -> Cases:
        if not (system := lineup[lineup.judged].system):
            return cases
        decode = partial(cases.decoded, system.settings, self.inventory(lineup), progress)
        return self.once(system.settings, (cases,), decode)

    def _undecoded(
        self, lineup: Lineup, dialogues: Sequence[Dialogue], progress: Progress
    ) -> Cases:
        """Cases that have the judged layer's links, or the judged system's scores."""
        lane, distribution = lineup[lineup.judged], lineup.distribution
        inventory = self.inventory(lineup)
        gold = self.once(
            ("gold", distribution),
            (dialogues, inventory),
            lambda: [Case(d, gold_graph(d, distribution, inventory), None) for d in dialogues],
        )
        if not (system := lane.system):
            layer = self.layers[lane.name]
            return self.once(
                "layer", (gold, layer), lambda: _layer_cases(gold, layer, distribution)
            )
        scorer = system.scorer(self.layers)

        def score() -> Cases:
            tables = scorer.tables(dialogues, distribution, progress)
            scored = zip(gold, tables, strict=True)
            return Cases.of(Case(case.dialogue, case.gold, None, table) for case, table in scored)

        return self.once("scored", (gold, self.layers.get(system.layer, scorer)), score)

    def cases_of(self, lineup: Lineup, layer: Layer, progress: Progress = silent) -> Cases:
        """`cases` for a whole layer. After an edit, only corrected dialogues are decoded again."""
        opened = self.cases(lineup, layer.opened.dialogues, progress)
        if not (layer.replaced or layer.corrections):
            return opened
        corrected = self.cases(lineup, layer.corrections, progress) if layer.corrections else ()
        return Cases.of(_current(layer, opened, corrected))

    def _source(self, lineup: Lineup) -> Layer | None:
        """The layer that the judged lane shows, or takes its scores from."""
        lane = lineup[lineup.judged]
        return self.layers.get(lane.system.layer if lane.system else lane.name)

    def notes_on_file(self, lineup: Lineup) -> list[str]:
        """How the judged lane was read, if it is a parser's file."""
        if not ((source := self._source(lineup)) and source.opened.predicted):
            return []
        corpora = self.reference(lineup).opened, source.opened
        return self.once("notes", corpora, lambda: file_notes(*corpora))

    def judge(self, lineup: Lineup, progress: Progress = silent) -> Judgement:
        """The judged lane against the reference, with all that qualifies the figures.

        What a parser lacks counts as missed. What a person has not annotated is left out.
        """
        lane, source = lineup[lineup.judged], self._source(lineup)
        reference = self.reference(lineup)
        undecoded = [self._undecoded(lineup, reference.opened.dialogues, progress)]
        if reference.corrections:
            undecoded.append(self._undecoded(lineup, reference.corrections, progress))
        counted_cases, left_out = self.once(
            ("counted", lineup.only, reference.replaced, bool(lane.system), source and source.name),
            tuple(undecoded),
            lambda: self._counted(lineup, *undecoded),
        )
        cases = self._decoded(lineup, counted_cases, progress)
        in_sample = [IN_SAMPLE] if self._in_sample(lane, cases, lineup) else []
        title = f"{reference.name} as {'corrected' if lineup.corrected else 'opened'}"
        return Judgement(
            cases,
            lineup.judged_settings,
            self.inventory(lineup),
            lineup.counting,
            lineup.distribution,
            lane.name,
            title if lineup.only is None else f"{title} (filtered)",
            (*in_sample, *left_out, *self._notes(lineup, cases)),
            layer=None if lane.system else source,
        )

    def _notes(self, lineup: Lineup, cases: Cases) -> Iterator[str]:
        """How the judged lane was read, scored and decoded, where that bears on its figures."""
        system, source = lineup[lineup.judged].system, self._source(lineup)
        yield from self.notes_on_file(lineup)
        yield from flaw_notes(cases, lineup.counting)
        if system:
            yield from system.scorer(self.layers).notes
        statuses = Counter(result.status for result in cases.unusual)
        if count := statuses["impossible"]:
            yield f"{counted(count, 'dialogue')} with no valid graph, counted as missed."
        if count := statuses["limit"]:
            yield f"{counted(count, 'dialogue')} stopped at the time limit."
        for layer in dict.fromkeys([self.layers[lineup.reference], source]):
            if layer and layer.opened.partly_read:
                yield f"{layer.name} was only partly read: the score covers part of it."
        made_for = source.opened.record.get("distribution") if source else None
        if made_for not in (None, lineup.distribution):
            yield f"The predictions were made for the {made_for} distribution."
        if system:
            yield from system.settings.notes
            lifted = (name for result in cases.unusual for name in result.lifted)
            yield from lifted_notes(lifted, system.settings)
        elif source:
            yield from record_notes(source.opened.record)

    def _counted(
        self, lineup: Lineup, opened: Cases, corrected: Iterable[Case] = ()
    ) -> tuple[Cases, list[str]]:
        """The cases that count, and notes on those that are left out or have no prediction."""
        lane, source = lineup[lineup.judged], self._source(lineup)
        cases = _current(self.reference(lineup), opened, corrected)
        if lineup.only is not None:
            cases = [case for case in cases if not lineup.only.isdisjoint(case.dialogue.covers)]
        annotated = [case for case in cases if case.dialogue.annotated]
        person, notes = self.is_person(lane), []
        if unannotated := len(cases) - len(annotated):
            notes.append(f"{counted(unannotated, 'unannotated dialogue')} left out.")
        lacking = [case.dialogue.id for case in annotated if not case.covered]
        if lacking and source:
            fate = "left out" if person else "counted as missed"
            what = "not annotated in" if person else "not found in"
            if lane.system:
                what = "without scores in"
            count = counted(len(lacking), "dialogue")
            notes.append(f"{count} {what} {source.name}, {fate}: {some(lacking)}.")
        return Cases.of(case for case in annotated if case.covered or not person), notes

    def judge_or_refuse(self, lineup: Lineup, progress: Progress = silent) -> Judgement:
        """As `judge`, but it raises an error if gold has no link to score against."""
        run = self.judge(lineup, progress)
        if not len(run.cases.gold.sources):
            words = f"{run.reference} has no confirmed relation to score {run.judged} against."
            if not lineup.corrected and self.layers[lineup.reference].corrections:
                words += " To use your annotation, tick Score against corrections in Lanes."
            raise DiscvizError(words)
        return run

    def _in_sample(self, lane: Lane, cases: Cases, lineup: Lineup) -> bool:
        if not (system := lane.system):
            return bool(self.layers[lane.name].opened.record.get("in_sample"))
        scorer, dialogues = system.scorer(self.layers), cases.dialogues
        # Recognising every dialogue of an unknown corpus is too slow for each move of a slider.
        asked = replace(system, settings=system.start or system.settings, start=None)
        return system.hand_tuned or self.once(
            (asked, system.settings.decoder, lineup.only, len(cases)),
            (self.layers[lineup.reference].opened,),
            lambda: system.in_sample(scorer, dialogues),
        )


def _current(layer: Layer, opened: Iterable[Case], corrected: Iterable[Case]) -> list[Case]:
    """The cases of a layer's corrections, in place of those of the dialogues that they replace."""
    return [*(case for case in opened if case.dialogue.id not in layer.replaced), *corrected]


def _layer_cases(gold: Sequence[Case], layer: Layer, distribution: Distribution) -> Cases:
    """The cases with the layer's links as their predictions."""
    cases = []
    for case in gold:
        links = links_of(layer, case.dialogue, distribution)
        flaws = flaws_of(layer.covering(case.dialogue.covers), case.dialogue)
        cases.append(Case(case.dialogue, case.gold, links, flaws=flaws if any(flaws) else None))
    return Cases.of(cases)
