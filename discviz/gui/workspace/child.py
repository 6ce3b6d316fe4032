"""The process that does corpus-wide work, so that it never competes for the window's interpreter.

It imports no Qt. Messages are tuples that begin with their kind.
"""

import os
import signal
import time
import traceback
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection
from typing import Any

from discviz.base.errors import Cancelled, DiscvizError
from discviz.base.process import prepare_process
from discviz.discourse.dialogue import Dialogue
from discviz.pipeline import Parser, Study

_REPORT_EVERY = 0.02


class _Reporter:
    """The `Progress` of one job."""

    def __init__(self, pipe: "Connection[Any, Any]") -> None:
        self._pipe = pipe
        self._due = 0.0
        self._cancelled = False

    def __call__(self, done: int, total: int) -> None:
        if not self._cancelled and time.monotonic() >= self._due:
            self._due = time.monotonic() + _REPORT_EVERY
            # Only a cancellation, or the end of the window, arrives during a job.
            self._cancelled = self._pipe.poll()
            self._pipe.send(("progress", done, total))
        if self._cancelled:
            raise Cancelled


def serve(pipe: "Connection[Any, Any]") -> None:
    """Answer jobs until the window goes away."""
    prepare_process()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(5)
    dialogues: list[Dialogue] = []
    study = None
    with suppress(EOFError, OSError):
        while True:
            match pipe.recv():
                case ("begin",):
                    dialogues, study = [], None
                case ("dialogues", batch):
                    dialogues += batch
                case ("corpus", corpus, model):
                    corpus = replace(corpus, dialogues=tuple(dialogues))
                    study = Study(corpus, Parser(corpus.inventory, model))
                case ("job", function, arguments):
                    try:
                        pipe.send(("done", function(study, _Reporter(pipe), *arguments)))
                    except DiscvizError as error:
                        pipe.send(("failed", DiscvizError(str(error))))
                    except Exception:
                        pipe.send(("failed", RuntimeError(traceback.format_exc())))
