from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from discviz import formats
from discviz.discourse.dialogue import Link
from discviz.discourse.edits.links import accept
from discviz.structure.checks import KINDS, check
from tests.notation import STAC, dialogue

CASES = [
    ("cycle", "ABB", "0>1 1>2 2>1", ("r1", "r2")),
    ("cycle", "AB", "0>1 1>1", ("r1",)),
    ("duplicate-link", "AB", "0>1:QAP 0>1:question_answer_pair", ("r1",)),
    ("link-across-dialogues", "AB", "0>1 1>far", ("r1",)),
    ("link-across-dialogues", "AB", "x=1,far 0>x", ("x",)),
    ("unknown-label", "AB", "0>1:Banter", ("r0",)),
    ("placeholder-label", "AB", "0>1:default", ("r0",)),
    ("empty-cdu", "AB", "x= 0>1", ("x",)),
    ("cdu-inside-itself", "AB", "x=1,x 0>x", ("x",)),
    ("overlapping-cdus", "AAA", "x=0,1 y=1,2 0>1 1>2", ("x", "y")),
    ("distribution-loop", "ABB", "x=1,2 0>x 1>2 x>2", ("r2",)),
    ("distribution-loop", "AAA", "x=0,1 0>1 x>2 2>0", ("r1", "r2")),
    ("unattached", "ABA", "0>1", ("2",)),
    ("several-roots", "ABAB", "0>1 2>3", ("0", "2")),
    ("many-headed-cdu", "ABB", "x=1,2 0>x", ("x",)),
    ("link-into-cdu", "ABB", "x=1,2 0>1 1>2", ("r0",)),
    ("backward-link", "AB", "1>0", ("r0",)),
    ("self-acknowledgement", "AA", "0>1:Ack", ("r0",)),
    ("right-frontier", "ABBC", "0>1 0>2 1>3", ("r2",)),
    ("right-frontier", "AAB", "0>1:Continuation 0>2", ("r1",)),
    ("right-frontier", "AAAB", "x=0,1 0>1 x>2 1>3", ("r2",)),
    ("unannotated", "ABA", "", ("0",)),
]


@pytest.mark.parametrize(("kind", "speakers", "annotation", "ids"), CASES)
def test_each_fault_is_found_at_its_place(kind, speakers, annotation, ids):
    found = check(dialogue(speakers, annotation), STAC)
    assert [tuple(sorted(finding.ids)) for finding in found if finding.kind == kind] == [ids]


@pytest.mark.parametrize(
    ("speakers", "annotation"),
    [
        ("A", ""),
        ("ABBA", "x=1,2 0>x:QAP 1>2 x>3:Ack"),
        ("ABCA", "0>1:QAP 0>2:QAP 1>3:Ack 2>3:Ack"),
        ("AAB", "x=0,1 0>1:Continuation x>2"),
        ("AAAB", "x=0,1 0>1:Continuation 1>2 x>3"),
        ("AAAB", "0>1 1>2:Continuation 0>3"),
        ("AAB", "x=0,1 1>0:Cond x>2 x>2:QAP"),
    ],
)
def test_cdus_lozenges_two_labels_and_backward_links_in_a_turn_are_clean(speakers, annotation):
    assert check(dialogue(speakers, annotation), STAC) == []


def test_overlapping_spans_and_unconfirmed_links_are_found_with_errors_first():
    before = accept(dialogue("AB"), [Link(0, 1, "Comment")])
    edus = replace(before.edus[0], spans=((0, 9),)), replace(before.edus[1], spans=((8, 12),))
    found = check(replace(before, edus=edus), STAC)
    assert [finding.kind for finding in found] == ["overlapping-edus", "unconfirmed"]
    assert {case[0] for case in CASES} | {finding.kind for finding in found} == set(KINDS)


@pytest.mark.parametrize("name", ["stac-glozz", "molweni/dev.json", "minecraft-glozz"])
def test_published_gold_has_notices_and_no_errors(corpora, name):
    corpus = formats.load(corpora / name)
    found = {f.severity for each in corpus.dialogues for f in check(each, corpus.inventory)}
    assert found == {"notice"}


def test_cycles_that_share_an_edu_are_each_reported_in_order():
    found = check(dialogue("AAAA", "0>1 1>0 1>2 2>3 3>1"), STAC)
    messages = {finding.message for finding in found if finding.kind == "cycle"}
    assert messages == {"Cycle: 1 → 2 → 1", "Cycle: 2 → 3 → 4 → 2"}


@given(st.data())
def test_on_a_monologues_tree_the_first_closed_link_is_the_one_that_a_stack_finds(data):
    stack, terms, closed = [0], [], []
    for edu in range(1, 8):
        parent, coordinates = data.draw(st.integers(0, edu - 1)), data.draw(st.booleans())
        terms.append(f"{parent}>{edu}:{'Continuation' if coordinates else 'Comment'}")
        if parent not in stack:
            closed.append((f"r{edu - 1}",))
            break
        stack = [*stack[: stack.index(parent) + (not coordinates)], edu]
    found = check(dialogue("A" * (len(terms) + 1), " ".join(terms)), STAC)
    assert [finding.ids for finding in found] == closed
