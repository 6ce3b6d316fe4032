"""Actions that choose, train and stop the parser."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMessageBox

from discviz.gui.common import choose
from discviz.gui.common.actions import Action
from discviz.gui.common.widgets import message_box
from discviz.gui.workspace import jobs
from discviz.pipeline import Parser
from discviz.scoring.models import SHIPPED, SUFFIX

if TYPE_CHECKING:
    from discviz.gui.window import MainWindow

_MODEL_FILES = f"Models (*{SUFFIX})"


def install(window: MainWindow) -> None:
    space = window.workspace

    def shipped(name: str, title: str) -> Action:
        return Action(
            f"parser.{name}",
            title,
            partial(space.set_model, name),
            "Parser",
            checked=lambda: space.parser.model_name == name,
        )

    def stop() -> None:
        space.live.cancel()
        space.totals.cancel()

    window.commands.add(
        shipped("default", "The &default model"),
        shipped("maxent", "The paper's &MaxEnt model"),
        Action(
            "parser.file",
            "A model from a &file…",
            partial(_choose_model, window),
            "Parser",
            checked=lambda: space.parser.model_name not in SHIPPED,
        ),
    )
    window.commands.add(
        Action(
            "parser.train",
            "&Train a model on this corpus…",
            partial(_train, window),
            "Parser",
            tip="Learn from the annotation with your corrections, and see held-out scores",
            enabled=lambda: space.document and not space.long_jobs.busy("train"),
        ),
        Action("parser.stop", "&Stop decoding", stop, "Parser", ["Ctrl+."]),
    )


def _choose_model(window: MainWindow) -> None:
    if path := choose.existing(window, "Choose a model", f"{_MODEL_FILES};;All files (*)"):
        _use(window, path)


def _use(window: MainWindow, path: Path) -> None:
    """Switch only once the file has loaded."""
    space = window.workspace
    parser = Parser(space.inventory, str(path))
    space.worker.submit("model", lambda _: parser.model, lambda _: space.set_model(str(path)))


def _train(window: MainWindow) -> None:
    space = window.workspace
    if not space.document:
        return
    corpus = jobs.portable(space.document.corrected())
    path = window.files.destination("Save the new model as", f"{corpus.name}{SUFFIX}", _MODEL_FILES)
    if path is None:
        return

    def finish(summary: str) -> None:
        if Path(space.parser.model_name) == path:
            # The processes would otherwise disagree about which weights the name stands for.
            _use(window, path)
        box = message_box(window, summary, QMessageBox.Icon.Information)
        use = box.addButton("Use this model", QMessageBox.ButtonRole.AcceptRole)
        box.addButton(QMessageBox.StandardButton.Close)
        use.clicked.connect(lambda: _use(window, path))
        box.open()

    progress = window.activity.track("Training", space.long_jobs, "train")
    space.long_jobs.run("train", jobs.train, corpus, path, done=finish, progress=progress)
