"""Messages, which every kind of chat is read into, and their EDUs."""

import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from discviz.base.limits import MAX_EDUS
from discviz.discourse.dialogue import Features, Relation

ATTACHMENT = "[attachment]"
"""Stands for a message that has no words."""

_SUBJECT = r"(?:i|we|you|he|she|it|they|that|there)\b"
_BOUNDARY = re.compile(
    rf"""(?:(?<=[.?!…])(?<!\bmr\.)(?<!\bdr\.)(?<!\bmrs\.)(?<!e\.g\.)(?<!i\.e\.)\s
      |(?<=[。？！])
      |(?<=\w;)\s
      |(?<=,)\s(?=(?:but|so|because|if|unless|then|though|since|sorry|thanks)\b|{_SUBJECT}
          |(?:and|or)\s{_SUBJECT}|(?:do|does|can|could|would|will|what|how|who|anyone)\b)
      |(?<=\w)\s(?=(?:but|because|unless)\s|(?:so|and)\s{_SUBJECT})
      |(?<=\s-)\s
    )(?=\s*[(\["'«“¿¡]?\w)  # a smiley stays with the words before it""",
    re.VERBOSE | re.IGNORECASE,
)
_CALLED = re.compile(r"@?([^\s,:@][^,:\n]{0,59}?)\s?[,:](?:\s+|$)")
_MENTIONED = re.compile(r"@([^\s,:@]+(?: [^\s,:@]+){0,3})")
_AFTER_A_NAME = re.compile(r"[,:]?\s*")
_MOST_ADDRESSEES = 20


class ChatMessage(NamedTuple):
    """What one person sent at one time, or a notice, which is nobody's."""

    speaker: str
    text: str
    time: str = ""
    notice: bool = False
    context: Features | None = None
    """The `context` of its EDUs. None stands for the message's number and time."""
    extra: str = ""
    id: str = ""
    reply_to: str = ""
    addressee: str = ""
    forwarded_from: str = ""
    day: str = ""
    """Its date, where the source gives that apart from the time, as in a file's name."""
    records: int = 1
    """How many lines of the file it is made of."""

    @property
    def stamp(self) -> str:
        return f"{self.day} {self.time}" if self.day and self.time[2:3] == ":" else self.time


def segment(text: str) -> list[str]:
    """Cut a turn at the ends of lines and sentences, and between clauses."""
    pieces = [piece for line in text.splitlines() for piece in _BOUNDARY.split(line, MAX_EDUS)]
    return [*filter(None, map(str.strip, pieces))]


class Chat(NamedTuple):
    """Messages that belong together, before they are cut into dialogues."""

    name: str
    messages: list[ChatMessage]
    title: str = ""
    """What stands above the first message."""
    document: str = ""
    place: str = ""
    """Where the chat is in its file, for error messages."""
    cut: Callable[[str], list[str]] = segment
    """Cuts a message's text into EDUs."""
    links: Callable[[], Iterable[Relation]] | None = None
    """Reads the links of an annotated table. A chat with links is never cut into dialogues."""
    channel: Path | None = None
    """The folder, for a chat that has a file for each day and keeps replies in threads."""


def addressed(text: str, speakers: Mapping[str, str]) -> tuple[list[str], int]:
    """Who is named at a text's start, as in `ann, ` or `@Bo Lee `, and where the rest begins.

    `speakers` has the chat's names by their lower case. A name without `@` must be one of them.
    """
    names: list[str] = []
    start = 0
    while len(names) < _MOST_ADDRESSEES:
        if (found := _CALLED.match(text, start)) and found[1].lower() in speakers:
            names.append(speakers[found[1].lower()])
            start = found.end()
        elif found := _MENTIONED.match(text, start):
            words = found[1].split(" ")
            longest = (" ".join(words[:count]) for count in range(len(words), 1, -1))
            name = next((each for each in longest if each.lower() in speakers), words[0])
            rest = _AFTER_A_NAME.match(text, start + 1 + len(name))
            assert rest
            names.append(speakers.get(name.lower(), name.rstrip(".!?")))
            start = rest.end()
        else:
            break
    return names, start
