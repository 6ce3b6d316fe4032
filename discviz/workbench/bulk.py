"""Finding links and notes all over a layer, and changing them at once."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from discviz.analysis.find_links import find_links
from discviz.base.direction import said
from discviz.base.progress import Progress, tracked
from discviz.discourse.dialogue import NOTE, Dialogue, feature
from discviz.discourse.edits import links
from discviz.discourse.labels import Inventory
from discviz.structure.naming import Names
from discviz.structure.patterns import Pattern

BulkChange = Literal["relabel", "reverse", "delete", "remove notes"]
_ANY = Pattern("", ())


class FoundPart(NamedTuple):
    """A relation, or a unit or a dialogue that has a note."""

    dialogue: str
    id: str
    """Empty for the dialogue itself."""
    kind: Literal["relation", "edu", "cdu", "dialogue"]
    label: str
    source: str
    target: str
    note: str

    def takes(self, change: BulkChange, label: str) -> bool:
        """Whether the change would do anything to this match."""
        if change == "remove notes":
            return bool(self.note)
        return self.kind == "relation" and (change != "relabel" or label != self.label)


def find_parts(
    dialogues: Sequence[Dialogue],
    pattern: Pattern | None,
    words: str,
    inventory: Inventory,
    progress: Progress,
) -> list[FoundPart]:
    """The parts that fit the pattern and have all the words in their notes. Only links fit one."""
    wanted = words.casefold().split()
    found: list[FoundPart] = []
    for dialogue in tracked(dialogues, progress):
        notes = {part.id: feature(part.features, NOTE) for part in dialogue.parts}
        notes[""] = feature(dialogue.features, NOTE)
        notes = {id_: n for id_, n in notes.items() if all(w in n.casefold() for w in wanted)}
        if not notes:
            continue
        if not pattern:
            found += _noted_units(dialogue, notes)
        chains = find_links([dialogue], pattern or _ANY, inventory)
        linked = [link for first in chains for link in (first, *first.then)]
        lines = {(one.source_id, one.target_id, one.label): one.lines for one in linked}
        found += (
            FoundPart(dialogue.id, r.id, "relation", r.label, *ends, notes[r.id])
            for r in dialogue.relations
            if r.id in notes and (ends := lines.get((r.source, r.target, r.label)))
        )
    return found


def _noted_units(dialogue: Dialogue, notes: dict[str, str]) -> Iterator[FoundPart]:
    names = Names(dialogue)
    for id_, note in notes.items():
        if id_ in dialogue.position:
            edu = dialogue.edus[dialogue.position[id_]]
            line = f"{names.unit(id_)} {said(edu.speaker, edu.text)}"
            yield FoundPart(dialogue.id, id_, "edu", "", line, "", note)
        elif id_ in dialogue.cdu_by_id:
            yield FoundPart(dialogue.id, id_, "cdu", "", names.unit(id_), "", note)
        elif not id_:
            yield FoundPart(dialogue.id, id_, "dialogue", "", "(the dialogue)", "", note)


def changed(
    dialogues: Iterable[Dialogue], chosen: Iterable[FoundPart], change: BulkChange, label: str
) -> list[Dialogue]:
    """The dialogues that the change touches. A model's link stays a model's."""
    ids: defaultdict[str, set[str]] = defaultdict(set)
    for match in chosen:
        ids[match.dialogue].add(match.id)
    return [_changed(one, ids[one.id], change, label) for one in dialogues if one.id in ids]


def _changed(dialogue: Dialogue, ids: set[str], change: BulkChange, label: str) -> Dialogue:
    if change == "remove notes":
        for id_ in ids:
            dialogue = links.set_feature(dialogue, id_, NOTE, "")
        return dialogue
    if change == "relabel":
        return links.without_twins(links.relabel(dialogue, ids, label), ids)
    # Reversing or deleting changes the structure, so the dialogue must be reviewed again.
    dialogue = replace(dialogue, reviewed=False)
    if change == "reverse":
        return links.without_twins(links.reverse(dialogue, ids), ids)
    return links.delete(dialogue, ids)
