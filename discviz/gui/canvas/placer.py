"""Graphviz in a process of its own: it holds the interpreter, for seconds on a large graph."""

import threading

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from discviz.base.child import Child
from discviz.base.errors import DiscvizError, logged
from discviz.layout import graphviz
from discviz.layout.graphviz import Placement, Request

_PATIENCE = 0.02
"""Seconds to wait for a small graph, so that it is drawn with no blank frame before it."""
_GRACE_MS = 150
"""How long a layout that is no longer wanted may go on. A new process takes about as long."""


class Placer(QObject):
    """Runs one request at a time, for the GUI thread only. On `placed`, ask again."""

    placed = Signal()
    _answered = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._crashed: Request | None = None
        """The last request on which the process crashed."""
        self._child: Child | None = None
        self._running: Request | None = None
        self._answer: list[Placement | None] = []
        """The thread appends the running request's placement, or None if Graphviz fails on it."""
        self._answered.connect(self._follow, Qt.ConnectionType.QueuedConnection)
        self._grace = QTimer(self, singleShot=True, interval=_GRACE_MS)
        self._grace.timeout.connect(self._interrupt)

    def ask(self, request: Request) -> Placement | None:
        """None until the answer is there."""
        if request == self._running:
            self._grace.stop()
        elif not self._running and request != self._crashed and not graphviz.recall(request):
            self._send(request)
        if request == self._crashed:
            raise DiscvizError(
                "Graphviz could not lay this graph out. The transcript view shows it."
            )
        return graphviz.recall(request)

    def abandon(self) -> None:
        """The running layout is soon stopped, unless it is asked for again."""
        if self._running and not self._grace.isActive():
            self._grace.start()

    def _send(self, request: Request) -> None:
        if not (self._child and self._child.alive):
            self._child = Child(quiet=True)
        child, answer = self._child, list[Placement | None]()
        self._running, self._answer = request, answer

        def call() -> None:
            placement = None
            with logged(DiscvizError, RuntimeError):
                placement = child.call(graphviz.solve, request)
            answer.append(placement)
            # The window may have closed meanwhile.
            if answer is self._answer:
                self._answered.emit()

        thread = threading.Thread(target=call, daemon=True)
        thread.start()
        thread.join(_PATIENCE if len(request.nodes) < 40 else 0)
        self._take_answer()

    def _take_answer(self) -> bool:
        if not (self._running and self._answer):
            return False
        if placement := self._answer[0]:
            graphviz.remember(self._running, placement)
        else:
            self._crashed = self._running
        self._running = None
        self._grace.stop()
        return True

    def _follow(self) -> None:
        if self._take_answer():
            self.placed.emit()

    def _interrupt(self) -> None:
        self.close()
        self.placed.emit()

    def close(self) -> None:
        """End the process. The next request starts another."""
        self._grace.stop()
        child, self._child, self._running, self._answer = self._child, None, None, []
        if child:
            child.end()
