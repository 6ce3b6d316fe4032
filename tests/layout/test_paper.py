"""Figures for print, checked from their shapes and from what TeX makes of them."""

import re
import shutil
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

import discviz
from discviz.base.errors import DiscvizError
from discviz.layout.contents import contents
from discviz.layout.figures import as_svg, figure
from discviz.layout.picture import CM, Options, Paper, printed_width
from discviz.layout.shapes import TextLine
from discviz.layout.tikz import tikz
from tests.gui.canvas.test_export import run
from tests.layout.pictures import MARKUP, picture_of, pictures, with_text
from tests.notation import dialogue

TRADE = dialogue("ABCAAB", "x=3,4 0>1:QAP 0>2:QAP 1>x:Ack 2>x:Ack 3>4:Contrast x>5:Comment")
PICTURE = picture_of(TRADE, "0>1:QAP 0>2:Comment 1>3:Ack 3>4:Contrast 4>5:Comment")


def printed(picture=PICTURE, lanes=("gold",), edus=None, **paper):
    return figure(picture, Options("graph", lanes=lanes, edus=edus, paper=Paper(**paper)))


def texts(page):
    return [
        shape.text for part in page.parts for shape in part.shapes if isinstance(shape, TextLine)
    ]


def areas(page):
    return {node.name: node.area for node in page.panel.nodes}


def test_subordination_goes_down_coordination_across_and_a_cdu_is_a_box():
    at = areas(printed(nodes="numbers"))
    assert at["e1"].bottom < at["e2"].top == at["e3"].top
    assert at["e4"].top == at["e5"].top
    assert at["e4"].right < at["e5"].left
    assert [name for name in at if at["ecdu1"].meets(at[name])] == ["ecdu1", "e4", "e5"]


@pytest.mark.parametrize("centimetres", [5, 7.7, 16])
def test_the_page_has_the_width_that_was_asked_and_type_of_over_7_points(centimetres):
    page = printed(lanes=("gold", "distributed", "prediction"), width=centimetres * CM)
    root = etree.fromstring(as_svg(page))
    assert not page.notes
    assert float(root.get("width")) / 96 * 2.54 == pytest.approx(centimetres, abs=0.01)
    assert min(map(float, root.xpath("//@font-size"))) * 72 / 96 >= 7


def test_titles_and_the_legend_come_only_when_asked():
    words = {"(a) Gold SDRS", "(b) Prediction", "+ spurious", "− missed"}
    lanes = ("gold", "prediction")
    assert not words & set(texts(printed(lanes=lanes)))
    assert words <= set(texts(printed(lanes=lanes, titles=True, legend=True)))


def test_numbered_nodes_come_with_the_dialogues_lines():
    assert {"6", "B: words 5"} <= set(texts(printed(nodes="numbers")))
    assert {node.kind for node in printed(nodes="text").panel.nodes} == {"words", "box"}


def test_labels_are_full_or_short_and_the_legend_spells_short_ones_out():
    assert "Acknowledgement" in texts(printed(labels="full"))
    short = texts(printed(labels="short", legend=True))
    assert "Ack" in short
    assert "Ack=Acknowledgement" in " ".join(short)


def test_in_monochrome_no_two_kinds_of_link_look_alike():
    page = printed(lanes=("distributed", "prediction"), mono=True)
    assert set(re.findall("#[0-9a-f]{6}", as_svg(page))) == {"#000000", "#ffffff"}
    looks = {arrow.look for arrow in page.panel.arrows}
    assert len({look[1:] for look in looks}) == len(looks) == 5


def test_a_range_names_the_ends_that_it_leaves_out():
    assert {"(1)", "(6)"} <= set(texts(printed(edus=range(1, 5))))


def test_a_figure_that_does_not_fit_says_why_and_what_to_do():
    chain = picture_of(dialogue("AB" * 15, " ".join(f"{i}>{i + 1}" for i in range(29))))
    (note,) = printed(chain, nodes="text").notes
    assert re.search(r"does not fit 7.7 cm.* cm tall.*numbered nodes.*range of its EDUs", note)
    with pytest.raises(DiscvizError, match="up to 60 EDUs"):
        printed(picture_of(dialogue("AB" * 600)))


@settings(max_examples=25, deadline=None, derandomize=True)
@given(pictures(), st.sampled_from(["gold", "prediction"]), st.sampled_from(["text", "numbers"]))
def test_any_annotation_is_drawn_whole_and_is_clear_unless_it_says_otherwise(picture, lane, nodes):
    page = printed(picture, (lane,), nodes=nodes, labels="short")
    (content,) = contents(picture, Options(lanes=(lane,))).shown
    units = {*picture.dialogue.position, *(group.id for group in content.groups)}
    labels = [arrow.label for arrow in page.panel.arrows if arrow.lines]
    assert len(labels) == sum(bool(units & {edge.source, edge.target}) for edge in content.edges)
    edus = [node.area for node in page.panel.nodes if node.kind in ("number", "words")]
    assert len(edus) == len(picture.dialogue.edus)
    assert not any(a.meets(b) for a, b in combinations(edus, 2))
    assert page.notes or not any(a.meets(b) for a, b in combinations(edus + labels, 2))
    assert all(area.left >= 0 and area.right <= page.width for area in edus + labels)
    assert etree.fromstring(as_svg(page)) is not None


@pytest.mark.parametrize("text", ["7.7cm", "7,7 CM", "77mm", "219.1pt", "3.03in", "7.7"])
def test_a_width_may_be_in_any_usual_unit(text):
    assert printed_width(text) / CM == pytest.approx(7.7, abs=0.01)


@pytest.mark.parametrize("text", ["", "wide", "0cm", "-7cm", "7km", "1e9cm", "nan", "219"])
def test_another_width_is_refused(text):
    with pytest.raises(DiscvizError, match="3 to 60 cm"):
        printed_width(text)


def test_tikz_links_name_their_nodes_and_so_follow_one_that_is_moved(tmp_path):
    source = tikz(printed(nodes="numbers", labels="short"))
    assert re.search(r"\\draw\[->, relation\] \(e4\) -- node\[over\] \{Contrast\} \(e5\);", source)

    def label_height(text):
        (tmp_path / "a.tex").write_text(text, encoding="utf-8")
        run("pdflatex", "-halt-on-error", "-interaction=batchmode", "a.tex", cwd=tmp_path)
        words = run("pdftotext", "-bbox", "a.pdf", "-", cwd=tmp_path).decode()
        return float(re.search(r'yMin="([\d.]+)"[^>]*>Contrast<', words)[1])

    moved = source.replace("\\node[number] (e5)", "\\node[number, yshift=-20bp] (e5)")
    assert label_height(moved) - label_height(source) == pytest.approx(10, abs=0.5)


@pytest.mark.parametrize(("engine", "shown"), [("pdflatex", "?"), ("lualatex", "пшеница")])
def test_tikz_keeps_other_scripts_for_lualatex_and_markup_as_text(tmp_path, engine, shown):
    if engine == "lualatex" and not shutil.which("luaotfload-tool"):
        pytest.skip("LuaLaTeX's font loader is not installed")
    source = tikz(printed(picture_of(with_text(TRADE, f"*пшеница {MARKUP}")), nodes="text"))
    assert "пшеница" in source
    (tmp_path / "a.tex").write_text(source, encoding="utf-8")
    run(engine, "-halt-on-error", "-interaction=batchmode", "a.tex", cwd=tmp_path)
    text = run("pdftotext", "a.pdf", "-", cwd=tmp_path).decode()
    assert f"*{shown}" in text
    assert "\\input{x}" in text


def test_the_library_draws_for_print_and_warns_of_what_does_not_fit(tmp_path):
    discviz.draw(TRADE, style="paper", lanes=["gold"], nodes="numbers").save(tmp_path / "a.tex")
    assert "(e1)" in (tmp_path / "a.tex").read_text(encoding="utf-8")
    with pytest.warns(UserWarning, match="does not fit 3 cm"):
        discviz.draw(with_text(TRADE, "words " * 99), width="3cm")
    with pytest.raises(DiscvizError, match="not one of text, numbers"):
        discviz.draw(TRADE, nodes="words")
