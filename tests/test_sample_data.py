import math
from graphlib import TopologicalSorter

import pytest
from lxml import etree

from discviz.analysis.find import SHAPES, parents_by_edu
from discviz.base.paths import SAMPLE_DATA
from discviz.discourse.dialogue import ACT, ADDRESSEE, NOTE, RESOURCES, TURN, feature
from discviz.discourse.labels import shipped_inventory
from discviz.formats import load
from discviz.structure.distribution import DISTRIBUTIONS, distribute
from discviz.structure.units import Units


@pytest.fixture(scope="module")
def corpus():
    return load(SAMPLE_DATA)


def graph(dialogue, distribution="head"):
    return distribute(dialogue, distribution, shipped_inventory())


def shows(dialogue, shape):
    return SHAPES[shape].found_in(dialogue, graph(dialogue), shipped_inventory())


def nth(corpus, document, number):
    return [d for d in corpus.dialogues if d.document.endswith(document)][number - 1]


def test_three_games_open_without_a_problem(corpus):
    assert corpus.problems == ()
    assert corpus.layers[0] == "model"
    assert len(corpus.dialogues) == 15
    assert {dialogue.game for dialogue in corpus.dialogues} == {"game1", "game2", "game3"}


def test_all_sixteen_labels_are_used(corpus):
    used = {relation.label for dialogue in corpus.dialogues for relation in dialogue.relations}
    assert used == set(shipped_inventory().names)
    assert len(used) == 16


def test_the_opening_dialogue_fits_one_screen(corpus):
    first = corpus.dialogues[0]
    assert 11 <= len(first.edus) <= 13
    assert max(len(edu.text) for edu in first.edus) <= 32
    assert len(set(first.speakers)) == 3
    assert len(first.cdus) == 2


@pytest.mark.parametrize(
    ("document", "number", "shape"),
    [
        ("game1_01", 1, "lozenge"),
        ("game1_02", 1, "backward"),
        ("game2_01", 1, "crossing"),
        ("game2_02", 1, "nested_cdu"),
        ("game2_02", 1, "lozenge"),
    ],
)
def test_each_shape_is_where_the_readme_points(corpus, document, number, shape):
    assert shows(nth(corpus, document, number), shape)


def test_the_interrupted_plan_is_a_discontinuous_cdu(corpus):
    dialogue = nth(corpus, "game2_01", 2)
    assert [Units(dialogue).edus(cdu.id) for cdu in dialogue.cdus] == [(1, 3)]


def test_the_nested_cdu_tells_the_three_distributions_apart(corpus):
    dialogue = nth(corpus, "game2_02", 1)
    head, partial, full = (set(graph(dialogue, name)) for name in DISTRIBUTIONS)
    assert head < partial < full


def test_one_dialogue_is_long(corpus):
    assert len(nth(corpus, "game3_02", 1).edus) >= 60


@pytest.mark.parametrize("document", ["game1_02", "game2_01"])
def test_a_doubtful_link_carries_a_note(corpus, document):
    assert any(feature(r.features, NOTE) for r in nth(corpus, document, 1).relations)


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
def test_every_graph_has_one_root_and_no_cycle(corpus, distribution):
    for dialogue in corpus.dialogues:
        above = parents_by_edu(graph(dialogue, distribution))
        TopologicalSorter(above).prepare()
        assert set(above) == set(range(1, len(dialogue.edus))), dialogue.id


def test_no_relation_enters_a_cdu_from_outside(corpus):
    for dialogue in corpus.dialogues:
        for cdu in dialogue.cdus:
            inside = Units(dialogue).inside(cdu.id)
            for relation in dialogue.relations:
                assert relation.source in inside or relation.target not in inside, relation.id


def test_every_edu_has_its_game_context(corpus):
    for dialogue in corpus.dialogues:
        assert feature(dialogue.features, "Dice_rolling")
        for edu in dialogue.edus:
            assert all(feature(edu.context, name) for name in (TURN, RESOURCES, ACT)), edu.id
            assert feature(edu.context, ADDRESSEE) in {"All", *dialogue.speakers} - {edu.speaker}


def test_every_file_matches_its_text_and_credits_the_model():
    files = list(SAMPLE_DATA.rglob("*.aa"))
    assert len(files) == 18
    for file in files:
        text = file.with_suffix(".ac").read_bytes()
        root = etree.fromstring(file.read_bytes())
        hashcode = f"{len(text)}-{math.prod(text) % 99999999}"
        assert root.find("metadata").get("corpusHashcode") == hashcode, file
        assert {author.text for author in root.iter("author")} == {"model"}, file
