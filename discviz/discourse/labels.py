"""Relation labels, their spellings, and the properties that decoders and distribution read."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cache, cached_property, lru_cache
from typing import Any

from discviz.base.paths import RESOURCES
from discviz.discourse.caching import Caching

SHIPPED_INVENTORIES = ("stac", "minecraft", "annodis")


@lru_cache(maxsize=4096)
def spelling_key(spelling: str) -> str:
    """A key that all spellings of a label share. A star stays: `explanation*` is another label."""
    return re.sub(r"[\s_\-‐–.]", "", spelling).casefold()


@dataclass(frozen=True, slots=True)
class Label:
    """A kind of relation, with the properties that decoders and distribution read."""

    name: str
    short: str = ""
    """The abbreviation drawn on links."""
    coordinating: bool = False
    left_distributive: bool = False
    right_distributive: bool = False
    group: str = ""
    """The coarse class, where the inventory has them."""
    aliases: tuple[str, ...] = ()
    definition: str = ""
    example: str = ""


@dataclass(frozen=True)
class Inventory(Caching):
    """A set of labels, commonest first. An unknown label subordinates and does not distribute."""

    name: str
    labels: tuple[Label, ...]
    features: tuple["Inventory", ...] = ()
    """The dialogue acts, the surface acts and each feature of links. Their values are labels."""

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> "Inventory":
        """Build one from the JSON form, which `as_data` gives back."""
        return cls(
            data["name"],
            tuple(
                Label(**{**entry, "aliases": tuple(entry.get("aliases", ()))})
                for entry in data["labels"]
            ),
            tuple(map(cls.from_data, data.get("features", ()))),
        )

    def as_data(self) -> dict[str, Any]:
        data: dict[str, Any] = {"name": self.name, "labels": list(map(asdict, self.labels))}
        if self.features:
            data["features"] = [feature.as_data() for feature in self.features]
        return data

    @cached_property
    def _by_key(self) -> dict[str, Label]:
        """Labels by `spelling_key`. Names and aliases win, then short names, then usual ones."""
        named = {
            spelling_key(spelling): label
            for label in self.labels
            for spelling in (label.name, *label.aliases)
        }
        usual = {
            spelling_key(spelling): named[spelling_key(name)]
            for name, spellings in _abbreviations().items()
            if spelling_key(name) in named
            for spelling in spellings
        }
        uses = Counter(spelling_key(label.short) for label in self.labels)
        short = {spelling_key(label.short): label for label in self.labels if label.short}
        return usual | {key: label for key, label in short.items() if uses[key] == 1} | named

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(label.name for label in self.labels)

    @property
    def commonest(self) -> str:
        return self.labels[0].name

    def __contains__(self, spelling: str) -> bool:
        return spelling_key(spelling) in self._by_key

    def __getitem__(self, spelling: str) -> Label:
        """The label so spelled, or a plain label of that name if there is none."""
        return self._by_key.get(spelling_key(spelling)) or Label(spelling)

    def short(self, spelling: str) -> str:
        label = self[spelling]
        return label.short or label.name

    def full(self, spelling: str) -> str:
        """The name as it is printed, for where there is room."""
        return self[spelling].name.replace("_", " ")


@cache
def _abbreviations() -> Mapping[str, list[str]]:
    """What papers, other parsers and earlier releases call each label, in any inventory."""
    return dict(json.loads((RESOURCES / "labels" / "abbreviations.json").read_bytes()))


@cache
def shipped_inventory(name: str = "stac") -> Inventory:
    data = json.loads((RESOURCES / "labels" / f"{name}.json").read_bytes())
    base = shipped_inventory(data["extends"]).labels if "extends" in data else ()
    return Inventory(data["name"], base + Inventory.from_data(data).labels)


def with_shipped_shorts(stored: Inventory) -> Inventory:
    """A stored copy of a shipped inventory takes the short names that are shipped now."""

    def bare(inventory: Inventory) -> object:
        labels = [replace(label, short="") for label in inventory.labels]
        return inventory.name, labels, inventory.features

    shipped = map(shipped_inventory, SHIPPED_INVENTORIES)
    return next((each for each in shipped if bare(each) == bare(stored)), stored)


def inventory_for(spellings: Iterable[str], tie: str = "stac") -> Inventory:
    """The shipped inventory that knows most of these labels. Among equals, `tie` wins."""
    distinct = set(spellings)
    return max(
        map(shipped_inventory, (tie, *SHIPPED_INVENTORIES)),
        key=lambda inventory: sum(spelling in inventory for spelling in distinct),
    )
