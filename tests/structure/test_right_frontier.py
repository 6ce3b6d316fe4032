from hypothesis import given
from hypothesis import strategies as st

from discviz.discourse.dialogue import Link
from discviz.structure.right_frontier import closed_links
from tests.notation import STAC
from tests.oracle.checker import is_closed


def test_coordination_closes_its_source_and_subordination_does_not():
    back = Link(0, 2, "Comment")
    moved_on, aside = Link(0, 1, "Narration"), Link(0, 1, "Explanation")
    assert closed_links([moved_on, back], "AAA", STAC, False) == {back: moved_on}
    assert closed_links([aside, back], "AAA", STAC, False) == {}


def test_the_threaded_rule_keeps_a_speakers_latest_edu_open():
    links = [Link(0, 1, "Comment"), Link(0, 2, "Comment"), Link(1, 3, "Comment")]
    assert closed_links(links, "ABCB", STAC, True) == {}
    assert closed_links(links, "ABBC", STAC, True) == {links[2]: links[1]}


edus = st.integers(0, 6)


@given(
    st.lists(st.builds(Link, edus, edus, st.sampled_from(["Comment", "Result"])), min_size=6),
    st.text("ABC", min_size=7, max_size=7),
    st.booleans(),
)
def test_closed_links_follow_the_definition(links, speakers, threaded):
    found = closed_links(links, speakers, STAC, threaded)
    assert set(found) == {k for k in links if is_closed(k, links, speakers, STAC, threaded)}
    assert all(is_closed(link, [by], speakers, STAC, threaded) for link, by in found.items())
