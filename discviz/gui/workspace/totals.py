"""The judged lane's score over the whole corpus, following the sliders from another process."""

import time
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from discviz.analysis.baseline import ScoreChange
from discviz.analysis.lineup import Lineup
from discviz.decoding.settings import Settings
from discviz.gui.jobs.job import Job, Jobs
from discviz.workbench.corpus_jobs import CorpusScore, compare_corpus, score_corpus

_GRACE = 0.6
"""During a drag, a run younger than this is left to finish, so that the score keeps moving."""


class ScoreRequest(NamedTuple):
    """All that the totals depend on, besides the layers."""

    lineup: Lineup
    edited: str
    baseline: Settings | None
    """With no baseline, no change is shown."""
    measure: str


class Totals(QObject):
    """Scores the corpus for the newest request. GUI thread only."""

    changed = Signal()
    """`score` has changed."""
    compared = Signal()
    """`change` and `gains` have changed."""
    progressed = Signal()
    """`scoring`, `percent` or `message` changed."""

    def __init__(self, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs = jobs
        self.score: CorpusScore | None = None
        """While `scoring`, this may be for earlier settings or an earlier edit."""
        self.change: ScoreChange | None = None
        """The change from the baseline, if the settings differ from it. It comes after `score`."""
        self.gains: dict[str, float] = {}
        """The same change in the F1 of each listed dialogue, by id."""
        self.message = ""
        self._request: ScoreRequest | None = None
        self._job, self._comparing, self._started = Job(), Job(), 0.0
        self._due = QTimer(self, singleShot=True)
        self._due.timeout.connect(self._start)

    @property
    def scoring(self) -> bool:
        return self._due.isActive() or self._job.running

    @property
    def busy(self) -> bool:
        return self.scoring or self._comparing.running

    @property
    def percent(self) -> int:
        slow = self._job.running and time.monotonic() > self._started + _GRACE
        return (self._job.percent or 0) if slow else 0

    def cancel(self) -> None:
        if self.busy:
            self._due.stop()
            self._job.cancel()
            self._comparing.cancel()
            self._withdraw("Stopped. Change a setting to score the corpus again.")

    def ask(self, request: ScoreRequest | None, wait: float = 0) -> None:
        """Score the corpus after so many seconds. With no request, show no score."""
        old, self._request, self.message = self._request, request, ""
        self._comparing.cancel()
        if old and request and (old.baseline, old.measure) != (request.baseline, request.measure):
            self._show_change(None, {})
        if _subject(request) != _subject(old):
            # The old score is of other lanes, and would mislead under the new caption.
            self._job.cancel()
            self._withdraw("")
            # The dialogue on screen gets the processor first.
            wait = 0.25
        elif self._job.running and not wait:
            wait = self._started + _GRACE - time.monotonic()
        self._due.stop()
        if request and wait > 0:
            self._due.start(round(wait * 1000))
        else:
            self._start()
        self.progressed.emit()

    def _start(self) -> None:
        if request := self._request:
            self._job.cancel()
            self._started = time.monotonic()
            self._job = Job(self._arrive, self._withdraw, progressed=self.progressed.emit)
            self._jobs.on_study(self._job, score_corpus, request.lineup, request.edited)

    def _arrive(self, score: CorpusScore) -> None:
        self.score = score
        if self._due.isActive():
            self._due.start(0)
        elif (request := self._request) and request.baseline and score.counts.link.gold:
            self._comparing = Job(partial(self._compare, score.f1[request.measure]), self._withdraw)
            self._jobs.on_study(self._comparing, compare_corpus, *request)
        self.changed.emit()

    def _compare(self, now: dict[str, float], found: tuple[ScoreChange, dict[str, float]]) -> None:
        change, before = found
        self._show_change(change, {id_: now[id_] - before[id_] for id_ in now.keys() & before})

    def _show_change(self, change: ScoreChange | None, gains: dict[str, float]) -> None:
        self.change, self.gains = change, gains
        self.compared.emit()

    def _withdraw(self, message: str) -> None:
        self.score, self.message = None, message
        self._show_change(None, {})
        self.changed.emit()


def _subject(request: ScoreRequest | None) -> object:
    """While this stays the same, the old score can be shown until the new one comes."""
    if request is None:
        return None
    lineup = request.lineup
    system = lineup[lineup.judged].system
    scorer = system and (system.model, system.layer, system.function)
    lanes = request.edited, lineup.reference, lineup.corrected, lineup.judged
    return lanes, lineup.distribution, lineup.counting, scorer
