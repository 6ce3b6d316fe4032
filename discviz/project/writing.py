"""Writing a project file: whole, or one transaction at a time."""

import os
import secrets
import sqlite3
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from discviz.base.errors import DiscvizError, logged
from discviz.base.files import atomic
from discviz.project import codec
from discviz.project.database import FORMAT, SCHEMA
from discviz.project.incoming import Incoming
from discviz.project.sqlite import (
    Damaged,
    beside,
    connect,
    decoding,
    delete_logs,
    explained,
    gone,
    peek,
)


@dataclass(frozen=True)
class Update:
    """What one transaction writes. None deletes a layer or a slot, and keeps the header."""

    header: codec.Header | None
    layers: Mapping[str, Incoming | None]
    slots: Mapping[tuple[str, int], str | None]
    memory: Mapping[str, Any]

    def __bool__(self) -> bool:
        return bool(self.header or self.layers or self.slots or self.memory)

    def since(self, earlier: "Update") -> "Update":
        """Of two updates that each hold a whole project: what turns the earlier into this one."""
        layers = {
            name: new
            for name, new in (dict.fromkeys(earlier.layers) | dict(self.layers)).items()
            if new != earlier.layers.get(name)
        }
        slots = dict.fromkeys(earlier.slots) | dict(self.slots)
        return Update(self.header, layers, slots, self.memory)


def create(path: Path, whole: Update) -> None:
    """Write a whole project or leave the path as it was. The caller holds its lock."""
    with explained(path), atomic(path) as scratch:
        with closing(sqlite3.connect(scratch)) as connection, connection:
            connection.executescript(f"PRAGMA journal_mode = MEMORY; BEGIN; {SCHEMA}")
            _apply(connection, whole)
        delete_logs(path)


def _apply(connection: sqlite3.Connection, update: Update) -> str:
    """Gives the id of this write."""
    if update.header:
        connection.execute("UPDATE project SET header = ?", [codec.header_text(update.header)])
    for name, new in update.layers.items():
        _put(connection, codec.dumps(name), new)
    for (name, slot), body in update.slots.items():
        key = codec.dumps(name), slot
        if body is None:
            connection.execute("DELETE FROM edited WHERE layer = ? AND slot = ?", key)
        else:
            connection.execute("REPLACE INTO edited VALUES (?, ?, ?)", (*key, body))
    values = ((key, codec.dumps(value)) for key, value in update.memory.items())
    connection.executemany("REPLACE INTO memory VALUES (?, ?)", values)
    id_ = secrets.token_hex(8)
    connection.execute("UPDATE last_write SET id = ?", [id_])
    return id_


def _put(connection: sqlite3.Connection, key: str, new: Incoming | None) -> None:
    for table in ("layer", "source", "original", "edited"):
        connection.execute(f"DELETE FROM {table} WHERE layer = ?", [key])
    if new is None:
        return
    corpus = new.layer.opened
    data = codec.corpus_data(corpus) | {
        "author": new.layer.author,
        "reading": new.reading._asdict(),
    }
    connection.execute("INSERT INTO layer VALUES (?, ?, ?)", (key, codec.dumps(data), new.checksum))
    sources = ((key, codec.dumps(name), content) for name, content in corpus.sources.items())
    connection.executemany("INSERT INTO source VALUES (?, ?, ?)", sources)
    bodies = ((key, slot, body) for slot, body in enumerate(new.bodies))
    connection.executemany("INSERT INTO original VALUES (?, ?, ?)", bodies)


class Writer:
    """Adds to a project file of the present format. The caller holds its lock."""

    def __init__(self, path: Path) -> None:
        self._path, self._log = path, beside(path, "wal")
        self._logging = False
        with explained(path):
            self._file = path.stat()
            self._connection = connect(path, "mode=rw")
            try:
                self._last: str = self._run("SELECT id FROM last_write")[0][0]
                self._in_file = self._write_in_file()
                """The file may be behind the last write, which is then in the log."""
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
            if (found := self._write_in_file()) == self._last:
                self._in_file = found
            return found == self._in_file

    def write(self, update: Update) -> None:
        """One transaction. It outlives the process at once, and a power cut after `sync`."""
        with explained(self._path):
            if not self._logging:
                # With a log no edit waits for the disk. Where one is refused, each does.
                if self._run("PRAGMA journal_mode = WAL") == [("wal",)]:
                    self._run("PRAGMA synchronous = NORMAL")
                self._logging = True
                self._run("SELECT 1 FROM project")  # The first use of the file makes its log.
                self._note_log()
            with self._connection:
                last = _apply(self._connection, update)
            self._last = last

    def sync(self) -> None:
        """Wait for the disk, after which the file is whole without its log."""
        with explained(self._path):
            self._run("PRAGMA wal_checkpoint")
            # The first write to an emptied log waits for the disk too; better now than then.
            self._run(f"PRAGMA user_version = {FORMAT}")
            self._in_file = self._write_in_file()

    def close(self) -> None:
        """Leave one plain file. While a command is reading it, that waits for another time."""
        strayed = False
        with logged(DiscvizError, OSError, sqlite3.Error):
            if not self.in_place():
                strayed = _same_file(self._log_file, self._log)
            elif self._log_file:
                self._run("PRAGMA synchronous = FULL")
                self._run("PRAGMA journal_mode = DELETE")
            if strayed:
                # On closing, SQLite would play our log into the file that took our place.
                os.truncate(self._log, 0)
        self._connection.close()
        if strayed:
            with logged(OSError):
                delete_logs(self._path)

    def _note_log(self) -> None:
        self._log_file = None if gone(self._log) else self._log.stat()

    def _write_in_file(self) -> str | None:
        try:
            with decoding(self._path):
                return str(peek(self._path, "SELECT id FROM last_write"))
        except Damaged:
            return None

    def _run(self, query: str) -> list[Any]:
        return self._connection.execute(query).fetchall()


def _same_file(earlier: os.stat_result | None, path: Path) -> bool:
    return earlier is not None and not gone(path) and os.path.samestat(earlier, path.stat())
