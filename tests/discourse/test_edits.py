import random
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from discviz.base.errors import DiscvizError
from discviz.discourse.dialogue import NOTE, TURN, Dialogue, Edu, Link, Pin, Token, feature
from discviz.discourse.edits import groups, links, segments
from discviz.structure.distribution import gold_graph
from tests.notation import STAC, dialogue
from tests.random_edits import edits_within


def shape(annotated):
    """In the test notation, without labels; a CDU is its members in brackets."""

    def name(id_):
        cdu = annotated.cdu_by_id.get(id_)
        return f"({''.join(sorted(map(name, cdu.members)))})" if cdu else id_

    relations = (f"{name(r.source)}>{name(r.target)}" for r in annotated.relations)
    return " ".join(sorted([*map(name, annotated.cdu_by_id), *relations]))


def test_several_parents_two_labels_and_backward_links_are_allowed_but_not_twins():
    after = dialogue("ABA", "0>2")
    for ends in [("1", "2", "Comment"), ("0", "2", "Result"), ("2", "0", "Result")] * 2:
        after = links.link(after, *ends)
    assert shape(after) == "0>2 0>2 1>2 2>0"
    assert len(after.relation_by_id) == 4


def test_deleting_takes_along_what_rests_on_it():
    before = dialogue("ABBA", "x=1,2 y=x 0>x 0>y 1>2 3>r0")
    assert shape(links.delete(before, ["x"])) == "1>2"


@pytest.mark.parametrize(
    ("before", "edit", "after"),
    [
        ("0>1", lambda d: groups.group(d, ["1", "3"]), "(13) 0>1"),
        ("x=1,2,3", lambda d: groups.group(d, ["2", "3"]), "((23)1) (23)"),
        ("x=1,2", lambda d: groups.group(d, ["x", "3"]), "((12)3) (12)"),
        ("x=1,2 0>x x>3", lambda d: groups.ungroup(d, "x", "1"), "0>1 1>3"),
        ("x=1,2 y=x,3 x>3", lambda d: groups.ungroup(d, "x", "1"), "(123) 1>3"),
        ("x=1,2 0>x 0>1 x>1", lambda d: groups.ungroup(d, "x", "1"), "0>1"),
        ("x=0,1 y=2,3", lambda d: groups.add_members(d, "x", ["3"]), "(013) (2)"),
        ("x=1,2 y=3 0>y", lambda d: groups.add_members(d, "x", ["3"]), "(123) 0>(123)"),
        ("y=3 x=1,y 0>y", lambda d: groups.add_members(d, "x", ["3"]), "(13) 0>(13)"),
        ("x=1,2 y=x,3", lambda d: groups.remove_members(d, ["2"]), "((1)23) (1)"),
        ("x=1 0>x", lambda d: groups.remove_members(d, ["1"]), "0>1"),
        ("x=1,2 0>2 1>2 2>3", lambda d: segments.merge_edus(d, "1"), "(1) 0>1 1>3"),
    ],
)
def test_links_and_nesting_follow_a_change_of_members(before, edit, after):
    assert shape(edit(dialogue("ABBA", before))) == after


def test_of_two_links_that_become_one_the_persons_stays_with_both_notes():
    before = links.accept(dialogue("ABB", "0>2"), [Link(0, 1, "Comment")])
    for relation, note in zip(before.relations, ["mine", "later"], strict=True):
        before = links.set_feature(before, relation.id, NOTE, note)
    (kept,) = segments.merge_edus(before, "1").relations
    assert (kept.by_model, feature(kept.features, NOTE)) == (False, "mine; later")


@settings(max_examples=100)
@given(st.integers(0, 10**6))
def test_no_edit_but_confirming_and_linking_makes_gold_of_the_models_links(seed):
    rng = random.Random(seed)
    current = links.accept(dialogue("AABBB"), [Link(n, n + 1, "Comment") for n in range(4)])
    for _ in range(12):
        edits = edits_within(rng, current)
        del edits["confirm"], edits["link"]
        with suppress(DiscvizError):
            current = rng.choice(list(edits.values()))()
        assert all(relation.by_model for relation in current.relations)
        assert not gold_graph(current, "full", STAC)


def test_pins_toggle_and_replace_each_other():
    pin, veto = Pin("0", "1", "Result"), Pin("0", "1", forbid=True)
    pinned = links.toggle_pins(dialogue("AB"), [pin])
    assert links.toggle_pins(pinned, [veto]).pins == (veto,)
    assert links.toggle_pins(pinned, [pin]).pins == ()


SOURCE = "7 : ada : né ore,  so 羊 please"


@given(st.integers(1, len(SOURCE) - 11))
def test_offsets_stay_right_through_a_split_and_a_merge(at):
    whole = Dialogue("d", (Edu("e", "ada", SOURCE[10:], ((10, len(SOURCE)),)),))
    halves = segments.split_edu(whole, "e", at)
    assert [SOURCE[slice(*edu.spans[0])] for edu in halves.edus] == [e.text for e in halves.edus]
    assert segments.merge_edus(halves, "e", SOURCE) == whole


def test_an_edu_with_another_inside_splits_and_merges_in_reading_order():
    words = tuple(Token(word, word, "X", "", "", False) for word in ["the", "port", "is", "mine"])
    outer = Edu("a", "", "the port is mine", ((0, 8), (17, 24)), tokens=words)
    before = Dialogue("d", (outer, Edu("b", "", "(north)", ((9, 16),))))
    split = segments.split_edu(before, "a", 9)
    assert [(edu.text, edu.spans, len(edu.tokens)) for edu in split.edus] == [
        ("the port", ((0, 8),), 2),
        ("(north)", ((9, 16),), 0),
        ("is mine", ((17, 24),), 2),
    ]
    (merged,) = segments.merge_edus(before, "a").edus
    assert (merged.text, merged.spans) == ("the port (north) is mine", ((0, 24),))


def test_both_halves_of_a_split_edu_stay_in_its_cdu():
    after = segments.split_edu(dialogue("ABB", "x=1,2 0>1"), "1", 6)
    assert [edu.text for edu in after.edus] == ["words 0", "words", "1", "words 2"]
    assert set(after.cdus[0].members) == {edu.id for edu in after.edus[1:]}


def test_edus_of_two_turns_and_dialogues_of_two_documents_are_not_merged():
    turns = tuple(Edu(str(n), "ada", "hi", context=((TURN, str(n)),)) for n in range(2))
    for before in (dialogue("AB"), Dialogue("d", turns)):
        with pytest.raises(DiscvizError, match="one turn"):
            segments.merge_edus(before, "0")
    with pytest.raises(DiscvizError, match="one document"):
        segments.merge_dialogues(dialogue("A"), replace(dialogue("A"), document="other"))


def test_links_across_a_split_come_back_with_a_merge():
    before = dialogue("ABBA", "x=1,2 0>x 1>2 3>0 2>3")
    first, second = segments.split_dialogue(before, "2", "rest")
    assert (shape(first), shape(second)) == ("(12) 0>(12) 1>2", "2>3 3>0")
    assert shape(segments.merge_dialogues(first, second)) == shape(before)


def test_merging_dialogues_keeps_equal_ids_apart():
    merged = segments.merge_dialogues(dialogue("AB", "0>1"), dialogue("AB", "1>0", id="e"))
    assert set(gold_graph(merged, "head", STAC)) == {Link(0, 1, "Comment"), Link(3, 2, "Comment")}
    assert len(merged.relation_by_id) == 2
