"""The Team panel: who has done what, and how far they agree."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QSplitter, QToolButton

from discviz.analysis.lane_comparisons import TableWithBasis
from discviz.analysis.tables import Hit, Table
from discviz.discourse.dialogue import Dialogue
from discviz.gui.analysis.links import LinkList
from discviz.gui.analysis.page import Page
from discviz.gui.common.widgets import plain_label
from discviz.gui.jobs.job import Job
from discviz.gui.window import MainWindow
from discviz.team.tables import TEAM_TABLES, behind_team_cell, for_export, round_table, team_table


class TeamPage(Page):
    """A table on all the people's layers, whichever lanes are shown."""

    title = "Team"

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.choice = self.add_choice("Table", list(TEAM_TABLES))
        self.covers = plain_label(quiet=True)
        self.column.addWidget(self.covers)
        self.changed.connect(lambda: self.covers.setText(" ".join(self.basis)))
        self.changed.connect(lambda: self.covers.setVisible(bool(self.basis)))
        export = QToolButton()
        export.setText("Export table…")
        export.clicked.connect(partial(window.commands.attempt, self.export))
        self.controls.addWidget(export)
        self.changed.connect(lambda: export.setEnabled(bool(self.table)))

    def inputs(self) -> object:
        space = self.space
        return space.jobs.layers, space.distribution, space.shown, self.choice.currentText()

    def ask(self) -> None:
        self.wait()
        space, title = self.space, self.choice.currentText()
        if TEAM_TABLES[title][0] == "history" and space.document:
            self._job = Job(self._show, self.fail, "Analysing", cancelled=self._notice_cancel)
            work = partial(round_table, space.document.project.contents(), space.scope())
            space.jobs.on_thread(self._job, work)
        else:
            self.run(team_table, space.scope(), title, done=self._show)

    def exported(self, table: Table) -> Table:
        assert self.space.document
        return for_export(table, self.space.document.project.state)

    def _show(self, shown: TableWithBasis) -> None:
        self.show_table(shown.table, shown.basis)

    def cell_chosen(self, title: str, _: Sequence[Hit]) -> None:
        """The table comes without its links, so those of one cell are fetched."""
        (row, column), table = self.grid.place, self.choice.currentText()
        if TEAM_TABLES[table][0] == "agreement":
            self._stop()
            cell = self.space.scope(), table, row, column
            self.run(behind_team_cell, *cell, done=lambda found: self._list(title, *found))
        if self.grid.table.header[0] == "Dialogue":
            self.space.go(self.grid.table.rows[row][0].text)

    def _list(self, title: str, hits: Sequence[Hit], texts: dict[str, Dialogue]) -> None:
        """List the links, and show the lanes of the people who differ on them."""
        lineup = self.space.lineup
        for name in {name for hit in hits for name in hit.sides}.intersection(lineup.names):
            lineup = lineup.showing(name)
        self.space.set_lineup(lineup)
        self.listed.emit(title, hits, texts)


class TeamPanel(QSplitter):
    """The table, and the links behind its chosen cell."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(childrenCollapsible=False)
        self.page, self.links = TeamPage(window), LinkList(window.workspace)
        self.addWidget(self.page)
        self.addWidget(self.links)
        self.setSizes([7500, 2500])
        self.page.listed.connect(self.links.show_hits)
        self.links.changed.connect(lambda: self.links.setVisible(bool(self.links.hits)))
        self.links.hide()
        self.page.choice.currentIndexChanged.connect(self.links.clear)
        window.workspace.opened.connect(self.links.clear)
