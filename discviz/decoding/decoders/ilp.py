"""The best acyclic graph under the constraints. The solvers are in `decoding.ilp`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from discviz.base.arrays import Indices, Mask
from discviz.base.progress import Progress, pinned_at
from discviz.decoding import ilp
from discviz.decoding.batch import ScoreBatch
from discviz.decoding.batch_result import BatchResult
from discviz.decoding.candidates import Candidates, Weighing, batch_candidates, candidates
from discviz.decoding.clock import Clock
from discviz.decoding.effects import Effect
from discviz.decoding.ilp.problem import IlpProblem
from discviz.decoding.records import Decoder, Spec
from discviz.decoding.result import Result
from discviz.decoding.task import Task

if TYPE_CHECKING:
    from discviz.decoding.settings import Settings

OBJECTIVE = Spec(
    "objective",
    "Objective",
    "paper: every link adds its attachment and label scores, so the limits decide how many "
    "there are. expected: a link counts only as far as it is likelier than the threshold.",
    "choice",
    default="expected",
    choices=("expected", "paper"),
)
THRESHOLD = Spec(
    "threshold",
    "Threshold",
    "How likely a link must be to be added when no constraint asks for it. Lower gives more links.",
    "float",
    default=0.5,
    maximum=1,
    step=0.01,
    highest=1,
    read_if=lambda settings: settings.objective == "expected",
)


def problem_of(task: Task, weighing: Weighing) -> IlpProblem | None:
    """None if a link is both required and ruled out."""
    if (offered := candidates(task, weighing)) is None:
        return None
    return _problem(offered, task.settings, weighing, task.batch, np.array([task.index]))


def _problem(
    offered: Candidates,
    settings: Settings,
    weighing: Weighing,
    batch: ScoreBatch,
    dialogues: Indices | None,
) -> IlpProblem:
    max_links = batch.max_links(settings.effects.budgets)
    if max_links is not None and dialogues is not None:
        max_links = max_links[dialogues]
    threshold = settings.threshold if weighing == "expected" else 0.0
    return IlpProblem(offered, settings.effects, threshold, max_links)


def best_graph(task: Task, clock: Clock, weighing: Weighing | None = None) -> Result | None:
    problem = problem_of(task, weighing or task.settings.objective)
    if problem is None or (solution := ilp.solve(problem, clock)) is None:
        return None
    return problem.result(solution)


def best_graphs(
    batch: ScoreBatch, dialogues: Indices | None, settings: Settings, progress: Progress
) -> tuple[BatchResult, Mask]:
    def start_clock(done: int, total: int) -> Clock:
        return Clock(pinned_at(progress, done, total), settings.time_limit)

    offered = batch_candidates(batch, settings.effects, settings.objective, dialogues)
    problem = _problem(offered, settings, settings.objective, batch, dialogues)
    chosen, possible, by_sorting, unproven = ilp.solve_all(problem, start_clock)
    objectives = offered.totals(chosen) - problem.threshold * offered.sums(chosen)
    # Sorting breaks a tie the same way under any limits. A search need not.
    searched = chosen[~by_sorting[offered.owners(chosen)]]
    unique_optimum = by_sorting | ~offered.tied(searched)
    overrides = {}
    for index, solution in unproven.items():
        overrides[index] = problem.take(np.array([index])).result(solution)
        unique_optimum[index] = False
    graphs, rows, rooted = offered.graphs(chosen), offered.rows[chosen], settings.effects.rooted
    return BatchResult(graphs, rows, objectives, unique_optimum, rooted, overrides), possible


ILP = Decoder(
    "ilp",
    "the best graph under the constraints",
    best_graph,
    obeys=(Effect,),
    options=(OBJECTIVE, THRESHOLD),
    timed=True,
    shape="a graph has no cycles and no link both required and ruled out",
    freer=(("local", "a graph may have no cycle"),),
    solve_all=best_graphs,
    place=1,
)
