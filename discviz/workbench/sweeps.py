"""Sweeps: what the corpus, or the dialogue on screen, gives at every value of one setting.

The window asks for them in short parts, each of which runs as a job in another process.
"""

import time
import zlib
from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

from discviz.analysis.curves import CurvePoint, point, sliders
from discviz.analysis.lineup import Lineup
from discviz.analysis.study import Study
from discviz.base.progress import Progress
from discviz.decoding import predict
from discviz.decoding.settings import Settings, Value, applies, spec_of
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.labels import Inventory
from discviz.discourse.scores import ScoreTable

T = TypeVar("T")
QUICK = 0.02
"""Seconds. A value that takes longer is slow, and lets the quick ones of other sweeps go first."""
_PART_SECONDS = 0.05
_TRIAL_SECONDS = 0.5


class SweepPart(NamedTuple, Generic[T]):
    """The results at the first few of the values that were asked for."""

    results: dict[Value, T]
    seconds: float
    """The time that the last value took. The next is tighter, and seldom takes less."""


def swept(settings: Settings) -> list[str]:
    """The names of the settings that have a sweep: the sliders, then the other constraints."""
    constraints = (name for name in settings.constraints if applies(name, settings))
    return list(dict.fromkeys([*sliders(settings), *constraints]))


def values_to_try(name: str, settings: Settings) -> list[Value]:
    """The present value, and then the control's stops from the quickest to decode."""
    spec = spec_of(name)
    # A limit or a threshold is quickest at its high end. A weight, which alone can be negative,
    # is quickest at its low end, where it adds no links.
    downwards = spec.kind in ("int", "float") and spec.minimum >= 0
    stops = reversed(spec.stops()) if downwards else spec.stops()
    return list(dict.fromkeys([settings.values[name], *stops]))


def _sweep_part(result_at: Callable[[Value], T], values: Sequence[Value]) -> SweepPart[T]:
    results, seconds, end = {}, 0.0, time.monotonic() + _PART_SECONDS
    for value in values:
        start = time.monotonic()
        results[value] = result_at(value)
        seconds = time.monotonic() - start
        if seconds > QUICK or time.monotonic() > end:
            break
    return SweepPart(results, seconds)


def corpus_points(
    study: Study, lineup: Lineup, name: str, values: Sequence[Value], progress: Progress
) -> SweepPart[CurvePoint]:
    run = study.judge_or_refuse(lineup, progress)
    return _sweep_part(lambda value: point(run, name, value, progress), values)


def graph_digests(
    dialogue: Dialogue,
    scores: ScoreTable,
    settings: Settings,
    inventory: Inventory,
    name: str,
    values: Sequence[Value],
    progress: Progress,
) -> SweepPart[int | None]:
    """Equal graphs have equal digests. None stands for one that was not found in time."""

    def digest(value: Value) -> int | None:
        trial = settings.with_values({name: value, "time_limit": _TRIAL_SECONDS})
        result = predict(dialogue, scores, trial, inventory, pins=dialogue.pins, progress=progress)
        return None if result.status == "limit" else zlib.crc32(repr(result.graph).encode())

    return _sweep_part(digest, values)
