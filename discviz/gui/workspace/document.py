"""The open project's dialogues in order, with undo. Every change is stored as it is made."""

import gc
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from discviz import project as projects
from discviz.base.errors import Cancelled, DiscvizError
from discviz.base.progress import Progress, silent, stopped
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue
from discviz.project import Project


@dataclass(frozen=True)
class Opened:
    """A project, with all that takes time to work out from it."""

    project: Project
    dialogues: tuple[Dialogue, ...]
    touched: dict[str, Dialogue]


def open_project(source: Path | Corpus, layer: str | None, progress: Progress = silent) -> Opened:
    """Open a project file, or a corpus with the work stored for it. Any thread may call."""
    # A corpus lives long and holds no cycles, and each collection over it would stall the window.
    gc.disable()
    try:
        return _open(source, layer, progress)
    finally:
        gc.freeze()
        gc.enable()


def _open(source: Path | Corpus, layer: str | None, progress: Progress) -> Opened:
    project = projects.open_project(source, layer, progress)
    revision = project.revisions[project.edited]
    opened = Opened(project, tuple(revision), dict(revision.touched))
    if stopped(progress):
        # The request that took this one's place may want the same project.
        project.close()
        raise Cancelled
    return opened


class Document(QObject):
    """GUI thread only."""

    replaced = Signal(int, int, int)
    """The first row, how many dialogues left, and how many took their place."""
    stored = Signal(str)
    """After each attempt to store: empty, or why it failed."""

    def __init__(self, opened: Opened, undo_stack: QUndoStack) -> None:
        super().__init__()
        self.project = opened.project
        self.revision = self.project.revisions[self.project.edited]
        self.dialogues = list(opened.dialogues)
        self.touched = dict(opened.touched)
        """The dialogues that are in progress or reviewed, by id."""
        self._undo_stack = undo_stack
        self._with_cdus = sum(bool(dialogue.cdus) for dialogue in self.dialogues)
        self._number_rows()

    @property
    def original(self) -> Corpus:
        """The corpus as it was opened: the reference for scores."""
        return self.revision.opened

    @property
    def has_cdus(self) -> bool:
        return self._with_cdus > 0

    def corrected(self) -> Corpus:
        return replace(self.original, dialogues=tuple(self.dialogues))

    def row(self, dialogue_id: str) -> int | None:
        return self._rows.get(dialogue_id)

    def state(self, dialogue_id: str) -> str:
        touched = self.touched.get(dialogue_id)
        return self.revision.state(touched) if touched else "untouched"

    def replace(self, title: str, before: Sequence[Dialogue], after: Sequence[Dialogue]) -> None:
        """One undo step: `after` takes the place of the neighbours `before`, or is appended."""
        if tuple(before) != tuple(after):
            row = self._rows[before[0].id] if before else len(self.dialogues)
            self._undo_stack.push(_Replace(title, self, row, tuple(before), tuple(after)))

    def flush(self) -> bool:
        """Store what an earlier failure left in memory, and say whether all is stored."""
        try:
            self.project.flush()
        except DiscvizError as error:
            self.stored.emit(str(error))
            return False
        self.stored.emit("")
        return True

    def apply(self, start: int, before: tuple[Dialogue, ...], after: tuple[Dialogue, ...]) -> None:
        """Make a change at a row without an undo step; for the undo commands themselves."""
        failure, displaced = "", self.dialogues[start : start + 1]
        try:
            ahead_of = displaced[0].id if displaced else None
            self.project.replace(self.revision.name, before, after, ahead_of)
        except DiscvizError as error:
            failure = str(error)
        self.dialogues[start : start + len(before)] = after
        self._with_cdus += sum(bool(d.cdus) for d in after) - sum(bool(d.cdus) for d in before)
        if [d.id for d in before] != [d.id for d in after]:
            self._number_rows()
        for dialogue in before:
            self.touched.pop(dialogue.id, None)
        self.touched.update({d.id: d for d in after if self.revision.state(d) != "untouched"})
        self.replaced.emit(start, len(before), len(after))
        self.stored.emit(failure)

    def _number_rows(self) -> None:
        self._rows = {dialogue.id: row for row, dialogue in enumerate(self.dialogues)}


class _Replace(QUndoCommand):
    def __init__(
        self,
        title: str,
        document: Document,
        row: int,
        before: tuple[Dialogue, ...],
        after: tuple[Dialogue, ...],
    ) -> None:
        super().__init__(title)
        self._document, self._row, self._before, self._after = document, row, before, after

    def redo(self) -> None:
        self._document.apply(self._row, self._before, self._after)

    def undo(self) -> None:
        self._document.apply(self._row, self._after, self._before)
