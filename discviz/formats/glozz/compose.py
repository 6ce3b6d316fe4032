"""New Glozz files: for a dialogue that came from another format, and for a label inventory."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import groupby

from lxml import etree

from discviz.discourse.dialogue import (
    ACT_FIELDS,
    ADDRESSEE,
    NOTE,
    SURFACE_ACT,
    TURN,
    Dialogue,
    Edu,
    Features,
    Span,
    feature,
)
from discviz.formats.glozz import markup
from discviz.formats.glozz.markup import BY_MODEL, DIALOGUE_ID, REVIEWED, SCOPE

_TURN_FEATURES = ("Identifier", "Timestamp", "Emitter", "Resources", "Developments", NOTE)


def dialogue_features(dialogue: Dialogue, with_id: bool) -> Features:
    """The features of a dialogue's unit."""
    features = dialogue.features
    if with_id:
        features += ((DIALOGUE_ID, dialogue.id),)
    if dialogue.reviewed:
        features += (REVIEWED,)
    if dialogue.settled:
        features += (markup.CURATED,)
    return features


def turn_head(edu: Edu, number: str) -> str:
    return f"{number} : {edu.speaker} : "


def turn_unit(edu: Edu, number: str) -> tuple[str, Features]:
    """The type and features of the turn that starts with this EDU."""
    features = dict.fromkeys(_TURN_FEATURES, "") | dict(edu.voice.context)
    features.pop(TURN, None)
    features |= {"Identifier": number, "Emitter": edu.speaker}
    return "NonplayerTurn" if edu.event else "Turn", tuple(features.items())


def compose(dialogue: Dialogue, order: int, ids: Iterator[str]) -> tuple[bytes, str, Dialogue]:
    """An `.aa` with only the turns, its text in STAC's style, and the dialogue with spans in it."""
    root = etree.Element("annotations")
    markup.add(root, "metadata").set(markup.ORDER, str(order))

    def unit(type_: str, span: Span, features: Features = ()) -> None:
        element = markup.new_annotation(root, "unit", next(ids))
        markup.set_type(element, type_)
        markup.set_features(element, features)
        markup.set_span(element, span)

    pieces, length = [], 0
    edus: list[Edu] = []
    monologue = dialogue.monologue
    for number, (_, group) in enumerate(groupby(dialogue.edus, lambda edu: edu.voice), 1):
        turn = list(group)
        name = feature(turn[0].context, TURN) or ("" if monologue else str(number))
        head = "" if monologue else f" {turn_head(turn[0], name).rstrip()}"
        pieces.append(head)
        start, length = length + 1, length + len(head)
        for edu in turn:
            words = edu.text.strip()
            pieces.append(f" {words}")
            edus.append(replace(edu, spans=((length + 1, length + 1 + len(words)),)))
            length += 1 + len(words)
        type_, features = turn_unit(turn[0], name)
        unit("paragraph", (start, length))
        unit(type_, (start, length), features)
    unit("Dialogue", (0, length + 1), dialogue_features(dialogue, with_id=True))
    # educe drops a link whose label is spelled in any way but the inventory's.
    relations = tuple(replace(one, spelling=one.label) for one in dialogue.relations)
    with_spans = replace(
        dialogue, edus=tuple(edus), relations=relations, source_id=root[-1].get("id", "")
    )
    return markup.serialise(root), "".join(pieces) + " ", with_spans


def annotation_model(
    labels: Iterable[str], acts: Iterable[str], values: Mapping[str, Iterable[str]]
) -> bytes:
    """An `.aam` file, which Glozz needs in order to edit the annotation.

    `values` has the choices of each feature that is not free text.
    """
    of_links = (name for name in values if name not in (*ACT_FIELDS, SCOPE[0]))
    root = etree.Element("annotationModel")
    marks = (NOTE, BY_MODEL[0])
    sections: dict[str, dict[str, tuple[str, ...]]] = {
        "units": {
            "Dialogue": (NOTE, DIALOGUE_ID, *dict(markup.MARKS)),
            "Turn": _TURN_FEATURES,
            "Segment": (NOTE,),
            **dict.fromkeys(acts, (ADDRESSEE, SURFACE_ACT)),
        },
        "relations": dict.fromkeys(labels, (SCOPE[0], *of_links, *marks)),
        "schemas": {"Complex_discourse_unit": marks},
    }
    for tag, types in sections.items():
        section = markup.add(root, tag)
        for name, features in types.items():
            oriented = {"oriented": "true"} if tag == "relations" else {}
            parent = markup.add(
                markup.add(section, "type", None, name=name, **oriented), "featureSet"
            )
            for one in features:
                element = markup.add(parent, "feature", name=one)
                if one in values and one != SCOPE[0]:
                    choice = markup.add(element, "possibleValues", default=markup.NO_CHOICE)
                    for value in values[one]:
                        markup.add(choice, "value", value)
                else:
                    markup.add(element, "value", type="free", default="")
    return markup.serialise(root)
