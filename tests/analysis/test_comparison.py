import numpy as np
import pytest
from hypothesis import given
from scipy.stats import ttest_rel
from sklearn.metrics import cohen_kappa_score

from benchmarks.significance import alarms, made_up
from discviz.analysis.adjudication import take_cdu, take_link
from discviz.analysis.agreement import agreement, cdu_extents
from discviz.analysis.comparison import changes, compare, differences
from discviz.analysis.matching import Counts
from discviz.analysis.tables import hits_of
from discviz.decoding.settings import Settings
from discviz.discourse.dialogue import Link
from discviz.discourse.layers import Layer
from discviz.project import storage
from discviz.structure.distribution import distribute
from discviz.structure.pairing import tied
from tests.analysis.helpers import COMMENT, QAP, case, decoded, graphs, noisy_cases
from tests.notation import STAC, dialogue


def test_what_one_system_fixed_and_broke_is_listed():
    gold = dialogue("ABCD", "0>1:QAP 1>2 2>3")
    first = case(gold, [Link(0, 1, COMMENT), Link(0, 2, COMMENT), Link(2, 3, COMMENT)])
    second = case(gold, [Link(0, 1, QAP), Link(1, 2, QAP)])
    found = changes(hits_of([first], "links"), hits_of([second], "links"))
    pairs = [[hit.mark[:2] for hit in hits] for hits in found]
    assert pairs == [[(0, 2), (1, 2)], [(2, 3)], [(0, 1)], []]


def counts_of(right):
    """Dialogues of 20 gold and 20 predicted links."""
    return np.array([[[each, 20, 20]] * 2 for each in right])


@pytest.mark.parametrize("games", [[0] * 8, range(8)])
def test_without_game_effects_dialogues_of_one_size_get_students_paired_test(games):
    first, second = np.array([[10, 12, 9, 15, 11, 14, 8, 13], [12, 13, 8, 18, 12, 13, 11, 15]])
    found = differences(counts_of(first), counts_of(second), np.array(games))["link"]
    expected = ttest_rel(second / 20, first / 20)
    assert found.p == pytest.approx(expected.pvalue)
    assert found.interval == pytest.approx(tuple(expected.confidence_interval()))


def test_a_gain_in_one_game_of_four_is_not_clear_however_many_its_dialogues():
    first, second = counts_of([10] * 120), counts_of([14] * 30 + [10] * 90)
    assert not differences(first, second, np.arange(120) // 30)["link"].clear
    assert differences(first, second, np.arange(120) % 4)["link"].clear


def test_three_equal_gains_may_be_chance():
    found = differences(counts_of([10] * 3), counts_of([15] * 3), np.arange(3))["link"]
    assert (found.p, found.interval, found.clear) == (0.25, (0, 0.5), False)


@pytest.mark.parametrize(("games", "game_effect"), [(1, 0), (2, 0), (4, 0), (4, 0.01), (41, 0.01)])
def test_about_one_in_twenty_equal_systems_are_called_different(games, game_effect):
    assert 0.025 < alarms(made_up(games, game_effect=game_effect), trials=600) < 0.08


def test_a_real_gain_is_found_on_four_games():
    assert alarms(made_up(4, gain=0.04, game_effect=0.01), trials=200) > 0.7


def test_a_system_does_not_differ_from_itself_and_one_dialogue_gives_no_interval():
    cases = decoded(noisy_cases(), Settings()).cases
    row = compare(cases, cases[::-1]).rows[0]
    assert [cell.text for cell in row[3:]] == ["+0.000", "+0.000 to +0.000", "1.000", "no"]
    for few in (cases[:1], []):
        assert compare(few, few).cell("Link F1", "95% interval").text == "needs two dialogues"


def test_a_win_for_settings_chosen_on_these_dialogues_is_not_a_plain_yes():
    cases = noisy_cases(games=20, each=2)
    worse, better = (decoded(cases, Settings(threshold=t)).cases for t in (0.1, 0.5))
    verdicts = [
        compare(worse, better, in_sample=tuned).cell("Link F1", "Excludes 0").text
        for tuned in ((True, False), (False, True))
    ]
    assert verdicts == ["yes", "yes, but in-sample"]


def test_cdus_agree_when_they_hold_the_same_edus():
    first, second = dialogue("ABCD", "x=1,2 y=x,3 0>y"), dialogue("ABCD", "z=1,2,3 w=2,3 0>z")
    found = agreement([(first, second), (first, dialogue("ABCD"))], "head", STAC)
    assert (found.cdu_counts, found.links.labelled) == (Counts(1, 2, 2), Counts(1, 1, 1))
    assert (found.unannotated, found.kappa) == (1, None)


def test_the_two_molweni_annotations_agree_as_is_known(corpora):
    first, second = map(storage.load, sorted((corpora / "molweni").glob("*test50.json")))
    other = Layer("b", tied(second, first.dialogues))
    found = agreement([(d, other.on(d)) for d in first.dialogues], "head", first.inventory)
    table = found.table()
    assert table.cell("Shared links", "A and B").value == 291
    assert table.cell("With the same label", "A and B").value == 205
    shared = [hit.mark[2:4] for hit in found.hits if None not in hit.mark]
    assert found.kappa == pytest.approx(cohen_kappa_score(*zip(*shared, strict=True)))


def annotated(links):
    return dialogue("ABCDEF", " ".join(f"{s}>{t}:{label}" for s, t, label in links))


@given(graphs(), graphs())
def test_taking_one_side_everywhere_gives_that_sides_graph(ours, theirs):
    settled, side = annotated(ours), annotated(theirs)
    for link in ours + theirs:
        settled = take_link(settled, side, link[:2], "head", STAC)
    assert set(distribute(settled, "head", STAC)) == set(theirs)


def test_taking_a_label_keeps_the_relation():
    settled = take_link(dialogue("AB", "0>1"), dialogue("AB", "0>1:QAP"), (0, 1), "head", STAC)
    assert [(relation.id, relation.label) for relation in settled.relations] == [("r0", QAP)]


def test_taking_a_link_to_a_cdu_brings_the_cdu():
    side = dialogue("ABCD", "x=1,2 y=x,3,y 0>y:QAP")
    settled = take_link(dialogue("ABCD", "0>1"), side, (0, 1), "head", STAC)
    assert set(cdu_extents(settled)) == {(1, 2), (1, 2, 3)}
    assert set(distribute(settled, "full", STAC)) == {Link(0, t, QAP) for t in (1, 2, 3)}


def test_a_cdu_can_be_taken_or_given_up():
    grouped, flat = dialogue("ABC", "x=1,2 0>x"), dialogue("ABC", "0>1")
    assert set(cdu_extents(take_cdu(flat, grouped, (1, 2)))) == {(1, 2)}
    settled = take_cdu(grouped, flat, (1, 2))
    assert (settled.cdus, list(distribute(settled, "full", STAC))) == ((), [Link(0, 1, COMMENT)])
