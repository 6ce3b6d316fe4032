"""Asking, skipping, sending back and withdrawing a dialogue."""

import json
from contextlib import closing

import pytest

import discviz
from discviz.discourse.dialogue import PROPOSED_BY, SETTLED_BY, feature
from discviz.project.opening import open_project
from discviz.team.campaign import merge
from tests.team import rounds
from tests.team.rounds import stages, waiting
from tests.team.test_gathering import chain, hand_out, links

lead = rounds.lead


def test_questions_and_skips_wait_for_the_lead_and_answers_for_a_hand_out(lead):
    (hers,) = hand_out(lead, "ann")
    chain(hers)
    with discviz.edit(hers) as work:
        work.ask("d", "is this a joke?")
        work.skip("e", "not English")
        with pytest.raises(discviz.DiscvizError, match="for the lead"):
            work.withdraw("f", "ann")
    discviz.merge(hers, lead)
    assert waiting(lead) == [("d", "ann", "asked", "the lead"), ("e", "ann", "skipped", "the lead")]
    with discviz.edit(lead) as work:
        work.reply("d", "ann", "no")
        work.reassign("e", "ann", "bob", "you read French")
    assert {row[3] for row in waiting(lead)} == {"a hand-out"}
    files = discviz.hand_out(lead, ["ann", "bob"], lead.parent, new=True)
    assert waiting(lead) == [("e", "bob", "assigned", "bob")]
    assert stages(lead, "ann") == ["done", "withdrawn", "handed out"]
    ann, (bobs,) = (discviz.load(path).dialogues for path in files.values())
    assert [each.id for each in ann] == ["d", "f"]
    assert [message.note for message in ann[0].messages] == ["is this a joke?", "no"]
    assert [message.note for message in bobs.messages] == ["you read French"]


def test_late_work_on_a_withdrawn_dialogue_is_kept_and_counts_once_it_is_given_again(lead):
    (hers,) = hand_out(lead, "ann")
    chain(hers)
    with discviz.edit(lead) as work:
        work.withdraw("d", "ann")
    (new,) = hand_out(lead, "ann")
    assert discviz.update(hers, new).removed == 1
    assert "which you have withdrawn" in discviz.merge(hers, lead).notes[0]
    assert (len(links(lead, "ann")), links(lead)) == (2, [])
    with discviz.edit(lead) as work:
        work.send_back("d", "ann")
    assert len(links(hand_out(lead, "ann")[0])) == 2


def test_a_mark_that_was_set_before_the_note_was_read_does_not_answer_it(lead):
    (hers,) = hand_out(lead, "ann")
    with discviz.edit(lead) as work:
        work.send_back("d", "ann", "mind the new guidelines")
    chain(hers)
    assert "without having seen your note" in discviz.merge(hers, lead).notes[0]
    assert (stages(lead, "ann")[0], len(links(lead, "ann"))) == ("sent back", 2)


def test_an_answer_that_was_changed_after_being_sent_back_is_asked_about_in_settled_gold(lead):
    files = hand_out(lead, "ann")
    chain(files[0])
    discviz.merge(files, lead)
    with discviz.edit(lead) as work:
        work.note("d", 0, "checked")
        work.send_back("d", "ann")
    (hers,) = hand_out(lead, "ann")
    with discviz.edit(hers) as work:
        work.unlink("d", 1, 2)
        work.link("d", 0, 2, "Comment")
        work.review("d")
    assert discviz.merge(hers, lead).open == 1


@pytest.mark.parametrize("touched", [False, True])
def test_gold_follows_at_once_when_work_is_withdrawn_and_given_again(lead, touched):
    def credit():
        features = discviz.load(lead).dialogues[0].relations[0].features
        return feature(features, PROPOSED_BY), feature(features, SETTLED_BY)

    for path in (files := hand_out(lead, "ann", "bob")):
        chain(path)
    discviz.merge(files, lead)
    with discviz.edit(lead) as work:
        if touched:
            work.link("d", 0, 2, "Comment")
        work.reassign("d", "bob", "cem")
    assert credit() == ("ann", "unopposed")
    with discviz.edit(lead) as work:
        work.reassign("d", "cem", "bob")
    assert credit() == ("ann, bob", "agreement")
    assert ((0, 2, "Comment") in links(lead)) == touched


def test_a_question_that_goes_with_withdrawn_work_leaves_the_other_answer_in_gold(lead):
    ann, bob = hand_out(lead, "ann", "bob")
    chain(ann)
    chain(bob, "Contrast")
    discviz.merge([ann, bob], lead)
    with discviz.edit(lead) as work:
        work.link("d", 0, 1, "Comment")
        work.withdraw("d", "bob")
    assert links(lead) == [(0, 1, "Comment"), (1, 2, "Result")]


def redone(lead, finished_before=True, **options):
    """Send ann's first dialogue back, and return the file in which she has finished it since."""
    (hers,) = hand_out(lead, "ann", **options)
    chain(hers, review=finished_before)
    discviz.merge(hers, lead)
    with discviz.edit(lead) as work:
        work.send_back("d", "ann")
    (hers,) = hand_out(lead, "ann", **options)
    with discviz.edit(hers) as work:
        work.review("d")
    return hers


@pytest.mark.parametrize("corrects", [False, True])
@pytest.mark.parametrize("finished_before", [False, True])
def test_a_redone_dialogue_that_gains_lines_is_not_sent_back_again(lead, finished_before, corrects):
    chain(lead, "Comment")
    with closing(open_project(lead)) as project:
        options = {"from_layer": project.state.first_layer.name} if corrects else {}
    _, gathered = merge([redone(lead, finished_before, **options)], lead)
    counts = gathered.changes["ann"]
    assert (stages(lead, "ann")[0], counts["done"], counts["changed"]) == ("done", 1, 0)
    source = json.loads((chat := lead.with_name("chat.json")).read_text())
    source[0]["edus"].append({"speaker": "B", "text": "it is indeed"})
    chat.write_text(json.dumps(source))
    discviz.update(lead, chat)
    assert (stages(lead, "ann")[0], waiting(lead)) == ("in progress", [])


def test_a_redone_dialogue_that_is_changed_waits_only_when_it_is_sent_back_again(lead):
    hers = redone(lead, finished_before=False)
    with discviz.edit(hers) as work:
        work.link("d", 0, 2, "Comment")
    discviz.merge(hers, lead)
    assert (waiting(hers), waiting(lead)) == ([], [])
    with discviz.edit(lead) as work:
        work.send_back("d", "ann")
    with discviz.edit(hers) as work:
        work.review("d")
    discviz.merge(hers, lead)
    assert stages(lead, "ann")[0] == "sent back"


def test_a_dialogue_is_sent_back_again_when_finishing_it_is_undone(lead):
    discviz.merge(hers := redone(lead), lead)
    with closing(open_project(hers)) as project:
        project.undo()
    discviz.merge(hers, lead)
    assert stages(hers, "ann")[0] == stages(lead, "ann")[0] == "sent back"


@pytest.mark.parametrize("finished", [["d"], ["d-part2"], ["d", "d-part2"]])
def test_halves_that_are_joined_stay_sent_back_unless_both_were_redone(lead, finished):
    hand_out(lead, "ann")
    with discviz.edit(lead) as work:
        work.send_back("d", "ann", "too long")
    (hers,) = hand_out(lead, "ann")
    with discviz.edit(hers) as work:
        work.split_dialogue("d", 2)
        for id_ in finished:
            work.review(id_)
        work.join_dialogues("d")
    discviz.merge(hers, lead)
    for path in (hers, lead):
        (message,) = discviz.load(path, layer="ann").dialogues[0].messages
        assert (message.note, bool(waiting(path))) == ("too long", len(finished) == 1)
