"""Finding and replacing a speaker's name: as a speaker, in the words, and in features.

A *mention* is the name, or a word of it, standing alone in some text in any case.
"""

import json
import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar
from unicodedata import normalize

from discviz.discourse.dialogue import (
    ACT,
    ADDRESSEE,
    GAME_STATE,
    NOTE,
    SIGNATURE,
    SURFACE_ACT,
    TURN,
    Cdu,
    Dialogue,
    Edu,
    Features,
    Relation,
    act_of,
    is_placeholder,
)
from discviz.discourse.line_versions import Replacement, retyped
from discviz.discourse.lines import Key, Line, Piece, Voice

_Part = TypeVar("_Part", Cdu, Relation)
Spot = tuple[int, Key]
"""A line's id, and the key of a mention's first character."""
FeatureValue = tuple[int | None, str]
"""A feature's value, with the id of its EDU's line if it is an EDU's."""

# Chinese and Japanese have no blanks, so there a name may start and end at any character.
_LETTER = r"[^\W_\u3040-\u9fff]"
_TOKEN = re.compile(rf"{_LETTER}+|\S")
_INSIDE_WORD = re.compile(rf"(?<={_LETTER}){_LETTER}")
_DATES = r"(?i:(.*[\W_])?(date|time|datetime|timestamp))"
"""In these features, Jan and April are months."""
_NO_NAMES = re.compile("|".join([TURN, ACT, SURFACE_ACT, *SIGNATURE, _DATES]))
_ORDINARY = frozenset(
    {"al", "and", "art", "bill", "can", "de", "do", "don", "for", "he", "mark", "may", "me"}
    | {"not", "one", "pat", "rob", "so", "sue", "the", "van", "von", "will", "you"}
)
"""Names that are also common words. They are mentions only in the name's own case."""


class Renaming(NamedTuple):
    """New names for some speakers, given in one step."""

    names: tuple[tuple[str, str], ...]
    """Each old name or nickname, with the new name."""
    keep: tuple[str, ...] = ()
    """Spellings that the user has said are no mentions."""
    pseudonyms: bool = False
    """Whether speakers who are added later get a pseudonym too."""


class Renamer:
    """Applies a renaming to texts, features, lines and dialogues.

    `speakers` are all of the project's, so that mentions of the others are left alone. So is the
    signature on a note by one of the `annotators`, who may have a speaker's name.
    """

    def __init__(
        self, renaming: Renaming, speakers: Iterable[str], annotators: Iterable[str] = ()
    ) -> None:
        self._signatures = tuple(f"{name}: " for name in annotators)
        self._new, self._keep = dict(renaming.names), frozenset(renaming.keep)
        everyone = {name: name for name in (*speakers, *self._new.values())} | self._new
        self._exact = {name: new for name, new in everyone.items() if _can_be_mentioned(name)}
        owners = defaultdict[str, list[str]](list)
        for name in self._exact:
            for word in _short_forms(normalize("NFC", name)):
                owners[word].append(name)
        for word, names in owners.items():
            new_names = [self._new[name] for name in names if name in self._new]
            stays = any(name not in self._new and name not in self._new.values() for name in names)
            if new_names and not stays:
                self._exact.setdefault(word, "/".join(dict.fromkeys(new_names)))
        # An accent may be part of its letter, or follow it as it does in a Mac's file names.
        for name, new in list(self._exact.items()):
            if name != new:
                self._exact.setdefault(normalize("NFC", name), new)
                self._exact.setdefault(normalize("NFD", name), new)
        # If two names differ only in case, further spellings count as the renamed one.
        renamed_last = sorted(self._exact.items(), key=lambda pair: pair[0] != pair[1])
        self._any_case = {name.lower(): new for name, new in renamed_last}
        self._lengths = defaultdict[str, set[int]](set)
        """The lengths of the names that start with each token."""
        for name in self._exact:
            self._lengths[_TOKEN.findall(name)[0].lower()].add(len(name))

    def mentions(self, text: str, exact: bool = False) -> Iterator[Replacement]:
        """With `exact`, only whole names as spelled; only then are one-letter names found."""
        end = 0
        for token in _TOKEN.finditer(text):
            if (start := token.start()) < end:
                continue
            for length in sorted(self._lengths.get(token[0].lower(), ()), reverse=True):
                found = text[start : start + length]
                new = self._new.get(found) if exact else self._new_name_for(found)
                if new and not _INSIDE_WORD.match(text, start + len(found)):
                    end = start + len(found)
                    if new != found:
                        yield Replacement(start, end, new)
                    break

    def _new_name_for(self, found: str) -> str | None:
        if len(found) < 2 or found in self._keep:
            return None
        if found in self._exact or found.lower() in _ORDINARY:
            return self._exact.get(found)
        new = self._any_case.get(found.lower())
        # A name that is not being renamed stays as it is spelled here.
        return found if new and new.lower() == found.lower() else new

    def text(self, text: str, exact: bool = False) -> str:
        return _replaced(text, self.mentions(text, exact))

    def feature(self, name: str, value: str) -> str:
        if _NO_NAMES.fullmatch(name) or is_placeholder(value):
            return value
        if name == ADDRESSEE:
            listed = [each.strip() for each in value.split(",")]
            new = [self._new.get(each) or self.text(each) for each in listed]
            joined = value if new == listed else ", ".join(dict.fromkeys(new))
            return self._new.get(value) or joined
        if name == NOTE:
            return "; ".join(map(self._note, value.split("; ")))
        return self.text(value, exact=name in GAME_STATE)

    def _note(self, note: str) -> str:
        signature = next(filter(note.startswith, self._signatures), "")
        return signature + self.text(note.removeprefix(signature))

    def fields(self, extra: str) -> str:
        """Rename within an `extra`, which is the JSON of a source's other fields."""

        def renamed(name: str, value: Any) -> Any:
            if isinstance(value, dict):
                # Within a field, such as a message's reactions, speakers may be the keys.
                keys = self._new if name else {}
                return {keys.get(key, key): renamed(key, each) for key, each in value.items()}
            if isinstance(value, list):
                return [renamed(name, each) for each in value]
            is_text = isinstance(value, str) and not name.startswith("discviz:")
            return self.feature(name.capitalize(), value) if is_text else value

        before = json.loads(extra or "{}")
        return extra if (after := renamed("", before)) == before else json.dumps(after)

    def line(self, line: Line, known: Line | None = None, skipped: Container[Spot] = ()) -> Line:
        """The renamed line. Mentions that a `known` version has too, and `skipped` ones, stay."""
        voices = {
            key: voice if known and known.voice_at(key) == voice else self._voice(voice)
            for key, voice in line.voices
        }
        if tuple(voices.items()) != line.voices:
            line = line.with_voices(voices)
        if found := list(self.mentions(line.words)):
            keys, old = line.keys, set(known.keys if known else ())
            found = [it for it in found if not old.issuperset(keys[it.start : it.end])]
            found = [it for it in found if (line.id, keys[it.start]) not in skipped]
        if not found:
            return line
        return retyped((Piece(line),), _replaced(line.words, found).strip())[1][line.id]

    def _voice(self, voice: Voice) -> Voice:
        context = tuple((name, self.feature(name, value)) for name, value in voice.context)
        return Voice(self._new.get(voice.speaker, voice.speaker), context, voice.event)

    def dialogue(self, dialogue: Dialogue, known: Container[FeatureValue] = ()) -> Dialogue:
        """Rename in all but the lines and the `known` values. Unchanged, it is the same object."""

        def features(pairs: Features, line: int | None = None) -> Features:
            return tuple((k, v if (line, v) in known else self.feature(k, v)) for k, v in pairs)

        def fields(extra: str, line: int | None = None) -> str:
            return self.fields(extra) if extra and (line, extra) not in known else extra

        def edu(one: Edu) -> Edu:
            line, act = one.pieces[0].line.id, act_of(one)
            new = features(one.features, line), features(act, line), fields(one.extra, line)
            if new == (one.features, act, one.extra):
                return one
            return replace(one, features=new[0], context=one.voice.context + new[1], extra=new[2])

        def part(one: _Part) -> _Part:
            # Features other than notes have fixed choices, so only a whole name counts there.
            named = tuple(it for it in one.features if it[0] == NOTE or it[1] in self._new)
            values = dict(features(named))
            new = tuple((k, values.get(k, v)) for k, v in one.features), fields(one.extra)
            if new == (one.features, one.extra):
                return one
            return replace(one, features=new[0], extra=new[1])

        edus = tuple(map(edu, dialogue.edus))
        after = replace(
            dialogue,
            # Layers that share their EDUs are much quicker to compare.
            edus=dialogue.edus if edus == dialogue.edus else edus,
            cdus=tuple(map(part, dialogue.cdus)),
            relations=tuple(map(part, dialogue.relations)),
            features=features(dialogue.features),
            extra=fields(dialogue.extra),
            messages=tuple(
                it if (None, it.note) in known else it._replace(note=self.text(it.note))
                for it in dialogue.messages
            ),
        )
        return dialogue if after == dialogue else after


def values_in(dialogue: Dialogue) -> Iterator[FeatureValue]:
    """The values that `Renamer.dialogue` may change."""
    for edu in dialogue.edus:
        values = (*(value for _, value in edu.features + act_of(edu)), edu.extra)
        yield from ((edu.pieces[0].line.id, value) for value in values)
    parts: tuple[Dialogue | Cdu | Relation, ...] = (dialogue, *dialogue.annotation)
    for part in parts:
        yield from ((None, value) for _, value in (*part.features, ("", part.extra)))
    yield from ((None, message.note) for message in dialogue.messages)


def _can_be_mentioned(name: str) -> bool:
    """False for a short number, which would be found in every count and price."""
    return name == name.strip() and (len(name) > 4 or any(map(str.isalpha, name)))


def _short_forms(name: str) -> list[str]:
    """The words that can stand for a name, as `Ada` for `Ada of Kent`, or `tom` for `tom.ek`."""
    words = [word for word in _TOKEN.findall(name) if len(word) > 2 and word.isalpha()]
    capitalised = [word for word in words if not word.islower()]
    return [word for word in capitalised or words if word not in (name, *_ORDINARY)]


def _replaced(text: str, replacements: Iterable[Replacement]) -> str:
    for start, end, new in reversed(list(replacements)):
        text = text[:start] + new + text[end:]
    return text
