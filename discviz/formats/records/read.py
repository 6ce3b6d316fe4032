"""Making chats of records."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import partial
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

from discviz.base.errors import DiscvizError, logged
from discviz.base.progress import Progress, tracked
from discviz.base.words import counted
from discviz.discourse.dialogue import ACT, ADDRESSEE, TURN, Features, Relation
from discviz.formats.account import NO_WORDS, RECORDS
from discviz.formats.chat import chats_in
from discviz.formats.disk import Files
from discviz.formats.fields import Fields, as_flag
from discviz.formats.messages import Chat, ChatMessage, segment
from discviz.formats.names import Namer, stable_ids
from discviz.formats.options import roles_in
from discviz.formats.reading import EVENT_SPEAKERS, Fault, Reading, shown
from discviz.formats.records.choice import CUT, FIELDS_OPTION, RecordPreset, match_presets
from discviz.formats.records.finding import Record, RecordSet, in_json
from discviz.formats.replies import TIME_NAMES, TIMESTAMP
from discviz.formats.times import from_epoch

_Messages = list[tuple[Record, ChatMessage]]
_MENTION = re.compile(r"<([@#])(\w+)(?:\|([^<>]*))?>")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_PARENT = re.compile(r"(-?\d+)(?:\.0|\s*,\s*(\d+))?")


class _Group(NamedTuple):
    """The records of one dialogue."""

    id: str
    document: str
    """The dialogue's name in the file. `id` adds a number if events cut it into parts."""
    messages: _Messages


def read_records(
    files: Files, path: Path, reading: Reading, found: Iterable[RecordSet], progress: Progress
) -> None:
    choice = roles_in(files.fields)
    cut = as_flag(choice.get(CUT), f"in the choice of fields, {CUT}")
    counts, stems = Counter[str](), Namer()
    chats: list[Chat] = []
    for records, preset in match_presets(found, choice, path.name, cut):
        reading.format = "turns" if records.is_table else "records"
        names = _names_in(files, path.parent, reading, preset)
        names = names or _names_in(files, path.parent.parent, reading, preset)
        reader = _Reader(records, preset, names, counts)
        # Slack names a file by its day alone.
        day = path.stem if preset.names and _DAY.fullmatch(path.stem) else ""
        if preset.beside and (day or not preset.names):
            reading.metadata_files = path.parent.parent if day else path.parent, preset.beside
        stem = stems(path.parent.name if day else _stem(path, preset))
        groups = reader.groups(stem, day, progress)
        reading.count_dialogues(path, len(groups))
        chats += reader.chats(groups, path.parent if day else None)
        for note in reader.notes(groups, advise=not choice):
            reading.note(path, note)
    if not chats:
        raise Fault(f"no row has anything in the column {reader.fields['text'][0]}")
    reading.chats += chats
    reading.account.update(counts)


def _stem(path: Path, preset: RecordPreset) -> str:
    """The name for a dialogue that the records do not name."""
    named = re.match(preset.file, path.name)
    return named[1] if named and named.groups() else path.stem


def _names_in(
    files: Files, folder: Path, reading: Reading, preset: RecordPreset
) -> Mapping[str, str]:
    """The names of people and channels, by id, from the preset's files in this folder."""

    def read() -> dict[str, str]:
        names = {}
        for path in filter(files.has, map(folder.joinpath, preset.names)):
            namer = Namer()
            with logged(DiscvizError, Fault, ValueError, RecursionError):
                records = next(in_json([json.loads(files.text(path))]), None)
                rows = records.rows() if records else ()
                for row in rows:
                    if name := row.get(["real_name", "profile.real_name", "name"]):
                        names[row.get(["id"])] = namer(name)
        return names

    return reading.once((folder, *preset.names), read) if preset.names else {}


def _patterns(
    records: RecordSet, patterns: Mapping[str, str]
) -> list[tuple[list[str], re.Pattern[str]]]:
    """A preset's patterns, each with the fields of these records that it applies to."""
    found = ((records.find(name), re.compile(pattern)) for name, pattern in patterns.items())
    return [(names, pattern) for names, pattern in found if names]


class _Reader:
    """Makes chats of one set of records, as a preset describes them."""

    def __init__(
        self,
        records: RecordSet,
        preset: RecordPreset,
        people: Mapping[str, str],
        counts: Counter[str],
    ) -> None:
        self._records, self._preset, self._people, self._counts = records, preset, people, counts
        self.fields = defaultdict(list, {r: records.find(n) for r, n in preset.fields.items()})
        self._notices = _patterns(records, preset.notices)
        self._not_replies = _patterns(records, preset.not_replies)
        roles = (TURN, "turn"), (ACT, "act"), (ADDRESSEE, "addressee")
        self._context_fields = [(name, self.fields[role]) for name, role in roles]
        self._markup = [(re.compile(pattern), meaning) for pattern, meaning in preset.markup]
        # A table's columns are kept for export if they play no role, or one of these.
        kept = ("time", "id", "reply_to")
        taken = {name for role in self.fields for name in self.fields[role] if role not in kept}
        self._other_fields = [name for name in records.names if name not in taken]
        self._id_fields = {*self.fields["id"], *self.fields["reply_to"]}
        self._rows = _oldest_first([*records.rows()], self.fields["time"])
        counts[RECORDS] += len(self._rows) + len(records.skipped)
        counts.update(records.skipped.values())
        # A column that is only known by its heading gives the times, but never the order.
        self._usual_time = records.find("|".join(TIME_NAMES)) if records.is_table else []
        named = ((self._get(row, "person"), self._name(row)) for row in self._rows)
        self._known_names = {person: name for person, name in named if person and name}
        self._known_names |= people
        self._topics = {
            self._get(row, "id")
            for name, value in preset.topics.items()
            for row in self._rows
            if row.get([name]) == value
        }
        self._speakers: dict[tuple[str, str], str] = {}
        self._namer = Namer()
        self._warnings: list[str] = []

    def _get(self, row: Record, role: str) -> str:
        if not (names := self.fields[role]):
            return ""
        value = row.get(names)
        if self._preset.escaped_bytes:
            # This fails, and changes nothing, if the user has already repaired the file.
            with logged(UnicodeError):
                value = normalize("NFC", value).encode("latin-1").decode()
        return value.strip()

    def _name(self, row: Record) -> str:
        """The speaker's name as written. In old Slack exports it may be only a mention."""
        name = self._get(row, "speaker").replace("\xa0", " ")
        return "" if self._preset.names and name.startswith("<@") else name

    @property
    def _texts_are_chats(self) -> bool:
        """Whether the speakers are named inside the texts, as in `Ann: hello`."""
        return self.fields["speaker"] == self.fields["text"]

    def groups(self, stem: str, day: str, progress: Progress) -> list[_Group]:
        groups: defaultdict[tuple[int, str, int], _Messages] = defaultdict(list)
        texts = (self._get(row, "text") for row in self._rows)
        rows_are_dialogues = self._texts_are_chats and any("\n" in text for text in texts)
        name, part, has_talk = "", 1, False
        for index, row in enumerate(tracked(self._rows, progress)):
            # Spreadsheets name a dialogue on its first row only.
            name = self._get(row, "dialogue") or (name if self._records.is_table else "")
            message = self._message(row, day)
            if not message.text:
                self._counts[NO_WORDS] += 1
                continue
            event = message.speaker in EVENT_SPEAKERS
            if event and has_talk and self._preset.starts and self._preset.starts in message.text:
                part, has_talk = part + 1, False
            has_talk |= not event
            group = index if rows_are_dialogues and not name else row.group
            groups[group, name, part].append((row, message))
        several = len({group for group, name, _ in groups if not name}) > 1
        found = []
        for (group, name, number), pairs in groups.items():
            name = name or (f"{stem}_{group + 1}" if several else stem)
            found.append(_Group(name if part == 1 else f"{name}_{number}", name, pairs))
        return found

    def _message(self, row: Record, day: str) -> ChatMessage:
        preset, speaker, text = self._preset, self._speaker(row), self._get(row, "text")
        if preset.names:
            text = _MENTION.sub(self._mentioned, text)
        for pattern, meaning in self._markup:
            text = pattern.sub(meaning, text)
        time = from_epoch(row.get(self.fields["time"] or self._usual_time))
        id_, reply_to = self._get(row, "id"), self._get(row, "reply_to")
        for names, like in self._notices:
            if like.fullmatch(row.get(names)):
                text = text or row.get(names)
                text = text if speaker in text else f"{speaker}: {text}"
                return ChatMessage("", text, time, True, id=id_, day=day)
        is_no_reply = reply_to == id_ or reply_to in self._topics
        if is_no_reply or any(like.fullmatch(row.get(n)) for n, like in self._not_replies):
            reply_to = ""
        context, extra = self._context(row, time)
        forwarded = self._get(row, "forwarded")
        text = text or preset.blank
        return ChatMessage(
            speaker, text, time, False, context, extra, id_, reply_to, "", forwarded, day
        )

    def _context(self, row: Record, time: str) -> tuple[Features | None, str]:
        """A message's `context` and `extra`. A table keeps its other columns in both."""
        turn, *acts = stated = [(name, row.get(names)) for name, names in self._context_fields]
        if not self._records.is_table:
            has_any = any(value for _, value in stated)
            return (turn, (TIMESTAMP, time), *acts) if has_any else None, ""
        others = [(name, row.cells.get(name, "")) for name in self._other_fields]
        cells = {name: value for name, value in (turn, *others, *acts) if value}
        context = tuple(pair for pair in cells.items() if pair[0] not in self._id_fields)
        if time and time not in map(cells.get, self._usual_time):
            context = (TIMESTAMP, time), *(pair for pair in context if pair[0] != TIMESTAMP)
        return context, Fields(cells, row.place).extra()

    def _mentioned(self, mention: re.Match[str]) -> str:
        """The text for a mention: a person's name as a speaker, or a channel's at the time."""
        sign, id_, label = mention.groups()
        name = self._known_names.get(id_)
        best, second = (name, label) if sign == "@" else (label, name)
        return f"{sign}{best or second or id_}"

    def _speaker(self, row: Record) -> str:
        """The speaker's name, with a number if another person has the same one."""
        person, name = self._get(row, "person"), self._name(row)
        if not person:
            return name
        name = self._people.get(person) or name or self._known_names.get(person, person)
        if (person, name) not in self._speakers:
            self._speakers[person, name] = self._namer(name)
        return self._speakers[person, name]

    def chats(self, groups: Sequence[_Group], channel: Path | None) -> Iterator[Chat]:
        words = [[message.text for _, message in group.messages] for group in groups]
        ids = stable_ids([group.id for group in groups], words.__getitem__, lambda i: f"{i:09}")
        for id_, group in zip(ids, groups, strict=True):
            place = f"dialogue {id_}, from {group.messages[0][0].place}"
            for chat in self._chats(id_, group.messages):
                yield chat._replace(document=group.document, place=place, channel=channel)

    def _chats(self, id_: str, pairs: _Messages) -> list[Chat]:
        messages = [message for _, message in pairs]
        if self._texts_are_chats:
            # The account counts the lines inside these records, in place of the records.
            self._counts[RECORDS] -= len(messages)
            chats, warnings = chats_in("\n".join(one.text for one in messages), id_, self._counts)
            self._warnings += warnings
            return chats
        if self.fields["parent"]:
            links = partial(self._relations, id_, pairs)
            return [Chat(id_, messages, cut=lambda text: [text], links=links)]
        if self._preset.unordered:
            times = [row.get(self.fields["time"]) for row, _ in pairs]
            messages = _replies_after_parents(_by_time(messages, times))
        proposes = self._preset.cut and not self._preset.boundary
        return [Chat(id_, messages, cut=segment if proposes else self._cut)]

    def _cut(self, text: str) -> list[str]:
        if boundary := self._preset.boundary:
            pieces = re.split(rf"(?<!\\){boundary}(?!\w+;)", text)
            return [p.strip().replace(f"\\{boundary}", boundary) for p in pieces if p.strip()]
        return [text]

    def _relations(self, id_: str, pairs: _Messages) -> Iterator[Relation]:
        """The links in a column of parents: positions from 1, or pairs of `parent,own`."""
        for index, (row, _) in enumerate(pairs):
            value = self._get(row, "parent") or "0"
            found = _PARENT.fullmatch(value) if len(value) < 20 else None
            if not found or int(found[1]) > len(pairs) or int(found[2] or index + 1) != index + 1:
                edu = f"EDU {index + 1} of {len(pairs)}"
                raise Fault(f"{row.place}: {shown(value)} is not a parent of {edu}")
            if (parent := int(found[1])) > 0:
                ends = f"{id_}:{parent - 1}", f"{id_}:{index}"
                yield Relation(f"{id_}:r{index}", *ends, self._get(row, "label"))

    def notes(self, groups: Sequence[_Group], advise: bool) -> Iterator[str]:
        pairs = [pair for group in groups for pair in group.messages]
        yield from self._warnings[:3]
        if advise and not (self.fields["speaker"] or self.fields["person"]) and self._other_fields:
            yield f"no column is known to be the speaker; to name one, use {FIELDS_OPTION}"
        nameless = [row for row, one in pairs if not (one.speaker or one.notice)]
        if self.fields["speaker"] and 0 < len(nameless) < len(pairs):
            yield f"{counted(len(nameless), 'row')} with no speaker, such as {nameless[0].place}"


def _oldest_first(rows: list[Record], time: Sequence[str]) -> list[Record]:
    """The rows, with each list reversed if the program wrote the newest message first."""
    times = [(row.group, from_epoch(row.get(time))) for row in rows] if time else []
    if not all(_DAY.match(moment) for _, moment in times):
        return rows
    steps = [(a, b) for (one, a), (two, b) in pairwise(times) if one == two and a != b]
    if steps and all(earlier > later for earlier, later in steps):
        return [row for _, own in groupby(rows, lambda row: row.group) for row in [*own][::-1]]
    return rows


def _by_time(messages: list[ChatMessage], times: Sequence[str]) -> list[ChatMessage]:
    """The messages sorted, if all times are numbers or all are ISO dates; otherwise as they are."""
    for moment in (float, datetime.fromisoformat):
        with logged(ValueError, TypeError):
            keys: list[Any] = [*map(moment, times)]
            return [messages[index] for index in sorted(range(len(keys)), key=keys.__getitem__)]
    return messages


def _replies_after_parents(messages: list[ChatMessage]) -> list[ChatMessage]:
    """The messages, with each reply that precedes its parent moved to right after that parent."""
    unplaced = {message.id for message in messages if message.id}
    waiting: defaultdict[str, list[ChatMessage]] = defaultdict(list)
    placed = []
    for message in messages:
        if message.reply_to in unplaced:
            waiting[message.reply_to].append(message)
            continue
        ready = [message]
        for one in ready:
            unplaced.discard(one.id)
            ready += waiting.pop(one.id, ())
        placed += ready
    # The messages still waiting reply to each other in a cycle.
    return placed + [message for own in waiting.values() for message in own]
