"""Running a system over a corpus, for predictions that can be saved."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from discviz.base.errors import DiscvizError
from discviz.base.progress import Progress, silent
from discviz.base.words import counted, some
from discviz.decoding import decode_many, lifted_notes
from discviz.decoding.result import Result
from discviz.decoding.rules import READS_ACTS, parse_rule
from discviz.decoding.settings import Value
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue, Pin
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


def _record(
    system: System, scorer: Scorer, corpus: Corpus, scored: Sequence[Dialogue]
) -> dict[str, Any]:
    """The description of the system that is saved with its predictions."""
    tuned_on = system.settled(corpus.name, ()).tuned_on.corpora
    record: dict[str, Any] = {
        "distribution": system.distribution,
        "model": "imported scores" if system.layer else scorer.name,
        "fingerprint": scorer.fingerprint,
        "settings": system.settings.as_data(),
        "tuned_on": list(tuned_on),
        "in_sample": system.in_sample(scorer, scored),
    }
    if chosen := scorer.chosen():
        record["chosen"] = chosen
    if len(choices := scorer.choices()) > 1:
        record["chosen_for"] = {model: len(dialogues) for model, dialogues in choices.items()}
    return record


def parse(
    corpus: Corpus,
    system: System,
    scorer: Scorer,
    cdus: bool = False,
    progress: Progress = silent,
    pins: Mapping[str, Sequence[Pin]] | None = None,
) -> Parsed:
    """Predictions in place of the corpus's annotation, with a record of their making.

    `pins` are by dialogue id. Any pins that the dialogues themselves hold are ignored.
    """
    pins = pins or {}
    system = system.for_heads() if cdus else system
    tables = scorer.tables(corpus.dialogues, system.distribution, progress)
    scored = [dialogue for dialogue, table in zip(corpus.dialogues, tables, strict=True) if table]
    start = time.perf_counter()
    settings, known = system.settings, list(filter(None, tables))
    results = decode_many(scored, known, settings, corpus.inventory, progress, pins)
    seconds = time.perf_counter() - start
    predicted = []
    for dialogue, table, result in zip(scored, known, results, strict=True):
        if result.status == "impossible":
            raise DiscvizError(f"{dialogue.id}: {result.message}")
        bare = dialogue.blank()
        if cdus:
            predicted.append(scorer.with_cdus(bare, result.links).as_predicted())
        else:
            predicted.append(
                replace(bare, relations=bare.relations_of(result.links, True, table.stated))
            )
    record = _record(system, scorer, corpus, scored)
    if count := sum(len(set(pins.get(dialogue.id, ()))) for dialogue in scored):
        record["pins"] = count
    if system.settings.reads_acts:
        record["reads_acts"] = True
    if lifted := [name for result in results for name in result.lifted]:
        record["lifted"] = dict(Counter(lifted))
    bare_ids = [each.id for each, table in zip(corpus.dialogues, tables, strict=True) if not table]
    notes = lifted_notes(lifted, settings)
    if bare_ids:
        unscored = counted(len(bare_ids), "dialogue")
        notes.append(f"{unscored} without scores, so not predicted: {some(bare_ids)}.")
    parsed = replace(corpus, dialogues=tuple(predicted), record=record)
    return Parsed(parsed, results, seconds, " ".join([*notes, *scorer.notes]))


def record_notes(record: Mapping[str, object]) -> Iterator[str]:
    """Sentences on any help, such as pins, that the predictions with this record were given."""
    if isinstance(pins := record.get("pins"), int):
        yield f"The predictions were made with {counted(pins, 'pin')}: links given by hand."
    if record.get("reads_acts"):
        yield READS_ACTS


def check_rules(system: System, scorer: Scorer, corpus: Corpus) -> None:
    """Refuse a rule on a label or an act that is nowhere to be found, as it must be misspelt."""
    for rule in system.settings.rules:
        rule.pattern.check_names(corpus.dialogues)
        if rule.pattern.reads_labels:
            # A model scores the same labels in every dialogue, but a file of scores need not.
            sample = corpus.dialogues if system.layer else corpus.dialogues[:1]
            tables = filter(None, scorer.tables(sample, system.distribution))
            labels = {label for table in tables for label in table.labels}
            labels.update(relation.label for d in corpus.dialogues for relation in d.relations)
            rule.pattern.check(corpus.inventory, sorted(labels))


def system_from_options(
    preset: str,
    distribution: Distribution | None,
    decoder: Value,
    model: str | Scoring | None,
    changes: Iterable[str],
    rules: Iterable[str] = (),
) -> System:
    """The system that a command's options, or a library call's keywords, describe."""
    system = load_preset(preset, distribution, str(decoder) if decoder else None)
    settings, given = system.settings.with_text(changes), tuple(map(parse_rule, rules))
    if disobeyed := replace(settings, rules=given).disobeyed:
        raise DiscvizError(f"{disobeyed} The ilp decoder obeys every rule")
    system = replace(system, settings=settings.with_rules(given))
    if callable(model) or model:
        return system.with_model(model).fetched()
    if system.code:
        raise DiscvizError(
            f"the preset {preset!r} names code, which is never run unasked; to run it, pass "
            f"--model {system.model} (in Python, model=)"
        )
    return system.fetched()
