"""The history: undo, redo, the panel that lists it, and forgetting it."""

from functools import partial

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QKeySequence, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from discviz.base.direction import isolated
from discviz.base.progress import Progress
from discviz.gui.common.actions import Action
from discviz.gui.common.boxes import hbox, vbox
from discviz.gui.common.rows import Index, Role, RowModel
from discviz.gui.common.widgets import ElidedLabel, agrees, caption
from discviz.gui.window import MainWindow
from discviz.gui.workspace.workspace import Workspace
from discviz.project.forgetting import as_if_just_opened, check_may_forget, forget_past
from discviz.project.history import Entry, History, Step
from discviz.project.state import State

_FORGET = (
    "Forget this project's past? It keeps every layer as it now is. It loses its history, the "
    "words that were deleted or retyped, and its tie to the files that it was opened from. This "
    "cannot be undone."
)


class _Entries(RowModel[Entry]):
    """The history's entries, newest first. Those that were taken back stand on top, in grey."""

    columns = ("When", "Who", "What", "Layer", "Dialogue")
    _undone = 0

    def show_history(self, history: History) -> None:
        self._undone = len(history.undone)
        self.show([*history.undone, *reversed(history.done)])

    def data(self, index: Index, role: int = 0) -> object:
        if role == Role.DisplayRole:
            record = self.rows[index.row()].step.as_record()
            return isolated(record[self.columns[index.column()].lower()])
        if role == Role.ForegroundRole and index.row() < self._undone:
            return QApplication.palette().brush(QPalette.ColorRole.PlaceholderText)
        return None


class HistoryPanel(QWidget):
    """Lists the history. A click on an entry leads to its dialogue."""

    def __init__(self, space: Workspace, buttons: list[QWidget]) -> None:
        super().__init__()
        self._space, self.entries = space, _Entries()
        self.view = self.entries.new_view("History")
        for column, letters in enumerate((20, 12, 44, 14)):
            self.view.setColumnWidth(column, letters * self.fontMetrics().horizontalAdvance("0"))
        remark = ElidedLabel()
        remark.setText("Every change to the project, the newest first. Undo takes back the newest.")
        top = hbox((remark, 1), *buttons)
        vbox(self, top, self.view, margins=(6, 2, 6, 2))
        self.view.clicked.connect(self._visit)
        self.view.activated.connect(self._visit)
        for signal in (space.opened, space.recorded):
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self, *_: object) -> None:
        self.entries.show_history(_history(self._space))

    def _visit(self, index: QModelIndex) -> None:
        step, document = self.entries.rows[index.row()].step, self._space.document
        if document and step.dialogue and step.layer in ("", document.project.edited):
            self._space.go(step.dialogue)


def _history(space: Workspace) -> History:
    return space.document.project.history if space.document else History(())


def install(window: MainWindow) -> None:
    space, commands = window.workspace, window.commands

    def last(undone: bool) -> Step | None:
        history = _history(space)
        entries = history.undone if undone else history.done
        return entries[-1].step if entries else None

    def reverse(undone: bool) -> None:
        if (step := last(undone)) and (document := space.document):
            (document.redo if undone else document.undo)()
            if not step.layer:
                # The step may be an update, which these banners tell of.
                window.banners.post("project", "")
                window.banners.post("updated", "")
            window.say(f"{'Done again' if undone else 'Taken back'}: {step.title}.")

    def name_steps() -> None:
        for id_, verb, step in (("undo", "&Undo", last(False)), ("redo", "&Redo", last(True))):
            commands[f"edit.{id_}"].setText(f"{verb} {caption(step.title if step else '')}")

    def forget() -> None:
        document = space.document
        assert document
        project = document.project

        def work(state: State, _: Progress) -> State:
            return as_if_just_opened(state)

        def done(state: State) -> None:
            # A gathering or an update may have left conflicts meanwhile.
            check_may_forget(project)
            document.change(partial(forget_past, project, state))
            if not project.history.done and not project.state.source:
                project.waiting_updates.clear()
                window.banners.post("update", "")
                window.say("The project has forgotten its past.")

        check_may_forget(project)
        if agrees(window, _FORGET):
            document.edit_in_background(
                work, lambda state: commands.attempt(partial(done, state)), "Forgetting"
            )

    undo_keys, redo_keys = [QKeySequence.StandardKey.Undo], ["Ctrl+Shift+Z", "Ctrl+Y"]
    act = partial(Action, menu="Edit")
    commands.add(
        act(
            "edit.undo",
            "&Undo",
            partial(reverse, False),
            keys=undo_keys,
            enabled=partial(last, False),
        ),
        act(
            "edit.redo",
            "&Redo",
            partial(reverse, True),
            keys=redo_keys,
            enabled=partial(last, True),
        ),
        act(
            "edit.forget",
            "Forget the past…",
            forget,
            menu="File",
            tip="Clear the project of its history and of deleted words, before you give it away",
            enabled=lambda: space.document,
        ),
    )
    commands.menu("Edit").aboutToShow.connect(name_steps)


def add_panel(window: MainWindow) -> None:
    def build() -> HistoryPanel:
        undo, redo = (window.commands.button(f"edit.{it}", it.title()) for it in ("undo", "redo"))
        return HistoryPanel(window.workspace, [undo, redo])

    area = Qt.DockWidgetArea.BottomDockWidgetArea
    window.add_dock("history", "History", build, area, visible=False, keys=("Ctrl+Shift+H",))
