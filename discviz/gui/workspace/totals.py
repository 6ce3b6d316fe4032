"""The judged lane's score over the whole corpus, following the sliders from another process."""

import time

from PySide6.QtCore import QObject, QTimer, Signal

from discviz.analysis.lineup import Lineup
from discviz.gui.jobs.job import Job, Jobs
from discviz.workbench.corpus_jobs import CorpusScore, score_corpus

_GRACE = 0.6
"""During a drag, a run younger than this is left to finish, so that the score keeps moving."""


class Totals(QObject):
    """It scores the newest lanes that it was asked for. GUI thread only."""

    changed = Signal()
    """`score` is another one."""
    progressed = Signal()
    """`busy`, `percent` or `message` changed."""

    def __init__(self, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs = jobs
        self.score: CorpusScore | None = None
        """While `busy`, this may be for earlier settings or an earlier edit."""
        self.message = ""
        self._wanted: tuple[Lineup, str] | None = None
        self._subject: object = None
        self._job, self._started = Job(), 0.0
        self._due = QTimer(self, singleShot=True)
        self._due.timeout.connect(self._start)

    @property
    def busy(self) -> bool:
        return self._due.isActive() or self._job.running

    @property
    def percent(self) -> int:
        slow = self._job.running and time.monotonic() > self._started + _GRACE
        return (self._job.percent or 0) if slow else 0

    def cancel(self) -> None:
        if self.busy:
            self._due.stop()
            self._job.cancel()
            self._fail("Stopped. Change a setting to score the corpus again.")

    def ask(self, lineup: Lineup | None, edited: str = "", wait: float = 0) -> None:
        """Score these lanes after so many seconds; with none, show no score."""
        self._wanted, self.message = (lineup, edited) if lineup else None, ""
        system = lineup and lineup[lineup.judged].system
        subject = lineup and (
            *(edited, lineup.reference, lineup.corrected, lineup.judged),
            *(lineup.distribution, lineup.counting),
            system and (system.model, system.layer, system.function),
        )
        if subject != self._subject:
            # The old score would stand under a caption that is not its own.
            self._subject, self.score = subject, None
            self._job.cancel()
            self.changed.emit()
            # The dialogue on screen gets the processor first.
            wait = 0.25
        elif self._job.running and not wait:
            wait = self._started + _GRACE - time.monotonic()
        if lineup:
            self._due.start(max(0, round(wait * 1000)))
        else:
            self._due.stop()
        self.progressed.emit()

    def _start(self) -> None:
        if self._wanted:
            self._job.cancel()
            self._started = time.monotonic()
            self._job = Job(self._arrive, self._fail, progressed=self.progressed.emit)
            self._jobs.on_study(self._job, score_corpus, *self._wanted)

    def _arrive(self, score: CorpusScore) -> None:
        self.score = score
        if self._due.isActive():
            self._due.start(0)
        self.changed.emit()

    def _fail(self, message: str) -> None:
        self.score, self.message = None, message
        self.changed.emit()
