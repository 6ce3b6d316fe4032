from typing import Annotated, Literal

import typer

from discviz.base.process import lasting_objects
from discviz.cli import _shared as shared
from discviz.cli import _team as team


def command(
    paths: team.PathsArgument,
    by: Annotated[
        Literal["pair", "person", "label", "feature", "dialogue", "round"],
        typer.Option(help="The table to print and to write."),
    ] = "pair",
    output: team.TableOption = None,
    distribution: shared.DistributionOption = None,
    fields: shared.FieldsOption = None,
    as_json: shared.JsonOption = False,
) -> None:
    """Measure how far annotators agree on links, labels, acts, CDUs and EDU boundaries.

    Each pair of people is compared on the dialogues that both have done. F1 counts directed pairs
    of EDUs, those with their label, CDUs with the same EDUs, and boundaries inside a turn. The
    pieces of an EDU that only one has cut count as one unit.

    Kappa is Cohen's. For links it classes each EDU by how far back its parents lie, and for CDUs by
    those that start there. For labels it covers the links that both have, for acts the EDUs to
    which both gave one, and for boundaries the gaps between words. Over several people it pools
    each pair both ways round, which is Fleiss's kappa if all have done the same dialogues.

    JSON: `pairs`, each with `a`, `b`, `dialogues`, `recut` (how many were cut otherwise), the F1s
    `link`, `labelled`, `cdu` and `boundary`, then `link_kappa`, `label_kappa`, `act_kappa`,
    `cdu_kappa`, `boundary_kappa`, `shared_links`, `same_label` and `differences`. The other tables
    are `everyone`, `people`, `labels`, `features` and, if --by asks, `dialogues` or `rounds`.
    """
    from discviz.team.agreement import agreement
    from discviz.team.people import annotators

    layers, _, project = team.read_layers(paths, output, fields)
    with shared.progress_bar("Comparing") as progress, lasting_objects():
        found = agreement(annotators(layers), distribution or "head", progress, project=project)
        table = found.table(by)
    team.show(table, found.basis, output, found.as_data(by) if as_json else None, project)
