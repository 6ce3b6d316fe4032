"""Model files: a zip of NumPy arrays and one JSON manifest. Reading one runs no code."""

import io
import json
import zipfile
from collections.abc import Container, Iterable
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np

from discviz.base.words import some

FORMAT = "discviz model"
VERSION = 3
"""The version of the layout. New features need no new one, since a model names those it reads."""
MAX_MODEL_BYTES = 2**30
_MANIFEST = "model.json"


def pack(value: object) -> bytes:
    """Store nested dataclasses, tuples, dictionaries and arrays; equal values give equal bytes."""
    members: dict[str, bytes] = {}
    names: dict[int, str] = {}

    def stored(item: Any) -> object:
        if isinstance(item, np.ndarray):
            if id(item) not in names:
                names[id(item)] = f"{len(names)}.npy"
                np.save(buffer := io.BytesIO(), item, allow_pickle=False)
                members[names[id(item)]] = buffer.getvalue()
            return {"array": names[id(item)]}
        if is_dataclass(item):
            parts = {field.name: stored(getattr(item, field.name)) for field in fields(item)}
            return {"record": type(item).__name__, "fields": parts}
        if isinstance(item, dict):
            return {"fields": {key: stored(part) for key, part in item.items()}}
        return list(map(stored, item)) if isinstance(item, tuple) else item

    manifest = json.dumps({"format": FORMAT, "version": VERSION, "model": stored(value)})
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in {_MANIFEST: manifest.encode(), **members}.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


class TooNew(Exception):
    """A file of a later release. The message names what this one lacks."""


def unpack(content: bytes, records: Iterable[type], groups: Container[str]) -> object:
    """Read what `pack` wrote. It may hold only these dataclasses, and name only these groups."""
    types = {record.__name__: record for record in records}
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_MODEL_BYTES:
            raise ValueError("too large")
        manifest = json.loads(archive.read(_MANIFEST))
        if manifest["format"] != FORMAT:
            raise ValueError("another format")
        if manifest["version"] > VERSION:
            raise TooNew("its file format")
        # Checked before building, since a new group may bring records and fields of its own.
        named = manifest["model"]["fields"].get("feature_groups", ())
        if unknown := [name for name in named if name not in groups]:
            raise TooNew(f"features that this one lacks ({some(unknown)})")
        manifest["model"]["fields"].pop("language", None)  # Only release 0.1.0 read this field.
        arrays: dict[str, np.ndarray] = {}

        def built(item: Any) -> object:
            if not isinstance(item, dict):
                return tuple(map(built, item)) if isinstance(item, list) else item
            if name := item.get("array"):
                if name not in arrays:
                    arrays[name] = np.load(io.BytesIO(archive.read(name)), allow_pickle=False)
                    if not np.isfinite(arrays[name]).all():
                        raise ValueError("a weight is not a number")
                return arrays[name]
            parts = {key: built(part) for key, part in item["fields"].items()}
            return types[item["record"]](**parts) if "record" in item else parts

        return built(manifest["model"])
