"""Running a system over a corpus, for predictions that can be saved."""

import time
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from discviz.base.errors import DiscvizError
from discviz.base.progress import Progress, silent
from discviz.base.words import counted, some
from discviz.decoding import decode_many
from discviz.decoding.result import Result
from discviz.decoding.settings import Value
from discviz.discourse.corpus import Corpus
from discviz.structure.distribution import Distribution
from discviz.systems.functions.calling import Scoring
from discviz.systems.presets import load_preset
from discviz.systems.scorers import Scorer
from discviz.systems.system import System


class Parsed(NamedTuple):
    """A system's work on a corpus. Dialogues that its scorer has no scores for are left out."""

    corpus: Corpus
    results: list[Result]
    decode_seconds: float
    note: str
    """What the user must know, such as that some were left out."""


def parse(
    corpus: Corpus, system: System, scorer: Scorer, cdus: bool = False, progress: Progress = silent
) -> Parsed:
    """Predictions in place of the corpus's annotation, with a record of their making."""
    system = system.for_heads() if cdus else system
    tables = scorer.tables(corpus.dialogues, system.distribution, progress)
    scored = [dialogue for dialogue, table in zip(corpus.dialogues, tables, strict=True) if table]
    start = time.perf_counter()
    results = decode_many(
        scored, list(filter(None, tables)), system.settings, corpus.inventory, progress
    )
    seconds = time.perf_counter() - start
    predicted = []
    for dialogue, result in zip(scored, results, strict=True):
        if result.status == "impossible":
            raise DiscvizError(f"{dialogue.id}: {result.message}")
        bare = replace(dialogue.unannotated(), pins=(), scores=None)
        if cdus:
            predicted.append(scorer.with_cdus(bare, result.links).as_predicted())
        else:
            predicted.append(replace(bare, relations=bare.relations_of(result.links, True)))
    tuned_on = system.settled(corpus.name, ()).tuned_on.corpora
    record = {
        "distribution": system.distribution,
        "model": "imported scores" if system.layer else scorer.name,
        "fingerprint": scorer.fingerprint,
        "settings": system.settings.as_data(),
        "tuned_on": list(tuned_on),
        "in_sample": system.in_sample(scorer, scored),
    }
    bare_ids = [each.id for each, table in zip(corpus.dialogues, tables, strict=True) if not table]
    note = (
        f"{counted(len(bare_ids), 'dialogue')} without scores, so not predicted: {some(bare_ids)}."
    )
    parsed = replace(corpus, dialogues=tuple(predicted), record=record)
    notes = [note, *scorer.notes] if bare_ids else scorer.notes
    return Parsed(parsed, results, seconds, " ".join(notes))


def asked_for(
    preset: str,
    distribution: Distribution | None,
    decoder: Value,
    model: str | Scoring | None,
    changes: Iterable[str],
) -> System:
    """The system that a command's options, or a library call's keywords, describe."""
    system = load_preset(preset, distribution, str(decoder) if decoder else None)
    system = replace(system, settings=system.settings.with_text(changes))
    if callable(model) or model:
        return system.with_model(model)
    if system.code:
        raise DiscvizError(
            f"the preset {preset!r} names code, which is never run unasked; to run it, pass "
            f"--model {system.model} (in Python, model=)"
        )
    return system
