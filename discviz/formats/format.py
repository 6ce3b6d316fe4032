"""The record that describes a format, and the table of them all.

To add a format, put a module in this package that makes a `Format` at its top level.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import Literal

from discviz.base.progress import Progress
from discviz.discourse.corpus import Corpus
from discviz.formats.disk import Files
from discviz.formats.reading import Reading
from discviz.structure.distribution import Distribution

Content = Literal[
    "cdus",
    "unlinked EDUs",
    "model marks",
    "record",
    "link notes",
    "link features",
    "unit notes",
    "features",
    "other fields",
    "scores",
    "review marks",
]


@dataclass(frozen=True)
class Format:
    """How a format is recognised, read and written. It needs a reader, a writer or both."""

    name: str
    title: str
    suffixes: tuple[str, ...]
    """In lower case. The first is the one that is written."""

    read: Callable[[Files, Path, Reading, Progress], None] | None = None
    recognises: Callable[[Files, Path], bool] | None = None
    """Whether a file is in this format, where its suffix does not settle that."""
    choose: Callable[[Files, str | None, Reading], list[Path]] | None = None
    """Picks a folder's files to read for a layer. By default, all with its suffixes are read."""
    rank: int = 1
    """A folder's files are read rank by rank, until annotation is found. Bare text comes last."""
    catch_all: bool = False
    """Whether it is tried last of its rank, for the files that no other format recognises."""
    read_folder: Callable[[Files, Reading, str | None, Progress], None] | None = None
    """Instead of `read`, for a format whose files must be read together."""

    write: Callable[[Corpus, Distribution], bytes] | None = None
    write_folder: Callable[[Corpus, Path, str, bool, Progress], None] | None = None
    """Instead of `write`. It takes the layer's name, and whether to replace other annotation."""
    write_files: Callable[[Corpus, Distribution, Path], Mapping[Path, bytes]] | None = None
    """Instead of `write`, for files that belong together. It takes the name that was asked for."""
    holds: tuple[Content, ...] = ()
    """What the format keeps besides EDUs and links. Users are told that the rest is left out."""
    features: tuple[str, ...] = ()
    """The names of the features that it keeps, if it does not hold them all."""
    omits: Callable[[Corpus, Distribution], Iterable[str]] = lambda *_: ()
    """Describes anything else that the format would leave out of a corpus."""
    particulars: str = ""
    """Describes what is lost when a file of this format is written in a format without CDUs."""

    @property
    def suffix(self) -> str:
        return "" if self.write_folder else self.suffixes[0]

    @property
    def has_cdus(self) -> bool:
        return "cdus" in self.holds


READABLE: dict[str, Format] = {}
"""The formats that can be read, by name, in the order in which they are tried on a file."""
FORMATS: dict[str, Format] = {}
"""The formats that can be written, by name."""


def discover(package: str) -> None:
    """Fill the tables from the package's modules."""
    modules = iter_modules(import_module(package).__path__, f"{package}.")
    values = (value for module in modules for value in vars(import_module(module.name)).values())
    found = [value for value in values if isinstance(value, Format)]
    READABLE.clear()
    FORMATS.clear()
    for one in sorted(found, key=lambda one: (one.rank, one.catch_all)):
        if one.read or one.read_folder:
            READABLE[one.name] = one
    for one in sorted(found, key=lambda one: one.rank):
        if one.write or one.write_folder or one.write_files:
            FORMATS[one.name] = one


def readable_suffixes() -> list[str]:
    return list(dict.fromkeys(suffix for one in READABLE.values() for suffix in one.suffixes))


def format_of(path: Path) -> str | None:
    """The format to write for a file's suffix. Of several, the catch-all or else the first."""
    fitting = [one for one in FORMATS.values() if path.suffix and one.suffix == path.suffix.lower()]
    return max(fitting, key=lambda one: one.catch_all).name if fitting else None
