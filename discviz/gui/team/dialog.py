"""Asking who is to annotate which dialogues, and showing what comes back before it is taken."""

import re
from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialogButtonBox,
    QFormLayout,
    QHeaderView,
    QPlainTextEdit,
    QSpinBox,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from discviz.base.errors import DiscvizError
from discviz.base.words import counted
from discviz.discourse.dialogue import Dialogue
from discviz.gui.common.boxes import vbox
from discviz.gui.common.widgets import Dialog, named, ok_and_cancel, plain_label
from discviz.team.assignment import MAX_PEOPLE, Assignment
from discviz.team.campaign import Gathered

_BUTTONS = QDialogButtonBox.StandardButton


class HandOutDialog(Dialog):
    """Asks who gets which dialogues. It stays open until its caller has written the files.

    `people` has those who had dialogues before, by the layer that they correct, or else under "".
    `choices` are the sets of dialogues on offer, by title. `layers` have links to correct.
    """

    def __init__(
        self,
        parent: QWidget,
        people: Mapping[str, Sequence[str]],
        choices: Mapping[str, Sequence[Dialogue]],
        layers: Sequence[str],
    ) -> None:
        super().__init__(parent, "Hand out")
        self.setMinimumWidth(520)
        self._choices = list(choices.values())
        self._earlier = people
        self.people = named(QPlainTextEdit("\n".join(people.get("", ()))), "People")
        self.people.setPlaceholderText("One name a line")
        self.people.setTabChangesFocus(True)
        self.people.setFixedHeight(7 * self.fontMetrics().lineSpacing())
        self.which = named(QComboBox(), "Dialogues")
        self.which.addItems([f"{title} ({len(each):,})" for title, each in choices.items()])
        self.start = named(QComboBox(), "Start from")
        self.start.addItem("The bare text", "")
        for name in layers:
            self.start.addItem(f"The links of {name}, to correct them", name)
        self.overlap = named(QSpinBox(minimum=1, maximum=MAX_PEOPLE, value=1), "Overlap")
        self.share = named(QSpinBox(maximum=100, value=100, singleStep=10), "Share that overlaps")
        self.share.setSuffix("% of the dialogues; the rest go to one person each")
        self.blind = QCheckBox("&Blind: no suggestions or predictions, and it cannot be turned off")
        self.outcome = plain_label()
        self.outcome.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.buttons = QDialogButtonBox(_BUTTONS.Ok | _BUTTONS.Cancel)
        self.buttons.button(_BUTTONS.Ok).setText("Choose a folder…")
        self.buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        form.addRow("&People", self.people)
        form.addRow("&Dialogues", self.which)
        form.addRow("&Start from", self.start)
        form.addRow("People for &each dialogue", self.overlap)
        form.addRow("That &overlap is for", self.share)
        for widget in (self.blind, self.outcome, self.buttons):
            form.addRow(widget)
        self.start.currentIndexChanged.connect(self._name_people)
        for signal in (
            self.people.textChanged,
            self.which.currentIndexChanged,
            self.start.currentIndexChanged,
            self.overlap.valueChanged,
            self.share.valueChanged,
        ):
            signal.connect(self._show_outcome)
        self._show_outcome()

    @property
    def assignment(self) -> Assignment:
        names = map(str.strip, re.split(r"[\n,;\t]", self.people.toPlainText()))
        numbers = self.overlap.value(), self.share.value()
        blind, corrects = self.blind.isChecked(), self.start.currentData()
        return Assignment(list(filter(None, names)), *numbers, blind, corrects)

    @property
    def chosen(self) -> Sequence[Dialogue]:
        return self._choices[self.which.currentIndex()]

    def _name_people(self) -> None:
        """Fill in those who have had this kind of work before, unless the user typed others."""
        names = self._earlier.get(self.start.currentData())
        if names and not self.people.document().isModified():
            self.people.setPlainText("\n".join(names))

    def _show_outcome(self) -> None:
        self.share.setEnabled(self.overlap.value() > 1)
        try:
            text, possible = self._outcome(self.assignment), True
        except DiscvizError as error:
            text, possible = str(error), False
        self.outcome.setText(text)
        self.buttons.button(_BUTTONS.Ok).setEnabled(possible)

    def _outcome(self, assignment: Assignment) -> str:
        total = assignment.total(len(self.chosen))
        each = max(1, round(total / len(assignment.people)))
        known = set(map(str.casefold, self._earlier.get(assignment.corrects, ())))
        new = [name for name in assignment.people if name.casefold() not in known]
        if len(new) > total:
            raise DiscvizError("There are too few dialogues for everyone to get one.")
        text = f"Each person gets about {counted(each, 'dialogue')}." if self.chosen else ""
        if assignment.corrects:
            text += " Their work on those links never counts for agreement."
        elif len(new) < len(assignment.people):
            text += " The projects also hold their earlier work, and your messages."
        return text.strip()


class GatherDialog(Dialog):
    """What each person adds, changes and removes."""

    def __init__(self, parent: QWidget, found: Gathered) -> None:
        super().__init__(parent, "Gather")
        table = found.table()
        self.grid = named(QTableWidget(len(table.rows), len(table.header)), table.title)
        self.grid.setHorizontalHeaderLabels(list(table.header))
        self.grid.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.grid.verticalHeader().hide()
        self.grid.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.grid.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        for row, cells in enumerate(table.rows):
            for column, cell in enumerate(cells):
                self.grid.setItem(row, column, item := QTableWidgetItem(cell.text))
                item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
        buttons = ok_and_cancel(self)
        buttons.button(_BUTTONS.Ok).setText("Gather")
        remarks = " ".join([table.note, *found.notes, "Undo takes a gathering back."])
        vbox(self, self.grid, plain_label(remarks, quiet=True), buttons)
        self.resize(720, 280)
