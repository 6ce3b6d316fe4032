"""What the window remembers from one launch to the next, whatever the corpus."""

from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings

from discviz.base.paths import data_dir

_RECENT = 10


def _store() -> QSettings:
    return QSettings(str(data_dir() / "window.ini"), QSettings.Format.IniFormat)


def recall(key: str, default: Any = None) -> Any:
    return _store().value(key, default)


def remember(key: str, value: object) -> None:
    _store().setValue(key, value)


def recent() -> list[Path]:
    """Opened paths, newest first."""
    return [Path(line) for line in recall("recent", "").splitlines()]


def add_recent(path: Path) -> None:
    paths = list(dict.fromkeys([path.resolve(), *recent()]))[:_RECENT]
    remember("recent", "\n".join(map(str, paths)))


def folder() -> Path:
    """Where file dialogs start."""
    return Path(recall("folder", str(Path.home())))


def set_folder(chosen: Path) -> None:
    remember("folder", str(chosen.parent))
