"""Choosing how a chat is cut into dialogues."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QSpinBox, QWidget

from discviz.base.limits import MAX_EDUS
from discviz.formats.cutting import UNCUT, rules_in
from discviz.gui.common.boxes import NO_MARGINS, hbox
from discviz.gui.common.widgets import named

_KINDS = {"As in the file": "", "At each pause of": "gap", "By day": "day", "By thread": "thread"}


class CutChooser(QWidget):
    """One kind of cut, and a limit on size."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.rule = ""
        """The chosen cut, in the form that `--dialogues-by` takes."""
        self.kind = named(QComboBox(), "Cut")
        for title, kind in _KINDS.items():
            self.kind.addItem(title, kind)
        self.minutes = named(QSpinBox(minimum=1, maximum=99_999, suffix=" min", value=30), "Pause")
        self.limited = QCheckBox("and into parts of at most")
        self.edus = named(QSpinBox(minimum=1, maximum=MAX_EDUS, suffix=" EDUs", value=60), "Size")
        row = hbox(self.kind, self.minutes, self.limited, self.edus, owner=self, margins=NO_MARGINS)
        row.addStretch()
        # A label gives the focus only to a widget that takes it.
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setFocusProxy(self.kind)
        for signal in (self.kind.activated, self.limited.clicked):
            signal.connect(self._read_controls)
        for box in (self.minutes, self.edus):
            box.valueChanged.connect(self._read_controls)

    def show_rule(self, rule: str) -> None:
        amounts = dict(rules_in(rule))
        self.blockSignals(True)
        self.kind.setCurrentIndex(max([0, *map(self.kind.findData, amounts)]))
        self.limited.setChecked("size" in amounts)
        self.minutes.setValue(round(amounts.get("gap", 60 * self.minutes.value()) / 60))
        self.edus.setValue(int(amounts.get("size", self.edus.value())))
        self._read_controls()
        self.blockSignals(False)
        # The controls cannot show every rule exactly.
        self.rule = rule

    def _read_controls(self) -> None:
        kind, limited = self.kind.currentData(), self.limited.isChecked()
        self.minutes.setVisible(kind == "gap")
        self.edus.setEnabled(limited)
        first = f"gap={self.minutes.value()}m" if kind == "gap" else kind
        size = f"size={self.edus.value()}" if limited else ""
        self.rule = ",".join(filter(None, [first, size])) or UNCUT
        self.changed.emit()
