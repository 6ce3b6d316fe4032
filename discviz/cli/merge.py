from pathlib import Path
from typing import Annotated

import typer

from discviz.base.process import lasting_objects
from discviz.base.words import counted, some
from discviz.cli import _shared as shared
from discviz.cli import _team as team


def command(
    paths: team.PathsArgument,
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", metavar="OUT.discviz", help="A project to make, or to add to."
        ),
    ],
    majority: Annotated[
        bool, typer.Option("--majority", help="Start gold from what most agree on, not all.")
    ] = False,
    fields: shared.FieldsOption = None,
    as_json: shared.JsonOption = False,
) -> None:
    """Make one project with everyone's layer, and a gold layer of what all agree on."""
    from discviz.workbench.campaign import merge

    with shared.progress_bar("Merging") as progress, lasting_objects():
        merged = merge(paths, output, majority, progress, shared.chosen_fields(fields))
    for note in merged.notes:
        shared.warn(note)
    text = (
        f"{output} has the work of {some(merged.people, 8) or 'nobody'}. Its layer {merged.gold} "
        f"has {counted(merged.agreed, 'relation')}, with {counted(merged.open, 'question')} open."
    )
    shared.emit(as_json, merged._asdict(), text)
