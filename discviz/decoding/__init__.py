"""Decoders: from one dialogue's local scores to a graph, with what is known of its optimality."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from discviz.base.errors import DiscvizError
from discviz.base.progress import Progress, silent, stopped
from discviz.base.words import counted
from discviz.decoding.clash import impossible
from discviz.decoding.clock import Clock
from discviz.decoding.pins import placed
from discviz.decoding.result import Result
from discviz.decoding.rules import is_rule
from discviz.decoding.settings import CONSTRAINTS, DECODERS, Settings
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


def predict(
    dialogue: Dialogue,
    scores: ScoreTable,
    settings: Settings,
    inventory: Inventory,
    *,
    pins: Sequence[Pin] = (),
    cancelled: Callable[[], bool] | None = None,
) -> Result:
    """As `decode`, but a constraint that clashes with one of the user's rules gives way."""
    result = decode(dialogue, scores, settings, inventory, pins=pins, cancelled=cancelled)
    others = [name for name in result.clash if name in CONSTRAINTS]
    if not (others and any(map(is_rule, result.clash))):
        return result
    # A further root changes the least.
    name = "single_root" if "single_root" in others else others[0]
    looser = settings.without([name])
    freed = predict(dialogue, scores, looser, inventory, pins=pins, cancelled=cancelled)
    if freed.status == "impossible":
        return result
    note = f"Decoded without {settings.text(name)}, which clashes with a rule."
    return replace(freed, lifted=(name, *freed.lifted)).noting(note)


def lifted_notes(lifted: Iterable[str], settings: Settings) -> list[str]:
    """From the `lifted` of many results."""
    return [
        f"{counted(count, 'dialogue')} decoded without {settings.text(name)}, "
        "which clashes with a rule."
        for name, count in Counter(lifted).items()
    ]


def decode_many(
    dialogues: Sequence[Dialogue],
    tables: Sequence[ScoreTable],
    settings: Settings,
    inventory: Inventory,
    progress: Progress = silent,
    pins: Mapping[str, Sequence[Pin]] | None = None,
) -> list[Result]:
    """`pins` are by dialogue id. The dialogues' own are not read, so that they help no score."""
    results = []
    for done, (dialogue, scores) in enumerate(zip(dialogues, tables, strict=True)):
        progress(done, len(dialogues))
        cancelled = partial(stopped, progress, done, len(dialogues))
        own = pins.get(dialogue.id, ()) if pins else ()
        results.append(
            predict(dialogue, scores, settings, inventory, pins=own, cancelled=cancelled)
        )
    return results
