"""The list of lanes, and the choice of the edited, the reference and the judged one."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QCheckBox,
    QFormLayout,
    QListWidget,
    QListWidgetItem,
    QMenu,
    QToolButton,
    QWidget,
)

from discviz.analysis.lineup import Lane
from discviz.base.words import counted
from discviz.gui.common.boxes import hbox, vbox
from discviz.gui.common.widgets import named, narrow_box, plain_label, set_items, tooltip
from discviz.gui.workspace.workspace import Workspace

_NAME = Qt.ItemDataRole.UserRole
_ROLES = {
    "Edited": "The layer that your edits change, and whose dialogues are listed",
    "Reference": "The layer that counts as right",
    "Judged": "The lane that every score, analysis and report is about",
}


class LanesPanel(QWidget):
    """Tick a lane to show it, drag it to move it, and double-click a system to rename it."""

    removed = Signal(str)

    def __init__(self, workspace: Workspace, adders: Sequence[QAction]) -> None:
        super().__init__()
        self._space = workspace
        self._shown: object = None
        """What the list and boxes were last filled with, so that they are not filled again."""
        self.list = named(QListWidget(), "Lanes")
        self.list.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        # Queued, since the list is filled again while it is still handling the change.
        self.list.itemChanged.connect(self._read_list, Qt.ConnectionType.QueuedConnection)
        self.list.model().rowsMoved.connect(self._read_list, Qt.ConnectionType.QueuedConnection)
        self.list.currentRowChanged.connect(self._describe)
        self.detail = plain_label(quiet=True)
        self.buttons = {text: QToolButton() for text in ("Add", "Remove", "Up", "Down")}
        for text, button in self.buttons.items():
            button.setText(text)
        row = hbox(*self.buttons.values())
        row.addStretch()
        menu = QMenu(self)
        menu.addActions(adders)
        self.buttons["Add"].setMenu(menu)
        self.buttons["Add"].setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.buttons["Remove"].clicked.connect(lambda: self.removed.emit(self._current.name))
        self.buttons["Up"].clicked.connect(partial(self._move, -1))
        self.buttons["Down"].clicked.connect(partial(self._move, 1))
        form = QFormLayout()
        self.roles = {role: narrow_box(role) for role in _ROLES}
        for role, box in self.roles.items():
            box.setToolTip(tooltip(_ROLES[role]))
            box.textActivated.connect(partial(self._assign_role, role))
            form.addRow(role, box)
        self.switches = {
            "corrected": QCheckBox("Score against corrections"),
            "distributed": QCheckBox("Show the distributed lane"),
        }
        self.switches["corrected"].setToolTip(
            tooltip("Take the reference as it now is. Otherwise scores use it as it was opened.")
        )
        for field, switch in self.switches.items():
            switch.clicked.connect(partial(self._switch, field))
            form.addRow(switch)
        vbox(self, form, (self.list, 1), row, self.detail, margins=(8, 6, 8, 4))
        for signal in (workspace.lineup_changed, workspace.view_changed):
            signal.connect(self._fill)
        self._fill()

    @property
    def _current(self) -> Lane:
        return self._space.lineup.lanes[max(0, self.list.currentRow())]

    def _fill(self) -> None:
        space, lineup, document = self._space, self._space.lineup, self._space.document
        self.setEnabled(bool(document))
        for widget in (self.list, self.roles["Reference"], self.roles["Judged"]):
            widget.setEnabled(not space.blind)
        edited = document.project.edited if document else ""
        chosen = {"Edited": edited, "Reference": lineup.reference, "Judged": lineup.judged}
        rows = [(lane.name, lane.shown, bool(lane.system)) for lane in lineup.lanes if document]
        for field, switch in self.switches.items():
            switch.setChecked(getattr(lineup, field))
        if (rows, chosen) != self._shown:
            self._shown, current = (rows, chosen), self.list.currentRow()
            with QSignalBlocker(self.list):
                self.list.clear()
                for name, shown, is_system in rows:
                    item = QListWidgetItem(name, self.list)
                    item.setData(_NAME, name)
                    item.setCheckState(Qt.CheckState.Checked if shown else Qt.CheckState.Unchecked)
                    if is_system and name not in space.layers:
                        item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
                self.list.setCurrentRow(max(0, min(current, len(rows) - 1)))
            for role, box in self.roles.items():
                names = [name for name, _, system in rows if role == "Judged" or not system]
                set_items(box, names, chosen[role])
        self._describe()

    def _describe(self) -> None:
        lane, text = self._current, ""
        if lane.system:
            text = f"A system: {lane.system.description}."
        elif layer := self._space.layers.get(lane.name):
            kind = "Predictions" if layer.opened.predicted else "An annotation"
            author = f" by {layer.author}" if layer.author else ""
            source = f", from {layer.opened.path.name}" if layer.opened.path else ""
            text = f"{kind}{author}: {counted(len(layer.opened.dialogues), 'dialogue')}{source}."
        self.detail.setText(text)

    def _read_list(self) -> None:
        """Take the list's order, ticks and names into the lineup."""
        lineup, lanes = self._space.lineup, []
        for item in map(self.list.item, range(self.list.count())):
            name, typed = item.data(_NAME), item.text().strip()
            if name not in lineup.names:
                return
            if typed and typed != name:
                typed = lineup.free_name(typed)
                lineup, name = lineup.renamed(name, typed), typed
            lanes.append(replace(lineup[name], shown=item.checkState() == Qt.CheckState.Checked))
        self._shown = None
        self._space.set_lineup(replace(lineup, lanes=tuple(lanes)))
        self._fill()

    def _move(self, by: int) -> None:
        lanes, row = list(self._space.lineup.lanes), self.list.currentRow()
        if 0 <= row + by < len(lanes):
            lanes.insert(row + by, lanes.pop(row))
            self._space.set_lineup(replace(self._space.lineup, lanes=tuple(lanes)))
            self.list.setCurrentRow(row + by)

    def _assign_role(self, role: str, name: str) -> None:
        space, lineup = self._space, self._space.lineup
        if role == "Judged":
            space.set_lineup(lineup.judging(name))
        elif role == "Reference":
            space.set_lineup(replace(lineup.showing(name), reference=name))
        elif space.document:
            space.document.edit_layer(name)

    def _switch(self, field: str) -> None:
        changes: dict[str, Any] = {field: self.switches[field].isChecked()}
        self._space.set_lineup(replace(self._space.lineup, **changes))
