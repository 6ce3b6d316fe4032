"""A corpus as Seq2Seq-DDP keeps it: on each line, a dialogue and its structure as two texts."""

import re
from pathlib import Path

from discviz.base.limits import MAX_DIALOGUES
from discviz.base.progress import Progress, tracked
from discviz.discourse.dialogue import Dialogue, Edu, Relation
from discviz.formats import json_files
from discviz.formats.disk import Files
from discviz.formats.fields import Fields, as_index
from discviz.formats.format import Format
from discviz.formats.names import stable_ids, stac_game
from discviz.formats.parsers.seq2seq import structure
from discviz.formats.reading import Fault, Reading, is_event, shown

_START = re.compile(rb'"dialogue"\s*:\s*"\s*\[edu0\]')
_SPEAKER = re.compile(r"(.{0,80}?):(?: |$)")


def _recognises(files: Files, path: Path) -> bool:
    if path.suffix.lower() not in SEQ2SEQ.suffixes:
        return False
    content = files.read(path)
    return bool(_START.search(content)) and b'"edus"' not in content


def read(files: Files, path: Path, reading: Reading, progress: Progress) -> None:
    found = json_files.values(files.text(path))
    entries = [one for value in found for one in (value if isinstance(value, list) else [value])]
    reading.count(path, len(entries), "dialogues", MAX_DIALOGUES)
    names = [json_files.name_of(entry) or "dialogue" for entry in entries]
    ids = stable_ids(names, lambda i: [_words(entries[i])], lambda i: repr(entries[i]))
    for index, id_ in enumerate(tracked(ids, progress)):
        with reading.part(path, f"dialogue {index + 1} (id {shown(names[index])})"):
            reading.add(path, _dialogue(Fields(entries[index]), id_))


def _words(entry: object) -> str:
    return str(entry.get("dialogue")) if isinstance(entry, dict) else ""


def _dialogue(fields: Fields, id_: str) -> Dialogue:
    source_id, edus = fields.text("id", required=False), _edus(fields.text("dialogue"), id_)
    said = structure(id_, fields.text("structure", required=False))
    if said.unreadable:
        raise Fault(f'"structure" cannot be read at {shown(said.unreadable[0])}')
    relations = []
    for index, (*ends, label) in enumerate(said.links):
        source, target = (edus[as_index(end, "an EDU's number", len(edus))].id for end in ends)
        relations.append(Relation(f"{id_}:r{index}", source, target, str(label)))
    game = stac_game(source_id) or source_id or id_
    return Dialogue(id_, edus, (), tuple(relations), source_id, game, game)


def _edus(text: str, id_: str) -> tuple[Edu, ...]:
    """Only the next number starts an EDU, so that words such as `[edu9]` stay words."""
    before, marker, rest = text.partition("[edu0]")
    if before.strip() or not marker:
        raise Fault('"dialogue" does not start with [edu0]')
    edus: list[Edu] = []
    start = 0
    while start >= 0:
        marker = f"[edu{len(edus) + 1}]"
        end = rest.find(marker, start)
        words = (rest[start:end] if end >= 0 else rest[start:]).strip()
        head = _SPEAKER.match(words)
        speaker, words = (head[1], words[head.end() :]) if head else ("", words)
        edus.append(Edu(f"{id_}:{len(edus)}", speaker, words, event=is_event(speaker, words)))
        start = end + len(marker) if end >= 0 else end
    return tuple(edus)


SEQ2SEQ = Format("seq2seq", "Seq2Seq-DDP", (".jsonl", ".json"), read, _recognises, lambda *_: [])
