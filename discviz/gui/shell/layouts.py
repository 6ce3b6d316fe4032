"""The window's two layouts. Each shows only the panels that its user needs."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from discviz.gui.common import preferences
from discviz.gui.common.actions import Action
from discviz.workbench.session import Layout

if TYPE_CHECKING:
    from discviz.gui.window import MainWindow

_OWN_PANELS: dict[Layout, dict[str, bool]] = {
    "analyse": {"decoder": True, "lanes": True, "analysis": False},
    "annotate": {"checks": False, "curation": False},
}
"""With whether each is open at first. The other panels belong to both."""
_FRONT: dict[Layout, str] = {"analyse": "decoder", "annotate": "inspector"}


class Layouts(QObject):
    """It follows the workspace's `layout`, and remembers which panels each had open."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window, self._space = window, window.workspace
        self._shown = self._space.layout
        self._space.view_changed.connect(self._follow)
        window.panel_wanted.connect(self._make_room_for)
        self._show_menus()

    def _make_room_for(self, panel: str) -> None:
        for layout, panels in _OWN_PANELS.items():
            if panel in panels:
                self._space.set_layout(layout)

    def _follow(self) -> None:
        docks, before, self._shown = self._window.docks, self._shown, self._space.layout
        if before == self._shown:
            return
        for name in _OWN_PANELS[before]:
            preferences.remember(f"open/{name}", int(not docks[name].isHidden()))
            docks[name].hide()
        for name, usual in _OWN_PANELS[self._shown].items():
            docks[name].setVisible(bool(int(preferences.recall(f"open/{name}", int(usual)))))
        docks[_FRONT[self._shown]].raise_()
        self._show_menus()

    def _show_menus(self) -> None:
        self._window.commands.menu("Analysis").menuAction().setVisible(self._shown == "analyse")


def actions(window: MainWindow) -> list[Action]:
    space = window.workspace

    def layout(name: Layout, title: str, key: str, tip: str) -> Action:
        run = partial(space.set_layout, name)
        return Action(
            f"view.{name}", title, run, "View", [key], tip, checked=lambda: space.layout == name
        )

    return [
        layout("analyse", "Anal&yse", "Ctrl+Shift+Y", "Predictions against gold, with sliders"),
        layout("annotate", "&Annotate", "Ctrl+Shift+A", "Your own lane, suggestions and checks"),
    ]
