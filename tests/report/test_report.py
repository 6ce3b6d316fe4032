import csv
import re
import shutil
import subprocess
from base64 import b64decode
from dataclasses import replace

import pytest
from lxml import etree, html

from discviz.analysis.breakdowns import BREAKDOWNS, TABLES
from discviz.analysis.comparison import compare
from discviz.analysis.comparison_tables import table_of
from discviz.analysis.curves import point, stops
from discviz.analysis.lineup import Lineup
from discviz.analysis.study import Study
from discviz.analysis.tables import Cell, Plot, Table
from discviz.base.errors import DiscvizError
from discviz.decoding.settings import Settings
from discviz.discourse.layers import Layer
from discviz.layout.figures import as_svg
from discviz.layout.picture import Paper
from discviz.layout.shapes import Rect, TextLine
from discviz.layout.text import estimate
from discviz.report.chart import Chart
from discviz.report.page import report_page
from discviz.report.plot import plot_figure
from discviz.report.tables import as_csv, as_latex, write_table
from discviz.systems.system import System
from tests.analysis.helpers import corpus, decoded, noisy_cases

MARKUP = r"=<script>\input{x} & 5% [a]_#"
TABLE = Table(
    "κ, δ and eₒ", ("", "B − A"), [[Cell(MARKUP), Cell(-0.25)], [Cell("[1–5]😀"), Cell(7)]]
)


def study(*extra):
    dialogues = [replace(c.dialogue, scores=c.scores) for c in noisy_cases(games=2, each=2)]
    return Study(Layer(MARKUP, corpus(*dialogues, *extra, name=MARKUP)))


def lineup(system=None):
    return Lineup.of(study().layers[MARKUP], system or System(Settings()))


def test_the_page_holds_everything_itself_and_keeps_text_as_text():
    first = study().layers[MARKUP].dialogues[0]
    relations = tuple(replace(relation, label=MARKUP) for relation in first.relations)
    page = report_page(study(replace(first, id=MARKUP, relations=relations)), lineup(), worst=2)
    tree = html.fromstring(page)
    assert not tree.xpath("//script | //link")
    assert all(link.startswith(("#", "data:")) for link in tree.xpath("//@href | //@src"))
    assert MARKUP in tree.xpath("//th/text()")
    assert {"Settings", "Confusion matrix", "Best recall by label"} <= set(
        tree.xpath("//h3/text()")
    )
    assert len(tree.xpath("//svg")) == 10
    figures = [b64decode(source.split(",")[1]) for source in tree.xpath("//img/@src")]
    assert ["words 1" in "".join(etree.fromstring(f).itertext()) for f in figures] == [True] * 2


def test_the_basis_names_what_was_left_out_or_impossible():
    blank = replace(study().layers[MARKUP].dialogues[0].unannotated(), id="blank")
    notes = " ".join(
        study(blank).judge(lineup(System(Settings()).adjusted(Settings(max_out=0)))).basis
    )
    for words in ("4 dialogues against", "In-sample", "1 unannotated", "4 dialogues with no valid"):
        assert words in notes


def test_a_selection_with_no_annotation_is_refused():
    with pytest.raises(DiscvizError, match="no confirmed relation"):
        study().judge_or_refuse(replace(lineup(), only=frozenset()))


def test_csv_keeps_numbers_and_holds_no_formula():
    assert list(csv.reader(as_csv(TABLE).splitlines()))[1] == [f"'{MARKUP}", "-0.25"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles_whatever_the_text(tmp_path):
    body = as_latex(TABLE, [MARKUP])
    source = (
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{body}\end{{document}}"
    )
    (tmp_path / "t.tex").write_text(source, "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "t.tex"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=60).returncode == 0


def test_latex_keeps_labels_in_other_scripts():
    text = as_latex(Table("T", ("", "评论"), [[Cell("问答 (QAP)"), Cell(1)]]))
    assert r"\dvtext{问答}{U+95EE U+7B54} (QAP) & 1" in text
    assert "评论" in text
    assert "?" not in text
    assert "dvtext" not in as_latex(Table("T", ("", "Résumé"), [[Cell("QAP"), Cell(1)]]))


def test_latex_has_percentages_deviations_p_values_and_the_best_in_bold():
    cells = [Cell(0.7142, deviation=0.012, best=True), Cell(-0.05, signed=True)]
    cells += [Cell(0.0004, unit="p"), Cell(0.25, unit="number"), Cell(1200)]
    lines = as_latex(Table("T", "abcdef", [[Cell("my_t5--x"), *cells]])).splitlines()
    assert lines[lines.index(r"\midrule") + 1] == (
        r"{}my\_t5-\kern0pt{}-x & \textbf{71.4}\,{\scriptsize$\pm$\,1.2} & $-$5.0 & $<$0.001"
        r" & 0.250 & 1,200 \\"
    )


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_wide_and_long_tables_fit_a_two_column_page(tmp_path):
    run = decoded(noisy_cases(games=30, each=4), Settings())
    body = "".join(as_latex(make(run), run.basis) + r"\clearpage" for make in TABLES.values())
    start = r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "t.tex").write_text(start + body + r"\end{document}", "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "t.tex"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=60, check=True).stdout
    assert b"Overfull" not in log
    assert b"too large" not in log


def test_a_table_is_not_written_under_another_extension(tmp_path):
    with pytest.raises(DiscvizError, match=r"\.csv or \.tex"):
        write_table(TABLE, tmp_path / "t.xlsx")


def test_curves_stay_inside_the_plot():
    run, values = decoded(noisy_cases(), Settings()), stops("threshold")
    chart = Chart("t", [point(run, "threshold", v) for v in values], "link", 0.5)
    lines = etree.fromstring(as_svg(chart.figure(500, 200))).xpath("//@d")
    assert all(0 <= float(y) <= 200 for line in lines for y in re.findall(r",(-?[\d.]+)", line))


def test_a_printed_chart_has_room_for_every_score():
    run, values = decoded(noisy_cases(), Settings()), stops("threshold")
    points = [point(run, "threshold", value) for value in values]
    page = Chart("t", points, "link", 0.5).printed(Paper(220))
    texts = etree.fromstring(as_svg(page)).itertext()
    ticks = [float(text) for text in texts if re.fullmatch(r"\d\.\d0", text)]
    scores = [score for p in points for score in (p.counts.link.precision, p.counts.link.recall)]
    assert min(ticks) <= min(scores) < max(scores) <= max(ticks)


def test_latex_has_the_counting_in_its_caption_and_other_notes_as_comments():
    lines = as_latex(TABLE, ["How it was counted.", "A file\n\\bad\rnote."]).splitlines()
    assert [line for line in lines if "bad" in line] == [r"% A file \bad note."]
    assert any(line.startswith(r"\caption") and "How it was counted." in line for line in lines)


@pytest.mark.parametrize("mono", [False, True])
@pytest.mark.parametrize("by", BREAKDOWNS)
def test_a_chart_of_any_breakdown_stays_within_its_column_and_names_the_systems(by, mono):
    runs = [decoded(noisy_cases(games=8), Settings(threshold=t), "rooted") for t in (0.2, 0.4, 0.6)]
    table = table_of(compare({MARKUP: runs[:2], "A long name " * 9: runs[2:]}), by)
    page = plot_figure(table, Paper(mono=mono))
    assert page.width == Paper().width
    assert MARKUP in etree.fromstring(as_svg(page)).itertext()
    for part in (part for part in page.parts if not part.upright):
        for text in (shape for shape in part.shapes if isinstance(shape, TextLine)):
            assert 0 <= text.left(estimate) <= page.width - estimate(text.text, text.font)
            assert 0 < text.y < page.height


def test_bars_are_as_long_as_their_values():
    rows = [[Cell("a"), Cell(0.2)], [Cell("b"), Cell(0.6)], [Cell("All"), Cell(0.5)]]
    table = Table("T", ("", "F1"), rows, totals=1, plot=Plot("Rows", "F1", [1]))
    shapes = [shape for part in plot_figure(table, Paper()).parts[1:] for shape in part.shapes]
    short, long = (shape.area.width for shape in shapes if isinstance(shape, Rect))
    assert long == pytest.approx(3 * short)
