from contextlib import closing
from dataclasses import replace

import pytest

from discviz.base.paths import SAMPLE_DATA
from discviz.project.opening import open_project
from discviz.workbench.session import restored_session


@pytest.fixture
def project():
    with closing(open_project(SAMPLE_DATA)) as opened:
        yield opened


def test_a_stored_session_comes_back_whole(project):
    first = restored_session(project, project.layers)
    lineup = replace(first.lineup.adding("copy", first.lineup.system), counting="rooted")
    session = first._replace(lineup=lineup, dialogue="d7", blind=True, layout="annotate")
    session.store(project)
    assert restored_session(project, project.layers) == session


def test_a_model_that_is_gone_gives_way_to_the_default_one_with_a_notice(project, tmp_path):
    first = restored_session(project, project.layers)
    system = replace(first.lineup.system, model=str(tmp_path / "gone.dvmodel"))
    first._replace(lineup=first.lineup.with_system(system)).store(project)
    assert restored_session(project, project.layers).lineup.system.model == "default"
    assert "gone.dvmodel is gone" in project.notices[-1]


def test_damaged_lanes_are_reported_and_the_place_is_kept(project):
    project.remember("workspace", {"lineup": {"lanes": [{}]}, "dialogue": "d7"})
    session = restored_session(project, project.layers)
    assert (session.dialogue, session.lineup.reference) == ("d7", project.edited)
    assert "could not be restored" in project.notices[-1]
