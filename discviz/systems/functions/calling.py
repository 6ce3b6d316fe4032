"""One call of a user's function: what it is given, and what is made of its answer."""

import traceback
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from discviz.base.errors import DiscvizError
from discviz.base.words import shortened
from discviz.discourse.dialogue import NOTE, Dialogue, Features
from discviz.discourse.scores import ScoreTable
from discviz.formats import imported_scores
from discviz.formats.reading import Fault

Scoring = Callable[[Dialogue], object]

_FORM = '{"attach": matrix, "labels": {name: matrix}}'
_MATRIX_KEYS = ("attach", "labels")


def text_of(dialogue: Dialogue) -> Dialogue:
    """Without all that could give gold away: links, CDUs, pins, notes and a file's other fields."""
    edus = tuple(
        replace(edu, features=_without_note(edu.features), extra="")
        if edu.features or edu.extra
        else edu
        for edu in dialogue.edus
    )
    features = _without_note(dialogue.features)
    bare = dialogue.unannotated()
    return replace(bare, edus=edus, features=features, pins=(), scores=None, extra="")


def _without_note(features: Features) -> Features:
    return tuple(feature for feature in features if feature[0] != NOTE)


def call(function: Scoring, dialogue: Dialogue) -> ScoreTable:
    """The message of a failure says what the function did, as in `raised KeyError: …`."""
    try:
        answer = function(dialogue)
    except (Exception, SystemExit) as error:
        file = getattr(getattr(function, "__code__", None), "co_filename", "")
        raise DiscvizError(described(error, file)) from error
    try:
        return table_of(answer, len(dialogue.edus))
    except DiscvizError as error:
        raise DiscvizError(f"returned wrong scores: {error}") from error


def described(error: BaseException, file: str) -> str:
    """With the last line that was reached in the user's file, or else the last of all."""
    if isinstance(error, SystemExit):
        what = f"called sys.exit({error.code!r})"
    else:
        what = f"raised {type(error).__name__}: {error}".removesuffix(": ")
    what = shortened(" ".join(what.split()), 200)
    if isinstance(error, SyntaxError):
        return what
    frames = traceback.extract_tb(error.__traceback__)[1:]
    for frame in ([each for each in frames if each.filename == file] or frames)[-1:]:
        what += f" ({Path(frame.filename).name}, line {frame.lineno})"
    return what


def table_of(answer: object, size: int) -> ScoreTable:
    """From any form that a file's scores may have, with arrays or lists."""
    if isinstance(answer, ScoreTable):
        if answer.size != size:
            raise DiscvizError(f"the scores are for {answer.size} EDUs, not {size}")
        return answer
    fields = dict(answer) if isinstance(answer, Mapping) else {"scores": answer}
    if "attach" in fields:
        if stray := [key for key in fields if key not in (*_MATRIX_KEYS, *imported_scores.KEYS)]:
            raise DiscvizError(f"the key {stray[0]!r} is unknown; expected {_FORM}")
        fields["scores"] = {key: fields.get(key) for key in _MATRIX_KEYS}
    scores = fields.get("scores")
    if hasattr(scores, "shape") or (isinstance(scores, list) and any(map(_is_array, scores))):
        scores = fields["scores"] = {"attach": scores}
    if not isinstance(scores, dict | list):
        found = 'a dict without "attach"' if isinstance(answer, Mapping) else type(answer).__name__
        raise DiscvizError(f"expected {_FORM}, not {'None' if answer is None else found}")
    if isinstance(scores, dict) and not isinstance(scores.get("labels"), dict | None):
        raise DiscvizError('"labels" must be a dict with a matrix for each label')
    try:
        table = imported_scores.read(fields, size)
    except (Fault, TypeError, ValueError, RuntimeError) as error:
        # The last three come from values that no JSON file could hold, such as a tensor on a GPU.
        raise DiscvizError(f"{' '.join(str(error).split())} ({size} EDUs)") from error
    assert table
    return table


def _is_array(value: object) -> bool:
    return isinstance(value, np.ndarray)
