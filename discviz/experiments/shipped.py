"""How well the shipped models do on a corpus: links, labels, CDUs and dialogue acts."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby, product

from discviz.analysis.cdus import Extents, exact_matches, extents
from discviz.analysis.matching import Counts
from discviz.analysis.measuring import score_model, with_cdus
from discviz.base.progress import Progress, silent, tracked
from discviz.decoding import decode
from discviz.decoding.presets import preset
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import ACT, Dialogue, feature
from discviz.discourse.labels import Inventory
from discviz.experiments.tables import ResultRows, ResultsTable, cells
from discviz.scoring.maxent import ACTS
from discviz.scoring.models import Model
from discviz.structure.distribution import DISTRIBUTIONS
from discviz.systems.default import named_scorer
from discviz.systems.scorers import Scorer, model_scorer


def _turns(dialogue: Dialogue) -> Extents:
    """The baseline for CDUs: every turn of several EDUs is one."""
    turns = groupby(range(len(dialogue.edus)), dialogue.turns.__getitem__)
    return Counter(members for _, turn in turns if len(members := tuple(turn)) > 1)


def predicted_cdu_counts(
    scorer: Scorer, inventory: Inventory, dialogues: Sequence[Dialogue]
) -> Counts:
    """A predicted CDU is right if a gold one has exactly its EDUs."""
    graphs = (decode(d, scorer.table(d), preset("best"), inventory).links for d in dialogues)
    predicted = map(scorer.with_cdus, dialogues, graphs)
    return exact_matches(dialogues, map(extents, predicted))


def _ratios(title: str, key: str, counts: Mapping[str, Counts]) -> ResultsTable:
    rows: ResultRows = {(name,): cells(found.ratios.values()) for name, found in counts.items()}
    return ResultsTable(title, (key,), ("Precision", "Recall", "F1"), rows)


def _act_counts(model: Model, dialogues: Sequence[Dialogue]) -> dict[str, Counts]:
    counts: defaultdict[str, Counts] = defaultdict(Counts)
    for dialogue in dialogues:
        golds = [feature(edu.context, ACT).lower() for edu in dialogue.edus]
        found = model.predict_acts(dialogue) if any(golds) else ()
        for gold, act in zip(golds, found, strict=False):
            if gold in ACTS:
                counts[gold] += Counts(int(gold == act), 0, 1)
                counts[act] += Counts(predicted=1)
    return {act: counts[act] for act in ACTS if act in counts}


def results(corpus: Corpus, progress: Progress = silent) -> list[ResultsTable]:
    dialogues = [dialogue for dialogue in corpus.dialogues if dialogue.annotated]
    grouped = with_cdus(dialogues)
    scorers = {name: named_scorer(name, corpus) for name in ("default", "maxent")}
    links: ResultRows = {}
    distributions = DISTRIBUTIONS if grouped else DISTRIBUTIONS[:1]
    for distribution, name in tracked(list(product(distributions, scorers)), progress):
        scored = dialogues if distribution == "head" else grouped
        score = score_model(
            scorers[name], corpus.inventory, scored, distribution, preset("best", distribution)
        )
        links[distribution, name] = cells([score.link.f1, score.labelled.f1])
    note = "Best preset, links counting. No dialogue is scored by weights that saw its game."
    tables = [
        ResultsTable(
            "Links", ("Distribution", "Model"), ("Link F1", "Labelled F1"), links, note=note
        )
    ]
    if grouped:
        counts = {
            name: predicted_cdu_counts(it, corpus.inventory, grouped)
            for name, it in scorers.items()
        }
        counts["every turn of several EDUs"] = exact_matches(grouped, map(_turns, grouped))
        tables.append(_ratios("CDUs, by exact members", "Model", counts))
    if acts := _act_counts(model_scorer("stac").model, dialogues):
        tables.append(_ratios("Dialogue acts", "Act", acts))
    return tables
