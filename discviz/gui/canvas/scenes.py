"""From a picture to its scene, without ever holding up the window."""

import time
from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtCore import QObject, QSize, QTimer, Signal

from discviz.base.errors import DiscvizError
from discviz.gui.canvas.painter import measure
from discviz.gui.canvas.placer import Placer
from discviz.layout.graph import Graphs
from discviz.layout.picture import Options, Picture
from discviz.layout.scene import Scene
from discviz.layout.transcript import TranscriptLayout

_SLICE = 0.03
"""Seconds of work after which events have their turn."""
_LONG = 500
"""A transcript of more EDUs than this takes more than one slice."""


class Scenes(QObject):
    """GUI thread only. It answers the newest request: at once, unless there is much to do."""

    ready = Signal(object)
    gave_up = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.pending = False
        self.failure = ""
        """Why the pending request gets no scene, if it does not."""
        self._placer = Placer(self)
        self._placer.placed.connect(self._begin)
        self._transcript, self._graphs = (
            TranscriptLayout(measure),
            Graphs(measure, self._placer.ask),
        )
        self._wanted: Callable[[], Iterator[Scene | None]] | None = None
        self._steps: Iterator[Scene | None] = iter(())
        self._resume = QTimer(self, singleShot=True, interval=0)
        self._resume.timeout.connect(self._advance)

    def request(self, picture: Picture | None, options: Options, size: QSize) -> None:
        width, height = size.width(), size.height()
        self.failure = ""
        self._placer.abandon()
        if picture is None:
            self._answer(Scene())
        elif options.view == "graph":
            self._want(partial(self._graphs.steps, picture, options, (width, height)))
        elif len(picture.dialogue.edus) > _LONG:
            self._want(partial(self._transcript.steps, picture, options, width))
        else:
            self._answer(self._transcript.scene(picture, options, width))

    def _want(self, steps: Callable[[], Iterator[Scene | None]]) -> None:
        self._wanted, self.pending = steps, True
        self._begin()

    def release(self) -> None:
        self._graphs.release()

    def close(self) -> None:
        self._resume.stop()
        self._placer.close()

    def _begin(self) -> None:
        if self._wanted:
            self._steps = self._wanted()
            self._advance()

    def _advance(self) -> None:
        deadline = time.monotonic() + _SLICE
        try:
            for scene in self._steps:
                if scene:
                    self._answer(scene)
                    return
                if time.monotonic() > deadline:
                    self._resume.start()
                    return
        except DiscvizError as error:
            self._wanted, self.failure = None, str(error)
            self.gave_up.emit()

    def _answer(self, scene: Scene) -> None:
        self._wanted, self._steps, self.pending = None, iter(()), False
        self.ready.emit(scene)
