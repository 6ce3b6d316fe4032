"""DISCVIZ_LONG=1 makes it 10,000 actions on real dialogues."""

import os
import random

import pytest
from PySide6.QtWidgets import QApplication, QDialog

from discviz.base.paths import SAMPLE_DATA
from discviz.project import read_corpus
from tests.gui.editing.monkey import Monkey


def _romp(window, actions, seed):
    """pytest-qt fails the test on an exception in any slot."""
    space, rng = window.workspace, random.Random(seed)
    monkey, opened = Monkey(window, rng), list(space.document.dialogues)
    edits = []
    space.rows_replaced.connect(lambda *rows: edits.append(rows))
    for count in range(actions):
        monkey.act()
        if count % 60 == 0 and not QApplication.activeModalWidget():
            space.go(rng.choice(space.document.dialogues).id)
    for other in (QApplication.activePopupWidget(), *window.findChildren(QDialog)):
        if other:
            other.close()
    assert len(edits) > actions / 100
    assert list(read_corpus(space.document.project.path).dialogues) == space.document.dialogues
    space.undo_stack.setIndex(0)
    assert space.document.dialogues == opened


def test_random_actions_on_the_samples_raise_nothing_and_can_all_be_undone(open_window):
    _romp(open_window(SAMPLE_DATA), 200, 1)


@pytest.mark.parametrize(
    ("folder", "long_run"),
    [("stac-glozz", 6000), ("glozz-edge-cases", 2000), ("stac-draft", 1000), ("annodis", 1000)],
)
def test_random_actions_on_real_dialogues_raise_nothing(open_window, corpora, folder, long_run):
    long = bool(os.environ.get("DISCVIZ_LONG"))
    if not long and folder != "glozz-edge-cases":
        pytest.skip("only in the long run; set DISCVIZ_LONG=1")
    _romp(
        open_window(corpora / folder),
        long_run if long else 200,
        int(os.environ.get("DISCVIZ_LONG", 0)),
    )
