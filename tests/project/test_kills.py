"""DISCVIZ_LONG=1 makes it 50 kills of each kind."""

import os
import random
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from discviz import formats
from discviz.base.paths import SAMPLE_DATA
from discviz.project import open_project
from tests.project.victim import digest


@pytest.mark.parametrize(("mode", "kills"), [("window", 1), ("project", 4)])
def test_a_killed_process_reopens_with_every_finished_edit(mode, kills):
    corpus, rng = formats.load(SAMPLE_DATA / "game1"), random.Random(0)
    for seed in range(50 if os.environ.get("DISCVIZ_LONG") else kills):
        command = [sys.executable, "-m", "tests.project.victim", mode, str(seed)]
        root = Path(__file__).parents[2]
        with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True) as victim:
            said = victim.stdout.readline() + victim.stdout.readline()
            time.sleep(rng.random() * 0.3)
            assert victim.poll() is None
            victim.kill()
            words = (said + victim.stdout.read()).split()
        states = [word for word in words if len(word) == 64]
        # An edit that was under way is there whole, or not at all.
        allowed = states[words.count("done") - 1 :]
        with closing(open_project(corpus)) as project:
            assert digest(project.revisions[project.edited]) in allowed
            assert not project.notices
