"""Glozz's XML, element by element."""

import json
import re
import time
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field
from functools import lru_cache

from lxml import etree

from discviz.discourse.dialogue import Span
from discviz.formats.reading import Fault, shown

Element = etree._Element

AUTHOR = "discviz"
UNANNOTATED = "unannotated"
"""The stage, and the layer, that has a document's text and units but no links."""
BY_MODEL = ("By_model", "true")
"""The feature that marks a link or a CDU as a model's."""
BY_PERSON = (BY_MODEL[0], "false")
"""Marks a person's link or CDU in a file of predictions, where all others are the model's."""
NO_CHOICE = "Please choose..."
SCOPE = ("Argument_scope", NO_CHOICE)
"""STAC's checks want this feature on every relation."""
DIALOGUE_ID = "Dialogue_id"
"""The feature that holds a dialogue's id, where that does not follow from its place."""
REVIEWED = ("Reviewed", "true")
CURATED = ("Curated", "true")
"""Marks a dialogue of gold that was made from other layers, so that it counts as no annotator's."""
MARKS = REVIEWED, CURATED
SPEAKER = "Speaker"
WORDS = "EDU_text"
"""The feature that holds an EDU's words, where they are not simply the text of its span."""
ORDER = "discvizOrder"
"""The attribute that keeps the corpus's order, for dialogues that came from another format."""
LABELS = "discvizLabels"
"""The attribute that holds the label inventory as JSON, where the labels in use do not imply it."""

_REFERENCES = ("term", "embedded-unit", "embedded-schema", "embedded-relation")
_BLANK = etree.fromstring(
    "<unit>\n<metadata>\n<author/>\n<creation-date/>\n<lastModifier>n/a</lastModifier>\n"
    "<lastModificationDate>0</lastModificationDate>\n</metadata>\n<characterisation>\n<type/>\n"
    "<featureSet/>\n</characterisation>\n<positioning/>\n</unit>"
)
_RELATION = re.compile(rb"<relation .*?</relation>", re.DOTALL)
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(slots=True)
class Annotation:
    """A unit, a relation or a schema."""

    element: Element
    kind: str
    id: str
    type: str = ""
    features: list[tuple[str, str]] = field(default_factory=list)
    offsets: list[int] = field(default_factory=list)
    references: list[str] = field(default_factory=list)

    @property
    def span(self) -> Span:
        return self.offsets[0], self.offsets[1]

    @property
    def place(self) -> str:
        return f"line {self.element.sourceline}, {self.kind} {self.id}"


def parse_xml(content: bytes, root_tag: str = "annotations") -> Element:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, collect_ids=False)
    try:
        root = etree.fromstring(content.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise Fault(f"not well-formed XML: {' '.join(error.msg.split())}") from error
    if root.tag != root_tag:
        raise Fault(f"not a Glozz file: it starts with <{root.tag}>, not <{root_tag}>")
    if b"<!ENTITY" in content and next(root.iter(etree.Entity), None) is not None:
        raise Fault("uses XML entities, which are not expanded")
    return root


def annotations(root: Element) -> list[Annotation]:
    """All annotations, in the file's order. One pass is several times quicker than searching."""
    found = []
    current = Annotation(root, "", "")
    tags = ("unit", "relation", "schema", "type", "feature", "singlePosition", *_REFERENCES)
    for element in root.iter(*tags):
        tag = element.tag
        if tag == "feature":
            current.features.append((element.get("name", ""), element.text or ""))
        elif tag == "singlePosition":
            try:
                current.offsets.append(int(element.get("index", "")))
            except ValueError:
                index = shown(element.get("index"))
                raise Fault(f"{current.place}: the offset {index} is not a number") from None
        elif tag == "type":
            current.type = (element.text or "").strip()
        elif tag in _REFERENCES:
            current.references.append(element.get("id", ""))
        else:
            current = Annotation(element, tag, element.get("id", ""))
            found.append(current)
    return found


@lru_cache(maxsize=1)
def hashcode(text: bytes) -> str:
    """Glozz's checksum of a text, by which an `.aa` file names the text that it was made on."""
    product = 1
    for byte in text:
        product = product * byte % 99_999_999
    return f"{len(text)}-{product}"


def metadata_value(root: Element, name: str = "corpusHashcode") -> str:
    """An attribute of the file's metadata."""
    metadata = root.find("metadata")
    return "" if metadata is None else metadata.get(name, "")


def child(parent: Element, path: str) -> Element:
    """The element at this path, made if it is absent."""
    for tag in path.split("/"):
        found = next(parent.iterchildren(tag), None)
        parent = add(parent, tag) if found is None else found
    return parent


def add(parent: Element, tag: str, text: str | None = None, **attributes: str) -> Element:
    """Append an element on a line of its own, as Glozz writes them."""
    element = etree.SubElement(parent, tag, {k: _xml_safe(v) for k, v in attributes.items()})
    element.text = _xml_safe(text) if text else None
    element.tail = "\n"
    parent.text = parent.text or "\n"
    return element


def detach(element: Element) -> None:
    if (parent := element.getparent()) is not None:
        parent.remove(element)


def _xml_safe(text: str) -> str:
    return _NOT_XML.sub("\ufffd", text)


def new_annotation(root: Element, kind: str, id_: str) -> Element:
    """Glozz rebuilds an id from the author and the date, so the three must agree."""
    author, _, date = id_.rpartition("_")
    element = copy(_BLANK)
    element.tag, element.tail = kind, "\n"
    element.set("id", id_)
    element[0][0].text, element[0][1].text = author, date
    root.append(element)
    return element


def author_name(person: str) -> str:
    """A person's name as it can stand in an id, in which `_` separates it from the date."""
    return re.sub(r"^[\W\d_]+|[\W_]", "", person) or AUTHOR


def mark_modified(element: Element, author: str) -> None:
    """Record who has modified an annotation, and when. Its original author stays."""
    child(element, "metadata/lastModifier").text = author
    child(element, "metadata/lastModificationDate").text = str(time.time_ns() // 10**6)


def set_type(element: Element, name: str) -> None:
    child(element, "characterisation/type").text = _xml_safe(name)


def set_features(element: Element, features: Iterable[tuple[str, str]]) -> None:
    parent = child(element, "characterisation/featureSet")
    del parent[:]
    for name, value in features:
        add(parent, "feature", value, name=name)


def set_span(element: Element, span: Span) -> None:
    for end, offset in zip(("start", "end"), span, strict=True):
        child(element, f"positioning/{end}/singlePosition").set("index", str(offset))


def set_references(element: Element, references: Iterable[tuple[str, str]]) -> None:
    """Replace a relation's ends or a schema's members, given as (tag, id)."""
    parent = child(element, "positioning")
    del parent[:]
    for tag, id_ in references:
        add(parent, tag, id=id_)


def read_record(root: Element) -> Mapping[str, object]:
    """The prediction record, which stands before the root where Glozz ignores it."""
    for node in root.itersiblings(preceding=True):
        if getattr(node, "target", "") == "discviz":
            try:
                return dict(json.loads(node.text or ""))
            except (ValueError, TypeError, RecursionError) as error:
                raise Fault("the <?discviz?> record is not a JSON object") from error
    return {}


def is_predicted(content: bytes) -> bool:
    """Whether a file has the record of a prediction, or only a model's links; without parsing."""
    if b"<?discviz " in content[: content.find(b"<annotations")]:
        return True
    mark = '"{}">{}<'.format(*BY_MODEL).encode()
    return mark in content and all(mark in link for link in _RELATION.findall(content))


def serialise(root: Element, record: Mapping[str, object] | None = None) -> bytes:
    lines = [b'<?xml version="1.0" encoding="UTF-8" standalone="no"?>']
    if record:
        lines.append(b"<?discviz %b?>" % json.dumps(record).replace(">", r"\u003e").encode())
    comments = root.itersiblings(etree.Comment, preceding=True)
    lines += (etree.tostring(node, encoding="utf-8") for node in [*reversed([*comments]), root])
    return b"\n".join(lines) + b"\n"
