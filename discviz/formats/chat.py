"""Plain chat, one `speaker: text` a line, with EDU boundaries proposed by rule."""

import re
from collections import Counter
from itertools import chain, islice
from pathlib import Path

from discviz.base.errors import DiscvizError
from discviz.base.limits import MAX_DIALOGUES, MAX_EDUS
from discviz.base.progress import Progress
from discviz.discourse.dialogue import NOTE, TURN, Dialogue, Edu
from discviz.formats.disk import Files, is_paperwork
from discviz.formats.format import Format
from discviz.formats.names import stac_game
from discviz.formats.reading import EVENT_SPEAKERS, Fault, Reading, check_size

SUFFIXES = (".txt", ".log", ".chat")

_DATE = r"\d{1,4}[/.-]\d\d?[/.-]\d{1,4}"
_TIME = r"\d\d?:\d\d(?::\d\d)?(?:[.:]\d{1,6})?(?:\s?[AaPp][Mm]\b)?"
_TURN = re.compile(
    rf"""(?:[\[(]?(?P<time>(?:{_DATE},?[ T])?{_TIME})[\])]?\s+(?:-\s)?)?
    (?:(?P<number>\d+(?:\.\d+)?)(?:\s:\s|[.)]\s)(?=.{{1,41}}[:：]))?
    (?:<[@+ ]?(?P<nick>[^<>\s]{{1,40}})>[:]?\s
      |(?P<name>[^\s:：]{{1,40}}(?:[ ][^\s:：]{{1,40}}){{0,3}}?)
       (?:[ ]?：|[ \u00a0]?:(?:\s|$)|\t|:(?=[^\W\d]\w))
    )(?P<text>.*)""",
    re.VERBOSE,
)
_RULE = re.compile(r"^[ \t]*(?:-{3,}|={3,})[ \t]*$", re.MULTILINE)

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


def segment(text: str) -> list[str]:
    """Cut a turn at the ends of sentences, and between clauses."""
    return [piece.strip() for piece in _BOUNDARY.split(text, MAX_EDUS) if piece.strip()]


def parse_chat(text: str, name: str) -> Dialogue:
    """A line with no speaker continues the turn. Text with no speakers at all is a monologue."""
    try:
        return _dialogue(_lines(text), name)
    except Fault as error:
        raise DiscvizError(f"{name}: {error}") from error


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.removeprefix("\ufeff").splitlines() if line.strip()]


def _dialogue(lines: list[str], name: str) -> Dialogue:
    check_size(len(lines))
    heads = [_TURN.match(line) for line in lines]
    # Three words before a colon are a sentence's start, unless they come again.
    names = Counter(head["name"] or "" for head in heads if head)
    unlikely = {name for name, count in names.items() if count == 1 and name.count(" ") > 1}
    heads = [None if head and head["name"] in unlikely else head for head in heads]
    first = next((index for index, head in enumerate(heads) if head), 0)
    edus: list[Edu] = []
    speaker, turns = "", 0
    context: dict[str, str] = {}
    for line, head in zip(lines[first:], heads[first:], strict=True):
        if head:
            turns += 1
            speaker = head["nick"] or head["name"]
            context = {TURN: head["number"] or str(turns), "Timestamp": head["time"]}
        shown = tuple(pair for pair in context.items() if pair[1])
        pieces = segment(head["text"].strip() if head else line)
        check_size(len(edus) + len(pieces))
        event = speaker in EVENT_SPEAKERS
        edus += [
            Edu(f"{name}:{index}", speaker, words, context=shown, event=event)
            for index, words in enumerate(pieces, len(edus))
        ]
    if not edus:
        raise Fault("there is no text")
    # What stands above the first turn is a title.
    features = ((NOTE, "\n".join(lines[:first])),) if first else ()
    return Dialogue(
        name, tuple(edus), source_id=name, game=stac_game(name) or name, features=features
    )


def _recognises(files: Files, path: Path) -> bool:
    return path.suffix.lower() in (*SUFFIXES, "")


def _choose(files: Files, layer: str | None, reading: Reading) -> list[Path]:
    return [path for path in files.with_suffix(*SUFFIXES) if not is_paperwork(path)]


def read(files: Files, path: Path, reading: Reading, progress: Progress) -> None:
    """A line of dashes starts the next dialogue."""
    text = files.text(path)
    reading.count_lines(path, text)
    chats = [lines for part in _RULE.split(text.replace("\r", "\n")) if (lines := _lines(part))]
    opening = [bool(_TURN.match(line)) for line in islice(chain(*chats), 300)]
    if sum(opening) * 3 < max(len(opening), 1):
        raise Fault("not a chat: expected lines such as `speaker: text`" if chats else "is empty")
    reading.count(path, len(chats), "dialogues", MAX_DIALOGUES)
    for number, lines in enumerate(chats, 1):
        name = path.stem if len(chats) == 1 else f"{path.stem}_{number}"
        with reading.part(path, f"dialogue {number}"):
            reading.add(path, _dialogue(lines, name))


CHAT = Format("chat", "Chat", SUFFIXES, read, _recognises, _choose, rank=3)
