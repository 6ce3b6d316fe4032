"""Bringing one dialogue back to how it was opened, and leaving its neighbours alone."""

from collections.abc import Sequence
from dataclasses import replace

from discviz.discourse.conflicts import edus_under, refers_to
from discviz.discourse.dialogue import Dialogue, Edu, lines_in
from discviz.discourse.edits import links
from discviz.discourse.line_versions import Versions, restored
from discviz.discourse.overlap import overlaps, uncovered
from discviz.discourse.propagation import reworded, with_new_edus
from discviz.project.correcting import shared_versions, with_lines
from discviz.project.renaming import with_renamings
from discviz.project.state import Edit, State, uniquely_named


def revert(state: State, name: str, dialogue: Dialogue) -> Edit:
    """Restore a dialogue's words in every layer, and its annotation in the layer `name`.

    Joined dialogues part again, and a new one is removed. A part of a cut dialogue stays a part. A
    layer that was gathered gets back its annotation alone, since the text is the lead's. A speaker
    who was renamed in all dialogues keeps the new name.
    """
    before, layer = state, state.layers[name]
    siblings = [each for each in layer.covering(dialogue.covers) if each.id != dialogue.id]
    parts = [_share_of(original, dialogue, siblings) for original in layer.originals(dialogue)]
    own = _opened_lines(parts, siblings)
    present = {id_: dialogue.lines.get(id_) or state.text.now(line) for id_, line in own.items()}
    if layer.origin.identity and len(state.layers) > 1:
        own = present
    changes = [(present[id_], line) for id_, line in own.items() if line != present[id_]]
    parts = reworded(parts, lambda line: own.get(line.id, line)).dialogues
    parts = uniquely_named(parts, (each.id for each in layer.dialogues if each.id != dialogue.id))
    state, losses = with_lines(state, shared_versions(state, changes))
    for part in parts:
        state = _with_deleted_edus(state, name, part, uncovered(part.edus, [dialogue]))
    there = [each for each in state.layers[name].dialogues if each.id == dialogue.id]
    shown = parts[0].id if parts else ""
    losses = [loss for loss in losses if loss.layer != name]
    state = with_renamings(before, state.replacing(name, there, parts))
    return Edit("revert", state, name, shown, losses, signed=True)


def _with_deleted_edus(state: State, name: str, part: Dialogue, deleted: Sequence[Edu]) -> State:
    """Give the other layers back the EDUs that were deleted from this part."""
    if not deleted:
        return state
    for other in state.layers.values():
        before = other.covering(part.covers) if other.name != name else []
        state = state.replacing(other.name, before, with_new_edus(before, part, deleted))
    return state


def _own_edus(
    original: Dialogue, dialogue: Dialogue, siblings: Sequence[Dialogue], theirs: set[int]
) -> list[Edu]:
    """The original's EDUs that belong to this dialogue, now that the original has been cut.

    `theirs` are the places in the original of the EDUs that the siblings have.
    """
    ours = {found.ours for found in overlaps(original.edus, dialogue.edus)}
    edus: list[Edu] = []
    cuts = {each.cut_before: each is dialogue for each in (*siblings, dialogue)}
    # A deleted EDU goes with the EDU before it, or at the start with the first that is left.
    inside = min([*ours, *theirs]) in ours
    for place, edu in enumerate(original.edus):
        inside = place not in theirs and (cuts.get(edu.id, inside) or place in ours)
        if place in ours and place in theirs:
            # The cut runs through this EDU, so it stays as it was split.
            edus += (dialogue.edus[found.theirs] for found in overlaps([edu], dialogue.edus))
        elif inside:
            edus.append(edu)
    return edus


def _share_of(original: Dialogue, dialogue: Dialogue, siblings: Sequence[Dialogue]) -> Dialogue:
    """The part of an opened dialogue that a present one has come from."""
    theirs = {found.ours for each in siblings for found in overlaps(original.edus, each.edus)}
    if not theirs:
        return original
    edus = _own_edus(original, dialogue, siblings, theirs)
    ids = {edu.id for edu in edus}
    elsewhere = {id_ for each in siblings for id_ in each.part_ids}

    def is_here(id_: str) -> bool:
        """As when a dialogue is cut, a CDU or relation goes with the first EDU that it names."""
        return any(edu.id in ids for edu in edus_under(original, id_)[:1])

    part = replace(
        original,
        edus=tuple({edu.id: edu for edu in edus}.values()),
        cdus=tuple(cdu for cdu in original.cdus if is_here(cdu.id)),
        relations=tuple(relation for relation in original.relations if is_here(relation.id)),
        pins=(),
        scores=None,
    )
    named = {id_ for each in part.parts for id_ in refers_to(each)}
    part = links.delete(part, (named & original.part_ids) - part.part_ids - elsewhere)
    if original.edus[0].id in ids:
        return part
    part = replace(part, id=dialogue.id, source_id=dialogue.source_id, features=(), extra="")
    return replace(part, cut_before=dialogue.cut_before)


def _opened_lines(parts: Sequence[Dialogue], siblings: Sequence[Dialogue]) -> Versions:
    """The layer's lines, with the words of these parts as they were opened."""
    shared_with = lines_in(siblings)
    versions: Versions = {}
    for piece in (piece for part in parts for edu in part.edus for piece in edu.pieces):
        opened = piece.line
        if opened.id in shared_with:
            line = versions.get(opened.id) or shared_with[opened.id]
            # Deleting an EDU's words took the blank before them too.
            start = opened.boundary(len(opened.words[: piece.offsets.start].rstrip()))
            versions[opened.id] = restored(line, opened, min(start, piece.start), piece.end)
        else:
            versions[opened.id] = opened
    return versions
