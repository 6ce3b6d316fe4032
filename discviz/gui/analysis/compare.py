"""The tab that compares systems."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QToolButton

from discviz.analysis.breakdowns import BREAKDOWNS
from discviz.analysis.comparison_tables import TABLES
from discviz.analysis.lane_comparisons import (
    TableRequest,
    TableWithBasis,
    compare_lanes,
    links_behind,
)
from discviz.analysis.tables import Hit
from discviz.gui.analysis.pattern_page import PatternPage
from discviz.gui.analysis.seeds import SeedsDialog
from discviz.gui.common.widgets import narrow_box, plain_label, set_items
from discviz.gui.window import MainWindow
from discviz.workbench.pictures import contrasted

_TITLES = {name: title for name, (title, _) in TABLES.items() if name != "labels"}
_TITLES |= {name: breakdown.title for name, breakdown in BREAKDOWNS.items()}


class ComparePage(PatternPage):
    """The ticked lanes side by side, with the judged lane as the subject."""

    title = "Compare"

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.judged = narrow_box("Subject")
        self.judged.setFixedWidth(20 * self.fontMetrics().averageCharWidth())
        self.add_control(plain_label("Subject", wrap=False))
        self.add_control(self.judged)
        self.choice = self.add_choice("Table", list(_TITLES.values()))
        self.measure = self.add_choice("Measure", [])
        self.measure.hide()
        self.choice.currentIndexChanged.connect(self._offer_measures)
        self.seeds = QToolButton()
        self.seeds.setText("Seeds…")
        self.seeds.setToolTip("Group lanes as the seeds of a system, and compare unticked ones")
        self.seeds.clicked.connect(self._group_seeds)
        self.add_control(self.seeds)
        self.add_pattern(self.seeds, "Only links where…", own_row=True)
        self._last_request = self.space.lineup, self._wanted
        """The lanes and the table that were last asked for."""
        self.judged.textActivated.connect(
            lambda name: self.space.set_lineup(self.space.lineup.judging(name))
        )
        self.space.lineup_changed.connect(self._offer_subjects)

    @property
    def _wanted(self) -> TableRequest:
        name = list(_TITLES)[self.choice.currentIndex()]
        return TableRequest(name, self.measure.currentText() or None, self.edit.pattern)

    def _offer_measures(self) -> None:
        """List the chosen table's measures. The chosen measure stays, if the table has it."""
        breakdown, chosen = BREAKDOWNS.get(self._wanted.name), self.measure.currentText()
        set_items(self.measure, breakdown.measures if breakdown else (), chosen)
        self.measure.setVisible(bool(breakdown))

    def _offer_subjects(self) -> None:
        set_items(self.judged, self.space.lineup.names, self.space.lineup.judged)

    def _mark_differences(self) -> None:
        """Mark in the picture where the subject differs from the first other visible lane."""
        lineup = self.space.lineup
        taken = lineup.judged, lineup.reference
        other = next((it.name for it in lineup.lanes if it.shown and it.name not in taken), "")
        self.space.presenter.rewrite("contrast", partial(contrasted, other, lineup.judged))

    def _group_seeds(self) -> None:
        space = self.space
        files = [name for name, layer in space.layers.items() if layer.opened.predicted]
        dialog = SeedsDialog(self, space.lineup, files)
        dialog.accepted.connect(lambda: space.set_lineup(dialog.grouped(space.lineup)))
        dialog.open()

    def inputs(self) -> object:
        systems = self.space.lineup.compared
        lanes = [self.depends_on(name) for names in systems.values() for name in names]
        return super().inputs(), systems, lanes, self._wanted, not self.edit.error

    def ask(self) -> None:
        if self.edit.error:
            self.fail("")
            return
        self.wait()
        self._mark_differences()
        self._last_request = self.space.scope(), self._wanted
        self.run(compare_lanes, *self._last_request, done=self._show_comparison)

    def cell_chosen(self, title: str, hits: Sequence[Hit]) -> None:
        """The table comes without its links, so those of one cell are fetched."""
        self._stop()
        cell = *self._last_request, *self.grid.place
        self.run(links_behind, *cell, done=partial(self.list_hits, title))

    def fail(self, message: str) -> None:
        super().fail("")
        self.show_table(None, [message])

    def _show_comparison(self, comparison: TableWithBasis) -> None:
        # The controls leave no room for the table's note, so it joins the basis under the tabs.
        table, (scope, *notes) = comparison
        self.show_table(replace(table, note=""), [f"{scope} {table.note}".strip(), *notes])

    def showEvent(self, event: QShowEvent) -> None:
        self._offer_subjects()
        self._mark_differences()
        super().showEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self.space.presenter.rewrite("contrast", None)
