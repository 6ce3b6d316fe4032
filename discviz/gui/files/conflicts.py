"""The list of conflicts and of annotators' proposals, which leads to each place."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QListWidget, QPushButton, QWidget

from discviz.base.direction import isolated
from discviz.base.words import counted
from discviz.discourse.conflicts import Conflict
from discviz.gui.common.actions import Action
from discviz.gui.common.boxes import hbox, vbox
from discviz.gui.common.widgets import ElidedLabel, named
from discviz.gui.window import MainWindow
from discviz.layout.picture import Ref
from discviz.project.correcting import answer_conflicts, place_of


class Conflicts(QWidget):
    """The panel. A conflict stays, in the project file too, until the user answers it."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__()
        self._window, self._space = window, window.workspace
        self.shown: list[Conflict] = []
        self._came_from = ""
        """The layer that was being edited before a conflict led to another."""
        self.summary = ElidedLabel()
        self.list = named(QListWidget(), "Conflicts")
        self.list.setWordWrap(True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.take, self.keep = QPushButton(), QPushButton()
        self.take.setToolTip("Put the other side's words or links in the place of yours (A)")
        self.keep.setToolTip("Leave things as you have them, and strike this from the list (Del)")
        top = hbox((self.summary, 1), self.take, self.keep)
        vbox(self, top, self.list, margins=(6, 2, 6, 2))
        for button, keys, take in ((self.take, "A", True), (self.keep, "Del", False)):
            button.clicked.connect(partial(window.commands.attempt, partial(self._answer, take)))
            key = QShortcut(QKeySequence(keys), self.list, button.click)
            key.setContext(Qt.ShortcutContext.WidgetShortcut)
        self.list.itemSelectionChanged.connect(self._visit)
        self.list.activated.connect(lambda: window.canvas.setFocus())
        for signal in (self._space.listed, self._space.view_changed):
            signal.connect(self._refresh)

    def _refresh(self) -> None:
        document = self._space.document
        shown = list(document.project.state.conflicts) if document else []
        if document and self._space.blind:
            # Another layer's conflicts would reveal its annotation.
            shown = [it for it in shown if it.layer == document.project.edited]
        if shown != self.shown:
            self.list.clear()
            self.shown = shown
            self.list.addItems(
                [f"{it.layer}, {it.dialogue}: {isolated(it.message)}" for it in shown]
            )
        proposed = sum(each.kind == "proposal" for each in shown)
        counts = {"proposal": proposed, "conflict": len(shown) - proposed}
        listed = " and ".join(counted(number, kind) for kind, number in counts.items() if number)
        self.summary.setText(
            f"{listed}. Yours stays until you answer." if shown else "None is open."
        )
        self._name_buttons()
        text = f"{listed} to look at." if shown else ""
        self._window.banners.post("conflicts", text, {"Go to the next": self.next})

    @property
    def _chosen(self) -> list[Conflict]:
        return [self.shown[row] for row in sorted(it.row() for it in self.list.selectedIndexes())]

    def _name_buttons(self) -> None:
        chosen = self._chosen
        proposed = all(each.kind == "proposal" for each in chosen or self.shown)
        self.take.setText("Accept" if proposed else "Take the other")
        self.keep.setText("Reject" if proposed else "Keep this")
        self.take.setEnabled(bool(chosen) and all(each.has_answer for each in chosen))
        self.keep.setEnabled(bool(chosen))

    def next(self) -> None:
        self._window.show_dock("conflicts")
        chosen = self.list.currentRow() if self.list.selectedItems() else -1
        self.list.clearSelection()
        self.list.setCurrentRow((chosen + 1) % len(self.shown))
        self.list.setFocus()

    def _visit(self) -> None:
        self._name_buttons()
        chosen, document = self._chosen, self._space.document
        if len(chosen) != 1 or not document:
            return
        # A proposal is about the text, so it is shown in the edited layer if that has the line.
        project, conflict = document.project, chosen[0]
        home = self._came_from if self._came_from in project.layers else project.edited
        layers = [home, conflict.layer] if conflict.kind == "proposal" else [conflict.layer]
        for layer in layers:
            if found := place_of(project.state, conflict._replace(layer=layer)):
                self._came_from = home if layer != home else ""
                document.edit_layer(layer)
                self._space.go(found[0].id, Ref("edu", found[1].id))
                return

    def _answer(self, take: bool) -> None:
        if (chosen := self._chosen) and (document := self._space.document):
            row = self.shown.index(chosen[0])
            document.commit(answer_conflicts(document.project.state, chosen, take))
            self.list.setCurrentRow(min(row, len(self.shown) - 1))
            if not self.shown and self._came_from in document.project.layers:
                document.edit_layer(self._came_from)
                self._came_from = ""


def install(window: MainWindow) -> None:
    panel, area = Conflicts(window), Qt.DockWidgetArea.BottomDockWidgetArea
    window.add_dock("conflicts", "Conflicts", panel, area, visible=False)
    window.commands.add(
        Action(
            "go.conflict",
            "Next conf&lict or proposal",
            panel.next,
            "Go",
            ["Ctrl+Shift+U"],
            enabled=lambda: panel.shown,
        )
    )
