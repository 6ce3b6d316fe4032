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
    Memo,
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
from discviz.layout.placed_nodes import NodeRequest, Pair, PlacedNodes, Slot, ends_of, label_of
from discviz.layout.routing import between, settle
from discviz.layout.scene import (
    PILL_HEIGHT,
    SMALLEST_UNASKED,
    Column,
    Item,
    PlacedEdus,
    Route,
    Scene,
    Strip,
    Unit,
    flag_shapes,
    pill_size,
)
from discviz.layout.shapes import Area, Point, Rect, Shape, TextLine, towards
from discviz.layout.style import GROUP, LABEL, MISSED
from discviz.layout.text import Measure

MAX_LINKS_PER_EDU = 12
"""Past this, the time grows steeply. Minecraft's densest dialogue has 7.6."""
_FEW_EDUS = 5
"""So few are quick to lay out, and may have as many links as five."""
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
        ink = "quiet" if edu.event else inks[edu.speaker]
        return card_unit(
            edu, placed.cards[edu.id], placed.areas[edu.id], ink, flags_of(edu, picture)
        )

    return PlacedEdus(dialogue, shown, placed.heights, node)


class _Lane:
    """One lane's CDUs and links among placed nodes."""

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
        self._laid: list[Route] = []
        waiting = self._fill_slots()
        if waiting or groups:
            self._space = placed.nodes.copy()
            for route in self._laid:
                self._space.take(route.handle)
        self._boxes = [self._box(group) for group in groups if group.id in boxed]
        self._boxes += self._rings([group for group in groups if group.id not in boxed])
        self._boxes.sort(key=lambda box: -box.bounds.width * box.bounds.height)
        if len(boxed) < len(groups):
            self._laid = [*map(self._to_rings, self._laid)]
        self._waiting = [
            (edge, slot)
            for edge, slot in reversed(waiting)
            if edge.source in self._areas or edge.target in self._areas
        ]
        self._strip: Strip | None = None
        self.height = placed.bounds.bottom

    def advance(self) -> Strip | None:
        """Lay a few of the links that have no slot. Gives the strip once all are laid."""
        for _ in range(min(8, len(self._waiting))):
            self._laid.append(self._squeezed_in(*self._waiting.pop()))
        if not (self._waiting or self._strip):
            items: list[Item] = [*self._boxes, *self._laid]
            whole = Area.over([self.placed.bounds.grown(-4), *(i.bounds for i in items)]).grown(4)
            self._strip = Strip(whole.right, self._edus, self._boxes, self._laid)
            self.height = whole.bottom
        return self._strip

    def _fill_slots(self) -> list[tuple[Edge, Slot | None]]:
        """Gives the links that are left: those with no slot, or with too wide a label for it."""
        areas, turns, left = self._areas, Counter[Pair](), []
        # A link that was just dropped comes last, so that it takes no live label's place.
        for edge in self.content.edges:
            pair, slot = ends_of(edge, self._dialogue, areas), None
            if pair[0] in areas and pair[1] in areas:
                slots, turn = self.placed.slots.get(pair, ()), turns[pair]
                slot, turns[pair] = slots[turn] if turn < len(slots) else None, turn + 1
            text = label_of(edge)
            size = pill_size(text, edge, self._measure)
            if slot and size[0] <= slot.width and not edge.style.struck:
                pill = Area.around(slot.centre, *size)
                self._laid.append(Route(edge, slot.bounds, pill, text, *slot.course))
            else:
                left.append((edge, slot))
        return left

    def _to_rings(self, route: Route) -> Route:
        """A link of a CDU that has no box runs in its head's slot, as far as the CDU's outline."""
        ends = route.edge.source, route.edge.target
        if all(end in self.placed.cards or end not in self._areas for end in ends):
            return route
        areas = (self._areas.get(end) for end in ends)
        points, curved = between((route.points, route.curved), *areas)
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
        """CDUs that Graphviz has not kept together: one outline if it would hold no other EDU."""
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
            tags = [settle([(a.left + size[0] / 2, a.top - 4)], *size, self._space) for a in areas]
            details: list[Shape] = [Rect(area, 9, pen=style.pen) for area in areas]
            for tag in tags:
                details += (
                    Rect(tag, 3, style.text),
                    TextLine(*tag.centre, group.name, LABEL, "paper", True),
                )
            details += flag_shapes(group.flags, tags[0])
            outlines = tuple(Rect(area, 9, style.fill) for area in areas)
            yield Unit(group.ref, Area.over([hull, *tags]), tags[0], outlines, tuple(details))

    def _squeezed_in(self, edge: Edge, slot: Slot | None) -> Route:
        placed, areas, text = self.placed, self._areas, label_of(edge)
        if not (edge.source in areas and edge.target in areas):
            return self._stub(edge)
        course = slot.course if slot else placed.route(areas[edge.source], areas[edge.target])
        spots = [slot.centre, *placed.spots(course)] if slot else placed.spots(course)
        self._space.take(Area.around(towards(course[0][-1], course[0][-2], 3), 2, 2))
        pill = self._pill(edge, text, spots)
        leader = None if any(map(pill.grown(2).holds, spots)) else spots[0]
        bounds = Area.of([*course[0], pill[:2], pill[2:]])
        return self._to_rings(Route(edge, bounds, pill, text, *course, leader=leader))

    def _pill(self, edge: Edge, text: str, spots: Sequence[Point]) -> Area:
        return settle(spots, *pill_size(text, edge, self._measure), self._space)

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


class GraphLayout:
    """Lays out picture after picture.

    Nodes are placed with room for the links that every lane has at first. They then stay where they
    are, whatever is predicted, until the annotation or the choice of lanes changes.
    """

    def __init__(
        self, measure: Measure, solve: Callable[[Request], Placement | None] = place
    ) -> None:
        self._measure, self._solve = measure, solve
        self._memo = Memo()
        self._given: tuple[object, list[LaneContent]] = None, []
        """The lanes that room is made for, and what they were lanes of."""
        self._kept: list[PlacedNodes] = []

    def release(self) -> None:
        """Let the next picture's predictions move the nodes."""
        self._given = None, []

    def scene(self, picture: Picture, options: Options) -> Scene:
        return next(filter(None, self.steps(picture, options)))

    def steps(
        self, picture: Picture, options: Options, window: float | None = None, draft: bool = False
    ) -> Iterator[Scene | None]:
        """None at each pause, then the scene: for a window of that width, or else for a figure.

        A `draft` keeps the nodes of the last scene that was none, and so need not wait for `solve`.
        If `solve` has no answer yet there is no scene; what is done is kept for the next try.
        A graph past the limits raises `DiscvizError`.
        """
        dialogue, edus = picture.dialogue, shown_edus(picture.dialogue, options)
        memo, measure = self._memo, self._measure
        shown = contents(picture, options, memo).shown
        for content in shown:
            _check_density(dialogue, content, edus)
        detail, width = _DETAILS[0][0], float(_FIGURE_WIDTH)
        if window:
            text, pane, *_ = frames(len(shown), (window, 0))
            detail = next(kind for kind, least in _DETAILS if pane.width >= least)
            # In steps, so that a change of the window's size seldom moves a node.
            width = max(_NARROWEST, min(pane.width / SMALLEST_UNASKED, pane.width + 110) // 30 * 30)
        cards = memo.get(
            "cards",
            (dialogue.edus, edus, detail),
            lambda: {dialogue.edus[p].id: card(dialogue.edus[p], p, detail, measure) for p in edus},
        )
        least = min(width, max(_NARROWEST, pane.width // 30 * 30)) if window else _NARROWEST
        placings = self._kept
        if not draft:
            placings = yield from self._placings(picture, options, cards, width, least)
        if not placings:
            return
        strips, height = [], 0.0
        for index, (content, placed) in enumerate(zip(shown, placings, strict=True)):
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
        self._kept = placings
        widths = [strip.width for strip in strips]
        lefts = accumulate(widths, initial=0.0)
        columns = tuple(map(Column, lefts, widths, strips, shown))
        if not window:
            yield Scene(columns, height, sum(widths))
            return
        words, trail = memo.get(
            "text",
            (dialogue.edus, edus, text.width, picture.speakers),
            lambda: text_list(picture, edus, text.width, measure),
        )
        trails = trail, *(placed.trail for placed in placings)
        yield Scene((Column(0, words.width, words), *columns), trails=trails)

    def _sources(self, picture: Picture, options: Options) -> list[list[LaneContent]]:
        """For each lane shown, the lanes whose links place its nodes."""
        shown, gold, distributed = contents(picture, replace(options, focus=None), self._memo)
        dialogue, titles = picture.dialogue, [lane.title for lane in shown]
        subject = dialogue.id, dialogue.edus, gold, distributed, titles, options.own_layouts
        before, given = self._given
        if subject != before or any(
            old.message and not new.message for old, new in zip(given, shown, strict=True)
        ):
            self._given = subject, (given := shown)
        if options.own_layouts:
            return [[replace(lane, groups=_found(lane.groups))] for lane in given]
        shared = [distributed, *(it for it in given if it.lane == "prediction" or not it.groups)]
        return [[gold] if lane.lane == "gold" and lane.groups else shared for lane in given]

    def _placings(
        self, picture: Picture, options: Options, cards: dict[str, Card], width: float, least: float
    ) -> Generator[None, None, list[PlacedNodes]]:
        """One for each lane shown, or none if `solve` has no answer yet."""
        dialogue, edus, memo = picture.dialogue, shown_edus(picture.dialogue, options), self._memo
        sources, placings = self._sources(picture, options), list[PlacedNodes]()

        for lanes in sources:
            yield None
            name = sources.index(lanes)
            ask = partial(NodeRequest, lanes, dialogue, edus, cards, width, self._measure)
            question = memo.get(("question", name), (lanes, cards, width), ask)
            if (placement := self._solve(question.request)) is None:
                return []
            inputs = placement, question.units, question.boxes, question.pairs, cards, least
            make = partial(PlacedNodes, question, placement, least)
            placings.append(memo.get(("placed", name), inputs, make))
        return placings


def _found(groups: Sequence[Group]) -> tuple[Group, ...]:
    return tuple(group for group in groups if group.style is not MISSED)
