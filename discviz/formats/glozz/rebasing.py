"""Moving a layer's offsets onto the text that other layers use, which must not change."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence

from discviz.base.errors import logged
from discviz.discourse.dialogue import Dialogue, Edu, Span
from discviz.formats.glozz import markup
from discviz.formats.glozz.annotation_file import AnnotationFile
from discviz.formats.glozz.markup import WORDS
from discviz.formats.glozz.offset_map import OffsetMap
from discviz.formats.glozz.text import decode_text

_HEAD = re.compile(r"(?<!\S)([\d.]+) : .{1,80}? : ")
_SIMILAR = 0.8


def are_similar(text: bytes, other: bytes) -> bool:
    """Whether two texts are the same chat, but for blanks and corrections."""
    from rapidfuzz.distance import Indel

    with logged(UnicodeError):
        return Indel.normalized_similarity(decode_text(text), decode_text(other)) >= _SIMILAR
    return False


def rebased(shared: bytes, text: bytes, content: bytes) -> bytes | None:
    """The `.aa` with offsets in the shared text. None if it would not read the same there.

    Where the shared text has other words, an EDU keeps its own in a feature.
    """
    with logged(UnicodeError):
        old, new = decode_text(text), decode_text(shared)
        file = AnnotationFile(content, text)
        before = file.document().dialogues()
        edus = [edu for dialogue in before for edu in dialogue.edus]
        offset_map = OffsetMap(old, new, _anchors(old, new, edus))
        file.move(offset_map, shared, _new_spans(file, offset_map, edus))
        for edu in edus:
            unit, features = file.old[edu.id], edu.features
            if new[slice(*unit.offsets)].strip() != edu.text:
                features += ((WORDS, edu.text),)
            if list(features) != unit.features:
                markup.set_features(unit.element, features)
        if _speakers(before) == _speakers(file.document().dialogues()):
            return file.serialised(markup.read_record(file.root))
    return None


def _speakers(dialogues: Iterable[Dialogue]) -> list[list[tuple[str, str]]]:
    return [[(edu.id, edu.speaker) for edu in dialogue.edus] for dialogue in dialogues]


def _new_spans(file: AnnotationFile, offset_map: OffsetMap, edus: Sequence[Edu]) -> dict[str, Span]:
    """Every unit's new span. A turn or a dialogue starts after the EDU that it followed."""
    units = (one for one in file.old.values() if len(one.offsets) == 2)
    places = {one.id: offset_map(*one.offsets) for one in units}
    starts = [edu.spans[0][0] for edu in edus]
    for id_ in places.keys() - {edu.id for edu in edus}:
        (start, end), old = places[id_], file.old[id_].offsets[0]
        if (count := bisect_left(starts, old)) and edus[count - 1].spans[0][1] <= old:
            first, last = places[edus[count - 1].id]
            start = max(start, first + 1, last)
        places[id_] = start, max(start, end)
    return places


def _anchors(old: str, new: str, edus: Iterable[Edu]) -> Iterator[tuple[int, int]]:
    """Corresponding offsets: the starts of turns with one number, and of EDUs with one text."""
    here, there = (
        {head[1]: head for head in reversed([*_HEAD.finditer(text)])} for text in (old, new)
    )
    heads = sorted((here[key].start(), *there[key].span()) for key in here.keys() & there.keys())
    heads.append((len(old) + 1, len(new), len(new)))
    passed = cursor = 0
    for edu in edus:
        while heads[passed][0] <= edu.spans[0][0]:
            yield heads[passed][:2]
            passed, cursor = passed + 1, heads[passed][2]
        if (found := new.find(edu.text, cursor, heads[passed][1])) >= 0:
            cursor = found + len(edu.text)
            yield from zip(edu.spans[0], (found, cursor), strict=True)
