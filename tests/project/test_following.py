"""What becomes of each layer's annotation when the text is corrected, or its source changes."""

import random
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from discviz.discourse.dialogue import NOTE, TURN, Dialogue, Edu, Link, Pin, Relation
from discviz.discourse.edits import groups, links, segments
from discviz.discourse.layers import Layer
from discviz.discourse.renaming import Renaming
from discviz.discourse.scores import ScoreTable
from discviz.project import correcting, editing
from discviz.project.renaming import rename
from discviz.project.sources.updating import updated
from discviz.project.sources.version import Version
from tests.analysis.helpers import corpus, saying
from tests.project.helpers import state_of

SOURCE = Path("source.json")
TALK = "anyone have wood|no sorry|I can give ore|for two sheep|deal then|thanks a lot"


def texts(*dialogues):
    return "|".join(edu.text for dialogue in dialogues for edu in dialogue.edus)


def said(*dialogues):
    """The links, by the words at their ends."""
    named = {e.id: e.text for d in dialogues for e in d.edus}
    named |= {c.id: tuple(map(named.get, c.members)) for d in dialogues for c in d.cdus}
    return {(named[r.source], named[r.target], r.label) for d in dialogues for r in d.relations}


def project(*mine, other=()):
    """The layer `mine` is the source's."""
    layers = [corpus(*mine, name="mine", path=SOURCE), corpus(*other, name="other")]
    return replace(state_of(*layers[: 1 + bool(other)]), source=SOURCE)


def do(make, state, *arguments, layer="mine", row=0):
    return make(state, layer, state.layers[layer].dialogues[row], *arguments)


def annotated(state, change):
    (before,) = state.layers["mine"].dialogues
    return editing.annotate(state, "mine", "edit", change(before)).state


def update(state, new):
    version = Version(SOURCE, "stamp", [Layer("mine", corpus(new, name="mine", path=SOURCE))])
    found = updated(state, version, "", unasked=True)
    return found.state, found.conflicts


def test_a_wholly_retyped_edu_keeps_its_links_in_a_layer_with_other_cuts():
    other = segments.split_edu(saying(TALK, "0>1 1>2"), "0", 7)
    edit = do(correcting.retype, project(saying(TALK), other=[other]), "1", "afraid not")
    (got,) = edit.state.layers["other"].dialogues
    assert texts(got) == TALK.replace("no sorry", "afraid not").replace("anyone ", "anyone|")
    assert (got.relations, edit.losses) == (other.relations, [])


def test_a_layer_with_other_dialogues_follows_and_keeps_them():
    whole = saying(TALK, "0>1 3>4")
    state = project(whole, other=(halves := segments.split_dialogue(whole, "3", "rest")))
    got = do(correcting.retype, state, "4", "a deal then").state.layers["other"].dialogues
    assert list(map(texts, got)) == [texts(halves[0]), "for two sheep|a deal then|thanks a lot"]
    edit = do(correcting.delete_words, state, ["5"], layer="other", row=1)
    (got,) = edit.state.layers["mine"].dialogues
    assert (texts(got), got.relations) == (TALK.rpartition("|")[0], whole.relations)


def test_deleting_a_line_says_each_link_and_note_that_goes_with_it():
    mine = links.set_feature(saying("ok|fine|ok|good", "0>1 1>2 x=2,3 1>x"), "2", NOTE, "why?")
    edit = do(correcting.delete_words, project(mine), ["2"])
    got = edit.state.layers["mine"].dialogues
    assert said(*got) == {("ok", "fine", "Comment"), ("fine", ("good",), "Comment")}
    assert sorted(each.kind for each in edit.losses) == ["link", "note"]
    assert any("why?" in each.message for each in edit.losses)


def test_joined_lines_are_one_edu_with_the_links_of_both():
    edit = do(correcting.join_lines, project(saying(TALK, "0>1 1>2 2>3 3>4")), "2")
    (got,) = edit.state.layers["mine"].dialogues
    assert (got.edus[2].speaker, got.edus[2].text) == ("A", "I can give ore for two sheep")
    assert [(r.source, r.target) for r in got.relations] == [("0", "1"), ("1", "2"), ("2", "4")]
    assert [each.kind for each in edit.losses] == ["link"]


def test_a_new_speaker_cuts_an_edu_that_would_have_two():
    mine = segments.split_edu(saying(TALK), "2", 6)
    for first, second in (("mine", "other"), ("other", "mine")):
        layers = {first: mine, second: saying(TALK, "2>3")}
        state = project(layers["mine"], other=[layers["other"]])
        edit = do(correcting.retype, state, mine.edus[3].id, "give ore", "C", layer=first)
        (got,) = edit.state.layers[second].dialogues
        assert [(e.speaker, e.text) for e in got.edus[2:4]] == [("A", "I can"), ("C", "give ore")]


def test_pins_and_imported_scores_move_with_their_edus():
    table = ScoreTable.certain(6, [Link(0, 1, "Comment"), Link(3, 5, "Result")])
    mine = saying(TALK, scores=replace(table, root=np.arange(6.0)), pins=(Pin("3", "5"),))
    (got,) = do(correcting.delete_words, project(mine), ["1"]).state.layers["mine"].dialogues
    assert (got.scores.size, got.scores.ranked_parents(4)) == (5, [(2, 1.0)])
    assert (list(got.scores.root), got.pins) == ([0, 2, 3, 4, 5], mine.pins)


def test_text_without_blanks_keeps_a_layers_own_cuts():
    other = segments.split_edu(saying("你好吗我很好|谢谢", "0>1"), "0", 3)
    state = project(saying("你好吗我很好|谢谢"), other=[other])
    state = do(correcting.retype, state, "0", "您们好吗我很好").state
    assert texts(*state.layers["other"].dialogues) == "您们好吗|我很好|谢谢"


def test_changes_to_different_things_are_both_kept():
    state = project(saying(TALK, "0>1 0>2 2>3 3>4"))
    state = annotated(state, lambda it: links.delete(links.relabel(it, ["r0"], "Result"), ["r3"]))
    state = annotated(state, lambda it: groups.group(it, ["2", "3"]))
    state = do(correcting.retype, state, "2", "I could give ore").state
    new = saying("hello|hi|" + TALK.replace("ore", "clay"), "2>3 2>4:Result 4>5 5>6 6>7")
    state, conflicts = update(state, new)
    (got,) = state.layers["mine"].dialogues
    assert said(got) == {
        ("anyone have wood", "no sorry", "Result"),
        ("anyone have wood", "I could give clay", "Result"),
        ("I could give clay", "for two sheep", "Comment"),
        ("deal then", "thanks a lot", "Comment"),
    }
    assert (got.cdus[0].members, conflicts) == (("4", "5"), [])


def test_where_both_changed_one_thing_ours_stays_until_the_other_is_taken():
    state = project(saying(TALK, "0>1 0>2 2>3"))
    state = annotated(state, lambda it: links.relabel(it, ["r0"], "Result"))
    state = annotated(state, lambda it: links.move_end(it, "r2", "source", "1"))
    state = do(correcting.retype, state, "4", "dealt then").state
    (ours,) = state.layers["mine"].dialogues
    new = saying(TALK.replace("deal", "deals"), "0>1:Contrast 0>2 0>3")
    state, conflicts = update(state, new)
    (got,) = state.layers["mine"].dialogues
    assert (texts(got), said(got)) == (texts(ours), said(ours))
    assert sorted(each.words for each in conflicts) == ["dealt then", "for two sheep", "no sorry"]
    taken = correcting.answer_conflicts(state, conflicts, take=True).state
    (got,) = taken.layers["mine"].dialogues
    assert (texts(got), said(got), taken.conflicts) == (texts(new), said(new), ())


def test_a_layers_own_wording_outlasts_an_update_but_not_a_typed_correction():
    old, own, new = (saying(TALK.replace("deal", word)) for word in ("deal", "dealt", "deals"))
    state = project(old, other=[own])
    assert texts(*update(state, new)[0].layers["other"].dialogues) == texts(own)
    typed = do(correcting.retype, state, "4", "deals then").state
    assert texts(*typed.layers["other"].dialogues) == texts(new)
    typed = do(correcting.retype, state, "4", "deal now").state
    assert "dealt now" in texts(*typed.layers["other"].dialogues)


def test_the_same_change_on_both_sides_is_no_conflict():
    state = annotated(project(saying(TALK, "0>1")), lambda it: links.link(it, "1", "2", "Comment"))
    state = do(correcting.retype, state, "1", "no, sorry").state
    state, conflicts = update(state, new := saying(TALK.replace("no ", "no, "), "0>1 1>2"))
    assert (state.layers["mine"].dialogues, conflicts) == ((new,), [])


def test_a_word_that_is_spelled_out_keeps_its_links_and_another_line_does_not():
    talk = "thx|np|any wood|none here|the robber is on my fields again|what a shame that is"
    new = saying(talk.replace("np", "no problem").replace("none here", "I must go and cook"))
    state, conflicts = update(project(saying(talk), other=[saying(talk, "0>1 2>3")]), new)
    assert said(*state.layers["other"].dialogues) == {("thx", "no problem", "Comment")}
    assert [each.kind for each in conflicts] == ["link"]


def test_a_line_that_an_update_adds_is_not_done():
    done = saying(TALK, "0>1 1>2 2>3 3>4 4>5")
    state = project(done, other=[replace(done, reviewed=True)])
    assert [layer.dialogues[0].done for layer in state.layers.values()] == [True, True]
    mended = update(state, saying(TALK.replace("lot", "lot!"), "0>1 1>2 2>3 3>4 4>5"))[0]
    renamed = rename(mended, "mine", Renaming((("A", "Ada"),))).state
    assert [layer.dialogues[0].done for layer in renamed.layers.values()] == [True, True]
    for _ in range(2):
        state = update(state, saying(f"{TALK}|see you tomorrow", "0>1 1>2 2>3 3>4 4>5"))[0]
        assert [layer.dialogues[0].done for layer in state.layers.values()] == [False, False]


def chat(lines):
    """Each line is a speaker and the texts of its EDUs. Ids and line numbers go by position."""
    rows = [(n, who, text) for n, (who, parts) in enumerate(lines) for text in parts]
    edus = (Edu(str(i), who, t, context=((TURN, str(n)),)) for i, (n, who, t) in enumerate(rows))
    return Dialogue("d", tuple(edus))


@given(st.integers(0, 10**6), st.sampled_from(["mine", "other"]))
def test_links_stay_on_their_words_through_typos_and_new_lost_and_moved_lines(seed, layer):
    rng = random.Random(seed)

    def line():
        made = [
            "".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=7))
            for _ in range(rng.randint(2, 6))
        ]
        return rng.choice("AB"), made

    def cut(words):
        edges = sorted({0, len(words), rng.randrange(len(words))})
        return [" ".join(words[start:end]) for start, end in pairwise(edges)]

    lines = [line() for _ in range(8)]
    old = chat([(who, [" ".join(made)]) for who, made in lines])
    ours = chat([(who, cut(made)) for who, made in lines])
    ours = replace(ours, edus=tuple(replace(e, id=f"own{e.id}") for e in ours.edus))
    ends = pairwise(ours.position)
    ours = replace(ours, relations=tuple(Relation(f"r{a}", a, b, "Comment") for a, b in ends))
    typos = {
        word: word[:3] + "é" + word[4:] for _, made in lines for word in made if rng.random() < 0.15
    }
    changed = [(who, [typos.get(word, word) for word in made]) for who, made in lines]
    lost = " ".join(changed.pop(rng.randrange(8))[1])
    changed.insert(rng.randrange(7), changed.pop(rng.randrange(7)))
    changed.insert(rng.randrange(8), line())
    new = chat([(who, [" ".join(made)]) for who, made in changed])

    state = project(old, other=[ours])
    if layer == "mine":
        # The user has cut and linked the source's own layer.
        state = replace(
            state,
            layers={"mine": state.layers["mine"].with_dialogues(state.layers["other"].dialogues)},
        )
    state, conflicts = update(state, new)
    (got,) = state.layers[layer].dialogues

    def mended(text):
        return " ".join(typos.get(word, word) for word in text.split())

    wanted = {(mended(a), mended(b), label) for a, b, label in said(ours)}
    kept = {link for link in wanted if link[0] not in lost and link[1] not in lost}
    assert texts(got).replace("|", " ") == texts(new).replace("|", " ")
    assert said(got) == kept
    assert len(conflicts) == len(wanted - kept)
