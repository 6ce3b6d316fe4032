"""A scene that scrolls and zooms."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent, QNativeGestureEvent, QTransform, QWheelEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QWidget

from discviz.gui.canvas.painter import qt_rect
from discviz.layout.panes import Panes
from discviz.layout.scene import SMALLEST_UNASKED, TITLE_HEIGHT, Scene
from discviz.layout.shapes import Area, Point

_STEP = 1.2
_SMALLEST, _LARGEST = 0.08, 4.0


class Viewport(QAbstractScrollArea):
    """Maps between the widget's pixels and the scene's."""

    moved = Signal()
    """The scene or the visible part of it has changed."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.scene = self._unscrolled = Scene()
        """They differ in the graph view only, where the columns move in their panes."""
        self.panes: Panes | None = None
        """Set in the graph view. The scene is then in the surface's pixels."""
        self.scale = 1.0
        self._zoom: float | None = None
        """The scale that the user chose."""
        self._fitted = False
        """Whether that scale was chosen by `zoom_fit`."""
        self._setting_bars = False
        self.surface = self.viewport()
        self.surface.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFrameShape(QFrame.Shape.NoFrame)
        # A bar that came and went would change the width, and with it how the text wraps.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)

    def transform(self) -> QTransform:
        """From the scene to the surface."""
        if self.panes:
            return QTransform()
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
        if self.panes:
            self.panes.scroll(self.panes.down + y)
            self.panes.pan(x)
            self._follow_panes()
            return
        for bar, step in ((self.horizontalScrollBar(), x), (self.verticalScrollBar(), y)):
            bar.setValue(bar.value() + round(step))

    def scroll_to(self, area: Area) -> None:
        """Bring the area into sight, moving no further than is needed."""
        rect, size = self.to_surface(area), self.surface.size()
        self.scroll_by(
            min(rect.left(), max(0, rect.right() - size.width())),
            min(rect.top(), max(0, rect.bottom() - size.height())),
        )

    def bring(self, places: Sequence[tuple[int, Area]], scroll: float | None = None) -> None:
        """Bring each area into its pane. If any is above or below it, first go to `scroll`."""
        assert self.panes
        panes = self.panes
        if scroll is not None and any(panes.way_to(*place)[1] for place in places):
            panes.scroll(scroll)
        for pane, area in places:
            panes.push(pane, *panes.way_to(pane, area))
        self._follow_panes()

    def zoom_in(self) -> None:
        self._zoom_to(self.scale * _STEP)

    def zoom_out(self) -> None:
        self._zoom_to(self.scale / _STEP)

    def zoom_fit(self) -> None:
        if self.scene.columns:
            size, scene = self.surface.size(), self.scene
            if self.panes:
                self._zoom_to(min(self.panes.fitting, 1.5))
            else:
                self._zoom_to(min(size.width() / scene.width, size.height() / scene.height, 1.5))
            self._fitted = True

    def zoom_reset(self) -> None:
        self._zoom_to(None)

    def _zoom_to(self, scale: float | None, anchor: QPointF | None = None) -> None:
        held = self.to_scene(QPointF(0, self.surface.height() / 2) if anchor is None else anchor)
        pixel, before = self.transform().map(QPointF(*held)), self.scene.columns
        self._zoom = None if scale is None else max(_SMALLEST, min(_LARGEST, scale))
        self._fitted = False
        self._fit_scene()
        if not self.panes:
            drift = self.transform().map(QPointF(*held)) - pixel
            self.scroll_by(drift.x(), drift.y())
            return
        for pane, column in enumerate(before):
            if column.content and column.holds(held):
                point = column.to_strip(held)
                x, y = self.scene.columns[pane].to_scene(point)
                self.scroll_by(x - held[0], y - held[1])
                x, y = self.scene.columns[pane].to_scene(point)
                self.panes.push(pane, x - held[0], y - held[1])
                self._follow_panes()

    def _reset_scroll(self) -> None:
        """For another dialogue or view. A zoom is kept, but not a fit to what was here."""
        if self._fitted:
            self._zoom, self._fitted = None, False
        self.panes = None
        self.horizontalScrollBar().setValue(0)
        self.verticalScrollBar().setValue(0)

    def _fit_scene(self) -> None:
        size, scene, old = self.surface.size(), self._unscrolled, self.panes
        if scene.trails:
            self.panes = Panes(scene, (size.width(), size.height()), self._zoom)
            if old:
                self.panes.take_over(old)
            self.scale = self.panes.scale
            self._follow_panes()
            return
        self.scene, self.panes = scene, None
        natural = min(1, max(SMALLEST_UNASKED, size.width() / (scene.steady_width or 1)))
        if self.scale != (scale := self._zoom or natural):
            self.scale = scale
            self.surface.update()
        self._set_ranges(scene.width * scale - size.width(), scene.height * scale - size.height())
        self.moved.emit()

    def _set_ranges(self, across: float, down: float) -> None:
        for bar, length, page in (
            (self.horizontalScrollBar(), across, self.surface.width()),
            (self.verticalScrollBar(), down, self.surface.height()),
        ):
            bar.setRange(0, max(0, int(length)))
            bar.setPageStep(page)
            bar.setSingleStep(20)

    def _follow_panes(self) -> None:
        assert self.panes
        panes, old = self.panes, self.scene.columns
        self.scene, self._setting_bars = panes.scene(), True
        self._set_ranges(panes.breadth, panes.length)
        self.horizontalScrollBar().setValue(panes.across)
        self.verticalScrollBar().setValue(round(panes.down))
        self._setting_bars = False
        if [column.frame for column in old] != panes.frames:
            self.surface.update()
        for was, column, frame in zip(old, self.scene.columns, panes.frames, strict=False):
            if was != column:
                self.surface.update(self.to_surface(frame._replace(top=frame.top - TITLE_HEIGHT)))
        self.moved.emit()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        if self.panes:
            if not self._setting_bars:
                bar = self.horizontalScrollBar()
                at_end = bar.value() in (0, bar.maximum())
                self.scroll_by(-dx * self.panes.breadth if at_end else -dx, -dy)
            return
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
