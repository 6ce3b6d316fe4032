"""Random edits, undo, redo, reopening and exports in several layers, against plain lists.

DISCVIZ_LONG=1 makes it a long run.
"""

import os
import random
import tempfile
from collections import Counter
from contextlib import nullcontext
from dataclasses import replace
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

from discviz.project import incoming, open_project, storage
from discviz.project.changes import change_table, family, filled
from discviz.structure.distribution import distribute
from tests.project.helpers import known, two_layers
from tests.random_edits import random_change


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
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        os.environ["DISCVIZ_HOME"] = self.folder.name
        self.files = 0
        self.source = two_layers(Path(self.folder.name))
        self.corpus = storage.load(self.source)
        self.project = open_project(self.source)
        self.opened = {name: tuple(each) for name, each in self.project.revisions.items()}
        self.layers = {name: list(each) for name, each in self.opened.items()}
        self.edited = "GOLD"
        self.done, self.undone = [], []

    @property
    def revision(self):
        return self.project.revisions[self.edited]

    @property
    def expected(self):
        return self.layers[self.edited]

    def new_path(self, suffix=""):
        self.files += 1
        return Path(self.folder.name, f"out{self.files}{suffix}")

    def swap(self, layer, row, before, after):
        dialogues = self.layers[layer]
        ahead_of = dialogues[row].id if dialogues[row:] else None
        self.project.replace(layer, before, after, ahead_of)
        dialogues[row : row + len(before)] = after
        return layer, row, after, before

    def change(self, before, after):
        row = self.expected.index(before[0]) if before else len(self.expected)
        self.done.append(self.swap(self.edited, row, before, after))
        self.undone = []

    @rule(seed=st.integers(0, 10**6), count=st.integers(1, 8), batched=st.booleans())
    def edit(self, seed, count, batched):
        rng = random.Random(seed)
        with self.project.batch() if batched else nullcontext():
            for _ in range(count):
                self.change(*random_change(rng, self.expected, self.corpus.sources))

    @rule(row=st.integers(0, 20))
    def revert(self, row):
        present = self.expected[family(self.revision, self.expected, row % len(self.expected))]
        if opened := {d.id: d for each in present for d in self.revision.originals(each)}:
            self.change(present, list(opened.values()))
            assert all(self.revision.state(d) != "in progress" for d in opened.values())

    @precondition(lambda self: self.done)
    @rule(steps=st.integers(1, 6))
    def undo(self, steps):
        for _ in range(min(steps, len(self.done))):
            self.undone.append(self.swap(*self.done.pop()))

    @precondition(lambda self: self.undone)
    @rule()
    def redo(self):
        self.done.append(self.swap(*self.undone.pop()))

    @precondition(lambda self: len(self.layers) < 4)
    @rule()
    def add_layer(self):
        copy = replace(self.revision.corrected(), path=None)
        new = incoming("copy", copy, known(self.project))
        self.project.put(new)
        name, tied = new.layer.name, new.layer.dialogues
        assert [d.over(()) for d in tied] == [d.over(()) for d in self.expected]
        self.opened[name], self.layers[name] = tied, list(tied)

    @precondition(lambda self: len(self.layers) > 1)
    @rule(number=st.integers(0, 3))
    def remove_layer(self, number):
        others = [name for name in self.layers if name != self.edited]
        self.project.remove(name := others[number % len(others)])
        del self.layers[name], self.opened[name]
        self.done, self.undone = [], []

    @rule(number=st.integers(0, 3))
    def switch_layer(self, number):
        self.edited = list(self.layers)[number % len(self.layers)]
        self.project.set_edited(self.edited)

    @rule(name_it=st.booleans(), touch=st.booleans())
    def reopen(self, name_it, touch):
        tables = [change_table(each) for each in self.project.revisions.values()]
        if name_it:
            self.project.save_as(self.new_path(".discviz"))
        self.project.close()
        if touch:
            next(self.source.rglob("*.aa")).touch()
        self.project = open_project(self.source)
        self.done, self.undone = [], []
        assert not self.project.notices
        assert [change_table(each) for each in self.project.revisions.values()] == tables

    @rule()
    def export_glozz(self):
        storage.save(self.revision.corrected(), path := self.new_path(), "glozz")
        again, expected = storage.load(path).dialogues, self.expected
        assert meaning(again) == meaning(expected)
        spans = {edu.id: edu.spans for dialogue in again for edu in dialogue.edus}
        assert all(spans[edu.id] == edu.spans for d in expected for edu in d.edus if edu.spans)

    @rule()
    def export_json(self):
        storage.save(self.revision.corrected(), path := self.new_path(".json"), "json")
        again, inventory = storage.load(path).dialogues, self.corpus.inventory
        assert [flat(d, inventory) for d in again] == [flat(d, inventory) for d in self.expected]

    @invariant()
    def memory_and_disk_hold_what_is_expected(self):
        stored = storage.load(self.project.path)
        assert (stored.layer, stored.layers) == (self.edited, tuple(self.layers))
        assert list(self.project.revisions) == list(self.layers)
        for name, expected in self.layers.items():
            revision = self.project.revisions[name]
            assert list(revision) == expected
            assert list(storage.load(self.project.path, layer=name).dialogues) == expected
            assert revision.opened.dialogues == self.opened[name]
            by_id = {dialogue.id: dialogue for dialogue in expected}
            assert len(by_id) == len(expected) == len(revision.layer.dialogues)
            assert {dialogue.id: dialogue for dialogue in revision.layer.dialogues} == by_id
            touched = [d for d in expected if d.reviewed or d not in self.opened[name]]
            assert revision.touched == {dialogue.id: dialogue for dialogue in touched}

    @invariant()
    def offsets_point_at_the_words(self):
        for dialogue in self.expected:
            text = self.corpus.sources.get(f"text/{dialogue.document}.ac", b"").decode()
            assert all(text[slice(*e.spans[0])] == e.text for e in dialogue.edus if e.spans)

    def teardown(self):
        self.project.close()
        self.folder.cleanup()


def test_random_edits_undo_redo_reopening_and_exports_find_no_difference():
    examples = 200 if os.environ.get("DISCVIZ_LONG") else 8
    run_state_machine_as_test(
        Editing, settings=settings(max_examples=examples, stateful_step_count=25)
    )
