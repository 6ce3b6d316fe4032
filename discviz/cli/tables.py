"""`discviz tables`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from discviz.cli._shared import (
    FieldsOption,
    JsonOption,
    LayerOption,
    emit,
    open_corpus,
    progress_bar,
)


def command(
    table: Annotated[
        Literal["perret-1", "perret-2", "muller", "models"],
        typer.Argument(metavar="TABLE", help="perret-1, perret-2, muller or models."),
    ],
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="STAC, or ANNODIS for muller.")
    ],
    layer: LayerOption = None,
    fields: FieldsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run a paper's experiments again, and print the figures beside the published ones."""
    from discviz.experiments import muller, perret, shipped
    from discviz.experiments.training import pooled_corpora

    make = {
        "perret-1": perret.overview,
        "perret-2": perret.results,
        "muller": muller.results,
        "models": shipped.results,
    }[table]
    corpus = pooled_corpora([open_corpus(path, layer, fields=fields) for path in paths])
    with progress_bar("Running") as progress:
        tables = make(corpus, progress)
    text = "\n\n".join(found.markdown() for found in tables)
    emit(as_json, {"tables": [found.as_data() for found in tables]}, text)
