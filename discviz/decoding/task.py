"""What a decoder is given."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from discviz.discourse.dialogue import Dialogue, Pin
from discviz.discourse.labels import Inventory
from discviz.discourse.scores import ScoreTable

if TYPE_CHECKING:
    from discviz.decoding.settings import Settings


@dataclass(frozen=True, slots=True)
class Task:
    """One dialogue to decode. Both ends of each pin are EDUs of it."""

    dialogue: Dialogue
    scores: ScoreTable
    settings: Settings
    inventory: Inventory
    pins: Sequence[Pin]
