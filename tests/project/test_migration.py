"""What discviz 0.1.0 stored. `format1.discviz` is its own file; the others are made from that."""

import hashlib
import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import astuple, replace
from pathlib import Path

import pytest

from discviz import formats
from discviz.discourse.edits import links, segments
from discviz.project.exporting import read_corpus
from discviz.project.file.reading import Reader
from discviz.project.json_values import corpus_data
from discviz.project.opening import has_work, open_project
from discviz.project.registry import Place
from tests.project.helpers import chats, dialogues, edited, everything, touched, two_layers

FORMAT_1 = Path(__file__).with_name("format1.discviz")


def stored(dialogue):
    names = "id", "source_id", "game", "document", "features", "reviewed", "extra", "pins", "scores"
    return {name: getattr(dialogue, name) for name in names} | {
        "edus": [astuple(edu)[:9] for edu in dialogue.edus],
        "cdus": list(map(astuple, dialogue.cdus)),
        "relations": list(map(astuple, dialogue.relations)),
    }


def old_project(path, corpus, before=(), after=(), memory=None):
    slots = [corpus.dialogues.index(each) for each in before]
    entries = [{"dialogue": stored(each), "origins": slots, "scores_of": None} for each in after]
    bodies = [json.dumps(stored(each)) for each in corpus.dialogues]
    sources = {name: it for name, it in sorted(corpus.sources.items()) if "unannotated" not in name}
    checksum = hashlib.sha256("".join(bodies).encode() + b"".join(sources.values())).hexdigest()
    rows = {
        "corpus": [(json.dumps(corpus_data(corpus)), checksum)],
        "source": [(json.dumps(name), content) for name, content in sources.items()],
        "original": enumerate(bodies),
        "edited": [(slot, json.dumps(entries if slot == slots[0] else [])) for slot in slots],
        "memory": [(key, json.dumps(value)) for key, value in (memory or {}).items()],
    }
    path.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(shutil.copy(FORMAT_1, path))) as connection, connection:
        for table, values in rows.items():
            connection.execute(f"DELETE FROM {table}")
            connection.executemany(f"INSERT INTO {table} VALUES (?, ?)", values)
    return path


def old_work(source, layer="", path=None):
    """Review the first dialogue, in the project that 0.1.0 kept for this layer."""
    corpus, place = formats.load(source, layer=layer or None), Place.of(source, layer)
    after = replace(corpus.dialogues[0], reviewed=True, features=(("Comments", layer or "-"),))
    old_project(path or place.unnamed, corpus, corpus.dialogues[:1], [after], {"workspace": layer})
    if path:
        place.point_to(path)
    return after


def format_of(path):
    return path.read_bytes()[63]


@pytest.fixture
def game(tmp_path):
    return two_layers(tmp_path)


def test_a_file_of_format_1_opens_with_its_work_and_a_copy_is_kept(tmp_path):
    corpus, corrected = everything()
    path = Path(shutil.copy(FORMAT_1, tmp_path))
    for notices in (1, 0):
        with closing(open_project(path)) as project:
            assert edited(project).opened == corpus
            assert dialogues(project) == (corrected, corpus.dialogues[1])
            assert project.recall("place") == {"dialogue": "second"}
            scores = dialogues(project)[0].scores
            assert (scores.attachment(0, 1), scores.ranked_labels(0, 1)) == (0.75, [("Result", 1)])
            assert (scores.root.tolist(), scores.origin) == ([1, 0], "theirs")
            assert len(project.notices) == notices
    assert {each.name: format_of(each) for each in tmp_path.iterdir()} == {
        "format1.discviz": 3,
        "format1.discviz-format1": 1,
    }
    assert read_corpus(tmp_path / "format1.discviz-format1") == read_corpus(path)


def test_a_crashed_windows_log_is_read_unchanged_and_is_part_of_the_copy(tmp_path):
    (crashed := tmp_path / "crashed").mkdir()
    with closing(sqlite3.connect(shutil.copy(FORMAT_1, tmp_path))) as window:
        window.executescript("PRAGMA journal_mode = WAL; DELETE FROM edited")
        files = [Path(shutil.copy(each, crashed)) for each in sorted(tmp_path.glob("format1*"))]
    path, _, log = files
    content, expected = (path.read_bytes(), log.read_bytes()), everything()[0].dialogues
    assert read_corpus(path).dialogues == expected
    assert (path.read_bytes(), log.read_bytes()) == content
    open_project(path).close()
    assert read_corpus(path).dialogues == expected
    alone = shutil.copy(crashed / "format1.discviz-format1", tmp_path / "alone.discviz")
    assert read_corpus(alone).dialogues == expected


def test_a_file_of_format_1_that_cannot_be_locked_is_left_as_it_is(tmp_path):
    path = Path(shutil.copy(FORMAT_1, tmp_path))
    (tmp_path / "format1.discviz-lock").mkdir()
    with closing(open_project(path)) as project:
        assert dialogues(project)[0] == everything()[1]
    assert path.read_bytes() == FORMAT_1.read_bytes()


@pytest.mark.parametrize("renamed", [False, True])
@pytest.mark.parametrize("layers", [("", "GOLD", "ada"), ("ada",), ("ada", "GOLD")])
def test_the_projects_of_a_corpus_layers_become_one(game, home, layers, renamed):
    work = {name or "best": old_work(game, name) for name in layers}
    assert has_work(game)
    if renamed:
        game = game.rename(game.with_name("renamed"))
    for _ in range(2):
        with closing(open_project(game)) as project:
            found = {name: touched(each) for name, each in project.layers.items()}
            assert found == {"GOLD": [], "ada": []} | {n: [d] for n, d in work.items()}
            assert project.recall("workspace") in layers
            assert not any("changed" in each or "apart" in each for each in project.notices)
    assert list((home / "projects").glob("*.discviz")) == [project.path]
    assert len(list((home / "projects").glob("*-format1"))) == len(layers)


def test_work_on_the_default_layer_takes_that_layers_name(game):
    after = old_work(game)
    for _ in range(2):
        with closing(open_project(game)) as project:
            assert (list(project.layers), project.edited) == (["GOLD", "ada"], "GOLD")
            assert dialogues(project)[0] == after


def test_a_named_project_of_a_layer_is_found_and_a_second_is_pointed_out(game, tmp_path):
    hers = old_work(game, "ada", tmp_path / "hers.discviz")
    old_work(game, "GOLD", tmp_path / "gold.discviz")
    with closing(open_project(game, "ada")) as project:
        assert (project.path.name, dialogues(project)[0]) == ("hers.discviz", hers)
        assert project.notices[-1].endswith("gold.discviz.")
    assert format_of(tmp_path / "gold.discviz") == 1


def test_split_and_joined_dialogues_are_on_the_lines_of_their_origins(tmp_path):
    corpus = formats.load(chats(tmp_path / "a.json"))
    ore, wool, _ = (replace(each, document="", game="") for each in corpus.dialogues)
    corpus = replace(corpus, dialogues=(ore, wool))
    halves = segments.split_dialogue(ore, ore.edus[1].id, "rest")
    split = old_project(tmp_path / "split.discviz", corpus, [ore], halves)
    whole = segments.merge_dialogues(ore, wool)
    joined = old_project(tmp_path / "joined.discviz", corpus, [ore, wool], [whole])
    for path, origins in ((split, [[ore], [ore], [wool]]), (joined, [[ore, wool]])):
        with closing(open_project(path)) as project:
            assert list(map(edited(project).originals, dialogues(project))) == origins
            assert not project.state.text.corrected


def test_predictions_are_the_models_until_a_person_has_changed_them(tmp_path):
    corpus = replace(formats.load(chats(tmp_path / "a.json")), record={"model": "stac"})
    first = corpus.dialogues[0]
    after = links.link(first, first.edus[1].id, first.edus[2].id, "Result")
    path = old_project(tmp_path / "parsed.discviz", corpus, [first], [after])
    marks = [[each.by_model for each in d.relations] for d in read_corpus(path).dialogues]
    assert marks == [[True, False], [True], [True]]


@pytest.mark.parametrize(("label", "changed"), [("Comment", False), ("Result", True)])
def test_only_a_real_difference_from_the_old_reading_counts_as_a_change(tmp_path, label, changed):
    corpus = formats.load(source := chats(tmp_path / "a.json"))
    older = [
        replace(d, id=f"#{n}", game="", edus=tuple(replace(e, spans=((0, 1),)) for e in d.edus))
        for n, d in enumerate(corpus.dialogues)
    ]
    after = replace(older[0], reviewed=True)
    old = replace(corpus, dialogues=tuple(older))
    old_project(Place.of(source).unnamed, old, older[:1], [after])
    with closing(open_project(chats(source, label=label))) as project:
        first = dialogues(project)[0]
        assert (first == after, first.reviewed) == (not changed, True)
        assert any("has changed" in notice for notice in project.notices) == changed


def test_a_format_2_project_whose_only_work_is_its_labels_counts_as_work(tmp_path):
    path = Path(shutil.copy(FORMAT_1.with_name("format2.discviz"), tmp_path))

    def has_work_after(*statements):
        with closing(sqlite3.connect(path)) as connection, connection:
            for statement in statements:
                connection.execute(statement)
        with closing(Reader(path)) as reader:
            return reader.summary.has_work

    header = "json_set(header, '$.added', json('false'), '$.source', 'corpus')"
    assert not has_work_after("DELETE FROM edited", f"UPDATE project SET header = {header}")
    assert has_work_after("""INSERT INTO memory VALUES ('inventory', '{"name": "own"}')""")
