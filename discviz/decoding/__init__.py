"""Decoders: from one dialogue's local scores to a graph, with what is known of its optimality."""

from collections.abc import Callable, Sequence
from functools import partial

from discviz.base.errors import DiscvizError
from discviz.base.progress import Progress, silent, stopped
from discviz.base.words import counted
from discviz.decoding.clash import impossible
from discviz.decoding.clock import Clock
from discviz.decoding.pins import placed
from discviz.decoding.result import Result
from discviz.decoding.settings import DECODERS, Settings
from discviz.decoding.task import Task
from discviz.discourse.dialogue import Dialogue, Pin
from discviz.discourse.labels import Inventory
from discviz.discourse.scores import ScoreTable


def decode(
    dialogue: Dialogue,
    scores: ScoreTable,
    settings: Settings,
    inventory: Inventory,
    *,
    pins: Sequence[Pin] = (),
    cancelled: Callable[[], bool] | None = None,
) -> Result:
    """Decode under these pins; `dialogue.pins` are not read. Any thread may call.

    Raises `Cancelled` soon after `cancelled` first returns true.
    """
    if scores.size != len(dialogue.edus):
        raise DiscvizError(
            f"{dialogue.id}: the scores are for {counted(scores.size, 'EDU')}, "
            f"but it has {len(dialogue.edus)}"
        )
    clock = Clock(cancelled, settings.time_limit)
    clock.check()
    if not scores.size:
        return Result((), "optimal")
    task = Task(dialogue, scores, settings, inventory, placed(pins, dialogue) if pins else ())
    result = DECODERS[settings.decoder].solve(task, clock) or impossible(task, cancelled)
    if stray := len(set(pins)) - len(task.pins):
        note = f"Left out {counted(stray, 'pin')} with an end that is no EDU of this dialogue."
        result = result.noting(note)
    return result.noting(settings.disobeyed) if settings.disobeyed else result


def decode_many(
    dialogues: Sequence[Dialogue],
    tables: Sequence[ScoreTable],
    settings: Settings,
    inventory: Inventory,
    progress: Progress = silent,
) -> list[Result]:
    """Decode without pins, so that the results can be scored."""
    results = []
    for done, (dialogue, scores) in enumerate(zip(dialogues, tables, strict=True)):
        progress(done, len(dialogues))
        cancelled = partial(stopped, progress, done, len(dialogues))
        results.append(decode(dialogue, scores, settings, inventory, cancelled=cancelled))
    return results
