"""The legend of the picture's line styles and marks."""

from PySide6.QtCore import QEvent, QSize
from PySide6.QtGui import QHelpEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from discviz.gui.canvas.painter import draw, measure
from discviz.gui.canvas.view import Canvas
from discviz.gui.common.theme import ink
from discviz.gui.common.widgets import tooltip
from discviz.layout.legend import LEGEND_HEIGHT, USUAL, DrawnEntry, entries, samples


class Legend(QWidget):
    """One line that explains just what the canvas shows."""

    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        self._canvas = canvas
        self._entries = USUAL
        self.setAccessibleName("Legend")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        canvas.scene_changed.connect(self._follow)
        canvas.theme_changed.connect(self.update)

    def _follow(self) -> None:
        if (wanted := entries(self._canvas.scene)) != self._entries:
            self._entries = wanted
            self.setAccessibleDescription("; ".join(f"{e.name}: {e.meaning}" for e in wanted))
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(400, LEGEND_HEIGHT + 2)

    def _fitted(self) -> tuple[list[DrawnEntry], float]:
        """The samples, and the scale at which they fit."""
        laid = samples(self._entries, measure)
        return laid, min(1, self.width() / (laid[-1].area.right + 8)) if laid else 1

    def paintEvent(self, event: QPaintEvent) -> None:
        dark = self._canvas.options.dark
        laid, scale = self._fitted()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), ink("paper", dark))
            painter.fillRect(0, 0, self.width(), 1, ink("rule", dark))
            painter.translate(0, (self.height() - LEGEND_HEIGHT * scale) / 2)
            painter.scale(scale, scale)
            draw(painter, (shape for sample in laid for shape in sample.shapes), dark)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            laid, scale = self._fitted()
            x = event.pos().x() / scale
            meanings = (s.entry.meaning for s in laid if s.area.left <= x < s.area.right)
            QToolTip.showText(event.globalPos(), tooltip(next(meanings, "")), self)
            return True
        return super().event(event)
