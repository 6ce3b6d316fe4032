import time
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from discviz.base.errors import DiscvizError
from discviz.base.words import counted
from discviz.cli import _shared as shared


def command(
    path: shared.PathArgument,
    output: Annotated[Path, typer.Option("--output", "-o", help="Where the predictions go.")],
    decoder: shared.DecoderOption = None,
    preset: shared.PresetOption = "best",
    distribution: shared.DistributionOption = None,
    model: shared.ModelOption = "default",
    changes: shared.SetOption = None,
    cdus: Annotated[
        bool, typer.Option("--cdus", help="Predict CDUs too; needs --to glozz or stac-json.")
    ] = False,
    to: shared.FormatOption = None,
    layer: shared.LayerOption = None,
    skip_bad: shared.SkipOption = False,
    as_json: shared.JsonOption = False,
) -> None:
    """Predict each dialogue's links, and write them in input order."""
    from discviz.decoding import decode_many
    from discviz.formats import FORMATS
    from discviz.formats.saving import check_format
    from discviz.pipeline import Parser
    from discviz.project.storage import save

    distribution = distribution or "head"
    settings = shared.decoder_settings(preset, distribution, decoder, changes)
    check_format(to or "json")
    if cdus and (not FORMATS[to or "json"].has_cdus or distribution != "head"):
        raise DiscvizError("--cdus needs the head distribution, and --to glozz or stac-json")
    shared.keep_input(output, path, Path(model))
    corpus = shared.open_corpus(path, layer, skip_bad)
    parser = Parser(corpus.inventory, model)
    if mismatch := parser.mismatch(corpus):
        shared.warn(f"{mismatch} `discviz train` makes a model for it.")
    imported = sum(dialogue.scores is not None for dialogue in corpus.dialogues)
    if imported and (imported < len(corpus.dialogues) or model != "default"):
        shared.warn(
            f"{imported:,} of {len(corpus.dialogues):,} dialogues carry scores, "
            "which are decoded instead of the model's."
        )
    with shared.progress_bar("Scoring") as progress:
        tables = parser.scores_many(corpus.dialogues, distribution, progress)
    with shared.progress_bar("Decoding") as progress:
        start = time.perf_counter()
        results = decode_many(corpus.dialogues, tables, settings, corpus.inventory, progress)
        seconds = time.perf_counter() - start
    predicted = parser.predictions(corpus, results, distribution, settings, cdus=cdus)
    save(predicted, output, to, layer="model")

    for message, count in Counter(r.message for r in results if r.message).most_common(5):
        shared.warn(f"{count} of {len(results)} dialogues: {message}")
    statuses = Counter(result.status for result in results)
    data = {
        "dialogues": len(results),
        "decode_seconds": seconds,
        "optimal": statuses["optimal"],
        "time_limit": statuses["limit"],
        "partly_read": corpus.partly_read,
        **predicted.record,
    }
    text = (
        f"Wrote {counted(len(results), 'dialogue')} to {output}. Decoding took {seconds:.2f} s; "
        f"{statuses['optimal']:,} proven optimal."
    )
    shared.emit(as_json, data, text)
