"""Handing out again, and updating an annotator's project from the later hand-out."""

import shutil

import pytest

import discviz
from discviz.discourse.dialogue import ADDRESSEE, feature
from tests.team import rounds
from tests.team.rounds import merge_labels, stages, waiting
from tests.team.test_gathering import chain, conflicts, hand_out, links, run, said

lead = rounds.lead


def test_a_later_hand_out_holds_her_work_under_the_present_scheme(lead, capsys):
    ann, bob = hand_out(lead, "ann", "bob")
    chain(ann)
    chain(bob, "Contrast")
    discviz.merge([ann, bob], lead)
    merge_labels(lead, "Result", "Comment")
    with discviz.edit(lead) as work:
        work.retype("d", 0, "any clay?")
    (guidelines := lead.with_name("g.md")).write_text("# Comment\nIt now covers results.")
    run(capsys, "guidelines", lead, guidelines)
    (second,) = hand_out(lead, "ann", new=True)
    assert links(second) == [(0, 1, "Comment"), (1, 2, "Comment")]
    assert said(second).startswith("A any clay?")
    assert [each.done for each in discviz.load(second).dialogues] == [True, False, False]
    assert run(capsys, "guidelines", second)["guidelines"] == guidelines.read_text()
    before = links(lead, "ann")
    discviz.merge(second, lead)
    assert (links(lead, "ann"), conflicts(lead)) == (before, ())


def test_handing_out_again_leaves_each_dialogue_with_its_person(lead):
    discviz.hand_out(lead, ["ann", "bob"], lead.parent)
    before = discviz.progress(lead, "dialogue")
    discviz.hand_out(lead, ["bob", "ann"], lead.parent)
    assert discviz.progress(lead, "dialogue") == before


@pytest.mark.parametrize("late_copy", [None, "before", "after"])
@pytest.mark.parametrize("with_lead", [True, False])
def test_an_update_keeps_her_unreturned_work_and_proposes_nothing(lead, late_copy, with_lead):
    (hers,) = hand_out(lead, "ann")
    chain(hers)
    discviz.merge(hers, lead)
    chain(hers, row=1)
    late = shutil.copy(hers, lead.with_name("late.discviz"))
    merge_labels(lead, "Result", "Comment")
    with discviz.edit(lead) as work:
        work.retype("e", 0, "sheep then?")
        work.send_back("d", "ann", "look again")
    (new,) = hand_out(lead, "ann")
    with discviz.edit(lead) as work:
        work.retype("e", 0, "wheat then?")
    if late_copy == "before":
        discviz.merge(late, lead)
    outcome = discviz.update(hers, new)
    assert (outcome.carried, outcome.changed, outcome.conflicts) == (3, 2, [])
    assert ({link[2] for link in links(hers)}, len(links(hers))) == ({"Comment"}, 4)
    assert "sheep then?" in said(hers)
    assert waiting(hers)[0][:3] == ("d", "ann", "sent back")
    with discviz.edit(hers) as work:
        work.unlink("e", 0, 1)
        work.review("e")
        work.review("d")
    out = lead if with_lead else lead.with_name("other.discviz")
    for path in (hers, late, new) if late_copy == "after" else (hers,):
        discviz.merge(path, out)
    assert links(out, "ann") == links(hers)
    assert stages(out, "ann") == ["done", "done", "handed out"]
    if with_lead:
        assert ("wheat then?" in said(lead, "ann"), conflicts(lead), waiting(lead)) == (
            True,
            (),
            [],
        )


def test_an_update_can_be_taken_back_and_only_a_later_hand_out_of_hers_is_taken(lead, capsys):
    hers, his = hand_out(lead, "ann", "bob")
    chain(hers)
    with discviz.edit(lead) as work:
        work.retype("d", 0, "any clay?")
    (new,) = hand_out(lead, "ann")
    with pytest.raises(discviz.DiscvizError, match="another person"):
        discviz.update(hers, his)
    before = said(hers)
    discviz.update(hers, new)
    for project, source in ((hers, new), (new, hers)):
        with pytest.warns(UserWarning, match="no later"):
            discviz.update(project, source)
    run(capsys, "undo", hers)
    assert said(hers) == before
    discviz.merge(hers, lead)
    assert (links(lead, "ann"), conflicts(lead)) == (links(hers), ())


def test_work_in_both_files_is_in_the_updated_one_and_reaches_the_lead(lead):
    (hers,), (new,) = hand_out(lead, "ann"), hand_out(lead, "ann")
    chain(hers)
    chain(new, row=1)
    discviz.update(hers, new)
    discviz.merge(hers, lead)
    assert stages(lead, "ann") == ["done", "done", "handed out"]


def test_a_hand_out_keeps_the_addressees_that_the_chat_records(tmp_path):
    (chat := tmp_path / "irc.log").write_text("[10:00] <ada> any ore?\n[10:01] <ben> ada: no\n")
    (path,) = discviz.hand_out(chat, ["ann"], tmp_path).values()
    edus = discviz.load(path).dialogues[0].edus
    assert [feature(edu.context, ADDRESSEE) for edu in edus] == ["", "ada"]


def test_an_update_never_mixes_an_annotators_project_with_the_corpus(lead):
    (hers,) = hand_out(lead, "ann")
    chain(hers)
    with pytest.raises(discviz.DiscvizError, match="gather it"):
        discviz.update(lead, hers)
    for source in (lead, lead.with_name("chat.json")):
        with pytest.raises(discviz.DiscvizError, match="not a hand-out"):
            discviz.update(hers, source)
    assert (links(lead), len(links(hers))) == ([], 2)
