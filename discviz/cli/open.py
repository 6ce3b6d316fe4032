from pathlib import Path
from typing import Annotated

import typer

from discviz.cli._shared import LayerOption, needing_qt


def command(
    path: Annotated[
        Path | None, typer.Argument(metavar="[PATH]", help="A corpus or a project.")
    ] = None,
    layer: LayerOption = None,
) -> None:
    """Open the window. `discviz PATH` does the same."""
    from discviz.base.errors import DiscvizError

    if path and not path.exists():
        from discviz.project import has_work

        if not has_work(path):
            raise DiscvizError(f"{path}: no such file, folder or command; see `discviz --help`")
    with needing_qt():
        from discviz.gui.app import run
    raise typer.Exit(run(path, layer))
