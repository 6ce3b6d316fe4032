from pathlib import Path
from typing import Annotated

import typer

from discviz.cli import _shared as shared


def command(
    project: shared.ProjectArgument,
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="New guidelines, in Markdown.")
    ] = None,
    as_json: shared.JsonOption = False,
) -> None:
    """Print a project's guidelines, or give it new ones, which go out with each hand-out.

    They may have up to 1 MB. JSON: `guidelines`.
    """
    from contextlib import closing

    from discviz.project.editing import read_guidelines, set_guidelines
    from discviz.project.file.reading import Reader
    from discviz.project.project import open_locked

    shared.require_project(project)
    if file:
        with closing(open_locked(project)) as locked:
            locked.require_lead("change the guidelines")
            locked.commit(set_guidelines(locked.state, read_guidelines(file)))
            locked.flush()
    with closing(Reader(project)) as reader:
        text = reader.state(reader.summary.main).guidelines
    said = f"{project} has the guidelines of {file}." if file else text or "It has no guidelines."
    shared.emit(as_json, {"guidelines": text}, said)
