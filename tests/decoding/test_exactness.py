"""The decoders against oracles, on random scores, settings and pins."""

from dataclasses import replace
from unittest.mock import patch

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from discviz.decoding.ilp import search
from discviz.decoding.settings import LIFTED_VALUES, in_force
from tests.decoding.cases import LABELS, pairs, random_table, random_task, run
from tests.oracle import checker
from tests.oracle.brute_force import brute_force
from tests.oracle.literal_ilp import literal_optimum

seeds = st.integers(0, 2**32)


def assert_valid(task, result, roots=1):
    assert not checker.faults(
        task.dialogue, task.table, result.links, task.settings, LABELS, task.pins, roots
    )


def assert_reaches(task, optimum, roots=1, **changes):
    result = task._replace(settings=replace(task.settings, **changes)).decode()
    if optimum is None:
        assert result.status == "impossible"
        return
    assert result.status == "optimal"
    assert_valid(task, result, roots)
    worth = checker.worth(task.dialogue, task.table, result.links, task.settings, task.pins)
    assert worth == pytest.approx(optimum, abs=1e-5)
    if task.settings.decoder == "ilp":
        assert result.objective == pytest.approx(optimum, abs=1e-5)


@settings(max_examples=100)
@given(seeds)
def test_the_ilp_reaches_the_literal_ilps_objective(seed):
    task = random_task(seed, range(2, 9))
    assert_reaches(task, literal_optimum(*task[:3], LABELS, task.pins))


@settings(max_examples=60)
@given(seeds)
def test_the_integer_solver_agrees_with_branching(seed):
    task = random_task(seed, (6, 7), shares=(1.0,), objective="paper", chain=False, window=None)
    branched = task.decode()
    with patch.object(search, "MOST_BRANCHES", 0):
        assert_reaches(task, None if branched.status == "impossible" else branched.objective)


@pytest.mark.parametrize("decoder", ["ilp", "mst", "astar"])
@settings(max_examples=100)
@given(seeds)
def test_exact_decoders_equal_brute_force(decoder, seed):
    task = random_task(seed, range(1, 7), decoder, shares=(0.2, 0.4))
    assert_reaches(task, brute_force(*task[:3], LABELS, task.pins))


@pytest.mark.parametrize("decoder", ["ilp", "mst", "astar", "greedy"])
@given(seeds)
def test_the_checker_accepts_whatever_comes_back_with_no_time_at_all(decoder, seed):
    task = random_task(seed, range(8, 25), decoder, heuristic="average", time_limit=0)
    if (result := task.decode()).status != "impossible":
        assert_valid(task, result)


@given(seeds)
def test_a_gap_at_the_time_limit_covers_the_optimum(seed):
    task = random_task(seed, range(5, 9))
    optimum = task.decode()
    hurried = task._replace(settings=replace(task.settings, time_limit=0)).decode()
    assert (hurried.status == "impossible") == (optimum.status == "impossible")
    missed = optimum.objective - hurried.objective
    assert missed >= -1e-6
    if hurried.status == "limit" and hurried.objective > 0:
        assert missed <= hurried.gap * optimum.objective + 1e-6
    if hurried.status == "optimal":
        assert missed <= 1e-5


@given(seeds, st.integers(2, 14))
def test_mst_equals_networkx(seed, size):
    scores = random_table(np.random.default_rng(seed), size, share=0.7)
    root = np.ones(size) if scores.root is None else scores.root
    graph = nx.DiGraph()
    for source, target, attach in zip(scores.sources, scores.targets, scores.attach, strict=True):
        graph.add_edge(source, target, weight=np.log(attach))
    graph.add_weighted_edges_from(("root", edu, np.log(root[edu]) - 1e3) for edu in range(size))
    expected = {
        edge for edge in nx.maximum_spanning_arborescence(graph).edges if "root" not in edge
    }
    assert pairs(run("A" * size, scores, "decoder=mst")) == expected


@given(seeds)
def test_astar_equals_the_ilp_on_trees_too_long_for_brute_force(seed):
    # With a single speaker, the threaded rule is the plain one, and goes to the ILP.
    size = 14
    scores = random_table(np.random.default_rng(seed), size)
    plain, threaded = (
        run("A" * size, scores, "decoder=astar", "scoring=joint", f"right_frontier={rule}")
        for rule in ("plain", "threaded")
    )
    assert plain.objective == pytest.approx(threaded.objective, abs=1e-5)


@pytest.mark.parametrize("decoder", ["ilp", "mst", "astar"])
@settings(max_examples=100)
@given(seeds)
def test_a_clash_cannot_be_met_but_can_without_any_one_part(decoder, seed):
    task = random_task(seed, range(3, 6), decoder, shares=(0.4,))
    result = task.decode()
    if result.status != "impossible":
        return

    def can_meet(parts):
        lifted = {
            name: LIFTED_VALUES[name] for name in in_force(task.settings) if name not in parts
        }
        pins = [pin for pin in task.pins if pin in parts]
        return brute_force(*task[:2], task.settings.with_values(lifted), LABELS, pins) is not None

    parts = {*result.clashing_pins, *(name for name in result.clash if name in LIFTED_VALUES)}
    assert len(parts) == len(result.clash)
    assert not can_meet(parts)
    assert all(can_meet(parts - {part}) for part in parts)
