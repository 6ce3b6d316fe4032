from typing import Annotated, Literal

import typer

from discviz.cli import _shared as shared
from discviz.cli import _team as team


def command(
    paths: team.PathsArgument,
    by: Annotated[
        Literal["person", "dialogue", "waiting"], typer.Option(help="What a row is.")
    ] = "person",
    output: team.TableOption = None,
    fields: shared.FieldsOption = None,
    as_json: shared.JsonOption = False,
) -> None:
    """Show who has been given which dialogues, which are done, and what is waiting.

    JSON: `rows`.
    """
    from discviz.team.workload import workload

    layers, _, project = team.read_layers(paths, output, fields)
    table = workload(layers, by)
    team.show(table, (), output, {"rows": table.records()} if as_json else None, project)
