"""Score tables and random decoding tasks for the tests."""

from typing import NamedTuple

import numpy as np

from discviz.decoding import decode
from discviz.decoding.settings import Settings
from discviz.discourse.dialogue import Dialogue, Pin
from discviz.discourse.labels import Inventory, Label
from discviz.discourse.scores import ScoreTable
from tests.notation import dialogue

LABELS = Inventory("small", (Label("sub"), Label("co", coordinating=True), Label("aside")))


def table(size, scores, root=None):
    """`table(3, {(0, 1): 0.9, (0, 2): (0.5, {"co": 1})})`; the label is `sub` unless given."""
    rows = [score if isinstance(score, tuple) else (score, {"sub": 1}) for score in scores.values()]
    sources, targets = np.array(list(scores), dtype=np.intp).reshape(-1, 2).T
    label_scores = [[labels.get(name, 0) for name in LABELS.names] for _, labels in rows]
    return ScoreTable(
        size,
        sources,
        targets,
        np.array([attach for attach, _ in rows], dtype=float),
        LABELS.names,
        np.array(label_scores, dtype=np.float32).reshape(-1, len(LABELS.names)),
        None if root is None else np.array(root),
    )


def run(speakers, scores, *changes, pins=(), **options):
    """Decode with the default settings and these changes."""
    scores = table(len(speakers), scores) if isinstance(scores, dict) else scores
    settings = Settings().with_text(changes)
    return decode(dialogue(speakers), scores, settings, LABELS, pins=pins, **options)


def pairs(result):
    return {(link.source, link.target) for link in result.links}


def force(source, target, label=None):
    return Pin(str(source), str(target), label)


def forbid(source, target, label=None):
    return Pin(str(source), str(target), label, forbid=True)


def random_table(rng, size, share=1.0, tied=False):
    """Neighbours are always scored, so that one root is enough; other pairs by `share`."""
    scored = (rng.random((size, size)) < share) | np.eye(size, k=1, dtype=bool)
    sources, targets = np.nonzero(scored & ~np.eye(size, dtype=bool))
    attach = rng.random(len(sources))
    label_scores = rng.dirichlet([0.7] * 3, len(sources))
    label_scores[label_scores < 0.1] = 0
    if tied:
        attach, label_scores = np.ceil(attach * 2) / 2, np.ceil(label_scores * 2) / 2
    root = rng.random(size) if rng.random() < 0.5 else None
    label_scores = label_scores.astype(np.float32)
    return ScoreTable(size, sources, targets, attach, LABELS.names, label_scores, root)


class Task(NamedTuple):
    dialogue: Dialogue
    table: ScoreTable
    settings: Settings
    pins: list

    def decode(self):
        return decode(self.dialogue, self.table, self.settings, LABELS, pins=self.pins)


def random_task(seed, sizes, decoder="ilp", shares=(0.3, 0.6, 1.0), **fixed):
    rng = np.random.default_rng(seed)

    def pick(*values):
        return values[rng.integers(len(values))]

    size = pick(*sizes)
    voices = pick("AB", "AB", "ABC", "ABCD", "A", [""])
    settings = Settings(
        decoder=decoder,
        objective=pick("paper", "expected"),
        threshold=pick(0.0, 0.3, 0.5, 0.7, 1.0),
        density=pick(None, None, None, 0.8, 1.0, 1.0, 1.2, 1.4, 2.0),
        extra_links=pick(None, None, None, 0, 1, 3),
        max_out=pick(None, None, 1, 2, 3),
        max_in=pick(None, None, 1, 2),
        turn=pick(True, False),
        chain=pick(True, False, False),
        single_root=pick(True, True, False),
        right_frontier=pick("off", "plain", "threaded"),
        window=pick(None, None, None, 1, 2, 4),
        scoring=pick("joint", "pipeline"),
        heuristic=pick("best", "zero"),
        time_limit=None,
    ).with_values(fixed)
    pins = {}
    for _ in range(pick(0, 0, 1, 2, 3) if size > 1 else 0):
        ends = sorted(rng.choice(size, 2, replace=False).tolist(), reverse=rng.random() < 0.15)
        pins[tuple(ends)] = pick(force, forbid)(*ends, pick(None, None, "co", "aside"))
    speakers = [pick(*voices) for _ in range(size)]
    scores = random_table(rng, size, pick(*shares), tied=rng.random() < 0.2)
    return Task(dialogue(speakers), scores, settings, list(pins.values()))
