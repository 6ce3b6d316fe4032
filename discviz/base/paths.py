"""Where shipped files and the user's own files are."""

import os
from pathlib import Path

from platformdirs import user_cache_path, user_data_path

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the data inside the package; a checkout keeps it beside the package.
_SHIPPED = _PACKAGE / "_data" if (_PACKAGE / "_data" / "resources").is_dir() else _PACKAGE.parent

RESOURCES = _SHIPPED / "resources"
SAMPLE_DATA = _SHIPPED / "sample_data"


def data_dir() -> Path:
    """The folder for what must last: unnamed projects, presets, window settings and the log."""
    home = os.environ.get("DISCVIZ_HOME")
    return Path(home) if home else user_data_path("discviz", appauthor=False)


def cache_dir() -> Path:
    """The folder for what can be made again, such as downloads."""
    home = os.environ.get("DISCVIZ_HOME")
    return Path(home) / "cache" if home else user_cache_path("discviz", appauthor=False)
