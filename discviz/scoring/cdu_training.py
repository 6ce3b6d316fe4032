"""Learn CDUs from the games that have them, and from the others' head links too.

Gold head links give CDUs away: a reply goes to a CDU's head, or to the last EDU of a turn that is
no CDU. So a *teacher* model that sees gold links guesses the CDUs of games that lack them. The real
model, which sees only predicted links, learns from gold and guesses together.
"""

from dataclasses import replace

import numpy as np

from discviz.base.arrays import Mask
from discviz.discourse.dialogue import Dialogue
from discviz.scoring import fitting
from discviz.scoring.arrays import AnyFloats, sigmoid
from discviz.scoring.cdus import (
    CduModel,
    SpanFeatures,
    Spans,
    attach_cdus,
    choose_spans,
    graph_table,
)
from discviz.scoring.examples import Answers, Examples
from discviz.scoring.learners import Committee
from discviz.structure.distribution import gold_graph

FEWEST_CDUS = 5
_GUESS_WEIGHT = 0.6
_LIKELY = 0.45


def guessed_cdus(
    examples: Examples, features: SpanFeatures, head: Answers, training: Mask, classes: int
) -> AnyFloats:
    """For each training span, 1 or 0 if its game has CDUs, and else the teacher's probability."""
    first, gold = features.spans.first, examples.gold_cdu_spans(training)
    known = (training & examples.has_cdus)[first]
    labelled = (head.label[:, None] == np.arange(classes)).astype(np.float32)
    graph = graph_table(examples.edus, features.spans, examples.pairs, labelled)
    logits = []
    for table, strength in ((graph, 0.15), (np.hstack([graph, features.text]), 0.04)):
        teacher = fitting.fit_log_linear(table[known], gold[known].astype(np.int64), 1, strength)
        logits.append(teacher.logits(table))
    return np.where(known, gold, sigmoid(np.mean(logits, axis=0)[:, 0]) * training[first])


def with_guessed_cdus(examples: Examples, spans: Spans, guesses: AnyFloats) -> list[Dialogue]:
    """The dialogues, with the teacher's CDUs in those whose game has none."""
    dialogues = []
    for start, dialogue in zip(examples.starts, examples.dialogues, strict=True):
        if examples.has_cdus[start] or any(r.by_model for r in dialogue.relations):
            dialogues.append(dialogue)
            continue
        rows = slice(*np.searchsorted(spans.first, [start, start + len(dialogue.edus)]))
        links = list(gold_graph(dialogue, "head", examples.inventory))
        own = Spans(spans.first[rows] - start, spans.last[rows] - start)
        sdrs = attach_cdus(dialogue, choose_spans(own, guesses[rows], links, _LIKELY), links)
        relations = tuple(replace(relation, by_model=False) for relation in sdrs.relations)
        dialogues.append(replace(sdrs, relations=relations))
    return dialogues


def fit_cdus(
    examples: Examples, features: SpanFeatures, guesses: AnyFloats, training: Mask, networks: int
) -> CduModel:
    rows = np.flatnonzero(training[features.spans.first])
    chance = guesses[rows]
    weight = np.where(examples.has_cdus[features.spans.first[rows]], 1, _GUESS_WEIGHT)
    # A guess counts as a positive and as a negative example, each in proportion.
    linear = fitting.fit_maxent(
        features.blocks(np.tile(rows, 2)),
        np.repeat([1, 0], len(rows)),
        1,
        0.05,
        np.concatenate([chance * weight, (1 - chance) * weight]),
    )
    table, draws = features.table()[rows], np.random.default_rng(0).random((networks, len(rows)))
    members = tuple(
        fitting.fit_network(table, (draw < chance).astype(np.int64), 1, 0.5, 8, seed)
        for seed, draw in enumerate(draws)
    )
    return CduModel(linear, Committee(members, tuple(0.5 / networks for _ in members)))
