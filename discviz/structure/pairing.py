"""Which dialogue of one corpus is which of another: by content and id, never by position."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import groupby

from discviz.base.words import counted, first_few, letters
from discviz.discourse.dialogue import Dialogue
from discviz.structure.units import Units

_ALIKE = 0.7
"""The share of their words that two copies of a dialogue have in common, at least."""
_TELLING = 20
"""An id or an EDU that more dialogues share than this says nothing about which is which."""


@dataclass(frozen=True)
class Pairing:
    """Dialogues are named by their id in the reference, except the `extra` ones."""

    partners: dict[str, Dialogue]
    """The other corpus's dialogue with the same EDUs."""
    missing: tuple[str, ...]
    resegmented: tuple[str, ...]
    """The other corpus has the text, cut into other EDUs, so the links cannot be compared."""
    extra: tuple[str, ...]
    """Only in the other corpus."""
    reworded: tuple[str, ...]
    """Paired, though the text differs slightly."""
    duplicates: tuple[str, ...]
    """Repeats of the text of another dialogue of the reference."""

    def notes(self, other: str, consequence: str) -> list[str]:
        """What a reader of the scores must know. `consequence` is the fate of unpaired ones."""
        findings = (
            (self.missing, f"not found in {other}, {consequence}"),
            (self.resegmented, f"cut into other EDUs in {other}, {consequence}"),
            (self.extra, f"only in {other}, not scored"),
            (self.reworded, "paired despite small differences in the text"),
            (self.duplicates, "repeating another's text, paired one to one"),
        )
        return [
            f"{counted(len(ids), 'dialogue')} {finding}: {first_few(ids)}{'' if ids[3:] else '.'}"
            for ids, finding in findings
            if ids
        ]


class _Copy:
    """What is compared of a dialogue."""

    def __init__(self, dialogue: Dialogue) -> None:
        self.dialogue = dialogue
        self.texts = tuple(letters(edu.text) for edu in dialogue.edus)

    @cached_property
    def words(self) -> frozenset[str]:
        text = " ".join(edu.text for edu in self.dialogue.edus)
        return frozenset(re.findall(r"\w+", text.casefold()))

    @cached_property
    def order(self) -> tuple[object, ...]:
        """Breaks ties between copies by what they hold, so that file order never matters."""
        dialogue, units = self.dialogue, Units(self.dialogue)
        links = [(units.edus(r.source), units.edus(r.target), r.label) for r in dialogue.relations]
        return self.texts, sorted(links), dialogue.source_id, dialogue.speakers

    def clues(self) -> set[str]:
        return {f"id {self.dialogue.source_id}", *filter(None, self.texts)}


_KEYS: tuple[Callable[[_Copy], Hashable], ...] = (
    lambda copy: (copy.texts, copy.dialogue.speakers, copy.dialogue.source_id),
    lambda copy: (copy.texts, copy.dialogue.source_id),
    lambda copy: (copy.texts, copy.dialogue.speakers, copy.dialogue.game),
    lambda copy: (copy.texts, copy.dialogue.speakers),
    lambda copy: copy.texts,
    lambda copy: "".join(copy.texts) or copy,
)


def pair(reference: Sequence[Dialogue], other: Sequence[Dialogue]) -> Pairing:
    """Pair the dialogues one to one, the surest pairs first."""
    ours, theirs = dict.fromkeys(map(_Copy, reference)), dict.fromkeys(map(_Copy, other))
    seen: Counter[Hashable] = Counter()
    duplicates = []
    for copy in ours:
        seen[text := (copy.texts, copy.dialogue.speakers)] += 1
        if seen[text] > 1:
            duplicates.append(copy.dialogue.id)

    partners, resegmented, reworded = {}, [], []
    for key in (*_KEYS, None):
        left = list(ours), list(theirs)
        for one, two in _equal(*left, key) if key else _alike(*left):
            if one in ours and two in theirs:
                del ours[one], theirs[two]
                if not _same_cuts(one.texts, two.texts):
                    resegmented.append(one.dialogue.id)
                    continue
                partners[one.dialogue.id] = two.dialogue
                if one.texts != two.texts:
                    reworded.append(one.dialogue.id)
    missing, extra = (tuple(copy.dialogue.id for copy in side) for side in (ours, theirs))
    return Pairing(partners, missing, tuple(resegmented), extra, tuple(reworded), tuple(duplicates))


def _equal(
    ours: list[_Copy], theirs: list[_Copy], key: Callable[[_Copy], Hashable]
) -> Iterator[tuple[_Copy, _Copy]]:
    groups: defaultdict[Hashable, tuple[list[_Copy], list[_Copy]]] = defaultdict(lambda: ([], []))
    for side, copies in enumerate((ours, theirs)):
        for copy in copies:
            groups[key(copy)][side].append(copy)
    for group in groups.values():
        for copies in group:
            if len(copies) > 1:
                copies.sort(key=lambda copy: copy.order)
        yield from zip(*group, strict=False)


def _alike(ours: list[_Copy], theirs: list[_Copy]) -> Iterator[tuple[_Copy, _Copy]]:
    """Pairs that share an id or an EDU and most of their words, the likest first."""
    holders = defaultdict(list)
    for two in theirs:
        for clue in two.clues():
            holders[clue].append(two)
    found = []
    for one in ours:
        groups = (holders[clue] for clue in one.clues())
        for two in {two for group in groups if len(group) <= _TELLING for two in group}:
            share = 2 * len(one.words & two.words) / max(1, len(one.words) + len(two.words))
            if share >= _ALIKE:
                same_id = one.dialogue.source_id == two.dialogue.source_id
                found.append(((not same_id, -share, one.order, two.order), one, two))
    return ((one, two) for _, one, two in sorted(found, key=lambda entry: entry[0]))


def _same_cuts(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Whether EDUs correspond one to one: words may differ, but none has crossed a boundary."""
    if len(ours) != len(theirs):
        return False
    for same, run in groupby(zip(ours, theirs, strict=True), lambda texts: texts[0] == texts[1]):
        if not same and len(pairs := list(run)) > 1:
            ones, twos = map("".join, zip(*pairs, strict=True))
            if ones == twos or any(SequenceMatcher(None, *p).quick_ratio() < 0.5 for p in pairs):
                return False
    return True
