"""From whatever a script passes to a corpus, a dialogue, predictions or a system."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from discviz.analysis.evaluation import predictions_in
from discviz.api.arguments import PATH, Source, check
from discviz.api.results import Parse
from discviz.base.errors import DiscvizError
from discviz.base.process import collector_paused
from discviz.base.words import first_of
from discviz.decoding.settings import Value
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue
from discviz.formats import values
from discviz.formats.options import with_options
from discviz.formats.predictions import in_terms_of_gold
from discviz.formats.records.choice import checked_choice
from discviz.project import any_format
from discviz.structure.distribution import Distribution
from discviz.systems.functions.calling import Scoring
from discviz.systems.parsing import system_from_options
from discviz.systems.system import System

DialogueLike = Dialogue | Mapping[str, Any]
"""A dialogue, or the dict that a JSON file has for it."""
Gold = Source | Sequence[DialogueLike]
Predicted = Source | Sequence[Any] | Mapping[str, Any]
Labels = Mapping[str, object] | Sequence[str | None] | Path | str | None

_SKIP_ADVICE = "To go on without it: skip_bad=True."


@collector_paused()
def load(
    path: Path | str | Sequence[DialogueLike],
    *,
    layer: str | None = None,
    skip_bad: bool = False,
    fields: Mapping[str, str | int] | None = None,
    encoding: str | None = None,
    dialogues_by: str | None = None,
) -> Corpus:
    """Read a file, a folder, a zip, a project or a list of dicts. What is left out gives a warning.

    `fields` says how to read an unknown table or JSON, as in `{"speaker": "who", "text": "said"}`.
    `encoding` is for text that is not Unicode, and `dialogues_by` cuts a chat, as in `"gap=30m"`.
    """
    options = {"encoding": encoding, "dialogues_by": dialogues_by}
    check({"layer": layer, "fields": fields, **options})
    if isinstance(path, PATH):
        reading = with_options(checked_choice(fields or {}), **options)
        corpus = any_format.load(path, layer=layer, fields=reading)
        if not skip_bad:
            any_format.require_whole(corpus, Path(path), _SKIP_ADVICE)
    else:
        check(entries=path)
        if layer or fields or encoding or dialogues_by:
            raise DiscvizError("layer, fields, encoding and dialogues_by are for files, not lists")
        corpus = _require_whole(values.corpus_from(path, "the data"), skip_bad)
    for problem in corpus.problems:
        warnings.warn(str(problem), stacklevel=2)
    return corpus


def _require_whole(corpus: Corpus, skip_bad: bool) -> Corpus:
    lost = [problem for problem in corpus.problems if problem.skipped]
    if lost and not (skip_bad and corpus.dialogues):
        raise DiscvizError(
            f"{first_of(lost)}. {_SKIP_ADVICE}" if corpus.dialogues else first_of(lost)
        )
    return corpus


def gold_of(given: Gold, skip_bad: bool = False) -> Corpus:
    check(gold=given)
    return given if isinstance(given, Corpus) else load(given, skip_bad=skip_bad)


def dialogue_of(given: DialogueLike) -> Dialogue:
    check(dialogue=given)
    return given if isinstance(given, Dialogue) else load([given])[0]


def predictions_of(
    given: Predicted,
    gold: Corpus,
    labels: Labels = None,
    skip_bad: bool = False,
    read_as: str | None = None,
) -> Corpus:
    check({"read_as": read_as}, predicted=given)
    if isinstance(given, PATH):
        return predictions_in(given, gold, skip_bad=skip_bad, read_as=read_as)
    if not isinstance(given, Corpus):
        # A list of labels also names the last axis of an array of scores.
        order = labels if isinstance(labels, list | tuple) else None
        record = _record_of(given.values() if isinstance(given, Mapping) else given)
        given = _require_whole(
            values.predictions_from(given, gold, "the predictions", order), skip_bad
        )
        given = replace(given, record={**given.record, **record})
    return in_terms_of_gold(gold, given, read_as)


def _record_of(answers: Iterable[object]) -> dict[str, object]:
    """The record that `parse` would write for those of the answers that `decode` made."""
    records = [answer.record for answer in answers if isinstance(answer, Parse)]
    if not records:
        return {}
    first, *others = dict.fromkeys(record["distribution"] for record in records)
    if others:
        raise DiscvizError(f"the answers mix the {first} and the {others[0]} distribution")
    return {
        "distribution": first,
        "pins": sum(record["pins"] for record in records) or None,
        **{key: any(record[key] for record in records) for key in ("in_sample", "reads_acts")},
    }


def scorer_of(model: str | Path | Scoring) -> str | Scoring:
    return model if callable(model) else os.fspath(model)


def system_of(
    preset: str,
    distribution: Distribution | None,
    model: str | Path | Scoring | None,
    changes: dict[str, Value],
    rules: Sequence[str],
) -> System:
    """The system that a call's arguments describe.

    With scores at hand, pass `model="default"`, so that a preset's own model is not loaded.
    """
    check({"distribution": distribution, "model": model}, preset=preset, rules=rules)
    # As text, so that "off" and NumPy's numbers mean what they do under --set.
    texts = [f"{name}={value}" for name, value in changes.items()]
    source = None if model is None else scorer_of(model)
    system = system_from_options(preset, distribution, changes.get("decoder"), source, texts, rules)
    for note in filter(None, (system.settings.unread(texts), *system.settings.notes)):
        warnings.warn(note, stacklevel=3)
    return system
