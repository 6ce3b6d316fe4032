"""Figures in files and on the clipboard, measured with the window's own font."""

import math
import os
from collections.abc import Callable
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
from discviz.layout.figures import Figure, figure, svg
from discviz.layout.picture import Options, Picture
from discviz.layout.style import BODY
from discviz.layout.tikz import tikz

_DPI = 96
_LONGEST_SIDE, _MOST_PIXELS = 32_000, 60e6
"""Of an image: what Qt can paint, and what is fair to ask of memory."""
_LONGEST_PAGE = 14_400
"""In points. PDF readers refuse more."""


def _paint(page: Figure, device: QPaintDevice, scale: float) -> None:
    with QPainter(device) as painter:
        for x, y, shapes in page.parts:
            painter.resetTransform()
            painter.scale(scale, scale)
            painter.translate(x, y)
            draw(painter, shapes, page.dark)


def _image(picture: Picture, options: Options) -> QImage:
    """At twice the screen's resolution, where that is not too large."""
    page = figure(picture, options, measure)
    room = math.sqrt(_MOST_PIXELS / (page.width * page.height))
    scale = min(2, room, _LONGEST_SIDE / max(page.width, page.height))
    if scale < 0.7:
        raise DiscvizError(f"{page.title}: too large for an image; draw a range, or SVG or PDF")
    image = QImage(int(page.width * scale), int(page.height * scale), QImage.Format.Format_RGB32)
    _paint(page, image, scale)
    for set_density in (image.setDotsPerMeterX, image.setDotsPerMeterY):
        set_density(round(scale * _DPI / 0.0254))
    return image


def _png(picture: Picture, options: Options) -> bytes:
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(_image(picture, options))
    return bytes(buffer.data().data())


def _pdf(picture: Picture, options: Options) -> bytes:
    page, buffer = figure(picture, options, measure), QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    points = min(72 / _DPI, _LONGEST_PAGE / max(page.width, page.height))
    size = QSizeF(page.width, page.height) * points
    writer = QPdfWriter(buffer)
    writer.setTitle(page.title)
    writer.setCreator("discviz")
    writer.setResolution(_DPI)
    writer.setPageSize(
        QPageSize(size, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch)
    )
    writer.setPageMargins(QMarginsF())
    _paint(page, writer, points * _DPI / 72)
    return bytes(buffer.data().data())


def _svg(picture: Picture, options: Options) -> bytes:
    return svg(picture, options, measure, QFontInfo(qt_font(BODY)).family()).encode()


_WRITERS: dict[str, Callable[[Picture, Options], bytes]] = {
    ".svg": _svg,
    ".pdf": _pdf,
    ".png": _png,
    ".dot": lambda picture, options: dot(picture, options).encode(),
    ".tex": lambda picture, options: tikz(figure(picture, options)).encode(),
}
SUFFIXES = tuple(_WRITERS)


def _lasting(picture: Picture) -> Picture:
    """Without the traces of the last move of a slider."""
    predictions = (replace(p, added=frozenset(), removed=frozenset()) for p in picture.predictions)
    return replace(picture, predictions=tuple(predictions))


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in _WRITERS:
        raise DiscvizError(f"{path}: a figure's name must end in one of {', '.join(SUFFIXES)}")


def figure_bytes(picture: Picture, options: Options, suffix: str) -> bytes:
    """No display is needed."""
    if not QApplication.instance():
        QApplication(["discviz", "-platform", "windows" if os.name == "nt" else "offscreen"])
    return _WRITERS[suffix](_lasting(picture), options)


def write_figure(picture: Picture, options: Options, path: Path) -> None:
    """In the format that the file's extension names."""
    check_suffix(path)
    write_bytes(path, figure_bytes(picture, options, path.suffix.lower()))


def put_on_clipboard(png: bytes, svg: bytes) -> None:
    """As an image, and as SVG for the programs that take it."""
    data = QMimeData()
    data.setImageData(QImage.fromData(png))
    data.setData("image/svg+xml", svg)
    QApplication.clipboard().setMimeData(data)
