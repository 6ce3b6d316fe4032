"""Messages, which every kind of chat is read into, and the dialogues that are made of them."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from discviz.base.limits import MAX_EDUS
from discviz.discourse.dialogue import TURN, Dialogue, Edu, Features
from discviz.formats.names import stac_game
from discviz.formats.reading import Fault, check_size, is_event

DATE = r"\d{1,4}[/.年년-]\s?\d\d?[/.月월-]\s?\d{1,4}"
_MESSAGES_IN_A_PART = 1_000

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


class Message(NamedTuple):
    """What one person sent at one time, or a notice, which is nobody's."""

    speaker: str
    text: str
    time: str = ""
    notice: bool = False
    context: Features | None = None
    """By default, its number and its time."""
    extra: str = ""


def segment(text: str) -> list[str]:
    """Cut a turn at the ends of lines and sentences, and between clauses."""
    pieces = (piece for line in text.splitlines() for piece in _BOUNDARY.split(line, MAX_EDUS))
    return [piece.strip() for piece in pieces if piece.strip()]


def dialogues_of(
    name: str, messages: Sequence[Message], cut: Callable[[str], Iterable[str]] = segment
) -> list[Dialogue]:
    """One dialogue. A log that is too long for one, and has times, gives one for each day."""
    if not any(message.time for message in messages):
        check_size(len(messages))
    pieces = [
        (one, [" ".join(one.text.split())] if one.notice else [*cut(one.text)]) for one in messages
    ]
    if sum(len(texts) for _, texts in pieces) <= MAX_EDUS or not any(m.time for m in messages):
        return [_dialogue(name, pieces)]
    days = [[*day] for _, day in groupby(pieces, lambda pair: re.findall(DATE, pair[0].time))]
    step = _MESSAGES_IN_A_PART
    parts = [day[start : start + step] for day in days for start in range(0, len(day), step)]
    parts = [part for part in parts if any(texts for _, texts in part)]
    return [_dialogue(f"{name}_{number}", part, name) for number, part in enumerate(parts, 1)]


def _dialogue(
    name: str, pieces: Sequence[tuple[Message, Sequence[str]]], game: str = ""
) -> Dialogue:
    edus: list[Edu] = []
    for number, (one, texts) in enumerate(pieces, 1):
        check_size(len(edus) + len(texts))
        usual = (TURN, str(number)), ("Timestamp", one.time)
        context = tuple(pair for pair in (usual if one.context is None else one.context) if pair[1])
        event = one.notice or is_event(one.speaker, one.text)
        edus += [
            Edu(f"{name}:{index}", one.speaker, text, (), (), context, event, (), one.extra)
            for index, text in enumerate(texts, len(edus))
        ]
    if not edus:
        raise Fault("there is no text")
    return Dialogue(name, tuple(edus), source_id=name, game=stac_game(name) or game or name)
