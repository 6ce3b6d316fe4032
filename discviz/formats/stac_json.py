"""One dialogue in STAC's own JSON: EDUs, CDUs and relations that name each other by id."""

from pathlib import Path

from discviz.base.errors import DiscvizError
from discviz.discourse.dialogue import TURN, Cdu, Dialogue, Edu, Relation, feature
from discviz.formats.fields import (
    Fields,
    Json,
    as_string,
    edu_fields,
    json_object,
    original_value,
    read_edu,
)
from discviz.formats.names import Namer
from discviz.formats.reading import Fault, Reading
from discviz.formats.spelling import Speller

ID = "dialogue_id"
_RELEASES = {"stac_linguistic_only": "linguistic", "stac_situated": "situated"}


def one_release(paths: list[Path], layer: str | None, reading: Reading) -> list[Path]:
    """The files to read for a layer.

    The official zip has the same chats without and with game events. Each release is a layer.
    """
    releases = {path: _RELEASES[path.stem] for path in paths if path.stem in _RELEASES}
    if len(set(releases.values())) < len(_RELEASES):
        return paths
    reading.layers = tuple(_RELEASES.values())
    reading.layer = (layer or reading.layers[0]).lower()
    if reading.layer not in reading.layers:
        folder, names = next(iter(releases)).parent, ", ".join(reading.layers)
        raise DiscvizError(f"{folder}: no layer {layer!r}; it has {names}")
    for path, name in releases.items():
        if name != reading.layer:
            message = f"the {name} release of the same chats is a layer of its own"
            reading.note(path, f"{message}; --layer {name} opens it")
    return [path for path in paths if releases.get(path, reading.layer) == reading.layer]


def has_form(entry: Json) -> bool:
    """Whether a dialogue is in STAC's form, and not the flat one."""

    def first_has(key: str, field: str) -> bool:
        items = entry.get(key)
        first = items[0] if isinstance(items, list) and items else None
        return isinstance(first, dict) and field in first

    if first_has("relations", "x"):
        return False
    return first_has("edus", "seg_id") or (ID in entry and entry.get("edus") == [])


def read(fields: Fields) -> tuple[list[Edu], list[Cdu], list[Relation]]:
    edus, cdus, relations = [], [], []
    for index, entry in enumerate(fields.items("edus")):
        own = Fields(entry, f"EDU {index}")
        turn = own.text("turn_id", required=False)
        own.remember("span_end", own.rest.pop("span_end", None))
        edus.append(read_edu(own, own.text("seg_id"), ((TURN, turn),) if turn else ()))
    for index, entry in enumerate(fields.items("cdus", required=False)):
        own = Fields(entry, f"CDU {index}")
        members = tuple(as_string(id_, f"CDU {index}: a member") for id_ in own.items("members"))
        id_, note, by_model = own.text("cdu_id"), own.note(), own.attribute("by_model")
        cdus.append(Cdu(id_, members, note, by_model, own.extra()))
    units: set[str] = set()
    for id_ in (*(edu.id for edu in edus), *(cdu.id for cdu in cdus)):
        if id_ in units:
            raise Fault(f"two units have the id {id_}")
        units.add(id_)
    # Relations may be numbered apart from units, but in the model all ids differ.
    namer = Namer(units)
    for index, entry in enumerate(fields.items("relations", required=False)):
        own = Fields(entry, f"relation {index}")
        name = own.text("rel_id", required=False)
        id_ = namer(name or f"r{index}")
        if id_ != name:
            own.remember("rel_id", entry.get("rel_id"))
        relations.append(own.relation(id_, own.text("source"), own.text("target")))
    return edus, cdus, relations


def dangling(dialogue: Dialogue) -> list[tuple[str, str]]:
    """Each id that names nothing in the dialogue, as (the place that uses it, the id)."""
    known = dialogue.part_ids
    uses = [(f"CDU {cdu.id}", id_) for cdu in dialogue.cdus for id_ in cdu.members]
    uses += [(f"relation {r.id}", id_) for r in dialogue.relations for id_ in (r.source, r.target)]
    return [(place, id_) for place, id_ in uses if id_ not in known]


def write(dialogue: Dialogue, spell: Speller) -> Json:
    edus = []
    offset = 0
    for edu, turn in zip(dialogue.edus, dialogue.turns, strict=True):
        offset += len(edu.text) + 1
        known = {"seg_id": edu.id, **edu_fields(edu)}
        # `read` remembers a `span_end` for every EDU. Those it read get no made-up turn or end.
        was_read = original_value(edu.extra, "span_end", False) is not False
        known["turn_id"] = feature(edu.context, TURN) or ("" if was_read else turn + 1)
        end = original_value(edu.extra, "span_end", edu.spans[-1][1] if edu.spans else offset)
        if end is not None:
            known["span_end"] = end
        edus.append(json_object(edu, known))
    cdus = [json_object(cdu, {"cdu_id": cdu.id, "members": cdu.members}) for cdu in dialogue.cdus]
    # An id that was a number is a number wherever it is used.
    names = {edu.id: data["seg_id"] for edu, data in zip(dialogue.edus, edus, strict=True)}
    names |= {cdu.id: data["cdu_id"] for cdu, data in zip(dialogue.cdus, cdus, strict=True)}
    for data in cdus:
        data["members"] = [names.get(id_, id_) for id_ in data["members"]]
    relations = []
    for one in dialogue.relations:
        known = {
            "rel_id": original_value(one.extra, "rel_id", one.id),
            "source": names.get(one.source, one.source),
            "target": names.get(one.target, one.target),
            "type": spell(one),
        }
        relations.append(json_object(one, known))
    return {"edus": edus, "cdus": cdus, "relations": relations}
