"""All that the window knows. Panels read it, ask it for changes, and follow its signals."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QUndoStack

from discviz.analysis.matching import Counting
from discviz.analysis.tuned import note_tuning
from discviz.base.errors import DiscvizError
from discviz.base.progress import Progress
from discviz.decoding.presets import preset, preset_names
from discviz.decoding.settings import Settings
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.labels import Inventory, shipped_inventory
from discviz.gui.workspace.background import Background
from discviz.gui.workspace.document import Document, Opened, open_project
from discviz.gui.workspace.live import LivePrediction
from discviz.gui.workspace.totals import Totals
from discviz.gui.workspace.worker import Worker
from discviz.layout.picture import Options, Picture, Ref
from discviz.pipeline import Parser
from discviz.scoring.models import SHIPPED
from discviz.structure.distribution import Distribution

# Work that ends in a file, and so goes on when another corpus is opened.
_LASTING = ("train", "export", "fetch")


class Workspace(QObject):
    """GUI thread only."""

    opened = Signal()
    """`document` is another one, or None."""
    rows_replaced = Signal(int, int, int)
    moved = Signal()
    """`dialogue` is another dialogue."""
    edited = Signal()
    """`dialogue` is the same one, changed. Also sent after `moved`."""
    selected = Signal()
    revealed = Signal(object)
    """The `Ref` that should be scrolled into view."""
    settings_changed = Signal()
    """The model, inventory, distribution or decoder settings changed."""
    view_changed = Signal()
    """`options`, `counting`, `blind`, `focus`, `predict_cdus` or `comparison` changed."""
    filtered = Signal()
    said = Signal(str)
    """A passing remark, for the status bar."""
    failed = Signal(str)
    stored = Signal(str)
    """After each attempt to store: empty, or why it failed."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.document: Document | None = None
        self.dialogue: Dialogue | None = None
        self.selection: tuple[Ref, ...] = ()
        self.shown: frozenset[str] | None = None
        """The ids that pass the corpus list's filter; None when there is no filter."""
        self.parser = Parser(shipped_inventory())
        self.distribution: Distribution = "head"
        self.preset_name = "best"
        self._preset = self.settings = preset("best")
        self.counting: Counting = "links"
        self.options = Options()
        self.blind = False
        self.focus = False
        self.predict_cdus = False
        self.comparison: Callable[[Picture], Picture] | None = None
        """Rewrites each picture's predictions while two systems or annotators are compared."""

        self.undo_stack = QUndoStack(self)
        self.worker = Worker(self)
        """A thread for files, and for brief work other than the live prediction."""
        self.transfers = Worker(self)
        """A thread for downloads and exports."""
        self.background = Background(self)
        """A process for corpus-wide answers that take about a second."""
        self.long_jobs = Background(self)
        """A process for tuning, training and reports, which would hold up `background`."""
        self.live = LivePrediction(self)
        self.totals = Totals(self)
        for worker in self._workers():
            worker.failed.connect(self.failed)

        self._remember_soon = QTimer(self, singleShot=True, interval=500)
        self._remember_soon.timeout.connect(self._remember)
        for signal in (self.moved, self.settings_changed, self.view_changed):
            signal.connect(self._remember_soon.start)
        self.stored.connect(lambda _: self._remember_soon.start())

    # The corpus

    def open(
        self,
        source: Path | Corpus,
        layer: str | None = None,
        progress: Progress | None = None,
        arrive: Callable[[Opened], None] | None = None,
    ) -> None:
        """Read off the GUI thread, then adopt it or leave that to `arrive`; or `failed` follows."""
        work = partial(open_project, source, layer)
        self.worker.submit("open", work, arrive or self.adopt, progress=progress)

    def adopt(self, opened: Opened) -> None:
        self._release()
        document = self.document = Document(opened, self.undo_stack)
        document.replaced.connect(self._follow)
        document.stored.connect(self.stored)
        self.dialogue, self.selection, self.shown, self.comparison = None, (), None, None
        self.parser = Parser(document.original.inventory)
        self.distribution, self.preset_name = "head", "best"
        self._preset = self.settings = preset("best")
        state = document.project.recall("workspace", {})
        if state:
            self._restore(state, document.project.notices)
        self._share()
        self.opened.emit()
        self.settings_changed.emit()
        self.view_changed.emit()
        self._show(document.row(state.get("dialogue", "")) or 0)

    def put_away(self) -> None:
        """Close the corpus and leave the window empty."""
        self._release()
        self.opened.emit()
        self.view_changed.emit()
        self._show(0)

    def close(self) -> None:
        self._release()
        for worker in self._workers():
            worker.close()

    @property
    def busy(self) -> bool:
        """Whether any answer is still to come."""
        return self.live.busy or self.totals.busy or any(w.busy() for w in self._workers())

    @property
    def writing(self) -> bool:
        """Whether closing now would cut short an export, a download or a training run."""
        channels = (*self.transfers.channels, *self.long_jobs.channels)
        return any(channel.startswith(_LASTING) for channel in channels)

    @property
    def inventory(self) -> Inventory:
        return self.parser.inventory

    # The dialogue on screen

    def go(self, dialogue_id: str, *refs: Ref) -> None:
        """Show a dialogue, and select and reveal things in it."""
        row = self.document.row(dialogue_id) if self.document else None
        if row is None:
            self.said.emit(f"{dialogue_id} has since been split, merged or removed.")
            return
        if not (self.dialogue and self.dialogue.id == dialogue_id):
            self._show(row)
        if refs:
            self.select(*refs)
            self.revealed.emit(refs[0])

    def select(self, *refs: Ref) -> None:
        if refs != self.selection:
            self.selection = refs
            self.selected.emit()

    def edit(self, title: str, after: Dialogue) -> None:
        """Change the dialogue on screen, as one undo step."""
        if self.document and self.dialogue:
            self.document.replace(title, [self.dialogue], [after])

    def set_shown(self, ids: frozenset[str] | None) -> None:
        self.shown = ids
        self.filtered.emit()

    # How it is parsed and drawn

    @property
    def hand_tuned(self) -> bool:
        """Whether a setting was moved from its preset, with this corpus's scores in view."""
        return replace(self.settings, decoder=self._preset.decoder) != self._preset

    def note_tuning(self) -> None:
        """Keep hand-tuned settings in-sample here, once they leave as a preset or in an export."""
        if self.document and self.hand_tuned:
            note_tuning(self.settings, self.document.original.dialogues)

    def set_settings(self, settings: Settings) -> None:
        if settings != self.settings:
            self.settings = settings
            self.settings_changed.emit()

    def load_preset(self, name: str, decoder: str | None = None) -> None:
        self._preset = self.settings = preset(name, self.distribution, decoder)
        self.preset_name = name
        self.settings_changed.emit()

    def set_distribution(self, distribution: Distribution) -> None:
        """An unchanged preset follows, with its values for the new distribution."""
        if distribution != self.distribution:
            self.distribution = distribution
            if self.hand_tuned or self.preset_name not in preset_names():
                self.settings_changed.emit()
            else:
                self.load_preset(self.preset_name, self.settings.decoder)

    def set_model(self, model: str) -> None:
        self._set_parser(Parser(self.inventory, model))

    def set_inventory(self, inventory: Inventory) -> None:
        """Follow a change of the project's inventory."""
        self._set_parser(Parser(inventory, self.parser.model_name))

    def set_view(self, **changes: Any) -> None:
        """Set any of `options`, `counting`, `blind`, `focus`, `predict_cdus` and `comparison`."""
        for name, value in changes.items():
            setattr(self, name, value)
        self.view_changed.emit()

    def _set_parser(self, parser: Parser) -> None:
        self.parser = parser
        self._share()
        self.settings_changed.emit()

    def _share(self) -> None:
        if self.document:
            corpus = replace(self.document.original, inventory=self.inventory)
            self.background.study(corpus, self.parser.model_name)
            self.long_jobs.study(corpus, self.parser.model_name)

    def _workers(self) -> Sequence[Worker]:
        return self.worker, self.transfers, self.background, self.long_jobs, self.live.worker

    def _show(self, row: int) -> None:
        dialogues = self.document.dialogues if self.document else []
        before = self.dialogue
        self.dialogue = dialogues[min(row, len(dialogues) - 1)] if dialogues else None
        if before and self.dialogue and before.id == self.dialogue.id:
            kept = tuple(ref for ref in self.selection if _exists(ref, self.dialogue))
            lost, self.selection = kept != self.selection, kept
        else:
            lost, self.selection = bool(self.selection), ()
            self.moved.emit()
        self.edited.emit()
        if lost:
            self.selected.emit()

    def _follow(self, start: int, removed: int, added: int) -> None:
        """Show the dialogue that changed, so that no undo happens out of sight."""
        self.rows_replaced.emit(start, removed, added)
        self._show(start)
        if self.document and not self.document.has_cdus:
            self.set_distribution("head")

    def _release(self) -> None:
        for worker in (self.background, self.live.worker):
            worker.cancel()
        for channel in ("find", "mismatch", "model", "complete"):
            self.worker.cancel(channel)
        for channel in self.long_jobs.channels:
            if not channel.startswith(_LASTING):
                self.long_jobs.cancel(channel)
        self._remember_soon.stop()
        self._remember()
        self.undo_stack.clear()
        if self.document:
            self.document.project.close()
        self.document = self.dialogue = None

    def _remember(self) -> None:
        if not self.document:
            return
        state = {
            "dialogue": self.dialogue.id if self.dialogue else "",
            "model": self.parser.model_name,
            "distribution": self.distribution,
            "preset": self.preset_name,
            "settings": self.settings.as_data() if self.hand_tuned else None,
            "decoder": self.settings.decoder,
            "counting": self.counting,
            "blind": self.blind,
        }
        # A failure that threatens annotation is reported at the next edit.
        with suppress(DiscvizError):
            self.document.project.remember("workspace", state)
            self.document.project.sync()

    def _restore(self, state: dict[str, Any], notices: list[str]) -> None:
        if state["model"] in SHIPPED or os.path.exists(state["model"]):  # noqa: PTH110
            self.parser = Parser(self.inventory, state["model"])
        else:
            notices.append(f"The model {state['model']} is gone; the default one is used.")
        self.distribution, self.counting = state["distribution"], state["counting"]
        # Only the annotator ends blind mode: what has been seen cannot be unseen.
        self.blind |= state["blind"]
        try:
            self._preset = preset(state["preset"], self.distribution, state["decoder"])
            self.preset_name = state["preset"]
        except DiscvizError as error:
            self._preset = preset("best", self.distribution, state["decoder"])
            notices.append(f"The preset is best again: {error}.")
        changed = state["settings"]
        self.settings = Settings.from_data(changed) if changed else self._preset


def _exists(ref: Ref, dialogue: Dialogue) -> bool:
    if ref.link:
        return max(ref.link.source, ref.link.target) < len(dialogue.edus)
    return ref.kind == "predicted_cdu" or any(
        ref.id in ids for ids in (dialogue.position, dialogue.cdu_by_id, dialogue.relation_by_id)
    )
