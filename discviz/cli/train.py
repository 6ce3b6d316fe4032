"""`discviz train`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from discviz.cli._shared import (
    FieldsOption,
    JsonOption,
    LayerOption,
    emit,
    keep_input,
    open_corpus,
    progress_bar,
)


def command(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Annotated corpora or projects.")
    ],
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="FILE", help="The model file to write.")
    ],
    kind: Annotated[
        Literal["default", "maxent", "bayes"],
        typer.Option("--kind", help="default is the strongest; maxent trains much sooner."),
    ] = "default",
    folds: Annotated[
        int | None,
        typer.Option("--folds", min=2, max=20, help="More folds learn from more, and take longer."),
    ] = None,
    credit: Annotated[
        str, typer.Option("--credit", metavar="TEXT", help="The data's credit, kept in the file.")
    ] = "",
    layer: LayerOption = None,
    fields: FieldsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Train a model on your own annotation, and score it on held-out games."""
    from discviz.experiments.training import merged, train_model

    keep_input(output, *paths)
    corpus = merged([open_corpus(path, layer, fields=fields) for path in paths])
    with progress_bar("Training") as progress:
        report = train_model(
            corpus, output, kind=kind, folds=folds, credit=credit, progress=progress
        )
    scores = {
        distribution: {"link": score.link.ratios, "labelled": score.labelled.ratios}
        for distribution, score in report.scores.items()
    }
    data = {"model": str(output), "dialogues": report.dialogues, "folds": report.folds}
    emit(as_json, {**data, **scores["head"], "held_out": scores}, report.summary)
