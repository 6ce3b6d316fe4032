from itertools import combinations

import pytest

from discviz.analysis.case import total
from discviz.analysis.constraints import constraints_to_study, cost, cost_table, recall_table
from discviz.decoding.settings import LIFTED_VALUES, Settings
from discviz.decoding.violations import violations
from tests.analysis.helpers import QAP, case, decoded, noisy_cases, scores
from tests.notation import STAC, dialogue


@pytest.mark.parametrize(
    "constraint", [("density", 1.0), ("max_in", 1), ("max_out", 1), ("window", 2)]
)
def test_best_recall_is_that_of_the_largest_valid_part_of_gold(constraint):
    run = decoded(noisy_cases(games=2, each=2, size=6), Settings())
    alone = Settings().with_values(LIFTED_VALUES | dict([constraint]))
    lost = 0
    for each in run.cases:
        pairs = {link[:2]: link for link in each.gold}.values()
        parts = (part for size in range(len(pairs), -1, -1) for part in combinations(pairs, size))
        best = next(part for part in parts if not violations(each.dialogue, part, alone, STAC))
        lost += len(pairs) - len(best)
    assert len({(hit.dialogue, hit.mark[:2]) for hit in cost(run, constraint).fit.lost}) == lost > 0


def test_chain_puts_backward_links_out_of_reach():
    cases = [case(dialogue("ABB", "0>2 2>1:QAP"), table=scores(3, {(0, 2): 0.9, (2, 1): 0.9}))]
    found = cost(decoded(cases, Settings()), ("chain", True))
    assert [cell.value for cell in cost_table([found]).rows[0][:5]] == [
        "Chain turns",
        "off",
        1,
        2,
        0.5,
    ]
    assert recall_table([found]).cell(QAP, "Chain turns").value == 0


def test_scores_with_and_without_are_those_of_decoding_each_way():
    cases = noisy_cases()
    on, off = decoded(cases, Settings(max_in=1)), decoded(cases, Settings())
    for run, state in ((on, "on"), (off, "off")):
        found = cost(run, ("max_in", 1))
        assert (found.state, found.scores) == (state, (total(on.cases), total(off.cases)))


def test_a_constraint_that_the_decoder_ignores_gets_no_scores():
    found = cost(decoded(noisy_cases(), Settings(decoder="mst")), ("max_in", 1))
    assert (found.state, found.scores) == ("unused", None)


def test_every_constraint_is_studied_at_its_present_value():
    studied = constraints_to_study(Settings(max_out=3))
    assert {name for name, _ in studied} == set(LIFTED_VALUES)
    assert ("max_out", 3) in studied
