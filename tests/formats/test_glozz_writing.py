import math
import re
from dataclasses import replace
from pathlib import Path

import pytest
from lxml import etree

from discviz.base.errors import Cancelled, DiscvizError
from discviz.discourse.dialogue import Link
from discviz.discourse.edits.links import confirm
from discviz.discourse.edits.segments import merge_dialogues, merge_edus, split_dialogue, split_edu
from discviz.discourse.labels import Inventory, Label
from discviz.formats import load, losses, save
from discviz.formats.chat import parse_chat
from discviz.formats.inventory import load_inventory
from tests.formats.builders import LINKS, content, game, glozz, pair, put, relation, tree, unit
from tests.notation import STAC, dialogue


@pytest.fixture
def corpus(tmp_path):
    return load(game(tmp_path / "in/g"), layer="SILVER")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def exported(corpus, out, *dialogues):
    save(replace(corpus, dialogues=dialogues), out, "glozz")
    for path in out.rglob("*.aa"):
        assert_glozz_accepts(path)
    back = load(out)
    assert not back.problems
    return back.dialogues


def assert_glozz_accepts(path):
    root, text = etree.parse(path).getroot(), path.with_suffix(".ac").read_bytes()
    assert root[0].get("corpusHashcode") == f"{len(text)}-{math.prod(text) % 99999999}"
    ids = [element.get("id") for element in root[1:]]
    made = ("{}_{}".format(*(child.text for child in element[0][:2])) for element in root[1:])
    assert ids == list(dict.fromkeys(made))
    assert set(root.xpath("*/positioning/*/@id")) <= set(ids)


def elements(path):
    return {e.get("id"): etree.tostring(e, with_tail=False) for e in etree.parse(path).getroot()}


def test_an_edit_changes_only_its_own_element(corpus, out):
    first, second = corpus.dialogues
    noted = replace(first.relations[0], label="Result", features=(("Comments", "a <b> & c"),))
    first = replace(first, relations=(noted, *first.relations[1:]))
    assert exported(corpus, out, first, second) == (first, second)
    before = elements(corpus.path / "discourse/SILVER/g_01.aa")
    after = elements(out / "g/discourse/discviz/g_01.aa")
    assert [id_ for id_ in before | after if before.get(id_) != after.get(id_)] == ["ann_1"]
    assert b"<author>ann</author>" in after["ann_1"]


def test_split_and_merged_edus_keep_their_offsets_and_acts(corpus, out):
    first, second = corpus.dialogues
    first = merge_edus(split_edu(first, "e_1", len("spare a")), "e_4")
    back = exported(corpus, out, first, second)[0]
    assert back.edus == first.edus
    assert content(back) == content(first)


def test_a_lone_file_of_dialogue_acts_gives_its_act_to_both_halves_of_an_edu(tmp_path, out):
    corpus = load(pair(tmp_path / "in/one", act="Offer"))
    split = split_edu(corpus.dialogues[0], "e_1", len("spare a"))
    assert exported(corpus, out, split)[0].edus == split.edus


def test_a_cancelled_export_leaves_nothing(corpus, out):
    def stop(done, total):
        if done:
            raise Cancelled

    with pytest.raises(Cancelled):
        save(corpus, out, "glozz", progress=stop)
    assert [path.name for path in out.parent.iterdir()] == ["in"]


@pytest.mark.parametrize("at", ["e_2", "e_3", "e_5"])
def test_a_dialogue_splits_anywhere_even_inside_a_turn(corpus, out, at):
    dialogues = (*split_dialogue(corpus.dialogues[0], at, "new"), corpus.dialogues[1])
    back = exported(corpus, out, *dialogues)
    assert [(d.edus, d.cdus, d.relations, d.features) for d in back] == [
        (d.edus, d.cdus, d.relations, d.features) for d in dialogues
    ]


def test_merged_dialogues_come_back_as_one(corpus, out):
    merged = merge_dialogues(*corpus.dialogues)
    assert exported(corpus, out, merged) == (merged,)


@pytest.mark.parametrize("kept", [0, 1])
def test_a_subset_leaves_no_link_to_what_was_left_out(tmp_path, out, kept):
    corpus = load(pair(tmp_path / "in/one", links=LINKS + relation("ann_5", "e_5", "e_6")))
    chosen = corpus.dialogues[kept]
    (back,) = exported(corpus, out, chosen)
    assert back.edus == chosen.edus
    assert back.relations == tuple(one for one in chosen.relations if one.id != "ann_5")
    warned = any("1 relation" in s for s in losses(replace(corpus, dialogues=(chosen,)), "glozz"))
    assert warned == (kept == 0)


def test_ids_outlast_splits_joins_subsets_and_further_exports(corpus, out):
    first, second = corpus.dialogues
    left, right = split_dialogue(first, "e_3", "g_01_1_2")
    for number, dialogues in enumerate(
        [(left, right, second), (left, merge_dialogues(right, second)), (second,)]
    ):
        once = out / str(number)
        assert [d.id for d in exported(corpus, once, *dialogues)] == [d.id for d in dialogues]
        back = load(once)
        assert exported(back, out / f"{number}-again", *back.dialogues) == back.dialogues


def test_review_marks_survive_and_can_be_taken_off(corpus, out):
    first, second = corpus.dialogues
    dialogues = (replace(first, reviewed=True), second)
    assert exported(corpus, out, *dialogues) == dialogues
    assert not any("review" in s for s in losses(replace(corpus, dialogues=dialogues), "glozz"))
    assert exported(load(out), out.with_name("again"), first, second) == (first, second)
    (chat,) = exported(corpus, out.with_name("chat"), replace(dialogue("AB"), reviewed=True))
    assert (chat.reviewed, chat.features) == (True, ())


@pytest.mark.parametrize("name", ["out", "out.aa", "out.zip"])
def test_a_loaded_inventory_survives(corpus, tmp_path, name):
    aside = Label("Aside", "As", coordinating=True, aliases=("By the way",), definition="a <b>\nc")
    inventory = Inventory("Mine", (*STAC.labels, aside))
    save(replace(corpus, inventory=inventory), tmp_path / name, "glozz")
    assert load(tmp_path / name).inventory == inventory


def test_a_damaged_inventory_is_reported_and_the_document_opens(tmp_path):
    path = pair(tmp_path / "one")
    put(path, path.read_bytes().replace(b"<metadata ", b'<metadata discvizLabels="[" ', 1))
    corpus = load(path)
    assert (corpus.inventory, len(corpus.dialogues)) == (STAC, 2)
    assert "inventory is not used" in corpus.problems[0].message


@pytest.mark.parametrize("name", ["out", "out.aa", "out.zip"])
def test_a_corpus_without_any_edu_is_refused(tmp_path, name):
    corpus = load(put(tmp_path / "empty.json", [{"id": "a", "edus": [], "relations": []}]))
    with pytest.raises(DiscvizError, match="no dialogue with an EDU"):
        save(corpus, tmp_path / name, "glozz")
    assert not (tmp_path / name).exists()


def with_units_file(folder, pattern, replacement):
    path = game(folder) / "units/SILVER/g_01.aa"
    put(path, re.sub(pattern, replacement, path.read_bytes()))
    return load(folder, layer="SILVER")


def test_a_bad_offset_in_the_units_file_is_named_on_export(tmp_path, out):
    corpus = with_units_file(tmp_path / "g", rb'index="\d+"', b'index="x"')
    with pytest.raises(DiscvizError, match=r"units file of g_01: line \d+.*is not a number"):
        save(corpus, out, "glozz")


def test_acts_without_offsets_are_written_with_those_of_their_edus(tmp_path, out):
    corpus = with_units_file(tmp_path / "g", rb"<singlePosition[^>]*>", b"")
    save(corpus, out, "glozz")
    assert load(out).dialogues[0].edus == corpus.dialogues[0].edus


def test_the_unannotated_layer_changes_only_with_edu_boundaries(tmp_path, out):
    source = game(tmp_path / "g") / "unannotated/g_01.aa"
    put(source, glozz(unit("x_2", "Preference", 1, 5))[0])
    corpus = load(tmp_path / "g", layer="SILVER")
    first, second = corpus.dialogues
    exported(corpus, out / "subset", replace(second, reviewed=True))
    assert (out / "subset/g/unannotated/g_01.aa").read_bytes() == source.read_bytes()
    first = merge_edus(split_edu(first, "e_1", len("spare a")), "e_4")
    exported(corpus, out / "cut", first)
    before, after = elements(source), elements(out / "cut/g/unannotated/g_01.aa")
    changed = {id_ for id_ in before | after if before.get(id_) != after.get(id_)}
    assert changed == {"e_1", first.edus[1].id, "e_4", "e_5"}
    assert load(out / "cut", layer="unannotated").dialogues[0].edus == first.edus


def test_joined_edus_keep_both_acts_and_addressees(tmp_path, out):
    acts = unit("e_4", "Offer", 0, 0, Addressee="Zoé") + unit("e_5", "Other", 0, 0, Addressee="bob")
    put(game(tmp_path / "g") / "units/SILVER/g_01.aa", f"<annotations>{acts}</annotations>")
    corpus = load(tmp_path / "g", layer="SILVER")
    joined = merge_edus(corpus.dialogues[0], "e_4")
    assert joined.edus[3].context[-2:] == (("Act", "Offer/Other"), ("Addressee", "Zoé, bob"))
    assert exported(corpus, out, joined)[0].edus == joined.edus


def test_predictions_keep_their_record_and_a_confirmed_link_stays_a_persons(corpus, out):
    first, second = (
        replace(d, cdus=(), relations=d.relations_of([Link(0, 1, "Comment")])).as_predicted()
        for d in corpus.dialogues
    )
    record = {"distribution": "full", "model": "a?>b"}
    back = exported(replace(corpus, record=record), out, first, confirm(second, ["r0"]))
    assert [one.by_model for d in back for one in d.relations] == [True, False]
    assert load(out).record == record


def test_dialogues_from_elsewhere_join_the_layer_in_their_order(corpus, out):
    names = ["z", "Z", "../a", "a"]
    others = [dialogue("ABB", "x=1,2 0>x:QAP 1>2", id=name) for name in names]
    dialogues = (*corpus.dialogues, parse_chat("ann: hi. Any ore?\nbo: no", "pasted"), *others[:1])
    assert list(map(content, exported(corpus, out, *dialogues))) == list(map(content, dialogues))
    assert len(exported(corpus, out.with_name("more"), *others)) == len(names)
    assert load_inventory(out / "labels.aam").labels == STAC.labels


def test_a_layer_joins_a_folder_that_holds_other_things(corpus, out):
    put(out / "notes.txt", "mine")
    save(corpus, out, "glozz", layer="first")
    before = tree(out)
    save(corpus, out, "glozz", layer="second")
    save(corpus, out, "glozz", layer="second")
    assert tree(out).items() >= before.items() >= {("notes.txt", b"mine")}
    assert load(out).layers == ("first", "second", "unannotated")


@pytest.mark.parametrize("failing", range(1, 9))
def test_an_export_that_fails_leaves_the_folder_as_it_was(corpus, out, monkeypatch, failing):
    save(replace(corpus, dialogues=corpus.dialogues[:1]), out, "glozz")
    before, calls, move = tree(out), iter(range(1, 99)), Path.replace

    def flaky(path, target):
        if next(calls) == failing:
            raise OSError(28, "No space left on device")
        return move(path, target)

    monkeypatch.setattr(Path, "replace", flaky)
    with pytest.raises(DiscvizError, match="No space left"):
        save(corpus, out, "glozz", replace=True)
    assert tree(out) == before


@pytest.mark.parametrize(
    ("target", "format"),
    [("g", "glozz"), ("g/new", "glozz"), ("", "glozz"), ("g/unannotated/g_01.ac", "json")],
)
def test_the_opened_corpus_is_never_written_to(corpus, target, format):
    before = tree(corpus.path.parent)
    with pytest.raises(DiscvizError, match="belongs to the opened corpus"):
        save(corpus, corpus.path.parent / target, format)
    assert tree(corpus.path.parent) == before


def test_the_text_of_an_opened_file_is_protected_too(tmp_path):
    corpus = load(pair(tmp_path / "one"))
    with pytest.raises(DiscvizError, match="belongs to the opened corpus"):
        save(corpus, tmp_path / "one.ac", "json")


@pytest.mark.parametrize("name", ["out.aa", "out.zip"])
def test_the_output_may_be_one_pair_or_a_zip(corpus, tmp_path, name):
    save(corpus, tmp_path / name, "glozz")
    assert (tmp_path / name).is_file()
    assert list(map(content, load(tmp_path / name).dialogues)) == list(
        map(content, corpus.dialogues)
    )


@pytest.mark.parametrize("layer", ["", "../up", "unannotated"])
def test_a_layer_name_must_be_a_plain_folder_name(corpus, out, layer):
    with pytest.raises(DiscvizError, match="cannot name a layer"):
        save(corpus, out, "glozz", layer=layer)
