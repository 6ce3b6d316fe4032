"""Telling who wrote each line of a chat.

A line's *head* is what starts a message: a *stamp* (date and time), a name, or both. Whether
`menu: soup` has a head depends on the rest of the file, so the file's form is settled first.

The forms follow ZNC's `log.cpp`, HexChat's `text.c` and libpurple's `log.c`, and public logs of
irssi, mIRC, Pidgin and WhatsApp, which publishes no format.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from discviz.discourse.dialogue import TURN
from discviz.formats.messages import ChatMessage
from discviz.formats.replies import TIMESTAMP
from discviz.formats.times import DATE, date_in

Heads = list[ChatMessage | None]
"""The message that each line starts. None where the line continues the one before."""

# Marks of writing direction, and the codes of IRC and terminals for colour and style.
_INVISIBLE = re.compile(
    r"[\u061c\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff\x00\x02\x0f\x16\x1d\x1f]"
    r"|\x03(?:\d\d?(?:,\d\d?)?)?|\x1b\[[\d;]*m"
)
_DATE = re.compile(DATE)
_CLOCK = r"\d\d?(?:[:.]|\sh\s)\d\d(?:[:.]\d\d)?"
_TIME = r"\d\d?:\d\d(?::\d\d)?(?:[.:]\d{1,6})?(?:Z|[+-]\d\d:?\d\d|\s?[AaPp]\.?[Mm]\b\.?)?"
# Phones put their language's words around the numbers: `à`, `klo`, `下午`, `p. m.`, `abends`.
_WORDS = r"[^\d\[\]<>:\t]{0,16}?"
_MOMENT = rf"(?:{DATE}(?!\d){_WORDS}{_CLOCK}{_WORDS}|{_WORDS}{_CLOCK}{_WORDS}(?<!\d){DATE})"
_STAMP = re.compile(
    rf"""(?:\[(?P<a>{_MOMENT})\]
      |(?=\d)(?P<b>{_MOMENT})\s[-–](?=\s)
      |[\[(]?(?P<c>(?:{DATE},?[ T]|[^\W\d]{{3,4}}\.?[ ]\d\d[ ](?=\d\d:\d\d:))?{_TIME})[\])]?
       (?:[ ][-–](?=\s))?
    )(?:\s|$)""",
    re.VERBOSE,
)
_LIKE_A_STAMP = re.compile(rf"\W?{DATE}.{{1,40}}?{_CLOCK}.{{1,100}}:")
_NAME_FIRST = re.compile(rf"([^:\t]{{1,60}}?)(?:, \[({_MOMENT})\]|(?:\s\s+|\t)\[?({_TIME})\]?)")
_NAMED = re.compile(
    r"""(?:(?P<number>\d+(?:\.\d+)?)(?:\s:\s|[.)]\s)(?=.{1,41}[:：]))?
    (?:<[~&@%+ ]?(?P<nick>[^<>\s]{1,40})>[:]?(?:\s|$)
      |(?P<name>[^\s:：]{1,40}(?:[ ][^\s:：]{1,40}){0,3}?)
       (?:[ ]?：|[ \u00a0]?:(?:\s|$)|\t|:(?=[^\W\d]\w))
    )(?P<text>.*)""",
    re.VERBOSE,
)
_SENT = re.compile(r"(?:~\s)?([^\t]{1,80}?)(?:：|:(?:\s|$)|\t|:(?=[^\W\d]\w))(.*)")
_QUOTED = re.compile(r'\s["“„«‘]|「')
_NICK = re.compile(
    r"(?:<[~&@%+ ]?([^<>\s]{1,40})>:?(?:\s|$)|[~&@%+]?([\w\[\\`^{|][^\t:]{0,39})\t)(.*)"
)
_STARRED = re.compile(r"(\*\s+|\*\*\*(?=[^\s*])|===\s+)[~&@%+]?(\S+)\s+(.*)")
_SERVER = re.compile(r"(?:-!-|\*{3,4}|={3}|<?--+>?)\s+(?=\S)")
_IRC_NOTICE = re.compile(
    r"\S+\s+(?:[(\[]\S*@|has (?:joined|left|quit|kicked|been kicked|changed the topic)\b"
    r"|(?:is|are) now known as|sets (?:mode|ban)|was kicked|changes topic|gives (?:channel|voice))"
    r"|(?:Joins|Parts|Quits):|Now talking|Topic (?:is|for|set)|Set by|Disconnected"
)
_NOT_NAMES = (None, *(f"Session {word}" for word in ("Start", "Ident", "Time", "Close")))
"""What `_NAMED` may give that is no speaker's name. mIRC writes these words before a colon."""
_IRSSI_DAY = re.compile(r"--- (?:Log opened|Day changed) ")
# Pidgin does not mark its notices, and some have a colon.
_PIDGIN_NOTICE = re.compile(
    r"\S+ \[.*\] entered the room|The topic for |mode \(|Topic for "
    r"|[^:]* (?:left the room|has (?:changed|set) the topic|is now known as|has signed o)"
)
_WHATSAPP_NOTICE = re.compile(r" (?:changed (?:the|this|their)|created (?:the )?group|pinned a)\b")


def without_codes(text: str) -> str:
    return _INVISIBLE.sub("", text)


def is_export(first_line: str) -> bool:
    """Whether a file starts as WhatsApp's do. Its messages may hold anything, even another chat."""
    found = _STAMP.match(first_line.strip())
    return bool(found and found.lastgroup != "c" and not _NICK.match(found.string[found.end() :]))


class _Line(NamedTuple):
    text: str
    raw: str
    """The text with its invisible marks."""
    stamp: str
    rest: str
    """What follows the stamp."""
    date: re.Match[str] | None
    """The date in the stamp."""
    named: re.Match[str] | None
    """The name that starts a line without a stamp."""


def heads_of(texts: Sequence[str], raw: Sequence[str]) -> tuple[Heads, list[int]]:
    """Each line's head, and the positions of the lines that look like a head but have none.

    `raw` has the same lines as `texts`, with their invisible marks.
    """
    lines = list(map(_line, texts, raw))
    form = _form_of(lines)
    if form == "irc":
        return _irc(lines), []
    if form == "name above":
        found = map(_name_above, lines)
        return [m and ChatMessage(m[1].strip(), "", m[2] or m[3]) for m in found], []
    heads = _log(lines) if form == "log" else _plain(lines)
    is_dated = any(line.date for line in lines)

    def looks_like_head(line: _Line) -> bool:
        if form == "plain":
            return bool(_NAMED.match(line.rest) or _SENT.match(line.rest.partition("://")[0]))
        # Where messages have dates, a name and a colon are not enough.
        return bool(line.stamp or _LIKE_A_STAMP.match(line.text) or (line.named and not is_dated))

    return heads, [i for i, head in enumerate(heads) if not head and looks_like_head(lines[i])]


def _line(text: str, raw: str) -> _Line:
    if found := _STAMP.match(text):
        stamp = " ".join(found[found.lastgroup or 0].split())
        return _Line(text, raw, stamp, text[found.end() :].strip(), _DATE.search(stamp), None)
    return _Line(text, raw, "", text, None, _NAMED.match(text))


def _form_of(lines: Sequence[_Line]) -> Literal["log", "name above", "irc", "plain"]:
    """The form that most of the lines with a head have.

    A `log` has `stamp name: text`, `irc` has `<nick> text`, and `plain` has `name: text`. The
    fourth form has `name stamp` on a line of its own, above the message.
    """
    stamped = [line.rest for line in lines if line.stamp]
    named = [line.named for line in lines if line.named]
    log_lines = sum(map(_has_sender, stamped))
    irc_lines = sum(bool(_NICK.match(rest)) for rest in stamped)
    plain_lines = sum(match["name"] not in _NOT_NAMES for match in named)
    # In an export that starts with a date, messages may quote anything, even another chat.
    if log_lines > irc_lines and lines[0].date:
        return "log"
    above = [bool(_name_above(line)) for line in lines]
    others = min(len(stamped), 1) if above and above[0] else max(len(stamped), plain_lines)
    if sum(above) > others:
        return "name above"
    if irc_lines + sum(bool(match["nick"]) for match in named) > plain_lines + log_lines:
        return "irc"
    dated = sum(bool(line.date) for line in lines)
    is_log = len(stamped) > plain_lines or dated > 1 or (dated and lines[0].stamp)
    return "log" if is_log else "plain"


def _has_sender(rest: str) -> bool:
    is_irc = _NICK.match(rest) or _SERVER.match(rest) or _STARRED.match(rest)
    return not is_irc and bool(_SENT.match(rest))


def _name_above(line: _Line) -> re.Match[str] | None:
    return None if line.stamp else _NAME_FIRST.fullmatch(line.rest)


def _notice(text: str, time: str) -> ChatMessage:
    return ChatMessage("", _SERVER.sub("", text, 1) if _SERVER.match(text) else text, time, True)


def _irc(lines: Sequence[_Line]) -> Heads:
    """In IRC no message has a second line, so whatever has no nick is an action or a notice."""
    said = [_NICK.match(line.rest) for line in lines]
    nicks = {match[1] or match[2] for match in said if match}
    heads: Heads = []
    day = ""
    for line, match in zip(lines, said, strict=True):
        time, rest = line.stamp, line.rest
        if match:
            heads.append(ChatMessage(match[1] or match[2], match[3].strip(), time, day=day))
            continue
        if _IRSSI_DAY.match(rest):
            day = "-".join(date_in(rest)[0])
        action = _STARRED.match(rest)
        if not action or (action[1].startswith("=") and action[2] not in nicks):
            heads.append(_notice(rest, time)._replace(day=day))
        else:
            heads.append(_action(action, time)._replace(day=day))
    return heads


def _action(action: re.Match[str], time: str) -> ChatMessage:
    """A starred line: a person's action, or in some clients the server's notice."""
    line = action.string[action.start(2) :]
    if _IRC_NOTICE.match(line):
        return _notice(line, time)
    return ChatMessage(action[2], action[3], time)


def _log(lines: Sequence[_Line]) -> Heads:
    """Only a stamp starts a message. A stamp in another style was pasted into a message."""
    usual = _stamp_style(next(line for line in lines if line.stamp))
    has_nicks = lines[0].text.startswith("Conversation with ") and lines[0].text.endswith("(irc)")

    def starts_message(line: _Line) -> bool:
        return bool(line.stamp) and (not usual or _stamp_style(line) == usual)

    return [_log_head(line, has_nicks) if starts_message(line) else None for line in lines]


def _stamp_style(line: _Line) -> tuple[bool, str, bool] | None:
    """Whether a stamp has brackets, its date's separators, and whether its time comes first."""
    # Pidgin gives the date of older messages only.
    if not line.date or line.text[0] == "(":
        return None
    return line.text[0] == "[", re.sub(r"[^/.-]", "", line.date[0]), line.date.start() > 4


def _log_head(line: _Line, has_nicks: bool) -> ChatMessage:
    time, rest = line.stamp, line.rest
    if rest.startswith("<") and (nick := _NICK.match(rest)):
        return ChatMessage(nick[1], nick[3], time)
    if rest.startswith("*") and (action := _STARRED.match(rest)):
        return _action(action, time)
    if (
        not (sent := _SENT.match(rest))
        or (line.text[0] == "(" and _PIDGIN_NOTICE.match(rest))
        or (has_nicks and " " in sent[1])
        or _is_notice(line.raw, sent[1].strip())
    ):
        return _notice(rest, time)
    return ChatMessage(" ".join(sent[1].split()), sent[2].strip(), time)


def _is_notice(line: str, name: str) -> bool:
    """Whether a line with a colon is WhatsApp's own, as in `Ann named the group "Plan: B"`."""
    # An iPhone puts U+200E before a notice's words. An attachment has one before its line too.
    if ": \u200e" in line and line.lstrip("\ufeff ")[0] == "[" and f"{name}: \u200e" in line:
        return True
    opening = _QUOTED.search(name)
    if opening and not re.search(r'["”“»’」]', name[opening.end() :]):
        return True
    return bool(_WHATSAPP_NOTICE.search(name))


def _plain(lines: Sequence[_Line]) -> Heads:
    """Three or more words before a colon are a name only if they have capitals or come again."""
    found = [_NAMED.match(line.rest) if line.stamp else line.named for line in lines]
    names = Counter(match["name"] for match in found if match)
    heads: Heads = []
    turn = 0
    for line, match in zip(lines, found, strict=True):
        time, rest = line.stamp, line.rest
        name = (match["name"] or "") if match else ""
        if _SERVER.match(rest) and rest[-1] not in "*=-":
            heads.append(_notice(rest, time))
        elif match and (name.count(" ") < 2 or names[name] > 1 or name.istitle()):
            turn += 1
            context = (TURN, match["number"] or str(turn)), (TIMESTAMP, time)
            heads.append(
                ChatMessage(match["nick"] or name, match["text"].strip(), time, context=context)
            )
        else:
            heads.append(None)
    return heads
