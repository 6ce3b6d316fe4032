"""Which EDUs of one version of a text are which of another, through typos, cuts and moves."""

from collections.abc import Iterable, Iterator, Sequence

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Editops, LCSseq

from discviz.discourse.aligner.pairs import OldAndNew, one_to_one
from discviz.discourse.aligner.passages import Passage
from discviz.discourse.dialogue import Edu

# The similarity, out of 100, that two EDUs need: if they stand between the same paired EDUs, if
# they also have as many words, and if they may stand anywhere.
_IN_PLACE, _CORRECTED, _MOVED = 50, 70, 85
_STOCK_PHRASE = 12
"""A text of up to this many characters may be said by anyone, anywhere."""


def correspondence(old: Sequence[Edu], new: Sequence[Edu], same_ids: bool) -> list[OldAndNew]:
    """The positions of the EDUs that correspond. An EDU that was cut or joined is in several.

    `same_ids` says that an id names the same EDU in both, as in the layers of an old project.
    """
    keys = [[(same_ids and e.id, e.speaker, e.text) for e in side] for side in (old, new)]
    if keys[0] == keys[1]:
        return [(place, place) for place in range(len(old))]
    matcher = _Matcher(old, new)
    whole = range(len(old)), range(len(new))
    if same_ids:
        places = {edu.id: place for place, edu in enumerate(new)}
        matcher.add((place, places[e.id]) for place, e in enumerate(old) if e.id in places)
    elif matcher.same_characters(*whole):
        return matcher.pairs
    edits = LCSseq.editops(*keys)
    for a, b, size in edits.as_matching_blocks():
        matcher.add((a + step, b + step) for step in range(size))
    unequal = [gap for gap in _gaps(edits) if all(gap) and not matcher.same_characters(*gap)]
    if same_ids:
        for gap in unequal:
            matcher.by_words(*gap)
        return sorted(set(matcher.pairs))
    matcher.most_similar(*whole, 100)
    for gap in unequal:
        matcher.most_similar(*gap, _CORRECTED, same_length=True)
    matcher.most_similar(*whole, _MOVED, same_length=True)
    for gap in unequal:
        matcher.by_words(*matcher.unpaired(*gap))
        matcher.most_similar(*gap, _IN_PLACE)
        matcher.abbreviation(*gap)
    matcher.most_similar(*whole, _MOVED)
    return sorted(set(matcher.pairs))


def _gaps(edits: Editops) -> Iterator[tuple[range, range]]:
    """The stretches between those that two sequences share. Either may be empty."""
    here = there = 0
    for a, b, size in edits.as_matching_blocks():
        yield range(here, a), range(there, b)
        here, there = a + size, b + size


class _Matcher:
    """The pairs found so far. Each method looks for more among the given places."""

    def __init__(self, old: Sequence[Edu], new: Sequence[Edu]) -> None:
        self._old, self._new = old, new
        self.pairs: list[OldAndNew] = []
        self._paired: tuple[set[int], set[int]] = set(), set()

    def add(self, pairs: Iterable[OldAndNew]) -> None:
        for pair in pairs:
            self.pairs.append(pair)
            self._paired[0].add(pair[0])
            self._paired[1].add(pair[1])

    def unpaired(self, olds: Sequence[int], news: Sequence[int]) -> tuple[list[int], list[int]]:
        return (
            [place for place in olds if place not in self._paired[0]],
            [place for place in news if place not in self._paired[1]],
        )

    def _texts(self, olds: Sequence[int], news: Sequence[int]) -> tuple[Passage, Passage]:
        """An EDU without words gets a placeholder, so that it has a character to share."""
        return (
            Passage(tuple(self._old[place].text.strip() or "\0" for place in olds)),
            Passage(tuple(self._new[place].text.strip() or "\0" for place in news)),
        )

    def same_characters(self, olds: Sequence[int], news: Sequence[int]) -> bool:
        """Pair all these EDUs if both sides have the same characters. Returns whether they do."""
        one, two = self._texts(olds, news)
        if same := "".join(one.squeezed) == "".join(two.squeezed):
            self.add((olds[a], news[b]) for a, b in one.shared(two))
        return same

    def by_words(self, olds: Sequence[int], news: Sequence[int]) -> None:
        """Pair EDUs of which one holds most of the other, and paired ones that share words."""
        if not (olds and news):
            return
        one, two = self._texts(olds, news)
        shared = one.shared(two)
        for (a, b), count in shared.items():
            same_speaker = self._old[olds[a]].speaker == self._new[news[b]].speaker
            shorter = min(len(one.squeezed[a]), len(two.squeezed[b]))
            if count > shorter * (0.5 if same_speaker else 0.8):
                self.add([(olds[a], news[b])])
        self.add(
            (olds[a], news[b])
            for a, b in shared
            if olds[a] in self._paired[0] and news[b] in self._paired[1]
        )

    def most_similar(
        self, olds: Sequence[int], news: Sequence[int], least: int, same_length: bool = False
    ) -> None:
        """Pair one to one. `same_length` excludes EDUs that may have passed words to others."""
        olds, news = self.unpaired(olds, news)
        if not news:
            return
        texts = {place: self._new[place].text.casefold() for place in news}
        found = []
        for a in olds:
            one = self._old[a]
            for text, score, b in process.extract(
                one.text.casefold(), texts, scorer=fuzz.ratio, score_cutoff=least, limit=20
            ):
                # Anyone may say `ok`, so another speaker's line must be long or in its place.
                same_speaker = one.speaker == self._new[b].speaker
                fits = same_speaker or (
                    score >= _CORRECTED and (len(text) > _STOCK_PHRASE or least == _IN_PLACE)
                )
                if fits and (not same_length or len(text.split()) == len(one.text.split())):
                    found.append((-score, not same_speaker, abs(a - b), a, b))
        self.add(one_to_one((a, b) for *_, a, b in sorted(found)))

    def abbreviation(self, olds: Sequence[int], news: Sequence[int]) -> None:
        """Pair a lone short EDU with its lone replacement, such as `np` with `no problem`."""
        olds, news = self.unpaired(olds, news)
        if len(olds) == len(news) == 1:
            one, two = self._old[olds[0]], self._new[news[0]]
            short, long = sorted((one.text.casefold(), two.text.casefold()), key=len)
            most = 3 * LCSseq.similarity(short, long) >= 2 * len(short)
            if one.speaker == two.speaker and len(long) <= _STOCK_PHRASE and most:
                self.add([(olds[0], news[0])])
