"""Comparing the words of some EDUs with those of others, character by character."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2s
from itertools import accumulate, groupby

from rapidfuzz.distance import Indel, LCSseq

from discviz.base.words import letters
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.line_versions import WORD

_LEAST_DIGEST_LETTERS = 40
"""A shorter dialogue, such as a pair of greetings, may be in any corpus."""
_LEAST_CONTAINED_LETTERS = 12
"""A shorter text may lie inside another by chance, as `no` does in `I know`."""


@dataclass(frozen=True)
class Passage:
    """The texts of some EDUs, with normalised forms that are the same in any tool or format."""

    texts: tuple[str, ...]

    @classmethod
    def of(cls, dialogue: Dialogue) -> "Passage":
        return cls(tuple(edu.text for edu in dialogue.edus))

    @cached_property
    def letters(self) -> tuple[str, ...]:
        """Each EDU without case, spacing or punctuation."""
        return tuple(map(letters, self.texts))

    @property
    def digest(self) -> str:
        """A hash that ignores EDU boundaries; empty if the text is too short to be distinctive."""
        text = "".join(self.letters)
        if len(text) < _LEAST_DIGEST_LETTERS:
            return ""
        return blake2s(text.encode(errors="replace"), digest_size=8).hexdigest()

    def same_cuts(self, other: "Passage") -> bool:
        """Whether EDUs correspond one to one: words may differ, but none has crossed a boundary."""
        if len(self.texts) != len(other.texts):
            return False
        if self == other:
            return True
        pairs = zip(self.letters, other.letters, strict=True)
        for same, group in groupby(pairs, lambda pair: pair[0] == pair[1]):
            if not same and len(run := list(group)) > 1:
                ones, twos = map("".join, zip(*run, strict=True))
                if ones == twos or any(Indel.normalized_similarity(a, b) < 0.5 for a, b in run):
                    return False
        return True

    def shared(self, other: "Passage") -> Counter[tuple[int, int]]:
        """How many characters each EDU has in common with each of the other passage."""
        ours, theirs = (list(accumulate(map(len, each.squeezed))) for each in (self, other))
        return Counter(
            (bisect_right(ours, here + step), bisect_right(theirs, there + step))
            for here, there, size in self._blocks(other)
            for step in range(size)
        )

    @cached_property
    def squeezed(self) -> list[str]:
        """Each EDU without case or spacing. Punctuation stays: many an EDU is only a smiley."""
        return ["".join(text.casefold().split()) for text in self.texts]

    def _blocks(self, other: "Passage") -> Iterator[tuple[int, int, int]]:
        """Stretches that the squeezed texts share: where each starts in both, and its length."""
        ours, theirs = "".join(self.squeezed), "".join(other.squeezed)
        reliable = ours == theirs or min(len(ours), len(theirs)) >= _LEAST_CONTAINED_LETTERS
        if reliable and ours in theirs:
            yield 0, theirs.index(ours), len(ours)
        elif reliable and theirs in ours:
            yield ours.index(theirs), 0, len(theirs)
        else:
            # Comparing words is far quicker than comparing characters.
            one, two = (WORD.findall(" ".join(each.texts).casefold()) for each in (self, other))
            starts = [list(accumulate(map(len, words), initial=0)) for words in (one, two)]
            for a, b, size in LCSseq.editops(one, two).as_matching_blocks():
                yield starts[0][a], starts[1][b], starts[0][a + size] - starts[0][a]


def digests(dialogues: Iterable[Dialogue]) -> Iterator[str]:
    """The digest of each dialogue that is long enough to have one."""
    return filter(None, (Passage.of(dialogue).digest for dialogue in dialogues))
