import random
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import chi2_contingency

from benchmarks.weak_spots import WAYS, with_errors
from discviz.analysis.case import Cases
from discviz.analysis.weak_spots import weak_spots
from discviz.analysis.weak_spots.search import Observed
from discviz.decoding.rules import parse_rule
from discviz.discourse.dialogue import Link
from tests.analysis.helpers import COMMENT, LABELS, QAP, RESULT, case, judged
from tests.notation import dialogue

WORDS = ["wood", "clay", "ore", "sheep", "wheat", "maybe", "don't", "小", '"', "a=b", "yes", "no"]


def made_up(games=8, each=25, size=8):
    """Gold in which, as in real chat, a question is followed by an answer from someone else."""
    chance, cases = random.Random(0), []
    for number in range(games * each):
        speakers = "".join(chance.choices("ABC", k=size))
        asks = [chance.random() < 0.3 for _ in speakers]
        terms = []
        for target in range(1, size):
            source = max(0, target - chance.choice([1, 1, 1, 2, 3]))
            answers = asks[source] and speakers[source] != speakers[target]
            terms.append(
                f"{source}>{target}:{QAP if answers else chance.choice([COMMENT, RESULT])}"
            )
        made = dialogue(speakers, " ".join(terms), f"d{number}")
        texts = (" ".join(chance.sample(WORDS, 2)) + "?" * asked for asked in asks)
        edus = tuple(replace(edu, text=text) for edu, text in zip(made.edus, texts, strict=True))
        cases.append(case(replace(made, edus=edus, game=f"game{number % games}")))
    return judged(cases)


GOLD = made_up()


@pytest.mark.parametrize(
    "planted", ["target.words=sheep", "label=Comment source.words=?", "source.words=小"]
)
def test_a_planted_weakness_is_found_without_twins_and_its_counts_are_those_of_its_slice(planted):
    run = with_errors(GOLD, 1, WAYS[:3], planted)
    (spot,) = weak_spots(run).spots
    assert (spot.pattern.text, spot.side) == (planted, "gold")
    counts = run.sliced(spot.pattern).marks.tally.labelled
    assert (len(spot.hits), spot.wrong) == (counts.gold, counts.gold - counts.right)
    assert [hit.mark.verdict != "right" for hit in spot.hits].index(False) == spot.wrong
    assert sum(spot.mistakes.values()) == spot.wrong > 1.5 * spot.expected
    assert f"{spot.wrong} of {counts.gold} are wrong" in spot.sentence
    assert parse_rule(str(spot.rule)) == spot.rule


def test_the_score_of_one_stratum_is_that_of_the_chi_squared_test_on_the_links_that_count():
    counts = [[9, 21], [25, 15]]
    cells = [(inside, wrong) for inside in (0, 1) for wrong in (0, 1)]
    rows = [cell for cell in cells for _ in range(counts[1 - cell[0]][cell[1]])]
    inside, wrong = np.array([*rows, *[(1, 0)] * 30]).T
    observed = Observed(wrong.astype(float), np.zeros_like(wrong), np.arange(len(wrong)))
    score = observed.score(inside == 1, np.arange(len(wrong)) < len(rows))
    assert score**2 == pytest.approx(chi2_contingency(counts, correction=False)[0], rel=0.02)


@pytest.mark.parametrize("ways", [["relabelled"], WAYS])
def test_errors_at_random_seldom_give_a_finding(ways):
    runs = (with_errors(GOLD, seed, ways, uneven=True) for seed in range(25))
    assert sum(bool(weak_spots(run).spots) for run in runs) <= 1


def with_links(run, make):
    return replace(run, cases=Cases.of(replace(it, predicted=tuple(make(it))) for it in run.cases))


def test_spurious_links_that_gather_are_found_and_their_rule_lowers_their_weight():
    def answering_maybe(case):
        edus, linked = case.dialogue.edus, {link[:2] for link in case.predicted}
        sources = (at for at, edu in enumerate(edus[:-2]) if "maybe" in edu.text)
        pairs = (pair for at in sources if (pair := (at, at + 1 + at % 2)) not in linked)
        added = (Link(*pair, LABELS[sum(pair) % 3]) for pair in pairs)
        return [*case.predicted, *added]

    spot = weak_spots(with_links(with_errors(GOLD, 1), answering_maybe)).spots[0]
    assert (spot.side, spot.rule.value) == ("predicted", -1)
    assert "source.words=maybe" in spot.pattern.text
    assert next(iter(spot.mistakes)) == "not linked in gold"


def test_a_weakness_of_one_game_does_not_hold_on_the_others():
    weak, usual = with_errors(GOLD, 1, planted="target.words=sheep"), with_errors(GOLD, 1)
    both = zip(weak.cases, usual.cases, strict=True)
    cases = [one if one.dialogue.game == "game0" else other for one, other in both]
    assert not weak_spots(replace(usual, cases=Cases.of(cases))).spots


def test_two_systems_differ_where_one_alone_is_weak_whichever_comes_first():
    weak, usual = (
        with_errors(GOLD, 1, WAYS[:3], "target.words=sheep"),
        with_errors(GOLD, 2, WAYS[:3]),
    )
    for systems in ((weak, usual), (usual, weak)):
        spot = weak_spots(*systems).spots[0]
        assert (spot.pattern.text, spot.system) == ("target.words=sheep", weak.judged)
        counts = usual.sliced(spot.pattern).marks.tally.labelled
        assert spot.expected == counts.gold - counts.right
    assert not weak_spots(weak, weak).spots


def test_one_game_is_split_by_dialogues_and_one_dialogue_is_not_searched():
    run = with_errors(made_up(games=1, each=200), 1, WAYS[:3], "target.words=sheep")
    found = weak_spots(run)
    assert (found.spots[0].pattern.text, "200 dialogues" in found.method) == (
        "target.words=sheep",
        True,
    )
    assert "needs two dialogues" in weak_spots(replace(run, cases=Cases.of(run.cases[:1]))).summary


@pytest.mark.parametrize("predict", [lambda case: case.gold, lambda case: ()])
def test_a_perfect_or_a_silent_parser_has_no_weak_spot(predict):
    assert weak_spots(with_links(GOLD, predict)).summary.startswith("No weak spot holds.")
