"""Dialogues and corpora as JSON values. Any change but an optional key needs a new format."""

import base64
import hashlib
import io
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, astuple, dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from discviz.discourse.corpus import Corpus, Problem
from discviz.discourse.dialogue import Cdu, Dialogue, Edu, Pin, Relation, Token
from discviz.discourse.labels import Inventory, with_shipped_shorts
from discviz.discourse.scores import ScoreTable
from discviz.project.samples import Sample

dumps = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode

_ARRAYS = ("sources", "targets", "attach", "label_scores", "root")
_OPTIONAL = ("transcripts", "settled", "first_words")


@dataclass(frozen=True)
class Header:
    """What a project file says of itself, which is enough to find it again."""

    name: str
    source: Path | None
    layers: list[str]
    edited: str
    sample: Sample
    """Of the first layer's text. The next two are that layer's as well."""
    format: str = ""
    stamp: str = ""
    removed: list[str] = field(default_factory=list)
    """The source's names for those of its layers that the user has removed."""
    added: bool = False
    """Whether it has a layer, or opened dialogues, that are not the source's."""


def header_text(header: Header) -> str:
    return dumps(vars(header) | {"source": header.source and str(header.source.absolute())})


def header_from(text: str) -> Header:
    data = json.loads(text)
    if data["edited"] not in data["layers"]:
        raise ValueError("the edited layer is missing")
    sample = [(int(key), int(length)) for key, length in data["sample"]]
    return Header(**data | {"source": data["source"] and Path(data["source"]), "sample": sample})


def dialogue_data(dialogue: Dialogue, *, scores: bool = True) -> dict[str, Any]:
    return {
        "id": dialogue.id,
        "source_id": dialogue.source_id,
        "game": dialogue.game,
        "document": dialogue.document,
        "features": dialogue.features,
        "reviewed": dialogue.reviewed,
        "extra": dialogue.extra,
        "edus": [
            (e.id, e.speaker, e.text, e.spans, e.features, e.context, e.event, e.tokens, e.extra)
            for e in dialogue.edus
        ],
        "cdus": [(c.id, c.members, c.features, c.by_model, c.extra) for c in dialogue.cdus],
        "relations": [
            (r.id, r.source, r.target, r.label, r.spelling, r.features, r.by_model, r.extra)
            for r in dialogue.relations
        ],
        "pins": dialogue.pins,
        "scores": _scores_data(dialogue.scores) if scores and dialogue.scores else None,
    } | {key: value for key in _OPTIONAL if (value := getattr(dialogue, key))}


def dialogue_from(data: Mapping[str, Any], scores: ScoreTable | None = None) -> Dialogue:
    return Dialogue(
        id=data["id"],
        source_id=data["source_id"],
        game=data["game"],
        document=data["document"],
        features=_pairs(data["features"]),
        reviewed=data["reviewed"],
        extra=data["extra"],
        edus=tuple(map(_edu, data["edus"])),
        cdus=tuple(
            Cdu(id_, tuple(members), _pairs(features), by_model, extra)
            for id_, members, features, by_model, extra in data["cdus"]
        ),
        relations=tuple(
            Relation(id_, source, target, label, spelling, _pairs(features), by_model, extra)
            for id_, source, target, label, spelling, features, by_model, extra in data["relations"]
        ),
        pins=tuple(Pin(*pin) for pin in data["pins"]),
        scores=_scores_from(data["scores"]) if data["scores"] else scores,
        **{key: tuple(data[key]) for key in _OPTIONAL if key in data},
    )


def _edu(row: list[Any]) -> Edu:
    id_, speaker, text, spans, features, context, event, tokens, extra = row
    words = tuple(Token(*token) for token in tokens)
    return Edu(
        id_, speaker, text, _pairs(spans), _pairs(features), _pairs(context), event, words, extra
    )


def _pairs(rows: list[list[Any]]) -> tuple[Any, ...]:
    return tuple(map(tuple, rows))


def _scores_data(table: ScoreTable) -> dict[str, Any]:
    data: dict[str, Any] = {"size": table.size, "labels": table.labels, "origin": table.origin}
    for name in _ARRAYS:
        if (array := getattr(table, name)) is not None:
            buffer = io.BytesIO()
            np.save(buffer, array)
            data[name] = base64.b64encode(buffer.getvalue()).decode()
    return data


def _scores_from(data: Mapping[str, Any]) -> ScoreTable:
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
        "inventory": asdict(corpus.inventory),
        "problems": [astuple(problem) for problem in corpus.problems],
        "record": dict(corpus.record),
    } | ({"fields": dict(corpus.fields)} if corpus.fields else {})


def corpus_from(
    header: Mapping[str, Any], bodies: Iterable[str], sources: Mapping[str, bytes]
) -> Corpus:
    return Corpus(
        dialogues=tuple(dialogue_from(json.loads(body)) for body in bodies),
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
    )


def checked_corpus(
    header: Mapping[str, Any],
    stored_checksum: str,
    body_rows: Sequence[tuple[str]],
    source_rows: Sequence[tuple[str, bytes]],
) -> Corpus:
    bodies = [body for (body,) in body_rows]
    sources = {json.loads(name): content for name, content in source_rows}
    # Writers join these names to the folder of an export.
    if any(name.root or ".." in name.parts for name in map(PureWindowsPath, sources)):
        raise ValueError("a source outside its corpus")
    if checksum(bodies, sources) != stored_checksum:
        raise ValueError("wrong checksum")
    return corpus_from(header, bodies, sources)


def checksum(bodies: Iterable[str], sources: Mapping[str, bytes]) -> str:
    digest = hashlib.sha256()
    for body in bodies:
        digest.update(body.encode())
    for name in sorted(sources):
        # 0.1.0 did not keep these, and its projects must still match their corpora.
        if not name.startswith("unannotated/"):
            digest.update(sources[name])
    return digest.hexdigest()
