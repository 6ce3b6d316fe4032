"""The open project, and the dialogues of the layer that is being edited."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal

from discviz.base.errors import DiscvizError
from discviz.base.process import lasting_objects
from discviz.base.progress import Progress, silent
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.layers import Layer
from discviz.gui.jobs.job import Job, Jobs
from discviz.project.changes import state_of
from discviz.project.codec import changed_keys
from discviz.project.exporting import corpus_of
from discviz.project.history import Entry
from discviz.project.opening import open_project
from discviz.project.project import Prepared, Project
from discviz.project.state import Edit, State

T = TypeVar("T")


def read_project(
    source: Path | Corpus,
    layer: str | None,
    progress: Progress = silent,
    fields: Mapping[str, str] | None = None,
    before_new: Callable[[Corpus], None] | None = None,
) -> Project:
    """Open a project, and build the indexes that the window would wait for. Any thread may call."""
    with lasting_objects():
        project = open_project(source, layer, progress, fields, before_new)
        for each in project.layers.values():
            each.opened.build_indexes()
        _ = project.state.text.opened
        return project


class Document(QObject):
    """Stores each edit, and tells the window what that has changed. GUI thread only."""

    replaced = Signal(int, int, int)
    """The first row, how many dialogues left, and how many took their place."""
    reloaded = Signal(str)
    """The layers, their labels or which one is edited changed. Gives the one edited before."""
    recorded = Signal(object)
    """The history has changed. Gives the annotation that was just lost with some words, if any."""
    stored = Signal(str)
    """After each attempt to store: empty, or why it failed."""

    def __init__(self, project: Project, jobs: Jobs) -> None:
        super().__init__()
        self.project, self._jobs = project, jobs
        self.worked_on: set[str] = set()
        """The layers that have been edited since it was opened."""
        self._deferred: list[Callable[[], None]] | None = None
        self._list_dialogues()

    @property
    def layers(self) -> Mapping[str, Layer]:
        return self.project.layers

    @property
    def layer(self) -> Layer:
        """The edited layer."""
        return self.layers[self.project.edited]

    @property
    def original(self) -> Corpus:
        """The edited layer as it was opened."""
        return self.layer.opened

    @property
    def has_cdus(self) -> bool:
        """Whether any layer has CDUs, since the distribution applies to them all."""
        return self._with_cdus > 0 or self._others_have_cdus

    def corrected(self) -> Corpus:
        return corpus_of(self.project.state, self.project.edited, self.project.person)

    def row(self, dialogue_id: str) -> int | None:
        return self._rows.get(dialogue_id)

    def state(self, dialogue_id: str) -> str:
        touched = self.touched.get(dialogue_id)
        return state_of(self.layer, touched) if touched else "untouched"

    def edit(self, make: Callable[..., Edit], *arguments: Any) -> Edit:
        """Commit `make(state, edited layer, *arguments)`."""
        self.commit(edit := make(self.project.state, self.project.edited, *arguments))
        return edit

    def commit(self, edit: Edit | Prepared, edited: str = "") -> None:
        self.change(
            partial(self.project.commit, edit, edited=edited),
            edit.edit if isinstance(edit, Prepared) else edit,
        )

    def edit_in_background(
        self,
        work: Callable[[State, Progress], T],
        done: Callable[[T], object],
        title: str = "",
        **options: Any,
    ) -> Job:
        """Work out a slow edit in a job, which starts again if the user edits meanwhile."""

        def start() -> Job:
            state = self.project.state
            return self._jobs.on_thread(job, lambda progress: (state, work(state, progress)))

        def arrive(found: tuple[State, T]) -> None:
            if self._deferred is not None:
                self._deferred.append(partial(arrive, found))
            elif found[0] is self.project.state:
                done(found[1])
            else:
                start()

        job = Job(arrive, title=title, **options)
        return start()

    @contextmanager
    def deferring_slow_edits(self) -> Iterator[None]:
        """Keep the state as it is: edits from `edit_in_background` wait until the end."""
        deferred: list[Callable[[], None]] = []
        self._deferred = deferred
        try:
            yield
        finally:
            self._deferred = None
            for arrive in deferred:
                arrive()

    def undo(self) -> None:
        self._reverse(self.project.history.done, self.project.undo)

    def redo(self) -> None:
        self._reverse(self.project.history.undone, self.project.redo)

    def _reverse(self, entries: Sequence[Entry], reverse: Callable[[], object]) -> None:
        if entries:
            step = entries[-1].step
            self.change(reverse, Edit(step.title, self.project.state, step.layer, step.dialogue))

    def edit_layer(self, name: str) -> None:
        if name != self.project.edited:
            self.change(partial(self.project.set_edited, name))

    def change(self, change: Callable[[], object], edit: Edit | None = None) -> None:
        """Make any change to the project, and tell the window."""
        project = self.project
        before, edited, last = project.state, project.edited, project.history.steps[-1]
        failure = self._failure_of(change)
        if edit and edit.layer:
            self.worked_on |= {n for n, it in self.layers.items() if it is not before.layers.get(n)}
        if not (edit and edit.layer == edited == project.edited and self._announce_rows(before)):
            self._list_dialogues()
            self.reloaded.emit(edited)
            if edit and (row := self.row(edit.dialogue)) is not None:
                self.replaced.emit(row, 1, 1)
        if project.history.steps[-1] is not last:
            self.recorded.emit(edit.losses if edit else ())
        self.stored.emit(failure)

    def _announce_rows(self, before: State) -> bool:
        """If only one run of dialogues has changed, announce those rows alone. Else give False."""
        state, new = self.project.state, self.layer
        old = before.layers[new.name]
        if state is before:
            return True
        if old.opened is not new.opened or state.conflicts is not before.conflicts:
            return False
        if old.order == new.order:
            ids = changed_keys(old.corrected_by_id, new.corrected_by_id)
            if len(ids) != 1:
                return False
            start, removed, added = self._rows[ids[0]], [old[ids[0]]], [new[ids[0]]]
        else:
            start, removed, added = _differing_run(self.dialogues, new.dialogues)
        self.dialogues[start : start + len(removed)] = added
        self._with_cdus += _count_cdus(added) - _count_cdus(removed)
        for dialogue in removed:
            self.touched.pop(dialogue.id, None)
        self.touched |= self._touched_among(added)
        if old.order != new.order:
            self._number_rows()
        self.replaced.emit(start, len(removed), len(added))
        return True

    def flush(self) -> bool:
        """Store what an earlier failure left in memory, and say whether all is stored."""
        self.stored.emit(failure := self._failure_of(self.project.flush))
        return not failure

    @staticmethod
    def _failure_of(store: Callable[[], object]) -> str:
        """The error's message, if any. A change that cannot be stored still stands in memory."""
        try:
            store()
        except DiscvizError as error:
            return str(error)
        return ""

    def _touched_among(self, dialogues: Sequence[Dialogue]) -> dict[str, Dialogue]:
        corrected = self.layer.corrected_by_id
        return {each.id: each for each in dialogues if each.reviewed or each.id in corrected}

    def _list_dialogues(self) -> None:
        self.dialogues = list(self.layer.dialogues)
        self.touched = self._touched_among(self.dialogues)
        """The dialogues that are in progress or reviewed, by id."""
        self._with_cdus = _count_cdus(self.dialogues)
        others = (layer for layer in self.layers.values() if layer is not self.layer)
        self._others_have_cdus = any(each.cdus for other in others for each in other.dialogues)
        self._number_rows()

    def _number_rows(self) -> None:
        self._rows = {dialogue.id: row for row, dialogue in enumerate(self.dialogues)}


def _differing_run(
    old: Sequence[Dialogue], new: Sequence[Dialogue]
) -> tuple[int, list[Dialogue], list[Dialogue]]:
    """Where two lists first differ, and what each has from there to its last difference."""
    most = min(len(old), len(new))
    start = next((row for row in range(most) if old[row] is not new[row]), most)
    end = next((n for n in range(most - start) if old[-1 - n] is not new[-1 - n]), most - start)
    return start, list(old[start : len(old) - end]), list(new[start : len(new) - end])


def _count_cdus(dialogues: Sequence[Dialogue]) -> int:
    return sum(len(dialogue.cdus) for dialogue in dialogues)
