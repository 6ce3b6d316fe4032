"""A scene that scrolls and zooms."""

from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent, QNativeGestureEvent, QTransform, QWheelEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QWidget

from discviz.gui.canvas.painter import qt_rect
from discviz.layout.scene import SMALLEST_UNASKED, Scene
from discviz.layout.shapes import Area, Point

_STEP = 1.2
_SMALLEST, _LARGEST = 0.08, 4.0


class Viewport(QAbstractScrollArea):
    """Maps between the widget's pixels and the scene's."""

    moved = Signal()
    """The scene or the visible part of it has changed."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.scene = Scene()
        self.scale = 1.0
        self._zoom: float | None = None
        """The scale that the user chose."""
        self._fitted = False
        self.surface = self.viewport()
        self.surface.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFrameShape(QFrame.Shape.NoFrame)
        # A bar that came and went would change the width, and with it how the text wraps.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)

    def transform(self) -> QTransform:
        """From the scene to the surface."""
        x, y = self.horizontalScrollBar().value(), self.verticalScrollBar().value()
        return QTransform(self.scale, 0, 0, self.scale, -x, -y)

    def to_scene(self, position: QPoint | QPointF) -> Point:
        point = self.transform().inverted()[0].map(QPointF(position))
        return point.x(), point.y()

    def to_surface(self, area: Area) -> QRect:
        return self.transform().mapRect(qt_rect(area)).toAlignedRect()

    def scene_area(self, rect: QRect) -> Area:
        return Area(
            *self.to_scene(rect.topLeft()), *self.to_scene(rect.bottomRight() + QPoint(1, 1))
        )

    def scroll_by(self, x: float, y: float) -> None:
        for bar, step in ((self.horizontalScrollBar(), x), (self.verticalScrollBar(), y)):
            bar.setValue(bar.value() + round(step))

    def scroll_to(self, area: Area) -> None:
        """Bring the area into sight, moving no further than is needed."""
        rect, size = self.to_surface(area), self.surface.size()
        self.scroll_by(
            min(rect.left(), max(0, rect.right() - size.width())),
            min(rect.top(), max(0, rect.bottom() - size.height())),
        )

    def zoom_in(self) -> None:
        self._zoom_to(self.scale * _STEP)

    def zoom_out(self) -> None:
        self._zoom_to(self.scale / _STEP)

    def zoom_fit(self) -> None:
        if self.scene.columns:
            size = self.surface.size()
            across, down = size.width() / self.scene.width, size.height() / self.scene.height
            self._zoom_to(min(across, down, 1.5))
            self._fitted = True

    def zoom_reset(self) -> None:
        self._zoom_to(None)

    def _zoom_to(self, scale: float | None, anchor: QPointF | None = None) -> None:
        anchor = QPointF(0, self.surface.height() / 2) if anchor is None else anchor
        held = self.to_scene(anchor)
        self._zoom = None if scale is None else max(_SMALLEST, min(_LARGEST, scale))
        self._fitted = False
        self._measure_scene()
        drift = self.transform().map(QPointF(*held)) - anchor
        self.scroll_by(drift.x(), drift.y())

    def _start_afresh(self) -> None:
        """For another dialogue or view. A zoom is kept, but not a fit to what was here."""
        if self._fitted:
            self._zoom, self._fitted = None, False
        self.horizontalScrollBar().setValue(0)
        self.verticalScrollBar().setValue(0)

    def _measure_scene(self) -> None:
        size, scene = self.surface.size(), self.scene
        natural = min(1, max(SMALLEST_UNASKED, size.width() / (scene.steady_width or 1)))
        if self.scale != (scale := self._zoom or natural):
            self.scale = scale
            self.surface.update()
        for bar, length, page in (
            (self.horizontalScrollBar(), scene.width, size.width()),
            (self.verticalScrollBar(), scene.height, size.height()),
        ):
            bar.setRange(0, max(0, int(length * scale) - page))
            bar.setPageStep(page)
            bar.setSingleStep(20)
        self.moved.emit()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        if self.devicePixelRatioF().is_integer():
            self.surface.scroll(dx, dy)
        else:
            self.surface.update()
        self.moved.emit()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._zoom_to(self.scale * _STEP ** (event.angleDelta().y() / 120), event.position())
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.scroll_by(-(event.angleDelta().x() + event.angleDelta().y()) / 2, 0)
        else:
            super().wheelEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if (
            isinstance(event, QNativeGestureEvent)
            and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture
        ):
            self._zoom_to(self.scale * (1 + event.value()), event.position())
            return True
        return super().viewportEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            super().keyPressEvent(event)
        else:
            event.ignore()
