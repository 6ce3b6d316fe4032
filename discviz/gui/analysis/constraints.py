"""The tab that says what each constraint costs. Its rows come one by one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from discviz.analysis.constraints import Cost, constraints_to_study, cost, cost_table, recall_table
from discviz.decoding.settings import spec_of
from discviz.gui.analysis.page import Page
from discviz.workbench import corpus_jobs

if TYPE_CHECKING:
    from discviz.gui.window import MainWindow

_TABLES = {"With and without": cost_table, "Best recall by label": recall_table}


class ConstraintsPage(Page):
    """A judged layer has no constraints, so each is shown as if imposed on its links."""

    title = "Constraints"
    tip = "How often gold breaks each constraint, and the scores with it on and off"

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.choice = self.add_choice("Table", list(_TABLES))
        self.choice.activated.connect(lambda: self._show())
        self._costs: list[Cost] = []
        self._for: object = None
        self._basis: list[str] = []

    def ask(self) -> None:
        if self._for != self.question():
            self._costs, self._for = [], self.question()
        self._scope = self.space.scope()
        self._next()

    def _next(self) -> None:
        self._show()
        wanted, done = constraints_to_study(self._scope.judged_settings), len(self._costs)
        if done < len(wanted):
            self.say(f"Trying {spec_of(wanted[done][0]).title} on and off…")
            arguments, title = (self._scope, cost, (wanted[done],)), f"{done + 1} of {len(wanted)}"
            self.run(corpus_jobs.step, *arguments, done=self._arrive, title=f"Constraint {title}")

    def _arrive(self, found: tuple[Cost, list[str]]) -> None:
        self._costs.append(found[0])
        self._basis = found[1]
        self._next()

    def _show(self) -> None:
        if self.space.document and not self.space.blind:
            table = _TABLES[self.choice.currentText()](self._costs)
            self.show_table(table, self._basis if self._costs else ())
