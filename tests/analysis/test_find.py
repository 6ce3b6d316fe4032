from itertools import permutations

import pytest
from hypothesis import given

from discviz.analysis.case import Cases
from discviz.analysis.find import SHAPES, Query, matches, read_split
from discviz.base.errors import DiscvizError
from discviz.discourse.dialogue import Link
from tests.analysis.helpers import COMMENT, QAP, RESULT, case, graphs, saying
from tests.notation import STAC, dialogue


def found(query, gold, predicted=()):
    made = case(gold, predicted)
    return matches(query, gold, made.gold, list(Cases.of([made]).marks()), STAC)


@pytest.mark.parametrize(
    ("annotation", "shapes"),
    [
        ("0>1 1>2 2>3", set()),
        ("x=1,2 0>x", {"cdu"}),
        ("x=1,2 y=x,3 0>y", {"cdu", "nested_cdu"}),
        ("0>2 1>2", {"several_parents"}),
        ("0>1 0>2 1>3 2>3", {"several_parents", "lozenge", "crossing", "right_frontier"}),
        ("1>0", {"backward"}),
        ("0>1:Result 0>2", {"right_frontier"}),
    ],
)
def test_shapes_are_recognised(annotation, shapes):
    gold = dialogue("ABCD", annotation)
    assert {name for name in SHAPES if found(Query(shape=name), gold)} == shapes


@given(graphs())
def test_crossing_agrees_with_trying_every_pair(links):
    spans = [sorted(link[:2]) for link in links]
    crossing = any(a < c < b < d for (a, b), (c, d) in permutations(spans, 2))
    assert SHAPES["crossing"].found_in(None, dict.fromkeys(links), STAC) == crossing


def test_words_speakers_and_names_ignore_letter_case():
    gold = saying("Any WHEAT?|no", "0>1:QAP", game="Pilot01")
    assert found(Query("wheat", "b", "qap", names=frozenset({"PILOT01"})), gold)
    for query in (Query("ore"), Query(speaker="Z"), Query(names=frozenset({"pilot0"}))):
        assert not found(query, gold)


def test_a_label_and_a_verdict_must_meet_in_one_link():
    gold, predicted = dialogue("ABC", "0>1:QAP 1>2:Result"), [Link(0, 1, COMMENT)]
    assert found(Query(label=RESULT, verdict="missed"), gold, predicted)
    assert found(Query(label=COMMENT, verdict="mislabelled"), gold, predicted)
    assert not found(Query(label=QAP, verdict="missed"), gold, predicted)


@pytest.mark.parametrize(
    "text", ["a\nb c\n", "\ufeffa\r\n\r\n b c ", '"a";"b c"', "# test\na,b c", '["a", "b c"]']
)
def test_a_split_is_read_however_it_was_saved(tmp_path, text):
    (tmp_path / "split").write_bytes(text.encode())
    assert read_split(tmp_path / "split") == {"a", "b c"}


@pytest.mark.parametrize("text", ["", "[1,", "a,train\nb,test", '{"train": ["a"], "test": ["b"]}'])
def test_an_empty_or_ambiguous_split_is_refused(tmp_path, text):
    (tmp_path / "split").write_text(text)
    with pytest.raises(DiscvizError, match="split: "):
        read_split(tmp_path / "split")
