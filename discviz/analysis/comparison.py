"""Any number of systems against one gold, each with any number of seeds."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from statistics import fmean, stdev
from typing import Any, Literal, NamedTuple

import numpy as np

from discviz.analysis.case import Cases
from discviz.analysis.cdus import cdu_counts
from discviz.analysis.judgement import Judgement
from discviz.analysis.matching import Counts
from discviz.analysis.outcomes import LinkSet, Outcome, changes
from discviz.analysis.significance import (
    LEVEL,
    MEASURES,
    SHUFFLES,
    Difference,
    SystemCounts,
    differences,
    holm,
    permutation_test,
)
from discviz.base.errors import DiscvizError
from discviz.base.words import counted, some
from discviz.structure.patterns import Pattern

Test = Literal["t", "permutation"]
_FEW_GAMES = 4


class Mean(NamedTuple):
    """The mean of a figure over seeds."""

    value: float
    deviation: float | None
    """The sample standard deviation; None for one seed."""

    @classmethod
    def of(cls, values: Sequence[float]) -> "Mean":
        return cls(fmean(values), stdev(values) if len(values) > 1 else None)


@dataclass(frozen=True, eq=False)
class ComparedSystem:
    """One of the compared systems, judged once for each seed."""

    name: str
    seeds: Sequence[Judgement]

    @property
    def in_sample(self) -> bool:
        return any(seed.in_sample for seed in self.seeds)

    @cached_property
    def decoded(self) -> list[Judgement]:
        """The seeds whose links were decoded from scores. The others came with their links."""
        return [seed for seed in self.seeds if any(case.status for case in seed.cases)]

    @property
    def settings(self) -> str | None:
        """The settings that the seeds were decoded with, in words. None if none was decoded."""
        return " or ".join(dict.fromkeys(it.settings.describe() for it in self.decoded)) or None

    @property
    def title(self) -> str:
        return f"{self.name} (in-sample)" if self.in_sample else self.name

    def counts(self, measure: str) -> list[Counts]:
        """The counts of each seed."""
        return [getattr(seed.marks.tally, measure) for seed in self.seeds]

    @cached_property
    def cdus(self) -> list[Counts]:
        return cdu_counts(self.seeds)

    def label_counts(self, label: str) -> list[Counts]:
        return [seed.marks.by_label.get(label, Counts()) for seed in self.seeds]


def mean(seeds: Sequence[Counts], ratio: str = "f1") -> Mean:
    return Mean.of([counts.ratios[ratio] for counts in seeds])


class SystemPair(NamedTuple):
    """Two systems. Each gain is that of `b` over `a`."""

    a: ComparedSystem
    b: ComparedSystem
    differences: dict[str, Difference]
    """By measure, with raw p-values."""
    p: dict[str, float | None]
    """By measure, with Holm's correction over all pairs."""

    def verdict(self, measure: str) -> str | None:
        """Whether the two differ, in words. The test cannot allow for in-sample tuning."""
        if (p := self.p[measure]) is None:
            return None
        winner = self.b if self.differences[measure].gain > 0 else self.a
        if p >= LEVEL:
            return "no"
        return "yes, but in-sample" if winner.in_sample else "yes"


@dataclass(frozen=True, eq=False)
class Comparison:
    """Several systems, with every seed judged on the same dialogues."""

    systems: Sequence[ComparedSystem]
    subject: ComparedSystem
    """The system that the others are set against, where a table has no room for all pairs."""
    notes: Sequence[str]
    test: Test = "t"

    @property
    def _run(self) -> Judgement:
        """Any one seed, for what all share: the dialogues, the counting and the slice."""
        return self.subject.seeds[0]

    @cached_property
    def labels(self) -> dict[str, int]:
        """Each label that gold or a system has, with its gold links, the commonest first."""
        seeds = (seed.marks.by_label for system in self.systems for seed in system.seeds)
        gold = {label: counts.gold for labels in seeds for label, counts in labels.items()}
        return dict(sorted(gold.items(), key=lambda item: (-item[1], item[0])))

    @cached_property
    def outcomes(self) -> dict[ComparedSystem, Outcome]:
        labels = list(self.labels)
        return {it: Outcome([seed.listing for seed in it.seeds], labels) for it in self.systems}

    @cached_property
    def _counts(self) -> list[SystemCounts]:
        labels, run = list(self.labels), self._run
        games, average = run.cases.games, run.marks.average
        counts = ([seed.marks.dialogue_counts(labels) for seed in it.seeds] for it in self.systems)
        return [SystemCounts(np.stack(seeds), games, average) for seeds in counts]

    @cached_property
    def pairs(self) -> list[SystemPair]:
        found = [differences(a, b) for a, b in combinations(self._counts, 2)]
        if self.test == "permutation" and len(self._run.cases) > 1:
            tested = zip(found, permutation_test(self._counts), strict=True)
            found = [{it: own[it]._replace(p=p[it]) for it in MEASURES} for own, p in tested]
        pairs = [
            SystemPair(a, b, own, dict.fromkeys(MEASURES))
            for (a, b), own in zip(combinations(self.systems, 2), found, strict=True)
        ]
        for measure in MEASURES:
            raw = [p for pair in pairs if (p := pair.differences[measure].p) is not None]
            for pair, corrected in zip(pairs, holm(raw), strict=False):
                pair.p[measure] = corrected
        return pairs

    def sliced(self, pattern: Pattern | None) -> "Comparison":
        """The same comparison on the links that match the pattern."""
        compared = {
            it: ComparedSystem(it.name, [seed.sliced(pattern) for seed in it.seeds])
            for it in self.systems
        }
        return replace(self, systems=list(compared.values()), subject=compared[self.subject])

    def pair(self, one: ComparedSystem, other: ComparedSystem) -> SystemPair:
        return next(pair for pair in self.pairs if {pair.a, pair.b} == {one, other})

    def alone(self, system: ComparedSystem) -> dict[str, LinkSet]:
        """By measure: the gold links that no other system gets right."""
        link, labelled = self.outcomes[system].found, self.outcomes[system].right
        for other in self.systems:
            if other is not system:
                link -= self.outcomes[other].found
                labelled -= self.outcomes[other].right
        return {"link": link, "labelled": labelled}

    @property
    def seeded(self) -> bool:
        return any(len(system.seeds) > 1 for system in self.systems)

    @property
    def means_note(self) -> str:
        return "Mean ± standard deviation over seeds." if self.seeded else ""

    @property
    def basis(self) -> list[str]:
        """What the figures cover and how they were counted, then all that qualifies them."""
        return [*self._run.scope(counted(len(self.systems), "system")), *self.notes]

    @property
    def decoding(self) -> str:
        """Sentences that give the settings of the systems that were decoded."""
        names = defaultdict(list)
        for system in self.systems:
            if system.decoded:
                unscored = len(system.seeds) - len(system.decoded)
                but = f" (but for {counted(unscored, 'seed')} without scores)" if unscored else ""
                names[system.settings].append(system.name + but)
        return " ".join(f"Settings of {', '.join(names[each])}: {each}." for each in names)

    @property
    def method(self) -> str:
        """A sentence on how the p-values were computed; empty if there are none."""
        cases, pairs = self._run.cases, counted(len(self.pairs), "pair")
        if not self.pairs or len(cases) < 2:
            return ""
        dialogues = counted(len(cases), "dialogue")
        correction = f"with Holm's correction over {pairs} for each measure."
        if self.test == "permutation":
            return (
                f"Two-sided paired permutation test over {dialogues} ({SHUFFLES:,} shuffles), "
                f"{correction} It takes dialogues to be independent even within a game"
                f"{', and ignores how seeds vary' if self.seeded else ''}."
            )
        games = counted(_game_count(self._run), "game")
        seeds = " and over seeds" if self.seeded else ""
        return f"Two-sided paired t-test over {dialogues} in {games}{seeds}, {correction}"

    def as_data(self) -> dict[str, Any]:
        run = self._run
        return {
            "systems": list(map(self._system_data, self.systems)),
            "pairs": list(map(self._pair_data, self.pairs)),
            "correction": "holm",
            "test": self.method,
            "dialogues": len(run.cases),
            "games": _game_count(run),
            "distribution": run.distribution,
            "counting": run.counting,
            "reference": run.reference,
            "where": run.where and run.where.text,
            "notes": list(self.notes),
        }

    def _system_data(self, system: ComparedSystem) -> dict[str, Any]:
        return {
            "name": system.name,
            "seeds": [seed.judged for seed in system.seeds],
            "settings": system.settings,
            **{measure: _figures(system.counts(measure)) for measure in MEASURES},
            **({"cdu": _figures(system.cdus)} if system.cdus else {}),
            "labels": {
                label: _figures(system.label_counts(label)) | {"gold": gold}
                for label, gold in self.labels.items()
            },
            "alone": {measure: len(links) for measure, links in self.alone(system).items()},
            "in_sample": system.in_sample,
        }

    def _pair_data(self, pair: SystemPair) -> dict[str, Any]:
        data: dict[str, Any] = {"a": pair.a.name, "b": pair.b.name}
        for measure, found in pair.differences.items():
            data[measure] = {
                "difference": found.gain,
                "p": pair.p[measure],
                "raw_p": found.p,
                "interval": found.interval,
            }
        for (measure, how), parts in changes(self.outcomes[pair.a], self.outcomes[pair.b]).items():
            data[measure][how] = sum(map(len, parts))
        return data


def _game_count(run: Judgement) -> int:
    return len(np.unique(run.cases.games))


def _figures(seeds: Sequence[Counts]) -> dict[str, Any]:
    means = {ratio: mean(seeds, ratio).value for ratio in ("precision", "recall", "f1")}
    return means | {"sd": mean(seeds).deviation or 0.0, "by_seed": [each.f1 for each in seeds]}


def compare(systems: Mapping[str, Sequence[Judgement]], subject: str | None = None) -> Comparison:
    """Compare on the dialogues that all seeds share. The default subject is the first system."""
    if not systems or not all(systems.values()):
        raise DiscvizError("give at least one system, and at least one file for each")
    if subject is not None and subject not in systems:
        raise DiscvizError(f"{subject!r} is not one of the systems: {some(list(systems), 10)}")
    runs = [run for seeds in systems.values() for run in seeds]
    judged = Counter(id_ for run in runs for id_ in run.cases.ids)
    shared = [id_ for id_, times in judged.items() if times == len(runs)]
    if not shared:
        raise DiscvizError(f"{some(list(systems), 10)} have no annotated dialogue in common.")

    def narrowed(run: Judgement) -> Judgement:
        """The run on the shared dialogues, in the same order as every other run."""
        if run.cases.ids == shared:
            return run
        cases = dict(zip(run.cases.ids, run.cases, strict=True))
        return replace(run, cases=Cases.of(cases[id_] for id_ in shared))

    compared = {
        name: ComparedSystem(name, list(map(narrowed, seeds))) for name, seeds in systems.items()
    }
    ordered = list(compared.values())
    notes = _notes(ordered)
    if lost := len(judged) - len(shared):
        notes.append(f"{counted(lost, 'dialogue')} that not all have, left out for all.")
    if len(ordered) > 1:
        notes += _cautions(ordered)
    return Comparison(ordered, compared[subject] if subject else ordered[0], notes)


def _notes(systems: Sequence[ComparedSystem]) -> list[str]:
    """Each note once, under the name of the system or the seed that it is about."""
    shared, own = [], []
    for system in systems:
        for number, seed in enumerate(system.seeds, 1):
            for note in seed.notes:
                if all(note in run.notes for each in systems for run in each.seeds):
                    shared.append(note)
                elif all(note in run.notes for run in system.seeds):
                    own.append(f"{system.name}: {note}")
                else:
                    own.append(f"{system.name}, seed {number}: {note}")
    return list(dict.fromkeys(shared + own))


def _cautions(systems: Sequence[ComparedSystem]) -> list[str]:
    """Notes on how far the tests can be trusted."""
    run, notes = systems[0].seeds[0], []
    if len(run.cases) < 2:
        return ["A test needs two dialogues."]
    if _game_count(run) < _FEW_GAMES:
        notes.append("With so few games, a difference may not hold for other games.")
    if sum(len(system.seeds) == 1 for system in systems) > 1:
        notes.append("Between systems with one seed each, a difference holds for those runs only.")
    if any(system.in_sample for system in systems):
        notes.append("For a fair test, compare on games that tuning did not see.")
    return notes
