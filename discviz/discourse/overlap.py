"""Where the EDUs of one layer lie in those of another."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from discviz.discourse.aligner.anchoring import on_lines_of, on_new_lines
from discviz.discourse.aligner.passages import Passage
from discviz.discourse.dialogue import Cdu, Dialogue, Edu, Relation
from discviz.discourse.lines import Piece, visible_length


class Overlap(NamedTuple):
    """The EDU at `ours` covers the visible characters `start` to `end` of the EDU at `theirs`."""

    ours: int
    theirs: int
    start: int
    end: int


def edus_of(dialogues: Sequence[Dialogue]) -> Sequence[Edu]:
    """The EDUs of all the dialogues, in order."""
    if len(dialogues) == 1:
        return dialogues[0].edus
    return [edu for dialogue in dialogues for edu in dialogue.edus]


def overlaps(ours: Sequence[Edu], theirs: Sequence[Edu]) -> list[Overlap]:
    """The overlaps in the order of `ours`. Outside a project, the aligner first makes lines."""
    if not (ours and theirs):
        return []
    if not (ours[0].pieces and theirs[0].pieces):
        theirs = on_new_lines(theirs)
        ours = on_lines_of(theirs, ours)
    by_line = defaultdict[int, list[tuple[int, Piece, int]]](list)
    for place, edu in enumerate(theirs):
        offset = 0
        for piece in edu.pieces:
            by_line[piece.line.id].append((place, piece, offset))
            offset += visible_length(piece.before + piece.words)
    found = []
    for place, edu in enumerate(ours):
        for own in edu.pieces:
            for there, piece, offset in by_line.get(own.line.id, ()):
                start, end = max(own.start, piece.start), min(own.end, piece.end)
                size = visible_length(Piece(piece.line, start, end).words) if start < end else 0
                if size or not piece.line.words:
                    skipped = piece.before + Piece(piece.line, piece.start, start).words
                    offset += visible_length(skipped) if start > piece.start else 0
                    found.append(Overlap(place, there, offset, offset + size))
    return found


def same_cuts(ours: Sequence[Edu], theirs: Sequence[Edu]) -> bool:
    """Whether the EDUs stand for each other one to one, though their words may differ."""
    if ours is theirs or len(ours) != len(theirs) or not ours:
        return len(ours) == len(theirs)
    if not (ours[0].pieces and theirs[0].pieces):
        one, two = (Passage(tuple(edu.text for edu in side)) for side in (ours, theirs))
        return ours == theirs or one.same_cuts(two)
    if all(a.pieces == b.pieces for a, b in zip(ours, theirs, strict=True)):
        return True
    return {each[:2] for each in overlaps(ours, theirs)} == {(n, n) for n in range(len(ours))}


def places_in(ours: Sequence[Edu], theirs: Sequence[Edu]) -> dict[int, int]:
    """For each of our EDUs that shares words with theirs, the place of the one that stands for it.

    That is the first of theirs that lies mostly inside it, or else the one it overlaps most.
    """
    if same_cuts(ours, theirs):
        return {place: place for place in range(len(ours))}
    shared = Counter[tuple[int, int]]()
    for here, there, start, end in overlaps(ours, theirs):
        shared[here, there] += end - start

    def fit(pair: tuple[int, int]) -> tuple[bool, int]:
        inside = 2 * shared[pair] > visible_length(theirs[pair[1]].text)
        return inside, -pair[1] if inside else shared[pair]

    # The best fit sorts last, and so stays in the dictionary.
    return dict(sorted(shared, key=fit))


def uncovered(edus: Sequence[Edu], others: Iterable[Dialogue]) -> list[Edu]:
    """The EDUs that share no word with the other dialogues."""
    covered = {each.theirs for each in overlaps(edus_of(list(others)), edus)}
    return [edu for place, edu in enumerate(edus) if place not in covered]


def projected(parts: Sequence[Dialogue], onto: Dialogue) -> Dialogue | None:
    """The annotation of `parts`, over EDUs that stand one for one for those of `onto`.

    Where the cuts differ, each end of a relation moves to the EDU that has its words, and a
    relation inside one EDU or with an end outside `onto` is left out. None if no text is shared.
    """
    if len(parts) == 1 and same_cuts(parts[0].edus, onto.edus):
        return parts[0]
    edus = edus_of(parts)
    places = places_in(edus, onto.edus)
    if not places:
        return None
    cdus: list[Cdu] = []
    relations: list[Relation] = []
    names = {edus[here].id: onto.edus[there].id for here, there in places.items()}
    # The layers' ids are independent, so a CDU's could be that of an EDU of `onto`.
    names |= {cdu.id: f"({cdu.id})" for part in parts for cdu in part.cdus}
    for part in parts:
        for cdu in part.cdus:
            members = dict.fromkeys(names[id_] for id_ in cdu.members if id_ in names)
            if members:
                cdus.append(replace(cdu, id=names[cdu.id], members=tuple(members)))
        for one in part.relations:
            source, target = names.get(one.source), names.get(one.target)
            if source and target and source != target:
                relations.append(replace(one, source=source, target=target))
    return replace(onto, cdus=tuple(cdus), relations=tuple(relations), pins=(), scores=None)
