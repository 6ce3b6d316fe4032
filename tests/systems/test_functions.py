"""A Python function as the scorer, in the commands and the library."""

import json
import re
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pytest

import discviz
from discviz.base.paths import SAMPLE_DATA
from discviz.discourse.dialogue import NOTE
from discviz.systems.functions.naming import code_in, functions_in
from discviz.systems.presets import save_preset
from discviz.systems.system import System
from tests import scoring_functions
from tests.cli.test_parse import run
from tests.scoring_functions import calls, has_ended
from tests.test_docs import ROOT

GAME = SAMPLE_DATA / "game1"
QAP = "Question-answer_pair"


@pytest.fixture
def file(tmp_path):
    return scoring_functions.write(tmp_path)


@pytest.fixture
def corpus():
    return discviz.load(GAME)


def chain(dialogue, labels=("QAP",)):
    attach = 0.9 * np.eye(len(dialogue.edus), k=1)
    return {"attach": attach, "labels": dict.fromkeys(labels, attach)}


def chained(dialogue):
    return [(i, i + 1, QAP) for i in range(len(dialogue.edus) - 1)]


def test_parse_decodes_the_function_and_its_prints_stay_out_of_the_json(capfd, file, corpus):
    output = file.parent / "p.json"
    status, out, err = run(capfd, "parse", GAME, "--model", f"{file}:chain", "-o", output, "--json")
    assert (status, json.loads(out)["model"]) == (0, "mine.py:chain")
    assert "scoring" in err
    written = discviz.load(output)
    assert written.record["model"] == "mine.py:chain"
    for dialogue in written.dialogues:
        assert sorted(discviz.distribute(dialogue)) == chained(dialogue)
    assert calls(file) == ["loaded", *(dialogue.id for dialogue in corpus.dialogues)]


@pytest.mark.parametrize(
    "command", ["render -o f.svg", "report --quick -o r.html", "tune --only threshold"]
)
def test_the_other_commands_score_each_dialogue_once(capfd, file, monkeypatch, command):
    monkeypatch.chdir(file.parent)
    assert run(capfd, *command.split(), SAMPLE_DATA, "--model", "mine.py:chain")[0] == 0
    assert len(calls(file)) == len(set(calls(file))) > 1


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("raises", r"raised ValueError: two lines \(mine.py, line 18\)"),
        ("exits", r"called sys.exit\(3\) \(mine.py, line 21\)"),
        ("crashes", r"crashed Python \(exit status 7\)"),
        ("small", r'returned a wrong answer: scores "attach" must be \d+ by \d+.*'),
        ("nan", r'returned a wrong answer: scores "attach"\[0\]\[1\] is NaN.*'),
        ("nothing", r"returned a wrong answer: expected .*, not None"),
        ("absent", r"was not found: the file has log, chain, .*"),
    ],
)
def test_a_failure_is_one_line_that_names_the_dialogue(file, corpus, name, words):
    with pytest.raises(discviz.DiscvizError) as error:
        discviz.parse(corpus, model=f"{file}:{name}")
    assert re.fullmatch(f"mine.py:{name}, on {corpus.dialogues[0].id}, {words}", str(error.value))


def test_a_file_that_cannot_be_loaded_says_where(file, corpus):
    file.write_text("\nimport no_such_module")
    with pytest.raises(discviz.DiscvizError, match=r"no_such_module' \(mine.py, line 2\)"):
        discviz.parse(corpus, model=f"{file}:chain")


def test_a_function_that_hangs_meets_the_time_limit(file, corpus, monkeypatch):
    monkeypatch.setenv("DISCVIZ_FUNCTION_SECONDS", "0.5")
    with pytest.raises(discviz.DiscvizError, match=r"no answer in 0\.5 s; DISCVIZ_FUNCTION"):
        discviz.parse(corpus, model=f"{file}:hangs")


@pytest.mark.skipif(sys.platform == "win32", reason="probes a process with a signal")
def test_the_function_ends_when_discviz_is_killed(file):
    command = "parse", GAME, "--model", f"{file}:hangs", "-o", file.parent / "p.json"
    pipes = {"stderr": subprocess.PIPE, "cwd": ROOT}
    with subprocess.Popen([sys.executable, "-m", "discviz", *command], **pipes) as parent:
        while len(calls(file)) < 2 and parent.poll() is None:
            time.sleep(0.05)
        parent.kill()
        # The function's process shares this pipe, which closes only when both have ended.
        assert parent.communicate(timeout=20)[1] == b""


@pytest.mark.skipif(sys.platform == "win32", reason="probes a process with a signal")
def test_the_library_leaves_no_process_and_keeps_no_scores(file, corpus):
    dialogue = corpus.dialogues[0]
    assert discviz.score(dialogue, model=f"{file}:chain").labels == (QAP,)
    assert has_ended(file)
    (file.parent / "neighbour.py").write_text('LABEL = "Ack"')
    assert discviz.score(dialogue, model=f"{file}:chain").labels == ("Acknowledgement",)


def test_a_function_sees_no_annotation_and_wins_over_carried_scores(corpus):
    first = corpus.dialogues[0]
    edus = tuple(replace(edu, features=((NOTE, "x"),), extra='{"head": 1}') for edu in first.edus)
    pins = (discviz.Pin(edus[0].id, edus[2].id),)
    first = replace(first, edus=edus, pins=pins, extra='{"gold": 1}', scores=discviz.score(first))
    seen = []
    parsed = discviz.parse(
        replace(corpus, dialogues=(first,)), model=lambda d: seen.append(d) or chain(d)
    )
    assert sorted(discviz.distribute(parsed.dialogues[0])) == chained(first)
    assert discviz.score(first, model=chain).labels == (QAP,)
    (given,) = seen
    assert not any([given.relations, given.cdus, given.pins, given.scores, given.extra])
    assert [(e.text, e.features, e.extra) for e in given.edus] == [(e.text, (), "") for e in edus]


def test_decode_takes_every_form_of_scores(corpus):
    dialogue = corpus.dialogues[0]
    scores, size = chain(dialogue), len(dialogue.edus)
    logits = np.where(scores["attach"] > 0, 3.0, -np.inf)
    forms = [
        scores,
        {"scores": scores},
        {"attach": scores["attach"].tolist(), "labels": {"qap": scores["attach"].tolist()}},
        scores | {"attach": logits, "score_scale": "logit", "root_scores": np.full(size, -3.0)},
        [{"x": i, "y": i + 1, "attach": 0.9, "labels": {"QAP": 1}} for i in np.arange(size - 1)],
    ]
    for form in forms:
        assert sorted(discviz.decode(dialogue, form).links) == chained(dialogue)
    assert len(discviz.decode(dialogue, scores["attach"]).links) == size - 1
    for wrong, words in (({"label": {}}, "'label' is unknown"), ({"labels": logits}, "a dict")):
        with pytest.raises(discviz.DiscvizError, match=words):
            discviz.decode(dialogue, scores | wrong)


def test_a_few_unknown_labels_are_noted_and_many_are_refused(corpus):
    with pytest.warns(UserWarning, match="1 label that game1 lacks, counted as wrong: Odd"):
        discviz.parse(corpus, model=lambda d: chain(d, (*corpus.inventory.names, "Odd")))
    with pytest.raises(discviz.DiscvizError, match="does not know the labels Odd"):
        discviz.parse(corpus, model=lambda d: chain(d, ["Odd"]))


def test_a_preset_that_names_code_is_refused_until_the_code_is_named(capfd, file, corpus):
    save_preset("mine", System.shipped().with_model(f"{file}:chain"))
    command = "parse", GAME, "--preset", "mine", "-o", file.parent / "p.json"
    status, _, err = run(capfd, *command)
    assert (status, f"--model {file}:chain" in err) == (2, True)
    with pytest.raises(discviz.DiscvizError, match="never run unasked"):
        discviz.decode(corpus.dialogues[0], preset="mine")
    assert calls(file) == []
    assert run(capfd, *command, "--model", f"{file}:chain")[0] == 0


def test_stored_data_cannot_give_permission(file):
    data = System.shipped().with_model(f"{file}:chain").as_data() | {"function": True}
    with pytest.raises(discviz.DiscvizError, match="permission"):
        System.from_data(data).scorer({})


def test_a_drive_letter_is_part_of_the_file_and_listing_runs_nothing(file):
    code = code_in(r"C:\work\mine.py:chain")
    assert (str(code.file).endswith(r"C:\work\mine.py"), code.function) == (True, "chain")
    assert code_in(r"C:\work\mine.dvmodel") is None
    assert (functions_in(file)[:2], calls(file)) == (["log", "chain"], [])
    with pytest.raises(discviz.DiscvizError, match="FUNCTION; it has log, chain"):
        System.shipped().with_model(str(file))


def awkward_links(dialogue):
    """They run backward, form a cycle, share a pair and leave most EDUs without a parent."""
    why = {"confidence": np.float32(0.25), "rationale": "a <b> guess"}
    return [(3, 0, "Result"), [0, 3, "Comment"], {"source": 0, "target": 3, "label": "QAP", **why}]


def test_links_in_place_of_scores_are_the_prediction_and_keep_their_reasons(corpus, tmp_path):
    with pytest.warns(UserWarning, match="returns links"):
        predicted = discviz.parse(corpus, model=awkward_links)
    for dialogue in predicted:
        assert list(discviz.distribute(dialogue)) == [
            (3, 0, "Result"),
            (0, 3, "Comment"),
            (0, 3, QAP),
        ]
    with pytest.warns(UserWarning, match="Left out"):
        discviz.save(predicted, tmp_path / "a.json")
    assert json.loads((tmp_path / "a.json").read_bytes())[0]["relations"][2] == {
        **{"x": 0, "y": 3, "type": QAP},
        **{"confidence": 0.25, "rationale": "a <b> guess"},
    }


@pytest.mark.filterwarnings("ignore:.*(returns links|Left out)")
def test_a_confidence_that_is_no_number_leaves_the_export_valid_json(corpus, tmp_path):
    link = {"source": 0, "target": 1, "label": QAP, "confidence": np.nan, "rationale": "why"}
    discviz.save(discviz.parse(corpus, model=lambda _: [link]), tmp_path / "a.json")
    (written,) = json.loads((tmp_path / "a.json").read_bytes())[0]["relations"]
    assert written == {"x": 0, "y": 1, "type": QAP, "rationale": "why"}


def test_a_rule_or_a_pin_still_changes_stated_links(corpus):
    first, links = corpus[0], [(0, 2, QAP), (3, 1, "Result")]
    assert discviz.decode(first, links, rules=["forbid(label=QAP)"]).links == ((3, 1, "Result"),)
    pin = discviz.Pin(first.edus[3].id, first.edus[1].id, forbid=True)
    assert discviz.decode(first, links, pins=[pin]).links == ((0, 2, QAP),)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [([(0, 99, "QAP")], "numbered 0 to"), ([{"source": 0}], '"y" is missing'), ("QAP", "not str")],
)
def test_wrong_links_are_refused(corpus, answer, cause):
    with pytest.raises(discviz.DiscvizError, match=cause):
        discviz.parse(corpus, model=lambda dialogue: answer)


OWN_CLASSES = """
import enum
import numpy as np
from discviz.discourse.scores import ScoreTable

class Label(str, enum.Enum):
    QAP = "QAP"

class Table(ScoreTable):
    pass

def enums(dialogue):
    attach = 0.9 * np.eye(len(dialogue.edus), k=1)
    return {"attach": attach, "labels": {Label.QAP: attach}}

def table(dialogue):
    return Table.certain(len(dialogue.edus), [])
"""


def test_labels_may_be_an_enum_of_the_functions_own_file(file, corpus):
    file.write_text(OWN_CLASSES)
    assert discviz.score(corpus[0], model=f"{file}:enums").labels == (QAP,)


def test_an_answer_that_cannot_cross_between_processes_is_a_failure(file, corpus):
    file.write_text(OWN_CLASSES)
    with pytest.raises(discviz.DiscvizError, match="a wrong answer: No module named 'mine'"):
        discviz.score(corpus[0], model=f"{file}:table")
