import json

import pytest

from discviz.base.paths import SAMPLE_DATA
from discviz.systems.presets import load_preset
from tests.cli.test_parse import run


def test_gold_scores_one_against_itself(capsys):
    status, out, _ = run(capsys, "evaluate", SAMPLE_DATA, SAMPLE_DATA, "--json")
    assert (status, json.loads(out)["link"]["f1"], json.loads(out)["labelled"]["f1"]) == (0, 1, 1)


def test_a_tuned_preset_is_saved_and_then_marked_in_sample(capsys, tmp_path):
    search = ("--set", "threshold=0.02", "--only", "threshold", "--save", "mine", "--json")
    status, out, _ = run(capsys, "tune", SAMPLE_DATA, *search)
    found = json.loads(out)
    assert (status, found["settings"]) == (0, load_preset("mine").settings.as_data())
    assert found["unseen"]["labelled"]["gain"] > 0
    run(capsys, "parse", SAMPLE_DATA, "-o", tmp_path / "p.json", "--preset", "mine")
    assert "In-sample" in run(capsys, "evaluate", SAMPLE_DATA, tmp_path / "p.json")[1]


def test_a_report_covers_only_the_split(capsys, tmp_path):
    (tmp_path / "dev.txt").write_text("GAME2\n")
    options = ("-o", tmp_path / "r.html", "--split", tmp_path / "dev.txt", "--quick")
    assert run(capsys, "report", SAMPLE_DATA, *options)[0] == 0
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "game2" in page
    assert "game1" not in page


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("evaluate", SAMPLE_DATA, "absent.json"), "absent.json"),
        (("report", SAMPLE_DATA, "-o", "r.pdf"), "end its name with .html"),
        (("tune", SAMPLE_DATA, "--decoder", "last"), "no setting to tune"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(capsys, arguments, cause):
    status, out, err = run(capsys, *arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err
