"""Which dialogue of one corpus is which of another: by content and id, never by position."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from discviz.discourse.aligner.pairs import by_key, one_to_one
from discviz.discourse.aligner.passages import Passage
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue

_ALIKE = 0.7
"""The share of their words that two copies of a dialogue have in common, at least."""
_MOST_WITH_A_CLUE = 20
"""An id or an EDU that more dialogues share than this says nothing about which is which."""
_LEAST_SHARED_LETTERS = 30
"""Fewer letters in common may be stock phrases."""


@dataclass(frozen=True)
class Pairing:
    """Dialogues are named by their id in the reference, except the `extra` ones."""

    ties: dict[str, list[Dialogue]]
    """The reference's dialogues that have the text of each of the other corpus's, by its id."""
    missing: tuple[str, ...]
    """Only in the reference."""
    resegmented: tuple[str, ...]
    """The other corpus has the text, cut into other EDUs or dialogues."""
    extra: tuple[str, ...]
    """Only in the other corpus."""
    reworded: tuple[str, ...]
    """Paired, though the text differs slightly."""
    duplicates: tuple[str, ...]
    """Repeats of the text of another dialogue of the reference."""


class _Copy:
    """One corpus's copy of a dialogue, with the forms of it that are compared."""

    def __init__(self, dialogue: Dialogue) -> None:
        self.dialogue = dialogue
        self.passage = Passage.of(dialogue)
        self.texts = self.passage.letters

    @cached_property
    def words(self) -> frozenset[str]:
        text = " ".join(edu.text for edu in self.dialogue.edus)
        return frozenset(re.findall(r"\w+", text.casefold()))

    @cached_property
    def order(self) -> tuple[object, ...]:
        """Breaks ties between copies by what they hold, so that file order never matters."""
        dialogue, place = self.dialogue, self.dialogue.position.get
        links = [(place(r.source, -1), place(r.target, -1), r.label) for r in dialogue.relations]
        return self.texts, sorted(links), dialogue.source_id, dialogue.speakers

    def clues(self) -> set[str]:
        return {f"id {self.dialogue.source_id}", *filter(None, self.texts)}


_KEYS: tuple[Callable[[_Copy], Hashable], ...] = (
    # Predictions that were made or read for a dialogue hold its very EDUs.
    lambda copy: (id(copy.dialogue.edus), copy.dialogue.id),
    lambda copy: (copy.texts, copy.dialogue.speakers, copy.dialogue.source_id),
    lambda copy: (copy.texts, copy.dialogue.source_id),
    lambda copy: (copy.texts, copy.dialogue.speakers, copy.dialogue.game),
    lambda copy: (copy.texts, copy.dialogue.speakers),
    lambda copy: copy.texts,
    lambda copy: "".join(copy.texts) or copy,
)
"""The tests for exact copies, from the surest to the least sure."""


def pair(reference: Sequence[Dialogue], other: Sequence[Dialogue]) -> Pairing:
    """Pair the dialogues one to one, the surest pairs first."""
    ours, theirs = dict.fromkeys(map(_Copy, reference)), dict.fromkeys(map(_Copy, other))
    duplicates = _repeats(ours)
    pairs = []

    def take(found: Iterable[tuple[_Copy, _Copy]]) -> None:
        for one, two in found:
            del ours[one], theirs[two]
            pairs.append((one, two))

    for key in _KEYS:
        take(_equal(list(ours), list(theirs), key))
    inexact = list(ours), list(theirs)
    take(_alike(*inexact))
    # A dialogue with no exact copy may have been split or joined, and so have several partners.
    pairs += ((one, two) for one, two in _overlapping(*inexact) if one in ours or two in theirs)
    place = {dialogue.id: index for index, dialogue in enumerate(reference)}
    pairs.sort(key=lambda pair: place[pair[0].dialogue.id])
    ties, uses = defaultdict(list), Counter(copy for pair in pairs for copy in pair)
    resegmented, reworded = [], []
    for one, two in pairs:
        ties[two.dialogue.id].append(one.dialogue)
        if uses[one] + uses[two] > 2 or not one.passage.same_cuts(two.passage):
            resegmented.append(one.dialogue.id)
        elif one.texts != two.texts:
            reworded.append(one.dialogue.id)
    missing, extra = (
        tuple(copy.dialogue.id for copy in side if copy not in uses) for side in (ours, theirs)
    )
    recut = tuple(dict.fromkeys(resegmented))
    return Pairing(dict(ties), missing, recut, extra, tuple(reworded), duplicates)


def _repeats(copies: Iterable[_Copy]) -> tuple[str, ...]:
    """The ids of the dialogues that have the text and speakers of an earlier one."""
    seen, ids = set(), []
    for copy in copies:
        if (text := (copy.texts, copy.dialogue.speakers)) in seen:
            ids.append(copy.dialogue.id)
        seen.add(text)
    return tuple(ids)


def paired(corpus: Corpus, pairing: Pairing) -> Corpus:
    """The other corpus, with `paired_with` naming each dialogue's partners in the reference."""
    dialogues = []
    for dialogue in corpus.dialogues:
        ids = (id_ for each in pairing.ties.get(dialogue.id, ()) for id_ in each.covers)
        # Its own id may be that of another dialogue of the reference.
        partners = tuple(dict.fromkeys(ids)) or (f"unpaired {dialogue.id}",)
        # Its lines, if it has any, may be of another project than the reference's.
        own = dialogue.without_lines() if dialogue.lines else dialogue
        dialogues.append(replace(own, paired_with=partners))
    return replace(corpus, dialogues=tuple(dialogues))


def _equal(
    ours: list[_Copy], theirs: list[_Copy], key: Callable[[_Copy], Hashable]
) -> Iterator[tuple[_Copy, _Copy]]:
    for group in by_key(ours, theirs, key):
        for copies in group:
            if len(copies) > 1:
                copies.sort(key=lambda copy: copy.order)
        yield from zip(*group, strict=False)


def _sharing_a_clue(ours: list[_Copy], theirs: list[_Copy]) -> Iterator[tuple[_Copy, _Copy]]:
    holders = defaultdict(list)
    for two in theirs:
        for clue in two.clues():
            holders[clue].append(two)
    for one in ours:
        groups = (holders[clue] for clue in sorted(one.clues()))
        candidates = (two for group in groups if len(group) <= _MOST_WITH_A_CLUE for two in group)
        for two in dict.fromkeys(candidates):
            yield one, two


def _alike(ours: list[_Copy], theirs: list[_Copy]) -> Iterator[tuple[_Copy, _Copy]]:
    """Pairs that share an id or an EDU and most of their words, the most similar first."""
    found = []
    for one, two in _sharing_a_clue(ours, theirs):
        share = 2 * len(one.words & two.words) / max(1, len(one.words) + len(two.words))
        if share >= _ALIKE:
            same_id = one.dialogue.source_id == two.dialogue.source_id
            found.append(((not same_id, -share, one.order, two.order), one, two))
    return one_to_one((one, two) for _, one, two in sorted(found, key=lambda entry: entry[0]))


def _overlapping(ours: list[_Copy], theirs: list[_Copy]) -> Iterator[tuple[_Copy, _Copy]]:
    """Pairs in which one dialogue has most of the other's EDUs, as after a split or a join."""
    for one, two in _sharing_a_clue(ours, theirs):
        shared = len("".join(set(one.texts) & set(two.texts)))
        shorter = min(len("".join(set(copy.texts))) for copy in (one, two))
        same_game = bool(one.dialogue.game) and one.dialogue.game == two.dialogue.game
        if 2 * shared > shorter and (same_game or shared >= _LEAST_SHARED_LETTERS):
            yield one, two
