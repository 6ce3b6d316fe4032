"""Editing and loading the label inventory, which every layer, pin and rule then follows."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from discviz.base.progress import Progress
from discviz.base.words import counted
from discviz.discourse.dialogue import act_of
from discviz.discourse.edits.labels import with_aliases, with_earlier_renames
from discviz.discourse.labels import Inventory
from discviz.formats.inventory import load_inventory
from discviz.gui.common import choose
from discviz.gui.common.actions import Action
from discviz.gui.common.widgets import wait_for
from discviz.gui.editing.editor import Commands, Editor
from discviz.gui.editing.inventory_dialog import RELATIONS, InventoryDialog
from discviz.gui.jobs.job import Job
from discviz.project.changes import filled
from discviz.project.editing import labels_read, set_inventory
from discviz.systems.system import System
from discviz.team.curation.consensus import with_gold_updated


class InventoryCommands(Commands):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._inventory = self._space.inventory
        self._systems: dict[Inventory, Mapping[str, System]] = {}
        """The lanes' systems under each earlier inventory. An undo restores their rules from here,
        since merged labels cannot be told apart again."""
        self._space.opened.connect(self._reset)
        self._space.recorded.connect(self._rename_in_rules)

    def _reset(self) -> None:
        self._inventory, self._systems = self._space.inventory, {}

    def _uses(self) -> Counter[str]:
        layers = self._space.layers.values()
        return Counter(r.label for layer in layers for d in layer.dialogues for r in d.relations)

    def _uses_of_features(self) -> dict[str, Counter[str]]:
        uses = defaultdict[str, Counter[str]](Counter)
        for each in (d for layer in self._space.layers.values() for d in layer.dialogues):
            of_parts = (*map(act_of, each.edus), *(it.features for it in each.relations))
            for features in filter(None, of_parts):
                for name, value in filled(features):
                    uses[name][value] += 1
        return uses

    def edit(self) -> None:
        space, files = self._space, self._window.files
        destination = partial(files.destination, "Save the labels", "labels.json", "JSON (*.json)")
        dialog = InventoryDialog(
            self._window,
            space.inventory,
            self._editor.features,
            {**self._uses_of_features(), RELATIONS: self._uses()},
            labels_read(self._editor.state),
            destination,
        )
        system, layers, dialogue = space.system, space.layers, space.dialogue

        def model_labels(progress: Progress) -> tuple[str, ...]:
            assert dialogue
            return system.suggestion_scorer(layers, dialogue).own_labels(dialogue)

        # With no model that can run, there is nothing to map.
        job = Job(dialog.offer_mapping, lambda message: dialog.map.setStatusTip(message))
        if dialogue:
            space.jobs.on_thread(job, model_labels)
        dialog.accepted.connect(lambda: self._adopt("edit labels", dialog.inventory()))
        dialog.finished.connect(lambda: job.cancel())
        dialog.open()

    def load(self) -> None:
        filters = "Label inventories (*.json *.aam)"
        if path := choose.existing(self._window, "Load a label inventory", filters):
            in_files = labels_read(self._editor.state)
            loaded = with_earlier_renames(self._space.inventory, load_inventory(path), in_files)
            self._adopt("load labels", loaded)

    def _adopt(self, title: str, inventory: Inventory) -> None:
        """Give the project this inventory, as one undo step."""
        space = self._space
        if inventory == space.inventory:
            return
        document = self._editor.document
        self._systems.pop(inventory, None)
        before = document.project.state
        edit = set_inventory(before, title, inventory)
        if before.curation:
            with document.deferring_slow_edits():
                renew = partial(with_gold_updated, before, edit.state)
                edit = edit._replace(state=wait_for(self._window, "Updating gold…", renew))
        document.commit(edit)
        unknown = sum(label not in inventory for label in self._uses())
        warning = f" It lacks {counted(unknown, 'label')} in use; see Checks." if unknown else ""
        self._editor.say(f"{inventory.name}: {counted(len(inventory.labels), 'label')}.{warning}")

    def _rename_in_rules(self, _: object) -> None:
        """Make the rules' labels follow a changed inventory. Other settings stay as they are."""
        old, new, lineup = self._inventory, self._space.inventory, self._space.lineup
        if old is new or old == new:
            return
        self._inventory, self._systems[old] = new, lineup.systems
        # After an undo, a label's former name is its name again.
        former = {it.name: alias for it in old.labels for alias in it.aliases if alias in new.names}
        with_old_names = with_aliases(
            new, {name: former[name] for name in former if name not in new}
        )
        for name, system in lineup.systems.items():
            if earlier := self._systems.get(new, {}).get(name):
                system = _with_earlier_rules(system, earlier, old)
            lineup = lineup.with_lane(
                replace(lineup[name], system=system.spelled_as_in(with_old_names))
            )
        self._space.set_lineup(lineup)

    def actions(self) -> list[Action]:
        action = partial(Action, menu="Edit", enabled=lambda: self._space.document)
        return [
            action(
                "labels.edit",
                "Edit the la&bels…",
                self.edit,
                tip="Add, rename and merge labels, dialogue acts and the features of links",
            ),
            action(
                "labels.load",
                "Load a label &inventory…",
                self.load,
                tip="From a JSON file, or a Glozz annotation model (.aam)",
            ),
        ]


def _with_earlier_rules(system: System, earlier: System, undone: Inventory) -> System:
    """Give back the rules that an undone inventory had changed, and keep those added since."""
    changed = earlier.spelled_as_in(undone)
    if changed.settings.rules == earlier.settings.rules:
        return system
    if system == changed:
        return earlier
    names = {rule.name for rule in changed.settings.rules}
    added = [rule for rule in system.settings.rules if rule.name not in names]
    settings = replace(system.settings, rules=earlier.settings.rules).with_rules(added)
    return replace(system, settings=settings)
