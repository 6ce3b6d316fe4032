"""The text that two people have both done, in units that stand for the EDUs of both.

Where one has cut an EDU in pieces, those form one *unit*. Neither person has the place of gold, so
the result is the same whichever comes first. A boundary that has only moved by a few words parts
the same two units for both. (Curation asks about such a boundary, and so has views of its own.)
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import groupby
from typing import NamedTuple

from discviz.base.collections import grouped
from discviz.discourse.dialogue import Dialogue, Edu
from discviz.discourse.overlap import edus_of, overlaps, places_in, same_cuts

UnitOf = dict[int, int]
"""The unit of each EDU that the other person has done too, by the EDU's position."""


class Boundaries(NamedTuple):
    """The gaps between the words of a turn, counted by who starts an EDU there."""

    neither: int
    only_second: int
    only_first: int
    both: int

    @classmethod
    def among(cls, gaps: int, first: int, second: int, both: int) -> "Boundaries":
        return cls(max(0, gaps - first - second + both), second - both, first - both, both)


@dataclass(eq=False)
class PersonSide:
    """One person's finished dialogues over the shared text, and the units of each."""

    dialogues: list[Dialogue]
    units: list[UnitOf]

    @cached_property
    def boundaries(self) -> Boundaries:
        """The counts for a side of one dialogue, against someone who has the same EDUs."""
        edus, turns = self.dialogues[0].edus, self.dialogues[0].turns
        inner = len(edus) - 1 - turns[-1] if edus else 0
        return Boundaries.among(_gaps(edus), inner, inner, inner)


class SharedText(NamedTuple):
    """A dialogue that both have done, or several neighbours if they part dialogues otherwise."""

    text: Dialogue
    """A dialogue whose EDUs are the units."""
    sides: tuple[PersonSide, PersonSide]
    boundaries: Boundaries
    recut: bool = False
    """Whether the two have different EDUs or dialogues."""

    @property
    def dialogues(self) -> int:
        return max(len(self.sides[0].dialogues), len(self.sides[1].dialogues))

    @property
    def round(self) -> int:
        """The round in which the later of the two finished this text."""
        return max(1, *(each.round for side in self.sides for each in side.dialogues))


def sides_of(done: Sequence[Dialogue]) -> list[PersonSide]:
    """A side for each whole dialogue, which all the pairs with this person can share."""
    return [PersonSide([each], [_one_to_one(len(each.edus))]) for each in done]


@cache
def _one_to_one(size: int) -> UnitOf:
    return {at: at for at in range(size)}


def shared_texts(ours: Sequence[PersonSide], theirs: Sequence[PersonSide]) -> Iterator[SharedText]:
    """The texts that two people have in common, given the `sides_of` each one's finished work."""
    # Layers that have not changed a dialogue's text share its tuple of EDUs, which is quick to see.
    twins, rest = {id(side.dialogues[0].edus): side for side in theirs}, []
    for own in ours:
        if twin := twins.pop(id(own.dialogues[0].edus), None):
            yield SharedText(own.dialogues[0], (own, twin), own.boundaries)
        else:
            rest.append(own)
    for sides in grouped([rest, list(twins.values())], lambda side: side.dialogues[0].lines):
        one, two = ([side.dialogues[0] for side in own] for own in sides)
        if len(one) == len(two) == 1 and same_cuts(one[0].edus, two[0].edus):
            (first,), (second,) = sides
            inner = min(first.boundaries.both, second.boundaries.both)
            gaps = min(sum(first.boundaries), sum(second.boundaries))
            yield SharedText(one[0], (first, second), Boundaries.among(gaps, inner, inner, inner))
        elif shared := _aligned(one, two):
            yield shared


def _gaps(edus: Sequence[Edu]) -> int:
    """How many gaps there are between the words of a turn, in all turns."""
    turns = sum(1 for _ in groupby(edu.speaker for edu in edus))
    return sum(len(edu.text.split()) for edu in edus) - turns


def _aligned(ours: Sequence[Dialogue], theirs: Sequence[Dialogue]) -> SharedText | None:
    """The shared text of dialogues that are cut differently, if they have words in common."""
    our_edus, their_edus = edus_of(ours), edus_of(theirs)
    our_units, their_units = _units(our_edus, their_edus)
    if not our_units:
        return None
    units = _joined(our_edus, our_units)
    gaps = min(_gaps(units), _gaps(_joined(their_edus, their_units)))
    first, second = _inside_turns(our_edus, our_units), _inside_turns(their_edus, their_units)
    both = sum(a in first and b in second for a, b in _same_starts(our_edus, their_edus))
    sides = _side(ours, our_units), _side(theirs, their_units)
    sizes = ([len(each.edus) for each in side.dialogues] for side in sides)
    recut = not len(first) == len(second) == both or any(size != [len(units)] for size in sizes)
    text = replace(ours[0].blank(), edus=units)
    return SharedText(text, sides, Boundaries.among(gaps, len(first), len(second), both), recut)


def _units(ours: Sequence[Edu], theirs: Sequence[Edu]) -> tuple[UnitOf, UnitOf]:
    """Number the groups of EDUs that stand for each other, in reading order."""
    pairs = set(places_in(ours, theirs).items())
    pairs.update((a, b) for b, a in places_in(theirs, ours).items())
    our_units, their_units, count = UnitOf(), UnitOf(), 0
    for a, b in sorted(pairs):
        our_units[a] = their_units[b] = unit = our_units.get(a, their_units.get(b, count))
        count = max(count, unit + 1)
    return our_units, their_units


def _joined(edus: Sequence[Edu], units: UnitOf) -> tuple[Edu, ...]:
    """One person's words, as one EDU for each unit."""
    members = defaultdict[int, list[Edu]](list)
    for at in sorted(units):
        members[units[at]].append(edus[at])
    return tuple(
        Edu(
            str(unit),
            own[0].speaker,
            " ".join(edu.text for edu in own),
            pieces=tuple(piece for edu in own for piece in edu.pieces),
        )
        for unit, own in sorted(members.items())
    )


def _inside_turns(edus: Sequence[Edu], units: UnitOf) -> set[int]:
    """The positions of the shared EDUs that start inside a turn."""
    return {at for at in units if at - 1 in units and edus[at - 1].speaker == edus[at].speaker}


def _same_starts(ours: Sequence[Edu], theirs: Sequence[Edu]) -> set[tuple[int, int]]:
    """The positions of each two EDUs that start at the same word."""
    forward = {(it.ours, it.theirs) for it in overlaps(ours, theirs) if it.start == 0}
    return forward & {(it.theirs, it.ours) for it in overlaps(theirs, ours) if it.start == 0}


def _side(dialogues: Sequence[Dialogue], units: UnitOf) -> PersonSide:
    """Share out, among the dialogues, units that are given for all their EDUs in one row."""
    side, start = PersonSide([], []), 0
    for dialogue in dialogues:
        if own := {
            at: units[start + at] for at in range(len(dialogue.edus)) if start + at in units
        }:
            side.dialogues.append(dialogue)
            side.units.append(own)
        start += len(dialogue.edus)
    return side
