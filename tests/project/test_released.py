"""Projects that 0.1.0 (format 1) and 0.3.0 (format 2) made, through their windows.

Beside each, NAME.json is what that release read in it, and NAME.export.json has the hashes of the
Glozz exports of 0.3.0. The chats are model-written. In format2/:

- lead: `lunch` was cut, "swordfish" and "tnet" retyped, the line "hunter2" deleted, dee renamed
  and two lines joined. It has gathered ann-1 and bob-1, and half of gold's questions are settled.
- ann-1 has marks and other EDUs. bob-1 has no marks, a cut dialogue and two corrections.
- ann-2 is ann-1 later: a link of `camp` deleted, one of `lunchb` relabelled, `garden` done, and
  "will" retyped. ann-blank is a second hand-out, with one note. The lead has gathered neither.
"""

import hashlib
import json
import shutil
import time
from contextlib import closing
from itertools import permutations
from pathlib import Path

import pytest

import discviz
from discviz.discourse.dialogue import NOTE, feature
from discviz.project.opening import open_project
from discviz.team.curation.ballot import Ballot
from discviz.team.curation.plan import Plan

RELEASED = Path(__file__).with_name("released")
FILES = sorted(str(path.relative_to(RELEASED)) for path in RELEASED.glob("*/*.discviz"))


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(RELEASED / "format2", tmp_path / "files")


def as_recorded(dialogue, with_done):
    record = {
        "id": dialogue.id,
        "reviewed": dialogue.reviewed,
        "features": dialogue.features,
        "edus": [(e.id, e.speaker, e.text, e.spans, e.features, e.context) for e in dialogue.edus],
        "cdus": [(cdu.id, cdu.members) for cdu in dialogue.cdus],
        "relations": [(r.id, r.source, r.target, r.label, r.features) for r in dialogue.relations],
    }
    return json.loads(json.dumps(record | ({"done": dialogue.done} if with_done else {})))


@pytest.mark.parametrize("name", FILES)
def test_every_layer_reads_as_its_release_read_it_and_the_old_file_is_kept(tmp_path, name):
    path = Path(shutil.copy(RELEASED / name, tmp_path))
    recorded = json.loads((RELEASED / name).with_suffix(".json").read_bytes())
    format = name.split("/")[0] if "/" in name else name.split("\\")[0]
    for converted in (False, True):
        for layer, dialogues in recorded["layers"].items():
            found = discviz.load(path, layer=layer or None).dialogues
            found = [as_recorded(each, format == "format2") for each in found]
            if layer == "parser":
                # Its file has no turn numbers, and it gains those of the text.
                for edu in (edu for each in found for edu in each["edus"]):
                    edu[-1] = []
            assert found == dialogues
        assert recorded["main"] in ("", discviz.load(path).layer)
        assert (path.read_bytes() != (RELEASED / name).read_bytes()) == converted
        open_project(path).close()
    assert discviz.load(f"{path}-{format}").dialogues == discviz.load(path).dialogues


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("format", ["format1", "format2"])
def test_a_glozz_export_is_the_same_to_the_byte(tmp_path, monkeypatch, format):
    monkeypatch.setattr(time, "time_ns", lambda: 1_800_000_000 * 10**9)
    path = Path(shutil.copy(RELEASED / format / "glozz.discviz", tmp_path))
    open_project(path).close()
    recorded = json.loads((RELEASED / format / "glozz.export.json").read_bytes())
    for number, (layer, hashes) in enumerate(recorded.items()):
        out = tmp_path / str(number)
        discviz.save(discviz.load(path, layer=layer or None), out, "glozz", layer="x")
        files = (each for each in out.rglob("*") if each.is_file())
        found = {it.relative_to(out).as_posix(): it.read_bytes() for it in files}
        assert {name: hashlib.sha256(data).hexdigest() for name, data in found.items()} == hashes


def open_questions(path):
    with closing(open_project(path)) as project:
        plan, layers = Plan.of(project.state), project.layers
    ballots = (Ballot.of(it, plan.people(layers), False) for it in layers[plan.gold].dialogues)
    return {it.gold.id: [[q.kind, q.edu] for q in it.open] for it in ballots}


def test_half_curated_gold_has_the_same_questions_and_those_on_words_are_proposals(folder):
    recorded = json.loads((folder / "lead.json").read_bytes())["open"]
    expected = {id_: [q for q in its if q[0] != "words"] for id_, its in recorded.items()}
    assert open_questions(folder / "lead.discviz") == expected
    with discviz.edit(folder / "lead.discviz") as work:
        assert [(each.kind, each.layer) for each in work.conflicts] == [("proposal", "bob")] * 2


def work_of(path, layer=None):
    """By the words, which the lead has corrected in one place since."""
    found = {}
    for dialogue in discviz.load(path, layer=layer).dialogues:
        words = {
            edu.id: (n, edu.text.replace("tnet", "tent")) for n, edu in enumerate(dialogue.edus)
        }
        links = {(words.get(r.source), words.get(r.target), r.label) for r in dialogue.relations}
        found[dialogue.id] = list(words.values()), links, dialogue.done
    return found


@pytest.mark.parametrize("upgraded", [False, True])
@pytest.mark.parametrize("order", list(permutations(["ann-1", "ann-2", "ann-blank"])))
def test_hand_outs_of_the_old_release_are_gathered_rightly_in_any_order(folder, order, upgraded):
    lead, bobs = folder / "lead.discviz", work_of(folder / "lead.discviz", "bob")
    for name in (*order, *order, "bob-1"):
        if upgraded:
            open_project(folder / f"{name}.discviz").close()
        assert discviz.merge(folder / f"{name}.discviz", lead).people == ["ann", "bob"]
    assert (work_of(lead, "ann"), work_of(lead, "bob")) == (work_of(folder / "ann-2.discviz"), bobs)
    camp = discviz.load(lead, layer="ann").dialogues[0]
    assert feature(camp.edus[0].features, NOTE) == "is this a typo?"
    assert "tent" in camp.edus[0].text
    with discviz.edit(lead) as work:
        assert sorted(each.layer for each in work.conflicts) == ["ann", "bob", "bob"]
        assert len(work.dialogues[0].edus) == len(
            discviz.load(lead, layer="chats").dialogues[0].edus
        )


def test_work_that_goes_on_after_the_upgrade_is_gathered_too(folder):
    lead, hers = folder / "lead.discviz", folder / "ann-2.discviz"
    for label in ("Contrast", "Parallel"):
        with discviz.edit(hers) as work:
            first = work.dialogues[0]
            gone = first.relations[0]
            work.unlink(first.id, gone.source, gone.target)
            work.link(first.id, 0, 7, label)
            work.review(first.id)
        discviz.merge(hers, lead)
        assert work_of(lead, "ann") == work_of(hers)


def test_old_hand_outs_merge_without_the_leads_project(folder):
    paths = [folder / f"{name}.discviz" for name in ("ann-blank", "bob-1", "ann-2", "ann-1")]
    assert discviz.merge(paths, out := folder / "out.discviz").people == ["ann", "bob"]
    assert work_of(out, "ann") == work_of(folder / "ann-2.discviz")
    assert work_of(out, "bob") == work_of(folder / "bob-1.discviz")
    assert discviz.agree(paths).pairs == discviz.agree(out).pairs


def test_no_new_hand_out_has_the_words_that_the_old_release_deleted(folder):
    (path,) = discviz.hand_out(folder / "lead.discviz", ["cem"], folder).values()
    assert b"marlin" in path.read_bytes()
    assert not any(word in path.read_bytes() for word in (b"swordfish", b"hunter2", b"tnet"))


def test_a_hand_out_of_the_old_release_is_brought_up_to_date_and_gathered(folder):
    lead, hers = folder / "lead.discviz", folder / "ann-2.discviz"
    expected = work_of(hers)
    (new,) = discviz.hand_out(lead, ["ann"], folder / "sent").values()
    discviz.update(hers, new)
    with discviz.edit(hers) as work:
        work.note(work.dialogues[0].id, None, "after the update")
    discviz.merge(hers, lead)
    ours = work_of(lead, "ann")
    assert ours == work_of(hers)
    assert all(each in ours for each in expected)
    assert (NOTE, "after the update") in discviz.load(lead, layer="ann").dialogues[0].features
