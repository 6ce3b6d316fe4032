"""Writing a project file: whole, or one transaction at a time."""

import os
import secrets
import sqlite3
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from discviz.base.errors import DiscvizError, logged
from discviz.base.files import atomic
from discviz.project.file.connection import (
    APPLICATION_ID,
    FORMAT,
    Damaged,
    beside,
    connect,
    decoding,
    delete_logs,
    explained,
    is_missing,
    peek,
)
from discviz.project.history import Step
from discviz.project.json_values import dumps

_SCHEMA = f"""
    PRAGMA application_id = {APPLICATION_ID};
    PRAGMA user_version = {FORMAT};
    CREATE TABLE item (key TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE blob (name INTEGER PRIMARY KEY, content BLOB NOT NULL);
    CREATE TABLE step (number INTEGER PRIMARY KEY, header TEXT NOT NULL, earlier TEXT NOT NULL);
    CREATE TABLE memory (key TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE last_write (id TEXT NOT NULL);
    INSERT INTO last_write VALUES ('');
"""


@dataclass(frozen=True)
class StoredRows:
    """What one transaction writes. None deletes an item."""

    items: dict[str, str | None] = field(default_factory=dict)
    blobs: dict[int, bytes] = field(default_factory=dict)
    steps: list[Step] = field(default_factory=list)
    memory: dict[str, Any] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.items or self.steps or self.memory)

    def since(self, earlier: "StoredRows") -> "StoredRows":
        """The rows that turn `earlier` into this. Each must hold a whole project."""
        items = dict.fromkeys(earlier.items) | self.items
        return StoredRows(
            {key: value for key, value in items.items() if value != earlier.items.get(key)},
            {name: content for name, content in self.blobs.items() if name not in earlier.blobs},
            self.steps[len(earlier.steps) :],
            self.memory if self.memory != earlier.memory else {},
        )


def as_bytes(whole: StoredRows) -> bytes:
    """The content of a project file."""
    with closing(sqlite3.connect(":memory:")) as connection:
        with connection:
            connection.executescript(f"BEGIN; {_SCHEMA}")
            _apply(connection, whole)
        return connection.serialize()


def create(path: Path, whole: StoredRows) -> None:
    """Write a whole project or leave the path as it was. The caller holds its lock."""
    with explained(path), atomic(path) as scratch:
        with closing(sqlite3.connect(scratch)) as connection, connection:
            connection.executescript(f"PRAGMA journal_mode = MEMORY; BEGIN; {_SCHEMA}")
            _apply(connection, whole)
        delete_logs(path)


def _apply(connection: sqlite3.Connection, rows: StoredRows) -> str:
    """Write the rows under a new random id, and give that id."""
    run, items = connection.executemany, rows.items.items()
    run("DELETE FROM item WHERE key = ?", ([key] for key, value in items if value is None))
    run("REPLACE INTO item VALUES (?, ?)", (item for item in items if item[1] is not None))
    run("REPLACE INTO blob VALUES (?, ?)", sorted(rows.blobs.items()))
    run("INSERT INTO step VALUES (NULL, ?, ?)", ((dumps(it[:-1]), it.earlier) for it in rows.steps))
    run("REPLACE INTO memory VALUES (?, ?)", ((k, dumps(v)) for k, v in rows.memory.items()))
    id_ = secrets.token_hex(8)
    connection.execute("UPDATE last_write SET id = ?", [id_])
    return id_


class Writer:
    """Adds to a project file of the present format. The caller holds its lock."""

    def __init__(self, path: Path) -> None:
        self._path, self._log = path, beside(path, "wal")
        self._logging = False
        with explained(path):
            self._file = path.stat()
            self._connection = connect(path, "mode=rw")
            try:
                self._last_write: str = self._run("SELECT id FROM last_write")[0][0]
                self._write_in_file = self._read_write_id()
                """The id of the last write in the file itself. Later ones are in the log."""
                self._note_log()
            except Exception:
                self._connection.close()
                raise

    def in_place(self) -> bool:
        """Whether the path still leads to the file that was last written.

        Copying over a file keeps its identity, and times change for many harmless reasons, so
        the file is asked which write it holds.
        """
        with explained(self._path):
            if not _same_file(self._file, self._path):
                return False
            if (found := self._read_write_id()) == self._last_write:
                self._write_in_file = found
            return found == self._write_in_file

    def write(self, rows: StoredRows) -> None:
        """One transaction. It outlives the process at once, and a power cut after `sync`."""
        with explained(self._path):
            if not self._logging:
                # With a write-ahead log, edits need not wait for the disk. Some drives refuse one.
                if self._run("PRAGMA journal_mode = WAL") == [("wal",)]:
                    self._run("PRAGMA synchronous = NORMAL")
                self._logging = True
                self._run("SELECT 1 FROM last_write")  # The first use makes the log.
                self._note_log()
            with self._connection:
                last = _apply(self._connection, rows)
            self._last_write = last

    def sync(self) -> None:
        """Wait for the disk, after which the file is complete without its log."""
        with explained(self._path):
            self._run("PRAGMA wal_checkpoint")
            # The first write to an emptied log also waits for the disk, so spare the next edit.
            self._run(f"PRAGMA user_version = {FORMAT}")
            self._write_in_file = self._read_write_id()

    def close(self) -> None:
        """Leave one file without a log, unless a command is reading it just now."""
        log_is_stray = False
        with logged(DiscvizError, OSError, sqlite3.Error):
            if not self.in_place():
                log_is_stray = _same_file(self._log_file, self._log)
            elif self._log_file:
                self._run("PRAGMA synchronous = FULL")
                self._run("PRAGMA journal_mode = DELETE")
            if log_is_stray:
                # On closing, SQLite would apply our log to the file that has replaced ours.
                os.truncate(self._log, 0)
        self._connection.close()
        if log_is_stray:
            with logged(OSError):
                delete_logs(self._path)

    def _note_log(self) -> None:
        self._log_file = None if is_missing(self._log) else self._log.stat()

    def _read_write_id(self) -> str | None:
        try:
            with decoding(self._path):
                return str(peek(self._path, "SELECT id FROM last_write"))
        except Damaged:
            return None

    def _run(self, query: str) -> list[Any]:
        return self._connection.execute(query).fetchall()


def _same_file(earlier: os.stat_result | None, path: Path) -> bool:
    return earlier is not None and not is_missing(path) and os.path.samestat(earlier, path.stat())
