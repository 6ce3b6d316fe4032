"""Edits of a label inventory.

A label's aliases are the one map of names. A former name, a label that was merged into it and a
model's name for it are all aliases, so whatever still uses such a name is understood.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from discviz.base.errors import DiscvizError
from discviz.discourse.dialogue import (
    ADDRESSEE,
    NOTE,
    SIGNATURE,
    Dialogue,
    Edu,
    Features,
    Relation,
    act_of,
    is_placeholder,
)
from discviz.discourse.labels import Inventory, Label, spelling_key


def with_inventory_names(inventory: Inventory, dialogue: Dialogue) -> Dialogue:
    """The dialogue with the inventory's names on links, pins and acts; itself if it has them."""
    values = {feature.name: feature for feature in inventory.features}

    def named(features: Features) -> Features:
        return tuple((k, values[k][v].name if k in values else v) for k, v in features)

    def respelled(one: Relation) -> Relation:
        if values and named(one.features) != one.features:
            one = replace(one, features=named(one.features))
        name = inventory[one.label].name
        return one if name == one.label else replace(one, label=name, spelling="")

    def with_act(edu: Edu) -> Edu:
        return replace(edu, context=edu.voice.context + named(act_of(edu)))

    if values and any(named(act := act_of(edu)) != act for edu in dialogue.edus):
        dialogue = replace(dialogue, edus=tuple(map(with_act, dialogue.edus)))
    relations = tuple(map(respelled, dialogue.relations))
    pins = tuple(
        pin._replace(label=pin.label and inventory[pin.label].name) for pin in dialogue.pins
    )
    if (relations, pins) == (dialogue.relations, dialogue.pins):
        return dialogue
    return replace(dialogue, relations=relations, pins=tuple(dict.fromkeys(pins)))


def put_label(inventory: Inventory, label: Label, instead: str = "") -> Inventory:
    """Add a label, or let it take the place of another, whose name becomes its alias."""
    if not spelling_key(label.name) or is_placeholder(label.name) or not label.name.isprintable():
        raise DiscvizError(f"“{label.name}” cannot be the name of a label.")
    others = [one for one in inventory.labels if one.name != instead]
    for spelling in filter(None, (label.name, label.short)):
        for one in others:
            if spelling_key(spelling) in map(spelling_key, (one.name, *one.aliases)):
                raise DiscvizError(f"“{spelling}” stands for {one.name} already.")
    label = _also_called(label, [instead] if instead else [])
    if instead not in inventory.names:
        return replace(inventory, labels=(*others, label))
    labels = (label if one.name == instead else one for one in inventory.labels)
    return replace(inventory, labels=tuple(labels))


def why_not_feature(name: str) -> str:
    """Why a feature with a list of values cannot have this name; empty if it can."""
    if not spelling_key(name) or not name.isprintable() or name in (ADDRESSEE, NOTE, *SIGNATURE):
        return f"“{name}” cannot be the name of a feature."
    return ""


def without(inventory: Inventory, name: str) -> Inventory:
    return replace(inventory, labels=tuple(one for one in inventory.labels if one.name != name))


def merge_label(inventory: Inventory, name: str, into: str) -> Inventory:
    """Make a label an alias of `into`, which keeps its properties. `name` may be unknown."""
    aliases = inventory[name].aliases if name in inventory.names else ()
    return with_aliases(without(inventory, name), dict.fromkeys((name, *aliases), into))


def with_aliases(inventory: Inventory, names: Mapping[str, str]) -> Inventory:
    """Make each key of `names` an alias of the label that it maps to, or of none if that is ""."""
    keys = set(map(spelling_key, names))

    def remapped(label: Label) -> Label:
        kept = tuple(alias for alias in label.aliases if spelling_key(alias) not in keys)
        gained = (theirs for theirs, ours in names.items() if ours == label.name)
        return _also_called(replace(label, aliases=kept), gained)

    return replace(inventory, labels=tuple(map(remapped, inventory.labels)))


def with_earlier_renames(old: Inventory, new: Inventory, read: Iterable[str]) -> Inventory:
    """`new`, plus the renames and merges that `old` made of the labels `read` from files."""
    new = replace(new, features=new.features or old.features)
    for spelling in sorted(read):
        label = old[spelling]
        if label.name != spelling and spelling not in new:
            if label.name not in new:
                new = replace(new, labels=(*new.labels, replace(label, aliases=())))
            new = with_aliases(new, {spelling: new[label.name].name})
    return new


def _also_called(label: Label, names: Iterable[str]) -> Label:
    by_key = {spelling_key(name): name for name in (*label.aliases, *names)}
    by_key.pop(spelling_key(label.name), None)
    return replace(label, aliases=tuple(by_key.values()))
