"""A corpus as Seq2Seq-DDP keeps it: on each line, a dialogue and its structure as two texts.

Its "natural" form is `[edu0] ann: hi [edu1] bo: yo`, and its "augmented" one
`[ ann: hi ] [ bo: yo ]`. In "focus" and "natural2" a line is about one EDU, which ends its text.
"""

import json
import re
from pathlib import Path
from typing import Any

from discviz.base.errors import DiscvizError
from discviz.base.progress import Progress, tracked
from discviz.base.words import counted
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue, Edu, Relation
from discviz.formats import json_files
from discviz.formats.disk import Files
from discviz.formats.fields import Fields, as_index, joined_lists
from discviz.formats.flat_json import flattened
from discviz.formats.format import Format
from discviz.formats.names import stable_ids, stac_game
from discviz.formats.parsers.seq2seq import are_steps, grouped_steps, structure
from discviz.formats.reading import Fault, Reading, numbered_edu, shown
from discviz.formats.spelling import Speller, is_stac_label
from discviz.structure.distribution import Distribution

_START = re.compile(
    rb'"dialogue"\s*:\s*"[\s*]*\[edu0\]|"structure"\s*:\s*"\[(?:edu0\]| [^\n]{,9999}?\| edu0 \|)'
)
_SPEAKER = re.compile(r"(.{0,80}?):(?:\s|$)")


def _recognises(files: Files, path: Path) -> bool:
    if path.suffix.lower() not in (*SEQ2SEQ.suffixes, ""):
        return False
    content = files.utf8(path)
    return bool(_START.search(content)) and b'"edus"' not in content


def read(files: Files, path: Path, reading: Reading, progress: Progress) -> None:
    entries = _whole_dialogues(joined_lists(json_files.values(files.text(path))))
    reading.count_dialogues(path, len(entries))
    names = [json_files.name_of(entry) or "dialogue" for entry in entries]
    ids = stable_ids(names, lambda i: [_field(entries[i], "dialogue")], lambda i: repr(entries[i]))
    for index, id_ in enumerate(tracked(ids, progress)):
        with reading.part(path, f"dialogue {index + 1} (id {shown(names[index])})"):
            reading.add(path, _dialogue(Fields(entries[index]), id_))


def _field(entry: object, name: str) -> str:
    return str(entry.get(name)) if isinstance(entry, dict) else ""


def _whole_dialogues(entries: list[Any]) -> list[Any]:
    """The entries, with those that are about one EDU each joined into the natural form."""
    rows = [(json_files.name_of(entry), _field(entry, "structure")) for entry in entries]
    if not are_steps(rows) or not all(isinstance(e, dict) and "structure" in e for e in entries):
        return entries
    groups = grouped_steps([id_ for id_, _ in rows])
    if strays := len(rows) - sum(len(steps) for _, steps in groups):
        raise Fault(f"{counted(strays, 'line')} whose id does not end in the number of an EDU")
    dialogues = []
    for name, steps in groups:
        if list(steps) != list(range(len(steps))):
            raise Fault(f"the dialogue {shown(name)} lacks the line of some EDU")
        edus = (f"[edu{n}] {_last_edu(entries[row], n)}" for n, row in steps.items())
        said = (f"[edu{n}] is {rows[row][1]}" for n, row in steps.items())
        dialogues.append({"id": name, "dialogue": " ".join(edus), "structure": "; ".join(said)})
    return dialogues


def _last_edu(entry: object, number: int) -> str:
    """The last EDU's speaker and words, from `… ** [edu2] ann: hi` or `… [edu2] [ann: hi] is`."""
    _, marker, words = _field(entry, "dialogue").rpartition(f"[edu{number}] ")
    if not marker:
        raise Fault(f'the "dialogue" of {shown(json_files.name_of(entry))} has no [edu{number}]')
    return words[1:-4] if words.startswith("[") and words.endswith("] is") else words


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
    """The EDUs in a "dialogue". Only the next number starts one, so a stray `[edu9]` is a word."""
    if (bare := text.strip()).startswith("[ ") and bare.endswith(" ]"):
        text = " ".join(f"[edu{n}] {edu}" for n, edu in enumerate(bare[2:-2].split(" ] [ ")))
    before, marker, rest = text.partition("[edu0]")
    if before.strip() or not marker:
        raise Fault('"dialogue" does not start with [edu0], nor is it EDUs in brackets')
    edus: list[Edu] = []
    start = 0
    while start >= 0:
        marker = f"[edu{len(edus) + 1}]"
        end = rest.find(marker, start)
        # One blank parts two EDUs. Any others are the EDU's own.
        words = (re.sub(r"\s\Z", "", rest[start:end]) if end >= 0 else rest[start:]).lstrip()
        head = _SPEAKER.match(words)
        speaker, words = (head[1], words[head.end() :]) if head else ("", words)
        edus.append(numbered_edu(id_, len(edus), speaker, words))
        start = end + len(marker) if end >= 0 else end
    return tuple(edus)


def write(corpus: Corpus, distribution: Distribution) -> bytes:
    """In the natural form, from which Seq2Seq-DDP makes `focus` and `natural2`."""
    spell = Speller(corpus)
    entries = (
        {"id": d.id, "dialogue": _text(d), "structure": _structure(d, distribution, spell)}
        for d in corpus.dialogues
        if d.edus
    )
    return "".join(f"{json.dumps(entry)}\n" for entry in entries).encode()


def _text(dialogue: Dialogue) -> str:
    edus = dialogue.edus
    text = " ".join(f"[edu{n}] {edu.speaker}: {edu.text}" for n, edu in enumerate(edus))
    for number, (edu, as_read) in enumerate(zip(edus, _edus(text, ""), strict=False)):
        if (edu.speaker.strip(), edu.text) != (as_read.speaker.strip(), as_read.text):
            raise DiscvizError(
                f"{dialogue.id}: Seq2Seq-DDP would misread EDU {number + 1}. Its speaker must be "
                f"short and without ': ', and its words without [edu{number + 1}]"
            )
    return text


def _structure(dialogue: Dialogue, distribution: Distribution, spell: Speller) -> str:
    parents: list[list[str]] = [[] for _ in dialogue.edus]
    for source, target, one in flattened(dialogue, distribution, spell.inventory):
        # Seq2Seq-DDP spells STAC's labels with `_` alone, and takes a blank for a label's end.
        label = one.label.replace("-", "_") if is_stac_label(one.label) else spell(one)
        label = "_".join(label.split())
        if not re.fullmatch(r"[^][;|]{1,80}", label):
            raise DiscvizError(f"{dialogue.id}: Seq2Seq-DDP cannot hold the label {shown(label)}")
        parents[target].append(f"{label} of [edu{source}]")
    parents[0] = parents[0] or ["root"]
    return "; ".join(" ".join([f"[edu{n}] is", *own]) for n, own in enumerate(parents))


SEQ2SEQ = Format(
    "seq2seq",
    "Seq2Seq-DDP",
    (".jsonl", ".json"),
    read,
    _recognises,
    choose=lambda *_: [],  # `JSON` has already chosen the files with these suffixes.
    write=write,
    holds=("unlinked EDUs",),
)
