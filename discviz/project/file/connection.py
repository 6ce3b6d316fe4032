"""Reaching SQLite files and locking them, with plain words for what can go wrong."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePath
from typing import Any

from discviz.base.errors import DiscvizError, logged
from discviz.base.files import naming

SUFFIX = ".discviz"
FORMAT = 3
APPLICATION_ID = int.from_bytes(b"dviz")

READ_ONLY = "the file or its folder is read-only"
REPLACED = "another file took its place while it was open"
FOREIGN = "not a discviz project"
_DAMAGED = "the project file is damaged"
_CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_IOERR: "the disk is full or failing",
    sqlite3.SQLITE_READONLY: READ_ONLY,
    sqlite3.SQLITE_READONLY_DBMOVED: REPLACED,
    sqlite3.SQLITE_CANTOPEN: "the folder is read-only or gone",
    sqlite3.SQLITE_BUSY: "another program is using the file",
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_ERROR: _DAMAGED,
    sqlite3.SQLITE_NOTADB: FOREIGN,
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
        kind = Damaged if cause in (_DAMAGED, FOREIGN) else DiscvizError
        raise kind(f"{path}: {cause}") from error


@contextmanager
def decoding(path: Path) -> Iterator[None]:
    """Also report a stored value of the wrong shape as a damaged file."""
    try:
        with explained(path):
            yield
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        raise Damaged(f"{path}: {_DAMAGED}") from error


def real(path: Path) -> Path:
    """The path without symbolic links. Unlike `Path.resolve`, it does not fail on a loop."""
    return Path(os.path.realpath(path))


def is_missing(path: Path) -> bool:
    """Whether nothing is at the path. A path that may not be looked at counts as gone."""
    return not os.path.exists(path)  # noqa: PTH110


def beside(path: Path, ending: str) -> Path:
    return path.with_name(f"{path.name}-{ending}")


def delete_logs(path: Path) -> None:
    """Delete SQLite's logs of a file, which it would apply to the next file of that name."""
    for ending in ("journal", "wal", "shm"):
        beside(path, ending).unlink(missing_ok=True)


def uri(path: PurePath) -> str:
    """The path for SQLite. That refuses a host, so a Windows share's server goes in the path."""
    text = path.as_uri()
    return text if text.startswith("file:///") else text.replace("file://", "file:////", 1)


def connect(path: Path, options: str) -> sqlite3.Connection:
    address = f"{uri(real(path))}?{options}"
    return sqlite3.connect(address, uri=True, timeout=2, check_same_thread=False)


def peek(path: Path, query: str) -> Any:
    """Query one value in the file itself, ignoring its log.

    This goes through SQLite, since closing a file opened otherwise would drop this process's locks.
    """
    with closing(connect(path, "mode=ro&immutable=1")) as connection:
        return connection.execute(query).fetchone()[0]


def is_project(path: Path) -> bool:
    """Whether the path is named like a project, or is one under another name."""
    try:
        if path.suffix.lower() == SUFFIX:
            return not path.is_dir()
        return path.is_file() and peek(path, "PRAGMA application_id") == APPLICATION_ID
    except (OSError, sqlite3.Error):
        return False


class Lock:
    """An open transaction on an empty file, which the system ends however the process ends.

    The project itself stays unlocked, so that commands can read it while a window edits it.
    """

    def __init__(self, project: Path) -> None:
        self._path = beside(real(project), "lock")
        with explained(project):
            self._path.parent.mkdir(parents=True, exist_ok=True)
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
        with logged(OSError):
            self._path.unlink()
