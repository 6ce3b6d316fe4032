"""A child process that runs functions for this one. Every child process of discviz is a `Child`.

`multiprocessing` would import the script that calls the library a second time, and cannot start
a process from a daemonic one. `child_main` is the other end of the pipes.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from discviz.base.child_main import attempt, send
from discviz.base.errors import DiscvizError, logged
from discviz.base.progress import Progress, silent, stopped

T = TypeVar("T")
_GRACE = 2.0
"""Seconds after which a process that goes on with a cancelled call is ended."""
_MAIN = "from discviz.base.child_main import main; main()"
_WATCHDOG = """
import os, signal, sys
try:
    sys.stdin.read()
finally:
    getattr(os, "killpg", os.kill)(int(sys.argv[1]), getattr(signal, "SIGKILL", signal.SIGTERM))
"""
"""A program that kills the child when the parent dies, which closes the watchdog's input. The
child cannot do so itself while it is busy in compiled code."""


class ChildEnded(DiscvizError):
    """The process crashed, or was ended, during a call. The message says how."""


class Child:
    """A process that takes one call at a time. It ends with this object, or when discviz dies."""

    def __init__(self, *, quiet: bool = False) -> None:
        """What the child prints goes to standard error, unless it is `quiet`."""
        python, flags = Path(sys.executable), 0
        if sys.platform == "win32" and python.name.lower() == "pythonw.exe":
            # With no console to inherit, each program that a user's function starts would open
            # a window for one. So the child gets a hidden console.
            python, flags = python.with_name("python.exe"), subprocess.CREATE_NO_WINDOW
        self._process = subprocess.Popen(
            [python, "-u", "-P", "-c", _MAIN],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL if quiet or not sys.__stderr__ else None,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            start_new_session=True,
            creationflags=flags,
        )
        self.pid = self._process.pid
        watchdog = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _WATCHDOG, str(self.pid)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self.end = weakref.finalize(self, _kill, self._process, watchdog)
        """Kills the process, from any thread. A call that is under way raises `ChildEnded`."""
        self._writing = threading.Lock()
        self._calls = 0
        self._answered = threading.Event()
        self._answered.set()

    @property
    def alive(self) -> bool:
        return self.end.alive and self._process.poll() is None

    def call(
        self, function: Callable[..., T], *arguments: object, progress: Progress = silent
    ) -> T:
        """Wait for `function(*arguments, progress)`, which must all be fit to pickle."""
        self._calls += 1
        self._answered = threading.Event()
        try:
            progress(0, 0)
            self._send("call", self._calls, pickle.dumps((function, arguments)))
            return self._answer(progress)  # type: ignore[no-any-return]
        finally:
            self._answered.set()

    def cancel(self) -> None:
        """The call that is under way raises `Cancelled` at its next report. This does not wait."""
        number, answered = self._calls, self._answered

        def stop() -> None:
            with logged(ChildEnded):
                self._send("cancel", number, b"")
            if not answered.wait(_GRACE):
                self.end()

        threading.Thread(target=stop, daemon=True).start()

    def _answer(self, progress: Progress) -> Any:
        while True:
            match self._receive():
                case ("progress", done, total):
                    # Even if cancelled, wait for the answer, or the next call would receive it.
                    stopped(progress, done, total)
                case ("ask", function, arguments):
                    self._send("reply", 0, attempt(function, arguments, progress))
                case ("done", value):
                    return value
                case ("failed", error):
                    raise error

    def _send(self, kind: str, number: int, content: bytes) -> None:
        assert self._process.stdin
        try:
            with self._writing:
                send(self._process.stdin, pickle.dumps((kind, number, content)))
        except (OSError, ValueError) as error:
            raise self._ended() from error

    def _receive(self) -> Any:
        assert self._process.stdout
        try:
            return pickle.load(self._process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError) as error:
            raise self._ended() from error

    def _ended(self) -> ChildEnded:
        self.end()
        status = self._process.wait()
        return ChildEnded(signal.strsignal(-status) if status < 0 else f"exit status {status}")


def _kill(process: "subprocess.Popen[bytes]", watchdog: "subprocess.Popen[bytes]") -> None:
    """Kill the child and, where the platform groups them, the processes that it started."""
    watchdog.kill()
    with logged(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
    for each in (watchdog, process):
        with logged(OSError), each:
            each.wait()
