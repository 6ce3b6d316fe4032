"""Chats as text: `speaker: text` lines, and what WhatsApp, IRC clients and the like export."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from discviz.base.errors import DiscvizError
from discviz.base.limits import MAX_DIALOGUES
from discviz.base.progress import Progress
from discviz.base.words import counted
from discviz.discourse.dialogue import NOTE, Dialogue
from discviz.formats.chat_lines import heads_of, visible
from discviz.formats.disk import Files, is_paperwork
from discviz.formats.format import Format
from discviz.formats.messages import Message, dialogues_of
from discviz.formats.reading import Fault, Reading, shown

SUFFIXES = (".txt", ".log", ".chat", ".weechatlog")

_RULE = re.compile(r"^[ \t]*(?:-{3,}|={3,})[ \t]*$", re.MULTILINE)
# Discord's text export has the channel's name above the messages, and their number below.
_FRAME = re.compile(r"^={60,}\n(?:Guild: |Exported \d)(?:.*\n){1,9}?={60,}$", re.MULTILINE)


class Chat(NamedTuple):
    """The messages of one dialogue."""

    title: str
    """What stands above the first message."""
    messages: list[Message]

    def dialogues(self, name: str) -> list[Dialogue]:
        first, *rest = dialogues_of(name, self.messages)
        return [replace(first, features=((NOTE, self.title),)) if self.title else first, *rest]


def chats_in(text: str, parted: bool = False) -> tuple[list[Chat], list[str]]:
    """Also what the user should check. If `parted`, a line of dashes starts the next chat."""
    lines: list[str] = []
    after_rules = set()
    for line in _FRAME.sub("", "\n".join(text.splitlines())).splitlines():
        if parted and _RULE.match(line):
            after_rules.add(len(lines))
        elif visible(line):
            lines.append(line.strip().removeprefix("\ufeff"))
    heads, doubtful = heads_of(lines)
    # In a log, dashes between two lines of a message are part of that message.
    is_log = all(head.time for head in heads if head)
    cuts = {i for i in after_rules if i < len(lines) and (heads[i] or not is_log)}
    chats = []
    for start, end in pairwise(sorted({0, *cuts, len(lines)})):
        starts = [index for index in range(start, end) if heads[index]] or [start]
        messages = []
        for index, stop in pairwise([*starts, end]):
            head = heads[index] or Message("", visible(lines[index]), context=())
            words = "\n".join([head.text, *map(visible, lines[index + 1 : stop])])
            messages.append(head._replace(text=words.strip()))
        chats.append(Chat("\n".join(map(visible, lines[start : starts[0]])), messages))
    return chats, [*_doubts([visible(lines[index]) for index in doubtful])]


def _doubts(lines: list[str]) -> Iterator[str]:
    if lines:
        yield (
            f"check the speaker of {counted(len(lines), 'line')} read as part of the message "
            f"above, such as {shown(lines[0])}"
        )


def parse_chat(text: str, name: str) -> Dialogue:
    """A line with no speaker continues the turn. Text with no speakers at all is a monologue."""
    try:
        (chat,) = chats_in(text)[0] or [Chat("", [])]
        first, *rest = chat.dialogues(name)
        if rest:
            raise Fault("too long for one dialogue; open it as a file")
    except Fault as error:
        raise DiscvizError(f"{name}: {error}") from error
    return first


def _recognises(files: Files, path: Path) -> bool:
    return path.suffix.lower() in (*SUFFIXES, "")


def _choose(files: Files, layer: str | None, reading: Reading) -> list[Path]:
    return [path for path in files.with_suffix(*SUFFIXES) if not is_paperwork(path)]


def read(files: Files, path: Path, reading: Reading, progress: Progress) -> None:
    text = files.text(path)
    reading.count_lines(path, text)
    if len(_RULE.findall(text)) > MAX_DIALOGUES:
        reading.count(path, MAX_DIALOGUES + 1, "dialogues", MAX_DIALOGUES)
    chats, doubts = chats_in(text, parted=True)
    messages = [message for chat in chats for message in chat.messages]
    lines = sum(one.text.count("\n") + 1 for one in messages)
    lines += sum(len(chat.title.splitlines()) for chat in chats)
    if not any(one.time and one.speaker for one in messages) and (
        sum(bool(one.speaker) for one in messages) * 3 < max(lines, 1)
    ):
        raise Fault("not a chat: expected lines such as `speaker: text`" if chats else "is empty")
    reading.count(path, len(chats), "dialogues", MAX_DIALOGUES)
    # An iPhone gives every chat this name, and the zip the chat's own.
    stem = path.parent.name.removesuffix(".zip") if path.stem == "_chat" else path.stem
    for number, chat in enumerate(chats, 1):
        with reading.part(path, f"dialogue {number}"):
            for dialogue in chat.dialogues(stem if len(chats) == 1 else f"{stem}_{number}"):
                reading.add(path, dialogue)
    for doubt in doubts:
        reading.note(path, doubt)


CHAT = Format("chat", "Chat", SUFFIXES, read, _recognises, _choose, rank=3)
