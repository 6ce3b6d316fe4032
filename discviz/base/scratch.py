"""Scratch folders, through which files are written whole, and tidying up after a killed process.

Each folder has a *note* in the user's data folder, which its process keeps locked. A note that can
be read therefore belongs to a process that has died.
"""

import json
import os
import secrets
import shutil
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from discviz.base.errors import logged
from discviz.base.paths import data_dir

_PLAN = "plan.json"
"""A file in a scratch folder, which says where the others must go if the process is killed now."""


def _notes() -> Path:
    return data_dir() / "unfinished"


@contextmanager
def scratch_in(folder: Path) -> Iterator[Path]:
    """A hidden temporary folder, on the same disk, so that a file leaves it by renaming."""
    tidy_up()
    # `tempfile` makes private folders, and on Windows a file keeps the rights that it began with.
    scratch = folder.absolute() / f".discviz-{secrets.token_hex(6)}"
    with ExitStack() as stack:
        with logged(OSError, sqlite3.Error):
            _notes().mkdir(parents=True, exist_ok=True)
            stack.callback(_remove, path := _notes() / scratch.name)
            note = stack.enter_context(closing(sqlite3.connect(path)))
            note.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = OFF; "
                "PRAGMA synchronous = OFF; CREATE TABLE note (folder BLOB)"
            )
            note.execute("INSERT INTO note VALUES (?)", [os.fsencode(scratch)])
            note.commit()
        scratch.mkdir()
        stack.callback(shutil.rmtree, scratch, ignore_errors=True)
        yield scratch


def _remove(note: Path) -> None:
    with logged(OSError):
        note.unlink()


def tidy_up() -> None:
    """Finish what killed processes had begun to move into place, and remove their scratch."""
    for path in _notes().glob(".discviz-*"):
        with logged(OSError, sqlite3.Error, ValueError):
            with closing(
                sqlite3.connect(f"{path.absolute().as_uri()}?mode=rw", uri=True, timeout=0)
            ) as note:
                has_table = note.execute("SELECT * FROM sqlite_schema").fetchall()
                rows = note.execute("SELECT folder FROM note").fetchall() if has_table else []
            for scratch in (Path(os.fsdecode(folder)) for (folder,) in rows):
                _carry_out_plan(scratch)
                shutil.rmtree(scratch, ignore_errors=True)
            path.unlink()


def _carry_out_plan(scratch: Path) -> None:
    plan = json.loads((scratch / _PLAN).read_bytes()) if (scratch / _PLAN).exists() else {}
    for name, target in plan.items():
        if os.path.lexists(scratch / name) and not os.path.lexists(target):
            Path(target).parent.mkdir(parents=True, exist_ok=True)
            (scratch / name).replace(target)


def _plan(scratch: Path, prefix: str, targets: Iterable[Path]) -> None:
    plan = {f"{prefix}{number}": str(path.absolute()) for number, path in enumerate(targets)}
    (scratch / "next").write_text(json.dumps(plan), encoding="ascii")
    (scratch / "next").replace(scratch / _PLAN)


def put_files(folder: Path, new: Mapping[Path, bytes], old: Sequence[Path] = ()) -> None:
    """Remove the old files and write the new, all under one folder. A failure undoes it all."""
    with scratch_in(folder) as scratch, ExitStack() as undo:
        for number, content in enumerate(new.values()):
            (scratch / f"new{number}").write_bytes(content)
        _plan(scratch, "old", old)
        for number, path in enumerate(old):
            if not path.is_dir():
                undo.callback(path.replace(scratch / f"old{number}").replace, path)
        _plan(scratch, "new", new)
        for number, path in enumerate(new):
            for parent in reversed([one for one in path.parents[:3] if not one.exists()]):
                parent.mkdir()
                undo.callback(parent.rmdir)
            (scratch / f"new{number}").replace(path)
            undo.callback(path.unlink)
        undo.pop_all()
