"""The view of any analysis table, shaded ones such as the heat map included."""

from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QFont, QHelpEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QToolTip,
)

from discviz.analysis.tables import Cell, Table
from discviz.base.direction import isolated
from discviz.base.words import shortened
from discviz.gui.common.rows import Index, Role
from discviz.gui.common.widgets import tooltip
from discviz.report.colours import shade

_TOP = QModelIndex()
_EMPTY = Table("", ("",), ())
_NAME_LETTERS = 30


def use_low_rows(view: QTableView) -> None:
    """Make the rows no taller than their text, and selectable one at a time."""
    rows = view.verticalHeader()
    rows.setMinimumSectionSize(1)
    rows.setDefaultSectionSize(view.fontMetrics().height() + 2)
    rows.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
    view.setSelectionMode(QTableView.SelectionMode.SingleSelection)
    view.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
    view.setWordWrap(False)
    view.setTabKeyNavigation(False)


class TextDelegate(QStyledItemDelegate):
    """For cells of text: aligned left, and shown whole in a tooltip."""

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        option.displayAlignment = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter

    def helpEvent(
        self, event: QHelpEvent, view: QAbstractItemView, _: QStyleOptionViewItem, index: Index
    ) -> bool:
        QToolTip.showText(event.globalPos(), tooltip(index.data() or ""), view)
        return True


class _TableModel(QAbstractTableModel):
    """A row's first cell becomes its header, which stays in sight. That is column -1."""

    table = _EMPTY

    def cell(self, row: int, column: int) -> Cell:
        return self.table.rows[row][column + 1]

    def rowCount(self, parent: Index = _TOP) -> int:
        return len(self.table.rows)

    def columnCount(self, parent: Index = _TOP) -> int:
        return len(self.table.header) - 1

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        if role == Role.DisplayRole:
            return self.cell(index.row(), index.column()).text
        if role == Role.FontRole and self.cell(index.row(), index.column()).best:
            font = QFont()
            font.setBold(True)
            return font
        if role == Role.BackgroundRole and (cell := self.cell(index.row(), index.column())).heat:
            name, opacity = shade(cell)
            colour = QColor(name)
            colour.setAlphaF(opacity)
            return colour
        return None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        if orientation == Qt.Orientation.Horizontal:
            if role != Role.DisplayRole:
                return None
            title = self.table.header[section + 1]
            crowded = len(self.table.header) > 7 and len(title) > 7
            return title.replace(": " if ": " in title else " ", "\n", 1) if crowded else title
        if role == Role.ToolTipRole:
            return tooltip(self.cell(section, -1).text)
        if role == Role.DisplayRole:
            return isolated(shortened(" ".join(self.cell(section, -1).text.split()), _NAME_LETTERS))
        return None


class Grid(QTableView):
    """Shows a `Table`, and reports the cell that is chosen."""

    chosen = Signal(str, object)
    """A cell's name, and the hits behind it."""
    place = (0, 0)
    """The row and column in `table` of the cell that was last chosen."""

    def __init__(self, name: str, column_width: int = 0) -> None:
        """Without a `column_width`, columns fit their contents."""
        super().__init__(cornerButtonEnabled=False)
        self.setAccessibleName(name)
        self._cells, self._column_width = _TableModel(self), column_width
        self.setModel(self._cells)
        use_low_rows(self)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setHighlightSections(False)
            header.setResizeContentsPrecision(30)
        # When the row names widen, Qt paints an opaque header at its old size, over its neighbour.
        self.horizontalHeader().viewport().setAutoFillBackground(False)
        self.horizontalHeader().setSectionsClickable(False)
        self.horizontalHeader().setMinimumSectionSize(30)
        self.horizontalHeader().setDefaultSectionSize(column_width or 60)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.verticalHeader().sectionClicked.connect(lambda row: self.choose(row, -1))
        for signal in (self.clicked, self.activated):
            signal.connect(lambda index: self.choose(index.row(), index.column()))

    @property
    def table(self) -> Table:
        return self._cells.table

    def show_table(self, table: Table | None) -> None:
        cells, old, new = self._cells, self.table, table or _EMPTY
        if (old.title, old.header, len(old.rows)) == (new.title, new.header, len(new.rows)):
            # The same table with new figures keeps the user's place in it.
            cells.layoutAboutToBeChanged.emit()
            cells.table = new
            cells.layoutChanged.emit()
            rows = {index.row() for index in self.selectedIndexes()}
            if any(old.rows[row][0].text != new.rows[row][0].text for row in rows):
                # The rows are in another order, so the selection would be on another figure.
                self.clearSelection()
        else:
            cells.beginResetModel()
            cells.table = new
            cells.endResetModel()
        if not self._column_width:
            self.resizeColumnsToContents()

    def sizeHintForColumn(self, column: int) -> int:
        return super().sizeHintForColumn(column) + 4

    def choose(self, row: int, column: int) -> None:
        names = (isolated(self._cells.cell(row, -1).text), self.table.header[column + 1])
        self.place = row, column + 1
        self.chosen.emit(" · ".join(filter(None, names)), self._cells.cell(row, column).hits)
