"""The dialogues on either side of the one on screen, made ready while the user reads."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from discviz.discourse.dialogue import Dialogue
from discviz.gui.jobs.job import Jobs
from discviz.gui.workspace.presenter import PictureInputs, Presenter

_REST_MS = 200


class Prefetcher(QObject):
    """Each neighbour has a presenter of its own, off screen. GUI thread only."""

    pictured = Signal(object)
    """A neighbour's `Picture`, with every prediction in it."""

    def __init__(
        self,
        jobs: Jobs,
        on_screen: Presenter,
        inputs_of: Callable[[Dialogue], PictureInputs | None],
    ) -> None:
        super().__init__(on_screen)
        self.neighbours: Callable[[], list[Dialogue]] = list
        """Gives the next and previous dialogues. The corpus list sets it, as it knows the order."""
        self._presenters = on_screen.others = [
            Presenter(jobs, self, on_screen=False) for _ in range(2)
        ]
        self._jobs, self._on_screen, self._inputs_of = jobs, on_screen, inputs_of
        on_screen.picture_changed.connect(self.postpone)
        self._rest = QTimer(self, singleShot=True, interval=_REST_MS)
        self._rest.timeout.connect(self._prepare)
        for presenter in self._presenters:
            presenter.picture_changed.connect(partial(self._offer, presenter))

    @property
    def busy(self) -> bool:
        return self._rest.isActive() or any(presenter.solving for presenter in self._presenters)

    def postpone(self) -> None:
        """Stop any work, so that the dialogue on screen gets the processor first."""
        for presenter in self._presenters:
            if presenter.solving:
                presenter.show(None)
        if not self._jobs.synchronous:
            self._rest.start()

    def clear(self) -> None:
        self._rest.stop()
        for presenter in self._presenters:
            presenter.show(None)

    def _prepare(self) -> None:
        if self._on_screen.solving:
            return
        for presenter, dialogue in zip(self._presenters, self.neighbours(), strict=False):
            inputs = self._inputs_of(dialogue)
            # A user's function may be slow or cost money, and scores one dialogue at a time.
            if inputs and not any(system.function for system in inputs.lineup.systems.values()):
                presenter.show(inputs)
                self._offer(presenter)

    def _offer(self, presenter: Presenter) -> None:
        if presenter.picture and not presenter.solving:
            self.pictured.emit(presenter.picture)
