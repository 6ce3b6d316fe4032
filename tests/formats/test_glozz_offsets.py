from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from discviz.base.errors import DiscvizError
from discviz.discourse.edits.segments import split_edu
from discviz.formats import load, save
from discviz.formats.glozz import markup
from discviz.formats.glozz.text import Offsets
from tests.formats.builders import put, unit
from tests.formats.educe_rules import spans

CASES = Path(__file__).parents[1] / "cases/glozz"
SAID = ["a six again 🎲🎲🎲", "who has ore?", "not me"]


def texts(corpus):
    return [edu.text for dialogue in corpus.dialogues for edu in dialogue.edus]


def as_java_reads(path):
    text = path.with_suffix(".ac").read_bytes().decode().encode("utf-16-le")
    segments = sorted(spans(etree.parse(path), "Segment"))
    return [text[2 * start : 2 * end].decode("utf-16-le") for start, end in segments]


def file_with(places):
    units = "".join(unit(f"e_{n}", "Segment", *span) for n, span in enumerate(places, 1))
    return f"<annotations>{units}</annotations>".encode()


@pytest.mark.parametrize("name", ["utf-16", "code-points"])
def test_either_way_of_counting_is_read_and_javas_is_written(tmp_path, name):
    corpus = load(CASES / f"{name}.aa")
    assert (texts(corpus), corpus.problems) == (SAID, ())
    assert [edu.speaker for edu in corpus.dialogues[0].edus] == ["p1", "p2", "p3"]
    save(corpus, tmp_path / "out", "glozz")
    assert [as_java_reads(path) for path in (tmp_path / "out").rglob("*.aa")] == [SAID, SAID]


def test_an_unedited_file_that_counts_as_java_does_keeps_its_bytes(tmp_path):
    save(load(CASES / "utf-16.aa"), tmp_path / "out.aa", "glozz")
    assert (tmp_path / "out.aa").read_bytes() == (CASES / "utf-16.aa").read_bytes()


def test_a_bad_offset_is_named_in_a_file_that_says_how_it_counts(tmp_path):
    put(tmp_path / "one.ac", "a six 🎲")
    units = '<metadata discvizOffsets="UTF-16"/>' + unit("e_1", "Segment", "x", 3)
    with pytest.raises(DiscvizError, match="the offset 'x' is not a number"):
        load(put(tmp_path / "one.aa", f"<annotations>{units}</annotations>"))


@pytest.mark.parametrize("name", ["utf-16", "code-points"])
def test_an_edu_splits_between_two_emoji(tmp_path, name):
    corpus = load(CASES / f"{name}.aa")
    (dialogue,) = corpus.dialogues
    split = split_edu(dialogue, dialogue.edus[0].id, len("a six again 🎲"))
    save(replace(corpus, dialogues=(split,)), tmp_path / "out.aa", "glozz")
    expected = ["a six again 🎲", "🎲🎲", *SAID[1:]]
    assert texts(load(tmp_path / "out.aa")) == as_java_reads(tmp_path / "out.aa") == expected


@pytest.mark.parametrize("length", [len, lambda text: len(text.encode("utf-16-le")) // 2])
@pytest.mark.parametrize(
    ("edus", "between"),
    [(["nice 😀", "any ore?", "no"], " "), (["好😀😀。", "有矿石吗？", "没有。"], "")],
)
def test_the_edus_alone_show_how_a_file_counts(tmp_path, length, edus, between):
    text = between.join([*edus, "and more that is not annotated"])
    starts = [length(text[: text.index(edu)]) for edu in edus]
    places = [(start, start + length(edu)) for start, edu in zip(starts, edus, strict=True)]
    put(tmp_path / "one.ac", text)
    assert texts(load(put(tmp_path / "one.aa", file_with(places)))) == edus


@given(st.text("a 😀。", min_size=1, max_size=12), st.data())
def test_what_is_written_is_read_back_however_odd_its_spans(text, data):
    offset = st.integers(0, len(text))
    places = data.draw(st.lists(st.tuples(offset, offset), max_size=3))
    root = markup.parse_xml(file_with(places))
    Offsets(text).to_units(root)
    Offsets(text).to_code_points(root)
    assert spans(root, "Segment") == places
