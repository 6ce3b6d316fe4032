"""Carrying changes of lines into a layer's dialogues: EDUs change, split, appear and vanish."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

from discviz.discourse.conflicts import (
    Conflict,
    described,
    edus_under,
    notes_of,
    quoted,
    quoted_features,
    refers_to,
)
from discviz.discourse.dialogue import Cdu, Dialogue, Edu, bare_edu, by_transcript, lines_in
from discviz.discourse.edits import links
from discviz.discourse.edits.ids import new_id
from discviz.discourse.line_versions import Versions, erased, on_line_versions
from discviz.discourse.lines import Line, Piece, Pieces
from discviz.discourse.overlap import edus_of, overlaps, uncovered


class Reworded(NamedTuple):
    """The dialogues that still have words, and the work that was lost with deleted words."""

    dialogues: list[Dialogue]
    losses: list[Conflict]


def reworded(
    dialogues: Sequence[Dialogue], version: Callable[[Line], Line], base: Iterable[Dialogue] = ()
) -> Reworded:
    """The dialogues on each line's `version`. Annotation that `base` has too counts as no loss."""
    found, gone = [], set[str]()
    for dialogue in dialogues:
        lines = dialogue.lines.items()
        versions = {
            id_: new for id_, old in lines if (new := version(old)) is not old and new != old
        }
        found.append(on_versions(dialogue, versions) if versions else dialogue)
        if versions:
            gone |= dialogue.position.keys() - found[-1].position.keys()
    if not gone:
        return Reworded(found, [])
    kept, losses, bases = [], list[Conflict](), by_transcript(base)
    for before, after in zip(dialogues, found, strict=True):
        # A link across dialogues may end on an EDU that has gone from another.
        ends = {id_ for part in before.annotation for id_ in refers_to(part)}
        used = before.position.keys() | (ends - before.part_ids)
        if lost := (used & gone) - after.position.keys():
            after = links.delete(after, lost)
        if after is not before:
            own_bases = [each for name in before.covers for each in bases.get(name, ())]
            losses += losses_between(before, after, own_bases)
        if after.edus:
            kept.append(after)
    return Reworded(kept, losses)


def on_versions(dialogue: Dialogue, versions: Versions) -> Dialogue:
    """The dialogue on these versions of its lines. The caller deletes links to vanished EDUs."""
    edus: list[Edu] = []
    places: dict[int, int] = {}
    split_off: dict[str, list[str]] = {}
    for place, edu in enumerate(dialogue.edus):
        parts = [edu]
        if any(piece.line.id in versions for piece in edu.pieces):
            parts = [
                (Edu(new_id(), "", "") if number else edu).made_of(pieces)
                for number, pieces in enumerate(_by_speaker(on_line_versions(edu.pieces, versions)))
            ]
            split_off[edu.id] = [part.id for part in parts[1:]]
        if parts:
            places[place] = len(edus)
        edus += parts
    cdus = []
    for cdu in dialogue.cdus:
        more = [id_ for member in cdu.members for id_ in split_off.get(member, ())]
        cdus.append(replace(cdu, members=(*cdu.members, *more)) if more else cdu)
    present = {edu.id for edu in edus}
    return replace(
        dialogue,
        edus=tuple(edus),
        cdus=tuple(cdus),
        pins=tuple(pin for pin in dialogue.pins if {pin.source, pin.target} <= present),
        scores=dialogue.scores.moved(places, len(edus)) if dialogue.scores else None,
    )


def _by_speaker(pieces: Pieces) -> Iterator[Pieces]:
    """An EDU's pieces that still have words, cut where the speaker now changes."""
    left: list[Piece] = []
    for piece in pieces:
        changes = [
            key
            for (_, one), (key, two) in pairwise(piece.line.voices)
            if piece.start < key < piece.end and one.speaker != two.speaker
        ]
        for start, end in pairwise([piece.start, *changes, piece.end]):
            part = Piece(piece.line, start, end)
            if part.vanished or (changes and not part.words):
                continue
            left.append(part._replace(before=piece.before if start == piece.start else ""))
    for _, group in groupby(left, lambda piece: piece.voice.speaker):
        run = list(group)
        is_first, is_last = run[0] is left[0], run[-1] is left[-1]
        run[0] = run[0]._replace(before=pieces[0].before if is_first else "")
        if is_last:
            run[-1] = run[-1]._replace(after=pieces[-1].after)
        yield tuple(run)


def losses_between(
    before: Dialogue, after: Dialogue, base: Sequence[Dialogue] = ()
) -> Iterator[Conflict]:
    """The links, CDUs and notes that have gone with some words, except those that `base` has."""
    present = after.part_ids
    for part in before.parts:
        if part.id in present or any(_is_in_base(each, part.id, before) for each in base):
            continue
        edus = edus_under(before, part.id) or before.edus
        near = next((edu for edu in edus if edu.id in present), edus[0])
        if not isinstance(part, Edu):
            kind = "CDU" if isinstance(part, Cdu) else "link"
            message = f"{described(before, part)} has gone with its words."
            yield Conflict.at(before, near, kind, message)
        elif notes := quoted_features(notes_of(part)):
            message = f"{quoted(part.text)} has gone, and with it {notes}."
            yield Conflict.at(before, near, "note", message)


def _is_in_base(base: Dialogue, id_: str, dialogue: Dialogue) -> bool:
    """Whether the base has this part of the dialogue, unchanged."""

    def annotation(one: Dialogue) -> object:
        if id_ in one.position:
            return notes_of(one.edus[one.position[id_]])
        return one.cdu_by_id.get(id_) or one.relation_by_id.get(id_)

    return annotation(base) == annotation(dialogue)


def with_new_edus(
    dialogues: Sequence[Dialogue], source: Dialogue, new: Sequence[Edu]
) -> list[Dialogue]:
    """The dialogues, with those of the source's `new` EDUs that stand next to their words.

    A dialogue that gains one is no longer done.
    """
    edus, wanted = edus_of(dialogues), {edu.id for edu in uncovered(new, dialogues)}
    hosts: dict[int, list[int]] = {}
    for here, there, _, _ in overlaps(source.edus, edus):
        hosts.setdefault(here, []).append(there)
    # The new EDUs, by the position of their neighbour in `edus` and whether they follow it.
    gained: dict[tuple[int, bool], list[Edu]] = {}
    for is_new, group in groupby(enumerate(source.edus), lambda pair: pair[1].id in wanted):
        run = dict(group)
        before, after = hosts.get(min(run) - 1), hosts.get(max(run) + 1)
        if is_new and before:
            gained.setdefault((max(before), True), []).extend(run.values())
        elif is_new and after:
            gained.setdefault((min(after), False), []).extend(run.values())
    result, start = [], 0
    for dialogue in dialogues:
        own, places = list[Edu](), dict[int, int]()
        for place, edu in enumerate(dialogue.edus):
            own += _for_host(gained.get((start + place, False), ()), dialogue)
            places[place] = len(own)
            own += [edu, *_for_host(gained.get((start + place, True), ()), dialogue)]
        start += len(dialogue.edus)
        if len(own) > len(dialogue.edus):
            scores = dialogue.scores.moved(places, len(own)) if dialogue.scores else None
            dialogue = replace(
                dialogue, edus=tuple(own), scores=scores, reviewed=False, came_done=False
            )
        result.append(dialogue)
    return result


def _for_host(edus: Iterable[Edu], host: Dialogue) -> list[Edu]:
    """The EDUs without notes and acts, and with new ids where the host uses theirs."""
    return [
        replace(bare_edu(e), id=new_id() if e.id in host.part_ids else e.id, spans=()) for e in edus
    ]


def line_changes(
    before: Sequence[Dialogue], after: Sequence[Dialogue]
) -> Mapping[int, tuple[Line, Line]]:
    """The lines that differ between two states of a layer, each as it was and as it is.

    The words of an EDU that the later state lacks count as erased.
    """
    if len(before) == len(after) and all(
        a.edus is b.edus for a, b in zip(before, after, strict=True)
    ):
        return {}
    old, new = lines_in(before), lines_in(after)
    gone = (piece for edu in uncovered(edus_of(before), after) for piece in edu.pieces)
    new |= erased(on_line_versions(gone, new))
    return {id_: (line, new[id_]) for id_, line in old.items() if new.get(id_, line) != line}
