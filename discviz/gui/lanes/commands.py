"""The Lanes menu: adding and removing layers and systems."""

from functools import partial

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QInputDialog

from discviz.base.errors import DiscvizError
from discviz.gui.common import choose
from discviz.gui.common.actions import Action
from discviz.gui.decoder import functions
from discviz.gui.files.opening import readable
from discviz.gui.lanes.adding import Adding
from discviz.gui.lanes.panel import LanesPanel
from discviz.gui.window import MainWindow
from discviz.project import editing
from discviz.scoring.models import SUFFIX
from discviz.systems.system import System


class LaneCommands(QObject):
    """The commands that change the project's layers, or add a system."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window, self._space = window, window.workspace
        self.adding = Adding(window)
        self._revealed = ""
        """The judged lane, once it has been scrolled into sight."""
        window.canvas.scene_changed.connect(self._reveal_judged)

    def _reveal_judged(self) -> None:
        judged = self._space.lineup.judged
        if not self._revealed or (
            judged != self._revealed and self._window.canvas.reveal_lane(judged)
        ):
            self._revealed = judged

    def add_system(self, name: str, system: System) -> None:
        self._space.set_lineup(self._space.lineup.adding(name, system))

    def add_model(self, model: str) -> None:
        system = System.shipped("best", self._space.distribution).with_model(model)
        self.add_system(system.source, system)

    def choose_model(self) -> None:
        if path := choose.existing(self._window, "Choose a model", f"Models (*{SUFFIX})"):
            self.add_model(str(path))

    def choose_layers(self, *, predicted: bool, folder: bool = False) -> None:
        title = f"Add {'predictions or scores' if predicted else 'an annotation'}"
        if folder:
            chosen = choose.folder(self._window, title)
            paths = [chosen] if chosen else []
        else:
            paths = choose.several(self._window, title, readable())
        if paths:
            self.adding.add(paths, "predictions" if predicted else "annotation")

    def new_layer(self) -> None:
        document = self._space.document
        assert document
        text = "The text and its EDUs, with no links. The annotator's name:"
        name, agreed = QInputDialog.getText(self._window, "New layer", text)
        if agreed and (name := name.strip()):
            edit = editing.add_empty_layer(document.project.state, document.project.edited, name)
            document.commit(edit, edited=list(edit.state.layers)[-1])

    def remove(self, name: str) -> None:
        space, document = self._space, self._space.document
        assert document
        if name not in document.layers:
            space.set_lineup(space.lineup.without_system(name))
            return
        if name == document.project.edited:
            raise DiscvizError(f"{name} is being edited. Edit another layer first.")
        document.commit(editing.remove_layer(document.project.state, name))
        self._window.say(f"Removed {name}. Undo brings it back.")


def install(window: MainWindow) -> None:
    space, lanes = window.workspace, LaneCommands(window)
    add = partial(Action, menu="Lanes", enabled=lambda: space.document and not space.blind)
    files = [
        add(
            "lanes.predictions",
            "Add &predictions or scores…",
            partial(lanes.choose_layers, predicted=True),
            tip="A parser's output for these dialogues",
        ),
        add(
            "lanes.annotation",
            "Add an &annotation…",
            partial(lanes.choose_layers, predicted=False),
            tip="Another person's work on these dialogues: a file, a zip or a project",
        ),
        add(
            "lanes.folder",
            "Add an annotation in a &folder…",
            partial(lanes.choose_layers, predicted=False, folder=True),
        ),
        add(
            "lanes.new",
            "&New empty layer…",
            lanes.new_layer,
            tip="Annotate the same text from the start",
            enabled=lambda: space.document,
        ),
    ]
    systems = [
        add(
            "lanes.copy",
            "Add a &copy of this system",
            lambda: lanes.add_system(space.lineup.steered, space.system),
            tip="Keep the present settings in sight, and move the sliders of the copy",
        ),
        add("lanes.default", "Add the &default model", partial(lanes.add_model, "default")),
        add("lanes.maxent", "Add the &MaxEnt model", partial(lanes.add_model, "maxent")),
        add("lanes.model", "Add a m&odel from a file…", lanes.choose_model),
        add(
            "lanes.function",
            "Add a P&ython function…",
            partial(functions.choose_function, window, lanes.add_model),
            tip=functions.TIP,
        ),
    ]
    for group in (files, systems):
        window.commands.add(*group)
    window.dropped.connect(lanes.adding.drop)
    adders = [window.commands[action.id] for action in (*files, *systems)]
    panel = LanesPanel(space, adders)
    panel.removed.connect(lambda name: window.commands.attempt(partial(lanes.remove, name)))
    area = Qt.DockWidgetArea.RightDockWidgetArea
    dock = window.add_dock("lanes", "Lanes", panel, area, keys=("Ctrl+L",))
    for each in (dock, window.docks["analysis"]):
        each.visibilityChanged.connect(lambda _: window.files.recheck.emit())
