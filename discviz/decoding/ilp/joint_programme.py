"""One linear programme for several dialogues, since setting one up costs more than solving it."""

import numpy as np

from discviz.base.arrays import Indices
from discviz.decoding.clock import Clock
from discviz.decoding.ilp.frontier import formulation_of
from discviz.decoding.ilp.linear import LinearProgramme
from discviz.decoding.ilp.problem import WHOLE, IlpProblem
from discviz.decoding.ilp.sorting import relaxed_optimum

_EDUS_AT_ONCE = 300
_LONGEST = 250
"""A dialogue of more EDUs is no quicker among others, and could use up their time."""


def solve_together(problem: IlpProblem, hard: Indices, clock: Clock) -> dict[int, Indices]:
    """The proven optimum of each of these dialogues for which the programme gives whole values."""
    sizes, optima = problem.candidates.sizes, {}
    hard = hard[sizes[hard] <= _LONGEST]
    parts = sizes[hard].cumsum() // _EDUS_AT_ONCE
    for dialogues in np.split(hard, np.diff(parts).nonzero()[0] + 1):
        if len(dialogues) > 1:
            for index, chosen in _solve(problem.take(dialogues), clock).items():
                dialogue = dialogues.item(index)
                optima[dialogue] = chosen + problem.candidates.starts[dialogue]
    return optima


def _solve(problem: IlpProblem, clock: Clock) -> dict[int, Indices]:
    candidates, formulation = problem.candidates, formulation_of(problem)
    relaxed, _ = relaxed_optimum(problem, candidates.forced, ~candidates.forced)
    programme = LinearProgramme(formulation, relaxed)
    for _ in programme.solve():
        clock.check()
        if not clock.left:
            return {}
    if programme.bound == -np.inf:
        return {}
    shares = formulation.shares(programme.values)
    chosen, values = (shares > 0.5).nonzero()[0], programme.values[: len(formulation.link_of)]
    # Among equally good graphs, the solver's choice could depend on the other dialogues.
    unsettled = candidates.tied(chosen)
    unsettled[candidates.owners(formulation.link_of[np.minimum(values, 1 - values) > WHOLE])] = True
    own = chosen - candidates.starts[candidates.owners(chosen)]
    graphs = np.split(own, chosen.searchsorted(candidates.starts[1:]))
    return {index: graphs[index] for index in (~unsettled).nonzero()[0].tolist()}
