from dataclasses import replace

import pytest

from discviz.base.errors import DiscvizError, WouldReplace
from discviz.discourse.dialogue import Link
from discviz.discourse.edits.links import confirm, relabel
from discviz.formats import load, save
from tests.formats.builders import content, corpus_of, game, put, tree
from tests.formats.test_commands import run
from tests.notation import dialogue

TARGETS = ["out", "out.zip", "out.aa"]


@pytest.fixture
def corpus(tmp_path):
    return load(game(tmp_path / "in/g"), layer="SILVER")


def edited(corpus, edit):
    return replace(corpus, dialogues=(edit(corpus.dialogues[0]), *corpus.dialogues[1:]))


def relabelled(corpus, label):
    return edited(corpus, lambda first: relabel(first, ["ann_1"], label))


def predicted(corpus, label):
    dialogues = (
        replace(d, cdus=(), relations=d.relations_of([Link(0, 1, label)])).as_predicted()
        for d in corpus.dialogues
    )
    return replace(corpus, dialogues=tuple(dialogues), record={"model": label})


def assert_replaced_only_if_told(corpus, out):
    before = tree(out.parent)
    with pytest.raises(WouldReplace, match="holds different annotation"):
        save(corpus, out, "glozz")
    assert tree(out.parent) == before
    save(corpus, out, "glozz", replace=True)
    assert list(map(content, load(out).dialogues)) == list(map(content, corpus.dialogues))


@pytest.mark.parametrize("name", TARGETS)
def test_other_links_are_replaced_only_if_told(corpus, tmp_path, name):
    save(relabelled(corpus, "Result"), tmp_path / name, "glozz")
    assert_replaced_only_if_told(relabelled(corpus, "Contrast"), tmp_path / name)


def test_review_marks_are_replaced_only_if_told(corpus, tmp_path):
    save(edited(corpus, lambda first: replace(first, reviewed=True)), tmp_path / "out", "glozz")
    assert_replaced_only_if_told(corpus, tmp_path / "out")


@pytest.mark.parametrize("name", TARGETS)
def test_other_documents_are_never_mixed_in(corpus, tmp_path, name):
    save(corpus_of(dialogue("AB")), tmp_path / name, "glozz")
    assert_replaced_only_if_told(corpus, tmp_path / name)


@pytest.mark.parametrize("name", TARGETS)
def test_the_same_annotation_may_be_written_again_later(corpus, tmp_path, name, monkeypatch):
    for now in (10**9, 10**12):
        monkeypatch.setattr("time.time_ns", lambda now=now: now)
        save(relabelled(corpus, "Result"), tmp_path / name, "glozz")
    assert load(tmp_path / name).dialogues[0].relations[0].label == "Result"


@pytest.mark.parametrize("name", TARGETS)
def test_predictions_replace_predictions_but_nothing_else(corpus, tmp_path, name):
    out = tmp_path / name
    save(predicted(corpus, "Result"), out, "glozz")
    save(predicted(corpus, "Contrast"), out, "glozz")
    assert load(out).record == {"model": "Contrast"}
    assert_replaced_only_if_told(corpus, out)
    assert_replaced_only_if_told(predicted(corpus, "Result"), out)


def test_predictions_that_a_person_has_confirmed_are_replaced_only_if_told(corpus, tmp_path):
    checked = edited(predicted(corpus, "Result"), lambda first: confirm(first, ["r0"]))
    save(checked, tmp_path / "out", "glozz")
    assert_replaced_only_if_told(predicted(corpus, "Contrast"), tmp_path / "out")


def test_two_chats_of_one_name_never_share_a_document(tmp_path):
    one = load(put(tmp_path / "a/chat.txt", "ann: any ore?\nbo: no"))
    two = load(put(tmp_path / "b/chat.txt", "cy: good game\ndi: thanks"))
    out = tmp_path / "out"
    save(one, out, "glozz")
    before = tree(out)
    with pytest.raises(DiscvizError, match="a different text of the same name"):
        save(two, out, "glozz", layer="other", replace=True)
    assert tree(out) == before
    assert_replaced_only_if_told(two, out)
    assert content(load(out, layer="unannotated").dialogues[0]) == content(two.dialogues[0])


def test_convert_names_the_option_that_replaces(capsys, tmp_path):
    arguments = ["convert", game(tmp_path / "g"), tmp_path / "out", "--to", "glozz", "--layer"]
    assert run(capsys, *arguments, "ann").status == 0
    refused = run(capsys, *arguments, "SILVER")
    assert (refused.status, "--replace" in refused.err) == (2, True)
    assert run(capsys, *arguments, "SILVER", "--replace").status == 0
    assert len(load(tmp_path / "out", layer="discviz").dialogues) == 2
