"""Merging dialogues that share words, where both sides have changed something."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import reduce
from itertools import combinations
from typing import Any

from discviz.base.collections import components, interleaved
from discviz.discourse.conflicts import Conflict, described, quoted
from discviz.discourse.dialogue import (
    Cdu,
    Dialogue,
    Edu,
    Features,
    Pin,
    Relation,
    act_of,
    attributes,
    feature,
)
from discviz.discourse.edits import links
from discviz.discourse.edits.ids import new_id
from discviz.discourse.edits.segments import merged_context
from discviz.discourse.line_versions import both_changed, three_way
from discviz.discourse.merging.side import BASE, OURS, SIDES, THEIRS, Name, Part, Side
from discviz.discourse.messages import Message, joined_messages, merged_messages, sent_back_unseen
from discviz.discourse.overlap import overlaps, places_in
from discviz.discourse.text import Text

# How far a dialogue is finished. Joined text has the lowest mark of its parts.
_UNFINISHED, _CAME_DONE, _REVIEWED = range(3)


class Merge:
    """Merges a group of dialogues on construction, into `dialogues` and `conflicts`."""

    def __init__(
        self,
        group: Sequence[Sequence[Dialogue]],
        text: Text,
        stands_alone: Callable[[Dialogue], bool],
    ) -> None:
        self._sides, self._stands_alone = list(map(Side, group)), stands_alone
        self._base, self._ours, self._theirs = self._sides
        self._disputes: list[tuple[int, str, str, Name | None]] = []
        """Each conflict's row, kind and message, and the target of any links in dispute."""
        self._edus: list[Edu] = []
        self._choose_edus(text)
        self._merge_notes()
        for side in self._sides:
            side.name_parts(self._base)
        self._parts: dict[Name, tuple[Part, tuple[Name, ...]]] = {}
        """Each CDU and relation of the result, with the names of its members or ends."""
        self._choose_parts()
        self._ids = self._unique_ids()
        self._homes = self._choose_homes()
        self.dialogues = list(self._dialogues())
        self.conflicts = list(self._conflicts())

    # EDUs

    def _stretches(self) -> list[tuple[list[list[int]], int, bool]]:
        """Each run of overlapping EDUs: its places by side, whose cuts win, and if cuts clash."""
        edus = [side.whole.edus for side in self._sides]
        ties = [
            ((one, found.ours), (two, found.theirs))
            for one, two in combinations(SIDES, 2)
            for found in overlaps(edus[one], edus[two])
        ]
        nodes = [(side, place) for side in SIDES for place in range(len(edus[side]))]
        stretches = []
        for group in map(sorted, components(nodes, ties)):
            places = [[place for its, place in group if its == side] for side in SIDES]
            cuts = [["".join(edus[s][at].text.split()) for at in places[s]] for s in SIDES]
            winner = THEIRS if cuts[OURS] in (cuts[BASE], cuts[THEIRS]) else OURS
            stretches.append((places, winner, both_changed(*cuts)))
        return stretches

    def _choose_edus(self, text: Text) -> None:
        edus, stretches = [side.whole.edus for side in self._sides], self._stretches()
        chosen = [(winner, place) for places, winner, _ in stretches for place in places[winner]]
        chosen.sort(key=lambda node: text.place(edus[node[0]][node[1]]))
        row_of = {node: row for row, node in enumerate(chosen)}
        self._edus = [edus[side][place] for side, place in chosen]
        for places, winner, disputed in stretches:
            rows = [row_of[winner, place] for place in places[winner]]
            result = [self._edus[row] for row in rows]
            for side, own in zip(self._sides, places, strict=True):
                its = [side.whole.edus[place] for place in own]
                side.rows |= {own[a]: rows[b] for a, b in places_in(its, result).items()}
                side.places |= {rows[a]: own[b] for a, b in places_in(result, its).items()}
            if disputed and rows and places[THEIRS]:
                other = " | ".join(edus[THEIRS][place].text for place in places[THEIRS])
                self._dispute(rows[0], f"The other version has the EDUs {quoted(other)}.")

    def _merge_notes(self) -> None:
        """Each row takes the notes and acts of all the EDUs whose links it takes."""
        sources = [defaultdict[int, list[Edu]](list) for _ in SIDES]
        for side, own_sources in zip(self._sides, sources, strict=True):
            for place, row in sorted(side.rows.items()):
                own_sources[row].append(side.whole.edus[place])
        for row, edu in enumerate(self._edus):
            notes = [_joined_features(each[row]) for each in sources]
            acts = [reduce(merged_context, map(act_of, each[row]), Features()) for each in sources]
            subject = quoted(edu.text)
            features = self._merged_features(notes, row, subject)
            context = edu.voice.context + self._merged_features(acts, row, subject)
            self._edus[row] = replace(edu, features=features, context=context)

    def _merged_features(self, trio: Sequence[Features], row: int, subject: str) -> Features:
        if not both_changed(*trio):
            return three_way(*trio)
        found = []
        for name in dict(trio[THEIRS] + trio[OURS]):
            # Glozz fills in placeholders whenever it saves, and those are nobody's change.
            values = [feature(each, name) for each in trio]
            winner = dict(trio[THEIRS if three_way(*values) == values[THEIRS] else OURS])
            if name in winner:
                found.append((name, winner[name]))
            if both_changed(*values):
                self._dispute_value(row, f"{subject}: {name}", values[OURS], values[THEIRS])
        return tuple(found)

    # CDUs and relations

    def _choose_parts(self) -> None:
        ours, theirs = self._ours, self._theirs
        # Where each side has given a unit another new parent, only ours is kept.
        contested = self._new_parents(ours, theirs) & self._new_parents(theirs, ours)
        disputed: dict[Name, int] = {}
        for name in interleaved(theirs.parts, ours.parts):
            trio = [side.parts.get(name) for side in self._sides]
            side = ours if trio[OURS] else theirs
            part = side.parts[name]
            target = side.ends(part)[1] if isinstance(part, Relation) else None
            if trio[OURS] and trio[THEIRS]:
                clashed = both_changed(*(each.content(name) for each in self._sides))
                self._merge_part(name)
            else:
                states = [each.state(name) for each in self._sides]
                rival = target in contested and not trio[BASE]
                clashed = both_changed(*states) or rival
                if three_way(*states) and (trio[OURS] or not rival):
                    self._parts[name] = part, side.ends(part)
            if clashed and target is not None:
                disputed.setdefault(target, self._row_of(side, part))
            elif clashed:
                other = theirs.parts.get(name)
                words = described(theirs.whole, other) if other else "deleted"
                own = described(side.whole, part) if trio[OURS] else "A CDU that is deleted here"
                self._dispute(self._row_of(side, part), f"{own} is {words} in the other version.")
        self._prune()
        self._dispute_parents(disputed)

    def _dispute_parents(self, rows: dict[Name, int]) -> None:
        """One conflict for each unit on whose incoming links the sides differ, at its row."""
        for target, row in rows.items():
            here, there = (
                "; ".join(described(it.whole, r) for r in it.links_into(target).values())
                for it in (self._ours, self._theirs)
            )
            message = f"Here: {here or 'no link'}. In the other version: {there or 'no link'}."
            self._dispute(row, message, target=target)

    def _new_parents(self, side: Side, other: Side) -> set[Name]:
        """The units to which a person has given a parent on this side alone."""
        elsewhere = self._base.parts.keys() | other.parts.keys()
        return {
            side.ends(part)[1]
            for name, part in side.parts.items()
            if isinstance(part, Relation) and not part.by_model and name not in elsewhere
        }

    def _merge_part(self, name: Name) -> None:
        """Merge a CDU or a relation that both sides have."""
        base, ours, theirs = self._sides
        side = theirs if ours.content(name) in (base.content(name), theirs.content(name)) else ours
        part = side.parts[name]
        notes = [it.parts[name].features if name in it.parts else () for it in self._sides]
        row, subject = self._row_of(side, part), described(side.whole, part)
        features = self._merged_features(notes, row, subject)
        if isinstance(part, Relation):
            part = replace(part, **self._merged_attributes(name, row, subject))
        # What a person has confirmed on either side stays confirmed.
        by_model = ours.parts[name].by_model and theirs.parts[name].by_model
        part = replace(part, id=theirs.parts[name].id, features=features, by_model=by_model)
        self._parts[name] = part, side.ends(side.parts[name])

    def _merged_attributes(self, name: Name, row: int, subject: str) -> dict[str, Any]:
        base, ours, theirs = (attributes(side.parts.get(name)) for side in self._sides)
        for key in base:
            if both_changed(base[key], ours[key], theirs[key]):
                self._dispute_value(row, f"{subject}: {key}", ours[key], theirs[key])
        return {key: three_way(base[key], ours[key], theirs[key]) for key in base}

    def _row_of(self, side: Side, part: Part) -> int:
        rows = (row for row in side.extent(part.id) if isinstance(row, int))
        return max(rows, default=0)

    def _prune(self) -> None:
        """Drop what has lost an end or all its members, or has become a loop."""
        before = None
        while before != len(self._parts):
            before = len(self._parts)
            for name, (part, ends) in list(self._parts.items()):
                left = tuple(
                    end for end in ends if isinstance(end, int | str) or end in self._parts
                )
                if isinstance(part, Cdu) and (left or not ends):
                    self._parts[name] = part, tuple(dict.fromkeys(left))
                elif isinstance(part, Cdu) or left != ends:
                    self._drop(name, "has gone with one of its ends")
                elif ends[0] == ends[1] and part.source != part.target:
                    self._drop(name, "has gone, since its ends are now one EDU")

    def _drop(self, name: Name, why: str) -> None:
        """Remove a part. That is a conflict only if a side has made or changed it."""
        del self._parts[name]
        for side in (self._ours, self._theirs):
            if (part := side.parts.get(name)) and side.state(name) != self._base.state(name):
                kind = "CDU" if isinstance(part, Cdu) else "link"
                message = f"{described(side.whole, part)} {why}."
                self._dispute(self._row_of(side, part), message, kind)
                return

    def _unique_ids(self) -> dict[Name, str]:
        """An id for each row and part. If both sides use an id, theirs keeps it."""
        wanted: dict[Name, str] = {row: edu.id for row, edu in enumerate(self._edus)}
        wanted |= {name: part.id for name, (part, _) in self._parts.items()}
        theirs = self._theirs.names
        ids, taken = dict[Name, str](), set[str]()
        for name in sorted(wanted, key=lambda it: theirs.get(wanted[it]) != it):
            ids[name] = new_id() if wanted[name] in taken else wanted[name]
            taken.add(ids[name])
        return ids

    # Dialogues

    def _split_differently(self, one: Side, two: Side) -> bool:
        """Whether two sides divide their common text into dialogues in different ways."""
        rows = one.places.keys() & two.places.keys()
        pairs = {(one.homes[one.places[row]], two.homes[two.places[row]]) for row in rows}
        return any(len(set(homes)) < len(pairs) for homes in zip(*pairs, strict=True))

    def _leader(self) -> Side:
        """The side whose division of the text into dialogues is followed."""
        base, ours, theirs = self._sides
        rows = range(len(self._edus))
        # A finished part is kept apart from the rest only until that is finished too.
        rejoins = len({each.reviewed for each in ours.dialogues}) > 1 and all(
            marks[BASE] < marks[THEIRS] == _REVIEWED for marks in map(self._marks, rows)
        )
        ours_leads = (self._split_differently(base, ours) and not rejoins) or not base.dialogues
        if (
            ours_leads
            and self._split_differently(base, theirs)
            and self._split_differently(ours, theirs)
        ):
            self._dispute(0, "The other version parts these dialogues otherwise.")
        return ours if ours_leads else theirs

    def _choose_homes(self) -> list[Dialogue]:
        """For each row, the dialogue of ours or of theirs that it goes to."""
        lead, rows = self._leader(), range(len(self._edus))
        other = self._theirs if lead is self._ours else self._ours
        homes = [lead.home(row) for row in rows]
        # A row that the leading version lacks stays with its neighbours in the other.
        for order in (rows, reversed(rows)):
            last: dict[int, Dialogue | None] = {}
            for row in order:
                key = id(other.home(row))
                last[key] = homes[row] = homes[row] or last.get(key)
        self._keep_finished_apart(homes, lead)
        return [home for row in rows if (home := homes[row] or other.home(row))]

    def _keep_finished_apart(self, homes: list[Dialogue | None], lead: Side) -> None:
        """Split a dialogue of which their side has finished only some rows."""
        ours, theirs, rows = self._ours, self._theirs, range(len(homes))
        finished = {row for row in rows if self._mark(row) and not self._marks(row)[OURS]}
        mixed = {id(homes[row]) for row in rows if not self._mark(row)}
        finished_homes = {id(home): home for row in finished if (home := homes[row])}
        mixed &= {
            key for key, it in finished_homes.items() if lead is ours or self._stands_alone(it)
        }
        for row in rows:
            if id(homes[row]) in mixed:
                homes[row] = (theirs if row in finished else ours).home(row)

    def _marks(self, row: int) -> list[int]:
        """Each side's mark for a row. A side that lacks the row has the base's."""
        marks: list[int] = []
        for side in self._sides:
            if home := side.home(row):
                unreviewed = _CAME_DONE if home.came_done else _UNFINISHED
                marks.append(_REVIEWED if home.reviewed else unreviewed)
            else:
                marks.append(marks[BASE] if marks else _UNFINISHED)
        return marks

    def _mark(self, row: int) -> int:
        """The merged mark. Theirs does not count if they have not seen the row sent back."""
        marks, ours, theirs = self._marks(row), self._ours.home(row), self._theirs.home(row)
        unseen = ours and theirs and sent_back_unseen(ours.messages, theirs.messages)
        return marks[OURS] if unseen else three_way(*marks)

    def _dialogues(self) -> Iterator[Dialogue]:
        if not self._homes:
            return
        rows_of, parts_of = defaultdict[int, list[int]](list), defaultdict[int, list[Part]](list)
        for row, home in enumerate(self._homes):
            rows_of[id(home)].append(row)
        for name, (part, ends) in self._parts.items():
            ids = tuple(end if isinstance(end, str) else self._ids[end] for end in ends)
            if isinstance(part, Cdu):
                part = replace(part, id=self._ids[name], members=ids)
            else:
                part = replace(part, id=self._ids[name], source=ids[0], target=ids[1])
            parts_of[id(self._homes[self._first_row(name)])].append(part)
        pins = three_way(*(list(self._pins(side)) for side in self._sides))
        for key, rows in rows_of.items():
            edus = tuple(replace(self._edus[row], id=self._ids[row]) for row in rows)
            own = {edu.id for edu in edus}
            mark = min(self._mark(row) for row in rows)
            yield replace(
                self._dialogue_fields(rows),
                edus=edus,
                cdus=tuple(part for part in parts_of[key] if isinstance(part, Cdu)),
                relations=tuple(part for part in parts_of[key] if isinstance(part, Relation)),
                pins=tuple(pin for pin in pins if {pin.source, pin.target} <= own),
                reviewed=mark == _REVIEWED,
                came_done=mark == _CAME_DONE,
            )

    def _first_row(self, name: Name) -> int:
        """The row of the first EDU that a part names, which decides the part's dialogue."""
        waiting = [name]
        for each in waiting:
            if isinstance(each, int):
                return each
            if each in self._parts:
                waiting += [end for end in self._parts[each][1] if end not in waiting]
        return 0

    def _pins(self, side: Side) -> Iterator[Pin]:
        for pin in side.whole.pins:
            source, target = (self._ids.get(side.names.get(end)) for end in pin[:2])
            if source and target and source != target:
                yield pin._replace(source=source, target=target)

    def _named_home(self, row: int) -> Dialogue:
        """The home of a row, with the ids that the merged dialogue starting there is to have."""
        home = self._homes[row]
        base, ours, theirs = (side.home(row) for side in self._sides)
        if theirs and not (ours or self._base.dialogues):
            home = replace(home, id=theirs.id, source_id=theirs.source_id)
        elif theirs and home is ours:
            # The user's own dialogue lies in the new files, and takes its name from them.
            home = replace(home, game=theirs.game, document=theirs.document)
            if base and base.id == home.id:
                home = replace(home, id=theirs.id, source_id=theirs.source_id, extra=theirs.extra)
        return home

    def _dialogue_fields(self, rows: Sequence[int]) -> Dialogue:
        """A dialogue with the merged ids, features, messages and scores for these rows."""
        home, inside = self._named_home(rows[0]), set(rows)
        notes, settled, scores = [], list[str](), None
        messages, rounds = list[Sequence[Message]](), list[int]()
        for side in self._sides:
            firsts = {side.homes[side.places[r]]: r for r in sorted(side.places, reverse=True)}
            own = [side.dialogues[at] for at, row in sorted(firsts.items()) if row in inside]
            notes.append(_joined_features(own))
            messages.append(joined_messages(it.messages for it in own))
            if side is not self._base:
                rounds += (it.round for it in own)
                settled += (key for it in own for key in it.settled)
            if len(side.dialogues) == 1 and (table := side.dialogues[0].scores):
                places = {side.places[row]: n for n, row in enumerate(rows) if row in side.places}
                scores = table.moved(places, len(rows))
        features = self._merged_features(notes, rows[0], "The dialogue")
        return replace(
            home,
            features=features,
            settled=tuple(dict.fromkeys(settled)),
            scores=scores,
            messages=merged_messages(*messages),
            round=max(rounds, default=0),
        )

    # Conflicts

    def _dispute(self, row: int, message: str, kind: str = "change", target: Name = None) -> None:
        self._disputes.append((row, kind, message, target))

    def _dispute_value(self, row: int, subject: str, ours: object, theirs: object) -> None:
        self._dispute(row, f"{subject} is “{ours}” here and “{theirs}” in the other version.")

    def _conflicts(self) -> Iterator[Conflict]:
        theirs = self._theirs
        owners = {edu.id: each for each in self.dialogues for edu in each.edus}
        fallback = (self._ours.dialogues or theirs.dialogues)[0]
        for row, kind, message, target in sorted(self._disputes, key=lambda it: it[0]):
            dialogue = owners[self._ids[row]] if self._edus else fallback
            conflict = Conflict.at(dialogue, (self._edus or fallback.edus)[row], kind, message)
            if target in self._ids:
                others = theirs.links_into(target).values()
                sources = ((self._ids.get(theirs.ends(it)[0]), it.label) for it in others)
                answer = tuple((source, label) for source, label in sources if source)
                conflict = conflict._replace(links=(self._ids[target], answer))
            yield conflict


def _joined_features(parts: Iterable[Edu | Dialogue]) -> Features:
    return reduce(links.merged_features, (part.features for part in parts), Features())
