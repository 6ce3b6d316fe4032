"""Commands that correct the transcript, which every layer then follows."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from discviz.base.words import counted, some
from discviz.discourse.conflicts import Conflict
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.renaming import Renaming, Spot
from discviz.gui.common.actions import Action
from discviz.gui.common.widgets import wait_for
from discviz.gui.editing.dialogs import WordsDialog
from discviz.gui.editing.editor import Commands, Editor
from discviz.gui.editing.renaming import PseudonymDialog, RenameDialog
from discviz.project import correcting, renaming
from discviz.project.project import Prepared


class Correcting(Commands):
    def __init__(self, editor: Editor) -> None:
        super().__init__(editor)
        self._space.recorded.connect(self._report_losses)

    def _report_losses(self, losses: Sequence[Conflict]) -> None:
        """Post what was lost with some words. A blind annotator is not told what others had."""
        document, parts = self._editor.document, []
        for layer in dict.fromkeys(each.layer for each in losses):
            kinds = Counter(each.kind for each in losses if each.layer == layer)
            counts = " and ".join(counted(count, kind) for kind, count in kinds.items())
            hidden = self._space.blind and layer != document.project.edited
            parts.append("some work in other layers" if hidden else f"{counts} of {layer}")
        text = f"With those words went {', '.join(dict.fromkeys(parts))}." if parts else ""
        self._window.banners.post("losses", text, {"Undo": document.undo})

    def edit(self) -> None:
        editor, id_ = self._editor, self._cursor.edu
        dialogue = editor.dialogue

        def take(speaker: str, text: str, whole_line: bool) -> None:
            editor.document.edit(correcting.retype, editor.dialogue, id_, text, speaker, whole_line)

        edu, line = dialogue.edus[dialogue.position[id_]], correcting.line_at(dialogue, id_)
        WordsDialog(editor.window, edu, dialogue.speakers, len(line), take).open()

    def delete(self) -> None:
        editor, before, ids = self._editor, self._editor.dialogue, self._cursor.edus()
        editor.document.edit(correcting.delete_words, before, ids)
        if (after := editor.dialogue).id == before.id:
            first = min(map(before.position.__getitem__, ids))
            self._cursor.go(after.edus[min(first, len(after.edus) - 1)].id)
        editor.say(f"Deleted {counted(len(ids), 'EDU')} from every layer.")

    def join(self) -> None:
        self._editor.document.edit(correcting.join_lines, self._editor.dialogue, self._cursor.edu)

    def rename(self) -> None:
        dialogue, state = self._editor.dialogue, self._editor.state
        speaker = dialogue.speakers[dialogue.position.get(self._cursor.edu, 0)]
        RenameDialog(self._window, state, dialogue, speaker, self._rename).open()

    def give_pseudonyms(self) -> None:
        PseudonymDialog(self._window, self._editor.state, self._rename).open()

    def _rename(self, names: Renaming, within: Dialogue | None, skipped: set[Spot]) -> None:
        document, project = self._editor.document, self._editor.document.project

        def work() -> Prepared:
            edit = renaming.rename(project.state, project.edited, names, within, skipped)
            return project.prepare(edit, project.state)

        with document.deferring_slow_edits():
            document.commit(wait_for(self._window, "Renaming…", work))
        new = some([f"{old} is now {new}" for old, new in names.names])
        self._editor.say(f"{new}, in {within.id if within else 'all dialogues'} and every layer.")

    def actions(self) -> list[Action]:
        cursor = self._cursor
        act = partial(Action, menu="Edit/Transcri&pt", on_canvas=True, enabled=lambda: cursor.edu)
        return [
            act("words.edit", "Edit the &words and speaker…", self.edit, keys=["E", "F2"]),
            act(
                "words.delete",
                "&Delete the words",
                self.delete,
                keys=["Shift+Del"],
                tip="Remove the selected EDUs from the text, in every layer",
            ),
            act(
                "words.join",
                "&Join with the next line",
                self.join,
                keys=["Ctrl+J"],
                tip="The next line goes on from this one, by the same speaker, in every layer",
            ),
            act(
                "speaker.rename",
                "&Rename a speaker…",
                self.rename,
                keys=["Shift+E"],
                enabled=lambda: cursor.dialogue.edus,
            ),
            act(
                "speaker.pseudonyms",
                "&Pseudonyms for all speakers…",
                self.give_pseudonyms,
                tip="Replace every speaker's name, also where it is mentioned, or see the key",
                enabled=lambda: cursor.dialogue.edus,
            ),
        ]
