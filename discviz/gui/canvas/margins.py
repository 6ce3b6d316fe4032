"""What stays in place while the picture scrolls: the lanes' titles and the overview strip."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QHelpEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from discviz.gui.canvas.painter import draw, measure
from discviz.gui.common.theme import ink
from discviz.gui.common.widgets import tooltip
from discviz.layout.scene import TITLE_HEIGHT, headings, title_shapes
from discviz.layout.shapes import Area
from discviz.layout.style import MISLABELLED, MISSED, SPURIOUS

if TYPE_CHECKING:
    from discviz.gui.canvas.display import Display

OVERVIEW_WIDTH = 13
_ERRORS = SPURIOUS, MISSED, MISLABELLED


class Titles(QWidget):
    """The heading of each lane."""

    def __init__(self, canvas: Display) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self._shown: list[tuple[int, int, str, str]] = []
        self.setAccessibleName("Lane titles")

    def follow(self) -> None:
        """Keep each title over the visible part of its lane."""
        canvas, shown = self._canvas, []
        scene = canvas.scene
        if canvas.picture:
            words = headings(scene, canvas.picture.dialogue, canvas.options)
            for column, (title, caption) in zip(scene.columns, words, strict=True):
                area = column.frame or Area(column.left, 0, column.left + column.width, 1)
                rect = canvas.to_surface(area)
                right = self.width() if column is scene.columns[-1] else rect.right()
                if not area.top:
                    shown.append((max(-1, rect.left()), right, title, caption))
        if shown != self._shown:
            self._shown = shown
            self.setAccessibleDescription(", ".join(title for _, _, title, _ in shown))
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        dark = self._canvas.options.dark
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), ink("paper", dark))
            painter.fillRect(0, TITLE_HEIGHT - 1, self.width(), 1, ink("rule", dark))
            for left, right, title, caption in self._shown:
                draw(painter, title_shapes(left, right, title, caption, measure), dark)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            for left, right, *words in self._shown:
                if left <= event.pos().x() < right:
                    QToolTip.showText(event.globalPos(), tooltip("\n".join(words)), self)
            return True
        return super().event(event)


class Overview(QWidget):
    """The whole dialogue from top to bottom, with a column of ticks for each kind of error."""

    def __init__(self, canvas: Display) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self._ticks: tuple[object, dict[str, list[QRectF]]] = (None, {})
        self.setAccessibleName("Overview of errors")
        tip = "Spurious, missed and mislabelled links in the whole dialogue. Click to go there."
        self.setToolTip(tooltip(tip))
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def _ratio(self) -> float:
        """The scale from the scroll bar's range to this widget's height."""
        bar = self._canvas.verticalScrollBar()
        return self.height() / (bar.maximum() + bar.pageStep())

    def ticks(self) -> dict[str, list[QRectF]]:
        """Each error's tick, by ink."""
        canvas, ratio = self._canvas, self._ratio()
        key = [column.strip for column in canvas.scene.columns], ratio, canvas.scale
        if self._ticks[0] != key and canvas.settled:
            ticks: dict[str, list[QRectF]] = {style.text: [] for style in _ERRORS}
            for pane, column in enumerate(canvas.scene.columns):
                for index, style in enumerate(_ERRORS):
                    routes = (r for r in column.strip.routes if r.edge.style.text == style.text)
                    tops = [route.handle.top for route in routes]
                    if canvas.panes:
                        scrolls = canvas.panes.scrolls_of(pane, tops)
                    else:
                        scrolls = [top * canvas.scale for top in tops]
                    ys = {int(scroll * ratio) for scroll in scrolls}
                    ticks[style.text] += (QRectF(1 + 4 * index, y, 3, 3) for y in ys)
            self._ticks = key, ticks
        return self._ticks[1]

    def paintEvent(self, event: QPaintEvent) -> None:
        canvas, dark = self._canvas, self._canvas.options.dark
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), ink("paper", dark))
            if not canvas.verticalScrollBar().maximum():
                return
            bar, ratio = canvas.verticalScrollBar(), self._ratio()
            painter.fillRect(self.rect(), ink("band", dark))
            window = QRectF(0, bar.value() * ratio, self.width(), max(4, bar.pageStep() * ratio))
            painter.fillRect(window, ink("rule", dark))
            painter.setPen(Qt.PenStyle.NoPen)
            for name, rects in self.ticks().items():
                painter.setBrush(ink(name, dark))
                painter.drawRects(rects)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        canvas = self._canvas
        y = event.position().y() / self._ratio()
        canvas.verticalScrollBar().setValue(round(y - canvas.surface.height() / 2))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)
