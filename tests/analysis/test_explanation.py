import pytest

from discviz.analysis.explanation import explain
from discviz.decoding import decode
from discviz.decoding.settings import LIFTED_VALUES, Settings
from discviz.discourse.dialogue import Link, Pin
from tests.analysis.helpers import COMMENT, QAP, noisy_cases, scores
from tests.notation import STAC, dialogue

ATTACH = {(0, 1): 0.9, (0, 2): 0.3, (1, 2): 0.8, (0, 3): 0.7, (2, 3): 0.75}


def why(source, target, label=COMMENT, *, speakers="ABCD", pins=(), attach=ATTACH, **settings):
    given = dialogue(speakers), scores(4, attach), Settings(**settings), STAC
    return explain(*given, Link(source, target, label), pins=pins)


def test_a_low_score_names_its_rank_its_rival_and_the_cost_of_forcing_it():
    found = why(0, 2)
    assert (found.cause, found.rank, found.rivals) == ("score", (2, 2), (Link(1, 2, COMMENT),))
    assert (found.what_if.added, found.what_if.removed) == ({Link(0, 2, COMMENT)}, set())
    assert found.what_if.cost == pytest.approx(0.2)


def test_the_threshold_is_blamed_only_if_the_winner_passes_it():
    settings = {"threshold": 0.5, "single_root": True}
    assert "threshold" in why(0, 2, **settings).reason
    found = why(0, 2, attach=ATTACH | {(1, 2): 0.4}, **settings)
    assert found.rivals == (Link(1, 2, COMMENT),)
    assert found.reason.startswith("Outscored")
    assert "threshold" not in found.reason


def test_the_constraint_that_excludes_a_link_is_named():
    found = why(0, 3, max_in=1, max_out=6)
    assert (found.cause, found.constraints) == ("constraint", ("max_in",))
    assert found.what_if.removed == {Link(2, 3, COMMENT)}


def test_constraints_that_each_exclude_it_are_named_together():
    assert why(0, 3, max_in=1, density=1.0, max_out=6).constraints == ("density", "max_in")


@pytest.mark.parametrize("limits", [{"density": 1.0}, {"density": 1.0, "max_in": 1}, {"max_in": 1}])
def test_a_limit_on_links_is_not_blamed_for_a_link_that_ranks_last(limits):
    found = why(0, 2, objective="paper", **limits)
    assert (found.cause, found.constraints, found.rank) == ("score", (), (2, 2))


def test_a_weak_link_is_not_put_down_to_the_root_that_uses_up_its_room():
    found = why(0, 2, attach=ATTACH | {(0, 3): 0.01, (2, 3): 0.02}, objective="paper", density=1.0)
    assert (found.cause, found.constraints) == ("score", ())


def test_density_is_blamed_for_a_likely_link_that_it_leaves_no_room_for():
    assert why(0, 3, objective="paper", density=1.0).constraints == ("density",)


def test_a_constraint_is_blamed_for_an_unlikely_link_that_would_be_the_best_parent():
    attach = ATTACH | {(0, 3): 0.4, (2, 3): 0.1}
    for name, value in (("max_out", 1), ("window", 2)):
        found = why(0, 3, attach=attach, objective="paper", density=1.0, **{name: value})
        assert found.constraints == (name,)


def test_a_constraint_is_not_blamed_for_a_link_that_would_come_back_with_another_label():
    found = why(0, 3, QAP, objective="paper", density=1.0)
    assert (found.cause, found.constraints) == ("score", ())
    assert "another label" in found.reason


def test_a_weak_link_is_put_down_to_the_constraint_that_demands_it():
    found = why(1, 2, speakers="ABBD", chain=True, attach=ATTACH | {(0, 2): 0.8, (1, 2): 0.1})
    assert (found.predicted, found.constraints) == (True, ("chain",))


def test_a_wrong_label_names_the_label_that_won():
    found = why(0, 1, QAP)
    assert (found.cause, found.rivals) == ("label", (Link(0, 1, COMMENT),))
    assert found.what_if.added == {Link(0, 1, QAP)}


def test_a_predicted_link_names_its_runner_up():
    assert why(1, 2).rivals == (Link(0, 2, COMMENT),)


def test_pins_unscored_pairs_and_last_are_told_apart_from_low_scores():
    assert why(0, 3, pins=[Pin("0", "3", forbid=True)]).cause == "pin"
    assert why(1, 3).cause == "unscored"
    assert why(0, 3, decoder="last").cause == "decoder"


def test_a_rule_built_into_the_decoder_is_named():
    assert "one parent" in why(0, 3, decoder="mst").reason
    closed = {(0, 1): 0.9, (0, 2): 0.9, (1, 3): 0.8, (2, 3): 0.3}
    assert "right frontier" in why(1, 3, decoder="astar", attach=closed).reason
    assert "cycle" in why(2, 1, speakers="ABBC", attach=ATTACH | {(2, 1): 0.7}).reason


def test_every_named_cause_holds_when_decoded_again():
    settings, named = Settings(chain=True, max_in=1, right_frontier="plain"), 0
    for case in noisy_cases(games=4, each=3):
        for link in case.gold:
            found = explain(case.dialogue, case.scores, settings, STAC, link)
            lifted = settings.with_values({name: LIFTED_VALUES[name] for name in found.constraints})
            links = decode(case.dialogue, case.scores, lifted, STAC).links
            if found.constraints and not found.predicted:
                named += 1
                assert link in links
            assert not found.what_if or found.what_if.cost > -1e-6
    assert named
