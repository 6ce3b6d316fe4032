"""Reading and writing whole files, with the project's own errors."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from discviz.base.errors import DiscvizError
from discviz.base.limits import MAX_FILE_BYTES
from discviz.base.scratch import scratch_in


@contextmanager
def naming(path: Path | str) -> Iterator[None]:
    """Turn a failure of the system or of text decoding into an error that names the file."""
    try:
        yield
    except OSError as error:
        raise DiscvizError(f"{path}: {error.strerror or error}") from error
    except UnicodeDecodeError as error:
        raise DiscvizError(
            f"{path}: not UTF-8 text (byte {error.start}); save it as UTF-8"
        ) from error


def file_name(text: str) -> str:
    """A name from a user's text that stays inside its folder, on any system."""
    # Systems limit a name to 255 bytes, and a Chinese character takes three.
    end = re.sub(r"[^\w.+@#-]+", "_", text).encode()[-150:]
    name = end.decode(errors="ignore").lstrip(".") or "_"
    is_windows_device = re.match(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)", name)
    return f"_{name}" if is_windows_device else name


def file_version(path: Path) -> tuple[Path, int, int]:
    """A value that changes whenever the file is written: its full path, time and size."""
    with naming(path):
        status = path.stat()
    return path.absolute(), status.st_mtime_ns, status.st_size


def read_bytes(path: Path) -> bytes:
    with naming(path):
        if path.stat().st_size > MAX_FILE_BYTES:
            raise DiscvizError(f"{path}: larger than the limit of {MAX_FILE_BYTES >> 20} MB")
        return path.read_bytes()


def read_text(path: Path) -> str:
    with naming(path):
        return read_bytes(path).decode("utf-8-sig")


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Give a scratch path for a file or folder, which becomes `path` only if all goes well."""
    with naming(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with scratch_in(path.parent) as scratch:
            yield scratch / path.name
            (scratch / path.name).replace(path)


def write_bytes(path: Path, content: bytes) -> None:
    """Write the whole file or leave it as it was. A link, pipe or device is written through."""
    with naming(path):
        if path.exists() and not path.is_file():
            path.write_bytes(content)
            return
        path = path.resolve() if path.is_symlink() else path
    with atomic(path) as scratch, scratch.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())
