"""The window that finds links or notes in the edited layer, and changes them as one undo step."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QDialog,
    QFormLayout,
    QHeaderView,
    QLineEdit,
)

from discviz.base.direction import isolated
from discviz.base.words import counted
from discviz.discourse.dialogue import Dialogue
from discviz.gui.common.actions import Action
from discviz.gui.common.boxes import hbox, vbox
from discviz.gui.common.pattern import PatternEdit
from discviz.gui.common.rows import Index, Role, RowModel
from discviz.gui.common.widgets import named, narrow_box, plain_label, tooltip
from discviz.gui.editing.dialogs import side_button
from discviz.gui.editing.editor import Commands, Editor
from discviz.gui.jobs.job import Job
from discviz.layout.picture import Ref
from discviz.project.editing import put
from discviz.workbench.bulk import BulkChange, FoundPart, changed, find_parts

_CHANGES: dict[BulkChange, tuple[str, str, str]] = {
    "relabel": ("Relabel as", "Relabel", "link"),
    "reverse": ("Reverse", "Reverse", "link"),
    "delete": ("Delete", "Delete", "link"),
    "remove notes": ("Remove the notes", "Remove", "note"),
}
"""For each change: its title, its verb, and the noun that it counts."""
_RESULTS = {"reverse": "reversed", "delete": "deleted", "remove notes": "without its note"}


class _Found(RowModel[FoundPart]):
    """What was found, each with a tick and with what would become of it."""

    columns = ("Dialogue", "Label", "Becomes", "Source", "Target", "Note")

    def __init__(self) -> None:
        super().__init__()
        self.unticked: set[tuple[str, str]] = set()
        self.change: BulkChange = "relabel"
        self.label = ""

    def redraw(self) -> None:
        if self.rows:
            self.dataChanged.emit(self.index(0, 0), self.index(len(self.rows) - 1, 2))

    def toggle_all(self) -> None:
        self.unticked = set() if self.unticked else {(it.dialogue, it.id) for it in self.rows}
        self.redraw()

    def _is_ticked(self, match: FoundPart) -> bool:
        return (match.dialogue, match.id) not in self.unticked

    def will_change(self, match: FoundPart) -> bool:
        ready = self.label or self.change != "relabel"
        return bool(ready and self._is_ticked(match) and match.takes(self.change, self.label))

    def chosen(self) -> list[FoundPart]:
        return [match for match in self.rows if self.will_change(match)]

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsUserCheckable

    def data(self, index: Index, role: int = 0) -> object:
        match = self.rows[index.row()]
        if role == Role.CheckStateRole and not index.column():
            return Qt.CheckState.Checked if self._is_ticked(match) else Qt.CheckState.Unchecked
        if role not in (Role.DisplayRole, Role.ToolTipRole):
            return None
        result = _RESULTS.get(self.change, self.label) if self.will_change(match) else ""
        note = isolated(match.note)
        cells = match.dialogue, match.label, result, match.source, match.target, note
        text = cells[index.column()]
        return tooltip(text) if role == Role.ToolTipRole else " ".join(text.split())

    def setData(self, index: Index, value: object, role: int = 0) -> bool:
        match = self.rows[index.row()]
        self.unticked ^= {(match.dialogue, match.id)}
        self.redraw()
        return True


class BulkDialog(QDialog):
    """The finder. It stays open beside the picture, and follows the edits made there."""

    def __init__(self, editor: Editor) -> None:
        super().__init__(editor.window)
        self.setWindowTitle("Find and change")
        self._editor, space = editor, editor.space
        self._space, self._job, self._searched = space, Job(), False
        self.pattern = PatternEdit(lambda: space.inventory, dialogues=self._dialogues)
        self.words = named(QLineEdit(clearButtonEnabled=True), "Words in the note")
        self.words.setPlaceholderText("With no pattern, notes on units and dialogues are found too")
        self.found = _Found()
        self.view = self.found.new_view("Found")
        self.view.setAllColumnsShowFocus(True)
        self.summary = plain_label(wrap=False)
        self.change, self.label = narrow_box("Change"), narrow_box("New label")
        for change, (title, _, _) in _CHANGES.items():
            self.change.addItem(title, change)
        self.label.setPlaceholderText("Choose a label")
        self.apply, self.ticks = (
            side_button("", self._apply),
            side_button("", self.found.toggle_all),
        )
        self._lay_out()
        self.pattern.changed.connect(self._start_afresh)
        self.words.textChanged.connect(self._start_afresh)
        self.change.currentIndexChanged.connect(self._preview)
        self.label.currentIndexChanged.connect(self._preview)
        self.found.dataChanged.connect(self._show_counts)
        self.view.selectionModel().currentRowChanged.connect(self._visit)
        space.opened.connect(self.close)
        space.listed.connect(self._follow_layer)
        space.rows_replaced.connect(lambda *_: self._search())

    def _lay_out(self) -> None:
        form = QFormLayout()
        form.addRow("&Links that match", self.pattern)
        form.addRow("&Notes with the words", self.words)
        close = side_button("Close", self.close)
        row = hbox(
            self.ticks, (self.summary, 3), (self.change, 2), (self.label, 2), self.apply, close
        )
        vbox(self, form, self.view, row)
        header = self.view.header()
        header.setStretchLastSection(False)
        header.setDefaultSectionSize(19 * self.fontMetrics().averageCharWidth())
        header.resizeSection(0, 30 * self.fontMetrics().averageCharWidth())
        for section in (3, 4):
            header.setSectionResizeMode(section, QHeaderView.ResizeMode.Stretch)
        self.resize(1040, 400)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow_layer()
        self.pattern.line.setFocus()

    def _dialogues(self) -> Sequence[Dialogue]:
        return self._space.document.dialogues if self._space.document else ()

    def _follow_layer(self) -> None:
        if self.isVisible() and (document := self._space.document):
            self.setWindowTitle(f"Find and change in {document.project.edited}")
            chosen = self.label.currentText()
            self.label.clear()
            self.label.addItems(self._space.inventory.names)
            self.label.setCurrentIndex(self.label.findText(chosen))
            self.pattern.check()
            self._search()

    def _start_afresh(self) -> None:
        self.found.unticked.clear()
        self._search()

    def _search(self) -> None:
        """Search in a job. Until that ends the rows may be stale, so nothing can be changed."""
        if not self.isVisible():
            return
        pattern, words = self.pattern.pattern, self.words.text().strip()
        self._searched = False
        self._job.cancel()
        if self.pattern.error or not (pattern or words):
            self._show_found([])
            return
        self._show_counts()
        self._job = Job(self._show_found)
        find = partial(find_parts, tuple(self._dialogues()), pattern, words, self._space.inventory)
        self._space.jobs.on_thread(self._job, find)

    def _show_found(self, found: Sequence[FoundPart]) -> None:
        self._searched, place = True, self.view.verticalScrollBar().value()
        self.found.show(found)
        self.view.setColumnHidden(_Found.columns.index("Note"), not any(one.note for one in found))
        self.view.doItemsLayout()
        self.view.verticalScrollBar().setValue(place)
        self._preview()

    def _preview(self) -> None:
        self.found.change, self.found.label = self.change.currentData(), self.label.currentText()
        self.label.setEnabled(self.found.change == "relabel")
        self.found.redraw()
        self._show_counts()

    def _show_counts(self) -> None:
        rows, count = self.found.rows, len(self.found.chosen())
        within = counted(len({match.dialogue for match in rows}), "dialogue")
        self.summary.setText(f"{len(rows):,} found in {within}" if self._searched else "…")
        _, verb, noun = _CHANGES[self.found.change]
        self.apply.setText(f"&{verb} {counted(count, noun)}")
        self.apply.setEnabled(self._searched and count > 0)
        self.ticks.setText("&Tick all" if self.found.unticked else "Un&tick all")

    def _visit(self, index: QModelIndex) -> None:
        if index.isValid() and self._searched:
            match = self.found.rows[index.row()]
            refs = [] if match.kind == "dialogue" else [Ref(match.kind, match.id)]
            self._space.go(match.dialogue, *refs)

    def _apply(self) -> None:
        document, chosen, change = self._editor.document, self.found.chosen(), self.found.change
        after = changed(document.dialogues, chosen, change, self.found.label)
        # The window goes to the last edited dialogue, so the one on screen is put last.
        after.sort(key=lambda one: one.id == self._editor.dialogue.id)
        _, verb, noun = _CHANGES[change]
        title = f"{verb.lower()} {counted(len(chosen), noun)}"
        document.edit(put, title, after)
        self._editor.say(f"Done: {title} in {counted(len(after), 'dialogue')}. Undo takes it back.")


class BulkCommands(Commands):
    """The action that opens the dialog, which is built when it is first needed."""

    def open(self) -> None:
        dialog = self._window.findChild(BulkDialog) or BulkDialog(self._editor)
        dialog.show()
        dialog.activateWindow()

    def actions(self) -> list[Action]:
        return [
            Action(
                "links.find",
                "&Find and change…",
                self.open,
                "Edit",
                ["Ctrl+Shift+F"],
                "Find links by pattern or notes by words; relabel, reverse or delete them at once",
                lambda: self._space.document,
            )
        ]
