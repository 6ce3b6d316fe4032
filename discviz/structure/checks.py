"""What is wrong, or worth a look, in an annotation. Nothing here ever blocks an edit."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Literal, NamedTuple

from discviz.base.words import counted
from discviz.discourse.dialogue import Dialogue, Relation, is_placeholder
from discviz.discourse.labels import Inventory
from discviz.structure.distribution import distribute
from discviz.structure.naming import Names
from discviz.structure.units import Units

Severity = Literal["error", "notice"]

# A notice is something that published annotations do on purpose.
KINDS: dict[str, Severity] = {
    "cycle": "error",
    "duplicate-link": "error",
    "link-across-dialogues": "error",
    "unknown-label": "error",
    "placeholder-label": "error",
    "empty-cdu": "error",
    "cdu-inside-itself": "error",
    "overlapping-edus": "error",
    "overlapping-cdus": "notice",
    "distribution-loop": "notice",
    "unattached": "notice",
    "several-roots": "notice",
    "many-headed-cdu": "notice",
    "link-into-cdu": "notice",
    "backward-link": "notice",
    "self-acknowledgement": "notice",
    "right-frontier": "notice",
    "unconfirmed": "notice",
    "unannotated": "notice",
}
SILENCED = "silenced checks"
"""The key in a project's memory of the kinds that its user does not want to see."""
SILENCED_BY_DEFAULT = ("right-frontier",)
"""Speakers do answer closed units, and published gold keeps those links."""
_MOST_CYCLES = 20


class Finding(NamedTuple):
    """One fault, or one thing worth a look."""

    kind: str
    severity: Severity
    message: str
    ids: tuple[str, ...]
    """The units and relations concerned, the one to look at first."""


def check(dialogue: Dialogue, inventory: Inventory) -> list[Finding]:
    """Errors first, then in reading order."""
    checker = _Checker(dialogue, inventory)
    findings = [
        *checker.relations(),
        *checker.cycles(),
        *checker.cdus(),
        *checker.attachment(),
        *checker.frontier(),
        *checker.spans(),
    ]
    return sorted(findings, key=lambda found: (found.severity != "error", checker.place(found)))


def _finding(kind: str, message: str, *ids: str) -> Finding:
    return Finding(kind, KINDS[kind], message, tuple(dict.fromkeys(ids)))


class _Checker:
    def __init__(self, dialogue: Dialogue, inventory: Inventory) -> None:
        self.dialogue, self.inventory = dialogue, inventory
        self.units, self.names = Units(dialogue), Names(dialogue)
        self.heads = distribute(dialogue, "head", inventory)
        self.known = dialogue.part_ids
        self.contents = {cdu.id: self.units.inside(cdu.id) for cdu in dialogue.cdus}
        self.holders: defaultdict[str, list[str]] = defaultdict(list)
        for cdu in dialogue.cdus:
            for member in dict.fromkeys(cdu.members):
                self.holders[member].append(cdu.id)
        self.incoming: defaultdict[str, list[Relation]] = defaultdict(list)
        for relation in dialogue.relations:
            self.incoming[relation.target].append(relation)

    def place(self, finding: Finding) -> tuple[int, ...]:
        """A sort key: the first EDU of what the finding is about."""
        id_ = finding.ids[0] if finding.ids else ""
        relation = self.dialogue.relation_by_id.get(id_)
        return self.units.edus(relation.target if relation else id_)[:1]

    def relations(self) -> Iterator[Finding]:
        seen: dict[tuple[str, str, str], str] = {}
        for relation in self.dialogue.relations:
            key = relation.source, relation.target, self.inventory[relation.label].name
            faults = list(self._faults(relation))
            if seen.setdefault(key, relation.id) != relation.id:
                faults.append(("duplicate-link", "is there twice"))
            for kind, fault in faults:
                yield _finding(kind, f"{self.names.full(relation.id)} {fault}", relation.id)
        proposed = [r.id for r in self.dialogue.relations if r.by_model]
        proposed += [cdu.id for cdu in self.dialogue.cdus if cdu.by_model]
        if proposed:
            count = counted(len(proposed), "proposal")
            yield _finding("unconfirmed", f"{count} of the model not yet confirmed", *proposed)

    def _faults(self, relation: Relation) -> Iterator[tuple[str, str]]:
        dialogue, source, target = self.dialogue, relation.source, relation.target
        if is_placeholder(relation.label):
            yield "placeholder-label", "has no label yet"
        elif relation.label not in self.inventory:
            yield "unknown-label", f"has a label that the {self.inventory.name} inventory lacks"
        if source not in self.known or target not in self.known:
            yield "link-across-dialogues", "has an end outside this dialogue"
        first, second = self.units.head(source), self.units.head(target)
        if first is None or second is None or source == target:
            return
        if not set(self.units.edus(source)).isdisjoint(self.units.edus(target)):
            yield "distribution-loop", "joins units that share an EDU, which becomes a loop"
        elif cdu := next((c for c in self.holders[target] if source not in self.contents[c]), None):
            yield "link-into-cdu", f"enters the CDU {self.names.unit(cdu)} from outside"
        if first > second and dialogue.turns[first] != dialogue.turns[second]:
            yield "backward-link", "points back to an earlier turn"
        speakers = {dialogue.speakers[i] for end in (source, target) for i in self.units.edus(end)}
        acknowledges = self.inventory[relation.label] == self.inventory["Acknowledgement"]
        if acknowledges and len(speakers) == 1 and not dialogue.monologue:
            yield "self-acknowledgement", "acknowledges its own speaker"

    def cycles(self) -> Iterator[Finding]:
        relations, edus = self.dialogue.relations, self.dialogue.edus
        reported = set()
        for nodes, ids in self._cycles([(r.source, r.target, r.id) for r in relations]):
            reported.update(ids)
            yield _finding("cycle", f"Cycle: {' → '.join(map(self.names.unit, nodes))}", *ids)
        edges = [
            (edus[link.source].id, edus[link.target].id, origin.relations[0])
            for link, origin in self.heads.items()
            if reported.isdisjoint(origin.relations)
        ]
        for nodes, ids in self._cycles(edges):
            path = " → ".join(map(self.names.unit, nodes))
            yield _finding("distribution-loop", f"Loop once CDUs become their heads: {path}", *ids)

    def _cycles(self, edges: list[tuple[str, str, str]]) -> Iterator[tuple[list[str], list[str]]]:
        """Cycles that share no edge, as their nodes (the first again at the end) and edges' ids."""
        ids = {(source, target): id_ for source, target, id_ in edges}
        for _ in range(_MOST_CYCLES):
            order = TopologicalSorter[str]()
            for source, target in ids:
                order.add(target, source)
            try:
                order.prepare()
                return
            except CycleError as error:
                ring: list[str] = error.args[1][1:]
                first = ring.index(min(ring, key=self.units.edus))
                nodes = ring[first:] + ring[: first + 1]
                yield nodes, [ids.pop(edge) for edge in pairwise(nodes)]

    def cdus(self) -> Iterator[Finding]:
        name = self.names.unit
        for cdu in self.dialogue.cdus:
            title = f"The CDU {name(cdu.id)}"
            if cdu.id in self.contents[cdu.id]:
                yield _finding("cdu-inside-itself", f"{title} contains itself", cdu.id)
            if not self.known.issuperset(cdu.members):
                yield _finding("link-across-dialogues", f"{title} reaches another dialogue", cdu.id)
            elif not self.units.edus(cdu.id):
                yield _finding("empty-cdu", "A CDU holds no EDU", cdu.id)
            # A run of game events is grouped with no links inside it.
            has_talk = any(not self.dialogue.edus[at].event for at in self.units.edus(cdu.id))
            if has_talk and len(heads := self.units.head_candidates(cdu.id)) > 1:
                listed = ", ".join(map(name, heads))
                yield _finding("many-headed-cdu", f"{title} has several heads: {listed}", cdu.id)
        for member, holders in self.holders.items():
            if len(holders) > 1:
                message = f"{name(member)} is in the CDUs {' and '.join(map(name, holders))}"
                yield _finding("overlapping-cdus", message, *holders)

    def attachment(self) -> Iterator[Finding]:
        dialogue, name = self.dialogue, self.names.unit
        if len(dialogue.edus) < 2:
            return
        if not dialogue.relations:
            yield _finding("unannotated", "No relation yet", dialogue.edus[0].id)
            return
        ends = {end for r in dialogue.relations for end in (r.source, r.target)}
        for id_ in (*dialogue.position, *dialogue.cdu_by_id):
            if id_ not in ends and not self.holders[id_] and self.units.edus(id_):
                yield _finding("unattached", f"{name(id_)} is linked to nothing", id_)
        # A member without a parent belongs to its CDU, and is reported as a further head.
        inner = {
            position
            for cdu in dialogue.cdus
            for position in set(self.units.edus(cdu.id)) - {self.units.head(cdu.id)}
        }
        sources_only = (
            {link.source for link in self.heads} - {link.target for link in self.heads} - inner
        )
        if len(roots := [dialogue.edus[position].id for position in sorted(sources_only)]) > 1:
            message = f"Several roots: {', '.join(map(name, roots))}"
            yield _finding("several-roots", message, *roots[1:], roots[0])

    def frontier(self) -> Iterator[Finding]:
        """Each speaker's latest EDU has its own frontier, as talk may run in several threads."""
        dialogue, latest = self.dialogue, dict[str, str]()
        arriving = defaultdict(list)
        for relation in dialogue.relations:
            source, target = map(self.units.edus, (relation.source, relation.target))
            if source and target and source[-1] < target[0] - 1:
                arriving[target[0]].append(relation)
        for position, edu in enumerate(dialogue.edus):
            for relation in arriving[position]:
                if not self._is_open(relation.source, latest.values()):
                    message = f"{self.names.full(relation.id)} is off the right frontier"
                    yield _finding("right-frontier", message, relation.id)
            latest[edu.speaker] = edu.id

    def _is_open(self, unit: str, last: Iterable[str]) -> bool:
        """Whether it is one of the last EDUs, or holds or subordinates a unit that is open."""
        waiting, start = list(last), self.units.edus(unit)[0]
        seen = set(waiting)
        if unit in seen:
            return True
        while waiting:
            below = waiting.pop()
            if not (edus := self.units.edus(below)) or edus[-1] < start:
                continue
            # A coordinating link closes its source, and leaves open what lies above that.
            above = [
                (r.source, not self.inventory[r.label].coordinating) for r in self.incoming[below]
            ]
            above += [(cdu, True) for cdu in self.holders[below]]
            # What is not attached yet closes nothing.
            if not above and edus[0]:
                above = [(self.dialogue.edus[edus[0] - 1].id, True)]
            if (unit, True) in above:
                return True
            waiting += {id_ for id_, _ in above} - seen
            seen.update(id_ for id_, _ in above)
        return False

    def spans(self) -> Iterator[Finding]:
        reach, holder = 0, ""
        for start, end, id_ in sorted((*s, e.id) for e in self.dialogue.edus for s in e.spans):
            if start < reach and id_ != holder:
                message = f"EDUs {self.names.unit(holder)} and {self.names.unit(id_)} overlap"
                yield _finding("overlapping-edus", message, holder, id_)
            if end > reach:
                reach, holder = end, id_
