"""Commands that correct the transcript, which every layer then follows."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial

from discviz.base.words import counted
from discviz.discourse.carrying import Conflict
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.edits import words
from discviz.gui.common.actions import Action
from discviz.gui.editing.dialogs import RenameDialog, WordsDialog
from discviz.gui.editing.editor import Editor
from discviz.gui.workspace.document import Document
from discviz.project.following import Swap, corrections


def report_losses(editor: Editor, losses: Mapping[str, Sequence[Conflict]]) -> None:
    """Until the next edit or undo. A blind annotator is not told what the others had."""
    space, parts = editor.space, []
    for layer, lost in losses.items():
        kinds = Counter(each.kind for each in lost)
        counts = " and ".join(counted(count, kind) for kind, count in kinds.items())
        if lost and space.document and (layer == space.document.project.edited or not space.blind):
            parts.append(f"{counts} of {layer}")
        elif lost:
            parts.append("some work in other layers")
    text = f"With those words went {', '.join(dict.fromkeys(parts))}." if parts else ""
    editor.window.banners.post("losses", text, {"Undo": space.undo_stack.undo})


class Correcting:
    """The actions on words, speakers and lines."""

    def __init__(self, editor: Editor) -> None:
        self._editor, self._cursor, self._space = editor, editor.cursor, editor.space
        self._space.undo_stack.indexChanged.connect(lambda _: report_losses(editor, {}))

    @property
    def _document(self) -> Document:
        assert self._space.document
        return self._space.document

    def _correct(self, title: str, after: Dialogue) -> None:
        document, swaps, losses = self._document, [], {}
        for name, revision in document.project.revisions.items():
            changed, losses[name] = corrections(revision, [self._editor.dialogue], [after], "cuts")
            swaps += changed
        document.swap(title, swaps)
        report_losses(self._editor, losses)

    def _speakers(self) -> list[str]:
        return sorted(set(self._editor.dialogue.speakers), key=str.casefold)

    def edit(self) -> None:
        editor, id_ = self._editor, self._cursor.edu or ""
        dialogue = editor.dialogue
        line = [dialogue.edus[place].id for place in words.line_at(dialogue, id_)]

        def take(speaker: str, text: str, whole_line: bool) -> None:
            after = words.spoken_by(editor.dialogue, line if whole_line else [id_], speaker)
            self._correct("edit words", words.retyped(after, id_, text))

        edu = dialogue.edus[dialogue.position[id_]]
        WordsDialog(editor.window, edu, self._speakers(), len(line), take).open()

    def delete(self) -> None:
        dialogue = self._editor.dialogue
        chosen = [id_ for id_ in self._cursor.units() if id_ in dialogue.position]
        ids = chosen or [self._cursor.edu or ""]
        after = words.without(dialogue, ids)
        self._correct("delete words", after)
        if after.edus:
            first = min(map(dialogue.position.__getitem__, ids))
            self._cursor.go(after.edus[min(first, len(after.edus) - 1)].id)
        self._editor.say(f"Deleted {counted(len(ids), 'EDU')} from every layer.")

    def join(self) -> None:
        self._correct(
            "join lines", words.lines_joined(self._editor.dialogue, self._cursor.edu or "")
        )

    def rename(self) -> None:
        editor, document = self._editor, self._document

        def take(old: str, new: str, everywhere: bool) -> None:
            swaps = [
                Swap(name, (each,), (renamed,))
                for name, layer in document.layers.items()
                for each in (
                    layer.dialogues if everywhere else layer.covering(editor.dialogue.covers)
                )
                if (renamed := words.speaker_renamed(each, old, new)) is not each
            ]
            swaps.sort(key=lambda swap: swap.before[0].id == editor.dialogue.id)
            document.swap("rename speaker", swaps)
            count = sum(swap.layer == document.project.edited for swap in swaps)
            editor.say(f"{old} is now {new} in {counted(count, 'dialogue')}, in every layer.")

        speaker = editor.dialogue.speakers[editor.dialogue.position.get(self._cursor.edu or "", 0)]
        RenameDialog(editor.window, speaker, self._speakers(), take).open()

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
        ]
