"""Turning chosen or dropped files into layers, one after another, with the questions they raise."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QCheckBox, QMessageBox

from discviz.base.errors import logged
from discviz.base.progress import Progress
from discviz.base.words import counted
from discviz.discourse.labels import spelling_key
from discviz.discourse.layers import Layer
from discviz.formats.foreign_labels import labels_of
from discviz.formats.parsers.numbering import Numbering
from discviz.gui.common import preferences
from discviz.gui.common.widgets import message_box
from discviz.gui.lanes.label_dialog import LabelDialog
from discviz.gui.window import MainWindow
from discviz.project.project import Prepared
from discviz.project.sources.refreshing import commit_update
from discviz.project.state import Edit, State
from discviz.team.returned import is_returned
from discviz.workbench.importing import Added, Kind, layers_in, replaced_by

T = TypeVar("T")

_ANSWERS: dict[str, Kind] = {
    "&Predictions": "predictions",
    "An &annotation": "annotation",
    "&Open by itself": "foreign",
}


class _Request(NamedTuple):
    """A file to add, with what the user has said of it so far."""

    path: Path
    kind: Kind
    read_as: str | None = None
    """The name of its `Numbering`."""


class Adding(QObject):
    """One file is read at a time, since each is named and aligned against the layers before it."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window, self._space = window, window.workspace
        self._waiting: list[_Request] = []
        self._foreign: list[Path] = []
        self._added: list[tuple[Path, Added]] = []
        self._kind_for_all: Kind | None = None
        """What the user has said of all the files that could be of either kind."""

    def drop(self, paths: Sequence[Path]) -> None:
        document = self._space.document
        if document and document.project.is_handout:
            self._window.returned.emit(list(paths))
            return
        if not document or self._space.blind:
            self._window.files.open(paths[0])
            return
        own = [
            each.resolve()
            for each in (document.project.state.source, document.project.path)
            if each
        ]
        others = [path for path in paths if path.resolve() not in own]
        if any(is_returned(path, document.project.state) for path in others):
            self._window.returned.emit(others)
        elif others:
            self.add(others, "unsure")
        else:
            self._window.files.open(paths[0])

    def add(self, paths: Sequence[Path], kind: Kind) -> None:
        idle = not self._waiting
        self._waiting += [_Request(path, kind) for path in paths]
        if idle:
            self._foreign, self._added, self._kind_for_all = [], [], None
            self._read()

    def _read(self) -> None:
        space, (path, kind, read_as) = self._space, self._waiting[0]
        document = space.document
        assert document
        in_use = {*document.worked_on, document.project.edited, space.lineup.reference}
        again = replaced_by(path, space.layers, in_use)
        kind = "predictions" if again and kind == "unsure" else kind
        asked = self._reference, self._names(), read_as

        def work(state: State, progress: Progress) -> tuple[Added, Prepared]:
            # A layer that was edited while the file was being read is not replaced.
            others = {n: it for n, it in state.layers.items() if n not in again or it.has_edits}
            added = layers_in(path, kind, replace(state, layers=others), *asked, progress)
            return added, document.project.prepare(Edit(f"add {path.name}", added.state), state)

        def arrive(found: tuple[Added, Prepared]) -> None:
            self._arrive(path, *found)

        document.work_out(work, arrive, "Reading", failed=self._fail, cancelled=self._waiting.clear)

    @property
    def _reference(self) -> Layer:
        return self._space.layers[self._space.lineup.reference]

    @property
    def _names_key(self) -> str:
        return f"label names/{self._reference.opened.inventory.name}"

    def _names(self) -> dict[str, str]:
        """What the user has said of unknown labels, in any corpus with this inventory."""
        with logged(ValueError, TypeError):
            return dict(json.loads(preferences.recall(self._names_key, "{}")))
        return {}

    def _fail(self, message: str) -> None:
        self._window.show_error(message)
        self._go_on()

    def _arrive(self, path: Path, added: Added, edit: Prepared) -> None:
        if added.likely:
            self._ask_numbering(path, added.likely)
            return
        kind = (
            (self._kind_for_all or self._ask_kind(path)) if added.kind == "unsure" else added.kind
        )
        unmapped = set(map(spelling_key, added.unknown)) - self._names().keys()
        must_map = kind == "predictions" and bool(unmapped)
        if kind is None or (must_map and not self._ask_labels(path, added)):
            self._go_on()
        elif kind == "foreign":
            self._foreign.append(path)
            self._go_on()
        elif must_map or (kind == "annotation" and added.kind == "unsure") or self._is_stale(edit):
            self._waiting[0] = self._waiting[0]._replace(kind=kind)
            self._read()
        else:
            try:
                self._put(added, edit)
                self._added.append((path, added))
            finally:
                self._go_on()

    def _ask_numbering(self, path: Path, likely: Numbering) -> None:
        text = f"{path.name} seems to have {likely.description}. How should it be read?"
        if read_as := self._ask(text, {"&That way": likely.name, "As it &stands": "written"}):
            self._waiting[0] = _Request(path, "predictions", read_as)
            self._read()
        else:
            self._go_on()

    def _ask_kind(self, path: Path) -> Kind | None:
        text = f"{path.name} has dialogues of this corpus. Is it a parser's work or a person's?"
        same = QCheckBox("The &same for the other files")
        # The box is deleted with its dialog, before it could be asked.
        ticks = [False]
        same.toggled.connect(ticks.append)
        kind = self._ask(text, _ANSWERS, same if len(self._waiting) > 1 else None)
        self._kind_for_all = kind if ticks[-1] else None
        return kind

    def _ask(self, text: str, answers: Mapping[str, T], extra: QCheckBox | None = None) -> T | None:
        """The answer whose button is clicked; None if the user cancels."""
        box = message_box(self._window, text, QMessageBox.Icon.Question)
        if extra:
            box.setCheckBox(extra)
        chosen: list[T] = []
        for title, answer in answers.items():
            button = box.addButton(title, QMessageBox.ButtonRole.AcceptRole)
            button.clicked.connect(lambda _=False, answer=answer: chosen.append(answer))
        box.addButton(QMessageBox.StandardButton.Cancel)
        box.exec()
        return chosen[0] if chosen else None

    def _ask_labels(self, path: Path, added: Added) -> bool:
        gold, names = self._reference.opened, self._names()
        labels = list(labels_of(gold).values())
        question = (
            f"{path.name} has {counted(len(added.unknown), 'unknown label')}. Choose what each "
            "stands for. The choice is remembered for other files."
        )
        dialog = LabelDialog(self._window, question, added.unknown, labels, gold.inventory)
        dialog.show_names(names)
        if agreed := bool(dialog.exec()):
            preferences.remember(self._names_key, json.dumps(names | dialog.names()))
        dialog.deleteLater()
        return agreed

    def _is_stale(self, edit: Prepared) -> bool:
        """While a question was open, changed files may have been read."""
        return bool(self._space.document and self._space.document.project.state is not edit.before)

    def _put(self, added: Added, edit: Prepared) -> None:
        space, document = self._space, self._space.document
        assert document
        document.change(partial(commit_update, document.project, edit, added.stamps))
        for layer in reversed(added.layers):
            space.set_lineup(space.lineup.judging(layer.name))

    def _go_on(self) -> None:
        del self._waiting[:1]
        if self._waiting:
            self._read()
        elif self._added:
            self._tell()
        elif self._foreign:
            self._window.files.open(self._foreign[0])

    def _tell(self) -> None:
        notes = [f"{path.name} was not added: open it by itself." for path in self._foreign]
        notes += [note for _, added in self._added for note in added.notes]
        mapped = [(path, added) for path, added in self._added if added.unknown]
        buttons = {"Map the labels…": partial(self._map_again, mapped)} if mapped else {}
        self._window.banners.post("added", " ".join(notes), buttons)

    def _map_again(self, mapped: Sequence[tuple[Path, Added]]) -> None:
        if paths := [path for path, added in mapped if self._ask_labels(path, added)]:
            self.add(paths, "predictions")
