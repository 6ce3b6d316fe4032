"""Signing the links that the user edits: who proposed each, and who settled it."""

from dataclasses import replace

from discviz.discourse.dialogue import PROPOSED_BY, SETTLED_BY, Dialogue, Relation, feature
from discviz.project.state import State


def with_signature(relation: Relation, proposer: str, settler: str) -> Relation:
    """The relation with these two names. An empty name leaves the present one."""
    names = {PROPOSED_BY: proposer, SETTLED_BY: settler}
    features = dict(relation.features) | {key: name for key, name in names.items() if name}
    return replace(relation, features=tuple(features.items()))


def signed(before: State, state: State, layer: str, who: str) -> State:
    """Sign the links that `who` has made or changed in a layer since `before`.

    In the gold layer that is every such link. In other layers it is only those that have a
    signature.
    """
    old, new = before.layers.get(layer), state.layers.get(layer)
    if not (old and new):
        return state
    settler = who if state.curation and state.curation["gold"] == layer else ""
    changed = []
    for dialogue in new.corrections:
        if dialogue is old.corrected_by_id.get(dialogue.id):
            continue
        if settler or any(feature(it.features, PROPOSED_BY) for it in dialogue.relations):
            earlier = {r.id: r for part in old.parts_of(dialogue) for r in part.relations}
            links = [
                _signed(r, earlier.get(r.id), dialogue, who, settler) for r in dialogue.relations
            ]
            changed.append(replace(dialogue, relations=tuple(links)))
    return state.with_layer(new.with_replaced(changed)) if changed else state


def _signed(
    link: Relation, old: Relation | None, dialogue: Dialogue, who: str, settler: str
) -> Relation:
    if not (settler or feature(link.features, PROPOSED_BY)):
        return link
    if link.by_model:
        return link if old else with_signature(link, "a model", "")
    if not old or old.label != link.label:
        return with_signature(link, who, settler)
    # A link that has followed its end into a joined EDU is still the same proposal.
    ends = (old.source, link.source), (old.target, link.target)
    if any(was != now and was in dialogue.part_ids for was, now in ends):
        return with_signature(link, who, settler)
    return with_signature(link, "", settler) if old.by_model else link
