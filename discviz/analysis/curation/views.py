"""One person's annotation, stated in the EDUs and CDUs of the gold dialogue."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, permutations

from discviz.discourse.dialogue import Cdu, Dialogue, Edu, Relation
from discviz.discourse.edits.links import renamed
from discviz.discourse.edits.segments import joined_dialogues
from discviz.discourse.layers import Layer
from discviz.discourse.transcript import Transcript
from discviz.structure.distribution import confirmed
from discviz.structure.units import Units

Extent = tuple[int, ...]
"""The positions of the gold EDUs that a unit holds."""


def finished(layer: Layer, gold: Dialogue) -> Dialogue | None:
    """All the layer's finished work on the text of `gold`, without unconfirmed model links."""
    parts = [confirmed(each) for each in layer.parts_of(gold) if layer.done(each)]
    if parts[1:]:
        whole = Transcript.of(gold)

        def start(part: Dialogue) -> int:
            return min(Transcript.of(part).spans_in(whole).values(), default=(0, 0))[0]

        parts.sort(key=start)
    if not parts:
        return None
    own = joined_dialogues(parts)
    if beyond := {end for r in own.relations for end in (r.source, r.target)} - own.part_ids:
        # Gold may not have the CDU that a link across dialogues ends on, but it has its head.
        for other in (each for each in layer.dialogues if each.document == own.document):
            heads = {id_: Units(other).head(id_) for id_ in beyond & other.cdu_by_id.keys()}
            own = renamed(own, {id_: other.edus[head or 0].id for id_, head in heads.items()})
    return own


def extents(dialogue: Dialogue) -> dict[Extent, str]:
    """The id of each CDU of several EDUs, by the EDUs that it holds."""
    units = Units(dialogue)
    return {units.edus(cdu.id): cdu.id for cdu in dialogue.cdus if units.edus(cdu.id)[1:]}


def starts_of(text: Transcript) -> list[int]:
    """Where each EDU starts, and the last one ends, counted in characters other than blanks."""
    return list(accumulate(map(len, text.squeezed), initial=0))


class View:
    """`own` is the person's dialogue, which may be cut otherwise than gold or cover part of it."""

    def __init__(self, own: Dialogue, gold: Transcript, starts: Sequence[int]) -> None:
        self.own, self._units = own, Units(own)
        self.pieces: dict[int, range] = {}
        """For each of their EDUs, the gold EDUs that it lies in."""
        self.cuts: set[int] = set()
        """Where their EDUs start, counted as `starts` is."""
        text = Transcript.of(own)
        if text.same_cuts(gold):
            self.pieces = {edu: range(edu, edu + 1) for edu in range(len(own.edus))}
            self.cuts = set(starts[:-1])
            return
        reach = 0
        for edu, (start, end) in text.spans_in(gold).items():
            first = bisect_right(starts, start) - 1
            self.pieces[edu] = range(first, bisect_left(starts, end))
            # A first word that is spelled otherwise does not move the boundary.
            self.cuts.add(starts[first] if starts[first] >= reach else start)
            reach = end

    @cached_property
    def covered(self) -> set[int]:
        return {piece for pieces in self.pieces.values() for piece in pieces}

    @cached_property
    def edus(self) -> dict[int, Edu]:
        """Their first EDU that starts in each gold EDU."""
        pieces = reversed(self.pieces.items())
        return {places[0]: self.own.edus[edu] for edu, places in pieces}

    @cached_property
    def cdus(self) -> dict[Extent, Cdu]:
        found = {self._extent(cdu.id): cdu for cdu in self.own.cdus}
        return {extent: cdu for extent, cdu in found.items() if extent[1:]}

    @cached_property
    def units(self) -> set[Extent]:
        """Their CDUs, and their EDUs that gold has cut in pieces."""
        return {*self.cdus, *(tuple(each) for each in self.pieces.values() if each[1:])}

    def corrections(self) -> dict[int, str]:
        """The words that they have retyped, by the one gold EDU that those stand for."""
        if not (first := set(self.own.first_words)):
            return {}
        uses = Counter(at for pieces in self.pieces.values() for at in pieces)
        whole = (pieces[0] for pieces in self.pieces.values() if len(pieces) == 1)
        edus = ((at, self.edus[at]) for at in whole if uses[at] == 1)
        return {at: edu.text for at, edu in edus if not (edu.event or edu.text in first)}

    def head(self, unit: str) -> int | None:
        head = self._units.head(unit)
        return self.pieces[head][0] if head in self.pieces else None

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

    def relations(self) -> list[tuple[Relation, int, int]]:
        """Those between two gold EDUs, with the heads of their ends."""
        found = ((r, self.head(r.source), self.head(r.target)) for r in self.own.relations)
        return [(r, a, b) for r, a, b in found if a is not None and b is not None and a != b]

    def across(self) -> list[tuple[Relation, str]]:
        """Those that join a unit to another dialogue, with the id of the end that lies there."""
        parts = self.own.part_ids
        return [
            (relation, there)
            for relation in self.own.relations
            for here, there in permutations((relation.source, relation.target))
            if there not in parts and self.head(here) is not None
        ]

    def on(self, gold: Dialogue) -> Dialogue:
        """Their CDUs and relations over the very EDUs of `gold`, to be drawn beside it."""
        names = {self.own.edus[edu].id: gold.edus[at[0]].id for edu, at in self.pieces.items()}
        # The layers' ids are independent, so a CDU's could be that of a gold EDU.
        kept = [cdu for cdu in self.own.cdus if self._extent(cdu.id)[1:]]
        names |= {cdu.id: f"({cdu.id})" for cdu in kept}

        def members(cdu: Cdu) -> tuple[str, ...]:
            inner = [names[id_] for id_ in cdu.members if id_ in names]
            return tuple(dict.fromkeys([*inner, *loose(cdu)]))

        def loose(cdu: Cdu) -> list[str]:
            ids = (id_ for id_ in cdu.members if id_ in self.own.position or id_ not in names)
            return [gold.edus[at].id for id_ in ids for at in self._extent(id_)]

        relations = (
            replace(
                r,
                source=names.get(r.source, gold.edus[source].id),
                target=names.get(r.target, gold.edus[target].id),
            )
            for r, source, target in self.relations()
        )
        cdus = (replace(cdu, id=names[cdu.id], members=members(cdu)) for cdu in kept)
        return replace(gold, cdus=tuple(cdus), relations=tuple(relations), pins=())

    def _extent(self, unit: str) -> Extent:
        edus = self._units.edus(unit)
        if len(edus) == 1:
            return tuple(self.pieces.get(edus[0], ()))
        return tuple(sorted({at for edu in edus for at in self.pieces.get(edu, ())}))
