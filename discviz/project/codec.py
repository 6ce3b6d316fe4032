"""A state as it is stored. Any change but an optional key needs a new format.

An *item* is a piece of JSON under a key, such as one dialogue of one layer. An edit rewrites only
the items that it changes. A *blob* is stored once under a hash of its content, and never changes:
a version of a line, a source file, or a table of scores.

The keys of items are `project`, `transcripts` (their order), `text "ID"`, `layer "NAME"`, `order
"NAME"`, `opened "NAME" "ID"` and `edited "NAME" "ID"` (a dialogue as it came, and as it is),
`gathered "NAME"` (the steps taken in from others), `conflicts`, `guidelines` and `renamings`.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, TypeVar

from discviz.discourse.dialogue import Cdu, Dialogue, Edu, Pin, Relation, Token, act_of
from discviz.discourse.layers import Layer, Origin
from discviz.discourse.lines import END, START, Line, Piece, text_of
from discviz.discourse.messages import Message
from discviz.discourse.renaming import Renaming
from discviz.discourse.scores import ScoreTable
from discviz.discourse.text import Text
from discviz.project.json_values import (
    conflict_from,
    corpus_data,
    corpus_from_header,
    dumps,
    header_data,
    header_from,
    line_from,
    rows_of,
    scores_data,
    scores_from,
    tuples,
)
from discviz.project.state import State

K = TypeVar("K")
Changes = dict[str, str | None]
"""New values of items, by key. None deletes one."""
HEADERS = ("project", "layer")
"""The kinds of item whose change alone makes no entry in the history."""

_PLAIN_FIELDS = (
    *("source_id", "game", "document", "features", "extra"),
    *("reviewed", "came_done", "cut_before", "round"),
)
_WHOLE = START, END, "", ""
"""The fields, after the line, of a piece that is a whole line."""
_LIST_FIELDS = ("pins", "settled", "messages")


def key_of(kind: str, *names: str) -> str:
    return " ".join([kind, *map(dumps, names)])


def kind_of(key: str) -> str:
    return key.partition(" ")[0]


@lru_cache(maxsize=1 << 16)
def names_in(key: str) -> list[str]:
    decoder, names, at = json.JSONDecoder(), [], len(kind_of(key))
    while at < len(key):
        name, at = decoder.raw_decode(key, at + 1)
        names.append(name)
    return names


def changed_keys(old: Mapping[K, object], new: Mapping[K, object]) -> list[K]:
    """The keys whose values are not the very same object in both mappings."""
    if old is new:
        return []
    return [key for key in {**old, **new} if old.get(key) is not new.get(key)]


@dataclass
class CodecCache:
    """Values with their stored forms. A team's files share one cache, as they share their text."""

    blobs: dict[int, bytes] = field(default_factory=dict)
    lines: dict[int, Line] = field(default_factory=dict)
    edus: dict[str, tuple[Edu, ...]] = field(default_factory=dict)
    scores: dict[int, ScoreTable] = field(default_factory=dict)
    forms: dict[int, tuple[object, Any, Sequence[int]]] = field(default_factory=dict)
    """By `id(value)`: the value, its stored form, and the blobs that the form names. Holding the
    value keeps another from getting its id."""


class Codec:
    """Turns the states of one project into items and back."""

    def __init__(self, blobs: dict[int, bytes], memo: CodecCache | None = None) -> None:
        self.blobs, self.memo = blobs, memo or CodecCache()

    # Encoding

    def changes(self, old: State | None, new: State) -> Changes:
        """The items of each part that is not the same object in both states."""
        changes: Changes = {key_of("project"): dumps(header_data(new))}
        old = old or State()
        if new.conflicts is not old.conflicts:
            changes[key_of("conflicts")] = dumps(new.conflicts)
        if new.guidelines is not old.guidelines:
            changes[key_of("guidelines")] = dumps(new.guidelines) if new.guidelines else None
        if new.renamings is not old.renamings:
            changes[key_of("renamings")] = dumps(new.renamings) if new.renamings else None
        if new.text is not old.text:
            changes |= self._text_items(old.text, new.text)
        for name in changed_keys(old.layers, new.layers):
            changes |= self._layer_items(name, old.layers.get(name), new.layers.get(name))
        return changes

    def _encoded(self, value: Any, encode: Callable[[Any], tuple[Any, list[int]]]) -> Any:
        """A value's stored form. `encode` gives that and its blobs, and runs once for a value."""
        if id(value) not in self.memo.forms:
            self.memo.forms[id(value)] = value, *encode(value)
        return self._cached_form(value)

    def _cached_form(self, value: object) -> Any:
        """The form of a cached value. The blobs that it names are added to this project's."""
        _, form, names = self.memo.forms[id(value)]
        for name in names:
            if name not in self.blobs:
                self.blobs[name] = self.memo.blobs[name]
        return form

    def _blob(self, content: bytes) -> tuple[int, list[int]]:
        self.memo.blobs[name := _hash(content)] = content
        return name, [name]

    def _line_blob(self, line: Line) -> int:
        """The name of a line's blob. This inlines `_encoded`, since a chat may have a million."""
        memo = self.memo
        if known := memo.forms.get(id(line)):
            name: int = known[1]
        else:
            name = _hash(content := dumps(line).encode())
            memo.blobs[name], memo.forms[id(line)] = content, (line, name, ())
            memo.lines.setdefault(name, line)
        self.blobs[name] = memo.blobs[name]
        return name

    def _text_items(self, old: Text, new: Text) -> Iterator[tuple[str, str | None]]:
        versions = {**old.corrected, **new.corrected}
        names = {versions[id_].transcript for id_ in changed_keys(old.corrected, new.corrected)}
        if new.transcripts is not old.transcripts:
            yield key_of("transcripts"), dumps(list(new.transcripts))
            names.update(changed_keys(old.transcripts, new.transcripts))
        # Sorted, so that the layout of the file does not depend on how this process hashes.
        for name in sorted(names):
            lines = new.transcripts.get(name, ())
            corrected = [new.corrected[line.id] for line in lines if line.id in new.corrected]
            value = dumps([list(map(self._line_blob, each)) for each in (lines, corrected)])
            yield key_of("text", name), value if lines else None

    def _layer_items(
        self, name: str, old: Layer | None, new: Layer | None
    ) -> Iterator[tuple[str, str | None]]:
        if new is None:
            yield from ((key_of(kind, name), None) for kind in ("layer", "order", "gathered"))
        else:
            same_corpus = old is not None and old.opened is new.opened
            if not (old and same_corpus and (old.author, old.origin) == (new.author, new.origin)):
                yield key_of("layer", name), dumps(self._layer_data(new))
                yield key_of("gathered", name), dumps([new.origin.times, new.origin.steps])
            if not (old and same_corpus and old.order is new.order):
                yield key_of("order", name), dumps([list(new.opened.by_id), new.order])
        opened = [layer.opened.by_id if layer else {} for layer in (old, new)]
        edited = [layer.corrected_by_id if layer else {} for layer in (old, new)]
        for kind, (before, after) in {"opened": opened, "edited": edited}.items():
            prefix = key_of(kind, name)
            for id_ in changed_keys(before, after):
                text = self._dialogue_text(after[id_]) if id_ in after else None
                yield f"{prefix} {dumps(id_)}", text

    def _layer_data(self, layer: Layer) -> dict[str, Any]:
        sources = {name: self._encoded(it, self._blob) for name, it in layer.opened.sources.items()}
        origin = layer.origin._replace(steps=(), times=None)._asdict()
        own = {"author": layer.author, "origin": origin, "sources": sources}
        return corpus_data(layer.opened) | own

    def _dialogue_text(self, dialogue: Dialogue) -> str:
        """Two lines of JSON: the EDUs, which most layers have in common, and all the rest."""
        if id(dialogue) in self.memo.forms:
            return str(self._cached_form(dialogue))
        data = {
            "cdus": rows_of(dialogue.cdus, Cdu),
            "relations": rows_of(dialogue.relations, Relation),
            "scores": dialogue.scores and self._encoded(dialogue.scores, self._scores_blob),
        }
        data |= {name: getattr(dialogue, name) for name in (*_LIST_FIELDS, *_PLAIN_FIELDS)}
        rest = dumps({name: value for name, value in data.items() if value})
        return f"{self._encoded(dialogue.edus, self._edus_text)}\n{rest}"

    def _edus_text(self, edus: tuple[Edu, ...]) -> tuple[str, list[int]]:
        rows = []
        for edu in edus:
            if text_of(edu.pieces) != edu.text or not edu.pieces:
                raise ValueError(f"the EDU {edu.id} is not made of the project's lines")
            pieces = [
                self._line_blob(it.line)
                if it[1:] == _WHOLE
                else [self._line_blob(it.line), *it[1:]]
                for it in edu.pieces
            ]
            row = [edu.id, pieces, edu.spans, edu.features, act_of(edu), edu.tokens, edu.extra]
            rows.append(_trimmed(row, 2))
        self.memo.edus[text := dumps(rows)] = edus
        return text, _blobs_in(rows)

    def _scores_blob(self, table: ScoreTable) -> tuple[int, list[int]]:
        blob, names = self._blob(dumps(scores_data(table)).encode())
        self.memo.scores[blob] = table
        return blob, names

    # Decoding

    def state(
        self,
        items: Mapping[str, Any],
        changed: Collection[str],
        old: State | None = None,
        only: str | None = None,
    ) -> State:
        """Decode the items with the `changed` keys, and take the rest of the state from `old`.

        `only` is the name of the one layer that is wanted.
        """
        old, header = old or State(), json.loads(items["project"])
        keys = defaultdict[str, list[list[str]]](list)
        for key in changed:
            keys[kind_of(key)].append(names_in(key))
        text = old.text
        if keys["text"] or keys["transcripts"]:
            text = self._text(items, old.text, keys)
        by_layer = defaultdict[str, dict[str, list[str]]](lambda: defaultdict(list))
        for kind in ("layer", "gathered", "order", "opened", "edited"):
            for name, *ids in keys[kind]:
                by_layer[name][kind] += ids
        layers = {
            name: self._layer(items, name, old.layers.get(name), by_layer[name], text)
            if name in by_layer
            else old.layers[name]
            for name in header["layers"]
            if only in (None, name)
        }
        conflicts = old.conflicts
        if keys["conflicts"]:
            conflicts = tuple(
                map(conflict_from, tuples(json.loads(items.get("conflicts") or "[]")))
            )
        renamings = tuples(json.loads(items.get("renamings") or "[]"))
        return State(
            **header_from(header),
            text=text,
            layers=layers,
            conflicts=conflicts,
            guidelines=json.loads(items.get("guidelines") or '""'),
            renamings=tuple(Renaming(*row) for row in renamings),
        )

    def _checked_blob(self, name: int) -> bytes:
        if _hash(content := self.blobs[name]) != name:
            raise ValueError("wrong checksum")
        self.memo.blobs[name] = content
        return content

    def _lines(self, names: Sequence[int]) -> list[Line]:
        known = self.memo.lines
        if new := [name for name in names if name not in known]:
            rows = json.loads(b"[%b]" % b",".join(map(self._checked_blob, new)))
            for name, line in zip(new, map(line_from, rows), strict=True):
                known[name], self.memo.forms[id(line)] = line, (line, name, ())
        return [known[name] for name in names]

    def _text(
        self, items: Mapping[str, str], old: Text, keys: Mapping[str, list[list[str]]]
    ) -> Text:
        names = {name for (name,) in keys["text"]}
        transcripts = dict(old.transcripts)
        corrected = {id_: it for id_, it in old.corrected.items() if it.transcript not in names}
        for name in names:
            opened, later = json.loads(items.get(key_of("text", name)) or "[[],[]]")
            transcripts[name] = tuple(self._lines(opened))
            corrected |= {line.id: line for line in self._lines(later)}
        if not keys["transcripts"] and all(transcripts[it] == old.transcripts[it] for it in names):
            return old.with_only_corrections(corrected)
        order = json.loads(items.get("transcripts") or "[]")
        return Text({name: transcripts[name] for name in order}, corrected)

    def _layer(
        self,
        items: Mapping[str, Any],
        name: str,
        old: Layer | None,
        changed: Mapping[str, list[str]],
        text: Text,
    ) -> Layer:
        def dialogues(kind: str, before: Mapping[str, Dialogue]) -> dict[str, Dialogue]:
            found, prefix = dict(before), key_of(kind, name)
            for id_ in changed.get(kind, ()):
                if stored := items.get(f"{prefix} {dumps(id_)}"):
                    found[id_] = text.with_first_words(self.dialogue(id_, stored))
                else:
                    found.pop(id_, None)
            return found

        corrections = tuple(dialogues("edited", old.corrected_by_id if old else {}).values())
        if old and changed.keys() == {"edited"}:
            return replace(old, corrections=corrections)
        data, (ids, order), (times, steps) = (
            json.loads(items[key_of(kind, name)]) for kind in ("layer", "order", "gathered")
        )
        if old and changed.keys() <= {"edited", "order"} and ids == list(old.opened.by_id):
            corpus = old.opened
        else:
            opened = dialogues("opened", old.opened.by_id if old else {})
            sources = {path: self._checked_blob(blob) for path, blob in data["sources"].items()}
            corpus = corpus_from_header(data, [opened[id_] for id_ in ids], sources)
        origin = Origin(**data["origin"] | {"times": times, "steps": tuple(steps)})
        origin = origin._replace(kept=tuple(origin.kept))
        order = None if order is None else tuple(order)
        return Layer(name, corpus, data["author"], origin, corrections, order)

    def dialogue(self, id_: str, stored: str) -> Dialogue:
        edus, _, rest = stored.partition("\n")
        if edus not in self.memo.edus:
            rows = json.loads(edus)
            found = self.memo.edus[edus] = tuple([self._edu(*row) for row in rows])
            self.memo.forms[id(found)] = found, edus, _blobs_in(rows)
        data = json.loads(rest)
        cdus = tuple([Cdu(*tuples(row)) for row in data.pop("cdus", ())])
        # Most relations have only their four texts, which need no converting.
        rows = data.pop("relations", ())
        relations = tuple([Relation(*(row if len(row) == 4 else tuples(row))) for row in rows])
        if scores := data.pop("scores", None):
            if scores not in self.memo.scores:
                self.memo.scores[scores] = scores_from(json.loads(self._checked_blob(scores)))
            data["scores"] = self.memo.scores[scores]
        for name in data.keys() & {"features", *_LIST_FIELDS}:
            data[name] = tuples(data[name])
        data["pins"] = tuple([Pin(*pin) for pin in data.get("pins", ())])
        data["messages"] = tuple([Message(*each) for each in data.get("messages", ())])
        dialogue = Dialogue(id_, self.memo.edus[edus], cdus, relations, **data)
        if not scores:
            _, _, blobs = self.memo.forms[id(dialogue.edus)]
            self.memo.forms[id(dialogue)] = dialogue, stored, blobs
        return dialogue

    def _edu(self, id_: str, stored: list[Any], *rest: Any) -> Edu:
        pieces = tuple(map(self._piece, stored))
        speaker, context, event = pieces[0].voice
        spans, features, act, tokens, extra = tuples(rest) + ((), (), (), (), "")[len(rest) :]
        tokens = tuple([Token(*token) for token in tokens])
        text, context = text_of(pieces), context + act
        return Edu(id_, speaker, text, spans, features, context, event, tokens, extra, pieces)

    def _piece(self, stored: int | list[Any]) -> Piece:
        if isinstance(stored, int):
            return Piece(self.memo.lines.get(stored) or self._lines([stored])[0])
        name, start, end, before, after = stored
        return Piece(self._lines([name])[0], tuple(start), tuple(end), before, after)


def _hash(content: bytes) -> int:
    return int.from_bytes(hashlib.blake2b(content, digest_size=8).digest(), signed=True)


def _blobs_in(edus: Sequence[Any]) -> list[int]:
    return [piece if isinstance(piece, int) else piece[0] for row in edus for piece in row[1]]


def _trimmed(row: list[Any], least: int) -> list[Any]:
    """The row without empty values at its end, but with `least` values at least."""
    while len(row) > least and not row[-1]:
        row.pop()
    return row
