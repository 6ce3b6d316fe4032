"""One person's annotation, stated in the EDUs and CDUs of the gold dialogue."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, groupby, permutations

from discviz.discourse.dialogue import Cdu, Dialogue, Edu, Relation
from discviz.discourse.edits.links import renamed
from discviz.discourse.edits.segments import joined_dialogues
from discviz.discourse.layers import Layer
from discviz.discourse.lines import visible_length
from discviz.discourse.overlap import overlaps, same_cuts
from discviz.structure.distribution import confirmed
from discviz.structure.units import Units, cdu_extents

Extent = tuple[int, ...]
"""The positions of the gold EDUs that a unit holds."""


def finished(layer: Layer, gold: Dialogue) -> Dialogue | None:
    """All the layer's finished work on the text of `gold`, without unconfirmed model links."""
    parts = [confirmed(each) for each in layer.parts_of(gold) if each.done]
    if not parts:
        return None
    own = joined_dialogues(parts)
    ends = {end for r in own.relations for end in (r.source, r.target)} if own.document else set()
    if ends and (beyond := ends - own.part_ids):
        # Gold may not have the CDU that a link across dialogues ends on, but it has its head.
        for other in (each for each in layer.dialogues if each.document == own.document):
            heads = {id_: Units(other).head(id_) for id_ in beyond & other.cdu_by_id.keys()}
            own = renamed(own, {id_: other.edus[head or 0].id for id_, head in heads.items()})
    return own


def cdus_by_extent(dialogue: Dialogue) -> dict[Extent, str]:
    """The id of each CDU of several EDUs, by the EDUs that it holds."""
    return {extent: id_ for extent, id_ in cdu_extents(dialogue).items() if len(extent) > 1}


def edu_starts(dialogue: Dialogue) -> list[int]:
    """Where each EDU starts, and the last one ends, counted in characters other than blanks."""
    return list(accumulate((visible_length(edu.text) for edu in dialogue.edus), initial=0))


class PersonView:
    """A person's `own` dialogue, which may be cut otherwise than gold or cover part of it."""

    def __init__(self, own: Dialogue, gold: Dialogue, starts: Sequence[int]) -> None:
        self.own, self._units = own, Units(own)
        self.same_cuts = same_cuts(own.edus, gold.edus)
        self.places: dict[int, range] = {}
        """For each of the person's EDUs, the gold EDUs that it lies in."""
        self.cuts: set[int] = set()
        """Where the person's EDUs start, counted as `edu_starts` counts."""
        if self.same_cuts:
            self.places = {edu: range(edu, edu + 1) for edu in range(len(own.edus))}
            self.cuts = set(starts[:-1])
            return
        reach = 0
        for edu, group in groupby(overlaps(own.edus, gold.edus), lambda found: found.ours):
            shared = sorted(group)
            first, last = shared[0], shared[-1]
            self.places[edu] = range(first.theirs, last.theirs + 1)
            # Words that they lack at the start of an EDU do not move its boundary.
            start = starts[first.theirs]
            self.cuts.add(start if start >= reach else start + first.start)
            reach = starts[last.theirs] + last.end

    @cached_property
    def covered(self) -> set[int]:
        if self.same_cuts:
            return set(self.places)
        return {place for places in self.places.values() for place in places}

    @cached_property
    def edus(self) -> dict[int, Edu]:
        """The person's first EDU that starts in each gold EDU."""
        if self.same_cuts:
            return dict(enumerate(self.own.edus))
        return {places[0]: self.own.edus[edu] for edu, places in reversed(self.places.items())}

    @cached_property
    def cdus(self) -> dict[Extent, Cdu]:
        found = {self._extent(cdu.id): cdu for cdu in self.own.cdus}
        return {extent: cdu for extent, cdu in found.items() if len(extent) > 1}

    @cached_property
    def units(self) -> set[Extent]:
        """The person's CDUs, and those of their EDUs that gold has cut in pieces."""
        return {*self.cdus, *(tuple(each) for each in self.places.values() if len(each) > 1)}

    def head(self, unit: str) -> int | None:
        head = self._units.head(unit)
        return self.places[head][0] if head in self.places else None

    def end(self, unit: str, available: Collection[Extent]) -> Extent:
        """The unit, or else the largest head inside it, that is an EDU or an available CDU."""
        seen = set()
        while unit not in seen and (extent := self._extent(unit)):
            if extent in available:
                return extent
            if unit in self.own.position:
                return extent[:1]
            seen.add(unit)
            unit = (self._units.head_candidates(unit) or self._units.members(unit))[0]
        return self._extent(unit)[:1]

    def relations(self) -> list[tuple[Relation, tuple[int, int]]]:
        """The relations between two gold EDUs, with the heads of their ends."""
        found = ((r, self.head(r.source), self.head(r.target)) for r in self.own.relations)
        return [(r, (a, b)) for r, a, b in found if a is not None and b is not None and a != b]

    def across(self) -> list[tuple[Relation, str]]:
        """The relations into or out of another dialogue, with the id of the end that lies there."""
        parts = self.own.part_ids
        return [
            (relation, there)
            for relation in self.own.relations
            for here, there in permutations((relation.source, relation.target))
            if there not in parts and self.head(here) is not None
        ]

    def on(self, gold: Dialogue) -> Dialogue:
        """The person's CDUs and relations over the very EDUs of `gold`, to be drawn beside it."""
        names = {self.own.edus[edu].id: gold.edus[at[0]].id for edu, at in self.places.items()}
        # The layers' ids are independent, so a CDU's could be that of a gold EDU.
        kept = [cdu for cdu in self.own.cdus if len(self._extent(cdu.id)) > 1]
        names |= {cdu.id: f"({cdu.id})" for cdu in kept}

        def members(cdu: Cdu) -> tuple[str, ...]:
            inner = [names[id_] for id_ in cdu.members if id_ in names]
            # An EDU that gold has cut brings all its pieces, and a CDU that is not kept its EDU.
            loose = (id_ for id_ in cdu.members if id_ in self.own.position or id_ not in names)
            inner += (gold.edus[at].id for id_ in loose for at in self._extent(id_))
            return tuple(dict.fromkeys(inner))

        relations = (
            replace(
                r,
                source=names.get(r.source, gold.edus[source].id),
                target=names.get(r.target, gold.edus[target].id),
            )
            for r, (source, target) in self.relations()
        )
        cdus = (replace(cdu, id=names[cdu.id], members=members(cdu)) for cdu in kept)
        return replace(gold, cdus=tuple(cdus), relations=tuple(relations), pins=())

    def _extent(self, unit: str) -> Extent:
        edus = self._units.edus(unit)
        if len(edus) == 1:
            return tuple(self.places.get(edus[0], ()))
        return tuple(sorted({at for edu in edus for at in self.places.get(edu, ())}))
