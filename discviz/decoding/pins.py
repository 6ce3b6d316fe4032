"""Forced and forbidden links, gathered by pair of EDU positions."""

from collections.abc import Sequence
from typing import NamedTuple

from discviz.discourse.dialogue import Dialogue, Link, Pin
from discviz.discourse.labels import Inventory


class PairPins(NamedTuple):
    """All that the pins say about one pair."""

    source: int
    target: int
    forced: bool
    forbidden: bool
    labels: tuple[str, ...]
    """The forced labels, coordinating ones first. The pair counts as one link, of the first."""
    forbidden_labels: frozenset[str]

    @property
    def contradictory(self) -> bool:
        return self.forced and (self.forbidden or not self.forbidden_labels.isdisjoint(self.labels))

    @property
    def further_links(self) -> list[Link]:
        """A link for each forced label but the first."""
        return [Link(self.source, self.target, label) for label in self.labels[1:]]


def usable_pins(pins: Sequence[Pin], dialogue: Dialogue) -> list[Pin]:
    """The pins whose ends are both EDUs of the dialogue, once each."""
    known = dialogue.position
    return [pin for pin in dict.fromkeys(pins) if pin.source in known and pin.target in known]


def pins_by_pair(
    pins: Sequence[Pin], dialogue: Dialogue, inventory: Inventory
) -> tuple[PairPins, ...]:
    by_pair: dict[tuple[int, int], list[Pin]] = {}
    for pin in pins:
        pair = dialogue.position[pin.source], dialogue.position[pin.target]
        by_pair.setdefault(pair, []).append(pin)
    return tuple(_pair_pins(*pair, group, inventory) for pair, group in by_pair.items())


def describe_pin(pin: Pin, dialogue: Dialogue) -> str:
    """`the forced link 2 → 5 (Comment)`, with EDUs counted from 1 as they are shown."""
    source, target = dialogue.position[pin.source] + 1, dialogue.position[pin.target] + 1
    label = f" ({pin.label})" if pin.label else ""
    return f"the {'forbidden' if pin.forbid else 'forced'} link {source} → {target}{label}"


def _pair_pins(source: int, target: int, pins: list[Pin], inventory: Inventory) -> PairPins:
    wanted = {inventory[pin.label].name for pin in pins if pin.label and not pin.forbid}
    return PairPins(
        source,
        target,
        forced=any(not pin.forbid for pin in pins),
        forbidden=any(pin.forbid and not pin.label for pin in pins),
        labels=tuple(sorted(wanted, key=lambda name: (not inventory[name].coordinating, name))),
        forbidden_labels=frozenset(
            inventory[pin.label].name for pin in pins if pin.label and pin.forbid
        ),
    )
