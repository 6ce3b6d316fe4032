from dataclasses import replace

import pytest

import discviz
from discviz.base.paths import SAMPLE_DATA


@pytest.fixture(scope="module")
def stac(corpora):
    return discviz.load(corpora / "stac-json" / "train_data.json")


def test_last_scores_as_counted_independently_under_both_countings(stac):
    predicted = discviz.parse(stac, decoder="last", model="maxent")
    links = discviz.evaluate(stac, predicted).link
    assert (links.right, links.predicted, links.gold) == (6282, 10812, 11527)
    assert round(discviz.evaluate(stac, predicted, counting="rooted").link.f1, 4) == 0.5970


def test_the_tuned_preset_is_in_sample_on_its_own_games_only(stac):
    some = replace(stac, dialogues=stac.dialogues[:5])
    assert discviz.parse(some).record["in_sample"]
    assert discviz.parse(some, time_limit=9).record["in_sample"]
    assert not discviz.parse(some, preset="paper").record["in_sample"]
    assert not discviz.parse(discviz.load(SAMPLE_DATA)).record["in_sample"]
