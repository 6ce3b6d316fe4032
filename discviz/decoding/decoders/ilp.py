"""The best acyclic graph under the constraints. The solvers are in `decoding.ilp`."""

from discviz.decoding import ilp
from discviz.decoding.candidates import Weighing, candidates
from discviz.decoding.clock import Clock
from discviz.decoding.effects import Effect
from discviz.decoding.ilp.problem import Problem
from discviz.decoding.records import Decoder, Spec
from discviz.decoding.result import Result
from discviz.decoding.task import Task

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


def problem_of(task: Task, weighing: Weighing) -> Problem | None:
    """None if a link is both required and ruled out."""
    if (offered := candidates(task, weighing)) is None:
        return None
    threshold = task.settings.threshold if weighing == "expected" else 0.0
    return Problem.of(offered, threshold, task.settings.effects, task.dialogue)


def best_graph(task: Task, clock: Clock, weighing: Weighing | None = None) -> Result | None:
    problem = problem_of(task, weighing or task.settings.objective)
    if problem is None or (solution := ilp.solve(problem, clock)) is None:
        return None
    return problem.result(solution)


ILP = Decoder(
    "ilp",
    "the best graph under the constraints",
    best_graph,
    obeys=(Effect,),
    options=(OBJECTIVE, THRESHOLD),
    timed=True,
    shape="a graph has no cycles and no link both required and ruled out",
    freer=(("local", "a graph may have no cycle"),),
    place=1,
)
