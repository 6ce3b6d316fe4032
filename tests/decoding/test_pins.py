import pytest

from discviz.discourse.dialogue import Link
from tests.decoding.cases import forbid, force, pairs, run

HONOURING = ("ilp", "perret", "mst", "astar", "greedy", "local")
TORN = {"sub": 0.7, "aside": 0.3}
SCORES = {(0, 1): (0.9, TORN), (0, 2): 0.2, (1, 2): 0.8, (1, 3): 0.1, (2, 3): 0.9}


@pytest.mark.parametrize("decoder", HONOURING)
def test_pins_add_remove_and_relabel_links(decoder):
    pins = [force(0, 3, "CO"), forbid(1, 2), forbid(0, 1, "sub")]
    result = run("ABBC", SCORES, f"decoder={decoder}", pins=pins)
    assert {Link(0, 3, "co"), Link(0, 1, "aside")} <= set(result.links)
    assert (1, 2) not in pairs(result)


def test_last_says_that_it_cannot_honour_pins():
    assert "cannot honour" in run("ABBC", SCORES, "decoder=last", pins=[force(0, 3)]).message


@pytest.mark.parametrize("decoder", HONOURING)
def test_two_forced_labels_on_a_pair_are_both_given_and_count_as_one_link(decoder):
    pins = [force(0, 1, "aside"), force(0, 1, "unheard of")]
    result = run("ABBC", SCORES, f"decoder={decoder}", "density=1", pins=pins)
    assert result.links[:2] == (Link(0, 1, "aside"), Link(0, 1, "unheard of"))
    assert len(pairs(result)) == 3


@pytest.mark.parametrize(
    ("change", "pins", "names"),
    [
        ("chain=on", [forbid(1, 2)], ["chain"]),
        ("chain=on", [force(2, 1)], ["chain"]),
        ("turn=on", [force(3, 2)], ["turn"]),
        ("window=2", [force(0, 3)], ["window"]),
        ("max_out=1", [force(0, 1), force(0, 2)], ["max_out"]),
        ("max_in=1", [force(0, 2), force(1, 2)], ["max_in"]),
        ("extra_links=0", [force(0, 2), force(1, 2)], ["extra_links", "single_root"]),
        ("right_frontier=plain", [force(0, 2), force(1, 3)], ["right_frontier"]),
        ("single_root=on", [forbid(0, 1)], ["single_root"]),
        ("decoder=ilp", [force(1, 2), force(2, 1)], []),
        ("decoder=ilp", [force(1, 2, "co"), forbid(1, 2)], []),
        ("turn=off", [force(1, 1)], []),
        ("decoder=mst", [force(0, 2), force(1, 2)], []),
        ("decoder=greedy", [forbid(0, 1)], []),
        ("decoder=astar", [force(2, 1)], []),
    ],
)
def test_a_clash_names_just_its_settings_and_pins(change, pins, names):
    result = run("ABBC", SCORES, change, pins=[forbid(1, 0), *pins, forbid(3, 1)])
    assert (result.status, result.links) == ("impossible", ())
    assert list(result.clashing_pins) == pins
    assert list(result.clash[: -len(pins)]) == names
    assert all(part in result.message for part in result.clash)


def test_a_clash_is_told_in_the_numbers_that_the_user_sees():
    result = run("ABBC", SCORES, "window=2", pins=[force(0, 3, "co")])
    assert result.message == "No graph can meet window=2 and the forced link 1 → 4 (co) together."


def test_a_pin_on_an_edu_that_is_gone_is_left_out_and_reported():
    result = run("ABBC", SCORES, pins=[force(0, 9)])
    assert result.links == run("ABBC", SCORES).links
    assert "Left out 1 pin" in result.message
