"""A function in a file, run in one process that all of discviz's threads and processes share.

The window's job processes get a proxy, which asks the window for the scores. So the function's
weights are loaded once, no text is scored twice, and a failure is known to all.
"""

import os
import threading
from collections.abc import Callable
from uuid import uuid4
from weakref import WeakValueDictionary

from discviz.base.child import Child, ChildEnded
from discviz.base.child_main import ask_parent
from discviz.base.errors import DiscvizError, logged
from discviz.base.files import file_version
from discviz.base.progress import Progress, wait_until, wake_waiters
from discviz.base.words import some
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.scores import ScoreTable
from discviz.systems.functions.calling import load_and_call
from discviz.systems.functions.function import Function
from discviz.systems.functions.naming import Code, functions_in

_ABANDONED = 2.0
"""A call is killed when nobody has waited for so many seconds. Each move of a slider cancels one
job and starts another, and that must not make the function load its weights again."""
_LIMIT = "DISCVIZ_FUNCTION_SECONDS"
_DEFAULT_SECONDS = 300
_MOST_SECONDS = 1_000_000


def _time_limit() -> float:
    """The seconds that one dialogue may take. For the first, that includes loading the file."""
    text = os.environ.get(_LIMIT) or str(_DEFAULT_SECONDS)
    with logged(ValueError):
        if float(text) > 0:
            return min(float(text), _MOST_SECONDS)
    raise DiscvizError(f"{_LIMIT} is {text!r}, not a number of seconds above 0")


class _SharedFunction(Function):
    """A function that is pickled as a key. In any other process it unpickles as a proxy."""

    def __init__(self, name: str, key: str) -> None:
        super().__init__(name)
        self._key = key
        _by_key[key] = self

    def __reduce__(self) -> tuple[Callable[[str, str], Function], tuple[str, str]]:
        return _unpickled, (self.name, self._key)

    def table(self, text: Dialogue, progress: Progress) -> ScoreTable:
        return ask_parent(_table_for_proxy, self._key, text)


_by_key: WeakValueDictionary[str, Function] = WeakValueDictionary()


def _unpickled(name: str, key: str) -> Function:
    return _by_key.get(key) or _SharedFunction(name, key)


def _table_for_proxy(key: str, text: Dialogue, progress: Progress) -> ScoreTable:
    if not (function := _by_key.get(key)):
        raise DiscvizError("The function is no longer in use.")
    return function.table(text, progress)


class _Call:
    """One dialogue in the function's process. It may outlast the job that asked for it."""

    def __init__(self, child: Child) -> None:
        self.child = child
        self.waiters = 0
        self.finished = False
        self.stopped_for: str | None = None
        """Why its process was killed, if it was. Empty if the function was not at fault."""

    def stop(self, reason: str = "") -> None:
        if not self.finished:
            self.stopped_for = reason
            self.child.end()


def _after(seconds: float, work: Callable[[], None]) -> threading.Timer:
    timer = threading.Timer(seconds, work)
    timer.daemon = True
    timer.start()
    return timer


class FileFunction(_SharedFunction):
    """The function's process starts at the first call. Any thread may call it."""

    def __init__(self, code: Code) -> None:
        super().__init__(code.short, uuid4().hex)
        if not code.function:
            names = some(functions_in(code.file), 8) or "none"
            raise DiscvizError(f"{code.file}: name a function, as FILE.py:FUNCTION; it has {names}")
        self.code, self._seconds = code, _time_limit()
        self.failure = ""
        """The message of a failure, after which the function is never called again."""
        self._version = file_version(code.file)
        self._tables: dict[Dialogue, ScoreTable] = {}
        self._child: Child | None = None
        self._call: _Call | None = None
        self._lock = threading.Lock()
        self._interruptions = 0

    @property
    def outdated(self) -> bool:
        """Whether the file has changed, or gone, since it was chosen."""
        with logged(DiscvizError):
            return file_version(self.code.file) != self._version
        return True

    def interrupt(self) -> None:
        """Kill the call that is under way, if any. Scores are kept, and later calls work."""
        self._interruptions += 1
        if call := self._call:
            call.stop()

    def release(self) -> None:
        """End the function's process once it is idle. A later call starts another."""
        self._child = None

    def table(self, text: Dialogue, progress: Progress) -> ScoreTable:
        interruptions = self._interruptions
        while text not in self._tables:
            progress(0, 0)
            with self._lock:
                if text in self._tables:
                    break
                if self.failure:
                    raise DiscvizError(self.failure)
                if interruptions != self._interruptions:
                    raise DiscvizError(self.failure_on(text, "was stopped"))
                # The process takes one text at a time, so this may be another thread's call.
                call = self._call or self._start(text)
                call.waiters += 1
            self._wait(call, progress)
        return self._tables[text]

    def _wait(self, call: _Call, progress: Progress) -> None:
        try:
            wait_until(lambda: call.finished, progress)
        finally:
            with self._lock:
                call.waiters -= 1
            if not call.finished:
                _after(_ABANDONED, lambda: None if call.waiters else call.stop())

    def _start(self, text: Dialogue) -> _Call:
        child = self._child
        if not (child and child.alive):
            if self.outdated:
                # Scores of two versions must not be mixed.
                reason = "was not run, as its file has changed since it was chosen"
                self.failure = self.failure_on(text, reason)
                raise DiscvizError(self.failure)
            child = self._child = Child()
        call = self._call = _Call(child)
        threading.Thread(target=self._run, args=(call, text), daemon=True).start()
        return call

    def _run(self, call: _Call, text: Dialogue) -> None:
        too_slow = f"gave no answer in {self._seconds:g} s; {_LIMIT} raises the limit"
        limit, reason = _after(self._seconds, lambda: call.stop(too_slow)), ""
        try:
            self._tables[text] = call.child.call(load_and_call, self.code, text)
        except ChildEnded as error:
            reason = f"crashed Python ({error})" if call.stopped_for is None else call.stopped_for
        except (DiscvizError, RuntimeError) as error:
            reason = str(error)
            call.child.end()
        except Exception as error:  # Unpickling an object of the user's may raise anything.
            reason = f"returned a wrong answer: {error}"
            call.child.end()
        finally:
            limit.cancel()
            with self._lock:
                self.failure = reason and self.failure_on(text, reason)
                self._call = None
                call.finished = True
            wake_waiters()
