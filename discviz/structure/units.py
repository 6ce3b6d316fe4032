"""The EDUs inside each unit, and each unit's head."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby

from discviz.discourse.dialogue import Dialogue


class Units:
    """The contents and heads of one dialogue's units, as EDU positions.

    Ids from outside the dialogue, relations used as units and empty CDUs hold no EDU and have no
    head. A CDU that contains itself is walked once.
    """

    def __init__(self, dialogue: Dialogue) -> None:
        self._dialogue = dialogue
        self._edus: dict[str, tuple[int, ...]] = {}
        self._sources: defaultdict[str, set[str]] = defaultdict(set)
        if dialogue.cdus:
            for relation in dialogue.relations:
                if relation.source != relation.target:
                    self._sources[relation.target].add(relation.source)

    def inside(self, unit: str) -> set[str]:
        """The ids of all that a CDU contains, at any depth."""
        cdus = self._dialogue.cdu_by_id
        found: set[str] = set()
        waiting = [unit]
        while waiting:
            if cdu := cdus.get(waiting.pop()):
                waiting.extend(member for member in cdu.members if member not in found)
                found.update(cdu.members)
        return found

    def edus(self, unit: str) -> tuple[int, ...]:
        """All the unit's EDUs, in reading order."""
        position = self._dialogue.position
        if unit in position:
            return (position[unit],)
        if unit not in self._edus:
            inside = self.inside(unit)
            self._edus[unit] = tuple(sorted(position[id_] for id_ in inside if id_ in position))
        return self._edus[unit]

    def members(self, cdu: str) -> list[str]:
        """The CDU's own members that hold an EDU, leftmost first."""
        members = dict.fromkeys(self._dialogue.cdu_by_id[cdu].members)
        return sorted((id_ for id_ in members if id_ != cdu and self.edus(id_)), key=self.edus)

    def head_candidates(self, cdu: str) -> list[str]:
        """The members that no other member points to, leftmost first."""
        members = self.members(cdu)
        own = set(members)
        return [member for member in members if self._sources[member].isdisjoint(own)]

    def head(self, unit: str) -> int | None:
        """The EDU that stands for the unit."""
        edus = self.edus(unit)
        if not edus:
            return None
        seen = set()
        while unit not in self._dialogue.position:
            if unit in seen:
                return edus[0]
            seen.add(unit)
            unit = (self.head_candidates(unit) or self.members(unit))[0]
        return self._dialogue.position[unit]


def cdu_extents(dialogue: Dialogue) -> dict[tuple[int, ...], str]:
    """The id of each CDU that holds an EDU, by the EDUs that it holds."""
    units = Units(dialogue)
    return {units.edus(cdu.id): cdu.id for cdu in dialogue.cdus if units.edus(cdu.id)}


def runs(positions: Iterable[int]) -> list[tuple[int, int]]:
    """The first and last of each unbroken stretch of rising positions."""
    groups = groupby(enumerate(positions), lambda pair: pair[1] - pair[0])
    return [(run[0][1], run[-1][1]) for run in (list(group) for _, group in groups)]
