"""Starting the window. It imports no Typer, which would take a fifth of the launch."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from discviz.base.errors import DiscvizError
from discviz.base.process import lasting_objects
from discviz.cli import unknown


@contextmanager
def needing_qt(window: bool = False) -> Iterator[None]:
    """Around an import of Qt: say which system libraries are missing, if that is why it fails."""
    from discviz.base import qt_libraries

    if os.environ.get("DISCVIZ_OFFER_LIBRARIES"):  # Set by start.py.
        qt_libraries.offer_to_install(window)
    try:
        yield
    except ImportError as error:
        if missing := qt_libraries.missing_libraries(window):
            raise DiscvizError(qt_libraries.installation_advice(missing)) from error
        raise


def open_window(
    path: Path | None = None, layer: str | None = None, fields: Mapping[str, str] | None = None
) -> int:
    """Run the window, and give the exit status once it is closed."""
    if path and not path.exists():
        from discviz.project.opening import has_work

        if not has_work(path):
            raise unknown(str(path))
    with needing_qt(window=True), lasting_objects():
        from discviz.gui.app import run
    return run(path, layer, fields)
