"""Edits of CDUs."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from discviz.discourse.dialogue import Cdu, Dialogue
from discviz.discourse.edits.ids import new_id
from discviz.discourse.edits.links import delete, redirect


def group(dialogue: Dialogue, members: Sequence[str], *, by_model: bool = False) -> Dialogue:
    """Add a CDU, as the last one. A CDU that held all its members now holds it instead."""
    new = Cdu(new_id(), _distinct(members), by_model=by_model)
    wanted = set(members)

    def nested(cdu: Cdu) -> Cdu:
        if not wanted < set(cdu.members):
            return cdu
        return replace(cdu, members=_distinct(new.id if m in wanted else m for m in cdu.members))

    return replace(dialogue, cdus=(*map(nested, dialogue.cdus), new))


def ungroup(dialogue: Dialogue, id_: str, head: str | None) -> Dialogue:
    """Dissolve a CDU. Its members go to the CDU around it, and its relations to its head."""
    freed = [member for member in dialogue.cdu_by_id[id_].members if member != id_]

    def opened(cdu: Cdu) -> Cdu:
        if id_ not in cdu.members or not freed:
            return cdu
        members = (each for m in cdu.members for each in (freed if m == id_ else [m]))
        return replace(cdu, members=_distinct(members))

    dialogue = replace(dialogue, cdus=tuple(map(opened, dialogue.cdus)))
    return delete(redirect(dialogue, id_, head) if head else dialogue, [id_])


def add_members(dialogue: Dialogue, id_: str | None, members: Collection[str]) -> Dialogue:
    """Move units out of the CDU that holds them, and into this one if one is given."""
    cdus, emptied = [], []
    for cdu in dialogue.cdus:
        if cdu.id == id_:
            kept = _distinct((*cdu.members, *members))
        else:
            kept = tuple(member for member in cdu.members if member not in members)
        if cdu.members and not kept:
            emptied.append(cdu)
        cdus.append(replace(cdu, members=kept))
    dialogue = replace(dialogue, cdus=tuple(cdus))
    for cdu in emptied:
        if cdu.id in dialogue.cdu_by_id:
            dialogue = ungroup(dialogue, cdu.id, id_ or cdu.members[0])
    return dialogue


def remove_members(dialogue: Dialogue, members: Sequence[str]) -> Dialogue:
    """Move each unit one level out: into the CDU around its own, if there is one."""
    for member in members:
        holder = holder_of(dialogue, member)
        dialogue = add_members(dialogue, holder_of(dialogue, holder) if holder else None, [member])
    return dialogue


def holder_of(dialogue: Dialogue, member: str) -> str | None:
    return next((cdu.id for cdu in dialogue.cdus if member in cdu.members), None)


def _distinct(members: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(members))
