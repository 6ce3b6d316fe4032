"""The whole corpus's score, following the sliders from the background process."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from discviz.gui.workspace.jobs import CorpusScore, score_corpus

if TYPE_CHECKING:
    from discviz.gui.workspace.workspace import Workspace

# During a drag, a run this young is left to finish, so that the score moves with the hand.
_GRACE = 0.6
_CHANNEL = "totals"


class Totals(QObject):
    """GUI thread only."""

    changed = Signal()
    """`score` is another one."""
    progressed = Signal()
    """`busy`, `percent` or `message` changed."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.score: CorpusScore | None = None
        """While `busy`, this is for earlier settings."""
        self.percent = 0
        self.message = ""
        self._started = 0.0
        self._basis: object = None
        self._due = QTimer(self, singleShot=True)
        self._due.timeout.connect(self._start)
        workspace.settings_changed.connect(self._follow_settings)
        workspace.view_changed.connect(self._follow_view)
        workspace.rows_replaced.connect(lambda: self._schedule(0.7))

    @property
    def busy(self) -> bool:
        return self._due.isActive() or self._running

    @property
    def _running(self) -> bool:
        return self._workspace.background.busy(_CHANNEL)

    def cancel(self) -> None:
        if self.busy:
            self._due.stop()
            self._workspace.background.cancel(_CHANNEL)
            self._fail("Stopped. Change a setting to score the corpus again.")

    def _follow_settings(self) -> None:
        if not self._follow_view():
            self._schedule(self._started + _GRACE - time.monotonic() if self._running else 0)

    def _follow_view(self) -> bool:
        """Drop a score whose caption would no longer be true, and say whether one was dropped."""
        space = self._workspace
        basis = (space.document, space.parser, space.distribution, space.counting, space.blind)
        if basis == self._basis:
            return False
        self._basis = basis
        space.background.cancel(_CHANNEL)
        self.score = None
        self.changed.emit()
        # The dialogue on screen gets the processor first.
        self._schedule(0.25)
        return True

    def _schedule(self, seconds: float) -> None:
        self._due.start(max(0, round(seconds * 1000)))
        if self.message or self.percent:
            self.message, self.percent = "", 0
        self.progressed.emit()

    def _start(self) -> None:
        space = self._workspace
        if not space.document or space.blind:
            self.progressed.emit()
            return
        corrections = tuple(space.document.touched.values())
        originals = space.document.revision.originals
        self._started = time.monotonic()
        space.background.run(
            _CHANNEL,
            score_corpus,
            space.distribution,
            space.settings,
            space.counting,
            corrections,
            frozenset(original.id for d in corrections for original in originals(d)),
            done=self._arrive,
            failed=self._fail,
            progress=self._progress,
        )

    def _progress(self, done: int, total: int) -> None:
        if total and time.monotonic() > self._started + _GRACE:
            self.percent = 100 * done // total
            self.progressed.emit()

    def _arrive(self, score: CorpusScore) -> None:
        self.score, self.percent = score, 0
        if self._due.isActive():
            self._due.start(0)
        self.changed.emit()

    def _fail(self, message: str) -> None:
        self.score, self.message = None, message
        self.changed.emit()
