"""The user's folder of projects, where the work on a corpus is found again."""

import hashlib
import json
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from discviz.base.errors import DiscvizError
from discviz.base.files import naming, read_text, write_text
from discviz.base.paths import data_dir
from discviz.project.database import SUFFIX, Database, Lock

KEPT_UNEDITED = 10
"""Projects without an edit hold only a position and settings, so few are worth their space."""


class Place(NamedTuple):
    """A corpus's own project file, and beside it a pointer to one that the user has named."""

    unnamed: Path

    @classmethod
    def of(cls, source: Path | str, layer: str) -> "Place":
        """`source` is the corpus's path or, if it has none, its fingerprint."""
        name = str(source.resolve()) if isinstance(source, Path) else source
        key = hashlib.sha256(json.dumps([name, layer]).encode()).hexdigest()[:16]
        return cls(_folder() / f"{key}{SUFFIX}")

    @property
    def _pointer(self) -> Path:
        return self.unnamed.with_suffix(".json")

    @property
    def named(self) -> Path | None:
        with suppress(DiscvizError, ValueError, TypeError):
            return Path(json.loads(read_text(self._pointer)))
        return None

    def point_to(self, named: Path | None) -> None:
        if named:
            write_text(self._pointer, json.dumps(str(named.resolve())))
        else:
            with suppress(OSError):
                self._pointer.unlink()

    def set_aside(self, damaged: Path) -> Path:
        """Stop going on with a file, and say where it is kept."""
        if damaged != self.unnamed:
            self.point_to(None)
            return damaged
        with naming(damaged):
            return damaged.rename(damaged.with_suffix(f".damaged-{time.time_ns()}"))

    def stored(self) -> Path | None:
        """The project to go on with."""
        own, named = self.unnamed.is_file(), self.named
        if named and named.is_file() and not (own and _has_edits(self.unnamed)):
            return named
        return self.unnamed if own else None


def _folder() -> Path:
    return data_dir() / "projects"


def holds(path: Path) -> bool:
    return path.resolve().parent == _folder().resolve()


def _has_edits(path: Path) -> bool:
    """A file that cannot be read may have some."""
    with suppress(DiscvizError), closing(Database(path)) as database:
        return database.has_edits
    return True


class Work(NamedTuple):
    """A project that holds edits."""

    place: Place
    path: Path
    source: Path
    layer: str
    fingerprint: str


def all_work() -> list[Work]:
    found = []
    for place in sorted({Place(path.with_suffix(SUFFIX)) for path in _folder().glob("*")}):
        with suppress(DiscvizError, OSError):
            if path := place.stored():
                with closing(Database(path)) as its:
                    if its.has_edits and its.source:
                        found.append(Work(place, path, its.source, its.layer, its.fingerprint))
    return found


def prune() -> None:
    """Delete the oldest projects that hold no edit and are not open."""
    with suppress(OSError):
        paths = sorted(_folder().glob(f"*{SUFFIX}"), key=lambda path: -path.stat().st_mtime)
        for path in paths[KEPT_UNEDITED:]:
            with suppress(DiscvizError), closing(Lock(path)):
                if not _has_edits(path):
                    path.unlink()
