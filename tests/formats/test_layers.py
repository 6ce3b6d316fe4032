import shutil
from collections import Counter

from discviz.formats import load, load_layers
from discviz.formats.glozz import markup
from tests.formats.builders import flat, game, put


def names(layers):
    return [corpus.layer for corpus in layers]


def test_a_mixture_of_layers_comes_first_as_a_layer_of_its_own(tmp_path):
    folder = game(tmp_path / "g")
    best, *others = load_layers(folder)
    assert names([best, *others]) == ["best", "SILVER", "ann"]
    assert best.dialogues == load(folder).dialogues
    assert [best, *others] == [load(folder, layer=name) for name in ("best", "SILVER", "ann")]


def test_a_layer_that_is_best_everywhere_is_given_once(tmp_path):
    folder = game(tmp_path / "g")
    shutil.copytree(folder / "discourse/ann", folder / "discourse/GOLD")
    assert names(load_layers(folder)) == ["GOLD", "SILVER", "ann"]


def test_the_unannotated_layer_comes_only_if_it_is_alone(tmp_path):
    folder = game(tmp_path / "g")
    assert names(load_layers(folder)) == ["best", "SILVER", "ann"]
    shutil.rmtree(folder / "discourse")
    assert names(load_layers(folder)) == ["unannotated"]


def test_a_format_without_layers_gives_one_with_no_name(tmp_path):
    path = put(tmp_path / "a.json", [flat()])
    assert load_layers(path) == [load(path)]


def test_a_damaged_layer_is_reported_and_the_others_open(tmp_path):
    folder = game(tmp_path / "g")
    put(folder / "discourse/bob/g_01.aa", "<annotations>")
    layers = load_layers(folder)
    assert names(layers) == ["best", "SILVER", "ann"]
    assert "its layer bob is left out" in layers[0].problems[0].message


def test_each_file_is_parsed_once(tmp_path, monkeypatch):
    parsed, parse = Counter(), markup.parse_xml
    monkeypatch.setattr(
        markup, "parse_xml", lambda content: parsed.update([content]) or parse(content)
    )
    load_layers(game(tmp_path / "g"))
    # SILVER's file, the acts, and the two files of `ann`, which have the same bytes.
    assert sorted(parsed.values()) == [1, 1, 2]
