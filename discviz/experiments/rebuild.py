"""Rebuild the shipped models: `python -m discviz.experiments.rebuild --help`.

Leave out the standard test splits, to keep them unseen. Each fold of `neural` leaves out two of the
folds of `stac`, so rebuild it after any change to those.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import typer

from discviz.discourse.genres import GENRES, PROFILES, Profiles
from discviz.experiments.training import pooled_corpora, train_model
from discviz.project.any_format import load
from discviz.scoring.models import load_model, model_path
from discviz.systems.neural import SHIPPED_FILE, SHIPPED_PLAIN

app = typer.Typer(add_completion=False)
_STAC = (
    "STAC, by Asher, Hunter, Morey, Benamara and Afantenos (2016); "
    "flat form by Shi and Huang (2019). Licence: CC BY-NC-SA 4.0."
)


class Build(NamedTuple):
    """How a shipped model is trained."""

    credit: str
    folds: int
    kind: str = "default"


BUILDS = {
    "stac": Build(_STAC, 8),
    "maxent": Build(_STAC, 8, "maxent"),
    "molweni": Build("Molweni, by Li et al. (2020). Licence: Apache-2.0.", 10),
    "minecraft": Build(
        "The Minecraft Structured Dialogue Corpus, by Thompson, Hunter and Asher (2024). "
        "Licence: CC0.",
        5,
    ),
    "annodis": Build(
        "ANNODIS, by Afantenos et al. (2012); conversion by DISRPT. Licence: CC BY-NC-SA 3.0.", 5
    ),
}


@app.command()
def model(name: str, paths: list[Path]) -> None:
    """Train one shipped model on these corpora."""
    corpus = pooled_corpora([load(path) for path in paths])
    print(train_model(corpus, model_path(name), **BUILDS[name]._asdict()).summary)


@app.command()
def neural(paths: list[Path]) -> None:
    """Train the encoder's adapters, on the corpora that `stac` was trained on."""
    from discviz.experiments.fine_tuning import FineTuning

    corpus = pooled_corpora([load(path) for path in paths])
    run = FineTuning(corpus, SHIPPED_FILE, "FacebookAI/roberta-base", say=print)
    print(run.beside(load_model(SHIPPED_PLAIN), folds=4).summary)


@app.command()
def profiles(stac: Path, molweni: Path, minecraft: Path, annodis: Path) -> None:
    """Count the words by which `default` chooses."""
    corpora = (load(path).dialogues for path in (stac, molweni, minecraft, annodis))
    np.savez_compressed(PROFILES, **vars(Profiles.of(dict(zip(GENRES, corpora, strict=True)))))


if __name__ == "__main__":
    app()
