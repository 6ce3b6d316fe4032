from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from discviz.discourse.dialogue import Dialogue, Edu, Token
from discviz.discourse.tokenizer import words_of
from discviz.scoring.edus import Players, read_edus
from discviz.scoring.pairs import BACKWARD_REACH, Between, read_pairs
from tests.notation import dialogue

SPEAKERS = st.lists(st.text("ABC", max_size=9), min_size=1, max_size=3)


def test_chinese_is_read_character_by_character_with_its_question_mark():
    asked = Dialogue("zh", (Edu("1", "A", "今天下雨吗？"),))
    edus = read_edus([asked])
    assert {"word 雨", "words 吗 ?"} <= set(edus.terms[0].values())
    assert edus.cue("has a question mark")[0]
    assert not read_edus([asked], unspaced=False).cue("has a question mark")[0]


def test_a_change_of_speaker_ends_a_sentence():
    lines = [("A", "well"), ("A", "I have ore"), ("B", "I do not."), ("B", "sorry")]
    edus = read_edus([Dialogue("d", tuple(Edu(str(k), *line) for k, line in enumerate(lines)))])
    assert edus.sentence.tolist() == [1, 1, 2, 3]


def test_treebank_spacing_gives_the_words_of_the_chat_log():
    assert words_of("I do n't , hahaha : 12 :-)") == words_of("i don’t, LOL: 3 :D")


@pytest.mark.parametrize(
    ("word", "player"),
    [("mar", 0), ("marigold", 0), ("bs42", 1), ("blue", 1), ("me", None), ("barn", None)],
)
def test_a_player_is_named_in_full_or_in_short(word, player):
    assert Players(["Marigold", "blue.sky42", "Melon"]).named(word) == player


@given(SPEAKERS, st.integers(1, 6))
def test_pairs_stay_in_reach_in_one_dialogue_and_keep_the_turn_constraint(speakers, reach):
    dialogues = list(map(dialogue, speakers))
    edus = read_edus(dialogues)
    pairs = read_pairs(edus, reach)
    found = zip(edus.dialogue[pairs.source], edus.position[pairs.source], pairs.target, strict=True)
    assert [(number, i, edus.position[j]) for number, i, j in found] == [
        (number, i, j)
        for number, d in enumerate(dialogues)
        for j in range(len(d.edus))
        for i in range(len(d.edus))
        if 0 <= j - i <= reach
        or (0 < i - j <= min(reach, BACKWARD_REACH) and d.turns[i] == d.turns[j])
    ]


@given(SPEAKERS)
def test_sums_between_a_pair_equal_a_plain_count(speakers):
    edus = read_edus(list(map(dialogue, speakers)))
    pairs, values = read_pairs(edus, 9), np.arange(len(edus)) + 1
    sums = np.column_stack(Between(edus, pairs.source, pairs.target)(values))
    for i, j, found in zip(pairs.source, pairs.target, sums.tolist(), strict=True):
        inside = range(min(i, j) + 1, max(i, j))
        own = [sum(k + 1 for k in inside if edus.speaker[k] == edus.speaker[e]) for e in (i, j)]
        assert found == [sum(k + 1 for k in inside), *own]


def test_syntax_and_embedding_are_read_only_by_a_model_trained_with_them():
    verb = Token("dormait", "dormir", "VERB", "Tense=Imp|VerbForm=Fin", "root", True)
    subject = Token("chats", "chat", "NOUN", "_", "nsubj", False)
    outer = Edu("a", "", "le chat dormait", spans=((0, 7), (30, 37)), tokens=(subject, verb))
    text = Dialogue("t", (outer, replace(outer, id="b", spans=((8, 29),), tokens=(verb,))))
    for syntax in (True, False):
        edus = read_edus([text], syntax)
        pairs = read_pairs(edus, 5)
        row = pairs.features[pairs.find(np.array([0]), np.array([1]))[0]]
        features = dict(zip(pairs.feature_names, row, strict=True))
        assert features["the target is embedded in the source"] == syntax
        assert features["same tense"] == syntax
        assert ("subject chat" in edus.terms[0].values()) == syntax
