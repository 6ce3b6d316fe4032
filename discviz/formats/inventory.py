"""Label inventories in files."""

import json
from collections.abc import Callable
from copy import deepcopy
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from discviz.base.errors import DiscvizError
from discviz.base.files import write_bytes
from discviz.discourse.edits.labels import why_not_feature
from discviz.discourse.labels import (
    SHIPPED_INVENTORIES,
    Inventory,
    Label,
    inventory_for,
    shipped_inventory,
    spelling_key,
)
from discviz.formats.disk import Files
from discviz.formats.glozz import markup
from discviz.formats.reading import Fault, shown


def load_inventory(path: Path) -> Inventory:
    """Read our JSON form, or the relation types of a Glozz annotation model (`.aam`)."""
    files = Files(path, [path])
    try:
        if path.suffix.lower() == ".aam":
            inventory = _from_model(files.read(path), path.stem)
        else:
            inventory = parse_inventory(files.text(path), path.stem)
        for each in (inventory, *inventory.features):
            for label in each.labels:
                for spelling in (label.name, *label.aliases):
                    if each[spelling] is not label:
                        raise Fault(f"{spelling} names two labels")
    except Fault as error:
        raise DiscvizError(f"{path}: {error}") from error
    return inventory


def save_inventory(inventory: Inventory, path: Path) -> None:
    data = asdict(inventory, dict_factory=lambda pairs: {k: v for k, v in pairs if v})
    text = json.dumps(data, indent=2, ensure_ascii=False)
    write_bytes(path, f"{text}\n".encode(errors="backslashreplace"))


def model_under(content: bytes, inventory: Inventory, spell: Callable[[str], str]) -> bytes:
    """A Glozz annotation model that offers these labels, and not the names that they replaced."""
    root = markup.parse_xml(content, "annotationModel")
    types = root.findall("relations/type")
    usual = inventory_for(one.get("name", "") for one in types)
    offered = set()
    for one in types:
        name, section = one.get("name", ""), one.getparent()
        if name in inventory and inventory[name].name not in (name, usual[name].name):
            assert section is not None
            section.remove(one)
        else:
            offered.add(inventory[name].name)
    if types:
        section = root.findall("relations")[0]
        for name in inventory.names:
            if name not in offered:
                section.append(new := deepcopy(types[0]))
                new.set("name", spell(name))
    return markup.serialise(root)


def parse_inventory(text: str, name: str = "") -> Inventory:
    """Read our JSON form. `name` is for an inventory that gives none."""
    try:
        return _from_json(json.loads(text), name)
    except (ValueError, RecursionError) as error:
        raise Fault(f"not valid JSON: {error}") from error


def _from_model(content: bytes, name: str) -> Inventory:
    """A model gives only names, so labels that are known keep their properties and their order."""
    types = markup.parse_xml(content, "annotationModel").iterfind("relations/type")
    names = [one.get("name", "") for one in types if one.get("name", "") not in ("", "Anaphora")]
    if not names:
        raise Fault("it has no labels")
    known = inventory_for(names)
    labels: dict[str, Label] = {}
    # Longest first: beside `Result`, `Res` is a label of its own and not an abbreviation.
    for one in sorted(names, key=len, reverse=True):
        label = known[one]
        is_alias = spelling_key(one) in map(spelling_key, label.aliases)
        if spelling_key(label.name) in labels and not is_alias:
            label = Label(one)
        labels.setdefault(spelling_key(label.name), label)
    rank = {one: index for index, one in enumerate(dict.fromkeys([*known.names, *names]))}
    return Inventory(name, tuple(sorted(labels.values(), key=lambda one: rank[one.name])))


def _from_json(data: Any, name: str) -> Inventory:
    data = {"labels": data} if isinstance(data, list) else data
    if not isinstance(data, dict) or not isinstance(data.get("labels"), list):
        raise Fault('not a label inventory: expected an object with a list of "labels"')
    own = tuple(_label(entry, number) for number, entry in enumerate(data["labels"], 1))
    base: tuple[Label, ...] = ()
    if "extends" in data:
        if str(data["extends"]).lower() not in SHIPPED_INVENTORIES:
            raise Fault(f'"extends" must be one of {", ".join(SHIPPED_INVENTORIES)}')
        base = shipped_inventory(data["extends"].lower()).labels
    # A label of the user's takes the place of the shipped one of that name.
    labels = {label.name: label for label in (*base, *own)}
    if not isinstance(features := data.get("features", []), list):
        raise Fault('"features" must be a list')
    name = str(data.get("name") or name)
    inventory = Inventory(name, tuple(labels.values()), tuple(map(_feature, features)))
    if not inventory.labels:
        raise Fault("it has no labels")
    return inventory


def _feature(entry: Any) -> Inventory:
    if not (isinstance(entry, dict) and entry.get("name") and entry.get("labels")):
        raise Fault('each of the "features" needs a "name", and its values as "labels"')
    feature = _from_json({"name": entry["name"], "labels": entry["labels"]}, "")
    if reason := why_not_feature(feature.name):
        raise Fault(reason)
    return feature


def _label(entry: Any, number: int) -> Label:
    entry = {"name": entry} if isinstance(entry, str) else entry
    if not isinstance(entry, dict) or not entry.get("name"):
        raise Fault(f'label {number} has no "name"')
    kinds = {one.name: type(getattr(Label(""), one.name)) for one in fields(Label)}
    for key, value in entry.items():
        if key not in kinds:
            raise Fault(f"label {number}: {shown(key)} is not one of {', '.join(kinds)}")
        if key == "aliases" and isinstance(value, list) and all(type(v) is str for v in value):
            entry[key] = tuple(value)
        elif type(value) is not kinds[key]:
            raise Fault(f'label {number}: "{key}" cannot be {shown(value)}')
    return Label(**entry)
