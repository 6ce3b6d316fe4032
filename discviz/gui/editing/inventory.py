"""Editing and loading the label inventory, which every layer, pin and rule then follows."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from discviz.base.progress import Progress
from discviz.base.words import counted
from discviz.discourse.edits.labels import succeeding
from discviz.discourse.labels import Inventory
from discviz.formats.inventory import load_inventory
from discviz.gui.common import choose
from discviz.gui.common.actions import Action
from discviz.gui.editing.editor import Editor
from discviz.gui.editing.inventory_dialog import InventoryDialog
from discviz.gui.jobs.job import Job
from discviz.gui.workspace.document import Document, Step
from discviz.systems.system import System


class InventoryCommands:
    """The actions on the project's labels."""

    def __init__(self, editor: Editor) -> None:
        self._editor, self._space, self._window = editor, editor.space, editor.window

    @property
    def _document(self) -> Document:
        assert self._space.document
        return self._space.document

    def _uses(self) -> Counter[str]:
        layers = self._space.layers.values()
        return Counter(r.label for layer in layers for d in layer.dialogues for r in d.relations)

    def _as_read(self) -> set[str]:
        corpora = (each.as_read.opened for each in self._document.project.revisions.values())
        return {r.label for corpus in corpora for d in corpus.dialogues for r in d.relations}

    def edit(self) -> None:
        space, files = self._space, self._window.files
        destination = partial(files.destination, "Save the labels", "labels.json", "JSON (*.json)")
        dialog = InventoryDialog(
            self._window, space.inventory, self._uses(), self._as_read(), destination
        )
        system, layers, dialogue = space.system, space.layers, space.dialogue

        def model_labels(progress: Progress) -> tuple[str, ...]:
            assert dialogue
            return system.adviser(layers, dialogue).own_labels(dialogue)

        # With no model that can run, there is nothing to map.
        job = Job(dialog.offer_mapping, lambda message: dialog.map.setStatusTip(message))
        if dialogue:
            space.jobs.on_thread(job, model_labels)
        dialog.accepted.connect(lambda: self._adopt("edit labels", dialog.inventory()))
        dialog.finished.connect(lambda: job.cancel())
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def load(self) -> None:
        filters = "Label inventories (*.json *.aam)"
        if path := choose.existing(self._window, "Load a label inventory", filters):
            loaded = succeeding(self._space.inventory, load_inventory(path), self._as_read())
            self._adopt("load labels", loaded)

    def _adopt(self, title: str, inventory: Inventory) -> None:
        """One undo step."""
        space = self._space
        if inventory == space.inventory:
            return
        before = space.lineup.systems
        after = {name: system.under(inventory) for name, system in before.items()}
        space.undo_stack.beginMacro(title)
        self._document.set_inventory(inventory)
        swaps = partial(self._swap, before, after), partial(self._swap, after, before)
        space.undo_stack.push(Step(title, *swaps))
        space.undo_stack.endMacro()
        unknown = sum(label not in inventory for label in self._uses())
        warning = f" It lacks {counted(unknown, 'label')} in use; see Checks." if unknown else ""
        self._editor.say(f"{inventory.name}: {counted(len(inventory.labels), 'label')}.{warning}")

    def _swap(self, old: Mapping[str, System], new: Mapping[str, System]) -> None:
        """Only rules are put back. Undo leaves the sliders where they have been moved since."""
        lineup = self._space.lineup
        for name, system in lineup.systems.items():
            if name in old and old[name] != new[name]:
                gone = {rule.name for rule in old[name].settings.rules}
                added = [rule for rule in system.settings.rules if rule.name not in gone]
                settings = replace(system.settings, rules=new[name].settings.rules)
                system = replace(system, settings=settings.with_rules(added))
                system = new[name] if lineup.systems[name] == old[name] else system
                lineup = lineup.with_lane(replace(lineup[name], system=system))
        self._space.set_lineup(lineup)

    def actions(self) -> list[Action]:
        action = partial(Action, menu="Edit", enabled=lambda: self._space.document)
        return [
            action(
                "labels.edit",
                "Edit the la&bels…",
                self.edit,
                tip="Add, rename and merge labels, and map the model's labels to yours",
            ),
            action(
                "labels.load",
                "Load a label &inventory…",
                self.load,
                tip="From a JSON file, or a Glozz annotation model (.aam)",
            ),
        ]
