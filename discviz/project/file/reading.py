"""Reading a project file of any format, without changing it."""

import json
import os
import shutil
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from discviz.base.errors import DiscvizError
from discviz.base.files import atomic
from discviz.discourse.dialogue import Dialogue
from discviz.project import old_formats
from discviz.project.codec import Codec, CodecCache, key_of, names_in
from discviz.project.file.connection import (
    APPLICATION_ID,
    FOREIGN,
    FORMAT,
    Damaged,
    beside,
    connect,
    decoding,
    explained,
    is_missing,
    is_project,
    real,
)
from discviz.project.history import Step, apply_changes
from discviz.project.state import State
from discviz.project.summary import SUMMARY, Summary


@dataclass(frozen=True)
class Contents:
    """All that a project file holds."""

    state: State
    memory: dict[str, Any]
    steps: Sequence[Step]
    codec: Codec
    items: dict[str, str]

    @classmethod
    def new(
        cls,
        state: State,
        memory: dict[str, Any],
        start: Step | None = None,
        memo: CodecCache | None = None,
    ) -> "Contents":
        """The contents of a project that has no history yet."""
        codec, items = Codec({}, memo), dict[str, str]()
        apply_changes(codec.changes(None, state), items)
        return cls(state, memory, [start or Step.new({}, {})], codec, items)

    def after(self, number: int) -> State:
        """The state that the step with this number led to."""
        return next(self.going_back([number]))

    def going_back(self, numbers: Iterable[int]) -> Iterator[State]:
        """The states that these steps led to, the latest first."""
        items, state, end = dict(self.items), self.state, len(self.steps)
        for number in sorted(numbers, reverse=True):
            changed = set[str]()
            for step in reversed(self.steps[number + 1 : end]):
                apply_changes(changes := step.reversal(items), items)
                changed.update(changes)
            if changed:
                state = self.codec.state(items, changed, state)
            end = number + 1
            yield state

    def edits_of(self, layer: str) -> Iterator[tuple[Step, list[Dialogue], list[Dialogue]]]:
        """Each step, the latest first, with the layer's edited dialogues before and after it."""
        items, prefix = dict(self.items), key_of("edited", layer, "")[:-1]

        def dialogues(ids: Iterable[str]) -> list[Dialogue]:
            keys = {id_: [key_of(kind, layer, id_) for kind in ("edited", "opened")] for id_ in ids}
            stored = {id_: items.get(own[0]) or items.get(own[1]) for id_, own in keys.items()}
            return [self.codec.dialogue(id_, text) for id_, text in stored.items() if text]

        for step in reversed(self.steps):
            changes = step.reversal(items)
            ids = [names_in(key)[1] for key in changes if key.startswith(prefix)]
            after = dialogues(ids)
            apply_changes(changes, items)
            yield step, dialogues(ids), after


class Reader:
    """A project file as it was at one moment. A window may have it open meanwhile."""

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
            self.memory = {key: json.loads(it) for key, it in self._rows("SELECT * FROM memory")}
            if self.format == FORMAT:
                self.summary = Summary.from_data(self.memory[SUMMARY])
            else:
                self.summary = old_formats.old_summary(self.format, self._rows, self.memory)
            self._held = self._held.pop_all()

    def contents(self, memo: CodecCache | None = None) -> Contents:
        with decoding(self.path):
            if self.format < FORMAT:
                return Contents.new(*old_formats.converted(self.format, self._rows, self.memory))
            codec, items = self._codec_and_items(memo)
            return Contents(codec.state(items, items), self.memory, self.steps(), codec, items)

    def state(self, layer: str) -> State:
        """The state with this layer. The other layers may be left out, for speed."""
        with decoding(self.path):
            if self.format < FORMAT:
                return old_formats.converted(self.format, self._rows, self.memory)[0]
            codec, items = self._codec_and_items(None)
            # A Glozz export needs the other layers, to know of corrections outside this one.
            whole = self.summary.format == "glozz"
            return codec.state(items, items, only=None if whole else layer)

    def steps(self) -> list[Step]:
        if self.format < FORMAT:
            return []
        with decoding(self.path):
            rows = self._rows("SELECT header, earlier FROM step ORDER BY number")
            return [Step._make([*json.loads(header), earlier]) for header, earlier in rows]

    def _codec_and_items(self, memo: CodecCache | None) -> tuple[Codec, dict[str, str]]:
        blobs, items = (dict(self._rows(f"SELECT * FROM {table}")) for table in ("blob", "item"))
        return Codec(blobs, memo), items

    def keep_copy(self) -> Path:
        """Copy the file, with what its log holds, to a free name beside it."""
        ending = f"format{self.format}"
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

    def _rows(self, query: str, *values: str) -> list[Any]:
        return self._connection.execute(query, values).fetchall()

    def _connect(self, path: Path) -> None:
        # On closing, a connection that may write moves the log into the file. Where there is no
        # log, one that may not write would leave an empty log behind.
        mode = "rw" if is_missing(beside(path, "wal")) else "ro"
        self._connection = self._held.enter_context(closing(connect(path, f"mode={mode}")))
        self._rows("BEGIN")
        if self._rows("PRAGMA application_id")[0][0] != APPLICATION_ID:
            raise Damaged(f"{self.path}: {FOREIGN}")

    def _copy(self, path: Path) -> Path:
        """A temporary copy of the file. SQLite reads a log only in a folder that can be written."""
        copy = Path(self._held.enter_context(TemporaryDirectory()), path.name)
        shutil.copyfile(path, copy)
        for ending in ("wal", "journal"):
            if beside(path, ending).is_file():
                shutil.copyfile(beside(path, ending), beside(copy, ending))
        return copy


def refuse_if_edited(path: Path) -> None:
    """Refuse to replace an existing file if it is a project that holds someone's work."""
    if is_project(path) and path.stat().st_size:
        with closing(Reader(path)) as reader:
            if reader.summary.has_work:
                raise DiscvizError(f"{path}: a project with edits in it; choose another name")
