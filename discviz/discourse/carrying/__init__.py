"""Carrying a layer's dialogues from one text to another: after a typed correction, or an update.

There are three versions. *Old* and *new* are the text before and after the change, and *ours* is
the layer, which may have its own cuts, dialogues and corrections. What only one of ours and new
has changed is kept. Where both have changed the same thing, ours stays and a conflict says so.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import reduce
from typing import Literal, NamedTuple

from discviz.discourse.carrying.annotation import Annotation, Name
from discviz.discourse.carrying.text import Row, Text, Version
from discviz.discourse.carrying.wording import NEW, OLD, OURS, Taking, chosen, chosen_features
from discviz.discourse.dialogue import Cdu, Dialogue, Edu, Features, Relation
from discviz.discourse.edits.ids import new_id
from discviz.discourse.edits.links import merged_features

Take = Literal["words", "cuts", "annotation"]


class Conflict(NamedTuple):
    """Something that could not be carried over, or that both versions have changed."""

    kind: str
    """`link`, `CDU` or `note` for what has gone with its words; `words` for a dispute over the
    transcript, and `change` for one over annotation."""
    message: str
    transcript: str
    words: str
    """Those of the EDU that it is nearest to. They outlast ids."""
    layer: str = ""


class Carried(NamedTuple):
    """The layer's dialogues over the new text. One that has no words left is not among them."""

    dialogues: tuple[Dialogue, ...]
    conflicts: tuple[Conflict, ...] = ()


def carry(
    ours: Sequence[Dialogue],
    old: Sequence[Dialogue],
    new: Sequence[Dialogue],
    take: Take = "words",
    *,
    same_ids: bool = False,
) -> Carried:
    """`ours`, with the changes that turn `old` into `new`.

    `take` names the last kind of change to follow: words (with speakers and lines), then cuts,
    then annotation. For the last, `ours` must have been made by editing `old`, and the result has
    the ids of `new`. `same_ids` says that `new` was made by editing `old`, too.
    """
    taking = Taking(take != "words", take == "annotation", same_ids and take != "annotation")
    if tuple(old) == tuple(new) or (not taking.annotation and _lines(old) == _lines(new)):
        return Carried(tuple(ours))
    if taking.annotation and tuple(ours) == tuple(old):
        return Carried(tuple(new))
    versions = [Version(each) for each in (old, ours, new)]
    text = Text(versions, taking, same_ids)
    if not taking.annotation and len(ours) == 1 and not text.disputes and _all_stay(ours[0], text):
        rows = list(range(len(text.rows)))
        shell = _shell(versions, text, rows, ours[0], taking)
        dialogue = replace(shell, edus=tuple(row.edu for row in text.rows))
        return Carried((_with_scores(dialogue, versions[OURS], 0, text, rows, OURS),))
    annotation = Annotation(versions, text, taking.annotation)
    lead = NEW if taking.annotation and not text.recut(OLD, OURS) else OURS
    if taking.annotation and lead == OURS and text.recut(OLD, NEW):
        if text.recut(OURS, NEW):
            text.disputes.append((0, "change", "The new version parts these dialogues otherwise."))
        else:
            lead = NEW
    homes = _homes(text.rows, lead)
    dialogues = _dialogues(versions, text, annotation, homes, lead, taking)
    conflicts = []
    for row, kind, message in sorted(text.disputes, key=lambda dispute: dispute[0]):
        row = min(row, len(homes) - 1)
        dialogue, words = (
            (dialogues[homes[row]], text.rows[row].edu.text) if homes else (old[0], "")
        )
        conflicts.append(Conflict(kind, message, dialogue.covers[0], words))
    return Carried(tuple(dialogues[home] for home in sorted(dialogues)), tuple(conflicts))


def _lines(dialogues: Sequence[Dialogue]) -> list[object]:
    return [(e.speaker, e.text, e.context) for dialogue in dialogues for e in dialogue.edus]


def _all_stay(dialogue: Dialogue, text: Text) -> bool:
    """Whether each EDU is still there under its id, as after most typos. Then so is every link."""
    return sum(len(row.heirs[OURS]) == 1 for row in text.rows) == len(dialogue.edus)


def _homes(rows: Sequence[Row], lead: int) -> list[int]:
    """The dialogue of each row. One that the leading version cannot place stays with the last."""
    homes: list[int] = []
    for row in rows:
        home = row.homes[lead]
        homes.append(home if home is not None else homes[-1] if homes else 0)
    return homes


def _dialogues(
    versions: Sequence[Version],
    text: Text,
    annotation: Annotation,
    homes: list[int],
    lead: int,
    taking: Taking,
) -> dict[int, Dialogue]:
    names: dict[int, list[int]] = defaultdict(list)
    for row, home in enumerate(homes):
        names[home].append(row)
    for name in annotation.parts if homes else ():
        names[homes[annotation.row_of(name) or 0]].append(name)
    size = len(homes)
    items = {n: row.edu for n, row in enumerate(text.rows)} | {
        name: item for name, (item, _) in annotation.parts.items()
    }
    # Parts come from two versions, whose ids may clash. The leading version's own stay.
    owner = NEW if taking.annotation else OURS
    ids: dict[Name, str] = {}
    for some in names.values():
        taken: set[str] = set()
        for name in sorted(some, key=lambda n: n < size and not text.rows[n].heirs[owner]):
            ids[name] = items[name].id if items[name].id not in taken else new_id()
            taken.add(ids[name])

    def named(name: int) -> Cdu | Relation:
        item, refers = annotation.parts[name]
        ends = tuple(ids.get(each, str(each)) for each in refers)
        if isinstance(item, Cdu):
            return replace(item, id=ids[name], members=ends)
        if (ids[name], *ends) == (item.id, item.source, item.target):
            return item
        return replace(item, id=ids[name], source=ends[0], target=ends[1])

    dialogues = {}
    for home, some in names.items():
        rows = [name for name in some if name < size]
        parts = [named(name) for name in some if name >= size]
        edus = (text.rows[row].edu for row in rows)
        pins = (
            pin._replace(source=ids[source], target=ids[target])
            for source, target, pin in annotation.pins()
            if source != target and {source, target} <= set(rows)
        )
        dialogue = replace(
            _shell(versions, text, rows, versions[lead].dialogues[home], taking),
            edus=tuple(
                edu if edu.id == ids[row] else replace(edu, id=ids[row])
                for row, edu in zip(rows, edus, strict=True)
            ),
            cdus=tuple(part for part in parts if isinstance(part, Cdu)),
            relations=tuple(part for part in parts if isinstance(part, Relation)),
            pins=tuple(dict.fromkeys(pins)),
        )
        dialogues[home] = _with_scores(dialogue, versions[lead], home, text, rows, lead)
    return dialogues


def _shell(
    versions: Sequence[Version], text: Text, rows: list[int], lead: Dialogue, taking: Taking
) -> Dialogue:
    """All that is said of a dialogue as a whole."""
    old, ours, new = (
        [version.dialogues[home] for home in _present(text, rows, number)]
        for number, version in enumerate(versions)
    )
    first = tuple(words for d in ours for words in d.first_words or _spoken(d.edus))
    same = first == _spoken(text.rows[row].edu for row in rows)
    shell = replace(lead, first_words=() if same else first)
    if not (taking.annotation and ours and new):
        return shell
    if not any(lead is each for each in new):
        # The user's own dialogue lies in the new files, and takes a name from them if it had one.
        shell = replace(shell, game=new[0].game, document=new[0].document)
        if old and lead.id == old[0].id:
            shell = replace(shell, id=new[0].id, source_id=new[0].source_id, extra=new[0].extra)
    disputes: list[str] = []
    notes = [
        reduce(merged_features, (d.features for d in each), Features()) for each in (old, ours, new)
    ]
    marks = [bool(each) and all(d.reviewed for d in each) for each in (old, ours, new)]
    shell = replace(
        shell,
        features=chosen_features(notes[OLD], notes[OURS], notes[NEW], disputes),
        reviewed=chosen(marks[OLD], marks[OURS], marks[NEW], disputes),
        settled=tuple(dict.fromkeys(key for each in (*ours, *new) for key in each.settled)),
    )
    text.disputes += [(rows[0], "change", f"Of the dialogue: {each}.") for each in disputes]
    return shell.over(lead.covers)


def _spoken(edus: Iterable[Edu]) -> tuple[str, ...]:
    return tuple(edu.text for edu in edus if not edu.event)


def _present(text: Text, rows: list[int], version: int) -> list[int]:
    homes = (text.rows[row].homes[version] for row in rows)
    return list(dict.fromkeys(home for home in homes if home is not None))


def _with_scores(
    dialogue: Dialogue, version: Version, home: int, text: Text, rows: list[int], lead: int
) -> Dialogue:
    """Imported scores go by position, so they must move with their EDUs."""
    if not dialogue.scores:
        return dialogue
    start = version.homes.index(home)
    heirs = (text.rows[row].heirs[lead] for row in rows)
    places = {each[0] - start: place for place, each in enumerate(heirs) if each}
    return replace(dialogue, scores=dialogue.scores.moved(places, len(rows)))
