"""A form that builds a pattern, one row a term."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QFrame, QLayout, QPushButton, QVBoxLayout, QWidget

from discviz.gui.common.boxes import NO_MARGINS, hbox
from discviz.gui.common.widgets import close_button, named, narrow_box, plain_label
from discviz.structure.patterns_syntax import FIELDS, THEN, Term, quoted_value

_ENDS = {"source": "Source", "target": "Target", "either": "Either end", "": ""}
_KINDS = {
    "unit": "",
    "name": "speaker",
    "addressed": "target's speaker is addressed",
    "parents": "number of parents",
    "act": "dialogue act",
    "regex": "regular expression",
}
_OPERATORS = {
    "=": "is",
    "!=": "is not",
    "<": "is under",
    "<=": "is at most",
    ">": "is over",
    ">=": "is at least",
}
_TEXT_OPERATORS = {
    "words": {"=": "include", "!=": "exclude"},
    "regex": {"=": "is found", "!=": "is not found"},
}


def _title(name: str) -> str:
    field = FIELDS[name]
    title = ": ".join(filter(None, (_ENDS[field.end], _KINDS.get(field.kind, field.kind))))
    return title.capitalize()


class TermRow(QWidget):
    """A field, an operator and values. A row without a value adds no term."""

    edited = Signal()
    removed = Signal()

    def __init__(self, term: Term, offers: Mapping[str, Sequence[str]], for_rule: bool) -> None:
        """`offers` are the values to choose from, by the kind of field."""
        super().__init__()
        self._offers = offers
        self.field = named(QComboBox(maxVisibleItems=len(FIELDS)), "What to test")
        for name, field in FIELDS.items():
            if not for_rule or field.kind not in ("unit", "parents") or name == term.name:
                self.field.addItem(_title(name), name)
        self.operator, self.value = narrow_box("Comparison"), narrow_box("Value")
        letter = self.fontMetrics().averageCharWidth()
        self.operator.setFixedWidth(18 * letter)
        self.value.setFixedWidth(36 * letter)
        self.remove = close_button("Remove this condition", self.removed.emit)
        hbox(self.field, self.operator, self.value, self.remove, owner=self, margins=NO_MARGINS)
        self.setFocusProxy(self.field)

        self.field.setCurrentIndex(self.field.findData(term.name))
        self._offer_choices()
        self.operator.setCurrentIndex(self.operator.findData(term.operator))
        if term.field.kind == "regex":
            self.value.setCurrentText(term.values[0])
        elif term.values:
            listed = (quoted_value(it) if "," in it or '"' in it else it for it in term.values)
            self.value.setCurrentText(", ".join(listed))
        self.field.currentIndexChanged.connect(self._offer_choices)
        self.operator.currentIndexChanged.connect(lambda: self.edited.emit())
        self.value.currentTextChanged.connect(lambda: self.edited.emit())

    def _offer_choices(self) -> None:
        field = FIELDS[self.field.currentData()]
        self.blockSignals(True)
        self.operator.clear()
        for operator in field.operators:
            self.operator.addItem(_TEXT_OPERATORS.get(field.kind, _OPERATORS)[operator], operator)
        self.value.clear()
        self.value.setEditable(not field.choices)
        self.value.addItems(field.choices or self._offers.get(field.kind, ()))
        if line := self.value.lineEdit():
            self.value.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
            self.value.setCurrentIndex(-1)
            line.setPlaceholderText(field.takes.partition(", such as")[0])
        self.blockSignals(False)
        self.edited.emit()

    @property
    def text(self) -> str:
        name, typed = self.field.currentData(), self.value.currentText()
        values = [typed]
        if FIELDS[name].kind != "regex":
            cells = next(csv.reader([" ".join(typed.split())], skipinitialspace=True))
            values = [cell.strip() for cell in cells]
        term = Term(name, self.operator.currentData(), tuple(filter(None, values)))
        return str(term) if term.values else ""


class ThenRow(QWidget):
    """A `then`: the rows under it test the next link of a chain."""

    removed = Signal()
    text = THEN

    def __init__(self) -> None:
        super().__init__()
        self.remove = close_button("Remove this step of the chain", self.removed.emit)
        hbox(
            (plain_label("Then a link from that target, where:", wrap=False), 1),
            self.remove,
            owner=self,
            margins=NO_MARGINS,
        )


class PatternForm(QFrame):
    """A popup under a pattern's line, which rewrites that line at every change."""

    edited = Signal(str)

    def __init__(
        self,
        parent: QWidget,
        terms: Iterable[Term],
        offers: Mapping[str, Sequence[str]],
        for_rule: bool,
    ) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setFrameShape(QFrame.Shape.StyledPanel)
        self._offers, self._for_rule = offers, for_rule
        self.rows: list[TermRow | ThenRow] = []
        self.message = plain_label()
        self.more, self.done = QPushButton("Add a condition"), QPushButton("Done")
        self.more.clicked.connect(lambda: self._add_term().setFocus())
        self.then = QPushButton("Add a next link")
        self.then.clicked.connect(self._add_step)
        self.done.clicked.connect(self.close)
        buttons = hbox(self.more, self.then)
        buttons.addStretch()
        buttons.addWidget(self.done)
        self._column = QVBoxLayout(self)
        self._column.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        hint = "A link must meet every condition. Put commas between alternatives."
        self._column.addWidget(plain_label(hint, wrap=False, quiet=True))
        self._column.addWidget(self.message)
        self._column.addLayout(buttons)
        self.then.setHidden(for_rule)
        step = 0
        for term in terms:
            if term.step > step:
                self._add(ThenRow())
            self._add_term(term)
            step = term.step
        first = self.rows[0] if self.rows else self._add_term()
        first.setFocus()

    def _add_term(self, term: Term | None = None) -> TermRow:
        row = TermRow(term or Term("label", "=", ()), self._offers, self._for_rule)
        row.edited.connect(self._emit_text)
        self._add(row)
        return row

    def _add_step(self) -> None:
        self._add(ThenRow())
        self._add_term().setFocus()

    def _add(self, row: TermRow | ThenRow) -> None:
        row.removed.connect(lambda: self._remove(row))
        self.rows.append(row)
        self._column.insertWidget(len(self.rows), row)
        for first, second in pairwise([row.remove, self.more, self.then, self.done]):
            self.setTabOrder(first, second)

    def _remove(self, row: TermRow | ThenRow) -> None:
        self.rows.remove(row)
        self._column.removeWidget(row)
        row.deleteLater()
        self._emit_text()

    def _emit_text(self) -> None:
        self.edited.emit(" ".join(filter(None, (row.text for row in self.rows))))
