"""The text of an `.ac` file, and the two ways in which offsets count it.

Glozz is a Java program, so it counts UTF-16 units, of which an emoji takes two. educe and
`Edu.spans` count code points, as do the files that scripts and discviz 0.1.0 wrote. No offset after
an emoji suits both. So a text that discviz writes has a box in place of each emoji, and ends with
a key to its boxes. The key is in the text because Glozz never changes that file.
"""

import re
from bisect import bisect_left
from collections.abc import Callable

from discviz.formats.glozz import markup
from discviz.formats.glozz.markup import Element

_WIDE = re.compile("[\U00010000-\U0010ffff]")
"""A character that takes two UTF-16 units."""
_COUNTING = "discvizOffsets"
"""The attribute that says that a file counts UTF-16 units, where a reader would guess wrong."""
_BOX = "\u25a1"
_REPLACED = re.compile(f"{_BOX}|{_WIDE.pattern}")
_OPENING = " [discviz: each U+25A1 above stands in turn for"
_KEY = re.compile(re.escape(_OPENING) + r"((?: U\+(?:25A1|(?:10|[1-9A-F])[0-9A-F]{4}))+)\]\s*\Z")


def decode_text(stored: bytes) -> str:
    """The text with its emoji put back. Offsets in code points are the same as in the file."""
    text = stored.decode()
    if not (key := _KEY.search(text)):
        return text
    *pieces, last = text[: key.start()].split(_BOX)
    meant = [chr(int(code.removeprefix("U+"), 16)) for code in key[1].split()]
    if len(meant) != len(pieces):
        # The text was edited, and which box is which can no longer be told.
        return text
    return "".join(piece + character for piece, character in zip(pieces, meant, strict=True)) + last


def has_key(text: str) -> bool:
    """Whether a text ends with a key. After decoding, that means the key did not fit."""
    return bool(_KEY.search(text))


def encode_text(text: str) -> bytes:
    if _WIDE.search(text) or (_BOX in text and has_key(text)):
        codes = "".join(f" U+{ord(character):X}" for character in _REPLACED.findall(text))
        text = f"{_REPLACED.sub(_BOX, text)}{_OPENING}{codes}]"
    return text.encode(errors="replace")


class Offsets:
    """Converts the offsets of `.aa` files on one text, which is given with its boxes."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._wide = [found.start() for found in _WIDE.finditer(text)]
        self._wide_in_units = [offset + before for before, offset in enumerate(self._wide)]
        self.differ = bool(self._wide)
        """Whether the two ways of counting differ in this text."""

    def to_code_points(self, root: Element) -> bool:
        """Convert a file that has just been parsed. Returns whether it counted UTF-16 units."""
        if not self.differ:
            return True
        if in_units := self._counts_units(root):
            _convert(root, self._code_points)
        return in_units

    def to_units(self, root: Element) -> None:
        """Convert a file to UTF-16 units, for writing."""
        if self.differ:
            _convert(root, lambda offset: offset + bisect_left(self._wide, offset))
            if not self._counts_units(root):
                markup.child(root, "metadata").set(_COUNTING, "UTF-16")

    def _code_points(self, units: int) -> int:
        return units - bisect_left(self._wide_in_units, units)

    def _counts_units(self, root: Element) -> bool:
        """A file does not say how it counts, so take the way in which its spans fit the words."""
        units = markup.annotations(root)  # First, since it refuses offsets that are no numbers.
        if markup.metadata_value(root, _COUNTING):
            return True
        halfway = {offset + 1 for offset in self._wide_in_units}
        as_units = as_code_points = 0
        for unit in units:
            for offset, is_end in zip(unit.offsets, (False, True), strict=False):
                as_code_points += self._fit(offset, is_end)
                if offset in halfway:
                    as_units -= 2
                else:
                    as_units += self._fit(self._code_points(offset), is_end)
        return as_units >= as_code_points

    def _fit(self, offset: int, is_end: bool) -> int:
        """A score for how likely this offset is to be the start or the end of a span."""
        if not 0 <= offset <= len(self._text):
            return -2
        before, after = self._text[offset - 1 : offset], self._text[offset : offset + 1]
        inside, outside = (before, after) if is_end else (after, before)
        if not outside or (outside.isspace() and inside.strip()):
            return 2
        # Chinese and Japanese have no blanks, so their clauses start right after punctuation.
        return int(after.isalnum() and not before.isalnum() and not before.isspace())


def parse_in_code_points(content: bytes, text: bytes) -> Element:
    root = markup.parse_xml(content)
    Offsets(text.decode()).to_code_points(root)
    return root


def _convert(root: Element, count: Callable[[int], int]) -> None:
    for position in root.iter("singlePosition"):
        position.set("index", str(count(int(position.get("index", "")))))
