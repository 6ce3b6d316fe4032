from dataclasses import replace
from typing import Annotated, Literal

import typer

from discviz.cli import _shared as shared
from discviz.cli._analysis import SplitOption, part_of, scores_of
from discviz.cli._option_groups import DecoderOptions, ParserFile


def command(
    path: shared.PathArgument,
    save: Annotated[
        str | None, typer.Option("--save", metavar="NAME", help="Keep the result as a preset.")
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(
            "--only", metavar="NAME", help="Search just this setting, or rules; repeatable."
        ),
    ] = None,
    measure: Annotated[
        Literal["both", "link", "labelled"],
        typer.Option("--measure", help="The F1 to raise; both is their mean."),
    ] = "both",
    *,
    parser: ParserFile,
    model: shared.ModelOption = None,
    decoding: DecoderOptions,
    counting: shared.CountOption = "links",
    split: SplitOption = None,
    layer: shared.LayerOption = None,
    fields: shared.FieldsOption = None,
    as_json: shared.JsonOption = False,
) -> None:
    """Search the decoder's settings, and report the gain on games that the search did not see.

    It changes one setting at a time to its best value, in up to two rounds. To measure the gain, it
    scores each of four folds of games with the settings found on the others. The settings that it
    offers come from all the games, so later scores with them there are marked in-sample.
    """
    from discviz.analysis.evaluation import DECODED_BY
    from discviz.analysis.tuning import tune
    from discviz.systems.presets import save_preset

    system = decoding.system(model, for_file=bool(parser.predictions))
    whole = shared.open_corpus(path, layer, fields=fields)
    corpus = part_of(whole, split)
    study, lineup, notes = scores_of(corpus, parser, system, whole)
    with shared.progress_bar("Tuning") as progress:
        run = study.judge_or_refuse(replace(lineup, counting=counting), progress)
        tuning = tune(run, measure, only or (), progress)
    notes = [note.replace(DECODED_BY, "The search started from") for note in notes]
    basis = [*run.basis_for_tuning, *notes]
    data = {
        "settings": tuning.settings.as_data(),
        "changes": tuning.changes,
        "unseen": {
            name: {
                "start": change.first,
                "tuned": change.second,
                "gain": change.gain,
                "interval": change.interval,
                "p": change.p,
            }
            for name, change in tuning.unseen.items()
        },
        "in_sample": tuning.in_sample,
        "games": tuning.games,
        "folds": tuning.folds,
        "distribution": run.distribution,
        "counting": counting,
        "notes": basis,
    }
    # Printed first, so that a preset that cannot be saved does not cost the search.
    shared.emit(as_json, data, "\n".join([str(tuning), *basis]))
    if save is not None:
        seen = (case.dialogue for case in run.cases)
        tuned = lineup.system.tuned(tuning.settings, corpus.name, seen)
        save_preset(save, tuned if tuning.changes else lineup.system)
        code = f" --model {model}" if system.code else ""
        shared.warn(f"saved; use it with --preset {save}{code}")
