"""Work that a hand-out held before it had a history, in format 2.

The id of a link is never made twice, so two files that share a link are copies of one hand-out.
The copy that was edited later may remove what the earlier one brought. No other file may.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from discviz.base.collections import grouped
from discviz.discourse.dialogue import Cdu, Dialogue, Edu, Relation
from discviz.discourse.layers import Layer
from discviz.project.old_formats import step_id


def ungathered_work(
    ours: Layer, handed: Sequence[Dialogue], worked: Sequence[Dialogue], times: Mapping[str, int]
) -> tuple[Layer, list[Dialogue], list[Dialogue]]:
    """What is new in a hand-out, as the base and the file's side of a merge into our layer.

    Also gives our layer with a record of this work. `times` tells when each of the `worked`
    dialogues was last edited. The layer's own `times` has that too and, for each link, CDU and note
    that was gathered, a number that stands for the file that brought it.
    """
    seen, base, theirs = dict(ours.origin.times or {}), list[Dialogue](), list[Dialogue]()
    for was, gathered, now in grouped([handed, ours.dialogues, worked], lambda it: it.lines):
        edits = {step_id(each.id, times[each.id]) for each in now if each.id in times}
        files = {seen.get(key, 0) for key in _part_keys(gathered) & _part_keys(now)}
        time = _last_edit(now, times)
        is_stale = files and time <= _last_edit(gathered, seen)
        if is_stale or (edits and edits <= set(ours.origin.steps)):
            continue
        base += _brought_by(files, gathered, seen) if files else was
        theirs += now
        added = (_part_keys(now) - _part_keys(gathered)) | (_note_keys(now) - _note_keys(gathered))
        seen |= dict.fromkeys(added, min(files, default=time))
        if files or not _part_keys(gathered):
            seen |= {each.id: times[each.id] for each in now if each.id in times}
    steps = dict.fromkeys([*ours.origin.steps, *(step_id(*each) for each in times.items())])
    return replace(ours, origin=ours.origin._replace(steps=tuple(steps), times=seen)), base, theirs


def _last_edit(dialogues: Sequence[Dialogue], times: Mapping[str, int]) -> int:
    return max((times.get(each.id, 0) for each in dialogues), default=0)


def _part_keys(dialogues: Sequence[Dialogue]) -> set[str]:
    return {_key(part) for each in dialogues for part in each.annotation}


def _note_keys(dialogues: Sequence[Dialogue]) -> set[str]:
    return {_key(edu) for each in dialogues for edu in each.edus if edu.features}


def _brought_by(
    files: set[int], gathered: Sequence[Dialogue], seen: Mapping[str, int]
) -> list[Dialogue]:
    """The dialogues without what other files have brought."""
    others = {key for key, file in seen.items() if file not in files}
    return [_without(each, others) for each in gathered]


def _key(part: Edu | Cdu | Relation) -> str:
    return f"part {step_id(part.id, part.features if isinstance(part, Edu) else '')}"


def _without(dialogue: Dialogue, keys: set[str]) -> Dialogue:
    return replace(
        dialogue,
        edus=tuple(replace(it, features=()) if _key(it) in keys else it for it in dialogue.edus),
        cdus=tuple(it for it in dialogue.cdus if _key(it) not in keys),
        relations=tuple(it for it in dialogue.relations if _key(it) not in keys),
    )
