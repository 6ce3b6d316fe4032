"""From an EDU's text to the words that models and genre profiles read."""

import re
import zlib
from functools import lru_cache
from itertools import chain

_MAX_CHARACTERS = 600
"""Only the start and the end of a longer EDU are read."""

_TOKEN = re.compile(
    r"(?P<wink>;-?[)dp]+(?!\w)|:-?p\b)"
    r"|(?P<smile>[:=]-?(?:[)\]]+|d+\b)|\^_*\^|\bxd\b|<3)"
    r"|(?P<frown>[:=]['-]?(?:[(/\\|]+|[so]\b)|-_+-|>[._]?<)"
    r"|(?P<laugh>\b(?:a?(?:h[ae]+){2,}h?|heh|hah?|lo+l\w*|lmao|rofl)\b)"
    r"|(?P<number>\b\d+\b)"
    r"|\w+(?:'(?:t|s|m|d|ll|ve|re)\b)?|\.\.|[^\w\s]"
)
# Treebanks write "do n't" and "wheat ?"; the model must read them as it reads the chat log.
_CLITIC = re.compile(r" (?=(?:n't|'s|'m|'d|'ll|'ve|'re)\b)")
_REPEATED = re.compile(r"(.)\1{2,}")
_UNSPACED = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]")
_WIDE_MARKS = str.maketrans("？！。，、：；（）", "?!.,,:;()")


def term_hash(term: str) -> int:
    return zlib.crc32(term.encode("utf-8", "replace"))


def spaced(text: str) -> str:
    """The text with blanks around Chinese and Japanese characters, and ASCII punctuation."""
    if text.isascii():
        return text
    return _UNSPACED.sub(r" \g<0> ", text).translate(_WIDE_MARKS)


def words_of(text: str) -> list[str]:
    """Lower-case words and marks, with one word for all numbers and each kind of smiley."""
    if len(text) > _MAX_CHARACTERS:
        text = f"{text[: _MAX_CHARACTERS // 2]} {text[-_MAX_CHARACTERS // 2 :]}"
    text = _REPEATED.sub(r"\1\1", _CLITIC.sub("", text.lower().replace("’", "'")))
    return [*chain.from_iterable(map(_tokens, text.split()))]


@lru_cache(maxsize=1 << 16)
def _tokens(chunk: str) -> list[str]:
    return [f"<{m.lastgroup}>" if m.lastgroup else m[0] for m in _TOKEN.finditer(chunk)]
