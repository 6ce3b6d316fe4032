"""Captions of a call or a film, in WebVTT or SubRip. A sentence may run over several cues.

Teams names the speaker in `<v Name>`, and Zoom before a colon. YouTube's automatic captions *roll*:
a cue repeats the last line of the one before, and a cue of 10 ms between them repeats it too.
"""

import html
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from discviz.base.progress import Progress
from discviz.base.words import counted
from discviz.formats.account import NO_WORDS, RECORDS
from discviz.formats.chat_lines import without_codes
from discviz.formats.disk import Files
from discviz.formats.format import Format
from discviz.formats.messages import Chat, ChatMessage
from discviz.formats.reading import Fault, Reading

_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]{1,200})>")
_TAG = re.compile(r"</?[a-z\d][^<>]*>|\{\\[^{}]*\}")
_CHANGE = re.compile(r"(?:>>+|[-–]\s|-(?=[^\W\d]))\s*")
_NAME = re.compile(r"([^\s:：][^:：]{0,59}?)(?::(?:\s|$)|：)")
_PAUSE = 2
"""After more seconds than this, the same speaker's next cue is a new message."""


class _Line(NamedTuple):
    speaker: str | None
    """None if the line does not say; empty if it says only that the speaker changes."""
    text: str
    opens_cue: bool


def _lines(cue: str, has_voices: bool, name_counts: Counter[str]) -> Iterator[_Line]:
    for number, line in enumerate(filter(str.strip, _VOICE.sub("\n\\g<0>", cue).splitlines())):
        text = " ".join(without_codes(html.unescape(_TAG.sub("", line))).split())
        speaker = None
        if voice := _VOICE.match(line):
            speaker = " ".join(html.unescape(voice[1]).split())
        elif not has_voices:
            if change := _CHANGE.match(text):
                speaker, text = "", text[change.end() :]
            name = _NAME.match(text)
            if name and _is_name(name[1], bool(change) or not number, name_counts[name[1]]):
                speaker, text = name[1].strip(), text[name.end() :]
        yield _Line(speaker, text, not number)


def _is_name(words: str, starts: bool, uses: int) -> bool:
    """Whether the words before a colon are a name, and not a phrase such as `Here is why:`."""
    if not starts:
        return words.isupper() or words.istitle()
    if uses < 2 and words[0].isupper() and words.partition("(")[0].split()[-1].islower():
        return False
    return sum(word.islower() for word in words.partition("(")[0].split()) < 3


def _repeated_lines(
    cues: Sequence[Sequence[_Line]], times: Sequence[tuple[str, str]], is_timed: bool
) -> list[int]:
    """How many lines of each cue only repeat the cue before; all 0 unless the captions roll.

    Captions roll if each word `is_timed`, as on YouTube, or if many cues start with such lines.
    """
    counts = [0] * len(cues)
    for index in range(1, len(cues)):
        before, now = ([line.text for line in cue[-4:]] for cue in cues[index - 1 : index + 1])
        if times[index - 1][1] == times[index][0] and len(cues[index]) <= 4:
            counts[index] = max(n for n in range(len(now) + 1) if not n or before[-n:] == now[:n])
    carried_on = any(0 < count < len(cue) for count, cue in zip(counts, cues, strict=True))
    rolls = is_timed or (carried_on and 3 * sum(map(bool, counts)) > len(cues))
    return counts if rolls else [0] * len(cues)


def _messages(lines: Sequence[tuple[Any, _Line]], names_all: bool) -> list[ChatMessage]:
    """Join each run of lines by one speaker, up to a pause.

    With `names_all`, a cue that names nobody has no speaker. Otherwise the last speaker goes on.
    """
    runs: list[tuple[str, str, list[str]]] = []
    end = 0
    for cue, line in lines:
        last = runs[-1][0] if runs else ""
        default = "" if names_all and line.opens_cue else last
        speaker = default if line.speaker is None else line.speaker
        if not runs or speaker != last or line.speaker == "" or cue.start_in_seconds > end + _PAUSE:
            runs.append((speaker, cue.start, []))
        runs[-1][2].append(line.text)
        end = cue.end_in_seconds
    return [
        ChatMessage(who, " ".join(filter(None, said)), time, records=len(said))
        for who, time, said in runs
    ]


def read(files: Files, path: Path, reading: Reading, progress: Progress) -> None:
    import webvtt

    text = reading.counted_text(files, path)
    try:
        cues = webvtt.from_buffer(text.strip().splitlines(), path.suffix.lower()[1:]).captions
    except (webvtt.errors.MalformedFileError, webvtt.errors.MalformedCaptionError) as error:
        raise Fault(f"not valid captions: {error}") from error
    has_voices = bool(_VOICE.search(text))
    name_counts = Counter(name[1] for cue in cues if (name := _NAME.match(cue.text)))
    found = [[*_lines(cue.raw_text, has_voices, name_counts)] for cue in cues]
    repeats = _repeated_lines(found, [(cue.start, cue.end) for cue in cues], "><c>" in text)
    lines = [
        (cue, line)
        for cue, own, count in zip(cues, found, repeats, strict=True)
        for line in own[count:]
    ]
    firsts = [line.speaker for _, line in lines if line.opens_cue]
    # Zoom and Teams name the speaker of every cue that has a known one. Others name each change.
    names_all = any(one and one == two for one, two in pairwise(firsts))
    reading.chats.append(Chat(path.stem, _messages(lines, names_all)))
    lost = max(0, sum("-->" in line for line in text.splitlines()) - len(cues))
    reading.account[RECORDS] += sum(max(1, len(own)) for own in found) + lost
    reading.account["repeats in rolling captions"] += sum(repeats)
    reading.account[NO_WORDS] += found.count([])
    reading.account["cues with malformed times"] += lost
    if any(firsts) and None in firsts:
        fate = "left without one" if names_all else "given to the speaker before"
        reading.note(path, f"{counted(firsts.count(None), 'cue')} with no speaker, {fate}")
    if lost:
        reading.note(path, f"{counted(lost, 'cue')} not read: the times are malformed", True)


CAPTIONS = Format("captions", "Captions", (".vtt", ".srt"), read, rank=3)
