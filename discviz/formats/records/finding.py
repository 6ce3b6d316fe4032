"""Finding the records in a table or in JSON, as text under the names of their fields."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from discviz.discourse.labels import spelling_key
from discviz.formats.fields import as_string
from discviz.formats.tables import RawTable, headed_table, numbered_table

OUTER = "../"
"""The prefix for a field of the object around a list, as seen from the list's records."""
_Lists = list[tuple[Mapping[str, str], Sequence[Any]]]
"""The lists under one name, each with the fields around it."""
_MOST_LISTS = 50
_MOST_OUTER = 100
_BLANKS = " \t\r\n"
"""What is stripped from values. Not the no-break space, which ends Messenger's `à`."""
_PART_KEYS = 4
"""A part of a message's content has a type, a text and little else."""


class Record(NamedTuple):
    """One row, or one object."""

    place: str
    cells: Mapping[str, str]
    group: int = 0
    """The number of the record's list, where a file has one list for each dialogue."""
    outer: Mapping[str, str] = {}
    """The fields of the objects around that list."""

    def get(self, names: Sequence[str]) -> str:
        """The first of these fields that is not empty."""
        for name in names:
            if value := self.cells.get(name) or self.outer.get(name):
                return value
        return ""


@dataclass
class RecordSet:
    """One way of seeing a file as records."""

    title: str
    names: Sequence[str]
    rows: Callable[[], Iterable[Record]]
    is_table: bool = False
    skipped: Mapping[int, str] = field(default_factory=dict)
    """The reason for each row or item that was left out because it is no record."""
    is_read: bool = False
    """Set by the reader, so that `in_json` does not offer the lists inside these records too."""

    @cached_property
    def _by_key(self) -> dict[str, str]:
        return {spelling_key(name): name for name in reversed(self.names)}

    def find(self, wanted: str) -> list[str]:
        """Those of the fields `a|b` that exist, whatever their case and punctuation."""
        if wanted in self.names:
            return [wanted]
        keys = map(spelling_key, wanted.split("|"))
        return [self._by_key[key] for key in keys if key in self._by_key]


def in_table(text: str, roles: Mapping[str, str]) -> Iterator[RecordSet]:
    """A table's rows under its headings, and then under numbers, in case it has no headings."""
    yield _table_records("The rows below the headings", headed_table(text, roles))
    yield _table_records("All rows; there are no headings", numbered_table(text))


def _table_records(title: str, table: RawTable) -> RecordSet:
    columns = {name: index for index, name in enumerate(table.header) if name}

    def rows() -> Iterator[Record]:
        for line, cells in table.rows():
            yield Record(f"line {line}", {name: cells[i].strip() for name, i in columns.items()})

    return RecordSet(title, [*columns], rows, True, table.skipped)


def in_json(values: Sequence[Any]) -> Iterator[RecordSet]:
    """The outermost objects, and then those of each list inside them."""
    whole = _members(values[0]) if len(values) == 1 else None
    levels: deque[tuple[str, _Lists]] = deque([("", [({}, whole or values)])])
    for _ in range(_MOST_LISTS):
        if not levels:
            return
        path, lists = levels.popleft()
        rows: list[Record] = []
        inner: defaultdict[str, _Lists] = defaultdict(list)
        for group, (outer, items) in enumerate(lists):
            for item in items:
                cells: dict[str, str] = {}
                found = [*_flatten(item, "", cells)]
                if isinstance(item, dict):
                    rows.append(Record(f"record {len(rows) + 1}", cells, group, outer))
                if not found:
                    continue
                around = {**outer, **{OUTER + key: value for key, value in cells.items()}}
                around = dict(islice(reversed(around.items()), _MOST_OUTER))
                for name, members in found:
                    inner[f"{path}.{name}".strip(".")].append((around, members))
        names = {name: None for row in rows for name in row.cells}
        if names:
            names |= {name: None for outer, _ in lists for name in outer}
            title = f"The objects in “{path}”" if path else "The outermost objects"
            others = range(sum(len(items) for _, items in lists) - len(rows))
            records = RecordSet(
                title, [*names], rows.copy, False, dict.fromkeys(others, "not objects")
            )
            yield records
            if records.is_read:
                continue
        levels += inner.items()


def _members(value: Any) -> list[Any] | None:
    """The items of a list of objects or lists, or of an object that keeps them under their ids."""
    if isinstance(value, dict) and value and all(re.search(r"\d", key) for key in value):
        value = [*value.values()]
    if isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
        return value
    return None


def _flatten(value: Any, name: str, cells: dict[str, str]) -> Iterator[tuple[str, list[Any]]]:
    """Fill in the cells under dotted names, and give the lists of objects."""
    if isinstance(value, list) and value and all(map(_is_part, value)):
        # Telegram mixes strings with objects, which are stretches of one line.
        between = "" if len(set(map(type, value))) > 1 else "\n"
        cells[name] = as_string(between.join(map(_part_text, value)), name).strip()
    if members := _members(value):
        yield name, members
    elif isinstance(value, dict):
        for key, inner in value.items():
            path = f"{name}.{key}" if name else key
            path = path if path.isascii() else as_string(path, path)
            # Most values are of the plainest kinds, which need none of the checks.
            if type(inner) is int or (type(inner) is str and inner.isascii()):
                cells[path] = str(inner).strip()
            else:
                yield from _flatten(inner, path, cells)
    elif not isinstance(value, list):
        cells[name] = as_string(str(value) if isinstance(value, bool) else value, name).strip(
            _BLANKS
        )


def _is_part(item: Any) -> bool:
    """Whether an item is a piece of one message's content, and not a record."""
    if isinstance(item, dict):
        # Slack's attachments have their words in `fallback`.
        is_typed = "type" in item and len(item) <= _PART_KEYS
        return is_typed or "fallback" in item or [*item] == ["text"]
    return isinstance(item, str)


def _part_text(part: Any) -> str:
    """A part's words. A picture or a tool's call is shown by its type."""
    if isinstance(part, str):
        return part
    text = part.get("text") or part.get("fallback", part.get("text"))
    text = text.get("value") if isinstance(text, dict) else text
    return text if isinstance(text, str) else f"[{part.get('type')}]"
