import json

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from discviz.gui.editing.editor import Editor
from discviz.structure.naming import Names
from tests.gui.editing.monkey import strike

TURNS = [
    ("ada", "any ore, or clay?"),
    ("ben", "not me"),
    ("ben", "<b>robbed</b> again"),
    ("cy", "I have one"),
    ("ada", "thanks"),
]
# Target, then its parents with the likeliest first. The labels are ranked alike for every pair.
PARENTS = {1: [0], 2: [1, 0], 3: [0, 2, 1], 4: [3, 2, 1, 0]}


class Desk:
    """A window on two small dialogues whose scores are known, and a person at its keyboard."""

    def __init__(self, window, qtbot):
        self.window, self.space, self._qtbot = window, window.workspace, qtbot
        self.editor = window.findChild(Editor)

    def wait(self):
        QApplication.processEvents()

    @property
    def dialog(self):
        return next((d for d in self.window.findChildren(QDialog) if d.isVisible()), None)

    def focused(self):
        if other := QApplication.activePopupWidget() or self.dialog:
            return other.focusWidget() or other
        if not self.window.isActiveWindow():
            self.window.activateWindow()
            QTest.qWaitForWindowActive(self.window)
        return self.window.focusWidget()

    def press(self, keys):
        for key in keys.split():
            strike(self.focused(), key)
            self.wait()

    def type(self, text):
        QTest.keyClicks(self.focused(), text)

    @property
    def links(self):
        """Such as `1 → 2 Comment`, with a question mark while it is the model's."""
        dialogue = self.space.dialogue
        names = Names(dialogue)
        return sorted(names.full(r.id) + "?" * r.by_model for r in dialogue.relations)

    @property
    def cdus(self):
        return sorted(map(Names(self.space.dialogue).full, self.space.dialogue.cdu_by_id))

    @property
    def said(self):
        return self.window.statusBar().currentMessage()


@pytest.fixture
def chats(tmp_path):
    labels = {"Comment": 0.6, "Result": 0.3, "Contrast": 0.1}
    scores = [
        {"x": source, "y": target, "attach": 0.9 / 3**rank, "labels": labels}
        for target, sources in PARENTS.items()
        for rank, source in enumerate(sources)
    ]
    edus = [{"speaker": speaker, "text": text} for speaker, text in TURNS]
    gold = [{"x": 0, "y": 1, "type": "Result"}, {"x": 1, "y": 2, "type": "Explanation"}]
    dialogues = [
        {"id": "raw", "edus": edus, "relations": [], "scores": scores},
        {"id": "begun", "edus": edus, "relations": gold, "scores": scores},
    ]
    (path := tmp_path / "chats.json").write_text(json.dumps(dialogues))
    return path


@pytest.fixture
def desk(open_window, chats, qtbot):
    return Desk(open_window(chats), qtbot)
