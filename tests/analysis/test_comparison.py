from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.stats import ttest_ind, ttest_rel

from benchmarks.significance import alarms, made_up
from discviz.analysis.breakdowns import BREAKDOWNS
from discviz.analysis.case import Cases, total
from discviz.analysis.comparison import compare
from discviz.analysis.comparison_tables import TABLES, table_of
from discviz.analysis.judgement import IN_SAMPLE, Judgement
from discviz.analysis.lineup import guessed_groups
from discviz.analysis.significance import SystemCounts, differences, holm
from discviz.decoding.settings import Settings
from discviz.discourse.dialogue import Link
from discviz.structure.patterns import parse_pattern
from tests.analysis.helpers import COMMENT, QAP, case, decoded, noisy_cases
from tests.notation import STAC, dialogue


def test_what_one_system_fixed_and_broke_is_listed():
    gold = dialogue("ABCD", "0>1:QAP 1>2 2>3")
    first = judged(gold, (0, 1, COMMENT), (0, 2, COMMENT), (2, 3, COMMENT))
    second = judged(gold, (0, 1, QAP), (1, 2, QAP))
    (row,) = table_of(compare({"new": [second], "old": [first]}), "changes").rows
    pairs = [[hit.mark[:2] for hit in cell.hits] for cell in row[1:]]
    assert pairs == [[(1, 2), (0, 2)], [(2, 3)], [(0, 1)], []]


def counts_of(right):
    """Dialogues of 20 gold and 20 predicted links."""
    return np.array([[[each, 20, 20]] * 2 for each in right])


def single_runs(first, second, games):
    return differences(SystemCounts(first[None], games), SystemCounts(second[None], games))


@pytest.mark.parametrize("games", [[0] * 8, range(8)])
def test_without_game_effects_dialogues_of_one_size_get_students_paired_test(games):
    first, second = np.array([[10, 12, 9, 15, 11, 14, 8, 13], [12, 13, 8, 18, 12, 13, 11, 15]])
    found = single_runs(counts_of(first), counts_of(second), np.array(games))["link"]
    expected = ttest_rel(second / 20, first / 20)
    assert found.p == pytest.approx(expected.pvalue)
    assert found.interval == pytest.approx(tuple(expected.confidence_interval()))


def test_a_gain_in_one_game_of_four_is_not_clear_however_many_its_dialogues():
    first, second = counts_of([10] * 120), counts_of([14] * 30 + [10] * 90)
    assert not single_runs(first, second, np.arange(120) // 30)["link"].significant
    assert single_runs(first, second, np.arange(120) % 4)["link"].significant


def test_three_equal_gains_may_be_chance():
    found = single_runs(counts_of([10] * 3), counts_of([15] * 3), np.arange(3))["link"]
    assert (found.p, found.interval, found.significant) == (0.25, (0, 0.5), False)


@pytest.mark.parametrize(("games", "game_effect"), [(1, 0), (2, 0), (4, 0), (4, 0.01), (41, 0.01)])
def test_about_one_in_twenty_equal_systems_are_called_different(games, game_effect):
    assert 0.02 < alarms(made_up(games, game_effect=game_effect), trials=600) < 0.08


def test_a_real_gain_is_found_on_four_games():
    assert alarms(made_up(4, gain=0.04, game_effect=0.01), trials=200) > 0.7


@pytest.mark.parametrize(
    ("games", "seeds"), [(4, (3, 3)), (41, (3, 3)), (41, (1, 3)), (12, (2, 2))]
)
def test_equal_systems_whose_seeds_vary_are_seldom_called_different(games, seeds):
    assert 0.005 < alarms(made_up(games, seeds, game_effect=0.01, seed_effect=0.01), 400) < 0.07


def test_among_five_equal_systems_any_pair_is_seldom_called_different():
    assert alarms(made_up(12, (3,) * 5, game_effect=0.01, seed_effect=0.01), 150) < 0.07


def test_a_real_gain_is_found_despite_the_seeds():
    assert alarms(made_up(41, (5, 5), gain=0.03, seed_effect=0.01), trials=100) > 0.85


def test_where_only_seeds_vary_the_test_is_students_over_seeds():
    first, second = [10, 12, 11], [13, 15, 14]
    sides = (np.stack([counts_of([right] * 8) for right in side]) for side in (first, second))
    found = differences(*(SystemCounts(side, np.arange(8)) for side in sides))["link"]
    assert found.p == pytest.approx(ttest_ind(first, second).pvalue)


def test_holms_correction_steps_down_and_keeps_the_order():
    assert holm([0.04, 0.01, 0.03, 0.7, 0.6]) == pytest.approx([0.12, 0.05, 0.12, 1, 1])


def judged(gold, *links):
    return Judgement(Cases.of([case(gold, [Link(*link) for link in links])]), Settings(), STAC)


def test_a_system_does_not_differ_from_itself_and_one_dialogue_gives_no_test():
    run = decoded(noisy_cases(), Settings())
    found = compare({"a": [run], "b": [replace(run, cases=Cases.of(run.cases[::-1]))]})
    row = table_of(found, "pairs").rows[0]
    assert [cell.text for cell in row[2:]] == [*["+0.000"] * 3, "1.000", "1.000", "no"]
    found = compare({"a": [run], "b": [replace(run, cases=Cases.of(run.cases[:1]))]})
    assert found.pairs[0].p == {"link": None, "labelled": None}
    assert "17 dialogues that not all have, left out for all." in found.notes


def test_a_win_for_settings_chosen_on_these_dialogues_is_not_a_plain_yes():
    cases = noisy_cases(games=20, each=2)
    worse, better = (decoded(cases, Settings(threshold=t)) for t in (0.1, 0.5))
    tuned = compare({"a": [worse], "b": [replace(better, notes=(IN_SAMPLE,))]})
    assert tuned.pairs[0].verdict("link") == "yes, but in-sample"
    assert table_of(tuned, "scores").rows[1][0].text == "b (in-sample)"
    loser = compare({"a": [replace(worse, notes=(IN_SAMPLE,))], "b": [better]})
    assert loser.pairs[0].verdict("link") == "yes"


@pytest.mark.parametrize("counting", ["links", "rooted,macro", "first,weighted,longest=2"])
def test_a_pairs_difference_is_that_of_the_means_under_any_counting(counting):
    runs = [decoded(noisy_cases(), Settings(threshold=t), counting) for t in (0.1, 0.3, 0.4, 0.6)]
    data = compare({"a": runs[:2], "b": runs[2:3], "c": runs[3:]}).as_data()
    f1s = [total(run.cases, counting).labelled.f1 for run in runs]
    a, b, _ = (system["labelled"] for system in data["systems"])
    assert (a["f1"], a["sd"]) == pytest.approx((np.mean(f1s[:2]), np.std(f1s[:2], ddof=1)))
    assert (b["f1"], b["sd"]) == (f1s[2], 0)
    pairs = [pair["labelled"] for pair in data["pairs"]]
    assert pairs[0]["difference"] == pytest.approx(b["f1"] - a["f1"])
    assert [pair["p"] for pair in pairs] == holm([pair["raw_p"] for pair in pairs])


def test_a_system_alone_gets_right_what_most_of_its_seeds_do_and_no_other_system_does():
    gold = dialogue("ABCD", "0>1:QAP 1>2 2>3")
    first, second, third = (0, 1, QAP), (1, 2, COMMENT), (2, 3, COMMENT)
    seeds = [judged(gold, first, second, third), judged(gold, first, second), judged(gold)]
    found = compare({"a": seeds, "b": [judged(gold, (0, 1, COMMENT), third)]})
    ends = {
        (system.name, measure): [hit.mark[:2] for hit in links.hits()]
        for system in found.systems
        for measure, links in found.alone(system).items()
    }
    assert ends == {
        ("a", "link"): [(1, 2)],
        ("a", "labelled"): [(0, 1), (1, 2)],
        ("b", "link"): [(2, 3)],
        ("b", "labelled"): [(2, 3)],
    }
    assert [cell.value for cell in table_of(found, "changes").rows[0]] == ["b", 1, 1, 1, 0]


@pytest.mark.parametrize("name", TABLES)
def test_every_cell_with_a_figure_leads_to_links(name):
    runs = [decoded(noisy_cases(), Settings(threshold=t)) for t in (0.1, 0.2, 0.6)]
    table = table_of(compare({"a": runs[:2], "b": runs[2:]}), name)
    assert table.title == TABLES[name][0]
    assert all(len(cell.hits) for row in table.rows for cell in row if cell.value)


def test_lanes_that_differ_in_a_last_number_are_guessed_to_be_seeds():
    names = ["t5-seed1", "t5-seed2", "bert_1", "bert_42", "gpt4", "last"]
    assert list(guessed_groups(names).values()) == ["t5", "t5", "bert", "bert", "gpt4", "last"]


@pytest.mark.parametrize("where", [None, "label!=QAP distance>1"])
@pytest.mark.parametrize("by", BREAKDOWNS)
def test_a_breakdown_of_several_systems_has_the_means_of_their_own_tables(by, where):
    pattern = where and parse_pattern(where)
    runs = [decoded(noisy_cases(), Settings(threshold=t), "rooted") for t in (0.7, 0.2, 0.4)]
    found = compare({"a": runs[:2], "b": runs[2:]}).sliced(pattern)
    own = [BREAKDOWNS[by].make(run.sliced(pattern)) for run in runs]
    for measure in BREAKDOWNS[by].measures:
        table, column = table_of(found, by, measure), own[0].header.index(measure)
        values = [{row[0].text: row[column].value for row in it.rows} for it in own]
        assert {row[0].text for row in table.rows} == set().union(*values)
        for name, *_, a, b in table.rows:
            seeds = [it.get(name.text) or 0 for it in values[:2]]
            expected = np.mean(seeds), np.std(seeds, ddof=1)
            assert (a.value or 0, a.deviation or 0) == pytest.approx(expected)
            assert b.value == values[2].get(name.text)
        assert (where or "") in table.header[0]


def test_a_system_with_the_name_of_a_column_keeps_both_in_the_records():
    run = judged(dialogue("ABC", "0>1 1>2"), (0, 1, COMMENT))
    records = table_of(compare({"Gold": [run]}), "distance", "Labelled F1").records()
    assert (records[0]["Gold"], records[0]["Gold_2"]) == (2, pytest.approx(2 / 3))


def test_lengths_keep_their_order_though_the_first_system_lacks_one():
    gold = dialogue("ABCDE", "0>1 0>4")
    found = compare({"a": [judged(gold, (0, 1, COMMENT))], "b": [judged(gold, (1, 3, COMMENT))]})
    rows = [[cell.text for cell in row] for row in table_of(found, "distance", "link-f1").rows]
    assert rows == [
        ["1 EDU", "1", "1.000", "0.000"],
        ["2 EDUs", "0", "", "0.000"],
        ["4 EDUs", "1", "0.000", "0.000"],
        ["All", "2", "0.667", "0.000"],
    ]


@pytest.mark.parametrize("counting", ["links", "rooted,macro"])
def test_the_permutation_test_is_close_to_trying_every_swap(counting):
    cases = noisy_cases(games=7, each=1)
    runs = [decoded(cases, Settings(threshold=t), counting) for t in (0.35, 0.55)]

    def gaps(swaps):
        sides = [[runs[swap ^ side].cases[n] for n, swap in enumerate(swaps)] for side in (0, 1)]
        first, second = (total(side, counting) for side in sides)
        return [abs(first.link.f1 - second.link.f1), abs(first.labelled.f1 - second.labelled.f1)]

    every = np.array([gaps(swaps) for swaps in product((0, 1), repeat=len(cases))])
    exact = (every >= every[0] - 1e-12).mean(axis=0)
    found = compare({"a": runs[:1], "b": runs[1:]})
    permuted = replace(found, test="permutation")
    assert list(permuted.pairs[0].p.values()) == pytest.approx(exact, abs=0.015)
    assert "independent even within a game" in permuted.method
    row = table_of(found, "tests").rows[0]
    assert [cell.value for cell in row[-2:]] == [it.pairs[0].p["link"] for it in (found, permuted)]
