"""Why no graph exists: a set of settings and pins that clash, from which none can be spared."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from discviz.base.progress import Progress
from discviz.decoding.clock import Clock
from discviz.decoding.pins import describe_pin
from discviz.decoding.result import Result
from discviz.decoding.settings import DECODERS, in_force
from discviz.decoding.task import Task
from discviz.discourse.dialogue import Pin

_Part = str | Pin
_Item = TypeVar("_Item")


def impossible(task: Task, progress: Progress) -> Result:
    """The result for a task that cannot be met."""
    names, decoder = in_force(task.settings), DECODERS[task.settings.decoder]

    def clashes(parts: Sequence[_Part]) -> bool:
        settings = task.settings.without(name for name in names if name not in parts)
        trial = task.with_settings(settings, [part for part in parts if isinstance(part, Pin)])
        # With no time, a search ends at its first valid graph.
        clock = Clock(progress, 0)
        clock.check()
        return decoder.solve(trial, clock) is None

    parts: list[_Part] = minimal_subset([*task.pins, *names], clashes)
    pins = tuple(part for part in parts if isinstance(part, Pin))
    settings_involved = [part for part in parts if isinstance(part, str)]
    in_words = [describe_pin(pin, task.dialogue) for pin in pins]
    *others, last = [*map(task.settings.text, settings_involved), *in_words]
    listed = f"{', '.join(others)} and {last} together" if others else last
    reason = "" if settings_involved else f": {decoder.shape}"
    return Result(
        (),
        "impossible",
        message=f"No graph can meet {listed}{reason}.",
        clash=(*settings_involved, *in_words),
        clashing_pins=pins,
    )


def minimal_subset(parts: list[_Item], suffices: Callable[[Sequence[_Item]], bool]) -> list[_Item]:
    """A subset that suffices, and would not without any one of its parts.

    Long stretches are dropped first, so that many parts take few trials.
    """
    step = len(parts)
    while True:
        before, step = len(parts), (step + 1) // 2
        for start in reversed(range(0, len(parts), step)):
            fewer = parts[:start] + parts[start + step :]
            if fewer and suffices(fewer):
                parts = fewer
        if step == 1 and len(parts) == before:
            return parts
