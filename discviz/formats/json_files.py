"""Files of dialogues in JSON: a list, one a line, or STAC's object around a list."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from discviz.base.limits import MAX_DIALOGUES, MAX_LINES, MAX_PARTS
from discviz.base.progress import Progress, tracked
from discviz.base.words import counted
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import ACT_FIELDS, TURN, Dialogue
from discviz.formats import chatgpt, flat_json, imported_scores, stac_json
from discviz.formats.disk import Files
from discviz.formats.fields import Fields, Json, as_string, json_object
from discviz.formats.format import Format
from discviz.formats.glozz.write import has_source
from discviz.formats.names import stable_ids, stac_game
from discviz.formats.options import roles_in
from discviz.formats.reading import NO_DIALOGUES, Fault, Reading, check_size, shown
from discviz.formats.records.finding import in_json
from discviz.formats.records.read import read_records
from discviz.formats.spelling import Speller
from discviz.structure.distribution import Distribution

PREDICTION_RECORD = "discviz"
"""The key of the record of how predictions were made.

Every dialogue repeats the record, so that the file stays a plain list, of which any part is valid.
"""
HEADER = "header.json"
"""A key of `Corpus.sources`, for the fields that stood around the list of dialogues."""

_SUFFIXES = (".json", ".jsonl", ".ndjson")
_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*)?\{\s*"')
_FIELD = re.compile(r'"\s*:')
_EDUS = re.compile(r'"edus"\s*:')
_BLANK = re.compile(r"\s*")


def values(text: str) -> Iterator[Any]:
    """Each JSON value in a text."""
    # The hook changes nothing. It lets other threads run, which the C parser alone never does.
    decoder = json.JSONDecoder(object_hook=lambda value: value)
    position = 0
    while (blank := _BLANK.match(text, position)) and blank.end() < len(text):
        try:
            value, position = decoder.raw_decode(text, blank.end())
        except json.JSONDecodeError as error:
            cut = error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
            found = f"{error.msg.removesuffix(' at')} at {shown(text[error.pos :][:12])}"
            cause = "the file is cut short" if cut else found
            place = f"line {error.lineno}, column {error.colno}"
            raise Fault(f"{place}: not valid JSON: {cause}") from error
        except (RecursionError, ValueError) as error:
            raise Fault("not usable JSON: nested too deeply, or a number is too long") from error
        yield value


def _entries(path: Path, text: str, reading: Reading) -> list[Any]:
    entries: list[Any] = []
    found = list(islice(values(text), MAX_DIALOGUES + 1))
    reading.format = "jsonl" if len(found) > 1 else "json"
    for value in found:
        # Molweni's question-answering files have one more object around the list.
        if isinstance(value, dict) and isinstance(value.get("data"), dict):
            value = value["data"]
        if isinstance(value, dict) and isinstance(value.get("dialogues"), list):
            entries += value.pop("dialogues")
            reading.sources[HEADER] = json.dumps(value).encode()
        else:
            entries += value if isinstance(value, list) else [value]
    reading.count_dialogues(path, len(entries))
    objects = [entry for entry in entries if isinstance(entry, dict)]
    lists = (entry.get(key) for entry in objects for key in ("edus", "cdus", "relations"))
    parts = sum(len(items) for items in lists if isinstance(items, list))
    reading.count(path, parts, "EDUs, CDUs and relations", MAX_PARTS)
    if not any("edus" in entry for entry in objects):
        raise Fault(f'{NO_DIALOGUES}: expected objects with "edus"' if found else "is empty")
    return entries


def name_of(entry: Any) -> str:
    """The id that a dialogue's object gives; empty if it has none."""
    value = entry.get("id", entry.get(stac_json.ID)) if isinstance(entry, dict) else None
    return as_string(value, "id") if type(value) in (str, int, float) else ""


def _words(entry: Any) -> Iterable[str]:
    edus = entry.get("edus") if isinstance(entry, dict) else None
    edus = edus if isinstance(edus, list) else []
    return (f"{edu.get('speaker')}: {edu.get('text')}" for edu in edus if isinstance(edu, dict))


def _recognises(files: Files, path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES or bool(_START.match(files.utf8(path)))


def _choose(files: Files, layer: str | None, reading: Reading) -> list[Path]:
    return stac_json.one_release(files.with_suffix(*_SUFFIXES), layer, reading)


def read(files: Files, path: Path, reading: Reading, progress: Progress) -> None:
    text = files.text(path)
    if _EDUS.search(text) or not _FIELD.search(text):
        read_dialogues(path, text, reading, progress)
        return
    # Objects without "edus" may be the messages of a chat.
    found = list(islice(values(text), MAX_LINES + 1))
    reading.count(path, len(found), "lines", MAX_LINES)
    if not roles_in(files.fields) and (conversations := chatgpt.conversations_in(found)):
        chatgpt.read(path, conversations, reading, progress)
    else:
        read_records(files, path, reading, in_json(found), progress)


def read_dialogues(path: Path, text: str, reading: Reading, progress: Progress) -> None:
    entries = _entries(path, text, reading)
    names = [name_of(entry) or "dialogue" for entry in entries]
    ids = stable_ids(names, lambda i: _words(entries[i]), lambda i: json.dumps(entries[i]))
    game = stac_game(str(json.loads(reading.sources.get(HEADER, "{}")).get("data_id")))
    for index, id_ in enumerate(tracked(ids, progress)):
        with reading.part(path, f"dialogue {index + 1} (id {shown(names[index])})"):
            _read_dialogue(path, entries[index], id_, game, reading)
        entries[index] = None  # Frees its memory.
    if bare := [d.id for d in reading.dialogues for one in d.relations if not one.label]:
        place = f"the first in dialogue {bare[0]}"
        reading.note(path, f'{counted(len(bare), "relation")} with no label in "type", {place}')


def _read_dialogue(path: Path, entry: Any, id_: str, file_game: str, reading: Reading) -> None:
    fields = Fields(entry)
    if isinstance(entry.get("edus"), list):
        check_size(len(entry["edus"]))
    is_stac_form = stac_json.has_form(entry)
    source_id = fields.text(stac_json.ID if is_stac_form else flat_json.ID, required=False)
    if is_stac_form:
        edus, cdus, relations = stac_json.read(fields)
    else:
        edus, cdus, relations = flat_json.read(fields, id_, reading.predicted)
    predicted = fields.attribute("by_model")
    if isinstance(entry.get(PREDICTION_RECORD), dict):
        reading.records.append(fields.rest.pop(PREDICTION_RECORD))
        predicted = True
    stated = entry.get("game") if isinstance(entry.get("game"), str) else ""
    game = as_string(stated, "game") or stac_game(source_id) or file_game or source_id or id_
    dialogue = Dialogue(
        id_,
        tuple(edus),
        tuple(cdus),
        tuple(relations),
        source_id=source_id,
        game=game,
        document=game,
        features=fields.note(),
        scores=imported_scores.read(entry, len(edus)),
        extra=fields.extra(),
    )
    reading.add(path, dialogue.as_predicted() if predicted else dialogue)
    if is_stac_form:
        reading.format = "stac-json"
        for place, missing in stac_json.dangling(dialogue):
            reading.note(path, f"dialogue {id_}, {place}: {missing} is not in this dialogue")


def _public_id(corpus: Corpus, dialogue: Dialogue) -> str:
    """The id to write: the one that it was read with, unless that was a Glozz unit's."""
    if has_source(corpus, dialogue) or not (dialogue.source_id or dialogue.extra):
        return dialogue.id
    return dialogue.source_id


def _objects(corpus: Corpus, distribution: Distribution | None) -> Iterator[Json]:
    """Each dialogue, flat if there is a distribution and in STAC's form if not."""
    spell = Speller(corpus)
    for dialogue in corpus.dialogues:
        id_ = _public_id(corpus, dialogue)
        if distribution:
            known = {flat_json.ID: id_, **flat_json.write(dialogue, distribution, spell)}
        else:
            known = {stac_json.ID: id_, **stac_json.write(dialogue, spell)}
        in_header = HEADER in corpus.sources and not distribution
        if not in_header and dialogue.game not in (stac_game(id_), id_, dialogue.id, ""):
            known["game"] = dialogue.game
        data = json_object(dialogue, known)
        as_read = {key: data.pop(key) for key in imported_scores.KEYS if key in data}
        data |= imported_scores.write(dialogue.scores, as_read)
        # The record marks all of a dialogue as a model's, so one that a person worked on has none.
        if corpus.record and dialogue == dialogue.as_predicted():
            data[PREDICTION_RECORD] = dict(corpus.record)
            for part in (*data.get("relations", ()), *known.get("cdus", ())):
                del part["by_model"]
        yield data


def _dumps(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace")


def _write_flat(corpus: Corpus, distribution: Distribution) -> bytes:
    return b"[\n%b\n]\n" % b",\n".join(map(_dumps, _objects(corpus, distribution)))


def _write_lines(corpus: Corpus, distribution: Distribution) -> bytes:
    # Escaped, because some readers end a line at Unicode's separators too.
    return "".join(f"{json.dumps(data)}\n" for data in _objects(corpus, distribution)).encode()


def _write_with_cdus(corpus: Corpus, distribution: Distribution) -> bytes:
    header = json.loads(corpus.sources.get(HEADER, "null"))
    header = {"data_id": corpus.name} if header is None else header
    start = _dumps(header | {"dialogues": []}).removesuffix(b"]}")
    return b"%b\n%b\n]}\n" % (start, b",\n".join(map(_dumps, _objects(corpus, None))))


JSON = Format(
    "json",
    "Flat JSON",
    _SUFFIXES,
    read,
    _recognises,
    _choose,
    catch_all=True,
    write=_write_flat,
    holds=(
        "unlinked EDUs",
        "model marks",
        "record",
        "link notes",
        "link features",
        "unit notes",
        "other fields",
        "scores",
    ),
    features=ACT_FIELDS,
)
# These two need no reader of their own, since that of `JSON` reads them.
JSON_LINES = Format(
    "jsonl", "JSON Lines", (".jsonl",), write=_write_lines, holds=JSON.holds, features=ACT_FIELDS
)
STAC_JSON = Format(
    "stac-json",
    "STAC JSON, with CDUs",
    (".json",),
    write=_write_with_cdus,
    holds=("cdus", *JSON.holds),
    features=(TURN, *ACT_FIELDS),
    particulars="the ids of units and relations, turn numbers and offsets",
)
