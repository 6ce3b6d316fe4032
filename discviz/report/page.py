"""The error analysis as one HTML page that needs no other file and runs no script."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from dataclasses import replace
from html import escape
from pathlib import Path

from discviz.analysis.breakdowns import TABLES
from discviz.analysis.constraints import constraints_to_study, cost, cost_table, recall_table
from discviz.analysis.curves import sliders
from discviz.analysis.doubts import doubt_table
from discviz.analysis.evaluation import counts_data
from discviz.analysis.judgement import Judgement
from discviz.analysis.lineup import Lineup
from discviz.analysis.study import Study
from discviz.analysis.tables import Cell, Table
from discviz.analysis.weak_spots import weak_spots
from discviz.base.files import write_text
from discviz.base.progress import Progress, in_steps, silent, subprogress
from discviz.decoding.settings import applies, spec_of
from discviz.layout.figures import as_svg, svg
from discviz.layout.picture import CM, Options, Paper
from discviz.report.chart import Chart
from discviz.report.plot import plot_figure
from discviz.report.tables import as_html
from discviz.structure.patterns import Pattern
from discviz.workbench.pictures import decoded_picture

_CHARTED = ("By link length", "By label", "Kinds of error", "By speaker")
_CHART = Paper(11 * CM)
_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1d2228; background: #fff;
       max-width: 72rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #ccd } h3 { margin: 1.6rem 0 0 }
nav a { margin-right: 1.2rem } .note { color: #566; margin: .2rem 0 .5rem }
.wide { overflow-x: auto } img { max-width: 100% } svg { margin: 1rem 1rem 0 0 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; font-size: 14px }
th, td { padding: .15rem .55rem; text-align: right; white-space: nowrap }
thead th { white-space: normal; vertical-align: bottom }
th[scope=row] { text-align: left; font-weight: normal } tr { border-bottom: 1px solid #e4e6ea }
summary { cursor: pointer; margin: .4rem 0 } details h3 { display: none }
li { margin-bottom: .8rem } li summary { color: #566 }
code { background: #f1f3f6; margin-right: .6rem }
.chart svg { width: 34rem; max-width: 100%; height: auto; vertical-align: top }
"""


def report_page(
    study: Study,
    lineup: Lineup,
    progress: Progress = silent,
    *,
    worst: int = 5,
    quick: bool = False,
    notes: Sequence[str] = (),
    where: Pattern | None = None,
) -> str:
    """The report as HTML. `quick` leaves out the constraints and curves, which are slow.

    A report on the slice `where` leaves out those too, and the weak spots and the doubts.
    """
    run = study.judge_or_refuse(lineup, progress).sliced(where)
    scope, *caveats = dict.fromkeys((*run.basis, *notes))
    tables = {title: make(run) for title, make in TABLES.items() if title != "By dialogue"}
    sections = {
        "Weak spots": [] if where else list(_weak_spots(study, lineup, run, drawn=worst > 0)),
        "Charts": [
            f'<span class="chart">{as_svg(plot_figure(tables[title], _CHART))}</span>'
            for title in _CHARTED
            if len(tables[title].rows) > tables[title].totals
        ],
        "Scores": [as_html(_scores(run)), as_html(_settings(study, lineup))],
        "Errors": [_folded(title, as_html(table)) for title, table in tables.items()],
    }
    if not (quick or where):
        sections["Constraints"] = _constraints(run, subprogress(progress, 0, 2))
        scored = bool(lineup[lineup.judged].system)
        sections["Curves"] = list(_curves(run, scored, subprogress(progress, 1, 2)))
    if not where:
        sections["Doubtful gold"] = [as_html(doubt_table(run))]
    sections["Worst dialogues"] = list(_worst(study, lineup, run, worst))

    parts = [(f"part{n}", *section) for n, section in enumerate(sections.items()) if section[1]]
    title = escape(f"Error analysis of {run.judged} on {study.reference(lineup).opened.name}")
    if where:
        title += escape(f", where {where}")
    return "\n".join(
        [
            '<!doctype html><html lang="en"><head><meta charset="utf-8">',
            '<meta name="viewport" content="width=device-width, initial-scale=1">',
            f"<title>{title}</title><style>{_STYLE}</style></head><body><h1>{title}</h1>",
            f"<p><b>{_headline(run)}</b> {escape(scope)}</p>",
            *(f'<p class="note">{escape(note)}</p>' for note in caveats),
            "<nav>",
            *(f'<a href="#{anchor}">{name}</a>' for anchor, name, _ in parts),
            "</nav>",
            *(f'<h2 id="{anchor}">{name}</h2>{"".join(html)}' for anchor, name, html in parts),
            "</body></html>\n",
        ]
    )


def _headline(run: Judgement) -> str:
    counts, caveat = run.marks.tally, " (in-sample)" if run.in_sample else ""
    return f"Link F1 {counts.link.f1:.3f}, labelled F1 {counts.labelled.f1:.3f}{caveat}."


def _folded(title: str, content: str, is_open: bool = False) -> str:
    tag = "<details open>" if is_open else "<details>"
    return f"{tag}<summary>{escape(title)}</summary>{content}</details>"


def _weak_spots(study: Study, lineup: Lineup, run: Judgement, drawn: bool) -> Iterator[str]:
    found = weak_spots(run)
    yield "<ol>"
    for spot in found.spots:
        rule = f" As a rule: <code>{escape(str(spot.rule))}</code>" if spot.rule else ""
        yield f'<li>{escape(spot.sentence)}<p class="note">Errors: {escape(spot.mistaken)}.<br>'
        yield f"Pattern: <code>{escape(spot.pattern.text)}</code>{rule}</p>"
        if drawn:
            id_, first, last = spot.example
            image = _image(study, lineup, run, id_, range(first - 1, last))
            yield _folded(f"Example: EDUs {first}–{last} of {id_}", image)
        yield "</li>"
    yield f'</ol><p class="note">{escape(found.summary)}</p>'


def _scores(run: Judgement) -> Table:
    counts = run.marks.tally
    rows = [
        [Cell(name), *map(Cell, counts_data(c).values())]
        for name, c in (("Link", counts.link), ("Labelled", counts.labelled))
    ]
    return Table("Overall", ("", "Precision", "Recall", "F1", "Right", "Predicted", "Gold"), rows)


def _settings(study: Study, lineup: Lineup) -> Table:
    system = lineup[lineup.judged].system
    if not system:
        layer = study.layers[lineup.judged]
        facts = {
            "Layer": layer.name,
            "Author": layer.author,
            "Model": layer.opened.record.get("model"),
        }
        rows = [[Cell(name), Cell(str(value))] for name, value in facts.items() if value]
        note = "It has no scores: constraints and curves show what imposing them on its links does."
        return Table("Judged", ("", "Value"), rows, note)
    scorer = system.scorer(study.layers)
    models = scorer.choices() if len(scorer.choices()) > 1 else [scorer.chosen() or scorer.name]
    rows = [[Cell("Scores of"), Cell(", ".join(models))]]
    rows += [
        [Cell(spec_of(name).title), Cell(system.settings.shown(name))]
        for name in system.settings.values
        if applies(name, system.settings)
    ]
    return Table("Settings", ("", "Value"), rows)


def _constraints(run: Judgement, progress: Progress) -> list[str]:
    wanted = constraints_to_study(run.settings)
    costs = [cost(run, constraint, step) for constraint, step in in_steps(wanted, progress)]
    return [as_html(cost_table(costs)), as_html(recall_table(costs))]


def _curves(run: Judgement, scored: bool, progress: Progress) -> Iterator[str]:
    for name, step in in_steps(sliders(run.settings, scored), progress):
        yield as_svg(Chart.of(run, name, 11, step).figure(540, 230))


def _worst(study: Study, lineup: Lineup, run: Judgement, number: int) -> Iterator[str]:
    table = TABLES["By dialogue"](run)
    rows = table.rows[: min(number, len(table.rows) - table.totals)]
    if rows:
        yield as_html(replace(table, rows=rows))
    for place, row in enumerate(rows):
        yield _folded(row[0].text, _image(study, lineup, run, row[0].text), is_open=not place)


def _image(
    study: Study, lineup: Lineup, run: Judgement, id_: str, edus: range | None = None
) -> str:
    """The reference and the judged lane on one dialogue, or on some of its EDUs."""
    dialogue = run.cases.dialogues[run.cases.ids.index(id_)]
    lanes = (replace(it, shown=it.name in (lineup.reference, lineup.judged)) for it in lineup.lanes)
    picture = decoded_picture(dialogue, replace(lineup, lanes=tuple(lanes)), study.layers)
    # As an image, a figure's ids and styles cannot clash with another's.
    data = b64encode(svg(picture, Options(edus=edus)).encode()).decode()
    alt = f"Gold and predicted graphs of {escape(id_)}"
    return f'<img alt="{alt}" src="data:image/svg+xml;base64,{data}">'


def write_report(study: Study, lineup: Lineup, path: Path, progress: Progress) -> None:
    write_text(path, report_page(study, lineup, progress))
