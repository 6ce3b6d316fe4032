"""Graphs that are kept from one setting to the next, against decoding everything afresh."""

from dataclasses import replace

import pytest

from discviz.analysis.case import total
from discviz.decoding import predict
from discviz.decoding.rules import parse_rule
from discviz.decoding.settings import Settings
from tests.analysis.helpers import decoded, noisy_cases

CHANGES = [
    {"max_out": 1},
    {"max_in": 1, "window": 2},
    {"density": 1.0},
    {"chain": True},
    {"right_frontier": "threaded"},
    {"single_root": False},
    {"threshold": 0.1, "max_out": 3},
    {"decoder": "greedy"},
]
STARTS = [Settings(threshold=0.3), Settings(max_out=2), Settings("mst"), Settings("astar")]


@pytest.mark.parametrize("start", STARTS)
def test_other_settings_give_the_graphs_and_scores_of_decoding_afresh(start):
    run = decoded(noisy_cases(), start)
    rules = [
        start.with_rules([parse_rule(it)]) for it in ("forbid(distance>2)", "weigh(distance=1)=-2")
    ]
    for settings in (*map(start.with_values, CHANGES), *rules):
        cases = run.decoded_with(settings).cases
        afresh = [
            replace(it, predicted=predict(it.dialogue, it.scores, settings, run.inventory).graph)
            for it in run.cases
        ]
        assert [it.predicted for it in cases] == [it.predicted for it in afresh], settings
        for counting in ("links", "rooted"):
            assert total(cases, counting) == total(afresh, counting)
