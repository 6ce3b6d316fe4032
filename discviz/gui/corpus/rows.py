"""The rows of the corpus list. Filtering and sorting here costs no call from Qt for each row."""

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt

from discviz.discourse.dialogue import Dialogue
from discviz.gui.common.widgets import tooltip
from discviz.gui.workspace.workspace import Workspace

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole

COLUMNS = {
    "Dialogue": "✓ reviewed, • in progress. A third click on a heading restores the corpus's order",
    "EDUs": "Elementary discourse units",
    "CDUs": "Complex discourse units",
    "F1": "The judged lane's labelled F1, counted as the Decoder panel says",
}
_F1 = 3
_SIGNS = {"untouched": "", "in progress": " •", "reviewed": " ✓"}
_TOP = QModelIndex()


class DialogueRows(QAbstractTableModel):
    """The edited layer's dialogues, filtered and sorted."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self.dialogues: list[Dialogue] = []
        self.rows: dict[str, int] = {}
        self._column, self._descending = -1, False
        workspace.listed.connect(self._rebuild)
        workspace.filtered.connect(self._rebuild)
        workspace.rows_replaced.connect(self._follow_edit)
        workspace.totals.changed.connect(self._follow_scores)

    def rowCount(self, parent: Index = _TOP) -> int:
        return 0 if parent.isValid() else len(self.dialogues)

    def columnCount(self, parent: Index = _TOP) -> int:
        return len(COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> object:
        if orientation == Qt.Orientation.Horizontal and role in (
            Role.DisplayRole,
            Role.ToolTipRole,
        ):
            title, tip = list(COLUMNS.items())[section]
            if section == self._column:
                title = title.removesuffix("s") + "▴▾"[self._descending]
            return tip if role == Role.ToolTipRole else title
        return None

    def data(self, index: Index, role: int = 0) -> object:
        if role not in _ANSWERED or not (document := self._workspace.document):
            return None
        dialogue, column = self.dialogues[index.row()], index.column()
        if role == Role.TextAlignmentRole:
            return _RIGHT if column else None
        if role == Role.ToolTipRole:
            opening = "\n".join(edu.text[:80] for edu in dialogue.edus[:3])
            return tooltip(f"{dialogue.id} ({document.state(dialogue.id)})\n{opening}")
        if column == 0:
            return dialogue.id + _SIGNS[document.state(dialogue.id)]
        value = self._value(dialogue, column)
        return "" if value is None else f"{value:.2f}" if column == _F1 else str(value)

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._column, self._descending = column, order == Qt.SortOrder.DescendingOrder
        self._rebuild()

    def _value(self, dialogue: Dialogue, column: int) -> float | None:
        if column != _F1:
            return len(dialogue.edus if column == 1 else dialogue.cdus)
        score = self._workspace.totals.score
        return score.f1.get(dialogue.id) if score else None

    def _rank(self, dialogue: Dialogue) -> tuple[bool, float]:
        """Dialogues with no score come last, whichever way the list runs."""
        value = self._value(dialogue, self._column)
        return (value is None) != self._descending, value or 0

    def _rebuild(self) -> None:
        document, shown = self._workspace.document, self._workspace.shown
        dialogues = document.dialogues if document else []
        self.beginResetModel()
        self.dialogues = [d for d in dialogues if shown is None or d.id in shown]
        if self._column == 0:
            self.dialogues.sort(key=lambda d: d.id.casefold(), reverse=self._descending)
        elif self._column > 0:
            self.dialogues.sort(key=self._rank, reverse=self._descending)
        self.rows = {dialogue.id: row for row, dialogue in enumerate(self.dialogues)}
        self.endResetModel()

    def _follow_edit(self, start: int, removed: int, added: int) -> None:
        document = self._workspace.document
        dialogue = document.dialogues[start] if document and removed == added == 1 else None
        if dialogue and dialogue.id in self.rows:
            row = self.rows[dialogue.id]
            self.dialogues[row] = dialogue
            self.dataChanged.emit(self.index(row, 0), self.index(row, _F1))
        else:
            self._rebuild()

    def _follow_scores(self) -> None:
        if self._column == _F1:
            self._rebuild()
        elif self.dialogues:
            self.dataChanged.emit(self.index(0, _F1), self.index(len(self.dialogues) - 1, _F1))


_ANSWERED = frozenset(map(int, (Role.DisplayRole, Role.ToolTipRole, Role.TextAlignmentRole)))
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
