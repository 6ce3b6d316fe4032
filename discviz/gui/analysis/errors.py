"""The tabs that show one table of the decoded corpus."""

from discviz.analysis.breakdowns import TABLES
from discviz.analysis.doubts import doubt_table
from discviz.analysis.tables import Table
from discviz.gui.analysis.page import Page
from discviz.gui.analysis.pattern_page import PatternPage
from discviz.gui.window import MainWindow
from discviz.workbench import corpus_jobs


class ErrorsPage(PatternPage):
    """The judged lane's errors, sorted in the way that the user chooses."""

    title = "Errors"

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.choice = self.add_choice("Breakdown", list(TABLES))
        self.add_pattern(self.choice, "Only links where…")

    def inputs(self) -> object:
        return super().inputs(), self.choice.currentText(), self.edit.pattern, not self.edit.error

    def ask(self) -> None:
        if self.edit.error:
            self.fail("")
            return
        self.wait()
        asked = self.space.scope(), TABLES[self.choice.currentText()], self.edit.pattern
        self.run(corpus_jobs.table, *asked, done=lambda found: self.show_table(*found))


class DoubtsPage(Page):
    """Where to look for mistakes in the reference."""

    title = "Doubtful gold"

    def ask(self) -> None:
        self.wait()
        self.run(corpus_jobs.table, self.space.scope(), doubt_table, None, done=self._show_doubts)

    def _show_doubts(self, found: tuple[Table, list[str]]) -> None:
        table, basis = found
        self.show_table(table, basis[:1])
        self.list_hits("Doubted, the most first", table.rows[0][0].hits)
