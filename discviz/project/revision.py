"""A corpus's dialogues as they now are, kept as a difference from those that were opened."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from discviz.discourse.dialogue import Dialogue
from discviz.project.codec import dialogue_data, dialogue_from, dumps


class Revision:
    """Each opened dialogue has a numbered slot, and each new one a further slot.

    A split leaves several dialogues in a slot and a merge leaves none in the second, so no edit
    renumbers the corpus. Only the slots that differ from the original are stored.
    """

    def __init__(self, opened: Sequence[Dialogue], stored: Mapping[int, str]) -> None:
        self._opened = opened
        self._home = {dialogue.id: slot for slot, dialogue in enumerate(opened)}
        self._changed: dict[int, list[Dialogue]] = {}
        self._slot = dict(self._home)
        self._origins: dict[str, tuple[int, ...]] = {}
        for slot, body in stored.items():
            self._changed[slot] = [self._restored(slot, entry) for entry in json.loads(body)]
        self._end = max(len(opened), max(stored, default=-1) + 1)

    def __iter__(self) -> Iterator[Dialogue]:
        for slot in sorted({*range(len(self._opened)), *self._changed}):
            yield from self._in(slot)

    @property
    def changed_slots(self) -> list[int]:
        return list(self._changed)

    def untouched(self, dialogue: Dialogue) -> bool:
        home = self._home.get(dialogue.id)
        return home is not None and (
            dialogue is self._opened[home] or dialogue == self._opened[home]
        )

    def originals(self, dialogue: Dialogue) -> tuple[Dialogue, ...]:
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
        self._slot.update((dialogue.id, slot) for dialogue in dialogues)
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

    def _restored(self, slot: int, entry: Mapping[str, Any]) -> Dialogue:
        lender = entry["scores_of"]
        scores = None if lender is None else self._opened[lender].scores
        dialogue = dialogue_from(entry["dialogue"], scores)
        self._slot[dialogue.id] = slot
        self._origins[dialogue.id] = tuple(entry["origins"])
        return dialogue
