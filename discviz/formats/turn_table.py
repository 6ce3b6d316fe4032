"""A table with one row for each turn: STAC's, or anybody's with a column of text."""

import re
from collections import defaultdict
from pathlib import Path

from discviz.base.limits import MAX_DIALOGUES
from discviz.base.progress import Progress
from discviz.discourse.dialogue import ACT, ADDRESSEE, TURN, Dialogue, Edu
from discviz.formats import chat
from discviz.formats.disk import Files
from discviz.formats.fields import Fields
from discviz.formats.format import Format
from discviz.formats.names import stac_game
from discviz.formats.reading import EVENT_SPEAKERS, Fault, Reading, check_size
from discviz.formats.tables import SUFFIXES, SheetRow, choose_sheets, read_sheet

_ROLES = {
    "text": "text utterance message content edu sentence transcript body",
    "speaker": "speaker emitter speakerid author user username nick sender participant role name",
    "dialogue": "dialogue dialogueid dialog dialogid conversation conversationid convid doc docid "
    "document chat chatid session",
    TURN: "turn turnid turnno turnnumber id",
    ACT: "act dialogueact dialogact",
    ADDRESSEE: "addressee",
}

_BOUNDARY = re.compile(r"(?<!\\)&(?!\w+;)")


def _recognises(files: Files, path: Path) -> bool:
    suffix = path.suffix.lower()
    # Spreadsheets save tab-separated tables as .txt.
    if suffix in (*chat.SUFFIXES, ""):
        return read_sheet(files.text(path), _ROLES).headings.keys() >= {"speaker", "text"}
    return suffix in SUFFIXES


def read(files: Files, path: Path, reading: Reading, progress: Progress) -> None:
    text = files.text(path)
    reading.count_lines(path, text)
    table = read_sheet(text, _ROLES)
    if "text" not in table.headings:
        names = ", ".join(_ROLES["text"].split()[:3])
        raise Fault(f"not a table of turns: it needs a header row with one of the columns {names}")
    from_stac = table.headings.get("speaker") == "emitter"
    # Before segmentation, an ampersand is just an ampersand.
    segmented = from_stac and not path.name.lower().endswith(".soclog.csv")
    stem = path.name.partition(".")[0] if from_stac else path.stem
    groups: defaultdict[tuple[str, int], list[SheetRow]] = defaultdict(list)
    name, number, talked = stem, 1, False
    for row in table.rows:
        # Spreadsheets name a dialogue on its first row only.
        name = row.cells.get("dialogue", "").strip() or name
        if not row.cells["text"].strip():
            continue
        # STAC's dialogues are the talk between two rolls of the dice.
        event = row.cells.get("speaker", "").strip() in EVENT_SPEAKERS
        if from_stac and event and talked and " rolled a " in row.cells["text"]:
            number, talked = number + 1, False
        talked |= not event
        groups[name, number].append(row)
    if not groups:
        raise Fault(f"no row has anything in the column {table.headings['text']}")
    reading.count(path, len(groups), "dialogues", MAX_DIALOGUES)
    for (name, part), rows in groups.items():
        id_ = name if number == 1 else f"{name}_{part}"
        with reading.part(path, f"dialogue {id_}, from line {rows[0].line}"):
            edus: list[Edu] = []
            for row in rows:
                edus += _edus(row, id_, len(edus), segmented)
                check_size(len(edus))
            game = stac_game(name) or name
            reading.add(path, Dialogue(id_, tuple(edus), source_id=id_, game=game, document=name))


def _edus(row: SheetRow, dialogue: str, first: int, segmented: bool) -> list[Edu]:
    speaker, text = row.cells.get("speaker", "").strip(), row.cells["text"]
    pieces = [p.replace("\\&", "&") for p in _BOUNDARY.split(text)] if segmented else [text]
    known = {role: row.cells.get(role, "").strip() for role in (TURN, ACT, ADDRESSEE)}
    cells = {TURN: known.pop(TURN), **row.others, **known}
    context = tuple((name, value) for name, value in cells.items() if value)
    extra = Fields(dict(context), f"line {row.line}").extra()
    event = speaker in EVENT_SPEAKERS
    return [
        Edu(f"{dialogue}:{index}", speaker, words, context=context, event=event, extra=extra)
        for index, words in enumerate(filter(None, map(str.strip, pieces)), first)
    ]


TURNS = Format(
    "turns", "Table of turns", SUFFIXES, read, _recognises, choose_sheets, rank=2, catch_all=True
)
