"""The button that chooses how links are counted."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QInputDialog, QMenu, QToolButton

from discviz.analysis.counting import convention
from discviz.gui.common.widgets import tooltip
from discviz.gui.workspace.workspace import Workspace

_CHOICES = {
    "roots": {
        "links": "&Links only",
        "rooted": "&Rooted: a root link for each EDU without a parent",
        "first": "&First: a root link for EDU 0 alone",
    },
    "average": {
        "micro": "M&icro labelled F1: pooled over links",
        "macro": "M&acro labelled F1: the mean over labels",
        "weighted": "&Weighted labelled F1: labels weigh by their gold links",
    },
}


class CountingButton(QToolButton):
    """A button with a menu. Its text is the counting, as `--count` takes it."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._space = workspace
        self.setAccessibleName("Counting")
        self.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        menu = QMenu(self)
        self.choices: dict[str, QAction] = {}
        for field, texts in _CHOICES.items():
            group = QActionGroup(menu)
            for value, text in texts.items():
                action = self.choices[value] = group.addAction(menu.addAction(text))
                action.setCheckable(True)
                action.triggered.connect(partial(self._change, **{field: value}))
            menu.addSeparator()
        self.forward = menu.addAction("F&orward links only")
        self.forward.setCheckable(True)
        self.forward.triggered.connect(lambda on: self._change(forward=on))
        self.limit = menu.addAction("Limit on link len&gth…")
        self.limit.triggered.connect(self._ask_limit)
        self.setMenu(menu)
        workspace.lineup_changed.connect(self._show_counting)
        self._show_counting()

    def _change(self, *_: object, **changes: Any) -> None:
        lineup = self._space.lineup
        counting = convention(lineup.counting)._replace(**changes).counting
        self._space.set_lineup(replace(lineup, counting=counting))

    def _ask_limit(self) -> None:
        now = convention(self._space.lineup.counting).longest or 0
        text = "Count links between EDUs at most this far apart (0 for all):"
        longest, agreed = QInputDialog.getInt(self, "Limit on link length", text, now, 0, 9999)
        if agreed:
            self._change(longest=longest or None)

    def _show_counting(self) -> None:
        now = convention(self._space.lineup.counting)
        self.setText(f"Counting: {now.counting}  ")
        self.setToolTip(tooltip(f"For every score: {now.description}."))
        self.forward.setChecked(now.forward)
        for value in (now.roots, now.average):
            self.choices[value].setChecked(True)
