"""A lead's project of three short dialogues, and ways to ask how its work stands."""

import json
from contextlib import closing

import pytest

import discviz
from discviz.discourse.edits import labels
from discviz.project import editing
from discviz.project.opening import open_project

TALK = {"d": "any ore?|no|a shame", "e": "wood then?|yes|good", "f": "bye|see you|later"}


def corpus(path, relations=(), **marks):
    dialogues = [
        {
            "id": id_,
            "edus": [
                {"speaker": s, "text": t} for s, t in zip("ABA", talk.split("|"), strict=True)
            ],
            "relations": [{"x": x, "y": y, "type": "Comment", **marks} for x, y in relations],
        }
        for id_, talk in TALK.items()
    ]
    path.write_text(json.dumps(dialogues))
    return path


@pytest.fixture
def lead(tmp_path):
    discviz.save(discviz.load(corpus(tmp_path / "chat.json")), path := tmp_path / "lead.discviz")
    return path


def stages(lead, person):
    return [row[person] for row in discviz.progress(lead, "dialogue")]


def waiting(path):
    rows = discviz.progress(path, "waiting")
    return [(row["Dialogue"], row["Person"], row["State"], row["Waits for"]) for row in rows]


def merge_labels(lead, name, into):
    with closing(open_project(lead)) as project:
        inventory = labels.merge_label(project.state.inventory, name, into)
        project.commit(editing.set_inventory(project.state, "merge", inventory))
