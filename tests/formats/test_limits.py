"""Small files that would fill the memory are refused, whatever their format."""

import json
import zipfile

import pytest

from discviz.base import limits
from discviz.base.errors import DiscvizError
from discviz.formats import load, loading
from discviz.formats.inventory import load_inventory
from tests.formats.builders import flat, put


def grouped(size, id_="a"):
    """Two linked CDUs of this many EDUs each."""
    edus = [{"seg_id": n, "text": "a"} for n in range(2 * size)]
    cdus = [
        {"cdu_id": "x", "members": list(range(size))},
        {"cdu_id": "y", "members": list(range(size, 2 * size))},
        {"cdu_id": "outer", "members": ["y"]},
    ]
    relations = [{"source": "x", "target": "outer", "type": "Result"}]
    return {"dialogue_id": id_, "edus": edus, "cdus": cdus, "relations": relations}


def listed(item, count):
    return f"[{f'{item},' * count}{item}]"


def many_labels():
    scores = [{"x": n // 300, "y": n % 300, "attach": 1} for n in range(300 * 300)]
    scores[0]["labels"] = dict.fromkeys(map(str, range(limits.MAX_LABELS)), 0)
    return [flat(texts="a" * 300, scores=scores)]


@pytest.mark.parametrize(
    ("name", "make", "what"),
    [
        ("a.json", lambda: listed("{}", limits.MAX_OBJECTS), "objects"),
        ("a.json", lambda: listed("0", limits.MAX_VALUES + 1), "values"),
        ("a.json", lambda: listed("{}", limits.MAX_DIALOGUES), "dialogues"),
        ("a.jsonl", lambda: "0\n" * 2 * limits.MAX_DIALOGUES, "dialogues"),
        ("a.json", lambda: [flat() | {"relations": [0] * limits.MAX_PARTS}], "relations"),
        ("a.json", many_labels, "label scores"),
        ("a.json", lambda: [grouped(2000)], "links in one dialogue"),
        ("a.json", lambda: [grouped(900, name) for name in "abc"], "EDUs and links"),
        ("a.aa", lambda: "<a/>" * (limits.MAX_OBJECTS + 1), "objects"),
        ("a.csv", lambda: "text\n" + "a\n" * limits.MAX_LINES, "lines"),
        ("a.csv", lambda: "source,target,label\r" + "0,1,a\r" * limits.MAX_LINES, "lines"),
        ("a.csv", lambda: "text" + ",x" * 4000 + "\na" * 10_000, "cells"),
        ("a.txt", lambda: "a: b\n---\n" * (limits.MAX_DIALOGUES + 1), "dialogues"),
        ("a.txt", lambda: "a: b\f" * (limits.MAX_LINES + 1), "lines"),
        ("a.conllu", lambda: "#\n" * (limits.MAX_LINES + 1), "lines"),
    ],
)
def test_a_file_past_a_limit_is_refused_by_that_limit(tmp_path, name, make, what):
    with pytest.raises(DiscvizError, match=f"limit of [0-9,]+ .*{what}|{what}.*; the limit is"):
        load(put(tmp_path / name, make()))


def test_the_files_of_a_zip_count_together(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.json", json.dumps([flat()]))
        for name in "bc":
            archive.writestr(f"{name}.json", listed("{}", limits.MAX_DIALOGUES // 2))
    with pytest.raises(DiscvizError, match="limit of 200,000 dialogues"):
        load(tmp_path / "a.zip")
    monkeypatch.setattr(loading, "MAX_TEXT_BYTES", 500_000)
    with pytest.raises(DiscvizError, match="limit of 500,000 bytes"):
        load(tmp_path / "a.zip")


def test_an_inventory_has_the_limits_of_any_file(tmp_path):
    with pytest.raises(DiscvizError, match="limit of 5,000,000 objects"):
        load_inventory(put(tmp_path / "a.json", listed("{}", limits.MAX_OBJECTS)))


def test_large_cdus_and_dense_scores_still_open(tmp_path):
    dense = flat(texts="a" * 1000, scores=[[0.5] * 1000] * 1000)
    first, second = load(put(tmp_path / "a.json", [grouped(250, "b"), dense])).dialogues
    assert (len(first.edus), len(second.scores.attach)) == (500, 999_000)
