"""New versions of single lines: retyping, erasing, changing the speaker, and merging."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple, TypeVar
from zlib import crc32

from rapidfuzz.distance import LCSseq, Postfix, Prefix

from discviz.discourse.lines import Key, Line, Piece, Pieces, Voice, fitted_to, reading_order

T = TypeVar("T")
Versions = dict[int, Line]
"""New versions of some lines, by id."""

_Owners = Sequence[tuple[int, Key] | None]
"""For each character of an EDU, its line's id and its key. One between pieces has None."""

_LETTER = r"[^\W\u3040-\u9fff]"
WORD = re.compile(rf"{_LETTER}+|\S")
"""Chinese and Japanese have no blanks, so there each character counts as a word."""
_MOST_CORRECTIONS = 1 << 24


class Replacement(NamedTuple):
    """`text` takes the place of the characters from `start` to `end`."""

    start: int
    end: int
    text: str


def _replacements(old: str, new: str) -> Iterator[Replacement]:
    """The smallest replacements that turn one text into the other, word by word."""
    ours, theirs = list(WORD.finditer(old)), list(WORD.finditer(new))
    edits = LCSseq.editops([word[0] for word in ours], [word[0] for word in theirs])
    start = (0, 0)
    for a, b, size in edits.as_matching_blocks():
        end = (ours[a].start(), theirs[b].start()) if size else (len(old), len(new))
        yield from _word_for_word(old, new, start, end)
        for step in range(size):
            # The blanks between words that have stayed may differ too.
            one, two = ours[a + step], theirs[b + step]
            if step:
                yield from _word_for_word(old, new, start, (one.start(), two.start()))
            start = one.end(), two.end()


def _word_for_word(
    old: str, new: str, start: tuple[int, int], end: tuple[int, int]
) -> Iterator[Replacement]:
    """Replace each old word by one new word, so that an EDU boundary between words survives."""
    inner_blank = re.compile(r"(?<=\S)\s+(?=\S)")
    blanks = zip(
        inner_blank.finditer(old[start[0] : end[0]]),
        inner_blank.finditer(new[start[1] : end[1]]),
        strict=False,
    )
    stops = [
        (start[0] + a, start[1] + b)
        for one, two in blanks
        for a, b in zip(one.span(), two.span(), strict=True)
    ]
    for stop in (*stops, end):
        was, now = old[start[0] : stop[0]], new[start[1] : stop[1]]
        if was != now:
            head = Prefix.similarity(was, now)
            tail = Postfix.similarity(was[head:], now[head:])
            if len(was.split()) > 1 and "".join(was.split()) != "".join(now.split()):
                # Letters kept from two old words could lie in two EDUs of another layer.
                head = min(head, len(was) - len(was.lstrip()))
                tail = min(tail, len(was) - len(was.rstrip()))
            yield Replacement(start[0] + head, stop[0] - tail, now[head : len(now) - tail])
        start = stop


def on_line_versions(pieces: Iterable[Piece], versions: Mapping[int, Line]) -> Pieces:
    """The pieces on these versions of their lines."""
    return tuple(piece._replace(line=versions.get(piece.line.id, piece.line)) for piece in pieces)


def retyped(pieces: Pieces, text: str) -> tuple[Pieces, Versions]:
    """Pieces that spell the text, and the versions of their lines that this needs."""
    lines = {piece.line.id: piece.line for piece in pieces}
    characters = {id_: dict(zip(it.keys, it.words, strict=True)) for id_, it in lines.items()}
    old, owners = "", list[tuple[int, Key] | None]()
    for piece in pieces:
        keys = piece.line.keys
        old += piece.before + piece.words + piece.after
        owners += [None] * len(piece.before)
        owners += [(piece.line.id, keys[offset]) for offset in piece.offsets]
        owners += [None] * len(piece.after)
    changed = set()
    margin = len(old) - len(old.lstrip())
    for start, end, typed in _replacements(old.strip(), text.strip()):
        start, end = start + margin, end + margin
        for id_, key in filter(None, owners[start:end]):
            characters[id_].pop(key, None)
            changed.add(id_)
        if typed:
            id_, key, side = _attachment(old, owners, start, end) or (pieces[0].line.id, (0,), 1)
            rank = _rank(lines[id_], typed, start)
            keys = [(*key, side * rank, offset) for offset in range(len(typed))]
            if word := _first_word_keys(old, owners, start, end):
                # The new keys enclose the old word's, so no later cut can split the old word.
                keys = [(*word[0], -rank, 0), *((*word[-1], rank, n) for n in range(1, len(typed)))]
            characters[id_] |= dict(zip(keys, typed, strict=True))
            changed.add(id_)
    versions = {
        id_: lines[id_].with_characters(characters[id_], lines[id_].corrections + 1)
        for id_ in changed
    }
    return fitted_to(
        [it for it in on_line_versions(pieces, versions) if not it.vanished], text
    ), versions


def _attachment(old: str, owners: _Owners, start: int, end: int) -> tuple[int, Key, int] | None:
    """The character that typed words join, and whether they go after it (1) or before it (-1).

    A blank is the last choice, since in another layer a blank may be in no EDU.
    """
    near = [(at, 1) for at in (*range(start, end), start - 1)] + [(end, -1)]
    near = [(at, side) for at, side in near if 0 <= at < len(old)]
    near.sort(key=lambda pair: old[pair[0]].isspace())
    far = [(at, 1) for at in reversed(range(start))] + [(at, -1) for at in range(end, len(old))]
    return next(((*owner, side) for at, side in near + far if (owner := owners[at])), None)


def _first_word_keys(old: str, owners: _Owners, start: int, end: int) -> list[Key]:
    """The keys of the first word from `start` to `end`, as far as it lies in one line."""
    visible = (None if old[at].isspace() else owners[at] for at in range(start, end))
    runs = (list(run) for id_, run in groupby(visible, lambda it: it and it[0]) if id_)
    return [owner[1] for owner in next(runs, ()) if owner]


def _rank(line: Line, typed: str, place: int) -> int:
    """The number that extends a neighbour's key for typed text.

    It falls with each correction, so that the latest words stand next to their neighbour. Two
    people who make the same correction get the same keys, and other corrections get other keys.
    """
    mark = crc32(typed.encode(errors="replace"), place) & 0xFFFF
    return (_MOST_CORRECTIONS - line.corrections) << 16 | mark


def erased(pieces: Iterable[Piece]) -> Versions:
    """The lines without the words of these pieces."""
    versions: Versions = {}
    for piece in pieces:
        line = versions.get(piece.line.id, piece.line)
        offsets = piece._replace(line=line).offsets
        start, end = offsets.start, offsets.stop
        if start == 0 or line.words[start - 1].isspace():
            end = len(line.words) - len(line.words[end:].lstrip())
        if end == len(line.words):
            start = len(line.words[:start].rstrip())
        kept = list(zip(line.keys, line.words, strict=True))
        del kept[start:end]
        versions[line.id] = line.with_characters(dict(kept), line.corrections + 1)
    return versions


def with_changed_voice(pieces: Iterable[Piece], change: Callable[[Voice], Voice]) -> Versions:
    """The lines that change when `change` is applied to the voice of these pieces."""
    versions: Versions = {}
    for piece in pieces:
        line = versions.get(piece.line.id, piece.line)
        keys = {piece.start, piece.end, *(key for key, _ in line.voices)}
        voices = {key: line.voice_at(key) for key in keys}
        voices |= {key: change(voices[key]) for key in keys if piece.start <= key < piece.end}
        if (new := line.with_voices(voices)) != line:
            versions[line.id] = new
    return versions


def restored(line: Line, earlier: Line, start: Key, end: Key) -> Line:
    """The line with a stretch of it as in an earlier version."""

    def within(key: Key) -> bool:
        return start <= key < end

    characters = {
        key: character
        for version, wanted in ((line, False), (earlier, True))
        for key, character in zip(version.keys, version.words, strict=True)
        if within(reading_order(key)) == wanted
    }
    keys = {start, end, *(key for version in (line, earlier) for key, _ in version.voices)}
    new = line.with_voices({key: (earlier if within(key) else line).voice_at(key) for key in keys})
    new = new.with_characters(characters, max(line.corrections, earlier.corrections))
    return earlier if (new.words, new.voices) == (earlier.words, earlier.voices) else new


def three_way(base: T, ours: T, theirs: T) -> T:
    """The value that differs from the base. If both do, ours."""
    return theirs if ours == base else ours


def both_changed(base: T, ours: T, theirs: T) -> bool:
    """Whether both have changed the value, in different ways."""
    return ours != base and theirs not in (base, ours)


def merged_line(base: Line, ours: Line, theirs: Line) -> tuple[Line, bool]:
    """A line with both sides' changes, and whether both changed the same word or speaker.

    Where both did, ours stays.
    """
    if theirs in (base, ours):
        return ours, False
    if ours == base:
        return theirs, False
    lines = base, ours, theirs
    sides = [dict(zip(line.keys, line.words, strict=True)) for line in lines]

    def is_separator(key: Key) -> bool:
        return all(key in side for side in sides) and not re.match(_LETTER, sides[0][key])

    characters, clashed = dict[Key, str](), False
    for _, group in groupby(sorted(set().union(*sides), key=reading_order), is_separator):
        keys = list(group)
        was, mine, other = ("".join(side.get(key, "") for key in keys) for side in sides)
        clashed |= both_changed(was, mine, other)
        winner = sides[2] if mine == was != other else sides[1]
        characters |= {key: winner[key] for key in keys if key in winner}
    voices = {}
    for key in {key for line in lines for key, _ in line.voices}:
        trio = [line.voice_at(key) for line in lines]
        clashed |= both_changed(*(voice.speaker for voice in trio))
        voices[key] = Voice(*map(three_way, *trio))
    line = ours.with_voices(voices)
    if ours.deleted:
        return line, clashed
    if characters != sides[1]:
        line = line.with_characters(characters, max(ours.corrections, theirs.corrections))
    return line, clashed
