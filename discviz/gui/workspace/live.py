"""The prediction for the dialogue on screen, kept up with every slider, pin and edit."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from discviz import pipeline
from discviz.base.progress import Progress, stopped
from discviz.decoding.presets import preset
from discviz.decoding.result import Result
from discviz.decoding.settings import Settings
from discviz.discourse.dialogue import Dialogue, Link
from discviz.discourse.scores import ScoreTable
from discviz.gui.workspace.worker import Worker
from discviz.layout.picture import Picture, Prediction
from discviz.project.changes import corrected_ids
from discviz.structure.distribution import Distribution

if TYPE_CHECKING:
    from discviz.gui.workspace.workspace import Workspace

# An old graph may stand in for a new one only while the eye takes it for motion.
_PATIENCE_MS = 150


@dataclass(frozen=True)
class Request:
    """All that a prediction depends on. The dialogue has its EDUs and pins, and no annotation."""

    parser: pipeline.Parser
    dialogue: Dialogue
    distribution: Distribution
    settings: Settings
    cdus: bool


@dataclass(frozen=True)
class Decoded:
    request: Request
    scores: ScoreTable
    result: Result
    sdrs: Dialogue | None
    """The prediction with CDUs, if they were asked for."""


def _decode(request: Request, progress: Progress) -> Decoded:
    parser, dialogue, distribution = request.parser, request.dialogue, request.distribution
    parse = partial(
        parser.parse, dialogue, pins=dialogue.pins, cancelled=partial(stopped, progress)
    )
    result, sdrs = parse(distribution, request.settings), None
    if request.cdus and parser.model.predicts_cdus and result.status != "impossible":
        heads = result if distribution == "head" else parse("head", preset("best"))
        sdrs = parser.sdrs(dialogue, heads)
    return Decoded(request, parser.scores(dialogue, distribution), result, sdrs)


def _binding(decoded: Decoded, progress: Progress) -> frozenset[str]:
    from discviz.decoding.binding import binding

    request = decoded.request
    return binding(
        request.dialogue,
        decoded.scores,
        request.settings,
        request.parser.inventory,
        decoded.result,
        pins=request.dialogue.pins,
        cancelled=partial(stopped, progress),
    )


class LivePrediction(QObject):
    """GUI thread only. It also puts together the picture that the canvas shows."""

    changed = Signal()
    """`decoded` or `message` changed."""
    binding_changed = Signal()
    picture_changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.worker = Worker(self)
        self.decoded: Decoded | None = None
        """For the current EDUs. None in blind mode, and while `message` says why there is none."""
        self.message = ""
        self.binding: frozenset[str] | None = None
        """The settings that shape this result; None until known."""
        self.added: frozenset[Link] = frozenset()
        self.removed: frozenset[Link] = frozenset()
        self.picture: Picture | None = None
        self._annotation: Picture | None = None
        self._request: Request | None = None
        self._last_links: frozenset[Link] | None = None
        self._slow = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._slow.timeout.connect(lambda: self._withdraw("Decoding…"))
        # Binding takes several solves, which wait until the hand rests.
        self._rest = QTimer(self, singleShot=True, interval=120)
        self._rest.timeout.connect(self._find_binding)
        workspace.edited.connect(self.refresh)
        workspace.settings_changed.connect(self.refresh)
        workspace.view_changed.connect(partial(self.refresh, redraw=True))

    @property
    def solving(self) -> bool:
        return self.worker.busy("decode")

    @property
    def busy(self) -> bool:
        return self.worker.busy() or self._rest.isActive()

    def cancel(self) -> None:
        if self.solving:
            self.worker.cancel()
            self._withdraw("Decoding was stopped. Change a setting to start again.")

    def refresh(self, redraw: bool = False) -> None:
        space, dialogue = self._workspace, self._workspace.dialogue
        request = None
        if dialogue and not space.blind:
            bare = dialogue.unannotated()
            request = Request(
                space.parser, bare, space.distribution, space.settings, space.predict_cdus
            )
        redraw |= self._update_annotation()
        if request != self._request:
            redraw |= self._ask(request)
        if redraw:
            self._draw()

    def _update_annotation(self) -> bool:
        space, old = self._workspace, self._annotation
        if not (space.dialogue and space.document):
            self._annotation = None
        elif not (
            old
            and old.dialogue is space.dialogue
            and old.inventory is space.inventory
            and old.distribution == space.distribution
        ):
            originals = space.document.revision.originals(space.dialogue)
            self._annotation = replace(
                pipeline.picture(space.dialogue, space.inventory, space.distribution),
                corrected=corrected_ids(originals, space.dialogue),
            )
        return self._annotation is not old

    def _ask(self, request: Request | None) -> bool:
        """Start on the request, and say whether the old prediction had to go at once."""
        old, self._request = self._request, request
        self._rest.stop()
        self._slow.stop()
        self.worker.cancel()
        same_text = bool(
            old
            and request
            and (old.dialogue.id, old.dialogue.edus) == (request.dialogue.id, request.dialogue.edus)
            and old.distribution == request.distribution
        )
        if not same_text:
            self.decoded, self.message, self.binding, self._last_links = None, "", None, None
            self.changed.emit()
        if request:
            self._slow.start()
            work = partial(_decode, request)
            self.worker.submit("decode", work, self._arrive, failed=self._withdraw)
        return not same_text

    def _arrive(self, decoded: Decoded) -> None:
        self._slow.stop()
        links, before = frozenset(decoded.result.links), self._last_links
        self.added = self.removed = frozenset()
        if decoded.result.status != "impossible":
            self._last_links = links
            if before is not None:
                self.added, self.removed = links - before, before - links
            self._rest.start()
        self.decoded, self.message = decoded, ""
        self._draw()
        self.changed.emit()

    def _withdraw(self, message: str) -> None:
        self._slow.stop()
        self.decoded, self.message, self.binding = None, message, None
        self._draw()
        self.changed.emit()

    def _find_binding(self) -> None:
        def arrive(binding: frozenset[str]) -> None:
            self.binding = binding
            self.binding_changed.emit()

        if self.decoded:
            self.worker.submit("binding", partial(_binding, self.decoded), arrive)

    def _draw(self) -> None:
        space, picture = self._workspace, self._annotation
        if picture and not space.blind:
            picture = replace(picture, predictions=(self._prediction(picture),))
            if space.comparison:
                picture = space.comparison(picture)
        self.picture = picture
        self.picture_changed.emit()

    def _prediction(self, picture: Picture) -> Prediction:
        if not self.decoded:
            return Prediction(message=self.message or "…")
        request = self.decoded.request
        judged = pipeline.judge(
            picture.dialogue, picture.inventory, picture.distribution, self.decoded.result
        )
        remarks = (
            request.settings.decoder,
            "with pins" * bool(request.dialogue.pins),
            "this model knows no CDUs" * (request.cdus and not request.parser.model.predicts_cdus),
        )
        return replace(
            judged,
            caption=", ".join(filter(None, remarks)),
            added=self.added,
            removed=self.removed,
            sdrs=self.decoded.sdrs,
        )
