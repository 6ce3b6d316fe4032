"""The list of what updates could not carry over, which leads to each place."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QHBoxLayout, QListWidget, QPushButton, QVBoxLayout, QWidget
from rapidfuzz import fuzz

from discviz.base.words import counted
from discviz.discourse.carrying import Conflict
from discviz.gui.common.actions import Action
from discviz.gui.common.widgets import ElidedLabel, named
from discviz.layout.picture import Ref
from discviz.project.renewal import conflicts_of, set_conflicts

if TYPE_CHECKING:
    from discviz.gui.window import MainWindow


class Conflicts(QWidget):
    """Each stays, in the project file too, until the user ticks it off."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__()
        self._window, self._space = window, window.workspace
        self.shown: list[Conflict] = []
        self.summary = ElidedLabel()
        self.list = named(QListWidget(), "Conflicts")
        self.list.setWordWrap(True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.done = QPushButton("Tick off")
        self.done.setToolTip("Remove the selected conflicts from the list (Del)")
        top, column = QHBoxLayout(), QVBoxLayout(self)
        top.addWidget(self.summary, 1)
        top.addWidget(self.done)
        column.setContentsMargins(6, 2, 6, 2)
        column.addLayout(top)
        column.addWidget(self.list)
        self.done.clicked.connect(self.tick_off)
        key = QShortcut(QKeySequence.StandardKey.Delete, self.list, self.tick_off)
        key.setContext(Qt.ShortcutContext.WidgetShortcut)
        self.list.itemSelectionChanged.connect(self._visit)
        self.list.activated.connect(lambda: window.canvas.setFocus())
        for signal in (self._space.listed, self._space.view_changed):
            signal.connect(self._refresh)

    def _refresh(self) -> None:
        document, blind = self._space.document, self._space.blind
        found = conflicts_of(document.project) if document else []
        # They tell what the other layers hold.
        shown = [
            it for it in found if document and (it.layer == document.project.edited or not blind)
        ]
        if shown != self.shown:
            self.shown = shown
            self.list.clear()
            self.list.addItems([f"{it.layer}, {it.transcript}: {it.message}" for it in shown])
        count = counted(len(shown), "conflict")
        self.summary.setText(f"{count}. Where both versions changed something, yours was kept.")
        self.done.setEnabled(bool(shown))
        text = f"An update has left {count} to look at." if shown else ""
        self._window.banners.post("conflicts", text, {"Go to the next": self.next})

    def next(self) -> None:
        self._window.show_dock("conflicts")
        chosen = self.list.currentRow() if self.list.selectedItems() else -1
        self.list.clearSelection()
        self.list.setCurrentRow((chosen + 1) % len(self.shown))

    def _visit(self) -> None:
        rows, document = self.list.selectedIndexes(), self._space.document
        if len(rows) != 1 or not document:
            return
        conflict = self.shown[rows[0].row()]
        if conflict.layer in document.layers:
            document.edit_layer(conflict.layer)
        covering = document.revision.layer.covering([conflict.transcript])
        if places := [(dialogue, edu) for dialogue in covering for edu in dialogue.edus]:
            dialogue, edu = max(places, key=lambda it: fuzz.ratio(it[1].text, conflict.words))
            self._space.go(dialogue.id, Ref("edu", edu.id))

    def tick_off(self) -> None:
        rows, document = [each.row() for each in self.list.selectedIndexes()], self._space.document
        if rows and document:
            before, done = conflicts_of(document.project), [self.shown[row] for row in rows]
            after = [each for each in before if each not in done]
            steps = (partial(set_conflicts, document.project, each) for each in (after, before))
            document.push_change("tick off", *steps)
            self.list.setCurrentRow(min(*rows, len(self.shown) - 1))


def install(window: MainWindow) -> None:
    panel, area = Conflicts(window), Qt.DockWidgetArea.BottomDockWidgetArea
    window.add_dock("conflicts", "Conflicts", panel, area, visible=False)
    window.commands.add(
        Action(
            "go.conflict",
            "Next conf&lict",
            panel.next,
            "Go",
            ["Ctrl+Shift+U"],
            enabled=lambda: panel.shown,
        )
    )
