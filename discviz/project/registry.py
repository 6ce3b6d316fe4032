"""The user's folder of projects, where the work on a corpus is found again."""

import hashlib
import json
import secrets
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from discviz.base.errors import DiscvizError, logged
from discviz.base.files import naming, read_text, write_text
from discviz.base.paths import data_dir
from discviz.project.file.connection import SUFFIX, Lock, delete_logs, is_missing, real
from discviz.project.file.reading import Reader
from discviz.project.summary import STAMPS, Summary

KEPT_UNEDITED = 10
"""Projects without an edit hold only a position and settings, so few are worth their space."""


class Place(NamedTuple):
    """Where the registry keeps a corpus's unnamed project, and a pointer to a named one."""

    unnamed: Path

    @classmethod
    def of(cls, source: Path | str, layer: str = "") -> "Place":
        """The place for a corpus's path or checksum. In 0.1.0 each `layer` had its own."""
        name = str(real(source)) if isinstance(source, Path) else source
        key = hashlib.sha256(json.dumps([name, layer]).encode()).hexdigest()[:16]
        return cls(_folder() / f"{key}{SUFFIX}")

    @classmethod
    def spare(cls) -> "Place":
        """A new place that no path leads to. Work that is kept there is found by its text."""
        return cls.of(secrets.token_hex())

    @property
    def _pointer(self) -> Path:
        return self.unnamed.with_suffix(".json")

    @property
    def named(self) -> Path | None:
        if not is_missing(self._pointer):
            with logged(DiscvizError, ValueError, TypeError):
                return Path(json.loads(read_text(self._pointer)))
        return None

    def point_to(self, named: Path | None) -> None:
        if named:
            write_text(self._pointer, json.dumps(str(named)))
        else:
            with logged(OSError):
                self._pointer.unlink(missing_ok=True)

    def set_aside(self, damaged: Path) -> Path:
        """Stop using a damaged project, and give the path at which it is kept."""
        if damaged != self.unnamed:
            self.point_to(None)
            return damaged
        with naming(damaged):
            return damaged.rename(damaged.with_suffix(f".damaged-{time.time_ns()}"))

    def stored(self) -> Path | None:
        """The project to open: the named one, unless that is gone or the unnamed one has work."""
        own, named = not is_missing(self.unnamed), self.named
        if named and not is_missing(named) and not (own and _has_work(self.unnamed)):
            return named
        return self.unnamed if own else None


class Registered(NamedTuple):
    """A project in the user's folder, or one that the folder points to."""

    path: Path
    source: Path
    summary: Summary
    format: int
    stamp: str
    """The stamp of its source when it last read that."""


def _folder() -> Path:
    return real(data_dir() / "projects")


def _places() -> list[Place]:
    with logged(OSError):
        return sorted({Place(path.with_suffix(SUFFIX)) for path in _folder().glob("*")})
    return []


def is_unnamed(path: Path) -> bool:
    return real(path).parent == _folder()


def _has_work(path: Path) -> bool:
    """A file that cannot be read counts as having work, so that it is not deleted."""
    with logged(DiscvizError), closing(Reader(path)) as reader:
        return reader.summary.has_work
    return True


def registered(but: Path | None = None) -> Iterator[Registered]:
    paths = (path for place in _places() for path in (place.unnamed, place.named))
    for path in dict.fromkeys(paths):
        if path and path != but and not is_missing(path):
            with logged(DiscvizError):
                with closing(Reader(path)) as reader:
                    summary = reader.summary
                if summary.source:
                    stamp = reader.memory.get(STAMPS, {}).get(str(summary.source), "")
                    yield Registered(path, summary.source, summary, reader.format, stamp)


def register(named: Path, source: Path, earlier: Path) -> None:
    """Make a source lead to its project, which has moved from `earlier` to `named`.

    If the source leads to other work, the project gets a spare place.
    """
    place = Place.of(source)
    other = place.stored()
    if other and other not in (earlier, named) and _has_work(other):
        place = Place.spare()
    unregister(earlier)
    place.point_to(named)


def unregister(named: Path) -> None:
    for place in _places():
        if place.named == named:
            place.point_to(None)


def prune() -> None:
    """Delete the oldest projects that hold no work and are not open."""
    with logged(OSError):
        paths = sorted(_folder().glob(f"*{SUFFIX}"), key=lambda path: -path.stat().st_mtime)
        for path in paths[KEPT_UNEDITED:]:
            with logged(DiscvizError), closing(Lock(path)):
                if not _has_work(path):
                    path.unlink()
                    delete_logs(path)
