"""The window's handle on a process that holds the corpus and runs jobs over it."""

import multiprocessing
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar

from PySide6.QtCore import QObject

from discviz.base.errors import DiscvizError
from discviz.base.progress import Progress, stopped
from discviz.discourse.corpus import Corpus
from discviz.gui.workspace import child
from discviz.gui.workspace.worker import Worker

T = TypeVar("T")

# Pickling holds the interpreter, so the corpus crosses in parts.
_BATCH = 50


class Background(Worker):
    """Runs `function(study, progress, *arguments)` in a process that starts at the first job.

    `study` is a `pipeline.Study` of the corpus as it was opened. The function must be importable
    and its arguments and answer picklable. Call from the GUI thread.
    """

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._subject: tuple[Corpus, str] | None = None
        self._sent: tuple[Corpus, str] | None = None
        self._process: BaseProcess | None = None
        self._pipe: Any = None

    def study(self, corpus: Corpus, model: str) -> None:
        """Set what later jobs work on."""
        self._subject = (corpus, model)

    def run(
        self,
        channel: str,
        function: Callable[..., T],
        *arguments: object,
        done: Callable[[T], object],
        failed: Callable[[str], object] | None = None,
        progress: Progress | None = None,
    ) -> None:
        work = partial(self._call, self._subject, function, arguments)
        self.submit(channel, work, done, failed=failed, progress=progress)

    def close(self) -> None:
        self.cancel()
        self._stop_process()
        super().close()
        self._stop_process()

    def _stop_process(self) -> None:
        if process := self._process:
            process.kill()
            process.join()

    def _call(
        self,
        subject: tuple[Corpus, str] | None,
        function: Callable[..., T],
        arguments: tuple[object, ...],
        progress: Progress,
    ) -> T:
        try:
            self._prepare(subject)
            progress(0, 0)
            self._pipe.send(("job", function, arguments))
            return self._answer(progress)  # type: ignore[no-any-return]
        except (EOFError, OSError) as error:
            self._stop_process()
            raise DiscvizError("The background process stopped; try again.") from error

    def _prepare(self, subject: tuple[Corpus, str] | None) -> None:
        if not (self._process and self._process.is_alive()):
            context = multiprocessing.get_context("spawn")
            self._pipe, far_end = context.Pipe()
            process = context.Process(target=child.serve, args=(far_end,), daemon=True)
            process.start()
            far_end.close()
            self._process, self._sent = process, None
        if subject and subject is not self._sent:
            corpus, model = subject
            self._pipe.send(("begin",))
            for start in range(0, len(corpus.dialogues), _BATCH):
                self._pipe.send(("dialogues", corpus.dialogues[start : start + _BATCH]))
            self._pipe.send(("corpus", replace(corpus, dialogues=(), sources={}), model))
            self._sent = subject

    def _answer(self, progress: Progress) -> Any:
        done = total = 0
        cancelling = False
        while True:
            if not cancelling and stopped(progress, done, total):
                cancelling = True
                self._pipe.send(("cancel",))
            if self._pipe.poll(0.02):
                match self._pipe.recv():
                    case ("progress", done, total):
                        pass
                    case ("done", value):
                        return value
                    case ("failed", error):
                        raise error
