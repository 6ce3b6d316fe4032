"""Gathering applies what a file has changed, and nothing else."""

import json
import shutil
from contextlib import closing
from dataclasses import replace

import pytest

import discviz
from discviz.cli import main
from discviz.discourse.dialogue import NOTE, feature
from discviz.discourse.edits.labels import put_label
from discviz.formats.chat import parse_chat
from discviz.project import editing
from discviz.project.opening import open_project
from discviz.project.state import Edit
from tests.project.helpers import flat_file

CHAT = "A ok|B anyone have wood|A no|B sheep then?|A ok|B a shame|A it is|B next turn then"


@pytest.fixture
def lead(tmp_path):
    with closing(open_project(flat_file(tmp_path / "chat.json", CHAT))) as project:
        project.save_as(tmp_path / "lead.discviz")
    return project.path


def hand_out(lead, *people, **options):
    return list(
        discviz.hand_out(lead, people, lead.parent, overlap=len(people), **options).values()
    )


def chain(path, label="Result", row=0, review=True):
    with discviz.edit(path) as work:
        dialogue = work.dialogues[row]
        for target in range(1, len(dialogue.edus)):
            work.link(dialogue.id, target - 1, target, label)
        work.review(dialogue.id, review)


def links(path, layer=None):
    return [
        (d.position.get(r.source), d.position.get(r.target), r.label)
        for d in discviz.load(path, layer=layer).dialogues
        for r in d.relations
    ]


def said(path, layer=None):
    edus = (edu for each in discviz.load(path, layer=layer).dialogues for edu in each.edus)
    return "|".join(f"{edu.speaker} {edu.text}" for edu in edus)


def conflicts(path):
    with discviz.edit(path) as work:
        return work.conflicts


def run(capsys, *arguments):
    with pytest.raises(SystemExit, match="0"):
        main([*map(str, arguments), "--json"])
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize("where", ["her first file", "her layer", "a second hand-out"])
@pytest.mark.parametrize("first", [False, True])
def test_an_edit_of_blank_dialogues_removes_no_finished_work(lead, where, first):
    (hers,) = hand_out(lead, "ann")
    other = shutil.copy(hers, lead.with_name("old.discviz"))
    chain(hers)
    if first:
        discviz.merge(hers, lead)
    if where == "a second hand-out":
        (other,) = hand_out(lead, "ann", layer="chat")
        with discviz.edit(other) as work:
            work.note("d", 0, "hm")
            work.review("d", first)
    else:
        with discviz.edit(*((lead, "ann") if where == "her layer" else (other,))) as work:
            work.rename_speaker("A", "Ada")
    for path in (other, hers, other):
        discviz.merge(path, lead)
    assert links(lead, "ann") == links(lead) == links(hers)
    assert discviz.load(lead, layer="ann").dialogues[0].reviewed


def test_what_she_removes_goes_and_a_stale_file_does_not_bring_it_back(lead):
    (hers,) = hand_out(lead, "ann")
    chain(hers)
    stale = shutil.copy(hers, lead.with_name("stale.discviz"))
    discviz.merge(hers, lead)
    with discviz.edit(hers) as work:
        work.unlink("d", 0, 1)
    for path in (hers, stale):
        discviz.merge(path, lead)
        assert links(lead, "ann") == links(hers)
    with closing(open_project(hers)) as project:
        project.undo()
    discviz.merge(hers, lead)
    assert links(lead, "ann") == links(stale)


def test_a_gathering_is_shown_first_is_one_entry_and_can_be_done_again(lead, capsys):
    (hers,) = hand_out(lead, "ann")
    chain(hers)
    discviz.merge(hers, lead)
    with discviz.edit(hers) as work:
        work.unlink("d", 0, 1)
        work.note("d", work.dialogues[0].relations[0].id, "sure")
        work.link("d", 0, 7, "Comment")
        work.link("d", 0, 6, "Comment")
    stored, before = lead.read_bytes(), (links(lead, "ann"), links(lead))
    counts = run(capsys, "merge", hers, "-o", lead, "--dry-run")["people"]["ann"]
    assert [counts[key] for key in ("added", "changed", "removed")] == [2, 1, 1]
    assert lead.read_bytes() == stored
    entries = len(run(capsys, "history", lead)["changes"])
    for _ in range(2):
        assert run(capsys, "merge", hers, "-o", lead)["changes"] == {"ann": counts}
        assert run(capsys, "merge", hers, "-o", lead)["changes"] == {}
        assert len(run(capsys, "history", lead)["changes"]) == entries + 1
        run(capsys, "undo", lead)
        assert (links(lead, "ann"), links(lead)) == before


@pytest.mark.parametrize("take", [False, True])
def test_two_answers_for_one_edu_are_a_question_and_never_two_parents(lead, take):
    first, second = (hand_out(lead, "ann")[0] for _ in range(2))
    for path, parent in ((first, 0), (second, 1)):
        with discviz.edit(path) as work:
            work.link("d", parent, 2, "Result")
            work.link("d", 3, 4 + parent, "Result")
    discviz.merge([second, first], lead)
    with discviz.edit(lead) as work:
        (conflict,) = work.conflicts
        work.answer(conflict, take)
    assert sorted(link[:2] for link in links(lead, "ann")) == [(1 - take, 2), (3, 4), (3, 5)]


def test_the_leads_edit_of_her_layer_stays_beside_hers(lead):
    (hers,) = hand_out(lead, "ann")
    chain(hers)
    discviz.merge(hers, lead)
    for path, layer, ends in ((lead, "ann", (0, 1)), (hers, None, (6, 7))):
        with discviz.edit(path, layer) as work:
            work.unlink("d", *ends)
    discviz.merge(hers, lead)
    assert ([link[0] for link in links(lead, "ann")], conflicts(lead)) == ([1, 2, 3, 4, 5], ())


def test_gold_has_the_leads_text_and_the_bare_text_is_no_annotator(lead):
    with closing(open_project(lead)) as project:
        signed = replace(project.layers["chat"], author="Lea")
        project.commit(Edit("", project.state.with_layer(signed)))
    files = hand_out(lead, "ann", "bob")
    for path in files:
        chain(path)
    with discviz.edit(lead) as work:
        work.rename_speaker("A", "Ada")
        work.delete("d", 7)
    assert discviz.merge(files, lead).people == ["ann", "bob"]
    assert said(lead) == said(lead, "ann") == said(lead, "chat") != CHAT
    assert [row["Person"] for row in discviz.progress(lead)] == ["ann", "bob"]
    assert {each.kind for each in conflicts(lead)} == {"link"}


@pytest.mark.parametrize("begun", [False, True])
def test_work_on_a_part_that_was_cut_in_gold_reaches_gold(lead, begun):
    earlier = hand_out(lead, "ann", "bob")
    for path in earlier if begun else ():
        with discviz.edit(path) as work:
            work.link("d", 0, 1, "Result")
    discviz.merge(earlier, lead)
    with discviz.edit(lead, "GOLD") as work:
        work.split_dialogue("d", 4)
    files = hand_out(lead, "ann", "bob")
    for path in files:
        chain(path, row=-1)
    assert discviz.merge(files, lead).open == 0
    first, second = discviz.load(lead).dialogues
    assert (first.reviewed, second.reviewed, len(second.relations)) == (begun, True, 3)
    # Someone who has begun the whole dialogue goes on with that.
    hers = [(each.id, each.done) for each in discviz.load(lead, layer="ann").dialogues]
    assert hers == ([("d", True)] if begun else [("d", False), ("d-part2", True)])
    chain(earlier[0])
    discviz.merge(earlier, lead)
    assert links(lead, "ann") == links(earlier[0])


def test_changed_work_is_asked_about_where_gold_was_settled(lead):
    files = hand_out(lead, "ann", "bob")
    for path in files:
        chain(path)
    discviz.merge(files, lead)
    with discviz.edit(lead) as work:
        work.note("d", 0, "checked")
    for path in files:
        with discviz.edit(path) as work:
            work.unlink("d", 6, 7)
            work.link("d", 0, 7, "Result")
            work.review("d")
    assert discviz.merge(files, lead).open == 1


@pytest.mark.filterwarnings("ignore")
def test_a_cut_project_agrees_as_its_own_export_does(lead, tmp_path):
    with discviz.edit(lead) as work:
        work.split_dialogue("d", 4)
    files = hand_out(lead, "ann", "bob")
    for row in range(2):
        chain(files[0], row=row)
        chain(files[1], ("Result", "Comment")[row], row)
    with discviz.edit(files[1]) as work:
        work.split_edu("d", 1, 7)
        work.link("d-part2", 0, 2, "Contrast")
        for each in work.dialogues:
            work.review(each.id)
    discviz.merge(files, lead)
    for name in ("ann", "bob"):
        discviz.save(discviz.load(lead, layer=name), tmp_path / "out" / f"{name}.json")
    assert discviz.agree(lead).pairs == discviz.agree(list((tmp_path / "out").iterdir())).pairs


def test_in_a_hand_out_only_a_mark_makes_a_dialogue_done(lead):
    files = hand_out(lead, "ann", "bob")
    chain(files[0])
    chain(files[1], review=False)
    assert discviz.merge(files, lead).alone == 1
    assert [row["Done"] for row in discviz.progress(lead)] == [1, 0]
    with pytest.raises(discviz.DiscvizError, match="No dialogue has been done by two"):
        discviz.agree(files)


CORRECTIONS = {
    "retype": (lambda work: work.retype("d", 1, "anyone got wood"), ("have", "got")),
    "speaker": (lambda work: work.set_speaker("d", 2, "C"), ("A no", "C no")),
    "rename": (lambda work: work.rename_speaker("B", "Ben"), ("B ", "Ben ")),
    "delete": (lambda work: work.delete("d", 5), ("|B a shame", "")),
}


@pytest.mark.parametrize("take", [False, True])
@pytest.mark.parametrize("kind", CORRECTIONS)
def test_her_correction_is_one_proposal_that_changes_no_other_layer_unasked(lead, kind, take):
    correct, change = CORRECTIONS[kind]
    hers, _ = hand_out(lead, "ann", "bob")
    with discviz.edit(hers) as work:
        correct(work)
    chain(hers)
    discviz.merge(hers, lead)
    assert [said(lead, name) for name in ("chat", "bob", "GOLD")] == [CHAT] * 3
    assert said(lead, "ann") == CHAT.replace(*change)
    with discviz.edit(lead) as work:
        (proposal,) = work.conflicts
        work.answer(proposal, take)
    with discviz.edit(hers) as work:
        work.note("d", 0, "later")
    discviz.merge(hers, lead)
    expected = CHAT.replace(*change) if take else CHAT
    assert ([said(lead, name) for name in ("chat", "bob", "GOLD")], conflicts(lead)) == (
        [expected] * 3,
        (),
    )
    assert said(lead, "ann") == expected or (kind, take) == ("delete", False)
    assert feature(discviz.load(lead, layer="ann").dialogues[0].edus[0].features, NOTE) == "later"


def test_a_correction_that_the_lead_has_made_too_or_that_she_takes_back_asks_nothing(lead):
    (hers,) = hand_out(lead, "ann")
    for path in (lead, hers):
        with discviz.edit(path) as work:
            work.retype("d", 1, "anyone got wood")
    with discviz.edit(hers) as work:
        work.retype("d", 3, "clay then?")
    discviz.merge(hers, lead)
    assert len(conflicts(lead)) == 1
    with discviz.edit(hers) as work:
        work.retype("d", 3, "sheep then?")
    discviz.merge(hers, lead)
    assert (conflicts(lead), said(lead, "ann")) == ((), said(lead))


def test_a_chat_that_she_pasted_and_a_label_that_the_lead_renamed_come_through(lead):
    (hers,) = hand_out(lead, "ann")
    with closing(open_project(hers)) as project:
        project.commit(
            editing.add_dialogue(project.state, "ann", parse_chat("A: ok\nB: no", "new"))
        )
    chain(hers, row=1)
    with closing(open_project(lead)) as project:
        inventory = project.state.inventory
        renamed = put_label(inventory, replace(inventory["Result"], name="Outcome"), "Result")
        project.commit(editing.set_inventory(project.state, "labels", renamed))
    discviz.merge(hers, lead)
    assert (said(lead), links(lead)) == (f"{CHAT}|A ok|B no", [(0, 1, "Outcome")])


def test_a_proposal_cannot_bring_back_words_that_the_lead_has_removed_since(lead):
    (hers,) = hand_out(lead, "ann")
    with discviz.edit(hers) as work:
        work.retype("d", 1, "Anyone have wood.")
    discviz.merge(hers, lead)
    with discviz.edit(lead, "chat") as work:
        work.retype("d", 1, "anyone have [removed]")
    with discviz.edit(lead) as work:
        (proposal,) = work.conflicts
        assert "wood" not in proposal.message
        work.answer(proposal, True)
    assert said(lead).split("|")[1] == "B Anyone have [removed]"


def test_accepting_a_proposal_settles_its_twin(lead):
    files = hand_out(lead, "ann", "bob")
    for path in files:
        with discviz.edit(path) as work:
            work.retype("d", 1, "anyone have some wood")
    discviz.merge(files, lead)
    with discviz.edit(lead) as work:
        for conflict, take in zip(work.conflicts, (True, False), strict=True):
            work.answer(conflict, take)
            assert not work.conflicts
    assert said(lead) == said(lead, "bob") == said(files[1])


def test_a_lines_words_are_accepted_without_its_rejected_speaker(lead):
    (hers,) = hand_out(lead, "ann")
    with discviz.edit(hers) as work:
        work.rename_speaker("A", "Wrong")
        work.retype("d", 2, "no sorry")
    discviz.merge(hers, lead)
    with discviz.edit(lead) as work:
        renaming, retyping = work.conflicts
        assert renaming.message == "A should be Wrong, in 4 lines."
        work.answer(renaming, False)
        work.answer(retyping, True)
    assert said(lead) == said(lead, "ann") == CHAT.replace("A no", "A no sorry")


def test_reverting_her_layer_leaves_the_leads_corrections(lead):
    (hers,) = hand_out(lead, "ann")
    chain(hers)
    discviz.merge(hers, lead)
    with discviz.edit(lead) as work:
        work.delete("d", 7)
        work.rename_speaker("A", "Ada")
    before = said(lead), links(lead, "ann")
    with discviz.edit(lead, "ann") as work:
        work.link("d", 0, 5, "Comment")
        work.revert("d")
    assert (said(lead), links(lead, "ann")) == before
    assert said(lead, "ann") == said(lead)


@pytest.mark.parametrize("grown", [f"{CHAT}|A bye now", f"B hi there|{CHAT}|A bye now"])
@pytest.mark.parametrize("gathered_first", [False, True])
def test_lines_that_come_while_her_file_is_out_leave_the_dialogue_undone(
    lead, grown, gathered_first
):
    (hers,) = hand_out(lead, "ann")
    chain(hers)
    if gathered_first:
        discviz.merge(hers, lead)
    discviz.update(lead, flat_file(lead.with_name("chat.json"), grown))
    assert len(discviz.merge(hers, lead).notes) == (not gathered_first)
    (dialogue,) = discviz.load(lead, layer="ann").dialogues
    assert (said(lead, "ann"), len(dialogue.relations), dialogue.done) == (grown, 7, False)


def test_links_that_only_clash_are_counted_as_neither_added_nor_removed(lead, capsys):
    (first,), (second,) = hand_out(lead, "ann"), hand_out(lead, "ann")
    chain(first)
    chain(second, "Comment")
    discviz.merge(first, lead)
    counts = run(capsys, "merge", second, "-o", lead)["changes"]["ann"]
    assert {key: count for key, count in counts.items() if count} == {"conflicts": 7}
