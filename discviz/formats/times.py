"""The time that passes between messages, from their stamps as the source wrote them.

`3/5/24` does not say which number is the month. Every order that fits all of a chat's stamps is
tried, and where several do, a pause has a shortest and a longest length.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

DATE = r"\d{1,4}[/.年년-]\s?\d\d?[/.月월-]\s?\d{1,4}"
DAY = 24 * 3600
UNITS = {"d": DAY, "h": 3600, "m": 60, "s": 1}

_DATE = re.compile(DATE)
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = "|".join(_MONTHS)
# As in `25-Mar-21`, and in `Mar 25 12:18:01 2021`, where the year or the clock may be missing.
_NAMED_DATE = re.compile(
    rf"(?P<first>\d\d?)-(?P<middle>{_MONTH})-(?P<last>\d+)"
    rf"|\b(?P<month>{_MONTH})\s+(?P<day>\d\d?)\b(?=(?:\s[\d:]{{8}})?\s(?P<year>\d{{4}})|)",
    re.IGNORECASE,
)
_CLOCK = re.compile(r"(\d\d?)(?:[:.]|\sh\s)(\d\d)(?:[:.](\d\d)(?:\.\d+)?)?(?:([+-]\d\d):?(\d\d))?")
_MORNING = re.compile(
    r"(?i)a\.?\s?m\b|上午|凌晨|清晨|早上|午前|오전|ص|vorm|morgens|manhã|madrugada"
)
_EVENING = re.compile(
    r"(?i)p\.?\s?m\b|[下中]午|晚|午後|오후|م|nachm|mittags|abends|tarde|noite|noche"
)
_EPOCH = re.compile(r"([0-9]{10})(?:[0-9]{3}|\.[0-9]+)?")
_YEAR_FIRST, _DAY_FIRST, _MONTH_FIRST = (0, 1, 2), (2, 1, 0), (2, 0, 1)
_LOGGING_DELAY = 300
"""A message may be logged so many seconds after a later one, without a day having passed."""


class Stamp(NamedTuple):
    """The numbers in a stamp."""

    date: tuple[str, ...]
    """The date's three numbers in their written order. Empty if there is no date."""
    clock: int
    """Seconds since midnight."""
    is_ambiguous: bool
    """Whether it could be from a 12-hour clock."""
    zone: int


class Pause(NamedTuple):
    """A pause's length in seconds, which is a range if the dates can be read in several ways."""

    shortest: int
    longest: int


def date_in(text: str) -> tuple[tuple[str, ...], str]:
    """The numbers of the date, and the text without it. A month's name settles their order."""
    if found := _DATE.search(text):
        numbers = tuple(re.findall(r"\d+", found[0]))
    elif found := _NAMED_DATE.search(text):
        month = _MONTHS.index((found["month"] or found["middle"]).lower()) + 1
        year = (found["year"] or found["last"] or "").rjust(2, "0")
        numbers = (f"20{year}"[-4:], f"{month:02}", f"{found['day'] or found['first']:0>2}")
    else:
        return (), text
    return numbers, f"{text[: found.start()]} {text[found.end() :]}"


@lru_cache(maxsize=1 << 12)
def stamp_in(text: str) -> Stamp | None:
    numbers, rest = date_in(text[:100])
    if not (found := _CLOCK.search(rest)):
        return Stamp(numbers, 0, False, 0) if numbers else None
    hour, minute, second, zone_hours, zone_minutes = (int(each or 0) for each in found.groups())
    evening = bool(_EVENING.search(rest))
    if has_half := evening or bool(_MORNING.search(rest)):
        hour = hour % 12 + 12 * evening
    zone = 3600 * zone_hours + 60 * (zone_minutes if zone_hours >= 0 else -zone_minutes)
    return Stamp(numbers, 3600 * hour + 60 * minute + second, not has_half and 0 < hour < 13, zone)


def pauses(times: Sequence[str]) -> list[Pause | None]:
    """The pause before each time. None for the first, and for a time that cannot be read."""
    stamps = {index: stamp for index, time in enumerate(times) if (stamp := stamp_in(time))}
    if any(stamp.date for stamp in stamps.values()):
        stamps = {index: stamp for index, stamp in stamps.items() if stamp.date}
        alternatives = _dated_steps([*stamps.values()])
    else:
        alternatives = _clock_steps([*stamps.values()])
    found: list[Pause | None] = [None] * len(times)
    for index, lengths in zip([*stamps][1:], zip(*alternatives, strict=True), strict=False):
        found[index] = Pause(max(min(lengths), 0), max(*lengths, 0))
    return found


def _clock_steps(stamps: Sequence[Stamp]) -> list[list[int]]:
    """Like `_dated_steps`, for stamps without dates.

    A clock that goes back has passed midnight, or noon if it counts to twelve only.
    """
    if any(stamp.clock >= DAY for stamp in stamps):
        return []
    period = DAY // 2 if all(stamp.is_ambiguous for stamp in stamps) else DAY
    steps = (later.clock - earlier.clock for earlier, later in pairwise(stamps))
    return [[(step + _LOGGING_DELAY) % period - _LOGGING_DELAY for step in steps]]


def _dated_steps(stamps: Sequence[Stamp]) -> list[list[int]]:
    """The seconds from each stamp to the next, for each order of day, month and year that fits.

    The orders that fit are those in which time goes back least often.
    """
    dates = {stamp.date for stamp in stamps}
    alternatives = {}
    for order in (_DAY_FIRST, _MONTH_FIRST, _YEAR_FIRST):
        with suppress(ValueError):  # The dates do not fit this order.
            days = {each: _day(*(int(each[place]) for place in order)) for each in dates}
            moments = (DAY * days[stamp.date] + stamp.clock - stamp.zone for stamp in stamps)
            alternatives[order] = [later - earlier for earlier, later in pairwise(moments)]
    backward = {order: sum(step < 0 for step in steps) for order, steps in alternatives.items()}
    fewest = min(backward.values(), default=0)
    fitting = {order: steps for order, steps in alternatives.items() if backward[order] == fewest}
    # Most dates also fit `yy/mm/dd`, which puts a year between one day and the next. So that
    # order is kept only if it gives the shortest chat.
    if fitting and min(fitting, key=lambda order: sum(fitting[order])) != _YEAR_FIRST:
        fitting.pop(_YEAR_FIRST, None)
    return [*fitting.values()]


def _day(year: int, month: int, day: int) -> int:
    return date(year if year > 99 else 2000 + year, month, day).toordinal()


def days(times: Sequence[str]) -> list[str]:
    """Each time's date, or without dates a number that goes up when the clock passes midnight."""
    stamps = [*map(stamp_in, times)]
    if first := next((stamp.date for stamp in stamps if stamp and stamp.date), None):
        dates = [first]
        for stamp in stamps:
            dates.append(stamp.date if stamp and stamp.date else dates[-1])
        return ["-".join(numbers) for numbers in dates[1:]]
    counts_to_twelve = all(stamp.is_ambiguous for stamp in stamps if stamp)
    found, number, clock = [], 1, 0
    for stamp in stamps:
        if stamp and not counts_to_twelve:
            number, clock = number + (stamp.clock < clock - _LOGGING_DELAY), stamp.clock
        found.append(str(number))
    return found


def pause_in_words(pause: Pause) -> str:
    """Such as `25 min`, `3 h` or `at least 2 days`. It is rounded down."""
    seconds = pause.shortest
    size, unit = 60, "min"
    if seconds >= 2 * DAY:
        size, unit = DAY, "days"
    elif seconds >= 2 * 3600:
        size, unit = 3600, "h"
    return f"{'at least ' if pause.longest > seconds else ''}{seconds // size} {unit}"


def from_epoch(value: str) -> str:
    """Seconds or milliseconds since 1970 as a date. Any other value stays as it is."""
    if found := _EPOCH.fullmatch(value):
        return f"{datetime.fromtimestamp(int(found[1]), UTC):%Y-%m-%d %H:%M:%S} UTC"
    return value
