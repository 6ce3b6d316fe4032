"""Keeping every control's sweeps up to date, in the time that the job process has to spare."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from discviz.analysis.curves import CurvePoint
from discviz.analysis.lineup import Lineup
from discviz.decoding.settings import Settings, Value, spec_of
from discviz.gui.decoder.curve import Curve
from discviz.gui.jobs.job import Job
from discviz.gui.workspace.workspace import Workspace
from discviz.workbench.sweeps import (
    QUICK,
    SweepPart,
    corpus_points,
    graph_digests,
    swept,
    values_to_try,
)

T = TypeVar("T")
_REST_MS = 40
"""The wait from a change until the curves fade, so that the picture and the score come first."""
_PRIORITY = 5
"""The control that the user is at goes first, unless its next value is this many times slower."""
_CHOICE_SECONDS = 1.0
"""The time guessed for a choice, such as the right frontier, which has no quick values."""


@dataclass(eq=False)
class Sweep(Generic[T]):
    """One setting's results by its value, as far as they have come."""

    name: str
    inputs: object = None
    """All that the results depend on."""
    results: dict[Value, T] = field(default_factory=dict)
    outdated: dict[Value, T] = field(default_factory=dict)
    """The results for earlier inputs, to be shown until the new ones come."""
    values: list[Value] = field(default_factory=list)
    """The values to try, in order."""
    seconds: float = 0
    """A guess at how long the next value will take."""

    @property
    def waiting(self) -> list[Value]:
        return [value for value in self.values if value not in self.results]

    def follow(self, inputs: object, settings: Settings) -> None:
        # A sweep tries every value of its setting, so that setting's present value is ignored.
        inputs = inputs, {**settings.values, self.name: None}
        if inputs != self.inputs:
            # A sweep that had hardly begun says less than the one before it.
            if 2 * len(self.results) > len(self.outdated):
                self.outdated = self.results
            self.inputs, self.results = inputs, {}
            self.seconds = _CHOICE_SECONDS if spec_of(self.name).kind == "choice" else 0
        self.values = values_to_try(self.name, settings)


class Sweeps(QObject):
    """The sweeps of the system that the sliders move. GUI thread only."""

    changed = Signal(str)
    """The results of this setting's sweep have changed."""

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self._space = workspace
        self.corpus: dict[str, Sweep[CurvePoint]] = {}
        self.dialogue: dict[str, Sweep[int | None]] = {}
        """Digests of the graph of the dialogue on screen."""
        self._preferred = ""
        self.outdated = False
        """Whether the sweeps have yet to follow a change in the workspace."""
        self._visible = self._stopped = False
        self._job = Job()
        self._soon = QTimer(self, singleShot=True, interval=_REST_MS)
        self._soon.timeout.connect(self._next)
        space = workspace
        space.opened.connect(lambda: self.corpus.clear())
        for signal in (space.opened, space.moved):
            signal.connect(lambda: self.dialogue.clear())
        changes = space.lineup_changed, space.view_changed, space.edited, space.presenter.predicted
        for signal in changes:
            signal.connect(self._mark_outdated)
        space.jobs.changed.connect(lambda _: self._resume())

    @property
    def busy(self) -> bool:
        return self._soon.isActive() or self._job.running

    @property
    def lineup(self) -> Lineup:
        """The lanes for the corpus's sweeps, in which the sliders' system is the judged one."""
        return replace(self._space.lineup, judged=self._space.lineup.steered)

    def curve(self, name: str) -> Curve:
        """What the control of this setting should draw."""
        space = self._space
        corpus = self.corpus.get(name) or Sweep[CurvePoint](name)
        dialogue = self.dialogue.get(name) or Sweep[int | None](name)

        def f1(points: dict[Value, CurvePoint]) -> dict[Value, float]:
            known = (value for value in corpus.values if value in points)
            return {value: getattr(points[value].counts, space.measure).f1 for value in known}

        points = corpus.results or corpus.outdated
        graphs = dialogue.results or dialogue.outdated
        return Curve(
            present=space.settings.values[name],
            f1=f1(corpus.results),
            outdated=f1(corpus.outdated),
            gold_links=next((point.counts.link.gold for point in points.values()), 0),
            impossible={value: point.impossible for value, point in corpus.results.items()},
            graphs={value: digest for value, digest in graphs.items() if digest is not None},
            graphs_outdated=not dialogue.results,
            complete=not corpus.waiting,
        )

    def put_first(self, name: str) -> None:
        self._preferred = name

    def set_seen(self, seen: bool) -> None:
        self._visible = seen
        self._mark_outdated()

    def stop(self) -> None:
        """Start no more work until something changes."""
        self._stopped = True
        self._job.cancel()

    def _mark_outdated(self) -> None:
        """`_follow` runs later, on a timer, so that it does not slow the user's gesture."""
        self.outdated, self._stopped = True, False
        self._job.cancel()
        self._resume()

    def _resume(self) -> None:
        if self._visible and not self._soon.isActive():
            self._soon.start()

    def _corpus_inputs(self) -> object:
        """What the corpus's sweeps depend on, besides settings. None if there is no gold."""
        space, lineup, system = self._space, self._space.lineup, self._space.system
        layer = space.layers[lineup.reference]
        reference = layer if lineup.corrected else layer.as_opened
        if not any(dialogue.annotated and dialogue.relations for dialogue in reference.dialogues):
            return None
        gold = layer if lineup.corrected else layer.opened
        scorer = system.model, system.modified, system.function, space.layers.get(system.layer)
        return gold, scorer, lineup.distribution, lineup.counting

    def _follow(self) -> None:
        space = self._space
        names = swept(space.settings) if space.document and space.judging else []
        gold = self._corpus_inputs() if names else None
        self.corpus = _updated(self.corpus, names if gold else [], gold, space.settings)
        decoded = space.presenter.live.decoded
        asked = decoded and decoded.request
        inputs = asked and (asked.dialogue, asked.scorer, asked.system.distribution)
        self.dialogue = _updated(self.dialogue, names, inputs, space.settings)
        self.outdated = False
        for name in space.settings.values:
            self.changed.emit(name)

    def _next(self) -> None:
        space, decoded = self._space, self._space.presenter.live.decoded
        if self.outdated:
            self._follow()
        # Wait for other jobs, except lasting ones such as training, which may take too long.
        if space.totals.busy or any(not job.lasting for job in space.jobs.running):
            return
        # A synchronous job would hold up the window.
        if self._stopped or not self._visible or space.jobs.synchronous:
            return
        sweeps: list[Sweep[Any]] = [] if space.totals.message else [*self.corpus.values()]
        if decoded:
            sweeps += self.dialogue.values()
        if not (due := [sweep for sweep in sweeps if sweep.waiting]):
            return
        sweep = min(due, key=self._delay)
        self._job = Job(partial(self._arrive, sweep), partial(self._fail, sweep), gives_way=True)
        if sweep in self.corpus.values():
            space.jobs.on_study(self._job, corpus_points, self.lineup, sweep.name, sweep.waiting)
        elif decoded:
            request = decoded.request
            given = request.dialogue, decoded.scores, space.settings, request.inventory
            space.jobs.in_process(self._job, graph_digests, *given, sweep.name, sweep.waiting)

    def _delay(self, sweep: Sweep[T]) -> float:
        """The sweep with the least delay goes first."""
        patience = 1 if sweep.name == self._preferred else _PRIORITY
        return patience * max(sweep.seconds, QUICK)

    def _arrive(self, sweep: Sweep[T], part: SweepPart[T]) -> None:
        sweep.results |= part.results
        sweep.seconds = part.seconds
        self.changed.emit(sweep.name)
        self._next()

    def _fail(self, sweep: Sweep[T], message: str) -> None:
        """The score or the picture fails for the same reason, and shows the message."""
        sweep.values, sweep.outdated = [], {}
        self._arrive(sweep, SweepPart({}, sweep.seconds))


def _updated(
    sweeps: dict[str, Sweep[T]], names: list[str], inputs: object, settings: Settings
) -> dict[str, Sweep[T]]:
    kept = {name: sweeps.get(name) or Sweep[T](name) for name in names}
    for sweep in kept.values():
        sweep.follow(inputs, settings)
    return kept
