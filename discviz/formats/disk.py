"""The files at a path, whether it is one file, a folder or a zip. Nothing is unpacked to disk."""

import codecs
import lzma
import os
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from discviz.base.errors import DiscvizError, logged
from discviz.base.files import naming, read_bytes
from discviz.base.limits import (
    MAX_FILE_BYTES,
    MAX_FILES,
    MAX_OBJECTS,
    MAX_UNPACKED_BYTES,
    MAX_VALUES,
)
from discviz.discourse.corpus import Corpus
from discviz.formats.options import ENCODING, ChoiceNeeded

# What zipfile raises for damaged, encrypted and oddly compressed archives.
_ZIP_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    RuntimeError,
    ValueError,
)
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
"""The encoding that each mark announces. It overrides the user's choice."""


class EncodingNeeded(ChoiceNeeded):
    """The file would open if its encoding were named."""


@dataclass(frozen=True)
class Files:
    """Files by absolute path. A member of a zip has the zip's path before its own."""

    root: Path
    paths: list[Path]
    content: Callable[[Path], bytes] = read_bytes
    size: Callable[[Path], int] = os.path.getsize
    zipped: bool = False
    opened: set[Path] = field(default_factory=set)
    """The files that have been read so far."""
    fields: Mapping[str, str] = field(default_factory=dict)
    """How the user said that the files are to be read. See `options`."""

    def read(self, path: Path) -> bytes:
        """A file's bytes, unless parsing them would fill the memory."""
        self.opened.add(path)
        content = self.content(path)
        for marks, what, limit in (b"{[<", "objects", MAX_OBJECTS), (b",;|", "values", MAX_VALUES):
            if len(content) > limit and sum(map(content.count, marks)) > limit:
                raise DiscvizError(f"{path}: holds more than the limit of {limit:,} {what}")
        return content

    def text(self, path: Path) -> str:
        content = self.read(path)
        marked = (name for mark, name in _BYTE_ORDER_MARKS.items() if content.startswith(mark))
        encoding = next(marked, self.fields.get(ENCODING, "UTF-8"))
        advice = "save it as UTF-8, or name its encoding, as in --encoding cp1252"
        try:
            text = content.decode(encoding)
        except UnicodeError as error:
            place = f" (byte {error.start})" if isinstance(error, UnicodeDecodeError) else ""
            name = encoding.replace("utf-8-sig", "UTF-8")
            raise EncodingNeeded(f"{path}: not {name} text{place}; {advice}") from error
        # UTF-16 without a byte order mark decodes as UTF-8, with a NUL after each letter.
        if text[:20].count("\0") > 2:
            raise EncodingNeeded(f"{path}: not {encoding} text; {advice} or utf-16-le")
        return text

    def contradicts_utf8(self, path: Path) -> bool:
        """Whether a file is valid UTF-8, and gives other letters in the chosen encoding."""
        if ENCODING in self.fields and b"\0" not in (content := self.read(path)):
            with logged(UnicodeError):
                return content.decode("utf-8-sig") != self.text(path)
        return False

    def utf8(self, path: Path) -> bytes:
        """The bytes, converted if they are UTF-16 or UTF-32, for recognising a format."""
        content = self.read(path)
        is_wide = content.startswith(tuple(_BYTE_ORDER_MARKS)) and content[:3] != codecs.BOM_UTF8
        return self.text(path).encode() if is_wide else content

    def has(self, path: Path) -> bool:
        """Whether a file exists, even one outside `paths`."""
        with logged(OSError):
            return path in self.paths if self.zipped else path.is_file()
        return False

    def with_suffix(self, *suffixes: str) -> list[Path]:
        return [path for path in self.paths if path.suffix.lower() in suffixes]

    def beside(self, folder: Path) -> list[Path]:
        """The files directly in a folder, even those outside `paths`."""
        if self.zipped:
            return [path for path in self.paths if path.parent == folder]
        with logged(OSError):
            return sorted(path for path in folder.iterdir() if not is_system_file(path.name))
        return []


def is_system_file(name: str) -> bool:
    """Whether the system or an editor, not a person, put this file or folder there."""
    return name.startswith((".", "~$")) or name in ("__MACOSX", "Thumbs.db", "desktop.ini")


def is_readme(path: Path) -> bool:
    """Whether a file is a README, a licence or the like."""
    return path.name.lower().startswith(("readme", "licence", "license", "copying", "notice"))


def walk(folder: Path) -> list[Path]:
    """All files below a folder, in order. Linked folders are followed, each once."""
    found: list[Path] = []
    seen = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        real = os.path.realpath(parent)
        if real in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not is_system_file(name))
        base = Path(parent)
        found += (base / name for name in sorted(names) if not is_system_file(name))
        _check_count(folder, len(found) + len(seen))
    return found


def refuse_overwriting_source(corpus: Corpus, path: Path, changes_it: bool = True) -> None:
    """Refuse a path that is, or is part of, what the corpus was read from."""
    if corpus.path is None or not changes_it:
        return
    opened, target = Path(os.path.realpath(corpus.path)), Path(os.path.realpath(path))
    # A text and its annotation are opened together.
    partner = target.suffix.lower() in (".aa", ".ac", ".conllu", ".rels") and (
        target.exists() and target.with_suffix(opened.suffix) == opened
    )
    if partner or target.is_relative_to(opened):
        raise DiscvizError(f"{path}: belongs to the opened corpus, which is never changed")


def _check_count(path: Path, count: int) -> None:
    if count > MAX_FILES:
        raise DiscvizError(f"{path}: holds more than the limit of {MAX_FILES:,} files")


@contextmanager
def files_at(path: Path, fields: Mapping[str, str] | None = None) -> Iterator[Files]:
    fields = fields or {}
    # Not resolved: a linked file belongs to the layer that holds the link.
    root = Path(os.path.normpath(path.absolute()))
    with naming(path):
        path.stat()
        is_folder = path.is_dir()
        if is_folder:
            os.scandir(path).close()
        elif not path.is_file():
            raise DiscvizError(f"{path}: neither a file nor a folder")
    if is_folder:
        yield Files(root, walk(root), fields=fields)
    elif root.suffix.lower() == ".zip":
        with _unzipping(root):
            archive = zipfile.ZipFile(root)
        with archive:
            yield replace(_zipped(root, archive), fields=fields)
    else:
        yield Files(root, [root], fields=fields)


@contextmanager
def _unzipping(path: Path) -> Iterator[None]:
    with naming(path):
        try:
            yield
        except _ZIP_ERRORS as error:
            raise DiscvizError(f"{path}: a damaged or encrypted zip ({error})") from error


def _zipped(root: Path, archive: zipfile.ZipFile) -> Files:
    _check_count(root, len(archive.filelist))
    if sum(info.file_size for info in archive.filelist) > MAX_UNPACKED_BYTES:
        raise DiscvizError(
            f"{root}: unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 30} GB"
        )
    members = {}
    for info in archive.filelist:
        parts = [part for part in info.filename.replace("\\", "/").split("/") if part != "."]
        if parts and parts[-1] and not any(map(is_system_file, parts)):
            members[root.joinpath(*parts)] = info

    def read(path: Path, follow: bool = True) -> bytes:
        info = members[path]
        if info.file_size > MAX_FILE_BYTES:
            raise DiscvizError(f"{path}: larger than the limit of {MAX_FILE_BYTES >> 20} MB")
        with _unzipping(path), archive.open(info) as file:
            content = file.read(info.file_size + 1)
        if follow and stat.S_ISLNK(info.external_attr >> 16):
            # STAC's layers have symbolic links to their text.
            target = Path(os.path.normpath(path.parent / content.decode(errors="replace")))
            if target not in members:
                raise DiscvizError(f"{path}: a link to a file that is not in the zip")
            return read(target, follow=False)
        return content

    return Files(root, sorted(members), read, lambda path: members[path].file_size, zipped=True)
