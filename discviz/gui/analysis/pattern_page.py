"""What the tabs that take a pattern share."""

from itertools import pairwise

from PySide6.QtWidgets import QWidget

from discviz.discourse.dialogue import Dialogue
from discviz.gui.analysis.grid import Grid
from discviz.gui.analysis.page import Page
from discviz.gui.common.pattern import PatternEdit
from discviz.gui.window import MainWindow


class PatternPage(Page):
    """A tab with a field for a pattern, which a subclass places with `add_pattern`."""

    def __init__(self, window: MainWindow, grid: Grid | None = None) -> None:
        super().__init__(window, grid)
        self.edit = PatternEdit(lambda: self.space.inventory, dialogues=self._every_dialogue)
        self.edit.changed.connect(self.refresh_soon)

    def add_pattern(self, after: QWidget, hint: str, own_row: bool = False) -> None:
        """Put the field in the rest of the row of controls, or in a row of its own."""
        self.edit.line.setPlaceholderText(hint)
        self.column.insertWidget(1, self.edit.message)
        if own_row:
            self.column.insertWidget(1, self.edit)
        else:
            self.add_control(self.edit)
            self.controls.setStretchFactor(self.edit, 1)
            # The line below shows the table's note, or the error in the pattern.
            self.controls.removeWidget(self.note)
            self.column.insertWidget(2, self.note)
            self.edit.changed.connect(lambda: self.note.setHidden(bool(self.edit.error)))
        for first, second in pairwise([after, self.edit.line, self.edit.button, self.grid]):
            self.setTabOrder(first, second)

    def _every_dialogue(self) -> list[Dialogue]:
        return [dialogue for layer in self.space.layers.values() for dialogue in layer.dialogues]

    def refresh(self) -> None:
        if self.isVisible():
            # Another corpus or layer may have other labels and acts.
            self.edit.check()
        super().refresh()
