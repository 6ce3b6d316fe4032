from pathlib import Path
from typing import Annotated

import typer

from discviz.base.errors import DiscvizError
from discviz.cli import _shared as shared
from discviz.cli._analysis import SplitOption, open_study


def command(
    path: shared.PathArgument,
    output: Annotated[Path, typer.Option("--output", "-o", help="The HTML page to write.")],
    worst: Annotated[
        int, typer.Option("--worst", min=0, help="How many of the worst dialogues to draw.")
    ] = 5,
    quick: Annotated[
        bool, typer.Option("--quick", help="Leave out the constraints and curves, the slow part.")
    ] = False,
    decoder: shared.DecoderOption = None,
    preset: shared.PresetOption = "best",
    distribution: shared.DistributionOption = None,
    model: shared.ModelOption = "default",
    changes: shared.SetOption = None,
    counting: shared.CountOption = "links",
    split: SplitOption = None,
    layer: shared.LayerOption = None,
    as_json: shared.JsonOption = False,
) -> None:
    """Parse an annotated corpus, and write its error analysis as one HTML page."""
    from discviz.base.files import write_text
    from discviz.report.page import report_page
    from discviz.report.scope import Scope

    if output.suffix.lower() not in (".html", ".htm"):
        raise DiscvizError(f"{output}: the report is a web page, so end its name with .html")
    shared.keep_input(output, path)
    distribution = distribution or "head"
    settings = shared.decoder_settings(preset, distribution, decoder, changes)
    scope = Scope(distribution, settings, counting)
    study = open_study(path, layer, model, split)
    with shared.progress_bar("Analysing") as progress:
        write_text(output, report_page(study, scope, worst=worst, quick=quick, progress=progress))
    shared.emit(as_json, {"output": str(output), "notes": scope.basis(study)}, f"Wrote {output}.")
