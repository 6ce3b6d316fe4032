"""Parsers' files in the shapes that they write, set against gold."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import discviz
from discviz import DiscvizError
from discviz.analysis.breakdowns import TABLES
from discviz.analysis.matching import Counts
from discviz.decoding.settings import unconstrained
from tests.cli.test_parse import run
from tests.formats import parser_files as write
from tests.formats.parser_files import GOLD, INVENTORY, NUMBERS, PARSERS

SHAPES = ("root-minus-one.json", "links-only.json", "triples.json", "llamipa.txt")
SHAPES += ("seq2seq.jsonl", "seq2seq-steps.jsonl", "source-target.jsonl", "calls.jsonl")
SHAPES += ("triples-from-one.json",)
FIGURES = dict.fromkeys(SHAPES, (0.714, 0.571)) | {"invented-edu.json": (0.667, 0.533)}
BY_NUMBER = {name: number for number, name in enumerate(INVENTORY.names)}


def figures(evaluation):
    return round(evaluation.link.f1, 3), round(evaluation.labelled.f1, 3)


def said(evaluation):
    return " ".join(evaluation.notes)


def case(name):
    return (PARSERS / name).read_text("utf-8")


def chains(ids, sizes):
    """Dialogues in which each EDU comments on the one before."""
    return [
        {
            "id": id_,
            "edus": [{"speaker": "ab"[n % 2], "text": f"talk {at} part {n}"} for n in range(size)],
            "relations": [{"x": n, "y": n + 1, "type": "Comment"} for n in range(size - 1)],
        }
        for at, (id_, size) in enumerate(zip(ids, sizes, strict=True))
    ]


@pytest.mark.parametrize("name", FIGURES)
def test_every_shape_has_its_figures_in_every_command(capsys, tmp_path, name):
    path, labels = PARSERS / name, ("--labels", NUMBERS)
    assert figures(discviz.evaluate(str(GOLD), path, labels=NUMBERS)) == FIGURES[name]
    data = json.loads(run(capsys, "evaluate", GOLD, path, *labels, "--json")[1])
    assert (round(data["link"]["f1"], 3), round(data["labelled"]["f1"], 3)) == FIGURES[name]
    options = "--predictions", path, *labels, "-o"
    assert run(capsys, "report", GOLD, *options, tmp_path / "r.html")[0] == 0
    page = (tmp_path / "r.html").read_text("utf-8")
    assert all(f"<td>{f1}</td>" in page for f1 in FIGURES[name])
    assert (
        run(capsys, "render", GOLD, *options, tmp_path / "f.dot", "--dialogue", "harbour")[0] == 0
    )
    assert "Elab" in (tmp_path / "f.dot").read_text("utf-8")


@pytest.mark.parametrize("name", SHAPES[1:])
def test_a_shape_that_needs_gold_does_not_open_alone_and_says_what_to_do(name):
    with pytest.raises(DiscvizError, match=r"read beside its gold corpus.*discviz evaluate"):
        discviz.load(PARSERS / name)


def test_the_corpus_of_seq2seq_opens_as_gold():
    corpus = discviz.load(PARSERS / "seq2seq-gold.jsonl")
    texts = [[(e.speaker, e.text) for e in d.edus] for d in corpus.dialogues]
    assert texts == [[(e.speaker, e.text) for e in d.edus] for d in discviz.load(GOLD).dialogues]
    assert figures(discviz.evaluate(corpus, GOLD)) == (1, 1)
    assert figures(discviz.evaluate(corpus, PARSERS / "seq2seq.jsonl")) == (0.714, 0.571)


def test_an_edu_without_a_parent_is_no_fault_in_the_corpus_of_seq2seq():
    (dialogue,) = discviz.load(PARSERS / "seq2seq-no-parent.jsonl").dialogues
    assert len(dialogue.edus) == 4
    assert [link[:2] for link in discviz.distribute(dialogue)] == [(0, 1), (2, 3)]


@pytest.mark.parametrize("form", ["natural", "augmented", "focus", "natural2"])
def test_every_form_of_the_corpus_of_seq2seq_opens(file, form):
    gold = chains(["game_1", "game_2"], (5, 3))
    gold[0]["relations"][1:] = [{"x": 3, "y": 2, "type": "Result"}]
    gold[1]["relations"].append({"x": 0, "y": 2, "type": "Result"})
    corpus = discviz.load(file(write.seq2seq_corpus(gold, form)))
    discviz.save(corpus, path := file("", "flat.json"))
    assert json.loads(path.read_bytes()) == gold


def test_a_damaged_corpus_of_seq2seq_does_not_open_without_its_links(file):
    with pytest.raises(DiscvizError, match=r"does not start with \[edu0\]"):
        discviz.load(file(case("seq2seq-no-parent.jsonl").replace('"[edu0] p1', '"<b>[edu0] p1')))


def test_a_corpus_of_steps_that_lacks_one_is_refused(file):
    first, _, *rest = write.seq2seq_corpus(chains("a", [4]), "focus").splitlines(keepends=True)
    with pytest.raises(DiscvizError, match="'a' lacks the line of some EDU"):
        discviz.load(file("".join([first, *rest])))


@pytest.mark.parametrize("writer", [write.seq2seq, write.seq2seq_steps, write.seq2seq_augmented])
def test_generated_text_that_names_no_parent_makes_a_root(file, writer):
    gold = chains(["game_1"], [4])
    del gold[0]["relations"][1]
    path = file(writer(gold))
    evaluation = discviz.evaluate(file(write.flat(gold), "g.json"), path, counting="rooted")
    assert (evaluation.labelled, evaluation.notes) == (Counts(4, 4, 4), ())


def test_numbered_labels_are_refused_without_a_map():
    with pytest.raises(DiscvizError, match="--labels"):
        discviz.evaluate(GOLD, PARSERS / "triples.json")


def test_an_invented_link_is_spurious_in_every_table_and_under_any_settings():
    evaluation = discviz.evaluate(GOLD, PARSERS / "invented-edu.json")
    assert "1 link to an EDU that does not exist, counted as spurious: harbour" in said(evaluation)
    tables = {title: make(evaluation.run) for title, make in TABLES.items()}
    assert {t.cell("All", "Predicted").value for t in tables.values() if "Gold" in t.header} == {8}
    for title in ("Kinds of error", "By link length"):
        assert tables[title].cell("Invented EDU", "Spurious").value == 1
    again = evaluation.run.decoded_with(unconstrained().with_values({"max_out": 5}))
    assert sum(hit.mark.invented for hit in again.hits) == 1


def test_gold_may_not_name_an_invented_edu():
    with pytest.raises(DiscvizError, match="numbered 0 to 4"):
        discviz.load(PARSERS / "invented-edu.json")


def test_several_parents_follow_each_other(file):
    text = case("seq2seq.jsonl").replace("of [edu2];", "of [edu2] Question_answer_pair of [edu0];")
    assert discviz.evaluate(GOLD, file(text)).link == Counts(6, 8, 7)


@pytest.mark.parametrize(
    ("name", "end"),
    [
        ("seq2seq.jsonl", "[edu3] is Question_answer_pair of [e"),
        ("seq2seq-steps.jsonl", '"Question_ans'),
        ("llamipa.txt", "QAP(2,"),
        ("llamipa.txt", "3 <p3> one l"),
    ],
)
def test_a_file_that_is_cut_short_is_scored_as_far_as_it_goes(file, name, end):
    text = case(name)
    path = file(text[: text.rindex(end) + len(end)], name)
    evaluation = discviz.evaluate(GOLD, path)
    assert evaluation.link == Counts(4, 6, 7)
    assert "1 EDU with no readable answer" in said(evaluation)
    assert "F1 would be 0.571 / 0.429" in said(evaluation)
    assert discviz.evaluate(GOLD, path, counting="rooted").link == Counts(6, 8, 9)


def test_nonsense_is_refused_and_if_scored_all_the_same_earns_no_root(file):
    rows = [{"id": id_, "gen_output": "as a model I cannot"} for id_ in ("harbour", "pasture")]
    path = file(write.lines(rows))
    with pytest.raises(DiscvizError, match=r"2 of 2 dialogues.*'as a model.*--read-as written"):
        discviz.evaluate(GOLD, path)
    evaluation = discviz.evaluate(GOLD, path, counting="rooted", read_as="written")
    assert evaluation.link == Counts(0, 0, 9)
    assert "2 pieces of generated text could not be read, such as 'as a model" in said(evaluation)


def test_a_made_up_label_in_generated_text_is_wrong_and_not_refused(file):
    text = case("llamipa.txt").replace("DS: ACK", "DS: THANKS")
    evaluation = discviz.evaluate(GOLD, file(text, "log.txt"))
    assert (evaluation.link.right, evaluation.labelled.right) == (5, 3)
    assert "THANKS" in said(evaluation)


def test_llamipa_goes_on_after_a_turn_without_links_and_past_its_context(file):
    gold = chains("ab", (30, 4))
    predicted = [gold[0] | {"relations": gold[0]["relations"][1:]}, gold[1]]
    path = file(write.llamipa(predicted[::-1]), "log.txt")
    assert discviz.evaluate(file(write.flat(gold), "g.json"), path).link == Counts(31, 31, 32)


def test_a_log_that_numbers_millions_of_edus_is_refused(file):
    steps = (
        f"Context: 0 <a> x{n}\nStructure:\nNew Turn: 4999 <a> y\n### DS:\n" for n in range(500)
    )
    with pytest.raises(DiscvizError, match="EDUs; the limit is"):
        discviz.evaluate(GOLD, file("".join(steps)))


def test_scores_without_edus_are_decoded(file):
    path = file(write.scores(json.loads(case("links-only.json"))))
    evaluation = discviz.evaluate(GOLD, path)
    assert figures(evaluation) == (0.714, 0.571)
    assert "were decoded" in said(evaluation)


def test_ids_pair_in_any_order_and_a_strange_one_is_named(file):
    harbour, pasture = json.loads(case("links-only.json"))
    evaluation = discviz.evaluate(GOLD, file(json.dumps([pasture, harbour | {"id": "x"}, harbour])))
    assert figures(evaluation) == (0.714, 0.571)
    assert "1 dialogue with an id that gold lacks, not scored: x" in said(evaluation)


def test_a_game_with_a_dialogue_too_few_is_missed_and_not_shifted(file):
    gold = chains("aaabb", (3, 4, 5, 6, 7))
    path = file(write.links_only(gold[1:]))
    evaluation = discviz.evaluate(file(write.flat(gold), "g.json"), path)
    assert evaluation.link == Counts(11, 11, 20)
    assert "count as missed: a (2 for 3)" in said(evaluation)


@pytest.mark.parametrize("writer", [write.seq2seq, write.seq2seq_steps])
def test_a_game_is_scored_up_to_where_the_file_is_cut(file, writer):
    gold = chains("aabbb", (3, 4, 5, 6, 7))
    path = file(writer(gold[:4]) + '{"id": "b')
    assert discviz.evaluate(file(write.flat(gold), "g.json"), path).link == Counts(14, 14, 20)


@pytest.mark.parametrize("name", SHAPES)
@pytest.mark.parametrize("end", ["\r", "\r\n"])
def test_line_ends_change_nothing(tmp_path, name, end):
    (tmp_path / name).write_text(case(name), "utf-8-sig", newline=end)
    assert figures(discviz.evaluate(GOLD, tmp_path / name, labels=NUMBERS)) == FIGURES[name]


def test_a_corpus_may_keep_generated_text_beside_its_edus(file):
    dialogues = [each | {"gen_output": "root"} for each in chains("ab", (2, 3))]
    assert len(discviz.load(file(write.flat(dialogues))).dialogues) == 2


@pytest.mark.parametrize("writer", [write.triples, write.links_only, write.seq2seq])
def test_an_order_that_the_lengths_contradict_is_refused(file, writer):
    gold = chains("aaaa", (3, 4, 5, 6))
    with pytest.raises(DiscvizError, match="is not in the order of g"):
        discviz.evaluate(file(write.flat(gold), "g.json"), file(writer(gold[::-1])))


def test_order_needs_equal_counts_and_a_whole_gold(file):
    gold = chains("abc", (3, 4, 5))
    path = file(write.triples(gold[:2]))
    with pytest.raises(DiscvizError, match="it has 2 dialogues and g has 3"):
        discviz.evaluate(file(write.flat(gold), "g.json"), path)
    gold[0]["edus"] = None
    with pytest.warns(), pytest.raises(DiscvizError, match="only partly read"):
        discviz.evaluate(file(write.flat(gold), "g.json"), path, skip_bad=True)


@pytest.mark.parametrize("written", [slice(None), slice(1, None)])
def test_a_file_in_order_may_cover_the_corpus_or_only_the_split(capsys, file, written):
    gold = chains("abc", (3, 4, 5))
    options = ["--predictions", file(write.triples(gold[written])), "--quick"]
    options += ["--labels", file(json.dumps(BY_NUMBER), "l.json"), "--split", file("b,c", "s.txt")]
    page = file("", "r.html")
    assert run(capsys, "report", file(write.flat(gold), "g.json"), *options, "-o", page)[0] == 0
    assert "<td>1.000</td><td>7</td><td>7</td><td>7</td>" in page.read_text("utf-8")


def test_a_faulty_dialogue_is_refused_or_with_skip_bad_missed(file):
    path = file(case("links-only.json").replace('"x": 0', '"x": "first"', 1))
    with pytest.raises(DiscvizError, match=r'harbour: relation 0: "x".*--skip-bad'):
        discviz.evaluate(GOLD, path)
    assert discviz.evaluate(GOLD, path, skip_bad=True).link == Counts(2, 3, 7)


@pytest.mark.parametrize("counting", ["links", "rooted"])
def test_all_of_stac_scores_the_same_in_every_shape(corpora, file, counting):
    gold = discviz.load(corpora / "stac-json" / "train_data.json")
    discviz.save(discviz.parse(gold, decoder="last"), path := file(""), replace=True)
    predicted, counts = json.loads(path.read_bytes()), set()
    for writer in write.WRITERS:
        path = file(writer(predicted))
        evaluation = discviz.evaluate(gold, path, counting=counting, labels=BY_NUMBER)
        counts.add((evaluation.link, evaluation.labelled))
    assert len(counts) == 1


def only_clear_errors(path):
    with suppress(DiscvizError):
        evaluation = discviz.evaluate(GOLD, path, counting="rooted", labels=NUMBERS, skip_bad=True)
        assert evaluation.link.gold == 9
        empty = {title for title, make in TABLES.items() if not make(evaluation.run).rows}
        assert empty <= {"Confused labels"}
    with suppress(DiscvizError):
        discviz.load(path)


PIECES = st.text(max_size=4) | st.sampled_from(
    [
        *'[]{}(),;:"\n_-',
        "[edu",
        "9" * 12,
        "-1",
        "null",
        " of ",
        " is ",
        "### DS:",
        "\nContext: 0 <",
        "\\ud83c",
        "NaN",
        "1e999",
        "[]",
        "true",
    ]
)


@settings(max_examples=400)
@given(
    st.sampled_from(sorted(path.name for path in PARSERS.iterdir())),
    st.lists(st.tuples(st.integers(0, 1300), st.integers(0, 40), PIECES), min_size=1, max_size=3),
)
def test_a_damaged_file_gives_a_score_or_a_clear_error(file, name, changes):
    text = case(name)
    for place, size, piece in changes:
        start = place % (len(text) + 1)
        text = text[:start] + piece + text[start + size :]
    only_clear_errors(file(text, name))


KEYS = ("id", "relations", "scores", "x", "y", "type", "attach", "labels", "gen_output", "discviz")
VALUES = st.recursive(
    st.none() | st.integers(-2, 6) | st.floats() | st.sampled_from(["harbour", "pasture_01", ""]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=10,
)


@settings(max_examples=300)
@given(VALUES, st.sampled_from(KEYS), VALUES)
def test_any_json_gives_a_score_or_a_clear_error(file, first, key, value):
    only_clear_errors(file(json.dumps([first, {"id": "harbour", "relations": [], key: value}])))


def building(moves):
    """Moves in a row, which no alignment of characters can tell apart once they are reworded."""
    lines = [("Builder", "Mission has started."), ("Architect", "a red row, please")]
    lines += [*(("Builder", move) for move in moves), ("Architect", "lovely")]
    (dialogue,) = chains("a", [len(lines)])
    return [dialogue | {"edus": [{"speaker": who, "text": text} for who, text in lines]}]


@pytest.mark.parametrize("writer", [write.llamipa, write.flat])
def test_moves_that_are_spelled_out_are_the_same_edus(file, writer):
    gold = building(["1rk1u 1rk2u", "0rk2u"])
    spelled = building(["place red 2 1 -1, place red 2 2 -1", "pick 2 2 -1"])
    evaluation = discviz.evaluate(file(write.flat(gold), "g.json"), file(writer(spelled)))
    assert (evaluation.labelled, evaluation.notes) == (Counts(4, 4, 4), ())


@pytest.mark.parametrize("command", ["report -o r.html", "render -o f.dot", "find distance=1"])
def test_a_second_file_of_predictions_is_refused(capsys, monkeypatch, tmp_path, command):
    monkeypatch.chdir(tmp_path)
    name, *rest = command.split()
    files = "--predictions", PARSERS / "seq2seq.jsonl", f"--predictions={PARSERS / 'llamipa.txt'}"
    status, _, error = run(capsys, name, GOLD, *rest, *files)
    assert (status, list(tmp_path.iterdir())) == (2, [])
    assert "discviz compare" in error


def test_a_report_is_titled_by_its_file_or_model(capsys, file):
    scores, page = file(write.scores(json.loads(case("links-only.json")))), file("", "r.html")
    for options, name in ((["--predictions", scores], "parser"), (["--model", "stac"], "stac")):
        assert run(capsys, "report", GOLD, *options, "--quick", "-o", page)[0] == 0
        assert f"<title>Error analysis of {name} on gold</title>" in page.read_text("utf-8")
