"""The general case: the integer programme, through PuLP and HiGHS."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
import pulp

from discviz.base.arrays import Floats, Mask
from discviz.decoding.clock import Clock
from discviz.decoding.ilp.formulation import Formulation, LpRows
from discviz.decoding.ilp.highs import SolverOutcome, maximise
from discviz.decoding.roots import strong_components


def solve_integer(
    formulation: Formulation, rows: LpRows, ones: Mask, allowed: Mask, clock: Clock
) -> tuple[Floats | None, SolverOutcome]:
    """The best whole values found for the `allowed` columns, of which `ones` are taken."""
    model = pulp.LpProblem("links", pulp.LpMinimize)
    variables = {
        column: model.add_variable(f"x{column}", int(ones[column]), 1, cat=pulp.LpInteger)
        for column in allowed.nonzero()[0].tolist()
    }
    constraints = chain(
        _constraints(rows, allowed, variables), _ordering(model, formulation, allowed, variables)
    )
    terms = (formulation.gains.item(column) * x for column, x in variables.items())
    if not (outcome := maximise(model, constraints, terms, clock)).found:
        return None, outcome
    values = np.zeros(len(allowed))
    values[allowed] = [round(variable.varValue or 0) for variable in variables.values()]
    return values, outcome


def _constraints(rows: LpRows, allowed: Mask, variables: dict[int, Any]) -> Iterator[Any]:
    terms = allowed[rows.columns].nonzero()[0]
    terms = terms[np.argsort(rows.rows[terms], kind="stable")]
    by_row = np.split(terms, rows.rows[terms].searchsorted(np.arange(1, len(rows.limits))))
    for own, limit in zip(by_row, rows.limits.tolist(), strict=True):
        if np.count_nonzero(rows.values[own] > 0) > limit:
            products = zip(rows.values[own].tolist(), rows.columns[own].tolist(), strict=True)
            yield pulp.lpSum(value * variables[column] for value, column in products) <= limit


def _ordering(
    model: Any, formulation: Formulation, allowed: Mask, variables: dict[int, Any]
) -> Iterator[Any]:
    """The paper's ordering variables, for just those EDUs that could lie on a cycle."""
    columns = allowed[: len(formulation.sources)].nonzero()[0]
    sources, targets = formulation.sources[columns], formulation.targets[columns]
    component = strong_components(formulation.candidates.size, sources, targets)
    sizes = np.bincount(component)[component].tolist()
    places = {
        edu: model.add_variable(f"c{edu}", 1, size) for edu, size in enumerate(sizes) if size > 1
    }
    inside = component[sources] == component[targets]
    links = (part[inside].tolist() for part in (sources, targets, columns))
    for source, target, column in zip(*links, strict=True):
        yield places[target] - places[source] >= 1 - sizes[source] * (1 - variables[column])
