"""Work goes back and forth: later hand-outs, updates, messages, corrections and rounds."""

import json
import random
import shutil
import warnings
from contextlib import closing

import pytest

import discviz
from discviz.discourse.dialogue import ADDRESSEE, NOTE, PROPOSED_BY, SETTLED_BY, feature
from discviz.discourse.edits import labels
from discviz.project import editing
from discviz.project.opening import open_project
from tests.team.test_gathering import chain, conflicts, hand_out, links, run, said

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


def test_corrected_links_reach_gold_and_are_never_independent_agreement(lead, capsys):
    files = hand_out(lead, "ann", "bob")
    chain(files[0])
    chain(files[1], "Contrast")
    chain(files[0], row=1)
    discviz.merge(files, lead)
    before = discviz.agree(lead).pairs
    sent = run(
        capsys, "handout", lead, "ann", "bob", "-o", lead.parent, "--overlap", 2, "--from", "gold"
    )
    for row in sent["handouts"]:
        assert links(row["path"]) == links(lead)
        with discviz.edit(row["path"]) as work:
            work.link("e", 0, 2, "Comment")
            work.review("e")
    paths = [row["path"] for row in sent["handouts"]]
    # Having seen gold's links, bob can no longer do this dialogue on his own.
    (own,) = hand_out(lead, "bob", new=True)
    chain(own, row=1)
    assert "bob (from GOLD)" in discviz.merge([*paths, own], lead).people
    assert discviz.agree(lead).pairs == before
    assert "not independent" in " ".join(discviz.agree(lead).basis)
    with pytest.raises(discviz.DiscvizError, match="not independent"):
        discviz.agree(paths)
    exports = [path + ".json" for path in paths]
    for path, export in zip(paths, exports, strict=True):
        with pytest.warns(UserWarning, match="review marks"):
            discviz.save(discviz.load(path), export)
    with pytest.raises(discviz.DiscvizError, match="not independent"):
        discviz.agree(exports)


def test_a_parsers_link_stays_the_parsers_proposal_unless_it_is_changed(tmp_path):
    parsed = discviz.load(corpus(tmp_path / "parser.json", [(0, 1), (1, 2)], by_model=True))
    discviz.save(parsed, lead := tmp_path / "lead.discviz")
    (hers,) = hand_out(lead, "ann", from_layer="parser")
    with discviz.edit(hers) as work:
        work.link("d", 0, 1, "Comment")
        work.unlink("d", 1, 2)
        work.link("d", 0, 2, "Result")
        work.review("d")
    discviz.merge(hers, lead)
    gold = discviz.load(lead).dialogues[0].relations
    assert [feature(each.features, PROPOSED_BY) for each in gold] == ["parser", "ann"]
    assert links(hand_out(lead, "ann", from_layer="parser")[0]) == links(hers)


def test_each_round_keeps_its_own_figure_also_after_its_work_is_revised(lead, capsys):
    files = hand_out(lead, "ann", "bob")
    for path, label in zip(files, ("Result", "Contrast"), strict=True):
        chain(path, label)
    discviz.merge(files, lead)
    with discviz.edit(lead) as work:
        work.send_back("d", "bob")
    assert [(row["round"], row["labelled"]) for row in discviz.agree(lead).by_round] == [(1, 0)]
    second = hand_out(lead, "ann", "bob")
    with discviz.edit(second[1]) as work:
        work.unlink("d", 0, 1)
        work.link("d", 0, 1, "Result")
        work.review("d")
    for path in second:
        chain(path, row=1)
    # A late file is work of the round in which it was handed out.
    for path in files:
        chain(path, row=2)
    discviz.merge([*second, *files], lead)
    rounds = run(capsys, "agree", lead, "--by", "round")["rounds"]
    assert [(it["round"], it["dialogues"], it["labelled"]) for it in rounds] == [
        (1, 2, 2 / 4),
        (2, 2, 3 / 4),
    ]
    rows = run(capsys, "agree", lead, "--by", "dialogue")["dialogues"]
    assert [(it["dialogue"], it["labelled"]) for it in rows] == [("d", 0.5), ("e", 1), ("f", 1)]


def test_gold_says_who_proposed_and_who_settled_each_link_and_signs_the_notes(lead):
    files = hand_out(lead, "ann", "bob")
    for path in files:
        chain(path, review=False)
        with discviz.edit(path) as work:
            work.note("d", work.dialogues[0].relations[0].id, f"so says {path.stem}")
            work.review("d")
    chain(files[0], row=1)
    discviz.merge(files, lead)
    with closing(open_project(lead)) as project:
        project.remember("person", "Lee")
    with discviz.edit(lead) as work:
        work.link("d", 0, 2, "Comment")
    first, second, _ = discviz.load(lead).dialogues
    signatures = [
        (feature(it.features, PROPOSED_BY), feature(it.features, SETTLED_BY))
        for it in (*first.relations, *second.relations)
    ]
    assert signatures == [
        *[("ann, bob", "agreement")] * 2,
        ("Lee", "Lee"),
        *[("ann", "unopposed")] * 2,
    ]
    assert feature(first.relations[0].features, NOTE) == "ann: so says ann; bob: so says bob"


def test_a_hand_out_keeps_the_addressees_that_the_chat_records(tmp_path):
    (chat := tmp_path / "irc.log").write_text("[10:00] <ada> any ore?\n[10:01] <ben> ada: no\n")
    (path,) = discviz.hand_out(chat, ["ann"], tmp_path).values()
    edus = discviz.load(path).dialogues[0].edus
    assert [feature(edu.context, ADDRESSEE) for edu in edus] == ["", "ada"]


def test_the_table_of_changes_says_who_made_each_and_when(lead, capsys):
    for person, target in (("Lee", 1), ("Max", 2)):
        with closing(open_project(lead)) as project:
            project.remember("person", person)
        with discviz.edit(lead) as work:
            work.link("d", 0, target, "Result")
    rows = run(capsys, "changes", lead, "-o", table := lead.with_name("t.csv"))["changes"]
    entries = run(capsys, "history", lead)["changes"]
    assert [(it["who"], it["when"]) for it in rows] == [(it["who"], it["when"]) for it in entries]
    assert [it["who"] for it in rows] == ["Lee", "Max"]
    assert table.read_text("utf-8-sig").splitlines()[0].endswith("who,when")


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


@pytest.mark.parametrize("seed", range(8))
def test_in_any_order_of_rounds_the_lead_ends_with_just_the_links_that_she_made(lead, seed):
    rng, (hers,) = random.Random(seed), hand_out(lead, "ann")
    made, copies, handouts = set(), [hers], [hers]
    for step in range(25):
        deed = rng.choice(["link", "link", "link", "gather", "hand out", "update", "lead"])
        id_, ends = rng.choice(list(TALK)), rng.choice([(0, 1), (0, 2), (1, 2)])
        if deed == "link":
            with discviz.edit(hers) as work:
                work.unlink(id_, *ends) if (id_, ends) in made else work.link(id_, *ends, "Result")
                work.review(id_)
            made ^= {(id_, ends)}
            copies.append(shutil.copy(hers, lead.with_name(f"copy{step}.discviz")))
        elif deed == "gather":
            discviz.merge(rng.choice(copies), lead)
        elif deed == "hand out":
            handouts += hand_out(lead, "ann")
        elif deed == "update" and len(handouts) > 1:
            with warnings.catch_warnings(action="ignore"):
                discviz.update(hers, rng.choice(handouts[1:]))
        else:
            with discviz.edit(lead) as work:
                work.retype(id_, 0, f"{work.dialogues[0].edus[0].text} {step}")
                work.send_back(rng.choice(list(TALK)), "ann")
    discviz.merge(hers, lead)
    for path in (hers, lead):
        dialogues = discviz.load(path, layer="ann").dialogues
        found = [
            (d.id, (d.position[r.source], d.position[r.target]))
            for d in dialogues
            for r in d.relations
        ]
        assert (sorted(found), conflicts(path)) == (sorted(made), ())


def test_an_old_file_that_is_finished_or_revised_after_seeing_gold_raises_no_agreement(lead):
    ann, bob = hand_out(lead, "ann", "bob")
    chain(ann)
    chain(ann, row=1)
    chain(bob, "Contrast")
    discviz.merge([ann, bob], lead)
    before = discviz.agree(lead).by_round
    hand_out(lead, "bob", from_layer="ann")
    with discviz.edit(bob) as work:
        work.ask("d", "like this?")
    discviz.merge(bob, lead)
    assert discviz.agree(lead).pairs[0]["dialogues"] == 1
    for row in (0, 1):
        chain(bob, row=row)
    discviz.merge(bob, lead)
    assert discviz.agree(lead).pairs == []
    assert discviz.agree(lead).by_round == before


def test_links_that_are_given_in_a_later_round_leave_earlier_agreement_alone(lead):
    for row, id_ in enumerate("de"):
        own = hand_out(lead, "ann", "bob", dialogues=[id_])
        for path in own:
            chain(path, row=row)
        discviz.merge(own, lead)
        (given,) = hand_out(lead, "bob", dialogues=[id_], from_layer="GOLD")
        chain(given, row=row)
        discviz.merge(given, lead)
    assert [it["round"] for it in discviz.agree(lead).by_round] == [1, 3]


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


def test_an_update_never_mixes_an_annotators_project_with_the_corpus(lead):
    (hers,) = hand_out(lead, "ann")
    chain(hers)
    with pytest.raises(discviz.DiscvizError, match="gather it"):
        discviz.update(lead, hers)
    for source in (lead, lead.with_name("chat.json")):
        with pytest.raises(discviz.DiscvizError, match="not a hand-out"):
            discviz.update(hers, source)
    assert (links(lead), len(links(hers))) == ([], 2)


def test_a_question_that_goes_with_withdrawn_work_leaves_the_other_answer_in_gold(lead):
    ann, bob = hand_out(lead, "ann", "bob")
    chain(ann)
    chain(bob, "Contrast")
    discviz.merge([ann, bob], lead)
    with discviz.edit(lead) as work:
        work.link("d", 0, 1, "Comment")
        work.withdraw("d", "bob")
    assert links(lead) == [(0, 1, "Comment"), (1, 2, "Result")]


def test_a_redone_dialogue_that_gains_lines_is_not_sent_back_again(lead):
    for again in (False, True):
        (hers,) = hand_out(lead, "ann")
        chain(hers)
        discviz.merge(hers, lead)
        if not again:
            with discviz.edit(lead) as work:
                work.send_back("d", "ann")
    assert stages(lead, "ann")[0] == "done"
    source = json.loads((chat := lead.with_name("chat.json")).read_text())
    source[0]["edus"].append({"speaker": "B", "text": "it is indeed"})
    chat.write_text(json.dumps(source))
    discviz.update(lead, chat)
    assert (stages(lead, "ann")[0], waiting(lead)) == ("in progress", [])
