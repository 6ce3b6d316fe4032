"""The order in which the keyboard walks through a dialogue's units."""

from collections import defaultdict

from discviz.base.direction import said
from discviz.discourse.dialogue import Dialogue
from discviz.layout.picture import Ref
from discviz.structure.naming import Names
from discviz.structure.units import Units


class Outline:
    """Reading order, with each CDU just before its first EDU, and empty CDUs last."""

    def __init__(self, dialogue: Dialogue) -> None:
        self.dialogue = dialogue
        self.units = Units(dialogue)
        self.names = Names(dialogue)
        self.order = list(dialogue.position)
        if dialogue.cdus:
            self.order = sorted([*self.order, *dialogue.cdu_by_id], key=self._sort_key)
        self.index = {id_: index for index, id_ in enumerate(self.order)}
        self.incoming: defaultdict[str, list[str]] = defaultdict(list)
        for relation in dialogue.relations:
            self.incoming[relation.target].append(relation.id)

    def _sort_key(self, id_: str) -> tuple[int, int, int]:
        edus = self.units.edus(id_)
        first = edus[0] if edus else len(self.dialogue.edus)
        return first, -len(edus), -len(self.units.inside(id_))

    def ref(self, id_: str) -> Ref:
        if id_ in self.dialogue.position:
            return Ref("edu", id_)
        return Ref("cdu" if id_ in self.dialogue.cdu_by_id else "relation", id_)

    def text(self, id_: str, most: int | None = None) -> str:
        """A unit's words, or `most` characters of them, after their first speaker."""
        edus = [self.dialogue.edus[position] for position in self.units.edus(id_)[:12]]
        words = " ".join(" ".join(edu.text for edu in edus).split())[:most]
        return said(edus[0].speaker, words) if edus else ""

    def step(self, id_: str, by: int) -> str:
        return self.order[max(0, min(self.index[id_] + by, len(self.order) - 1))]

    def after(self, id_: str) -> str:
        """The next unit to attach: a CDU's first EDU is attached with the CDU."""
        first = self.units.edus(id_)[:1]
        later = self.order[self.index[id_] + 1 :]
        return next((unit for unit in later if self.units.edus(unit)[:1] != first), id_)

    def beside(self, id_: str, by: int) -> str:
        """The next or previous unit that is neither inside this one nor around it."""
        index = self.index[id_]
        others = self.order[index + 1 :] if by > 0 else self.order[:index][::-1]
        nearest = next((unit for unit in others if not self.overlap(unit, id_)), id_)
        # Going up, an EDU comes before the CDUs that end with it.
        around = [
            cdu.id
            for cdu in self.dialogue.cdus
            if nearest in self.units.inside(cdu.id) and not self.overlap(cdu.id, id_)
        ]
        return min([nearest, *around], key=self.index.__getitem__)

    def rest_of_turn(self, id_: str) -> list[str]:
        """The unit and those that follow it in its turn. A monologue has no turns to go by."""
        if self.dialogue.monologue:
            return [id_]
        turn, members = self._turns(id_), [id_]
        while (later := self.beside(members[-1], 1)) not in members and self._turns(later) == turn:
            members.append(later)
        return members

    def _turns(self, id_: str) -> set[int]:
        return {self.dialogue.turns[row] for row in self.units.edus(id_)}

    def overlap(self, first: str, second: str) -> bool:
        return not set(self.units.edus(first)).isdisjoint(self.units.edus(second))

    def needs_work(self, id_: str) -> bool:
        """Whether the unit or a link into it is unconfirmed, or it lacks a parent that it needs."""
        dialogue, incoming = self.dialogue, self.incoming[id_]
        if any(dialogue.relation_by_id[each].by_model for each in incoming):
            return True
        if id_ in dialogue.cdu_by_id and dialogue.cdu_by_id[id_].by_model:
            return True
        if incoming or 0 in self.units.edus(id_):
            return False
        holders = (cdu.id for cdu in dialogue.cdus if id_ in cdu.members)
        return not any(self.units.head(cdu) == self.units.head(id_) for cdu in holders)
