"""What `agree`, `merge` and `progress` share."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from discviz.base.process import lasting_objects
from discviz.cli import _shared as shared

if TYPE_CHECKING:
    from discviz.analysis.tables import Table
    from discviz.project.file.reading import Contents
    from discviz.team.campaign import Everyone

PathsArgument = Annotated[
    list[Path],
    typer.Argument(
        metavar="PATH...",
        help="Projects, a folder of them, a corpus with several layers, or one file a person.",
    ),
]
TableOption = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="TABLE", help="A .tex or .csv file to write."),
]


def read_layers(
    paths: Sequence[Path], output: Path | None, fields: shared.FieldsOption
) -> Everyone:
    """Read everyone's layer, after refusing an `output` that cannot take the table."""
    from discviz.report.tables import require_table_name
    from discviz.team import campaign

    if output:
        require_table_name(output)
        shared.keep_input(output, *paths)
    with shared.progress_bar("Reading") as progress, lasting_objects():
        everyone = campaign.layers_in(paths, progress, fields)
    for note in everyone.notes:
        shared.warn(note)
    return everyone


def show(
    table: Table,
    basis: Sequence[str],
    output: Path | None,
    data: Mapping[str, object] | None,
    project: Contents | None = None,
) -> None:
    """Print `data` as JSON if there is any, and else the table."""
    from discviz.report.tables import as_text, write_table
    from discviz.team.tables import for_export

    if output:
        write_table(for_export(table, project.state) if project else table, output, basis)
        shared.warn(f"wrote {output}")
    shared.emit(data is not None, data or {}, as_text(table, basis))
