"""What runs in a `Child`: it answers pickled calls from standard input on standard output."""

import os
import pickle
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from queue import SimpleQueue
from typing import IO, Any, TypeVar

from discviz.base.errors import Cancelled, DiscvizError, logged
from discviz.base.progress import Progress

T = TypeVar("T")
_REPORT_EVERY = 0.05


def send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(message)
    pipe.flush()


def attempt(function: Callable[..., Any], arguments: tuple[Any, ...], progress: Progress) -> bytes:
    """The call's result or its failure, pickled."""
    failure: Exception
    try:
        return pickle.dumps(("done", function(*arguments, progress)))
    except Cancelled:
        failure = Cancelled()
    except DiscvizError as error:
        failure = DiscvizError(str(error))
    except Exception:
        failure = RuntimeError(traceback.format_exc())
    return pickle.dumps(("failed", failure))


class _Parent:
    """The child's end of the pipes."""

    def __init__(self) -> None:
        self._input, self._output = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        # The input of the functions that run here is empty, and they print to standard error.
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        if sys.platform != "win32":
            # A fork that kept the pipe open would hide this process's crash from the parent.
            os.register_at_fork(after_in_child=lambda: os.dup2(2, self._output.fileno()))
        self._messages: SimpleQueue[tuple[int, bytes]] = SimpleQueue()
        self._running = self._cancelled = -1
        self._next_report = 0.0

    def serve(self) -> None:
        threading.Thread(target=self._listen, daemon=True).start()
        while True:
            self._running, call = self._messages.get()
            send(self._output, attempt(_run, (call,), self._report))

    def ask(self, function: Callable[..., Any], arguments: tuple[object, ...]) -> Any:
        send(self._output, pickle.dumps(("ask", function, arguments)))
        outcome, value = pickle.loads(self._messages.get()[1])
        if outcome == "failed":
            raise value
        return value

    def _listen(self) -> None:
        """This runs on a thread of its own, so that a cancellation is heard during a call."""
        with logged(EOFError, OSError, pickle.UnpicklingError):
            while True:
                kind, number, content = pickle.load(self._input)
                if kind == "cancel":
                    self._cancelled = max(self._cancelled, number)
                else:
                    self._messages.put((number, content))

    def _report(self, done: int, total: int) -> None:
        if self._cancelled == self._running:
            raise Cancelled
        if time.monotonic() >= self._next_report:
            self._next_report = time.monotonic() + _REPORT_EVERY
            send(self._output, pickle.dumps(("progress", done, total)))


def _run(call: bytes, progress: Progress) -> Any:
    function, arguments = pickle.loads(call)
    return function(*arguments, progress)


_parent: _Parent | None = None


def ask_parent(function: Callable[..., T], *arguments: object) -> T:
    """From a child, run `function(*arguments, progress)` on the parent's thread that called it."""
    assert _parent
    value: T = _parent.ask(function, arguments)
    return value


def main() -> None:
    global _parent
    # On Windows, Ctrl+C reaches every process of the console.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _parent = _Parent()
    _parent.serve()
