"""Graphviz in a process of its own: it holds the interpreter, for seconds on a large graph."""

import json
import os
import sys

from PySide6.QtCore import QObject, QProcess, QProcessEnvironment, Signal

from discviz.layout import graphviz
from discviz.layout.graphviz import Placement, Request

_PATIENCE_MS = 20
"""A small graph is back within this, and is then drawn with no blank frame before it."""


class Placer(QObject):
    """GUI thread only. Each `placed` is a cue to ask again."""

    placed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.failed = False
        """Whether the last question is one on which the process has ended."""
        self._fatal: Request | None = None
        self._process: QProcess | None = None
        self._running: Request | None = None
        self._asking = False

    def ask(self, request: Request) -> Placement | None:
        if not graphviz.recall(request) and request not in (self._running, self._fatal):
            # A small graph is soon done. A large one is not worth the wait, now that it is stale.
            if self._running and len(self._running.nodes) > graphviz.LARGE:
                self.close()
            if not self._running:
                self._send(request)
        self.failed = request == self._fatal
        return graphviz.recall(request)

    def _send(self, request: Request) -> None:
        process = self._process or self._start()
        self._running, self._asking = request, True
        process.write(json.dumps(request).encode() + b"\n")
        process.waitForReadyRead(_PATIENCE_MS if len(request.nodes) < 40 else 0)
        self._asking = False

    def _start(self) -> QProcess:
        self._process = process = QProcess(self)
        environment = QProcessEnvironment.systemEnvironment()
        environment.insert("PYTHONPATH", os.pathsep.join(sys.path))
        process.setProcessEnvironment(environment)
        process.setStandardErrorFile(QProcess.nullDevice())
        process.readyReadStandardOutput.connect(self._read)
        process.finished.connect(self._give_up)
        process.errorOccurred.connect(self._give_up)
        process.start(sys.executable, ["-P", "-m", graphviz.__name__])
        return process

    def _read(self) -> None:
        if self._process and self._running and self._process.canReadLine():
            answer = bytes(self._process.readLine().data())
            graphviz.remember(self._running, Placement.from_json(answer))
            self._running = None
            if not self._asking:
                self.placed.emit()

    def _give_up(self) -> None:
        self._fatal = self._running
        self.close()
        if not self._asking:
            self.placed.emit()

    def close(self) -> None:
        """End the process. The next question starts another."""
        if process := self._process:
            self._process = self._running = None
            process.blockSignals(True)
            process.kill()
            process.waitForFinished(50)
            process.deleteLater()
