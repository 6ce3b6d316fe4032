"""Taking changed or further files into the open project."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QEvent, QObject

from discviz.base.progress import Progress
from discviz.base.words import some
from discviz.formats.records.choice import CUT, RECORD_FORMATS, FieldsNeeded
from discviz.gui.common import choose
from discviz.gui.common.actions import Action
from discviz.gui.files.field_dialog import ask, or_question
from discviz.gui.files.opening import readable
from discviz.gui.jobs.job import Job
from discviz.gui.workspace.document import Document
from discviz.project import renewal
from discviz.project.planning import Outcome, Snapshot

if TYPE_CHECKING:
    from discviz.gui.window import MainWindow

T = TypeVar("T")


class Updating(QObject):
    """The user may go on editing while an update is worked out; it then starts again."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window, self._space = window, window.workspace
        self._job = Job()
        self._space.opened.connect(self._offer)
        window.files.reopened.connect(self.look)
        window.installEventFilter(self)

    @property
    def _document(self) -> Document:
        assert self._space.document
        return self._space.document

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Files change while the user is in another program."""
        if event.type() == QEvent.Type.WindowActivate:
            self.look()
        return False

    def _start(
        self,
        work: Callable[[Snapshot, Progress], T | None],
        done: Callable[[T], None],
        title: str = "",
    ) -> None:
        document = self._document
        snapshot, layers = renewal.snapshot_of(document.project), document.layers

        def arrive(outcome: T | None) -> None:
            if outcome and document.layers != layers:
                self._start(work, done, title)
            elif outcome:
                done(outcome)

        job, earlier = Job(arrive, None if title else self._window.say, title), self._job
        self._job = job
        self._space.jobs.on_thread(job, partial(work, snapshot), earlier)

    def look(self) -> None:
        document = self._space.document
        if document and not (self._job.running or document.project.waiting):
            self._start(renewal.if_changed, self._notice)

    def _notice(self, outcome: Outcome) -> None:
        """Nothing changes under the user's hands: a layer in the undo history waits to be asked."""
        document, project = self._document, self._document.project
        if outcome.conflicts or document.worked_on & outcome.altered:
            project.waiting = renewal.must_ask(project.source, outcome)
            self._offer()
            return
        document.change(partial(renewal.apply, project, outcome))
        if outcome.altered:
            self._window.say(f"Read again from its files: {some(sorted(outcome.altered))}.")

    def _offer(self) -> None:
        waiting = self._document.project.waiting if self._space.document else ""
        self._window.banners.post("update", waiting, {"Update": self.update})

    def update(self) -> None:
        if source := self._document.project.source:
            self.take([source], add=False)

    def take(
        self, paths: Sequence[Path], *, add: bool, fields: Mapping[str, str] | None = None
    ) -> None:
        file = self._document.project.path

        def work(snapshot: Snapshot, progress: Progress) -> Outcome | FieldsNeeded:
            prepare = partial(renewal.prepare, snapshot, file, paths, add=add, fields=fields)
            return or_question(prepare, progress)

        def done(outcome: Outcome | FieldsNeeded) -> None:
            if isinstance(outcome, FieldsNeeded):
                again = partial(self.take, paths, add=add)
                chosen = self._document.original.fields
                ask(self._window, outcome, chosen, lambda choice: again(fields=choice))
            else:
                self._apply("add files" if add else "update", outcome)

        if paths:
            self._start(work, done, "Adding" if add else "Updating")

    def choose_fields(self) -> None:
        """A choice that names no text fits no file, and so raises the question."""
        if source := self._document.project.source:
            self.take([source], add=False, fields={CUT: "no"})

    def _apply(self, title: str, outcome: Outcome) -> None:
        document, project = self._document, self._document.project
        if outcome.layers:
            document.worked_on |= outcome.layers.keys()
            undo = renewal.undoing(project, outcome)
            document.push_change(title, partial(renewal.apply, project, outcome), undo)
        self._offer()
        self._window.banners.post("updated", " ".join([str(outcome), *outcome.problems[:3]]))
        if outcome.conflicts:
            self._window.show_dock("conflicts")

    def choose(self, *, add: bool, folder: bool) -> None:
        window, title = self._window, "Add to the project" if add else "Choose the new version"
        if add and not folder:
            paths = choose.several(window, title, readable())
        else:
            path = (
                choose.folder(window, title)
                if folder
                else choose.existing(window, title, readable())
            )
            paths = [path] if path else []
        self.take(paths, add=add)


def install(window: MainWindow) -> None:
    updating, space = Updating(window), window.workspace
    act = partial(Action, menu="File/Update the pro&ject", enabled=lambda: space.document)
    window.commands.add(
        act(
            "file.add",
            "A&dd files…",
            partial(updating.choose, add=True, folder=False),
            menu="File",
            tip="Add their dialogues to this project",
        ),
        act(
            "file.update",
            "From its &own files",
            updating.update,
            keys=["Ctrl+U"],
            tip="Read the corpus again, and carry every layer over to it",
            enabled=lambda: space.document and space.document.project.source,
        ),
        act(
            "file.update_file",
            "From another &file…",
            partial(updating.choose, add=False, folder=False),
        ),
        act(
            "file.update_folder",
            "From another fol&der…",
            partial(updating.choose, add=False, folder=True),
        ),
        act(
            "file.fields",
            "With other fie&lds…",
            updating.choose_fields,
            tip="Choose again which fields of the table or JSON are the dialogue, speaker and text",
            enabled=lambda: space.document and space.document.original.format in RECORD_FORMATS,
        ),
        act("file.add_folder", "&Add a folder…", partial(updating.choose, add=True, folder=True)),
    )
