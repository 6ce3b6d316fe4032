"""Graphviz in a process of its own: it holds the interpreter, for seconds on a large graph."""

import json
import os
import sys

from PySide6.QtCore import QObject, QProcess, QProcessEnvironment, QTimer, Signal

from discviz.base.errors import DiscvizError
from discviz.layout import graphviz
from discviz.layout.graphviz import Placement, Request

_PATIENCE_MS = 20
"""A small graph is back within this, and is then drawn with no blank frame before it."""
_GRACE_MS = 150
"""How long a layout that is no longer wanted may go on. A new process takes about as long."""
_WATCHDOG = """
import os, signal, sys
try:
    sys.stdin.read()
finally:
    os.kill(int(sys.argv[1]), signal.SIGTERM)
"""
"""Its input ends when the window dies, which Graphviz's process is too busy to notice."""


class Placer(QObject):
    """GUI thread only. Each `placed` is a cue to ask again."""

    placed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._fatal: Request | None = None
        """The last request on which the process crashed."""
        self._process: QProcess | None = None
        self._running: Request | None = None
        self._asking = False
        self._grace = QTimer(self, singleShot=True, interval=_GRACE_MS)
        self._grace.timeout.connect(self._interrupt)

    def ask(self, request: Request) -> Placement | None:
        """None until the answer is there."""
        if request == self._running:
            self._grace.stop()
        elif not self._running and request != self._fatal and not graphviz.recall(request):
            self._send(request)
        if request == self._fatal:
            raise DiscvizError(
                "Graphviz could not lay this graph out. The transcript view shows it."
            )
        return graphviz.recall(request)

    def abandon(self) -> None:
        """The running layout is soon stopped, unless it is asked for again."""
        if self._running and not self._grace.isActive():
            self._grace.start()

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
        if pid := process.processId():
            watchdog = QProcess(process)
            watchdog.start(sys.executable, ["-I", "-S", "-c", _WATCHDOG, str(pid)])
        return process

    def _read(self) -> None:
        if self._process and self._running and self._process.canReadLine():
            answer = bytes(self._process.readLine().data())
            graphviz.remember(self._running, Placement.from_json(answer))
            self._running = None
            self._grace.stop()
            if not self._asking:
                self.placed.emit()

    def _give_up(self) -> None:
        self._fatal = self._running
        self._interrupt()

    def _interrupt(self) -> None:
        self.close()
        if not self._asking:
            self.placed.emit()

    def close(self) -> None:
        """End the process. The next question starts another."""
        self._grace.stop()
        if process := self._process:
            self._process = self._running = None
            process.blockSignals(True)
            for each in (*process.findChildren(QProcess), process):
                each.kill()
                each.waitForFinished(50)
            process.deleteLater()
