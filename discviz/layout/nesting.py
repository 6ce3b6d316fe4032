"""Which CDUs of a graph can be drawn as boxes, one inside another."""

from collections.abc import Sequence

from discviz.discourse.dialogue import Dialogue
from discviz.layout.contents import Group, LaneContent


def nested_groups(groups: Sequence[Group], drawn: set[str]) -> tuple[list[Group], dict[str, str]]:
    """The CDUs that can be boxes, inner ones first, and the box that holds each unit.

    One that shares a member with another cannot.
    """
    ids, parents = {group.id for group in groups}, dict[str, str]()
    boxes: dict[str, Group] = {}
    waiting = sorted(groups, key=lambda group: len(group.edus))
    while waiting:
        before, waiting = waiting, []
        for group in before:
            # A CDU without EDUs has no outline to fall back on, so it is always an empty box.
            members = [u for u in group.members if group.edus and (u in drawn or u in ids)]
            if any(unit in ids and unit not in boxes for unit in members):
                waiting.append(group)
            elif parents.keys().isdisjoint(members):
                boxes[group.id] = group
                parents.update(dict.fromkeys(members, group.id))
        if len(waiting) == len(before):
            break
    return list(boxes.values()), parents


def visible_groups(content: LaneContent, dialogue: Dialogue, edus: range) -> list[Group]:
    whole = len(edus) == len(dialogue.edus)
    return [group for group in content.groups if whole or any(edu in edus for edu in group.edus)]
