"""What a decoder is given."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from discviz.decoding.batch import ScoreBatch
from discviz.decoding.pins import PairPins, pins_by_pair
from discviz.discourse.dialogue import Dialogue, Pin, game_of
from discviz.discourse.labels import Inventory
from discviz.discourse.scores import ScoreTable

if TYPE_CHECKING:
    from discviz.decoding.settings import Settings

_batches: WeakKeyDictionary[ScoreTable, ScoreBatch] = WeakKeyDictionary()


@dataclass(frozen=True, slots=True)
class Task:
    """One dialogue to decode. A decoder gets only pins whose ends are both EDUs of it."""

    dialogue: Dialogue
    scores: ScoreTable
    settings: Settings
    inventory: Inventory
    pins: Sequence[Pin]
    batch: ScoreBatch
    """Holds the dialogue's scores. If there are pins, it holds no other dialogue."""
    index: int = 0
    """The dialogue's place in the batch."""

    @property
    def pair_pins(self) -> tuple[PairPins, ...]:
        return pins_by_pair(self.pins, self.dialogue, self.inventory)

    @classmethod
    def alone(
        cls,
        dialogue: Dialogue,
        scores: ScoreTable,
        settings: Settings,
        inventory: Inventory,
        pins: Sequence[Pin],
    ) -> Task:
        """A task in a batch of its own. The batch and its caches last as long as the scores."""
        batch = _batches.get(scores)
        known = batch and (batch.dialogues[0].edus, game_of(batch.dialogues[0]), batch.inventory)
        if not batch or known != (dialogue.edus, game_of(dialogue), inventory):
            batch = _batches[scores] = ScoreBatch([dialogue], [scores], inventory)
        return cls(dialogue, scores, settings, inventory, pins, batch)

    def with_settings(self, settings: Settings, pins: Sequence[Pin] | None = None) -> Task:
        """The new task is alone, so that a trial makes no candidates for other dialogues."""
        pins = self.pins if pins is None else pins
        return Task.alone(self.dialogue, self.scores, settings, self.inventory, pins)
