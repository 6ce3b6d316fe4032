"""From a picture to its scene, without ever holding up the window."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from discviz.base.errors import DiscvizError, logged
from discviz.gui.canvas.painter import measure
from discviz.gui.canvas.placer import Placer
from discviz.layout.draft import drafted
from discviz.layout.graph import GraphBuilder
from discviz.layout.picture import AWAITED, Options, Picture
from discviz.layout.scene import Scene, SceneBuilder
from discviz.layout.transcript import TranscriptBuilder

_SLICE = 0.03
"""Seconds of work after which events have their turn."""
_SHORT, _LONG = 60, 500
"""In EDUs. A short transcript needs no draft, and a long one takes more than one slice."""
_REST_MS = 100
"""The pause between a draft and the whole scene, so that a moving slider pays for drafts alone."""


class SceneRequest(NamedTuple):
    """All that a scene depends on."""

    picture: Picture
    options: Options
    width: float


class Scenes(QObject):
    """Answers the newest request: at once, unless there is much to do. GUI thread only.

    A change to the picture on show is first answered by a *draft*: the links in sight, among
    nodes that stay where they were. Idle time goes to the dialogues that may be asked for next.
    """

    ready = Signal(object)
    gave_up = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.pending = False
        """Whether the request has no scene yet, not even a draft."""
        self.failure = ""
        """Set if the pending request will get no scene: the reason."""
        self.wanted: SceneRequest | None = None
        """The request, until its whole scene is ready."""
        self.to_prepare: dict[str, SceneRequest] = {}
        """What is still to be prepared, by the dialogue's id."""
        self._done: SceneRequest | None = None
        """The request whose whole scene was shown last, while a draft can be made from it."""
        self._shown = "", ""
        """The dialogue's id and the view that were last asked for."""
        self._layouts: dict[tuple[str, str], SceneBuilder] = {}
        """By dialogue and view: the one on show and those prepared. Each remembers its work."""
        self._placer = Placer(self)
        self._placer.placed.connect(self._begin)
        self._steps: Iterator[Scene | None] = iter(())
        self._resume = QTimer(self, singleShot=True, interval=0)
        self._resume.timeout.connect(self._advance)
        self._rest = QTimer(self, singleShot=True, interval=_REST_MS)
        self._rest.timeout.connect(self._begin)

    def request(self, request: SceneRequest | None, sight: range) -> None:
        """`sight` has the positions of the EDUs on screen."""
        self._stop()
        self.failure, self.wanted, self.pending = "", request, bool(request)
        if request is None:
            self._done, self._layouts, self.to_prepare = None, {}, {}
            self.ready.emit(Scene())
            return
        picture, options, width = request
        if _key(request) != self._shown:
            self._shown, self.to_prepare = _key(request), {}
            self._layouts = {self._shown: self._layout(request)}
            self.release()
        layout, length = self._layout(request), len(picture.dialogue.edus)
        graph, done = isinstance(layout, GraphBuilder), self._done
        needs_draft = sight and (graph or length > _SHORT)
        if needs_draft and done and (done.options, done.width) == (options, width):
            with logged(DiscvizError):
                if draft := drafted(picture, done.picture, sight):
                    self._show(layout.scene(draft, options, width, draft=True))
                    self._rest.start()
                    return
        self._done = None
        if not graph and length <= _LONG:
            self._finish(layout.scene(*request))
        # A prediction that is about to come would move the nodes as soon as they were drawn.
        elif not (graph and any(lane.message == AWAITED for lane in picture.predictions)):
            self._begin()

    def prepare(self, request: SceneRequest) -> None:
        self.to_prepare[request.picture.dialogue.id] = request
        if not self.wanted:
            self._begin()

    def release(self) -> None:
        """Let the next request move the graphs' nodes."""
        self._done = None
        for layout in self._layouts.values():
            layout.release()

    def close(self) -> None:
        self._stop()
        self._placer.close()

    def _layout(self, request: SceneRequest) -> SceneBuilder:
        if _key(request) not in self._layouts:
            graph = request.options.view == "graph"
            layout = (
                GraphBuilder(measure, self._placer.ask) if graph else TranscriptBuilder(measure)
            )
            self._layouts[_key(request)] = layout
        return self._layouts[_key(request)]

    def _stop(self) -> None:
        self._resume.stop()
        self._rest.stop()
        self._placer.abandon()

    def _begin(self) -> None:
        request = self.wanted or next(iter(self.to_prepare.values()), None)
        if request and not self._rest.isActive():
            layout = self._layout(request)
            if request is not self.wanted:
                layout.release()
            self._steps = layout.steps(*request)
            self._resume.stop()
            self._advance()

    def _advance(self) -> None:
        deadline = time.monotonic() + _SLICE
        try:
            for scene in self._steps:
                if scene:
                    self._finish(scene)
                    return
                if time.monotonic() > deadline:
                    self._resume.start()
                    return
        except DiscvizError as error:
            self.to_prepare = {}
            if self.wanted:
                self.wanted, self._done, self.pending, self.failure = None, None, True, str(error)
                self.gave_up.emit()

    def _finish(self, scene: Scene) -> None:
        self._steps = iter(())
        if self.wanted:
            self._done, self.wanted = self.wanted, None
            self._show(scene)
        else:
            del self.to_prepare[next(iter(self.to_prepare))]
        if self.to_prepare:
            self._rest.start()

    def _show(self, scene: Scene) -> None:
        self.pending = False
        self.ready.emit(scene)


def _key(request: SceneRequest) -> tuple[str, str]:
    return request.picture.dialogue.id, request.options.view
