"""Taking a project file for one window, and bringing one of format 1 up to date."""

import os
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from discviz.base.errors import DiscvizError, logged
from discviz.project.database import FORMAT, Database
from discviz.project.incoming import Reading, free_name, prepared
from discviz.project.project import ELSEWHERE, Project
from discviz.project.renewal import layers_of, source_layers
from discviz.project.sqlite import READ_ONLY, Lock, delete_logs, gone
from discviz.project.store import Store


def claim(path: Path) -> Project:
    """Raises `InUse` if another window has it. A file that cannot be written opens all the same."""
    store = Store(path)
    with ExitStack() as on_failure:
        on_failure.callback(store.close)
        locked = not gone(path) and store.lock()
        with closing(Database(store.path)) as database:
            project = Project(store, database.header, database.revisions(), database.memory)
        try:
            if not (locked and os.access(store.path, os.W_OK)):
                raise DiscvizError(f"{store.path}: {READ_ONLY}")
            if database.format == FORMAT:
                store.attach()
            else:
                _migrate(project)
        except DiscvizError as error:
            project.notices.append(f"Edits cannot be stored: {error}. {ELSEWHERE}")
        on_failure.pop_all()
    return project


def _migrate(project: Project) -> None:
    with closing(Database(project.path)) as old:
        kept = old.keep_copy()
    project.write_out(project.path)
    if project.has_work:
        project.notices.append(
            f"The project now has a newer format. The old file is kept as {kept}."
        )


def fold(project: Project, path: Path) -> None:
    """Take in the one layer of an unnamed project of format 1, and keep only a copy of that."""
    with logged(DiscvizError, OSError), closing(Lock(path)):
        with closing(Database(path)) as old:
            (edits,) = old.revisions()
            old.keep_copy()
        layer, known = edits.as_read, layers_of(project)
        twins = (each for each in source_layers(project) if each.opened.layer == layer.opened.layer)
        name = next((each.name for each in twins if each.as_opened is each), None)
        opened = replace(edits.opened, path=project.source)
        layer = replace(layer, name=name or free_name(known, layer.name), opened=opened)
        with project.batch():
            had_work = project.has_work
            project.put(prepared(layer, known, Reading()), edits)
            if not had_work:
                project.set_edited(layer.name)
        project.flush()
        path.unlink()
        delete_logs(path)
