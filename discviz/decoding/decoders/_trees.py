"""What the decoders of trees share."""

from collections.abc import Callable
from dataclasses import replace

from discviz.base.arrays import Indices
from discviz.decoding.candidates import Candidates, candidates
from discviz.decoding.clock import Clock
from discviz.decoding.effects import Cap, Root
from discviz.decoding.records import Spec
from discviz.decoding.result import Result, Status, further_roots
from discviz.decoding.task import Task

TREE = (Cap("target", 1), Root())
IN_WORDS = "gives a tree, with one parent for each EDU but the root"
ONE_PARENT = ("local", "a tree has one parent for each EDU, and no cycle")
SCORING = Spec(
    "scoring",
    "Scoring",
    "joint: weigh a link by its attachment and label scores together. "
    "pipeline: choose links by attachment alone, then label them.",
    "choice",
    default="pipeline",
    choices=("pipeline", "joint"),
)

Tree = tuple[Indices, bool] | None
"""The chosen candidates, and whether they are proven optimal. None if pins rule out all trees."""


def _extra_roots(offered: Candidates, chosen: Indices) -> int:
    """How many more roots the tree has than the links on offer call for."""
    return offered.size - len(chosen) - len(offered.roots)


def solve_tree(
    find: Callable[[Task, Candidates, Clock], Tree], task: Task, clock: Clock
) -> Result | None:
    offered = candidates(task, task.settings.scoring)
    if offered is None or (found := find(task, offered, clock)) is None:
        return None
    chosen, proven = found
    links = offered.links(chosen)
    message = further_roots(links, offered.size)
    if message and task.pins:
        # Scores may leave further roots, but pins may not add to them.
        free = replace(task, pins=())
        all_offered = candidates(free, task.settings.scoring)
        if all_offered and (unpinned := find(free, all_offered, clock)):
            unavoidable = _extra_roots(all_offered, unpinned[0])
            if _extra_roots(offered, chosen) > unavoidable:
                return None
    status: Status = "optimal" if proven else "heuristic"
    return Result(links, status, offered.total(chosen), message=message)
