"""Rules and pins through the commands and the library."""

import json

import pytest

import discviz
from discviz.base.paths import SAMPLE_DATA
from discviz.decoding.rules import READS_ACTS
from tests.cli.test_parse import run

SAME = "speaker=same"


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def links(corpus):
    return [(d, link) for d in corpus.dialogues for link in discviz.distribute(d)]


def to_oneself(corpus):
    return sum(d.speakers[link.source] == d.speakers[link.target] for d, link in links(corpus))


@pytest.mark.parametrize(
    "options",
    [
        *(["--decoder", name] for name in ("ilp", "mst", "astar", "greedy", "local")),
        ["--preset", "paper"],
        ["--set", "right_frontier=plain"],
        ["--cdus", "--to", "stac-json"],
    ],
)
def test_parse_writes_no_forbidden_link(capsys, options):
    command = ["parse", SAMPLE_DATA, "-o", "out.json", "--replace", *options]
    assert run(capsys, *command)[0] == 0
    assert to_oneself(discviz.load("out.json"))
    assert run(capsys, *command, "--forbid", SAME, "--forbid", "label=QAP")[0] == 0
    predicted = discviz.load("out.json")
    assert not to_oneself(predicted)
    assert links(predicted)
    assert "Question-answer_pair" not in {link.label for _, link in links(predicted)}


def test_a_constraint_that_clashes_with_a_rule_gives_way_and_is_named():
    with pytest.warns(UserWarning, match="decoded without chain=on, which clashes with a rule"):
        found = discviz.parse(discviz.load(SAMPLE_DATA), preset="paper", rules=[f"forbid({SAME})"])
    assert "chain" in found.record["lifted"]


@pytest.mark.parametrize("command", ["parse", "render", "report", "tune"])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--forbid", "label=Coment"], "did you mean Comment"),
        (["--forbid", "source.act=Nonsense"], "dialogue act"),
        (["--forbid", "target=cdu"], "EDUs only"),
        (["--forbid", SAME, "--decoder", "last"], "last decoder cannot obey forbid(speaker=same)"),
        (["--rule", f"max_out({SAME})=1", "--decoder", "mst"], "mst decoder cannot obey"),
        (["--set", f"weigh({SAME})=1"], "give it with --rule"),
    ],
)
def test_a_rule_that_cannot_hold_is_refused(capsys, tmp_path, command, options, message):
    output = {"parse": "a.json", "render": "a.svg", "report": "a.html"}.get(command)
    code, _, error = run(
        capsys, command, SAMPLE_DATA, *(["-o", output] if output else []), *options
    )
    assert (code, message in error, list(tmp_path.iterdir())) == (2, True, [])


def test_the_report_has_the_rule_in_its_settings_constraints_and_curves(capsys, tmp_path):
    run(capsys, "report", SAMPLE_DATA, "-o", "a.html", "--rule", "weigh(distance>2)=-1")
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    for text in ("Weigh distance&gt;2<", "Weigh distance&gt;2: -1", "distance&gt;2: link scores"):
        assert text in page


def test_a_tuned_preset_keeps_its_rules(capsys):
    rules = ["--forbid", "label=Comment", "--rule", "weigh(distance>2)=-1.5"]
    run(capsys, "tune", SAMPLE_DATA, *rules, "--only", "threshold", "--save", "mine")
    _, output, _ = run(capsys, "parse", SAMPLE_DATA, "-o", "out.json", "--preset", "mine", "--json")
    kept = ["forbid(label=Comment)", "weigh(distance>2)=-1.5"]
    assert json.loads(output)["settings"]["rules"] == kept
    assert discviz.load("out.json").record["settings"]["rules"] == kept


def test_pins_hold_in_their_dialogue_and_the_score_says_so():
    gold = discviz.load(SAMPLE_DATA)
    first = gold.dialogues[0]
    pin = discviz.Pin(first.edus[0].id, first.edus[-1].id, "Result")
    plain, pinned = discviz.parse(gold), discviz.parse(gold, pins={first.id: [pin]})
    assert (0, len(first.edus) - 1, "Result") in discviz.distribute(pinned.dialogues[0])
    assert pinned.dialogues[1:] == plain.dialogues[1:]
    discviz.save(pinned, "out.json")
    note = "The predictions were made with 1 pin: links given by hand."
    assert note in discviz.evaluate(gold, "out.json").notes
    assert note not in discviz.evaluate(gold, plain).notes
    for pins, message in (({"x": [pin]}, "no dialogue's id"), ([pin], "by dialogue id")):
        with pytest.raises(discviz.DiscvizError, match=message):
            discviz.parse(gold, pins=pins)


def test_scores_under_a_rule_on_acts_say_that_it_reads_gold(capsys, corpora):
    gold = next(path for path in sorted((corpora / "stac-glozz").iterdir()) if path.is_dir())
    rule = ["--forbid", "source.act=Offer"]
    assert READS_ACTS in run(capsys, "parse", gold, "-o", "out.json", *rule)[2]
    assert READS_ACTS in run(capsys, "evaluate", gold, "out.json")[1]
    assert READS_ACTS in run(capsys, "report", gold, "-o", "a.html", "--quick", "--json", *rule)[1]


def test_decode_takes_rules():
    dialogue = discviz.load(SAMPLE_DATA).dialogues[0]
    found = discviz.decode(dialogue, rules=["forbid(distance>1)"]).links
    assert {abs(link.target - link.source) for link in found} == {1}
    assert found != discviz.decode(dialogue).links
