"""Rebuild the shipped models: `python -m discviz.experiments.rebuild GLOZZ FLAT_JSON`."""

from pathlib import Path

import typer

from discviz.base.paths import RESOURCES
from discviz.experiments.training import merged, train_model
from discviz.project.storage import load
from discviz.scoring.models import SHIPPED, SUFFIX

FOLDS = 8
CREDIT = (
    "STAC, by Asher, Hunter, Morey, Benamara and Afantenos (2016); "
    "flat form by Shi and Huang (2019). Licence: CC BY-NC-SA 4.0."
)


def rebuild(paths: list[Path], folder: Path = RESOURCES / "models") -> None:
    """Train every shipped model on these STAC corpora."""
    corpus = merged([load(path) for path in paths])
    for kind in SHIPPED:
        out = folder / f"{kind}{SUFFIX}"
        print(train_model(corpus, out, kind=kind, folds=FOLDS, credit=CREDIT).summary, flush=True)


if __name__ == "__main__":
    typer.run(rebuild)
