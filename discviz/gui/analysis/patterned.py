"""What the tabs that take a pattern share."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from discviz.discourse.dialogue import Dialogue
from discviz.gui.analysis.grid import Grid
from discviz.gui.analysis.page import Page
from discviz.gui.common.pattern import PatternEdit

if TYPE_CHECKING:
    from discviz.gui.window import MainWindow


class PatternedPage(Page):
    """A tab with a pattern's line, which a subclass places with `add_pattern`."""

    def __init__(self, window: MainWindow, grid: Grid | None = None) -> None:
        super().__init__(window, grid)
        self.edit = PatternEdit(lambda: self.space.inventory, dialogues=self._every_dialogue)
        self.edit.changed.connect(self.refresh_soon)

    def add_pattern(self, after: QWidget, hint: str) -> None:
        self.edit.line.setPlaceholderText(hint)
        self.add_control(self.edit)
        for first, second in pairwise([after, self.edit.line, self.edit.button, self.grid]):
            self.setTabOrder(first, second)
        # The pattern takes the rest of the row. Under it goes the note, or else its fault.
        self.controls.setStretchFactor(self.edit, 1)
        self.controls.removeWidget(self.note)
        self.column.insertWidget(1, self.note)
        self.column.insertWidget(1, self.edit.message)
        self.edit.changed.connect(lambda: self.note.setHidden(bool(self.edit.error)))

    def _every_dialogue(self) -> list[Dialogue]:
        return [dialogue for layer in self.space.layers.values() for dialogue in layer.dialogues]

    def refresh(self) -> None:
        if self.isVisible():
            # Another corpus or layer may have other labels and acts.
            self.edit.check()
        super().refresh()
