import sys
from dataclasses import replace

import pytest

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
    ("right-frontier", "ABBC", "0>1 0>2 1>3", ("r1", "r2")),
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


def test_an_annotation_that_only_points_forwards_is_checked_without_networkx(monkeypatch):
    monkeypatch.setitem(sys.modules, "networkx", None)
    assert check(dialogue("ABBA", "x=1,2 0>x:QAP 1>2 x>3:Ack"), STAC) == []
