import random
from dataclasses import replace
from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from discviz.discourse.carrying import carry
from discviz.discourse.dialogue import NOTE, TURN, Dialogue, Edu, Link, Pin, Relation
from discviz.discourse.edits import groups, links, segments, words
from discviz.discourse.scores import ScoreTable
from tests.analysis.helpers import saying

TALK = "anyone have wood|no sorry|I can give ore|for two sheep|deal then|thanks a lot"


def texts(*dialogues):
    return "|".join(edu.text for dialogue in dialogues for edu in dialogue.edus)


def said(*dialogues):
    """The links, by the words at their ends."""
    named = {e.id: e.text for d in dialogues for e in d.edus}
    named |= {c.id: tuple(map(named.get, c.members)) for d in dialogues for c in d.cdus}
    return {(named[r.source], named[r.target], r.label) for d in dialogues for r in d.relations}


def typed(layer, before, after):
    return carry(layer, [before], [after], "cuts", same_ids=True)


def test_a_wholly_retyped_edu_keeps_its_links_in_a_layer_with_other_cuts():
    mine = saying(TALK)
    other = segments.split_edu(saying(TALK, "0>1 1>2"), "0", 7)
    (got,), conflicts = typed([other], mine, words.retyped(mine, "1", "afraid not"))
    assert texts(got) == TALK.replace("no sorry", "afraid not").replace("anyone ", "anyone|")
    assert (got.relations, conflicts) == (other.relations, ())


def test_a_layer_with_other_dialogues_follows_and_keeps_them():
    mine = saying(TALK)
    halves = segments.split_dialogue(saying(TALK, "0>1 3>4"), "3", "rest")
    got, _ = typed(halves, mine, words.retyped(mine, "4", "a deal then"))
    assert [texts(each) for each in got] == [
        texts(halves[0]),
        "for two sheep|a deal then|thanks a lot",
    ]
    whole = saying(TALK, "0>1 3>4")
    (got,), _ = typed([whole], halves[1], words.without(halves[1], ["5"]))
    assert (texts(got), got.relations) == (TALK.rpartition("|")[0], whole.relations)


def test_deleting_a_line_says_each_link_and_note_that_goes_with_it():
    mine = links.set_feature(saying("ok|fine|ok|good", "0>1 1>2 x=2,3 1>x"), "2", NOTE, "why?")
    (got,), conflicts = typed([mine], mine, words.without(mine, ["2"]))
    assert said(got) == {("ok", "fine", "Comment"), ("fine", ("good",), "Comment")}
    assert sorted(each.kind for each in conflicts) == ["link", "note"]
    assert any("why?" in each.message for each in conflicts)


def test_joined_lines_are_one_edu_with_the_links_of_both():
    mine = saying(TALK, "0>1 1>2 2>3 3>4")
    (got,), conflicts = typed([mine], mine, words.lines_joined(mine, "2"))
    assert (got.edus[2].speaker, got.edus[2].text) == ("A", "I can give ore for two sheep")
    assert [(r.source, r.target) for r in got.relations] == [("0", "1"), ("1", "2"), ("2", "4")]
    assert [each.kind for each in conflicts] == ["link"]


def test_a_new_speaker_cuts_an_edu_that_would_have_two():
    mine = segments.split_edu(saying(TALK), "2", 6)
    after = words.spoken_by(mine, [mine.edus[3].id], "C")
    (got,), _ = typed([saying(TALK, "2>3")], mine, after)
    assert [(e.speaker, e.text) for e in got.edus[2:4]] == [("A", "I can"), ("C", "give ore")]


def test_pins_and_imported_scores_move_with_their_edus():
    table = ScoreTable.certain(6, [Link(0, 1, "Comment"), Link(3, 5, "Result")])
    mine = saying(TALK, scores=replace(table, root=np.arange(6.0)), pins=(Pin("3", "5"),))
    (got,), _ = typed([mine], mine, words.without(mine, ["1"]))
    assert (got.scores.size, got.scores.ranked_parents(4)) == (5, [(2, 1.0)])
    assert (list(got.scores.root), got.pins) == ([0, 2, 3, 4, 5], mine.pins)


def test_changes_to_different_things_are_both_kept():
    old = saying(TALK, "0>1 0>2 2>3 3>4")
    ours = words.retyped(links.relabel(old, ["r0"], "Result"), "2", "I could give ore")
    ours = groups.group(links.delete(ours, ["r3"]), ["2", "3"])
    new = saying("hello|hi|" + TALK.replace("ore", "clay"), "2>3 2>4:Result 4>5 5>6 6>7")
    (got,), conflicts = carry([ours], [old], [new], "annotation")
    assert said(got) == {
        ("anyone have wood", "no sorry", "Result"),
        ("anyone have wood", "I could give clay", "Result"),
        ("I could give clay", "for two sheep", "Comment"),
        ("deal then", "thanks a lot", "Comment"),
    }
    assert (got.cdus[0].members, conflicts) == (("4", "5"), ())


def test_where_both_changed_one_thing_ours_stays_and_it_is_said():
    old = saying(TALK, "0>1 0>2 2>3")
    ours = links.move_end(links.relabel(old, ["r0"], "Result"), "r2", "source", "1")
    ours = words.retyped(ours, "4", "dealt then")
    new = saying(TALK.replace("deal", "deals"), "0>1:Contrast 0>2 0>3")
    (got,), conflicts = carry([ours], [old], [new], "annotation")
    assert (texts(got), said(got)) == (texts(ours), said(ours))
    assert [each.words for each in conflicts] == ["no sorry", "for two sheep", "dealt then"]


def test_a_layers_own_correction_outlasts_an_update_but_not_a_typed_one():
    old, ours, new = (saying(TALK.replace("deal", word)) for word in ("deal", "dealt", "deals"))
    (got,), conflicts = carry([ours], [old], [new])
    assert (texts(got), [each.kind for each in conflicts]) == (texts(ours), ["words"])
    assert typed([ours], old, new) == ((new,), ())


def test_the_same_change_on_both_sides_is_no_conflict():
    old = saying(TALK, "0>1")
    ours = words.retyped(links.link(old, "1", "2", "Comment"), "1", "no, sorry")
    new = saying(TALK.replace("no ", "no, "), "0>1 1>2")
    assert carry([ours], [old], [new], "annotation") == ((new,), ())


def test_a_word_that_is_spelled_out_keeps_its_links_and_another_line_does_not():
    old = saying("thx|np|any wood|none here", "0>1 2>3")
    new = saying("thx|no problem|any wood|I must go and cook")
    (got,), conflicts = carry([old], [old], [new])
    assert said(got) == {("thx", "no problem", "Comment")}
    assert [each.kind for each in conflicts] == ["link"]


def test_text_without_blanks_keeps_a_layers_own_cuts():
    mine, other = saying("你好吗我很好|谢谢"), saying("你好吗我很好|谢谢", "0>1")
    other = segments.split_edu(other, "0", 3)
    (got,), _ = typed([other], mine, words.retyped(mine, "0", "您们好吗我很好"))
    assert texts(got) == "您们好吗|我很好|谢谢"


def chat(lines):
    """Each line is a speaker and the texts of its EDUs. Ids and line numbers go by position."""
    rows = [(n, who, text) for n, (who, parts) in enumerate(lines) for text in parts]
    edus = (Edu(str(i), who, t, context=((TURN, str(n)),)) for i, (n, who, t) in enumerate(rows))
    return Dialogue("d", tuple(edus))


@given(st.integers(0, 10**6), st.sampled_from(["words", "annotation"]))
def test_links_stay_on_their_words_through_typos_and_new_lost_and_moved_lines(seed, take):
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

    (got,), conflicts = carry([ours], [old], [new], take)

    def mended(text):
        return " ".join(typos.get(word, word) for word in text.split())

    wanted = {(mended(a), mended(b), label) for a, b, label in said(ours)}
    kept = {link for link in wanted if link[0] not in lost and link[1] not in lost}
    assert texts(got).replace("|", " ") == texts(new).replace("|", " ")
    assert said(got) == kept
    assert len(conflicts) == len(wanted - kept)
