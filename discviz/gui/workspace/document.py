"""The open project, with undo, and the dialogues of the layer that is being edited."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from discviz.base.errors import DiscvizError
from discviz.base.process import lasting_objects
from discviz.base.progress import Progress, silent
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.edits.labels import under
from discviz.discourse.labels import Inventory
from discviz.discourse.layers import Layer
from discviz.project import Project, Revision, open_project
from discviz.project.following import Swap


def read_project(
    source: Path | Corpus,
    layer: str | None,
    progress: Progress = silent,
    fields: Mapping[str, str] | None = None,
) -> Project:
    """Any thread may call."""
    with lasting_objects():
        project = open_project(source, layer, progress, fields)
        for revision in project.revisions.values():
            revision.opened.build_indexes()
        return project


class _Swap(NamedTuple):
    row: int
    before: tuple[Dialogue, ...]
    after: tuple[Dialogue, ...]


class Step(QUndoCommand):
    """An entry of the undo history."""

    def __init__(self, title: str, redo: Callable[[], None], undo: Callable[[], None]) -> None:
        super().__init__(title)
        self._redo, self._undo = redo, undo

    def redo(self) -> None:
        self._redo()

    def undo(self) -> None:
        self._undo()


class Document(QObject):
    """Every change is stored as it is made. GUI thread only."""

    replaced = Signal(int, int, int)
    """The first row, how many dialogues left, and how many took their place."""
    reloaded = Signal(str)
    """The layers, their inventory or the choice of the edited one changed; with its former name."""
    stored = Signal(str)
    """After each attempt to store: empty, or why it failed."""

    def __init__(self, project: Project, undo_stack: QUndoStack) -> None:
        super().__init__()
        self.project = project
        self.worked_on: set[str] = set()
        """The layers that the undo history knows of."""
        self._undo_stack = undo_stack
        self._list_dialogues()

    @property
    def revision(self) -> Revision:
        return self.project.revisions[self.project.edited]

    @property
    def layers(self) -> dict[str, Layer]:
        return {name: revision.layer for name, revision in self.project.revisions.items()}

    @property
    def original(self) -> Corpus:
        """The edited layer as it was opened."""
        return self.revision.layer.opened

    @property
    def touched(self) -> Mapping[str, Dialogue]:
        """The dialogues that are in progress or reviewed, by id."""
        return self.revision.touched

    @property
    def has_cdus(self) -> bool:
        """In any layer, since the distribution applies to them all."""
        return self._with_cdus > 0 or self._others_have_cdus

    @property
    def person(self) -> str:
        return self.revision.person(self.project.memory)

    def corrected(self) -> Corpus:
        return replace(self.original, dialogues=tuple(self.dialogues), person=self.person)

    def row(self, dialogue_id: str) -> int | None:
        return self._rows.get(dialogue_id)

    def state(self, dialogue_id: str) -> str:
        touched = self.touched.get(dialogue_id)
        return self.revision.state(touched) if touched else "untouched"

    def replace(self, title: str, before: Sequence[Dialogue], after: Sequence[Dialogue]) -> None:
        """One undo step: `after` takes the place of the neighbours `before`, or is appended."""
        if tuple(before) != tuple(after):
            row = self._rows[before[0].id] if before else len(self.dialogues)
            self._push(title, [_Swap(row, tuple(before), tuple(after))])

    def replace_each(self, title: str, dialogues: Sequence[Dialogue]) -> None:
        """One undo step: each takes the place of the dialogue with its id. The last is shown."""
        rows = ((self._rows[dialogue.id], dialogue) for dialogue in dialogues)
        self._push(title, [_Swap(row, (self.dialogues[row],), (new,)) for row, new in rows])

    def swap(self, title: str, swaps: Sequence[Swap]) -> None:
        """One undo step over any layers. Of the edited one, the last swap alone may move rows."""
        edited = self.project.edited
        own = [_Swap(self._rows[it.before[0].id], *it[1:]) for it in swaps if it.layer == edited]
        if own:
            self._push(title, own, [each for each in swaps if each.layer != edited])

    def set_inventory(self, inventory: Inventory) -> None:
        """One undo step. Links that it merges under one label are told apart again by undo."""
        project, earlier = self.project, self.project.inventory
        edits = {name: layer.corrections for name, layer in self.layers.items()}

        def undo() -> None:
            with project.batch():
                # A layer may have been removed or renewed since, which is no undo step.
                present = {name: {d.id: d for d in it} for name, it in project.revisions.items()}
                project.set_inventory(earlier)
                for name in edits.keys() & present.keys():
                    now = {dialogue.id: dialogue for dialogue in project.revisions[name]}
                    for old in edits[name]:
                        if present[name].get(old.id) == under(inventory, old):
                            project.replace(name, [now[old.id]], [old])

        self.push_change("labels", partial(project.set_inventory, inventory), undo)

    def push_change(
        self, title: str, redo: Callable[[], object], undo: Callable[[], object]
    ) -> None:
        """As `change`, in one undo step."""
        self._undo_stack.push(Step(title, partial(self.change, redo), partial(self.change, undo)))

    def change(self, change: Callable[[], object]) -> None:
        """Make a change to the project's layers, and tell the window."""
        edited = self.project.edited
        failure = self._attempt(change)
        self._list_dialogues()
        self.reloaded.emit(edited)
        self.stored.emit(failure)

    def edit_layer(self, name: str) -> None:
        if name != self.project.edited:
            self.change(partial(self.project.set_edited, name))

    def flush(self) -> bool:
        """Store what an earlier failure left in memory, and say whether all is stored."""
        self.stored.emit(failure := self._attempt(self.project.flush))
        return not failure

    @staticmethod
    def _attempt(store: Callable[[], object]) -> str:
        """A change that cannot be stored still stands in memory."""
        try:
            store()
        except DiscvizError as error:
            return str(error)
        return ""

    def _push(self, title: str, swaps: list[_Swap], others: Sequence[Swap] = ()) -> None:
        back = [_Swap(row, after, before) for row, before, after in swaps]
        apply = partial(self._apply, self.project.edited)
        undone = [Swap(layer, after, before) for layer, before, after in reversed(others)]
        self.worked_on |= {self.project.edited, *(each.layer for each in others)}
        self._undo_stack.push(
            Step(title, partial(apply, swaps, others), partial(apply, back, undone))
        )

    def _apply(self, layer: str, swaps: list[_Swap], others: Sequence[Swap]) -> None:
        # No undo happens out of sight.
        self.edit_layer(layer)

        def swap_all() -> None:
            with self.project.batch():
                for other in others:
                    self.project.replace(*other)
                for row, before, after in swaps:
                    displaced = next((d.id for d in self.dialogues[row : row + 1]), None)
                    self.project.replace(layer, before, after, displaced)
                    self.dialogues[row : row + len(before)] = after
                    self._with_cdus += _count_cdus(after) - _count_cdus(before)

        failure = self._attempt(swap_all)
        row, before, after = swaps[-1]
        if [d.id for d in before] != [d.id for d in after]:
            self._number_rows()
        if swaps[1:]:
            self.reloaded.emit(layer)
        self.replaced.emit(row, len(before), len(after))
        self.stored.emit(failure)

    def _list_dialogues(self) -> None:
        self.dialogues = list(self.revision)
        self._with_cdus = _count_cdus(self.dialogues)
        others = (it for it in self.project.revisions.values() if it is not self.revision)
        self._others_have_cdus = any(dialogue.cdus for other in others for dialogue in other)
        self._number_rows()

    def _number_rows(self) -> None:
        self._rows = {dialogue.id: row for row, dialogue in enumerate(self.dialogues)}


def _count_cdus(dialogues: Sequence[Dialogue]) -> int:
    return sum(len(dialogue.cdus) for dialogue in dialogues)
