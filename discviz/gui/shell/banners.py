"""Lasting messages above the picture, each with what can be done about it."""

from collections.abc import Callable, Mapping

from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QPushButton, QWidget

from discviz.gui.common.boxes import NO_MARGINS, hbox, vbox
from discviz.gui.common.theme import ink
from discviz.gui.common.widgets import close_button, plain_label

_LONGEST = 400


class _Tinted(QWidget):
    def __init__(self, urgent: bool) -> None:
        super().__init__()
        self._urgent = urgent

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), ink("spurious_tint" if self._urgent else "selected"))


class Banners(QWidget):
    """Holds at most one message under each key."""

    def __init__(self) -> None:
        super().__init__()
        self._banners: dict[str, tuple[QWidget, str]] = {}
        self._column = vbox(self, margins=NO_MARGINS, spacing=0)

    def text(self, key: str) -> str:
        return self._banners[key][1] if key in self._banners else ""

    def post(
        self,
        key: str,
        text: str,
        buttons: Mapping[str, Callable[[], object]] | None = None,
        *,
        urgent: bool = False,
    ) -> None:
        """Show `text` in place of the last banner with this key; no text removes that one."""
        if text == self.text(key):
            return
        if key in self._banners:
            old = self._banners.pop(key)[0]
            old.hide()
            old.deleteLater()
        if not text:
            return
        banner = _Tinted(urgent)
        label = plain_label(text if len(text) < _LONGEST else text[:_LONGEST] + "…")
        row = hbox((label, 1), owner=banner, margins=(10, 3, 4, 3))
        for title, run in (buttons or {}).items():
            button = QPushButton(title)
            button.clicked.connect(lambda _=False, run=run: run())
            row.addWidget(button)
        row.addWidget(close_button("Dismiss", lambda: self.post(key, "")))
        self._column.addWidget(banner)
        banner.show()
        self._banners[key] = banner, text

    def clear(self) -> None:
        for key in list(self._banners):
            self.post(key, "")
