"""Keystrokes a link: a scripted annotator rebuilds gold from nothing through the real keys.

It knows the answer, reads the badges and the pickers as a person would, and never uses the mouse.
Every key counts, moving and grouping included; a key with Shift or Ctrl counts once.
"""

import os
import tempfile
from collections import Counter
from contextlib import contextmanager
from dataclasses import replace

from PySide6.QtCore import qInstallMessageHandler
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from benchmarks.timing import corpora, table
from discviz import formats
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue
from discviz.gui.app import build_window, start_qt
from discviz.gui.editing.editor import Editor
from discviz.gui.editing.picker import matching
from discviz.gui.workspace.document import read_project
from discviz.workbench.outline import Outline


def structure(dialogue: Dialogue) -> Counter:
    """The CDUs and relations, whatever their ids."""

    def name(id_: str) -> object:
        cdu = dialogue.cdu_by_id.get(id_)
        return frozenset(map(name, cdu.members)) if cdu else id_

    links = ((name(r.source), name(r.target), r.label, r.by_model) for r in dialogue.relations)
    return Counter([*map(name, dialogue.cdu_by_id), *links])


class Annotator:
    def __init__(self, window) -> None:
        self.window, self.space = window, window.workspace
        self.editor = window.findChild(Editor)
        self.cursor, self.picker = self.editor.cursor, self.editor.picker
        self.keys: Counter[str] = Counter()

    def press(self, purpose: str, *keys: str) -> None:
        for key in keys:
            chord = QKeySequence(key)[0]
            widget = self.picker.typed if self.picker.isVisible() else self.window.canvas
            QTest.keyClick(widget, chord.key(), chord.keyboardModifiers())
            self.keys[purpose] += 1
            QApplication.processEvents()
            while self.editor.suggestions.waiting:
                QTest.qWait(1)

    def choose(self, purpose: str, value: str, *, numbered: bool) -> None:
        """Type as little as brings the row within reach, and take it."""
        choices = self.picker.shown
        names = {"": [choice.value for choice in choices]}
        wanted = next((c.name for c in choices if c.value == value), None)
        wanted = (wanted or self.cursor.outline.names.unit(value)).removeprefix("π").split("[")[-1]
        for end in range(1, len(wanted) + 1) if wanted[0].isalnum() else ():
            if not wanted[:end].isascii() or wanted[end - 1] == ",":
                break
            names[wanted[:end]] = [choice.value for choice in matching(choices, wanted[:end])]

        def keys(typed: str) -> list[str]:
            row = names[typed].index(value)
            taking = [str(row + 1)] if numbered and row < 9 else [*["Down"] * row, "Return"]
            return [*typed, *taking]

        self.press(purpose, *min((keys(t) for t in names if value in names[t]), key=len))

    def walk(self, unit: str, chord: str = "") -> None:
        if not self.cursor.unit:
            self.press("moving", "Down")
        index = self.cursor.outline.index
        distance = index[unit] - index[self.cursor.unit]
        self.press("moving", *[chord + ("Down" if distance > 0 else "Up")] * abs(distance))

    def make(self, gold: Dialogue, id_: str, made: dict[str, str]) -> str:
        """The id in the window of a gold unit, which is grouped first if need be."""
        if id_ in gold.cdu_by_id and id_ not in made:
            members = [self.make(gold, member, made) for member in gold.cdu_by_id[id_].members]
            members.sort(key=self.cursor.outline.index.get)
            self.walk(members[0])
            outline = self.cursor.outline
            for member in members[1:] if members != outline.rest_of_turn(members[0]) else ():
                if outline.beside(self.cursor.unit, 1) == member:
                    self.press("grouping", "Shift+Down")
                else:
                    self.walk(member, "Ctrl+")
                    self.press("grouping", "Space")
            self.press("grouping", "G")
            made[id_] = self.space.dialogue.cdus[-1].id
        return made.get(id_, id_)

    def link(self, source: str, target: str, label: str) -> None:
        self.walk(target)
        parents = self.editor.suggestions.parents
        rank = next((rank for rank, p in enumerate(parents) if p.unit == source), None)
        again = any((r.source, r.target) == (source, target) for r in self.space.dialogue.relations)
        if rank is None or (again and parents[rank].label):
            self.press("parents", "L")
            self.choose("parents", source, numbered=False)
        else:
            self.press("parents", str(rank + 1))
            if parents[rank].label not in (None, label):
                self.press("labels", "Return")
        if self.picker.isVisible():
            self.choose("labels", label, numbered=True)

    def rebuild(self, gold: Dialogue) -> None:
        outline, made = Outline(gold), {}
        for unit in outline.order:
            target = self.make(gold, unit, made)
            for relation in map(gold.relation_by_id.get, outline.incoming[unit]):
                self.link(self.make(gold, relation.source, made), target, relation.label)


def annotate(window, gold: Corpus, *, blind: bool) -> tuple[Counter, int]:
    """The keys pressed, by purpose, and the number of dialogues that came out exactly as gold."""
    bare = tuple(dialogue.unannotated() for dialogue in gold.dialogues)
    corpus = replace(gold, dialogues=bare, path=None)
    window.workspace.adopt(read_project(corpus, None))
    window.workspace.set_blind(blind)
    window.canvas.setFocus()
    annotator, same = Annotator(window), 0
    for dialogue in gold.dialogues:
        annotator.rebuild(dialogue)
        same += structure(window.workspace.dialogue) == structure(dialogue)
        annotator.press("moving", "]")
    return annotator.keys, same


def _rows():
    gold = formats.load(corpora() / "stac-glozz")
    links = sum(len(dialogue.relations) for dialogue in gold.dialogues)
    for blind in (False, True):
        with scripted_window() as window:
            keys, same = annotate(window, gold, blind=blind)
        counts = [keys[name] for name in ("parents", "labels", "grouping", "moving")]
        title = "blind mode" if blind else "held-out suggestions"
        rebuilt = f"{same} of {len(gold.dialogues)}"
        yield title, rebuilt, links, *(f"{n / links:.2f}" for n in (*counts, sum(counts)))


@contextmanager
def scripted_window(*, synchronous: bool = False):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as home:
        os.environ["DISCVIZ_HOME"] = home
        if not QApplication.instance():
            start_qt()
        # The offscreen platform complains at every pop-up.
        qInstallMessageHandler(lambda *_: None)
        window = build_window(synchronous=synchronous)
        window.show()
        # Painting would take most of the time, and changes no count.
        window.setUpdatesEnabled(False)
        QTest.qWaitForWindowActive(window)
        yield window
        window.close()


def main() -> None:
    header = "", "Rebuilt exactly", "Links", "Parent", "Label", "Grouping", "Moving", "All keys"
    table("Keystrokes a link, STAC in Glozz", header, _rows())


if __name__ == "__main__":
    main()
