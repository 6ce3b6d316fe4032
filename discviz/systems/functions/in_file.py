"""A function in a file, run in one process that all of discviz's threads and processes share."""

import threading
import time
from collections.abc import Callable

from discviz.base.errors import Cancelled, DiscvizError, logged
from discviz.base.files import naming
from discviz.base.progress import Progress
from discviz.base.words import some
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.scores import ScoreTable
from discviz.systems.functions import relay
from discviz.systems.functions.function import Function
from discviz.systems.functions.naming import Code, functions_in
from discviz.systems.functions.process import TICK, Process, time_limit

_ABANDONED = 2.0
"""A call is killed when nobody has waited for so many seconds. Each move of a slider cancels one
job and starts another, and that must not make the function load its weights again."""


class FileFunction(Function):
    """Making one runs nothing yet. Any thread may call it."""

    def __init__(self, code: Code) -> None:
        super().__init__(code.short)
        if not code.function:
            names = some(functions_in(code.file), 8) or "none"
            raise DiscvizError(f"{code.file}: name a function, as FILE.py:FUNCTION; it has {names}")
        self.code, self._seconds = code, time_limit()
        self.failure = ""
        """After one, the function is never called again."""
        self._stamp = self._read_stamp()
        self._tables: dict[Dialogue, ScoreTable] = {}
        self._process: Process | None = None
        self._turn = threading.Condition()
        self._busy, self._stops, self._waited = False, 0, 0.0

    def __reduce__(self) -> tuple[Callable[..., Function], tuple[object, ...]]:
        return relay.shared(self)

    def _read_stamp(self) -> tuple[int, int]:
        with naming(self.code.file):
            status = self.code.file.stat()
        return status.st_mtime_ns, status.st_size

    @property
    def outdated(self) -> bool:
        """Whether the file has changed, or gone, since it was chosen."""
        with logged(DiscvizError):
            return self._read_stamp() != self._stamp
        return True

    def interrupt(self) -> None:
        """Kill the call that is under way, if any. Scores are kept, and it may be asked again."""
        with self._turn:
            self._stops += 1

    def release(self) -> None:
        """End its process once that is idle. An export that still needs it starts another."""
        self._process = None

    def table(self, text: Dialogue, progress: Progress) -> ScoreTable:
        stops = self._stops
        while text not in self._tables:
            progress(0, 0)
            with self._turn:
                if text in self._tables:
                    break
                if self.failure:
                    raise DiscvizError(self.failure)
                if stops != self._stops:
                    raise DiscvizError(self.failed(text, "was stopped"))
                self._waited = time.monotonic()
                if not self._busy:
                    self._busy = True
                    threading.Thread(target=self._call, args=(text, stops), daemon=True).start()
                self._turn.wait(TICK)
        return self._tables[text]

    def _call(self, text: Dialogue, stops: int) -> None:
        """On a thread of its own, as it may outlast the job that asked."""

        def wanted() -> bool:
            return stops == self._stops and time.monotonic() < self._waited + _ABANDONED

        process, answered = self._process, False
        try:
            if not process:
                if self.outdated:
                    # Scores of two versions must not be mixed.
                    raise DiscvizError("was not run, as its file has changed since it was chosen")
                process = self._process = Process(self.code, self._seconds)
            self._tables[text] = process.ask(text, wanted)
            answered = True
        except Cancelled:
            pass
        except (DiscvizError, OSError) as error:
            self.failure = self.failed(text, error)
        finally:
            if process and not answered:
                process.end()
                self._process = None
            with self._turn:
                self._busy = False
                self._turn.notify_all()
