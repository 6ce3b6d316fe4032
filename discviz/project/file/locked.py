"""The file in which a window keeps its project, which others may delete or replace meanwhile."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from operator import call
from pathlib import Path

from discviz.base.errors import DiscvizError, logged
from discviz.project.file.connection import READ_ONLY, REPLACED, InUse, Lock, is_missing, real
from discviz.project.file.writing import StoredRows, Writer, create

Runner = Callable[[Callable[[], None]], None]
"""Runs slow work to its end, on any thread. The project may be used meanwhile."""
AllRows = Callable[[], StoredRows]
"""Gives the rows of the whole project as it now is."""


class LockedFile:
    """The lock and the writer of a path. It gets them by `lock` and `attach`, or by `rewrite`."""

    def __init__(self, path: Path) -> None:
        self.path = real(path)
        self._lock: Lock | None = None
        self._writer: Writer | None = None
        self._refusal = READ_ONLY
        """Why an existing file is not written while there is no writer."""
        self.unsynced = False
        """Whether some write has yet to reach the disk."""

    def lock(self) -> bool:
        """Take the lock, or give False in a read-only folder. Raises `InUse` if it is taken."""
        try:
            self._lock = Lock(self.path)
        except InUse:
            raise
        except DiscvizError:
            return False
        return True

    def attach(self) -> None:
        self._writer = Writer(self.path)

    @property
    def holding(self) -> bool:
        """Whether the file at the path is still the one that this window writes."""
        with logged(DiscvizError):
            return self._writer is not None and self._writer.in_place()
        return False

    @property
    def lost(self) -> bool:
        """Whether what was stored has since been deleted or replaced."""
        if self._writer:
            return not self.holding
        return self._refusal == REPLACED

    def write(self, rows: StoredRows, all_rows: AllRows) -> None:
        """Add the rows. A deleted file is written anew, and one that replaced it is left alone."""
        self._close_if_lost()
        if self._writer:
            if rows:
                self._writer.write(rows)
                self.unsynced = True
        elif rows or self.lost:
            if not is_missing(self.path):
                raise DiscvizError(f"{self.path}: {self._refusal}")
            self.rewrite(self.path, all_rows)

    def sync(self) -> None:
        """Wait for the disk. Call `write` first, which checks that the file is still ours."""
        if self._writer and self.unsynced:
            self._writer.sync()
            self.unsynced = False

    def rewrite(self, path: Path, all_rows: AllRows, run: Runner = call) -> None:
        """Write the whole project to a path, which is this file's path from then on."""
        path = real(path)
        own_lock = None
        if path == self.path:
            self._close_if_lost()
            # Edits cannot be stored while this very file is replaced, so none may run.
            own_lock, run = self._lock, call
        with ExitStack() as on_failure:
            lock = own_lock or on_failure.enter_context(closing(Lock(path)))
            first = all_rows()
            if own_lock and self._writer:
                # Windows replaces no file that is open.
                self._writer.close()
                self._writer = None
                on_failure.callback(self.attach)
            run(partial(create, path, first))
            writer = on_failure.enter_context(closing(Writer(path)))
            if meanwhile := all_rows().since(first):
                writer.write(meanwhile)
            on_failure.pop_all()
        if not own_lock:
            self.close()
        self.path, self._lock, self._writer = path, lock, writer
        self._refusal, self.unsynced = READ_ONLY, bool(meanwhile)

    def _close_if_lost(self) -> None:
        if self._writer and not self._writer.in_place():
            self.close()
            self._refusal = REPLACED

    def close(self) -> None:
        for held in (self._writer, self._lock):
            if held:
                held.close()
        self._writer = self._lock = None
        self.unsynced = False
