import shutil
from dataclasses import replace

import numpy as np
import pytest

import discviz
from discviz.base.paths import RESOURCES, SAMPLE_DATA, cache_dir
from discviz.scoring.models import Model, load_model
from discviz.systems import cache
from discviz.systems.scorers import ModelScorer, model_scorer

DIALOGUES = discviz.load(SAMPLE_DATA).dialogues


@pytest.fixture
def scored(monkeypatch):
    """The ids of the dialogues that any model scores."""
    ids, score_many = [], Model.score_many

    def counting(model, dialogues, *arguments):
        ids.extend(dialogue.id for dialogue in dialogues)
        return score_many(model, dialogues, *arguments)

    monkeypatch.setattr(Model, "score_many", counting)
    return ids


def test_scores_come_back_from_the_disk_exactly_and_without_the_model(scored):
    first = ModelScorer("maxent").tables(DIALOGUES, "full")
    later = ModelScorer("maxent")
    for one, two in zip(first, later.tables(DIALOGUES, "full"), strict=True):
        for name in ("sources", "targets", "attach", "label_scores", "root"):
            assert np.array_equal(getattr(one, name), getattr(two, name))
        assert (one.size, one.labels, one.origin) == (two.size, two.labels, two.origin)
    assert len(scored) == len(DIALOGUES)
    assert "model" not in vars(later)


def test_the_words_before_a_correction_have_scores_of_their_own(scored):
    dialogue = DIALOGUES[0]
    ModelScorer("maxent").table(dialogue)
    ModelScorer("maxent").table(replace(dialogue, first_words=("which may name another fold",)))
    assert scored == [dialogue.id] * 2


def test_scores_outlast_edits_of_the_annotation_but_not_of_the_text():
    scorer, dialogue = ModelScorer("maxent"), DIALOGUES[0]
    scores = scorer.table(dialogue)
    assert scorer.table(dialogue.unannotated()) is scores
    assert scorer.table(replace(dialogue, edus=dialogue.edus[1:])).size == scores.size - 1


def test_a_model_that_is_written_over_gives_its_own_scores(tmp_path):
    path = tmp_path / "mine.dvmodel"
    for name in ("maxent", "stac"):
        shutil.copy(RESOURCES / "models" / f"{name}.dvmodel", path)
        expected = load_model(name).score(DIALOGUES[0]).attach
        assert np.array_equal(model_scorer(str(path)).table(DIALOGUES[0]).attach, expected)


def test_the_oldest_scores_go_when_the_cache_is_full(monkeypatch, scored):
    monkeypatch.setattr(cache, "MAX_BYTES", 60_000)
    short = [dialogue for dialogue in DIALOGUES if len(dialogue.edus) < 20]
    for dialogue in short:
        ModelScorer("maxent").table(dialogue)
    scored.clear()
    ModelScorer("maxent").tables([short[0], short[-1]])
    assert scored == [short[0].id]


@pytest.mark.parametrize("obstacle", ["scores.sqlite", ""])
def test_a_damaged_or_impossible_cache_changes_no_score(obstacle):
    (cache_dir() / obstacle).parent.mkdir(exist_ok=True)
    (cache_dir() / obstacle).write_text("not a database, nor a folder" * 99)
    expected = load_model("maxent").score(DIALOGUES[0]).attach
    assert np.array_equal(ModelScorer("maxent").table(DIALOGUES[0]).attach, expected)
