"""A flat list with columns, for tables that are too long to have an item for each cell."""

from collections.abc import Sequence
from typing import Generic, TypeVar

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QTreeView

from discviz.gui.common.widgets import named

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
T = TypeVar("T")


class RowModel(QAbstractTableModel, Generic[T]):
    """A subclass names the `columns`, and gives the cells of a row in `data`."""

    columns: Sequence[str]
    rows: Sequence[T] = ()

    def show(self, rows: Sequence[T]) -> None:
        self.beginResetModel()
        self.rows = rows
        self.endResetModel()

    def new_view(self, name: str) -> QTreeView:
        view = named(QTreeView(rootIsDecorated=False, uniformRowHeights=True), name)
        view.setModel(self)
        return view

    def rowCount(self, parent: Index | None = None) -> int:
        return 0 if parent and parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> object:
        is_title = orientation == Qt.Orientation.Horizontal and role == Role.DisplayRole
        return self.columns[section] if is_title else None
