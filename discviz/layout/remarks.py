"""The small print above each EDU in the transcript: its turn, act, addressee, reply and time."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from discviz.base.direction import isolated
from discviz.discourse.dialogue import ACT, ADDRESSEE, TURN, Dialogue, Features, feature
from discviz.formats import times
from discviz.formats.replies import FORWARDED, REPLY_TO, reply_links, time_of

_LONG_PAUSE = 600
"""In seconds."""
_FINE_PRINT = re.compile(r"(?<=\d\d:\d\d:\d\d)(?:[.:]\d+)?(?:Z|[+-]\d\d:?\d\d)?")


class Remark(NamedTuple):
    """What stands above one EDU, after its speaker."""

    text: str = ""
    follows_pause: bool = False


def _addressing(context: Features, parents: Sequence[str]) -> tuple[str, str, str]:
    """What an EDU replies to, whom it addresses and where it was forwarded from, or blanks."""
    to, reply, origin = (feature(context, name) for name in (ADDRESSEE, REPLY_TO, FORWARDED))
    reply = "a reply" if reply else ""
    return (
        f"reply to EDU {', '.join(parents)}" if parents else reply,
        f"to {isolated(to)}" if to and to.casefold() != "all" else "",
        f"forwarded from {isolated(origin)}" if origin else "",
    )


def remarks(dialogue: Dialogue, shown: range) -> list[Remark]:
    """A remark for each EDU that is shown. Only the act is repeated from the EDU before."""
    edus = dialogue.edus[shown.start : shown.stop]
    if not any(edu.context for edu in edus):
        return [Remark()] * len(edus)
    stamps = [time_of(edu) for edu in edus]
    pauses = times.pauses(["" if e.event else s for e, s in zip(edus, stamps, strict=True)])
    parents: dict[int, list[str]] = {}
    for link in reply_links(dialogue):
        parents.setdefault(link.target - shown.start, []).append(str(link.source + 1))
    # A narrow column cuts off the end. In a raw chat the time matters more than the turn.
    has_acts = any(feature(edu.context, ACT) for edu in edus)
    found, last = [], ""
    for row, (edu, stamp, pause) in enumerate(zip(edus, stamps, pauses, strict=True)):
        same_speaker = row > 0 and edus[row - 1].speaker == edu.speaker
        new = tuple(it for it in edu.context if not (same_speaker and it in edus[row - 1].context))
        turn = feature(new, TURN)
        act = feature(edu.context, ACT)
        waited = (
            f"{times.pause_in_words(pause)} later"
            if pause and pause.shortest >= _LONG_PAUSE
            else ""
        )
        time, number = isolated(_time(stamp, last)), f"turn {turn}" if turn else ""
        parts = (
            waited,
            number if has_acts else time,
            act if act.casefold() != "other" else "",
            *_addressing(new, parents.get(row, ())),
            time if has_acts else number,
        )
        found.append(Remark(" · ".join(filter(None, parts)), bool(waited)))
        last = stamp or last
    return found


def _time(stamp: str, last: str) -> str:
    """A time stamp without fractions of a second, and without the date if `last` has the same."""

    if stamp == last:
        return ""
    date, clock = times.date_in(stamp)
    if date and date == times.date_in(last)[0]:
        stamp = clock.strip(" ,T").removesuffix(" UTC")
    return re.sub(r"(?<=\d)T(?=\d)", " ", _FINE_PRINT.sub("", stamp))
