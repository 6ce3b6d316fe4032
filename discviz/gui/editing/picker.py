"""A pop-up list that filters as one types: for labels, and for units."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QHeaderView,
    QLineEdit,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from discviz.base.direction import without_isolates
from discviz.discourse.labels import spelling_key
from discviz.gui.common.boxes import vbox
from discviz.gui.common.widgets import ElidedLabel, named, plain_label

_ROWS = 9
_MOST_LISTED = 200
_LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


class Offer(NamedTuple):
    """One row of the list."""

    value: str
    name: str
    """The short name, which the user types."""
    text: str
    probability: float | None = None
    detail: str = ""


def matching(choices: Sequence[Offer], typed: str) -> list[Offer]:
    """The offers with the typed name, then those that start so, then those that contain it."""
    if not (wanted := spelling_key(typed)):
        return list(choices)
    exact, starting, containing = [], [], []
    for choice in choices:
        name, text = spelling_key(choice.name), spelling_key(without_isolates(choice.text))
        if name == wanted:
            exact.append(choice)
        elif name.startswith(wanted) or text.startswith(wanted):
            starting.append(choice)
        elif wanted in name or wanted in text:
            containing.append(choice)
    return exact + starting + containing


def percent(probability: float | None) -> str:
    return "" if probability is None else f"{probability:.0%}"


class Picker(QFrame):
    """The pop-up: a line to type in, above the rows that match it."""

    pointed = Signal(str)
    """The value of the current row; empty once the picker has closed."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self.setFrameShape(QFrame.Shape.Box)
        self.setFixedWidth(58 * self.fontMetrics().averageCharWidth())
        self.shown: list[Offer] = []
        self._choices: Sequence[Offer] = ()
        self._take: Callable[[str], object] = str
        self._numbered = False
        self.title = ElidedLabel()
        self.typed = named(QLineEdit(), "Filter")
        self.rows = named(QTreeWidget(columnCount=4), "Choices")
        self.rows.setHeaderHidden(True)
        self.rows.setRootIsDecorated(False)
        self.rows.setUniformRowHeights(True)
        self.rows.setMouseTracking(True)
        self.rows.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.rows.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        header = self.rows.header()
        header.setStretchLastSection(False)
        header.setMinimumSectionSize(0)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(2, QHeaderView.ResizeMode.Stretch)
        self.detail = plain_label()
        self.detail.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.detail.setFixedHeight(3 * self.fontMetrics().lineSpacing() + 2)
        vbox(self, self.title, self.typed, self.rows, self.detail, margins=(6, 6, 6, 6), spacing=4)
        self.typed.installEventFilter(self)
        self.typed.textChanged.connect(self._filter)
        self.rows.currentItemChanged.connect(self._show_current)
        self.rows.itemEntered.connect(lambda item, _: self.rows.setCurrentItem(item))
        self.rows.itemClicked.connect(
            lambda item: self._choose(self.rows.indexOfTopLevelItem(item))
        )

    def ask(
        self,
        title: str,
        choices: Sequence[Offer],
        take: Callable[[str], object],
        near: QPoint,
        *,
        numbered: bool,
    ) -> None:
        """Pop up near a point. With `numbered` a digit takes its row, and else it is typed."""
        self._choices, self._take, self._numbered = choices, take, numbered
        self.title.setText(title)
        self.setAccessibleName(title)
        hint = "Press a digit, or type and press Enter" if numbered else "Type a number or words"
        self.typed.setPlaceholderText(hint)
        self.detail.setVisible(any(choice.detail for choice in choices))
        self.rows.setColumnHidden(0, not numbered)
        self.typed.clear()
        self._filter()
        rows = min(len(choices), _ROWS) * max(self.rows.sizeHintForRow(0), 1)
        self.rows.setFixedHeight(rows + 2 * self.rows.frameWidth())
        self.setFixedHeight(self.sizeHint().height())
        room = (QApplication.screenAt(near) or self.screen()).availableGeometry()
        self.move(
            max(room.left(), min(near.x(), room.right() - self.width())),
            max(room.top(), min(near.y(), room.bottom() - self.height())),
        )
        self.show()
        self.typed.setFocus()
        self._show_current()

    def _filter(self) -> None:
        self.shown = matching(self._choices, self.typed.text())[:_MOST_LISTED]
        self.rows.clear()
        for number, choice in enumerate(self.shown, 1):
            key = str(number) if number <= _ROWS else ""
            item = QTreeWidgetItem([key, choice.name, choice.text, percent(choice.probability)])
            item.setForeground(0, self.palette().placeholderText())
            item.setTextAlignment(3, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            self.rows.addTopLevelItem(item)
        self.rows.setCurrentIndex(self.rows.model().index(0, 0))
        self._show_current()

    def _show_current(self) -> None:
        row = self.rows.currentIndex().row()
        choice = self.shown[row] if 0 <= row < len(self.shown) else None
        self.detail.setText(choice.detail if choice else "Nothing matches.")
        if self.isVisible():
            self.pointed.emit(choice.value if choice else "")

    def _choose(self, row: int) -> None:
        if 0 <= row < len(self.shown) and self.isVisible():
            self.hide()
            self._take(self.shown[row].value)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.KeyPress or not isinstance(event, QKeyEvent):
            return False
        if event.key() in _LIST_KEYS:
            QApplication.sendEvent(self.rows, event)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._choose(self.rows.currentIndex().row())
        elif self._numbered and Qt.Key.Key_1 <= event.key() <= Qt.Key.Key_9:
            self._choose(event.key() - Qt.Key.Key_1)
        else:
            return False
        return True

    def hideEvent(self, event: QHideEvent) -> None:
        self.pointed.emit("")
