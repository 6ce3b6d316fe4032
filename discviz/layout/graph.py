"""The graph view: subordination down, coordination across, CDUs as nested boxes."""

from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate

from discviz.base.errors import DiscvizError
from discviz.discourse.dialogue import Dialogue
from discviz.layout.cards import Card, Detail, card, card_unit, text_list
from discviz.layout.contents import (
    Edge,
    Group,
    LaneContent,
    contents,
    flags_of,
    shown_edus,
    speaker_inks,
    stub_name,
)
from discviz.layout.graphviz import Placement, Request, place
from discviz.layout.nesting import visible_groups
from discviz.layout.panes import frames
from discviz.layout.picture import Options, Picture
from discviz.layout.placed_nodes import NodeRequest, PlacedNodes, Slot, UnitPair, ends_of, label_of
from discviz.layout.routing import Course, between, place_label
from discviz.layout.scene import (
    PILL_HEIGHT,
    SMALLEST_UNASKED,
    Column,
    PlacedEdus,
    PlacedItem,
    Route,
    Scene,
    SceneBuilder,
    Strip,
    Unit,
    flag_shapes,
    pill_size,
)
from discviz.layout.shapes import Area, Point, Rect, Shape, TextLine, towards
from discviz.layout.style import GROUP, LABEL, MISSED
from discviz.layout.text import Measure

MAX_LINKS_PER_EDU = 12
"""Past this, Graphviz's time grows steeply. Minecraft's densest dialogue has 7.6."""
_FEW_EDUS = 5
"""A dialogue with fewer EDUs is quick to lay out, and gets the limit of one with this many."""
_NARROWEST, _FIGURE_WIDTH = 150, 520
_DETAILS: tuple[tuple[Detail, float], ...] = (("whole", 420), ("brief", 260), ("number", 0))
"""Each kind of node, and the narrowest pane that has it."""


def _check_density(dialogue: Dialogue, content: LaneContent, edus: range) -> None:
    most = MAX_LINKS_PER_EDU * max(len(edus), _FEW_EDUS)
    if len(content.edges) > most:
        drawn = {dialogue.edus[p].id for p in edus} | {group.id for group in content.groups}
        links = sum(edge.source in drawn and edge.target in drawn for edge in content.edges)
        if links > most:
            raise DiscvizError(
                f"{dialogue.id}: too dense for the graph view, with {links:,} links among "
                f"{len(edus):,} EDUs; the limit is {MAX_LINKS_PER_EDU} an EDU. "
                "The transcript view shows it."
            )


def _edus(picture: Picture, shown: range, placed: PlacedNodes) -> PlacedEdus:
    dialogue, inks = picture.dialogue, speaker_inks(picture)

    def node(position: int) -> Unit:
        edu = dialogue.edus[position]
        ink, flags = "quiet" if edu.event else inks[edu.speaker], flags_of(edu, picture)
        return card_unit(edu, placed.cards[edu.id], placed.areas[edu.id], ink, flags)

    return PlacedEdus(dialogue, shown, placed.heights, node)


class _Lane:
    """One lane's CDUs and links among placed nodes. A *slot* is room that Graphviz made."""

    def __init__(
        self,
        placed: PlacedNodes,
        content: LaneContent,
        picture: Picture,
        shown: range,
        measure: Measure,
    ) -> None:
        self.placed, self.content, self._measure = placed, content, measure
        self._dialogue, self._edus = picture.dialogue, _edus(picture, shown, placed)
        groups = sorted(visible_groups(content, self._dialogue, shown), key=lambda g: len(g.edus))
        boxed = {group.id for group in groups if placed.boxes.get(group.id) == group.edus}
        self._areas = {u: a for u, a in placed.areas.items() if u in placed.cards or u in boxed}
        self._routes: list[Route] = []
        waiting = self._fill_slots()
        if waiting or groups:
            self._space = placed.nodes.copy()
            for route in self._routes:
                self._space.take(route.handle)
        self._boxes = [self._box(group) for group in groups if group.id in boxed]
        self._boxes += self._rings([group for group in groups if group.id not in boxed])
        self._boxes.sort(key=lambda box: -box.bounds.width * box.bounds.height)
        if len(boxed) < len(groups):
            self._routes = [*map(self._to_rings, self._routes)]
        self._waiting = [
            (edge, slot)
            for edge, slot in reversed(waiting)
            if edge.source in self._areas or edge.target in self._areas
        ]
        self._strip: Strip | None = None
        self.height = placed.bounds.bottom

    def advance(self) -> Strip | None:
        """Lay a few of the links that have no slot. Return the strip once all are laid."""
        for _ in range(min(8, len(self._waiting))):
            self._routes.append(self._without_slot(*self._waiting.pop()))
        if not (self._waiting or self._strip):
            items: list[PlacedItem] = [*self._boxes, *self._routes]
            whole = Area.over([self.placed.bounds.grown(-4), *(i.bounds for i in items)]).grown(4)
            self._strip = Strip(whole.right, self._edus, self._boxes, self._routes)
            self.height = whole.bottom
        return self._strip

    def _fill_slots(self) -> list[tuple[Edge, Slot | None]]:
        """Put links in their slots. Return those that have none, or whose label does not fit."""
        areas, counts, left = self._areas, Counter[UnitPair](), []
        # A link that was just dropped comes last, so that it takes no live label's place.
        for edge in self.content.edges:
            pair, slot = ends_of(edge, self._dialogue, areas), None
            if pair[0] in areas and pair[1] in areas:
                slots = self.placed.slots.get(pair, ())
                slot = slots[counts[pair]] if counts[pair] < len(slots) else None
                counts[pair] += 1
            text = label_of(edge)
            size = pill_size(text, edge, self._measure)
            if slot and size[0] <= slot.width and not edge.style.struck:
                pill = Area.around(slot.centre, *size)
                self._routes.append(Route(edge, slot.bounds, pill, text, *slot.course))
            else:
                left.append((edge, slot))
        return left

    def _to_rings(self, route: Route) -> Route:
        """A link of a CDU that has no box runs in its head's slot, as far as the CDU's outline."""
        ends = route.edge.source, route.edge.target
        if all(end in self.placed.cards or end not in self._areas for end in ends):
            return route
        areas = (self._areas.get(end) for end in ends)
        points, curved = between(Course(route.points, route.curved), *areas)
        return route._replace(points=points, curved=curved)

    def _box(self, group: Group) -> Unit:
        area, style = self._areas[group.id], group.style
        name = group.name if group.edus else f"{group.name} ∅"
        handle = Area(*area[:2], area.left + self._measure(name, LABEL) + 12, area.top + 16)
        self._space.take(handle)
        inner = any(group.id in other.members for other in self.content.groups)
        fill = "cdu_inner" if inner and style is GROUP else style.fill
        details = (
            TextLine(*handle.centre, name, LABEL, style.text, True),
            *flag_shapes(group.flags, area),
        )
        return Unit(group.ref, area, handle, (Rect(area, 9, fill, style.pen),), details)

    def _rings(self, groups: list[Group]) -> Iterator[Unit]:
        """A CDU with no box gets one ring, or a ring for each EDU if one would hold others too."""
        edus, cards, depths = self._dialogue.edus, self.placed.cards, dict[str, int]()
        for group in groups:
            members = [edus[edu].id for edu in group.edus if edus[edu].id in cards]
            if not members:
                continue
            depth = 1 + max(depths.get(member, 0) for member in members)
            depths.update(dict.fromkeys(members, depth))
            areas = [self._areas[member].grown(min(2 + 3.5 * depth, 16)) for member in members]
            hull = Area.over(areas)
            if sum(hull.meets(self._areas[unit]) for unit in cards) == len(members):
                areas = [hull]
            style, self._areas[group.id] = group.style, areas[0]
            size = self._measure(group.name, LABEL) + 8, PILL_HEIGHT - 1
            corners = [(area.left + size[0] / 2, area.top - 4) for area in areas]
            tags = [place_label([corner], *size, self._space) for corner in corners]
            details: list[Shape] = [Rect(area, 9, pen=style.pen) for area in areas]
            for tag in tags:
                details += (
                    Rect(tag, 3, style.text),
                    TextLine(*tag.centre, group.name, LABEL, "paper", True),
                )
            details += flag_shapes(group.flags, tags[0])
            outlines = tuple(Rect(area, 9, style.fill) for area in areas)
            yield Unit(group.ref, Area.over([hull, *tags]), tags[0], outlines, tuple(details))

    def _without_slot(self, edge: Edge, slot: Slot | None) -> Route:
        placed, areas, text = self.placed, self._areas, label_of(edge)
        if not (edge.source in areas and edge.target in areas):
            return self._stub(edge)
        course = slot.course if slot else placed.route(areas[edge.source], areas[edge.target])
        spots = [slot.centre, *placed.spots(course)] if slot else placed.spots(course)
        self._space.take(Area.around(towards(course.points[-1], course.points[-2], 3), 2, 2))
        pill = self._pill(edge, text, spots)
        leader = None if any(map(pill.grown(2).holds, spots)) else spots[0]
        bounds = Area.of([*course.points, pill[:2], pill[2:]])
        return self._to_rings(Route(edge, bounds, pill, text, *course, leader=leader))

    def _pill(self, edge: Edge, text: str, spots: Sequence[Point]) -> Area:
        return place_label(spots, *pill_size(text, edge, self._measure), self._space)

    def _stub(self, edge: Edge) -> Route:
        """A link whose other end is not drawn runs to or from its own label."""
        incoming = edge.target in self._areas
        area = self._areas[edge.target if incoming else edge.source]
        text = f"{edge.text} {stub_name(self.content, self._dialogue, edge, incoming)}"
        y = area.top if incoming else area.bottom
        pill = self._pill(edge, text, [(area.centre[0], y + (-22 if incoming else 22))])
        near = min(max(pill.centre[0], area.left + 6), area.right - 6), y
        far = pill.centre[0], pill.bottom if pill.centre[1] < y else pill.top
        points = (far, near) if incoming else (near, far)
        return Route(edge, Area.of([near, pill[:2], pill[2:]]), pill, text, points)


class GraphBuilder(SceneBuilder):
    """The layout of the graph view.

    Nodes are placed with room for the links that every lane has at first. They then stay where they
    are, whatever is predicted, until the annotation or the choice of lanes changes.
    """

    def __init__(
        self, measure: Measure, solve: Callable[[Request], Placement | None] = place
    ) -> None:
        super().__init__(measure)
        self._solve = solve
        self._reserved: list[LaneContent] = []
        """The lanes, as they first were, whose links have room among the nodes."""
        self._subject: object = None
        """The annotation and the choice of lanes for which that room was made."""
        self._last_nodes: list[PlacedNodes] = []

    def release(self) -> None:
        self._subject = None

    def steps(
        self, picture: Picture, options: Options, width: float | None = None, draft: bool = False
    ) -> Iterator[Scene | None]:
        """If `solve` has no answer yet there is no scene; what is done is kept for the next try.

        A draft need not wait for `solve`. A graph past the limits raises `DiscvizError`.
        """
        dialogue, edus = picture.dialogue, shown_edus(picture.dialogue, options)
        memo, measure = self._memo, self._measure
        shown = contents(picture, options, memo).shown
        for content in shown:
            _check_density(dialogue, content, edus)
        detail, least, most = _DETAILS[0][0], float(_NARROWEST), float(_FIGURE_WIDTH)
        if width:
            text, pane, *_ = frames(len(shown), (width, 0))
            detail = next(kind for kind, narrowest in _DETAILS if pane.width >= narrowest)
            # In steps, so that a change of the window's size seldom moves a node.
            most = max(_NARROWEST, min(pane.width / SMALLEST_UNASKED, pane.width + 110) // 30 * 30)
            least = max(_NARROWEST, pane.width // 30 * 30)
        cards = memo.get(
            "cards",
            (dialogue.edus, edus, detail),
            lambda: {dialogue.edus[p].id: card(dialogue.edus[p], p, detail, measure) for p in edus},
        )
        nodes = self._last_nodes
        if not draft:
            nodes = yield from self._place_nodes(picture, options, cards, least, most)
        if not nodes:
            return
        strips, height = [], 0.0
        for index, (content, placed) in enumerate(zip(shown, nodes, strict=True)):
            yield None
            lane = memo.get(
                ("lane", index),
                (placed, content, dialogue.edus, picture.corrected, picture.speakers),
                partial(_Lane, placed, content, picture, edus, measure),
            )
            while not (strip := lane.advance()):
                yield None
            strips.append(strip)
            height = max(height, lane.height)
        self._last_nodes = nodes
        widths = [strip.width for strip in strips]
        lefts = accumulate(widths, initial=0.0)
        columns = tuple(map(Column, lefts, widths, strips, shown))
        if not width:
            yield Scene(columns, height, sum(widths))
            return
        words, trail = memo.get(
            "text",
            (dialogue.edus, edus, text.width, picture.speakers),
            lambda: text_list(picture, edus, text.width, measure),
        )
        trails = trail, *(placed.trail for placed in nodes)
        yield Scene((Column(0, words.width, words), *columns), trails=trails)

    def _sources(self, picture: Picture, options: Options) -> list[list[LaneContent]]:
        """For each lane shown, the lanes whose links place its nodes."""
        shown, gold, distributed = contents(picture, replace(options, focus=None), self._memo)
        dialogue, titles = picture.dialogue, [lane.title for lane in shown]
        subject = dialogue.id, dialogue.edus, gold, distributed, titles, options.own_layouts
        # A lane that showed a message had no links to make room for.
        if subject != self._subject or any(
            old.message and not new.message for old, new in zip(self._reserved, shown, strict=True)
        ):
            self._subject, self._reserved = subject, shown
        lanes = self._reserved
        if options.own_layouts:
            return [[_without_missed_cdus(lane)] for lane in lanes]
        shared = [distributed, *(it for it in lanes if it.lane == "prediction" or not it.groups)]
        return [[gold] if lane.lane == "gold" and lane.groups else shared for lane in lanes]

    def _place_nodes(
        self, picture: Picture, options: Options, cards: dict[str, Card], least: float, most: float
    ) -> Generator[None, None, list[PlacedNodes]]:
        """Each lane's nodes, between these two widths. Empty if `solve` has no answer yet."""
        dialogue, edus, memo = picture.dialogue, shown_edus(picture.dialogue, options), self._memo
        sources, nodes = self._sources(picture, options), list[PlacedNodes]()
        for lanes in sources:
            yield None
            name = sources.index(lanes)
            ask = partial(NodeRequest, lanes, dialogue, edus, cards, most, self._measure)
            asked = memo.get(("request", name), (lanes, cards, most), ask)
            if (placement := self._solve(asked.request)) is None:
                return []
            inputs = placement, asked.units, asked.boxes, asked.pairs, cards, least
            make = partial(PlacedNodes, asked, placement, least)
            nodes.append(memo.get(("placed", name), inputs, make))
        return nodes


def _without_missed_cdus(lane: LaneContent) -> LaneContent:
    return replace(lane, groups=tuple(group for group in lane.groups if group.style is not MISSED))
