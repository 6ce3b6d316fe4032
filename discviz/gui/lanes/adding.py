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
from discviz.workbench.importing import Added, FileKind, imported_layers, replaced_by

T = TypeVar("T")

_ANSWERS: dict[str, FileKind] = {
    "&Predictions": "predictions",
    "An &annotation": "annotation",
    "&Open by itself": "foreign",
}


class _Request(NamedTuple):
    """A file to add, with what the user has said of it so far."""

    path: Path
    kind: FileKind
    read_as: str | None = None
    """The name of its `Numbering`."""


class Adding(QObject):
    """Reads one file at a time, since each is named and aligned against the layers before it."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window, self._space = window, window.workspace
        self._waiting: list[_Request] = []
        self._unrelated: list[Path] = []
        """The files that are no layer of this corpus, and can only be opened by themselves."""
        self._added: list[tuple[Path, Added]] = []
        self._kind_for_all: FileKind | None = None
        """What the user has said of all the files that could be of either kind."""

    def drop(self, paths: Sequence[Path]) -> None:
        document = self._space.document
        if document and document.project.is_handout:
            self._window.returned.emit(list(paths))
            return
        if not document or self._space.blind:
            self._window.files.open(paths[0])
            return
        project = document.project
        own = [each.resolve() for each in (project.state.source, project.path) if each]
        others = [path for path in paths if path.resolve() not in own]
        if any(is_returned(path, project.state) for path in others):
            self._window.returned.emit(others)
        elif others:
            self.add(others, "unsure")
        else:
            self._window.files.open(paths[0])

    def add(self, paths: Sequence[Path], kind: FileKind) -> None:
        idle = not self._waiting
        self._waiting += [_Request(path, kind) for path in paths]
        if idle:
            self._unrelated, self._added, self._kind_for_all = [], [], None
            self._read()

    def _read(self) -> None:
        space, (path, kind, read_as) = self._space, self._waiting[0]
        document = space.document
        assert document
        in_use = {*document.worked_on, document.project.edited, space.lineup.reference}
        replaced = replaced_by(path, space.layers, in_use)
        kind = "predictions" if replaced and kind == "unsure" else kind
        reference, names = self._reference, self._label_map()

        def work(state: State, progress: Progress) -> tuple[Added, Prepared]:
            # A layer that was edited while the file was being read is not replaced.
            kept = {n: it for n, it in state.layers.items() if n not in replaced or it.has_edits}
            rest = replace(state, layers=kept)
            added = imported_layers(path, kind, rest, reference, names, read_as, progress)
            return added, document.project.prepare(Edit(f"add {path.name}", added.state), state)

        done = partial(self._arrive, path)
        document.edit_in_background(
            work, done, "Reading", failed=self._fail, cancelled=self._waiting.clear
        )

    @property
    def _reference(self) -> Layer:
        return self._space.layers[self._space.lineup.reference]

    @property
    def _label_map_key(self) -> str:
        return f"label names/{self._reference.opened.inventory.name}"

    def _label_map(self) -> dict[str, str]:
        """The user's labels for unknown ones, remembered for any corpus with this inventory."""
        with logged(ValueError, TypeError):
            return dict(json.loads(preferences.recall(self._label_map_key, "{}")))
        return {}

    def _fail(self, message: str) -> None:
        self._window.show_error(message)
        self._next_file()

    def _arrive(self, path: Path, result: tuple[Added, Prepared]) -> None:
        added, edit = result
        if added.likely:
            self._ask_numbering(path, added.likely)
            return
        kind = (
            (self._kind_for_all or self._ask_kind(path)) if added.kind == "unsure" else added.kind
        )
        unmapped = set(map(spelling_key, added.unknown)) - self._label_map().keys()
        must_map = kind == "predictions" and bool(unmapped)
        if kind is None or (must_map and not self._ask_labels(path, added)):
            self._next_file()
        elif kind == "foreign":
            self._unrelated.append(path)
            self._next_file()
        elif must_map or (kind == "annotation" and added.kind == "unsure") or self._is_stale(edit):
            self._waiting[0] = self._waiting[0]._replace(kind=kind)
            self._read()
        else:
            try:
                self._commit(added, edit)
                self._added.append((path, added))
            finally:
                self._next_file()

    def _ask_numbering(self, path: Path, likely: Numbering) -> None:
        text = f"{path.name} seems to have {likely.description}. How should it be read?"
        if read_as := self._ask(text, {"&That way": likely.name, "As it &stands": "written"}):
            self._waiting[0] = _Request(path, "predictions", read_as)
            self._read()
        else:
            self._next_file()

    def _ask_kind(self, path: Path) -> FileKind | None:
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
        gold, names = self._reference.opened, self._label_map()
        labels = list(labels_of(gold).values())
        question = (
            f"{path.name} has {counted(len(added.unknown), 'unknown label')}. Choose what each "
            "stands for. The choice is remembered for other files."
        )
        dialog = LabelDialog(self._window, question, added.unknown, labels, gold.inventory)
        dialog.show_names(names)
        if agreed := bool(dialog.exec()):
            preferences.remember(self._label_map_key, json.dumps(names | dialog.names()))
        dialog.deleteLater()
        return agreed

    def _is_stale(self, edit: Prepared) -> bool:
        """Whether the project has changed since the edit was made, as it may during a question."""
        return bool(self._space.document and self._space.document.project.state is not edit.before)

    def _commit(self, added: Added, edit: Prepared) -> None:
        space, document = self._space, self._space.document
        assert document
        document.change(partial(commit_update, document.project, edit, added.stamps))
        for layer in reversed(added.layers):
            space.set_lineup(space.lineup.judging(layer.name))

    def _next_file(self) -> None:
        del self._waiting[:1]
        if self._waiting:
            self._read()
        elif self._added:
            self._report()
        elif self._unrelated:
            self._window.files.open(self._unrelated[0])

    def _report(self) -> None:
        notes = [f"{path.name} was not added: open it by itself." for path in self._unrelated]
        notes += [note for _, added in self._added for note in added.notes]
        mapped = [(path, added) for path, added in self._added if added.unknown]
        buttons = {"Map the labels…": partial(self._remap_labels, mapped)} if mapped else {}
        self._window.banners.post("added", " ".join(notes), buttons)

    def _remap_labels(self, mapped: Sequence[tuple[Path, Added]]) -> None:
        if paths := [path for path, added in mapped if self._ask_labels(path, added)]:
            self.add(paths, "predictions")
