from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from discviz.base.errors import DiscvizError
from discviz.base.words import counted
from discviz.cli import _shared as shared
from discviz.cli._analysis import SplitOption, part_of, scores_of
from discviz.cli._option_groups import DecoderOptions, ParserFile


def command(
    path: shared.PathArgument,
    output: Annotated[Path, typer.Option("--output", "-o", help="Where the predictions go.")],
    *,
    parser: ParserFile,
    model: shared.ModelOption = None,
    decoding: DecoderOptions,
    cdus: Annotated[
        bool, typer.Option("--cdus", help="Predict CDUs too; needs --to glozz or stac-json.")
    ] = False,
    to: shared.FormatOption = None,
    replace: shared.ReplaceOption = False,
    split: SplitOption = None,
    layer: shared.LayerOption = None,
    fields: shared.FieldsOption = None,
    skip_bad: shared.SkipOption = False,
    as_json: shared.JsonOption = False,
) -> None:
    """Predict each dialogue's links, and write them in input order.

    The file is flat JSON, unless --to or its suffix names another format. It records the
    distribution, model and settings. Scores in the input are used instead of any model but a
    function.

    JSON: `optimal`, `settings`, `chosen`, `models` if several were chosen, and `decode_seconds`,
    which leaves out reading, scoring and writing.
    """
    from discviz.formats import FORMATS, format_of
    from discviz.formats.saving import check_format, why_not_writable
    from discviz.project.any_format import save
    from discviz.systems.default import reason
    from discviz.systems.parsing import parse

    system = decoding.system(model, for_file=bool(parser.predictions))
    check_format(to or "json")
    if unfit := why_not_writable(to or format_of(output) or "json"):
        raise DiscvizError(f"{output}: {unfit}")
    if cdus and (not FORMATS[to or "json"].has_cdus or system.distribution != "head"):
        raise DiscvizError("--cdus needs the head distribution, and --to glozz or stac-json")
    shared.keep_input(
        output, path, system.file, *filter(None, (parser.predictions, parser.labels, split))
    )
    whole = shared.open_corpus(path, layer, skip_bad, fields=fields)
    corpus = part_of(whole, split)
    study, lineup, notes = scores_of(corpus, parser, system, whole, skip_bad)
    for note in (*study.notes_on_file(lineup), *notes):
        shared.warn(note)
    with shared.progress_bar("Parsing") as progress:
        scorer = lineup.system.scorer(study.layers)
        predicted, results, seconds, note = parse(corpus, lineup.system, scorer, cdus, progress)
    if note:
        shared.warn(note)
    save(predicted, output, to, layer="model", replace=replace)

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
    if len(choices := scorer.choices()) > 1:
        data["models"] = {model: [d.id for d in dialogues] for model, dialogues in choices.items()}
    elif chosen := scorer.chosen():
        text += f"\n{reason(chosen)} The model is {chosen}; --model NAME chooses another."
    shared.emit(as_json, data, text)
