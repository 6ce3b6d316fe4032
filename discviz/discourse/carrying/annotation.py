"""Merging three versions of the CDUs, relations and pins over EDUs that are merged already.

Ids differ between versions, so here each part has a *name*: a number that its counterparts
share. An EDU's name is its row. An end that lies outside these dialogues keeps its id.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from discviz.discourse.carrying.text import Text, Version, listed, quoted
from discviz.discourse.carrying.wording import NEW, OLD, OURS, chosen_features
from discviz.discourse.dialogue import Cdu, Edu, Pin, Relation
from discviz.discourse.edits.links import merged_features

Name = int | str
Part = tuple[int, str]
"""The number of a dialogue, and an id in it."""
Trio = list[Part | None]
"""A part in each version."""
_GONE = -1
_NONE = Version(())


class _State(NamedTuple):
    """What a version says of a part, in a form that is equal if another says the same."""

    claim: Hashable
    """A relation's ends and label, or a CDU's members."""
    notes: str
    by_model: bool


class _Side:
    """One version's parts, and the names that they have so far."""

    def __init__(self, version: Version, heirs: dict[int, int]) -> None:
        self.dialogues = version.dialogues
        self.parts: dict[Part, Edu | Cdu | Relation] = {
            (home, part.id): part for home, each in enumerate(self.dialogues) for part in each.parts
        }
        self.items = {key: part for key, part in self.parts.items() if not isinstance(part, Edu)}
        self._anywhere = {part[1]: part for part in self.parts}
        self.names = {
            (home, edu.id): heirs.get(place, _GONE)
            for place, (home, edu) in enumerate(zip(version.homes, version.edus, strict=True))
        }

    def find(self, home: int, id_: str) -> Part:
        return (home, id_) if (home, id_) in self.parts else self._anywhere.get(id_, (home, id_))

    def name(self, home: int, id_: str) -> Name:
        return self.names.get(self.find(home, id_), id_)

    def refers(self, part: Part) -> tuple[Name, ...]:
        return tuple([self.name(part[0], id_) for id_ in _referred(self.parts[part])])

    def state(self, part: Part) -> _State:
        item, refers = self.items[part], self.refers(part)
        claim = (refers, item.label) if isinstance(item, Relation) else frozenset(refers) - {_GONE}
        return _State(claim, listed(item.features), item.by_model)

    def edus(self, part: Part) -> list[Part]:
        """All the EDUs that a part holds or links."""
        found = [part]
        for each in found:
            inside = (self.find(each[0], id_) for id_ in _referred(self.parts.get(each)))
            found += [one for one in dict.fromkeys(inside) if one not in found]
        return [each for each in found if isinstance(self.parts.get(each), Edu)]

    def rows(self, part: Part) -> frozenset[int]:
        return frozenset(self.names[each] for each in self.edus(part)) - {_GONE}

    def described(self, part: Part) -> str:
        item = self.parts.get(part)
        if isinstance(item, Relation):
            ends = (self._words(self.find(part[0], id_)) for id_ in _referred(item))
            words = f"{item.label} {' → '.join(ends)}"
        else:
            words = f"CDU {self._words(part)}"
        return f"{words} ({notes})" if item and (notes := listed(item.features)) else words

    def _words(self, part: Part) -> str:
        edus = (self.parts[each] for each in self.edus(part))
        return quoted(*(edu for edu in edus if isinstance(edu, Edu)))


def _referred(item: Edu | Cdu | Relation | None) -> tuple[str, ...]:
    if isinstance(item, Relation):
        return item.source, item.target
    return item.members if isinstance(item, Cdu) else ()


Key = Callable[[_Side, Part], Hashable]
_CDU_KEYS: tuple[Key, ...] = (
    lambda side, part: (side.rows(part), part[1]),
    lambda side, part: side.rows(part) or None,
    lambda side, part: min(side.rows(part), default=None),
    lambda side, part: max(side.rows(part), default=None),
)
_LINK_KEYS: tuple[Key, ...] = (
    lambda side, part: (side.state(part).claim, part[1]),
    lambda side, part: side.state(part).claim,
    lambda side, part: frozenset(side.refers(part)),
    lambda side, part: side.refers(part)[1],
)
"""The surest first. The first three tell that both added the same; the last, a change of parent."""


class Annotation:
    """The merged parts by name, each with the names that it refers to."""

    def __init__(self, versions: Sequence[Version], text: Text, three_way: bool) -> None:
        self._text = text
        self._sides = [
            _Side(version, {at: n for n, row in enumerate(text.rows) for at in row.heirs[number]})
            for number, version in enumerate(
                versions if three_way else (_NONE, versions[OURS], _NONE)
            )
        ]
        self._numbers = count(len(text.rows))
        self.parts: dict[int, tuple[Cdu | Relation, tuple[Name, ...]]] = {}
        self._trios: dict[int, Trio] = {}
        for kind, keys, both in ((Cdu, _CDU_KEYS, 2), (Relation, _LINK_KEYS, 3)):
            self._match(kind, keys, both)
        disputes = {name: self._merge(name, trio) for name, trio in self._trios.items()}
        self._prune()
        for name, trio in self._trios.items():
            # What had to be dropped has been said already.
            for dispute in disputes[name] if name in self.parts or not trio[OURS] else ():
                self._dispute("change", OURS if trio[OURS] else NEW, name, dispute)

    def _match(self, kind: type, keys: Sequence[Key], both: int) -> None:
        """Name the parts of one kind. The first `both` keys may pair what both versions added."""
        old, ours, new = (
            [part for part, item in side.parts.items() if isinstance(item, kind)]
            for side in self._sides
        )
        was_ours = self._paired(OURS, ours, OLD, old, keys)
        was_new = self._paired(NEW, new, OLD, old, keys)
        added = [part for part in new if part not in was_new]
        twins = self._paired(NEW, added, OURS, [p for p in ours if p not in was_ours], keys[:both])
        is_ours = {was: part for part, was in was_ours.items()}
        trios: list[Trio] = []
        for part in new:
            was = was_new.get(part)
            trios.append([was, is_ours.get(was) if was else twins.get(part), part])
        taken = {trio[OURS] for trio in trios}
        trios += [[was_ours.get(part), part, None] for part in ours if part not in taken]
        for trio in trios:
            self._trios[name := next(self._numbers)] = trio
            for side, each in zip(self._sides, trio, strict=True):
                if each:
                    side.names[each] = name

    def _paired(
        self, version: int, parts: list[Part], other: int, others: list[Part], keys: Sequence[Key]
    ) -> dict[Part, Part]:
        pairs: dict[Part, Part] = {}
        for key in keys if others else ():
            used, waiting = set(pairs.values()), defaultdict(list)
            for part in reversed(others):
                if part not in used:
                    waiting[key(self._sides[other], part)].append(part)
            for part in parts if waiting else ():
                known = None if part in pairs else key(self._sides[version], part)
                if known not in (None, _GONE) and waiting[known]:
                    pairs[part] = waiting[known].pop()
        return pairs

    def _states(self, trio: Trio) -> list[_State | None]:
        return [
            side.state(part) if part else None for side, part in zip(self._sides, trio, strict=True)
        ]

    def _merge(self, name: int, trio: Trio) -> list[str]:
        """Gives what is to be said of it, if both versions have changed it."""
        if (own := trio[OURS]) and not (trio[OLD] or trio[NEW]):
            self.parts[name] = self._sides[OURS].items[own], self._sides[OURS].refers(own)
            return []
        old, ours, new = states = self._states(trio)
        disputes: list[str] = []
        version = NEW if ours in (old, new) else OURS
        if ours and new:
            version = NEW if ours.claim in (old and old.claim, new.claim) else OURS
        if not (part := trio[version]):
            return (
                ["is deleted here, and changed in the new version"] if len({*states}) == 3 else []
            )
        item = self._sides[version].items[part]
        if ours and new and (its := trio[NEW]):
            if version == OURS and new.claim != (old and old.claim):
                disputes.append(f"is {self._sides[NEW].described(its)} in the new version")
            notes = [
                side.items[p].features if p else ()
                for side, p in zip(self._sides, trio, strict=True)
            ]
            item = replace(
                item,
                id=its[1],
                features=chosen_features(notes[OLD], notes[OURS], notes[NEW], disputes),
                by_model=ours.by_model and new.by_model,
            )
        elif ours and old:
            disputes.append("is changed here, and deleted in the new version")
        self.parts[name] = item, self._sides[version].refers(part)
        return disputes

    def _prune(self) -> None:
        """Drop what has lost an end or all its members, or has become a loop or a repeat."""
        size, before = len(self._text.rows), None
        while before != len(self.parts):
            before, seen = len(self.parts), dict[Hashable, int]()
            for name, (item, refers) in list(self.parts.items()):
                left = tuple(
                    each
                    for each in refers
                    if isinstance(each, str) or 0 <= each < size or each in self.parts
                )
                if isinstance(item, Cdu):
                    self.parts[name] = item, tuple(dict.fromkeys(left))
                    if refers and not left:
                        self._drop(name, "has gone with its words")
                elif left != refers:
                    self._drop(name, "has gone with one of its ends")
                elif left[0] == left[1] and item.source != item.target:
                    self._drop(name, "has gone, since its ends are now one EDU")
                elif (first := seen.setdefault((left, item.label), name)) != name:
                    self._absorb(first, name)

    def _absorb(self, first: int, repeat: int) -> None:
        one, two = self.parts[first][0], self.parts[repeat][0]
        in_use = any(repeat in refers for _, refers in self.parts.values())
        # Links that were equal from the start are the annotator's own business.
        pairs = zip(self._sides, self._trios[first], self._trios[repeat], strict=True)
        equal = any(a and b and _referred(s.items[a]) == _referred(s.items[b]) for s, a, b in pairs)
        if not (equal or in_use):
            notes = merged_features(one.features, two.features)
            item = replace(one, features=notes, by_model=one.by_model and two.by_model)
            self.parts[first] = item, self.parts.pop(repeat)[1]

    def _drop(self, name: int, why: str) -> None:
        """It is said unless the new version has itself removed what was left as it was."""
        item, trio = self.parts.pop(name)[0], self._trios[name]
        old, *states = self._states(trio)
        for version, state in zip((OURS, NEW), states, strict=True):
            if state and state != old:
                kind = "CDU" if isinstance(item, Cdu) else "link"
                self._dispute(kind, version, name, why)
                return

    def _dispute(self, kind: str, version: int, name: int, words: str) -> None:
        side, part = self._sides[version], self._trios[name][version]
        assert part
        row = max(side.rows(part), default=0)
        self._text.disputes.append((row, kind, f"{side.described(part)} {words}."))

    def pins(self) -> Iterator[tuple[Name, Name, Pin]]:
        side = self._sides[OURS]
        for home, dialogue in enumerate(side.dialogues):
            for pin in dialogue.pins:
                yield side.name(home, pin.source), side.name(home, pin.target), pin

    def row_of(self, name: Name) -> int | None:
        """That of the first EDU that a part names, which decides the dialogue that holds it."""
        waiting = [name]
        for each in waiting:
            if isinstance(each, int) and each not in self.parts:
                return each
            if isinstance(each, int):
                waiting += [one for one in self.parts[each][1] if one not in waiting]
        return None
