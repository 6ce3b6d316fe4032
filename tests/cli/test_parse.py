import json
import subprocess
import sys

import pytest

import discviz
from discviz.base.paths import SAMPLE_DATA
from discviz.cli import main


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as exit_:
        main([str(argument) for argument in arguments])
    return exit_.value.code, *capsys.readouterr()


def test_parse_writes_proven_predictions_in_input_order(capsys, tmp_path):
    status, out, _ = run(capsys, "parse", SAMPLE_DATA, "-o", tmp_path / "p.json", "--json")
    gold, written = discviz.load(SAMPLE_DATA), json.loads((tmp_path / "p.json").read_bytes())
    assert (status, json.loads(out)["optimal"]) == (0, len(gold.dialogues))
    for dialogue, entry in zip(gold.dialogues, written, strict=True):
        links = tuple((link["x"], link["y"], link["type"]) for link in entry["relations"])
        assert sorted(links) == sorted(discviz.decode(dialogue).links)


def test_evaluate_follows_the_distribution_that_parse_recorded(capsys, tmp_path):
    run(capsys, "parse", SAMPLE_DATA, "-o", tmp_path / "p.json", "--distribution", "full")
    command = ("evaluate", SAMPLE_DATA, tmp_path / "p.json", "--json")
    plain, full, head = (
        json.loads(run(capsys, *command, *more)[1])["link"]
        for more in ((), ("--distribution", "full"), ("--distribution", "head"))
    )
    assert plain == full != head


def test_imported_scores_are_decoded_instead_of_the_model(capsys, tmp_path):
    edus = [{"speaker": speaker, "text": "hello"} for speaker in "ABC"]
    scores = [
        {"x": x, "y": y, "attach": attach, "labels": {"Contrast": 1}}
        for x, y, attach in ((0, 1, 0.9), (0, 2, 0.8), (1, 2, 0.1))
    ]
    (tmp_path / "in.json").write_text(json.dumps([{"id": "d", "edus": edus, "scores": scores}]))
    run(capsys, "parse", tmp_path / "in.json", "-o", tmp_path / "p.json")
    (predicted,) = discviz.load(tmp_path / "p.json").dialogues
    assert list(discviz.distribute(predicted)) == [(0, 1, "Contrast"), (0, 2, "Contrast")]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--set", "max_in=0"), "max_in"),
        (("--set", "speed=3"), "speed"),
        (("--decoder", "oracle"), "oracle"),
        (("--preset", "worst"), "worst"),
        (("--model", "absent.dvmodel"), "absent.dvmodel"),
    ],
)
def test_a_request_that_cannot_be_met_gets_one_line_and_no_file(capsys, tmp_path, options, cause):
    status, out, err = run(capsys, "parse", SAMPLE_DATA, "-o", tmp_path / "p.json", *options)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err
    assert not (tmp_path / "p.json").exists()


def test_parse_does_not_write_over_its_input(capsys, tmp_path):
    path = tmp_path / "gold.json"
    discviz.save(discviz.load(SAMPLE_DATA), path)
    before = path.read_bytes()
    assert run(capsys, "parse", path, "-o", path)[0] == 2
    assert path.read_bytes() == before


@pytest.mark.parametrize("arguments", [["--help"], ["stats", str(SAMPLE_DATA)]])
def test_light_commands_load_nothing_heavy(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "discviz", *arguments]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert not [name for name in ("PySide6", "sklearn", "scipy", "networkx") if name in imports]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_the_window_points_to_render(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    done = subprocess.run([sys.executable, "-m", "discviz"], capture_output=True, text=True)
    assert done.returncode == 2
    assert "discviz render" in done.stderr


def test_parse_says_which_model_it_chose_unless_one_is_named(capsys, tmp_path):
    command = ("parse", SAMPLE_DATA, "-o", tmp_path / "p.json")
    assert "Settlers chat. The model is stac" in run(capsys, *command)[1]
    assert "The model is" not in run(capsys, *command, "--model", "molweni")[1]
    assert discviz.load(tmp_path / "p.json").record["model"] == "molweni"
