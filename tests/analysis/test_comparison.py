import numpy as np
import pytest
from hypothesis import given
from scipy.stats import bootstrap
from sklearn.metrics import cohen_kappa_score

from discviz.analysis.adjudication import take_cdu, take_link
from discviz.analysis.agreement import agreement, cdu_extents
from discviz.analysis.comparison import changes, compare, differences, f1, game_counts
from discviz.analysis.matching import Counts
from discviz.analysis.tables import hits_of
from discviz.decoding.settings import Settings
from discviz.discourse.dialogue import Link
from discviz.project import storage
from discviz.structure.distribution import distribute
from discviz.structure.pairing import pair
from tests.analysis.helpers import COMMENT, QAP, case, decoded, graphs, noisy_cases
from tests.notation import STAC, dialogue


def test_what_one_system_fixed_and_broke_is_listed():
    gold = dialogue("ABCD", "0>1:QAP 1>2 2>3")
    first = case(gold, [Link(0, 1, COMMENT), Link(0, 2, COMMENT), Link(2, 3, COMMENT)])
    second = case(gold, [Link(0, 1, QAP), Link(1, 2, QAP)])
    found = changes(hits_of([first], "links"), hits_of([second], "links"))
    pairs = [[hit.mark[:2] for hit in hits] for hits in found]
    assert pairs == [[(0, 2), (1, 2)], [(2, 3)], [(0, 1)], []]


def test_the_interval_is_scipys_paired_bootstrap_over_games():
    cases = noisy_cases(games=20, each=2)
    first, second = (
        game_counts(decoded(cases, Settings(threshold=t)).cases, "links") for t in (0.1, 0.5)
    )
    expected = bootstrap(
        [np.arange(20)],
        lambda games: f1(second[games])[0] - f1(first[games])[0],
        method="percentile",
        n_resamples=3000,
        vectorized=False,
        random_state=1,
    )
    found = differences(first, second)["link"]
    assert found.interval == pytest.approx(tuple(expected.confidence_interval), abs=0.005)
    assert found.clear


def test_a_system_does_not_differ_from_itself_and_one_game_gives_no_interval():
    cases = decoded(noisy_cases(), Settings()).cases
    table = compare(cases, cases[::-1])
    assert [cell.text for cell in table.rows[0][3:]] == ["+0.000", "+0.000 to +0.000", "no"]
    assert compare(cases[:1], cases[:1]).cell("Link F1", "95% interval").text == "needs two games"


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
    partners = pair(first.dialogues, second.dialogues).partners
    found = agreement([(d, partners[d.id]) for d in first.dialogues], "head", first.inventory)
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
