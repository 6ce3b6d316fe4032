"""Telling who wrote each line of a chat.

A line's *head* is what starts a message: a *stamp* (date and time), a name, or both. Whether
`menu: soup` has a head depends on the rest of the file, so the file's form is settled first.
"""

import re
from collections import Counter
from collections.abc import Sequence

from discviz.discourse.dialogue import TURN
from discviz.formats.messages import DATE, Message

Heads = list[Message | None]
"""The message that each line starts. None where the line continues the one before."""

# Marks of writing direction, and the codes of IRC and terminals for colour and style.
_INVISIBLE = re.compile(
    r"[\u061c\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff\x02\x0f\x16\x1d\x1f]"
    r"|\x03(?:\d\d?(?:,\d\d?)?)?|\x1b\[[\d;]*m"
)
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
_ZOOM = re.compile(r"From\s+(.+?)(?:\s+to\s.*)?", re.IGNORECASE)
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


def visible(text: str) -> str:
    return _INVISIBLE.sub("", text).strip()


def heads_of(lines: Sequence[str]) -> tuple[Heads, list[int]]:
    """Also the positions of the lines that look as if they had a head, but are taken to go on."""
    shown = [visible(line) for line in lines]
    stamps, rests = zip(*map(_stamped, shown), strict=True) if lines else ((), ())
    named = [None if stamp else _NAMED.match(r) for stamp, r in zip(stamps, rests, strict=True)]
    bare = sum(bool(match and match["name"]) for match in named)
    stamped = [rest for stamp, rest in zip(stamps, rests, strict=True) if stamp]
    nicks = sum(bool(_NICK.match(rest)) for rest in stamped)
    others = (r for r in stamped if not (_NICK.match(r) or _SERVER.match(r) or _STARRED.match(r)))
    sent = sum(bool(_SENT.match(rest)) for rest in others)
    dated = sum(bool(re.search(DATE, stamp)) for stamp in stamps)
    # In an export that starts with a date, messages may quote anything, even another chat.
    is_export = sent > nicks and bool(re.search(DATE, stamps[0]))
    if not is_export:
        if nicks + sum(bool(match and match["nick"]) for match in named) > bare + sent:
            return _irc(stamps, rests), []
        above = [_NAME_FIRST.fullmatch(line) for line in shown]
        if sum(map(bool, above)) > max(len(stamped), 0 if above and above[0] else bare):
            return [m and Message(m[1].strip(), "", m[2] or m[3]) for m in above], []
    if is_export or len(stamped) > bare or dated > 1 or (dated and stamps[0]):
        heads = _log(lines, stamps, rests)
        # Where every message has its date, a colon in another line raises no doubt.
        doubts = [
            stamp or _LIKE_A_STAMP.match(line) or (match and not dated)
            for line, stamp, match in zip(shown, stamps, named, strict=True)
        ]
    else:
        doubts = [_NAMED.match(rest) or _SENT.match(rest.partition("://")[0]) for rest in rests]
        heads = _plain(stamps, rests)
    return heads, [index for index, head in enumerate(heads) if doubts[index] and not head]


def _stamped(line: str) -> tuple[str, str]:
    """A line's stamp, if it has one, and the rest."""
    if found := _STAMP.match(line):
        return " ".join(found[found.lastgroup or 0].split()), line[found.end() :].strip()
    return "", line


def _notice(text: str, time: str) -> Message:
    return Message("", _SERVER.sub("", text, 1) if _SERVER.match(text) else text, time, True)


def _irc(stamps: Sequence[str], rests: Sequence[str]) -> Heads:
    """No message has a second line, so whatever has no nick is an action or a notice."""
    said = [_NICK.match(rest) for rest in rests]
    nicks = {match[1] or match[2] for match in said if match}
    heads: Heads = []
    for time, rest, match in zip(stamps, rests, said, strict=True):
        action = _STARRED.match(rest)
        if match:
            heads.append(Message(match[1] or match[2], match[3], time))
        elif not action or (action[1].startswith("=") and action[2] not in nicks):
            heads.append(_notice(rest, time))
        else:
            heads.append(_action(action, time))
    return heads


def _action(action: re.Match[str], time: str) -> Message:
    """Some clients put a star before what the server says, too."""
    line = action.string[action.start(2) :]
    return _notice(line, time) if _IRC_NOTICE.match(line) else Message(action[2], action[3], time)


def _log(lines: Sequence[str], stamps: Sequence[str], rests: Sequence[str]) -> Heads:
    """Only a stamp starts a message. One in another style was pasted into a message."""
    styles = [
        (visible(line)[0] == "[", re.sub(r"[^/.-]", "", date[0]), date.start() > 4)
        if (date := re.search(DATE, stamp))
        else None
        for line, stamp in zip(lines, stamps, strict=True)
    ]
    usual = next(style for style, stamp in zip(styles, stamps, strict=True) if stamp)
    starts = [i for i, stamp in enumerate(stamps) if stamp and (styles[i] == usual or not usual)]
    sent = {index: _SENT.match(rests[index]) for index in starts}
    names = Counter(match[1].strip() for match in sent.values() if match)
    # Discord's text export has the name alone beside the stamp, and the words below.
    below = names.total() * 2 < len(starts) < sum(not stamp for stamp in stamps) + 1 and not any(
        index + 1 in sent and sent[index] for index in starts
    )
    heads: Heads = [None] * len(lines)
    for index, match in sent.items():
        time, rest = stamps[index], rests[index]
        if below and index + 1 not in sent:
            heads[index] = Message(rest.removesuffix(" (pinned)"), "", time)
        elif rest.startswith("<") and (nick := _NICK.match(rest)):
            heads[index] = Message(nick[1], nick[3], time)
        elif rest.startswith("*") and (action := _STARRED.match(rest)):
            heads[index] = _action(action, time)
        elif not match or _is_notice(lines[index], match[1].strip(), names):
            heads[index] = _notice(rest, time)
        else:
            name = " ".join(match[1].split())
            zoom = None if usual else _ZOOM.fullmatch(name)
            heads[index] = Message(zoom[1] if zoom else name, match[2], time)
    return heads


def _is_notice(line: str, name: str, names: Counter[str]) -> bool:
    """Whether a line with a colon is WhatsApp's own, as in `Ann named the group "Plan: B"`."""
    # An iPhone marks its own words. It marks the line too if they stand for an attachment.
    if line.startswith("[") and f"{name}: \u200e" in line:
        return True
    opening = _QUOTED.search(name)
    if opening and not re.search(r'["”“»’」]', name[opening.end() :]):
        return True
    words = name.split()
    return any(
        " ".join(words[:count]) in names or words[:count] == ["You"]
        for count in range(1, len(words) - 2)
        if words[count].islower()
    )


def _plain(stamps: Sequence[str], rests: Sequence[str]) -> Heads:
    """Three words before a colon start a sentence, unless they have capitals or come again."""
    found = [_NAMED.match(rest) for rest in rests]
    names = Counter(match["name"] for match in found if match)
    heads: Heads = []
    turn = 0
    for time, rest, match in zip(stamps, rests, found, strict=True):
        name = (match["name"] or "") if match else ""
        if _SERVER.match(rest) and rest[-1] not in "*=-":
            heads.append(_notice(rest, time))
        elif match and (name.count(" ") < 2 or names[name] > 1 or name.istitle()):
            turn += 1
            context = (TURN, match["number"] or str(turn)), ("Timestamp", time)
            heads.append(Message(match["nick"] or name, match["text"], time, context=context))
        else:
            heads.append(None)
    return heads
