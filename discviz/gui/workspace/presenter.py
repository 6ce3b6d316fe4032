"""The picture on screen: the edited dialogue, and what each lane says of it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from discviz.analysis.lineup import Lineup
from discviz.base.errors import DiscvizError
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.layers import Layer
from discviz.gui.jobs.job import Jobs
from discviz.gui.workspace.live import LivePrediction
from discviz.layout.picture import Picture, Prediction
from discviz.project.changes import corrected_ids
from discviz.workbench import pictures
from discviz.workbench.live import Decoded, DecodeRequest, layer_answer
from discviz.workbench.session import Layout

Rewrite = Callable[[Picture], Picture]
_LONG = 100
"""A dialogue of more EDUs is painted before the panels are updated."""


@dataclass(frozen=True)
class PictureInputs:
    """All that the picture depends on."""

    dialogue: Dialogue
    originals: tuple[Dialogue, ...]
    """The opened dialogues that `dialogue` came from."""
    edited: str
    layers: Mapping[str, Layer]
    lineup: Lineup
    blind: bool
    cdus: bool
    layout: Layout


class Presenter(QObject):
    """Makes the picture, with one live prediction for each system in sight. GUI thread only."""

    predicted = Signal()
    """What some lane says has changed."""
    picture_changed = Signal()

    def __init__(self, jobs: Jobs, parent: QObject, on_screen: bool = True) -> None:
        super().__init__(parent)
        self._jobs, self._on_screen = jobs, on_screen
        self.others: Sequence[Presenter] = ()
        """Presenters that may have the answers already."""
        self.picture: Picture | None = None
        self._inputs: PictureInputs | None = None
        self._annotation: tuple[object, Picture] | None = None
        self._idle = LivePrediction(jobs, self)
        self._live: dict[str, LivePrediction] = {}
        self._rewrites: dict[str, Rewrite] = {}
        self._asking = False
        # In a long dialogue the panels are slow to update, so they are told after the painting.
        self._panels_soon = QTimer(self, singleShot=True, interval=80)
        self._panels_soon.timeout.connect(self.predicted)

    @property
    def live(self) -> LivePrediction:
        """The prediction of the system that the sliders move."""
        return self._live.get(self._inputs.lineup.steered if self._inputs else "", self._idle)

    @property
    def solving(self) -> bool:
        return any(live.solving for live in self._live.values())

    @property
    def busy(self) -> bool:
        return self._panels_soon.isActive() or self.solving

    def cancel(self) -> None:
        for live in self._live.values():
            live.cancel()

    def decoded(self, name: str) -> Decoded | None:
        """What a lane says of the dialogue."""
        inputs = self._inputs
        if not inputs or inputs.blind or name not in inputs.layers or inputs.lineup[name].system:
            return self._live.get(name, self._idle).decoded
        if self.picture and self.picture.message:
            return None
        return layer_answer(inputs.layers[name], inputs.dialogue, inputs.lineup.distribution)

    def rewrite(self, use: str, rewrite: Rewrite | None) -> None:
        """Let a panel change every picture, until it passes None for the same `use`."""
        old = self._rewrites.pop(use, None)
        if rewrite:
            self._rewrites[use] = rewrite
        if old or rewrite:
            self._draw()

    def show(self, inputs: PictureInputs | None) -> None:
        before, self._inputs = self._inputs, inputs
        if inputs == before:
            return
        wanted = []
        if inputs and not inputs.blind:
            lineup = inputs.lineup
            wanted = [
                name
                for name in lineup.systems
                if name == lineup.steered or (lineup[name].shown and inputs.layout == "analyse")
            ]
        for name in self._live.keys() - set(wanted):
            gone = self._live.pop(name)
            gone.clear()
            gone.cancel()
            gone.deleteLater()
        self._asking = True
        stale = [self._ask(inputs, name) for name in wanted if inputs]
        self._asking = False
        # After a slider's move the old graph stays until the new one comes, to be drawn once.
        if any(stale) or not self.solving or _without_settings(inputs) != _without_settings(before):
            self._follow()

    def _ask(self, inputs: PictureInputs, name: str) -> bool:
        """Ask for this system's prediction. Returns whether its old one was dropped."""
        if name not in self._live:
            self._live[name] = LivePrediction(self._jobs, self, self._on_screen)
            self._live[name].changed.connect(self._follow)
        system, dialogue = inputs.lineup.systems[name], inputs.dialogue.unannotated()
        # Pins apply only to the sliders' system, so that the others can be compared with it.
        dialogue = dialogue if name == inputs.lineup.steered else replace(dialogue, pins=())
        inventory = inputs.layers[inputs.edited].opened.inventory
        try:
            scorer = system.scorer(inputs.layers)
        except DiscvizError as error:
            return self._live[name].clear(str(error))
        request = DecodeRequest(dialogue, system, scorer, inventory, inputs.cdus)
        others = (live for other in self.others for live in other._live.values())
        return self._live[name].ask(request, (live.decoded for live in others if live.decoded))

    def _follow(self) -> None:
        if self._asking:
            return
        before = self.picture and self.picture.dialogue.edus
        self._draw()
        if before and len(before) > _LONG and self._inputs and self._inputs.dialogue.edus is before:
            self._panels_soon.start()
        else:
            self.predicted.emit()

    def _draw(self) -> None:
        inputs, self.picture = self._inputs, None
        if inputs:
            picture = self._annotated(inputs)
            if not inputs.blind:
                predict = partial(self._lane, picture)
                if inputs.layout == "annotate":
                    picture = pictures.with_suggestions(picture, predict(inputs.lineup.steered))
                else:
                    picture = pictures.with_lanes(
                        picture, inputs.lineup, inputs.layers, inputs.edited, predict
                    )
            for rewrite in self._rewrites.values():
                picture = rewrite(picture)
            self.picture = picture
        self.picture_changed.emit()

    def _lane(self, picture: Picture, name: str) -> Prediction:
        return self._live[name].lane(picture, name)

    def _annotated(self, inputs: PictureInputs) -> Picture:
        """The part of the picture that no slider changes."""
        edited, reference = inputs.layers[inputs.edited], inputs.layers[inputs.lineup.reference]
        distribution = inputs.lineup.distribution
        key = inputs.dialogue, edited, reference, inputs.layout, distribution
        if not self._annotation or self._annotation[0] != key:
            picture = pictures.annotated(inputs.dialogue, edited.opened.inventory, distribution)
            picture = replace(picture, corrected=corrected_ids(inputs.originals, inputs.dialogue))
            if inputs.layout == "annotate":
                picture = pictures.unjudged(picture, edited)
            else:
                picture = pictures.against(picture, edited, reference)
            self._annotation = key, picture
        return self._annotation[1]


def _without_settings(inputs: PictureInputs | None) -> object:
    if not inputs:
        return None
    lanes = tuple(replace(lane, system=None) for lane in inputs.lineup.lanes)
    return replace(inputs, lineup=replace(inputs.lineup, lanes=lanes))
