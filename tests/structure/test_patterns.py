import operator
import pickle
import re
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from discviz.base.errors import DiscvizError
from discviz.discourse.dialogue import ACT, Dialogue, Edu
from discviz.discourse.labels import shipped_inventory
from discviz.structure.patterns import parse_pattern
from discviz.structure.patterns_syntax import FIELDS, PatternError

STAC = shipped_inventory()


def said(*texts):
    return Dialogue("d", tuple(Edu(str(i), "A", text) for i, text in enumerate(texts)))


def sources_with(pattern, *texts):
    held = parse_pattern(pattern).pairs(said(*texts), np.arange(len(texts)), 0)
    return [text for text, holds in zip(texts, held, strict=True) if holds]


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("  SPEAKER = Same\tlabel=Comment ", "label=Comment speaker=same"),
        ("label == Result , Comment,Result", "label=Comment,Result"),
        ("turn!=same turn=other", "turn=other"),
        ("distance >= 05 distance!=10,9", "distance!=9,10 distance>=5"),
        ("source.words='Thank   you',don't", 'source.words=don\'t,"thank you"'),
        ('target.regex="a{1,2}\\?$"', "target.regex=a{1,2}\\?$"),
        ("target.regex='say \"no\"'", 'target.regex="say ""no"""'),
        ("either!=CDU source!=edu", "source=cdu either!=cdu"),
    ],
)
def test_a_pattern_is_its_canonical_text(typed, text):
    pattern = parse_pattern(typed)
    assert pattern.text == text
    assert {pattern, parse_pattern(text), pickle.loads(pickle.dumps(pattern))} == {pattern}


@pytest.mark.parametrize(
    ("typed", "column", "term", "allowed"),
    [
        ("", 1, "", "label=Comment"),
        ("turn=same speaker=sam", 19, "speaker=sam", "same or other"),
        ("turn=same lable=Comment", 11, "lable=Comment", "starts with label, speaker"),
        ("label=Question answer pair", 16, "answer", "in quotes"),
        ("label>Comment", 6, "label>Comment", "= or !="),
        ("distance", 9, "distance", ">="),
        ("distance>-1", 10, "distance>-1", "whole number"),
        ("distance>1,2", 11, "distance>1,2", "one value"),
        ("label=Comment,", 15, "label=Comment,", "a label"),
        ("label=Comment,turn=same", 19, "label=Comment,turn=same", "blank between terms"),
        ('source.words="a b', 14, 'source.words="a b', "closing"),
        ("source.regex=(a", 14, "source.regex=(a", "missing )"),
        ("source.regex=.{900} target.regex=.{900}", 34, "target.regex=.{900}", "too large"),
        ("turn=same\0", 10, "", "printable"),
        pytest.param("turn=same " * 201, 2001, "", "at most 2,000", id="long"),
    ],
)
def test_a_bad_pattern_says_where_and_what_is_allowed(typed, column, term, allowed):
    with pytest.raises(PatternError) as caught:
        parse_pattern(typed)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.start + 1, error.term) == (column, term)
    assert str(error).startswith(f"pattern, column {column}")
    assert allowed in str(error)


@pytest.mark.parametrize("spelling", ["QAP", "question_answer_pair", '"Question answer pair"'])
def test_any_spelling_of_a_label_is_that_label(spelling):
    pattern = parse_pattern(f"label={spelling},comment")
    pattern.check(STAC)
    allowed = {name for name in STAC.names if pattern.allows(name, STAC)}
    assert allowed == {STAC["QAP"].name, "Comment"}
    assert not parse_pattern(f"label!={spelling}").allows("QAP", STAC)


def test_an_unknown_label_is_refused_with_near_ones_unless_the_corpus_uses_it():
    pattern = parse_pattern("turn=same label!=Coment")
    with pytest.raises(DiscvizError, match=r"column 11.*“Coment”; did you mean Comment"):
        pattern.check(STAC)
    pattern.check(STAC, ["coment"])


def test_an_unknown_act_is_refused():
    pattern, plain = parse_pattern("source.act=Ofer"), said("ore?")
    with pytest.raises(DiscvizError, match="has no dialogue acts"):
        pattern.check_acts([plain])
    offer = replace(plain, edus=(replace(plain.edus[0], context=((ACT, "Offer"),)),))
    with pytest.raises(DiscvizError, match="did you mean Offer"):
        pattern.check_acts([offer])


def test_words_are_whole_and_never_an_expression():
    assert sources_with("source.words=ore", "ORE?", "more", "ores") == ["ORE?"]
    assert sources_with("source.words=?,.*", "ore?", "ore", "a.*") == ["ore?", "a.*"]
    assert sources_with('source.words="thank you"', "Thank  you", "you thank") == ["Thank  you"]
    assert sources_with("source.words=été", "ÉTÉ", "société") == ["ÉTÉ"]
    assert sources_with("source.words=谢谢", "好的谢谢你", "好的") == ["好的谢谢你"]


def test_an_expression_that_would_backtrack_for_ever_gives_its_answer():
    assert sources_with("source.regex=^(a+)+$", "a" * 5000 + "!", "AAA", "\ud800") == ["AAA"]


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        ("source=cdu", {(1, 0), (1, 1)}),
        ("source=edu target=cdu", {(0, 1)}),
        ("either=cdu", {(1, 0), (0, 1), (1, 1)}),
        ("either!=cdu", {(0, 0)}),
    ],
)
def test_an_end_may_be_asked_to_be_a_cdu(text, ends):
    pattern = parse_pattern(text)
    assert {pair for pair in product((0, 1), repeat=2) if pattern.allows_ends(*pair)} == ends
    assert (pattern.reads_cdus, pattern.reads_labels, pattern.reads_acts) == (True, False, False)


SIGNS = ["=", "!=", "<", ">=", " ", ",", '"', "'", "(", "\\", "\n", "same", "cdu", "5", "İ", "a"]
PIECES = st.sampled_from(SIGNS) | st.text(st.characters(exclude_categories=()), max_size=3)
NEAR_TERMS = st.tuples(
    st.sampled_from([*FIELDS, ""]),
    st.sampled_from(["=", "!=", " = ", ""]),
    st.lists(PIECES, max_size=5).map("".join),
).map("".join)


@settings(max_examples=600, deadline=None)
@given(st.lists(NEAR_TERMS, max_size=2).map(" ".join))
def test_any_text_is_a_pattern_that_reads_back_or_a_one_line_error(text):
    try:
        pattern = parse_pattern(text)
        assert parse_pattern(pattern.text).terms == pattern.terms
        assert pattern.pairs(said("a", "b"), [0], [1]).shape == (1,)
        pattern.check(STAC)
    except PatternError as error:
        start, end, message = error.start, error.end, str(error)
    else:
        return
    assert 0 <= start <= end <= len(text)
    assert len(message.encode().splitlines()) == 1


WORDS, ACTS = ["ore", "more", "no", "not"], ["Offer", "Refusal"]
COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
VALUES = {
    "distance": ["0", "1", "2", "3"],
    "act": ACTS,
    "words": WORDS,
    "regex": ["^no", "ore$", "(no|ore).+ore"],
}


@st.composite
def terms(draw):
    name = draw(st.sampled_from([n for n, f in FIELDS.items() if f.kind not in ("label", "unit")]))
    field = FIELDS[name]
    sign = draw(st.sampled_from(field.operators))
    most = 1 if field.choices or field.kind == "regex" or sign in COMPARE else 2
    values = st.sampled_from(field.choices or VALUES[field.kind])
    return name, sign, draw(st.lists(values, min_size=1, max_size=most))


def naive(name, sign, values, edus, i, j):
    if sign in COMPARE:
        return COMPARE[sign](abs(i - j), int(values[0]))
    end, _, kind = name.rpartition(".")
    ends = [edus[k] for k in {"source": [i], "target": [j]}.get(end, [i, j])]
    between = {edu.speaker for edu in edus[min(i, j) : max(i, j) + 1]}
    holds = {
        "speaker": lambda v: (edus[i].speaker == edus[j].speaker) == (v == "same"),
        "turn": lambda v: (len(between) == 1) == (v == "same"),
        "direction": lambda v: (i < j) == (v == "forward"),
        "distance": lambda v: abs(i - j) == int(v),
        "act": lambda v: any(v in edu.context[0][1].split("/") for edu in ends),
        "words": lambda v: any(v in edu.text.split() for edu in ends),
        "regex": lambda v: any(re.search(v, edu.text) for edu in ends),
    }[kind]
    return any(map(holds, values)) == (sign == "=")


EDUS = st.builds(
    Edu,
    id=st.uuids().map(str),
    speaker=st.sampled_from("ABC"),
    text=st.lists(st.sampled_from(WORDS), max_size=3).map(" ".join),
    context=st.sampled_from(["", *ACTS, "Offer/Refusal"]).map(lambda act: ((ACT, act),)),
)


@settings(max_examples=300, deadline=None)
@given(st.lists(terms(), min_size=1, max_size=3), st.lists(EDUS, max_size=6))
def test_pairs_agree_with_a_naive_reading(asked, edus):
    pattern = parse_pattern(" ".join(f"{n}{sign}{','.join(v)}" for n, sign, v in asked))
    places = np.arange(len(edus))
    held = pattern.pairs(Dialogue("d", tuple(edus)), places[:, None], places)
    for i, j in product(places, repeat=2):
        assert i == j or held[i, j] == all(naive(*term, edus, i, j) for term in asked)
