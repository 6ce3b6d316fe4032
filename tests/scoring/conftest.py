import pytest

from discviz.scoring.stacking import Recipe
from discviz.scoring.training import fit_model, select
from tests.notation import STAC
from tests.scoring.bargains import bargains


@pytest.fixture(scope="session")
def games():
    """Enough links for every stage of the default model."""
    return bargains(games=4, each=45).dialogues


@pytest.fixture(scope="session")
def stacked(games):
    return fit_model(select(games), STAC, Recipe(folds=2), "stacked")
