"""Corrections of the transcript: its words, speakers and lines.

Each gives the new text only. `discourse.carrying.carry` then takes every layer's annotation there.
"""

from collections.abc import Collection
from dataclasses import replace

from discviz.base.errors import DiscvizError
from discviz.discourse.carrying.wording import context_parts
from discviz.discourse.dialogue import ADDRESSEE, Dialogue, Edu, line_of


def line_at(dialogue: Dialogue, id_: str) -> range:
    """The places of the EDUs of this one's line. Where lines are not numbered, it is alone."""
    edus, start = dialogue.edus, dialogue.position[id_]
    line, stop = line_of(edus[start]), start + 1
    while line[1] and start and line_of(edus[start - 1]) == line:
        start -= 1
    while line[1] and stop < len(edus) and line_of(edus[stop]) == line:
        stop += 1
    return range(start, stop)


def retyped(dialogue: Dialogue, id_: str, text: str) -> Dialogue:
    if not text.strip():
        raise DiscvizError("An EDU needs some words. To remove it, delete its line.")
    edus = (replace(e, text=text.strip()) if e.id == id_ else e for e in dialogue.edus)
    return replace(dialogue, edus=tuple(edus))


def spoken_by(dialogue: Dialogue, ids: Collection[str], speaker: str) -> Dialogue:
    edus = (replace(e, speaker=speaker) if e.id in ids else e for e in dialogue.edus)
    return replace(dialogue, edus=tuple(edus))


def without(dialogue: Dialogue, ids: Collection[str]) -> Dialogue:
    return replace(dialogue, edus=tuple(edu for edu in dialogue.edus if edu.id not in ids))


def lines_joined(dialogue: Dialogue, id_: str) -> Dialogue:
    """The next line goes on from this one, in the same EDU and by the same speaker."""
    edus, seam = dialogue.edus, line_at(dialogue, id_).stop
    if seam == len(edus):
        raise DiscvizError("This is the last line.")
    last, stop = edus[seam - 1], line_at(dialogue, edus[seam].id).stop
    line = context_parts(last)[0]
    rest = (
        replace(edu, speaker=last.speaker, event=last.event, context=line + context_parts(edu)[1])
        for edu in edus[seam + 1 : stop]
    )
    joined = replace(last, text=f"{last.text} {edus[seam].text}")
    return replace(dialogue, edus=(*edus[: seam - 1], joined, *rest, *edus[stop:]))


def speaker_renamed(dialogue: Dialogue, old: str, new: str) -> Dialogue:
    """As an addressee too. No EDU moves, so this can be done to each layer as it is."""

    def addressed(names: str) -> str:
        listed = [name.strip() for name in names.split(",")]
        renamed = dict.fromkeys(new if name == old else name for name in listed)
        return ", ".join(renamed) if old in listed else names

    def changed(edu: Edu) -> Edu:
        context = tuple((k, addressed(v) if k == ADDRESSEE else v) for k, v in edu.context)
        if edu.speaker != old and context == edu.context:
            return edu
        return replace(edu, speaker=new if edu.speaker == old else edu.speaker, context=context)

    edus = tuple(map(changed, dialogue.edus))
    return dialogue if edus == dialogue.edus else replace(dialogue, edus=edus)
