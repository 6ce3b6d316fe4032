"""Settling a disagreement by taking one annotator's side. Both dialogues have the same EDUs."""

from discviz.analysis.agreement import cdu_extents
from discviz.discourse.dialogue import Dialogue, Relation
from discviz.discourse.edits import groups, links
from discviz.discourse.labels import Inventory
from discviz.structure.distribution import Distribution, confirmed, distribute
from discviz.structure.units import Units


def _adopted(dialogue: Dialogue, side: Dialogue, unit: str) -> tuple[Dialogue, str]:
    """The dialogue with a counterpart of the side's unit, and that counterpart's id."""
    units = Units(side)
    edus = units.edus(unit)
    if unit in side.position:
        return dialogue, dialogue.edus[edus[0]].id
    if own := cdu_extents(dialogue).get(edus):
        return links.confirm(dialogue, [own]), own
    members = []
    for member in units.members(unit):
        # Only a smaller member is followed, so that a CDU inside itself ends the descent.
        smaller = len(units.edus(member)) < len(edus)
        for each in [member] if smaller else [side.edus[edu].id for edu in edus]:
            dialogue, id_ = _adopted(dialogue, side, each)
            members.append(id_)
    dialogue = groups.group(dialogue, members)
    return dialogue, dialogue.cdus[-1].id


def take_link(
    dialogue: Dialogue,
    side: Dialogue,
    ends: tuple[int, int],
    distribution: Distribution,
    inventory: Inventory,
) -> Dialogue:
    """Make the dialogue say of this pair of EDUs what the side says, be it nothing."""

    def on_pair(annotation: Dialogue) -> dict[str, list[Relation]]:
        return {
            inventory[link.label].name: [annotation.relation_by_id[r] for r in origin.relations]
            for link, origin in distribute(annotation, distribution, inventory).items()
            if link[:2] == ends
        }

    side = confirmed(side)
    ours, theirs = on_pair(dialogue), on_pair(side)
    dropped = [relation for label in ours if label not in theirs for relation in ours[label]]
    kept = [relation.id for label in ours if label in theirs for relation in ours[label]]
    for label in (label for label in theirs if label not in ours):
        dialogue, source = _adopted(dialogue, side, theirs[label][0].source)
        dialogue, target = _adopted(dialogue, side, theirs[label][0].target)
        # Relabelling keeps a relation's id and notes.
        if old := next((r for r in dropped if (r.source, r.target) == (source, target)), None):
            dropped.remove(old)
            kept.append(old.id)
            dialogue = links.relabel(dialogue, [old.id], label)
        else:
            dialogue = links.link(dialogue, source, target, label)
    return links.confirm(links.delete(dialogue, [relation.id for relation in dropped]), kept)


def take_cdu(dialogue: Dialogue, side: Dialogue, ends: tuple[int, int]) -> Dialogue:
    """Make the CDUs that run from one of these EDUs to the other those of the side."""
    side = confirmed(side)
    ours, theirs = (
        {edus: id_ for edus, id_ in cdu_extents(each).items() if (edus[0], edus[-1]) == ends}
        for each in (dialogue, side)
    )
    for edus, id_ in ours.items():
        if edus not in theirs:
            head = Units(dialogue).head(id_)
            dialogue = groups.ungroup(
                dialogue, id_, None if head is None else dialogue.edus[head].id
            )
    for id_ in theirs.values():
        dialogue, _ = _adopted(dialogue, side, id_)
    return dialogue


def agreed(
    dialogue: Dialogue,
    one: Dialogue,
    two: Dialogue,
    distribution: Distribution,
    inventory: Inventory,
) -> Dialogue:
    """An unannotated dialogue with the CDUs and the links that both sides have."""
    one, two = confirmed(one), confirmed(two)
    shared = cdu_extents(two)
    for edus, id_ in sorted(cdu_extents(one).items(), key=lambda item: len(item[0])):
        if edus in shared:
            dialogue, _ = _adopted(dialogue, one, id_)
    ours, theirs = (distribute(side, distribution, inventory) for side in (one, two))
    extents, units = cdu_extents(dialogue), Units(one)
    differing = {id_ for link in ours if link not in theirs for id_ in ours[link].relations}
    for link in filter(theirs.__contains__, ours):
        relation = one.relation_by_id[ours[link].relations[0]]
        # An end stays on a CDU only if both sides have that CDU, and every link that it gives.
        source, target = (
            (
                relation.id not in differing
                and unit in one.cdu_by_id
                and extents.get(units.edus(unit))
            )
            or dialogue.edus[edu].id
            for unit, edu in ((relation.source, link.source), (relation.target, link.target))
        )
        dialogue = links.link(dialogue, source, target, link.label)
    return dialogue
