"""Any lane against any reference."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

import discviz
from discviz.analysis.case import total
from discviz.analysis.labels import read_label_map
from discviz.analysis.lane_comparisons import TableRequest, compare_lanes
from discviz.analysis.lineup import Lane, Lineup
from discviz.analysis.matching import Counts
from discviz.analysis.study import Study
from discviz.discourse.aligner.dialogues import pair, paired
from discviz.discourse.edits import segments
from discviz.discourse.layers import Layer
from discviz.systems.system import System
from discviz.team.tables import behind_team_cell
from tests.analysis.helpers import corpus, saying
from tests.notation import dialogue

CASES = Path(__file__).parents[1] / "cases" / "scores"
ONE = saying(
    "who has any ore to spare|not me I fear|sorry about that|well", "0>1:QAP 1>2 2>3", "one"
)
TWO = saying("wheat for clay|yes please", "0>1:QAP", "two")
GOLD = Layer("gold", corpus(ONE, TWO))


def judging(layer, gold=GOLD):
    layer = replace(layer, opened=paired(layer.opened, pair(gold.dialogues, layer.dialogues)))
    lineup = Lineup.of(gold, System.shipped()).with_lane(Lane(layer.name)).judging(layer.name)
    return Study(gold, layer), lineup


def scored(name, **options):
    gold, other = (discviz.load(CASES / f"{each}.json") for each in ("gold", name))
    return discviz.evaluate(gold, other, **options)


def test_a_file_of_scores_is_decoded_and_its_gold_links_are_ignored():
    found = scored("gold-with-scores")
    assert (found.link, found.labelled) == (Counts(5, 7, 7), Counts(4, 7, 7))


def test_no_model_fills_a_gap_in_a_file_of_scores():
    found = scored("some-scores")
    assert found.link == Counts(3, 4, 7)
    assert "1 dialogue without scores in some-scores, counted as missed" in str(found)
    with pytest.warns(UserWarning, match="1 dialogue without scores"):
        assert len(discviz.parse(discviz.load(CASES / "some-scores.json")).dialogues) == 1


def test_the_usual_short_labels_are_known():
    assert scored("short-labels").labelled == Counts(7, 7, 7)


def test_numbered_labels_are_refused_until_they_are_mapped():
    with pytest.raises(discviz.DiscvizError, match=r"labels 0, .*--labels"):
        scored("number-labels")
    names = json.loads((CASES / "label-numbers.json").read_text())
    assert scored("number-labels", labels=names).labelled == Counts(7, 7, 7)


@pytest.mark.parametrize("text", ["{", "3", '{"a": 1, "b": 1}', '{"a": {"b": 1}}'])
def test_a_bad_map_of_labels_is_named(tmp_path, text):
    (tmp_path / "map.json").write_text(text)
    with pytest.raises(discviz.DiscvizError, match=r"map\.json: "):
        read_label_map(tmp_path / "map.json")


def test_a_few_unknown_labels_count_as_wrong_and_are_named():
    links = " ".join(f"{n}>{n + 1}" for n in range(11))
    gold, odd = (dialogue("AB" * 6, links + ending) for ending in ("", ":Whim"))
    found = discviz.evaluate(corpus(gold), corpus(odd))
    assert found.labelled == Counts(10, 11, 11)
    assert "counted as wrong: Whim" in str(found)


def test_a_partly_read_file_of_predictions_is_the_one_named(tmp_path):
    data = json.loads((CASES / "gold.json").read_text())
    data[0]["relations"][0]["x"] = 99
    (tmp_path / "gold.json").write_text(json.dumps(data))
    with pytest.warns(UserWarning, match="99"):
        predicted = discviz.load(tmp_path / "gold.json", skip_bad=True)
    notes = discviz.evaluate(discviz.load(CASES / "gold.json"), predicted).notes
    assert "gold (predicted) was only partly read: the score covers part of it." in notes


def test_what_a_parser_lacks_is_missed_and_what_a_person_lacks_is_left_out():
    person = judging(Layer("ann", corpus(TWO, ONE.unannotated())))
    parser = judging(Layer("parser", corpus(TWO.as_predicted())))
    runs = [study.judge(lineup) for study, lineup in (person, parser)]
    assert [total(run.cases).link for run in runs] == [Counts(1, 1, 1), Counts(1, 1, 4)]
    assert "left out: one" in runs[0].basis[-1]
    assert "counted as missed: one" in runs[1].basis[-1]


def test_a_layer_that_cuts_the_text_into_other_dialogues_is_aligned():
    halves = [
        replace(half, id=f"x{n}") for n, half in enumerate(segments.split_dialogue(ONE, "2", "b"))
    ]
    study, lineup = judging(Layer("ann", corpus(*halves)))
    assert total(study.judge(lineup).cases).labelled == Counts(3, 3, 3)
    turned = replace(lineup, reference="ann", judged="gold")
    assert total(study.judge(turned).cases).labelled == Counts(2, 2, 2)


def test_corrections_count_only_when_asked_for_and_can_be_set_beside_the_original():
    edited = replace(ONE, relations=ONE.relations[1:])
    gold = replace(GOLD, corrections=(edited,))
    study, lineup = judging(Layer("ann", GOLD.opened), gold)
    assert total(study.judge(lineup).cases).link == Counts(4, 4, 4)
    assert total(study.judge(replace(lineup, corrected=True)).cases).link == Counts(3, 4, 3)
    done = replace(ONE, reviewed=True)
    edited = replace(edited, reviewed=True)
    alone = Study(Layer("gold", corpus(done), corrections=(edited,)))
    (lost,), _ = behind_team_cell(alone, lineup, "Agreement by pair", 0, 0)
    assert (lost.mark.verdict, lost.mark.target) == ("missed", 1)


def test_an_empty_layer_does_not_stop_a_comparison():
    blank = replace(GOLD.opened, dialogues=tuple(d.unannotated() for d in GOLD.dialogues))
    study, lineup = judging(Layer("ann", GOLD.opened))
    study.layers = {**study.layers, "new": Layer("new", blank)}
    table = compare_lanes(study, lineup.with_lane(Lane("new")), TableRequest("scores")).table
    assert table.cell("ann", "Link F1").value == 1
    assert "new" not in [row[0].text for row in table.rows]


def test_lanes_come_back_from_their_stored_form():
    system = System.shipped("paper", "full").tuned(System.shipped().settings, "c", [ONE])
    lineup = judging(Layer("ann", GOLD.opened))[1].with_system(
        system.adjusted(System.shipped("paper").settings)
    )
    assert Lineup.from_data(json.loads(json.dumps(lineup.as_data()))) == lineup


def test_tables_of_a_bare_corpus_point_to_the_corrections():
    bare = Layer("gold", corpus(ONE.unannotated()))
    annotated = replace(bare, corrections=(ONE,))
    lineup = Lineup.of(annotated, System.shipped())
    with pytest.raises(discviz.DiscvizError, match="Score against corrections"):
        Study(annotated).judge_or_refuse(lineup)
    assert Study(annotated).judge_or_refuse(replace(lineup, corrected=True)).cases
