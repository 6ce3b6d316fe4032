"""The window's corpus-wide work. Each function runs as a job, in another process."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from discviz.analysis.baseline import ScoreChange, change, changed_links
from discviz.analysis.case import Cases
from discviz.analysis.constraints import ConstraintValue, GoldFit, against_gold
from discviz.analysis.counting import convention
from discviz.analysis.find import Query, matches
from discviz.analysis.judgement import Judgement
from discviz.analysis.lineup import Lineup
from discviz.analysis.matching import Tally
from discviz.analysis.significance import MEASURES, f1
from discviz.analysis.study import Study
from discviz.analysis.tables import Hit, Table
from discviz.analysis.tuning import Tuning, tune
from discviz.base.progress import Progress, tracked
from discviz.decoding.settings import Settings
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.layers import Layer
from discviz.structure.checks import Finding, check
from discviz.structure.distribution import distribute
from discviz.structure.patterns import Pattern
from discviz.systems.parsing import parse
from discviz.systems.system import System


@dataclass(frozen=True)
class CorpusScore:
    """The judged lane over the whole corpus."""

    counts: Tally
    corrected: Tally | None
    """The counts against the corrected reference, if `counts` leaves out any corrections."""
    f1: dict[str, dict[str, float]]
    """For each of `MEASURES`, the F1 of each dialogue of the edited layer, by id."""
    in_sample: bool
    notes: tuple[str, ...]


def _annotated_by(reference: Layer, dialogues: Sequence[Dialogue]) -> list[Dialogue]:
    """The dialogues that the reference annotates, with its annotation in place of their own."""
    seen = ((reference.on(each), each.id) for each in dialogues)
    return [replace(own, id=id_) for own, id_ in seen if own and own.annotated]


def _listed_cases(
    study: Study, lineup: Lineup, edited: str, progress: Progress
) -> Iterator[tuple[Cases, frozenset[str]]]:
    """Cases for the dialogues in the list, however those have been cut since they were opened.

    They come in parts, each with the ids of those of its cases that are no longer listed.
    """
    layer, reference = study.layers[edited], study.reference(lineup)
    as_opened = edited == lineup.reference
    if as_opened:
        run = study.judge(replace(lineup, corrected=False, only=None), progress)
        yield run.cases, layer.replaced
    if own := layer.corrections if as_opened else layer.dialogues:
        seen = study.once("listed", (layer, reference), lambda: _annotated_by(reference, own))
        yield study.cases(lineup, seen, progress), frozenset()


def score_corpus(study: Study, lineup: Lineup, edited: str, progress: Progress) -> CorpusScore:
    run, corrected = study.judge(lineup, progress), None
    if not lineup.corrected and study.layers[lineup.reference].corrections:
        corrected = study.judge(replace(lineup, corrected=True), progress).marks.tally
    person = study.is_person(lineup[lineup.judged])
    scores: dict[str, dict[str, float]] = {measure: {} for measure in MEASURES}
    for cases, unlisted in _listed_cases(study, lineup, edited, progress):
        shown = np.bincount(cases.gold.dialogues, minlength=len(cases)) > 0
        shown &= ~(cases.absent & person) & np.array(
            [id_ not in unlisted for id_ in cases.ids], bool
        )
        counts = cases.marks(lineup.counting).dialogue_counts()
        columns = f1(counts, convention(lineup.counting).average).T.tolist()
        for measure, column in zip(MEASURES, columns, strict=True):
            scores[measure].update(compress(zip(cases.ids, column, strict=True), shown.tolist()))
    return CorpusScore(run.marks.tally, corrected, scores, run.in_sample, run.notes)


def _with_settings(lineup: Lineup, settings: Settings) -> Lineup:
    return lineup.with_system(lineup.system.adjusted(settings))


def compare_corpus(
    study: Study, lineup: Lineup, edited: str, baseline: Settings, measure: str, progress: Progress
) -> tuple[ScoreChange, dict[str, float]]:
    """The change from the baseline, and the baseline's F1 on each listed dialogue."""
    before = _with_settings(lineup, baseline)
    runs = study.judge_or_refuse(before, progress), study.judge_or_refuse(lineup, progress)
    return change(*runs, measure), score_corpus(study, before, edited, progress).f1[measure]


def list_changes(
    study: Study, lineup: Lineup, baseline: Settings, measure: str, progress: Progress
) -> list[Hit]:
    runs = (
        study.judge_or_refuse(_with_settings(lineup, baseline), progress),
        study.judge_or_refuse(lineup, progress),
    )
    return changed_links(*runs, measure)


def filter_dialogues(
    study: Study, lineup: Lineup, edited: str, query: Query, progress: Progress
) -> set[str]:
    """The ids of the edited layer's dialogues that match, as they are now annotated."""
    layer, inventory = study.layers[edited], study.inventory(lineup)
    marks = defaultdict(list)
    if query.verdict:
        corrected = replace(lineup, corrected=True)
        for cases, unlisted in _listed_cases(study, corrected, edited, progress):
            own = cases.marks("links")
            for number, mark in zip(own.dialogues.tolist(), own, strict=True):
                if cases.ids[number] not in unlisted:
                    marks[cases.ids[number]].append(mark)
    found, wants_graph = set(), query.label or query.shape
    for dialogue in tracked(layer.dialogues, progress):
        graph = distribute(dialogue, lineup.distribution, inventory) if wants_graph else {}
        if matches(query, dialogue, graph, marks.get(dialogue.id, ()), inventory):
            found.add(dialogue.id)
    return found


def check_layer(study: Study, name: str, progress: Progress) -> dict[str, list[Finding]]:
    """The findings in each dialogue as it was opened."""
    corpus = study.layers[name].opened
    return {d.id: check(d, corpus.inventory) for d in tracked(corpus.dialogues, progress)}


def table(
    study: Study,
    lineup: Lineup,
    make: Callable[[Judgement], Table],
    where: Pattern | None,
    progress: Progress,
) -> tuple[Table, list[str]]:
    run = study.judge_or_refuse(lineup, progress).sliced(where)
    return make(run), run.basis


def basis(study: Study, lineup: Lineup, progress: Progress) -> list[str]:
    return study.judge_or_refuse(lineup, progress).basis


def check_gold(
    study: Study, lineup: Lineup, constraint: ConstraintValue, progress: Progress
) -> GoldFit:
    return against_gold(study.judge_or_refuse(lineup, progress), *constraint, progress)


def search_settings(
    study: Study, lineup: Lineup, progress: Progress
) -> tuple[Tuning, System, list[str]]:
    """Better settings for the judged lane, and the system that has them."""
    run, lane = study.judge_or_refuse(lineup, progress), lineup[lineup.judged]
    tuning = tune(run, progress=progress)
    reference = study.layers[lineup.reference].opened
    start = lane.system or System(run.settings, run.distribution, layer=lane.name)
    system = start.settled(reference.name, reference.dialogues).tuned(
        tuning.settings, reference.name, (case.dialogue for case in run.cases)
    )
    return tuning, system, run.basis_for_tuning


def parse_corpus(
    study: Study, corpus: Corpus, system: System, cdus: bool, progress: Progress
) -> Corpus:
    return parse(corpus, system, system.scorer(study.layers), cdus, progress).corpus
