"""Reading and writing the terms of a pattern.

A term is a field, an operator and values between commas: `label!=Comment,Result`.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from discviz.base.errors import DiscvizError
from discviz.base.words import shortened

MAX_PATTERN = 2_000
"""The most characters in a pattern."""
MAX_REGEX_SIZE = 10_000
"""The most RE2 instructions in all of a pattern's regular expressions. It bounds their time."""

TermKind = Literal[
    "label", "relation", "speaker", "turn", "addressed", "direction", "distance", "game",
    "unit", "name", "addressee", "act", "parents", "words", "regex",
]  # fmt: skip
THEN = "then"
ENDS = ("source", "target", "either")
EQUALITY = ("=", "!=")


class Field(NamedTuple):
    """Something about a link that a term can ask for."""

    kind: TermKind
    takes: str
    """The values that the field takes, in words for a message."""
    choices: tuple[str, ...] = ()
    """The field's two values, if it has only two."""
    end: str = ""
    """One of `ENDS`, if the field is about one end and not the link as a whole."""

    @property
    def numeric(self) -> bool:
        return self.kind in ("distance", "parents")

    @property
    def operators(self) -> tuple[str, ...]:
        return (*EQUALITY, "<", "<=", ">", ">=") if self.numeric else EQUALITY


FIELDS = {
    "label": Field("label", "a label, such as Comment"),
    "relation": Field(
        "relation", "coordinating or subordinating", ("coordinating", "subordinating")
    ),
    "speaker": Field("speaker", "same or other", ("same", "other")),
    "turn": Field("turn", "same or other", ("same", "other")),
    "addressed": Field("addressed", "yes or no", ("yes", "no")),
    "direction": Field("direction", "forward or backward", ("forward", "backward")),
    "distance": Field("distance", "a whole number of EDUs"),
    "game": Field("game", "a game's name"),
    **{end: Field("unit", "cdu or edu", ("cdu", "edu"), end) for end in ENDS},
    **{f"{end}.speaker": Field("name", "a speaker's name", end=end) for end in ENDS},
    **{f"{end}.addressee": Field("addressee", "an addressee's name", end=end) for end in ENDS},
    **{f"{end}.parents": Field("parents", "a whole number of parents", end=end) for end in ENDS},
    **{f"{end}.act": Field("act", "a dialogue act, such as Offer", end=end) for end in ENDS},
    **{f"{end}.words": Field("words", 'words, such as "thank you"', end=end) for end in ENDS},
    **{f"{end}.regex": Field("regex", "a regular expression", end=end) for end in ENDS},
}

_UNKNOWN_FIELD = (
    "a term starts with label, speaker, turn, direction, distance, relation, addressed, game, or "
    "source, target or either, alone or with .speaker, .addressee, .parents, .act, .words or "
    ".regex; put a value that has blanks in quotes"
)
_THEN = re.compile(rf"{THEN}(?= |$)", re.IGNORECASE)
_HEAD = re.compile(r"(?P<name>[\w.]*) *(?P<operator>[!<>=]=|[=<>])? *")
_QUOTED = r""""(?:[^"]|"")*+"|'(?:[^']|'')*+'"""
_VALUE = re.compile(rf"""{_QUOTED}|[^ ,="'][^ ,=]*""")
_EXPRESSION = re.compile(rf"""{_QUOTED}|[^ "'][^ ]*""")
_COMMA = re.compile(" *, *")
_BLANKS = re.compile(" *")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


class PatternError(DiscvizError):
    """A bad pattern. `start` and `end` are the offsets of the fault in the text as typed."""

    def __init__(self, problem: str, term: str, start: int, end: int) -> None:
        super().__init__(problem, term, start, end)
        self.problem, self.term, self.start, self.end = problem, term, start, end

    def __str__(self) -> str:
        term = f", in “{shortened(self.term, 40)}”" if self.term else ""
        return f"pattern, column {self.start + 1}{term}: {self.problem}"


@dataclass(frozen=True)
class Term:
    """A test of one field. It holds if any of the values does or, with `!=`, if none does."""

    name: str
    """A key of `FIELDS`."""
    operator: str
    values: tuple[str, ...]
    step: int = 0
    """Which link of a chain it tests: the number of `then`s before it."""
    typed: str = field(default="", compare=False)
    start: int = field(default=0, compare=False)
    """Where `typed` stood in the pattern."""

    @property
    def field(self) -> Field:
        return FIELDS[self.name]

    @property
    def negated(self) -> bool:
        return self.operator == "!="

    def __str__(self) -> str:
        write = self._expression if self.field.kind == "regex" else quoted_value
        return self.name + self.operator + ",".join(map(write, self.values))

    @staticmethod
    def _expression(value: str) -> str:
        return value if re.fullmatch(r"""[^ ="'][^ ]*""", value) else quoted_value(value)

    def error(self, problem: str) -> PatternError:
        return PatternError(problem, self.typed, self.start, self.start + len(self.typed))


def quoted_value(value: str) -> str:
    """A value as a term holds it: in quotes where it needs them, with its own quotes doubled."""
    if re.fullmatch(r"""[^ ,="'][^ ,=]*""", value):
        return value
    return '"' + value.replace('"', '""') + '"'


@lru_cache(maxsize=256)
def compiled(expression: str) -> Any:
    """Compile for RE2, whose time is linear in the text's length. Raises `ValueError`."""
    import re2

    options = re2.Options()
    options.case_sensitive, options.never_capture, options.log_errors = False, True, False
    try:
        return re2.compile(expression.encode(), options)
    except re2.error as error:
        raise ValueError(error.args[0].decode(errors="replace")) from error


def read_terms(text: str) -> Iterator[Term]:
    """The terms in the order typed, each in its canonical form."""
    if len(text) > MAX_PATTERN:
        problem = f"a pattern has at most {MAX_PATTERN:,} characters"
        raise PatternError(problem, "", MAX_PATTERN, len(text))
    text = re.sub(r"\s", " ", text)
    if bad := _UNPRINTABLE.search(text):
        raise PatternError(f"{bad[0]!a} is not a printable character", "", *bad.span())
    reader, step, has_term = _TermReader(text), 0, False
    while reader.take(_BLANKS) and reader.at < len(text):
        if then := reader.take(_THEN):
            if not has_term or not text[reader.at :].strip():
                problem = f"{THEN} stands between the terms of two links"
                raise PatternError(problem, then[0], *then.span())
            step, has_term = step + 1, False
        else:
            yield reader.term(step)
            has_term = True


class _TermReader:
    """A cursor that reads terms from a pattern's text."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0
        self._term_start = 0
        self._regex_size = 0

    def take(self, expected: re.Pattern[str]) -> re.Match[str] | None:
        if found := expected.match(self.text, self.at):
            self.at = found.end()
        return found

    def error(self, problem: str, start: int, end: int | None = None) -> PatternError:
        """The fault runs to the next blank, unless its end is given."""
        blank = f"{self.text} ".index(" ", max(start, end or 0))
        term = self.text[self._term_start : blank].strip()
        return PatternError(problem, term, start, end or blank)

    def term(self, step: int) -> Term:
        start = self._term_start = self.at
        head = self.take(_HEAD)
        assert head, "every part of the head is optional"
        name, operator = head["name"].lower(), (head["operator"] or "").replace("==", "=")
        if name not in FIELDS:
            raise self.error(_UNKNOWN_FIELD, start, head.end("name") if name else None)
        field = FIELDS[name]
        if operator not in field.operators:
            problem = f"after {name} comes {' or '.join(field.operators)}, then {field.takes}"
            raise self.error(problem, head.start("operator") if operator else head.end("name"))
        values = {self._value(name)}
        while field.kind != "regex" and (comma := self.take(_COMMA)):
            if field.choices or operator not in EQUALITY:
                raise self.error(f"{name}{operator} takes one value", comma.start(), comma.end())
            values.add(self._value(name))
        if self.text[self.at : self.at + 1].strip():
            problem = "expected a blank between terms; put a value that has = in quotes"
            raise self.error(problem, self.at)
        if field.choices and operator == "!=" and field.end != "either":
            operator, values = "=", set(field.choices) - values
        ordered = sorted(values, key=int) if field.numeric else sorted(values)
        return Term(name, operator, tuple(ordered), step, self.text[start : self.at], start)

    def _value(self, name: str) -> str:
        field, start = FIELDS[name], self.at
        takes = f"{name} takes {field.takes}"
        found = self.take(_EXPRESSION if field.kind == "regex" else _VALUE)
        quote = self.text[start : start + 1]
        if not found:
            if quote in ("'", '"'):
                raise self.error(f"this quote needs a closing {quote}", start, len(self.text))
            raise self.error(takes, start)
        value = found[0][1:-1].replace(quote * 2, quote) if quote in "'\"" else found[0]
        if field.kind != "regex":
            value = " ".join(value.split())
        if field.choices or field.kind == "words":
            value = value.lower()
        if not value or (field.choices and value not in field.choices):
            raise self.error(takes, start, self.at)
        if field.numeric:
            if not re.fullmatch("[0-9]{1,9}", value):
                raise self.error(takes, start, self.at)
            value = str(int(value))
        if field.kind == "regex":
            try:
                self._regex_size += compiled(value).programsize
            except ValueError as error:
                problem = f"not a regular expression in RE2's syntax ({shortened(str(error), 60)})"
                raise self.error(problem, start, self.at) from error
            if self._regex_size > MAX_REGEX_SIZE:
                problem = "too large a regular expression; write * or + in place of a count"
                raise self.error(problem, start, self.at)
        return value
