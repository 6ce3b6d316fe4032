"""The picture under the mouse. It reports gestures and knows nothing of the workspace."""

import math
from functools import partial
from html import escape

from PySide6.QtCore import QEvent, QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QContextMenuEvent, QHelpEvent, QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QApplication, QToolTip, QWidget

from discviz.base.direction import isolated
from discviz.gui.canvas.display import Display
from discviz.gui.canvas.gestures import Aim, Gesture, Pan
from discviz.gui.canvas.painter import draw
from discviz.layout.describe import describe, same_in_other_lanes
from discviz.layout.picture import Options, Picture, Ref
from discviz.layout.scene import Scene
from discviz.layout.shapes import Area

_GRIP_REACH = 7


class Canvas(Display):
    """Turns mouse events into signals that name what was clicked or dragged."""

    clicked = Signal(object, object)
    """A `Ref` or None, and the keyboard modifiers."""
    activated = Signal(object)
    menu_requested = Signal(object, QPoint)
    link_drawn = Signal(str, str)
    """The ids of the source and the target."""
    end_moved = Signal(str, str, str)
    """A relation's id, "source" or "target", and the id of the unit that it was dropped on."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._hover: Ref | None = None
        self._gesture: Gesture | None = None
        self._pressed: Ref | None = None
        self._ticker = QTimer(self, interval=16)
        self._ticker.timeout.connect(self._tick)
        self.surface.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Dialogue and its graphs")

    def show_picture(self, picture: Picture | None, options: Options) -> None:
        old = self.picture and (self.picture.dialogue, self.options.view)
        if not picture or old != (picture.dialogue, options.view):
            self._end_gesture()
        self._point_at(None)
        super().show_picture(picture, options)

    def _replace_scene(self, scene: Scene) -> None:
        if len(scene.columns) != len(self.scene.columns):
            self._end_gesture()
        super()._replace_scene(scene)

    def _paint(self, painter: QPainter, area: Area) -> None:
        super()._paint(painter, area)
        if self._gesture and self._gesture.dragging:
            draw(painter, self._gesture.shapes(), self.options.dark)

    def ref_at(self, position: QPoint) -> Ref | None:
        if self._scenes.pending:
            return None
        found = self.scene.item_at(self.to_scene(position))
        return found[1].ref if found else None

    def unit_at(self, position: QPoint) -> Ref | None:
        """Where a link would be dropped. In the transcript, all of a row stands for its EDU."""
        if self._scenes.pending or not self.surface.rect().contains(position):
            return None
        x, y = self.to_scene(position)
        found = self.scene.item_at((x, y), links=False)
        if not found and self.options.view == "transcript":
            found = self.scene.item_at((1, y), links=False)
        return found[1].ref if found and found[1].ref.kind in ("edu", "cdu") else None

    def _point_at(self, ref: Ref | None) -> None:
        if ref != self._hover:
            self._hover = ref
            self.light(same_in_other_lanes(self.picture, ref) if ref and self.picture else set())

    def _grip_at(self, position: QPoint) -> str | None:
        """Which end of the selected relation is under the mouse, if either is."""
        point, grips = self.to_scene(position), self.marks.grips(self.scene)
        end = min(grips, key=lambda end: math.dist(point, grips[end]), default=None)
        near = end and math.dist(point, grips[end]) * self.transform().m11() <= _GRIP_REACH
        return end if near else None

    def _drag_end(self, position: QPoint, id_: str, end: str) -> Aim:
        assert self.picture
        relation = self.picture.dialogue.relation_by_id[id_]
        other = "target" if end == "source" else "source"

        def dropped(unit: str) -> None:
            if unit != getattr(relation, end):
                self.end_moved.emit(id_, end, unit)

        anchor, fixed = self.marks.grips(self.scene)[other], getattr(relation, other)
        return Aim(self, position, anchor, fixed, dropped, backward=end == "source")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        position = event.position().toPoint()
        self._end_gesture()
        self._pressed = ref = self.ref_at(position)
        if event.button() == Qt.MouseButton.MiddleButton:
            self._gesture = Pan(self, position)
        elif event.button() != Qt.MouseButton.LeftButton:
            return
        elif not self._scenes.pending and (end := self._grip_at(position)):
            self._pressed = self.marks.selection[0]
            self._gesture = self._drag_end(position, self._pressed.id, end)
        elif ref and ref.kind in ("edu", "cdu"):
            link = partial(self.link_drawn.emit, ref.id)
            self._gesture = Aim(self, position, self.to_scene(position), ref.id, link)
        else:
            self._gesture = Pan(self, position)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position, gesture = event.position().toPoint(), self._gesture
        if gesture and event.buttons():
            distance = (position - gesture.position).manhattanLength()
            if distance >= QApplication.startDragDistance() and not gesture.dragging:
                gesture.dragging = True
                self._point_at(None)
                self.surface.setCursor(gesture.cursor)
                self._ticker.start()
            if gesture.dragging:
                gesture.move(position)
            return
        self._end_gesture()
        self._point_at(self.ref_at(position))
        if self._hover and not self.scene.columns[0].holds(self.to_scene(position)):
            self.show_line(self._hover)
        shapes = Qt.CursorShape
        shape = shapes.PointingHandCursor if self._hover else shapes.ArrowCursor
        self.surface.setCursor(shapes.SizeAllCursor if self._grip_at(position) else shape)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        gesture = self._gesture
        if gesture and gesture.dragging:
            gesture.move(event.position().toPoint())
        self._end_gesture()
        if gesture and gesture.dragging:
            gesture.drop()
        elif gesture and event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(self._pressed, event.modifiers())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        ref = self.ref_at(event.position().toPoint())
        if ref and event.button() == Qt.MouseButton.LeftButton:
            self.activated.emit(ref)
        else:
            self.mousePressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            self.menu_requested.emit(self.ref_at(event.pos()), event.globalPos())
        else:
            ref = next(iter(self.marks.selection), self.marks.cursor)
            rect = self.rect_of(ref) if ref else self.rect()
            self.menu_requested.emit(ref, self.mapToGlobal(rect.center()))

    def _tick(self) -> None:
        if self._gesture:
            self._gesture.tick()

    def _end_gesture(self) -> None:
        if self._gesture and self._gesture.dragging:
            self._ticker.stop()
            self.light(set())
            self.surface.unsetCursor()
            self.surface.update()
        self._gesture = None

    def event(self, event: QEvent) -> bool:
        # Escape gives up a drag, before any action that has the same key sees it.
        if isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape and self._gesture:
            if event.type() == QEvent.Type.KeyPress:
                self._end_gesture()
            event.accept()
            return True
        return super().event(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave and not self._gesture:
            self._point_at(None)
        elif event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            text = ""
            if self.picture and (ref := self.ref_at(event.pos())):
                heading, *lines = (escape(isolated(it)) for it in describe(self.picture, ref))
                text = "<br>".join([f"<b>{heading}</b>", *lines])
            QToolTip.showText(event.globalPos(), text, self.surface)
            return True
        return super().viewportEvent(event)
