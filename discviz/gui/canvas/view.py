"""The picture in the window. It reports what the mouse does and knows nothing of the workspace."""

import math
from collections.abc import Mapping, Sequence
from html import escape

from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QHelpEvent,
    QHideEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QShowEvent,
)
from PySide6.QtWidgets import QApplication, QToolTip, QWidget

from discviz.gui.canvas.gestures import DrawLink, Gesture, MoveEnd, Pan
from discviz.gui.canvas.margins import OVERVIEW_WIDTH, Overview, Titles
from discviz.gui.canvas.marks import Marks
from discviz.gui.canvas.painter import draw, qt_font
from discviz.gui.canvas.scenes import Scenes
from discviz.gui.canvas.viewport import Viewport
from discviz.gui.theme import ink
from discviz.gui.widgets import tooltip
from discviz.layout.describe import counterparts, describe
from discviz.layout.picture import Lane, Options, Picture, Ref
from discviz.layout.scene import TITLE_HEIGHT, Scene
from discviz.layout.shapes import Area
from discviz.layout.style import BODY

_GRIP_REACH = 7


class Canvas(Viewport):
    clicked = Signal(object, object)
    """A `Ref` or None, and the keyboard modifiers."""
    activated = Signal(object)
    menu_requested = Signal(object, QPoint)
    link_drawn = Signal(str, str)
    """The ids of the source and the target."""
    end_moved = Signal(str, str, str)
    """A relation's id, "source" or "target", and the id of the unit that it was dropped on."""
    hovered = Signal(object)
    scene_changed = Signal()

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.picture: Picture | None = None
        self.options = Options()
        self._scenes = Scenes(self)
        self._scenes.ready.connect(self._show)
        self._scenes.gave_up.connect(self._await_scene)
        self._awaited: Ref | None = None
        """To be revealed when Graphviz has answered."""
        self.marks = Marks()
        self._hover: Ref | None = None
        self._gesture: Gesture | None = None
        self._pressed: Ref | None = None
        self._ticker = QTimer(self, interval=16)
        self._ticker.timeout.connect(self._tick)
        self.titles, self.overview = Titles(self), Overview(self)
        self.moved.connect(self.titles.follow)
        self.moved.connect(self.overview.update)
        self.setViewportMargins(0, TITLE_HEIGHT, OVERVIEW_WIDTH, 0)
        self.surface.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Dialogue and its graphs")

    def show_picture(self, picture: Picture | None, options: Options) -> None:
        old, before = self.picture, self.options
        self.picture, self.options = picture, options
        same = bool(old and picture and old.dialogue.id == picture.dialogue.id)
        if not same or options.view != before.view:
            self.scene, self._awaited = Scene(), None
            self._start_afresh()
        if not (old and picture and old.dialogue == picture.dialogue and self.scene.columns):
            self._end_gesture()
        if options.dark != before.dark:
            self.surface.update()
            self.titles.update()
        self._point_at(None)
        self._lay_out()

    def set_selection(self, refs: Sequence[Ref]) -> None:
        self._mark("selection", tuple(refs))

    def set_cursor(self, ref: Ref | None) -> None:
        self._mark("cursor", ref)

    def set_hints(self, hints: Mapping[str, str]) -> None:
        self._mark("hints", dict(hints))

    def light(self, refs: set[Ref]) -> None:
        self._mark("lit", refs)

    def _mark(self, name: str, value: object) -> None:
        if getattr(self.marks, name) != value:
            setattr(self.marks, name, value)
            self.surface.update()

    def reveal(self, ref: Ref) -> None:
        """Scroll to a thing: to all of a link if it fits, and else to its label."""
        self._awaited = ref if self._scenes.pending else None
        for column, item in self.scene.find(ref)[:1]:
            if column.panel is None:
                # A row is wanted at whatever lane the user is looking.
                x = self.scene_area(self.surface.rect()).centre[0]
                self.scroll_to(Area(x, item.bounds.top - 24, x, item.bounds.bottom + 24))
            else:
                self.scroll_to(item.bounds.moved(column.left).grown(24))
                self.scroll_to(item.handle.moved(column.left).grown(24))

    def rect_of(self, ref: Ref, lane: Lane | None = None) -> QRect:
        """A node, a label or a CDU's name: in that lane, or in the first that has it."""
        for column, item in self.scene.find(ref):
            if column.panel and lane in (None, column.panel.lane):
                return self.to_surface(item.handle.moved(column.left)).translated(
                    self.surface.pos()
                )
        return QRect()

    def ref_at(self, position: QPoint) -> Ref | None:
        found = self.scene.item_at(self.to_scene(position))
        return found[1].ref if found and not self._scenes.pending else None

    def unit_at(self, position: QPoint) -> Ref | None:
        """Where a link would be dropped. In the transcript, all of a row stands for its EDU."""
        if self._scenes.pending or not self.surface.rect().contains(position):
            return None
        x, y = self.to_scene(position)
        found = self.scene.item_at((x, y), links=False)
        if not found and self.options.view == "transcript":
            found = self.scene.item_at((1, y), links=False)
        return found[1].ref if found and found[1].ref.kind in ("edu", "cdu") else None

    @property
    def busy(self) -> bool:
        """Whether a graph is being laid out. What is on show until then cannot be pointed at."""
        return self._scenes.pending and not self._scenes.failed

    def _lay_out(self) -> None:
        self._scenes.request(self.picture, self.options, self.surface.width())
        self._await_scene()

    def _await_scene(self) -> None:
        if self._scenes.failed or not self.scene.columns:
            self._replace_scene(Scene())

    def _show(self, scene: Scene) -> None:
        fresh = not self.scene.columns
        self._replace_scene(scene)
        if fresh and self.options.view == "graph" and self.picture and self.picture.dialogue.edus:
            self._centre_on(Ref("edu", self.picture.dialogue.edus[0].id))
        if self._awaited:
            self.reveal(self._awaited)

    def _centre_on(self, ref: Ref) -> None:
        """Where a graph is wider than the window, its first EDU may be far from the corner."""
        rect = self.rect_of(ref)
        if not self.rect().contains(rect):
            self.scroll_by(rect.center().x() - self.width() / 2, 0)
            self.reveal(ref)

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._scenes.close()

    def showEvent(self, event: QShowEvent) -> None:
        self._lay_out()

    def _replace_scene(self, scene: Scene) -> None:
        old, self.scene = self.scene, scene
        # Only the lanes from the first that differs are painted again.
        changed = [
            new.left
            for new, was in zip(scene.columns, old.columns, strict=False)
            if new[:3] != was[:3] or (new.panel and was.panel and new.panel != was.panel)
        ]
        if len(scene.columns) != len(old.columns) or not scene.columns:
            changed = [0]
        self._measure_scene()
        if changed:
            left = self.to_surface(Area(changed[0], 0, changed[0], 0)).left()
            self.surface.update(self.surface.rect().adjusted(max(0, left), 0, 0, 0))
            self.scene_changed.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        surface = self.surface.geometry()
        self.titles.setGeometry(0, 0, surface.width() + OVERVIEW_WIDTH, TITLE_HEIGHT)
        self.overview.setGeometry(
            surface.right() + 1, surface.top(), OVERVIEW_WIDTH, surface.height()
        )
        self._lay_out()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        if self._messages():
            self.surface.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        dark, scene, marks = self.options.dark, self.scene, self.marks
        area = self.scene_area(event.rect())
        with QPainter(self.surface) as painter:
            painter.fillRect(event.rect(), ink("paper", dark))
            painter.setTransform(self.transform())
            draw(painter, scene.shading(area), dark)
            draw(painter, marks.washes(scene, area), dark)
            draw(painter, scene.rules(area), dark)
            for column in scene.columns:
                if column.left < area.right and column.left + column.width > area.left + 1:
                    local = area.moved(-column.left)
                    painter.save()
                    painter.translate(column.left, 0)
                    draw(painter, marks.below(column, local), dark)
                    draw(painter, column.layer.shapes(local), dark)
                    draw(painter, marks.above(column, local), dark)
                    painter.restore()
            draw(painter, marks.topmost(scene), dark)
            if self._gesture and self._gesture.dragging:
                draw(painter, self._gesture.shapes(), dark)
            painter.resetTransform()
            painter.setFont(qt_font(BODY))
            painter.setPen(ink("quiet", dark))
            for rect, message in self._messages():
                painter.drawText(QRectF(rect), Qt.TextFlag.TextWordWrap, message)

    def _messages(self) -> list[tuple[QRect, str]]:
        """What a lane says in place of a graph. It stays in sight."""
        if self._scenes.pending and not self.scene.columns:
            failure = "Graphviz could not lay this graph out. The transcript view shows it."
            return [
                (
                    self.surface.rect().adjusted(12, 16, 0, 0),
                    "Laying out…" if self.busy else failure,
                )
            ]
        messages = []
        for column in self.scene.columns:
            if column.panel and column.panel.message:
                rect = self.to_surface(Area(column.left + 40, 0, column.left + column.width, 1))
                right = self.surface.width() if column is self.scene.columns[-1] else rect.right()
                rect = QRect(rect.left(), 16, max(100, right - rect.left() - 8), self.height())
                messages.append((rect, column.panel.message))
        return messages

    def _point_at(self, ref: Ref | None) -> None:
        if ref != self._hover:
            self._hover = ref
            self.light(counterparts(self.picture, ref) if ref and self.picture else set())
            self.hovered.emit(ref)

    def _grip_at(self, position: QPoint) -> int | None:
        point, grips = self.to_scene(position), self.marks.grips(self.scene)
        distances = [math.dist(point, grip) * self.scale for _, grip in grips]
        return distances.index(min(distances)) if grips and min(distances) <= _GRIP_REACH else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        position = event.position().toPoint()
        self._end_gesture()
        self._pressed = ref = self.ref_at(position)
        if event.button() == Qt.MouseButton.MiddleButton:
            self._gesture = Pan(self, position)
        elif event.button() != Qt.MouseButton.LeftButton:
            return
        elif not self._scenes.pending and (index := self._grip_at(position)) is not None:
            grips, self._pressed = self.marks.grips(self.scene), self.marks.selection[0]
            anchor, end = grips[1 - index][1], grips[index][0]
            self._gesture = MoveEnd(self, position, anchor, self._pressed.id, end)
        elif ref and ref.kind in ("edu", "cdu"):
            self._gesture = DrawLink(self, position, self.to_scene(position), ref.id)
        else:
            self._gesture = Pan(self, position)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position, gesture = event.position().toPoint(), self._gesture
        if gesture and event.buttons():
            far = (
                position - gesture.position
            ).manhattanLength() >= QApplication.startDragDistance()
            if far and not gesture.dragging:
                gesture.dragging = True
                self._point_at(None)
                self.surface.setCursor(gesture.cursor)
                self._ticker.start()
            if gesture.dragging:
                gesture.move(position)
            return
        self._end_gesture()
        self._point_at(self.ref_at(position))
        shapes = Qt.CursorShape
        shape = shapes.PointingHandCursor if self._hover else shapes.ArrowCursor
        self.surface.setCursor(shape if self._grip_at(position) is None else shapes.SizeAllCursor)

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
                heading, *lines = describe(self.picture, ref)
                text = f"<b>{escape(heading)}</b>" + tooltip("\n".join(lines))
            QToolTip.showText(event.globalPos(), text, self.surface)
            return True
        return super().viewportEvent(event)
