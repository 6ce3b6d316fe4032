from __future__ import annotations

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from discviz.base.errors import DiscvizError
from discviz.base.files import file_name
from discviz.base.progress import tracked
from discviz.base.words import counted
from discviz.cli import _shared as shared
from discviz.cli._analysis import study_of, trial_of
from discviz.cli._option_groups import DecoderOptions, ParserFile
from discviz.cli._window import needing_qt

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from discviz.analysis.lineup import Lineup
    from discviz.analysis.study import Study
    from discviz.discourse.dialogue import Dialogue
    from discviz.layout.picture import LaneKind, Options


def command(
    path: shared.PathArgument,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The figure: .svg, .pdf, .png, .dot or .tex.")
    ],
    dialogue: Annotated[
        str | None, typer.Option("--dialogue", metavar="ID", help="The first by default.")
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Every dialogue: -o out/a.svg writes out/a-ID.svg.")
    ] = False,
    view: Annotated[
        Literal["transcript", "graph"] | None,
        typer.Option("--view", help="By default transcript, and graph for the paper style."),
    ] = None,
    style: Annotated[
        Literal["screen", "paper"] | None,
        typer.Option("--style", help="paper: for print. The next five options imply it."),
    ] = None,
    width: Annotated[
        str | None, typer.Option("--width", metavar="LENGTH", help="7.7cm by default.")
    ] = None,
    nodes: Annotated[
        Literal["text", "numbers"] | None,
        typer.Option("--nodes", help="What nodes hold; by default what fits best."),
    ] = None,
    mono: Annotated[bool, typer.Option("--mono", help="Black and white.")] = False,
    titles: Annotated[bool, typer.Option("--titles", help="Name each graph.")] = False,
    legend: Annotated[bool, typer.Option("--legend", help="Explain lines and labels.")] = False,
    names: Annotated[
        Literal["full", "short"] | None,
        typer.Option("--label-names", help="By default short, and in print what fits best."),
    ] = None,
    chart: Annotated[
        str | None,
        typer.Option(
            "--chart",
            metavar="NAME",
            help="Draw this instead: confusion, heatmap, or a slider's curves, such as threshold.",
        ),
    ] = None,
    lanes: Annotated[
        str, typer.Option("--lanes", metavar="NAMES", help="Any of gold,distributed,prediction.")
    ] = "gold,distributed,prediction",
    overlay: Annotated[
        bool, typer.Option("--overlay", help="Gold and prediction as one graph.")
    ] = False,
    edus: Annotated[
        str | None, typer.Option("--edus", metavar="FIRST-LAST", help="Only these, counted from 1.")
    ] = None,
    *,
    parser: ParserFile,
    cdus: Annotated[bool, typer.Option("--cdus", help="Predict CDUs too.")] = False,
    dark: Annotated[bool, typer.Option("--dark", help="The dark theme.")] = False,
    model: shared.ModelOption = None,
    decoding: DecoderOptions,
    layer: shared.LayerOption = None,
    fields: shared.FieldsOption = None,
    as_json: shared.JsonOption = False,
) -> None:
    """Draw a dialogue, or all of them, without a display.

    SVG and PDF have real text; a PDF is scaled down to a side of 200 inches. PNG has twice the
    screen's resolution, or 576 dpi for print, and is refused past about 1,000 rows. A .tex file is
    a LaTeX document with one tikzpicture, of up to about 500 rows. DOT has no positions.

    For print, the width is 3 to 60 cm, in cm, mm, in or pt, and a graph has at most 60 EDUs and 150
    links. A figure that is too wide, over 23 cm tall or overlapping is written with a warning. A
    heat map is of one dialogue; other charts cover the corpus, unless --dialogue names one.
    """
    from discviz.analysis.notes import flaw_notes
    from discviz.layout.picture import figure_options

    with needing_qt():
        from discviz.gui.export.drawing import check_suffix

    check_suffix(output)
    _check_scope(everything, dialogue, chart, edus)
    options = figure_options(
        style="paper" if chart else style,
        view=view,
        width=width,
        nodes=nodes,
        label_names=names,
        mono=mono,
        titles=titles,
        legend=legend,
    )
    if options.paper and (style == "screen" or dark):
        raise DiscvizError("a figure for print takes neither --style screen nor --dark")
    options = replace(options, overlay=overlay, lanes=_lanes(lanes), edus=_range(edus), dark=dark)
    corpus = shared.open_corpus(path, layer, fields=fields)
    whole = everything or (chart not in (None, "heatmap") and dialogue is None)
    chosen = corpus.dialogues if whole else _chosen(corpus.dialogues, dialogue, path)
    if options.edus:
        chosen = _reaching(chosen, options.edus)
    files = _files(output, chosen) if everything else [output]
    for file in files:
        shared.keep_input(file, path, Path(model or path), parser.predictions or path)

    system = decoding.system(model)
    if cdus and (parser.predictions or system.distribution != "head"):
        raise DiscvizError("--cdus needs a model, and the head distribution")
    if parser.predictions:
        study, lineup, _, notes = trial_of(corpus, parser, decoding.distribution, system)
        notes += flaw_notes(study.cases(lineup, chosen), lineup.counting)
        for note in (*study.notes_on_file(lineup), *notes):
            shared.warn(note)
    else:
        study, lineup = study_of(replace(corpus, dialogues=tuple(chosen)), system, corpus)
    if chart:
        _write_chart(study, lineup, chosen, chart, options, output)
        shared.emit(as_json, {"files": [str(output)]}, f"Wrote {output}.")
        return
    figures = dict(zip(files, chosen, strict=True))
    written = _write_figures(
        study, lineup, figures, options, cdus, bool(parser.predictions), everything
    )
    text = f"Wrote {counted(len(written), 'figure')} to {output.parent if everything else output}."
    shared.emit(as_json, {"files": list(written), "dialogues": list(written.values())}, text)


def _check_scope(
    everything: bool, dialogue: str | None, chart: str | None, edus: str | None
) -> None:
    if everything and dialogue is not None:
        raise DiscvizError("--all and --dialogue exclude each other")
    if chart and (everything or edus):
        raise DiscvizError("--chart takes neither --all nor --edus")


def _write_chart(
    study: Study,
    lineup: Lineup,
    chosen: Sequence[Dialogue],
    name: str,
    options: Options,
    file: Path,
) -> None:
    from discviz.gui.export.drawing import write_page
    from discviz.report.chart import named_chart

    assert options.paper
    lineup = replace(lineup, only=frozenset(id_ for one in chosen for id_ in one.covers))
    with shared.progress_bar("Measuring") as progress:
        page = named_chart(name, study.judge_or_refuse(lineup, progress), options.paper, progress)
    for note in write_page(page, file):
        shared.warn(note)


def _write_figures(
    study: Study,
    lineup: Lineup,
    figures: Mapping[Path, Dialogue],
    options: Options,
    cdus: bool,
    may_lack_prediction: bool,
    skip_large: bool,
) -> dict[str, str]:
    """Return each file that was written, with its dialogue's id."""
    from discviz.gui.export.drawing import write_figure
    from discviz.layout.paper.page import TooLarge
    from discviz.workbench.pictures import decoded_picture

    if not (options.overlay or "prediction" in options.lanes):
        lineup = lineup.with_lane(replace(lineup[lineup.judged], shown=False))
    written = {}
    with shared.progress_bar("Drawing") as progress:
        if len(figures) > 1 and lineup[lineup.steered].shown:
            # Scoring them together is quicker than one by one.
            scorer = lineup.system.scorer(study.layers)
            scorer.tables(list(figures.values()), lineup.distribution, progress)
        for file, dialogue in tracked(list(figures.items()), progress):
            picture = decoded_picture(dialogue, lineup, study.layers, cdus)
            for lane in filter(lambda each: each.message, picture.predictions):
                if not may_lack_prediction:
                    raise DiscvizError(f"{dialogue.id}: {lane.message}")
                shared.warn(f"{dialogue.id}: {lane.title}: {lane.message}")
            try:
                notes = write_figure(picture, options, file)
                written[str(file)] = dialogue.id
            except TooLarge as error:
                if not skip_large:
                    raise
                notes = [f"{error}. Left out."]
            for note in notes:
                shared.warn(note)
    return written


def _reaching(dialogues: Sequence[Dialogue], edus: range) -> list[Dialogue]:
    if found := [each for each in dialogues if len(each.edus) > edus.start]:
        return found
    raise DiscvizError(f"--edus {edus.start + 1}-{edus.stop}: past the end of the dialogue")


def _lanes(text: str) -> tuple[LaneKind, ...]:
    known: tuple[LaneKind, ...] = ("gold", "distributed", "prediction")
    names = set(re.findall(r"[^,;\s]+", text.lower()))
    if not names or not names.issubset(known):
        raise DiscvizError(f"--lanes {text}: choose among {', '.join(known)}")
    return tuple(lane for lane in known if lane in names)


def _range(text: str | None) -> range | None:
    if text is None:
        return None
    found = re.fullmatch(r"\s*(\d{1,9})\s*(?:(?:[-–:]|\.\.)\s*(\d{1,9})\s*)?", text)
    if not found or not 1 <= int(found[1]) <= int(found[2] or found[1]):
        raise DiscvizError(f"--edus {text}: give the first and the last, from 1, as in 3-12")
    return range(int(found[1]) - 1, int(found[2] or found[1]))


def _chosen(dialogues: Sequence[Dialogue], id_: str | None, path: Path) -> Sequence[Dialogue]:
    """The dialogue with this id or, failing that, the first that had it in the source file."""
    if not dialogues:
        raise DiscvizError(f"{path}: holds no dialogue")
    if id_ is None:
        return dialogues[:1]
    found = [d for d in dialogues if d.id == id_] or [d for d in dialogues if d.source_id == id_]
    if not found:
        ids = [one.id for one in dialogues]
        near = ", ".join(([known for known in ids if id_ in known] or ids)[:3])
        raise DiscvizError(f"{path}: no dialogue {id_}; ids look like {near}")
    if len(found) > 1:
        shared.warn(f"{len(found)} dialogues have the id {id_}; drawing the first, {found[0].id}")
    return found[:1]


def _files(output: Path, dialogues: Sequence[Dialogue]) -> list[Path]:
    """A file for each dialogue, distinct even where the file system ignores case."""
    seen: Counter[str] = Counter()
    files = []
    for dialogue in dialogues:
        name = file_name(dialogue.id)
        seen[name.casefold()] += 1
        repeat = f"~{seen[name.casefold()]}" if seen[name.casefold()] > 1 else ""
        files.append(output.with_name(f"{output.stem}-{name}{repeat}{output.suffix}"))
    return files
