"""A picture cut down to the links in sight, which is quick to lay out however long it is."""

from dataclasses import replace

from discviz.discourse.dialogue import Relation
from discviz.layout.picture import Picture, Prediction

_BEYOND = 4
"""How many EDUs out of sight count too, since their labels may push visible ones aside."""


def drafted(picture: Picture, before: Picture, sight: range) -> Picture | None:
    """The picture with only those links of its changed lanes that pass the EDUs in sight.

    None if it has other EDUs or other lanes than `before`, whose layout a draft must reuse.
    """
    if _skeleton(picture) != _skeleton(before):
        return None
    dialogue, first, last = picture.dialogue, sight.start - _BEYOND, sight.stop + _BEYOND
    if first <= 0 and last >= len(dialogue.edus):
        return picture
    edited = (dialogue, picture.graph) != (before.dialogue, before.graph)
    position = dialogue.position

    def near(source: int, target: int) -> bool:
        return (source >= first or target >= first) and (source < last or target < last)

    def passes(relation: Relation) -> bool:
        return near(position.get(relation.source, first), position.get(relation.target, first))

    def cut(lane: Prediction) -> Prediction:
        added, removed = (
            frozenset(link for link in links if near(link.source, link.target))
            for links in (lane.added, lane.removed)
        )
        marks = tuple(mark for mark in lane.marks if near(mark.source, mark.target))
        return replace(lane, marks=marks, added=added, removed=removed)

    pairs = zip(picture.predictions, before.predictions, strict=True)
    lanes = tuple(cut(lane) if edited or lane != old else lane for lane, old in pairs)
    if not edited:
        return replace(picture, predictions=lanes)
    return replace(
        picture,
        dialogue=replace(dialogue, relations=tuple(filter(passes, dialogue.relations))),
        graph={link: origin for link, origin in picture.graph.items() if near(*link[:2])},
        predictions=lanes,
    )


def _skeleton(picture: Picture) -> object:
    titles = [lane.title for lane in picture.predictions]
    dialogue = picture.dialogue
    return dialogue.edus, bool(dialogue.cdus), titles, picture.place, picture.distribution
