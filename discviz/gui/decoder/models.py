"""Actions that choose, train and stop the parser."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMessageBox

from discviz.base.progress import Progress
from discviz.discourse.corpus import Corpus
from discviz.discourse.genres import GENERAL, GENRES
from discviz.gui.common import choose
from discviz.gui.common.actions import Action
from discviz.gui.common.widgets import message_box
from discviz.gui.decoder.functions import TIP, Functions, choose_function
from discviz.gui.jobs.job import Job
from discviz.scoring import encoder
from discviz.scoring.models import SUFFIX
from discviz.systems.scorers import model_scorer

if TYPE_CHECKING:
    from discviz.gui.window import MainWindow
    from discviz.scoring.encoder.pretrained import EncoderDownload

_TRAINING = "Training"
_MODEL_FILES = f"Models (*{SUFFIX})"


def install(window: MainWindow) -> None:
    space, functions = window.workspace, Functions(window)

    def switch(model: str) -> None:
        space.set_system(space.system.with_model(model))

    def shipped(name: str, title: str) -> Action:
        return Action(
            f"parser.{name}",
            title,
            partial(switch, name),
            "Parser",
            checked=lambda: (space.system.model, space.system.layer) == (name, ""),
        )

    def stop() -> None:
        space.presenter.cancel()
        space.totals.cancel()
        functions.interrupt()

    window.commands.add(
        shipped("default", "The &default model: the one that fits the text"),
        *(shipped(name, f"{name}, for {genre.title}") for name, genre in GENRES.items()),
        shipped(GENERAL, f"{GENERAL}, for any other text"),
        shipped("maxent", "The paper's &MaxEnt model"),
        replace(
            shipped(encoder.NEURAL, "&neural, for Settlers chat: better and slower"),
            run=partial(_use, window, encoder.NEURAL),
            tip="stac together with a text encoder, which needs PyTorch",
        ),
        Action(
            "parser.file",
            "A model from a &file…",
            partial(_choose_model, window),
            "Parser",
            checked=lambda: (
                not (space.system.layer or space.system.code or space.system.has_shipped_model)
                and not space.system.learned
            ),
        ),
        Action(
            "parser.function",
            "A P&ython function…",
            partial(choose_function, window, switch),
            "Parser",
            tip=TIP,
            checked=lambda: bool(space.system.code) and not space.system.layer,
        ),
        Action(
            "parser.again",
            "Score &again",
            functions.score_again,
            "Parser",
            tip="Load the functions afresh, as after a change to their code or weights",
            enabled=lambda: any(system.function for system in space.lineup.systems.values()),
        ),
    )
    window.commands.add(
        Action(
            "parser.train",
            "&Train a model on this corpus…",
            partial(_train, window),
            "Parser",
            tip="Learn from the annotation with your corrections, and see held-out scores",
            enabled=lambda: (
                space.document and all(job.title != _TRAINING for job in space.jobs.running)
            ),
        ),
        Action("parser.stop", "&Stop decoding", stop, "Parser", ["Ctrl+."]),
    )


def _choose_model(window: MainWindow) -> None:
    kinds = f"Models (*{SUFFIX} *{encoder.SUFFIX});;All files (*)"
    if path := choose.existing(window, "Choose a model", kinds):
        _use(window, path)


def _use(window: MainWindow, path: Path | str) -> None:
    """Switch to a model once it has loaded. An encoder is downloaded only if the user agrees."""
    space, model = window.workspace, str(path)

    def switch(_: object = None) -> None:
        space.set_system(space.system.with_model(model))

    def offer(download: EncoderDownload | None) -> None:
        if download is None:
            switch()
            return
        text = f"This model needs {download.description} from the Hugging Face hub, once."
        box = message_box(window, text, QMessageBox.Icon.Question)
        agree = box.addButton("Download", QMessageBox.ButtonRole.AcceptRole)
        box.addButton(QMessageBox.StandardButton.Cancel)
        job = Job(switch, title="Downloading the encoder", lasting=True)
        agree.clicked.connect(lambda: space.jobs.on_thread(job, download.fetch))
        box.open()

    if encoder.is_neural(model):
        job = Job(offer, title="Looking for the encoder")
        space.jobs.on_thread(job, lambda _: _needed_download(model))
    else:
        space.jobs.on_thread(Job(switch), lambda _: model_scorer(model).model)


def _needed_download(model: str) -> EncoderDownload | None:
    from discviz.systems.neural import neural_scorer

    return neural_scorer(model).download()


def _train(window: MainWindow) -> None:
    space = window.workspace
    if not space.document:
        return
    corpus = replace(space.document.corrected(), sources={})
    path = window.files.destination("Save the new model as", f"{corpus.name}{SUFFIX}", _MODEL_FILES)
    if path is None:
        return

    def finish(summary: str) -> None:
        # A lane whose model was written over follows the new weights.
        for name, system in space.lineup.systems.items():
            if Path(system.model) == path.absolute() and not system.layer:
                lane = replace(space.lineup[name], system=system.with_model(system.model))
                space.set_lineup(space.lineup.with_lane(lane))
        box = message_box(window, summary, QMessageBox.Icon.Information)
        use = box.addButton("Use this model", QMessageBox.ButtonRole.AcceptRole)
        box.addButton(QMessageBox.StandardButton.Close)
        use.clicked.connect(lambda: _use(window, path))
        box.open()

    space.jobs.in_process(Job(finish, title=_TRAINING, lasting=True), _fit, corpus, path)


def _fit(corpus: Corpus, path: Path, progress: Progress) -> str:
    """Runs in another process, so that the window need not import scikit-learn."""
    from discviz.experiments.training import train_model

    return train_model(corpus, path, progress=progress).summary
