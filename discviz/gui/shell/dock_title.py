"""A panel's title bar, drawn in text so that it follows the theme."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QDockWidget, QWidget

from discviz.gui.common.widgets import close_button, plain_label


class DockTitle(QWidget):
    """Drag it to move the panel. `beside` makes it a strip on the left, to save height."""

    def __init__(self, dock: QDockWidget, *, beside: bool) -> None:
        super().__init__()
        self._beside = beside
        self._content = QWidget()
        directions = QBoxLayout.Direction
        bar = QBoxLayout(
            directions.BottomToTop if beside else directions.LeftToRight, self._content
        )
        bar.setContentsMargins(0 if beside else 6, 0, 0, 0)
        if beside:
            dock.setFeatures(dock.features() | dock.DockWidgetFeature.DockWidgetVerticalTitleBar)
        else:
            bar.addWidget(plain_label(dock.windowTitle(), wrap=False))
        bar.addStretch()
        bar.addWidget(close_button(f"Close {dock.windowTitle()}", dock.close))
        frame = QBoxLayout(directions.LeftToRight, self)
        frame.setContentsMargins(0, 0, 0, 0)
        frame.addWidget(self._content)
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        dock.setTitleBarWidget(self)

    def set_tabbed(self, tabbed: bool) -> None:
        self._content.setVisible(self._beside or not tabbed)
