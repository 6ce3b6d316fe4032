"""The tab that says where the judged lane fails, in sentences."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QToolButton

from discviz.analysis.lane_comparisons import lane_weak_spots
from discviz.analysis.tables import Cell, Hit, Table
from discviz.analysis.weak_spots.spots import WeakSpot, WeakSpots
from discviz.decoding.rules import MAX_RULES
from discviz.gui.analysis.grid import Grid, TextDelegate
from discviz.gui.analysis.page import Page
from discviz.gui.common.widgets import narrow_box, plain_label, set_items, tooltip
from discviz.gui.window import MainWindow

_NO_RIVAL = "Label and distance"


class WeakSpotsPage(Page):
    """Each row is a finding. It leads to its links, and can become a rule of the decoder."""

    title = "Weak spots"

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window, Grid(self.title, column_width=60))
        self._found: WeakSpots | None = None
        self._picked = ""
        self.rival = narrow_box("What the judged lane is set against")
        self.rival.setFixedWidth(24 * self.fontMetrics().averageCharWidth())
        self.rival.activated.connect(self._pick_rival)
        self.make_rule = QToolButton()
        self.make_rule.setText("Make a rule")
        self.make_rule.clicked.connect(self._add_rule)
        for control in (plain_label("Against", wrap=False), self.rival, self.make_rule):
            self.add_control(control)
        grid = self.grid
        grid.setItemDelegate(TextDelegate(grid))
        grid.setWordWrap(True)
        grid.setVerticalScrollMode(Grid.ScrollMode.ScrollPerPixel)
        grid.horizontalHeader().hide()
        grid.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        # Queued, since the column has its new width only after the signal.
        grid.horizontalHeader().sectionResized.connect(
            grid.resizeRowsToContents, Qt.ConnectionType.QueuedConnection
        )
        grid.verticalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignCenter)
        grid.selectionModel().selectionChanged.connect(self._update_rule_button)
        self.changed.connect(self._update_rule_button)

    @property
    def _rivals(self) -> list[str]:
        lineup = self.space.lineup
        return [name for name in lineup.names if name not in (lineup.judged, lineup.reference)]

    @property
    def _rival(self) -> str:
        return self._picked if self._picked in self._rivals else ""

    @property
    def _spot(self) -> WeakSpot | None:
        """The selected weak spot."""
        rows = [index.row() for index in self.grid.selectedIndexes()]
        return self._found.spots[rows[0]] if self._found and rows else None

    @property
    def table(self) -> Table | None:
        """The figures behind the sentences, to be exported."""
        return self._found.table if self._found and super().table else None

    def _pick_rival(self, index: int) -> None:
        self._picked = self.rival.itemText(index) if index else ""
        self.refresh()

    def refresh(self) -> None:
        set_items(self.rival, [_NO_RIVAL, *self._rivals], _NO_RIVAL)
        self.rival.setCurrentIndex(self._rivals.index(self._rival) + 1 if self._rival else 0)
        super().refresh()

    def inputs(self) -> object:
        return super().inputs(), self._rival and self.depends_on(self._rival)

    def ask(self) -> None:
        self.wait()
        self._update_rule_button()
        asked = self.space.scope(), self._rival
        self.run(lane_weak_spots, *asked, done=self._show_spots, title="Searching")

    def _show_spots(self, found: WeakSpots) -> None:
        self.grid.clearSelection()
        self._found = found
        rows = [
            [Cell(str(number), spot.hits), Cell(spot.text, spot.hits)]
            for number, spot in enumerate(found.spots, 1)
        ]
        scope, *notes = found.basis
        table = Table(self.title, ("", ""), rows, "" if rows else found.summary)
        self.show_table(table, [f"{scope} {found.method}", *notes])
        self.grid.resizeRowsToContents()

    def cell_chosen(self, title: str, hits: Sequence[Hit]) -> None:
        if self._found:
            spot = self._found.spots[self.grid.place[0]]
            self.list_hits(spot.pattern.text, spot.hits)

    def _update_rule_button(self) -> None:
        spot, lineup = self._spot, self.space.lineup
        if not (spot and self.grid.isEnabled()):
            hindrance = "Select a weak spot first"
        elif spot.system != lineup.judged or not lineup[lineup.judged].system:
            hindrance = "Only the judged lane takes a rule, if it is decoded from scores"
        elif not spot.rule:
            hindrance = "A rule cannot ask about parents or CDUs"
        else:
            hindrance = ""
        self.make_rule.setEnabled(not hindrance)
        self.make_rule.setToolTip(tooltip(hindrance or f"Add {spot and spot.rule} to the decoder"))
        if spot and self.grid.isEnabled():
            self.say(spot.pattern.text)

    def _add_rule(self) -> None:
        space, rule = self.space, self._spot and self._spot.rule
        if not rule:
            return
        if rule.name in space.settings.values:
            self.main.say(f"The decoder has the rule {rule.name} already.")
        elif len(space.settings.rules) >= MAX_RULES:
            self.main.say(f"A decoder takes at most {MAX_RULES} rules.")
        else:
            space.set_settings(space.settings.with_rules([rule]))
            self.main.say(f"Added the rule {rule}. Its slider is in the Decoder panel.")
        self.main.show_dock("decoder")
