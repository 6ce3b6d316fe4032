"""Loading a user's function, calling it, and putting its failures into words."""

import sys
import traceback
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from operator import attrgetter
from pathlib import Path
from types import ModuleType

from discviz.base.errors import DiscvizError
from discviz.base.progress import Progress
from discviz.base.words import shortened, some
from discviz.discourse.dialogue import NOTE, Dialogue, Features
from discviz.discourse.scores import ScoreTable
from discviz.formats.values import scores_of_answer
from discviz.systems.functions.naming import Code, functions_in

Scoring = Callable[[Dialogue], object]


def without_annotation(dialogue: Dialogue) -> Dialogue:
    """The dialogue without what could give gold away: links, CDUs, pins, notes and extra fields."""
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
        if isinstance(answer, Iterator):  # Its code runs only now.
            answer = list(answer)
    except (Exception, SystemExit) as error:
        file = getattr(getattr(function, "__code__", None), "co_filename", "")
        raise DiscvizError(_described(error, file)) from error
    try:
        return scores_of_answer(answer, len(dialogue.edus))
    except DiscvizError as error:
        raise DiscvizError(f"returned a wrong answer: {error}") from error


def load_and_call(code: Code, dialogue: Dialogue, progress: Progress) -> ScoreTable:
    """This runs in the function's own process, which loads the file once."""
    table = call(_load(*code), dialogue)
    # A label may be of a class in the user's file, such as an enum, which discviz cannot unpickle.
    return replace(table, labels=tuple(map(str.__str__, table.labels)))


@cache
def _load(file: Path, name: str) -> Scoring:
    sys.argv = [str(file)]
    sys.path.insert(0, str(file.parent))
    # Python takes a compiled file for fresh if its source changed within the same second.
    sys.dont_write_bytecode = True
    module = ModuleType(file.stem)
    module.__file__ = str(file)
    sys.modules.setdefault(file.stem, module)
    try:
        exec(compile(file.read_bytes(), file, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise DiscvizError(f"could not be loaded: it {_described(error, str(file))}") from error
    try:
        function: Scoring = attrgetter(name)(module)
    except AttributeError as error:
        others = some(functions_in(file), 8) or "no functions"
        raise DiscvizError(f"was not found: the file has {others}") from error
    return function


def _described(error: BaseException, file: str) -> str:
    """The error in words, with the last line reached in the user's file, or else in any file."""
    if isinstance(error, SystemExit):
        what = f"called sys.exit({error.code!r})"
    else:
        what = f"raised {type(error).__name__}: {error}".removesuffix(": ")
    what = shortened(" ".join(what.split()), 200)
    frames = traceback.extract_tb(error.__traceback__)[1:]
    if isinstance(error, SyntaxError) or not frames:
        return what
    last = ([frame for frame in frames if frame.filename == file] or frames)[-1]
    return f"{what} ({Path(last.filename).name}, line {last.lineno})"
