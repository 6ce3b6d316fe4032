import pytest
from hypothesis import given
from hypothesis import strategies as st

from discviz.decoding import decode
from discviz.decoding.binding import binding
from discviz.decoding.settings import CONSTRAINTS, Settings
from discviz.decoding.violations import violations
from discviz.discourse.dialogue import Link
from tests.decoding.cases import LABELS, random_task, run, table
from tests.notation import dialogue
from tests.oracle import checker

FAN = {(0, 1): 0.9, (0, 2): 0.9, (0, 3): 0.9, (1, 2): 0.6, (2, 3): 0.1}


def bound(*changes):
    scores, settings = table(4, FAN), Settings().with_text(changes)
    return binding(dialogue("ABCC"), scores, settings, LABELS, run("ABCC", scores, *changes))


@pytest.mark.parametrize(
    ("changes", "names"),
    [
        (["max_out=3", "window=3", "density=2", "max_in=2"], set()),
        (["max_out=2", "threshold=0.05"], {"max_out"}),
        (["max_in=1"], {"max_in"}),
        (["window=2"], {"window", "single_root"}),
        (["chain=on"], {"chain"}),
        (["density=1", "extra_links=1"], {"density"}),
        (["density=1.2", "extra_links=0"], {"density", "extra_links"}),
        (["max_out=0"], {"max_out", "single_root"}),
        (["decoder=mst", "max_out=1", "window=2"], {"window"}),
    ],
)
def test_a_constraint_binds_when_loosening_it_gains(changes, names):
    assert bound(*changes) & set(CONSTRAINTS) == names


def test_constraints_that_stand_in_for_each_other_both_bind():
    scores, changes = table(3, {(0, 1): 0.9, (0, 2): 0.7, (1, 2): 0.8}), ["window=1", "max_out=1"]
    settings = Settings().with_text([*changes, "density=2"])
    found = binding(dialogue("ABC"), scores, settings, LABELS, run("ABC", scores, *changes))
    assert found & set(CONSTRAINTS) == {"window", "max_out"}


@pytest.mark.parametrize("decoder", ["ilp", "astar"])
def test_the_right_frontier_binds_when_it_only_changes_a_label(decoder):
    torn = {"co": 0.6, "aside": 0.4}
    scores = table(3, {(0, 1): (0.9, torn), (0, 2): (0.9, torn), (1, 2): 0.1})
    settings = Settings(decoder=decoder, right_frontier="plain")
    result = decode(dialogue("AAB"), scores, settings, LABELS)
    assert "right_frontier" in binding(dialogue("AAB"), scores, settings, LABELS, result)


@given(st.integers(0, 2**32))
def test_lifting_every_slack_constraint_at_once_gains_nothing(seed):
    task = random_task(seed, range(3, 7))
    if (result := task.decode()).status != "impossible":
        binds = binding(*task[:3], LABELS, result, pins=task.pins)
        freed = task._replace(settings=task.settings.without(set(CONSTRAINTS) - binds)).decode()
        assert freed.objective == pytest.approx(result.objective, abs=1e-4)


def test_the_threshold_is_slack_when_only_a_tree_is_allowed():
    assert "threshold" in bound()
    assert "threshold" not in bound("density=1")


def test_violations_list_the_links_that_break_each_constraint():
    links = [Link(0, 1, "sub"), Link(0, 2, "sub"), Link(1, 4, "sub"), Link(4, 3, "sub")]
    settings = Settings(max_out=1, window=2, chain=True, right_frontier="plain", density=1.0)
    assert violations(dialogue("ABBCD"), links, settings, LABELS) == {
        "max_out": links[:2],
        "chain": [links[1]],
        "window": [links[2]],
        "right_frontier": [links[2]],
        "turn": [links[3]],
    }


def test_a_constraint_can_be_broken_by_a_link_that_is_missing():
    found = violations(dialogue("ABB"), [Link(0, 1, "sub")], Settings(chain=True), LABELS)
    assert found == {"chain": [], "single_root": []}


@given(st.integers(0, 2**32))
def test_violations_agree_with_the_checker(seed):
    task = random_task(seed, range(3, 8))._replace(pins=[])
    links = task._replace(settings=Settings(turn=False, single_root=False)).decode().links
    faults = checker.faults(task.dialogue, task.table, links, task.settings, LABELS)
    found = set(violations(task.dialogue, links, task.settings, LABELS))
    assert found == {"chain" if fault == "required" else fault for fault in faults}
