"""JSON with links or scores but no EDUs: objects as in flat JSON, or bare `[x, y, label]` lists."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any

from discviz.discourse.dialogue import Link
from discviz.formats import json_files
from discviz.formats.fields import Fields
from discviz.formats.flat_json import ROOT, with_usual_keys
from discviz.formats.parsers.output import REASONS, Output
from discviz.formats.reading import Fault

_OBJECTS = re.compile(rb'"(?:relations|scores)"\s*:')
_TRIPLES = re.compile(
    rb"(?:\xef\xbb\xbf)?[\s\[\],]*\[\s*(?:\"[-\w./]+\"|[-\w./]+)\s*,(?![^\"\[\]]*\]\s[^\s\[\],])"
)
"""Its end rules out the stamp of a chat's line, as in `[5/3/24, 9:16] Ann: hi`."""
_JSON = re.compile(rb"(?:\xef\xbb\xbf)?[\s\[]*\{")


def has_objects(content: bytes) -> bool:
    return bool(_JSON.match(content) and _OBJECTS.search(content))


def has_triples(content: bytes) -> bool:
    return bool(_TRIPLES.match(content)) and content.count(b"[", 0, 1000) > 1


def read(text: str) -> Iterator[Output]:
    """One list of dialogues, or a dialogue on each line."""
    entries = list(json_files.values(text))
    if len(entries) == 1:
        whole = entries[0].get("dialogues") if isinstance(entries[0], dict) else entries[0]
        if isinstance(whole, list) and not any(map(_is_triple, whole[:1])):
            entries = whole
    yield from map(output_of, entries)


def output_of(entry: Any) -> Output:
    output = Output(json_files.name_of(entry))
    try:
        fields = Fields({"relations": entry} if isinstance(entry, list) else entry)
        listed = fields.items("relations", required="scores" not in fields.rest)
        for index, each in enumerate(listed):
            link = _link(each, f"relation {index}")
            if link.source != ROOT:
                output.links.append(link)
            if isinstance(each, dict) and (said := _reasons(each)):
                output.reasons[link] = json.dumps(said)
        output.fields = fields.rest
    except Fault as error:
        return Output(output.id, fault=str(error))
    return output


def _is_triple(entry: Any) -> bool:
    return isinstance(entry, list) and bool(entry) and not isinstance(entry[0], list | dict)


def _link(entry: Any, place: str) -> Link:
    own = Fields(with_usual_keys(entry), place)
    return Link(own.index("x"), own.index("y"), own.text("type", required=False))


def _reasons(link: dict[str, Any]) -> dict[str, Any]:
    """A link's `REASONS`, without a confidence that is NaN or infinite, which JSON cannot hold."""
    said = ((name, link[name]) for name in REASONS if name in link)
    return {name: it for name, it in said if not isinstance(it, float) or math.isfinite(it)}
