import random
from dataclasses import replace

import pytest

from discviz.discourse.edits.links import link
from discviz.discourse.edits.segments import split_dialogue
from discviz.formats import load, save
from tests.formats.builders import content, flat, game, put
from tests.formats.educe_rules import faults

IDS = ["7", "7_01", "a_b", "a_b_c", "a-b", "A B", "pilot01", "pilot01_3_x", "語" * 150, "語" * 151]


def test_json_with_any_ids_and_spellings_meets_educes_rules(tmp_path):
    labels = ["QAP", "question_answer_pair", "Q_Elab", "clarification question", "comment"] * 2
    data = [flat(id_, links=[(0, 1, label)]) for id_, label in zip(IDS, labels, strict=True)]
    data += [flat(id_, game="g") for id_ in ("g", "g_01", "g_x_y", "g_x-y", "other")]
    corpus = load(put(tmp_path / "in.json", data))
    save(corpus, tmp_path / "out", "glozz")
    assert faults(tmp_path / "out") == []
    games = [path.name for path in (tmp_path / "out").iterdir()]
    assert len(set(map(str.casefold, games))) == len(games)
    back = load(tmp_path / "out").dialogues
    assert [(d.id, content(d)) for d in back] == [(d.id, content(d)) for d in corpus.dialogues]


def test_an_annotated_chat_that_is_split_inside_a_turn_meets_educes_rules(tmp_path):
    corpus = load(put(tmp_path / "my_chat.txt", "ann: hi there. Any ore?\nbo: no\n---\nann: bye"))
    first, last = corpus.dialogues
    first = link(first, first.edus[1].id, first.edus[2].id, "Question-answer_pair")
    dialogues = (*split_dialogue(first, first.edus[1].id, f"{first.id}_2"), last)
    save(replace(corpus, dialogues=dialogues), tmp_path / "out", "glozz")
    assert faults(tmp_path / "out") == []


@pytest.mark.parametrize("kept", [(0, 1, 2), (0,), (1,), (2,), (0, 2)])
@pytest.mark.parametrize("at", ["e_2", "e_3", "e_5"])
def test_each_turn_lies_in_one_dialogue_after_any_split_and_in_any_subset(tmp_path, at, kept):
    corpus = load(game(tmp_path / "g"), layer="SILVER")
    first, second = (replace(d, cdus=(), relations=()) for d in corpus.dialogues)
    dialogues = (*split_dialogue(first, at, "new"), link(second, "e_6", "e_7", "Comment"))
    chosen = [dialogues[index] for index in kept]
    subset = replace(corpus, dialogues=dialogues).subset({d.id for d in chosen})
    save(subset, tmp_path / "out", "glozz")
    assert faults(tmp_path / "out") == []
    assert [(d.id, d.edus) for d in load(tmp_path / "out").dialogues] == [
        (d.id, d.edus) for d in chosen
    ]


@pytest.mark.parametrize("path", ["stac-json/lines_dev.json", "molweni/molweni_clean_test50.json"])
def test_real_json_meets_educes_rules(corpora, tmp_path, path):
    save(load(corpora / path), tmp_path / "out", "glozz")
    assert faults(tmp_path / "out") == []


def test_a_real_game_that_is_cut_at_random_meets_educes_rules(corpora, tmp_path):
    corpus, rng = load(corpora / "stac-glozz/s1-league1-game1"), random.Random(0)
    halves = [
        half
        for d in corpus.dialogues
        if len(d.edus) > 1
        for half in split_dialogue(d, rng.choice(d.edus[1:]).id, f"{d.id}_2")
        if rng.random() < 0.8
    ]
    save(replace(corpus, dialogues=tuple(halves)), tmp_path / "out", "glozz")
    assert faults(tmp_path / "out") == []
    assert [d.id for d in load(tmp_path / "out").dialogues] == [d.id for d in halves]
