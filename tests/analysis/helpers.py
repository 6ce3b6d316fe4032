"""Made-up corpora and scores for the analysis tests."""

import random
from dataclasses import replace

import numpy as np
from hypothesis import strategies as st

from discviz.analysis.case import Case, Cases
from discviz.analysis.judgement import Judgement
from discviz.decoding.settings import Settings
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Link
from discviz.discourse.scores import ScoreTable
from discviz.structure.distribution import gold_graph
from tests.notation import STAC, dialogue

QAP, COMMENT, RESULT = LABELS = ("Question-answer_pair", "Comment", "Result")


def graphs(size=6):
    position = st.integers(0, size - 1)
    link = st.builds(Link, position, position, st.sampled_from(LABELS))
    return st.lists(link.filter(lambda each: each.source != each.target), max_size=9, unique=True)


def saying(texts, annotation="", id="d", **fields):
    """A dialogue whose EDUs are the parts of `texts` between bars."""
    texts = texts.split("|")
    made = dialogue(("AB" * len(texts))[: len(texts)], annotation, id)
    edus = tuple(replace(edu, text=text) for edu, text in zip(made.edus, texts, strict=True))
    return replace(made, edus=edus, **fields)


def corpus(*dialogues, name="corpus", **fields):
    return Corpus(dialogues, STAC, name, **fields)


def scores(size, attach, labels=None):
    """`attach` maps pairs to scores, and `labels` some to a favourite other than Comment."""
    pairs = sorted(attach)
    label_scores = np.full((len(pairs), len(LABELS)), 0.1, dtype=np.float32)
    for row, pair in enumerate(pairs):
        label_scores[row, LABELS.index((labels or {}).get(pair, COMMENT))] = 0.8
    sources, targets = np.array(pairs, dtype=np.intp).T
    values = np.array([attach[pair] for pair in pairs], dtype=float)
    return ScoreTable(size, sources, targets, values, LABELS, label_scores)


def case(gold, predicted=(), table=None):
    return Case(gold, gold_graph(gold, "head", STAC), tuple(predicted), table)


def judged(cases, counting="links"):
    return Judgement(Cases.of(cases), Settings(), STAC, counting)


def decoded(cases, settings, counting="links"):
    return Judgement(Cases.of(cases), Settings(decoder="last"), STAC, counting).decoded_with(
        settings
    )


def noisy_cases(seed=0, games=6, each=3, size=7):
    """Dialogues with CDUs and second parents, and scores that are right more often than not."""
    chance, cases = random.Random(seed), []
    for number in range(games * each):
        speakers = "".join(chance.choices("ABC", k=size))
        links = {(chance.randrange(max(0, t - 3), t), t) for t in [*range(1, size), size - 1]}
        terms = [f"{s}>{t}:{chance.choice(LABELS)}" for s, t in sorted(links)]
        gold = dialogue(speakers, " ".join([*terms, "x=2,3 0>x:Result"]), f"d{number}")
        attach = {
            (s, t): chance.uniform(0.3, 0.95) if (s, t) in links else chance.uniform(0.01, 0.55)
            for t in range(size)
            for s in range(t)
        }
        labels = {pair: chance.choice(LABELS) for pair in attach}
        gold = replace(gold, game=f"game{number % games}")
        cases.append(case(gold, table=scores(size, attach, labels)))
    return cases
