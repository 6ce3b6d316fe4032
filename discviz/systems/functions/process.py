"""Starting, asking and ending the process in which a function from a file runs."""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Callable
from queue import Empty, SimpleQueue

from discviz.base.errors import Cancelled, DiscvizError, logged
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.scores import ScoreTable
from discviz.systems.functions.naming import Code

TICK = 0.05
"""Seconds between two looks at whether to go on waiting."""
_LIMIT = "DISCVIZ_FUNCTION_SECONDS"
_DEFAULT_SECONDS = 300
_MOST_SECONDS = 1_000_000


def time_limit() -> float:
    """The seconds that one dialogue may take. For the first, that includes loading the file."""
    text = os.environ.get(_LIMIT) or str(_DEFAULT_SECONDS)
    with logged(ValueError):
        if float(text) > 0:
            return min(float(text), _MOST_SECONDS)
    raise DiscvizError(f"{_LIMIT} is {text!r}, not a number of seconds above 0")


class Process:
    """It is killed when this value goes, or when discviz ends.

    `multiprocessing` would import the script that calls the library a second time, and cannot
    start a process from a daemonic one.
    """

    def __init__(self, code: Code, seconds: float) -> None:
        self._seconds = seconds
        arguments = f"{__package__}.child", str(code.file), code.function, str(seconds)
        self._child = subprocess.Popen(
            [sys.executable, "-u", "-P", "-m", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if sys.__stderr__ else subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            start_new_session=True,
        )
        self.end = weakref.finalize(self, _kill, self._child)

    def ask(self, text: Dialogue, wanted: Callable[[], bool]) -> ScoreTable:
        """The message of a failure says what the function did."""
        answers: SimpleQueue[ScoreTable | str] = SimpleQueue()
        exchange = threading.Thread(target=self._exchange, args=(text, answers), daemon=True)
        exchange.start()
        deadline = time.monotonic() + self._seconds
        while wanted():
            try:
                answer = answers.get(timeout=TICK)
            except Empty:
                self._check(deadline)
                continue
            if isinstance(answer, str):
                raise DiscvizError(answer)
            return answer
        raise Cancelled

    def _exchange(self, text: Dialogue, answers: SimpleQueue[ScoreTable | str]) -> None:
        """On a thread, as a pipe cannot be given a time limit on every platform."""
        child = self._child
        assert child.stdin
        assert child.stdout
        with logged(EOFError, OSError, ValueError, pickle.UnpicklingError):
            child.stdin.write(pickle.dumps(text))
            child.stdin.flush()
            answers.put(pickle.load(child.stdout))

    def _check(self, deadline: float) -> None:
        if (status := self._child.poll()) is not None:
            how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            raise DiscvizError(f"crashed Python ({how})")
        if time.monotonic() > deadline:
            raise DiscvizError(f"gave no answer in {self._seconds:g} s; {_LIMIT} raises the limit")


def _kill(child: "subprocess.Popen[bytes]") -> None:
    """With the processes that the function started, where the platform groups them."""
    with logged(OSError):
        if sys.platform == "win32":
            child.kill()
        else:
            os.killpg(child.pid, signal.SIGKILL)
    with logged(OSError), child:
        child.wait()
