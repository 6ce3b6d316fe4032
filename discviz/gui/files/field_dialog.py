"""Asking which fields of a table or of JSON are the dialogue, the speaker and the text."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QHeaderView,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from discviz.base.progress import Progress
from discviz.base.words import shortened
from discviz.formats.fields import as_flag
from discviz.formats.records.choice import CUT, FieldsNeeded, Sample
from discviz.gui.common.widgets import named, narrow_box, plain_label

T = TypeVar("T")

_ROLES = {
    "dialogue": ("&Dialogue", "(none: each list or table is one)"),
    "speaker": ("&Speaker", "(none)"),
    "text": ("&Text", "(choose one)"),
}
_MOST_COLUMNS = 100


def or_question(read: Callable[[Progress], T], progress: Progress) -> T | FieldsNeeded:
    """For a job, whose errors arrive as bare messages."""
    try:
        return read(progress)
    except FieldsNeeded as question:
        return question


def ask(
    parent: QWidget,
    question: FieldsNeeded,
    chosen: Mapping[str, str],
    then: Callable[[dict[str, str]], object],
) -> None:
    dialog = FieldDialog(parent, question.file, question.samples, chosen)
    dialog.accepted.connect(lambda: then(dialog.choice()))
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()


class FieldDialog(QDialog):
    """The file's first rows, and below them how they will be read."""

    def __init__(
        self, parent: QWidget, file: str, samples: Sequence[Sample], chosen: Mapping[str, str]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Choose the fields")
        self._samples, self._chosen = samples, chosen
        self.records = narrow_box("Messages")
        self.records.addItems([sample.title for sample in samples])
        self.rows, self.preview = _table("The first rows"), _table("How they will be read")
        self.boxes = {role: narrow_box(role) for role in _ROLES}
        self.cut = QCheckBox("&Propose EDU boundaries inside each text")
        self.cut.setChecked(as_flag(chosen.get(CUT), CUT))
        kinds = QDialogButtonBox.StandardButton
        self.buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        form = QFormLayout()
        form.addRow("&Messages", self.records)
        form.setRowVisible(0, len(samples) > 1)
        for role, box in self.boxes.items():
            form.addRow(_ROLES[role][0], box)
            box.currentIndexChanged.connect(self._show_preview)
        form.addRow("", self.cut)
        column = QVBoxLayout(self)
        column.addWidget(plain_label(f"These are the first rows of {file}. Which field is which?"))
        column.addWidget(self.rows, 3)
        column.addLayout(form)
        hint = "If the texts start with names, as in “Ann: hello”, choose that field twice."
        column.addWidget(plain_label(hint, quiet=True))
        column.addWidget(self.preview, 2)
        column.addWidget(self.buttons)
        self.records.currentIndexChanged.connect(self._show_rows)
        self._show_rows()
        self.boxes["speaker"].setFocus()
        self.resize(760, 620)

    def choice(self) -> dict[str, str]:
        fields = {role: name for role, box in self.boxes.items() if (name := box.currentData())}
        return fields | ({CUT: "yes"} if self.cut.isChecked() else {})

    def _show_rows(self) -> None:
        sample = self._samples[self.records.currentIndex()]
        names = sample.names[:_MOST_COLUMNS]
        _fill(self.rows, names, [[row.get([name]) for name in names] for row in sample.rows])
        start = self._chosen if self._chosen.get("text") in sample.names else sample.guess
        for role, box in self.boxes.items():
            box.clear()
            box.addItem(_ROLES[role][1], "")
            for name in names:
                box.addItem(shortened(name, 60), name)
            box.setCurrentIndex(max(0, box.findData(start.get(role))))

    def _show_preview(self) -> None:
        choice, rows = self.choice(), self._samples[self.records.currentIndex()].rows
        cells = [[row.get([choice.get(role, "")]) for role in _ROLES] for row in rows]
        _fill(self.preview, [role.title() for role in _ROLES], cells)
        self.buttons.button(QDialogButtonBox.StandardButton.Ok).setEnabled("text" in choice)


def _table(name: str) -> QTableWidget:
    table = named(QTableWidget(), name)
    table.setWordWrap(False)
    table.setTabKeyNavigation(False)
    table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
    table.horizontalHeader().setStretchLastSection(True)
    table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    table.verticalHeader().hide()
    return table


def _fill(table: QTableWidget, names: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    table.setColumnCount(len(names))
    table.setRowCount(len(rows))
    table.setHorizontalHeaderLabels([shortened(name, 40) for name in names])
    for row, cells in enumerate(rows):
        for column, text in enumerate(cells):
            table.setItem(row, column, QTableWidgetItem(shortened(" ".join(text.split()), 60)))
    for column in range(len(names) - 1):
        table.resizeColumnToContents(column)
