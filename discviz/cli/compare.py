from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from discviz.base.errors import DiscvizError
from discviz.base.process import lasting_objects
from discviz.cli import _shared as shared
from discviz.cli._analysis import SplitOption, part_of
from discviz.cli._option_groups import DecoderOptions
from discviz.cli._window import needing_qt

if TYPE_CHECKING:
    from discviz.analysis.tables import Table


def command(
    gold: Annotated[Path, typer.Argument(metavar="GOLD", help="The annotated corpus.")],
    systems: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="NAME=FILE[,FILE...]...",
            help="A system, with one file a seed. A bare FILE is named by its stem.",
        ),
    ] = None,
    outputs: Annotated[
        list[Path] | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="A table to write, .tex or .csv, or a chart of --by, .pdf, .svg or .png; "
            "repeatable.",
        ),
    ] = None,
    table: Annotated[
        Literal["scores", "pairs", "tests", "labels", "alone", "changes"] | None,
        typer.Option("--table", help="The table to print and to write; scores by default."),
    ] = None,
    by: Annotated[
        str | None,
        typer.Option(
            metavar="WHAT",
            help="A row for each distance, label, speaker, turn, parents, size, cdu, game, "
            "dialogue, kind (of error) or confusion.",
        ),
    ] = None,
    measure: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="What --by shows, such as link-f1, link-r or missed."),
    ] = None,
    where: shared.WhereOption = None,
    test: Annotated[
        Literal["t", "permutation"],
        typer.Option(help="The t-test allows for games and seeds; the permutation test does not."),
    ] = "t",
    width: Annotated[str, typer.Option(metavar="LENGTH", help="Of a chart.")] = "7.7cm",
    mono: Annotated[bool, typer.Option("--mono", help="A chart in black and white.")] = False,
    subject: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The system to set the others against; the first."),
    ] = None,
    predictions: Annotated[
        list[str] | None,
        typer.Option("--predictions", metavar="[NAME=]FILE", help="One more system; repeatable."),
    ] = None,
    *,
    decoding: DecoderOptions,
    counting: shared.CountOption = "links",
    labels: shared.LabelsOption = None,
    read_as: Annotated[
        list[str] | None,
        typer.Option(
            "--read-as",
            metavar="[NAME=]HOW",
            help="As in evaluate: for every system, or for the one named; repeatable.",
        ),
    ] = None,
    split: SplitOption = None,
    layer: shared.LayerOption = None,
    fields: shared.FieldsOption = None,
    skip_bad: shared.SkipOption = False,
    as_json: shared.JsonOption = False,
) -> None:
    """Compare systems and their seeds, with p-values, or broken down by --by.

    Under --json, each pair's difference is b minus a.

    The tables are `scores` (mean F1 and sample deviation, with p against the subject), `pairs`
    (differences with 95% intervals), `tests` (every pair under both tests), `labels`, `alone` (gold
    links that no other system gets right) and `changes` (what the subject fixed and broke). In the
    last two, a system does what more than half of its seeds do.

    JSON: `systems` has `name`, `seeds`, `settings`, `in_sample`, `alone`, and the figures `link`,
    `labelled` and each of `labels`. A figure has the means `precision`, `recall` and `f1`, with
    `sd` and `by_seed`. `pairs` has `a`, `b`, and `link` and `labelled` with `difference`, `p`
    (corrected; null for a single dialogue), `raw_p`, `interval`, `fixed` and `broken`. `table` has
    the rows asked for. `distribution`, `counting`, `where`, `test` and `notes` say how it was
    counted.
    """
    from discviz.analysis.comparison_tables import table_of
    from discviz.analysis.evaluation import compare_files, predictions_in, read_as_by_system
    from discviz.analysis.labels import read_label_map
    from discviz.report.tables import as_text
    from discviz.structure.patterns import parse_pattern

    paths = _files_by_system([*(systems or []), *(predictions or [])])
    system = decoding.system(for_file=True)
    how = read_as_by_system(_read_as(read_as or [], paths), paths)
    wanted = _table_name(table, by, measure)
    pattern = None if where is None else parse_pattern(where)
    inputs = (gold, labels, split, *(path for seeds in paths.values() for path in seeds))
    for output in outputs or []:
        shared.keep_input(output, *filter(None, inputs))
    writers = [_writer(output, wanted, width, mono) for output in outputs or []]
    names = read_label_map(labels) if labels else None
    whole = shared.open_corpus(gold, layer, skip_bad, fields=fields)
    corpus = part_of(whole, split)
    with shared.progress_bar("Comparing") as progress, lasting_objects():
        files = {
            name: [
                predictions_in(path, whole, skip_bad=skip_bad, part=corpus, read_as=how.get(name))
                for path in seeds
            ]
            for name, seeds in paths.items()
        }
        found = compare_files(
            corpus, files, decoding.distribution, counting, names, subject, progress, system
        )
        found = replace(found.sliced(pattern), test=test)
        shown = table_of(found, wanted, measure)
    for write in writers:
        write(shown, found.basis)
    if as_json:
        for note in found.notes:
            shared.warn(note)
    data = found.as_data() | {"table": shown.records()} if as_json else {}
    shared.emit(as_json, data, as_text(shown, found.basis))


def _table_name(table: str | None, by: str | None, measure: str | None) -> str:
    from discviz.analysis.comparison_tables import measure_of

    if by is None:
        if measure is not None:
            raise DiscvizError("--measure needs --by")
        return table or "scores"
    if table:
        raise DiscvizError("--table and --by exclude each other")
    measure_of(by, measure)
    return by


def _writer(path: Path, table: str, width: str, mono: bool) -> Callable[[Table, list[str]], None]:
    """A function that writes the table or chart. A bad name is refused now, before the work."""
    from discviz.analysis.breakdowns import BREAKDOWNS
    from discviz.report.tables import TABLE_SUFFIXES, write_table

    def write(shown: Table, basis: list[str]) -> None:
        write_table(shown, path, basis)
        shared.warn(f"wrote {path}")

    if path.suffix.lower() in TABLE_SUFFIXES:
        return write
    if path.suffix.lower() not in (".pdf", ".svg", ".png"):
        raise DiscvizError(
            f"{path}: a table is written as .csv or .tex, a chart as .pdf, .svg or .png"
        )
    if table not in (*BREAKDOWNS, "labels"):
        raise DiscvizError(f"{path}: a chart needs --by, as in --by distance")

    from discviz.layout.picture import Paper, printed_width
    from discviz.report.plot import plot_figure

    with needing_qt():
        from discviz.gui.export.drawing import write_page

    paper = Paper(printed_width(width), mono=mono)

    def draw(shown: Table, _: list[str]) -> None:
        for note in (*write_page(plot_figure(shown, paper), path), f"wrote {path}"):
            shared.warn(note)

    return draw


def _read_as(arguments: list[str], names: Iterable[str]) -> dict[str, str]:
    """The values of `--read-as` by system. One without a name applies to all of `names`."""
    ways: dict[str, str] = {}
    for argument in arguments:
        named, _, how = argument.rpartition("=")
        meant = [named] if named else names
        for name in meant:
            if name in ways:
                raise DiscvizError(f"--read-as is given twice for {name}")
            ways[name] = how
    return ways


def _files_by_system(arguments: list[str]) -> dict[str, list[Path]]:
    """Parse `NAME=FILE,FILE`. A path that exists is taken whole, commas and equals signs too."""
    systems: dict[str, list[Path]] = {}
    for argument in arguments:
        name, files = "", argument
        if "=" in argument and not os.path.exists(argument):  # noqa: PTH110
            name, files = argument.split("=", 1)
        seeds = [files] if os.path.exists(files) else files.split(",")  # noqa: PTH110
        if not all(seeds):
            raise DiscvizError(f"{argument}: a file's name is missing; expected NAME=FILE,FILE")
        name = name.strip() or Path(seeds[0]).stem
        if name in systems:
            raise DiscvizError(f"two systems are named {name}; name each, as in NAME=FILE")
        # The shell does not expand a ~ that follows a comma.
        systems[name] = [Path(os.path.expanduser(seed)) for seed in seeds]  # noqa: PTH111
        if len(set(systems[name])) < len(seeds):
            raise DiscvizError(
                f"{argument}: a file is given twice, so its seeds would seem to agree"
            )
    return systems
