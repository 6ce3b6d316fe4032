"""Keeps control characters in users' text from acting on the terminal."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
"""All control characters but the tab and the line feed."""


class _Escaping:
    """A stream that spells out control characters, as in `\\x1b`."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        self._stream.write(_CONTROL.sub(lambda found: f"\\x{ord(found[0]):02x}", text))
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


@contextmanager
def escaped_output() -> Iterator[None]:
    """Escape whatever the block prints on standard output and standard error."""
    streams = sys.stdout, sys.stderr
    # Without a console, Windows gives None for both.
    sys.stdout, sys.stderr = (_Escaping(stream) if stream else None for stream in streams)
    try:
        yield
    finally:
        sys.stdout, sys.stderr = streams
