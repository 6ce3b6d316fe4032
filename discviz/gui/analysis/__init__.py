"""The analysis dock: from a corpus score to the links behind it, and why they are wrong."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from discviz.gui.window import MainWindow


def install(window: MainWindow) -> None:
    # The background process imports `jobs` from this package, and must not load Qt with it.
    from discviz.gui.analysis import commands

    commands.install(window)
