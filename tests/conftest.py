import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

pytest_plugins = ["tests.formats.server"]

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=50,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Keep each test's projects, presets and window settings apart from the user's."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("DISCVIZ_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def corpora():
    """The folder of real corpora."""
    if not os.environ.get("DISCVIZ_CORPORA"):
        pytest.skip("real corpora are not shipped; set DISCVIZ_CORPORA to their folder")
    return Path(os.environ["DISCVIZ_CORPORA"]).resolve()
