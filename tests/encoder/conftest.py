import pytest

import discviz
from tests.gui.conftest import new_window, open_window, settle  # noqa: F401
from tests.scoring.bargains import bargains

SMALL = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture(scope="session")
def small():
    """The name of a small encoder."""
    pytest.importorskip("transformers", reason='needs the extra: pip install ".[neural]"')
    # Tests run side by side, where more threads would only get in each other's way.
    pytest.importorskip("torch").set_num_threads(1)
    return SMALL


@pytest.fixture(scope="session")
def gold(tmp_path_factory):
    path = tmp_path_factory.mktemp("gold") / "gold.json"
    discviz.save(bargains(games=4, each=4), path)
    return path


@pytest.fixture(scope="session")
def trained(small, gold):
    """The report of a run in two folds."""
    from discviz.experiments.fine_tuning import FineTuning

    out = gold.with_name("mine.safetensors")
    return FineTuning(discviz.load(gold), out, small, epochs=1).train("maxent", 2)
