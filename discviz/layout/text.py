"""Measuring, wrapping and shortening text."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable
from functools import lru_cache

from discviz.base.direction import directed, is_rtl
from discviz.layout.style import Font

Measure = Callable[[str, Font], float]
"""The width of a line of text."""

_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]+")
# In ems. Each is a little wider than in Helvetica and similar fonts.
_WIDTHS = {
    **dict.fromkeys("ijl'|", 0.25),
    **dict.fromkeys(" ftI.,:;!/\\[]", 0.3),
    **dict.fromkeys('r()-"·', 0.36),
    **dict.fromkeys("mwMW@%…—→", 0.92),
}


def _ems(character: str) -> float:
    if character in _WIDTHS:
        return _WIDTHS[character]
    if unicodedata.combining(character) or unicodedata.category(character) == "Cf":
        return 0
    if unicodedata.east_asian_width(character) in "WF":
        return 1.05
    if character.isupper():
        return 0.72
    return 0.57 if character <= "ž" else 0.64


@lru_cache(maxsize=4096)
def estimate(text: str, font: Font) -> float:
    """The `Measure` for when no font is at hand."""
    return sum(map(_ems, text)) * font.size * (1.08 if font.bold else 1)


def one_line(text: str) -> str:
    """The text without line breaks and control characters."""
    return _UNPRINTABLE.sub(" ", text).strip()


def _fitting(text: str, width: float, font: Font, measure: Measure) -> int:
    """How many characters fit; at least one."""
    ends = range(1, min(len(text), int(width)) + 1)
    return max(1, bisect_right(ends, width, key=lambda end: measure(text[:end], font)))


def elide(text: str, width: float, font: Font, measure: Measure) -> str:
    text = one_line(text)
    if measure(text, font) <= width:
        return text
    room = width - measure("…", font)
    return text[: _fitting(text, room, font, measure)].rstrip() + "…" if room > font.size else ""


def wrap(text: str, width: float, font: Font, measure: Measure) -> list[str]:
    """Break at spaces, and inside a word that is wider than a line (as all of Chinese is).

    Each line keeps the writing direction of the whole text.

    """
    text = one_line(text)
    if measure(text, font) <= width:
        return [text]
    lines = [""]
    for word in text.split(" "):
        if lines[-1] and measure(joined := f"{lines[-1]} {word}", font) <= width:
            lines[-1] = joined
            continue
        while len(word) > width or (len(word) > 1 and measure(word, font) > width):
            end = _fitting(word, width, font, measure)
            lines.append(word[:end])
            word = word[end:]
        lines.append(word)
    rtl = is_rtl(text)
    return [directed(line, rtl) for line in lines[1:]]
