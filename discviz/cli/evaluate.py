from pathlib import Path
from typing import Annotated

import typer

from discviz.cli import _shared as shared


def command(
    gold: Annotated[Path, typer.Argument(metavar="GOLD", help="The annotated corpus.")],
    predicted: Annotated[Path, typer.Argument(metavar="PREDICTED", help="The predictions.")],
    distribution: shared.DistributionOption = None,
    counting: shared.CountOption = "links",
    layer: shared.LayerOption = None,
    as_json: shared.JsonOption = False,
) -> None:
    """Score predictions against gold, under the distribution that they record."""
    from discviz.analysis.evaluation import evaluate

    corpora = shared.open_corpus(gold, layer), shared.open_corpus(predicted)
    evaluation = evaluate(*corpora, distribution, counting)
    if as_json:
        for note in evaluation.notes:
            shared.warn(note)
    shared.emit(as_json, evaluation.as_data(), str(evaluation))
