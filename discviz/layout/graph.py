"""The graph view: subordination down, coordination across, CDUs as nested boxes."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from discviz.layout.graphviz import Arc, Node, Placement, Request, place
from discviz.layout.panels import (
    Edge,
    Group,
    Memo,
    Panel,
    end_name,
    flags_of,
    panels,
    shown_edus,
    speaker_inks,
    stub_name,
)
from discviz.layout.picture import Options, Picture, Ref
from discviz.layout.routing import Course, Space, aimed, label_spots, route, settle
from discviz.layout.scene import (
    PILL_HEIGHT,
    Column,
    Layer,
    Route,
    Scene,
    Unit,
    flag_shapes,
    pill_width,
)
from discviz.layout.shapes import Area, Point, Rect, Shape, Text
from discviz.layout.style import GROUP, LABEL, Font, Pen
from discviz.layout.text import Measure, elide, wrap
from discviz.model.dialogue import Dialogue

_TEXT = Font(12)
_LINE = 14
_MARGIN = 24
_LANE = 170
_ACROSS_EXTRA = 26
"""Further room between coordinated nodes, for an arrowhead and the sign of an error."""

Card = tuple[float, float, str, list[str]]
"""An EDU's node: its width and height, heading and lines of text."""


def _cards(dialogue: Dialogue, edus: range, measure: Measure) -> dict[str, Card]:
    cards = {}
    for position in edus:
        edu = dialogue.edus[position]
        # Long text gets a wider node, so that it is no tower.
        room = min(260, max(96, 6.5 * math.sqrt(measure(edu.text, _TEXT))))
        lines = wrap(edu.text, room, _TEXT, measure)
        heading = elide(f"{position + 1} {edu.speaker}", max(room, 140), LABEL, measure)
        width = max(30, measure(heading, LABEL), *(measure(text, _TEXT) for text in lines))
        cards[edu.id] = math.ceil(width) + 12, 19 + _LINE * len(lines), heading, lines
    return cards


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
            members = [unit for unit in group.members if unit in drawn or unit in ids]
            if any(unit in ids and unit not in boxes for unit in members):
                waiting.append(group)
            elif parents.keys().isdisjoint(members):
                boxes[group.id] = group
                parents.update(dict.fromkeys(members, group.id))
        if len(waiting) == len(before):
            break
    return list(boxes.values()), parents


def visible_groups(panel: Panel, dialogue: Dialogue, edus: range) -> list[Group]:
    whole = len(edus) == len(dialogue.edus)
    return [group for group in panel.groups if whole or any(edu in edus for edu in group.edus)]


class _Question:
    """What Graphviz is asked about one graph of the annotation."""

    def __init__(
        self, panel: Panel, groups: list[Group], cards: dict[str, Card], measure: Measure
    ) -> None:
        self.boxes, parents = nested_groups(groups, set(cards))
        self.units = [*cards, *(group.id for group in self.boxes)]
        index = {unit: number for number, unit in enumerate(self.units)}
        sizes = [card[:2] for card in cards.values()] + [(56, 30)] * len(self.boxes)
        nodes = (
            Node(*size, index[parents[unit]] if unit in parents else -1)
            for unit, size in zip(self.units, sizes, strict=True)
        )
        self.edges = [edge for edge in panel.edges if edge.source in index and edge.target in index]

        def arc(edge: Edge) -> Arc:
            # Of one width for most labels, so that relabelling seldom moves a node.
            width = max(48, pill_width(edge.text, edge, measure))
            width += _ACROSS_EXTRA * edge.coordinating
            return Arc(index[edge.source], index[edge.target], edge.coordinating, width)

        self.request = Request(tuple(nodes), tuple(map(arc, self.edges)))


@dataclass(eq=False)
class _Ground:
    """Placed nodes, on which any number of lanes are drawn."""

    question: _Question
    placement: Placement
    cards: dict[str, Card]

    def __post_init__(self) -> None:
        areas, splines = self.placement
        right = max([0, *(a.right for a in areas), *(x for s in splines for x, _ in s)])
        self.width = max(_LANE, right + 2 * _MARGIN)
        x, y = (self.width - right) / 2, _MARGIN
        self.areas = {u: a.moved(x, y) for u, a in zip(self.question.units, areas, strict=True)}
        self.splines: dict[tuple[str, str], list[Course]] = {}
        for edge, points in zip(self.question.edges, splines, strict=True):
            if points:
                course = aimed([(px + x, py + y) for px, py in points]), True
                self.splines.setdefault((edge.source, edge.target), []).append(course)
        self._routed: dict[tuple[Area, Area], Course] = {}
        self._spots: dict[Course, list[Point]] = {}

    @cached_property
    def _nodes(self) -> Space:
        return Space(self.width, (self.areas[unit] for unit in self.cards))

    def route(self, source: Area, target: Area) -> Course:
        if (source, target) not in self._routed:
            self._routed[source, target] = route(source, target, self._nodes)
        return self._routed[source, target]

    def spots(self, course: Course) -> list[Point]:
        if course not in self._spots:
            self._spots[course] = label_spots(course)
        return self._spots[course]


def _nodes(picture: Picture, ground: _Ground) -> list[Unit]:
    dialogue, inks = picture.dialogue, speaker_inks(picture.dialogue)
    nodes = []
    for id_, (_, _, heading, lines) in ground.cards.items():
        edu, area = dialogue.edus[dialogue.position[id_]], ground.areas[id_]
        x, y = area.left + 6, area.top + 9
        details: list[Shape] = [
            Text(x, y, heading, LABEL, "quiet" if edu.event else inks[edu.speaker])
        ]
        details += (Text(x, y + _LINE * n, text, _TEXT, "text") for n, text in enumerate(lines, 1))
        details += flag_shapes(flags_of(edu, picture), area)
        outline = Rect(area, 1 if edu.event else 6, "band" if edu.event else "paper", Pen("quiet"))
        nodes.append(Unit(Ref("edu", id_), area, area, (outline,), tuple(details)))
    return nodes


class _Lane:
    """One panel's CDUs and links on a ground."""

    def __init__(self, ground: _Ground, panel: Panel, dialogue: Dialogue, measure: Measure) -> None:
        self._ground, self._panel, self._dialogue, self._measure = ground, panel, dialogue, measure
        self._areas = dict(ground.areas)
        self._space = Space(ground.width, (ground.areas[unit] for unit in ground.cards))

    def layer(self, groups: list[Group], nodes: list[Unit]) -> Layer:
        boxed = {group.id for group in self._ground.question.boxes}
        boxes = [self._box(group) for group in groups if group.id in boxed]
        loose = sorted((g for g in groups if g.id not in boxed), key=lambda g: len(g.edus))
        boxes += self._rings(loose)
        boxes.sort(key=lambda box: -box.bounds.width * box.bounds.height)
        routes = list(self._routes())
        right = max((item.bounds.right + 2 for item in [*boxes, *routes]), default=0)
        return Layer(max(self._ground.width, right), [*boxes, *nodes], routes)

    def _box(self, group: Group) -> Unit:
        area, style = self._areas[group.id], group.style
        name = group.name if group.edus else f"{group.name} ∅"
        handle = Area(*area[:2], area.left + self._measure(name, LABEL) + 12, area.top + 16)
        self._space.take(handle)
        inner = any(group.id in other.members for other in self._ground.question.boxes)
        fill = "cdu_inner" if inner and style is GROUP else style.fill
        details = (
            Text(*handle.centre, name, LABEL, style.text, True),
            *flag_shapes(group.flags, area),
        )
        return Unit(group.ref, area, handle, (Rect(area, 9, fill, style.pen),), details)

    def _rings(self, groups: list[Group]) -> Iterator[Unit]:
        """CDUs that Graphviz has not kept together: one outline if it would hold no other EDU."""
        edus, cards, depths = self._dialogue.edus, self._ground.cards, dict[str, int]()
        for group in groups:
            members = [edus[edu].id for edu in group.edus if edus[edu].id in cards]
            if not members:
                continue
            depth = 1 + max(depths.get(member, 0) for member in members)
            depths.update(dict.fromkeys(members, depth))
            areas = [self._areas[member].grown(min(2 + 3.5 * depth, 16)) for member in members]
            hull = Area.of([corner for area in areas for corner in (area[:2], area[2:])])
            if sum(hull.meets(self._areas[unit]) for unit in cards) == len(members):
                areas = [hull]
            style, self._areas[group.id] = group.style, areas[0]
            name = group.name if len(areas) == 1 else f"{group.name} {self._numbers(group)}"
            width = self._measure(name, LABEL) + 8
            spots = [(areas[0].left + width / 2 + 2, areas[0].top - 4)]
            tag = settle(spots, width, PILL_HEIGHT - 1, self._space)
            details = (
                *(Rect(area, 9, pen=style.pen) for area in areas),
                Rect(tag, 3, style.text),
                Text(*tag.centre, name, LABEL, "paper", True),
                *flag_shapes(group.flags, tag),
            )
            outlines = tuple(Rect(area, 9, style.fill) for area in areas)
            bounds = Area.of([hull[:2], hull[2:], tag[:2], tag[2:]])
            yield Unit(group.ref, bounds, tag, outlines, details)

    def _numbers(self, group: Group) -> str:
        return end_name(self._panel, self._dialogue, group.id)

    def _routes(self) -> Iterator[Route]:
        ground, areas = self._ground, self._areas
        used: dict[tuple[str, str], int] = {}
        # Graphviz's lines first, so that their labels stay put while predictions come and go.
        for edge in sorted(self._panel.edges, key=lambda edge: edge[1:3] not in ground.splines):
            pair = edge.source, edge.target
            if edge.source in areas and edge.target in areas:
                turn = used[pair] = used.get(pair, -1) + 1
                known = ground.splines.get(pair, ())
                own = turn < len(known)
                course = known[turn] if own else ground.route(areas[pair[0]], areas[pair[1]])
                spots = ground.spots(course)
                pill = self._pill(edge, edge.text, spots)
                reach = pill.grown(2)
                leader = None if any(map(reach.holds, spots)) else spots[0]
                bounds = Area.of([*course[0], pill[:2], pill[2:]])
                yield Route(edge, bounds, pill, edge.text, *course, leader=leader)
            elif edge.source in areas or edge.target in areas:
                yield self._stub(edge)

    def _pill(self, edge: Edge, text: str, spots: list[Point]) -> Area:
        return settle(spots, pill_width(text, edge, self._measure), PILL_HEIGHT, self._space)

    def _stub(self, edge: Edge) -> Route:
        """A link whose other end is not drawn runs to or from its own label."""
        incoming = edge.target in self._areas
        area = self._areas[edge.target if incoming else edge.source]
        text = f"{edge.text} {stub_name(self._panel, self._dialogue, edge, incoming)}"
        y = area.top if incoming else area.bottom
        pill = self._pill(edge, text, [(area.centre[0], y + (-22 if incoming else 22))])
        near = min(max(pill.centre[0], area.left + 6), area.right - 6), y
        far = pill.centre[0], pill.bottom if pill.centre[1] < y else pill.top
        points = (far, near) if incoming else (near, far)
        return Route(edge, Area.of([near, pill[:2], pill[2:]]), pill, text, points)


class Graphs:
    """Lays out picture after picture. No prediction reaches Graphviz, so none moves a node."""

    def __init__(
        self, measure: Measure, solve: Callable[[Request], Placement | None] = place
    ) -> None:
        self._measure, self._solve = measure, solve
        self._memo = Memo()
        self.waiting = False
        """`solve` had no answer yet, so that the last scene has titles and no graphs."""

    def scene(self, picture: Picture, options: Options) -> Scene:
        dialogue, memo, measure = picture.dialogue, self._memo, self._measure
        edus = shown_edus(dialogue, options)
        shown, gold, distributed = panels(picture, options, memo)
        cards = memo.get("cards", (dialogue.edus, edus), lambda: _cards(dialogue, edus, measure))
        visible = partial(visible_groups, dialogue=dialogue, edus=edus)

        def ground(base: Panel) -> _Ground | None:
            question = memo.get(
                ("question", base.lane),
                (base, cards),
                lambda: _Question(base, visible(base), cards, measure),
            )
            if (placement := self._solve(question.request)) is None:
                return None
            make = partial(_Ground, question, placement, cards)
            return memo.get(("ground", base.lane), question, make)

        def layer(index: int, panel: Panel, on: _Ground) -> Layer:
            inputs = on, dialogue.edus, picture.corrected
            nodes = memo.get(
                ("nodes", on is grounds.get(True)), inputs, lambda: _nodes(picture, on)
            )
            return memo.get(
                ("lane", index),
                (on, panel, inputs),
                lambda: _Lane(on, panel, dialogue, measure).layer(visible(panel), nodes),
            )

        kinds = dict.fromkeys(panel.lane == "gold" for panel in shown)
        grounds = {is_gold: ground(gold if is_gold else distributed) for is_gold in kinds}
        self.waiting = not all(grounds.values())
        columns, left = [], 0.0
        for index, panel in enumerate(shown):
            if (on := grounds[panel.lane == "gold"]) and not self.waiting:
                columns.append(Column(left, (made := layer(index, panel, on)).width, made, panel))
            else:
                columns.append(Column(left, 250, Layer(0), panel))
            left += columns[-1].width
        height = max(column.layer.bottom for column in columns) + _MARGIN
        return Scene(tuple(columns), height, left)
