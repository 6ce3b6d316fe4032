"""Recognising a text by a few hashes, so that work is found without reading every project."""

from collections.abc import Iterable
from heapq import nsmallest
from zlib import crc32

from discviz.discourse.dialogue import Dialogue

Hashes = dict[int, int]
"""The length of each distinct EDU, by its hash. Long EDUs count for more than greetings."""
Fingerprint = list[tuple[int, int]]
"""The lowest of a text's hashes, with their lengths. A text that grows or shrinks keeps most."""

_SIZE = 128
_FEWEST_SHARED_CHARACTERS = 40


def hashes(dialogues: Iterable[Dialogue]) -> Hashes:
    texts = {edu.text.strip() for dialogue in dialogues for edu in dialogue.edus}
    return {crc32(text.encode(errors="replace")): len(text) for text in texts}


def fingerprint_of(text: Hashes) -> Fingerprint:
    return [(key, text[key]) for key in nsmallest(_SIZE, text)]


def contains(text: Hashes, fingerprint: Fingerprint) -> bool:
    """Whether the text has most of the fingerprinted one."""
    return 2 * _shared_length(text, fingerprint) > sum(length for _, length in fingerprint)


def resembles(text: Hashes, fingerprint: Fingerprint) -> bool:
    """Whether the text has most of the fingerprinted one, or the other way round."""
    if contains(text, fingerprint):
        return True
    shared = _shared_length(text, fingerprint)
    if shared < _FEWEST_SHARED_CHARACTERS:
        return False
    highest = fingerprint[-1][0]
    return 2 * shared > sum(length for key, length in text.items() if key <= highest)


def _shared_length(text: Hashes, fingerprint: Fingerprint) -> int:
    return sum(length for key, length in fingerprint if key in text)
