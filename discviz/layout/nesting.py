"""Which CDUs of a graph can be drawn as boxes, one inside another."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple, TypeVar

if TYPE_CHECKING:
    # Graphviz's process imports this module, and must start quickly.
    from discviz.discourse.dialogue import Dialogue
    from discviz.layout.contents import Group, LaneContent

T = TypeVar("T")


class Nesting(NamedTuple):
    """The CDUs of a lane that are drawn, by id."""

    groups: dict[str, Group]
    boxes: dict[str, Group]
    """The groups that can be boxes, inner ones first. Two that share a member cannot both be."""
    parents: dict[str, str]
    """The box that holds each unit."""


def nest(content: LaneContent, dialogue: Dialogue, edus: range) -> Nesting:
    groups = {group.id: group for group in visible_groups(content, dialogue, edus)}
    drawn = {dialogue.edus[position].id for position in edus} | groups.keys()
    boxes: dict[str, Group] = {}
    parents: dict[str, str] = {}
    waiting = sorted(groups.values(), key=lambda group: len(group.edus))
    while waiting:
        before, waiting = waiting, []
        for group in before:
            # A CDU without EDUs has no outline to fall back on, so it is always an empty box.
            members = [unit for unit in group.members if group.edus and unit in drawn]
            if any(unit in groups and unit not in boxes for unit in members):
                waiting.append(group)
            elif parents.keys().isdisjoint(members):
                boxes[group.id] = group
                parents.update(dict.fromkeys(members, group.id))
        if len(waiting) == len(before):
            break
    return Nesting(groups, boxes, parents)


def visible_groups(content: LaneContent, dialogue: Dialogue, edus: range) -> list[Group]:
    whole = len(edus) == len(dialogue.edus)
    return [group for group in content.groups if whole or any(edu in edus for edu in group.edus)]


def sibling_ends(source: T, target: T, parents: Mapping[T, T]) -> tuple[T, T] | None:
    """The two units of one box that hold a link's ends; None if one end holds the other."""

    def lineage(unit: T) -> dict[T | None, T]:
        """For each box around the unit, and then None, its member that holds the unit."""
        members: dict[T | None, T] = {}
        while unit in parents:
            members[parents[unit]] = unit
            unit = parents[unit]
        members[None] = unit
        return members

    sources, targets = lineage(source), lineage(target)
    box = next(box for box in sources if box in targets)
    return None if sources[box] == targets[box] else (sources[box], targets[box])
