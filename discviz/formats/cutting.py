"""Cutting a chat into dialogues: at pauses, by day, by thread or by size.

Each rule gives every message the name of its part. Several rules apply one after the other.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple

from discviz.base.collections import components
from discviz.base.errors import DiscvizError
from discviz.base.limits import MAX_EDUS
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import speaker_and_turn
from discviz.formats import times
from discviz.formats.messages import ChatMessage
from discviz.formats.replies import parents_of, reply_links, time_of

UNCUT = "none"
_RULE = re.compile(
    r"day|thread|size=(?P<size>[1-9]\d{0,5})|gap=(?P<gap>\d{1,6}(?:\.\d+)?)(?P<unit>[smhd]|min)"
)
_MESSAGES_IN_A_PART = 1_000
_SHORTEST_PAUSE = 300
"""In seconds. A cut by size prefers longer pauses, in steps of this."""
USUAL_SIZE = "size=60"
_MOST_UNCUT = 80
"""No cut is proposed for a chat of up to this many messages."""
_FEWEST_BETWEEN_GAPS = 10
"""A gap is proposed only if it leaves this many messages in a dialogue on average."""


class CutRule(NamedTuple):
    """One way of cutting."""

    kind: str
    amount: float = 0
    """The seconds of a `gap`, or the EDUs of a `size`."""


class Turn(NamedTuple):
    """A message that has words, and its EDUs."""

    message: ChatMessage
    texts: Sequence[str]
    addressee: str = ""


def rules_in(text: str) -> list[CutRule]:
    """Read rules such as `gap=30m,size=40`."""
    text = "".join(text.lower().split())
    if text in ("", UNCUT):
        return []
    rules = []
    for term in text.split(","):
        if not (found := _RULE.fullmatch(term)):
            raise DiscvizError(
                f"dialogues cannot be cut by {term!r}; say gap=30m (or 90s, 2h, 1d), day, thread, "
                f"size=40 or {UNCUT}, or several with commas"
            )
        amount = float(found["gap"]) * times.UNITS[found["unit"][0]] if found["gap"] else 0
        rules.append(CutRule(term.partition("=")[0], amount or int(found["size"] or 0)))
    return rules


class Cutter:
    """Cuts all of a corpus's chats, and keeps notes on the rules that could not be followed."""

    def __init__(self, rules: Sequence[CutRule]) -> None:
        self.rules = rules
        self._applied: set[str] = set()
        self._has_ambiguous_dates = False

    def parts(self, name: str, turns: list[Turn], threaded: bool) -> dict[str, list[Turn]]:
        """A chat's dialogues by name.

        A `threaded` chat is cut by day unless there are rules, and its replies stay with their
        thread.
        """
        parts = {name: turns}
        rules = [CutRule("day")] if threaded and not self.rules else self.rules
        for rule in rules:
            earlier, parts = parts, {}
            for whole, own in earlier.items():
                parts |= _named(whole, own, self._part_names(rule, own, threaded))
        return {key: part for item in parts.items() for key, part in _within_limit(*item).items()}

    def _part_names(self, rule: CutRule, turns: Sequence[Turn], threaded: bool) -> list[str]:
        messages = [turn.message for turn in turns]
        parents = parents_of([(message.id, message.reply_to) for message in messages])
        if rule.kind == "size":
            self._applied.add(rule.kind)
            return _by_size(turns, parents, int(rule.amount))
        if rule.kind == "thread":
            if any(message.reply_to for message in messages):
                self._applied.add(rule.kind)
            return _by_thread(messages, parents)
        if any(message.day or times.stamp_in(message.time) for message in messages):
            self._applied.add(rule.kind)
        if rule.kind == "day":
            names = _by_day(messages, parents)
        else:
            names = self._by_gap(messages, parents, rule.amount, threaded)
        if threaded:
            for reply, own in parents.items():
                names[reply] = names[own[0]]
        return names

    def _by_gap(
        self,
        messages: Sequence[ChatMessage],
        parents: dict[int, list[int]],
        gap: float,
        threaded: bool,
    ) -> list[str]:
        """A pause does not end a dialogue if the next message replies to that dialogue."""
        stamps = [
            "" if message.notice or (threaded and index in parents) else message.stamp
            for index, message in enumerate(messages)
        ]
        names, number, start = [], 1, 0
        for index, pause in enumerate(times.pauses(stamps)):
            if pause and pause.longest >= gap:
                self._has_ambiguous_dates |= pause.shortest < gap
                if pause.shortest >= gap and max(parents.get(index, [-1])) < start:
                    number, start = number + 1, index
            names.append(str(number))
        return names

    def notes(self) -> Iterator[str]:
        for kind in dict.fromkeys(r.kind for r in self.rules if r.kind not in self._applied):
            lacking = "replies" if kind == "thread" else "times that can be read"
            yield f"not cut by {kind}: it has no {lacking}"
        if self._has_ambiguous_dates:
            yield "its dates may have the day or the month first; it is cut only where both agree"


def _named(name: str, turns: Sequence[Turn], suffixes: Sequence[str]) -> dict[str, list[Turn]]:
    parts = defaultdict(list)
    for suffix, turn in zip(suffixes, turns, strict=True):
        parts[suffix].append(turn)
    # A lone part keeps the chat's name, unless it is named by a date.
    is_whole = len(parts) == 1 and "-" not in suffixes[0]
    return {name if is_whole else f"{name}_{suffix}": part for suffix, part in parts.items()}


def _by_day(messages: Sequence[ChatMessage], parents: dict[int, list[int]]) -> list[str]:
    """Name each message's day. Replies at the start of a day stay with the day they answer."""
    days = times.days([message.day or message.time for message in messages])
    for index, own in parents.items():
        if index and any(days[parent] == days[index - 1] for parent in own):
            days[index] = days[index - 1]
    return days


def _by_thread(messages: Sequence[ChatMessage], parents: dict[int, list[int]]) -> list[str]:
    """Name each message's thread. The messages that are in no thread stay together."""
    ties = [(reply, parent) for reply, own in parents.items() for parent in own]
    count, firsts = len(messages), dict[str, int]()
    for index, message in enumerate(messages):
        # Replies to the same missing message are a thread too.
        if message.reply_to and index not in parents:
            ties.append((index, firsts.setdefault(message.reply_to, index)))
    names = ["unthreaded"] * count
    threads = (group for group in components(range(count), ties) if len(group) > 1)
    for number, thread in enumerate(threads, 1):
        for index in thread:
            names[index] = f"thread{number}"
    return names


def _by_size(turns: Sequence[Turn], parents: dict[int, list[int]], size: int) -> list[str]:
    """Each cut goes through the fewest replies, then at the longest pause, then as late as fits."""
    changes = [0] * (len(turns) + 1)
    for reply, own in parents.items():
        for parent in own:
            changes[min(reply, parent) + 1] += 1
            changes[max(reply, parent) + 1] -= 1
    crossing = [*accumulate(changes)]
    before = [*accumulate((len(turn.texts) for turn in turns), initial=0)]
    pauses = times.pauses(["" if turn.message.notice else turn.message.stamp for turn in turns])

    def merit(place: int) -> tuple[int, int, int]:
        pause = pauses[place]
        return -crossing[place], pause.shortest // _SHORTEST_PAUSE if pause else 0, place

    names: list[str] = []
    number = 0
    while (start := len(names)) < len(turns):
        end = start + 1
        while end < len(turns) and before[end + 1] - before[start] <= size:
            end += 1
        if end < len(turns):
            # The best cut is sought in the last two thirds, so that no part is very short.
            end = max(range(start + 1 + (end - start - 1) // 3, end + 1), key=merit)
        number += 1
        names += [str(number)] * (end - start)
    return names


def _within_limit(name: str, turns: list[Turn]) -> dict[str, list[Turn]]:
    """A part with more EDUs than the limit is cut by day, if it has times."""
    if sum(len(turn.texts) for turn in turns) <= MAX_EDUS or not any(t.message.time for t in turns):
        return {name: turns}
    date, step = re.compile(times.DATE), _MESSAGES_IN_A_PART
    days = [[*day] for _, day in groupby(turns, lambda turn: date.findall(turn.message.time))]
    parts = [day[start : start + step] for day in days for start in range(0, len(day), step)]
    return {f"{name}_{number}": part for number, part in enumerate(parts, 1)}


def proposed_cut(corpus: Corpus) -> str:
    """Rules that would cut a corpus's long chats into dialogues of a size to annotate."""
    lines = (
        (dialogue, [next(own) for _, own in groupby(dialogue.edus, speaker_and_turn)])
        for dialogue in corpus.dialogues
        if len(dialogue.edus) > _MOST_UNCUT
    )
    long = [(dialogue, firsts) for dialogue, firsts in lines if len(firsts) > _MOST_UNCUT]
    if not long:
        return UNCUT
    size, sample = USUAL_SIZE, long[:20]
    said = [[edu for edu in firsts if not edu.event] for _, firsts in sample]
    count = sum(map(len, said))
    if 2 * sum(len(reply_links(dialogue)) for dialogue, _ in sample) > count:
        return f"thread,{size}"
    lengths = Counter(p.shortest for own in said for p in times.pauses([*map(time_of, own)]) if p)
    for gap in ("gap=30m", "gap=2h", "gap=8h"):
        (rule,) = rules_in(gap)
        cuts = sum(number for length, number in lengths.items() if length >= rule.amount)
        if 0 < cuts * _FEWEST_BETWEEN_GAPS <= count:
            return f"{gap},{size}"
    return size
