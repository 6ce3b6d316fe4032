"""Commands on whole dialogues: new, reviewed, clear and revert."""

from functools import partial

from PySide6.QtGui import QKeySequence

from discviz.base.paths import data_dir
from discviz.base.words import counted
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.labels import shipped_inventory
from discviz.gui.common import preferences
from discviz.gui.common.actions import Action
from discviz.gui.editing.dialogs import ChatDialog
from discviz.gui.editing.editor import Commands
from discviz.gui.workspace.document import read_project
from discviz.project import editing
from discviz.project.any_format import write_project
from discviz.project.file.connection import SUFFIX
from discviz.project.reverting import revert


class CorpusCommands(Commands):
    def new_dialogue(self) -> None:
        document = self._space.document
        name = editing.free_id(document.layer, "chat") if document else "chat"
        attempt = self._window.commands.attempt
        ChatDialog(self._window, name, lambda new: attempt(partial(self._append, new))).open()

    def _append(self, dialogue: Dialogue) -> None:
        space = self._space
        if document := space.document:
            document.edit(editing.add_dialogue, dialogue)
            self._window.canvas.setFocus()
            self._editor.cursor.step(1)
            return
        # With nothing open, chats collect in a project of their own.
        path = data_dir() / f"chats{SUFFIX}"
        if not path.exists():
            write_project(Corpus((), shipped_inventory(), name="Chats"), path)
        space.adopt(read_project(path, None))
        preferences.add_recent(path)
        self._append(dialogue)

    def review(self) -> None:
        dialogue = self._editor.dialogue
        self._editor.document.edit(editing.review, dialogue, not dialogue.reviewed)
        left = sum(part.by_model for part in dialogue.annotation)
        remark = f" {counted(left, 'proposal')} of the model still unconfirmed." if left else ""
        if not self._space.blind:
            remark += " ] goes to the next dialogue, and Shift+D to where the model is least sure."
        self._editor.say(
            "No longer marked as reviewed." if dialogue.reviewed else f"Reviewed.{remark}"
        )

    def clear(self) -> None:
        self._editor.edit(
            "clear", self._editor.dialogue.unannotated(), "Cleared; Undo restores it."
        )

    def _is_touched(self) -> bool:
        document = self._space.document
        return bool(document and self._editor.dialogue.id in document.touched)

    def revert(self) -> None:
        document, dialogue = self._editor.document, self._editor.dialogue
        text, is_new = document.project.state.text, not document.layer.originals(dialogue)
        document.edit(revert, dialogue)
        done = "Removed the new dialogue" if is_new else f"{dialogue.id}: as opened"
        if text.corrected != document.project.state.text.corrected:
            done += ", and so are its words in every layer"
        self._editor.say(f"{done}. Undo brings your work back.")

    def actions(self) -> list[Action]:
        space = self._space
        whole = "Annotate/&Whole dialogue"
        return [
            Action(
                "dialogue.new",
                "Ne&w dialogue from a chat…",
                self.new_dialogue,
                "Edit",
                [QKeySequence.StandardKey.New],
                "Paste lines of the form speaker: text",
            ),
            Action(
                "dialogue.reviewed",
                "Re&viewed",
                self.review,
                "Annotate",
                ["Ctrl+R"],
                "Mark this dialogue as done",
                lambda: space.dialogue,
                lambda: self._editor.dialogue.reviewed,
            ),
            Action(
                "dialogue.clear",
                "C&lear the annotation",
                self.clear,
                whole,
                tip="Remove every relation and CDU, to annotate from the start",
                enabled=lambda: self._editor.dialogue.annotation,
            ),
            Action(
                "dialogue.revert",
                "&Revert to the original",
                self.revert,
                whole,
                tip="Bring back the dialogue as it was opened; remove it if it is new",
                enabled=self._is_touched,
            ),
        ]
