"""What the centre of the window shows while no dialogue is open."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QPushButton, QVBoxLayout, QWidget

from discviz.gui.common.widgets import plain_label


class Welcome(QWidget):
    """A few words, and buttons that open something."""

    def __init__(self, actions: Sequence[QAction]) -> None:
        super().__init__()
        column = QVBoxLayout(self)
        column.addStretch()
        hint = plain_label(
            "Drop a file, folder or zip here: Glozz, JSON, DISRPT, a table of turns or a chat."
        )
        hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        column.addWidget(hint)
        for action in actions:
            button = QPushButton(action.text())
            button.setMinimumWidth(260)
            button.clicked.connect(action.trigger)
            column.addWidget(button, alignment=Qt.AlignmentFlag.AlignHCenter)
        column.addStretch()
