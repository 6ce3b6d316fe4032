"""Changing one `.aa` file, and nothing in it that need not change."""

from collections import defaultdict
from collections.abc import Collection, Container, Mapping, Sequence

from discviz.discourse.dialogue import Span
from discviz.formats.glozz import markup
from discviz.formats.glozz.document import GlozzDocument
from discviz.formats.glozz.markup import Annotation, Element
from discviz.formats.glozz.offset_map import OffsetMap
from discviz.formats.glozz.text import Offsets, decode_text

_KINDS = ("unit", "relation", "schema")


class AnnotationFile:
    """An `.aa` file and its `.ac`. Offsets count code points until the file is serialised."""

    def __init__(self, content: bytes, text: bytes, person: str = "") -> None:
        self._content, self.text, self.author = content, text, markup.author_name(person)
        self.root = markup.parse_xml(content)
        self.offsets = Offsets(text.decode())
        self.changed = not self.offsets.to_code_points(self.root)
        self.reindex()

    def reindex(self) -> None:
        self.old = {one.id: one for one in reversed(markup.annotations(self.root))}
        """The annotations by id, as they were before any `put` or `remove`."""

    def document(self) -> GlozzDocument:
        return GlozzDocument(self.root, decode_text(self.text))

    def move(
        self,
        mapping: OffsetMap,
        text: bytes,
        known: Mapping[str, Span | None],
        kept: Container[str] = (),
    ) -> None:
        """Move the units onto a new text. `known` overrides the map, with None for removal.

        A unit whose words were deleted is removed, unless it is in `kept`.
        """
        gone = set()
        for one in markup.annotations(self.root):
            if len(one.offsets) == 2:
                start, end = one.offsets
                span = mapping(start, end)
                lost = mapping.old[start:end].strip() and not mapping.new[slice(*span)].strip()
                mapped = None if lost and one.id not in kept else span
                if place := known.get(one.id, mapped):
                    markup.set_span(one.element, place)
                else:
                    gone.add(one.id)
        self.remove(gone)
        self.text, self.offsets = text, Offsets(text.decode())
        self.changed = True
        self.reindex()

    def put(
        self,
        kind: str,
        id_: str,
        type_: str,
        features: Sequence[tuple[str, str]],
        span: Span | None = None,
        references: Sequence[tuple[str, str]] = (),
    ) -> None:
        """Add an annotation, or change those parts of the old one that differ."""
        old = self.old.get(id_)
        now = old or Annotation(markup.new_annotation(self.root, kind, id_), kind, id_)
        if new_type := type_ != now.type:
            markup.set_type(now.element, type_)
        if new_features := list(features) != now.features:
            markup.set_features(now.element, features)
        if (new_span := list(span or ()) != now.offsets) and span:
            markup.set_span(now.element, span)
        if new_references := [id_ for _, id_ in references] != now.references:
            markup.set_references(now.element, references)
        if new_type or new_features or new_span or new_references:
            self.changed = True
            if old:
                markup.mark_modified(old.element, self.author)

    def remove(self, ids: Collection[str]) -> None:
        """Remove annotations. A relation goes with either end; a schema only loses the member."""
        if not ids:
            return
        found = markup.annotations(self.root)
        relations_on = defaultdict(list)
        for one in found:
            if one.kind == "relation":
                for end in one.references:
                    relations_on[end].append(one.id)
        gone, waiting = set(ids), list(ids)
        while waiting:
            more = set(relations_on[waiting.pop()]) - gone
            gone |= more
            waiting += more
        for one in found:
            if one.id in gone:
                removed = [one.element]
            else:
                removed = [m for m in one.element.iterfind("positioning/*") if m.get("id") in gone]
            for element in removed:
                markup.detach(element)
                self.changed = True

    def serialised(self, record: Mapping[str, object], **values: str) -> bytes:
        """The file's bytes, with `values` in its metadata. An unchanged file keeps its bytes."""
        self.offsets.to_units(self.root)
        values["corpusHashcode"] = markup.hashcode(self.text)
        differing = [key for key in values if markup.metadata_value(self.root, key) != values[key]]
        if not (self.changed or differing) and markup.read_record(self.root) == record:
            return self._content
        metadata = markup.child(self.root, "metadata")
        for name in differing:
            metadata.set(name, values[name])
        if self.changed:
            self.root[:] = sorted(self.root, key=_section)
        return markup.serialise(self.root, record)


def _section(element: Element) -> int:
    """Glozz lists units, then relations, then schemas."""
    return _KINDS.index(str(element.tag)) if element.tag in _KINDS else -1
