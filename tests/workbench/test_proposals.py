import pytest

from discviz.base.progress import silent
from discviz.discourse.dialogue import Link
from discviz.structure.distribution import DISTRIBUTIONS, distribute, gold_graph
from discviz.systems.scorers import model_scorer
from discviz.systems.system import System
from discviz.workbench.proposals import completion, with_head_links, with_predicted_cdus
from tests.notation import STAC, dialogue

PREDICTED = dialogue("ABBBA", "p=1,2 0>p:QAP 1>2 2>3 p>4")
LINKS = list(distribute(PREDICTED, "head", STAC))


@pytest.mark.parametrize("own", ["", "x=1,2 0>x", "x=1,2,3 3>1 3>2 0>x", "x=2,3 x>4"])
def test_accepting_links_and_cdus_never_changes_the_gold_graph(own):
    before = dialogue("ABBBA", own)
    after = with_predicted_cdus(before, LINKS, PREDICTED, ["p"])
    assert len(after.relations) == len(before.relations) + len(LINKS)
    assert len(after.cdus) == 1
    for distribution in DISTRIBUTIONS:
        assert gold_graph(after, distribution, STAC) == gold_graph(before, distribution, STAC)


def test_head_links_go_onto_the_cdus_that_a_person_has_made():
    after = with_head_links(dialogue("ABBBA", "x=1,2 y=x,3"), [*LINKS, Link(1, 3, "Result")])
    ends = {(relation.source, relation.target) for relation in after.relations}
    assert ends == {("0", "y"), ("1", "2"), ("2", "3"), ("y", "4"), ("x", "3")}
    assert set(distribute(after, "head", STAC)) == {*LINKS, Link(1, 3, "Result")}


def test_a_lifted_link_brings_its_cdu_along():
    after = with_predicted_cdus(dialogue("ABBBA"), [Link(1, 4, "Comment")], PREDICTED)
    ((cdu,), (relation,)) = after.cdus, after.relations
    assert (cdu.members, cdu.by_model, relation.source) == (("1", "2"), True, cdu.id)


@pytest.mark.parametrize("name", ["paper", "best"])
@pytest.mark.parametrize(
    ("own", "wanting"),
    [
        ("0>2", {1, 3, 4}),
        ("0>1 0>2 1>2 0>3 1>3 2>3", {4}),
        ("0>1 2>3 3>2", {4}),
        ("3>1", {2, 3, 4}),
    ],
)
def test_completion_attaches_just_the_rest_whatever_the_annotation_breaks(name, own, wanting):
    found = completion(
        dialogue("ABBCA", own), System.shipped(name), model_scorer("default"), STAC, silent
    )
    assert {link.target for link in found} == wanting
