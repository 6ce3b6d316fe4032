"""Corrections of the text, Revert and the history, as a script makes them."""

import json
from contextlib import closing
from dataclasses import replace

import pytest

import discviz
from discviz.cli import main
from discviz.project.changes import change_table
from discviz.project.opening import open_project
from tests.project.helpers import add_file, flat_file

CHAT = "A ok|B anyone have wood|A no|B sheep then?|A ok"


def project_of(tmp_path, a, b=None):
    with closing(open_project(flat_file(tmp_path / "a.json", *a))) as project:
        if b:
            add_file(project, flat_file(tmp_path / "b.json", *b))
        project.save_as(path := tmp_path / "work.discviz")
    return path


def texts(path, layer=None):
    return ["|".join(e.text for e in d.edus) for d in discviz.load(path, layer=layer).dialogues]


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as exit_:
        main([*map(str, arguments), "--json"])
    printed = capsys.readouterr()
    return json.loads(printed.out) if exit_.value.code == 0 else printed.err


@pytest.mark.parametrize("deleted", [False, True])
def test_a_repeated_line_is_corrected_where_it_was_chosen(tmp_path, deleted):
    path = project_of(tmp_path, [CHAT], [CHAT])
    with discviz.edit(path, "a") as work:
        work.split_dialogue("d", 4)
        work.delete("d-part2", 0) if deleted else work.retype("d-part2", 0, "fine")
    first = "ok|anyone have wood|no|sheep then?"
    assert texts(path, "a") == ([first] if deleted else [first, "fine"])
    assert texts(path, "b") == [first if deleted else f"{first}|fine"]


def test_retyping_half_of_another_layers_edu_leaves_its_other_half(tmp_path):
    path = project_of(
        tmp_path, ["A any wood|B sorry|B need it myself"], ["A any wood|B sorry need it myself"]
    )
    with discviz.edit(path, "a") as work:
        work.split_dialogue("d", 2)
        work.retype("d", 1, "alas")
    assert texts(path, "b") == ["any wood|alas need it myself"]


@pytest.mark.parametrize("first", ["fine", "coarse"])
def test_a_word_typed_at_a_boundary_cuts_no_other_layer(tmp_path, first):
    fine = "A any wood|B sorry|B need it myself|A pity", "0>1 1>3"
    coarse = "A any wood|B sorry need it myself|A pity", "0>1 1>2"
    names = dict(zip((first, *({"fine", "coarse"} - {first})), "ab", strict=True))
    path = project_of(tmp_path, *((fine, coarse) if first == "fine" else (coarse, fine)))
    before = discviz.agree(path).pairs[0]["link"]
    with discviz.edit(path, names["fine"]) as work:
        work.retype("d", 2, "I need it myself")
    assert texts(path, names["coarse"]) == ["any wood|sorry I need it myself|pity"]
    assert discviz.agree(path).pairs[0]["link"] == before == 1


def test_revert_takes_back_one_part_of_a_cut_chat(tmp_path):
    path = project_of(tmp_path, [CHAT, "0>1 2>3"], [CHAT])
    with discviz.edit(path, "a") as work:
        work.split_dialogue("d", 2)
        work.link("d", 1, 0, "Result")
        work.retype("d", 0, "right")
        work.link("d-part2", 1, 2, "Result")
        work.retype("d-part2", 1, "clay then?")
        work.delete("d-part2", 0)
        kept = work.dialogues[0]
        work.revert("d-part2")
        first, second = work.dialogues
    assert (first, second.id, [r.label for r in second.relations]) == (kept, "d-part2", ["Comment"])
    assert texts(path, "b") == ["|".join(texts(path, "a"))]
    assert texts(path, "a") == ["right|anyone have wood", "no|sheep then?|ok"]


def test_a_changed_speaker_is_in_the_table_of_changes(tmp_path):
    with discviz.edit(path := project_of(tmp_path, [CHAT])) as work:
        work.set_speaker("d", 2, "C")
    with closing(open_project(path)) as project:
        assert [row[5:7] for row in change_table(project.contents(), "a")[1:]] == [
            ("3 A: no", "3 C: no")
        ]


def test_a_script_is_one_entry_which_outlasts_closing_and_can_be_taken_back(tmp_path, capsys):
    path = project_of(tmp_path, [CHAT], [CHAT, "0>1"])
    before, entries = discviz.load(path, layer="b"), run(capsys, "history", path)["changes"]
    with discviz.edit(path) as work:
        work.link("d", 0, 1, "QAP")
        work.delete("d", 0)
        work.rename_speaker("A", "Ada")
    after = discviz.load(path, layer="b")
    *earlier, entry = run(capsys, "history", path)["changes"]
    assert (earlier, entry["what"]) == (entries, "script: link, delete words, rename A to Ada")
    assert entry["who"]
    assert run(capsys, "undo", path)["changes"] == [entry]
    assert discviz.load(path, layer="b") == before != after
    assert run(capsys, "history", path)["changes"] == entries
    run(capsys, "undo", path, "--redo")
    assert discviz.load(path, layer="b") == after
    for _ in range(1 + len(entries)):
        run(capsys, "undo", path)
    assert "nothing to take back" in run(capsys, "undo", path)


def test_a_script_that_fails_stores_nothing(tmp_path):
    path = project_of(tmp_path, [CHAT])
    with pytest.raises(KeyError), discviz.edit(path) as work:  # noqa: PT012
        work.delete("d", 0)
        raise KeyError
    assert len(discviz.load(path).dialogues[0].edus) == 5
    with pytest.raises(discviz.DiscvizError, match="has ended"):
        work.delete("d", 0)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda work: work.link("x", 0, 1, "QAP"), "no dialogue 'x'"),
        (lambda work: work.link("d", 0, 5, "QAP"), "its EDUs are 0 to 4"),
        (lambda work: work.link("d", -1, 2, "QAP"), "its EDUs are 0 to 4"),
        (lambda work: work.link("d", 1, 1, "QAP"), "two different"),
        (lambda work: work.link("d", 0, 1, "Nonsense"), "no label"),
        (lambda work: work.retype("d", 0, " "), "needs some words"),
        (lambda work: work.retype("d", 0, None), "not text"),
        (lambda work: work.split_dialogue("d", 0), "already starts"),
        (lambda work: work.join_edus("d", 0), "one turn"),
        (lambda work: work.join_dialogues("d"), "last dialogue"),
        (lambda work: work.rename_speaker("Z", "Y"), "no speaker"),
    ],
)
def test_a_wrong_edit_is_refused_with_its_cause(tmp_path, call, cause):
    with discviz.edit(project_of(tmp_path, [CHAT])) as work:
        before = work.dialogues
        with pytest.raises(discviz.DiscvizError, match=cause):
            call(work)
        assert work.dialogues == before


def test_the_history_of_a_long_dialogue_grows_by_the_edit_and_not_by_the_dialogue(tmp_path):
    path = project_of(tmp_path, ["|".join(f"A line {number}" for number in range(1000))])
    sizes = []
    for target in range(1, 30):
        with discviz.edit(path) as work:
            work.link("d", 0, target, "QAP")
        sizes.append(path.stat().st_size)
    assert sizes[-1] - sizes[1] < sizes[0] / 4


def test_a_scripts_dialogues_can_be_scored_and_scored_against(tmp_path):
    corpus = discviz.load(path := project_of(tmp_path, [CHAT, "0>1 2>3"]))
    with discviz.edit(path) as work:
        own = replace(corpus, dialogues=tuple(work.dialogues))
    for sides in ((own, corpus), (corpus, own), (own, own)):
        assert discviz.evaluate(*sides).labelled.f1 == 1


def test_retyping_the_two_halves_of_a_line_in_turn_keeps_both(tmp_path):
    path = project_of(tmp_path, [CHAT], [CHAT])
    with discviz.edit(path, "b") as work:
        work.split_edu("d", 1, 7)
        work.retype("d", 2, "here have wood")
        work.retype("d", 1, "anyone out")
    assert texts(path, "a")[0].split("|")[1] == "anyone out here have wood"


def test_ungrouping_in_a_script_moves_links_to_a_head_that_is_a_cdu_as_the_window_does(tmp_path):
    path = project_of(tmp_path, ["A one|A two|A three|A four"])
    with discviz.edit(path) as work:
        id_ = work.dialogues[0].id
        inner = work.group(id_, [1, 2])
        outer = work.group(id_, [inner, 3])
        work.link(id_, inner, 3, "Result")
        work.link(id_, 0, outer, "Comment")
        work.ungroup(id_, outer)
        assert [r.target for r in work.dialogues[0].relations if r.label == "Comment"] == [inner]
