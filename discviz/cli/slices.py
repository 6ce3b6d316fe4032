import shlex
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from discviz.cli import _shared as shared
from discviz.cli._analysis import SplitOption, part_of, subject_of
from discviz.cli._option_groups import DecoderOptions, ParserFile


def command(
    gold: Annotated[Path, typer.Argument(metavar="GOLD", help="The annotated corpus.")],
    *,
    parser: ParserFile,
    against: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Another parser's output: find where the two differ."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="TABLE", help="A .tex or .csv file to write."),
    ] = None,
    model: shared.ModelOption = None,
    decoding: DecoderOptions,
    counting: shared.CountOption = "links",
    split: SplitOption = None,
    layer: shared.LayerOption = None,
    fields: shared.FieldsOption = None,
    as_json: shared.JsonOption = False,
) -> None:
    """Find the patterns of links on which a parser fails more than label and distance explain.

    Patterns are chosen on some games, and shown only if they hold on the others.

    A pattern has up to three terms, on labels, structure, acts, speakers and the 250 commonest
    words. It needs 8 links, and 10 points more errors than all links of the same labels and
    distances, so one that holds most of those links goes unnoticed. The other half of the games
    tests it, with Bonferroni's correction at 1%. Of patterns that share most of their errors, only
    the clearest is shown.

    JSON: `slices`, best first, each with `pattern`, `sentence` and `rule`.
    """
    from discviz.analysis.weak_spots import weak_spots
    from discviz.report.tables import require_table_name, write_table

    if output:
        require_table_name(output)
        shared.keep_input(
            output, *filter(None, (gold, parser.predictions, against, parser.labels, split))
        )
    system = decoding.system(model)
    whole = shared.open_corpus(gold, layer, fields=fields)
    corpus, runs = part_of(whole, split), []
    with shared.progress_bar("Searching") as progress:
        distribution = decoding.distribution
        files = [parser, parser._replace(predictions=against)] if against else [parser]
        for file in files:
            study, lineup, notes = subject_of(corpus, file, distribution, system, whole)
            run = study.judge_or_refuse(replace(lineup, counting=counting), progress)
            runs.append(replace(run, notes=(*run.notes, *notes)))
            # The second is judged against the same gold links as the first.
            distribution = run.distribution
        found = weak_spots(runs[0], runs[1] if against else None, progress)
    if output:
        write_table(found.table, output, found.basis)
        shared.warn(f"wrote {output}")
    lines = []
    for number, spot in enumerate(found.spots, 1):
        dialogue, first, last = spot.example
        lines += [
            f"{number}. {spot.sentence}",
            f"   Errors:  {spot.mistaken}",
            f"   Pattern: {spot.pattern}",
            *([f"   Rule:    {spot.rule}"] if spot.rule else []),
            f"   Example: --dialogue {shlex.quote(dialogue)} --edus {first}-{last}\n",
        ]
    shared.emit(as_json, found.as_data(), "\n".join([*lines, found.summary, *found.basis]))
