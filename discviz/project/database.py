"""The SQLite file, its lock, and plain words for what can go wrong with them."""

import json
import os
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import Any

from discviz.base.errors import DiscvizError
from discviz.base.files import atomic, naming
from discviz.discourse.corpus import Corpus
from discviz.project import codec

SUFFIX = ".discviz"
FORMAT = 1
_APPLICATION = b"dviz"
_SCHEMA = f"""
    PRAGMA application_id = {int.from_bytes(_APPLICATION)};
    PRAGMA user_version = {FORMAT};
    CREATE TABLE corpus (header TEXT NOT NULL, fingerprint TEXT NOT NULL);
    CREATE TABLE source (name TEXT PRIMARY KEY, content BLOB NOT NULL);
    CREATE TABLE original (slot INTEGER PRIMARY KEY, body TEXT NOT NULL);
    CREATE TABLE edited (slot INTEGER PRIMARY KEY, body TEXT NOT NULL);
    CREATE TABLE memory (key TEXT PRIMARY KEY, value TEXT NOT NULL);
"""
READ_ONLY = "the file or its folder is read-only"
_DAMAGED = "the project file is damaged"
_FOREIGN = "not a discviz project"
_REPLACED = "another file took its place while it was open"
_CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_IOERR: "the disk is full or failing",
    sqlite3.SQLITE_READONLY: READ_ONLY,
    sqlite3.SQLITE_READONLY_DBMOVED: _REPLACED,
    sqlite3.SQLITE_CANTOPEN: "the folder is read-only or gone",
    sqlite3.SQLITE_BUSY: "another program is using the file",
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_ERROR: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _FOREIGN,
}


class InUse(DiscvizError):
    """Another window holds the project."""


class Damaged(DiscvizError):
    """No version of discviz could read the file."""


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn a failure of SQLite or of the system into one line that names the file."""
    try:
        with naming(path):
            yield
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0)
        cause = _CAUSES.get(code) or _CAUSES.get(code & 0xFF) or error
        kind = Damaged if cause in (_DAMAGED, _FOREIGN) else DiscvizError
        raise kind(f"{path}: {cause}") from error


@contextmanager
def decoding(path: Path) -> Iterator[None]:
    """Around the reading of stored values, which may be anything in a damaged file."""
    try:
        with explained(path):
            yield
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        raise Damaged(f"{path}: {_DAMAGED}") from error


def is_project(path: Path) -> bool:
    """Whether the path is named like a project, or is one under another name."""
    with suppress(OSError):
        if path.is_file() and path.suffix.lower() != SUFFIX:
            with path.open("rb") as file:
                head = file.read(72)
            return head.startswith(b"SQLite format 3") and head[68:] == _APPLICATION
        return path.suffix.lower() == SUFFIX and not path.is_dir()
    return False


def _beside(path: Path, ending: str) -> Path:
    return path.with_name(f"{path.name}-{ending}")


class Lock:
    """An open transaction on an empty file: the system ends it however the process ends.

    The project itself stays unlocked, so that commands can read it while a window edits it.
    """

    def __init__(self, project: Path) -> None:
        self._path = _beside(project, "lock")
        with explained(project):
            project.parent.mkdir(parents=True, exist_ok=True)
            self._holder = sqlite3.connect(self._path, timeout=0, check_same_thread=False)
            try:
                self._holder.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
            except sqlite3.Error as error:
                self._holder.close()
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
                raise InUse(
                    f"{project}: open in another discviz window; work there, or close it first"
                ) from error

    def close(self) -> None:
        self._holder.close()
        with suppress(OSError):
            self._path.unlink()


@dataclass(frozen=True)
class Snapshot:
    """A corpus made ready to be stored, or to be compared with a stored one."""

    corpus: Corpus

    @cached_property
    def bodies(self) -> list[str]:
        return [codec.dumps(codec.dialogue_data(each)) for each in self.corpus.dialogues]

    @cached_property
    def fingerprint(self) -> str:
        return codec.fingerprint(self.bodies, self.corpus.sources)


Slots = Mapping[int, str | None]


def create(path: Path, snapshot: Snapshot, slots: Slots, memory: Mapping[str, Any]) -> None:
    """Write a whole project or leave the path as it was. The caller holds its lock."""
    corpus = snapshot.corpus
    with explained(path), atomic(path) as scratch:
        with closing(sqlite3.connect(scratch)) as connection, connection:
            connection.executescript(f"PRAGMA journal_mode = MEMORY; BEGIN; {_SCHEMA}")
            header = codec.dumps(codec.header_data(corpus))
            connection.execute("INSERT INTO corpus VALUES (?, ?)", (header, snapshot.fingerprint))
            sources = ((codec.dumps(name), content) for name, content in corpus.sources.items())
            connection.executemany("INSERT INTO source VALUES (?, ?)", sources)
            connection.executemany("INSERT INTO original VALUES (?, ?)", enumerate(snapshot.bodies))
            _update(connection, slots, memory)
        # SQLite would play a crashed predecessor's log into the new file.
        for ending in ("journal", "wal", "shm"):
            _beside(path, ending).unlink(missing_ok=True)


def _update(connection: sqlite3.Connection, slots: Slots, memory: Mapping[str, Any]) -> None:
    for slot, body in slots.items():
        if body is None:
            connection.execute("DELETE FROM edited WHERE slot = ?", (slot,))
        else:
            connection.execute("REPLACE INTO edited VALUES (?, ?)", (slot, body))
    values = ((key, codec.dumps(value)) for key, value in memory.items())
    connection.executemany("REPLACE INTO memory VALUES (?, ?)", values)


class Database:
    """An existing project file. One thread at a time may use it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._writing = False
        with explained(path):
            self._file = path.stat()
            # Even a reader opens it for writing, to roll back what a killed process left.
            self._connection = sqlite3.connect(
                f"{path.resolve().as_uri()}?mode=rw", uri=True, timeout=2, check_same_thread=False
            )
        try:
            with decoding(path):
                self._check_format()
                header, self.fingerprint = self._rows("SELECT * FROM corpus")[0]
                self.header: dict[str, Any] = json.loads(header)
                self.source = Path(self.header["path"]) if self.header["path"] else None
                self.layer: str = self.header["layer"]
                self.has_edits = bool(self._rows("SELECT 1 FROM edited LIMIT 1"))
        except DiscvizError:
            self.close()
            raise

    def corpus(self) -> Corpus:
        """The corpus as it was opened."""
        with decoding(self.path):
            bodies = [body for (body,) in self._rows("SELECT body FROM original ORDER BY slot")]
            sources = {json.loads(name): data for name, data in self._rows("SELECT * FROM source")}
            # Writers join these names to the folder of an export.
            names = map(PureWindowsPath, sources)
            if any(name.root or ".." in name.parts for name in names):
                raise ValueError("a source outside its corpus")
            if codec.fingerprint(bodies, sources) != self.fingerprint:
                raise ValueError("wrong checksum")
            return codec.corpus_from(self.header, bodies, sources)

    def slots(self) -> dict[int, str]:
        with decoding(self.path):
            return dict(self._rows("SELECT * FROM edited"))

    def memory(self) -> dict[str, Any]:
        with decoding(self.path):
            return {key: json.loads(value) for key, value in self._rows("SELECT * FROM memory")}

    def update(self, slots: Slots, memory: Mapping[str, Any]) -> None:
        """One transaction. It outlives the process at once, and a power cut after `sync`."""
        with explained(self.path):
            if not os.path.samestat(self._file, self.path.stat()):
                self._stop_logging()
                raise DiscvizError(f"{self.path}: {_REPLACED}")
            if not self._writing:
                # With a log no edit waits for the disk. Where one is refused, each does.
                if self._rows("PRAGMA journal_mode = WAL") == [("wal",)]:
                    self._rows("PRAGMA synchronous = NORMAL")
                self._writing = True
            with self._connection:
                _update(self._connection, slots, memory)

    def sync(self) -> None:
        """Wait for the disk, after which the file is whole without its log."""
        if self._writing:
            with explained(self.path):
                self._rows("PRAGMA wal_checkpoint")
                # The first write to an emptied log waits for the disk too; better now than then.
                self._rows(f"PRAGMA user_version = {FORMAT}")

    def _stop_logging(self) -> None:
        """Leave one plain file. While a command is reading it, that waits for another time."""
        if self._writing:
            with suppress(sqlite3.Error):
                self._rows("PRAGMA synchronous = FULL")
                self._rows("PRAGMA journal_mode = DELETE")
            self._writing = False

    def relocate(self, corpus: Corpus) -> None:
        """Note that the same data now lies elsewhere."""
        header = codec.dumps(codec.header_data(corpus))
        with explained(self.path), self._connection:
            self._connection.execute("UPDATE corpus SET header = ?", (header,))

    def close(self) -> None:
        self._stop_logging()
        self._connection.close()

    def _rows(self, query: str) -> list[Any]:
        return self._connection.execute(query).fetchall()

    def _check_format(self) -> None:
        if self._rows("PRAGMA application_id")[0][0] != int.from_bytes(_APPLICATION):
            raise Damaged(f"{self.path}: {_FOREIGN}")
        if (found := self._rows("PRAGMA user_version")[0][0]) > FORMAT:
            raise DiscvizError(
                f"{self.path}: made by a newer discviz (project format {found}; this one reads "
                f"{FORMAT}) and left as it is; upgrade discviz to open it"
            )


def refuse_if_edited(path: Path) -> None:
    """Before an existing file is replaced: it must not be a project that holds someone's work."""
    if is_project(path) and path.stat().st_size:
        with closing(Database(path)) as database:
            if database.has_edits:
                raise DiscvizError(f"{path}: a project with edits in it; choose another name")
