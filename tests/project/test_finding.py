"""Work is found by its text, whatever has become of its file's name."""

import os
from contextlib import closing

import pytest

import discviz
from discviz.base.errors import Cancelled, DiscvizError, logged
from discviz.discourse.labels import Inventory, Label
from discviz.project import any_format, editing
from discviz.project.exporting import read_corpus
from discviz.project.opening import has_work, open_project
from discviz.project.registry import KEPT_UNEDITED
from tests.project.helpers import chats, dialogues, edit, edited, touched, worked_on

OTHER = ("roads", "knights")


def seen(path):
    """The edited dialogues and the notices."""
    with closing(open_project(path)) as project:
        return touched(edited(project)), " ".join(project.notices)


@pytest.fixture(params=["unnamed", "named"])
def work(request, tmp_path):
    with closing(open_project(chats(tmp_path / "a.json"))) as project:
        if request.param == "named":
            project.save_as(tmp_path / "mine.discviz")
        return edit(project)


@pytest.mark.parametrize(
    ("name", "text"),
    [("chat.txt", "ada: any ore?\nben: no\n"), ("turns.csv", "speaker,text\nada,ore?\nben,no\n")],
)
def test_work_follows_a_renamed_file_whose_ids_come_from_its_name(tmp_path, name, text):
    (path := tmp_path / name).write_text(text)
    after = worked_on(path)
    renamed = path.rename(path.with_stem("monday"))
    assert seen(renamed) == ([after], f"This corpus has moved from {path}; your work came along.")
    assert seen(renamed) == ([after], "")
    assert (has_work(path), has_work(renamed)) == (False, True)


def test_work_follows_a_corpus_that_grew_and_was_renamed(tmp_path, work):
    (tmp_path / "a.json").unlink()
    found, notices = seen(chats(tmp_path / "b.json", ("ore", "wool", "clay", *OTHER)))
    assert found == [work]
    assert "came along" in notices
    assert "b.json has changed, and your work has followed" in notices


@pytest.mark.parametrize("new_first", [False, True])
def test_a_new_text_under_an_old_name_neither_takes_nor_hides_the_work(tmp_path, work, new_first):
    renamed = (tmp_path / "a.json").rename(tmp_path / "b.json")
    new = chats(tmp_path / "a.json", OTHER)
    if new_first:
        with closing(open_project(new)) as project:
            assert [each.id for each in dialogues(project)] == ["d-roads", "d-knights"]
            assert "are kept apart" in project.notices[0]
            theirs = edit(project)
    assert seen(renamed)[0] == [work]
    assert seen(new) == ([theirs] if new_first else [], "")


def test_work_comes_back_with_its_text(tmp_path, work):
    assert seen(chats(tmp_path / "a.json", OTHER))[0] == []
    assert seen(chats(tmp_path / "a.json")) == ([work], "")


def test_two_files_that_swap_names_keep_their_work(tmp_path, work):
    other = worked_on(chats(tmp_path / "b.json", OTHER))
    chats(tmp_path / "a.json", OTHER)
    chats(tmp_path / "b.json")
    assert (seen(tmp_path / "a.json")[0], seen(tmp_path / "b.json")[0]) == ([other], [work])


@pytest.mark.parametrize("topics", [("ore", "wool", "clay"), ("wool",)])
def test_a_copy_or_a_part_is_told_where_the_work_is(tmp_path, work, topics):
    with closing(open_project(tmp_path / "a.json")) as project:
        where = project.path
    found, notices = seen(chats(tmp_path / "copy.json", topics))
    assert found == []
    # A project that has no name is known by its corpus.
    assert notices.endswith(f"open {where if where.parent == tmp_path else tmp_path / 'a.json'}.")
    assert read_corpus(where).dialogues[0] == work


def test_a_copy_in_another_format_is_only_told_of_work_whose_source_is_gone(tmp_path, work):
    any_format.save(any_format.load(tmp_path / "a.json"), tmp_path / "glozz", "glozz")
    (tmp_path / "a.json").unlink()
    found, notices = seen(tmp_path / "glozz")
    assert found == []
    assert "are kept apart" in notices


def test_another_text_is_told_nothing(tmp_path, work):
    (tmp_path / "a.json").unlink()
    assert seen(chats(tmp_path / "b.json", OTHER)) == ([], "")


def test_an_unrelated_file_in_a_folder_with_work_is_told_nothing(tmp_path):
    chats(tmp_path / "a.json")
    worked_on(tmp_path)
    assert seen(chats(tmp_path / "b.json", OTHER)) == ([], "")


def test_handling_bad_input_never_swallows_a_cancellation():
    with pytest.raises(Cancelled), logged(DiscvizError):
        raise Cancelled


def test_a_source_that_cannot_be_read_opens_only_if_it_has_work(tmp_path, work):
    open_project(chats(tmp_path / "b.json", OTHER)).close()
    for name in ("a.json", "b.json"):
        (tmp_path / name).write_text("[{")
    found, notices = seen(tmp_path / "a.json")
    assert found == [work]
    assert "cannot be read" in notices
    with pytest.raises(DiscvizError, match=r"b\.json"):
        open_project(tmp_path / "b.json")
    assert seen(chats(tmp_path / "b.json", OTHER)) == ([], "")


def test_a_cancelled_opening_lets_go_of_the_project(tmp_path, work):
    def cancel(done, total):
        raise Cancelled

    for _ in range(2):
        with pytest.raises(Cancelled):
            open_project(tmp_path / "a.json", progress=cancel)
        chats(tmp_path / "a.json", ("ore", "wool", "clay", "roads"))
    assert seen(tmp_path / "a.json")[0] == [work]


@pytest.mark.parametrize("own_layer_removed", [False, True])
def test_work_stays_with_its_file_when_every_word_has_been_retyped(tmp_path, own_layer_removed):
    with discviz.edit(path := chats(tmp_path / "a.json")) as work:
        for dialogue in work.dialogues:
            for place in range(len(dialogue.edus)):
                work.retype(dialogue.id, place, f"other words, number {place}")
    with closing(open_project(path)) as project:
        if own_layer_removed:
            project.commit(editing.add_empty_layer(project.state, own := project.edited, "mine"))
            project.commit(editing.remove_layer(project.state, own))
        before = edited(project).dialogues
    path.write_bytes(path.read_bytes() + b" ")
    with closing(open_project(path)) as project:
        assert (edited(project).dialogues, project.notices) == (before, [])


@pytest.mark.parametrize(
    "prepare",
    [
        lambda state: editing.set_inventory(state, "labels", Inventory("own", (Label("Comment"),))),
        lambda state: editing.set_guidelines(state, "# Link each answer to its question"),
    ],
    ids=["labels", "guidelines"],
)
def test_labels_and_guidelines_outlast_the_opening_of_many_other_corpora(tmp_path, prepare):
    path = chats(tmp_path / "a.json")
    with closing(open_project(path)) as project:
        project.commit(prepare(project.state))
        prepared = project.state.inventory, project.state.guidelines
    os.utime(project.path, (0, 0))
    for number in range(KEPT_UNEDITED):
        open_project(chats(tmp_path / f"other{number}.json", OTHER)).close()
    with closing(open_project(path)) as project:
        assert (project.state.inventory, project.state.guidelines) == prepared
