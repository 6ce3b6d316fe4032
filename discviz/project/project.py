"""An open project: edits go to disk as they are made, and stay in memory if that fails."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import asdict, replace
from functools import partial
from operator import call
from pathlib import Path
from typing import Any, Literal

from discviz.base.errors import DiscvizError
from discviz.base.files import naming
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.labels import Inventory
from discviz.formats.disk import protect
from discviz.project import shelf
from discviz.project.database import (
    READ_ONLY,
    Damaged,
    Database,
    InUse,
    Lock,
    Snapshot,
    create,
    decoding,
    refuse_if_edited,
)
from discviz.project.revision import Revision
from discviz.project.shelf import Place

State = Literal["untouched", "in progress", "reviewed"]
Runner = Callable[[Callable[[], None]], None]
"""Runs slow work to its end, on any thread. The project may be used meanwhile."""

_ELSEWHERE = "Your edits stay in this window; save the project somewhere else to keep them."


class Project:
    """One thread at a time may use it. Get one from `for_corpus`, `open` or `resume`."""

    def __init__(
        self, path: Path, original: Corpus, slots: dict[int, str], memory: dict[str, Any]
    ) -> None:
        self.path = path
        self.original = original
        """The corpus as it was opened, with the inventory now in use."""
        self.notices: list[str] = []
        """What the user should be told on opening."""
        self._opened = original
        self._memory = memory
        self._pending_slots: set[int] = set()
        self._pending_keys: set[str] = set()
        self._unsynced = False
        self._place: Place | None = None
        self._lock: Lock | None = None
        self._database: Database | None = None
        """None while there is no file that this window may write."""
        with decoding(path):
            self._revision = Revision(original.dialogues, slots)
            if chosen := memory.get("inventory"):
                self.original = replace(original, inventory=Inventory.from_data(chosen))

    # Opening

    @classmethod
    def for_corpus(cls, corpus: Corpus) -> Project:
        """The work stored for this corpus's path and layer, or a new project."""
        snapshot = Snapshot(corpus)
        place = Place.of(corpus.path or snapshot.fingerprint, corpus.layer)
        path, named = place.stored(), place.named
        try:
            project = cls._continued(path, snapshot) if path else cls._moved(snapshot, place)
        except Damaged as error:
            if not path:
                raise
            kept = place.set_aside(path)
            project = cls.for_corpus(corpus)
            project.notices.append(f"Earlier work cannot be read ({error}). It is kept as {kept}.")
            return project
        project = project or cls._started(snapshot, place)
        project._place = place
        if named and named != path:
            where = "is a separate project" if named.is_file() else "is no longer there"
            project.notices.append(f"Earlier work on this corpus, saved as {named}, {where}.")
        if corpus.path and not project._revision.changed_slots:
            project.notices += _work_nearby(corpus.path.resolve())
        return project

    @classmethod
    def open(cls, path: Path) -> Project:
        with _claimed(path) as (database, lock):
            project = cls._attached(database, lock, database.corpus())
        if source := database.source:
            project._place = place = Place.of(source, database.layer)
            if _gone(source):
                project.notices.append(
                    f"{source} has moved or is gone. The project holds its own copy, so nothing "
                    "is lost."
                )
            if place.named and _gone(place.named) and project.named:
                with suppress(DiscvizError):
                    place.point_to(path)
        return project

    @classmethod
    def resume(cls, source: Path, layer: str) -> Project | None:
        """The stored edits of a corpus that can no longer be read, if there are any."""
        path = Place.of(source, layer).stored()
        project = cls.open(path) if path else None
        if project and not project._revision.changed_slots:
            project.close()
            return None
        if project and not _gone(source):
            project.notices.append(f"{source} cannot be read. This is the project's own copy.")
        return project

    @classmethod
    def _continued(cls, path: Path, snapshot: Snapshot) -> Project | None:
        """None if the file holds no work on this corpus."""
        corpus = snapshot.corpus
        with _claimed(path) as (database, lock):
            if database.fingerprint == snapshot.fingerprint:
                with suppress(OSError):
                    os.utime(path)  # The shelf keeps the projects that were opened last.
                return cls._attached(database, lock, corpus)
            ours = corpus.path and database.source == corpus.path.resolve()
            if database.has_edits and (ours or shelf.holds(path)):
                project = cls._attached(database, lock, database.corpus())
                project.notices.append(
                    f"{corpus.path} has changed since you began to edit it. This is the version "
                    "that you worked on, with all your edits. To open the new one, choose File ▸ "
                    "Start again from the files."
                )
                return project
        _release(database, lock)
        return None

    @classmethod
    def _moved(cls, snapshot: Snapshot, place: Place) -> Project | None:
        """Work on this very data, if its source is no longer where it was."""
        wanted = snapshot.fingerprint, snapshot.corpus.layer
        same = (work for work in shelf.all_work() if (work.fingerprint, work.layer) == wanted)
        found = next((work for work in same if _gone(work.source)), None)
        project = found and cls._continued(found.path, snapshot)
        if found and project:
            project.notices.append(
                f"This corpus has moved from {found.source}; your work came along."
            )
            project._place = place
            with suppress(DiscvizError):
                if not project.named:
                    project.save_as(place.unnamed)
                elif project._database:
                    project._database.relocate(snapshot.corpus)
                    place.point_to(project.path)
                    found.place.point_to(None)
        return project

    @classmethod
    def _started(cls, snapshot: Snapshot, place: Place) -> Project:
        memory = {}
        if place.unnamed.is_file():
            with closing(Database(place.unnamed)) as earlier:
                memory = earlier.memory()
        project = cls(place.unnamed, snapshot.corpus, {}, memory)
        try:
            project._write_whole(place.unnamed, snapshot)
        except InUse:
            raise
        except DiscvizError as error:
            project.notices.append(f"Edits cannot be stored: {error}. {_ELSEWHERE}")
        if place.named and place.named.is_file():
            place.point_to(None)
        shelf.prune()
        return project

    @classmethod
    def _attached(cls, database: Database, lock: Lock | None, corpus: Corpus) -> Project:
        project = cls(database.path, corpus, database.slots(), database.memory())
        if lock:
            project._database, project._lock = database, lock
        else:
            database.close()
        if not (lock and os.access(database.path, os.W_OK)):
            project.notices.append(f"{database.path} or its folder is read-only. {_ELSEWHERE}")
        return project

    # Reading

    @property
    def named(self) -> bool:
        """Whether the user chose where it lies."""
        return not shelf.holds(self.path)

    @property
    def unsaved(self) -> bool:
        """Whether some edit is only in memory."""
        return bool(self._pending_slots) or "inventory" in self._pending_keys

    def current(self) -> Corpus:
        return replace(self.original, dialogues=tuple(self._revision))

    def originals(self, dialogue: Dialogue) -> tuple[Dialogue, ...]:
        """The opened dialogues that a current one came from; none for a new one."""
        return self._revision.originals(dialogue)

    def state(self, dialogue: Dialogue) -> State:
        if dialogue.reviewed:
            return "reviewed"
        return "untouched" if self._revision.untouched(dialogue) else "in progress"

    def recall(self, key: str, default: Any = None) -> Any:
        return self._memory.get(key, default)

    # Writing. A failure raises `DiscvizError` and leaves the change for the next write.

    def replace(
        self, before: Sequence[Dialogue], after: Sequence[Dialogue], ahead_of: str | None = None
    ) -> None:
        """`after` takes the place of the neighbours `before`.

        If there are none, it goes ahead of the dialogue with the id `ahead_of`, or else last.
        """
        self._pending_slots |= self._revision.replace(before, after, ahead_of)
        self._store()

    def remember(self, key: str, value: Any) -> None:
        """Keep a JSON value, such as the settings or the position."""
        if self._memory.get(key) != value:
            self._memory[key] = value
            self._pending_keys.add(key)
            self._store()

    def set_inventory(self, inventory: Inventory) -> None:
        self.original = replace(self.original, inventory=inventory)
        self.remember("inventory", asdict(inventory))

    def flush(self) -> None:
        """Store what an earlier failure left in memory, and wait for the disk."""
        self._store()
        self.sync()

    def _store(self) -> None:
        if not (self._pending_slots or self._pending_keys):
            return
        try:
            with naming(self.path):
                present = self.path.exists()
            if self._database and present:
                self._database.update(
                    {slot: self._revision.body(slot) for slot in self._pending_slots},
                    {key: self._memory[key] for key in self._pending_keys},
                )
                self._pending_slots, self._pending_keys, self._unsynced = set(), set(), True
            elif present:
                raise DiscvizError(f"{self.path}: {READ_ONLY}")
            else:
                self._write_whole(self.path, Snapshot(self._opened))
        except DiscvizError as error:
            raise DiscvizError(f"Not stored: {error}. {_ELSEWHERE}") from error

    def sync(self) -> None:
        """For idle moments: make the stored edits proof against a power cut and against copying."""
        if self._database and self._unsynced:
            self._database.sync()
            self._unsynced = False

    def protect(self, path: Path) -> None:
        """Refuse a destination that is a file of the corpus, this project, or one with edits."""
        protect(self._opened, path, not _gone(path))
        if path.resolve() == self.path.resolve():
            raise DiscvizError(f"{path}: is the open project; choose another name")
        if not _gone(path):
            with suppress(Damaged):
                refuse_if_edited(path)

    def save_as(self, path: Path, run: Runner = call) -> None:
        """Go on in another file, which reopening the corpus will find."""
        earlier, temporary = self.path, self._database and not self.named
        if path.resolve() != earlier.resolve():
            self.protect(path)
        elif self._database and path.exists():
            # Not every system lets an open file be replaced.
            with suppress(DiscvizError):
                self.flush()
                return
        self._write_whole(path, Snapshot(self._opened), run)
        # The work is safe by now, even if the user's own folder is the one that is full.
        with suppress(DiscvizError, OSError):
            if temporary and earlier.resolve() != path.resolve():
                earlier.unlink(missing_ok=True)
            if self._place and self.named:
                self._place.point_to(path)

    def set_aside(self) -> None:
        """Let the corpus open afresh from now on. A named project can still be opened."""
        if self._place:
            self._place.point_to(None)

    def close(self) -> None:
        with suppress(DiscvizError):
            self.flush()
        _release(self._database, self._lock)
        self._database = self._lock = None

    def _write_whole(self, path: Path, snapshot: Snapshot, run: Runner = call) -> None:
        """From memory, so that it works whatever has become of the present file."""
        here = self._lock if path.resolve() == self.path.resolve() else None
        with ExitStack() as on_failure:
            lock = here or on_failure.enter_context(closing(Lock(path)))
            slots, memory = self._bodies(), dict(self._memory)
            # While its own file is written, the project must not be used.
            (call if here else run)(partial(create, path, snapshot, slots, memory))
            database = on_failure.enter_context(closing(Database(path)))
            if (slots, memory) != (now := self._bodies(), self._memory):
                database.update(dict.fromkeys(slots) | now, self._memory)
            on_failure.pop_all()
        _release(self._database, None if here else self._lock)
        self.path, self._database, self._lock = path, database, lock
        self._pending_slots, self._pending_keys, self._unsynced = set(), set(), True

    def _bodies(self) -> dict[int, str | None]:
        return {slot: self._revision.body(slot) for slot in self._revision.changed_slots}


def _gone(path: Path) -> bool:
    """Also where it may not be looked at, as with a path from someone else's machine."""
    return not os.path.exists(path)  # noqa: PTH110


def _work_nearby(source: Path) -> list[str]:
    """Edits made through another layer, a part or the whole would otherwise seem to be lost."""
    places = [
        f"{work.source}{f' (layer {work.layer})' if work.layer else ''}"
        for work in shelf.all_work()
        if work.source.is_relative_to(source) or source.is_relative_to(work.source)
    ]
    return [
        f"Your edits to {' and '.join(places[:3])} are kept apart; open that to see them."
    ] * bool(places)


@contextmanager
def _claimed(path: Path) -> Iterator[tuple[Database, Lock | None]]:
    """The file and its lock, which a read-only folder cannot give. A failure releases both."""
    with ExitStack() as on_failure:
        lock = None
        try:
            lock = on_failure.enter_context(closing(Lock(path))) if path.is_file() else None
        except InUse:
            raise
        except DiscvizError:
            pass
        yield on_failure.enter_context(closing(Database(path))), lock
        on_failure.pop_all()


def _release(database: Database | None, lock: Lock | None) -> None:
    for held in (database, lock):
        if held:
            held.close()


def read_corpus(path: Path) -> Corpus:
    """A project's dialogues as corrected. It may be open in a window meanwhile."""
    with closing(Database(path)) as database:
        return Project(path, database.corpus(), database.slots(), database.memory()).current()


def write_project(corpus: Corpus, path: Path) -> None:
    """Start a project whose original is this corpus."""
    with closing(Lock(path)):
        create(path, Snapshot(corpus), {}, {})
