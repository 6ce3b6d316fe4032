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

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from discviz.decoding.settings import Settings
    from discviz.discourse.corpus import Corpus
    from discviz.discourse.dialogue import Dialogue
    from discviz.layout.picture import Lane, Prediction
    from discviz.pipeline import Parser
    from discviz.structure.distribution import Distribution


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
    view: Annotated[Literal["transcript", "graph"], typer.Option("--view")] = "transcript",
    lanes: Annotated[
        str, typer.Option("--lanes", metavar="NAMES", help="Any of gold,distributed,prediction.")
    ] = "gold,distributed,prediction",
    overlay: Annotated[
        bool, typer.Option("--overlay", help="Gold and prediction as one graph.")
    ] = False,
    edus: Annotated[
        str | None, typer.Option("--edus", metavar="FIRST-LAST", help="Only these, counted from 1.")
    ] = None,
    predictions: Annotated[
        Path | None,
        typer.Option("--predictions", metavar="FILE", help="Draw these instead of decoding."),
    ] = None,
    cdus: Annotated[bool, typer.Option("--cdus", help="Predict CDUs too.")] = False,
    dark: Annotated[bool, typer.Option("--dark", help="The dark theme.")] = False,
    decoder: shared.DecoderOption = None,
    preset: shared.PresetOption = "best",
    distribution: shared.DistributionOption = None,
    model: shared.ModelOption = "default",
    changes: shared.SetOption = None,
    layer: shared.LayerOption = None,
    as_json: shared.JsonOption = False,
) -> None:
    """Draw a dialogue, or all of them, without a display."""
    from discviz import pipeline
    from discviz.layout.picture import Options

    with shared.needing_qt():
        from discviz.gui.export.drawing import check_suffix, write_figure

    check_suffix(output)
    if everything and dialogue is not None:
        raise DiscvizError("--all and --dialogue exclude each other")
    options = Options(view, overlay, _lanes(lanes), _range(edus), dark=dark)
    corpus = shared.open_corpus(path, layer)
    chosen = corpus.dialogues if everything else _chosen(corpus.dialogues, dialogue, path)
    if options.edus:
        chosen = [one for one in chosen if len(one.edus) > options.edus.start]
        if not chosen:
            raise DiscvizError(f"--edus {edus}: past the end of the dialogue")
    files = _files(output, chosen) if everything else [output]
    for file in files:
        shared.keep_input(file, path, Path(model), predictions or path)

    predict = None
    if predictions:
        if cdus or decoder or changes:
            raise DiscvizError("--predictions are drawn as they are, with no decoder's options")
        distribution, predict = _imported(corpus, shared.open_corpus(predictions), distribution)
    else:
        distribution = distribution or "head"
        settings = shared.decoder_settings(preset, distribution, decoder, changes)
        if overlay or "prediction" in options.lanes:
            parser = pipeline.Parser(corpus.inventory, model)
            part = replace(corpus, dialogues=tuple(chosen))
            predict = _decoded(part, parser, distribution, settings, cdus)
    with shared.progress_bar("Drawing") as progress:
        for one, file in zip(tracked(chosen, progress), files, strict=True):
            picture = pipeline.picture(one, corpus.inventory, distribution)
            if predict:
                picture = replace(picture, predictions=(predict(one),))
            write_figure(picture, options, file)
    text = f"Wrote {counted(len(files), 'figure')} to {output.parent if everything else output}."
    data = {"files": list(map(str, files)), "dialogues": [one.id for one in chosen]}
    shared.emit(as_json, data, text)


def _decoded(
    corpus: Corpus, parser: Parser, distribution: Distribution, settings: Settings, cdus: bool
) -> Callable[[Dialogue], Prediction]:
    from discviz.pipeline import judge

    if cdus and distribution != "head":
        raise DiscvizError("--cdus needs the head distribution")
    if mismatch := parser.mismatch(corpus):
        shared.warn(mismatch)
    with shared.progress_bar("Scoring") as progress:
        parser.scores_many(corpus.dialogues, distribution, progress)

    def predict(dialogue: Dialogue) -> Prediction:
        result, inventory = parser.parse(dialogue, distribution, settings), corpus.inventory
        if result.status == "impossible":
            raise DiscvizError(f"{dialogue.id}: {result.message}")
        sdrs = parser.sdrs(dialogue, result) if cdus else None
        return replace(judge(dialogue, inventory, distribution, result), sdrs=sdrs)

    return predict


def _imported(
    corpus: Corpus, predicted: Corpus, distribution: Distribution | None
) -> tuple[Distribution, Callable[[Dialogue], Prediction]]:
    """Marked exactly as `evaluate` counts them, under the distribution that it would take."""
    from discviz.analysis.evaluation import evaluate
    from discviz.analysis.matching import match
    from discviz.layout.picture import Prediction

    evaluation = evaluate(corpus, predicted, distribution)
    cases = {case.dialogue.id: case for case in evaluation.cases}

    def predict(dialogue: Dialogue) -> Prediction:
        case = cases.get(dialogue.id)
        if case is None or case.predicted is None:
            shared.warn(f"{dialogue.id}: {predicted.name} has no dialogue with these EDUs")
            return Prediction(caption=predicted.name, message="It has no dialogue with these EDUs.")
        marks = match(case.gold, case.predicted, len(dialogue.edus))
        return Prediction(caption=predicted.name, marks=marks, judged=bool(case.gold))

    return evaluation.distribution, predict


def _lanes(text: str) -> tuple[Lane, ...]:
    known: tuple[Lane, ...] = ("gold", "distributed", "prediction")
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
    """By its own id or, failing that, the first that has this one in the file."""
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
    """A file for each, distinct even where the file system ignores case."""
    seen: Counter[str] = Counter()
    files = []
    for dialogue in dialogues:
        name = file_name(dialogue.id)
        seen[name.casefold()] += 1
        repeat = f"~{seen[name.casefold()]}" if seen[name.casefold()] > 1 else ""
        files.append(output.with_name(f"{output.stem}-{name}{repeat}{output.suffix}"))
    return files
