"""Telling that two dialogues have the same words, and which of their EDUs correspond.

A *transcript* is a stretch of talk under an id. Each layer has its own `Dialogue` values over the
transcripts, which it may cut into other EDUs, and even into other dialogues.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from hashlib import blake2s
from itertools import accumulate, groupby

from rapidfuzz.distance import Indel, LCSseq

from discviz.base.words import letters
from discviz.discourse.dialogue import Cdu, Dialogue, Edu, Relation, Span

_TELLING_LETTERS = 40
"""A shorter dialogue, such as a pair of greetings, may be in any corpus."""
_CHANCE_LETTERS = 12
"""A shorter text may lie inside another by chance, as `no` does in `I know`."""
_WORD = re.compile(r"[^\W\u3040-\u9fff]+|\S")
"""Chinese and Japanese have no blanks, so there each character counts as a word."""


@dataclass(frozen=True)
class Transcript:
    """The words of some EDUs, in the forms that outlast a change of tool or of format."""

    texts: tuple[str, ...]

    @classmethod
    def of(cls, *dialogues: Dialogue) -> "Transcript":
        return cls(tuple(edu.text for dialogue in dialogues for edu in dialogue.edus))

    @cached_property
    def letters(self) -> tuple[str, ...]:
        """Each EDU without case, spacing or punctuation."""
        return tuple(map(letters, self.texts))

    @property
    def digest(self) -> str:
        """Equal however the words are cut into EDUs; empty for too few to tell a corpus by."""
        text = "".join(self.letters)
        if len(text) < _TELLING_LETTERS:
            return ""
        return blake2s(text.encode(errors="replace"), digest_size=8).hexdigest()

    def same_cuts(self, other: "Transcript") -> bool:
        """Whether EDUs correspond one to one: words may differ, but none has crossed a boundary."""
        if len(self.texts) != len(other.texts):
            return False
        if self == other:
            return True
        pairs = zip(self.letters, other.letters, strict=True)
        for same, group in groupby(pairs, lambda pair: pair[0] == pair[1]):
            if not same and len(run := list(group)) > 1:
                ones, twos = map("".join, zip(*run, strict=True))
                if ones == twos or any(Indel.normalized_similarity(*p) < 0.5 for p in run):
                    return False
        return True

    def shared(self, other: "Transcript") -> Counter[tuple[int, int]]:
        """How many characters each EDU has in common with each of the other transcript."""
        ours, theirs = (list(accumulate(map(len, each.squeezed))) for each in (self, other))
        return Counter(
            (bisect_right(ours, here + step), bisect_right(theirs, there + step))
            for here, there, size in self._blocks(other)
            for step in range(size)
        )

    def places_in(self, other: "Transcript") -> dict[int, int]:
        """For each EDU that shares characters with the other transcript, its place there.

        That is the first EDU there that lies mostly inside it, or else the one it overlaps most.
        """
        shared = self.shared(other)

        def fit(pair: tuple[int, int]) -> tuple[bool, int]:
            inside = 2 * shared[pair] > len(other.squeezed[pair[1]])
            return inside, -pair[1] if inside else shared[pair]

        return dict(sorted(shared, key=fit))

    def spans_in(self, other: "Transcript") -> dict[int, Span]:
        """For each EDU that shares characters with the other transcript, the stretch of them.

        It counts the characters of `other.squeezed`, all EDUs in a row.
        """
        ends, spans = list(accumulate(map(len, self.squeezed))), dict[int, Span]()
        for here, there, size in self._blocks(other):
            at = here
            while at < here + size:
                edu = bisect_right(ends, at)
                start = spans[edu][0] if edu in spans else there + at - here
                at = min(ends[edu], here + size)
                spans[edu] = start, there + at - here
        return spans

    @cached_property
    def squeezed(self) -> list[str]:
        """Each EDU without case or spacing. Punctuation stays: many an EDU is only a smiley."""
        return ["".join(text.casefold().split()) for text in self.texts]

    def _blocks(self, other: "Transcript") -> Iterator[tuple[int, int, int]]:
        """Stretches that the squeezed texts share: where each starts in both, and its length."""
        ours, theirs = "".join(self.squeezed), "".join(other.squeezed)
        telling = ours == theirs or min(len(ours), len(theirs)) >= _CHANCE_LETTERS
        if telling and ours in theirs:
            yield 0, theirs.index(ours), len(ours)
        elif telling and theirs in ours:
            yield ours.index(theirs), 0, len(theirs)
        else:
            # Comparing words is far quicker than comparing characters.
            one, two = (_WORD.findall(" ".join(each.texts).casefold()) for each in (self, other))
            starts = [list(accumulate(map(len, words), initial=0)) for words in (one, two)]
            for a, b, size in LCSseq.editops(one, two).as_matching_blocks():
                yield starts[0][a], starts[1][b], starts[0][a + size] - starts[0][a]


def digests(dialogues: Iterable[Dialogue]) -> Iterator[str]:
    """Of the dialogues that are long enough to have one."""
    return filter(None, (Transcript.of(dialogue).digest for dialogue in dialogues))


def overlap(one: Dialogue, two: Dialogue) -> bool:
    """Whether they have the very same EDU, or one has most of the other's letters in order."""
    ours, theirs = ({(edu.id, edu.text) for edu in each.edus} for each in (one, two))
    if ours & theirs:
        return True
    first, second = (_runs("".join(Transcript.of(each).letters)) for each in (one, two))
    return 2 * len(first & second) > min(len(first), len(second))


@lru_cache(maxsize=1024)
def _runs(text: str) -> frozenset[str]:
    """Every six letters in a row."""
    return frozenset(text[at : at + 6] for at in range(max(1, len(text) - 5)))


def aligned(parts: Sequence[Dialogue], onto: Dialogue) -> Dialogue | None:
    """The annotation of `parts`, over EDUs that stand one for one for those of `onto`.

    Where the cuts differ, each end of a relation moves to the EDU that has its characters, and a
    relation inside one EDU or with an end outside `onto` is left out. None if no text is shared.
    """
    if not parts:
        return None
    ours, theirs = Transcript.of(*parts), Transcript.of(onto)
    if len(parts) == 1 and ours.same_cuts(theirs):
        return parts[0]
    places = ours.places_in(theirs)
    if not places:
        return None
    edus: list[Edu] = [edu for part in parts for edu in part.edus]
    names = {edus[here].id: onto.edus[there].id for here, there in places.items()}
    # The layers' ids are independent, so a CDU's could be that of an EDU of `onto`.
    names |= {cdu.id: f"({cdu.id})" for part in parts for cdu in part.cdus}
    cdus: list[Cdu] = []
    for cdu in (cdu for part in parts for cdu in part.cdus):
        if members := tuple(dict.fromkeys(names[id_] for id_ in cdu.members if id_ in names)):
            cdus.append(replace(cdu, id=names[cdu.id], members=members))
    relations: list[Relation] = [
        replace(one, source=names[one.source], target=names[one.target])
        for part in parts
        for one in part.relations
        if one.source in names and one.target in names and names[one.source] != names[one.target]
    ]
    return replace(onto, cdus=tuple(cdus), relations=tuple(relations), pins=(), scores=None)
