"""STAC's own JSON, as its makers publish it."""

import json

from discviz.discourse.dialogue import ADDRESSEE, feature
from discviz.formats import load, save
from tests.formats.builders import game, put


def release(name, *ids):
    edu = {"seg_id": "e", "turn_id": 1.0, "speaker": "al", "text": name, "addressee": "bo, cy"}
    dialogues = [{"dialogue_id": id_, "edus": [edu], "relations": []} for id_ in ids]
    return {"data_id": name, "dialogues": dialogues}


def test_dialogues_of_one_game_share_it_and_show_their_addressees(tmp_path):
    ids = "31_s1_league1_game4_1", "32_s1_league1_game4_2", "7_pilot02_1", "9_s2_practice3_4"
    data = release("stac_linguistic_only", *ids)
    corpus = load(put(tmp_path / "in.json", data))
    assert [d.game for d in corpus.dialogues] == [
        *["s1-league1-game4"] * 2,
        "pilot02",
        "s2-practice3",
    ]
    assert feature(corpus.dialogues[0].edus[0].context, ADDRESSEE) == "bo, cy"
    save(corpus, tmp_path / "out.json", "stac-json")
    assert json.loads((tmp_path / "out.json").read_bytes()) == data


def test_addressees_from_glozz_are_written(tmp_path):
    save(load(game(tmp_path / "g")), tmp_path / "out.json", "stac-json")
    edu = load(tmp_path / "out.json").dialogues[0].edus[0]
    assert feature(edu.context, ADDRESSEE) == "All"
