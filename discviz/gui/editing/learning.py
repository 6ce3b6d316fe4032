"""Training in the background as dialogues are reviewed, and going where the model is least sure."""

import logging
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMessageBox

from discviz.base.errors import DiscvizError, logged
from discviz.base.words import counted
from discviz.discourse.dialogue import Dialogue
from discviz.gui.common.actions import Action
from discviz.gui.common.widgets import message_box
from discviz.gui.jobs.job import Job
from discviz.gui.window import MainWindow
from discviz.systems.system import System
from discviz.workbench import learning


class BackgroundTrainer(QObject):
    """Trains models on the reviewed dialogues, and puts a better one to use. GUI thread only."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window, self._space = window, window.workspace
        self._training, self._searching = Job(), Job()
        self._trained_on: dict[str, Dialogue] = {}
        self._layer, self._blind = "", False
        self._no_better = False
        """Whether the last model that was trained has failed to beat the one in use."""
        self._space.opened.connect(self._on_project)
        self._space.listed.connect(self._on_layer)
        self._space.rows_replaced.connect(self._on_edit)
        self._space.view_changed.connect(self._on_view)

    @property
    def available(self) -> bool:
        document = self._space.document
        return bool(document and learning.has_learned(document.project))

    @property
    def _may_learn(self) -> bool:
        space, document = self._space, self._space.document
        return bool(
            document and space.predicting and learning.may_replace(space.system, document.project)
        )

    def waiting_for(self) -> str:
        """What must happen before a model is next learned, as a sentence."""
        space = self._space
        if not space.predicting:
            return f"No model learns {'in blind mode' if space.blind else 'while you curate'}."
        if not self._may_learn:
            return "No model learns beside your own parser, or your own choice of model."
        if self._training.running:
            return "A model is learning from your reviewed dialogues."
        if lacking := self._lacking():
            failed = "The last model learned did not beat the one in use. "
            return f"{failed if self._no_better else ''}Learning waits for {lacking}."
        return "Learning starts when you next mark a dialogue as reviewed."

    def _reviewed(self) -> dict[str, Dialogue]:
        document = self._space.document
        return {each.id: each for each in document.dialogues if each.reviewed} if document else {}

    def _lacking(self) -> str:
        return learning.lacking(self._reviewed(), self._trained_on)

    def _on_project(self) -> None:
        document, self._no_better = self._space.document, False
        self._layer, self._trained_on = document.project.edited if document else "", {}

    def _on_layer(self) -> None:
        """Start afresh on another layer, since one person's model must not advise another."""
        space = self._space
        if space.document and self._layer != space.document.project.edited:
            self._on_project()
            self._training.cancel()
            self._window.banners.post("learned", "")
            if space.system.learned or (space.system.source == "default" and self.available):
                self.use()

    def _on_edit(self, row: int, removed: int, added: int) -> None:
        document = self._space.document
        if document and any(each.reviewed for each in document.dialogues[row : row + added]):
            self._train()

    def _on_view(self) -> None:
        was_blind, self._blind = self._blind, self._space.blind
        if self._blind:
            self._training.cancel()
            self._searching.cancel()
            self._window.banners.post("learned", "")
        elif was_blind:
            self._trained_on = {}
            self._train()

    def _train(self) -> None:
        space = self._space
        if self._training.running or not (space.document and self._may_learn):
            return
        if not self._lacking():
            self._trained_on = self._reviewed()
            # Nobody asked for it, so a failure must not interrupt the annotation.
            self._training = Job(
                partial(self._take_model, space.system), logging.getLogger("discviz").warning
            )
            space.jobs.on_study(self._training, learning.learn, self._layer, space.system)

    def _take_model(self, previous: System, learned: learning.LearnedModel | None) -> None:
        space, self._no_better = self._space, learned is None
        if learned is None:
            space.said.emit(self.waiting_for())
        elif space.document and space.system.with_scorer_of(previous) == space.system:
            # A failure to store is reported at the next edit.
            with logged(DiscvizError):
                learning.store_model(space.document.project, learned)
            self.use()
            new, old = (
                f"{s.link.f1:.2f} / {s.labelled.f1:.2f}" for s in (learned.score, learned.beaten)
            )
            words = (
                f"A model learned from your {counted(learned.dialogues, 'reviewed dialogue')} now "
                f"makes the suggestions. Held-out link / labelled F1: {new}, against {old}."
            )
            if previous.learned:
                space.said.emit(words)
            else:
                buttons: dict[str, Callable[[], object]] = {
                    "Go where it is least sure": self.go_to_least_sure,
                    f"Keep {previous.source}": partial(self._keep_previous, previous),
                }
                self._window.banners.post("learned", words, buttons)
        self._train()

    def use(self) -> None:
        """Switch to the edited layer's learned model, or to the default one if it has none."""
        space = self._space
        if space.document:
            system = learning.with_learned(space.system, space.document.project)
            space.set_lineup(
                space.lineup.with_system(system).with_each_system(
                    lambda other: other.with_scorer_of(system) if other.learned else other
                )
            )
            self._window.commands.refresh()

    def use_or_explain(self) -> None:
        if self.available:
            self.use()
        else:
            message_box(self._window, self.waiting_for(), QMessageBox.Icon.Information).open()

    def explain_review(self) -> None:
        """Add what learning waits for to the status bar's message about the review."""
        dialogue, said = self._space.dialogue, self._window.statusBar().currentMessage()
        if dialogue and dialogue.reviewed and self._may_learn and not self.available:
            self._window.say(f"{said} {self.waiting_for()}")

    def _keep_previous(self, system: System) -> None:
        self._space.set_system(self._space.system.with_scorer_of(system))
        self._window.banners.post("learned", "")
        self._space.said.emit("Learning has stopped. Parser ▸ The learned model resumes it.")

    def go_to_least_sure(self) -> None:
        space = self._space
        if not (space.document and space.dialogue):
            return
        ids = frozenset(each.id for each in space.document.dialogues if not each.reviewed)
        ids -= {space.dialogue.id}
        if space.shown is not None:
            ids &= space.shown
        self._searching.cancel()
        self._searching = Job(self._go, title="Finding where the model is least sure")
        space.jobs.on_study(self._searching, learning.least_sure, space.system, self._layer, ids)

    def _go(self, dialogue_id: str | None) -> None:
        if dialogue_id is None:
            self._space.said.emit("No other dialogue is left to review.")
        else:
            self._space.go(dialogue_id)
            self._window.canvas.setFocus()


def install(window: MainWindow) -> None:
    space, learner = window.workspace, BackgroundTrainer(window)
    window.commands["dialogue.reviewed"].triggered.connect(learner.explain_review)
    window.commands.add(
        Action(
            "parser.learned",
            "The &learned model",
            learner.use_or_explain,
            "Parser",
            tip="It learns from the dialogues that you mark as reviewed",
            enabled=lambda: space.document,
            checked=lambda: space.system.learned,
        ),
        Action(
            "go.unsure",
            "Where the model is &least sure",
            learner.go_to_least_sure,
            "Go",
            ["Shift+D", "}"],
            "The unreviewed dialogue that has the most to teach it",
            enabled=lambda: space.dialogue and not space.blind,
        ),
    )
