"""The list of dialogues, and the keys that step through it."""

from functools import partial

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from discviz.base.words import counted
from discviz.discourse.dialogue import Dialogue
from discviz.gui.common.actions import Action, Actions
from discviz.gui.common.boxes import NO_MARGINS, vbox
from discviz.gui.common.widgets import compact, named, plain_label
from discviz.gui.corpus.filter import CorpusFilter
from discviz.gui.corpus.rows import CDUS, CHANGE, DONE, EDUS, F1, OPEN, DialogueRows
from discviz.gui.window import MainWindow
from discviz.gui.workspace.workspace import Workspace


class CorpusList(QWidget):
    """The filter, the dialogues that pass it, and a count of the work done."""

    def __init__(self, workspace: Workspace, commands: Actions) -> None:
        super().__init__()
        self._workspace = workspace
        self.table = DialogueRows(workspace)
        self.filter = CorpusFilter(workspace, commands)
        self.summary = plain_label(quiet=True)
        self.summary.setContentsMargins(6, 0, 6, 2)
        view = self.view = named(QTableView(showGrid=False, wordWrap=False), "Dialogues")
        view.setModel(self.table)
        compact(view)
        view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        view.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        view.setTabKeyNavigation(False)
        view.verticalHeader().hide()
        view.verticalHeader().setDefaultSectionSize(view.fontMetrics().height() + 6)
        header = view.horizontalHeader()
        header.setHighlightSections(False)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        header.setSortIndicatorClearable(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        view.setSortingEnabled(True)
        # The columns are too narrow for the style's arrow; the headings carry their own.
        header.setSortIndicatorShown(False)
        header.setFont(view.font())
        vbox(self, self.filter, view, self.summary, margins=NO_MARGINS, spacing=4)

        view.verticalScrollBar().rangeChanged.connect(lambda: view.scrollTo(view.currentIndex()))
        view.selectionModel().selectionChanged.connect(self._go_to_selected)
        workspace.moved.connect(self._select_current)
        workspace.prefetcher.neighbours = lambda: [*filter(None, map(self._neighbour, (1, -1)))]
        self.table.modelReset.connect(self._span_headings)
        self.table.modelReset.connect(self._select_current)
        for signal in (self.table.modelReset, workspace.rows_replaced, workspace.view_changed):
            signal.connect(self._summarise)
        workspace.lineup_changed.connect(self._choose_columns)
        self._summarise()

    def step(self, by: int) -> None:
        """Go through the list as it is filtered and sorted."""
        if dialogue := self._neighbour(by):
            self._workspace.go(dialogue.id)
        else:
            self._workspace.said.emit(f"This is the {'start' if by < 0 else 'end'} of the list.")

    def _neighbour(self, by: int) -> Dialogue | None:
        """The next or the previous dialogue. If the current one is not listed, the first."""
        current, entries = self._workspace.dialogue, self.table.entries
        row = self.table.rows.get(current.id) if current else None
        rows = range(len(entries))
        if row is not None:
            rows = range(row + by, len(entries) if by > 0 else -1, by)
        return next((it for it in map(entries.__getitem__, rows) if not isinstance(it, str)), None)

    def _go_to_selected(self) -> None:
        for index in self.view.selectionModel().selectedRows():
            if not isinstance(entry := self.table.entries[index.row()], str):
                self._workspace.go(entry.id)

    def _span_headings(self) -> None:
        """A game's name needs the whole row."""
        self.view.clearSpans()
        for row, entry in enumerate(self.table.entries):
            if isinstance(entry, str):
                self.view.setSpan(row, 0, 1, self.table.columnCount())

    def _select_current(self) -> None:
        dialogue = self._workspace.dialogue
        row = self.table.rows.get(dialogue.id) if dialogue else None
        if row and isinstance(self.table.entries[row - 1], str):
            self.view.scrollTo(self.table.index(row - 1, 0))
        self.view.setCurrentIndex(QModelIndex() if row is None else self.table.index(row, 0))

    def _choose_columns(self) -> None:
        space, document = self._workspace, self._workspace.document
        annotating = space.layout == "annotate"
        wanted = {
            # The list is too narrow for both the CDUs and the change.
            CDUS: not (annotating or space.comparing) and bool(document and document.has_cdus),
            EDUS: space.questions is None,
            CHANGE: space.comparing,
            F1: space.judging,
            OPEN: space.questions is not None,
            DONE: annotating,
        }
        for column, visible in wanted.items():
            self.view.setColumnHidden(column, not visible)
            title = self.table.title(column)
            self.view.setColumnWidth(column, self.view.fontMetrics().horizontalAdvance(title) + 12)

    def _summarise(self) -> None:
        self._choose_columns()
        space, document, text = self._workspace, self._workspace.document, ""
        if document:
            total, shown = len(document.dialogues), len(self.table.rows)
            text = ("" if shown == total else f"{shown:,} of ") + counted(total, "dialogue")
            if space.layout == "annotate":
                reviewed = sum(dialogue.reviewed for dialogue in document.touched.values())
                text += f"\n{reviewed:,} reviewed, {len(document.touched) - reviewed:,} in progress"
            elif corrected := len(document.layer.corrections):
                text += f", {corrected:,} edited"
        self.summary.setText(text)


def install(window: MainWindow) -> None:
    panel = CorpusList(window.workspace, window.commands)
    window.add_dock(
        "corpus", "Dialogues", panel, Qt.DockWidgetArea.LeftDockWidgetArea, keys=("F5",)
    )

    def find() -> None:
        window.show_dock("corpus")
        panel.filter.text.setFocus()
        panel.filter.text.selectAll()

    def take_first() -> None:
        if panel.table.dialogues:
            window.workspace.go(panel.table.dialogues[0].id)
            window.canvas.setFocus()

    panel.filter.text.returnPressed.connect(take_first)
    panel.view.activated.connect(lambda: window.canvas.setFocus())
    forward, back = partial(panel.step, 1), partial(panel.step, -1)
    window.commands.add(
        Action("go.next", "&Next dialogue", forward, "Go", ["]", "Ctrl+PgDown", "Alt+Right"]),
        Action("go.previous", "&Previous dialogue", back, "Go", ["[", "Ctrl+PgUp", "Alt+Left"]),
        Action("go.find", "&Find a dialogue", find, "Go", [QKeySequence.StandardKey.Find]),
        Action("go.picture", "To the pi&cture", window.canvas.setFocus, "Go", ["F4"]),
    )
