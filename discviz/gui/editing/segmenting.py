"""Commands for notes, and for the boundaries of EDUs and dialogues."""

from functools import partial

from discviz.base.words import counted
from discviz.discourse.dialogue import ACT_FIELDS, Dialogue
from discviz.discourse.edits import links, segments
from discviz.gui.common.actions import Action
from discviz.gui.editing.dialogs import FeatureDialog, SplitDialog, cut_places
from discviz.gui.editing.editor import Commands, Editor
from discviz.gui.editing.scissors import Scissors
from discviz.project import editing


class Segmenting(Commands):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._scissors = Scissors(editor.window.canvas, self._split)
        editor.window.commands["select.none"].triggered.connect(self._put_scissors_away)

    def _put_scissors_away(self) -> None:
        self._scissors.turn(False)
        self._window.commands.refresh()

    def subject(self) -> str:
        """The id of what a note would be put on; empty for the dialogue."""
        return next(iter(self._cursor.chosen_relations() or self._cursor.units()), "")

    def note(self) -> None:
        editor, outline, id_ = self._editor, self._cursor.outline, self.subject()
        dialogue = editor.dialogue
        features = links.features_of(dialogue, id_)
        offered = editor.features if id_ in dialogue.relation_by_id else ()
        choices = {each.name: each.names for each in offered if each.name not in ACT_FIELDS}

        def take(values: dict[str, str]) -> None:
            # The dialog is modal, but a completion may have arrived behind it.
            after = editor.dialogue
            for name, value in values.items():
                after = links.set_feature(after, id_, name, value)
            editor.edit("note", after)

        title = f"{outline.names.full(id_)}  {outline.text(id_, 200)}" if id_ else dialogue.id
        FeatureDialog(editor.window, title, features, choices, take).open()

    def split_edu(self) -> None:
        editor, id_ = self._editor, self._cursor.edu
        text = editor.dialogue.edus[editor.dialogue.position[id_]].text

        if cut_places(text):
            SplitDialog(editor.window, text, partial(self._split, id_)).open()
        else:
            editor.say("This EDU is too short to split.")

    def _split(self, id_: str, at: int) -> None:
        editor = self._editor

        def split() -> None:
            before = editor.dialogue
            editor.edit("split EDU", segments.split_edu(before, id_, at))
            self._cursor.go(next(e.id for e in editor.dialogue.edus if e.id not in before.position))

        editor.window.commands.attempt(split)

    def merge_edus(self) -> None:
        """Join the selected EDUs if they are neighbours, or else this one and the next."""
        dialogue = self._editor.dialogue
        first, *others = self._cursor.edus()
        if others and dialogue.position[others[-1]] - dialogue.position[first] != len(others):
            self._editor.say("Only neighbouring EDUs can be merged.")
            return
        ids = [first, *others[:-1]]
        for id_ in ids:
            if reason := segments.why_not_merge_edus(dialogue, id_):
                self._editor.say(reason)
                return
        self._editor.document.edit(editing.join_edus, dialogue, first, len(ids))
        self._cursor.go(first)

    def split_dialogue(self) -> None:
        document, dialogue = self._editor.document, self._editor.dialogue
        document.edit(editing.split_dialogue, dialogue, self._cursor.edu)
        self._space.select()
        row = document.row(dialogue.id) or 0
        early, name = document.dialogues[row].position, document.dialogues[row + 1].id
        crossing = sum(
            (r.source in early) != (r.target in early)
            for r in dialogue.relations
            if r.source in dialogue.position and r.target in dialogue.position
        )
        warning = f" Across the cut: {counted(crossing, 'link')}; see Checks." if crossing else ""
        self._editor.say(f"The rest is now {name}.{warning}")

    def _next_dialogue(self) -> Dialogue | None:
        document = self._space.document
        row = document.row(self._editor.dialogue.id) if document else None
        if document and row is not None and row + 1 < len(document.dialogues):
            return document.dialogues[row + 1]
        return None

    def merge_dialogues(self) -> None:
        first, second = self._editor.dialogue, self._next_dialogue()
        assert second
        if reason := segments.why_not_merge_dialogues(first, second):
            self._editor.say(reason)
            return
        self._editor.document.edit(editing.join_dialogues, first, second)
        if joined_on := self._editor.dialogue.edus[len(first.edus) :]:
            self._cursor.go(joined_on[0].id)
        self._editor.say(f"{second.id} is now part of {first.id}.")

    def actions(self) -> list[Action]:
        cursor, act = self._cursor, partial(Action, menu="Edit", on_canvas=True)
        return [
            act(
                "edit.note",
                "&Note and features…",
                self.note,
                keys=["N"],
                tip="On the selected unit or relation; with nothing selected, on the dialogue",
                enabled=lambda: self._space.dialogue,
            ),
            act(
                "edu.split",
                "&Split the EDU…",
                self.split_edu,
                keys=["X"],
                enabled=lambda: cursor.edu,
            ),
            act(
                "edu.scissors",
                "Split by clic&king",
                lambda: self._scissors.turn(not self._scissors.on),
                keys=["Ctrl+K"],
                tip="Until Esc, a click between words splits the EDU. Alt+click always does",
                enabled=lambda: self._space.dialogue,
                checked=lambda: self._scissors.on,
            ),
            act(
                "edu.merge",
                "&Join with the next EDU",
                self.merge_edus,
                keys=["J"],
                enabled=lambda: cursor.edu,
            ),
            act(
                "dialogue.split",
                "Start a new dialogue &here",
                self.split_dialogue,
                keys=["Shift+X"],
                enabled=lambda: cursor.dialogue.position.get(cursor.edu),
            ),
            act(
                "dialogue.merge",
                "Join with the next &dialogue",
                self.merge_dialogues,
                keys=["Shift+J"],
                enabled=self._next_dialogue,
            ),
        ]
