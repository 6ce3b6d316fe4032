"""The picture's colours, for the widgets around it."""

from functools import cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette

from discviz.layout.style import colour


def is_dark() -> bool:
    """Whether the widgets are dark, which not every platform reports as a colour scheme."""
    if QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark:
        return True
    return QGuiApplication.palette().color(QPalette.ColorRole.Window).lightness() < 128


@cache
def _color(name: str, dark: bool) -> QColor:
    return QColor(colour(name, dark))


def ink(name: str, dark: bool | None = None) -> QColor:
    """A colour of `layout.style`, such as `spurious`, `missed`, `mislabelled`, `cdu` or `quiet`."""
    return _color(name, is_dark() if dark is None else dark)
