from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from discviz.analysis.breakdowns import TABLES, by_label, confusion
from discviz.analysis.case import Cases
from discviz.analysis.judgement import Judgement
from discviz.analysis.marks import match
from discviz.base.errors import DiscvizError
from discviz.decoding.settings import Settings
from discviz.discourse.dialogue import Link
from discviz.discourse.flaws import Flaws
from discviz.report.tables import as_csv
from discviz.structure.patterns import parse_pattern
from tests.analysis.helpers import COMMENT, QAP, RESULT, case, graphs
from tests.notation import STAC, dialogue

SPEAKERS = "AABABB"
NAIVE = {
    "label=Comment": lambda link: link.label == COMMENT,
    "label!=QAP distance>1": lambda link: link.label != QAP and abs(link[0] - link[1]) > 1,
    "speaker=same": lambda link: SPEAKERS[link.source] == SPEAKERS[link.target],
}


def judged(annotation, predicted, counting="links"):
    cases = [case(dialogue(SPEAKERS, annotation), (Link(*link) for link in predicted))]
    return Judgement(Cases.of(cases), Settings(), STAC, counting)


def sliced(run, text):
    return run.sliced(parse_pattern(text))


def texts(row):
    return [cell.text for cell in row]


@given(graphs().filter(bool), graphs(), st.sampled_from(list(NAIVE)))
def test_a_slice_scores_the_matching_predictions_against_the_matching_gold(gold, found, text):
    run = sliced(judged(" ".join(f"{s}>{t}:{label}" for s, t, label in gold), found), text)
    expected = match(filter(NAIVE[text], gold), filter(NAIVE[text], found), len(SPEAKERS))
    assert list(run.marks) == list(expected)
    assert list(TABLES["Kinds of error"](run).rows[-1][0].hits) == [
        hit for hit in run.hits if hit.mark.verdict != "right"
    ]


@pytest.fixture
def run():
    predicted = [(0, 1, COMMENT), (1, 2, RESULT), (2, 3, COMMENT), (0, 4, COMMENT)]
    return judged("0>1:Comment 1>2:Comment 2>3:QAP 3>4:Result", predicted)


def test_a_slice_by_label_has_that_labels_precision_and_recall(run):
    table = by_label(sliced(run, "label=comment"))
    assert texts(table.rows[0]) == [COMMENT, "2", "3", "1", "0.333", "0.500", "0.400"]
    assert texts(table.rows[1])[1:] == texts(by_label(run).rows[0])[1:]


def test_a_slice_by_label_still_shows_what_the_label_was_confused_with(run):
    run = sliced(run, "label=Comment")
    assert confusion(run).cell(COMMENT, STAC.short(RESULT)).value == 1
    assert confusion(run).cell(QAP, STAC.short(COMMENT)).value == 1
    wrong = TABLES["Kinds of error"](run).cell("Right link, wrong label", "F1 if mended")
    assert [hit.note for hit in wrong.hits] == [
        f"predicted as {STAC.short(RESULT)}",
        "gold has QAP",
    ]
    assert wrong.value == pytest.approx(0.8 - 0.4)


def test_a_slice_by_cdu_is_the_row_of_the_table_by_origin():
    predicted = [(0, 1, RESULT), (1, 2, COMMENT), (0, 3, COMMENT), (0, 5, COMMENT)]
    run = judged("x=1,2 0>x:Result 1>2 x>3 3>4", predicted)
    table = TABLES["By origin in a CDU"](run)
    for row, text in zip(table.rows, ("either!=cdu", "either=cdu"), strict=False):
        assert set(sliced(run, text).hits) == set(row[0].hits)
    assert [hit.mark[:2] for hit in sliced(run, "target=cdu").hits] == [(0, 1)]


def test_parents_are_golds_so_that_a_right_link_stays_right():
    run = sliced(
        judged("0>2 1>2 2>3", [(1, 2, COMMENT), (0, 3, COMMENT), (1, 3, COMMENT)]),
        "target.parents>1",
    )
    assert [(*mark[:2], mark.verdict) for mark in run.marks] == [(0, 2, "missed"), (1, 2, "right")]
    assert "Parents are counted in gold." in run.basis


def test_a_slice_by_a_chain_has_golds_chains_and_what_was_predicted_in_their_place():
    predicted = [(0, 1, RESULT), (0, 2, COMMENT), (3, 4, QAP)]
    run = sliced(judged("0>1:QAP 1>2:Comment 3>4:QAP", predicted), "label=QAP then label=Comment")
    verdicts = [(*mark[:2], mark.verdict) for mark in run.marks]
    assert verdicts == [(0, 1, "mislabelled"), (0, 2, "spurious"), (1, 2, "missed")]


def test_root_links_are_in_no_slice_and_this_is_said():
    run = sliced(judged("0>1", [(0, 1, COMMENT)], "rooted"), "distance>0")
    assert [hit.mark[:2] for hit in run.hits] == [(0, 1)]
    assert run.basis[0].endswith(" Only links where distance>0.")
    assert run.basis[1:] == ["Root links are left out of a slice."]


def test_links_to_invented_edus_are_sliced_by_their_label_only():
    run = judged("0>1", [(0, 1, COMMENT)])
    flaws = Flaws(((Link(1, 1, COMMENT), False),) * 2)
    run = replace(run, cases=Cases.of([replace(run.cases[0], flaws=flaws)]))
    assert by_label(sliced(run, "label=Comment")).cell("All", "Predicted").value == 3
    same = sliced(run, "speaker=same")
    assert by_label(same).cell("All", "Predicted").value == 1
    assert same.basis[-1] == "Links to an EDU that does not exist are left out of this slice."


@pytest.mark.parametrize("text", ["turn=same", "distance>9"])
def test_every_table_names_its_slice_even_as_csv(run, text):
    for make in TABLES.values():
        assert f"where {text}" in as_csv(make(sliced(run, text))).splitlines()[0]


def test_a_slice_by_an_unknown_label_is_refused(run):
    with pytest.raises(DiscvizError, match="did you mean Result"):
        sliced(run, "label=Resalt")
