"""Asking which of the reference's labels a parser's or a model's stand for."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QScrollArea,
    QWidget,
)

from discviz.analysis.labels import read_label_map
from discviz.base.errors import DiscvizError
from discviz.base.words import shortened
from discviz.discourse.labels import Inventory, spelling_key
from discviz.gui.common import choose
from discviz.gui.common.boxes import vbox
from discviz.gui.common.widgets import narrow_box, ok_and_cancel, plain_label

_MOST_ROWS = 100
"""Generated text can make up any number of labels. The rarest count as wrong."""


class LabelDialog(QDialog):
    """A row for each unknown label, the commonest first."""

    def __init__(
        self,
        parent: QWidget,
        question: str,
        unknown: Mapping[str, int],
        labels: Sequence[str],
        inventory: Inventory,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Map the labels")
        self._inventory, self._unknown = inventory, list(unknown)
        self.boxes: dict[str, QComboBox] = {}
        grid = QGridLayout(rows := QWidget())
        for row, theirs in enumerate(self._unknown[:_MOST_ROWS]):
            box = self.boxes[spelling_key(theirs)] = narrow_box(f"The label for {theirs}")
            box.addItem("(none: count as wrong)", "")
            for label in labels:
                box.addItem(label, label)
            grid.addWidget(plain_label(shortened(theirs, 24), wrap=False), row, 0)
            if count := unknown[theirs]:
                grid.addWidget(plain_label(f"{count:,}×", wrap=False, quiet=True), row, 1)
            grid.addWidget(box, row, 2)
        grid.setColumnStretch(2, 1)
        grid.setRowStretch(grid.rowCount(), 1)
        scroll = QScrollArea(widgetResizable=True)
        scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroll.setWidget(rows)
        self.message = plain_label(question)
        self.buttons = ok_and_cancel(self)
        self.from_file = self.buttons.addButton(
            "From a &file…", QDialogButtonBox.ButtonRole.ResetRole
        )
        self.from_file.clicked.connect(self._read_file)
        vbox(self, self.message, scroll, self.buttons)
        self.resize(480, min(rows.sizeHint().height() + 120, 660))

    def names(self) -> dict[str, str]:
        """The chosen label for each unknown one, by its `spelling_key`; empty where none is."""
        chosen = {key: box.currentData() for key, box in self.boxes.items()}
        return dict.fromkeys(map(spelling_key, self._unknown), "") | chosen

    def show_names(self, names: Mapping[str, str]) -> None:
        for key in self.boxes.keys() & names.keys():
            box = self.boxes[key]
            box.setCurrentIndex(max(0, box.findData(self._inventory[names[key]].name)))

    def _read_file(self) -> None:
        if path := choose.existing(self, "Choose a map of labels", "JSON (*.json);;All files (*)"):
            try:
                self.show_names(read_label_map(path))
            except DiscvizError as error:
                self.message.setText(str(error))
