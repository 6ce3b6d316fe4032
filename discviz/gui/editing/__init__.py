"""Annotating by mouse and keyboard: the cursor, the commands, the inspector and the checks."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from discviz.gui.window import MainWindow


def install(window: MainWindow) -> None:
    """Add the editor's actions, panels and gestures."""
    # The background process imports `jobs` from this package, and must not load Qt.
    from discviz.gui.editing.wiring import wire

    wire(window)
