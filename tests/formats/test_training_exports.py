"""Gold as DISRPT, Seq2Seq-DDP and Llamipa take it."""

import json
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import discviz
from discviz.base.errors import DiscvizError
from discviz.discourse.dialogue import Dialogue, Edu, Relation
from discviz.formats import format_of, load, losses, save
from discviz.formats.parsers.output import read_calls
from tests.formats.builders import content, corpus_of, put
from tests.formats.test_any_format import AWKWARD
from tests.formats.test_commands import run
from tests.notation import dialogue

SUFFIXES = {"disrpt": ".rels", "seq2seq": ".jsonl"}
TALK = corpus_of(dialogue("ABBC", "0>1:QAP 2>1:Q-Elab 0>2:Result"))


def said(corpus):
    return [(d.id, content(d)[0], sorted(content(d)[2])) for d in corpus.dialogues]


def lines_of(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


@st.composite
def dialogues(draw):
    words = st.lists(st.sampled_from([*AWKWARD, " ", "\t", "#", ".", "[edu0]"]), max_size=3)
    speakers = st.sampled_from(["al", "Bo Lee", ""])
    pairs = draw(st.lists(st.tuples(speakers, words.map("".join)), min_size=1, max_size=5))
    ends = st.integers(0, len(pairs) - 1).map(str)
    links = st.tuples(ends, ends, st.sampled_from(["Comment", "Q-Elab", "My-own"]))
    return Dialogue(
        f"d{len(pairs)}",
        tuple(Edu(str(n), *pair) for n, pair in enumerate(pairs)),
        relations=tuple(Relation(f"r{n}", *it) for n, it in enumerate(draw(st.lists(links)))),
    )


@pytest.mark.parametrize("format", SUFFIXES)
@given(some=st.lists(dialogues(), min_size=1, max_size=2, unique_by=lambda d: d.id))
def test_any_words_and_links_read_back_equal(tmp_path, format, some):
    path = Path(tempfile.mkdtemp(dir=tmp_path), f"out{SUFFIXES[format]}")
    save(corpus_of(*some), path, format)
    assert said(load(path)) == said(corpus_of(*some))


@pytest.mark.parametrize("format", SUFFIXES)
@pytest.mark.parametrize(
    "name", ["stac-json/lines_dev.json", "stac-disrpt", "annodis", "molweni/dev.json", "moddp"]
)
def test_real_corpora_read_back_equal(corpora, tmp_path, format, name):
    corpus, path = load(corpora / name), tmp_path / f"out{SUFFIXES[format]}"
    save(corpus, path, format)
    assert said(load(path)) == said(corpus)


def test_disrpt_has_the_earlier_unit_first_and_a_sentence_for_each_turn(tmp_path):
    save(TALK, tmp_path / "a.rels", "disrpt")
    header, _, backward, _ = (
        line.split("\t") for line in (tmp_path / "a.rels").read_text("utf-8").splitlines()
    )
    assert dict(zip(header, backward, strict=True)) == {
        **{"doc": "d", "unit1_toks": "3-4", "unit2_toks": "5-6"},
        **{
            "unit1_txt": "words 1",
            "unit2_txt": "words 2",
            "u1_raw": "words 1",
            "u2_raw": "words 2",
        },
        **{"s1_toks": "3-6", "s2_toks": "3-6"},
        **{"unit1_sent": "words 1 words 2", "unit2_sent": "words 1 words 2"},
        **{"dir": "1<2", "rel_type": "none", "orig_label": "q_elab", "label": "q_elab"},
    }
    sentence = (tmp_path / "a.conllu").read_text("utf-8").split("\n\n")[1].splitlines()
    assert sentence[:3] == ["# sent_id = d-2", "# speaker = B", "# text = words 1 words 2"]
    assert [line.split("\t")[-1] for line in sentence[3:]] == ["Seg=B-seg", "Seg=O"] * 2


@pytest.mark.parametrize("name", ["folder", "a.conllu", "eng.rst.mine.rels"])
def test_disrpt_reads_back_under_any_name_and_may_be_written_again(tmp_path, name):
    for _ in range(2):
        save(TALK, tmp_path / name, "disrpt")
    assert said(load(tmp_path / name)) == said(TALK)


def test_disrpt_replaces_no_file_that_was_not_named(tmp_path):
    treebank = put(tmp_path / "a.conllu", "my treebank")
    with pytest.raises(DiscvizError, match=r"a\.conllu.*--replace"):
        save(TALK, tmp_path / "a.rels", "disrpt")
    assert (list(tmp_path.iterdir()), treebank.read_text()) == ([treebank], "my treebank")


def test_a_token_that_is_edited_after_the_export_wins_over_the_exact_text(tmp_path):
    save(corpus_of(Dialogue("d", (Edu("0", "A", "two  blanks"),))), tmp_path / "a.rels", "disrpt")
    tokens = tmp_path / "a.conllu"
    put(tokens, tokens.read_text("utf-8").replace("\ttwo", "\tno"))
    assert load(tokens).dialogues[0].edus[0].text == "no blanks"


def test_seq2seq_is_written_in_its_natural_form(tmp_path):
    save(TALK, tmp_path / "a.json", "seq2seq")
    assert lines_of(tmp_path / "a.json") == [
        {
            "id": "d",
            "dialogue": "[edu0] A: words 0 [edu1] B: words 1 [edu2] B: words 2 [edu3] C: words 3",
            "structure": "[edu0] is root; [edu1] is Question_answer_pair of [edu0] Q_Elab of "
            "[edu2]; [edu2] is Result of [edu0]; [edu3] is",
        }
    ]


def test_seq2seq_reads_back_from_a_name_without_a_suffix(tmp_path):
    save(TALK, tmp_path / "out", "seq2seq")
    assert said(load(tmp_path / "out")) == said(TALK)


def test_seq2seq_refuses_what_it_would_misread(tmp_path):
    plain = dialogue("AB", "0>1")
    marker = replace(plain, edus=(Edu("0", "A", "see [edu1]"), plain.edus[1]))
    for odd, message in ((marker, "misread EDU 1"), (dialogue("AB", "0>1:a;b"), "label 'a;b'")):
        with pytest.raises(DiscvizError, match=message):
            save(corpus_of(odd), tmp_path / "a.json", "seq2seq")


def test_llamipa_gets_a_sample_for_each_turn_and_no_backward_link(tmp_path):
    save(TALK, tmp_path / "a.jsonl", "llamipa")
    turn = "1 <B> words 1\n2 <B> words 2"
    assert lines_of(tmp_path / "a.jsonl") == [
        {
            "PS": "QAP(0,1) RES(0,2)",
            "sample": f"Context: 0 <A> words 0\nStructure: \nNew Turn: {turn}",
        },
        {
            "PS": "",
            "sample": f"Context: 0 <A> words 0\n{turn}\nStructure: QAP(0,1) RES(0,2)\n"
            "New Turn: 3 <C> words 3",
        },
    ]
    assert "1 link running backward" in " ".join(losses(TALK, "llamipa"))


@pytest.mark.parametrize("speakers", ["AAB" * 12, "A" * 36, "ABC" + "A" * 20 + "B" * 13])
def test_llamipas_samples_fit_its_window_and_score_as_its_output_would(tmp_path, speakers):
    links = " ".join(f"{edu - 1}>{edu}" for edu in range(1, 36))
    gold = corpus_of(dialogue(speakers, f"{links} 0>30:Result"))
    save(gold, tmp_path / "a.jsonl", "llamipa")
    rows = lines_of(tmp_path / "a.jsonl")
    for row in rows:
        first, shown = int(row["sample"].split()[1]), row["sample"].count(" <")
        assert shown <= 15
        assert all(first <= link.source for link in read_calls(row["sample"] + " " + row["PS"])[0])
    log = "".join(f"{row['sample']}\n ### DS: {row['PS']}\n" for row in rows)
    counts = discviz.evaluate(gold, put(tmp_path / "log.txt", log)).labelled
    assert (counts.right, counts.predicted, counts.gold) == (35, 35, 36)


@pytest.mark.parametrize("format", [*SUFFIXES, "llamipa"])
def test_a_models_links_are_never_written_as_gold(capsys, tmp_path, format):
    first, second = dialogue("ABA", "0>1 1>2").relations
    mixed = replace(dialogue("ABA"), relations=(first, replace(second, by_model=True)))
    with pytest.raises(DiscvizError, match="confirm or discard those in d"):
        save(corpus_of(mixed), tmp_path / "out", format)
    result = run(capsys, "parse", "unread.json", "-o", tmp_path / "out", "--to", format)
    assert (result.status, "choose another format" in result.err) == (2, True)


def test_a_suffix_alone_still_means_flat_json():
    assert [format_of(Path(f"a{it}")) for it in (".json", ".jsonl", ".rels")] == [
        "json",
        "jsonl",
        "disrpt",
    ]
