"""Which dialogues of a layer are its person's finished work."""

from dataclasses import replace

from discviz.discourse.corpus import Corpus
from discviz.discourse.layers import Layer
from tests.notation import STAC, dialogue

WHOLE, HALF, EMPTY = (dialogue("ABAB", links) for links in ("0>1 1>2 2>3", "0>1", ""))
MARKED = replace(HALF, reviewed=True)


def done(*dialogues):
    named = tuple(replace(each, id=str(number)) for number, each in enumerate(dialogues))
    layer = Layer("ann", Corpus(named, STAC))
    return [layer.done(each) for each in named]


def test_without_marks_a_dialogue_is_done_when_most_of_it_is_linked():
    grouped = dialogue("ABBB", "x=1,2,3 0>x")
    assert done(WHOLE, grouped, dialogue("A")) == [True] * 3
    assert done(HALF, EMPTY, WHOLE.as_predicted()) == [False] * 3


def test_a_person_who_marks_their_work_is_taken_at_their_word():
    assert done(MARKED, WHOLE, EMPTY) == [True, False, False]


def test_a_stray_mark_does_not_disown_the_other_dialogues():
    assert done(MARKED, WHOLE, WHOLE, HALF) == [True, True, True, False]


def test_nothing_is_done_in_a_layer_that_nobody_has_begun():
    assert done(EMPTY, dialogue("A")) == [False, False]
