from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from discviz.discourse.dialogue import Edu
from discviz.discourse.overlap import places_in, projected
from discviz.structure.distribution import distribute
from tests.analysis.helpers import saying
from tests.notation import STAC

WORDS = [f"w{number}" for number in range(12)]
cuts = st.sets(st.integers(1, 11)).map(lambda inner: [0, *sorted(inner), 12])


def edus(*texts):
    return [Edu(str(number), "A", text) for number, text in enumerate(texts)]


def cut(edges, words=WORDS):
    return edus(*(" ".join(words[start:end]) for start, end in pairwise(edges)))


@given(cuts, cuts)
def test_each_edu_is_placed_on_one_that_shares_its_words(ours, theirs):
    places = places_in(cut(ours), cut(theirs))
    assert sorted(places) == list(range(len(ours) - 1))
    for here, there in places.items():
        assert max(ours[here], theirs[there]) < min(ours[here + 1], theirs[there + 1])
        if set(ours) <= set(theirs):
            assert ours[here] == theirs[there]


@given(cuts, st.integers(0, 11))
def test_a_changed_word_moves_no_other_edu(edges, changed):
    words = [*WORDS[:changed], "typo", *WORDS[changed + 1 :]]
    places = places_in(cut(edges), cut(edges, words))
    assert all(here == there for here, there in places.items())
    assert len(places) >= len(edges) - 2


def test_smileys_and_text_without_blanks_are_aligned():
    assert places_in(edus("你好吗:)", "我很好"), edus("你好吗", ":)", "我很好")) == {0: 0, 1: 2}
    assert places_in(edus("ok", ":)"), edus("ok :)")) == {0: 0, 1: 0}


def test_cdus_and_links_move_to_the_other_cuts():
    fine, coarse = saying("a b|c|d|e f", "x=1,2,3 0>x 1>2 2>3"), saying("a b|c d|e f")
    moved = projected([fine], coarse)
    assert [link[:2] for link in distribute(moved, "full", STAC)] == [(0, 1), (0, 2), (1, 2)]
    assert projected([fine], saying("other words")) is None
