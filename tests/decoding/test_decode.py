from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import count
from unittest.mock import patch

import highspy
import numpy as np
import pytest

from discviz.base.errors import Cancelled, DiscvizError
from discviz.decoding import clock, decode
from discviz.decoding.ilp import repair, search
from discviz.decoding.presets import SHIPPED_PRESETS, preset
from discviz.decoding.settings import DECODERS, Settings, unconstrained
from discviz.discourse.dialogue import Link
from discviz.discourse.scores import ScoreTable
from tests.decoding.cases import LABELS, pairs, random_table, run, table
from tests.notation import dialogue
from tests.oracle import checker

CONNECTED = ("ilp", "perret", "mst", "astar", "greedy")
LOZENGE = {(0, 1): 0.9, (0, 2): 0.8, (1, 2): 0.1, (0, 3): 0.2, (1, 3): 0.7, (2, 3): 0.6}


def chain(size):
    return {(edu, edu + 1) for edu in range(size - 1)}


def hard_scores():
    """Ordering 40 EDUs under these takes far longer than any test may."""
    return random_table(np.random.default_rng(0), 40)


@pytest.mark.parametrize("decoder", DECODERS)
@pytest.mark.parametrize("speakers", ["", "A"])
def test_fewer_than_two_edus_give_no_links(decoder, speakers):
    result = run(speakers, {}, f"decoder={decoder}", "density=1", "chain=on")
    assert (result.links, result.message) == ((), "")
    assert result.status != "impossible"


@pytest.mark.parametrize(
    "links", [(), (Link(3, 0, "co"), Link(0, 1, "aside"), Link(3, 1, "unheard of"))]
)
def test_certain_scores_give_back_their_links_when_nothing_constrains_them(links):
    result = decode(dialogue("ABCA"), ScoreTable.certain(4, links), unconstrained(), LABELS)
    assert (result.links, result.status, result.message) == (links, "optimal", "")


def test_the_threshold_decides_on_a_second_parent():
    assert pairs(run("ABCA", LOZENGE, "threshold=0.5")) == {(0, 1), (0, 2), (1, 3), (2, 3)}
    assert pairs(run("ABCA", LOZENGE, "threshold=0.65")) == {(0, 1), (0, 2), (1, 3)}


def test_the_root_need_not_be_the_first_edu():
    scores = {(0, 1): 0.3, (1, 0): 0.9, (1, 2): 0.8}
    for decoder in ("ilp", "mst", "greedy"):
        assert pairs(run("AAB", scores, f"decoder={decoder}")) == {(1, 0), (1, 2)}


def test_density_is_counted_in_exact_arithmetic():
    scores = {(i, j): 0.5 for j in range(46) for i in range(j)}
    assert len(run("AB" * 23, scores, "objective=paper", "density=1.4").links) == 63


def test_local_takes_every_link_likelier_than_not():
    assert pairs(run("ABCA", {**LOZENGE, (0, 1): 0.5}, "decoder=local")) == {(0, 2), (1, 3), (2, 3)}


def test_last_attaches_each_edu_to_the_one_before_with_its_likeliest_label():
    result = run("ABC", {(0, 2): 1.0, (1, 2): (0.1, {"sub": 0.3, "co": 0.7})}, "decoder=last")
    assert result.links == (Link(0, 1, "sub"), Link(1, 2, "co"))


def test_greedy_joins_only_adjacent_units():
    # 1 is absorbed first, so its strong link to 3 is lost; mst keeps it.
    scores = {(0, 1): 0.9, (1, 2): 0.3, (0, 2): 0.4, (1, 3): 0.8, (2, 3): 0.2, (0, 3): 0.25}
    greedy = run("ABCD", scores, "decoder=greedy")
    assert (pairs(greedy), greedy.status) == ({(0, 1), (0, 2), (0, 3)}, "heuristic")
    assert (1, 3) in pairs(run("ABCD", scores, "decoder=mst"))


@pytest.mark.parametrize("decoder", ["mst", "astar"])
def test_joint_scoring_prefers_a_link_with_a_sure_label(decoder):
    scores = {(0, 1): 1.0, (0, 2): (0.6, {"sub": 0.5, "aside": 0.5}), (1, 2): 0.4}
    assert (0, 2) in pairs(run("ABC", scores, f"decoder={decoder}", "scoring=pipeline"))
    assert (1, 2) in pairs(run("ABC", scores, f"decoder={decoder}", "scoring=joint"))


def test_the_average_heuristic_can_miss_the_optimum_and_does_not_claim_it():
    scores = {(0, 1): 1.0, (0, 2): 0.6, (1, 2): 0.5, (1, 3): 0.9, (0, 3): 0.3, (2, 3): 0.001}
    average = run("ABCD", scores, "decoder=astar", "heuristic=average")
    best = run("ABCD", scores, "decoder=astar")
    assert (average.status, pairs(average)) == ("heuristic", {(0, 1), (0, 2), (0, 3)})
    assert (best.status, pairs(best)) == ("optimal", {(0, 1), (1, 2), (1, 3)})


@pytest.mark.parametrize("decoder", ["ilp", "astar"])
def test_a_link_subordinates_where_coordinating_would_close_its_source(decoder):
    torn = {"co": 0.6, "aside": 0.4}
    scores = {(0, 1): (0.9, torn), (0, 2): (0.9, torn), (1, 2): 0.1}
    result = run("AAB", scores, f"decoder={decoder}", "right_frontier=plain")
    assert result.links == (Link(0, 1, "aside"), Link(0, 2, "co"))


def test_chain_links_an_unscored_pair_with_the_commonest_label_but_not_in_monologue():
    scores = {(0, 1): (0.9, {"co": 1}), (0, 2): (0.9, {"co": 1})}
    assert Link(1, 2, "sub") in run("ABB", scores, "chain=on").links
    assert pairs(run(["", "", ""], scores, "chain=on")) == {(0, 1), (0, 2)}


@pytest.mark.parametrize("decoder", CONNECTED)
def test_scores_with_no_labels_give_the_commonest(decoder):
    bare = table(3, {(0, 1): 0.5, (0, 2): 0.2, (1, 2): 0.6})
    bare = replace(bare, labels=(), label_scores=np.zeros((3, 0), dtype=np.float32))
    result = run("ABC", bare, f"decoder={decoder}", "scoring=joint")
    assert result.links == (Link(0, 1, "sub"), Link(1, 2, "sub"))


@pytest.mark.parametrize("decoder", CONNECTED)
def test_an_edu_with_no_scored_parent_is_a_further_root(decoder):
    result = run("ABCD", {(0, 1): 0.9, (0, 2): 0.0, (2, 3): 0.1}, f"decoder={decoder}")
    assert pairs(result) == {(0, 1), (2, 3)}
    assert "EDU 3 " in result.message
    assert "further root" in result.message


@pytest.mark.parametrize("decoder", ["ilp", "perret", "mst", "greedy"])
def test_edus_that_have_only_each_other_as_parents_hold_a_further_root(decoder):
    result = run("ABCC", {(0, 1): 0.9, (2, 3): 0.6, (3, 2): 0.8}, f"decoder={decoder}")
    assert pairs(result) == {(0, 1), (3, 2)}
    assert "EDU 4 " in result.message


def test_astar_leaves_a_root_where_the_only_scored_parent_is_closed():
    result = run("ABCD", {(0, 1): 0.9, (0, 2): 0.9, (1, 3): 0.2}, "decoder=astar")
    assert pairs(result) == {(0, 1), (0, 2)}
    assert "further root" in result.message


@pytest.mark.parametrize("decoder", ["ilp", "mst", "astar", "greedy"])
@pytest.mark.parametrize("name", SHIPPED_PRESETS)
def test_tied_scores_go_to_the_nearest_parent(decoder, name):
    flat = table(12, {(i, j): 0.01 for j in range(12) for i in range(j)})
    result = decode(dialogue("AB" * 6), flat, preset(name, "head", decoder), LABELS)
    assert len(result.links) == 11
    assert decoder == "greedy" or pairs(result) == chain(12)


@pytest.mark.parametrize(
    "changes", ["max_out=1", "right_frontier=plain", "decoder=mst", "decoder=astar"]
)
def test_1500_edus_are_decoded_exactly(changes):
    rng, size = np.random.default_rng(0), 1500
    reach = [(j - back, j) for j in range(size) for back in range(1, min(j, 6) + 1)]
    scores = {(i, j): rng.random() / (j - i) for i, j in reach}
    result = run("ABC" * 500, scores, changes, "threshold=1", "time_limit=none")
    assert (result.status, len(result.links)) == ("optimal", size - 1)


def test_a_long_cycle_is_broken_at_its_weakest_link():
    scores = {**dict.fromkeys(chain(100), 0.9), (99, 0): 0.8, (40, 41): 0.7}
    assert pairs(run("A" * 100, scores)) == set(scores) - {(40, 41)}


def test_the_time_limit_gives_a_valid_graph_and_its_gap():
    settings, scores = Settings(time_limit=0.05), hard_scores()
    result = decode(dialogue("A" * 40), scores, settings, LABELS)
    assert result.status == "limit"
    assert 0 < result.gap < 1
    assert "time limit" in result.message
    assert not checker.faults(dialogue("A" * 40), scores, result.links, settings, LABELS)


@pytest.mark.parametrize(
    "changes",
    ["decoder=ilp", "max_out=2", "right_frontier=plain", "decoder=astar"],
)
def test_dense_scores_give_a_valid_graph_in_a_few_steps_once_time_is_up(changes, monkeypatch):
    # Each look at the clock takes a second, so the work after the limit is counted, not timed.
    monkeypatch.setattr(clock, "monotonic", count().__next__)
    added, add = [], repair._Builder.add
    monkeypatch.setattr(repair._Builder, "add", lambda *a, **k: added.append(a[1]) or add(*a, **k))
    size, settings = 150, Settings(turn=False, time_limit=2).with_text([changes])
    text, scores = dialogue("ABC" * 50), random_table(np.random.default_rng(0), size)
    result = decode(text, scores, settings, LABELS)
    assert result.status == "limit"
    assert len(added) < size * size / 4
    assert not checker.faults(text, scores, result.links, settings, LABELS)


def cancelling(when):
    def progress(done, total):
        if when():
            raise Cancelled

    return progress


@pytest.mark.parametrize("decoder", ["ilp", "perret", "mst", "astar", "greedy", "local"])
def test_every_decoder_that_searches_or_sorts_can_be_cancelled_after_it_starts(decoder):
    calls = count()
    with pytest.raises(Cancelled):
        run(
            "A" * 40,
            hard_scores(),
            f"decoder={decoder}",
            progress=cancelling(lambda: next(calls) > 0),
        )


@pytest.mark.parametrize("decoder", ["ilp", "perret"])
def test_a_host_can_use_highs_with_two_threads_before_and_after_decoding(decoder):
    def host():
        highs = highspy.Highs()
        highs.setOptionValue("output_flag", False)
        highs.setOptionValue("threads", 2)
        highs.addVar(0, 1)
        return highs.run()

    def in_turn():
        scores = random_table(np.random.default_rng(0), 8)
        return host(), run("A" * 8, scores, f"decoder={decoder}", "max_out=1").status, host()

    with ThreadPoolExecutor(1) as fresh:
        ok = highspy.HighsStatus.kOk
        assert fresh.submit(in_turn).result() == (ok, "optimal", ok)


def test_a_search_can_be_cancelled():
    calls = count()
    with pytest.raises(Cancelled):
        run(
            "A" * 40, hard_scores(), "time_limit=none", progress=cancelling(lambda: next(calls) > 3)
        )


def test_the_integer_solver_is_interrupted_by_cancelling():
    real_run, asked, statuses = highspy.Highs.run, [], []

    def watched_run(highs):
        asked.append(bool(highs.getLp().integrality_))
        real_run(highs)
        statuses.append(highs.getModelStatus())

    scores = random_table(np.random.default_rng(0), 14)
    with (
        patch.object(search, "MOST_BRANCHES", 0),
        patch.object(highspy.Highs, "run", watched_run),
        pytest.raises(Cancelled),
    ):
        run(
            "A" * 14,
            scores,
            "max_out=2",
            "time_limit=none",
            progress=cancelling(lambda: any(asked)),
        )
    assert statuses[-1] == highspy.HighsModelStatus.kInterrupt


def test_threads_that_share_a_table_get_their_own_results():
    scores = random_table(np.random.default_rng(1), 12)
    changes = [(f"window={window}", f"max_out={out}") for window in range(1, 9) for out in (1, 2)]

    def links(change):
        return run("ABC" * 4, scores, *change).links

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(links, changes)) == list(map(links, changes))


def test_scores_for_another_length_are_refused():
    with pytest.raises(DiscvizError, match="scores are for 2 EDUs"):
        run("ABC", table(2, {(0, 1): 1.0}))
