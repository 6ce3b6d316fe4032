"""Knowing a text again from a few hashes, so that work is found without reading every project."""

from collections.abc import Iterable
from heapq import nsmallest
from zlib import crc32

from discviz.discourse.dialogue import Dialogue

Hashes = dict[int, int]
"""The length of each distinct EDU, by its hash. Long EDUs count for more than greetings."""
Sample = list[tuple[int, int]]
"""The lowest of a text's hashes. A text that has grown or shrunk has the same ones."""

_SIZE = 128
_TELLING_CHARACTERS = 40


def hashes(dialogues: Iterable[Dialogue]) -> Hashes:
    texts = {edu.text.strip() for dialogue in dialogues for edu in dialogue.edus}
    return {crc32(text.encode(errors="replace")): len(text) for text in texts}


def sample_of(text: Hashes) -> Sample:
    return [(key, text[key]) for key in nsmallest(_SIZE, text)]


def holds(text: Hashes, sample: Sample) -> bool:
    """Whether the text has most of the sampled one."""
    return 2 * _shared(text, sample) > sum(length for _, length in sample)


def overlaps(text: Hashes, sample: Sample) -> bool:
    """Whether either has most of the other."""
    if holds(text, sample):
        return True
    shared = _shared(text, sample)
    if shared < _TELLING_CHARACTERS:
        return False
    highest = sample[-1][0]
    return 2 * shared > sum(length for key, length in text.items() if key <= highest)


def _shared(text: Hashes, sample: Sample) -> int:
    return sum(length for key, length in sample if key in text)
