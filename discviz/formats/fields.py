"""The fields of JSON objects: reading them strictly, and writing back the ones not modelled."""

import json
from collections.abc import Collection, Iterable
from math import nan
from typing import Any

import numpy as np

from discviz.base.errors import logged
from discviz.discourse.dialogue import (
    ACT,
    ADDRESSEE,
    ATTRIBUTES,
    NOTE,
    SURFACE_ACT,
    Cdu,
    Dialogue,
    Edu,
    Features,
    Relation,
    attributes,
    feature,
    is_placeholder,
)
from discviz.formats.reading import Fault, is_event, shown

Json = dict[str, Any]

# Keys of `extra` that are no fields of the source's object: the values that were not strings
# there, and the optional keys that it lacked.
_RAW = "discviz:raw"
_ABSENT = "discviz:absent"

_ACT_KEYS = {ACT: "act", ADDRESSEE: "addressee", SURFACE_ACT: "surface_act"}

_YES = ("true", "t", "yes", "y", "1", "1.0")
_NO = ("false", "f", "no", "n", "0", "0.0", "")


def as_string(value: object, what: str) -> str:
    """A string, or a number that stands for one: 3.0 and 3 are both "3"."""
    if isinstance(value, str):
        # Half of a surrogate pair, left by cutting an emoji, can be neither stored nor shown.
        return value if value.isascii() else value.encode(errors="replace").decode()
    if value is None:
        return ""
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise Fault(f"{what} is {shown(value)}, not text")
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def as_index(value: object, what: str, size: int | None) -> int:
    """An EDU's position, counted from 0. With no size, there need be no such EDU."""
    number: Any = nan
    if isinstance(value, int | float | np.integer) and not isinstance(value, bool):
        number = value
    elif isinstance(value, str):
        with logged(ValueError):
            number = float(value)
    if number % 1 != 0:
        raise Fault(f"{what} is {shown(value)}, not the position of an EDU")
    if size is not None and not 0 <= number < size:
        raise Fault(f"{what} is {shown(value)}, but the EDUs are numbered 0 to {size - 1}")
    return int(number)


def as_flag(value: object, what: str) -> bool:
    """Yes or no, as programs and spreadsheets write it. An unclear value is never taken for no."""
    word = "" if value is None else str(value).strip().lower()
    if word not in (*_YES, *_NO):
        raise Fault(f"{what} is {shown(value)}, not true or false")
    return word in _YES


def joined_lists(values: Iterable[Any]) -> list[Any]:
    """The items of a JSON file, whether it has them in a list or one on each line."""
    items = []
    for value in values:
        items += value if isinstance(value, list) else [value]
    return items


def _as_number(value: object, what: str) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise Fault(f"{what} is {shown(value)}, not a number")
    return value


_READERS = {bool: as_flag, str: as_string, int: _as_number, float: _as_number}


class Fields:
    """One JSON object of a file. Reading a field takes it out of `rest`, which becomes `extra`."""

    def __init__(self, data: object, place: str = "") -> None:
        self.place = f"{place}: " if place else ""
        if not isinstance(data, dict):
            raise Fault(f"{self.place}{shown(data)} is not an object")
        if _RAW in data or _ABSENT in data:
            raise Fault(f'{self.place}the names "{_RAW}" and "{_ABSENT}" are reserved')
        self.rest: Json = dict(data)

    def _take(self, key: str, required: bool) -> Any:
        if key in self.rest:
            return self.rest.pop(key)
        if required:
            raise Fault(f'{self.place}"{key}" is missing')
        self.rest[_ABSENT] = [*self.rest.get(_ABSENT, ()), key]
        return None

    def remember(self, key: str, value: object) -> None:
        """Keep the form that a modelled value had in the file."""
        self.rest[_RAW] = {**self.rest.get(_RAW, {}), key: value}

    def text(self, key: str, required: bool = True) -> str:
        present = key in self.rest
        value = self._take(key, required)
        if type(value) is str and value.isascii():
            return value
        if present and not isinstance(value, str):
            self.remember(key, value)
        return as_string(value, f'{self.place}"{key}"')

    def index(self, key: str, size: int | None = None) -> int:
        value = self._take(key, True)
        if type(value) is int and (size is None or 0 <= value < size):
            return value
        return as_index(value, f'{self.place}"{key}"', size)

    def items(self, key: str, required: bool = True) -> list[Any]:
        value = self._take(key, required)
        if not isinstance(value, list) and (required or value is not None):
            raise Fault(f'{self.place}"{key}" is {shown(value)}, not a list')
        return value or []

    def attribute(self, key: str) -> Any:
        """One of `ATTRIBUTES`. A default value stays in `rest`, so that it is written back."""
        default = ATTRIBUTES[key]
        if key not in self.rest:
            return default
        value = _READERS[type(default)](self.rest[key], f'{self.place}"{key}"')
        if value != default:
            del self.rest[key]
        return value

    def relation(self, id_: str, source: str, target: str) -> Relation:
        """The rest of the object as a relation."""
        label, features = self.text("type", required=False), self._link_features()
        given = {key: self.attribute(key) for key in ATTRIBUTES}
        return Relation(id_, source, target, label, features=features, extra=self.extra(), **given)

    def note(self) -> Features:
        note = self.rest.get("note")
        if isinstance(note, str) and feature(((NOTE, note),), NOTE):
            return ((NOTE, self.text("note")),)
        return ()

    def _link_features(self) -> Features:
        """A link's note, and its `features` if those are an object of strings."""
        found = self.rest.get("features")
        if not (found and isinstance(found, dict) and all(type(v) is str for v in found.values())):
            return self.note()
        del self.rest["features"]
        return (*((name, as_string(value, name)) for name, value in found.items()), *self.note())

    def extra(self) -> str:
        return json.dumps(self.rest) if self.rest else ""


def read_edu(fields: Fields, id_: str, context: Features = ()) -> Edu:
    speaker, text = fields.text("speaker", required=False), fields.text("text")
    for name, key in _ACT_KEYS.items():
        if isinstance(value := fields.rest.get(key), str) and not is_placeholder(value):
            context += ((name, fields.text(key)),)
    event = is_event(speaker, text)
    if not event and fields.rest.get("event") is True:
        event = fields.rest.pop("event")
    return Edu(id_, speaker, text, (), fields.note(), context, event, (), fields.extra())


def edu_fields(edu: Edu) -> Json:
    event = {"event": True} if edu.event and not is_event(edu.speaker, edu.text) else {}
    act = {key: value for name, key in _ACT_KEYS.items() if (value := feature(edu.context, name))}
    return {"speaker": edu.speaker, "text": edu.text, **event, **act}


def original_value(extra: str, key: str, default: object = None) -> Any:
    """The form that a modelled value had in the file."""
    return json.loads(extra).get(_RAW, {}).get(key, default) if _RAW in extra else default


def has_unknown(extra: str, but: Collection[str] = ()) -> bool:
    """Whether `extra` holds any of the source's fields, apart from those in `but`."""
    return bool(extra) and not json.loads(extra).keys() <= {_RAW, _ABSENT, *but}


def json_object(part: Dialogue | Edu | Cdu | Relation, known: Json) -> Json:
    """The `known` fields, then the part's features, note, attributes and `extra`.

    Each value gets back the form that it had in the file, such as a number for an id.
    """
    data = dict(known)
    if part.features and isinstance(part, Relation):
        features = {k: v for k, v in part.features if k != NOTE and not is_placeholder(v)}
        data |= {"features": features} if features else {}
    if part.features and (note := feature(part.features, NOTE)):
        data["note"] = note
    if isinstance(part, Cdu | Relation):
        data |= {key: value for key, value in attributes(part).items() if value != ATTRIBUTES[key]}
    if not part.extra:
        return data
    others = json.loads(part.extra)
    for key, value in others.pop(_RAW, {}).items():
        if isinstance(data.get(key), str) and as_string(value, key) == data[key]:
            data[key] = value
    for key in others.pop(_ABSENT, ()):
        if not data.get(key):
            data.pop(key, None)
    return data | {key: value for key, value in others.items() if key not in data}
