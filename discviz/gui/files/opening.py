"""Opening corpora, naming the project, and making sure that no edit is left behind."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication, QMenu, QMessageBox, QWidget

from discviz.base.paths import SAMPLE_DATA
from discviz.formats import readable_suffixes
from discviz.formats.options import ENCODING
from discviz.gui.common import choose, preferences
from discviz.gui.common.actions import Action
from discviz.gui.common.widgets import caption, message_box, wait_for
from discviz.gui.files.preview import Preview, or_preview, stop_at_raw_chat
from discviz.gui.files.preview_dialog import PreviewDialog
from discviz.gui.jobs.job import Job
from discviz.gui.workspace.document import read_project
from discviz.project.file.connection import SUFFIX
from discviz.project.project import Project

if TYPE_CHECKING:
    from discviz.gui.window import MainWindow


def readable() -> str:
    """The filters of a dialog that opens a corpus."""
    patterns = " ".join(f"*{suffix}" for suffix in (*readable_suffixes(), ".zip", SUFFIX))
    return f"Corpora and projects ({patterns});;All files (*)"


def choose_corpus(parent: QWidget, title: str, *, folder: bool) -> Path | None:
    return choose.folder(parent, title) if folder else choose.existing(parent, title, readable())


def _discard(result: Project | Preview) -> None:
    if isinstance(result, Project):
        result.close()


class FileMenu(QObject):
    """The File menu's work, which other features also ask for."""

    recheck = Signal()
    """The user is about to rely on the open project's files, which may have changed."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window = window
        self._workspace = window.workspace
        self.opening = Job()

    def open(
        self,
        path: Path,
        layer: str | None = None,
        *,
        fields: Mapping[str, str] | None = None,
        previewed: bool = False,
    ) -> None:
        """Open a corpus or project in a job. The open one stays until the new one is ready.

        A raw chat that has no project is previewed first, unless its fields or its cut are given.
        """
        document = self._workspace.document
        known = (document.project.state.source, document.project.path) if document else ()
        if path.resolve() in [each.resolve() for each in known if each]:
            self.opening.cancel()
            self._window.say("Already open.")
            self.recheck.emit()
            return
        fields = fields or {}
        arrive = partial(self._arrive, path, layer, fields)
        job = Job(arrive, self._fail, "Opening", cancelled=self._window.draw, discard=_discard)
        earlier, self.opening = self.opening, job
        stop = None if previewed or fields.keys() - {ENCODING} else stop_at_raw_chat
        read = partial(read_project, path, layer, fields=fields, before_new=stop)
        self._workspace.jobs.on_thread(job, partial(or_preview, read), earlier)

    def _fail(self, message: str) -> None:
        self._window.draw()
        self._window.show_error(message)

    def _arrive(
        self, path: Path, layer: str | None, fields: Mapping[str, str], project: Project | Preview
    ) -> None:
        if self._workspace.document and QApplication.activeModalWidget():
            # An open dialog belongs to the corpus on screen, so the new one waits until it closes.
            QTimer.singleShot(50, self._window, partial(self._arrive, path, layer, fields, project))
        elif isinstance(project, Preview):
            self._window.draw()
            again = partial(self.open, path, layer, previewed=True)
            PreviewDialog(self._window, path, fields, lambda it: again(fields=it)).start(project)
        elif self.may_leave():
            preferences.add_recent(path)
            self._workspace.adopt(project)
        else:
            project.close()

    def choose(self, *, folder: bool) -> None:
        if path := choose_corpus(
            self._window, "Open a folder" if folder else "Open", folder=folder
        ):
            self.open(path)

    def destination(
        self, title: str, name: str, filters: str, parent: QWidget | None = None
    ) -> Path | None:
        """Ask where to write something. The opened files and the user's work are refused."""
        path = choose.new(parent or self._window, title, name, filters)
        if path and (document := self._workspace.document):
            document.project.protect(path)
        return path

    def save(self) -> None:
        document = self._workspace.document
        if document and document.flush():
            self._window.say(f"Every edit is stored as it is made, in {document.project.path}")

    def save_as(self) -> bool:
        document = self._workspace.document
        if not document:
            return False
        name = f"{document.project.state.name}.discviz"
        path = choose.new(self._window, "Save the project as", name, "Projects (*.discviz)")
        if path:
            document.project.save_as(path, partial(wait_for, self._window, "Saving the project…"))
            preferences.add_recent(path)
            self.save()
        return path is not None

    def may_leave(self) -> bool:
        """Whether all edits are stored, or the user agrees to lose those that cannot be."""
        document = self._workspace.document
        buttons = QMessageBox.StandardButton
        while document and document.project.unsaved and not document.flush():
            box = message_box(
                self._window,
                f"Some edits could not be stored in {document.project.path}. "
                "Save the project somewhere else?",
            )
            box.setStandardButtons(buttons.Save | buttons.Discard | buttons.Cancel)
            answer = box.exec()
            if answer != buttons.Save:
                return answer == buttons.Discard
            self._window.commands.attempt(self.save_as)
        return True


def install(window: MainWindow) -> None:
    files, space, keys = window.files, window.workspace, QKeySequence.StandardKey
    window.commands.add(
        Action("file.open", "&Open…", partial(files.choose, folder=False), "File", [keys.Open]),
        Action(
            "file.folder",
            "Open a &folder…",
            partial(files.choose, folder=True),
            "File",
            ["Ctrl+Shift+O"],
            "Open a Glozz corpus, a game, or a folder of files",
        ),
        Action("file.samples", "Open the sa&mples", partial(files.open, SAMPLE_DATA), "File"),
    )
    recent = window.commands.menu("File/Open &recent")
    recent.aboutToShow.connect(partial(_list_recent, window, recent))
    window.commands.add(
        Action(
            "file.save", "&Save", files.save, "File", [keys.Save], enabled=lambda: space.document
        ),
        Action(
            "file.save_as",
            "Save the project &as…",
            files.save_as,
            "File",
            ["Ctrl+Shift+S"],
            "Keep the corpus and your work in one file, with a name and place of your choice",
            enabled=lambda: space.document,
        ),
    )


def _list_recent(window: MainWindow, menu: QMenu) -> None:
    menu.clear()
    for path in preferences.recent():
        menu.addAction(caption(str(path)), partial(window.files.open, path))
    if menu.isEmpty():
        menu.addAction("Nothing yet").setEnabled(False)
