"""A layer's dialogues as they now are, kept as a difference from those that were opened."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import Any, Literal

from discviz.base.errors import DiscvizError
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.edits.labels import under
from discviz.discourse.labels import Inventory
from discviz.discourse.layers import Layer
from discviz.project.codec import dialogue_data, dialogue_from, dumps
from discviz.project.incoming import Reading

State = Literal["untouched", "in progress", "reviewed"]
PERSON = "person"
"""The key of the user's name in a project's memory."""


class Revision:
    """Each opened dialogue has a numbered slot, and each new one a further slot.

    A split leaves several dialogues in a slot and a merge leaves none in the second, so no edit
    renumbers the corpus. Only the slots that differ from the original are stored.

    A dialogue's *origins* are the slots that its text came from. Its transcripts would not do,
    since several opened dialogues can share one.
    """

    def __init__(self, as_read: Layer, reading: Reading, stored: Mapping[int, str]) -> None:
        self.name, self.as_read, self.reading = as_read.name, as_read, reading
        self.opened = as_read.opened
        """Under the inventory now in use."""
        self._opened = opened = as_read.opened.dialogues
        self._home = {dialogue.id: slot for slot, dialogue in enumerate(opened)}
        self._changed: dict[int, list[Dialogue]] = {}
        self._slot = dict(self._home)
        self._origins: dict[str, tuple[int, ...]] = {}
        self._corrections: dict[str, Dialogue] = {}
        self._touched = {dialogue.id: dialogue for dialogue in opened if dialogue.reviewed}
        self._layer: Layer | None = None
        self._deleted: dict[str, tuple[int, int, tuple[int, ...]]] = {}
        """The slot, the place in it and the origins of each, for an undo that brings it back."""
        for slot, body in sorted(stored.items()):
            self._fill(slot, [self._restored(entry) for entry in json.loads(body)])
        self._end = max(len(opened), max(stored, default=-1) + 1)

    def __iter__(self) -> Iterator[Dialogue]:
        start = 0
        for slot in sorted(self._changed):
            yield from self._opened[start:slot]
            yield from self._changed[slot]
            start = slot + 1
        yield from self._opened[start:]

    @property
    def changed_slots(self) -> list[int]:
        return list(self._changed)

    @property
    def layer(self) -> Layer:
        """A frozen picture of it, which is the same object until the next edit."""
        if self._layer is None:
            replaced = frozenset(
                opened.id
                for slot in self._changed
                for opened in self._opened[slot : slot + 1]
                if opened.id in self._corrections or opened.id not in self._slot
            )
            corrections = tuple(self._corrections.values())
            self._layer = Layer(self.name, self.opened, self.as_read.author, corrections, replaced)
        return self._layer

    @property
    def touched(self) -> Mapping[str, Dialogue]:
        """The dialogues that are in progress or reviewed, by id. It follows the edits."""
        return self._touched

    def in_order(self, dialogues: Iterable[Dialogue]) -> list[Dialogue]:
        ids = {dialogue.id for dialogue in dialogues}
        slots = sorted({self._slot[id_] for id_ in ids})
        return [each for slot in slots for each in self._in(slot) if each.id in ids]

    def corrected(self) -> Corpus:
        return replace(self.opened, dialogues=tuple(self))

    def person(self, memory: Mapping[str, Any]) -> str:
        """Who works on it: the author of a layer that was made for them, or else the user."""
        return str((self.opened.path is None and self.as_read.author) or memory.get(PERSON, ""))

    def state(self, dialogue: Dialogue) -> State:
        if dialogue.reviewed:
            return "reviewed"
        return "untouched" if self._untouched(dialogue) else "in progress"

    def set_inventory(self, inventory: Inventory) -> None:
        """Its names replace their aliases on all links and pins, and that counts as no edit."""
        read, edited = self.as_read.opened, dict(self._changed)
        self._opened = tuple(under(inventory, dialogue) for dialogue in read.dialogues)
        self.opened, self._layer = replace(read, dialogues=self._opened, inventory=inventory), None
        for slot, dialogue in enumerate(self._opened):
            if dialogue.reviewed and slot not in edited and self._slot.get(dialogue.id) == slot:
                self._touched[dialogue.id] = dialogue
        for slot, dialogues in edited.items():
            self._fill(slot, [under(inventory, dialogue) for dialogue in dialogues])

    def carried_to(
        self,
        as_read: Layer,
        reading: Reading,
        convert: Callable[[Dialogue], Dialogue] = lambda dialogue: dialogue,
    ) -> "Revision":
        """These edits on another copy of the opened dialogues, whose transcripts they take."""
        other = Revision(as_read, reading, {})
        other._origins, other._end = dict(self._origins), self._end
        for slot, dialogues in sorted(self._changed.items()):
            carried = []
            for dialogue in dialogues:
                covers = [id_ for each in other.originals(dialogue) for id_ in each.covers]
                # A join and then a split leave a dialogue over more than its origins.
                fits = set(covers) <= set(dialogue.covers)
                carried.append(convert(dialogue if fits else dialogue.over(covers)))
            other._fill(slot, carried)
        return other

    def copy(self) -> "Revision":
        """One that no later edit changes, for another thread to read."""
        other = copy(self)
        vars(other).update({k: dict(v) for k, v in vars(self).items() if isinstance(v, dict)})
        other._layer = self.layer
        return other

    def _untouched(self, dialogue: Dialogue) -> bool:
        home = self._home.get(dialogue.id)
        return home is not None and (
            dialogue is self._opened[home] or dialogue == self._opened[home]
        )

    def originals(self, dialogue: Dialogue) -> tuple[Dialogue, ...]:
        """The opened dialogues that a current one came from; none for a new one."""
        return tuple(self._opened[slot] for slot in self._origins_of(dialogue))

    def replace(
        self, before: Sequence[Dialogue], after: Sequence[Dialogue], ahead_of: str | None = None
    ) -> set[int]:
        """As `Project.replace`. Gives the slots to store."""
        leaving = {dialogue.id for dialogue in before}
        origins = sorted({slot for dialogue in before for slot in self._origins_of(dialogue)})
        if (anchor := before[0].id if before else ahead_of) is not None:
            first = self._slot[anchor]
            place = [dialogue.id for dialogue in self._in(first)].index(anchor)
        else:
            first, place, self._end = self._end, 0, self._end + 1
        if not after:
            self._deleted[before[0].id] = first, place, tuple(origins)
        elif not before and after[0].id in self._deleted:
            first, place, (*origins,) = self._deleted.pop(after[0].id)
        slots = {
            slot: [dialogue for dialogue in self._in(slot) if dialogue.id not in leaving]
            for slot in {first, *(self._slot[id_] for id_ in leaving)}
        }
        slots[first][place:place] = after
        for dialogue in after:
            shared = self._sharing_text(dialogue, origins) if len(after) > 1 else ()
            self._origins[dialogue.id] = shared or tuple(origins)
        for slot, dialogues in slots.items():
            self._fill(slot, dialogues)
        return {*slots, *self._send_home(first)}

    def body(self, slot: int) -> str | None:
        """What to store for a slot; None when it is as it was opened."""
        if slot not in self._changed:
            return None
        return dumps([self._entry(dialogue) for dialogue in self._changed[slot]])

    def _in(self, slot: int) -> Sequence[Dialogue]:
        return self._changed.get(slot, self._opened[slot : slot + 1])

    def _fill(self, slot: int, dialogues: list[Dialogue]) -> None:
        self._layer = None
        for leaving in self._in(slot):
            # It may have been put in another slot already.
            if self._slot.get(leaving.id) == slot:
                del self._slot[leaving.id]
                self._corrections.pop(leaving.id, None)
                self._touched.pop(leaving.id, None)
        for dialogue in dialogues:
            self._slot[dialogue.id] = slot
            corrected = not self._untouched(dialogue)
            for index, listed in (
                (self._corrections, corrected),
                (self._touched, corrected or dialogue.reviewed),
            ):
                if listed:
                    index[dialogue.id] = dialogue
                else:
                    index.pop(dialogue.id, None)
        if dialogues == list(self._opened[slot : slot + 1]):
            self._changed.pop(slot, None)
            for dialogue in dialogues:
                self._origins.pop(dialogue.id, None)
        else:
            self._changed[slot] = dialogues

    def _send_home(self, slot: int) -> Iterator[int]:
        """Once a merge is undone, move dialogues back to their own slots, and give those."""
        while dialogues := self._in(slot):
            home = self._home.get(dialogues[-1].id, slot)
            if home <= slot or any(self._in(later) for later in range(slot + 1, home + 1)):
                return
            self._fill(slot, list(dialogues[:-1]))
            self._fill(home, [dialogues[-1]])
            yield home

    def _origins_of(self, dialogue: Dialogue) -> tuple[int, ...]:
        home = self._home.get(dialogue.id)
        return self._origins.get(dialogue.id, () if home is None else (home,))

    def _sharing_text(self, dialogue: Dialogue, slots: list[int]) -> tuple[int, ...]:
        edus = {(edu.id, edu.text[:1]) for edu in dialogue.edus}
        return tuple(
            slot
            for slot in slots
            if any((edu.id, edu.text[:1]) in edus for edu in self._opened[slot].edus)
        )

    def _entry(self, dialogue: Dialogue) -> dict[str, Any]:
        origins = self._origins_of(dialogue)
        # Imported scores can be far larger than the dialogue, and most edits leave them alone.
        lender = next((s for s in origins if self._opened[s].scores is dialogue.scores), None)
        data = dialogue_data(dialogue, scores=lender is None)
        return {"dialogue": data, "origins": origins, "scores_of": lender}

    def _restored(self, entry: Mapping[str, Any]) -> Dialogue:
        lender = entry["scores_of"]
        scores = None if lender is None else self._opened[lender].scores
        dialogue = dialogue_from(entry["dialogue"], scores)
        self._origins[dialogue.id] = tuple(entry["origins"])
        return dialogue


def layer_called(wish: str, names: Collection[str], owner: object) -> str:
    """The name, which the user may have given in another case."""
    for name in names:
        if name.casefold() == wish.casefold():
            return name
    raise DiscvizError(f"{owner}: no layer {wish!r}; it has {', '.join(names)}")
