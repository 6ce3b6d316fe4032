"""What each person answers at each point of a gold dialogue, and which points are questions."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from hashlib import blake2s
from itertools import chain, pairwise
from typing import Any, Literal, NamedTuple, get_args

from discviz.discourse.dialogue import ADDRESSEE, Dialogue, Relation, act_of, speaker_and_turn
from discviz.discourse.edits.segments import why_not_merge_edus
from discviz.discourse.layers import Layer
from discviz.structure.distribution import confirmed
from discviz.structure.units import Units
from discviz.team.curation.views import Extent, PersonView, cdus_by_extent, edu_starts, finished

QuestionKind = Literal["cuts", "cdus", "links", "links on links", "acts"]
KINDS: tuple[QuestionKind, ...] = get_args(QuestionKind)
"""In the order in which they are decided, since each is stated in terms of those before it."""

Answer = frozenset[Any]
"""Its items are offsets, `Extent`s, `Arc`s, `ArcOnArc`s, or the fields of an act."""
Votes = dict[int, dict[str, Answer]]
"""By the position of a gold EDU, and then by person."""
NOTHING: Answer = frozenset()


class Arc(NamedTuple):
    """A relation, between units of the gold dialogue."""

    source: Extent
    target: Extent
    label: str
    beyond: str = ""
    """The id of an end that lies in another dialogue. Its extent is empty."""

    @property
    def edu(self) -> int:
        """The position of the EDU at whose point the link is decided."""
        return (self.target or self.source)[0]


class ArcOnArc(NamedTuple):
    """A relation with another relation at an end. Each end is one unit, or that relation's two."""

    source: tuple[Extent, ...]
    target: tuple[Extent, ...]
    label: str

    @property
    def edu(self) -> int:
        return self.target[-1][0]


@dataclass(frozen=True)
class Question:
    """A point that the annotators' agreement did not decide."""

    kind: QuestionKind
    edu: int
    answers: Mapping[str, Answer]
    """The answers by person. Someone whose EDU only passes through this one has none."""
    key: str
    open: bool

    @property
    def keys(self) -> list[str]:
        """What settling stores: one key for each person whose answer the curator has seen."""
        return [short_hash(self.key, name) for name in self.answers]


class Ballot:
    """The answers on one gold dialogue. `work` has each person's finished version, by name."""

    def __init__(self, gold: Dialogue, work: Mapping[str, Dialogue], majority: bool) -> None:
        self.gold, self.work, self.majority = gold, work, majority
        self._votes: dict[QuestionKind, Votes] = {}

    @classmethod
    def of(cls, gold: Dialogue, people: Iterable[Layer], majority: bool) -> "Ballot":
        """People who corrected the same links agree by that alone, so then no majority decides."""
        by_name = sorted(people, key=lambda layer: layer.name)
        work = {layer: own for layer in by_name if (own := finished(layer, gold))}
        majority = majority and not any(layer.origin.corrects for layer in work)
        return cls(gold, {layer.name: own for layer, own in work.items()}, majority)

    def after(self, gold: Dialogue) -> "Ballot":
        """The ballot for an edited gold. What was worked out is kept where it still holds."""
        if gold is self.gold:
            return self
        ballot, old = Ballot(gold, self.work, self.majority), self.gold
        if gold.edus is old.edus or _lines(gold) == _lines(old):
            kept = ["starts", "views", "stretches", "same_cuts", "_all_flat"]
            if gold.cdus is old.cdus or ballot.cdus.keys() == self.cdus.keys():
                kept += "arcs", "arcs_on_arcs", "_votes"
            vars(ballot).update((name, vars(self)[name]) for name in kept if name in vars(self))
        return ballot

    @cached_property
    def starts(self) -> list[int]:
        return edu_starts(self.gold)

    @cached_property
    def views(self) -> dict[str, PersonView]:
        return {name: PersonView(own, self.gold, self.starts) for name, own in self.work.items()}

    @cached_property
    def same_cuts(self) -> bool:
        """Whether everyone has gold's EDUs, as they nearly always do."""
        return all(view.same_cuts for view in self.views.values())

    @cached_property
    def _all_flat(self) -> bool:
        return all(map(_is_flat, self.work.values()))

    @cached_property
    def cdus(self) -> dict[Extent, str]:
        return cdus_by_extent(self.gold)

    def start_key(self, person: str) -> str:
        """The key in `settled` which says that gold was started with this person's work."""
        return short_hash(person, self.majority)

    def key(self, kind: QuestionKind, at: int) -> str:
        return short_hash(kind, self.gold.edus[at].id)

    # The people's answers

    def votes(self, kind: QuestionKind) -> Votes:
        if kind not in self._votes:
            methods = self._cuts, self._cdus, self._links, self._links_on_links, self._acts
            self._votes[kind] = methods[KINDS.index(kind)]()
        return self._votes[kind]

    @cached_property
    def stretches(self) -> dict[int, int]:
        """The stretches between undoubted boundaries: each one's first EDU, and the next one's."""
        edus, views = self.gold.edus, self.views.values()
        sure = (
            at
            for at in range(1, len(edus))
            if all(self.starts[at] in view.cuts or at not in view.covered for view in views)
            or why_not_merge_edus(self.gold, edus[at - 1].id)
        )
        return dict(pairwise([0, *sure, len(edus)])) if edus else {}

    def _cuts(self) -> Votes:
        if self.same_cuts:
            return {}
        votes: Votes = defaultdict(dict)
        for name, view in self.views.items():
            cuts = sorted(view.cuts)
            for first, end in self.stretches.items():
                if first in view.covered:
                    low = bisect_right(cuts, self.starts[first])
                    votes[first][name] = frozenset(cuts[low : bisect_left(cuts, self.starts[end])])
        return votes

    def _cdus(self) -> Votes:
        votes: Votes = defaultdict(dict)
        found = {name: _by_edu((e[0], e) for e in view.cdus) for name, view in self.views.items()}
        for at in {at for own in found.values() for at in own} | {e[0] for e in self.cdus}:
            for name, view in self.views.items():
                own = found[name].get(at, NOTHING)
                # Someone who has a CDU's words as one EDU counts as agreeing with that CDU.
                whole = (e for other in found.values() for e in other.get(at, ()))
                if at in view.covered:
                    votes[at][name] = own | view.units.intersection(whole)
        return votes

    @cached_property
    def arcs(self) -> dict[str, dict[Arc, Relation]]:
        """Each person's relations, with their ends on the units that gold has."""
        if self.same_cuts and self._all_flat and not self.cdus:
            return {name: _flat_arcs(own) for name, own in self.work.items()}
        found = {
            name: [
                (r, heads, (view.end(r.source, self.cdus), view.end(r.target, self.cdus)))
                for r, heads in view.relations()
            ]
            for name, view in self.views.items()
        }
        # The units that anybody has at the source, or the target, of a link between two heads.
        used: dict[tuple[tuple[int, int], int], set[Extent]] = defaultdict(set)
        if self.cdus:
            for _, heads, ends in chain(*found.values()):
                for side, end in enumerate(ends):
                    used[heads, side].add(end)

        def lifted(view: PersonView, heads: tuple[int, int], side: int, end: Extent) -> Extent:
            """Someone without a CDU could only link to its head, and so does not disagree."""
            return max([end, *sorted(used[heads, side] - view.units)], key=len)

        arcs: dict[str, dict[Arc, Relation]] = {}
        for name, view in self.views.items():
            own = arcs[name] = {}
            for r, heads, (source, target) in found[name]:
                if source != target:
                    ends = lifted(view, heads, 0, source), lifted(view, heads, 1, target)
                    own[Arc(*ends, r.label)] = r
            for r, beyond in view.across():
                ends = view.end(r.source, self.cdus), view.end(r.target, self.cdus)
                own[Arc(*ends, r.label, beyond)] = r
        return arcs

    def _links(self) -> Votes:
        votes: Votes = defaultdict(dict)
        for name, view in self.views.items():
            for at in view.edus:
                votes[at][name] = NOTHING
            for arc in self.arcs[name]:
                answers = votes[arc.edu]
                answers[name] = answers.get(name, NOTHING) | {arc}
        return votes

    @cached_property
    def arcs_on_arcs(self) -> dict[str, dict[ArcOnArc, Relation]]:
        if self._all_flat:
            return {}
        found = {}
        for name, view in self.views.items():
            arcs = {relation.id: arc for arc, relation in self.arcs[name].items()}
            own = _on_arcs(view.own, arcs, partial(view.end, available=self.cdus))
            found[name] = {arc: view.own.relation_by_id[id_] for id_, arc in own.items()}
        return found

    def having(self, arc: Arc | ArcOnArc) -> dict[str, Relation]:
        """The people who have this link, each with their version of it."""
        if isinstance(arc, Arc):
            return {name: own[arc] for name, own in self.arcs.items() if arc in own}
        return {name: own[arc] for name, own in self.arcs_on_arcs.items() if arc in own}

    def _links_on_links(self) -> Votes:
        found = {
            name: _by_edu((arc.edu, arc) for arc in own) for name, own in self.arcs_on_arcs.items()
        }
        return {
            at: {
                name: found[name].get(at, NOTHING)
                for name, view in self.views.items()
                if at in view.covered
            }
            for at in {at for own in found.values() for at in own}
        }

    def _acts(self) -> Votes:
        """Someone who gave an EDU no act has no answer, since acts are often left for later."""
        votes: Votes = defaultdict(dict)
        for name, view in self.views.items():
            for at, edu in view.edus.items():
                if act := act_of(edu):
                    votes[at][name] = frozenset(act)
        for answers in votes.values():
            # An addressee alone came with the chat, and is no answer beside somebody's act.
            acted = {name for name, act in answers.items() if dict(act).keys() != {ADDRESSEE}}
            if acted:
                for name in answers.keys() - acted:
                    del answers[name]
        return votes

    # Gold's answers

    @cached_property
    def gold_arcs(self) -> dict[str, Arc]:
        """Gold's links, by id. Those on other links or on empty CDUs are left out."""
        units, parts, arcs = Units(self.gold), self.gold.part_ids, {}
        for r in confirmed(self.gold).relations:
            beyond = [end for end in (r.source, r.target) if end not in parts][:1]
            arc = Arc(units.edus(r.source), units.edus(r.target), r.label, *beyond)
            if (arc.source and arc.target) or (beyond and (arc.source or arc.target)):
                arcs[r.id] = arc
        return arcs

    @cached_property
    def gold_arcs_on_arcs(self) -> dict[str, ArcOnArc]:
        if _is_flat(self.gold):
            return {}
        return _on_arcs(confirmed(self.gold), self.gold_arcs, Units(self.gold).edus)

    def held(self, kind: QuestionKind) -> dict[int, Answer]:
        """What gold says now, at each point where it says something."""
        if kind == "cuts":
            stretches = self.stretches.items()
            return _by_edu((a, cut) for a, b in stretches for cut in self.starts[a + 1 : b])
        if kind == "acts":
            edus = enumerate(self.gold.edus)
            return _by_edu((at, field) for at, edu in edus for field in act_of(edu))
        if kind == "cdus":
            return _by_edu((extent[0], extent) for extent in self.cdus)
        arcs = self.gold_arcs if kind == "links" else self.gold_arcs_on_arcs
        return _by_edu((arc.edu, arc) for arc in arcs.values())

    # Deciding

    def agreed(self, answers: Mapping[str, Answer]) -> Answer:
        """The items that all have or, under `majority`, more than half."""
        different = set(answers.values())
        if len(different) == 1 or not self.majority:
            return frozenset.intersection(*different)
        counts = Counter(item for answer in answers.values() for item in answer)
        return frozenset(item for item, n in counts.items() if self._enough(n, len(answers)))

    def _enough(self, votes: int, voters: int) -> bool:
        return 2 * votes > voters if self.majority else votes == voters

    @cached_property
    def questions(self) -> Sequence[Question]:
        """The open and the settled questions, by kind and then in reading order."""
        settled, questions = set(self.gold.settled), []
        late = {name for name in self.work if self.start_key(name) not in settled}
        for kind in KINDS:
            held = self.held(kind)
            for at, answers in sorted(self.votes(kind).items()):
                ours = held.get(at, NOTHING)
                if not (others := {name for name, answer in answers.items() if answer != ours}):
                    continue
                agreed = self.agreed(answers)
                decided = self._enough(list(answers.values()).count(agreed), len(answers))
                # Work that came in after the start is not in gold yet, however unanimous.
                if decided and (ours == agreed or others.isdisjoint(late)):
                    continue
                key = self.key(kind, at)
                unseen = any(short_hash(key, name) not in settled for name in others)
                questions.append(Question(kind, at, answers, key, unseen))
        return questions

    @property
    def open(self) -> list[Question]:
        return [question for question in self.questions if question.open]

    @property
    def complete(self) -> bool:
        """Whether somebody has finished each part of the dialogue, and no question is open."""
        covered = {at for view in self.views.values() for at in view.covered}
        lacking = (at not in covered and not edu.event for at, edu in enumerate(self.gold.edus))
        return bool(self.work) and not any(lacking) and not self.open


def _is_flat(dialogue: Dialogue) -> bool:
    """Whether each relation joins two different EDUs of the dialogue."""
    at = dialogue.position
    return all(
        r.source in at and r.target in at and r.source != r.target for r in dialogue.relations
    )


@lru_cache(maxsize=1 << 14)
def _flat_arc(source: int, target: int, label: str) -> Arc:
    return Arc((source,), (target,), label)


def _flat_arcs(dialogue: Dialogue) -> dict[Arc, Relation]:
    at = dialogue.position
    return {_flat_arc(at[r.source], at[r.target], r.label): r for r in dialogue.relations}


def _on_arcs(
    dialogue: Dialogue, arcs: Mapping[str, Arc], extent: Callable[[str], Extent]
) -> dict[str, ArcOnArc]:
    """The relations with one of the `arcs` at an end, by id. Of equal ones, the last counts."""

    def end(id_: str) -> tuple[Extent, ...]:
        return (arcs[id_].source, arcs[id_].target) if id_ in arcs else (extent(id_),)

    found = {
        ArcOnArc(end(r.source), end(r.target), r.label): r.id
        for r in dialogue.relations
        if r.source in arcs or r.target in arcs
    }
    return {id_: arc for arc, id_ in found.items() if all((*arc.source, *arc.target))}


def _lines(dialogue: Dialogue) -> list[object]:
    return [(edu.text, speaker_and_turn(edu)) for edu in dialogue.edus]


def _by_edu(items: Iterable[tuple[int, object]]) -> dict[int, Answer]:
    found = defaultdict(list)
    for at, item in items:
        found[at].append(item)
    return {at: frozenset(each) for at, each in found.items()}


def short_hash(*parts: object) -> str:
    return blake2s(ascii(parts).encode(), digest_size=5).hexdigest()
