"""The tab that lists a lane's links that match a pattern."""

from functools import partial

from PySide6.QtWidgets import QHeaderView

from discviz.analysis.find_links import found_table
from discviz.analysis.tables import Hit, Table
from discviz.discourse.dialogue import Dialogue
from discviz.gui.analysis.grid import Grid, TextDelegate
from discviz.gui.analysis.links import LinkList
from discviz.gui.analysis.pattern_page import PatternPage
from discviz.gui.common.widgets import narrow_box, set_items
from discviz.gui.window import MainWindow


class FindPage(PatternPage):
    """The grid and the dock's list show the same links, and their selections follow each other."""

    title = "Find"

    def __init__(self, window: MainWindow, links: LinkList) -> None:
        super().__init__(window, Grid(self.title, column_width=60))
        self._links, self._picked = links, ""
        self._hits: list[Hit] = []
        self._dialogues: dict[str, Dialogue] = {}
        self._listed: object = None
        """The lane and pattern whose links the dock's list was last given."""
        self.lane = narrow_box("Lane to search")
        self.lane.setFixedWidth(20 * self.fontMetrics().averageCharWidth())
        self.lane.textActivated.connect(self._pick_lane)
        self.add_control(self.lane)
        self.add_pattern(self.lane, "label=Comment speaker=same")

        self.grid.setItemDelegate(TextDelegate(self.grid))
        self.grid.setSelectionBehavior(Grid.SelectionBehavior.SelectRows)
        self.grid.verticalHeader().hide()
        self.grid.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.grid.chosen.disconnect()
        self.grid.selectionModel().selectionChanged.connect(self._select_in_list)
        self.grid.clicked.connect(links.view.clicked)
        links.changed.connect(self._follow_list)
        self.space.opened.connect(self._forget_list)

    def _lane(self) -> str:
        """The lane to search: the user's choice, or else the reference."""
        lineup = self.space.lineup
        return self._picked if self._picked in lineup.names else lineup.reference

    def _pick_lane(self, name: str) -> None:
        self._picked = name
        self.space.set_lineup(self.space.lineup.showing(name))
        self.refresh()

    def refresh(self) -> None:
        names = self.space.lineup.names if self.space.document else []
        set_items(self.lane, names, self._lane())
        super().refresh()

    def inputs(self) -> object:
        return self.reference_inputs(), self.depends_on(self._lane()), self.edit.pattern

    def ask(self) -> None:
        name, pattern = self._lane(), self.edit.pattern
        if not pattern:
            self._forget_list()
            self.fail("Type or build a pattern.")
            return
        dialogues = self.dialogues()
        if not self.space.lineup[name].system:
            dialogues = {dialogue.id: dialogue for dialogue in self.space.layers[name].dialogues}
        self.wait()
        done = partial(self._show_found, (name, pattern), dialogues)
        self.run(found_table, self.space.scope(), name, pattern, done=done, title="Finding")

    def _show_found(
        self, asked: object, dialogues: dict[str, Dialogue], found: tuple[Table, list[str]]
    ) -> None:
        self.grid.clearSelection()
        self._hits, self._dialogues = [row[0].hits[0] for row in found[0].rows], dialogues
        self.show_table(*found)
        self.grid.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Fixed)
        self.grid.resizeColumnToContents(0)
        # After an edit the dock keeps its list, so that the user keeps their place in it.
        if asked != self._listed:
            self._listed = asked
            self._fill_list()

    def _fill_list(self) -> None:
        self.listed.emit(f"Found in {self._lane()}", self._hits, self._dialogues)

    def _forget_list(self) -> None:
        self._listed = None

    def _select_in_list(self) -> None:
        for index in self.grid.selectionModel().selectedRows():
            if self._links.hits is not self._hits:
                self._fill_list()
            self._links.view.selectRow(index.row())

    def _follow_list(self) -> None:
        if self._links.hits is self._hits:
            for index in self._links.view.selectionModel().selectedIndexes()[:1]:
                self.grid.selectRow(index.row())
