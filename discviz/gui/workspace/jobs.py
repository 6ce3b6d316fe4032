"""Corpus-wide jobs of the main window. They run in the background process, without Qt."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from discviz.analysis.find import Query, matches
from discviz.analysis.matching import Counting, Tally, tally
from discviz.base.progress import Progress, tracked
from discviz.decoding.settings import Settings
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.labels import Inventory
from discviz.pipeline import Study
from discviz.structure.distribution import Distribution, distribute


@dataclass(frozen=True)
class CorpusScore:
    opened: Tally
    """Against the annotation as it was opened."""
    corrected: Tally | None
    """Against the corrected annotation, if there are corrections."""
    f1: dict[str, float]
    """Labelled F1 by dialogue id, against the annotation as it was opened."""
    unannotated: int
    impossible: int
    unproven: int
    """Dialogues that ran into the time limit."""
    in_sample: bool


def score_corpus(
    study: Study,
    progress: Progress,
    distribution: Distribution,
    settings: Settings,
    counting: Counting,
    corrections: Sequence[Dialogue],
    replaced: frozenset[str],
) -> CorpusScore:
    """Score the corpus. `corrections` are the dialogues that took the place of `replaced`."""
    statuses = [result.status for result in study.results(distribution, settings, progress)]
    cases = study.cases(distribution, settings)
    tallies = {c.dialogue.id: tally(c.marks(counting)) for c in cases if c.dialogue.annotated}
    corrected = None
    if corrections:
        kept = [counts for id_, counts in tallies.items() if id_ not in replaced]
        edited = study.parser.cases(corrections, distribution, settings, progress)
        corrected = sum(kept + [tally(case.marks(counting)) for case in edited], Tally())
    return CorpusScore(
        sum(tallies.values(), Tally()),
        corrected,
        {id_: counts.labelled.f1 for id_, counts in tallies.items() if counts.labelled.gold},
        len(cases) - len(tallies),
        statuses.count("impossible"),
        statuses.count("limit"),
        study.parser.in_sample(study.corpus.dialogues, distribution, settings),
    )


def portable(corpus: Corpus) -> Corpus:
    """The corpus without its files' bytes, which no job reads."""
    return replace(corpus, sources={})


def predict(
    study: Study,
    progress: Progress,
    corpus: Corpus,
    distribution: Distribution,
    settings: Settings,
    cdus: bool,
) -> Corpus:
    results = Study(corpus, study.parser).results(distribution, settings, progress)
    return study.parser.predictions(corpus, results, distribution, settings, cdus=cdus)


def train(study: Study, progress: Progress, corpus: Corpus, path: Path) -> str:
    from discviz.experiments.training import train_model

    return train_model(corpus, path, progress=progress).summary


def find(
    query: Query,
    dialogues: Sequence[Dialogue],
    inventory: Inventory,
    distribution: Distribution,
    progress: Progress,
) -> frozenset[str]:
    """The ids of the dialogues that match a query with no verdict. Any thread may call."""
    found = set()
    for dialogue in tracked(dialogues, progress):
        graph = distribute(dialogue, distribution, inventory) if query.label or query.shape else {}
        if matches(query, dialogue, graph, (), inventory):
            found.add(dialogue.id)
    return frozenset(found)


def find_errors(
    study: Study,
    progress: Progress,
    query: Query,
    distribution: Distribution,
    settings: Settings,
    corrections: Sequence[Dialogue],
) -> frozenset[str]:
    """The ids of the dialogues that match a query with a verdict, as they are now annotated."""
    cases = study.cases(distribution, settings, progress)
    cases += study.parser.cases(corrections, distribution, settings, progress)
    return frozenset(
        id_
        for id_, case in {case.dialogue.id: case for case in cases}.items()
        if matches(query, case.dialogue, case.gold, case.marks(), study.corpus.inventory)
    )
