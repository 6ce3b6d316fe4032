import json
from dataclasses import replace

import pytest

import discviz
from discviz.base.errors import DiscvizError
from discviz.base.paths import SAMPLE_DATA
from discviz.decoding.settings import Settings
from discviz.systems.presets import delete_preset, load_preset, preset_names, save_preset
from discviz.systems.scorers import Scorer
from discviz.systems.system import System
from tests.analysis.helpers import saying

SEEN = saying("would anybody give me two sheep|not before the next roll, sorry")
UNSEEN = saying("would anybody give me two bricks|not before the next roll, sorry")


def test_a_preset_is_saved_loaded_and_deleted():
    mine = Settings(decoder="astar", right_frontier="threaded", window=5)
    save_preset("../près: 1", System(mine))
    assert preset_names() == ["best", "paper", "../près: 1"]
    assert load_preset("../près: 1", "full", "astar").settings == mine
    delete_preset("../près: 1")
    with pytest.raises(DiscvizError, match=r"there are best, paper$"):
        load_preset("../près: 1")


@pytest.mark.parametrize("name", ["Paper", " ", "two\nlines"])
def test_a_preset_cannot_take_a_shipped_or_empty_name(name):
    with pytest.raises(DiscvizError):
        save_preset(name, System(Settings()))


def test_a_damaged_presets_file_is_named_and_never_written_over(home):
    (home / "presets.json").write_text('{"mine": {')
    assert preset_names() == ["best", "paper"]
    with pytest.raises(DiscvizError, match=r"presets\.json: not JSON"):
        save_preset("other", System(Settings()))
    assert (home / "presets.json").read_text() == '{"mine": {'


def test_a_preset_is_in_sample_only_on_the_dialogues_that_chose_it():
    save_preset("mine", System.shipped().tuned(Settings(threshold=0.35), "train", [SEEN]))
    mine = load_preset("mine")
    assert mine.tuned_on.corpora == ("train",)
    assert mine.in_sample(Scorer(), [UNSEEN, replace(SEEN, id="renamed")])
    assert not mine.in_sample(Scorer(), [UNSEEN])


def test_the_in_sample_mark_ignores_the_time_limit_and_stays_with_its_own_preset():
    corpus = discviz.load(SAMPLE_DATA)
    paper = System.shipped("paper")
    save_preset("same", paper.tuned(paper.settings, "samples", corpus.dialogues))
    assert discviz.parse(corpus, preset="same", time_limit=9).record["in_sample"]
    assert not discviz.parse(corpus, preset="paper").record["in_sample"]
    assert not paper.adjusted(paper.settings.with_values({"time_limit": 9})).hand_tuned


def test_a_preset_brings_its_model_and_distribution_unless_others_are_asked_for():
    corpus = discviz.load(SAMPLE_DATA)
    save_preset("mine", System.shipped("paper", "full").with_model("maxent"))
    kept = discviz.parse(corpus, preset="mine").record
    other = discviz.parse(corpus, preset="mine", model="default", distribution="head").record
    assert (kept["model"], kept["distribution"]) == ("maxent", "full")
    assert (other["model"], other["distribution"]) == ("default", "head")


def test_presets_of_the_first_release_keep_their_settings_and_their_mark(home):
    stored = {"decoder": "ilp", "objective": "expected", "threshold": 0.35, "max_out": 2}
    (home / "presets.json").write_text(json.dumps({"old": stored}))
    # As release 0.1.0 named and filled it, for these settings and SEEN.
    (home / "tuned").mkdir()
    (home / "tuned" / "86214318553ebb09.txt").write_text("5c92364874723b31")
    for _ in ("as it was", "after a save has brought the folder into the file"):
        old = load_preset("old")
        assert old.settings == Settings(threshold=0.35, max_out=2)
        assert [old.in_sample(Scorer(), [each]) for each in (SEEN, UNSEEN)] == [True, False]
        save_preset("new", System.shipped())
    assert not (home / "tuned").exists()
