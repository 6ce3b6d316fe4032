"""Small widgets that keep users' text as text."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from html import escape
from typing import TypeVar

from PySide6.QtCore import QEventLoop, QSize, Qt
from PySide6.QtGui import QFont, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QLabel,
    QMessageBox,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from discviz.base.direction import isolated
from discviz.gui.common.theme import ink

T = TypeVar("T")
W = TypeVar("W", bound=QWidget)


def named(widget: W, name: str) -> W:
    """Give a control the name that a screen reader says."""
    widget.setAccessibleName(name)
    return widget


def bold(widget: W) -> W:
    """Make a widget's font bold. A style sheet would keep it from following the theme."""
    font = QFont()
    font.setBold(True)
    widget.setFont(font)
    return widget


def compact(widget: W) -> W:
    """Make a widget's font a tenth smaller, for panels that must fit a laptop's screen."""
    font = widget.font()
    font.setPointSizeF(font.pointSizeF() * 0.9)
    widget.setFont(font)
    return widget


def plain_label(text: str = "", *, wrap: bool = True, quiet: bool = False) -> QLabel:
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    if quiet:
        label.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    return label


def narrow_box(name: str) -> QComboBox:
    """A choice that long entries do not widen."""
    box = named(QComboBox(maxVisibleItems=25), name)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.view().setMinimumWidth(200)
    return box


def set_items(box: QComboBox, items: Sequence[str], current: str) -> None:
    """Fill a box. Items that are the same are left in place, so that an open list stays open."""
    if [box.itemText(index) for index in range(box.count())] != list(items):
        box.clear()
        box.addItems(items)
    box.setCurrentText(current)


def ok_and_cancel(dialog: QDialog) -> QDialogButtonBox:
    kinds = QDialogButtonBox.StandardButton
    buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    return buttons


def close_button(name: str, close: Callable[[], object]) -> QToolButton:
    button = named(QToolButton(autoRaise=True), name)
    button.setText("×")
    button.setToolTip(name)
    button.setCursor(Qt.CursorShape.ArrowCursor)
    button.clicked.connect(lambda: close())
    return button


def caption(text: str) -> str:
    """Text for a menu entry or a button, which would otherwise take `&` for a shortcut."""
    return text.replace("&", "&&")


def tooltip(text: str) -> str:
    """Text for `setToolTip`, which would otherwise read markup in it and never wrap it."""
    return f'<p style="white-space: pre-wrap">{escape(isolated(text))}</p>' if text else ""


def message_box(
    parent: QWidget | None, text: str, icon: QMessageBox.Icon = QMessageBox.Icon.Warning
) -> QMessageBox:
    box = QMessageBox(icon, "discviz", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def agrees(parent: QWidget, question: str) -> bool:
    box = message_box(parent, question, QMessageBox.Icon.Question)
    box.setStandardButtons(QMessageBox.StandardButton.Yes | QMessageBox.StandardButton.No)
    box.setDefaultButton(QMessageBox.StandardButton.No)
    return box.exec() == QMessageBox.StandardButton.Yes


def wait_for(parent: QWidget, text: str, work: Callable[[], T]) -> T:
    """Run `work` on a thread. Until it ends the window is painted, and takes no input."""
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(work)
        if wait([future], 0.05).not_done:
            notice = QDialog(parent, modal=True)
            QVBoxLayout(notice).addWidget(plain_label(text, wrap=False))
            notice.show()
            while wait([future], 0.01).not_done:
                QApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
            notice.hide()
            notice.deleteLater()
    return future.result()


class Dialog(QDialog):
    """A dialog that is deleted when it closes."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)


class ElidedLabel(QLabel):
    """One line of text that is cut short, instead of making its window wider."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width())
        with QPainter(self) as painter:
            self._prepare(painter)
            painter.drawText(area, self.alignment(), text)

    def _prepare(self, painter: QPainter) -> None:
        """A subclass may choose another pen."""


class InkLabel(ElidedLabel):
    """One line in a colour of the picture, which follows the theme."""

    def __init__(self, text: str = "", colour: str = "quiet") -> None:
        super().__init__()
        self._colour, self._faded = colour, False
        self.setText(text)

    def show_text(self, text: str, colour: str = "quiet", *, faded: bool = False) -> None:
        if (text, colour, faded) != (self.text(), self._colour, self._faded):
            self._colour, self._faded = colour, faded
            self.setText(text)
            self.update()

    def _prepare(self, painter: QPainter) -> None:
        painter.setPen(ink(self._colour))
        painter.setOpacity(0.4 if self._faded else 1)
