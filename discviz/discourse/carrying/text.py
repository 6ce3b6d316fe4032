"""Merging three versions of some dialogues' EDUs, and putting them in order and in dialogues."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from discviz.base.words import shortened
from discviz.discourse.carrying.alignment import components, correspondence
from discviz.discourse.carrying.wording import (
    NEW,
    OLD,
    OURS,
    VERSIONS,
    Taking,
    context_parts,
    merged,
)
from discviz.discourse.dialogue import Dialogue, Edu, is_placeholder, line_of
from discviz.discourse.edits.ids import new_id

Region = tuple[list[int], ...]
"""For each version, the places of EDUs that stand for each other."""


class Version:
    """Some dialogues, with their EDUs in one row."""

    def __init__(self, dialogues: Sequence[Dialogue]) -> None:
        self.dialogues = dialogues
        self.edus = [edu for dialogue in dialogues for edu in dialogue.edus]
        self.homes = [home for home, dialogue in enumerate(dialogues) for _ in dialogue.edus]
        """The dialogue of each EDU, by its number."""
        self.ids = {edu.id for edu in self.edus}


class Row(NamedTuple):
    """An EDU of the result."""

    edu: Edu
    heirs: list[list[int]]
    """For each version, the places of the EDUs whose links it takes."""
    homes: list[int | None]
    """For each version, the dialogue that it lies in or would lie in."""


class Text:
    """The merged EDUs, and the disputes over them, each with the row that it is near."""

    def __init__(self, versions: Sequence[Version], taking: Taking, same_ids: bool) -> None:
        self._versions, self._taking = versions, taking
        self.rows: list[Row] = []
        self.disputes: list[tuple[int, str, str]] = []
        self._regions = list(self._found(same_ids))
        self._near = {
            version: self._neighbours(other, version)
            for version, other in ((OURS, NEW), (NEW, OURS))
        }
        for number in self._order():
            self._add(number)

    def recut(self, one: int, two: int) -> bool:
        """Whether two versions part the text into dialogues in different ways."""
        homes = self._versions[one].homes, self._versions[two].homes
        pairs = {(homes[0][a], homes[1][b]) for r in self._regions for a in r[one] for b in r[two]}
        return any(len(set(side)) < len(pairs) for side in zip(*pairs, strict=True))

    def _found(self, same_ids: bool) -> Iterator[Region]:
        old, ours, new = self._versions
        ties = []
        for version, trusted in ((OURS, self._taking.annotation), (NEW, same_ids)):
            other = self._versions[version]
            trusted = trusted and all(len(it.ids) == len(it.edus) for it in (old, other))
            pairs = correspondence(old.edus, other.edus, trusted)
            ties += [((OLD, a), (version, b)) for a, b in pairs]
        # Both may have added the same line.
        tied = {node for _, node in ties}
        mine, theirs = (
            [place for place in range(len(self._versions[v].edus)) if (v, place) not in tied]
            for v in (OURS, NEW)
        )
        if mine and theirs:
            added = correspondence(
                [ours.edus[a] for a in mine], [new.edus[b] for b in theirs], False
            )
            ties += [((OURS, mine[a]), (NEW, theirs[b])) for a, b in added]
        nodes = ((v, place) for v in VERSIONS for place in range(len(self._versions[v].edus)))
        for group in components(nodes, ties):
            yield tuple(sorted(place for v, place in group if v == each) for each in VERSIONS)

    def _in_order(self, version: int) -> list[int]:
        there = (number for number, region in enumerate(self._regions) if region[version])
        return sorted(there, key=lambda number: self._regions[number][version][0])

    def _neighbours(self, version: int, lacking: int) -> dict[int, tuple[int, int]]:
        """For each region that one version has and the other lacks: the nearest that both have.

        That is one in the same dialogue, before it (1) or else after it (-1).
        """
        near: dict[int, tuple[int, int]] = {}
        homes, order = self._versions[version].homes, self._in_order(version)
        for side in (-1, 1):
            last: dict[int, int] = {}
            for number in order[::side]:
                home = homes[self._regions[number][version][0]]
                if self._regions[number][lacking]:
                    last[home] = number
                elif home in last:
                    near[number] = last[home], side
        return near

    def _order(self) -> list[int]:
        """Ours, unless the new version has moved lines."""
        shared = [self._regions[number] for number in self._in_order(NEW)]
        places = [(self._versions[NEW].homes[r[NEW][0]], r[OLD][0]) for r in shared if r[OLD]]
        lead, other = (OURS, NEW) if places == sorted(places) else (NEW, OURS)

        def rank(number: int) -> tuple[float, int, list[int]]:
            region = self._regions[number]
            if region[lead]:
                return region[lead][0], 0, []
            if number not in self._near[lead]:
                return float("inf"), 0, region[other]
            neighbour, side = self._near[lead][number]
            return self._regions[neighbour][lead][0], side, region[other]

        return sorted(range(len(self._regions)), key=rank)

    def _add(self, number: int) -> None:
        region = self._regions[number]
        old, ours, new = runs = [
            [version.edus[place] for place in places]
            for version, places in zip(self._versions, region, strict=True)
        ]
        if len(old) == len(ours) == len(new) == 1 and (edu := self._plain(*old, *ours, *new)):
            self._put(number, edu, list(region), list(region))
        elif ours and new:
            gone = set(region[OURS])
            for piece in merged([old or ours, ours, new], self._taking):
                for dispute in piece.disputes:
                    self._dispute("words", f"{quoted(piece.edu)}: {dispute}.")
                heirs = [[region[v][at] for at in piece.heirs[v] if region[v]] for v in VERSIONS]
                owners = [region[v][at : at + 1] for v, at in enumerate(piece.owners)]
                self._put(number, piece.edu, heirs, owners)
                gone -= set(heirs[OURS])
            self._lose_notes([self._versions[OURS].edus[place] for place in sorted(gone)], old)
        elif not old:
            version = OURS if ours else NEW
            for place, edu in zip(region[version], runs[version], strict=True):
                if version == NEW and not self._taking.annotation:
                    edu = self._bare(edu)
                heirs = [[place] if each == version else [] for each in VERSIONS]
                self._put(number, edu, heirs, heirs)
        elif ours:
            self._lose_notes(ours, old)
            if self._taking.annotation and _said(ours) != _said(old):
                self._dispute("words", f"{quoted(*ours)} was corrected here, and has gone.")
        elif new and self._taking.annotation and _said(new) != _said(old):
            self._dispute("words", f"{quoted(*new)} is deleted here, and newly corrected.")

    def _bare(self, edu: Edu) -> Edu:
        """A new line for a layer that takes only words. Ids that go by position may be in use."""
        id_ = new_id() if edu.id in self._versions[OURS].ids else edu.id
        return Edu(id_, edu.speaker, edu.text, context=context_parts(edu)[0], event=edu.event)

    def _plain(self, old: Edu, ours: Edu, new: Edu) -> Edu | None:
        """Most EDUs need no merging, since one version has left them alone."""
        if self._taking.annotation:
            return new if ours is old or ours == old else None
        same = (old.speaker, old.text, old.context) == (new.speaker, new.text, new.context)
        return ours if same and old.event == new.event else None

    def _put(self, number: int, edu: Edu, heirs: list[list[int]], owners: list[list[int]]) -> None:
        homes: list[int | None] = []
        for version, places in enumerate(owners):
            if not places and (near := self._near.get(version, {}).get(number)):
                places = self._regions[near[0]][version]
            homes.append(self._versions[version].homes[places[0]] if places else None)
        lead = NEW if self._taking.annotation else OURS
        last = self.rows[-1] if self.rows else None
        if last and edu.spans and line_of(last.edu) == line_of(edu):
            # Joining two EDUs takes in what lies between their offsets, which may now be deleted.
            places = last.heirs[lead][-1:] + heirs[lead][:1]
            if places[1:] and places[1] != places[0] + 1:
                edu = replace(edu, spans=())
        self.rows.append(Row(edu, heirs, homes))

    def _lose_notes(self, gone: Sequence[Edu], old: Sequence[Edu]) -> None:
        """What the old version had is the new one's to remove, if it brings annotation."""
        known = {pair for edu in old for pair in _notes(edu)} if self._taking.annotation else ()
        for edu in gone:
            if notes := listed(_notes(edu), known):
                self._dispute("note", f"{quoted(edu)} has gone, and with it {notes}.")

    def _dispute(self, kind: str, message: str) -> None:
        self.disputes.append((len(self.rows), kind, message))


def _notes(edu: Edu) -> tuple[tuple[str, str], ...]:
    return edu.features + context_parts(edu)[1]


def listed(features: Sequence[tuple[str, str]], known: Container[tuple[str, str]] = ()) -> str:
    own = (pair for pair in features if not (is_placeholder(pair[1]) or pair in known))
    return ", ".join(f"{name} “{value}”" for name, value in own)


def _said(edus: Sequence[Edu]) -> tuple[set[str], str]:
    return {edu.speaker for edu in edus}, "".join("".join(edu.text.split()) for edu in edus)


def quoted(*edus: Edu) -> str:
    return f"“{shortened(' '.join(edu.text for edu in edus), 200)}”"
