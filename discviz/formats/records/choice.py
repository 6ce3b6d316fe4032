"""Which fields are the dialogue, the speaker and the text: presets, headings, or the user says."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import islice
from typing import NamedTuple

from discviz.base.errors import DiscvizError, logged
from discviz.base.paths import RESOURCES
from discviz.base.words import shortened, some
from discviz.discourse.labels import spelling_key
from discviz.formats.options import ChoiceNeeded
from discviz.formats.reading import NO_DIALOGUES, Fault
from discviz.formats.records.finding import OUTER, Record, RecordSet

HEADINGS = {
    "text": "text utterance message content edu sentence transcript body",
    "speaker": "speaker emitter speakerid author user username nick sender participant role name",
    "dialogue": "dialogue dialogueid dialog dialogid conversation conversationid convid doc docid "
    "document chat chatid session",
    "turn": "turn turnid turnno turnnumber id",
    "act": "act dialogueact dialogact",
    "addressee": "addressee",
}
"""The usual headings for each role, best first."""
ROLES = (*HEADINGS, "time", "id", "reply_to", "parent", "label")
RECORD_FORMATS = ("turns", "records")
"""The `Corpus.format` of records that were read from a table, and from JSON."""
CUT = "cut"
"""In a choice, `yes` here asks for EDU boundaries to be proposed inside each text."""
FIELDS_OPTION = "--fields dialogue=FIELD,speaker=FIELD,text=FIELD (in Python, fields={…})"
_SAMPLE_ROWS = 30


@dataclass(frozen=True)
class RecordPreset:
    """How to read one kind of file. A field named `a|b` is the first of these that has a value."""

    name: str
    fields: Mapping[str, str]
    """The field for each role. Besides `ROLES`: `person`, a speaker's id, and `forwarded`."""
    source: str = ""
    """The documents or files that the preset follows."""
    when: Mapping[str, str] = field(default_factory=dict)
    """To recognise the file: fields, with a pattern that each matches in an early record."""
    file: str = ""
    """A pattern for the file's name. Its first group, if any, names the dialogue."""
    table: bool = False
    """Whether the preset is for tables, and not for JSON."""
    cut: bool = True
    """Whether to propose EDU boundaries inside each text."""
    boundary: str = ""
    """The mark that the texts have between two EDUs."""
    notices: Mapping[str, str] = field(default_factory=dict)
    """Fields, each with a pattern for the values that make a record a notice."""
    starts: str = ""
    """The words of an event that starts the next dialogue."""
    blank: str = ""
    """Shown for a message that has no words."""
    not_replies: Mapping[str, str] = field(default_factory=dict)
    """Fields, each with a pattern for the values that mean `reply_to` is to be ignored."""
    topics: Mapping[str, str] = field(default_factory=dict)
    """Fields, each with the value that marks a topic. Naming a topic is not replying to it."""
    markup: Sequence[Sequence[str]] = ()
    """Patterns in the texts, each with its replacement."""
    names: Sequence[str] = ()
    """The files that give the names of people and channels, for an export with a file a day."""
    beside: str = ""
    """A pattern for the names of the export's other files, which hold no messages."""
    unordered: bool = False
    """Whether the records must be sorted by time and reply."""
    escaped_bytes: bool = False
    """Whether each character of the strings stands for one byte of UTF-8."""


class RecordSample(NamedTuple):
    """The first records of a `RecordSet`, from which the user chooses fields."""

    title: str
    names: Sequence[str]
    rows: Sequence[Record]
    guess: Mapping[str, str]


class FieldsNeeded(ChoiceNeeded):
    """The file would open if the user said which field is which."""

    def __init__(self, message: str, file: str = "", samples: Sequence[RecordSample] = ()) -> None:
        super().__init__(message)
        self.file, self.samples = file, samples


@cache
def record_presets() -> list[RecordPreset]:
    return [RecordPreset(**one) for one in json.loads((RESOURCES / "records.json").read_bytes())]


def parse_choice(text: str) -> dict[str, str]:
    """Read a choice such as `speaker=who,text=said`. A field's name may hold a comma."""
    terms = (term.partition("=") for term in re.split(r"[,; ]\s*(?=\w+\s*=)", text))
    return checked_choice({role.strip().lower(): name.strip() for role, _, name in terms})


def checked_choice(choice: Mapping[str, object]) -> dict[str, str]:
    if unknown := [role for role in choice if role not in (*ROLES, CUT)]:
        raise DiscvizError(f"fields: {unknown[0]!r} is not one of {', '.join(ROLES)}, {CUT}")
    return {role: str(name) for role, name in choice.items() if name not in (None, "")}


def _guessed(records: RecordSet) -> dict[str, str]:
    """The choice that the names of the fields suggest."""
    found = {role: records.find(names.replace(" ", "|")) for role, names in HEADINGS.items()}
    return {role: names[0] for role, names in found.items() if names}


def roles_to_find(choice: Mapping[str, str]) -> dict[str, str]:
    """The headings by which a table's header is found: the chosen ones, or else the usual."""
    named = {role: name for role, name in choice.items() if role != CUT and not name.isdigit()}
    return HEADINGS | {role: spelling_key(name) for role, name in named.items()}


def match_presets(
    found: Iterable[RecordSet], choice: Mapping[str, str], file: str, cut: bool
) -> Iterator[tuple[RecordSet, RecordPreset]]:
    """The sets of records to read, each with its preset. The user's choice overrides presets.

    JSON may have several lists of messages. All that have the same preset as the first are read.
    """
    seen: list[RecordSet] = []
    first = None
    for records in found:
        seen.append(records)
        preset = _chosen(records, choice, file, cut) if choice else _recognised(records, file)
        first = first or preset
        if preset and first and preset.name == first.name:
            records.is_read = True
            yield records, preset
            if records.is_table:
                return
    if not seen:
        raise Fault(f'{NO_DIALOGUES}: expected objects with "edus", or messages')
    if not first:
        raise _fields_needed(seen, choice, file)


def _fields_needed(seen: Sequence[RecordSet], choice: Mapping[str, str], file: str) -> FieldsNeeded:
    samples = sorted(map(_sample, seen), key=_likelihood, reverse=True)
    if seen[0].is_table:
        cause = "not a known table: it needs a header row with a column such as text"
        fields = f"{some(seen[0].names, 40)} (or by number, from 1)"
    else:
        cause = f'{NO_DIALOGUES} in a known form, such as objects with "edus"'
        fields = some([*dict.fromkeys(name for one in samples for name in one.names)], 40)
    if choice:
        named = [name for role, name in choice.items() if role != CUT]
        lacking = [n for n in named if not any(one.find(f"{n}|{OUTER}{n}") for one in seen)]
        if lacking:
            cause = f"has no field {lacking[0]!r}"
        elif "text" in choice:
            cause = "has no records with those fields"
        else:
            cause = "no field is chosen as the text"
    advice = f"Its fields are {shortened(fields, 600)}. Say which is which with {FIELDS_OPTION}"
    return FieldsNeeded(f"{cause}. {advice}", file, samples)


def _chosen(
    records: RecordSet, choice: Mapping[str, str], file: str, cut: bool
) -> RecordPreset | None:
    """The preset for the user's choice. One without a text amends the file's known preset."""
    fields = {role: name for role, name in choice.items() if role != CUT}
    # A message often has an `id`, and so has the dialogue around it.
    if outer := records.find(OUTER + fields.get("dialogue", "")):
        fields["dialogue"] = outer[0]
    if not fields or not all(map(records.find, fields.values())):
        return None
    known = None
    with logged(Fault):
        known = _recognised(records, file)
    if "text" not in fields:
        return known and replace(known, fields={**known.fields, **fields}, cut=cut or known.cut)
    if records.is_table:
        taken = {name for wanted in fields.values() for name in records.find(wanted)}
        usual = {role: name for role, name in _guessed(records).items() if name not in taken}
        fields = {r: usual[r] for r in ("turn", "act", "addressee") if r in usual} | fields
    escaped = bool(known and known.escaped_bytes)
    return RecordPreset("", fields, cut=cut, unordered="reply_to" in fields, escaped_bytes=escaped)


def _recognised(records: RecordSet, file: str) -> RecordPreset | None:
    usual = _guessed(records) if records.is_table else {}
    for preset in record_presets():
        fields = {**usual, **preset.fields}
        who = "|".join(fields[role] for role in ("speaker", "person") if role in fields)
        needed = [fields.get("text", ""), who, *preset.when]
        if preset.table != records.is_table or not all(map(records.find, needed)):
            continue
        rows = [*islice(records.rows(), _SAMPLE_ROWS)]
        if re.match(preset.file, file) and all(
            any(re.fullmatch(like, row.get(records.find(name))) for row in rows)
            for name, like in preset.when.items()
        ):
            return replace(preset, fields=fields)
    return RecordPreset("", usual, cut=False) if "text" in usual else None


def _sample(records: RecordSet) -> RecordSample:
    rows: list[Record] = []
    # Under a title that was taken for the headings, the rows do not fit.
    with logged(Fault):
        rows += islice(records.rows(), _SAMPLE_ROWS)
    guess = _guessed(records)
    if "text" not in guess:
        own = [name for name in records.names if not name.startswith(OUTER)]
        guess["text"] = max(own, key=lambda name: _word_count(rows, name), default="")
    return RecordSample(records.title, records.names, rows, guess)


def _word_count(rows: Sequence[Record], name: str) -> int:
    return sum(min(len(re.findall(r"[^\W\d]+", row.get([name]))), 20) for row in rows)


def _likelihood(sample: RecordSample) -> tuple[bool, int]:
    """A key that sorts samples by how likely they are to be the messages."""
    if sample.rows and sample.rows[0].place.startswith("line"):
        # A table's true headings are short words, which do not recur as cells.
        recur = any(row.cells.get(name) == name for row in sample.rows for name in sample.names)
        is_odd = recur or any(len(name) > 30 or name.isdigit() for name in sample.names)
        return not is_odd, sample.names[0] == "1"
    return True, _word_count(sample.rows, sample.guess["text"]) if sample.rows else -1
