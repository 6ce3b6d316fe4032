"""One version in a merge, with the names that its parts share with their counterparts."""

from collections import Counter
from collections.abc import Hashable, Sequence

from discviz.discourse.conflicts import edus_under, quoted_features, refers_to
from discviz.discourse.dialogue import Cdu, Dialogue, Relation, attributes
from discviz.discourse.edits.segments import joined_dialogues

BASE, OURS, THEIRS = SIDES = range(3)
Name = Hashable
"""A row; a tuple for a CDU or a relation; an id outside these dialogues; None for a lost EDU."""
Part = Cdu | Relation


class Side:
    """One version, as a single dialogue, with the names of its parts."""

    def __init__(self, dialogues: Sequence[Dialogue]) -> None:
        self.dialogues = dialogues
        self.whole = joined_dialogues(dialogues) if dialogues else Dialogue("", ())
        self.homes = [home for home, each in enumerate(dialogues) for _ in each.edus]
        """For each EDU of `whole`, its dialogue's index in `dialogues`."""
        self.rows: dict[int, int] = {}
        """The row that takes each EDU's links, by the EDU's position in `whole`."""
        self.places: dict[int, int] = {}
        """The position in `whole` of the EDU that has each row's words, by row."""
        self.names: dict[str, Name] = {}
        self.parts: dict[Name, Part] = {}

    def name_parts(self, base: "Side") -> None:
        """Name each CDU by its rows and each relation by its ends, numbering any repeats."""
        whole = self.whole
        self.names = {edu.id: self.rows.get(n) for n, edu in enumerate(whole.edus)}
        uses = Counter[Hashable]()

        def give(part: Part, name: Hashable) -> None:
            self.names[part.id] = name, uses[name]
            self.parts[self.names[part.id]] = part
            uses[name] += 1

        for cdu in whole.cdus:
            give(cdu, self.extent(cdu.id) or cdu.id)
        for cdu in whole.cdus:
            # A CDU that has only gained or lost members keeps the name that it has in the base.
            name, earlier = self.names[cdu.id], base.names.get(cdu.id)
            renamed = earlier in base.parts and earlier not in self.parts and name not in base.parts
            if renamed and self.extent(cdu.id) & base.extent(cdu.id):
                self.names[cdu.id], self.parts[earlier] = earlier, self.parts.pop(name)
        # Relations on relations go last, when their ends have names.
        depth = {
            r.id: sum(end in whole.relation_by_id for end in refers_to(r)) for r in whole.relations
        }
        for relation in sorted(whole.relations, key=lambda r: (depth[r.id], r.label)):
            give(relation, self.ends(relation))
        self.parts = {self.names[it.id]: it for it in whole.annotation}

    def extent(self, id_: str) -> frozenset[Name]:
        """The rows of the EDUs that a part holds or links."""
        return frozenset(self.names[edu.id] for edu in edus_under(self.whole, id_)) - {None}

    def ends(self, part: Part) -> tuple[Name, ...]:
        """The names of a part's ends or members. One outside these dialogues keeps its id."""
        return tuple(self.names.get(id_, id_) for id_ in refers_to(part))

    def content(self, name: Name) -> Hashable:
        """A relation's label or a CDU's members; None if this side lacks the part."""
        part = self.parts.get(name)
        if isinstance(part, Cdu):
            return frozenset(self.ends(part)) - {None}
        return part.label if part else None

    def state(self, name: Name) -> Hashable:
        """Everything about a part that a person can change; None if this side lacks it."""
        if not (part := self.parts.get(name)):
            return None
        return self.content(name), quoted_features(part.features), *attributes(part).values()

    def home(self, row: int) -> Dialogue | None:
        return self.dialogues[self.homes[self.places[row]]] if row in self.places else None

    def links_into(self, target: Name) -> dict[Name, Relation]:
        relations = ((name, it) for name, it in self.parts.items() if isinstance(it, Relation))
        return {name: it for name, it in relations if self.ends(it)[1] == target}
