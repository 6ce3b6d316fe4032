"""STAC's own JSON, as its makers publish it."""

import json
import zipfile

import pytest

from discviz.base.errors import DiscvizError
from discviz.discourse.dialogue import ADDRESSEE, feature
from discviz.formats import load, load_layers, save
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


def test_the_zip_opens_its_linguistic_release_and_offers_the_situated_one(tmp_path):
    def texts(corpus):
        return [(d.id, d.edus[0].text) for d in corpus.dialogues]

    path = tmp_path / "stac_jsons.zip"
    with zipfile.ZipFile(path, "w") as archive:
        for name in "stac_situated", "stac_linguistic_only":
            archive.writestr(f"jsons/{name}.json", json.dumps(release(name, "1_pilot01_1")))
    corpus = load(path)
    assert texts(corpus) == [("1_pilot01_1", "stac_linguistic_only")]
    assert corpus.layers == ("linguistic", "situated")
    (note,) = corpus.problems
    assert "--layer situated" in note.message
    assert not corpus.partly_read
    assert texts(load(path, layer="Situated")) == [("1_pilot01_1", "stac_situated")]
    assert [layer.layer for layer in load_layers(path)] == ["linguistic", "situated"]
    with pytest.raises(DiscvizError, match="no layer 'GOLD'; it has linguistic, situated"):
        load(path, layer="GOLD")
