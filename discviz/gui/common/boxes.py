"""Rows and columns of widgets. An item is a widget or a layout, alone or with a stretch factor."""

from PySide6.QtWidgets import QBoxLayout, QLayout, QWidget

_BoxItem = QWidget | QLayout | tuple[QWidget | QLayout, int]
Margins = tuple[int, int, int, int]
"""Left, top, right and bottom."""
NO_MARGINS = 0, 0, 0, 0


def vbox(
    owner: QWidget | None, *items: _BoxItem, margins: Margins | None = None, spacing: int = -1
) -> QBoxLayout:
    """A column that lays out `owner`, if there is one. The defaults are the style's."""
    box = QBoxLayout(QBoxLayout.Direction.TopToBottom, owner)
    box.setSpacing(spacing)
    if margins:
        box.setContentsMargins(*margins)
    for item in items:
        part, stretch = item if isinstance(item, tuple) else (item, 0)
        if isinstance(part, QLayout):
            box.addLayout(part, stretch)
        else:
            box.addWidget(part, stretch)
    return box


def hbox(
    *items: _BoxItem,
    owner: QWidget | None = None,
    margins: Margins | None = None,
    spacing: int = -1,
) -> QBoxLayout:
    """A row, as `vbox` makes a column. Most rows go into a column, and so have no owner."""
    box = vbox(owner, *items, margins=margins, spacing=spacing)
    box.setDirection(QBoxLayout.Direction.LeftToRight)
    return box
