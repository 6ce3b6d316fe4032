"""The one matcher, and the table of marks that it gives. Every score counts rows of that table.

A *pair* is a source and a target. A *mark* is a gold link, a predicted link, or one of each on the
same pair. Equal labels are paired off first, and the others in alphabetical order.

A *key* is a whole number that stands for a pair or a link, since NumPy sorts and looks up numbers
quickly. An EDU's *number* is its place among all the EDUs of the corpus.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from discviz.analysis.counting import Counting, convention
from discviz.analysis.matching import ROOT, ROOT_LABEL, Averaged, Counts, Mark, Tally
from discviz.base.arrays import (
    Indices,
    Mask,
    distinct,
    firsts,
    found_in,
    owners_of,
    ranks,
    starts_of,
)
from discviz.discourse.caching import Caching
from discviz.discourse.dialogue import Link
from discviz.discourse.flaws import Flaws
from discviz.discourse.graphs import Graphs

DialogueCounts = NDArray[np.int64]
"""Dialogues (or other groups of marks), by classes, by right, predicted and gold links.

The first class is that of unlabelled links. Labelled ones follow: in one class under the micro
average, or else in one for each label.
"""

NONE = -1
"""The label of the side that has no link."""
RIGHT, MISLABELLED, SPURIOUS, MISSED = range(4)
"""The verdicts, in the order of `matching.Verdict`."""
_LINK = np.array([[1, 1, 1], [1, 1, 1], [0, 1, 0], [0, 0, 1]])
_LABELLED = np.array([[1, 1, 1], [0, 1, 1], [0, 1, 0], [0, 0, 1]])
"""What a mark of each verdict adds to the right, the predicted and the gold links."""
_COLUMNS = ("dialogues", "sources", "targets", "gold", "predicted", "repeat")


@dataclass(frozen=True, eq=False)
class Marks(Caching):
    """A row for each mark, in order of dialogue, target and source."""

    sizes: Indices
    """The number of EDUs of each dialogue. All other arrays have an entry for each mark."""
    dialogues: Indices
    sources: Indices
    """`ROOT` for a root link. A link to an EDU that does not exist is a loop on its other end."""
    targets: Indices
    gold: Indices
    """Like `predicted`, a position in `names`, or `NONE`."""
    predicted: Indices
    repeat: Mask
    """A further label on a pair that an earlier mark has counted."""
    names: tuple[str, ...]
    """The labels. Some may be on no mark."""
    counting: Counting

    def __len__(self) -> int:
        return len(self.dialogues)

    def __iter__(self) -> Iterator[Mark]:
        names = np.array([*self.names, None], object)
        columns = self.sources, self.targets, names[self.gold], names[self.predicted], self.repeat
        return map(Mark, *(column.tolist() for column in columns))

    def __getitem__(self, rows: Mask | Indices) -> "Marks":
        return replace(self, **{name: getattr(self, name)[rows] for name in _COLUMNS})

    @property
    def average(self) -> str:
        """How labelled scores are averaged: one of `counting.AVERAGES`."""
        return convention(self.counting).average

    @cached_property
    def between_edus(self) -> Mask:
        """Which marks have an EDU at both ends: all but root links and invented ones."""
        between_edus: Mask = (self.sources != ROOT) & (self.sources != self.targets)
        return between_edus

    @cached_property
    def numbers(self) -> Indices:
        """A row with the sources' numbers, and one with the targets'. A root link is a loop."""
        sources = np.where(self.sources == ROOT, self.targets, self.sources)
        return _edu_numbers(self.sizes, self.dialogues, sources, self.targets)

    @cached_property
    def pairs(self) -> Indices:
        """A key for each mark's pair, which is the same in any table of these dialogues."""
        keys = pair_keys(self.numbers, self.sizes)
        # Invented links would otherwise share the keys of root links.
        keys[self.sources == self.targets] += int(self.sizes.sum()) ** 2
        return keys

    def graphs(self, side: Literal["gold", "predicted"]) -> Graphs:
        """The links of one side. Every mark must have a link on that side."""
        labels = getattr(self, side)
        return Graphs(self.sizes, self.dialogues, self.sources, self.targets, labels, self.names)

    @cached_property
    def verdicts(self) -> Indices:
        verdicts: Indices = (self.gold != self.predicted).astype(np.intp)
        verdicts += self.gold == NONE
        verdicts += 2 * (self.predicted == NONE)
        return verdicts

    def verdict_counts(self, groups: Indices, size: int) -> NDArray[np.int64]:
        """A row for each group, a column for each verdict. `groups` numbers the marks' groups."""
        return np.bincount(4 * groups + self.verdicts, minlength=4 * size).reshape(size, 4)

    def counts(self, groups: Indices, size: int, labels: Sequence[str] = ()) -> DialogueCounts:
        """The counts of `size` groups. A mean over labels is over `labels`, or else `names`."""
        every = self.verdict_counts(groups, size)
        repeats = np.flatnonzero(self.repeat)
        link = (every - self[repeats].verdict_counts(groups[repeats], size)) @ _LINK
        if self.average == "micro":
            return np.stack([link, every @ _LABELLED], axis=1)
        by_label = self.with_names(labels or self.names)._label_counts(groups, size)
        return np.concatenate([link[:, None], by_label], axis=1)

    def dialogue_counts(self, labels: Sequence[str] = ()) -> DialogueCounts:
        """The counts of each dialogue. Arrays that are to be compared need the same `labels`."""
        return self.counts(self.dialogues, len(self.sizes), labels)

    def _label_counts(self, groups: Indices, size: int) -> NDArray[np.int64]:
        """For each group and each of `names`: the right, the predicted and the gold links."""
        right = np.where(self.verdicts == RIGHT, self.gold, NONE)
        width = len(self.names) + 1
        counts = [
            np.bincount(width * groups + labels + 1, minlength=width * size).reshape(size, width)
            for labels in (right, self.predicted, self.gold)
        ]
        return np.stack(counts, axis=-1)[:, 1:]

    @cached_property
    def confusions(self) -> dict[tuple[int, int], int]:
        """How many marks have each pair of gold and predicted label.

        It is no matrix, since a parser may make up thousands of labels.
        """
        width = len(self.names) + 1
        keys, counts = np.unique(width * (self.gold + 1) + self.predicted + 1, return_counts=True)
        gold, predicted = (labels - 1 for labels in np.divmod(keys, width))
        pairs = zip(gold.tolist(), predicted.tolist(), strict=True)
        return dict(zip(pairs, counts.tolist(), strict=True))

    @cached_property
    def by_label(self) -> dict[str, Counts]:
        """The labelled counts of each label that either side has."""
        rows = self._label_counts(np.zeros(len(self), np.intp), 1)[0].tolist()
        return {name: Counts(*row) for name, row in zip(self.names, rows, strict=True) if any(row)}

    @cached_property
    def tally(self) -> Tally:
        link = np.bincount(self.verdicts[~self.repeat], minlength=4) @ _LINK
        right, predicted, gold = (np.bincount(self.verdicts, minlength=4) @ _LABELLED).tolist()
        labelled = Counts(right, predicted, gold)
        if self.average != "micro":
            labelled = Averaged(right, predicted, gold, self.by_label, self.average == "weighted")
        return Tally(Counts(*link.tolist()), labelled)

    def with_names(self, names: Sequence[str]) -> "Marks":
        """The same marks with another list of labels, which must hold all that are in use."""
        codes = _codes(self.names, names)
        return replace(
            self, gold=codes[self.gold], predicted=codes[self.predicted], names=tuple(names)
        )


def concatenated(parts: Sequence[Marks]) -> Marks:
    """The rows of several tables of the same dialogues, by dialogue and target."""
    names = sorted({name for part in parts for name in part.names})
    parts = [part.with_names(names) for part in parts]
    columns: dict[str, Any] = {
        name: np.concatenate([getattr(part, name) for part in parts]) for name in _COLUMNS
    }
    every = replace(parts[0], **columns)
    return every[np.argsort(every.numbers[1], kind="stable")]


class Matcher:
    """Gold graphs, made ready to be matched against any number of predictions.

    Its keys sort links by dialogue, target, source and label.
    """

    def __init__(self, gold: Graphs, counting: Counting = "links") -> None:
        self._sizes, self._counting = gold.sizes, counting
        self._starts = starts_of(gold.sizes)
        self._dialogue_of = owners_of(gold.sizes)
        self._source_bits = int(gold.sizes.max(initial=0)).bit_length()
        self._names = sorted({*gold.names, ROOT_LABEL})
        keys = self._keys(gold, self._names, self._roots())
        self._pairs, self._labels = _split(keys, len(self._names).bit_length())

    def marks(
        self,
        predicted: Graphs,
        absent: Mask | None = None,
        flaws: Mapping[int, Flaws] | None = None,
    ) -> Marks:
        """`absent` flags dialogues with no prediction: unlike an empty graph, they earn no root.

        `flaws` are by dialogue. Invented links are spurious, and an unanswered EDU is no root.
        """
        roots = self._roots()
        if absent is not None:
            roots &= ~absent[self._dialogue_of]
        for dialogue, flaw in (flaws or {}).items():
            inside = [edu for edu in flaw.not_roots if edu < self._sizes[dialogue]]
            roots[self._starts[dialogue] + np.array(inside, np.intp)] = False
        names = sorted({*self._names, *predicted.names})
        bits = len(names).bit_length()
        gold = self._pairs << bits | _codes(self._names, names)[self._labels]
        pairs, wanted, found = _paired_off(gold, self._keys(predicted, names, roots), bits)
        edus, sources = _split(pairs, self._source_bits)
        dialogues = self._dialogue_of[edus]
        ends = sources + ROOT, edus - self._starts[dialogues]
        repeat = ~firsts(pairs)
        marks = Marks(
            self._sizes, dialogues, *ends, wanted, found, repeat, tuple(names), self._counting
        )
        return _with_invented(marks, flaws) if flaws else marks

    def _roots(self) -> Mask:
        """For each EDU of the corpus, whether it gets a root link if it has no parent."""
        which = convention(self._counting).roots
        roots = np.full(len(self._dialogue_of), which == "rooted")
        if which == "first":
            roots[self._starts[self._sizes > 0]] = True
        return roots

    def _keys(self, graphs: Graphs, names: Sequence[str], roots: Mask) -> Indices:
        """The sorted, distinct keys of the links that the counting keeps, and of root links."""
        rules, bits = convention(self._counting), len(names).bit_length()
        edus = self._starts[graphs.dialogues] + graphs.targets
        pairs = edus << self._source_bits | (graphs.sources - ROOT)
        keys = pairs << bits | _codes(graphs.names, names)[graphs.labels]
        counts = graphs.sources <= graphs.targets if rules.forward else np.ones(len(keys), bool)
        parentless = roots.copy()
        parentless[edus[counts]] = False
        if rules.longest:
            counts &= abs(graphs.targets - graphs.sources) <= rules.longest
        root_keys = np.flatnonzero(parentless) << (self._source_bits + bits)
        return distinct(np.concatenate([keys[counts], root_keys | names.index(ROOT_LABEL)]))


def match(
    gold: Iterable[Link],
    predicted: Iterable[Link],
    size: int,
    counting: Counting = "links",
    flaws: Flaws | None = None,
) -> Marks:
    """The marks of one dialogue of `size` EDUs."""
    matcher = Matcher(Graphs.of([gold], [size]), counting)
    return matcher.marks(Graphs.of([predicted], [size]), flaws={0: flaws} if flaws else None)


def pair_keys_of(graphs: Graphs) -> Indices:
    """The key of each link's pair, as in `Marks.pairs`."""
    numbers = _edu_numbers(graphs.sizes, graphs.dialogues, graphs.sources, graphs.targets)
    return pair_keys(numbers, graphs.sizes)


def pair_keys(numbers: Indices, sizes: Indices) -> Indices:
    """The target's number times the count of all EDUs, plus the source's number."""
    keys: Indices = numbers[1] * int(sizes.sum()) + numbers[0]
    return keys


def _edu_numbers(sizes: Indices, dialogues: Indices, sources: Indices, targets: Indices) -> Indices:
    """A row with the sources' numbers, and one with the targets'."""
    numbers: Indices = np.stack([sources, targets]) + starts_of(sizes)[dialogues]
    return numbers


def _split(keys: Indices, bits: int) -> tuple[Indices, Indices]:
    """The high part and the low `bits` of each key."""
    return keys >> bits, keys & ((1 << bits) - 1)


def _paired_off(gold: Indices, predicted: Indices, bits: int) -> tuple[Indices, Indices, Indices]:
    """From sorted keys, each mark's pair and two labels. A pair's right marks come first."""
    right, gold, predicted = _shared(gold, predicted)
    right_pairs, right_labels = _split(right, bits)
    (gold_pairs, gold_labels), (pairs, labels) = _split(gold, bits), _split(predicted, bits)
    # Of what is left, a pair's first gold label meets its first predicted one, and so on.
    gold_slots, slots = gold_pairs << bits | ranks(gold_pairs), pairs << bits | ranks(pairs)
    places, taken = found_in(gold_slots, slots)
    met = np.full(len(gold), NONE)
    met[places[taken]] = labels[taken]
    spurious = np.flatnonzero(~taken)
    pairs = np.concatenate([right_pairs, gold_pairs, pairs[spurious]])
    wanted = np.concatenate([right_labels, gold_labels, np.full(len(spurious), NONE)])
    found = np.concatenate([right_labels, met, labels[spurious]])
    order = np.argsort(pairs, kind="stable")
    return pairs[order], wanted[order], found[order]


def _shared(first: Indices, second: Indices) -> tuple[Indices, Indices, Indices]:
    """The keys that both have, those of the first alone, and those of the second alone."""
    places, shared = found_in(first, second)
    both = np.flatnonzero(shared)
    return second[both], np.delete(first, places[both]), np.compress(~shared, second)


def _codes(old: Sequence[str], new: Sequence[str]) -> Indices:
    """An array that maps positions in `old` to positions in `new`, and `NONE` to itself."""
    places = {name: place for place, name in enumerate(new)}
    return np.array([*(places.get(name, NONE) for name in old), NONE])


def _with_invented(marks: Marks, flaws: Mapping[int, Flaws]) -> Marks:
    loops = [(number, *each) for number, flaw in flaws.items() for each in flaw.invented]
    if not loops:
        return marks
    names = tuple(dict.fromkeys(link.label for _, link, _ in loops))
    rows = [(n, link.target, names.index(link.label), repeat) for n, link, repeat in loops]
    dialogues, ends, labels, repeat = np.array(rows, np.intp).T
    columns = dialogues, ends, ends, np.full(len(ends), NONE), labels, repeat > 0
    return concatenated([Marks(marks.sizes, *columns, names, marks.counting), marks])
