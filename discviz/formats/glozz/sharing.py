"""Putting a layer on the text that other layers already rest on, so that this need not change."""

import re
from collections import Counter

from discviz.base.errors import logged
from discviz.formats.glozz import markup
from discviz.formats.glozz.document import Document
from discviz.formats.glozz.markup import WORDS
from discviz.formats.glozz.sheet import Sheet
from discviz.formats.glozz.shift import Shift

_NUMBER = re.compile(r"(?<!\S)[\d.]+ : ")
_LEAST_LIKENESS = 0.8


def is_version(text: bytes, other: bytes) -> bool:
    """Whether two texts are one talk, but for blanks and corrections."""
    from rapidfuzz.distance import Indel

    return Indel.normalized_similarity(text, other) >= _LEAST_LIKENESS


def moved_onto(shared: bytes, text: bytes, content: bytes) -> bytes | None:
    """The `.aa` with offsets in the shared text. None if it would not read the same there.

    Where the shared text has other words, an EDU keeps its own in a feature.
    """
    with logged(UnicodeError):
        old, new = text.decode(), shared.decode()
        sheet, here, there = Sheet(content, text), _turn_numbers(old), _turn_numbers(new)
        before = Document(sheet.root, old).dialogues("", "", {})
        shift = Shift(old, new, ((here[key], there[key]) for key in here if key in there))
        units = [one for one in sheet.old.values() if len(one.offsets) == 2]
        sheet.move(shift, {one.id: shift(*one.offsets) for one in units})
        for edu in (edu for dialogue in before for edu in dialogue.edus):
            unit, features = sheet.old[edu.id], edu.features
            if new[slice(*unit.offsets)].strip() != edu.text:
                features += ((WORDS, edu.text),)
            if list(features) != unit.features:
                markup.set_features(unit.element, features)
        after = Document(sheet.root, new).dialogues("", "", {})
        said = [[[(e.id, e.speaker) for e in d.edus] for d in each] for each in (before, after)]
        return sheet.finished(markup.read_record(sheet.root)) if said[0] == said[1] else None
    return None


def _turn_numbers(text: str) -> dict[str, int]:
    """Where each turn starts, of those whose number occurs once."""
    found = list(_NUMBER.finditer(text))
    uses = Counter(number[0] for number in found)
    return {number[0]: number.start() for number in found if uses[number[0]] == 1}
