from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from discviz.structure.distribution import distribute, gold_graph
from discviz.structure.units import Units
from tests.notation import STAC, dialogue


def pairs(annotation, distribution, speakers="ABBC"):
    graph = distribute(dialogue(speakers, annotation), distribution, STAC)
    return {(source, target) for source, target, _ in graph}


@pytest.mark.parametrize(
    ("annotation", "head"),
    [
        ("x=1,2 1>2", 1),
        ("x=1,2 2>1", 2),
        ("x=2,1", 1),
        ("x=1,2 1>2 2>1", 1),
        ("x=1,y y=2,3 y>1 3>2", 3),
        ("x=y,3 y=x,1", 1),
        ("x=", None),
    ],
)
def test_the_head_is_the_leftmost_member_that_none_points_to(annotation, head):
    assert Units(dialogue("ABBC", annotation)).head("x") == head


@pytest.mark.parametrize(
    ("relation", "head", "partial", "full"),
    [
        ("0>x:Elab", {(0, 1)}, {(0, 1), (0, 2)}, {(0, 1), (0, 2)}),
        ("0>x:Expl", {(0, 1)}, {(0, 1)}, {(0, 1), (0, 2)}),
        ("x>3:Expl", {(1, 3)}, {(1, 3), (2, 3)}, {(1, 3), (2, 3)}),
        ("x>3:Elab", {(1, 3)}, {(1, 3)}, {(1, 3), (2, 3)}),
        ("x>3:Unheard", {(1, 3)}, {(1, 3)}, {(1, 3), (2, 3)}),
        ("1>x:Comm", set(), {(1, 2)}, {(1, 2)}),
        ("elsewhere>x", set(), set(), set()),
    ],
)
def test_a_relation_on_a_cdu_spreads_as_its_label_allows(relation, head, partial, full):
    found = [pairs(f"x=1,2 {relation}", name) for name in ("head", "partial", "full")]
    assert found == [head, partial, full]


def test_equal_edges_merge_and_remember_all_their_relations():
    graph = distribute(dialogue("ABB", "x=1,2 0>x 0>1"), "full", STAC)
    assert graph[0, 1, "Comment"][:2] == (("r0", "r1"), False)
    assert graph[0, 2, "Comment"][:2] == (("r0",), True)


def test_an_unconfirmed_model_link_is_not_gold_and_moves_no_head():
    annotated = dialogue("ABB", "x=1,2 0>x 2>1")
    person, model = annotated.relations
    accepted = replace(annotated, relations=(person, replace(model, by_model=True)))
    assert list(gold_graph(accepted, "head", STAC)) == [(0, 1, "Comment")]


UNITS = st.sampled_from("0123xyz")


@given(
    st.lists(st.lists(UNITS, max_size=3), min_size=3, max_size=3),
    st.lists(st.tuples(UNITS, UNITS, st.sampled_from(["QAP", "Comm", "Elab", "Ack"])), max_size=6),
)
def test_each_distribution_holds_the_one_before_on_any_annotation(members, relations):
    terms = [f"{name}={','.join(own)}" for name, own in zip("xyz", members, strict=True)]
    annotation = " ".join(terms + [f"{s}>{t}:{label}" for s, t, label in relations])
    assert pairs(annotation, "head") <= pairs(annotation, "partial") <= pairs(annotation, "full")
