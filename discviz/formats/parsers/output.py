"""What a parser wrote about one dialogue, before it is known which dialogue that is."""

import re
from dataclasses import dataclass, field
from typing import Any

from discviz.discourse.dialogue import Link

REASONS = ("confidence", "rationale")
"""What a parser may say of a link besides its ends and its label."""
CALL = re.compile(r"(?<![^\s(),;])([^\s(),;]{1,80}) ?\( ?(-?\d{1,9}) ?, ?(-?\d{1,9}) ?\)")


@dataclass
class Output:
    """Links between EDUs, which are given by their numbers from 0 and need not exist."""

    id: str = ""
    links: list[Link] = field(default_factory=list)
    reasons: dict[Link, str] = field(default_factory=dict)
    """For a link that has any `REASONS`, the `extra` of its relation."""
    fields: dict[str, Any] = field(default_factory=dict)
    """The JSON object, which may have scores and a record."""
    edus: dict[int, tuple[str, str]] = field(default_factory=dict)
    """The speaker and words of each EDU that a prompt repeats, by its number."""
    answered: set[int] | None = None
    """For generated text: the EDUs whose parents it gives in a form that can be read."""
    unreadable: list[str] = field(default_factory=list)
    """The pieces of generated text that make no sense."""
    fault: str = ""
    """Why the output cannot be used at all. It still holds its place in the file's order."""

    @property
    def length(self) -> int:
        """How many EDUs the output seems to be about."""
        scores = self.fields.get("scores")
        rows = scores.get("attach") if isinstance(scores, dict) else scores
        ends: list[Any] = [end for link in self.links for end in link[:2]]
        if isinstance(rows, list):
            for number, row in enumerate(rows):
                ends += (row.get("x"), row.get("y")) if isinstance(row, dict) else (number,)
        return 1 + max([0, *(end for end in ends if type(end) is int), *(self.answered or ())])


def read_calls(text: str) -> tuple[list[Link], list[str]]:
    """The links in a text such as `QAP(0,1) ELAB(1,2)`, and the pieces of it that are no link."""
    links = [Link(int(x), int(y), label) for label, x, y in CALL.findall(text)]
    rest = CALL.sub("\n", text).split("\n")
    return links, [piece.strip() for piece in rest if piece.strip(" ,;.")]
