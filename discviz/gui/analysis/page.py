"""One tab of the dock. It asks for its figures only while it can be seen."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QToolButton, QVBoxLayout, QWidget

from discviz.analysis.run import part
from discviz.analysis.tables import Hit, Table
from discviz.discourse.dialogue import Dialogue
from discviz.gui.analysis.grid import Grid
from discviz.gui.common.widgets import ElidedLabel, named, tooltip
from discviz.gui.workspace.workspace import Workspace
from discviz.report.scope import Scope

if TYPE_CHECKING:
    from discviz.gui.window import MainWindow


def scope_of(space: Workspace) -> Scope:
    ids = space.shown
    if ids and (document := space.document):
        # The analysis is of the dialogues as opened, which splits and merges have renamed.
        edited = (dialogue for id_, dialogue in document.touched.items() if id_ in ids)
        ids |= {
            opened.id for dialogue in edited for opened in document.revision.originals(dialogue)
        }
    return Scope(space.distribution, space.settings, space.counting, ids, space.hand_tuned)


class Page(QWidget):
    title = ""
    tip = ""
    slow = False
    """Its jobs go to the process for long work, so that the corpus score is not held up."""

    listed = Signal(str, object, object)
    """A title, hits, and the dialogues that they are in, by id."""
    changed = Signal()
    """`table` or `basis` is another one."""

    def __init__(self, window: MainWindow, grid: Grid | None = None) -> None:
        super().__init__()
        self.main, self.space = window, window.workspace
        self.basis: Sequence[str] = ()
        self._worker = self.space.long_jobs if self.slow else self.space.background
        self._channel = f"analysis.{self.title}"
        self._asked: object = None
        self.grid = grid or Grid(self.title)
        self.grid.chosen.connect(self.list_hits)
        self.note = ElidedLabel()
        self.again = QToolButton()
        self.again.setText("Run again")
        self.again.hide()
        self.again.clicked.connect(self._ask_again)
        self.controls = QHBoxLayout()
        self.controls.setSpacing(6)
        self.controls.addWidget(self.note, 1)
        self.controls.addWidget(self.again)
        self.column = QVBoxLayout(self)
        self.column.setContentsMargins(0, 2, 0, 0)
        self.column.setSpacing(2)
        self.column.addLayout(self.controls)
        self.column.addWidget(self.grid, 1)

        # A slider's drag asks once, when the hand rests.
        self._soon = QTimer(self, singleShot=True, interval=150)
        self._soon.timeout.connect(self.refresh)
        # The status bar's Cancel button tells only the worker.
        self._watch = QTimer(self, interval=200)
        self._watch.timeout.connect(self._notice_cancel)
        space = self.space
        for signal in (space.settings_changed, space.view_changed, space.filtered):
            signal.connect(self.refresh_soon)
        space.opened.connect(self._forget)

    def question(self) -> object:
        """All that the figures depend on."""
        return self.space.parser, scope_of(self.space)

    def ask(self) -> None:
        raise NotImplementedError

    @property
    def table(self) -> Table | None:
        """None while it may be out of date."""
        fresh = self.isVisible() and self.grid.isEnabled() and not self.space.blind
        return self.grid.table if fresh and self.grid.table.rows else None

    @property
    def busy(self) -> bool:
        return self._soon.isActive() or self._worker.busy(self._channel)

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

    def refresh_soon(self) -> None:
        if self.isVisible():
            self._soon.start()

    def refresh(self) -> None:
        if not self.isVisible():
            return
        if self.space.blind or not self.space.document:
            self._forget()
            self.say("Hidden in blind mode." if self.space.document else "No corpus is open.")
        elif (question := self.question()) != self._asked:
            self._asked = question
            self._stop()
            self.ask()

    def run(
        self,
        job: Callable[..., Any],
        *arguments: object,
        done: Callable[[Any], object],
        share: tuple[int, int] = (0, 1),
    ) -> None:
        """Run a job for this page. `share` is its index among several, and their number."""

        def arrive(answer: object) -> None:
            self._watch.stop()
            done(answer)

        progress = self.main.activity.track("Analysing", self._worker, self._channel)
        self._worker.run(
            self._channel,
            job,
            *arguments,
            done=arrive,
            failed=self.fail,
            progress=part(progress, *share),
        )
        self._watch.start()

    def show_table(self, table: Table | None, basis: Sequence[str] = ()) -> None:
        self.basis = basis
        self.grid.show_table(table)
        self.grid.setEnabled(True)
        self.say(table.note if table else "")
        self.changed.emit()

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

    def list_hits(self, title: str, hits: Sequence[Hit]) -> None:
        self.listed.emit(title, hits, self.dialogues())

    def dialogues(self) -> dict[str, Dialogue]:
        document = self.space.document
        return {d.id: d for d in document.original.dialogues} if document else {}

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        if self._worker.busy(self._channel):
            self._asked = None
        self._stop()

    def _stop(self) -> None:
        self._worker.cancel(self._channel)
        self._watch.stop()
        self.again.hide()

    def _forget(self) -> None:
        self._asked = None
        self.fail("")

    def _notice_cancel(self) -> None:
        if not self._worker.busy(self._channel):
            self._stop()
            self.say("Stopped.")
            self.again.show()

    def _ask_again(self) -> None:
        self._asked = None
        self.refresh()
