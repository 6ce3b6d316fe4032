"""The graph view: subordination down, coordination across, CDUs as nested boxes."""

import math
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice

from discviz.base.errors import DiscvizError
from discviz.discourse.dialogue import Dialogue
from discviz.layout.cards import Card, Detail, card, card_unit, footnotes
from discviz.layout.contents import (
    Contents,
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
from discviz.layout.graphviz import Arc, Node, Placement, Request, crossings, place
from discviz.layout.nesting import nested_groups, visible_groups
from discviz.layout.picture import Options, Picture
from discviz.layout.routing import Course, Space, aimed, label_spots, route, settle
from discviz.layout.scene import (
    PILL_HEIGHT,
    SMALLEST_UNASKED,
    TITLE_HEIGHT,
    Column,
    Item,
    PlacedEdus,
    Route,
    Scene,
    Strip,
    Unit,
    flag_shapes,
    pill_width,
)
from discviz.layout.shapes import Area, Point, Rect, Shape, Text, towards
from discviz.layout.style import GROUP, LABEL
from discviz.layout.text import Measure

MAX_LINKS_PER_EDU = 12
MAX_CROSSINGS = 3_000
"""Past either, the time grows steeply. Minecraft's densest dialogue has 7.6 and 1,921."""
_MARGIN = 22
_LANE = 150
_PAGE = 1200, 800
"""The window that a figure is arranged for."""
_ACROSS_EXTRA = 26
"""Further room between coordinated nodes, for an arrowhead and the sign of an error."""
_TRIES: tuple[tuple[Detail, float], ...] = (
    ("whole", 0.8),
    ("brief", SMALLEST_UNASKED),
    ("number", SMALLEST_UNASKED),
)
"""Each kind of node, and how far it may be scaled down to keep the lanes side by side."""
_LONGEST_SQUEEZED = 60
"""With more EDUs the lanes never fit side by side, so nodes keep their text."""


_FEW_EDUS = 5
"""So few are quick to lay out, and may have as many links as five."""


class _Question:
    """What Graphviz is asked about one graph of the annotation."""

    def __init__(
        self,
        content: LaneContent,
        dialogue: Dialogue,
        edus: range,
        cards: dict[str, Card],
        measure: Measure,
    ) -> None:
        boxes, parents = nested_groups(visible_groups(content, dialogue, edus), set(cards))
        self.units = [*cards, *(group.id for group in boxes)]
        index = {unit: number for number, unit in enumerate(self.units)}
        sizes = [one[:2] for one in cards.values()] + [(56, 30)] * len(boxes)
        nodes = (
            Node(*size, index[parents[unit]] if unit in parents else -1)
            for unit, size in zip(self.units, sizes, strict=True)
        )
        edges = [edge for edge in content.edges if edge.source in index and edge.target in index]
        self.pairs = [(edge.source, edge.target) for edge in edges]

        def arc(edge: Edge) -> Arc:
            # Of one width for most labels, so that relabelling seldom moves a node.
            width = max(48, pill_width(edge.text, edge, measure))
            width += _ACROSS_EXTRA * edge.coordinating
            return Arc(index[edge.source], index[edge.target], edge.coordinating, width)

        # Nodes that show only a number are small, so a prediction's labels need a wider gap.
        rank_gap = 40 if any(one.detail == "number" for one in cards.values()) else 22
        self.request = Request(tuple(nodes), tuple(map(arc, edges)), rank_gap)
        self.crossings = crossings(self.request)


def _check_size(dialogue: Dialogue, content: LaneContent, question: _Question, edus: range) -> None:
    drawn = set(question.units)
    links = sum(edge.source in drawn and edge.target in drawn for edge in content.edges)
    if links > MAX_LINKS_PER_EDU * max(len(edus), _FEW_EDUS):
        fault = f"{links:,} links among {len(edus):,} EDUs; the limit is {MAX_LINKS_PER_EDU} an EDU"
    elif question.crossings > MAX_CROSSINGS:
        fault = f"links that pass {question.crossings:,} rows; the limit is {MAX_CROSSINGS:,}"
    else:
        return
    raise DiscvizError(
        f"{dialogue.id}: too dense for the graph view, with {fault}. The transcript view shows it."
    )


class _Ground:
    """Placed nodes, on which any number of lanes are drawn."""

    def __init__(self, question: _Question, placement: Placement, cards: dict[str, Card]) -> None:
        areas, splines = placement
        right = max([0, *(area.right for area in areas), *(x for s in splines for x, _ in s)])
        bottom = max((area.bottom for area in areas), default=0)
        self.cards = cards
        self.bounds = Area(0, 0, max(_LANE, math.ceil(right) + 2 * _MARGIN), bottom + 2 * _MARGIN)
        x, y = (self.bounds.width - right) // 2, _MARGIN
        self.areas = {u: a.moved(x, y) for u, a in zip(question.units, areas, strict=True)}
        self.nodes = Space(self.bounds.width, (self.areas[unit] for unit in cards))
        self.splines: dict[tuple[str, str], list[Course]] = {}
        for pair, points in zip(question.pairs, splines, strict=True):
            if points:
                course = aimed([(px + x, py + y) for px, py in points]), True
                self.splines.setdefault(pair, []).append(course)
        self._routed: dict[tuple[Area, Area], Course] = {}
        self._spots: dict[Course, Sequence[Point]] = {}

    def route(self, source: Area, target: Area) -> Course:
        if (source, target) not in self._routed:
            self._routed[source, target] = route(source, target, self.nodes)
        return self._routed[source, target]

    def spots(self, course: Course) -> Sequence[Point]:
        if course not in self._spots:
            self._spots[course] = label_spots(course)
        return self._spots[course]


def _edus(picture: Picture, shown: range, ground: _Ground) -> PlacedEdus:
    dialogue, inks = picture.dialogue, speaker_inks(picture)

    def node(position: int) -> Unit:
        edu = dialogue.edus[position]
        ink = "quiet" if edu.event else inks[edu.speaker]
        return card_unit(
            edu, ground.cards[edu.id], ground.areas[edu.id], ink, flags_of(edu, picture)
        )

    return PlacedEdus(dialogue, shown, [ground.areas[unit][1::2] for unit in ground.cards], node)


class _Lane:
    """One lane's CDUs and links on a ground, laid out a few links at a time."""

    def __init__(
        self,
        ground: _Ground,
        content: LaneContent,
        picture: Picture,
        shown: range,
        measure: Measure,
    ) -> None:
        self.ground, self.content, self._measure = ground, content, measure
        self._dialogue, self._edus = picture.dialogue, _edus(picture, shown, ground)
        self._areas, self._space = dict(ground.areas), ground.nodes.copy()
        groups = sorted(visible_groups(content, self._dialogue, shown), key=lambda g: len(g.edus))
        self._boxes = [self._box(group) for group in groups if group.id in ground.areas]
        self._boxes += self._rings([group for group in groups if group.id not in ground.areas])
        self._boxes.sort(key=lambda box: -box.bounds.width * box.bounds.height)
        self._waiting, self._laid = self._routes(), list[Route]()

    def advance(self) -> bool:
        """Whether there was more to do."""
        batch = list(islice(self._waiting, 16))
        self._laid += batch
        return bool(batch)

    @cached_property
    def bounds(self) -> Area:
        items: list[Item] = [*self._boxes, *self._laid]
        return Area.over([self.ground.bounds, *(item.bounds.grown(4) for item in items)])

    @cached_property
    def strip(self) -> Strip:
        return Strip(self.bounds.right, self._edus, self._boxes, self._laid)

    def _box(self, group: Group) -> Unit:
        area, style = self._areas[group.id], group.style
        name = group.name if group.edus else f"{group.name} ∅"
        handle = Area(*area[:2], area.left + self._measure(name, LABEL) + 12, area.top + 16)
        self._space.take(handle)
        inner = any(group.id in other.members for other in self.content.groups)
        fill = "cdu_inner" if inner and style is GROUP else style.fill
        details = (
            Text(*handle.centre, name, LABEL, style.text, True),
            *flag_shapes(group.flags, area),
        )
        return Unit(group.ref, area, handle, (Rect(area, 9, fill, style.pen),), details)

    def _rings(self, groups: list[Group]) -> Iterator[Unit]:
        """CDUs that Graphviz has not kept together: one outline if it would hold no other EDU."""
        edus, cards, depths = self._dialogue.edus, self.ground.cards, dict[str, int]()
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
                    Text(*tag.centre, group.name, LABEL, "paper", True),
                )
            details += flag_shapes(group.flags, tags[0])
            outlines = tuple(Rect(area, 9, style.fill) for area in areas)
            yield Unit(group.ref, Area.over([hull, *tags]), tags[0], outlines, tuple(details))

    def _routes(self) -> Iterator[Route]:
        ground, areas = self.ground, self._areas
        used: dict[tuple[str, str], int] = {}
        # Graphviz's lines first, so that their labels stay put while predictions come and go.
        for edge in sorted(self.content.edges, key=lambda edge: edge[1:3] not in ground.splines):
            pair = edge.source, edge.target
            if edge.source in areas and edge.target in areas:
                turn = used[pair] = used.get(pair, -1) + 1
                known = ground.splines.get(pair, ())
                own = turn < len(known)
                course = known[turn] if own else ground.route(areas[pair[0]], areas[pair[1]])
                spots = ground.spots(course)
                self._space.take(Area.around(towards(course[0][-1], course[0][-2], 3), 2, 2))
                pill = self._pill(edge, edge.text, spots)
                reach = pill.grown(2)
                leader = None if any(map(reach.holds, spots)) else spots[0]
                bounds = Area.of([*course[0], pill[:2], pill[2:]])
                yield Route(edge, bounds, pill, edge.text, *course, leader=leader)
            elif edge.source in areas or edge.target in areas:
                yield self._stub(edge)

    def _pill(self, edge: Edge, text: str, spots: Sequence[Point]) -> Area:
        return settle(spots, pill_width(text, edge, self._measure), PILL_HEIGHT, self._space)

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


class Graphs:
    """Lays out picture after picture. No prediction reaches Graphviz, so none moves a node."""

    def __init__(
        self, measure: Measure, solve: Callable[[Request], Placement | None] = place
    ) -> None:
        self._measure, self._solve = measure, solve
        self._memo = Memo()

    def scene(self, picture: Picture, options: Options) -> Scene:
        return next(filter(None, self.steps(picture, options)))

    def steps(
        self, picture: Picture, options: Options, window: Point | None = None
    ) -> Iterator[Scene | None]:
        """None at each point where the work can pause, then the scene.

        In a window, nodes give up text if that lets the lanes stand side by side. If `solve` has
        no answer yet there is no scene; what is done is kept for the next try.
        A graph past the limits raises `DiscvizError`.
        """
        dialogue, edus = picture.dialogue, shown_edus(picture.dialogue, options)
        lanes = contents(picture, options, self._memo)
        squeeze = window and len(lanes.shown) > 1 and len(edus) <= _LONGEST_SQUEEZED
        for detail, scale in _TRIES if squeeze else _TRIES[:1]:
            if not (grounds := (yield from self._grounds(lanes, dialogue, edus, detail))):
                return
            if window and scale * sum(ground.bounds.width for ground in grounds) <= window[0]:
                break
        laid = []
        for index, (content, ground) in enumerate(zip(lanes.shown, grounds, strict=True)):
            yield None
            lane = self._memo.get(
                ("lane", index),
                (ground, content, dialogue.edus, picture.corrected),
                partial(_Lane, ground, content, picture, edus, self._measure),
            )
            while lane.advance():
                yield None
            laid.append(lane)
        scene = _arranged(laid, window or _PAGE)
        if window and detail == "number":
            width = max(window[0], min(scene.steady_width, window[0] / SMALLEST_UNASKED))
            notes = footnotes(picture, edus, scene.height + 8, width, self._measure)
            bottom = max((note.bounds.bottom for note in notes), default=scene.height)
            scene = replace(scene, height=bottom + 8, footnotes=notes)
        yield scene

    def _grounds(
        self, lanes: Contents, dialogue: Dialogue, edus: range, detail: Detail
    ) -> Generator[None, None, list[_Ground]]:
        """One for each lane shown, or none if `solve` has no answer yet."""
        memo, measure = self._memo, self._measure
        yield None
        cards = memo.get(
            ("cards", detail),
            (dialogue.edus, edus),
            lambda: {dialogue.edus[p].id: card(dialogue.edus[p], p, detail, measure) for p in edus},
        )
        grounds = []
        for content in lanes.shown:
            yield None
            base = lanes.gold if content.lane == "gold" else lanes.distributed
            ask = partial(_Question, base, dialogue, edus, cards, measure)
            question = memo.get(("question", base.lane, detail), (base, cards), ask)
            _check_size(dialogue, content, question, edus)
            if (placement := self._solve(question.request)) is None:
                return []
            inputs = placement, question.units, question.pairs, cards
            make = partial(_Ground, question, placement, cards)
            grounds.append(memo.get(("ground", base.lane, detail), inputs, make))
        return grounds


def _arranged(lanes: list[_Lane], window: Point) -> Scene:
    """Side by side, unless they are too wide for that and fit the window better stacked."""
    widths, heights = zip(*(lane.ground.bounds[2:] for lane in lanes), strict=True)

    def fit(width: float, height: float) -> float:
        return min(window[0] / width, window[1] / height)

    too_wide = sum(widths) * SMALLEST_UNASKED > window[0]
    # Scrolling down is less of a bother than scrolling sideways.
    stacked = too_wide and 1.1 * fit(max(widths), sum(heights)) > fit(sum(widths), max(heights))
    columns, left, top, bottom = [], 0.0, 0.0, 0.0
    for lane in lanes:
        columns.append(Column(left, lane.strip.width, lane.strip, lane.content, top))
        bottom = max(bottom, top + lane.bounds.bottom)
        left, top = (0, bottom + TITLE_HEIGHT) if stacked else (left + lane.strip.width, 0)
    # A stack shrinks for its height too, so that more than its first graph is in sight.
    wish = window[0] / fit(max(widths), sum(heights)) if stacked else sum(widths)
    return Scene(tuple(columns), bottom, wish)
