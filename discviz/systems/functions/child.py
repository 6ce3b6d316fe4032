"""The process in which a function from a file runs.

It reads pickled dialogues from standard input, and answers each on standard output with a pickled
table, or with the words for what went wrong.
"""

import faulthandler
import os
import pickle
import sys
import threading
from operator import attrgetter
from pathlib import Path
from queue import SimpleQueue
from types import ModuleType
from typing import BinaryIO

from discviz.base.errors import DiscvizError, logged
from discviz.base.words import some
from discviz.discourse.dialogue import Dialogue
from discviz.systems.functions.calling import Scoring, call, described
from discviz.systems.functions.naming import functions_in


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
        raise DiscvizError(f"could not be loaded: it {described(error, str(file))}") from error
    try:
        function: Scoring = attrgetter(name)(module)
    except AttributeError as error:
        others = some(functions_in(file), 8) or "no functions"
        raise DiscvizError(f"was not found: the file has {others}") from error
    return function


def _listen(requests: BinaryIO, dialogues: SimpleQueue[Dialogue]) -> None:
    """On a thread, so that the process ends with its parent even while the function runs."""
    with logged(EOFError, OSError, pickle.UnpicklingError):
        while True:
            dialogues.put(pickle.load(requests))
    os._exit(0)


def main(file: str, name: str, seconds: str) -> None:
    # The function's own input is empty, and what it prints goes to standard error.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    dialogues: SimpleQueue[Dialogue] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, dialogues), daemon=True).start()
    function = None
    while dialogue := dialogues.get():
        # For when the parent is gone, and compiled code that hangs keeps `_listen` from running.
        faulthandler.dump_traceback_later(float(seconds) + 5, exit=True)
        try:
            if function is None:
                function = _load(Path(file), name)
            answer: object = call(function, dialogue)
        except DiscvizError as error:
            answer = str(error)
        faulthandler.cancel_dump_traceback_later()
        answers.write(pickle.dumps(answer))
        answers.flush()


if __name__ == "__main__":
    main(*sys.argv[1:])
