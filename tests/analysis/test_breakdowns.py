import pytest
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

from discviz.analysis.breakdowns import BREAKDOWNS, TABLES, by_label, confusion, kinds_of_error
from discviz.analysis.case import total
from discviz.analysis.doubts import doubt_table, doubts
from discviz.decoding.settings import Settings
from discviz.discourse.dialogue import Link
from tests.analysis.helpers import COMMENT, LABELS, QAP, case, decoded, judged, noisy_cases, scores
from tests.notation import dialogue


@pytest.fixture(scope="module", params=["links", "rooted", "first,longest=2"])
def run(request):
    return decoded(noisy_cases(), Settings(), request.param)


@pytest.mark.parametrize("name", [name for name in TABLES if "Confus" not in name])
def test_each_breakdown_sums_to_the_total_and_lists_what_it_counts(run, name):
    table, counts = TABLES[name](run), total(run.cases, run.counting).labelled
    known = {"Gold": counts.gold, "Predicted": counts.predicted, "Right": counts.right}
    *rows, whole = table.rows
    for column, cell in enumerate(whole):
        if isinstance(cell.value, int):
            assert sum(row[column].value for row in rows) == cell.value
            assert cell.value == known.get(table.header[column], cell.value)
            assert all(len(row[column].hits) == row[column].value for row in table.rows)


def test_label_figures_and_confusions_equal_scikit_learns():
    run = decoded(noisy_cases(1), Settings())
    gold, predicted = ([hit.mark[side] or "none" for hit in run.hits] for side in (2, 3))
    table = by_label(run)
    expected = precision_recall_fscore_support(gold, predicted, labels=LABELS)
    for column, figures in zip(("Precision", "Recall", "F1", "Gold"), expected, strict=True):
        assert [table.cell(label, column).value for label in LABELS] == pytest.approx(figures)
    rows = confusion(run).rows
    matrix = confusion_matrix(gold, predicted, labels=["none", *(r[0].value for r in rows[1:])])
    assert [[cell.value or 0 for cell in row[1:]] for row in rows] == matrix.tolist()


@pytest.mark.parametrize(
    ("facet", "expected"),
    [
        ("distance", {"1 EDU": 2, "3 EDUs": 1, "Backward": 1}),
        ("turn", {"Within a turn": 1, "Across turns": 3}),
        ("speaker", {"Same speaker": 2, "Other speaker": 2}),
        ("size", {"1–5 EDUs": 4}),
        ("parents", {"One parent": 2, "Several parents": 2}),
        ("cdu", {"Between EDUs": 3, "From a CDU": 1}),
    ],
)
def test_links_fall_into_the_right_groups(facet, expected):
    run = judged([case(dialogue("ABBAC", "x=1,2 0>x 1>2 0>3 4>3"))])
    rows = BREAKDOWNS[facet].make(run).rows[:-1]
    assert {row[0].value: row[1].value for row in rows} == expected


@pytest.mark.parametrize(
    ("gold", "predicted", "kind"),
    [
        ("0>1:QAP", [(0, 1)], "Right link, wrong label"),
        ("1>0", [(0, 1)], "Reversed link"),
        ("0>2", [(1, 2)], "Parent too near"),
        ("1>2", [(0, 2)], "Parent too far"),
        ("0>2 1>2", [(1, 2)], "Further parent missed"),
        ("1>2", [(0, 2), (1, 2)], "Further parent added"),
        ("0>1", [(0, 1), (1, 2)], "Gold root given a parent"),
        ("0>1 1>2", [(0, 1)], "Left without a parent"),
    ],
)
def test_an_error_has_one_kind_and_mending_it_gives_a_perfect_score(gold, predicted, kind):
    cases = [case(dialogue("ABC", gold), (Link(*pair, COMMENT) for pair in predicted))]
    table = kinds_of_error(judged(cases))
    assert [row[0].value for row in table.rows] == [kind, "All"]
    assert table.cell(kind, "F1 if mended").value == pytest.approx(1 - total(cases).labelled.f1)


def test_the_most_doubted_gold_link_comes_first():
    attach = {(0, 1): 0.9, (0, 2): 0.05, (1, 2): 0.95, (2, 3): 0.9}
    gold = dialogue("ABCDE", "0>1 0>2 2>3 0>4")
    run = judged([case(gold, table=scores(5, attach, {(2, 3): QAP}))])
    assert [(d.hit.mark[:2], d.hit.note) for d in doubts(run)] == [
        ((0, 2), "5% < 2→3 95%"),
        ((2, 3), "10% < QAP 80%"),
    ]
    assert [cell.value for cell in doubt_table(run).rows[0]] == ["All", 2, 1, 1]
