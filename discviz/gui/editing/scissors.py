"""Splitting an EDU by a click between its words."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QRubberBand

from discviz.base.direction import MARKS
from discviz.gui.canvas.painter import gaps
from discviz.gui.canvas.view import Canvas
from discviz.gui.editing.dialogs import cut_places
from discviz.layout.scene import Column, Unit
from discviz.layout.shapes import Shape, TextLine

_KEPT = re.compile(rf"[^\s{MARKS}]")
"""The characters that line wrapping leaves alone: all but blanks and direction marks."""


class _Cut(NamedTuple):
    edu: str
    at: int
    mark: QRect


class Scissors(QObject):
    """Takes the mouse over an EDU's words, while it is switched on or Alt is held."""

    def __init__(self, canvas: Canvas, split: Callable[[str, int], object]) -> None:
        super().__init__(canvas)
        self.on = False
        self._canvas, self._split = canvas, split
        self._mark = QRubberBand(QRubberBand.Shape.Line, canvas.surface)
        canvas.surface.installEventFilter(self)
        canvas.scene_changed.connect(self._mark.hide)

    def turn(self, on: bool) -> None:
        self.on = on
        self._mark.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Leave, QEvent.Type.Wheel):
            self._mark.hide()
        if not isinstance(event, QMouseEvent):
            return False
        wanted = self.on or event.modifiers() & Qt.KeyboardModifier.AltModifier
        hovering = event.type() == QEvent.Type.MouseMove and not event.buttons()
        is_left = event.button() == Qt.MouseButton.LeftButton
        pressed = is_left and event.type() == QEvent.Type.MouseButtonPress
        cut = self._cut_at(event.position().toPoint()) if wanted and (hovering or pressed) else None
        self._mark.setVisible(bool(cut and hovering))
        if cut and hovering:
            self._mark.setGeometry(cut.mark)
            self._canvas.surface.setCursor(Qt.CursorShape.IBeamCursor)
        elif cut:
            self._split(cut.edu, cut.at)
        return cut is not None

    def _cut_at(self, position: QPoint) -> _Cut | None:
        """The nearest place to cut, in the line of words under the mouse."""
        canvas = self._canvas
        point = canvas.to_scene(position)
        found = canvas.ref_at(position) and canvas.scene.item_at(point, links=False)
        if not (found and canvas.picture):
            return None
        (column, unit), dialogue = found, canvas.picture.dialogue
        if not isinstance(unit, Unit) or unit.ref.id not in dialogue.position:
            return None
        (x, y), scale = column.to_strip(point), canvas.scale * column.scale
        text = dialogue.edus[dialogue.position[unit.ref.id]].text
        places, cuts = set(cut_places(text)), []
        # Wrapping changes only blanks and marks, so other characters keep their order.
        offsets, drawn = [each.start() for each in _KEPT.finditer(text)], 0
        for line, seen in zip(unit.details, self._as_seen(column, unit), strict=True):
            if not isinstance(line, TextLine) or line.ink not in ("text", "quiet"):
                continue
            shown = [each.start() for each in _KEPT.finditer(line.text)]
            own = offsets[drawn : drawn + len(shown)]
            if [text[at] for at in own] != [line.text[at] for at in shown]:
                continue
            drawn += len(shown)
            if abs(line.y - y) > 0.7 * line.font.size or not isinstance(seen, TextLine):
                continue
            offered = {at: here for at, here in zip(own, shown, strict=True) if at in places}
            lefts = gaps(line._replace(x=seen.x), offered.values())
            for at, left in zip(offered, lefts, strict=True):
                mark = QRect(0, 0, 3, round(1.4 * line.font.size * scale))
                mark.moveCenter(
                    position + QPoint(round((left - x) * scale), round((line.y - y) * scale))
                )
                cuts.append((abs(left - x), _Cut(unit.ref.id, at, mark)))
        return min(cuts, key=lambda cut: cut[0])[1] if cuts else None

    def _as_seen(self, column: Column, unit: Unit) -> Iterable[Shape]:
        """The unit's shapes as they are painted, since a hint may have moved a line aside."""
        canvas = self._canvas
        if column.content:
            return unit.details
        return canvas.marks.uncovered(canvas.scene, unit.details)
