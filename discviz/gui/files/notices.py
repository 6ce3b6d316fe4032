"""What the user must know about the open corpus, as banners."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMessageBox

from discviz.base.paths import SAMPLE_DATA
from discviz.base.words import counted
from discviz.gui.common.widgets import message_box

if TYPE_CHECKING:
    from discviz.gui.window import MainWindow


class Notices(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window, self._workspace = window, window.workspace
        self._checked: object = None
        self._workspace.opened.connect(self._on_corpus)
        self._workspace.live.changed.connect(self._on_model)
        self._workspace.stored.connect(self._on_storing)

    def _on_corpus(self) -> None:
        window, document = self._window, self._workspace.document
        window.banners.clear()
        if not document:
            return
        corpus = document.original
        window.banners.post("project", " ".join(document.project.notices))
        if corpus.problems:
            left_out = " Some dialogues are left out." if corpus.partly_read else ""
            window.banners.post(
                "problems",
                f"{counted(len(corpus.problems), 'problem')} in the files.{left_out}",
                {"List them": partial(self._list, "\n".join(map(str, corpus.problems)))},
                urgent=corpus.partly_read,
            )
        if corpus.path and corpus.path.resolve() == SAMPLE_DATA.resolve():
            window.banners.post(
                "samples",
                "Sample chats, model-written and model-labelled: their scores measure nothing.",
                {"Get the Settlers corpus…": window.commands["file.fetch"].trigger},
            )

    def _list(self, problems: str) -> None:
        lines = problems.splitlines()
        box = message_box(self._window, "\n\n".join(lines[:5]), QMessageBox.Icon.Information)
        if len(lines) > 5:
            box.setDetailedText(problems)
        box.open()

    def _on_model(self) -> None:
        """Check once for each corpus and model, after the dialogue on screen has had its turn."""
        space = self._workspace
        if space.document and space.live.decoded and self._checked is not space.parser:
            self._checked = space.parser
            parser, corpus = space.parser, space.document.original
            space.worker.submit("mismatch", lambda _: parser.mismatch(corpus), self._on_mismatch)

    def _on_mismatch(self, mismatch: str | None) -> None:
        buttons = {"Train a model…": self._window.commands["parser.train"].trigger}
        self._window.banners.post("model", mismatch or "", buttons)

    def _on_storing(self, failure: str) -> None:
        commands = self._window.commands
        buttons = {
            "Try again": commands["file.save"].trigger,
            "Save elsewhere…": commands["file.save_as"].trigger,
        }
        self._window.banners.post("storing", failure, buttons, urgent=True)


def install(window: MainWindow) -> None:
    Notices(window)
