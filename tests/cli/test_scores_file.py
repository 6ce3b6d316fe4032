"""Every command that decodes takes a file of scores, with the decoder's options."""

import json

import pytest

import discviz
from discviz.formats import imported_scores
from tests.analysis.helpers import corpus, noisy_cases
from tests.cli.test_parse import run
from tests.formats.builders import put
from tests.notation import dialogue


@pytest.fixture
def files(tmp_path, monkeypatch):
    """`dev.json` and `test.json`, and for each of three seeds the scores of both."""
    monkeypatch.chdir(tmp_path)
    for part, seed in (("dev", 0), ("test", 1)):
        cases = noisy_cases(seed)
        entries = [
            {
                "id": f"{part}{number}",
                "game": case.dialogue.game,
                "edus": [
                    {"speaker": it.speaker, "text": f"{part} {number} {it.text}"}
                    for it in case.dialogue.edus
                ],
                "relations": [{"x": x, "y": y, "type": label} for x, y, label in case.gold],
            }
            for number, case in enumerate(cases)
        ]
        put(tmp_path / f"{part}.json", entries)
        for run_number in (1, 2, 3):
            scores = [imported_scores.write(case.scores, {})["scores"] for case in cases]
            # So low that the shipped threshold is far from the best.
            scaled = [
                [it | {"attach": it["attach"] / (1 + run_number)} for it in own] for own in scores
            ]
            rows = [
                {"id": it["id"], "scores": own} for it, own in zip(entries, scaled, strict=True)
            ]
            put(tmp_path / f"{part}{run_number}.json", rows)


def data(capsys, command):
    status, out, err = run(capsys, *command.split(), "--json")
    assert status == 0, err
    return json.loads(out)


@pytest.mark.parametrize(
    "options", ["", "--decoder mst", "--set threshold=0.1 --forbid distance>2"]
)
def test_parse_evaluate_and_compare_decode_alike(capsys, files, options):
    data(capsys, f"parse test.json --predictions test1.json -o out.json {options}")
    parsed = data(capsys, "evaluate test.json out.json")["labelled"]
    assert (
        data(capsys, f"evaluate test.json --predictions test1.json {options}")["labelled"] == parsed
    )
    (compared,) = data(capsys, f"compare test.json --predictions test1.json {options}")["systems"]
    assert compared["labelled"]["f1"] == parsed["f1"]
    default = data(capsys, "evaluate test.json test1.json")["labelled"]
    assert (parsed == default) == (not options)


def test_settings_tuned_on_dev_reach_every_seed_on_test(capsys, files):
    tuned = data(capsys, "tune dev.json --predictions dev1.json --only threshold --save mine")
    assert tuned["changes"]
    seeds = "ours=test1.json,test2.json,test3.json"
    (system,) = data(capsys, f"compare test.json {seeds} --preset mine")["systems"]
    threshold = tuned["settings"]["threshold"]
    alone = [discviz.evaluate("test.json", f"test{n}.json", threshold=threshold) for n in (1, 2, 3)]
    assert system["link"]["by_seed"] == [each.link.f1 for each in alone]
    assert not system["in_sample"]
    assert data(capsys, "evaluate dev.json dev2.json --preset mine")["in_sample"]


def test_a_preset_brings_its_distribution(capsys, files):
    data(
        capsys,
        "tune dev.json --predictions dev1.json --only threshold --distribution full --save mine",
    )
    for command in ("evaluate", "compare"):
        assert (
            data(capsys, f"{command} test.json test1.json --preset mine")["distribution"] == "full"
        )


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("evaluate test.json", "give one file"),
        ("evaluate test.json test1.json --predictions test2.json", "give one file"),
        ("compare test.json", "at least one system"),
        ("evaluate test.json test.json --decoder mst", "taken as they are"),
        ("compare test.json test.json --set max_in=1", "taken as they are"),
        ("evaluate test.json test1.json --forbid label=Coment", "did you mean Comment"),
        ("tune test.json --predictions test.json", "has no scores"),
        ("parse test.json --predictions test.json -o out.json", "has no scores"),
        ("parse test.json --predictions test1.json -o test1.json", "belongs to the input"),
        ("parse test.json --predictions test1.json --model stac -o out.json", "choose one"),
    ],
)
def test_options_that_cannot_apply_are_refused(capsys, files, command, cause):
    status, _, err = run(capsys, *command.split())
    assert (status, cause in err) == (2, True), err


def test_a_cdu_is_right_if_gold_has_one_with_its_edus(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, annotation in (
        ("gold", "x=1,2 y=x,3 z=4,5 0>y"),
        ("some", "a=1,2,3 b=3,4 0>a"),
        ("none", "0>1"),
    ):
        discviz.save(corpus(dialogue("ABBBCC", annotation)), f"{name}.json", "stac-json")
    found = data(capsys, "evaluate gold.json some.json")["cdu"]
    assert [found[key] for key in ("right", "predicted", "gold", "f1")] == [1, 2, 3, 0.4]
    assert "cdu" not in data(capsys, "evaluate gold.json none.json")
    assert "cdu" not in data(capsys, "evaluate none.json some.json")
    seeds, flat = data(capsys, "compare gold.json a=some.json,none.json b=none.json")["systems"]
    assert (seeds["cdu"]["by_seed"], "cdu" in flat) == ([0.4, 0], False)
    assert "CDU F1" in run(capsys, "compare", "gold.json", "some.json", "none.json")[1]


def test_results_of_decode_are_in_sample_where_their_preset_was_tuned(capsys, files):
    data(capsys, "tune dev.json --predictions dev1.json --only threshold --save mine")
    for part in ("dev", "test"):
        gold = discviz.load(f"{part}.json")
        results = [discviz.decode(each, preset="mine") for each in gold]
        assert discviz.evaluate(gold, results).in_sample == (part == "dev")


def test_one_file_cannot_pass_for_two_seeds(capsys, files):
    status, _, err = run(capsys, "compare", "test.json", "ours=test1.json,test2.json,./test1.json")
    assert (status, "given twice" in err) == (2, True)


@pytest.mark.parametrize(("pattern", "is_empty"), [("distance>900", True), ("distance>1", False)])
def test_an_empty_slice_is_not_taken_for_a_score_of_zero(capsys, files, pattern, is_empty):
    _, out, _ = run(capsys, "compare", "test.json", "test1.json", "--where", pattern)
    assert ("No gold link matches" in out) == is_empty


def test_tune_does_not_name_the_starting_settings_as_those_of_its_result(capsys, files):
    notes = " ".join(
        data(capsys, "tune dev.json --predictions dev1.json --only threshold")["notes"]
    )
    assert ("started from ilp" in notes, "decoded by" in notes) == (True, False)


def test_parse_skips_a_bad_dialogue_of_the_scores_when_asked(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    edus = [{"speaker": "a", "text": "any ore?"}, {"speaker": "b", "text": "no"}]
    put(tmp_path / "two.json", [{"id": id_, "edus": edus} for id_ in "de"])
    good = {"id": "d", "scores": [{"x": 0, "y": 1, "attach": 0.9}]}
    put(tmp_path / "bad.json", [good, {"id": "e", "scores": 7}])
    arguments = "parse", "two.json", "--predictions", "bad.json", "-o", "out.json"
    status, _, error = run(capsys, *arguments)
    assert (status, "--skip-bad" in error) == (2, True)
    assert run(capsys, *arguments, "--skip-bad")[0] == 0
    assert len(discviz.load("out.json")["d"].relations) == 1
