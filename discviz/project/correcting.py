"""The edits of the text, which every layer follows: its words, speakers and lines."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace

from discviz.base.errors import DiscvizError
from discviz.base.words import counted, some
from discviz.discourse.conflicts import Conflict, proposals
from discviz.discourse.dialogue import Dialogue, Edu, speaker_and_turn
from discviz.discourse.edits import links, segments
from discviz.discourse.line_versions import (
    Versions,
    erased,
    merged_line,
    on_line_versions,
    retyped,
    with_changed_voice,
)
from discviz.discourse.lines import Line, Piece
from discviz.discourse.overlap import overlaps
from discviz.discourse.propagation import losses_between, on_versions, reworded
from discviz.project.state import Edit, State


def with_lines(
    state: State, shared: Versions, version: Callable[[Line], Line] | None = None
) -> tuple[State, list[Conflict]]:
    """Give the text these versions of lines. Also gives the annotation that is lost with words.

    `version` gives a layer's next version of a line. By default a layer keeps its own wording,
    except of the words that have changed.
    """
    old = state.text

    def with_own_wording(line: Line) -> Line:
        return merged_line(old.now(line), shared[line.id], line)[0] if line.id in shared else line

    state, losses = replace(state, text=old.with_corrections(shared)), list[Conflict]()
    transcripts = dict.fromkeys(line.transcript for line in shared.values())
    for name, layer in state.layers.items():
        before = layer.covering(transcripts)
        after, lost = reworded(before, version or with_own_wording)
        if len(before) != len(after) or any(a is not b for a, b in zip(before, after, strict=True)):
            state = state.replacing(name, before, after)
        losses += (each._replace(layer=name) for each in lost)
    if any(line.id in shared for conflict in state.conflicts for line, _ in conflict.lines):
        conflicts = (new for it in state.conflicts for new in _updated_proposal(state, it, shared))
        state = replace(state, conflicts=tuple(conflicts))
    return state, losses


def _updated_proposal(state: State, conflict: Conflict, shared: Versions) -> Iterable[Conflict]:
    """A proposal without the words that a later correction changed. It goes if none are left."""
    if conflict.kind != "proposal" or not any(old.id in shared for old, _ in conflict.lines):
        return [conflict]
    now, layer = state.text.now, state.layers.get(conflict.layer)
    pairs = ((now(old), merged_line(old, now(old), new)[0]) for old, new in conflict.lines)
    return proposals(layer, pairs) if layer else []


def shared_versions(state: State, changes: Iterable[tuple[Line, Line]]) -> Versions:
    """The text's lines with the changes that one layer's lines have had, each as old and new."""
    return {old.id: merged_line(old, new, state.text.now(old))[0] for old, new in changes}


def _correct(state: State, layer: str, title: str, dialogue: Dialogue, own: Versions) -> Edit:
    changes = ((dialogue.lines[id_], line) for id_, line in own.items())
    state, losses = with_lines(state, shared_versions(state, changes))
    return Edit(title, state, layer, dialogue.id, losses)


def line_at(dialogue: Dialogue, id_: str) -> Sequence[Edu]:
    """The EDUs of this EDU's turn. Where turns are not numbered, that is the EDU alone."""
    edus, start = dialogue.edus, dialogue.position[id_]
    line, stop = speaker_and_turn(edus[start]), start + 1
    _, turn = line
    while turn and start and speaker_and_turn(edus[start - 1]) == line:
        start -= 1
    while turn and stop < len(edus) and speaker_and_turn(edus[stop]) == line:
        stop += 1
    return edus[start:stop]


def retype(
    state: State,
    layer: str,
    dialogue: Dialogue,
    id_: str,
    text: str,
    speaker: str | None = None,
    whole_line: bool = True,
) -> Edit:
    """Give an EDU other words, and perhaps another speaker: to its whole line, or to it alone."""
    edu = dialogue.edus[dialogue.position[id_]]
    if text != edu.text and not text.strip():
        raise DiscvizError("An EDU needs some words. To remove it, delete its words.")
    own: Versions = {}
    if text != edu.text:
        pieces, own = retyped(edu.pieces, text.strip())
        # Words typed between two of the EDU's lines belong to neither, so the EDU holds them.
        edus = tuple(edu.made_of(pieces) if each is edu else each for each in dialogue.edus)
        typed = on_versions(replace(dialogue, edus=edus), own)
        state = state.replacing(layer, [dialogue], [typed])
    if speaker is not None and speaker != edu.speaker:
        spoken = _pieces(line_at(dialogue, id_) if whole_line else [edu])
        own |= with_changed_voice(
            on_line_versions(spoken, own), lambda voice: voice._replace(speaker=speaker)
        )
    return _correct(state, layer, "edit words", dialogue, own)


def _pieces(edus: Iterable[Edu]) -> list[Piece]:
    return [piece for edu in edus for piece in edu.pieces]


def delete_words(state: State, layer: str, dialogue: Dialogue, ids: Collection[str]) -> Edit:
    own = erased(_pieces(edu for edu in dialogue.edus if edu.id in ids))
    return _correct(state, layer, "delete words", dialogue, own)


def join_lines(state: State, layer: str, dialogue: Dialogue, id_: str) -> Edit:
    """Make the next line continue this one, by the same speaker. The EDUs that meet are joined."""
    last = line_at(dialogue, id_)[-1]
    if last is dialogue.edus[-1]:
        raise DiscvizError("This is the last line.")
    following = line_at(dialogue, dialogue.edus[dialogue.position[last.id] + 1].id)
    own = with_changed_voice(_pieces(following), lambda _: last.voice)
    edit = _correct(state, layer, "join lines", dialogue, own)
    state, losses = edit.state, list(edit.losses)
    for name, each in state.layers.items():
        for before in each.parts_of(dialogue):
            seam = overlaps([last, following[0]], before.edus)
            left = max((it.theirs for it in seam if it.ours == 0), default=None)
            right = min((it.theirs for it in seam if it.ours == 1), default=None)
            if left is not None and right == left + 1 and (after := _joined_at(before, left)):
                state = state.replacing(name, [before], [after])
                # The second EDU's notes live on in the first.
                lost = (it for it in losses_between(before, after) if it.kind != "note")
                losses += (it._replace(layer=name) for it in lost)
    return edit._replace(state=state, losses=losses)


def _joined_at(dialogue: Dialogue, place: int) -> Dialogue | None:
    """The dialogue with the EDU at `place` joined to the next, or None if they cannot be joined."""
    # Drop the spans, since the source has the second line's number and speaker between them.
    first, second = (replace(edu, spans=()) for edu in dialogue.edus[place : place + 2])
    apart = replace(
        dialogue, edus=(*dialogue.edus[:place], first, second, *dialogue.edus[place + 2 :])
    )
    if segments.why_not_merge_edus(apart, first.id):
        return None
    joined = segments.merge_edus(apart, first.id)
    edus = (edu.made_of(edu.pieces) if edu.id == first.id else edu for edu in joined.edus)
    return replace(joined, edus=tuple(edus))


def answer_conflicts(state: State, conflicts: Sequence[Conflict], take: bool) -> Edit:
    """Take the other side's version of each conflict or proposal, or keep what is here."""
    state = replace(state, conflicts=tuple(it for it in state.conflicts if it not in conflicts))
    losses: list[Conflict] = []
    for conflict in conflicts:
        if take and conflict.lines:
            state, lost = with_lines(state, shared_versions(state, conflict.lines))
            losses += lost
        elif take and conflict.links:
            state = _with_links(state, conflict)
        elif conflict.lines:
            state = _without_own_wording(state, conflict)
    whose = some(list(dict.fromkeys(conflict.layer for conflict in conflicts)))
    title = f"{'take the other' if take else 'keep this'} version in {whose}"
    if all(conflict.kind == "proposal" for conflict in conflicts):
        title = f"{'accept' if take else 'reject'} {counted(len(conflicts), 'proposal')} of {whose}"
    dialogues = {conflict.dialogue for conflict in conflicts}
    return Edit(title, state, "", dialogues.pop() if len(dialogues) == 1 else "", losses)


def _without_own_wording(state: State, conflict: Conflict) -> State:
    """Give the conflict's layer the shared words again, in place of its own."""
    changes = {old.id: (old, new) for old, new in conflict.lines}

    def version(line: Line) -> Line:
        if line.id not in changes:
            return line
        old, new = changes[line.id]
        return merged_line(new, line, old)[0]

    before = state.layers[conflict.layer].covering(old.transcript for old, _ in conflict.lines)
    return state.replacing(conflict.layer, before, reworded(before, version).dialogues)


def place_of(state: State, conflict: Conflict) -> tuple[Dialogue, Edu] | None:
    """Where a conflict lies in its layer now: at its EDU, or else at the nearest before it."""
    line = state.text.opened.get(conflict.place[0])
    layer = state.layers.get(conflict.layer)
    dialogues = layer.covering([line.transcript]) if line and layer else []
    places = sorted(
        ((state.text.place(edu), dialogue, edu) for dialogue in dialogues for edu in dialogue.edus),
        key=lambda found: found[0],
    )
    if not (line and places):
        return None
    wanted = state.text.place(Edu("", "", "", pieces=(Piece(line, conflict.place[1]),)))
    return next((found for found in reversed(places) if found[0] <= wanted), places[0])[1:]


def _with_links(state: State, conflict: Conflict) -> State:
    """Take the other side's links into the conflict's target, in place of the layer's own."""
    assert conflict.links
    (target, sources), found = conflict.links, place_of(state, conflict)
    if not found or not found[0].part_ids >= {target, *(source for source, _ in sources)}:
        raise DiscvizError("The EDUs have changed since, so make that link by hand.")
    before, wanted = found[0], [(source, state.inventory[label].name) for source, label in sources]
    into = [r for r in before.relations if r.target == target]
    after = links.delete(before, [r.id for r in into if (r.source, r.label) not in wanted])
    for source, label in wanted:
        after = links.link(after, source, target, label)
    return state.replacing(conflict.layer, [before], [after])
