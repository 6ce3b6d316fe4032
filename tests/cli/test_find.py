import json

import pytest

import discviz
from discviz.base.paths import SAMPLE_DATA
from tests.analysis.helpers import corpus
from tests.cli.test_parse import run
from tests.notation import dialogue

NESTED = corpus(dialogue("ABBC", "x=1,2 0>x:QAP 1>2:Result x>3 3>elsewhere"))


def found(pattern, **options):
    links = discviz.find(NESTED, pattern, **options)
    return [(link["source_name"], link["target_name"]) for link in links]


def count(capsys, *arguments):
    status, out, _ = run(capsys, "find", *arguments, "--json")
    data = json.loads(out)
    assert (status, len(data["links"])) == (0, data["count"])
    return data["count"]


def test_a_record_has_the_speakers_and_words_of_both_ends():
    assert discviz.find(NESTED, "target=cdu") == [
        {
            "dialogue": "d",
            "label": "Question-answer_pair",
            **{"source": 0, "source_id": "0", "source_name": "1"},
            **{"source_speaker": "A", "source_text": "words 0"},
            **{"target": 1, "target_id": "x", "target_name": "π1[2–3]"},
            **{"target_speaker": "B", "target_text": "words 1 words 2"},
        }
    ]


def test_a_cdu_stands_at_its_head_unless_it_is_distributed():
    assert found("distance=2") == [("π1[2–3]", "4")]
    assert found("distance=2", distribution="full") == [("1", "3"), ("2", "4")]
    assert found("source=cdu", distribution="full") == [("2", "4"), ("3", "4")]


def test_a_relation_that_leaves_the_dialogue_is_found_by_its_label_only():
    assert found("label=Comment") == [("π1[2–3]", "4"), ("4", "(elsewhere)")]
    assert found("label=Comment speaker=other") == [("π1[2–3]", "4")]


def test_the_count_on_flat_json_is_that_of_its_relations(capsys, corpora):
    path = corpora / "stac-json" / "train_data.json"
    links = [
        (r["type"], d["edus"][r["x"]]["speaker"] == d["edus"][r["y"]]["speaker"], r["y"] - r["x"])
        for d in json.loads(path.read_bytes())
        for r in d["relations"]
    ]
    comments = sum(label == "Comment" and same for label, same, _ in links)
    assert count(capsys, path, "label=Comment speaker=same") == comments
    assert count(capsys, path, "distance>5") == sum(abs(step) > 5 for *_, step in links)


def test_predictions_are_searched_alone_or_beside_their_gold(capsys, tmp_path):
    last = tmp_path / "last.json"
    run(capsys, "parse", SAMPLE_DATA, "-o", last, "--decoder", "last")
    steps = sum(len(each.edus) - 1 for each in discviz.load(SAMPLE_DATA).dialogues)
    assert count(capsys, last, "distance=1") == steps
    assert count(capsys, SAMPLE_DATA, "distance=1", "--predictions", last) == steps


def test_a_project_is_searched_as_its_corpus_is(capsys, tmp_path):
    run(capsys, "convert", SAMPLE_DATA, tmp_path / "p.discviz")
    pattern = "either=cdu source.act=offer"
    assert count(capsys, tmp_path / "p.discviz", pattern) == count(capsys, SAMPLE_DATA, pattern) > 0


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [("speaker=me", "column 9"), ("label=Coment", "mean Comment"), ("source.act=Ofer", "Offer")],
)
def test_a_bad_pattern_is_one_line_in_find_and_report(capsys, tmp_path, pattern, cause):
    for arguments in (
        ("find", SAMPLE_DATA, pattern),
        ("report", SAMPLE_DATA, "-o", tmp_path / "r.html", "--where", pattern),
    ):
        status, _, error = run(capsys, *arguments)
        assert (status, error.count("\n")) == (2, 1)
        assert cause in error


def test_a_report_counts_only_its_slice(capsys, tmp_path):
    page, pattern = tmp_path / "r.html", "label=QAP distance>1"
    options = ("-o", page, "--where", pattern, "--predictions", SAMPLE_DATA, "--worst", "0")
    assert run(capsys, "report", SAMPLE_DATA, *options)[0] == 0
    links = count(capsys, SAMPLE_DATA, pattern, "--distribution", "head")
    overall = page.read_text("utf-8").split("</table>")[0]
    assert overall.count(f"<td>{links}</td>") == 6
    assert "Only links where label=QAP distance&gt;1." in overall


def test_a_chain_runs_through_a_cdu_or_once_distributed_through_its_head():
    def chains(**options):
        records = discviz.find(NESTED, "label=QAP then distance>0", **options)
        return [(record["target_name"], record["then"][0]["target_name"]) for record in records]

    assert chains() == [("π1[2–3]", "4")]
    assert chains(distribution="head") == [("2", "3"), ("2", "4")]


def test_the_count_of_a_chain_pattern_is_that_of_its_chains(capsys):
    pairs = [
        (first, second)
        for each in discviz.load(SAMPLE_DATA).dialogues
        for first in each.relations
        for second in each.relations
        if first.target == second.source
        and (first.label, second.label) == ("Question-answer_pair", "Acknowledgement")
    ]
    assert count(capsys, SAMPLE_DATA, "label=QAP then label=Ack") == len(pairs) > 0
    assert (
        f"{len(pairs)} chains in" in run(capsys, "find", SAMPLE_DATA, "label=QAP then label=Ack")[1]
    )


def test_skip_bad_also_passes_over_a_bad_dialogue_of_the_predictions(capsys, tmp_path):
    gold, predicted = tmp_path / "gold.json", tmp_path / "predicted.json"
    discviz.save(corpus(dialogue("AB", "0>1"), dialogue("ABC", "0>1 1>2", "e")), gold)
    first, second = json.loads(gold.read_text("utf-8"))
    predicted.write_text(json.dumps([first, second | {"edus": 7}]), "utf-8")
    arguments = gold, "distance=1", "--predictions", predicted
    status, _, error = run(capsys, "find", *arguments)
    assert status != 0
    assert "--skip-bad" in error
    assert count(capsys, *arguments, "--skip-bad") == 1
