"""The choice between the system's colours, light and dark."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from discviz.gui.common import preferences
from discviz.gui.common.actions import Action
from discviz.gui.common.theme import ink, is_dark
from discviz.gui.window import MainWindow

_SCHEMES = {
    "System": Qt.ColorScheme.Unknown,
    "Light": Qt.ColorScheme.Light,
    "Dark": Qt.ColorScheme.Dark,
}


def apply_theme(name: str) -> None:
    QApplication.setPalette(QPalette())
    QApplication.styleHints().setColorScheme(_SCHEMES[name])
    # A desktop without a Qt platform theme ignores the scheme.
    if name != "System" and is_dark() != (name == "Dark"):
        QApplication.setPalette(_palette(name == "Dark"))


def _palette(dark: bool) -> QPalette:
    palette = QPalette(QColor("#2b2e34" if dark else "#efefef"))
    role = QPalette.ColorRole
    colours = {
        role.Base: ink("paper", dark),
        role.AlternateBase: ink("band", dark),
        role.PlaceholderText: ink("quiet", dark),
        role.Link: ink("missed", dark),
        role.Highlight: QColor("#2f6fd0"),
        role.HighlightedText: QColor("white"),
    }
    for name, colour in colours.items():
        palette.setColor(name, colour)
    for name in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(name, ink("text", dark))
        palette.setColor(QPalette.ColorGroup.Disabled, name, QColor("gray"))
    return palette


def install(window: MainWindow) -> None:
    chosen = preferences.recall("theme", "System")

    def choose(name: str) -> None:
        nonlocal chosen
        chosen = name
        preferences.remember("theme", name)
        apply_theme(name)

    def is_chosen(name: str) -> bool:
        return bool(name == chosen)

    window.commands.add(
        *(
            Action(
                f"theme.{name}",
                f"&{name}",
                partial(choose, name),
                "View/T&heme",
                checked=partial(is_chosen, name),
            )
            for name in _SCHEMES
        )
    )
    if chosen != "System":
        apply_theme(chosen)
