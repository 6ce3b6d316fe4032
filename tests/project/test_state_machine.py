"""Random edits, undo, redo, reopening and exports, against a plain list of snapshots.

DISCVIZ_LONG=1 makes it a long run.
"""

import os
import random
import tempfile
from collections import Counter
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from PySide6.QtGui import QUndoStack

from discviz.base.paths import SAMPLE_DATA
from discviz.gui.workspace.document import Document, open_project
from discviz.project import storage
from discviz.project.changes import change_table, family, filled
from discviz.structure.distribution import distribute
from tests.random_edits import applied, random_change


def meaning(dialogues):
    """All that a Glozz export holds, with no ids: new ones are made for a pasted chat."""
    things = {one.id: one for d in dialogues for one in (*d.edus, *d.cdus, *d.relations)}

    def name(id_):
        one = things[id_]
        if hasattr(one, "text"):
            return one.speaker, one.text, filled(one.features)
        parts = [part for part in getattr(one, "members", ()) if part in things]
        return frozenset(map(name, parts)), one.by_model, filled(one.features)

    found = Counter()
    for dialogue in dialogues:
        found[tuple(map(name, dialogue.position)), filled(dialogue.features)] += 1
        found.update(map(name, dialogue.cdu_by_id))
        found.update(
            (name(r.source), name(r.target), r.label, r.by_model, filled(r.features))
            for r in dialogue.relations
            if r.source in things and r.target in things
        )
    return found


def flat(dialogue, inventory):
    graph = distribute(dialogue, "head", inventory)
    words = [(edu.speaker, edu.text) for edu in dialogue.edus]
    return words, {link: origin.by_model for link, origin in graph.items()}


class Editing(RuleBasedStateMachine):
    def __init__(self, corpus):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        os.environ["DISCVIZ_HOME"] = self.folder.name
        self.corpus, self.files = corpus, 0
        self.history, self.now = [list(corpus.dialogues)], 0
        self.open()

    def open(self):
        self.stack = QUndoStack()
        self.document = Document(open_project(self.corpus, None), self.stack)
        self.history, self.now = [self.history[self.now]], 0

    def new_path(self, suffix=""):
        self.files += 1
        return Path(self.folder.name, f"out{self.files}{suffix}")

    def change(self, before, after):
        self.document.replace("edit", before, after)
        if before != after:
            self.history[self.now + 1 :] = [applied(self.history[self.now], before, after)]
            self.now += 1

    @rule(seed=st.integers(0, 10**6), count=st.integers(1, 8))
    def edit(self, seed, count):
        rng = random.Random(seed)
        for _ in range(count):
            self.change(*random_change(rng, self.history[self.now], self.corpus.sources))

    @rule(row=st.integers(0, 20))
    def revert(self, row):
        dialogues, project = self.document.dialogues, self.document.revision
        present = dialogues[family(project, dialogues, row % len(dialogues))]
        if opened := {d.id: d for each in present for d in project.originals(each)}:
            self.change(present, list(opened.values()))
            assert all(project.state(each) == "untouched" for each in opened.values())

    @precondition(lambda self: self.now > 0)
    @rule(steps=st.integers(1, 6))
    def undo(self, steps):
        for _ in range(min(steps, self.now)):
            self.stack.undo()
            self.now -= 1

    @precondition(lambda self: self.now + 1 < len(self.history))
    @rule()
    def redo(self):
        self.stack.redo()
        self.now += 1

    @rule(name_it=st.booleans())
    def reopen(self, name_it):
        table = change_table(self.document.revision)
        if name_it:
            self.document.project.save_as(self.new_path(".discviz"))
        self.document.project.close()
        self.open()
        assert change_table(self.document.revision) == table

    @rule()
    def export_glozz(self):
        storage.save(self.document.corrected(), path := self.new_path(), "glozz")
        again, expected = storage.load(path).dialogues, self.history[self.now]
        assert meaning(again) == meaning(expected)
        spans = {edu.id: edu.spans for dialogue in again for edu in dialogue.edus}
        assert all(spans[edu.id] == edu.spans for d in expected for edu in d.edus if edu.spans)

    @rule()
    def export_json(self):
        storage.save(self.document.corrected(), path := self.new_path(".json"), "json")
        again, inventory = storage.load(path).dialogues, self.corpus.inventory
        assert [flat(d, inventory) for d in again] == [
            flat(d, inventory) for d in self.history[self.now]
        ]

    @invariant()
    def memory_and_disk_hold_what_is_expected(self):
        expected = self.history[self.now]
        assert self.document.dialogues == expected
        assert list(storage.load(self.document.project.path).dialogues) == expected
        assert self.document.original.dialogues == self.corpus.dialogues
        assert len({dialogue.id for dialogue in expected}) == len(expected)

    @invariant()
    def offsets_point_at_the_words(self):
        for dialogue in self.document.dialogues:
            text = self.corpus.sources.get(f"text/{dialogue.document}.ac", b"").decode()
            assert all(text[slice(*e.spans[0])] == e.text for e in dialogue.edus if e.spans)

    def teardown(self):
        self.document.project.close()
        self.folder.cleanup()


def test_random_edits_undo_redo_reopening_and_exports_find_no_difference(qapp):
    corpus = storage.load(SAMPLE_DATA / "game1")
    examples = 200 if os.environ.get("DISCVIZ_LONG") else 8
    run_state_machine_as_test(
        lambda: Editing(corpus), settings=settings(max_examples=examples, stateful_step_count=25)
    )
