"""An open project: edits go to disk as they are made, and stay in memory if that fails."""

import getpass
import os
from collections import ChainMap
from collections.abc import Mapping
from contextlib import ExitStack, closing
from operator import call
from pathlib import Path
from typing import Any, NamedTuple

from discviz.base.errors import DiscvizError, logged
from discviz.discourse.layers import Layer
from discviz.formats.disk import refuse_overwriting_source
from discviz.project import registry
from discviz.project.codec import HEADERS, Changes, Codec, CodecCache, kind_of
from discviz.project.file.connection import FORMAT, READ_ONLY, Damaged, decoding, is_missing, real
from discviz.project.file.locked import LockedFile, Runner
from discviz.project.file.reading import Contents, Reader, refuse_if_edited
from discviz.project.file.writing import StoredRows
from discviz.project.fingerprints import fingerprint_of, hashes
from discviz.project.history import Entry, History, Step, apply_changes
from discviz.project.renaming import with_renamings
from discviz.project.signing import signed
from discviz.project.state import Edit, State, layer_called
from discviz.project.summary import HANDOUT, PERSON, SUMMARY, Summary

ELSEWHERE = "Your edits stay in this window; save the project somewhere else to keep them."


class Prepared(NamedTuple):
    """An edit with its stored form, which is valid while the project is in the state `before`."""

    edit: Edit
    before: State
    changes: Changes
    blobs: dict[int, bytes]


def person_of(layer: Layer, memory: Mapping[str, Any]) -> str:
    """Who works on a layer: the person that it was made for, or else the user."""
    if layer.opened.path is None and layer.author:
        return layer.author
    return str(memory.get(PERSON, ""))


class Project:
    """An open project, from `open_project` or `open_locked`. One thread at a time may change it."""

    def __init__(self, file: LockedFile, contents: Contents) -> None:
        self.file = file
        self.notices: list[str] = []
        """What the user should be told on opening."""
        self.waiting_updates: dict[Path, str] = {}
        """The changed files whose update waits for the user's consent, each with a message."""
        self._load(contents)

    def _load(self, contents: Contents) -> None:
        self.state, self.history = contents.state, History(contents.steps)
        self._memory, self._codec, self._items = contents.memory, contents.codec, contents.items
        stored = self._memory.get(SUMMARY)
        self._summary = Summary.from_data(stored) if stored else None
        self._fingerprinted = self.state.first_layer.opened if stored else None
        """The corpus whose fingerprint the summary has."""
        self._unstored = StoredRows()
        """What the next write is to add to the file."""
        self._summarise()

    @classmethod
    def new(
        cls,
        path: Path,
        state: State,
        memory: dict[str, Any] | None = None,
        memo: CodecCache | None = None,
        edited: str = "",
    ) -> "Project":
        """A project that has no file until `write_out`."""
        project = cls(LockedFile(path), Contents.new(state, dict(memory or {}), memo=memo))
        project._summarise(edited)
        return project

    # Reading

    @property
    def path(self) -> Path:
        return self.file.path

    @property
    def named(self) -> bool:
        """Whether the user has chosen its file's name and place."""
        return not registry.is_unnamed(self.path)

    @property
    def layers(self) -> Mapping[str, Layer]:
        return self.state.layers

    @property
    def summary(self) -> Summary:
        assert self._summary
        return self._summary

    @property
    def edited(self) -> str:
        """The name of the layer that is being edited."""
        return self.summary.edited

    @property
    def person(self) -> str:
        return person_of(self.layers[self.edited], self._memory)

    @property
    def is_handout(self) -> bool:
        return HANDOUT in self._memory

    @property
    def who(self) -> str:
        """The name under which the user's steps are recorded."""
        annotator = self.person if self.is_handout else ""
        return str(annotator or self.recall(PERSON) or login())

    @property
    def unsaved(self) -> bool:
        """Whether some work is only in memory."""
        return any(step.title for step in self._unstored.steps) or self.file.lost

    @property
    def memory(self) -> Mapping[str, Any]:
        return self._memory

    @property
    def memo(self) -> CodecCache:
        """The codec's cache, which speeds up reading other files with the same text."""
        return self._codec.memo

    def require_lead(self, to: str) -> None:
        if self.is_handout:
            raise DiscvizError(f"{self.path}: is an annotator's project; only the lead can {to}")

    def contents(self) -> Contents:
        """A snapshot that another thread may read."""
        steps, items = list(self.history.steps), dict(self._items)
        return Contents(self.state, dict(self._memory), steps, self._codec, items)

    def recall(self, key: str, default: Any = None) -> Any:
        return self._memory.get(key, default)

    # Changing. A failure to store raises `DiscvizError` and leaves the change for the next write.

    def prepare(self, edit: Edit, before: State) -> Prepared:
        """Do the slow part of committing a large edit. Any thread may call."""
        edit, codec = edit._replace(state=self.completed(edit, before)), Codec({}, self.memo)
        return Prepared(edit, before, codec.changes(before, edit.state), codec.blobs)

    def completed(self, edit: Edit, before: State) -> State:
        """The edit's state, with the user's new links signed.

        An edit of no one layer may bring text from files, so there the earlier renamings are
        applied.
        """
        if not edit.layer:
            return with_renamings(before, edit.state)
        return edit.state if edit.signed else signed(before, edit.state, edit.layer, self.who)

    def commit(
        self, edit: Edit | Prepared, memory: Mapping[str, Any] | None = None, edited: str = ""
    ) -> None:
        """Store an edit as one step, unless it changes nothing.

        The same transaction stores `memory`, and makes `edited` the edited layer.
        """
        edit, before, changes, blobs = (
            edit if isinstance(edit, Prepared) else self.prepare(edit, self.state)
        )
        assert before is self.state
        changes = {key: value for key, value in changes.items() if value != self._items.get(key)}
        if changes:
            new_blobs = {name: it for name, it in blobs.items() if name not in self._codec.blobs}
            self._unstored.blobs.update(new_blobs)
            self._codec.blobs |= blobs
            housekeeping = all(kind_of(key) in HEADERS for key in changes)
            title = edit.title or ("" if housekeeping else "update")
            self._add(edit.state, changes, title=title, layer=edit.layer, dialogue=edit.dialogue)
        self._memorise(memory or {})
        self._summarise(edited)
        self._store()

    def undo(self) -> Step:
        """Take back the last entry of the history, and give it."""
        if not self.history.done:
            raise DiscvizError(f"{self.path}: there is nothing to take back")
        return self._take_back(self.history.done[-1])

    def redo(self) -> Step:
        if not self.history.undone:
            raise DiscvizError(f"{self.path}: nothing has been taken back")
        return self._take_back(self.history.undone[-1])

    def _take_back(self, entry: Entry) -> Step:
        with decoding(self.path):
            changes = entry.latest.reversal(self._items)
            state = self._codec.state(ChainMap[str, Any](changes, self._items), changes, self.state)
        self._add(state, changes, title=entry.step.title, reverses=entry.latest.id)
        # Switch to the layer that has changed, so that the user sees what was undone.
        self._summarise(entry.step.layer)
        self._store()
        return entry.step

    def _add(self, state: State, changes: Changes, **fields: Any) -> None:
        step = Step.new(self._items, changes, who=self.who, **fields)
        self.history.add(step)
        self.state = state
        apply_changes(changes, self._items)
        self._unstored.items.update(changes)
        self._unstored.steps.append(step)

    def set_edited(self, name: str) -> None:
        self._summarise(layer_called(name, self.layers, self.state.name))
        self._store()

    def remember(self, key: str, value: Any) -> None:
        """Keep a JSON value, such as the settings or the position."""
        if self._memory.get(key) != value:
            self._memorise({key: value})
            self._store()

    def _memorise(self, values: Mapping[str, Any]) -> None:
        changed = {key: value for key, value in values.items() if self._memory.get(key) != value}
        self._unstored.memory.update(changed)
        self._memory |= values

    def _summarise(self, edited: str = "") -> None:
        """Bring the summary up to date, and make `edited` the edited layer if there is one."""
        state, first, old = self.state, self.state.first_layer, self._summary
        choices = [edited, old.edited if old else "", first.name]
        edited = next(name for name in choices if name in state.layers)
        # Only the source's layers have the source's words, so without them the old one is kept.
        lacks_source = state.source and not state.source_layers
        if old and (first.opened is self._fingerprinted or lacks_source):
            fingerprint = old.fingerprint
        else:
            fingerprint = fingerprint_of(hashes(first.opened.dialogues))
        self._fingerprinted = first.opened
        self._summary = Summary(
            source=state.source,
            layers=list(state.layers),
            edited=edited,
            gold=state.curation["gold"] if state.curation else "",
            fingerprint=fingerprint,
            format=first.opened.format,
            has_work=state.has_work,
        )
        if self._summary != old:
            self._memorise({SUMMARY: self._summary.as_data()})

    def start_afresh(self, state: State) -> None:
        """Go on from this state with no history, in a file that holds nothing else."""
        earlier = self.contents()
        self.flush()
        self._load(Contents.new(state, dict(self._memory)))
        self._fingerprinted = None
        self._summarise()
        with ExitStack() as on_failure:
            on_failure.callback(self._load, earlier)
            self.write_out(self.path)
            on_failure.pop_all()

    # The file

    def flush(self) -> None:
        """Make sure that the file holds everything, and wait for the disk."""
        self._store()
        self.file.sync()

    def sync(self) -> None:
        """For idle moments: make stored edits survive a power cut, or a copy of the file alone."""
        if self.file.unsynced:
            self.flush()

    def protect(self, path: Path) -> None:
        """Refuse to write to this project, to a layer's source file, or to a project with work."""
        if real(path) == self.path:
            raise DiscvizError(f"{path}: is the open project; choose another name")
        for layer in self.layers.values():
            refuse_overwriting_source(layer.opened, path, not is_missing(path))
        _refuse_if_edited(path)

    def save_as(self, path: Path, run: Runner = call) -> None:
        """Move on to another file, which opening the corpus will find from now on."""
        earlier = self.path
        if real(path) != earlier:
            self.protect(path)
        elif self.file.holding:
            self.flush()
            return
        else:
            _refuse_if_edited(path)
        temporary = self.file.holding and not self.named
        self.write_out(path, run)
        # The work is saved by now, so a failure in the user's data folder is no error.
        with logged(DiscvizError, OSError):
            if self.state.source and self.named:
                registry.register(self.path, self.state.source, earlier)
            if temporary and earlier != self.path:
                earlier.unlink(missing_ok=True)

    def write_out(self, path: Path, run: Runner = call) -> None:
        """Write the whole project over whatever is at the path, and keep it there from now on."""
        self.file.rewrite(path, self.all_rows, run)
        self._unstored = StoredRows()

    def all_rows(self) -> StoredRows:
        blobs, steps = dict(self._codec.blobs), list(self.history.steps)
        return StoredRows(dict(self._items), blobs, steps, dict(self._memory))

    def close(self) -> None:
        with logged(DiscvizError):
            self.flush()
        self.file.close()

    def _store(self) -> None:
        try:
            self.file.write(self._unstored, self.all_rows)
        except DiscvizError as error:
            raise DiscvizError(f"Not stored: {error}. {ELSEWHERE}") from error
        self._unstored = StoredRows()


def login() -> str:
    with logged(OSError, KeyError):
        return getpass.getuser()
    return ""


def _refuse_if_edited(path: Path) -> None:
    if not is_missing(path):
        with logged(Damaged):
            refuse_if_edited(path)


def open_locked(path: Path) -> Project:
    """Lock a project file for one window or command, and bring an old format up to date.

    Raises `InUse` if another has the lock. A file that cannot be written opens all the same.
    """
    file = LockedFile(path)
    with ExitStack() as on_failure:
        on_failure.callback(file.close)
        locked = not is_missing(path) and file.lock()
        with closing(Reader(file.path)) as reader:
            contents = reader.contents()
        with decoding(path):
            project = Project(file, contents)
        try:
            if not (locked and os.access(file.path, os.W_OK)):
                raise DiscvizError(f"{file.path}: {READ_ONLY}")
            if reader.format == FORMAT:
                file.attach()
            else:
                _upgrade_format(project)
        except DiscvizError as error:
            project.notices.append(f"Edits cannot be stored: {error}. {ELSEWHERE}")
        on_failure.pop_all()
    return project


def open_read_only(path: Path) -> Project:
    """Open a project for reading only. The file is neither locked nor converted."""
    with closing(Reader(path)) as reader:
        return Project(LockedFile(path), reader.contents())


def _upgrade_format(project: Project) -> None:
    with closing(Reader(project.path)) as old:
        kept = old.keep_copy()
    project.write_out(project.path)
    if project.state.has_work:
        project.notices.append(
            f"The project now has a newer format. The old file is kept as {kept}."
        )
