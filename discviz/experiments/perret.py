"""Tables 1 and 2 of Perret, Afantenos, Asher and Morey (NAACL 2016), on the corpus at hand."""

from collections.abc import Sequence

from discviz.analysis.matching import Tally
from discviz.analysis.measuring import score_model
from discviz.base.progress import Progress, silent, tracked
from discviz.decoding.presets import preset
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import TURN, Dialogue, feature, game_of
from discviz.discourse.labels import Inventory
from discviz.experiments.tables import Measured, ResultRows, ResultsTable, cells
from discviz.scoring.folds import assign_folds
from discviz.scoring.stacking import Recipe
from discviz.scoring.training import fit_model, select
from discviz.structure.distribution import DISTRIBUTIONS, gold_graph
from discviz.systems.scorers import ModelScorer, model_scorer

FOLDS = 10

_OVERVIEW = {
    "Dialogues": (1091, 968, 123),
    "Turns": (9160, 8166, 994),
    "EDUs": (10677, 9545, 1132),
    "CDUs": (1284, 1132, 152),
    "Links, head": (10191, 9127, 1064),
    "Links, partial": (11734, 10507, 1227),
    "Links, full": (13675, 12210, 1465),
}
_DECODERS = {"last": "Last", "local": "Local", "mst": "MST", "ilp": "ILP"}
_RESULTS = {
    ("head", "last"): (0.602, 0.566, 0.584, 0.403, 0.379, 0.391),
    ("head", "local"): (0.664, 0.379, 0.483, 0.591, 0.337, 0.429),
    ("head", "mst"): (0.688, 0.655, 0.671, 0.529, 0.503, 0.516),
    ("head", "ilp"): (0.707, 0.672, 0.689, 0.544, 0.518, 0.531),
    ("partial", "last"): (0.651, 0.545, 0.593, 0.467, 0.391, 0.426),
    ("partial", "local"): (0.647, 0.370, 0.471, 0.544, 0.311, 0.396),
    ("partial", "mst"): (0.710, 0.594, 0.647, 0.535, 0.448, 0.488),
    ("partial", "ilp"): (0.680, 0.657, 0.668, 0.528, 0.510, 0.519),
    ("full", "last"): (0.701, 0.498, 0.582, 0.505, 0.360, 0.420),
    ("full", "local"): (0.681, 0.448, 0.541, 0.558, 0.367, 0.443),
    ("full", "mst"): (0.737, 0.524, 0.613, 0.561, 0.399, 0.466),
    ("full", "ilp"): (0.703, 0.649, 0.675, 0.549, 0.507, 0.527),
}


def _counts(dialogues: Sequence[Dialogue], inventory: Inventory) -> list[int]:
    # The paper's turns are chat messages, where the corpus marks them.
    turns = (
        {(turn, feature(edu.context, TURN)) for turn, edu in zip(d.turns, d.edus, strict=True)}
        for d in dialogues
    )
    return [
        len(dialogues),
        sum(map(len, turns)),
        sum(len(dialogue.edus) for dialogue in dialogues),
        sum(len(dialogue.cdus) for dialogue in dialogues),
        *(sum(len(gold_graph(d, name, inventory)) for d in dialogues) for name in DISTRIBUTIONS),
    ]


def overview(corpus: Corpus, progress: Progress = silent) -> list[ResultsTable]:
    dialogues = corpus.dialogues
    games = list(map(game_of, dialogues))
    folds = assign_folds(games, [len(dialogue.relations) for dialogue in dialogues], FOLDS)
    training = [dialogue for dialogue, fold in zip(dialogues, folds, strict=True) if fold]
    testing = [dialogue for dialogue, fold in zip(dialogues, folds, strict=True) if not fold]
    parts = [dialogues, training, testing]
    counts = [_counts(part, corpus.inventory) for part in tracked(parts, progress)]
    rows: ResultRows = {
        (name,): cells(found, _OVERVIEW[name])
        for name, *found in zip(_OVERVIEW, *counts, strict=True)
    }
    return [
        ResultsTable(
            "Perret et al., Table 1: the data",
            ("Count",),
            ("Total", "Training", "Testing"),
            rows,
            ",",
            f"Games: {len(set(games))}. Training and testing are the first of up to {FOLDS} folds "
            "by game. Published figures are in brackets.",
        )
    ]


def _cells(score: Tally, published: Sequence[float] = ()) -> list[Measured]:
    return cells([*score.link.ratios.values(), *score.labelled.ratios.values()], published)


def results(corpus: Corpus, progress: Progress = silent) -> list[ResultsTable]:
    """As in the paper, MaxEnt is trained anew, on this corpus alone, for each distribution."""
    inventory, dialogues = corpus.inventory, select(corpus.dialogues).dialogues
    rows: ResultRows = {}
    distributions = DISTRIBUTIONS if corpus.has_cdus else DISTRIBUTIONS[:1]
    for name in tracked(distributions, progress):
        flat = select([d.annotated_with(list(gold_graph(d, name, inventory))) for d in dialogues])
        retrained = ModelScorer(fit_model(flat, inventory, Recipe("maxent", FOLDS), "MaxEnt"))
        for decoder, title in _DECODERS.items():
            score = score_model(
                retrained, inventory, dialogues, name, preset("paper", name, decoder)
            )
            rows[name, title, "retrained MaxEnt"] = _cells(score, _RESULTS[name, decoder])
        for title, scorer in (
            ("retrained MaxEnt", retrained),
            ("shipped maxent", model_scorer("maxent")),
            ("shipped default", model_scorer("stac")),
        ):
            score = score_model(scorer, inventory, dialogues, name, preset("best", name))
            rows[name, "best preset", title] = _cells(score)
    return [
        ResultsTable(
            "Perret et al., Table 2: the decoders",
            ("Distribution", "Decoder", "Model"),
            ("Link P", "Link R", "Link F1", "Labelled P", "Labelled R", "Labelled F1"),
            rows,
            note=f"{len(dialogues):,} distinct annotated dialogues, each scored by weights that "
            "left its game out; links counting. Published figures are in brackets.",
        )
    ]
