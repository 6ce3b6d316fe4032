"""The few words with which a first launch points out the lanes and a slider."""

from __future__ import annotations

from typing import cast

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, QSize, Qt, QTimer
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPolygon
from PySide6.QtWidgets import QWidget

from discviz.gui.common import preferences
from discviz.gui.common.theme import ink
from discviz.gui.decoder.panel import DecoderPanel
from discviz.gui.window import MainWindow
from discviz.layout.shapes import Area

_LANES = {
    "gold": "The annotation",
    "distributed": "As plain links",
    "prediction": "Parser's guess",
}
_SLIDER = "Drag this to the left,\nand the parser adds links"
_TIP, _PADDING = 7, 6


class Pointer(QWidget):
    """A bubble whose tip is on its top or, if it points `sideways`, on its right."""

    def __init__(self, owner: Pointers, window: QWidget, text: str, sideways: bool) -> None:
        super().__init__(window, accessibleName=text)
        self._owner, self._text, self._sideways = owner, text, sideways
        size = self.fontMetrics().size(0, text) + QSize(3 * _PADDING, 2 * _PADDING)
        self._body = QRect(QPoint(0, 0 if sideways else _TIP), size)
        self.resize(size + (QSize(_TIP, 0) if sideways else QSize(0, _TIP)))

    def paintEvent(self, event: QPaintEvent) -> None:
        body, middle = self._body, self._body.center()
        if self._sideways:
            base, out, along = QPoint(body.right(), middle.y()), QPoint(_TIP, 0), QPoint(0, _TIP)
        else:
            base, out, along = QPoint(middle.x(), _TIP), QPoint(0, -_TIP), QPoint(_TIP, 0)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(ink("accent"))
            painter.drawRoundedRect(body, 6, 6)
            painter.drawPolygon(QPolygon([base - along, base + out, base + along]))
            painter.setPen(ink("paper"))
            painter.drawText(body, Qt.AlignmentFlag.AlignCenter, self._text)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._owner.dismiss()


class Pointers(QObject):
    """The bubbles, which come with the first prediction in Analyse and go with the first action."""

    def __init__(self, window: MainWindow, slider: QWidget) -> None:
        super().__init__(window)
        self._window, self._slider = window, slider
        self.lanes = {lane: Pointer(self, window, text, False) for lane, text in _LANES.items()}
        self.slider = Pointer(self, window, _SLIDER, True)
        self._shown = self._dismissed = False
        self._hide()
        # The lanes have their places only once the window has been laid out.
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._place)
        space = window.workspace
        space.presenter.predicted.connect(self._soon.start)
        window.canvas.installEventFilter(self)
        for signal in (space.moved, space.selected, space.lineup_changed, space.view_changed):
            signal.connect(self.dismiss)
        window.panel_wanted.connect(self.dismiss)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._soon.start()
        return False

    def dismiss(self) -> None:
        if self._shown:
            self._dismissed = True
            self._hide()

    def _hide(self) -> None:
        for pointer in (*self.lanes.values(), self.slider):
            pointer.hide()

    def _place(self) -> None:
        window, canvas, space = self._window, self._window.canvas, self._window.workspace
        if self._dismissed or not (space.judging and space.presenter.live.decoded):
            return
        self._hide()
        for column in canvas.scene.columns:
            if column.content:
                pointer = self.lanes[column.content.lane]
                left = canvas.to_surface(Area(column.left, 0, column.left, 0)).left()
                pointer.move(canvas.surface.mapTo(window, QPoint(left + _PADDING, -_TIP)))
                pointer.show()
        if self._slider.isEnabled() and not self._slider.visibleRegion().isEmpty():
            middle = QPoint(0, self._slider.height() // 2)
            tip = QPoint(self.slider.width(), self.slider.height() // 2)
            self.slider.move(self._slider.mapTo(window, middle) - tip)
            self.slider.show()
        self._shown = True
        preferences.remember("pointed", 1)


def point_out_once(window: MainWindow) -> None:
    if not preferences.recall("pointed"):
        panel = cast(DecoderPanel, window.panel("decoder"))
        Pointers(window, panel.controls["threshold"].input)
