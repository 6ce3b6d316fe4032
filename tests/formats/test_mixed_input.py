"""Files that are not what their name or their neighbours suggest."""

import pytest

from discviz.formats import load
from tests.formats.builders import flat, game, put


def messages(path):
    return [problem.message for problem in load(path).problems]


@pytest.mark.parametrize("glozz", [False, True])
def test_a_folder_names_the_files_that_it_passes_over(tmp_path, glozz):
    game(tmp_path / "g") if glozz else put(tmp_path / "a.json", [flat()])
    for name in ("more/turns.csv", "talk.txt", "README.txt", "g/segmented/g.csv", "plot.png"):
        put(tmp_path / name, "speaker,text\nann,hi\n")
    (message,) = messages(tmp_path)
    assert message.startswith("2 files")
    assert message.endswith("talk.txt, more/turns.csv")


def test_a_table_saved_as_txt_is_not_taken_for_a_chat(tmp_path):
    (dialogue,) = load(put(tmp_path / "a.txt", "Speaker\tText\nann\thi\nbo\tho\n")).dialogues
    assert dialogue.speakers == ("ann", "bo")


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_dashes_part_chats_under_any_line_end(tmp_path, end):
    path = put(tmp_path / "a.txt", end.join(["ann: hi", "---", "bo: ho"]).encode())
    assert [dialogue.speakers for dialogue in load(path).dialogues] == [("ann",), ("bo",)]


def test_a_table_of_links_may_name_each_dialogue_once(tmp_path):
    path = put(tmp_path / "a.csv", "dialogue,source,target,label\nd,0,1,Result\n,1,2,Result\n")
    assert [(d.id, len(d.relations)) for d in load(path).dialogues] == [("d", 2)]


def test_labels_under_another_key_are_not_missed_in_silence(tmp_path):
    entry = {**flat(), "relations": [{"x": 0, "y": 1, "label": "Result"}]}
    assert 'no label in "type"' in messages(put(tmp_path / "a.json", [entry]))[0]


@pytest.mark.parametrize("mask", [float("nan"), float("-inf"), -1])
def test_the_diagonal_of_a_matrix_may_hold_any_mask(tmp_path, mask):
    entry = {"edus": [{"text": "a"}, {"text": "b"}], "scores": [[mask, 0.5], [0, mask]]}
    (dialogue,) = load(put(tmp_path / "a.json", [entry])).dialogues
    assert dialogue.scores.attach.tolist() == [0.5]
