"""The experiments of Muller, Afantenos, Denis and Asher (COLING 2012), on ANNODIS."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from discviz.analysis.matching import Tally
from discviz.analysis.measuring import score_model
from discviz.base.errors import DiscvizError
from discviz.base.progress import Progress, silent, tracked
from discviz.decoding.settings import Settings
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.labels import Inventory, Label
from discviz.experiments.tables import ResultRows, ResultsTable, cells
from discviz.scoring.stacking import Recipe
from discviz.scoring.training import fit_model, select
from discviz.structure.distribution import gold_graph
from discviz.systems.scorers import ModelScorer

FOLDS = 10
_WINDOWS = {"5": 5, "none": None}
_RESAMPLED = ("no", "yes")
_LEARNERS = {"bayes": "NB", "maxent": "MaxEnt"}
_DECODERS = {"greedy": "greedy", "mst": "MST", "astar": "A*"}
_COLUMNS = (*product(_LEARNERS, _DECODERS), ("maxent", "last"))

# The published figures, as Max Depenbrock's seminar slides on the paper give them. A row is named
# by its number of labels (ANNODIS's 18, or their 4 groups), its scoring and its window in EDUs.
_LABELLING = {
    ("18", "5"): (34.7, 44.8, 19.1),
    ("18", "none"): (32.9, 43.3, 19.7),
    ("4", "5"): (62.1, 65.5, 51.2),
    ("4", "none"): (60.1, 63.6, 50.1),
}
_ATTACHMENT = {"5": (61.1, 67.4), "none": (51.3, 63.5)}
_STRUCTURES = {
    ("none", "pipeline", "5"): (61.2, 65.7, 66.2, 62.1, 65.7, 65.7, 62.4),
    ("none", "pipeline", "none"): (58.5, 62.0, 62.1, 62.2, 65.7, 65.7, 62.4),
    ("none", "joint", "5"): (59.7, 61.7, 64.8, 62.2, 65.1, 65.3, 62.4),
    ("none", "joint", "none"): (57.9, 57.0, 59.6, 62.3, 65.1, 65.4, 62.4),
    ("4", "joint", "5"): (38.9, 29.3, 41.7, 42.2, 31.6, 44.1, 42.2),
    ("4", "joint", "none"): (38.7, 26.7, 39.6, 44.6, 30.0, 46.8, 44.5),
    ("4", "pipeline", "5"): (39.5, 42.1, 42.5, 42.1, 44.3, 44.3, 42.2),
    ("4", "pipeline", "none"): (38.7, 40.8, 40.8, 44.5, 46.8, 46.8, 44.5),
    ("18", "joint", "5"): (22.0, 8.2, 23.7, 28.7, 4.8, 30.1, 28.6),
    ("18", "joint", "none"): (23.4, 4.1, 24.0, 34.2, 5.4, 36.1, 34.1),
    ("18", "pipeline", "5"): (22.5, 24.0, 24.5, 28.7, 30.2, 30.2, 28.6),
    ("18", "pipeline", "none"): (23.9, 24.7, 24.8, 34.0, 36.1, 36.1, 34.1),
}


def with_label_groups(corpus: Corpus) -> Corpus:
    """The corpus with each label replaced by its group."""
    inventory = corpus.inventory
    groups = {label.group: label.coordinating for label in inventory.labels if label.group}
    if not groups:
        raise DiscvizError(
            f"{corpus.path or corpus.name}: its labels have no groups; these tables need ANNODIS"
        )
    dialogues = tuple(
        replace(
            dialogue,
            relations=tuple(
                replace(relation, label=inventory[relation.label].group or relation.label)
                for relation in dialogue.relations
            ),
        )
        for dialogue in corpus.dialogues
    )
    labels = tuple(Label(name, coordinating=flag) for name, flag in groups.items())
    return replace(corpus, dialogues=dialogues, inventory=Inventory(inventory.name, labels))


def _trained(corpus: Corpus, kind: str, window: str, resample: bool) -> ModelScorer:
    reach = _WINDOWS[window] or max(len(dialogue.edus) for dialogue in corpus.dialogues)
    recipe = Recipe(kind, FOLDS, reach, resample)
    return ModelScorer(fit_model(select(corpus.dialogues), corpus.inventory, recipe, kind))


def _labelling(
    scorer: ModelScorer, inventory: Inventory, texts: Sequence[Dialogue]
) -> tuple[float, float]:
    """The accuracy of the model, and of the commonest label, on gold links inside the window."""
    outcomes = [
        (label, ranked[0][0])
        for text, table in zip(texts, scorer.tables(texts), strict=True)
        for source, target, label in gold_graph(text, "head", inventory)
        if (ranked := table.ranked_labels(source, target))
    ]
    right = sum(gold == found for gold, found in outcomes)
    commonest = max(Counter(gold for gold, _ in outcomes).values())
    return 100 * right / len(outcomes), 100 * commonest / len(outcomes)


def _attachment(
    scorer: ModelScorer, inventory: Inventory, texts: Sequence[Dialogue], window: str
) -> float:
    """The classifier's own F1, on the pairs inside the window."""
    found = score_model(scorer, inventory, texts, "head", Settings("local")).link
    inside = {
        (number, source, target)
        for number, text in enumerate(texts)
        for source, target, _ in gold_graph(text, "head", inventory)
        if abs(source - target) <= (_WINDOWS[window] or len(text.edus))
    }
    return 100 * replace(found, gold=len(inside)).f1


def _structures(scores: dict[tuple[str, ...], Tally], resampled: str, texts: int) -> ResultsTable:
    def figure(labels: str, *rest: str) -> float:
        if labels == "none":
            return 100 * scores[resampled, "18", *rest].link.f1
        return 100 * scores[resampled, labels, *rest].labelled.f1

    return ResultsTable(
        f"Muller et al.: F1 of whole structures (resampled: {resampled})",
        ("Labels", "Scoring", "Window"),
        (*map(" ".join, product(_LEARNERS.values(), _DECODERS.values())), "Last"),
        {
            key: cells([figure(*key, *column) for column in _COLUMNS], published)
            for key, published in _STRUCTURES.items()
        },
        ".1f",
        f"{texts} texts in up to {FOLDS} folds; links counting; A* with the average heuristic. "
        "Published figures are in brackets.",
    )


def results(corpus: Corpus, progress: Progress = silent) -> list[ResultsTable]:
    corpora = {"18": corpus, "4": with_label_groups(corpus)}
    labelling, attachment = {}, {}
    scores: dict[tuple[str, ...], Tally] = {}
    runs = list(product(_RESAMPLED, corpora, _WINDOWS, _LEARNERS))
    for resampled, labels, window, kind in tracked(runs, progress):
        texts = [text for text in corpora[labels].dialogues if text.annotated]
        inventory = corpora[labels].inventory
        scorer = _trained(corpora[labels], kind, window, resampled == "yes")
        # Resampling changes no label, and grouping no link, so each table ignores one of the two.
        labelling[labels, window, kind] = _labelling(scorer, inventory, texts)
        attachment[window, resampled, kind] = _attachment(scorer, inventory, texts, window)
        for scoring, decoder in product(("pipeline", "joint"), (*_DECODERS, "last")):
            settings = Settings(
                decoder, scoring=scoring, heuristic="average", window=_WINDOWS[window]
            )
            score = score_model(scorer, inventory, texts, "head", settings)
            scores[resampled, labels, scoring, window, kind, decoder] = score

    labelling_rows: ResultRows = {}
    for key, published in _LABELLING.items():
        (bayes, _), (maxent, majority) = labelling[*key, "bayes"], labelling[*key, "maxent"]
        labelling_rows[key] = cells([bayes, maxent, majority], published)
    attachment_rows: ResultRows = {}
    for window, resampled in product(_WINDOWS, _RESAMPLED):
        found = [attachment[window, resampled, kind] for kind in _LEARNERS]
        attachment_rows[window, resampled] = cells(found, _ATTACHMENT[window])
    learners = tuple(_LEARNERS.values())
    return [
        ResultsTable(
            "Muller et al.: labelling accuracy on gold links",
            ("Labels", "Window"),
            (*learners, "Majority"),
            labelling_rows,
            ".1f",
        ),
        ResultsTable(
            "Muller et al.: attachment F1 before decoding",
            ("Window", "Resampled"),
            learners,
            attachment_rows,
            ".1f",
        ),
        *(_structures(scores, resampled, len(texts)) for resampled in _RESAMPLED),
    ]
