from typing import Annotated, Literal

import typer

from discviz.cli import _shared as shared
from discviz.cli._analysis import SplitOption, open_study


def command(
    path: shared.PathArgument,
    save: Annotated[
        str | None, typer.Option("--save", metavar="NAME", help="Keep the result as a preset.")
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option("--only", metavar="NAME", help="Search just this setting; repeatable."),
    ] = None,
    measure: Annotated[
        Literal["both", "link", "labelled"],
        typer.Option("--measure", help="The F1 to raise; both is their mean."),
    ] = "both",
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
    """Search the decoder's settings, and report the gain on games that the search did not see."""
    from discviz.analysis.tuned import note_tuning
    from discviz.analysis.tuning import tune
    from discviz.decoding.presets import save_preset
    from discviz.report.scope import Scope

    distribution = distribution or "head"
    scope = Scope(
        distribution, shared.decoder_settings(preset, distribution, decoder, changes), counting
    )
    study = open_study(path, layer, model, split)
    with shared.progress_bar("Tuning") as progress:
        run = scope.run(study, progress)
        tuning = tune(run, measure, only or (), progress)
    basis = scope.basis(study, starting=True)
    data = {
        "settings": tuning.settings.as_data(),
        "changes": tuning.changes,
        "unseen": {
            name: {
                "start": d.first,
                "tuned": d.second,
                "gain": d.gain,
                "interval": d.interval,
                "p": d.p,
            }
            for name, d in tuning.unseen.items()
        },
        "in_sample": tuning.in_sample,
        "games": tuning.games,
        "folds": tuning.folds,
        "distribution": distribution,
        "counting": counting,
        "notes": basis,
    }
    # Printed first, so that a preset that cannot be saved does not cost the search.
    shared.emit(as_json, data, "\n".join([str(tuning), *basis]))
    if tuning.changes:
        note_tuning(tuning.settings, (case.dialogue for case in run.cases))
    if save is not None:
        save_preset(save, tuning.settings)
        shared.warn(f"saved; use it with --preset {save}")
