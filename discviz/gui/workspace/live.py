"""One system's prediction for the dialogue on screen, kept up with every slider, pin and edit."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from discviz.discourse.dialogue import Link
from discviz.discourse.scores import ScoreTable
from discviz.gui.jobs.job import Job, Jobs
from discviz.layout.picture import AWAITED, Picture, Prediction
from discviz.structure.distribution import DependencyGraph
from discviz.workbench.live import Decoded, DecodeRequest, quick_answer, slow_scores
from discviz.workbench.pictures import marked_again, system_lane

_PATIENCE_MS = 150
"""The last graph stays on screen this long while the next is decoded, so that nothing flickers."""


class LivePrediction(QObject):
    """Decodes the newest request, and drops earlier ones. GUI thread only."""

    changed = Signal()
    """`decoded` or `message` changed."""

    def __init__(self, jobs: Jobs, parent: QObject, on_screen: bool = True) -> None:
        """A prediction off screen runs no encoder, and leaves `added` and `removed` empty."""
        super().__init__(parent)
        self._jobs, self._on_screen = jobs, on_screen
        self.decoded: Decoded | None = None
        """The answer for the present EDUs. None while `message` says why there is none."""
        self.message = ""
        self.added: frozenset[Link] = frozenset()
        self.removed: frozenset[Link] = frozenset()
        self._request: DecodeRequest | None = None
        self._last_links: frozenset[Link] | None = None
        self._marked: tuple[Prediction, DependencyGraph] | None = None
        """The lane of `decoded`, with the gold that it was last marked against."""
        self._decoding, self._scoring = Job(), Job()
        self._slow = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._slow.timeout.connect(lambda: self._withdraw("Decoding…"))

    @property
    def solving(self) -> bool:
        return self._decoding.running

    def cancel(self) -> None:
        self._scoring.cancel()
        if self.solving:
            self._decoding.cancel()
            self._withdraw("Decoding was stopped. Change a setting to start again.")

    def ask(self, request: DecodeRequest, known: Iterable[Decoded]) -> bool:
        """Take the answer from `known`, or decode. Returns whether the old answer was dropped."""
        old, self._request = self._request, request
        if request == old:
            return False
        self._decoding.cancel()
        stale = old is None or _subject(old) != _subject(request)
        if stale:
            self.decoded = self._last_links = None
            self.message = ""
        if found := next((each for each in known if each.request == request), None):
            self._arrive(found)
        else:
            self._slow.start()
            self._decode(request)
        return stale

    def clear(self, message: str = "") -> bool:
        """Drop the request, and say why in the message. Returns whether anything changed."""
        changed = self._request is not None or message != self.message
        self._slow.stop()
        self._decoding.cancel()
        self._request, self.decoded, self.message = None, None, message
        return changed

    def _decode(self, request: DecodeRequest) -> None:
        job = Job(self._arrive, self._withdraw)
        self._decoding = self._jobs.on_thread(job, partial(quick_answer, request), self._decoding)

    def _score(self, request: DecodeRequest) -> None:
        """Run the encoder. A move to another dialogue lets it finish, to keep it loaded."""

        def arrive(table: ScoreTable) -> None:
            request.scorer.remember(request.dialogue, table)
            decode_again()

        def decode_again() -> None:
            if self._request and (self.solving or (self.decoded and self.decoded.provisional)):
                self._decode(self._request)

        def fail(message: str) -> None:
            if self._request and self._request.scorer is request.scorer:
                self._withdraw(message)
            else:
                decode_again()

        if not self._scoring.running:
            self._scoring = Job(arrive, fail, title="Scoring with the encoder")
            self._jobs.in_process(self._scoring, slow_scores, request.system, request.dialogue)

    def lane(self, picture: Picture, name: str) -> Prediction:
        if not self.decoded:
            return Prediction(name, message=self.message or AWAITED)
        if self._marked and not self._marked[0].message:
            lane = marked_again(*self._marked, picture)
        else:
            lane = system_lane(picture, name, self.decoded)
        self._marked = lane, picture.gold
        return replace(lane, added=self.added, removed=self.removed)

    def _arrive(self, decoded: Decoded) -> None:
        self._slow.stop()
        links, before = frozenset(decoded.result.links), self._last_links
        self.added = self.removed = frozenset()
        if self._on_screen and decoded.result.status != "impossible":
            self._last_links = links
            if before is not None:
                self.added, self.removed = links - before, before - links
        self.decoded, self.message, self._marked = decoded, "", None
        self.changed.emit()
        if self._on_screen and decoded.provisional and self._request:
            self._score(self._request)

    def _withdraw(self, message: str) -> None:
        self._slow.stop()
        self.decoded, self.message = None, message
        self.changed.emit()


def _subject(request: DecodeRequest) -> object:
    """While this stays the same, the old answer can be shown until the new one comes."""
    return request.dialogue.id, request.dialogue.edus, request.system.distribution
