import random
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

import discviz
from discviz.base.errors import DiscvizError, WouldReplace
from discviz.discourse.dialogue import ACT, ADDRESSEE, SURFACE_ACT, act_of
from discviz.discourse.edits import links, segments
from discviz.discourse.edits.acts import set_act
from discviz.formats import load, save
from discviz.formats.glozz.acts import listed_values
from tests.formats.builders import content, game, pair, put, tree
from tests.formats.educe_rules import faults
from tests.formats.test_commands import run
from tests.formats.test_glozz_rewording import changed, rewritten, said
from tests.formats.test_glozz_writing import assert_glozz_accepts, elements


def with_first(corpus, dialogue):
    return replace(corpus, dialogues=(dialogue, *corpus.dialogues[1:]))


def acts(corpus):
    return [act_of(edu) for dialogue in corpus.dialogues for edu in dialogue.edus]


@pytest.fixture
def corpus(tmp_path):
    return load(game(tmp_path / "in/deep/g").parents[1], layer="SILVER")


def test_a_person_signs_what_they_make_and_others_stay_the_authors_of_theirs(corpus, tmp_path):
    first = links.relabel(
        links.link(corpus.dialogues[0], "e_2", "e_3", "Result"), ["ann_1"], "Result"
    )
    save(replace(with_first(corpus, first), person="Zoé_K. <2>"), tmp_path / "out.aa", "glozz")
    assert_glozz_accepts(tmp_path / "out.aa")
    people = [
        (one.findtext(".//author"), one.findtext(".//lastModifier"))
        for one in etree.parse(tmp_path / "out.aa").iter("relation")
    ]
    assert people == [("ann", "ZoéK2"), *[("ann", None)] * 3, ("ZoéK2", "n/a")]
    assert content(load(tmp_path / "out.aa").dialogues[0]) == content(first)


@pytest.mark.parametrize("source", ["layers", "no units layer", "acts only", "chat"])
def test_acts_that_were_set_changed_or_cleared_come_back(tmp_path, source):
    make = {
        "layers": lambda: game(tmp_path / "in/g"),
        "no units layer": lambda: pair(tmp_path / "in/one"),
        "acts only": lambda: pair(tmp_path / "in/one", act="Offer"),
        "chat": lambda: put(tmp_path / "in/chat.txt", "ann: any ore?\nbo: no\ncy: me"),
    }
    corpus = load(make[source]())
    first = corpus.dialogues[0]
    one, two, three = ({edu.id} for edu in first.edus[:3])
    first = set_act(set_act(first, one, ADDRESSEE, "bo, cy"), one, ACT, "Refusal")
    first = set_act(first, two, SURFACE_ACT, "Question")
    first = set_act(set_act(first, three, ACT, ""), three, ADDRESSEE, "")
    save(edited := with_first(corpus, first), tmp_path / "out", "glozz")
    assert acts(load(tmp_path / "out")) == acts(edited)
    model = (tmp_path / "out/labels.aam").read_bytes()
    assert "Refusal" in listed_values(model, ACT)
    assert listed_values(model, SURFACE_ACT) == ["Assertion", "Question", "Request"]
    for path in tmp_path.glob("out/*/units/*/*.aa"):
        assert_glozz_accepts(path)


def test_a_changed_act_changes_only_its_unit_of_the_units_layer(corpus, tmp_path):
    first = set_act(corpus.dialogues[0], {"e_3"}, ACT, "Refusal")
    save(with_first(corpus, first), tmp_path / "out", "glozz")
    for stage, expected in (("units", ["e_3"]), ("discourse", [])):
        before = elements(corpus.path / f"deep/g/{stage}/SILVER/g_01.aa")
        after = elements(tmp_path / f"out/g/{stage}/discviz/g_01.aa")
        assert [id_ for id_ in before | after if before.get(id_) != after.get(id_)] == expected


def test_a_real_model_gives_its_lists(corpora):
    model = next((corpora / "stac-glozz/s1-league1-game1").glob("*.aam")).read_bytes()
    assert len(listed_values(model, ACT)) == 6
    assert len(listed_values(model, ADDRESSEE)) == 7
    assert listed_values(b"<cut", ACT) == []


@settings(max_examples=40, deadline=None)
@given(seed=st.integers(0, 10**6), changes=st.integers(0, 4))
def test_an_added_layer_leaves_every_other_file_and_rests_on_the_shared_text(
    tmp_path_factory, seed, changes
):
    root, rng = tmp_path_factory.mktemp("corpus"), random.Random(seed)
    corpus, before = load(game(root / "deep/g").parents[1], layer="SILVER"), tree(root)
    first = corpus.dialogues[0]
    for _ in range(changes):
        first = rewritten(rng, first, insertions=False)
    discviz.add_layer(edited := with_first(corpus, first), "GOLD")
    after = tree(root)
    assert after.items() >= before.items()
    assert all("/GOLD/" in name for name in after.keys() - before.keys())
    assert after["deep/g/discourse/GOLD/g_01.ac"] == before["deep/g/unannotated/g_01.ac"]
    assert_glozz_accepts(root / "deep/g/discourse/GOLD/g_01.aa")
    assert said(load(root, layer="GOLD").dialogues) == said(edited.dialogues)


def test_a_layer_of_the_corpus_is_replaced_only_if_told_and_keeps_its_other_documents(corpus):
    before = tree(corpus.path)
    with pytest.raises(WouldReplace):
        discviz.add_layer(corpus, "ann")
    assert tree(corpus.path) == before
    discviz.add_layer(corpus, "ann", replace=True)
    assert [len(d.relations) for d in load(corpus.path, layer="ann").dialogues] == [3, 1, 1, 0]


def test_convert_adds_a_projects_layer_to_the_corpus_that_it_was_made_from(
    corpus, tmp_path, capsys
):
    discviz.save(corpus, tmp_path / "work.discviz")
    assert run(capsys, "convert", tmp_path / "work.discviz", "--add-layer", "GOLD").status == 0
    assert load(corpus.path, layer="GOLD").dialogues == corpus.dialogues
    assert run(capsys, "convert", tmp_path / "work.discviz").status == 2


def test_a_layer_is_not_added_to_what_is_no_stac_corpus(tmp_path):
    with pytest.raises(DiscvizError, match="no document in STAC's layout"):
        discviz.add_layer(load(pair(tmp_path / "one")), "GOLD")


def test_annotators_who_cut_and_correct_one_chat_differently_share_a_folder(tmp_path):
    chat = load(
        put(tmp_path / "chat.txt", "ann: any ore,please  or clay?\nbo: 没有我也想要 🐑\ncy: nop")
    )
    whole, out = chat.dialogues[0], tmp_path / "out"
    ids = list(whole.position)
    versions = {
        "one": segments.split_edu(whole, ids[0], len("any ore,")),
        "two": segments.split_edu(
            segments.split_edu(whole, ids[0], len("any ore,please")), ids[1], 2
        ),
        "three": changed(whole, ids[-1], text="nope", speaker="di"),
    }
    for layer, version in versions.items():
        save(with_first(chat, version), out, "glozz", layer=layer)
    assert len({path.read_bytes() for path in out.rglob("*.ac")}) == 1
    assert faults(out) == []
    for layer, version in versions.items():
        save(with_first(chat, version), out, "glozz", layer=layer)
        assert content(load(out, layer=layer).dialogues[0]) == content(version)
