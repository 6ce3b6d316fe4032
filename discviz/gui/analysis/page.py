"""One tab of the dock. It asks for its figures only while it can be seen."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QComboBox, QToolButton, QWidget

from discviz.analysis.study import Study
from discviz.analysis.tables import Hit, Table
from discviz.discourse.dialogue import Dialogue
from discviz.gui.analysis.grid import Grid
from discviz.gui.common.boxes import hbox, vbox
from discviz.gui.common.widgets import ElidedLabel, named, tooltip
from discviz.gui.jobs.job import Job
from discviz.gui.window import MainWindow


class Page(QWidget):
    """A table with controls. A subclass defines `ask`, which starts the work for the table."""

    title = ""

    listed = Signal(str, object, object)
    """A title, hits, and the dialogues that they are in, by id."""
    changed = Signal()
    """`table` or `basis` has changed."""

    def __init__(self, window: MainWindow, grid: Grid | None = None) -> None:
        super().__init__()
        self.main, self.space = window, window.workspace
        self.basis: Sequence[str] = ()
        self._job = Job()
        self._last_inputs: object = None
        self.grid = grid or Grid(self.title)
        self.grid.chosen.connect(self.cell_chosen)
        self.note = ElidedLabel()
        self.again = QToolButton()
        self.again.setText("Run again")
        self.again.hide()
        self.again.clicked.connect(self._ask_again)
        self.controls = hbox((self.note, 1), self.again, spacing=6)
        self.column = vbox(self, self.controls, (self.grid, 1), margins=(0, 2, 0, 0), spacing=2)

        # Dragging a slider would otherwise start a job at every step.
        self._delay = QTimer(self, singleShot=True, interval=150)
        self._delay.timeout.connect(self.refresh)
        space = self.space
        for signal in (
            space.lineup_changed,
            space.view_changed,
            space.filtered,
            space.rows_replaced,
        ):
            signal.connect(self.refresh_soon)
        space.opened.connect(self._forget)

    def inputs(self) -> object:
        """All that the figures depend on."""
        return self.reference_inputs(), self.depends_on(self.space.lineup.judged)

    def reference_inputs(self) -> object:
        """The inputs that all lanes share: the reference, the counting and the filter."""
        space, lineup = self.space, self.space.lineup
        reference = space.layers[lineup.reference]
        opened = reference if lineup.corrected else reference.opened
        return opened, lineup.distribution, lineup.counting, space.shown

    def depends_on(self, name: str) -> object:
        """All that one lane's figures depend on."""
        system = self.space.lineup[name].system
        return name, system, self.space.layers.get(system.layer if system else name)

    def ask(self) -> None:
        raise NotImplementedError

    @property
    def table(self) -> Table | None:
        """The table that is shown. None if it is empty, or may be out of date."""
        fresh = self.isVisible() and self.grid.isEnabled() and not self.space.blind
        return self.grid.table if fresh and self.grid.table.rows else None

    @property
    def busy(self) -> bool:
        return self._delay.isActive() or self._job.running

    def add_control(self, widget: QWidget) -> None:
        self.controls.insertWidget(self.controls.indexOf(self.note), widget)
        self.setTabOrder(widget, self.grid)

    def add_choice(self, name: str, items: Sequence[str]) -> QComboBox:
        box = named(QComboBox(maxVisibleItems=20), name)
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        box.addItems(items)
        box.activated.connect(lambda: self.refresh())
        self.add_control(box)
        return box

    def refresh_soon(self, *_: object) -> None:
        if self.isVisible():
            self._delay.start()

    def refresh(self) -> None:
        if not self.isVisible():
            return
        if self.space.blind or not self.space.document:
            self._forget()
            self.say("Hidden in blind mode." if self.space.document else "No corpus is open.")
        elif (inputs := self.inputs()) != self._last_inputs:
            self._last_inputs = inputs
            self._stop()
            self.ask()

    def run(
        self,
        function: Callable[..., Any],
        *arguments: object,
        done: Callable[[Any], object],
        title: str = "Analysing",
    ) -> None:
        self._job = Job(done, self.fail, title, cancelled=self._notice_cancel)
        self.space.jobs.on_study(self._job, function, *arguments)

    def show_table(self, table: Table | None, basis: Sequence[str] = ()) -> None:
        self.basis = basis
        self.grid.show_table(table)
        self.grid.setEnabled(True)
        self.say(table.note if table else "")
        self.changed.emit()

    def export(self) -> None:
        from discviz.gui.export.figures import TABLE_FILES, save_table

        window, table = self.main, self.table
        if table and (
            path := window.files.destination("Export the table", table.title, TABLE_FILES)
        ):
            save_table(window, self.exported(table), self.basis, path)

    def exported(self, table: Table) -> Table:
        """The table as it is written to a file, for a subclass to change."""
        return table

    def wait(self) -> None:
        """Grey the old figures until the new ones come."""
        self.grid.setEnabled(False)
        self.say("Working…")

    def say(self, text: str) -> None:
        self.note.setText(text)
        self.note.setToolTip(tooltip(text))

    def fail(self, message: str) -> None:
        self._stop()
        self.show_table(None)
        self.say(message)

    def cell_chosen(self, title: str, hits: Sequence[Hit]) -> None:
        """List the cell's links. A subclass whose table comes without them fetches them."""
        self.list_hits(title, hits)

    def list_hits(self, title: str, hits: Sequence[Hit]) -> None:
        self.listed.emit(title, hits, self.dialogues())

    def dialogues(self) -> dict[str, Dialogue]:
        """The dialogues that the hits' EDU positions refer to, by id."""
        study, lineup = Study(*self.space.jobs.layers), self.space.lineup
        return {d.id: d for d in study.reference(lineup).dialogues} if self.space.document else {}

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        if self._job.running:
            self._last_inputs = None
        self._stop()

    def cancel(self) -> None:
        """Stop the work on the user's request, and offer to start it again."""
        self._job.cancel()

    def _stop(self) -> None:
        self._job.cancelled = None
        self._job.cancel()
        self.again.hide()

    def _forget(self) -> None:
        self._last_inputs = None
        self.fail("")

    def _notice_cancel(self) -> None:
        self.say("Stopped.")
        self.again.show()

    def _ask_again(self) -> None:
        self._last_inputs = None
        self.refresh()
