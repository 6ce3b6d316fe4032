"""Corpora and predictions that a script hands over as Python values. They are read as files are.

An *answer* is what a parser gives for one dialogue: links, or scores.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from discviz.base.errors import DiscvizError
from discviz.base.progress import silent
from discviz.decoding.result import Result
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue, Link
from discviz.discourse.scores import ScoreTable
from discviz.formats import imported_scores, json_files
from discviz.formats.fields import Json
from discviz.formats.loading import assembled
from discviz.formats.parsers.links import output_of
from discviz.formats.predictions import corpus_of_outputs
from discviz.formats.reading import Fault, Reading

LabelOrder = Sequence[str | None] | None
"""The labels along the last axis of an array of scores. `None` among them is no link."""

_FORM = 'links, or {"attach": matrix, "labels": {name: matrix}}'
_MATRIX_KEYS = ("attach", "labels")
_LINK_KEYS = {"source", "label", "type", "relation"}
"""The keys that tell a link from a scored pair, which has `x` and `y` too."""


def corpus_from(entries: Iterable[Any], name: str, predicted: bool = False) -> Corpus:
    """A corpus of `Dialogue`s, or of dicts as JSON files have them."""
    entries, path, reading = list(entries), Path(name), Reading(predicted=predicted)
    if entries and all(isinstance(entry, Dialogue) for entry in entries):
        reading.dialogues += entries
    else:
        try:
            json_files.read_dialogues(path, _as_json(entries), reading, silent)
        except Fault as error:
            raise DiscvizError(f"{name}: {error}") from error
    return replace(assembled(path, reading), name=name, path=None)


def predictions_from(
    answers: Iterable[Any] | Mapping[str, Any], gold: Corpus, name: str, order: LabelOrder = None
) -> Corpus:
    """A corpus of whole predicted dialogues, or of answers by id or in the gold's order."""
    ids = list(answers) if isinstance(answers, Mapping) else []
    given = list(answers.values() if isinstance(answers, Mapping) else answers)
    if given and all(isinstance(each, Dialogue) for each in given):
        return corpus_from(given, name)
    entries = [_entry_of(answer, order) for answer in given]
    for id_, entry in zip(ids, entries, strict=False):
        entry["id"] = str(id_)
    if any("edus" in entry for entry in entries):
        return corpus_from(entries, name, predicted=True)
    corpus = corpus_of_outputs(Path(name), map(output_of, entries), gold, "links")
    return replace(corpus, name=name, path=None)


def _entry_of(answer: object, order: LabelOrder = None) -> Json:
    """The object that a file would have for this answer."""
    if isinstance(answer, Result):
        answer = answer.links
    entry: Json
    if _are_links(answer):
        entry = {"relations": answer}
    else:
        entry = dict(answer) if isinstance(answer, Mapping) else {"scores": answer}
    if "attach" in entry:
        entry["scores"] = {key: entry.pop(key, None) for key in _MATRIX_KEYS}
    # A script may have added "links" to a copy of the gold's dict, which has gold's "relations".
    if "links" in entry:
        entry["relations"] = entry.pop("links")
    if "relations" in entry:
        links = entry["relations"]
        entry["relations"] = json.loads(_as_json(list(links) if _are_links(links) else links))
    for key in entry.keys() & imported_scores.KEYS:
        entry[key] = _with_arrays(entry[key])
    return {"label_order": order, **entry} if order else entry


def scores_of_answer(answer: object, size: int, order: LabelOrder = None) -> ScoreTable:
    """The scores in an answer about `size` EDUs. Links become scores that are certain."""
    entry = _entry_of(answer, order)
    known = (*imported_scores.KEYS, "relations", "id", "edus")
    stray = [key for key in entry if key not in known]
    if stray and isinstance(answer, Mapping) and "attach" in answer:
        raise DiscvizError(f"the key {stray[0]!r} is unknown; expected {_FORM}")
    if "relations" in entry and "scores" not in entry:
        return _table_of_links(entry, size)
    if not isinstance(entry.get("scores"), ScoreTable | np.ndarray | dict | list):
        found = "None" if answer is None else type(answer).__name__
        if isinstance(answer, Mapping):
            found = 'a dict without "attach"'
        raise DiscvizError(f"expected {_FORM}, not {found}")
    try:
        table = imported_scores.read(entry, size)
    except Fault as error:
        raise DiscvizError(f"{' '.join(str(error).split())} ({size} EDUs)") from error
    assert table
    return table


def _table_of_links(entry: Json, size: int) -> ScoreTable:
    output = output_of(entry)
    if output.fault:
        raise DiscvizError(output.fault)
    for source, target, _ in output.links:
        if not (0 <= source < size and 0 <= target < size):
            raise DiscvizError(
                f"the link from {source} to {target} is for a longer dialogue, or counts from 1; "
                f"the EDUs are numbered 0 to {size - 1}"
            )
    links = [link for link in output.links if link.source != link.target]
    stated = {link: output.reasons.get(link, "") for link in links}
    return replace(ScoreTable.certain(size, links), stated=stated)


def _are_links(answer: object) -> bool:
    """Whether an answer lists links, and not scored pairs or the rows of a matrix."""
    if isinstance(answer, Mapping):  # As `distribute` gives them.
        return all(isinstance(key, Link) for key in answer)
    return isinstance(answer, list | tuple | set) and all(
        isinstance(each, tuple)
        or (isinstance(each, Mapping) and "attach" not in each and not _LINK_KEYS.isdisjoint(each))
        or (isinstance(each, list) and len(each) == 3 and isinstance(each[2], str))
        for each in answer
    )


def _with_arrays(value: Any) -> Any:
    """A tensor becomes a NumPy array, whatever its device and whether or not it has a gradient."""
    if isinstance(value, Mapping):
        return {key: _with_arrays(each) for key, each in value.items()}
    if hasattr(value, "tolist") and not isinstance(value, np.ndarray):
        return np.array(value.tolist())
    return value


def _as_json(value: object) -> str:
    def plain(other: Any) -> object:
        if isinstance(other, ScoreTable):
            return imported_scores.write(other, {})["scores"]
        return other.tolist() if hasattr(other, "tolist") else str(other)

    try:
        return json.dumps(value, default=plain)
    except (TypeError, ValueError) as error:
        raise DiscvizError(f"the data is not such as JSON holds: {error}") from error
