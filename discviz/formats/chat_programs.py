"""The text that Zoom and DiscordChatExporter write. Each is known by its first lines.

Zoom publishes no format. This follows public files from 2020 to 2025, saved in English, Spanish,
French and Japanese. German and Portuguese are taken to be alike.

    17:29:52<tab> From  Ann : hi             00:23:06<tab>Bo:<tab>Replying to "hi" ho
    18:00:27 From Ann to Everyone : hi       2025-12-11 22:11:08 From Bo to Ann(direct message):
                                             <tab>Replying to "the first 20 or 50 letters...":
                                             <tab>ho
                                             <tab>Cy, Ann:👍

Discord's follows `PlainTextMessageWriter.cs` and `PlainTextMessageExtensions.cs` in
DiscordChatExporter. That text has no ids, and so no replies.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from discviz.formats.messages import ATTACHMENT, ChatMessage
from discviz.formats.reading import Fault
from discviz.formats.times import DATE

_TITLE_LINES = 20
_CLOCK = re.compile(r"^\W?\d.*:\d\d")
_ZOOM_STAMP = rf"((?:{DATE}\s)?\d\d?:\d\d:\d\d(?:\s[AP]M)?)"
_ZOOM_FROM = re.compile(
    rf"{_ZOOM_STAMP}\s+(From|De|Von|開始)\s+(\S.{{0,200}}?)\s?[:：](?:\s|$)(.*)"
)
_ZOOM_CLOUD = re.compile(rf"{_ZOOM_STAMP}\t()([^\t]{{1,200}}):(?:\t|$)(.*)")
_ZOOM_ANY = re.compile(rf"{_ZOOM_STAMP}\s+(?:\S+\s+){{3,}}\S+\s?[:：]")
_ZOOM_TO = {
    opener: re.compile(rf"(.*\S)\s+(?:{word})\s+(\S.*)")
    for opener, word in (("From", "[Tt]o"), ("De", "a|à|para"), ("Von", "an"), ("開始", "終了"))
}
_PRIVATELY = re.compile(r"(.*\S)\s*[(（][^()（）]+[)）]")
_REPLYING = re.compile(r'(?s)Replying to "(?:(.{1,60}?)(?:\.\.\.|…)"|(.{1,60}?)"(?=:?\s|$)):?\s*')
_REACTED = re.compile(
    r'(?s)(?:Reacted to|Se ha reaccionado a|Removed an? \S+ reaction from) ".{1,64}"(?: \w+ \S+)?'
)
_REACTIONS = re.compile(r"\t[^:\t]+:[^\w\s\x00-\x7f\u3000-\u303f]{1,12}")

_FRAME = "=" * 60
_DISCORD_HEAD = re.compile(
    rf"\[((?:{DATE}|\d\d-\w{{3,4}}\.?-\d\d)[^\[\]]{{4,30}})\] "
    r"((?:(?!: ).){1,80}?)(?: \(pinned\))?"
)
_DISCORD_NOTICE = re.compile(
    r"(?:Joined the server|Pinned a message|Started a thread|Left the group|(?:Added|Removed) a "
    r"recipient|(?:Added|Removed) .+ (?:to|from) the group|Started a call that lasted \S+ minutes"
    r"|Changed the channel (?:name|icon))\.|Changed the channel name: .+"
)
_SECTIONS = {
    "{Attachments}": "attachments",
    "{Embed}": "embeds",
    "{Components}": "embeds",
    "{Stickers}": "attachments",
    "{Reactions}": "reactions",
    "{Forwarded Message}": "forwarded messages",
}
_EXPORTED = re.compile(r"Exported (\d[\d\W]*) message\(s\)")


def zoom_start(lines: Sequence[str]) -> int | None:
    """The line at which Zoom's chat starts, below any title. None if it is not Zoom's."""
    start = next((i for i, line in enumerate(lines[:_TITLE_LINES]) if _CLOCK.search(line[:25])), 0)
    first = lines[start]
    if head := _zoom_head(first):
        # `09:15:00 De Wit: hi` is a person's name.
        is_name = head[2] in ("De", "Von") and not _ZOOM_TO[head[2]].fullmatch(head[3])
        is_quoted = start and sum(bool(head.re.fullmatch(line)) for line in lines) < 2
        return None if is_quoted or (is_name and "\t" not in first) else start
    if _ZOOM_ANY.fullmatch(first) and "".join(lines[start + 1 : start + 2]).startswith("\t"):
        raise Fault(
            "Zoom's chat in a language that is not read; replace its words for `From` and `to` by "
            "the English ones"
        )
    return None


def _zoom_head(line: str) -> re.Match[str] | None:
    return _ZOOM_FROM.fullmatch(line) or _ZOOM_CLOUD.fullmatch(line)


def zoom_messages(lines: Sequence[str], left_out: Counter[str]) -> list[ChatMessage]:
    pattern = _ZOOM_FROM if _ZOOM_FROM.fullmatch(lines[0]) else _ZOOM_CLOUD
    heads = {index: head for index, line in enumerate(lines) if (head := pattern.fullmatch(line))}
    names = {head[3]: _ZOOM_TO[head[2]].fullmatch(head[3]) for head in heads.values() if head[2]}
    # Older files name only the receivers of private messages. Any other `to` is part of a name.
    always_to = all(names.values())
    messages = []
    for start, end in pairwise([*heads, len(lines)]):
        time, _, name, first = heads[start].groups()
        both = names.get(name)
        private = both and _PRIVATELY.fullmatch(both[2])
        if both and (always_to or private or both[2] == "Everyone"):
            name = both[1]
        while end > start + 2 and _REACTIONS.fullmatch(lines[end - 1]):
            left_out["reactions"] += 1
            end -= 1
        text = "\n".join(map(str.strip, (first, *lines[start + 1 : end]))).strip()
        if _REACTED.fullmatch(text):
            left_out["reactions"] += end - start
            continue
        speaker, to = (" ".join(each.split()) for each in (name, private[1] if private else ""))
        messages.append(ChatMessage(speaker, text, time, addressee=to, records=end - start))
    return [*_with_replies(messages)]


def _with_replies(messages: Sequence[ChatMessage]) -> Iterator[ChatMessage]:
    """The messages with their ids and parents.

    A reply quotes the start of its parent. If several messages start so, the parent is unknown.
    """
    openings = [_REPLYING.match(message.text) for message in messages]
    quotes = {_quote(opening) for opening in openings if opening}
    lengths = {len(quote) for quote, is_whole in quotes if not is_whole}
    candidates = defaultdict[tuple[str, bool], list[str]](list)
    for number, (message, opening) in enumerate(zip(messages, openings, strict=True), 1):
        if opening:
            found = candidates[quote := _quote(opening)]
            parent = found[0] if len(found) == 1 else f"unknown {number}"
            text = message.text[opening.end() :] or ATTACHMENT
            message = message._replace(text=text, reply_to=parent)
        else:
            words = " ".join(message.text.split())
            for quote in quotes & {(words, True), *((words[:n], False) for n in lengths)}:
                candidates[quote].append(str(number))
        yield message._replace(id=str(number)) if quotes else message


def _quote(opening: re.Match[str]) -> tuple[str, bool]:
    """The quoted words, and whether they are the whole message."""
    return " ".join((opening[1] or opening[2]).split()), not opening[1]


def discord_frame(lines: Sequence[str]) -> tuple[int, int, int | None]:
    """The range of lines between Discord's heading and ending, and the messages that it states."""
    start, end, stated = 0, len(lines), None
    if end > 2 and lines[0].startswith(_FRAME) and lines[1].startswith("Guild: "):
        start = next((i + 1 for i in range(2, end) if lines[i].startswith(_FRAME)), 0)
    if end > 2 and lines[-1].startswith(_FRAME) and (ending := _EXPORTED.fullmatch(lines[-2])):
        end, stated = max(start, end - 3), int(re.sub(r"\D", "", ending[1])[:18])
    return start, end, stated


def is_discord(lines: Sequence[str], is_framed: bool) -> bool:
    """Whether the lines are Discord's.

    Without its heading and ending, that shows in each stamp and name having a line to themselves.
    """
    is_head = _DISCORD_HEAD.fullmatch
    if is_framed or len(lines) < 2:
        return is_framed and bool(is_head(lines[0]))
    stamped = (line for line in lines[:200] if re.match(rf"\[{DATE}", line))
    return bool(is_head(lines[0])) and not is_head(lines[1]) and all(map(is_head, stamped))


def discord_messages(lines: Sequence[str], left_out: Counter[str]) -> list[ChatMessage]:
    heads = {i: head for i, line in enumerate(lines) if (head := _DISCORD_HEAD.fullmatch(line))}
    messages = []
    for start, end in pairwise([*heads, len(lines)]):
        words: list[str] = []
        section = ""
        for line in map(str.strip, lines[start + 1 : end]):
            if section := _SECTIONS.get(line, section):
                left_out[section] += 1
            else:
                words.append(line)
        time, name = heads[start].groups()
        message = ChatMessage(name, "\n".join(words) or ATTACHMENT, time, records=len(words) + 1)
        if _DISCORD_NOTICE.fullmatch(message.text):
            message = message._replace(speaker="", text=f"{name}: {message.text}", notice=True)
        messages.append(message)
    return messages
