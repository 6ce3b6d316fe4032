"""Making dialogues of records."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import groupby, pairwise
from pathlib import Path

from discviz.base.errors import DiscvizError, logged
from discviz.base.limits import MAX_DIALOGUES
from discviz.base.progress import Progress, tracked
from discviz.base.words import counted
from discviz.discourse.dialogue import ACT, ADDRESSEE, TURN, Dialogue, Relation
from discviz.formats.chat import chats_in
from discviz.formats.disk import Files
from discviz.formats.fields import Fields, as_flag
from discviz.formats.messages import Message, dialogues_of, segment
from discviz.formats.names import Namer, stable_ids, stac_game
from discviz.formats.reading import EVENT_SPEAKERS, Fault, Reading, shown
from discviz.formats.records.choice import CUT, OPTION, FieldsNeeded, Preset, presets, settle
from discviz.formats.records.finding import Record, Records, in_json

_Said = list[tuple[Record, Message]]
_MENTION = re.compile(r"<@(\w+)(?:\|[^<>]*)?>")
_PARENT = re.compile(r"(-?\d+)(?:\.0|\s*,\s*(\d+))?")


def read_records(
    files: Files, path: Path, reading: Reading, found: Iterable[Records], progress: Progress
) -> None:
    try:
        cut = as_flag(reading.fields.get(CUT), f"in the choice of fields, {CUT}")
        records, preset = settle(found, reading.fields, path.name, cut)
    except (FieldsNeeded, Fault) as error:
        # An export keeps lists of channels and the like beside its list of people.
        if path != files.root and any(_people(files, path.parent, reading, p) for p in presets()):
            return
        if isinstance(error, FieldsNeeded):
            reading.parsed.setdefault(FieldsNeeded, error)
        raise
    reading.format = "turns" if records.is_table else "records"
    people = _people(files, path.parent, reading, preset)
    people = people or _people(files, path.parent.parent, reading, preset)
    reader = _Reader(records, preset, people)
    groups = reader.groups(_stem(path, preset), progress)
    if not groups:
        raise Fault(f"no row has anything in the column {reader.fields['text'][0]}")
    reading.count(path, len(groups), "dialogues", MAX_DIALOGUES)
    words = [[one.text for _, one in said] for _, _, said in groups]
    ids = stable_ids([id_ for id_, _, _ in groups], words.__getitem__, lambda i: f"{i:09}")
    for id_, (_, name, said) in zip(ids, groups, strict=True):
        with reading.part(path, f"dialogue {id_}, from {said[0][0].place}"):
            for dialogue in reader.dialogues(id_, said):
                reading.add(path, replace(dialogue, game=stac_game(name) or name, document=name))
    for note in reader.notes([pair for _, _, said in groups for pair in said]):
        if not (reading.fields and note.endswith(OPTION)):
            reading.note(path, note)


def _stem(path: Path, preset: Preset) -> str:
    """The name of a dialogue that has none. Slack names a file by its day alone."""
    if (named := re.match(preset.file, path.name)) and named.groups():
        return named[1]
    is_day = re.fullmatch(r"\d{4}-\d\d-\d\d", path.stem) and preset.people
    return f"{path.parent.name}_{path.stem}" if is_day else path.stem


def _people(files: Files, folder: Path, reading: Reading, preset: Preset) -> Mapping[str, str]:
    """The names by id, if the folder has the preset's file of them."""

    def read() -> dict[str, str]:
        namer = Namer()
        with logged(DiscvizError, ValueError, RecursionError):
            if (path := folder / preset.people) in files.beside(folder):
                records = next(in_json([json.loads(files.text(path))]), None)
                return {
                    row.get(["id"]): namer(name)
                    for row in (records.rows() if records else ())
                    if (name := row.get(["real_name", "profile.real_name", "name"]))
                }
        return {}

    return reading.once((folder, preset.people), read) if preset.people else {}


class _Reader:
    """Records under a preset."""

    def __init__(self, records: Records, preset: Preset, people: Mapping[str, str]) -> None:
        self._records, self._preset, self._people = records, preset, people
        self.fields = defaultdict(list, {r: records.find(n) for r, n in preset.fields.items()})
        self._notices = [(records.find(name), like) for name, like in preset.notices.items()]
        taken = {name for role in self.fields for name in self.fields[role] if role != "time"}
        self._others = [name for name in records.names if name not in taken]
        self._rows = _in_order([*records.rows()], self.fields["time"])
        named = ((self._get(row, "person"), self._get(row, "speaker")) for row in self._rows)
        self._names = {person: name for person, name in named if person and name} | dict(people)
        self._speakers: dict[tuple[str, str], str] = {}
        self._namer = Namer()
        self._doubts: list[str] = []

    def _get(self, row: Record, role: str) -> str:
        return row.get(self.fields[role])

    @property
    def _has_chats(self) -> bool:
        """Whether the speakers are named inside the text."""
        return self.fields["speaker"] == self.fields["text"]

    def groups(self, stem: str, progress: Progress) -> list[tuple[str, str, _Said]]:
        """Each dialogue's id, the name of its document, and its messages."""
        groups: defaultdict[tuple[int, str, int], _Said] = defaultdict(list)
        whole = self._has_chats and any("\n" in self._get(row, "text") for row in self._rows)
        name, part, talked = "", 1, False
        for index, row in enumerate(tracked(self._rows, progress)):
            # Spreadsheets name a dialogue on its first row only.
            name = self._get(row, "dialogue") or (name if self._records.is_table else "")
            message = self._message(row)
            if not message.text:
                continue
            event = message.speaker in EVENT_SPEAKERS
            if event and talked and self._preset.starts and self._preset.starts in message.text:
                part, talked = part + 1, False
            talked |= not event
            groups[index if whole and not name else row.group, name, part].append((row, message))
        several = len({group for group, name, _ in groups if not name}) > 1
        found = []
        for (group, name, number), said in groups.items():
            name = name or (f"{stem}_{group + 1}" if several else stem)
            found.append((name if part == 1 else f"{name}_{number}", name, said))
        return found

    def _message(self, row: Record) -> Message:
        preset, speaker, text = self._preset, self._speaker(row), self._get(row, "text")
        if preset.people:
            text = _MENTION.sub(lambda found: f"@{self._names.get(found[1], found[1])}", text)
        for pattern, meaning in preset.markup:
            text = re.sub(pattern, meaning, text)
        time = _moment(self._get(row, "time"))
        for names, like in self._notices:
            if re.fullmatch(like, row.get(names)):
                text = text or row.get(names)
                return Message("", text if speaker in text else f"{speaker}: {text}", time, True)
        roles = (TURN, "turn"), (ACT, "act"), (ADDRESSEE, "addressee")
        turn, *acts = [(name, self._get(row, role)) for name, role in roles]
        if not self._records.is_table:
            stated = any(value for _, value in (turn, *acts))
            context = (turn, ("Timestamp", time), *acts) if stated else None
            return Message(speaker, text or preset.blank, time, context=context)
        others = {name: row.cells.get(name, "") for name in self._others}
        cells = {name: value for name, value in (turn, *others.items(), *acts) if value}
        extra = Fields(cells, row.place).extra()
        return Message(speaker, text or preset.blank, time, False, tuple(cells.items()), extra)

    def _speaker(self, row: Record) -> str:
        """Two people of one name are told apart by a number."""
        person, name = self._get(row, "person"), self._get(row, "speaker")
        if not person:
            return name
        name = self._people.get(person) or name or self._names.get(person, person)
        if (person, name) not in self._speakers:
            self._speakers[person, name] = self._namer(name)
        return self._speakers[person, name]

    def dialogues(self, id_: str, said: _Said) -> list[Dialogue]:
        messages = [message for _, message in said]
        if self._has_chats:
            chats, doubts = chats_in("\n".join(message.text for message in messages))
            self._doubts += doubts
            return [dialogue for chat in chats for dialogue in chat.dialogues(id_)]
        if self.fields["parent"]:
            (dialogue,) = dialogues_of(id_, [m._replace(time="") for m in messages], lambda t: [t])
            return [replace(dialogue, relations=tuple(self._relations(id_, said)))]
        return dialogues_of(id_, messages, self._cut)

    def _cut(self, text: str) -> list[str]:
        if boundary := self._preset.boundary:
            pieces = re.split(rf"(?<!\\){boundary}(?!\w+;)", text)
            return [p.strip().replace(f"\\{boundary}", boundary) for p in pieces if p.strip()]
        return segment(text) if self._preset.cut else [text]

    def _relations(self, id_: str, said: _Said) -> Iterator[Relation]:
        """A parent is a position in the dialogue, from 1. The row's own may follow a comma."""
        for index, (row, _) in enumerate(said):
            value = self._get(row, "parent") or "0"
            found = _PARENT.fullmatch(value) if len(value) < 20 else None
            if not found or int(found[1]) > len(said) or int(found[2] or index + 1) != index + 1:
                raise Fault(
                    f"{row.place}: {shown(value)} is not a parent of EDU {index + 1} of {len(said)}"
                )
            if (parent := int(found[1])) > 0:
                ends = f"{id_}:{parent - 1}", f"{id_}:{index}"
                yield Relation(f"{id_}:r{index}", *ends, self._get(row, "label"))

    def notes(self, said: _Said) -> Iterator[str]:
        yield from self._doubts[:3]
        if not self.fields["speaker"] and self._others:
            yield f"no column is known to be the speaker; to name one, use {OPTION}"
        nameless = [row for row, one in said if not (one.speaker or one.notice)]
        if self.fields["speaker"] and 0 < len(nameless) < len(said):
            yield f"{counted(len(nameless), 'row')} with no speaker, such as {nameless[0].place}"


def _in_order(rows: list[Record], time: Sequence[str]) -> list[Record]:
    """Some programs list the newest message first."""
    times = [(row.group, _moment(row.get(time))) for row in rows]
    if not all(re.match(r"\d{4}-\d\d-\d\d", moment) for _, moment in times):
        return rows
    steps = [(a, b) for (one, a), (two, b) in pairwise(times) if one == two and a != b]
    if steps and all(earlier > later for earlier, later in steps):
        return [row for _, own in groupby(rows, lambda row: row.group) for row in [*own][::-1]]
    return rows


def _moment(value: str) -> str:
    """Seconds or milliseconds since 1970 are shown as a date."""
    if found := re.fullmatch(r"([0-9]{10})(?:[0-9]{3}|\.[0-9]+)?", value):
        return f"{datetime.fromtimestamp(int(found[1]), UTC):%Y-%m-%d %H:%M:%S} UTC"
    return value
