"""Game events in formats that do not mark them."""

import json

import pytest

from discviz.formats import load, save
from tests.formats.builders import put

SAID = [("Architect", "1rf1p"), ("Builder", "1gb2c 0gb2c "), ("Builder", "1st row done")]
BUILD = {
    "id": "a",
    "edus": [{"speaker": speaker, "text": text} for speaker, text in SAID],
    "relations": [{"x": 0, "y": 1, "type": "Result"}, {"x": 1, "y": 2, "type": "Comment"}],
}


@pytest.mark.parametrize(("format", "name"), [("json", "b.json"), ("csv", "b.csv"), ("glozz", "b")])
def test_a_builders_moves_are_events_in_every_format(tmp_path, format, name):
    save(load(put(tmp_path / "a.json", json.dumps([BUILD]))), tmp_path / name, format)
    (one,) = load(tmp_path / name).dialogues
    assert [edu.event for edu in one.edus] == [False, True, False]
    assert one.speakers == ("Architect", "Builder", "Builder")


def test_moves_are_written_back_as_they_came(tmp_path):
    save(load(put(tmp_path / "a.json", json.dumps([BUILD]))), tmp_path / "b.json", "json")
    assert json.loads((tmp_path / "b.json").read_text()) == [BUILD]


def test_padded_speakers_in_a_table_of_links_are_trimmed(tmp_path):
    table = (
        "source,target,label,source_speaker,target_speaker\n0,1,Comment,al ,bo\n1,2,Result,bo,al"
    )
    assert load(put(tmp_path / "links.csv", table)).dialogues[0].speakers == ("al", "bo", "al")
