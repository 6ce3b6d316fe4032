"""Chats as text: `speaker: text` lines, and what WhatsApp, IRC clients and the like export."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from discviz.base.errors import DiscvizError
from discviz.base.limits import MAX_DIALOGUES
from discviz.base.progress import Progress, silent
from discviz.base.words import counted
from discviz.discourse.dialogue import Dialogue
from discviz.formats import chat_programs as programs
from discviz.formats.account import RECORDS
from discviz.formats.chat_dialogues import add_chats
from discviz.formats.chat_lines import Heads, heads_of, is_export, without_codes
from discviz.formats.cutting import Cutter
from discviz.formats.disk import Files, is_readme
from discviz.formats.format import Format
from discviz.formats.messages import Chat, ChatMessage
from discviz.formats.options import ChoiceNeeded
from discviz.formats.reading import Fault, Reading, shown
from discviz.formats.replies import ID_SEPARATOR

SUFFIXES = (".txt", ".log", ".chat", ".weechatlog")

_DASHES = re.compile(r"^[ \t]*(?:-{3,}|={3,})[ \t]*$", re.MULTILINE)
_EDITED = re.compile(r"<(?:This message was edited|Se editó este mensaje\.|Mensagem editada)>$")
_TITLE = "above the first message, kept as a note"
_NOT_READ = {
    "a LINE chat": re.compile(r"\s*(?:\[LINE\]|\d{4}\.\d\d\.\d\d \w+\s*\n\d\d:\d\d\s)"),
    "a CHAT transcript (TalkBank)": re.compile(r"\s*@(?:UTF8|Begin)\s"),
}
# The Ubuntu IRC corpus of Kummerfeld et al. has each log in three forms, and its replies beside it.
_UBUNTU_FILE = re.compile(r"(.*)\.(raw|ascii|tok|annotation)\.txt")
_UBUNTU_REPLY = re.compile(r"([0-9]{1,9})\s+([0-9]{1,9})\s+-")


def chats_in(
    text: str,
    name: str,
    account: Counter[str],
    split_at_dashes: bool = False,
    replies: dict[int, list[int]] | None = None,
) -> tuple[list[Chat], list[str]]:
    """The chats in a text, and warnings. `account` counts its lines, and those left out.

    With `split_at_dashes`, a line of dashes starts the next chat. `replies` gives the parents of
    each line, all by their numbers from 0.
    """
    # Not `splitlines`, which also cuts at one of IRC's codes for style.
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    clean, raw = without_codes(text).split("\n"), text.split("\n")
    numbers = [number for number, line in enumerate(clean) if line.strip()]
    lines = [clean[number].rstrip() for number in numbers]
    account[RECORDS] += len(lines)
    start, end, stated = programs.discord_frame(lines)
    account["Discord's heading and ending"] += len(lines) - (end - start)
    numbers, lines = numbers[start:end], lines[start:end]
    if not lines:
        return [], []
    if (title := programs.zoom_start(lines)) is not None:
        account[_TITLE] += title
        messages = programs.zoom_messages(lines[title:], account)
        return [Chat(name, messages, "\n".join(lines[:title]))], []
    if programs.is_discord(lines, is_framed=start > 0):
        messages = programs.discord_messages(lines, account)
        warning = f"it says that it has {stated} messages, but {len(messages)} were found"
        return [Chat(name, messages)], [] if stated in (None, len(messages)) else [warning]
    breaks: set[int] = set()
    if split_at_dashes and not is_export(lines[0]):
        numbers, breaks = _without_dashes(numbers, clean)
    account["lines of dashes"] += len(lines) - len(numbers)
    lines = [clean[number].strip() for number in numbers]
    heads, doubtful = heads_of(lines, [raw[number] for number in numbers])
    if replies is not None:
        for index, (head, number) in enumerate(zip(heads, numbers, strict=True)):
            parents = ID_SEPARATOR.join(map(str, replies.get(number, ())))
            heads[index] = head and head._replace(id=str(number), reply_to=parents)
    chats = _split(name, lines, heads, breaks, account)
    if not doubtful:
        return chats, []
    count, example = counted(len(doubtful), "line"), shown(lines[doubtful[0]])
    return chats, [
        f"check the speaker of {count} read as part of the message above, such as {example}"
    ]


def _without_dashes(numbers: Sequence[int], lines: Sequence[str]) -> tuple[list[int], set[int]]:
    """The `numbers` without those of lines of dashes, and the positions where dashes stood."""
    kept: list[int] = []
    breaks = set()
    for number in numbers:
        if _DASHES.match(lines[number].rstrip()):
            breaks.add(len(kept))
        else:
            kept.append(number)
    return kept, breaks - {len(kept)}


def _split(
    name: str, lines: Sequence[str], heads: Heads, breaks: set[int], account: Counter[str]
) -> list[Chat]:
    # In a log, dashes between two lines of a message do not end that message.
    if all(head.time for head in heads if head):
        breaks = {index for index in breaks if heads[index]}
    parts = [*pairwise(sorted({0, *breaks, len(lines)}))]
    chats = []
    for number, (start, end) in enumerate(parts, 1):
        own_name = name if len(parts) == 1 else f"{name}_{number}"
        chat = _chat(own_name, lines[start:end], heads[start:end], account)
        chats.append(chat._replace(place=f"dialogue {number}"))
    return chats


def _chat(name: str, lines: Sequence[str], heads: Heads, account: Counter[str]) -> Chat:
    starts = [index for index, head in enumerate(heads) if head] or [0]
    messages = []
    for start, end in pairwise([*starts, len(lines)]):
        head = heads[start] or ChatMessage("", lines[start], context=())
        if end > start + 1 or head.text.endswith(">"):
            words = _EDITED.sub("", "\n".join([head.text, *lines[start + 1 : end]]))
            head = head._replace(text=words.strip(), records=end - start)
        messages.append(head)
    account[_TITLE] += starts[0]
    return Chat(name, messages, "\n".join(lines[: starts[0]]))


def parse_chat(text: str, name: str) -> Dialogue:
    """Read pasted text as one dialogue. Text with no speakers at all is a monologue."""
    reading = Reading()
    try:
        chats, _ = chats_in(text, name, reading.account)
    except Fault as error:
        raise DiscvizError(f"{name}: {error}") from error
    reading.chats += (chat._replace(place="") for chat in chats)
    add_chats(Path(), reading, Cutter([]), silent)
    if len(reading.dialogues) == 1:
        return reading.dialogues[0]
    if reading.dialogues or reading.shared.choice_needed:
        raise DiscvizError(f"{name}: past the limit for one dialogue; open it as a file")
    cause = reading.problems[0].message if reading.problems else "there is no text"
    raise DiscvizError(f"{name}: {cause}")


def _recognises(files: Files, path: Path) -> bool:
    return path.suffix.lower() in (*SUFFIXES, ".cha", "")


def _choose(files: Files, layer: str | None, reading: Reading) -> list[Path]:
    paths = [path for path in files.with_suffix(*SUFFIXES, ".cha") if not is_readme(path)]
    # Of an Ubuntu log's forms only one is read: the raw one, if it is there.
    logs = defaultdict(list)
    for path in paths:
        if found := _UBUNTU_FILE.fullmatch(path.name):
            logs[path.parent, found[1]].append((found[2] != "raw", found[2] == "annotation", path))
    repeats = {path for forms in logs.values() for *_, path in sorted(forms)[1:]}
    files.opened.update(repeats)
    return [path for path in paths if path not in repeats]


def _ubuntu_replies(files: Files, path: Path, lines: int) -> dict[int, list[int]] | None:
    """The parents of each line of an Ubuntu log, if its annotation file lies beside it.

    Each line of that file has two line numbers, from 0. The same number twice starts a thread.
    """
    if not (found := _UBUNTU_FILE.fullmatch(path.name)):
        return None
    if found[2] == "annotation":
        raise Fault(f"holds only the replies of a log; open {found[1]}.raw.txt")
    beside = path.with_name(f"{found[1]}.annotation.txt")
    if not files.has(beside):
        return None
    parents = defaultdict[int, set[int]](set)
    for number, line in enumerate(files.text(beside).splitlines(), 1):
        if link := _UBUNTU_REPLY.fullmatch(line.strip()):
            parent, reply = sorted(map(int, link.groups()))
            parents[reply].update({parent} - {reply})
        if line.strip() and not (link and reply < lines):
            raise Fault(f"{beside.name}, line {number}: {shown(line)} is not two lines of this log")
    return {reply: sorted(own) for reply, own in parents.items()}


def read(files: Files, path: Path, reading: Reading, progress: Progress) -> None:
    text = reading.counted_text(files, path)
    for kind, start in _NOT_READ.items():
        if start.match(text[:200]):
            raise Fault(f"is {kind}, which is not read; save it as lines such as `speaker: text`")
    if len(_DASHES.findall(text)) > MAX_DIALOGUES:
        reading.count_dialogues(path, MAX_DIALOGUES + 1)  # Refuses it before the work of parsing.
    replies = _ubuntu_replies(files, path, max(map(text.count, "\r\n")) + 1)
    if replies is not None and "\n" in text:
        text = text.replace("\r", " ")
    # An iPhone gives every chat this name, and the zip the chat's own.
    stem = path.parent.name.removesuffix(".zip") if path.stem == "_chat" else path.stem
    counts = Counter[str]()
    chats, warnings = chats_in(text, stem, counts, True, replies)
    spoken = [message for chat in chats for message in chat.messages if message.speaker]
    lines = max(counts[RECORDS] - counts["lines of dashes"], 1)
    if not any(message.time for message in spoken) and 3 * len(spoken) < lines:
        table = "for a table, name its columns as in --fields speaker=1,text=2"
        advice = f"not a chat: expected lines such as `speaker: text`; {table}"
        if chats and re.match(r".*[|;\t]", text):
            raise ChoiceNeeded(advice)
        raise Fault(advice if chats else "is empty")
    reading.count_dialogues(path, len(chats))
    reading.chats += chats
    reading.account.update(counts)
    for warning in warnings:
        reading.note(path, warning)


CHAT = Format("chat", "Chat", SUFFIXES, read, _recognises, _choose, rank=3)
