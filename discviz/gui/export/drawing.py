"""Figures in files and on the clipboard, measured with the window's own font."""

import math
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QMimeData, QSizeF
from PySide6.QtGui import (
    QFontInfo,
    QImage,
    QImageWriter,
    QPageSize,
    QPaintDevice,
    QPainter,
    QPdfWriter,
)
from PySide6.QtWidgets import QApplication

from discviz.base.errors import DiscvizError
from discviz.base.files import write_bytes
from discviz.gui.canvas.painter import draw, measure, qt_font
from discviz.layout.dot import dot
from discviz.layout.figures import Figure, as_svg, figure
from discviz.layout.picture import Options, Picture
from discviz.layout.style import BODY, TINY
from discviz.layout.text import estimate
from discviz.layout.tikz import needs_lualatex, tikz

_DPI = 96
_LONGEST_SIDE, _MOST_PIXELS = 32_000, 60e6
"""The limits of an image: what Qt can paint, and what is fair to ask of memory."""
_LONGEST_PAGE = 14_400
"""In points. PDF readers refuse more."""


def paint(page: Figure, device: QPaintDevice, scale: float, left: float = 0) -> None:
    with QPainter(device) as painter:
        for x, y, shapes, upright in page.parts:
            painter.resetTransform()
            painter.translate(left, 0)
            painter.scale(scale, scale)
            painter.translate(x, y)
            painter.rotate(-90 if upright else 0)
            draw(painter, shapes, page.dark)


def _image(page: Figure) -> QImage:
    """At twice the screen's resolution, or 576 dpi for print, where that is not too large."""
    room = math.sqrt(_MOST_PIXELS / (page.width * page.height))
    scale = min(6 if page.panel else 2, room, _LONGEST_SIDE / max(page.width, page.height))
    if scale < 0.7:
        raise DiscvizError(f"{page.title}: too large for an image; draw a range, or SVG or PDF")
    image = QImage(int(page.width * scale), int(page.height * scale), QImage.Format.Format_RGB32)
    paint(page, image, scale)
    for set_density in (image.setDotsPerMeterX, image.setDotsPerMeterY):
        set_density(round(scale * _DPI / 0.0254))
    return image


def _png(page: Figure) -> bytes:
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(_image(page))
    return bytes(buffer.data().data())


def _points_per_pixel(page: Figure) -> float:
    return min(72 / _DPI, _LONGEST_PAGE / max(page.width, page.height))


def _pdf(page: Figure) -> bytes:
    points, buffer = _points_per_pixel(page), QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    # Qt rounds a page to whole points, and one rounded up would stick out of its column.
    size = QSizeF(int(page.width * points + 1e-6), math.ceil(page.height * points))
    writer = QPdfWriter(buffer)
    writer.setTitle(page.title)
    writer.setCreator("discviz")
    writer.setResolution(_DPI)
    writer.setPageSize(
        QPageSize(size, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch)
    )
    writer.setPageMargins(QMarginsF())
    paint(page, writer, points * _DPI / 72)
    return bytes(buffer.data().data())


def _svg(page: Figure) -> bytes:
    font = next((text.font for text in page.texts), BODY)
    return as_svg(page, "" if font.printed else QFontInfo(qt_font(font)).family()).encode()


_WRITERS: dict[str, Callable[[Figure], bytes]] = {
    ".svg": _svg,
    ".pdf": _pdf,
    ".png": _png,
    ".tex": lambda page: tikz(page).encode(),
}


def _without_changes(picture: Picture) -> Picture:
    """The picture without the marks of what the last move of a slider added and removed."""
    predictions = (replace(p, added=frozenset(), removed=frozenset()) for p in picture.predictions)
    return replace(picture, predictions=tuple(predictions))


def check_suffix(path: Path, known: Sequence[str] = (*_WRITERS, ".dot")) -> None:
    if path.suffix.lower() not in known:
        raise DiscvizError(f"{path}: a figure's name must end in one of {', '.join(known)}")


def _start_qt() -> None:
    """Start Qt for its fonts and painters, with no need of a display."""
    if not QApplication.instance():
        QApplication(["discviz", "-platform", "windows" if os.name == "nt" else "offscreen"])


def page_of(picture: Picture, options: Options, suffix: str) -> Figure:
    """The figure, laid out for the font of that format, with notes for its author."""
    _start_qt()
    page = figure(_without_changes(picture), options, estimate if suffix == ".tex" else measure)
    notes = list(page.notes)
    if suffix == ".tex" and needs_lualatex(page):
        notes.append(f"{page.title} has text that is not Latin: compile it with lualatex.")
    if suffix == ".pdf" and (size := _points_per_pixel(page) * TINY.size) < 7:
        notes.append(f"{page.title} was shrunk to type of {size:.1f} pt. Draw a range of its EDUs.")
    return page._replace(notes=tuple(notes))


def page_bytes(page: Figure, suffix: str) -> bytes:
    _start_qt()
    return _WRITERS[suffix](page)


def write_figure(picture: Picture, options: Options, path: Path) -> Sequence[str]:
    """Write the format that the file's extension names, and return the figure's notes."""
    check_suffix(path)
    if (suffix := path.suffix.lower()) == ".dot":
        if options.paper:
            raise DiscvizError(f"{path}: DOT holds no layout, so it has no style for print")
        write_bytes(path, dot(_without_changes(picture), options).encode())
        return ()
    return write_page(page_of(picture, options, suffix), path)


def write_page(page: Figure, path: Path) -> Sequence[str]:
    check_suffix(path, tuple(_WRITERS))
    write_bytes(path, page_bytes(page, path.suffix.lower()))
    return page.notes


def put_on_clipboard(png: bytes, svg: bytes) -> None:
    """Offer the figure as an image, and as SVG for the programs that take it."""
    data = QMimeData()
    data.setImageData(QImage.fromData(png))
    data.setData("image/svg+xml", svg)
    QApplication.clipboard().setMimeData(data)
