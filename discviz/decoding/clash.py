"""Why no graph exists: a set of settings and pins that clash, from which none can be spared."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from discviz.decoding.clock import Clock
from discviz.decoding.decoders import Task, attempt
from discviz.decoding.pins import describe
from discviz.decoding.result import Result
from discviz.decoding.settings import CONSTRAINTS, in_force
from discviz.discourse.dialogue import Pin

_Part = str | Pin
_TREE = "gives a tree, with one parent for each EDU but the root"
_SHAPES = {
    "ilp": "a graph has no cycles and no link both required and ruled out",
    "mst": f"mst {_TREE}",
    "greedy": f"greedy {_TREE}",
    "astar": "astar gives a tree of forward links under the right frontier",
    "local": "no link is both required and ruled out",
}


def impossible(task: Task, cancelled: Callable[[], bool] | None) -> Result:
    """The result for a task that cannot be met."""
    names = in_force(task.settings)

    def clashes(parts: Sequence[_Part]) -> bool:
        lifted = {name: CONSTRAINTS[name] for name in names if name not in parts}
        trial = replace(
            task,
            settings=task.settings.with_values(lifted),
            pins=[part for part in parts if isinstance(part, Pin)],
        )
        # With no time, a search ends at its first valid graph.
        clock = Clock(cancelled, 0)
        clock.check()
        return attempt(trial, clock) is None

    parts = _least([*task.pins, *names], clashes)
    pins = tuple(part for part in parts if isinstance(part, Pin))
    guilty = [part for part in parts if isinstance(part, str)]
    in_words = [describe(pin, task.dialogue) for pin in pins]
    *others, last = [*map(task.settings.text, guilty), *in_words]
    listed = f"{', '.join(others)} and {last} together" if others else last
    reason = "" if guilty else f": {_SHAPES[task.settings.decoder]}"
    return Result(
        (),
        "impossible",
        message=f"No graph can meet {listed}{reason}.",
        clash=(*guilty, *in_words),
        clashing_pins=pins,
    )


def _least(parts: list[_Part], clashes: Callable[[Sequence[_Part]], bool]) -> list[_Part]:
    """Drop what the clash does not need: long runs first, so that many pins take few trials."""
    run = len(parts)
    while True:
        before, run = len(parts), (run + 1) // 2
        for start in reversed(range(0, len(parts), run)):
            fewer = parts[:start] + parts[start + run :]
            if fewer and clashes(fewer):
                parts = fewer
        if run == 1 and len(parts) == before:
            return parts
