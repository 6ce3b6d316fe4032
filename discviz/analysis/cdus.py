"""Scoring CDUs. A predicted one is right if a gold one holds exactly its EDUs, at any depth."""

from collections import Counter
from collections.abc import Iterable, Sequence

from discviz.analysis.judgement import Judgement
from discviz.analysis.matching import Counts
from discviz.discourse.dialogue import Dialogue
from discviz.structure.distribution import confirmed
from discviz.structure.units import Units

Extents = Counter[tuple[int, ...]]
"""How many CDUs hold each set of EDU positions."""


def extents(dialogue: Dialogue | None) -> Extents:
    if not (dialogue and dialogue.cdus):
        return Counter()
    units = Units(dialogue)
    return Counter(filter(None, (units.edus(cdu.id) for cdu in dialogue.cdus)))


def exact_matches(dialogues: Iterable[Dialogue], predictions: Iterable[Extents]) -> Counts:
    golds = (extents(confirmed(dialogue)) for dialogue in dialogues)
    counts = (
        Counts((gold & found).total(), found.total(), gold.total())
        for gold, found in zip(golds, predictions, strict=True)
    )
    return sum(counts, Counts())


def cdu_counts(seeds: Sequence[Judgement]) -> list[Counts]:
    """The counts of each seed. There are none for a slice, or unless gold and a seed have CDUs."""
    if not any(run.layer and run.layer.corpus.has_cdus and not run.where for run in seeds):
        return []
    counts = [
        exact_matches(run.cases.dialogues, (_predicted(run, it) for it in run.cases.dialogues))
        for run in seeds
    ]
    return counts if any(each.gold and each.predicted for each in counts) else []


def _predicted(run: Judgement, dialogue: Dialogue) -> Extents:
    """The judged layer's CDUs. In a person's layer, only the confirmed ones count."""
    if not (run.layer and (judged := run.layer.on(dialogue))):
        return Counter()
    return extents(judged if run.layer.opened.predicted else confirmed(judged))
