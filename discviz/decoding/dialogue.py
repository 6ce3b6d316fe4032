"""Decoding one dialogue."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from discviz.base.progress import Progress, silent
from discviz.base.words import counted
from discviz.decoding.clash import impossible
from discviz.decoding.clock import Clock
from discviz.decoding.pins import usable_pins
from discviz.decoding.result import Result
from discviz.decoding.rules import is_rule
from discviz.decoding.settings import DECODERS, LIFTED_VALUES, Settings, unconstrained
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
    progress: Progress = silent,
) -> Result:
    """Decode under these pins; `dialogue.pins` are not read. Any thread may call.

    `progress` is called now and then, so that it can raise `Cancelled`.
    """
    return _decode_task(Task.alone(dialogue, scores, settings, inventory, pins), progress)


def predict(
    dialogue: Dialogue,
    scores: ScoreTable,
    settings: Settings,
    inventory: Inventory,
    *,
    pins: Sequence[Pin] = (),
    progress: Progress = silent,
) -> Result:
    """As `decode`, but a constraint that clashes with one of the user's rules gives way."""
    return predict_task(Task.alone(dialogue, scores, settings, inventory, pins), progress)


def _decode_task(task: Task, progress: Progress) -> Result:
    settings, pins = task.settings, task.pins
    clock = Clock(progress, settings.time_limit)
    clock.check()
    if not task.scores.size:
        return Result((), "optimal")
    if (stated := task.scores.stated) is not None:
        # The scorer gave a finished graph. Only the user's pins and rules may change it.
        if not (pins or settings.rules):
            return Result(tuple(sorted(stated, key=lambda link: (link.target, link))), "heuristic")
        settings = unconstrained().with_rules(settings.rules)
        task = task.with_settings(settings)
    if pins:
        task = replace(task, pins=usable_pins(pins, task.dialogue))
    result = DECODERS[settings.decoder].solve(task, clock) or impossible(task, progress)
    if stray := len(set(pins)) - len(task.pins):
        note = f"Left out {counted(stray, 'pin')} with an end that is no EDU of this dialogue."
        result = result.with_note(note)
    return result.with_note(settings.disobeyed) if settings.disobeyed else result


def predict_task(task: Task, progress: Progress) -> Result:
    result, settings = _decode_task(task, progress), task.settings
    constraints = [name for name in result.clash if name in LIFTED_VALUES]
    if not (constraints and any(map(is_rule, result.clash))):
        return result
    # Allowing a second root changes the graph least.
    name = "single_root" if "single_root" in constraints else constraints[0]
    freed = predict_task(task.with_settings(settings.without([name])), progress)
    if freed.status == "impossible":
        return result
    note = f"Decoded without {settings.text(name)}, which clashes with a rule."
    return replace(freed, lifted=(name, *freed.lifted)).with_note(note)


def lifted_notes(lifted: Iterable[str], settings: Settings) -> list[str]:
    """A sentence for each constraint that gave way. `lifted` has its name once per dialogue."""
    return [
        f"{counted(count, 'dialogue')} decoded without {settings.text(name)}, "
        "which clashes with a rule."
        for name, count in Counter(lifted).items()
    ]
