"""Opening corpora, naming the project, and making sure that no edit is left behind."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu, QMessageBox

from discviz.gui import preferences
from discviz.gui.actions import Action
from discviz.gui.dialogs import choose
from discviz.gui.widgets import message_box
from discviz.paths import SAMPLE_DATA

if TYPE_CHECKING:
    from discviz.gui.window import MainWindow

_READABLE = (
    "Corpora and projects "
    "(*.aa *.ac *.json *.jsonl *.rels *.conllu *.csv *.tsv *.txt *.zip *.discviz);;All files (*)"
)


class Files:
    def __init__(self, window: MainWindow) -> None:
        self._window = window
        self._workspace = window.workspace
        self._asked: Path | None = None
        self._workspace.opened.connect(self._note_recent)

    def open(self, path: Path, layer: str | None = None) -> None:
        if not self.may_leave():
            return
        space = self._workspace
        if document := space.document:
            opened = (document.original.path, document.project.path)
            # A project has one window, so this one must let go before it reads the files again.
            if path.resolve() in [each.resolve() for each in opened if each]:
                space.put_away()
        self._asked = path
        space.open(path, layer, self._window.activity.track("Opening", space.worker, "open"))

    def choose(self, *, folder: bool) -> None:
        parent = self._window
        path = (
            choose.folder(parent, "Open a folder")
            if folder
            else choose.existing(parent, "Open", _READABLE)
        )
        if path:
            self.open(path)

    def save(self) -> None:
        document = self._workspace.document
        if document and document.flush():
            self._window.say(f"Every edit is stored as it is made, in {document.project.path}")

    def save_as(self) -> bool:
        document = self._workspace.document
        if not document:
            return False
        name = f"{document.original.name}.discviz"
        path = choose.new(self._window, "Save the project as", name, "Projects (*.discviz)")
        if path:
            document.project.save_as(path)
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

    def _note_recent(self) -> None:
        document = self._workspace.document
        if document and self._asked:
            preferences.add_recent(self._asked)
            preferences.remember("layer", document.original.layer)
        name = f"{document.original.name} – " if document else ""
        self._window.setWindowTitle(f"{name}discviz")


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
    layers = window.commands.menu("File/Annotator &layer")
    space.opened.connect(partial(_list_layers, window, layers))
    layers.setEnabled(False)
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
        menu.addAction(str(path).replace("&", "&&"), partial(window.files.open, path))
    if menu.isEmpty():
        menu.addAction("Nothing yet").setEnabled(False)


def _list_layers(window: MainWindow, menu: QMenu) -> None:
    menu.clear()
    document = window.workspace.document
    corpus = document.original if document else None
    menu.setEnabled(bool(corpus and corpus.path and len(corpus.layers) > 1))
    if corpus and corpus.path:
        for layer in ("", *corpus.layers):
            title = layer.replace("&", "&&") or "The best of each document"
            action = menu.addAction(title, partial(window.files.open, corpus.path, layer or None))
            action.setCheckable(True)
            action.setChecked(layer == corpus.layer)
