"""Taking changed or further files into the open project."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QApplication

from discviz.base.errors import DiscvizError, logged
from discviz.base.progress import Progress
from discviz.base.words import some
from discviz.formats.account import CHAT_FORMATS
from discviz.formats.cutting import UNCUT
from discviz.formats.options import DIALOGUES_BY
from discviz.gui.common import choose
from discviz.gui.common.actions import Action
from discviz.gui.files.opening import choose_corpus, readable
from discviz.gui.files.preview import Preview, or_preview
from discviz.gui.files.preview_dialog import PreviewDialog
from discviz.gui.jobs.job import Job
from discviz.gui.window import MainWindow
from discviz.gui.workspace.document import Document
from discviz.project.file.connection import real
from discviz.project.project import Prepared, Project
from discviz.project.sources import refreshing
from discviz.project.sources.updating import Update
from discviz.project.state import State
from discviz.project.summary import STAMPS
from discviz.workbench.importing import notes_on


def _prepared_update(
    project: Project, path: Path, state: State, progress: Progress
) -> tuple[Update, Prepared]:
    update = refreshing.from_changed_files(state, path, refreshing.recipient_of(project), progress)
    edit = refreshing.edit_of(state, update, f"update from {path.name}")
    return update, project.prepare(edit, state)


class Updating(QObject):
    """Runs updates as jobs. If the user edits meanwhile, the job starts again."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window, self._space = window, window.workspace
        self._job = Job()
        self._space.opened.connect(self._show_waiting)
        window.files.recheck.connect(self.check_files)
        window.installEventFilter(self)

    @property
    def _document(self) -> Document:
        assert self._space.document
        return self._space.document

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Check the files on activation, since they change while the user is in another program."""
        if event.type() == QEvent.Type.WindowActivate:
            self.check_files()
        return False

    def check_files(self) -> None:
        document = self._space.document
        if not document or self._job.running:
            return
        project = document.project
        stamps, waiting = project.recall(STAMPS, {}), list(project.waiting_updates)

        def work(state: State, progress: Progress) -> tuple[Path, Update, Prepared] | None:
            for path in refreshing.changed_paths(state, stamps):
                with logged(DiscvizError):
                    if path not in waiting:
                        return path, *_prepared_update(project, path, state, progress)
            return None

        def done(found: tuple[Path, Update, Prepared] | None) -> None:
            if found:
                self._apply_unasked(*found)

        self._job = document.edit_in_background(work, done)

    def _apply_unasked(self, path: Path, update: Update, edit: Prepared) -> None:
        """Apply an update that the user has not asked for, unless it touches what they edited."""
        if QApplication.activeModalWidget():
            # An open dialog relies on the present text. Closing it activates the window, which
            # checks the files again.
            return
        document = self._document
        if not refreshing.hold_back(document.project, path, update, document.worked_on):
            layers = refreshing.altered_layers(edit.before, update.state)
            self._commit(update, edit)
            if layers:
                self._window.say(f"Read again from its files: {some([it.name for it in layers])}.")
                gold = document.layers[self._space.lineup.reference].opened
                added = [layer for layer in layers if layer.opened.path != update.state.source]
                self._window.banners.post("added", " ".join(notes_on(added, gold)))
        self._show_waiting()
        self.check_files()

    def _commit(self, update: Update, edit: Prepared) -> None:
        document = self._document
        document.change(partial(refreshing.commit_update, document.project, edit, update.stamps))

    def _show_waiting(self) -> None:
        waiting = self._document.project.waiting_updates if self._space.document else {}
        path = next(iter(waiting), None)
        buttons = {"Update": partial(self.update, path)}
        self._window.banners.post("update", waiting[path] if path else "", buttons)

    def update(self, path: Path | None = None) -> None:
        """Update from the files that some layers follow; by default, from the source."""
        source = self._document.project.state.source
        if path and path != source:
            work = partial(_prepared_update, self._document.project, path)
            self._job.cancel()
            self._job = self._document.edit_in_background(
                work, lambda found: self._apply(*found), "Updating"
            )
        elif source:
            self.take([source], add=False)

    def take(
        self, paths: Sequence[Path], *, add: bool, fields: Mapping[str, str] | None = None
    ) -> None:
        project = self._document.project
        recipient = refreshing.recipient_of(project)

        def work(state: State, progress: Progress) -> tuple[Update, Prepared] | Preview:
            read = partial(refreshing.from_paths, state, paths, recipient, add=add, fields=fields)
            found = or_preview(read, progress)
            if isinstance(found, Preview):
                return found
            return found[0], project.prepare(found[1], state)

        def done(found: tuple[Update, Prepared] | Preview) -> None:
            if isinstance(found, Preview):
                self._preview(paths, add=add, first=found)
            else:
                self._apply(*found)

        if project.path in map(real, paths):
            raise DiscvizError(f"{project.path}: is the project itself; choose its corpus")
        if paths and add:
            self._document.edit_in_background(work, done, "Adding")
        elif paths:
            # A new update cancels an earlier one. Adding files is never cancelled.
            self._job.cancel()
            self._job = self._document.edit_in_background(work, done, "Updating")

    def read_otherwise(self) -> None:
        if source := self._document.project.state.source:
            self._preview([source], add=False)

    def _preview(self, paths: Sequence[Path], *, add: bool, first: Preview | None = None) -> None:
        """Show how a chat would be read, starting from the project's own fields and cut."""
        chosen = {DIALOGUES_BY: UNCUT, **self._document.original.fields}
        again = partial(self.take, paths, add=add)
        PreviewDialog(self._window, paths[0], chosen, lambda it: again(fields=it)).start(first)

    def _apply(self, update: Update, edit: Prepared) -> None:
        self._commit(update, edit)
        self._show_waiting()
        self._window.banners.post("updated", " ".join([str(update), *update.problems[:3]]))
        if update.conflicts:
            self._window.show_dock("conflicts")

    def choose(self, *, add: bool, folder: bool) -> None:
        window, title = self._window, "Add to the project" if add else "Choose the new version"
        if add and not folder:
            paths = choose.several(window, title, readable())
        else:
            path = choose_corpus(window, title, folder=folder)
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
            "file.add_folder",
            "Add a fo&lder…",
            partial(updating.choose, add=True, folder=True),
            menu="File",
        ),
        act(
            "file.update",
            "From its &own files",
            lambda: updating.update(),
            keys=["Ctrl+U"],
            tip="Read the corpus again, and carry every layer over to it",
            enabled=lambda: space.document and space.document.project.state.source,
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
            "Read it another &way…",
            updating.read_otherwise,
            tip="Choose again how the chat is cut, its encoding, or which field is which",
            enabled=lambda: space.document and space.document.original.format in CHAT_FORMATS,
        ),
    )
