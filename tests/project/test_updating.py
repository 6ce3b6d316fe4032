import json
import shutil
from contextlib import closing

import pytest

import discviz
from discviz.base.errors import DiscvizError
from discviz.cli import main
from discviz.discourse.dialogue import NOTE
from discviz.discourse.edits import links, segments
from discviz.project.exporting import read_corpus
from discviz.project.opening import open_project, update_project
from tests.project.helpers import add_file, chats, dialogues, edit, swap, two_layers

MONDAY = "ada: anyone have wood\nben: no sorry\ncy: I can give ore\nada: for two sheep\n"
TUESDAY = "ben: who took my road\ncy: that was ada\nben: how very unkind\n"


def said(some):
    texts = {(d.id, e.id): e.text for d in some for e in d.edus}
    return {(texts[d.id, r.source], texts[d.id, r.target]) for d in some for r in d.relations}


def chain(project, layer=None):
    """Link each EDU to the one before."""
    for before in project.layers[layer := layer or project.edited].dialogues:
        after = before
        for one, two in zip(before.edus, before.edus[1:], strict=False):
            after = links.link(after, one.id, two.id, "Result")
        swap(project, [before], [after], layer)


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "chats").mkdir()
    (folder / "monday.txt").write_text(MONDAY)
    (folder / "tuesday.txt").write_text(TUESDAY)
    return folder


@pytest.fixture
def file(folder, tmp_path):
    with closing(open_project(folder)) as project:
        chain(project)
        project.save_as(tmp_path / "work.discviz")
    return project.path


def test_work_follows_typos_new_lines_and_renamed_and_added_files_on_opening(folder, file):
    before = said(read_corpus(file).dialogues)
    (folder / "monday.txt").unlink()
    (folder / "z.txt").write_text("cy: good morning all\n" + MONDAY.replace("sorry", "sory"))
    (folder / "added.txt").write_text("ada: shall we play again\nben: another time\n")
    with closing(open_project(folder)) as project:
        assert [d.id for d in dialogues(project)] == ["added", "tuesday", "z"]
        mended = {tuple(text.replace("sorry", "sory") for text in link) for link in before}
        assert said(dialogues(project)) == mended
        assert "2 dialogues carried over (1 changed), 1 added" in project.notices[0]


def test_a_change_that_would_lose_work_waits_to_be_asked_for(folder, file):
    before = read_corpus(file).dialogues
    (folder / "monday.txt").write_text(MONDAY.replace("cy: I can give ore\n", ""))
    with closing(open_project(folder)) as project:
        assert (dialogues(project), "2 conflicts" in project.waiting_updates[folder]) == (
            before,
            True,
        )
    outcome = update_project(file, folder)
    with closing(open_project(folder)) as project:
        assert len(said(before) - said(dialogues(project))) == 2
        assert all("I can give ore" in each.message for each in list(project.state.conflicts))
        assert (list(project.state.conflicts), project.waiting_updates) == (outcome.conflicts, {})
        project.undo()
        assert (dialogues(project), project.state.conflicts) == (before, ())


def test_a_dialogue_that_leaves_the_source_is_kept_and_joins_it_again(folder, file):
    before = said(read_corpus(file).dialogues)
    (folder / "monday.txt").unlink()
    assert len(update_project(file, folder).conflicts) == 1
    stored = file.read_bytes()
    assert not update_project(file, folder).conflicts
    assert (file.read_bytes(), said(read_corpus(file).dialogues)) == (stored, before)
    (folder / "back.txt").write_text(MONDAY)
    outcome = update_project(file, folder)
    assert (outcome.added, outcome.conflicts, said(read_corpus(file).dialogues)) == (0, [], before)
    assert len(read_corpus(file).dialogues) == 2


def test_dialogues_that_the_source_joins_or_the_user_split_keep_their_links(folder, file):
    with closing(open_project(file)) as project:
        first = dialogues(project)[1]
        first = links.delete(first, [first.relations[0].id])
        halves = segments.split_dialogue(first, first.edus[1].id, "rest")
        swap(project, [first], halves)
        before = said(dialogues(project))
    (folder / "monday.txt").write_text("cy: good morning all\n" + MONDAY)
    (folder / "tuesday.txt").write_text(TUESDAY + "cy: not my fault\n")
    assert not update_project(file, folder).conflicts
    now = read_corpus(file).dialogues
    assert (said(now), [len(d.edus) for d in now]) == (before, [5, 1, 3])
    (folder / "tuesday.txt").unlink()
    (folder / "monday.txt").write_text(MONDAY + TUESDAY)
    update_project(file, folder)
    assert said(read_corpus(file).dialogues) == before


def test_another_corpus_is_refused_and_can_be_added(file, folder, tmp_path):
    stored, other = file.read_bytes(), chats(tmp_path / "other.json")
    with pytest.raises(DiscvizError, match="not a version"):
        update_project(file, other)
    assert file.read_bytes() == stored
    assert [update_project(file, other, add=True).added for _ in range(2)] == [3, 0]
    assert update_project(file, chats(tmp_path / "like.json", ["roads"]), add=True).added == 1
    (folder / "monday.txt").write_text(MONDAY + "ben: fine by me\n")
    outcome = update_project(file, folder)
    assert (outcome.removed, outcome.conflicts, len(read_corpus(file).dialogues)) == (0, [], 6)


def test_a_layer_from_another_file_takes_the_words_and_keeps_its_own_annotation(tmp_path):
    source = chats(tmp_path / "gold.json")
    with closing(open_project(source)) as project:
        add_file(project, chats(tmp_path / "ben.json", label="Result"))
        edit(project, layer="ben")
        project.save_as(file := tmp_path / "work.discviz")
    new = chats(tmp_path / "new.json", ("clay", "ore", "wool"), "Contrast", "v2")
    new.write_text(new.read_text().replace("sorry", "alas"))
    assert not update_project(file, new).conflicts
    for layer, label in (("gold", "Contrast"), ("ben", "Result")):
        found = read_corpus(file, layer).dialogues
        assert said(found) == said(discviz.load(new).dialogues)
        assert {r.label for d in found for r in d.relations} == {label}
    assert read_corpus(file, "ben").dialogues[0].edus[0].features == ((NOTE, "mine"),)
    # The old files must not take the project back.
    with closing(open_project(source)) as other:
        assert other.path != file
    with closing(open_project(new)) as project:
        assert project.path == file


@pytest.mark.parametrize("bare", [slice(None), slice(1)])
def test_bare_text_never_takes_the_annotation_of_a_converted_project(tmp_path, bare):
    source = chats(tmp_path / "gold.json")
    discviz.save(discviz.load(source), file := tmp_path / "gold.discviz")
    wanted = json.loads(source.read_text().replace("sorry", "alas"))
    data = json.loads(json.dumps(wanted))
    for dialogue in data[bare]:
        dialogue["relations"] = []
    source.write_text(json.dumps(data))
    assert discviz.update(file, source).changed == 3
    stored = file.read_bytes()
    again = discviz.update(file, source)
    assert (file.read_bytes(), again.changed) == (stored, 0)
    found = read_corpus(file).dialogues
    assert [d.id for d in found] == [each["id"] for each in wanted]
    assert said(found) == {(d["edus"][0]["text"], d["edus"][1]["text"]) for d in wanted}


def test_a_merged_project_takes_the_new_words_and_keeps_everyones_work(tmp_path, capsys):
    people = [chats(tmp_path / f"{label}.json", label=label) for label in ("Comment", "Result")]
    discviz.merge(people, file := tmp_path / "merged.discviz")
    new = chats(tmp_path / "new.json", ("roads", "ore", "wool", "clay"), "Contrast", "v2")
    new.write_text(new.read_text().replace("sorry", "alas"))
    with pytest.raises(SystemExit, match="0"):
        main(["update", str(file), str(new), "--json"])
    printed = json.loads(capsys.readouterr().out)
    assert [printed[key] for key in ("carried", "added", "conflicts")] == [3, 1, 0]
    for label in ("Comment", "Result"):
        found = read_corpus(file, label).dialogues
        assert [r.label for d in found for r in d.relations] == [label] * 3
        assert all(d.edus[1].text.endswith("alas") for d in found)
    assert len(read_corpus(file).dialogues) == 4


def test_edits_that_were_converted_to_a_project_are_not_undone_by_their_source(tmp_path):
    with closing(open_project(source := chats(tmp_path / "gold.json"))) as project:
        chain(project)
    discviz.save(discviz.load(project.path), file := tmp_path / "copy.discviz")
    discviz.update(file, source)
    assert read_corpus(file).dialogues == dialogues(project)


def test_a_game_that_is_added_keeps_its_layers_and_its_files_for_export(tmp_path):
    game = two_layers(tmp_path / "first")
    other = shutil.copytree(discviz.base.paths.SAMPLE_DATA / "game2", tmp_path / "game2")
    (other / "discourse" / "model").rename(other / "discourse" / "GOLD")
    with closing(open_project(game)) as project:
        project.save_as(file := tmp_path / "work.discviz")
    update_project(file, other, add=True)
    discviz.save(discviz.load(file), tmp_path / "out", "glozz")
    both = discviz.load(game).dialogues + discviz.load(other).dialogues
    assert [d.parts for d in discviz.load(tmp_path / "out").dialogues] == [d.parts for d in both]
