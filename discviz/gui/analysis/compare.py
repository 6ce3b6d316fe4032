"""The tab that compares systems."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QToolButton

from discviz.analysis.comparison_tables import TABLES
from discviz.analysis.sides import Shown, compare_lanes, links_behind
from discviz.analysis.tables import Hit
from discviz.gui.analysis.page import Page
from discviz.gui.analysis.seeds import SeedsDialog
from discviz.gui.common.widgets import narrow_box, plain_label
from discviz.workbench.pictures import contrasted

if TYPE_CHECKING:
    from discviz.gui.window import MainWindow


class ComparePage(Page):
    """The judged lane is the subject, against which the others' gains are counted."""

    title = "Compare"
    tip = "The ticked lanes against the reference, with p-values"

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.judged = narrow_box("Subject")
        self.judged.setFixedWidth(20 * self.fontMetrics().averageCharWidth())
        self.add_control(plain_label("Subject", wrap=False))
        self.add_control(self.judged)
        self.choice = self.add_choice("Table", [title for title, _ in TABLES.values()])
        self.seeds = QToolButton()
        self.seeds.setText("Seeds…")
        self.seeds.setToolTip("Group lanes as the seeds of a system, and compare unticked ones")
        self.seeds.clicked.connect(self._group)
        self.add_control(self.seeds)
        self._shown = self.space.lineup, ""
        """The lanes and the name of the table that was last asked for."""
        self.grid.chosen.disconnect(self.list_hits)
        self.grid.chosen.connect(self._choose)
        self.judged.textActivated.connect(
            lambda name: self.space.set_lineup(self.space.lineup.judging(name))
        )
        self.space.lineup_changed.connect(self._offer)

    def _offer(self) -> None:
        lineup, box = self.space.lineup, self.judged
        if [box.itemText(index) for index in range(box.count())] != lineup.names:
            box.clear()
            box.addItems(lineup.names)
        box.setCurrentText(lineup.judged)

    def _contrast(self) -> None:
        """The picture marks where the subject differs from the first other lane in sight."""
        lineup = self.space.lineup
        taken = lineup.judged, lineup.reference
        other = next((it.name for it in lineup.lanes if it.shown and it.name not in taken), "")
        self.space.stage.rewrite("contrast", partial(contrasted, other, lineup.judged))

    def _group(self) -> None:
        space = self.space
        files = [name for name, layer in space.layers.items() if layer.opened.predicted]
        dialog = SeedsDialog(self, space.lineup, files)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.accepted.connect(lambda: space.set_lineup(dialog.grouped(space.lineup)))
        dialog.open()

    def question(self) -> object:
        systems = self.space.lineup.compared
        lanes = [self.depends_on(name) for names in systems.values() for name in names]
        return super().question(), systems, lanes, self.choice.currentIndex()

    def ask(self) -> None:
        self.wait()
        self._contrast()
        self._shown = self.space.scope(), list(TABLES)[self.choice.currentIndex()]
        self.run(compare_lanes, *self._shown, done=self._arrive)

    def _choose(self, title: str, hits: Sequence[Hit]) -> None:
        """The table comes without its links, so those of one cell are fetched."""
        self._stop()
        self.run(links_behind, *self._shown, *self.grid.place, done=partial(self.list_hits, title))

    def fail(self, message: str) -> None:
        super().fail("")
        self.show_table(None, [message])

    def _arrive(self, comparison: Shown) -> None:
        # The boxes leave no room for a note, so it goes to the bottom line.
        table, (scope, *notes) = comparison
        self.show_table(replace(table, note=""), [f"{scope} {table.note}".strip(), *notes])

    def showEvent(self, event: QShowEvent) -> None:
        self._offer()
        self._contrast()
        super().showEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self.space.stage.rewrite("contrast", None)
