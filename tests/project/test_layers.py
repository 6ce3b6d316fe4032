import shutil
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from discviz import formats
from discviz.base.errors import DiscvizError
from discviz.base.progress import silent
from discviz.discourse.edits import links, segments
from discviz.discourse.labels import Inventory, Label
from discviz.project import any_format, editing
from discviz.project.any_format import write_project
from discviz.project.opening import open_project
from discviz.project.sources.refreshing import changed_paths, refresh
from discviz.project.summary import STAMPS
from discviz.workbench.importing import imported_layers
from tests.project.helpers import (
    add_file,
    chats,
    dialogues,
    edit,
    edited,
    everything,
    swap,
    touched,
    two_layers,
)


def add_layer(game, name):
    shutil.copytree(game / "discourse" / "ada", game / "discourse" / name)


def known(project):
    return list(project.layers.values())


def changed(project):
    return changed_paths(project.state, project.recall(STAMPS))


def remove(project, name):
    project.commit(editing.remove_layer(project.state, name))


def labels(layer):
    return {relation.label for dialogue in layer.dialogues for relation in dialogue.relations}


@pytest.fixture
def game(tmp_path):
    return two_layers(tmp_path)


@pytest.fixture
def project(tmp_path):
    with closing(open_project(chats(tmp_path / "gold.json"))) as project:
        theirs = chats(tmp_path / "ben.json", ("clay", "ore"), "Result", prefix="other")
        add_file(project, theirs)
        yield project


def test_a_corpus_has_one_project_with_all_its_layers(game):
    with closing(open_project(game, "ADA")) as project:
        assert [(each.name, each.author) for each in known(project)] == [
            ("GOLD", ""),
            ("ada", "ada"),
        ]
        hers, gold = edit(project), edit(project, note="gold", layer="GOLD")
    with closing(open_project(game)) as project:
        assert (project.edited, project.notices) == ("ada", [])
        assert [each.dialogues[0] for each in project.layers.values()] == [gold, hers]
    read = any_format.load(project.path)
    assert (read.layer, read.layers, read.dialogues[0]) == ("ada", ("GOLD", "ada"), hers)
    assert any_format.load(project.path, layer="gold").dialogues[0] == gold
    for refuse in (
        lambda: any_format.load(project.path, layer="x"),
        lambda: open_project(game, "x"),
    ):
        with pytest.raises(DiscvizError, match="no layer 'x'; it has GOLD, ada"):
            refuse()


def test_the_unannotated_layer_comes_on_request_and_then_stays(game):
    open_project(game).close()
    with closing(open_project(game, "unannotated")) as project:
        assert labels(edited(project)) == set()
    add_layer(game, "ben")
    with closing(open_project(game)) as project:
        assert list(project.layers) == ["GOLD", "ada", "unannotated", "ben"]
        assert labels(edited(project)) == set()


def test_a_removed_layer_stays_away_until_it_is_asked_for(game):
    with closing(open_project(game)) as project:
        edit(project, layer="ada")
        remove(project, "ada")
        add_layer(game, "ben")
    with closing(open_project(game)) as project:
        assert list(project.layers) == ["GOLD", "ben"]
    with closing(open_project(game, "ada")) as project:
        assert (project.edited, touched(edited(project))) == ("ada", [])


def test_a_layer_from_a_file_is_tied_to_the_text_and_kept_with_the_work(project, tmp_path):
    project.close()
    (tmp_path / "ben.json").unlink()
    with closing(open_project(tmp_path / "gold.json")) as again:
        ore, _, clay = again.layers["gold"].dialogues
        assert [each.lines for each in again.layers["ben"].dialogues] == [clay.lines, ore.lines]
        assert again.state.has_work


def test_a_layer_about_another_text_is_refused(project, tmp_path):
    path = chats(tmp_path / "x.json", ("roads",), prefix="x")
    with pytest.raises(DiscvizError, match="no text in common"):
        imported_layers(path, "annotation", project.state, edited(project), {}, None, silent)


def test_the_layers_of_another_project_come_as_corrected_under_free_names(project, tmp_path):
    after = edit(project)
    project.save_as(tmp_path / "theirs.discviz")
    with closing(open_project(chats(tmp_path / "ben.json"))) as mine:
        add_file(mine, project.path)
    assert list(mine.layers) == ["ben", "gold", "ben (theirs)"]
    assert mine.layers["gold"].dialogues[0] == after


def test_a_new_layer_without_a_file_is_edited_like_any_other(project):
    project.commit(editing.add_empty_layer(project.state, "gold", "GOLD"), edited="GOLD 2")
    after = edit(project)
    project.close()
    with closing(open_project(project.path)) as again:
        assert (edited(again).author, dialogues(again)[0]) == ("GOLD", after)
        assert not labels(edited(again))


def test_changed_files_renew_a_layer_on_the_same_lines(project, tmp_path):
    ore, wool, _ = dialogues(project)
    assert not changed(project)
    chats(tmp_path / "gold.json", ("wool", "ore", "clay"), "Contrast", prefix="renamed")
    refresh(project, silent)
    assert labels(edited(project)) == {"Contrast"}
    assert [each.lines for each in dialogues(project)][:2] == [wool.lines, ore.lines]
    assert not changed(project)


def test_an_edited_layer_follows_its_own_file_unless_they_conflict(project, tmp_path):
    chats(tmp_path / "ben.json", ("clay", "ore"), "Contrast", "b")
    after = edit(project, layer="ben")
    project.close()
    with closing(open_project(project.path)) as again:
        first = again.layers["ben"].dialogues[0]
        assert (first.edus[0].features, again.notices) == (after.edus[0].features, [])
        assert labels(again.layers["ben"]) == {"Contrast"}
        swap(again, [first], [links.relabel(first, first.relation_by_id, "Parallel")], "ben")
    chats(tmp_path / "ben.json", ("clay", "ore"), "Narration", "b")
    with closing(open_project(project.path)) as again:
        assert labels(again.layers["ben"]) == {"Contrast", "Parallel"}
        assert "1 conflict" in again.waiting_updates[tmp_path / "ben.json"]


def test_files_that_were_only_touched_give_no_notice(project, tmp_path):
    edit(project)
    project.close()
    (tmp_path / "gold.json").write_text((tmp_path / "gold.json").read_text() + "\n")
    with closing(open_project(tmp_path / "gold.json")) as again:
        assert again.notices == []


def test_touched_files_leave_a_joined_and_split_dialogue_as_it_was(game):
    with closing(open_project(game)) as project:
        first, second = dialogues(project)[:2]
        swap(project, [first, second], [whole := segments.merge_dialogues(first, second)], "GOLD")
        swap(project, [whole], segments.split_dialogue(whole, first.edus[1].id, "rest"), "GOLD")
    add_layer(game, "ben")
    with closing(open_project(game)) as again:
        assert dialogues(again) == dialogues(project)


def test_a_predicted_layer_stays_predicted(project, tmp_path):
    path = chats(tmp_path / "parser.json")
    add_file(project, path, gold=edited(project))
    project.close()
    chats(path, label="Contrast")
    with closing(open_project(project.path)) as again:
        assert labels(again.layers["parser"]) == {"Contrast"}
        assert again.layers["parser"].opened.predicted


def test_a_written_project_is_not_renewed_from_the_files_that_it_began_with(tmp_path):
    corpus = formats.load(chats(tmp_path / "a.json"))
    output = replace(corpus, dialogues=tuple(each.as_predicted() for each in corpus.dialogues))
    write_project(output, tmp_path / "out.discviz")
    chats(tmp_path / "a.json", label="Contrast")
    with closing(open_project(tmp_path / "out.discviz")) as project:
        assert dialogues(project) == output.dialogues
        assert changed_paths(project.state, project.recall(STAMPS, {})) == []


def test_a_project_in_its_corpus_folder_is_no_change_of_the_corpus(game):
    with closing(open_project(game)) as project:
        project.save_as(game / "mine.discviz")
        edit(project)
        assert changed_paths(project.state, project.recall(STAMPS, {})) == []


def test_a_picture_of_a_layer_lasts_until_an_edit(project):
    picture = edited(project)
    first, second, third = picture.dialogues
    halves = segments.split_dialogue(second, second.edus[1].id, "rest")
    swap(project, [second], halves)
    now = edited(project)
    assert picture.corrections == ()
    assert now.opened is picture.opened
    assert (now.corrections, now.replaced) == (halves, {second.id})
    assert (now.covering(second.covers), now.dialogues) == (list(halves), (first, *halves, third))


def test_a_chosen_inventory_is_every_layers(project, tmp_path):
    few = Inventory("few", (Label("Comment"),))
    project.commit(editing.set_inventory(project.state, "labels", few))
    add_file(project, chats(tmp_path / "late.json"))
    assert [layer.opened.inventory for layer in known(project)] == [few] * 3
    assert any_format.load(project.path, layer="late").inventory == few == project.state.inventory


def test_every_layers_files_are_protected(project, tmp_path):
    with pytest.raises(DiscvizError, match="opened corpus"):
        project.protect(tmp_path / "ben.json")


def test_layers_that_change_while_the_project_is_saved_are_in_the_new_file(project, tmp_path):
    def meanwhile(write):
        write()
        add_file(project, chats(tmp_path / "late.json"))
        remove(project, "ben")
        edit(project, layer="late")

    project.save_as(tmp_path / "mine.discviz", meanwhile)
    read = any_format.load(project.path, layer="late")
    assert (read.layers, read.dialogues) == (("gold", "late"), project.layers["late"].dialogues)


def test_a_stored_file_of_format_2_opens_whole(tmp_path):
    corpus, corrected = everything()
    stored = Path(shutil.copy(Path(__file__).with_name("format2.discviz"), tmp_path))
    with closing(open_project(stored)) as project:
        gold, hers = project.layers.values()
        assert (gold.opened, gold.dialogues) == (corpus, (corrected, corpus.dialogues[1]))
        assert gold.dialogues[0].scores.attachment(0, 1) == 0.75
        assert (project.edited, hers.author) == ("ada", "Ada")
        assert [each.id for each in hers.dialogues] == ["hers", "rest"]
        assert hers.parts_of(gold.dialogues[1]) == list(hers.dialogues)
        assert project.recall("place") == {"dialogue": "second"}
