"""Work over several rounds: whose each link is, and what counts as agreement."""

import random
import shutil
import warnings
from contextlib import closing

import pytest

import discviz
from discviz.discourse.dialogue import NOTE, PROPOSED_BY, SETTLED_BY, feature
from discviz.project.opening import open_project
from tests.team import rounds
from tests.team.rounds import TALK, corpus
from tests.team.test_gathering import chain, conflicts, hand_out, links, run

lead = rounds.lead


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
