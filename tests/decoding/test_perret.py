from itertools import count

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from discviz.base.errors import DiscvizError
from discviz.decoding import clock, decode
from discviz.decoding.settings import Settings
from tests.decoding.cases import LABELS, random_table, random_task, run
from tests.notation import dialogue
from tests.oracle import checker


@settings(max_examples=150)
@given(st.integers(0, 2**32))
def test_the_papers_programme_reaches_the_fast_ilps_optimum(seed):
    task = random_task(seed, range(1, 8), right_frontier="off")
    fast = task.decode()
    slow = task._replace(settings=task.settings.with_values({"decoder": "perret"})).decode()
    assert (slow.status, slow.clash) == (fast.status, fast.clash)
    assert slow.objective == pytest.approx(fast.objective, abs=1e-5)
    if slow.status != "impossible":
        assert not checker.faults(*task[:2], slow.links, task.settings, LABELS, task.pins)


@pytest.mark.parametrize("seconds", [0, 0.5])
def test_a_timed_out_graph_is_valid_and_not_called_optimal(seconds, monkeypatch):
    # The clock stands still, so that the programme is written and HiGHS itself runs out of time.
    monkeypatch.setattr(clock, "monotonic", lambda: 0)
    text, scores = dialogue("A" * 25), random_table(np.random.default_rng(0), 25)
    result = decode(text, scores, Settings(decoder="perret", time_limit=seconds), LABELS)
    assert result.status == "limit"
    assert 0 < result.gap < 1
    assert not checker.faults(text, scores, result.links, Settings(), LABELS)


def test_time_that_runs_out_while_the_programme_is_written_gives_no_claim(monkeypatch):
    monkeypatch.setattr(clock, "monotonic", count().__next__)
    result = run("ABC", {(0, 1): 0.9, (1, 2): 0.9}, "decoder=perret", "time_limit=2")
    assert (result.status, len(result.links)) == ("limit", 2)


def test_too_many_variables_are_refused_with_the_way_out():
    with pytest.raises(DiscvizError, match=r"too large for the perret decoder.*ilp"):
        run("A" * 200, random_table(np.random.default_rng(0), 200), "decoder=perret")


def test_the_right_frontier_is_said_to_have_no_effect():
    assert "no effect" in Settings(decoder="perret").unread(["right_frontier=plain"])
