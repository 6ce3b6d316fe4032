"""The tables of a project file, and reading them."""

import json
import os
import shutil
import sqlite3
from collections.abc import Mapping
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from discviz.base.errors import DiscvizError
from discviz.base.files import atomic
from discviz.discourse.corpus import Corpus
from discviz.discourse.labels import Inventory
from discviz.discourse.layers import Layer
from discviz.project import codec, format1
from discviz.project.incoming import Reading
from discviz.project.revision import Revision, layer_called
from discviz.project.sqlite import (
    APPLICATION_ID,
    FOREIGN,
    Damaged,
    beside,
    connect,
    decoding,
    explained,
    gone,
    is_project,
    real,
)

FORMAT = 2
SCHEMA = f"""
    PRAGMA application_id = {APPLICATION_ID};
    PRAGMA user_version = {FORMAT};
    CREATE TABLE project (header TEXT NOT NULL);
    CREATE TABLE last_write (id TEXT NOT NULL);
    CREATE TABLE layer (layer TEXT PRIMARY KEY, header TEXT NOT NULL, checksum TEXT NOT NULL);
    CREATE TABLE source (layer TEXT, name TEXT, content BLOB NOT NULL, PRIMARY KEY (layer, name));
    CREATE TABLE original (layer TEXT, slot INTEGER, body TEXT NOT NULL, PRIMARY KEY (layer, slot));
    CREATE TABLE edited (layer TEXT, slot INTEGER, body TEXT NOT NULL, PRIMARY KEY (layer, slot));
    CREATE TABLE memory (key TEXT PRIMARY KEY, value TEXT NOT NULL);
    INSERT INTO project VALUES ('');
    INSERT INTO last_write VALUES ('');
"""

CURATION = "curation"
"""The key in a project's memory of the plan by which its gold is made."""


class Database:
    """A project file of any format, as it was at one moment. Reading does not change it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with ExitStack() as self._held, decoding(path):
            path.stat()
            try:
                self._connect(real(path))
            except sqlite3.OperationalError as error:
                unwritable = sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY
                if error.sqlite_errorcode & 0xFF not in unwritable:
                    raise
                self._connect(self._copy(real(path)))
            self.format: int = self._rows("PRAGMA user_version")[0][0]
            if self.format > FORMAT:
                raise DiscvizError(
                    f"{path}: made by a newer discviz (project format {self.format}; this one "
                    f"reads {FORMAT}) and left as it is; upgrade discviz to open it"
                )
            if self.format == 1:
                self.header = format1.header(self._rows)
            else:
                self.header = codec.header_from(self._rows("SELECT header FROM project")[0][0])
            self.has_work = self.header.added or bool(self._rows("SELECT 1 FROM edited LIMIT 1"))
            self.memory = {
                key: json.loads(text) for key, text in self._rows("SELECT * FROM memory")
            }
            self._held = self._held.pop_all()

    def revision(self, name: str) -> Revision:
        with decoding(self.path):
            found = format1.revision(self._rows) if self.format == 1 else self._revision(name)
            if chosen := self.memory.get("inventory"):
                found.set_inventory(Inventory.from_data(chosen))
            return found

    def revisions(self) -> list[Revision]:
        return [self.revision(name) for name in self.header.layers]

    def keep_copy(self, ending: str = "") -> Path:
        """Copy the file, with what its log holds, to a free name beside it."""
        ending = ending or f"format{self.format}"
        kept, number = beside(self.path, ending), 1
        while os.path.lexists(kept):
            number += 1
            kept = beside(self.path, f"{ending}-{number}")
        with (
            explained(kept),
            atomic(kept) as scratch,
            closing(sqlite3.connect(scratch)) as copy,
        ):
            self._connection.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")
        return kept

    def close(self) -> None:
        self._held.close()

    def _revision(self, name: str) -> Revision:
        def rows(columns: str, table: str, order: str = "") -> list[Any]:
            query = f"SELECT {columns} FROM {table} WHERE layer = ? {order}"
            return self._connection.execute(query, [codec.dumps(name)]).fetchall()

        text, checksum = rows("header, checksum", "layer")[0]
        data, bodies = json.loads(text), rows("body", "original", "ORDER BY slot")
        corpus = codec.checked_corpus(data, checksum, bodies, rows("name, content", "source"))
        layer, reading = Layer(name, corpus, data["author"]), Reading(**data["reading"])
        reading = reading._replace(kept=tuple(reading.kept))
        return Revision(layer, reading, dict(rows("slot, body", "edited")))

    def _rows(self, query: str) -> list[Any]:
        return self._connection.execute(query).fetchall()

    def _connect(self, path: Path) -> None:
        # On closing, a connection that may write moves the log into the file. Where there is no
        # log, one that may not write would leave an empty log behind.
        mode = "rw" if gone(beside(path, "wal")) else "ro"
        self._connection = self._held.enter_context(closing(connect(path, f"mode={mode}")))
        self._rows("BEGIN")
        if self._rows("PRAGMA application_id")[0][0] != APPLICATION_ID:
            raise Damaged(f"{self.path}: {FOREIGN}")

    def _copy(self, path: Path) -> Path:
        """A file that was copied while open can be read only in a folder that can be written."""
        copy = Path(self._held.enter_context(TemporaryDirectory()), path.name)
        shutil.copyfile(path, copy)
        for ending in ("wal", "journal"):
            if beside(path, ending).is_file():
                shutil.copyfile(beside(path, ending), beside(copy, ending))
        return copy


def read_corpus(path: Path, layer: str | None = None) -> Corpus:
    """A layer as corrected, by default the `main_layer`. A window may have the project open."""
    with closing(Database(path)) as database:
        header = database.header
        name = (
            layer_called(layer, header.layers, path)
            if layer
            else main_layer(header, database.memory)
        )
        revision = database.revision(name)
        person = revision.person(database.memory)
    corpus = replace(revision.corrected(), layer=name, layers=tuple(header.layers), person=person)
    return replace(corpus, path=corpus.path or header.source, edited=bool(revision.changed_slots))


def main_layer(header: codec.Header, memory: Mapping[str, Any]) -> str:
    """Gold, once it is being curated, whichever layer was looked at since. Else the edited one."""
    gold = memory.get(CURATION, {}).get("gold")
    return str(gold) if gold in header.layers else header.edited


def refuse_if_edited(path: Path) -> None:
    """Before an existing file is replaced: it must not be a project that holds someone's work."""
    if is_project(path) and path.stat().st_size:
        with closing(Database(path)) as database:
            if database.has_work:
                raise DiscvizError(f"{path}: a project with edits in it; choose another name")
