"""A table that only shows users' text, one line to a row."""

from collections.abc import Container, Sequence

from PySide6.QtWidgets import QTableWidget, QTableWidgetItem

from discviz.base.direction import isolated
from discviz.base.words import shortened

_WIDEST = 190


class TextTable(QTableWidget):
    """A read-only table, whose last column takes the room that is left."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setWordWrap(False)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.horizontalHeader().setStretchLastSection(True)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.verticalHeader().hide()

    def fill(
        self, names: Sequence[str], rows: Sequence[Sequence[str]], quiet: Container[int] = ()
    ) -> None:
        """The rows at the `quiet` positions are grey."""
        self.setColumnCount(len(names))
        self.setRowCount(len(rows))
        self.setHorizontalHeaderLabels([isolated(shortened(name, 40)) for name in names])
        for row, cells in enumerate(rows):
            for column, text in enumerate(cells):
                item = QTableWidgetItem(isolated(" ".join(shortened(text, 200).split())))
                if row in quiet:
                    item.setForeground(self.palette().placeholderText())
                self.setItem(row, column, item)
        for column in range(len(names) - 1):
            self.resizeColumnToContents(column)
            self.setColumnWidth(column, min(_WIDEST, self.columnWidth(column)))
