"""What a drag of the mouse does: pan the scene, or stretch an arrow to a unit."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, Qt

from discviz.layout.picture import Ref
from discviz.layout.shapes import Area, Point, Rect, Shape, arrowhead, line
from discviz.layout.style import Pen

if TYPE_CHECKING:
    from discviz.gui.canvas.view import Canvas

_EDGE = 28
"""A link dragged this near the edge of the surface scrolls it."""


class Gesture:
    """A press that may be a click. It becomes a drag once the mouse has moved."""

    cursor = Qt.CursorShape.ArrowCursor

    def __init__(self, canvas: Canvas, position: QPoint) -> None:
        self.canvas = canvas
        self.position = position
        self.dragging = False

    def move(self, position: QPoint) -> None:
        self.position = position

    def tick(self) -> None:
        """Called many times a second during the drag."""

    def drop(self) -> None:
        """The button was let go after a drag."""

    def shapes(self) -> Iterator[Shape]:
        yield from ()


class Pan(Gesture):
    """Dragging the background."""

    cursor = Qt.CursorShape.ClosedHandCursor

    def move(self, position: QPoint) -> None:
        step = self.position - position
        self.canvas.scroll_by(step.x(), step.y())
        super().move(position)


class Aim(Gesture):
    """Stretches an arrow between a fixed unit and the one under the mouse."""

    cursor = Qt.CursorShape.CrossCursor

    def __init__(
        self,
        canvas: Canvas,
        position: QPoint,
        anchor: Point,
        fixed: str,
        dropped: Callable[[str], None],
        backward: bool = False,
    ) -> None:
        """`dropped` gets the id of the other unit. A `backward` arrow points at the anchor."""
        super().__init__(canvas, position)
        columns, pressed = canvas.scene.columns, canvas.to_scene(position)
        self._column = next((i for i, each in enumerate(columns) if each.holds(pressed)), 0)
        self._anchor, self._fixed = columns[self._column].to_strip(anchor), fixed
        self._dropped, self._backward = dropped, backward
        self.aim: Ref | None = None

    def move(self, position: QPoint) -> None:
        super().move(position)
        aim = self.canvas.unit_at(position)
        self.aim = aim if aim and aim.id != self._fixed else None
        self.canvas.light({self.aim} if self.aim else set())
        self.canvas.surface.update()

    def tick(self) -> None:
        def speed(at: float, length: float) -> float:
            return max(-60, min(60, (min(0, at - _EDGE) + max(0, at - length + _EDGE)) * 0.6))

        x, y = float(self.position.x()), float(self.position.y())
        surface, frame = self.canvas.surface, self.canvas.scene.columns[self._column].frame
        room = frame or Area(0, 0, surface.width(), surface.height())
        if frame and surface.rect().contains(self.position) and not frame.holds((x, y)):
            # The link may be dropped in another pane, which must then hold still.
            return
        x, y = speed(x - room.left, room.width), speed(y - room.top, room.height)
        if x or y:
            self.canvas.scroll_by(x, y)
            self.move(self.position)

    def shapes(self) -> Iterator[Shape]:
        pen = Pen("accent", 2, () if self.aim else (5, 3))
        column = self.canvas.scene.columns[self._column]
        start, end = column.to_scene(self._anchor), self.canvas.to_scene(self.position)
        if self._backward:
            start, end = end, start
        yield line(start, end, pen)
        yield Rect(Area.around(start, 7, 7), 4, "accent")
        yield arrowhead(start, end, pen._replace(width=8))

    def drop(self) -> None:
        if self.aim:
            self._dropped(self.aim.id)
