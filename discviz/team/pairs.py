"""What two people's work has in common: as counts, and on demand link by link."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from itertools import chain, product
from typing import NamedTuple, TypeVar

from discviz.analysis.marks import Matcher
from discviz.analysis.matching import Mark
from discviz.analysis.tables import Hit
from discviz.base.words import counted
from discviz.discourse.dialogue import (
    ACT,
    NOTE,
    SIGNATURE,
    SURFACE_ACT,
    Dialogue,
    Link,
    act_of,
    is_placeholder,
)
from discviz.discourse.graphs import Graphs
from discviz.discourse.labels import Inventory
from discviz.structure.distribution import Distribution, confirmed, gold_graph
from discviz.structure.units import cdu_extents
from discviz.team.shared_text import PersonSide, SharedText

T = TypeVar("T")
CDU = "(CDU)"
"""The label of a mark that stands for a CDU, from its first EDU to its last."""
Choices = Counter[tuple[Hashable, Hashable]]
"""How many items the first person has put in one category and the second in another."""


class PersonAnnotation(NamedTuple):
    """What one person says of the units of a shared text."""

    links: list[Link]
    parents: list[frozenset[int]]
    """For each unit, how far back its parents lie. This is its category for the κ of links."""
    cdus: set[tuple[int, ...]]
    values: dict[tuple[str, Hashable], str]
    """The value of each feature, by its name and the unit, or the two ends of the link."""

    def cdus_from(self, start: int) -> frozenset[tuple[int, ...]]:
        """The shapes of the CDUs that start at a unit. This is its category for the κ of CDUs."""
        return frozenset(tuple(at - start for at in it) for it in self.cdus if it[0] == start)


def annotation_of(
    side: PersonSide, size: int, distribution: Distribution, inventory: Inventory
) -> PersonAnnotation:
    """A link inside one unit is left out, since it counts as a difference in boundaries."""
    found = PersonAnnotation([], [frozenset()] * size, set(), {})
    for dialogue, units in zip(side.dialogues, side.units, strict=True):
        for link, origin in gold_graph(dialogue, distribution, inventory).items():
            source, target = units.get(link.source), units.get(link.target)
            if source is not None and target is not None and source != target:
                found.links.append(Link(source, target, link.label))
                found.parents[target] |= {target - source}
                for name, value in dialogue.relation_by_id[origin.relations[0]].features:
                    if name not in (NOTE, *SIGNATURE) and not is_placeholder(value):
                        found.values[name, (source, target)] = value
        for at, unit in units.items():
            # Addressees are left out, since a chat may give them to everyone.
            for name, value in act_of(dialogue.edus[at]):
                if name in (ACT, SURFACE_ACT) and not is_placeholder(value):
                    found.values.setdefault((name, unit), value)
        if dialogue.cdus:
            for edus in cdu_extents(confirmed(dialogue)):
                if units.keys() >= set(edus) and len(inside := {units[at] for at in edus}) > 1:
                    found.cdus.add(tuple(sorted(inside)))
    return found


class PersonPair:
    """Two people, compared on their shared texts. In the marks, `a` has the place of gold."""

    def __init__(
        self,
        a: str,
        b: str,
        shared: Iterable[SharedText],
        read: Callable[[PersonSide, int], PersonAnnotation],
    ) -> None:
        self.a, self.b, self._shared, self._read = a, b, list(shared), read
        self.dialogues = sum(it.dialogues for it in self._shared)
        self.recut = sum(it.dialogues for it in self._shared if it.recut)
        """How many dialogues the two have cut into different EDUs or dialogues."""
        sizes = [len(it.text.edus) for it in self._shared]
        self._ours = list(map(read, (it.sides[0] for it in self._shared), sizes))
        self._theirs = list(map(read, (it.sides[1] for it in self._shared), sizes))
        matcher = Matcher(Graphs.of((it.links for it in self._ours), sizes))
        self.marks = matcher.marks(Graphs.of((it.links for it in self._theirs), sizes))
        names, counts = (*self.marks.names, None), self.marks.confusions
        self.labels = Counter({(names[one], names[two]): counts[one, two] for one, two in counts})
        """How many marks have each two labels. None stands for a person who lacks the link."""
        self.cdus: list[Hit] = []
        self.choices: dict[str, Choices] = {
            "link": self._count_parents(),
            "label": Counter({key: n for key, n in self.labels.items() if None not in key}),
            "cdu": self._compare_cdus(),
            "boundary": self._count_boundaries(),
        }

    def split_by(self, key: Callable[[SharedText], T]) -> dict[T, "PersonPair"]:
        """The same two people, on each group of their shared texts."""
        groups = defaultdict(list)
        for part in self._shared:
            groups[key(part)].append(part)
        return {
            name: PersonPair(self.a, self.b, parts, self._read) for name, parts in groups.items()
        }

    @cached_property
    def features(self) -> dict[str, Choices]:
        """The choices for each feature, on the EDUs or links to which both have given a value."""
        found = defaultdict[str, Choices](Counter)
        for ours, theirs in zip(self._ours, self._theirs, strict=True):
            for key in ours.values.keys() & theirs.values.keys():
                found[key[0]][ours.values[key], theirs.values[key]] += 1
        return dict(found)

    def _count_parents(self) -> Choices:
        """The first unit of a text is left out, since it hardly ever has a parent."""
        sides = (chain(*(it.parents[1:] for it in own)) for own in (self._ours, self._theirs))
        return Counter(zip(*sides, strict=True))

    def _count_boundaries(self) -> Choices:
        totals = map(sum, zip(*(part.boundaries for part in self._shared), strict=True))
        return Counter(dict(zip(product((False, True), (False, True)), totals, strict=False)))

    def _compare_cdus(self) -> Choices:
        """Count the choices, and add a hit to `cdus` for each CDU that either person has."""
        choices: Choices = Counter()
        for part, ours, theirs in zip(self._shared, self._ours, self._theirs, strict=True):
            cdus = sorted(ours.cdus | theirs.cdus)
            starts = {units[0] for units in cdus}
            choices[(), ()] += max(0, len(part.text.edus) - 1) - len(starts)
            for start in starts:
                choices[ours.cdus_from(start), theirs.cdus_from(start)] += 1
            for units in cdus:
                sides = (CDU if units in ours.cdus else None, CDU if units in theirs.cdus else None)
                mark = Mark(units[0], units[-1], *sides)
                self.cdus.append(self._hit(part, mark, counted(len(units), "EDU")))
        return choices

    @cached_property
    def links(self) -> Sequence[Hit]:
        rows = zip(self.marks.dialogues.tolist(), self.marks, strict=True)
        return [self._hit(self._shared[number], mark) for number, mark in rows]

    @property
    def texts(self) -> dict[str, Dialogue]:
        """The dialogues that the hits count EDUs in."""
        return {self._key(part): part.text for part in self._shared}

    def _key(self, part: SharedText) -> str:
        return f"{part.text.id} ({self.a}, {self.b})"

    def _hit(self, part: SharedText, mark: Mark, note: str = "") -> Hit:
        owner = self.a if mark.gold else self.b
        return Hit(self._key(part), mark, note, "sides", owner, (self.a, self.b))
