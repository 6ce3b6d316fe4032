"""Choosing which fields of a table or of JSON are the dialogue, the speaker, the text and so on."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLabel, QWidget

from discviz.base.direction import isolated
from discviz.base.words import shortened
from discviz.formats.fields import as_flag
from discviz.formats.records.choice import CUT, RecordSample
from discviz.gui.common.widgets import narrow_box, tooltip
from discviz.gui.files.text_table import TextTable

_ROLES = {
    "dialogue": "&Dialogue",
    "speaker": "&Speaker",
    "text": "&Text",
    "time": "T&ime",
    "id": "Messa&ge id",
    "reply_to": "&Replies to",
}
_MOST_COLUMNS = 100


class FieldChooser(QWidget):
    """The file's first rows, and below them a choice for each role."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._samples: Sequence[RecordSample] = ()
        self._given: Mapping[str, str] = {}
        self.rows = TextTable("The first rows")
        self.records = narrow_box("Messages")
        self.boxes = {role: narrow_box(title.replace("&", "")) for role, title in _ROLES.items()}
        self.cut = QCheckBox("&Propose EDU boundaries inside each text")
        hint = "If the texts start with names, as in “Ann: hello”, choose the text's field."
        self.boxes["speaker"].setToolTip(tooltip(hint))
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.addWidget(self.rows, 0, 0, 1, 6)
        titled = [
            *zip(_ROLES.values(), self.boxes.values(), strict=True),
            ("&Messages", self.records),
        ]
        for number, (title, box) in enumerate(titled):
            row, column = 1 + number // 3, 2 * (number % 3)
            label = QLabel(title)
            label.setBuddy(box)
            grid.addWidget(label, row, column)
            grid.addWidget(box, row, column + 1)
            grid.setColumnStretch(column + 1, 1)
        grid.addWidget(self.cut, 3, 2, 1, 4)
        self.records.activated.connect(self._show_rows)
        for signal in (*(box.activated for _, box in titled), self.cut.clicked):
            signal.connect(self.changed)

    def offer(self, samples: Sequence[RecordSample], chosen: Mapping[str, str]) -> None:
        self._samples, self._given = samples, chosen
        self.records.clear()
        self.records.addItems([isolated(sample.title) for sample in samples])
        fitting = (n for n, sample in enumerate(samples) if chosen.get("text") in sample.names)
        self.records.setCurrentIndex(next(fitting, 0))
        self.cut.setChecked(as_flag(chosen.get(CUT), CUT))
        self._show_rows()
        self.show()

    def choice(self) -> dict[str, str]:
        """The field for each role. Roles that have no box here stay as they were given."""
        kept = self._given if self._has_chosen_text() else {}
        fields = {role: name for role, name in kept.items() if role not in _ROLES}
        fields |= {role: name for role, box in self.boxes.items() if (name := box.currentData())}
        return fields | {CUT: "yes" if self.cut.isChecked() else "no"}

    def _has_chosen_text(self) -> bool:
        """Whether the records on show have the field that was given as the text."""
        return self._given.get("text") in self._samples[self.records.currentIndex()].names

    def _show_rows(self) -> None:
        sample = self._samples[self.records.currentIndex()]
        names = sample.names[:_MOST_COLUMNS]
        self.rows.fill(names, [[row.get([name]) for name in names] for row in sample.rows])
        start = self._given if self._has_chosen_text() else sample.guess
        for role, box in self.boxes.items():
            box.clear()
            box.addItem("(choose one)" if role == "text" else "(none)", "")
            for name in names:
                box.addItem(isolated(shortened(name, 60)), name)
            box.setCurrentIndex(max(0, box.findData(start.get(role))))
