"""Bringing a document's XML in line with its dialogues, and changing nothing else."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from discviz.discourse.dialogue import ACT, Cdu, Dialogue, Edu, Features, Relation, Span, feature
from discviz.formats.glozz import markup
from discviz.formats.glozz.compose import act_of
from discviz.formats.glozz.document import Document
from discviz.formats.glozz.markup import BY_MODEL, WORDS, Annotation, Element
from discviz.formats.spelling import Speller

_KINDS = ("unit", "relation", "schema")
_VALID_ID = re.compile(r"[^\W\d]\w*_-?[1-9][0-9]{0,17}")


class Sheet:
    """One `.aa` file that is being changed."""

    def __init__(self, content: bytes) -> None:
        self.content = content
        self.root = markup.parse(content)
        self.changed = False

    def put(
        self,
        old: Annotation | None,
        kind: str,
        id_: str,
        type_: str,
        features: Features,
        span: Span | None = None,
        references: Sequence[tuple[str, str]] = (),
    ) -> None:
        """Add an annotation, or change those parts of the old one that differ."""
        now = old or Annotation(markup.new_annotation(self.root, kind, id_), kind, id_)
        changes = [
            type_ != now.type,
            list(features) != now.features,
            list(span or ()) != now.offsets,
            [id_ for _, id_ in references] != now.references,
        ]
        if changes[0]:
            markup.set_type(now.element, type_)
        if changes[1]:
            markup.set_features(now.element, features)
        if changes[2] and span:
            markup.set_span(now.element, span)
        if changes[3]:
            markup.set_references(now.element, references)
        if old and any(changes):
            markup.touch(old.element)
        self.changed |= any(changes)

    def remove(self, ids: Collection[str]) -> None:
        """Remove annotations. A relation goes with either end; a schema only loses the member."""
        if not ids:
            return
        found = markup.annotations(self.root)
        users = defaultdict(list)
        for one in found:
            for id_ in one.references if one.kind == "relation" else ():
                users[id_].append(one.id)
        gone, waiting = set(ids), list(ids)
        while waiting:
            more = set(users[waiting.pop()]) - gone
            gone |= more
            waiting += more
        for one in found:
            if one.id in gone:
                doomed = [one.element]
            else:
                doomed = [m for m in one.element.iterfind("positioning/*") if m.get("id") in gone]
            for element in doomed:
                markup.detach(element)
                self.changed = True

    def finished(self, hashcode: str, record: Mapping[str, object]) -> bytes:
        """The file's bytes: the very ones that were read, if nothing differs."""
        same = markup.stated(self.root) == hashcode and markup.read_record(self.root) == record
        if same and not self.changed:
            return self.content
        markup.child(self.root, "metadata").set("corpusHashcode", hashcode)
        if self.changed:
            self.root[:] = sorted(self.root, key=_section)
        return markup.serialise(self.root, record)


def _section(element: Element) -> int:
    """Glozz lists units, then relations, then schemas."""
    return _KINDS.index(str(element.tag)) if element.tag in _KINDS else -1


def _marked(one: Cdu | Relation) -> Features:
    return (*one.features, BY_MODEL) if one.by_model else one.features


def _extent(edus: Sequence[Edu]) -> Span:
    spans = [span for edu in edus for span in edu.spans]
    return min(start for start, _ in spans), max(end for _, end in spans)


class Patch:
    """Applies dialogues to the `discourse` sheet that they came from, and to its `units` sheet."""

    def __init__(self, sheet: Sheet, units: Sheet | None, text: str, ids: Iterator[str]) -> None:
        self._sheet, self._units = sheet, units
        self._document = Document(sheet.root, text)
        self._old = self._document.by_id
        self._old_units = {one.id: one for one in markup.annotations(units.root)} if units else {}
        self._ids = ids
        self._claimed: set[str] = set()

    def apply(self, dialogues: Sequence[Dialogue], spell: Speller) -> None:
        before = self._document.dialogues("", "", {})
        modelled = {one.id for d in before for one in d.parts} | {d.source_id for d in before}
        taken = {*self._old, *self._old_units, *(one.id for d in dialogues for one in d.parts)}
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
                old = self._old.get(own[one.id])
                self._sheet.put(old, "relation", own[one.id], spell(one), _marked(one), None, ends)
            for cdu in dialogue.cdus:
                members = [own.get(id_) or anywhere.get(id_, id_) for id_ in cdu.members]
                tagged = [(f"embedded-{kinds.get(id_, 'unit')}", id_) for id_ in members]
                old = self._old.get(own[cdu.id])
                # An empty schema with no type would not be read as a CDU.
                typed = old and (members or old.type != "default")
                type_ = old.type if old and typed else "Complex_discourse_unit"
                self._sheet.put(old, "schema", own[cdu.id], type_, _marked(cdu), None, tagged)
        swallowed = self._put_bounds(dialogues, before)
        gone = (modelled - {""} | swallowed) - self._claimed
        self._sheet.remove(gone)
        if self._units:
            self._units.remove({id_ for id_ in gone if self._old[id_].kind == "unit"})

    def _claim(self, id_: str, kind: str) -> str:
        """The id to write: its own, if the file had it or Glozz would accept it."""
        usable = self._old[id_].kind == kind if id_ in self._old else _VALID_ID.fullmatch(id_)
        name = id_ if usable and id_ not in self._claimed else next(self._ids)
        self._claimed.add(name)
        return name

    def _put_edu(self, edu: Edu, id_: str) -> None:
        old, span = self._old.get(id_), _extent([edu])
        words = self._document.text[slice(*span)].strip()
        features = edu.features if words == edu.text.strip() else (*edu.features, (WORDS, edu.text))
        moved = not old or self._document.trimmed(*old.offsets) != span
        if old and not moved:
            span = old.offsets[0], old.offsets[1]
        if old and sorted(features) == sorted(old.features):
            features = tuple(old.features)
        plain = "NonplayerSegment" if edu.event else "Segment"
        self._sheet.put(old, "unit", id_, old.type if old else plain, features, span)
        twin = self._old_units.get(id_)
        if self._units and moved and twin:
            self._units.put(twin, "unit", id_, twin.type, tuple(twin.features), span)
        elif self._units and not old:
            act = act_of(edu)
            rest = tuple(pair for pair in act if pair[0] != ACT)
            self._units.put(None, "unit", id_, feature(act, ACT) or plain, rest, span)

    def _put_bounds(self, dialogues: Sequence[Dialogue], before: Sequence[Dialogue]) -> set[str]:
        """Give each dialogue its unit. Returns the empty ones that a merge has run over."""
        bounds = {bound.id: bound for bound in self._document.bounds}
        if not bounds and len(dialogues) == 1 and not dialogues[0].features:
            return set()
        extents = {d.source_id: _extent(d.edus) for d in before}
        edus = [edu for d in (*before, *dialogues) for edu in d.edus]
        starts, ends = (sorted(_extent([edu])[side] for edu in edus) for side in (0, 1))
        swallowed = set()
        for dialogue in dialogues:
            known = dialogue.source_id in bounds
            id_ = self._claim(dialogue.source_id, "unit") if known else next(self._ids)
            old, span = bounds.get(id_), _extent(dialogue.edus)
            if old and extents.get(id_) == span:
                span = old.offsets[0], old.offsets[1]
            else:
                span = self._widened(span, starts, ends)
                swallowed |= {b.id for b in bounds.values() if span[0] <= b.offsets[0] < span[1]}
            self._sheet.put(
                old, "unit", id_, old.type if old else "Dialogue", dialogue.features, span
            )
            twin = self._old_units.get(id_)
            if self._units and (twin or not old):
                features = tuple(twin.features) if twin else dialogue.features
                self._units.put(twin, "unit", id_, "Dialogue", features, span)
        return swallowed

    def _widened(self, span: Span, starts: Sequence[int], ends: Sequence[int]) -> Span:
        """The span out to the edges of its turns and old dialogues, short of any other EDU."""
        first, last = span
        before = bisect_left(ends, first + 1)
        after = bisect_left(starts, last)
        floor = ends[before - 1] if before else 0
        ceiling = starts[after] if after < len(starts) else len(self._document.text)
        turns = (self._document.turn_at(first), self._document.turn_at(max(last - 1, first)))
        frames = [one.offsets for one in (*turns, *self._document.bounds) if one]
        return (
            min((start for start, end in frames if floor <= start <= first < end), default=first),
            max((end for start, end in frames if start < last <= end <= ceiling), default=last),
        )


def _kind(one: Edu | Cdu | Relation) -> str:
    return "unit" if isinstance(one, Edu) else "schema" if isinstance(one, Cdu) else "relation"
