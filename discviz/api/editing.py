"""Editing a project from a script, by the same edits as the window's keys."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from discviz.api.arguments import check
from discviz.base.errors import DiscvizError
from discviz.base.words import some
from discviz.discourse.conflicts import Conflict
from discviz.discourse.dialogue import NOTE, Dialogue
from discviz.discourse.edits import groups, links, segments
from discviz.discourse.messages import FROM_ANNOTATOR, MessageKind
from discviz.discourse.renaming import Renaming
from discviz.project import correcting, editing, renaming, reverting
from discviz.project.file.connection import is_project
from discviz.project.opening import open_project
from discviz.project.project import Project, open_locked
from discviz.project.state import Edit, layer_called
from discviz.team import messaging

UnitName = int | str
"""An EDU's position, from 0, or the id of a CDU or a relation."""


class Work:
    """One layer of a project, as `edit` gives it. Dialogues are named by their ids."""

    def __init__(self, project: Project, layer: str) -> None:
        state = project.state
        self._project, self._state, self._layer = project, state, layer
        self._edits: list[tuple[str, str]] = []
        self._open, self._first_conflicts = True, state.conflicts

    @property
    def dialogues(self) -> Sequence[Dialogue]:
        """The layer's dialogues as they now are."""
        return self._state.layers[self._layer].dialogues

    @property
    def conflicts(self) -> Sequence[Conflict]:
        """The project's open conflicts, and its annotators' proposals."""
        return self._state.conflicts

    def link(self, dialogue: str, source: UnitName, target: UnitName, label: str) -> None:
        before, inventory = self._dialogue(dialogue), self._state.inventory
        if not isinstance(label, str) or label not in inventory:
            raise DiscvizError(f"no label {label!r}; choose from {', '.join(inventory.names)}")
        ends = _id(before, source), _id(before, target)
        if ends[0] == ends[1]:
            raise DiscvizError("A link needs two different units.")
        after = links.link(before, *ends, inventory[label].name)
        made = links.find_relation(after, *ends, inventory[label].name)
        self._annotate("link", links.confirm(after, [made.id] if made else []))

    def unlink(self, dialogue: str, source: UnitName, target: UnitName) -> None:
        before = self._dialogue(dialogue)
        ends = _id(before, source), _id(before, target)
        if not (ids := [r.id for r in before.relations if (r.source, r.target) == ends]):
            raise DiscvizError(f"{dialogue}: has no link from {source} to {target}")
        self._annotate("delete", links.delete(before, ids))

    def group(self, dialogue: str, members: Sequence[UnitName]) -> str:
        """Make a CDU, and give its id."""
        before = self._dialogue(dialogue)
        if len(ids := list(dict.fromkeys(_id(before, each) for each in members))) < 2:
            raise DiscvizError("A CDU needs two members or more.")
        self._annotate("group", after := groups.group(before, ids))
        return after.cdus[-1].id

    def ungroup(self, dialogue: str, cdu: str) -> None:
        """Dissolve a CDU. Its links go to its head."""
        before = self._dialogue(dialogue)
        if cdu not in before.cdu_by_id:
            raise DiscvizError(f"{dialogue}: has no CDU {cdu!r}")
        self._annotate("ungroup", editing.ungrouped(before, cdu))

    def note(self, dialogue: str, unit: UnitName | None, text: str) -> None:
        """Put a note on a unit or relation, or with None on the dialogue. No text removes it."""
        before = self._dialogue(dialogue)
        id_ = "" if unit is None else _id(before, unit)
        self._annotate("note", links.set_feature(before, id_, NOTE, _text(text)))

    def review(self, dialogue: str, reviewed: bool = True) -> None:
        self._do(editing.review(self._state, self._layer, self._dialogue(dialogue), bool(reviewed)))

    def split_edu(self, dialogue: str, edu: int, at: int) -> None:
        """Split an EDU before the character `at` of its text."""
        self._annotate("split EDU", segments.split_edu(*self._edu(dialogue, edu), max(at, 0)))

    def join_edus(self, dialogue: str, edu: int) -> None:
        """Join an EDU with the next."""
        self._do(editing.join_edus(self._state, self._layer, *self._edu(dialogue, edu)))

    def split_dialogue(self, dialogue: str, edu: int) -> None:
        """Start a new dialogue at this EDU."""
        self._do(editing.split_dialogue(self._state, self._layer, *self._edu(dialogue, edu)))

    def join_dialogues(self, dialogue: str) -> None:
        """Join a dialogue with the next."""
        first, ids = self._dialogue(dialogue), [each.id for each in self.dialogues]
        if dialogue == ids[-1]:
            raise DiscvizError(f"{dialogue}: is the last dialogue")
        second = self.dialogues[ids.index(dialogue) + 1]
        self._do(editing.join_dialogues(self._state, self._layer, first, second))

    def retype(self, dialogue: str, edu: int, text: str) -> None:
        """Give an EDU other words, in every layer."""
        self._do(
            correcting.retype(self._state, self._layer, *self._edu(dialogue, edu), _text(text))
        )

    def set_speaker(self, dialogue: str, edu: int, speaker: str, whole_line: bool = True) -> None:
        """Set the speaker of the EDU's whole line, or of the EDU alone, in every layer."""
        before, id_ = self._edu(dialogue, edu)
        words = before.edus[before.position[id_]].text, _text(speaker).strip(), whole_line
        self._do(correcting.retype(self._state, self._layer, before, id_, *words))

    def delete(self, dialogue: str, edu: int) -> None:
        """Delete the EDU's words from every layer."""
        before, id_ = self._edu(dialogue, edu)
        self._do(correcting.delete_words(self._state, self._layer, before, [id_]))

    def join_lines(self, dialogue: str, edu: int) -> None:
        """Join this EDU's line with the next, in every layer."""
        self._do(correcting.join_lines(self._state, self._layer, *self._edu(dialogue, edu)))

    def rename_speaker(
        self, old: str, new: str, dialogue: str | None = None, keep: Sequence[str] = ()
    ) -> None:
        """Rename in one dialogue, or in all and from now on. The spellings in `keep` stay."""
        within = None if dialogue is None else self._dialogue(dialogue)
        everywhere = (each for layer in self._state.layers.values() for each in layer.dialogues)
        searched = [within] if within else everywhere
        if not any(old in each.speakers for each in searched):
            raise DiscvizError(f"no speaker is called {old!r}")
        if not _text(new).strip():
            raise DiscvizError("A speaker needs a name.")
        names = Renaming(((old, new.strip()),), (keep,) if isinstance(keep, str) else tuple(keep))
        self._do(renaming.rename(self._state, self._layer, names, within))

    def ask(self, dialogue: str, question: str) -> None:
        """In an annotator's project: flag a dialogue for the lead."""
        self._tell(dialogue, self._layer, "asked", question)

    def skip(self, dialogue: str, note: str = "") -> None:
        self._tell(dialogue, self._layer, "skipped", note)

    def send_back(self, dialogue: str, person: str, note: str = "") -> None:
        """In the lead's project: ask a person to work on a dialogue again.

        This, `reply`, `withdraw` and `reassign` go out with the next hand-out.
        """
        self._tell(dialogue, person, "sent back", note)

    def reply(self, dialogue: str, person: str, note: str) -> None:
        """Answer a question, and leave the dialogue done if it is."""
        self._tell(dialogue, person, "answered", note)

    def withdraw(self, dialogue: str, person: str) -> None:
        self._tell(dialogue, person, "withdrawn", "")

    def reassign(self, dialogue: str, person: str, to: str, note: str = "") -> None:
        self._project.require_lead("reassign")
        whose = self._state, self._layer_of(person), self._dialogue(dialogue)
        self._do(messaging.reassign(*whose, _text(to), self._project.who, _text(note)))

    def _tell(self, dialogue: str, person: str, kind: MessageKind, note: str) -> None:
        if (kind in FROM_ANNOTATOR) != self._project.is_handout:
            who = "an annotator" if kind in FROM_ANNOTATOR else "the lead"
            raise DiscvizError(f"that is for {who} to do")
        whose = self._state, self._layer_of(person), self._dialogue(dialogue)
        self._do(messaging.tell(*whose, kind, self._project.who, _text(note)))

    def _layer_of(self, person: str) -> str:
        return layer_called(_text(person), self._state.layers, self._project.path)

    def revert(self, dialogue: str) -> None:
        self._do(reverting.revert(self._state, self._layer, self._dialogue(dialogue)))

    def answer(self, conflict: Conflict, take: bool) -> None:
        """Accept or reject a proposal. Of a conflict, take the other version or keep this one."""
        if conflict not in (*self._first_conflicts, *self.conflicts):
            raise DiscvizError("that is not an open conflict of this project")
        # An earlier answer may have settled a proposal, or changed the line that it quotes.
        present = [it for it in self.conflicts if it.subject == conflict.subject]
        if take and not conflict.has_answer:
            raise DiscvizError(f"there is nothing to take here: {conflict.message}")
        if present:
            self._do(correcting.answer_conflicts(self._state, present, take))

    def _dialogue(self, id_: str) -> Dialogue:
        layer = self._state.layers[self._layer]
        is_unedited = id_ in layer.opened.by_id and id_ not in layer.replaced
        if is_unedited or id_ in layer.corrected_by_id:
            return layer[id_]
        raise DiscvizError(f"the layer {self._layer} has no dialogue {id_!r}")

    def _edu(self, dialogue: str, edu: int) -> tuple[Dialogue, str]:
        found = self._dialogue(dialogue)
        if (id_ := _id(found, edu)) not in found.position:
            raise DiscvizError(f"{dialogue}: {edu!r} is not an EDU")
        return found, id_

    def _annotate(self, title: str, after: Dialogue) -> None:
        self._do(editing.annotate(self._state, self._layer, title, after))

    def _do(self, edit: Edit) -> None:
        if not self._open:
            raise DiscvizError("the `with` block has ended, so this edit would not be stored")
        self._state = self._project.completed(edit, self._state)
        self._edits.append((edit.title, edit.dialogue))

    def _finish(self) -> Edit:
        self._open = False
        titles = list(dict.fromkeys(title for title, _ in self._edits))
        dialogues = {dialogue for _, dialogue in self._edits}
        where = dialogues.pop() if len(dialogues) == 1 else ""
        return Edit(f"script: {some(titles, 4)}", self._state, self._layer, where, signed=True)


def _id(dialogue: Dialogue, unit: UnitName) -> str:
    if isinstance(unit, str) and unit in dialogue.part_ids:
        return unit
    if isinstance(unit, str | bool | float) or unit not in range(len(dialogue.edus)):
        last = len(dialogue.edus) - 1
        raise DiscvizError(f"{dialogue.id}: has no unit {unit!r}; its EDUs are 0 to {last}")
    return dialogue.edus[unit].id


def _text(text: object) -> str:
    if not isinstance(text, str):
        raise DiscvizError(f"{text!r} is not text")
    return text


@contextmanager
def edit(path: Path | str, layer: str | None = None) -> Iterator[Work]:
    """Edit a project. All is stored at the end as one entry, and after an error nothing is.

    `path` is a project, or a corpus for the project that the window opens for it.
    """
    check({"layer": layer}, path=path)
    open_path = open_locked if is_project(Path(path)) else open_project
    with closing(open_path(Path(path))) as project:
        work = Work(project, layer_called(layer or project.summary.main, project.layers, path))
        try:
            yield work
        finally:
            done = work._finish()
        project.commit(done)
        project.flush()
