"""No file that leaves a project holds a word that was deleted from it."""

import shutil
import subprocess
import sys
import zipfile
from contextlib import closing

import pytest

import discviz
from discviz.base.errors import DiscvizError
from discviz.base.paths import SAMPLE_DATA
from discviz.cli import main
from discviz.project.editing import set_guidelines
from discviz.project.file import locked
from discviz.project.opening import open_project
from discviz.project.project import open_locked

pytestmark = pytest.mark.filterwarnings("ignore")

SECRETS = "swordfish", "hunter2", "Zebedee", "xylophone", "quagmire"
CHATS = {
    "one": "ada: the word is swordfish. keep it safe\nZebedee: mine is hunter2\nada: ok\ncy: ok\n",
    "two": "cy: a xylophone for sale\nada: no xylophone for me\n",
    "three": "ada: what a quagmire this is\ncy: it is indeed\nZebedee: agreed, sadly\n",
}


def contents(path):
    if path.is_dir():
        return b"".join(map(contents, path.iterdir()))
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            return b"".join(map(archive.read, archive.namelist()))
    return path.read_bytes()


def assert_clean(path):
    data = contents(path)
    assert b"keep it safe" in data or b"it is indeed" in data
    assert [secret for secret in SECRETS if secret.encode() in data] == [], path.name


def chained(work):
    for dialogue in work.dialogues:
        for target in range(1, len(dialogue.edus)):
            work.link(dialogue.id, target - 1, target, "Comment")
        work.review(dialogue.id)


@pytest.fixture(params=["chats", "json", "glozz"])
def lead(request, tmp_path):
    """Its secrets go after a first round, whose files are gathered later."""
    (source := tmp_path / "source").mkdir()
    # In Glozz the three are then one document, of which a layer may have only a part.
    (source / "all.txt").write_text("".join(CHATS.values()))
    if request.param != "chats":
        corpus, source = discviz.load(source), tmp_path / f"as-{request.param}"
        discviz.save(corpus, source, request.param)
        with discviz.edit(source) as work:
            work.split_dialogue("all", 7)
            work.split_dialogue("all", 5)
        with closing(open_project(source)) as project:
            corpus, source = discviz.load(project.path), tmp_path / f"cut-{request.param}"
        discviz.save(corpus, source, request.param)
    with closing(open_project(source)) as project:
        project.save_as(path := tmp_path / "lead.discviz")
    with discviz.edit(path) as work:
        if len(work.dialogues) == 1:
            work.split_dialogue("all", 7)
            work.split_dialogue("all", 5)
    files = discviz.hand_out(path, ["ann", "bob"], tmp_path / "first")
    for file in files.values():
        with discviz.edit(file) as work:
            chained(work)
    with discviz.edit(path) as work:
        one, two, three = (each.id for each in work.dialogues)
        work.retype(one, 0, "the word is hidden.")
        work.delete(one, 2)
        work.rename_speaker("Zebedee", "ben")
        work.delete(two, 1)
        work.delete(two, 0)
        work.delete(three, 0)
    discviz.merge(tmp_path / "first", path)
    return path


def test_no_hand_out_export_or_converted_project_has_a_deleted_word(lead, tmp_path):
    (out := tmp_path / "out").mkdir()
    for layer in discviz.load(lead).layers:
        corpus = discviz.load(lead, layer=layer)
        if not corpus.dialogues:
            continue
        discviz.hand_out(lead, [f"new {layer}"], out / layer, layer=layer, blind=True)
        for name, format in (
            ("a.json", "json"),
            ("b", "glozz"),
            ("c.zip", "glozz"),
            ("d.json", "stac-json"),
        ):
            discviz.save(corpus, out / layer / name, format)
        discviz.save(corpus.subset([corpus.dialogues[-1].id]), out / layer / "part", "glozz")
        discviz.save(corpus, converted := out / layer / "e.discviz")
        discviz.save(discviz.load(converted), out / layer / "f", "glozz")
        assert discviz.load(converted).dialogues[0].relations == corpus.dialogues[0].relations
        for path in (out / layer).iterdir():
            assert_clean(path)
    discviz.merge([lead, tmp_path / "first"], out / "merged.discviz")
    assert_clean(out / "merged.discviz")


def test_a_project_that_forgets_its_past_has_no_deleted_word_and_all_its_work(lead, tmp_path):
    def work():
        layers = (discviz.load(lead, layer=name) for name in discviz.load(lead).layers)
        return [
            [([e.text for e in d.edus], d.relations, d.done) for d in it.dialogues] for it in layers
        ]

    before = work()
    assert b"swordfish" in lead.read_bytes()
    with discviz.edit(lead) as edits:
        for conflict in edits.conflicts:
            edits.answer(conflict, take=False)
    with pytest.raises(SystemExit, match="0"):
        main(["history", str(lead), "--forget"])
    discviz.merge(tmp_path / "first", lead)
    assert work() == before
    assert_clean(lead)
    discviz.save(discviz.load(lead), tmp_path / "gold", "glozz")
    assert_clean(tmp_path / "gold")


def test_a_project_that_fails_to_forget_its_past_goes_on_storing(lead, monkeypatch):
    def refuse(*_):
        raise DiscvizError("the disk is full")

    monkeypatch.setattr(locked, "create", refuse)
    with closing(open_locked(lead)) as project:
        with pytest.raises(DiscvizError, match="disk is full"):
            project.start_afresh(project.state)
        project.commit(set_guidelines(project.state, "Link each EDU."))
    with closing(open_locked(lead)) as project:
        assert project.state.guidelines == "Link each EDU."


def test_a_hand_out_has_no_other_column_and_no_feature_of_a_person(tmp_path):
    (table := tmp_path / "turns.csv").write_text(
        "turn,speaker,text,relation\n1,ada,any ore?,telltale\n2,ben,none,telltale\n"
    )
    assert "telltale" in repr(discviz.load(table).dialogues)
    with discviz.edit(table) as work:
        work.note(work.dialogues[0].id, 0, "telltale")
    (path,) = discviz.hand_out(table, ["ann"], tmp_path, blind=True).values()
    assert b"telltale" not in path.read_bytes()


def test_adding_a_layer_to_a_shared_text_says_that_deleted_words_stay(tmp_path):
    source = shutil.copytree(SAMPLE_DATA / "game1", tmp_path / "game1")
    with discviz.edit(source) as work:
        work.retype(work.dialogues[0].id, 0, "other words")
    with closing(open_project(source)) as project:
        corpus = discviz.load(project.path)
    with pytest.warns(UserWarning, match="deleted and retyped words stay"):
        discviz.add_layer(corpus, "mine")


KILLED = """
import os, pathlib, sys, discviz
real, moves = pathlib.Path.replace, []
def dying(self, target):
    if self.name.startswith("new") and len(moves) == int(sys.argv[1]):
        os._exit(9)
    moves.extend([self] * self.name.startswith("new"))
    return real(self, target)
pathlib.Path.replace = dying
"""


@pytest.mark.parametrize("moves", [0, 1, 2])
@pytest.mark.parametrize(
    "call",
    [
        "discviz.hand_out('game1', ['a', 'b', 'c'], 'sent')",
        "discviz.add_layer(discviz.load('game1'), 'mine')",
    ],
)
def test_what_a_killed_process_was_putting_in_place_is_finished_by_the_next(tmp_path, moves, call):
    def files(folder):
        return sorted(path.relative_to(folder) for path in folder.rglob("*"))

    folders = [tmp_path / "killed", tmp_path / "whole"]
    for folder, most, status in zip(folders, (moves, 999), (9, 0), strict=True):
        shutil.copytree(SAMPLE_DATA / "game1", folder / "game1")
        script = [sys.executable, "-c", KILLED + call, str(most)]
        assert subprocess.run(script, cwd=folder, check=False).returncode == status
    assert files(folders[0]) == files(folders[1])
