"""From settings to the decoder that they name, and from its choice to a result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, cast

import numpy as np

from discviz.base.words import some
from discviz.decoding import ilp
from discviz.decoding.astar import frontier_tree
from discviz.decoding.candidates import Candidates, Indices, Recipe, Weighing, candidates
from discviz.decoding.clock import Clock
from discviz.decoding.greedy import greedy_tree
from discviz.decoding.ilp.problem import Problem
from discviz.decoding.mst import spanning_tree
from discviz.decoding.pins import demands
from discviz.decoding.result import Result, Status
from discviz.decoding.settings import Settings
from discviz.discourse.dialogue import Dialogue, Link, Pin
from discviz.discourse.labels import Inventory
from discviz.discourse.scores import ScoreTable
from discviz.structure.right_frontier import open_until

_ROOTS_NAMED = 5


@dataclass(frozen=True, slots=True)
class Task:
    dialogue: Dialogue
    scores: ScoreTable
    settings: Settings
    inventory: Inventory
    pins: Sequence[Pin]


def attempt(task: Task, clock: Clock) -> Result | None:
    """The result; None if the settings and pins cannot all be met."""
    decoder, size = task.settings.decoder, len(task.dialogue.edus)
    if decoder == "last":
        return _last(task)
    if not size:
        return Result((), "optimal")
    offered = candidates(task.scores, _recipe(task), task.inventory)
    if offered is None:
        return None
    if decoder == "local":
        chosen = (offered.forced | (offered.weights > 0.5)).nonzero()[0]
        return Result(offered.links(chosen), "heuristic", offered.total(chosen))
    if decoder == "ilp" or (decoder == "astar" and task.settings.right_frontier == "threaded"):
        return _ilp(offered, task.settings, clock)
    result = _tree(task, offered, clock)
    if result and result.message and task.pins:
        # Scores may leave further roots, but pins may not add to them.
        unpinned = attempt(replace(task, pins=()), clock)
        if unpinned and len(_roots(unpinned.links, size)) < len(_roots(result.links, size)):
            return None
    return result


def _recipe(task: Task) -> Recipe:
    settings, dialogue = task.settings, task.dialogue
    decoder, rule = settings.decoder, settings.right_frontier
    weighing = {"ilp": settings.objective, "local": "expected"}.get(decoder, settings.scoring)
    chain = decoder == "ilp" and settings.chain and not dialogue.monologue
    backward: Literal["none", "in turn", "across turns", "any"]
    if decoder == "astar" or (chain and settings.turn):
        backward = "none"
    else:
        # Inside a chained turn, a backward link would close a cycle.
        backward = "across turns" if chain else "in turn" if settings.turn else "any"
    frontier = None
    if decoder == "astar" or (decoder == "ilp" and rule != "off"):
        frontier = tuple(open_until(dialogue.speakers, rule == "threaded"))
    return Recipe(
        cast(Weighing, weighing),
        dialogue.turns,
        backward,
        settings.window,
        chain,
        frontier,
        demands(task.pins, dialogue, task.inventory) if task.pins else (),
    )


def _ilp(offered: Candidates, settings: Settings, clock: Clock) -> Result | None:
    if settings.decoder == "astar":
        problem = Problem(offered, 0.0, max_links=None, max_out=None, max_in=1, rooted=True)
    else:
        problem = Problem(
            offered,
            settings.threshold if settings.objective == "expected" else 0.0,
            min(settings.link_limits(offered.size).values(), default=None),
            settings.max_out,
            settings.max_in,
            settings.single_root,
        )
    if (solution := ilp.solve(problem, clock)) is None:
        return None
    links, worth = offered.links(solution.chosen), problem.worth(solution.chosen)
    message = _further_roots(links, offered.size) if problem.rooted and offered.roots[1:] else ""
    if solution.bound is None:
        return Result(links, "optimal", worth, message=message)
    gap = (solution.bound - worth) / max(abs(solution.bound), abs(worth))
    message = f"The time limit came before a proof: a better graph may exist. {message}"
    return Result(links, "limit", worth, gap, message.strip())


def _tree(task: Task, offered: Candidates, clock: Clock) -> Result | None:
    chosen: Indices | None
    if task.settings.decoder == "mst":
        chosen, proven = spanning_tree(offered, task.scores.root, clock), True
    elif task.settings.decoder == "astar":
        chosen, proven = frontier_tree(offered, task.settings.heuristic, clock) or (None, True)
    else:
        chosen, proven = greedy_tree(offered), False
        if chosen is not None and len(chosen) + len(offered.roots) < offered.size:
            # A backward link has stranded a head out of reach of every parent.
            chosen = spanning_tree(offered, task.scores.root, clock)
    if chosen is None:
        return None
    links = offered.links(chosen)
    status: Status = "optimal" if proven else "heuristic"
    message = _further_roots(links, offered.size) if len(chosen) < offered.size - 1 else ""
    return Result(links, status, offered.total(chosen), message=message)


def _last(task: Task) -> Result:
    scores, size = task.scores, len(task.dialogue.edus)
    labels = [task.inventory.commonest] * size
    for row in (scores.targets - scores.sources == 1).nonzero()[0].tolist():
        if scores.attach[row] > 0 and scores.label_scores[row].any():
            labels[scores.targets[row]] = scores.labels[np.argmax(scores.label_scores[row])]
    links = tuple(Link(edu - 1, edu, labels[edu]) for edu in range(1, size))
    message = "The last decoder cannot honour forced or forbidden links." if task.pins else ""
    return Result(links, "heuristic", message=message)


def _roots(links: Sequence[Link], size: int) -> list[int]:
    return sorted(set(range(size)) - {link.target for link in links})


def _further_roots(links: Sequence[Link], size: int) -> str:
    further = _roots(links, size)[1:]
    named = some([str(edu + 1) for edu in further], _ROOTS_NAMED)
    if len(further) == 1:
        return f"The scores give EDU {named} no usable parent, so it is a further root."
    return f"The scores give EDUs {named} no usable parent, so they are further roots."
