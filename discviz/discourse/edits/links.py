"""Edits of relations, notes and pins."""

from collections.abc import Collection, Iterable, Mapping, Set
from dataclasses import replace
from typing import Any, TypeVar

from discviz.discourse.dialogue import (
    Cdu,
    Dialogue,
    Edu,
    Features,
    Link,
    Pin,
    Relation,
    is_placeholder,
)
from discviz.discourse.edits.ids import new_id

_Part = TypeVar("_Part", Edu, Cdu, Relation)


def find_relation(dialogue: Dialogue, source: str, target: str, label: str) -> Relation | None:
    wanted = source, target, label
    return next((r for r in dialogue.relations if (r.source, r.target, r.label) == wanted), None)


def link(dialogue: Dialogue, source: str, target: str, label: str) -> Dialogue:
    """Add a person's relation, unless the very same is there."""
    if find_relation(dialogue, source, target, label):
        return dialogue
    return replace(
        dialogue, relations=(*dialogue.relations, Relation(new_id(), source, target, label))
    )


def relabel(dialogue: Dialogue, ids: Collection[str], label: str) -> Dialogue:
    others = {r.id for r in dialogue.relations if r.id in ids and r.label != label}
    return replace(
        dialogue, relations=_with_fields(dialogue.relations, others, label=label, spelling="")
    )


def reverse(dialogue: Dialogue, ids: Collection[str]) -> Dialogue:
    relations = (
        replace(r, source=r.target, target=r.source) if r.id in ids else r
        for r in dialogue.relations
    )
    return replace(dialogue, relations=tuple(relations))


def move_end(dialogue: Dialogue, id_: str, end: str, unit: str) -> Dialogue:
    """`end` is "source" or "target"."""
    return replace(dialogue, relations=_with_fields(dialogue.relations, [id_], **{end: unit}))


def delete(dialogue: Dialogue, ids: Collection[str]) -> Dialogue:
    """Remove relations and CDUs, with the relations that rest on them and CDUs left empty."""
    gone = set(ids)
    while gone:
        cdus = [cdu for cdu in dialogue.cdus if cdu.id not in gone]
        relations = tuple(r for r in dialogue.relations if r.id not in gone)
        kept = tuple(
            replace(cdu, members=tuple(member for member in cdu.members if member not in gone))
            for cdu in cdus
        )
        dialogue = replace(dialogue, cdus=kept, relations=relations)
        emptied = {cdu.id for cdu in cdus if cdu.members and gone.issuperset(cdu.members)}
        gone = emptied | {r.id for r in relations if r.source in gone or r.target in gone}
    return dialogue


def redirect(dialogue: Dialogue, old: str, new: str) -> Dialogue:
    """Give `old`'s relations to `new`, less those that become loops or say nothing new."""
    moved = {r.id for r in dialogue.relations if old in (r.source, r.target)}
    dialogue = replace(dialogue, relations=renamed(dialogue, {old: new}).relations)
    loops = [r.id for r in dialogue.relations if r.id in moved and r.source == r.target]
    return without_twins(delete(dialogue, loops), moved)


def without_twins(dialogue: Dialogue, moved: Set[str]) -> Dialogue:
    """Merge each `moved` relation with any that now equals it, keeping the notes of both."""
    seen: dict[tuple[str, str, str], Relation] = {}
    needless = []
    # A person's relation is kept before a model's, and an unmoved one before a moved one.
    for relation in sorted(dialogue.relations, key=lambda r: (r.by_model, r.id in moved)):
        key = relation.source, relation.target, relation.label
        first = seen.setdefault(key, relation)
        if first is not relation and not moved.isdisjoint((first.id, relation.id)):
            notes = merged_features(first.features, relation.features)
            seen[key] = replace(first, features=notes)
            dialogue = set_features(dialogue, first.id, notes)
            needless.append(relation.id)
    return delete(dialogue, needless)


def refers_to_any(dialogue: Dialogue, ids: Collection[str]) -> bool:
    """Whether a relation or a CDU refers to any of the ids."""
    return any(r.source in ids or r.target in ids for r in dialogue.relations) or any(
        member in ids for cdu in dialogue.cdus for member in cdu.members
    )


def renamed(dialogue: Dialogue, names: Mapping[str, str]) -> Dialogue:
    """Change what relations, CDUs and pins refer to."""

    def name(id_: str) -> str:
        return names.get(id_, id_)

    pins = (pin._replace(source=name(pin.source), target=name(pin.target)) for pin in dialogue.pins)
    return replace(
        dialogue,
        relations=tuple(
            replace(r, source=name(r.source), target=name(r.target))
            if r.source in names or r.target in names
            else r
            for r in dialogue.relations
        ),
        cdus=tuple(
            replace(cdu, members=tuple(dict.fromkeys(map(name, cdu.members))))
            for cdu in dialogue.cdus
        ),
        pins=tuple(dict.fromkeys(pin for pin in pins if pin.source != pin.target)),
    )


# The model's links


def accept(dialogue: Dialogue, links: Iterable[Link]) -> Dialogue:
    """Add predicted links, marked as the model's."""
    return propose(dialogue, dialogue.relations_of(list(links)))


def propose(dialogue: Dialogue, relations: Iterable[Relation]) -> Dialogue:
    """Add those of the relations that are not there yet, marked as the model's."""
    present = {(r.source, r.target, r.label) for r in dialogue.relations}
    keys = dict.fromkeys((r.source, r.target, r.label) for r in relations)
    added = (Relation(new_id(), *key, by_model=True) for key in keys if key not in present)
    return replace(dialogue, relations=(*dialogue.relations, *added))


def confirm(dialogue: Dialogue, ids: Collection[str]) -> Dialogue:
    """Mark these relations and CDUs as a person's, no longer a model's."""
    return replace(
        dialogue,
        relations=_with_fields(dialogue.relations, ids, by_model=False),
        cdus=_with_fields(dialogue.cdus, ids, by_model=False),
    )


def toggle_pins(dialogue: Dialogue, pins: Collection[Pin]) -> Dialogue:
    """Set the pins in place of any on the same pairs; lift them if all are set already."""
    pairs = {(pin.source, pin.target) for pin in pins}
    kept = tuple(pin for pin in dialogue.pins if (pin.source, pin.target) not in pairs)
    wanted = {(pin.source, pin.target): pin for pin in pins}.values()
    return replace(dialogue, pins=kept if set(wanted) <= set(dialogue.pins) else (*kept, *wanted))


# Notes and features


def features_of(dialogue: Dialogue, id_: str) -> Features:
    """The features of a unit or relation; for an empty id, the dialogue's own."""
    if id_ in dialogue.position:
        return dialogue.edus[dialogue.position[id_]].features
    return (dialogue.cdu_by_id.get(id_) or dialogue.relation_by_id.get(id_) or dialogue).features


def set_features(dialogue: Dialogue, id_: str, features: Features) -> Dialogue:
    if not id_:
        return replace(dialogue, features=features)
    return replace(
        dialogue,
        edus=_with_fields(dialogue.edus, [id_], features=features),
        cdus=_with_fields(dialogue.cdus, [id_], features=features),
        relations=_with_fields(dialogue.relations, [id_], features=features),
    )


def set_feature(dialogue: Dialogue, id_: str, name: str, value: str) -> Dialogue:
    """Change a feature where it stands, or add it. An empty value removes it."""
    features = features_of(dialogue, id_)
    if not value:
        features = tuple(pair for pair in features if pair[0] != name)
    elif name in dict(features):
        features = tuple((key, value if key == name else old) for key, old in features)
    else:
        features += ((name, value),)
    return set_features(dialogue, id_, features)


def merged_features(first: Features, second: Features) -> Features:
    """The features of two things that become one. Values that differ are joined, not lost."""
    merged = dict(first)
    for name, value in second:
        if name not in merged or (is_placeholder(merged[name]) and not is_placeholder(value)):
            merged[name] = value
        elif not is_placeholder(value) and value != merged[name]:
            merged[name] += f"; {value}"
    return tuple(merged.items())


def _with_fields(
    items: tuple[_Part, ...], ids: Collection[str], **changes: Any
) -> tuple[_Part, ...]:
    wanted = set(ids)
    return tuple(replace(item, **changes) if item.id in wanted else item for item in items)
