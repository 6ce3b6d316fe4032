"""The lines of a project's text, and the pieces of them that EDUs are made of.

Every character of a line has a *key*, which it keeps through all corrections and which sorts in
reading order. A character that was read from a file has its offset as its key. A typed one gets
the key of a neighbour, made longer. A *piece* is all that lies between two keys. So a correction
moves nobody's EDUs, and a piece names the same words in every layer and in every version of the
line, however old.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

Key = tuple[int, ...]
START: Key = ()
END: Key = (1 << 60,)


class Voice(NamedTuple):
    """Who says some words, and what the source records about them, such as turn and time."""

    speaker: str
    context: tuple[tuple[str, str], ...] = ()
    event: bool = False


class Line(NamedTuple):
    """One version of a message or turn. Its id is the same in all versions."""

    id: int
    transcript: str
    """The id of the dialogue that it first came in with, whatever has been cut or joined since."""
    words: str
    voices: tuple[tuple[Key, Voice], ...]
    """Each voice holds from its key on. There are several if a part has another speaker."""
    own_keys: tuple[Key, ...] = ()
    """The characters' keys; empty until a correction, since the keys are then the offsets."""
    corrections: int = 0
    """How often the words have been corrected."""

    @property
    def keys(self) -> Sequence[Key]:
        return self.own_keys or [(offset,) for offset in range(len(self.words))]

    @property
    def deleted(self) -> bool:
        """A line that was blank in its source is not deleted, and keeps its EDU."""
        return self.corrections > 0 and not self.words.strip()

    @property
    def speakers(self) -> tuple[str, ...]:
        return tuple(voice.speaker for _, voice in self.voices)

    @property
    def said(self) -> tuple[str, tuple[str, ...]]:
        """The words and speakers, for comparing versions as a reader would."""
        return self.words, self.speakers

    def offset(self, boundary: Key) -> int:
        """How many of its characters lie before the boundary."""
        if not boundary:
            return 0
        if self.own_keys:
            return bisect_left(self.own_keys, boundary, key=reading_order)
        return min(boundary[0] + (boundary > (boundary[0], 0)), len(self.words))

    def boundary(self, offset: int) -> Key:
        """The boundary before a character. What is typed later stays on its neighbour's side."""
        if offset <= 0 or offset >= len(self.words):
            return START if offset <= 0 else END
        if not self.own_keys:
            return (offset,)
        left, right = self.own_keys[offset - 1 : offset + 1]
        # The left one may have been typed onto the right one, whose key then comes before it.
        return right if right > reading_order(left) else (*left[:-1], left[-1] + 1)

    def voice_at(self, key: Key) -> Voice:
        return self.voices[bisect_right(self.voices, key, key=lambda pair: pair[0]) - 1][1]

    def with_characters(self, characters: Mapping[Key, str], corrections: int) -> "Line":
        keys = tuple(sorted(characters, key=reading_order))
        words = "".join(characters[key] for key in keys)
        return self._replace(words=words, own_keys=keys, corrections=corrections)

    def with_voices(self, voices: Mapping[Key, Voice]) -> "Line":
        kept: list[tuple[Key, Voice]] = []
        for key in sorted(voices):
            if key != END and not (kept and kept[-1][1] == voices[key]):
                kept.append((key, voices[key]))
        return self._replace(voices=tuple(kept))


def reading_order(key: Key) -> Key:
    """A sort key for keys. Text typed before a character adds a negative number to its key."""
    return (*key, 0)


class Piece(NamedTuple):
    """The words of a line between two boundaries, without the blanks at either end."""

    line: Line
    start: Key = START
    end: Key = END
    before: str = ""
    """Text of the EDU before this piece that is in no line; usually nothing or one blank."""
    after: str = ""

    @property
    def offsets(self) -> range:
        """The offsets of its words in the line."""
        first, last = self.line.offset(self.start), self.line.offset(self.end)
        words = self.line.words[first:last].rstrip()
        return range(first + len(words) - len(words.lstrip()), first + len(words))

    @property
    def words(self) -> str:
        line = self.line
        if not self.start and self.end == END:
            return line.words.strip()
        return line.words[line.offset(self.start) : line.offset(self.end)].strip()

    @property
    def voice(self) -> Voice:
        line = self.line
        if len(line.voices) == 1 or not (offsets := self.offsets):
            return line.voices[0][1]
        return line.voice_at(reading_order(line.keys[offsets[0]]))

    @property
    def vanished(self) -> bool:
        """Whether corrections have left it no words."""
        return self.line.corrections > 0 and not self.words


Pieces = tuple[Piece, ...]


def text_of(pieces: Iterable[Piece]) -> str:
    return "".join([piece.before + piece.words + piece.after for piece in pieces])


def sliced(pieces: Iterable[Piece], start: int, end: int) -> Pieces:
    """The pieces that hold `text_of(pieces)[start:end]`. `fitted_to` gives them their blanks."""
    found, position = [], 0
    for piece in pieces:
        offsets, line = piece.offsets, piece.line
        position += len(piece.before)
        first, last = max(start - position, 0), min(end - position, len(offsets))
        if first < last:
            low = line.boundary(offsets[first]) if first else piece.start
            high = line.boundary(offsets[last]) if last < len(offsets) else piece.end
            found.append(Piece(line, low, high))
        position += len(offsets) + len(piece.after)
    return tuple(piece for piece in found if piece.words)


def fitted_to(pieces: Sequence[Piece], text: str) -> Pieces:
    """The pieces with `before` and `after` set so that they spell the text. Neighbours join."""
    found: list[Piece] = []
    position = 0
    for piece in pieces:
        start = text.index(piece.words, position)
        before, position = text[position:start], start + len(piece.words)
        last = found[-1] if found else None
        if last and last.line == piece.line and _between(last, piece) == before:
            found[-1] = last._replace(end=piece.end)
        else:
            found.append(Piece(piece.line, piece.start, piece.end, before))
    if found and position < len(text):
        found[-1] = found[-1]._replace(after=text[position:])
    return tuple(found)


def _between(left: Piece, right: Piece) -> str | None:
    start, end = left.offsets.stop, right.offsets.start
    return left.line.words[start:end] if start <= end else None


def visible_length(text: str) -> int:
    """The number of characters that are not blanks. Layers' cuts may differ in blanks."""
    return len("".join(text.split()))


def text_index(text: str, visible: int) -> int:
    """The offset of the character that has this many visible ones before it."""
    offsets = [offset for offset, character in enumerate(text) if not character.isspace()]
    return offsets[visible] if visible < len(offsets) else len(text)
