"""Bringing a document's XML in line with its dialogues, and changing nothing else."""

import re
from collections.abc import Iterator, Sequence

from discviz.discourse.dialogue import ACT, Cdu, Dialogue, Edu, Features, Relation, Span, feature
from discviz.formats.glozz.bounds import Margins, extent, fit_turns
from discviz.formats.glozz.compose import act_of, marked
from discviz.formats.glozz.document import Document, ids_by_place, is_act
from discviz.formats.glozz.markup import BY_MODEL, BY_PERSON, DIALOGUE_ID, SCOPE, WORDS
from discviz.formats.glozz.sheet import Sheet
from discviz.formats.spelling import Speller

_VALID_ID = re.compile(r"[^\W\d]\w*_-?[1-9][0-9]{0,17}")


class Patch:
    """Applies dialogues to the `discourse` sheet that they came from, and to its `units` sheet."""

    def __init__(
        self, sheet: Sheet, units: Sheet | None, text: str, ids: Iterator[str], has_record: bool
    ) -> None:
        self._sheet, self._units = sheet, units
        self._document = Document(sheet.root, text)
        self._old = sheet.old
        self._ids = ids
        self._has_record = has_record
        self._claimed: set[str] = set()
        self.recut: dict[str, Edu] = {}
        """The EDUs that are new or have other boundaries, by the id that is written."""

    def apply(self, name: str, dialogues: Sequence[Dialogue], spell: Speller) -> None:
        """`name` is the one that the document is written under."""
        before = self._document.dialogues("", "", {})
        modelled = {one.id for d in before for one in d.parts} | {d.source_id for d in before}
        taken = {one.id for d in dialogues for one in d.parts}
        taken.update(self._old, self._units.old if self._units else ())
        self._ids = (id_ for id_ in self._ids if id_ not in taken)
        names = [{one.id: self._claim(one.id, _kind(one)) for one in d.parts} for d in dialogues]
        # A link across dialogues names an end that another dialogue holds.
        anywhere = {id_: name for own in names for id_, name in own.items()}
        kinds = {id_: one.kind for id_, one in self._old.items()}
        for dialogue, own in zip(dialogues, names, strict=True):
            kinds |= {own[one.id]: _kind(one) for one in dialogue.parts}
        for dialogue, own in zip(dialogues, names, strict=True):
            for edu in dialogue.edus:
                self._put_edu(edu, own[edu.id])
            for one in dialogue.relations:
                ends = [
                    ("term", own.get(e) or anywhere.get(e, e)) for e in (one.source, one.target)
                ]
                features = self._features(one)
                if own[one.id] not in self._old and SCOPE[0] not in dict(features):
                    features = (SCOPE, *features)
                self._sheet.put("relation", own[one.id], spell(one), features, None, ends)
            for cdu in dialogue.cdus:
                members = [own.get(id_) or anywhere.get(id_, id_) for id_ in cdu.members]
                tagged = [(f"embedded-{kinds.get(id_, 'unit')}", id_) for id_ in members]
                old = self._old.get(own[cdu.id])
                # An empty schema with no type would not be read as a CDU.
                typed = old and (members or old.type != "default")
                type_ = old.type if old and typed else "Complex_discourse_unit"
                self._sheet.put("schema", own[cdu.id], type_, self._features(cdu), None, tagged)
        moved = self._put_bounds(name, dialogues, before)
        # A dialogue with no EDU that a merge has run over goes too.
        modelled |= {one.id for one in self._document.bounds if _overlaps(one.offsets, moved)}
        gone = modelled - {""} - self._claimed
        self._sheet.remove(gone)
        if self._units:
            self._units.remove({id_ for id_ in gone if self._old[id_].kind == "unit"})
        if moved or not gone.isdisjoint(one.id for one in self._document.bounds):
            sheets = [sheet for sheet in (self._sheet, self._units) if sheet]
            fit_turns(self._document, sheets, moved, self._ids)

    def _claim(self, id_: str, kind: str) -> str:
        """The id to write: its own, if the file had it or Glozz would accept it."""
        usable = self._old[id_].kind == kind if id_ in self._old else _VALID_ID.fullmatch(id_)
        name = id_ if usable and id_ not in self._claimed else next(self._ids)
        self._claimed.add(name)
        return name

    def _features(self, one: Cdu | Relation) -> Features:
        if one.by_model:
            return (*one.features, BY_MODEL)
        return (*one.features, BY_PERSON) if self._has_record else one.features

    def _put_edu(self, edu: Edu, id_: str) -> None:
        old, span = self._old.get(id_), extent([edu])
        words = self._document.text[slice(*span)].strip()
        features = edu.features if words == edu.text.strip() else (*edu.features, (WORDS, edu.text))
        if old and sorted(features) == sorted(old.features):
            features = tuple(old.features)
        if old and self._document.trimmed(*old.offsets) == span:
            self._sheet.put("unit", id_, old.type, features, (old.offsets[0], old.offsets[1]))
            return
        self.recut[id_] = edu
        act = feature(edu.context, ACT)
        type_ = old.type if old else _plain(edu)
        self._sheet.put("unit", id_, act if act and is_act(type_) else type_, features, span)
        if self._units:
            twin = self._units.old.get(id_)
            said = dict(twin.features if twin else ())
            said |= {name: value for name, value in edu.context if name in said}
            said |= {name: value for name, value in act_of(edu) if name != ACT}
            type_ = act or (twin.type if twin else _plain(edu))
            self._units.put("unit", id_, type_, tuple(said.items()), span)

    def recut_in(self, sheet: Sheet) -> None:
        """Carry splits and joins into the `unannotated` sheet, for the EDUs that it shares."""
        spans = [extent([edu]) for edu in self.recut.values()]
        affected = {
            one.id: (one.offsets[0], one.offsets[1])
            for one in self._document.edus
            if one.id in sheet.old and _overlaps(self._document.trimmed(*one.offsets), spans)
        }
        for (id_, edu), span in zip(self.recut.items(), spans, strict=True):
            if twin := sheet.old.get(id_):
                sheet.put("unit", id_, twin.type, tuple(twin.features), span)
            elif _overlaps(span, list(affected.values())):
                sheet.put("unit", id_, _plain(edu), (), span)
        sheet.remove(affected.keys() - self._claimed)

    def _put_bounds(
        self, name: str, dialogues: Sequence[Dialogue], before: Sequence[Dialogue]
    ) -> list[Span]:
        """Give each dialogue its unit. Returns the spans of those that are new or have moved."""
        bounds = {bound.id: bound for bound in self._document.bounds}
        ids = [d.id for d in sorted(dialogues, key=lambda d: extent(d.edus))]
        with_ids = ids != ids_by_place(name, len(ids)) or any(
            DIALOGUE_ID in dict(bound.features) for bound in bounds.values()
        )
        if not bounds and len(dialogues) == 1 and not marked(dialogues[0], with_ids):
            return []
        extents = {d.source_id: extent(d.edus) for d in before}
        margins = Margins(self._document, (*before, *dialogues))
        moved = []
        for dialogue in dialogues:
            known = dialogue.source_id in bounds
            id_ = self._claim(dialogue.source_id, "unit") if known else next(self._ids)
            old, span = bounds.get(id_), extent(dialogue.edus)
            if old and extents.get(id_) == span:
                span = old.offsets[0], old.offsets[1]
            else:
                span = margins.around(span)
                # A dialogue that was just composed has no EDUs in its sheet yet.
                if not old or list(span) != old.offsets:
                    moved.append(span)
            features = marked(dialogue, with_ids)
            self._sheet.put("unit", id_, old.type if old else "Dialogue", features, span)
            if self._units and (id_ in self._units.old or not old):
                twin = self._units.old.get(id_)
                features = tuple(twin.features) if twin else features
                self._units.put("unit", id_, "Dialogue", features, span)
        return moved


def _overlaps(span: Sequence[int], others: Sequence[Span]) -> bool:
    return any(start < span[1] and span[0] < end for start, end in others)


def _plain(edu: Edu) -> str:
    return "NonplayerSegment" if edu.event else "Segment"


def _kind(one: Edu | Cdu | Relation) -> str:
    return "unit" if isinstance(one, Edu) else "schema" if isinstance(one, Cdu) else "relation"
