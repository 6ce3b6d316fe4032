"""Shapes, drawn and measured by Qt."""

from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import cast

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QFont, QFontMetricsF, QPainter, QPainterPath, QPen, QTextLayout

from discviz.base.direction import MARKS, is_rtl
from discviz.gui.common.theme import ink
from discviz.layout.shapes import Area, Path, Rect, Shape, TextLine
from discviz.layout.style import Font, Pen

_LEGIBLE = 0.28
"""Below this scale text is a blur that takes long to draw."""


@cache
def qt_font(font: Font) -> QFont:
    made = QFont()
    if font.printed:
        made.setFamilies(["Arial", "Liberation Sans", "Helvetica", "Nimbus Sans"])
    made.setPixelSize(font.size)
    made.setWeight(QFont.Weight.DemiBold if font.bold else QFont.Weight.Normal)
    made.setItalic(font.italic)
    # Hinted widths would not scale with the zoom.
    made.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    return made


@cache
def _metrics(font: Font) -> QFontMetricsF:
    return QFontMetricsF(qt_font(font))


@lru_cache(maxsize=8192)
def measure(text: str, font: Font) -> float:
    return _metrics(font).horizontalAdvance(text)


def gaps(line: TextLine, offsets: Iterable[int]) -> Iterator[float]:
    """The `x` of the gap before each of these characters, as the line is displayed."""
    layout = QTextLayout(line.text, qt_font(line.font))
    layout.beginLayout()
    laid = layout.createLine()
    layout.endLayout()
    left, blank = line.left(measure), measure(" ", line.font)
    for offset in offsets:
        before = line.text[:offset]
        units = len(before.encode("utf-16-le")) // 2
        if not before.strip(MARKS):
            yield left + measure(line.text, line.font) if is_rtl(line.text) else left
        elif before.endswith(" "):
            # Not the word's own edge: a word that runs the other way starts at its far end.
            yield left + layout.glyphRuns(units - 1, 1)[0].positions()[0].x() + blank / 2
        else:
            yield left + cast(tuple[float, int], laid.cursorToX(units))[0]


@cache
def _pen(pen: Pen | None, dark: bool) -> QPen:
    if pen is None:
        return QPen(Qt.PenStyle.NoPen)
    made = QPen(ink(pen.ink, dark), pen.width, c=Qt.PenCapStyle.FlatCap)
    if pen.dash:
        made.setDashPattern([length / pen.width for length in pen.dash])
    return made


@cache
def _brush(fill: str | None, dark: bool) -> QBrush:
    return QBrush(ink(fill, dark)) if fill else QBrush()


def qt_rect(area: Area) -> QRectF:
    left, top, right, bottom = area
    return QRectF(left, top, right - left, bottom - top)


def _qt_path(shape: Path) -> QPainterPath:
    path = QPainterPath()
    path.moveTo(*shape.start)
    for segment in shape.segments:
        if len(segment) == 1:
            path.lineTo(*segment[0])
        else:
            path.cubicTo(*segment[0], *segment[1], *segment[2])
    return path


def draw(painter: QPainter, shapes: Iterable[Shape], dark: bool) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    # On a widget, all text would otherwise run the way the menus do.
    painter.setLayoutDirection(Qt.LayoutDirection.LayoutDirectionAuto)
    legible = painter.transform().determinant() >= _LEGIBLE**2
    font = None
    for shape in shapes:
        if isinstance(shape, TextLine):
            if legible:
                if shape.font != font:
                    font = shape.font
                    painter.setFont(qt_font(font))
                painter.setPen(ink(shape.ink, dark))
                painter.drawText(QPointF(shape.left(measure), shape.baseline), shape.text)
        elif shape.pen or shape.fill:
            painter.setPen(_pen(shape.pen, dark))
            painter.setBrush(_brush(shape.fill, dark))
            if not isinstance(shape, Rect):
                painter.drawPath(_qt_path(shape))
            elif shape.radius:
                painter.drawRoundedRect(qt_rect(shape.area), shape.radius, shape.radius)
            else:
                painter.drawRect(qt_rect(shape.area))
