"""One dialogue in flat JSON (Shi and Huang 2019): EDUs, and relations between their positions."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

from discviz.discourse.dialogue import Cdu, Dialogue, Edu, Relation
from discviz.discourse.flaws import end_id
from discviz.discourse.labels import Inventory
from discviz.formats.fields import (
    Fields,
    Json,
    edu_fields,
    json_object,
    read_edu,
)
from discviz.formats.reading import is_event
from discviz.formats.spelling import Speller
from discviz.structure.distribution import Distribution, distribute

ID = "id"
ROOT = -1
"""Some parsers give each root a link from here."""
_OTHER_KEYS = {"source": "x", "target": "y", "label": "type", "relation": "type"}


def with_usual_keys(entry: Any) -> Any:
    """A parser's link as `x`, `y` and `type`. It may come as a triple, or with other keys."""
    if isinstance(entry, list) and len(entry) in (2, 3):
        return dict(zip(("x", "y", "type"), entry, strict=False))
    if not isinstance(entry, dict):
        return entry
    names = {other: usual for other, usual in _OTHER_KEYS.items() if usual not in entry}
    return {names.get(key, key): value for key, value in entry.items()}


@lru_cache(maxsize=1 << 15)
def _plain_edu(id_: str, index: int, speaker: str, text: str) -> Edu | None:
    """An EDU that needs no checks, or None. Cached, since each parser's file repeats gold's."""
    is_plain = speaker.isascii() and text.isascii() and not is_event(speaker, text)
    return Edu(f"{id_}:{index}", speaker, text) if is_plain else None


def _edu(entry: object, id_: str, index: int) -> Edu:
    if type(entry) is dict and len(entry) == 2:
        speaker, text = entry.get("speaker"), entry.get("text")
        if type(speaker) is type(text) is str and (edu := _plain_edu(id_, index, speaker, text)):
            return edu
    return read_edu(Fields(entry, f"EDU {index}"), f"{id_}:{index}")


def _plain_link(entry: object, places: range) -> tuple[int, int, str] | None:
    """The ends and label of a link that needs no checks, as nearly all do."""
    if type(entry) is dict and len(entry) == 3:
        x, y, label = entry.get("x"), entry.get("y"), entry.get("type")
        if type(x) is int and type(y) is int and type(label) is str:
            return (x, y, label) if x in places and y in places and label.isascii() else None
    return None


def read(fields: Fields, id_: str, predicted: bool) -> tuple[list[Edu], list[Cdu], list[Relation]]:
    """The ids that are made start with the dialogue's, so that two dialogues can be merged.

    Only a `predicted` link may name an EDU that does not exist.
    """
    edus = [_edu(entry, id_, index) for index, entry in enumerate(fields.items("edus"))]
    relations, places, size = [], range(len(edus)), None if predicted else len(edus)
    for index, entry in enumerate(fields.items("relations", required=False)):
        if plain := _plain_link(entry, places):
            x, y, label = plain
            relations.append(Relation(f"{id_}:r{index}", edus[x].id, edus[y].id, label))
            continue
        entry = with_usual_keys(entry) if predicted else entry
        own = Fields(entry, f"relation {index}")
        called_root = str(entry.get("type")).lower() == "root"
        if entry.get("x") in (ROOT, str(ROOT)) and (predicted or called_root):
            own.index("y", size)  # A root is no relation, but its EDU must exist.
            continue
        source, target = (end_id(edus, own.index(end, size)) for end in ("x", "y"))
        relations.append(own.relation(f"{id_}:r{index}", source, target))
    return edus, [], relations


def flattened(
    dialogue: Dialogue, distribution: Distribution, inventory: Inventory
) -> Iterator[tuple[int, int, Relation]]:
    """Each link between EDUs: the positions of its ends, and the relation that it came from."""
    if dialogue.cdus:
        for link, origin in distribute(dialogue, distribution, inventory).items():
            relation = dialogue.relation_by_id[origin.relations[0]]
            if relation.by_model != origin.by_model:
                relation = replace(relation, by_model=origin.by_model)
            yield link.source, link.target, relation
        return
    # Not distributed, which would drop the file's own repeats and loops.
    position = dialogue.position
    for one in dialogue.relations:
        if one.source in position and one.target in position:
            yield position[one.source], position[one.target], one


def write(dialogue: Dialogue, distribution: Distribution, spell: Speller) -> Json:
    links = flattened(dialogue, distribution, spell.inventory)
    return {
        "edus": [json_object(edu, edu_fields(edu)) for edu in dialogue.edus],
        "relations": [json_object(r, {"x": x, "y": y, "type": spell(r)}) for x, y, r in links],
    }
