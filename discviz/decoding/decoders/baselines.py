"""The two baselines of the papers."""

import numpy as np

from discviz.decoding.candidates import candidates
from discviz.decoding.clock import Clock
from discviz.decoding.effects import Forbid, Weigh
from discviz.decoding.records import Decoder
from discviz.decoding.result import Result
from discviz.decoding.task import Task
from discviz.discourse.dialogue import Link


def _local(task: Task, clock: Clock) -> Result | None:
    if (offered := candidates(task, "expected")) is None:
        return None
    clock.check()
    chosen = (offered.forced | (offered.weights > 0.5)).nonzero()[0]
    return Result(offered.links(chosen), "heuristic", offered.total(chosen))


def _last(task: Task, clock: Clock) -> Result:
    scores, size = task.scores, len(task.dialogue.edus)
    labels = [task.inventory.commonest] * size
    for row in (scores.targets - scores.sources == 1).nonzero()[0].tolist():
        if scores.attach[row] > 0 and scores.label_scores[row].any():
            labels[scores.targets[row]] = scores.labels[np.argmax(scores.label_scores[row])]
    links = tuple(Link(edu - 1, edu, labels[edu]) for edu in range(1, size))
    message = "The last decoder cannot honour forced or forbidden links." if task.pins else ""
    return Result(links, "heuristic", message=message)


LOCAL = Decoder("local", "every link likelier than not", _local, obeys=(Forbid, Weigh), place=5)
LAST = Decoder(
    "last",
    "each EDU attaches to the one before",
    _last,
    blind="last attaches each EDU to the one before, whatever the scores",
    place=6,
)
