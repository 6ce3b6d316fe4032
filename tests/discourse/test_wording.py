"""Corrections of one line, as two layers that cut it differently see them."""

from hypothesis import given
from hypothesis import strategies as st

from discviz.discourse.line_versions import merged_line, on_line_versions, retyped
from discviz.discourse.lines import END, START, Line, Piece, Voice, text_of

words = st.lists(st.sampled_from(["ok", "no", "wood", "I", "need", "one"]), min_size=1)
texts = words.map(" ".join)


def line_of(text):
    return Line(1, "t", text, ((START, Voice("A")),))


def cut(line, offset):
    return Piece(line, START, line.boundary(offset)), Piece(line, line.boundary(offset), END)


def corrected(line, text):
    return retyped((Piece(line),), text)[1].get(1, line)


@given(texts, texts, st.lists(texts, max_size=4))
def test_retyping_an_edu_gives_its_new_words_and_leaves_its_neighbour_alone(left, right, later):
    first, second = cut(line_of(f"{left} {right}"), len(left) + 1)
    for text in later:
        (second,), versions = retyped((second,), text)
        (first,) = on_line_versions([first], versions)
        assert (first.words, second.words, first.line.words) == (left, text, f"{left} {text}")


@given(texts, texts, st.lists(texts, max_size=4))
def test_another_layers_edus_still_share_out_the_words_with_none_cut_in_two(left, right, later):
    line = line_of(f"{left} {right}")
    theirs = cut(line, len(left) + 1)
    for text in later:
        line = corrected(line, text)
        pieces = on_line_versions(theirs, {1: line})
        assert [word for piece in pieces for word in piece.words.split()] == text.split()


@given(texts, texts, texts, texts)
def test_two_corrections_far_apart_are_both_kept_in_either_order(head, tail, new_head, new_tail):
    base = line_of(f"{head} | | {tail}")
    ours, theirs = (
        corrected(base, f"{new_head} | | {tail}"),
        corrected(base, f"{head} | | {new_tail}"),
    )
    if "| |" in ours.words and all(
        set(base.keys[len(head) : len(head) + 5]) <= set(it.keys) for it in (ours, theirs)
    ):
        for sides in ((ours, theirs), (theirs, ours)):
            line, clashed = merged_line(base, *sides)
            assert (text_of([Piece(line)]), clashed) == (f"{new_head} | | {new_tail}", False)


def test_two_corrections_of_one_word_clash_and_ours_stays():
    base = line_of("I need wod")
    line, clashed = merged_line(
        base, corrected(base, "I need wood"), corrected(base, "I need wool")
    )
    assert (line.words, clashed) == ("I need wood", True)
