"""`discviz train`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from discviz.base.errors import DiscvizError
from discviz.cli._shared import (
    FieldsOption,
    JsonOption,
    LayerOption,
    emit,
    keep_input,
    open_corpus,
    progress_bar,
    warn,
)
from discviz.scoring.encoder import EPOCHS, SUFFIX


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
    encoder: Annotated[
        str | None,
        typer.Option(
            "--encoder",
            metavar="NAME",
            help="Also fine-tune this encoder: a folder, or a name on the Hugging Face hub. "
            f"FILE then ends in {SUFFIX}.",
        ),
    ] = None,
    epochs: Annotated[
        int | None,
        typer.Option("--epochs", min=1, max=100, help=f"Of the encoder; {EPOCHS} by default."),
    ] = None,
    layer: LayerOption = None,
    fields: FieldsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Train a model on your own annotation, and score it on held-out games.

    It needs 50 relations, 3 annotated dialogues and 2 labels. There are 5 folds by default, of
    whole games; with under 3 games they are of dialogues, and the scores may flatter. A fold with
    under 500 links to learn from has no second pass, and one with under 5 CDUs proposes none. A
    dialogue that two paths hold is taken from the one with CDUs.

    An encoder must be of the BERT family and have a model.safetensors; no code of its own is run.
    Its work is saved after each epoch, so after Ctrl+C the same command goes on from there.

    JSON: `link` and `labelled` under head, and `held_out` by distribution.
    """
    from discviz.experiments.training import pooled_corpora, train_model

    if epochs and not encoder:
        raise DiscvizError("--epochs is for an encoder; name one with --encoder")
    keep_input(output, *paths)
    corpus = pooled_corpora([open_corpus(path, layer, fields=fields) for path in paths])
    if encoder:
        from discviz.scoring.encoder.pretrained import require_extra

        require_extra()
        from discviz.experiments.fine_tuning import FineTuning

        run = FineTuning(corpus, output, encoder, epochs or EPOCHS, progress_bar, warn)
        report = run.train(kind, folds, credit)
    else:
        with progress_bar("Training") as progress:
            report = train_model(
                corpus, output, kind=kind, folds=folds, credit=credit, progress=progress
            )
    scores = {
        distribution: {"link": score.link.ratios, "labelled": score.labelled.ratios}
        for distribution, score in report.scores.items()
    }
    dialogues = len(report.selection.dialogues)
    data = {"model": str(output), "dialogues": dialogues, "folds": report.folds}
    emit(as_json, {**data, **scores["head"], "held_out": scores}, report.summary)
