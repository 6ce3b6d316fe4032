"""Which way a text runs. Qt, browsers and TeX put its letters in order, once they know that.

As in Unicode's own rule, a text runs the way its first letter does. These functions add invisible
marks where that letter is another text's, and leave text alone that has no right-to-left script.
"""

import re
import unicodedata

MARKS = "\u200e\u200f"
"""Two invisible marks, which count as a left-to-right letter and as a right-to-left one."""
_OPEN, _CLOSE = "\u2068", "\u2069"
_ISOLATE = re.compile("[\u2066-\u2068].*?(?:\u2069|$)")
_LEFTWARDS = {"R", "AL", "RLE", "RLO", "RLI"}


def is_rtl(text: str) -> bool:
    if text.isascii():
        return False
    kinds = map(unicodedata.bidirectional, _ISOLATE.sub("", text))
    return next((kind != "L" for kind in kinds if kind in ("L", "R", "AL")), False)


def directed(line: str, rtl: bool) -> str:
    """The line, made to run this way whatever it starts with."""
    return line if is_rtl(line) == rtl else MARKS[rtl] + line


def isolated(text: str) -> str:
    """The text, marked so that each line runs its own way and moves no words around it."""
    if text.isascii() or _LEFTWARDS.isdisjoint(map(unicodedata.bidirectional, text)):
        return text
    return "\n".join(f"{_OPEN}{line}{_CLOSE}" for line in text.split("\n"))


def said(speaker: str, words: str) -> str:
    """`speaker: words`, isolated as one if they run the same way."""
    if not speaker:
        return isolated(words)
    if is_rtl(speaker) and is_rtl(words):
        return isolated(f"{speaker}: {words}")
    return f"{isolated(speaker)}: {isolated(words)}"


def without_isolates(text: str) -> str:
    return text.replace(_OPEN, "").replace(_CLOSE, "")
