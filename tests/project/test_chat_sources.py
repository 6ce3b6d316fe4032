"""Projects on raw chats: how their files are read is remembered, and replies are nobody's work.

`earlier_chats/` has projects that discviz 0.3.0 made of three of the cases, each with one note.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import discviz
from discviz.discourse.dialogue import NOTE, feature
from discviz.formats.replies import reply_links
from discviz.project.opening import open_project, update_project
from discviz.project.registry import Place
from discviz.team.curation.plan import Plan
from discviz.team.people import annotators
from tests.formats.builders import put
from tests.formats.test_chats import CASES
from tests.project.helpers import dialogues, edit

LINES = [
    f"[{13 + n // 3}:0{n % 3}] <Zoé{n % 2}> voilà, message number {n} of the log" for n in range(9)
]
CHOICE = {"encoding": "cp1252", "dialogues_by": "gap=30m"}


def sizes(source, **options):
    with closing(open_project(source, **options)) as project:
        assert not project.waiting_updates
        return [len(each.edus) for each in dialogues(project)]


def log(path, count):
    return put(path, "\n".join(LINES[:count]).encode("cp1252"))


def test_the_encoding_and_the_cut_are_remembered_and_change_one_by_one(tmp_path):
    path = log(tmp_path / "a.log", 6)
    assert sizes(path, fields=CHOICE) == sizes(path) == [3, 3]
    assert sizes(log(path, 8)) == [3, 3, 2]
    assert sizes(path, fields={"dialogues_by": "none"}) == sizes(path) == [8]


def test_an_update_and_further_files_are_read_as_the_source_was(tmp_path):
    project = tmp_path / "a.discviz"
    discviz.save(discviz.load(log(tmp_path / "a.log", 6), **CHOICE), project)
    discviz.update(project, log(tmp_path / "b.log", 8))
    more = put(tmp_path / "c.log", "[13:00] <Noé> un\n[15:00] <Noé> deux".encode())
    with pytest.warns(UserWarning, match="read as cp1252, but it is UTF-8 too"):
        discviz.update(project, more, add=True)
    assert [len(each.edus) for each in discviz.load(project).dialogues] == [3, 3, 2, 1, 1]


def test_a_chat_that_has_moved_keeps_its_cut_and_its_work(tmp_path):
    path = put(tmp_path / "a.log", "\n".join(LINES).encode())
    with closing(open_project(path, fields={"dialogues_by": "size=3"})) as project:
        edit(project)
    with closing(open_project(path.rename(tmp_path / "b.log"))) as project:
        assert [len(each.edus) for each in dialogues(project)] == [3, 3, 3]
        assert feature(dialogues(project)[0].edus[0].features, NOTE) == "mine"


def test_links_outlast_another_cut_and_the_way_back(tmp_path):
    project, path = tmp_path / "a.discviz", log(tmp_path / "a.log", 9)
    discviz.save(discviz.load(path, encoding="cp1252"), project)
    with discviz.edit(project) as work:
        work.link("a", 3, 4, "Comment")
    for rule, links in (("gap=30m", [0, 1, 0]), ("none", [1])):
        assert not update_project(project, path, fields={"dialogues_by": rule}).conflicts
        assert [len(each.relations) for each in discviz.load(project).dialogues] == links


def test_dialogues_are_in_the_files_order_after_any_other_cut(tmp_path):
    project, path = tmp_path / "a.discviz", tmp_path / "a.raw.txt"
    put(tmp_path / "a.annotation.txt", "0 4 -\n1 7 -\n2 3 -")
    put(path, "\n".join(LINES).encode())
    discviz.save(discviz.load(path, dialogues_by="size=3"), project)
    for rule in ("thread", "size=2", "gap=30m"):
        update_project(project, path, fields={"dialogues_by": rule})
        fresh = discviz.load(path, dialogues_by=rule)
        assert said(discviz.load(project).dialogues) == said(fresh.dialogues)


def test_replies_are_a_layer_but_no_annotator_and_no_voter():
    with closing(open_project(CASES / "irc-replies")) as project:
        layers = project.layers
        assert ([*layers], project.edited) == (["irc-replies", "replies"], "irc-replies")
        assert len(layers["replies"].dialogues[0].relations) == 2
        assert annotators(layers.values()) == []
        assert [each.name for each in Plan.new(layers.values()).people(layers)] == ["irc-replies"]


def test_a_hand_out_has_the_recorded_replies_but_no_links(tmp_path):
    lead = tmp_path / "lead.discviz"
    discviz.save(discviz.load(CASES / "irc-replies"), lead)
    path = discviz.hand_out(lead, ["ann"], tmp_path / "out")["ann"]
    (theirs,) = discviz.load(path).dialogues
    assert (theirs.relations, [link[:2] for link in reply_links(theirs)]) == ((), [(0, 2), (1, 3)])
    assert len(discviz.load(path, layer="replies").dialogues[0].relations) == 2


def test_the_parts_of_a_dialogue_that_is_split_again_and_again_are_numbered(tmp_path):
    project = tmp_path / "a.discviz"
    discviz.save(discviz.load(log(tmp_path / "chat.log", 9), encoding="cp1252"), project)
    with discviz.edit(project) as work:
        for _ in range(3):
            work.split_dialogue(work.dialogues[-1].id, 2)
        assert [each.id for each in work.dialogues] == ["chat", *(f"chat-part{n}" for n in "234")]


def earlier_project(folder, name):
    """With its source beside it, as on the computer where it was made."""
    source = shutil.copy(CASES / name, folder / name)
    path = shutil.copy(Path(__file__).with_name("earlier_chats") / f"{name}.discviz", folder)
    places = json.dumps(f"/tmp/source/{name}"), json.dumps(str(source))
    with closing(sqlite3.connect(path)) as connection, connection:
        for table in ("project", "layer"):
            connection.execute(f"UPDATE {table} SET header = replace(header, ?, ?)", places)
    Place.of(source).point_to(Path(path))
    return Path(path), source


def said(found):
    return [(each.id, edu.speaker, edu.text) for each in found for edu in each.edus]


@pytest.mark.parametrize("name", ["zoom-chat.txt", "rolling.vtt"])
@pytest.mark.parametrize("by_source", [False, True])
def test_a_project_of_0_3_0_keeps_its_edus_where_its_chat_now_reads_otherwise(
    tmp_path, name, by_source
):
    path, source = earlier_project(tmp_path, name)
    before = said(discviz.load(path).dialogues)
    assert before != said(discviz.load(source).dialogues)
    for _ in range(2):
        with closing(open_project(source if by_source else path)) as project:
            assert (project.path, said(dialogues(project))) == (path, before)
            assert not by_source or "is read otherwise" in project.waiting_updates[source]


def test_a_project_of_0_3_0_takes_the_new_reading_when_asked(tmp_path):
    path, source = earlier_project(tmp_path, "zoom-chat.txt")
    discviz.update(path, source)
    (one,) = discviz.load(path).dialogues
    assert said([one]) == said(discviz.load(source).dialogues)
    assert feature(one.edus[0].features, NOTE) == "mine"
    assert len(discviz.load(path, layer="replies").dialogues[0].relations) == 1


def test_a_project_of_0_3_0_whose_chat_reads_the_same_goes_on_following_it(tmp_path):
    path, source = earlier_project(tmp_path, "irc.log")
    assert sizes(path) == [5]
    put(source, source.read_text() + "[12:21] <p2> any time\n")
    assert sizes(path) == [6]
