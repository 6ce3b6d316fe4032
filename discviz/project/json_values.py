"""Single records as JSON values, and back. The codec arranges them into items and blobs.

The old formats stored corpora, inventories and tables of scores in this same form.
"""

import base64
import io
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import MISSING, astuple, fields
from functools import cache, lru_cache
from operator import attrgetter
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from discviz.discourse.conflicts import Conflict
from discviz.discourse.corpus import Corpus, Problem
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.labels import Inventory, with_shipped_shorts
from discviz.discourse.lines import Line, Voice
from discviz.discourse.scores import ScoreTable
from discviz.project.state import State

dumps = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode

_ARRAYS = ("sources", "targets", "attach", "label_scores", "root")


def tuples(values: Sequence[Any]) -> tuple[Any, ...]:
    """The values with every list, at any depth, made a tuple."""
    return tuple([tuples(value) if type(value) is list else value for value in values])


@lru_cache(maxsize=4)
def inventory_data(inventory: Inventory) -> dict[str, Any]:
    return inventory.as_data()


def scores_data(table: ScoreTable) -> dict[str, Any]:
    data: dict[str, Any] = {"size": table.size, "labels": table.labels, "origin": table.origin}
    for name in _ARRAYS:
        if (array := getattr(table, name)) is not None:
            np.save(buffer := io.BytesIO(), array)
            data[name] = base64.b64encode(buffer.getvalue()).decode()
    return data


def scores_from(data: Mapping[str, Any]) -> ScoreTable:
    arrays = {
        name: np.load(io.BytesIO(base64.b64decode(data[name]))) for name in _ARRAYS if name in data
    }
    return ScoreTable(data["size"], labels=tuple(data["labels"]), origin=data["origin"], **arrays)


def corpus_data(corpus: Corpus) -> dict[str, Any]:
    """All of a corpus but its dialogues and sources."""
    return {
        "name": corpus.name,
        "format": corpus.format,
        "path": str(corpus.path.absolute()) if corpus.path else None,
        "layer": corpus.layer,
        "layers": corpus.layers,
        "inventory": inventory_data(corpus.inventory),
        "problems": [astuple(problem) for problem in corpus.problems],
        "record": dict(corpus.record),
        "fields": dict(corpus.fields),
        "account": dict(corpus.account),
    }


def corpus_from_header(
    header: Mapping[str, Any], dialogues: Sequence[Dialogue], sources: Mapping[str, bytes]
) -> Corpus:
    # An export joins these names to its folder, so none may lead out of that.
    if any(name.root or ".." in name.parts for name in map(PureWindowsPath, sources)):
        raise ValueError("a source outside its corpus")
    return Corpus(
        dialogues=tuple(dialogues),
        inventory=with_shipped_shorts(Inventory.from_data(header["inventory"])),
        name=header["name"],
        format=header["format"],
        path=Path(header["path"]) if header["path"] else None,
        layer=header["layer"],
        layers=tuple(header["layers"]),
        sources=sources,
        problems=tuple(Problem(*row) for row in header["problems"]),
        record=header["record"],
        fields=header.get("fields", {}),
        account=header.get("account", {}),
    )


def rows_of(parts: Sequence[Any], kind: type) -> list[tuple[Any, ...]]:
    """The fields of each dataclass as a row. The optional ones are left out if all are defaults."""
    values, defaults = _row_form(kind)
    needed = -len(defaults)
    return [row[:needed] if row[needed:] == defaults else row for row in map(values, parts)]


@cache
def _row_form(kind: type) -> tuple[Callable[[Any], tuple[Any, ...]], tuple[Any, ...]]:
    """A getter of all the fields of a dataclass, and the defaults of its optional ones."""
    defaults = tuple(each.default for each in fields(kind) if each.default is not MISSING)
    return attrgetter(*(each.name for each in fields(kind))), defaults


def line_from(row: Sequence[Any]) -> Line:
    id_, transcript, words, voices, keys, corrections = row
    own = tuple([(tuple(key), Voice(it[0], tuples(it[1]), it[2])) for key, it in voices])
    return Line(id_, transcript, words, own, tuple(map(tuple, keys)), corrections)


def conflict_from(row: Sequence[Any]) -> Conflict:
    conflict = Conflict(*row)
    return conflict._replace(
        lines=tuple((line_from(one), line_from(two)) for one, two in conflict.lines)
    )


def header_data(state: State) -> dict[str, Any]:
    return {
        "name": state.name,
        "source": state.source and str(state.source.absolute()),
        "id": state.id,
        "layers": list(state.layers),
        "removed": state.removed,
        "inventory": state.chosen_inventory and inventory_data(state.chosen_inventory),
        "labels_read": state.labels_read,
        "curation": state.curation,
    }


def header_from(data: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of a `State` that its header holds."""
    return {
        "name": data["name"],
        "source": data["source"] and Path(data["source"]),
        "id": data["id"],
        "removed": tuple(data["removed"]),
        "chosen_inventory": data["inventory"] and Inventory.from_data(data["inventory"]),
        "labels_read": tuple(data["labels_read"]),
        "curation": data["curation"],
    }
