"""What the user must know about the open corpus, as banners."""

from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMessageBox

from discviz.base.paths import SAMPLE_DATA
from discviz.base.words import counted
from discviz.gui.common.widgets import message_box
from discviz.gui.window import MainWindow


class Notices(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window, self._workspace = window, window.workspace
        self._shown_problems: object = None
        self._workspace.opened.connect(self._on_corpus)
        self._workspace.listed.connect(self._on_layer)
        self._workspace.stored.connect(self._on_storing)

    def _on_corpus(self) -> None:
        window, document = self._window, self._workspace.document
        self._shown_problems = None
        if not document:
            return
        window.banners.post("project", " ".join(document.project.notices))
        source = document.project.state.source
        if source and source.resolve() == SAMPLE_DATA.resolve():
            window.banners.post(
                "samples",
                "Sample chats, model-written and model-labelled: their scores measure nothing.",
                {"Get the Settlers corpus…": window.commands["file.fetch"].trigger},
            )

    def _on_layer(self) -> None:
        window, document = self._window, self._workspace.document
        if not document or self._shown_problems is document.original.problems:
            return
        corpus = document.original
        self._shown_problems = corpus.problems
        window.banners.post("problems", "")
        if corpus.problems:
            left_out = " Some dialogues are left out." if corpus.partly_read else ""
            window.banners.post(
                "problems",
                f"{counted(len(corpus.problems), 'problem')} in the files.{left_out}",
                {"List them": partial(self._list, "\n".join(map(str, corpus.problems)))},
                urgent=corpus.partly_read,
            )

    def _list(self, problems: str) -> None:
        lines = problems.splitlines()
        box = message_box(self._window, "\n\n".join(lines[:5]), QMessageBox.Icon.Information)
        if len(lines) > 5:
            box.setDetailedText(problems)
        box.open()

    def _on_storing(self, failure: str) -> None:
        commands = self._window.commands
        buttons = {
            "Try again": commands["file.save"].trigger,
            "Save elsewhere…": commands["file.save_as"].trigger,
        }
        self._window.banners.post("storing", failure, buttons, urgent=True)


def install(window: MainWindow) -> None:
    Notices(window)
