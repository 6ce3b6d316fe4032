"""The ways in which papers count links. A *counting* names one, as in `rooted,macro,longest=5`."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from discviz.base.errors import DiscvizError
from discviz.base.words import shortened

Counting = str
ROOTS = {
    "links": "links counting",
    "rooted": "rooted counting",
    "first": "first-root counting",
}
"""`links` adds no root links, `rooted` one for each EDU without a parent, `first` one for EDU 0."""
AVERAGES = ("micro", "macro", "weighted")
"""Labelled scores are pooled over links, or are a plain or gold-weighted mean over labels."""


class Convention(NamedTuple):
    """A counting, parsed."""

    roots: str = "links"
    average: str = "micro"
    longest: int | None = None
    """Links between EDUs further apart are left out, in gold and prediction alike."""
    forward: bool = False
    """Backward links are left out likewise. An EDU that has no other link becomes a root."""

    @property
    def counting(self) -> Counting:
        parts = [self.roots]
        if self.forward:
            parts.append("forward")
        if self.average != "micro":
            parts.append(self.average)
        if self.longest:
            parts.append(f"longest={self.longest}")
        return ",".join(parts)

    @property
    def description(self) -> str:
        """The counting in words, for a caption."""
        words = ROOTS[self.roots]
        if self.forward:
            words += " of forward links"
        if self.longest:
            words += f" up to distance {self.longest}"
        if self.average != "micro":
            words += f", {self.average}-averaged labelled scores"
        return words


def convention(counting: Counting) -> Convention:
    if not isinstance(counting, str):
        raise DiscvizError(f"a counting is text, such as rooted, not {type(counting).__name__}")
    return _read(counting)


@lru_cache(maxsize=64)
def _read(counting: Counting) -> Convention:
    fields: dict[str, Any] = {}
    for word in map(str.strip, counting.split(",")):
        field = _field(word)
        if not field or (field.keys() & fields.keys()):
            raise DiscvizError(
                f"the counting {shortened(counting, 60)!r} is not links, rooted or first, "
                "perhaps with forward, macro or weighted, and a limit, as in rooted,macro,longest=5"
            )
        fields |= field
    return Convention(**fields)


def _field(word: str) -> dict[str, object]:
    """The field of `Convention` that a word sets. It is empty for an unknown word."""
    if word in ROOTS:
        return {"roots": word}
    if word in AVERAGES:
        return {"average": word}
    if limit := re.fullmatch("longest=([1-9][0-9]{,5})", word):
        return {"longest": int(limit[1])}
    return {"forward": True} if word == "forward" else {}
