"""Wording that messages share, and text as it is compared."""

import re
from collections.abc import Sequence
from functools import lru_cache


def counted(count: int, noun: str) -> str:
    """`1 EDU`, `3,392 EDUs`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some(names: Sequence[str], most: int = 3) -> str:
    """`a, b, c and 2 more`."""
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def first_few(names: Sequence[str]) -> str:
    """`a, b, c, …`, for a message that has given their number."""
    return ", ".join(names[:3]) + (", …" if len(names) > 3 else "")


def first_of(problems: Sequence[object]) -> str:
    """`the first (and 2 more)`."""
    more = f" (and {len(problems) - 1:,} more)" if len(problems) > 1 else ""
    return f"{problems[0]}{more}"


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"


@lru_cache(maxsize=1 << 15)
def letters(text: str) -> str:
    """The text without the case, spacing and punctuation that tools change.

    Cached, since every parser's file repeats the words of its gold.
    """
    return re.sub(r"[\W_]+", "", text.casefold())
