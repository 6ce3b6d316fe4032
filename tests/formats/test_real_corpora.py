import json
from functools import cache

import pytest

from discviz import formats
from discviz.structure.distribution import DISTRIBUTIONS, distribute
from tests.formats.builders import content, tree

load = cache(formats.load)


@pytest.mark.parametrize(
    ("path", "counts"),
    [
        ("stac-glozz", (313, 3392, 3286, 361)),
        ("stac-json/train_data.json", (1086, 11898, 11563, 0)),
        ("stac-json/lines_dev.json", (103, 1396, 1369, 0)),
        ("stac-draft", (37, 416, 416, 34)),
        ("stac-disrpt", (6, 1154, 1145, 0)),
        ("stac-disrpt/columns_2023.rels", (6, 1154, 1145, 0)),
        ("annodis/fra.sdrt.annodis_train.rels", (64, 2106, 2185, 0)),
        ("annodis/fra.sdrt.annodis_dev.conllu", (11, 508, 528, 0)),
        ("molweni/dev.json", (500, 4386, 3880, 0)),
        ("molweni", (600, 4386 + 2 * 423, 3880 + 370 + 373, 0)),
        ("minecraft-json", (407, 16285 + 5537, 19598 + 6681, 0)),
        ("minecraft-glozz", (32, 3080, 2232, 287)),
        ("glozz-edge-cases", (20, 179, 154, 25)),
    ],
)
def test_each_corpus_opens_whole_with_its_counts(corpora, path, counts):
    corpus = load(corpora / path)
    sizes = [(1, len(d.edus), len(d.relations), len(d.cdus)) for d in corpus.dialogues]
    assert tuple(map(sum, zip(*sizes, strict=True))) == counts
    assert not corpus.partly_read
    assert len({d.id for d in corpus.dialogues}) == counts[0]
    assert all(r.label in corpus.inventory for d in corpus.dialogues for r in d.relations)


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
def test_distributions_equal_those_of_educe(corpora, distribution):
    corpus = load(corpora / "stac-glozz")
    expected = json.loads((corpora / "expected/distribution.json").read_bytes())
    assert sorted(
        (d.document, d.edus[source].id, d.edus[target].id, label)
        for d in corpus.dialogues
        for source, target, label in distribute(d, distribution, corpus.inventory)
    ) == sorted((name, *edge) for name in expected for edge in expected[name][distribution])


def test_stac_games_have_the_same_names_in_every_format(corpora):
    games = {d.game for d in load(corpora / "stac-json/train_data.json").dialogues}
    assert len(games) == 41
    for path in ("stac-glozz", "stac-json/lines_dev.json", "stac-disrpt", "stac-official"):
        assert {d.game for d in load(corpora / path).dialogues} <= games


def test_a_game_written_unedited_has_the_very_bytes_that_were_read(corpora, tmp_path):
    game = corpora / "stac-glozz/s1-league3-game6"
    formats.save(load(game), tmp_path / "out", "glozz")
    for stage in ("discourse", "units"):
        assert tree(tmp_path / "out" / game.name / stage / "discviz") == tree(game / stage / "GOLD")
    assert tree(tmp_path / "out" / game.name / "unannotated") == tree(game / "unannotated")


@pytest.mark.parametrize("path", ["stac-draft", "minecraft-glozz", "glozz-edge-cases"])
def test_odd_glozz_files_survive_a_round_trip(corpora, tmp_path, path):
    formats.save(load(corpora / path), tmp_path / "out", "glozz")
    assert set(formats.load(tmp_path / "out").dialogues) == set(load(corpora / path).dialogues)


@pytest.mark.parametrize(
    "path", ["stac-json/train_data.json", "molweni/molweni_clean_test50.json", "molweni/dev.json"]
)
def test_flat_json_is_written_as_it_came(corpora, tmp_path, path):
    formats.save(load(corpora / path), tmp_path / "out.json", "json")
    assert json.loads((tmp_path / "out.json").read_bytes()) == json.loads(
        (corpora / path).read_bytes()
    )


@pytest.mark.parametrize(
    ("path", "format"),
    [
        ("stac-glozz", "stac-json"),
        ("stac-disrpt", "jsonl"),
        ("annodis/fra.sdrt.annodis_dev.conllu", "glozz"),
        ("annodis/fra.sdrt.annodis_dev.conllu", "csv"),
        ("molweni/molweni_clean_test50.json", "glozz"),
    ],
)
def test_conversion_keeps_units_links_and_order(corpora, tmp_path, path, format):
    out = tmp_path / f"out{formats.FORMATS[format].suffix}"
    formats.save(load(corpora / path), out, format)
    before, after = load(corpora / path).dialogues, formats.load(out).dialogues
    assert list(map(content, after)) == list(map(content, before))


def test_a_turn_table_gives_the_words_of_its_glozz_game(corpora):
    game = corpora / "stac-glozz/s1-league3-game4"
    table, glozz = (
        [
            (edu.speaker, word)
            for dialogue in load(path).dialogues
            for edu in dialogue.edus
            for word in edu.text.split()
            if not edu.event
        ]
        for path in (game / "segmented", game)
    )
    assert table == glozz


def test_no_edu_of_a_dependency_corpus_has_two_parents(corpora):
    links = [(d.id, link) for d in load(corpora / "scidtb").dialogues for link in content(d)[2]]
    assert len({(id_, link[1]) for id_, link in links}) == len(links) == 1933
    assert sum(link[0] > link[1] for _, link in links) == 1933 - 1556
