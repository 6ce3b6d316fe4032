"""Commands that make and change CDUs."""

from functools import partial

from discviz.discourse.dialogue import Dialogue
from discviz.discourse.edits import groups
from discviz.gui.common.actions import Action
from discviz.gui.editing.editor import Commands
from discviz.project.editing import ungrouped
from discviz.structure.naming import Names


class Grouping(Commands):
    def _outermost(self) -> list[str]:
        """The selected units, less those inside another of them."""
        selected, units = self._cursor.units(), self._cursor.outline.units
        inner = {id_ for unit in selected for id_ in units.inside(unit) - {unit}}
        return [unit for unit in selected if unit not in inner]

    def group(self) -> None:
        editor, members = self._editor, self._outermost()
        if len(members) == 1:
            members = self._cursor.outline.rest_of_turn(members[0])
        same = [cdu for cdu in editor.dialogue.cdus if set(cdu.members) == set(members)]
        if len(members) < 2:
            editor.say("Select the members first, with Shift+↓ or Ctrl+click.")
        elif same:
            self._cursor.go(same[0].id)
            editor.say("These are a CDU already.")
        else:
            after = groups.group(editor.dialogue, members)
            self._edit_and_select("group", after, after.cdus[-1].id)

    def _to_ungroup(self) -> list[str]:
        holders = (groups.holder_of(self._editor.dialogue, id_) for id_ in self._cursor.units())
        return self._cursor.cdus() or list(dict.fromkeys(filter(None, holders)))

    def ungroup(self) -> None:
        dialogue, ids = self._editor.dialogue, self._to_ungroup()
        named = self._editor.unit_names(ids)
        for id_ in ids:
            if id_ in dialogue.cdu_by_id:
                dialogue = ungrouped(dialogue, id_)
        self._editor.edit("ungroup", dialogue, f"Ungrouped {named}; its links go to its head.")
        if unit := self._cursor.unit:
            self._cursor.go(unit)

    def add(self) -> None:
        editor, outline, members = self._editor, self._cursor.outline, self._outermost()
        inside = {id_ for member in members for id_ in (member, *outline.units.inside(member))}
        candidates = [
            cdu.id
            for cdu in editor.dialogue.cdus
            if cdu.id not in inside and not set(members) <= set(cdu.members)
        ]
        candidates.sort(key=lambda id_: abs(outline.index[id_] - outline.index[members[0]]))

        def take(cdu: str) -> None:
            self._edit_and_select(
                "add to CDU", groups.add_members(editor.dialogue, cdu, members), cdu
            )

        editor.pick_unit(f"Add {editor.unit_names(members)} to", dict.fromkeys(candidates), take)

    def _members_of_cdus(self) -> list[str]:
        held = {member for cdu in self._editor.dialogue.cdus for member in cdu.members}
        return [unit for unit in self._cursor.units() if unit in held]

    def remove(self) -> None:
        after = groups.remove_members(self._editor.dialogue, self._members_of_cdus())
        self._editor.edit("remove from CDU", after)

    def _edit_and_select(self, title: str, after: Dialogue, cdu: str) -> None:
        self._editor.edit(title, after, f"Now {Names(after).full(cdu)}.")
        self._cursor.go(cdu)

    def actions(self) -> list[Action]:
        cursor, act = self._cursor, partial(Action, menu="Annotate", on_canvas=True)
        return [
            act(
                "cdu.group",
                "&Group",
                self.group,
                keys=["G"],
                tip="Make a CDU of the selected units, or of this one and the rest of its turn",
                enabled=cursor.units,
            ),
            act("cdu.ungroup", "&Ungroup", self.ungroup, keys=["U"], enabled=self._to_ungroup),
            act(
                "cdu.add",
                "Add to a CDU…",
                self.add,
                keys=["M"],
                tip="Make the selected units members of a CDU",
                enabled=lambda: cursor.dialogue.cdus and self._outermost(),
            ),
            act(
                "cdu.remove",
                "Take out of its CDU",
                self.remove,
                keys=["Shift+M"],
                enabled=self._members_of_cdus,
            ),
        ]
