"""Things that have been given a place. Each makes its shapes only when it is to be drawn."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from discviz.base.words import counted
from discviz.discourse.dialogue import Dialogue, Edu
from discviz.layout.contents import Edge, Flags, LaneContent, Memo, shown_edus
from discviz.layout.picture import Options, Picture, Ref
from discviz.layout.shapes import (
    ARROW,
    Area,
    Path,
    Point,
    Rect,
    Shape,
    TextLine,
    arrowhead,
    distance_to,
    line,
    rounded,
    spline,
    towards,
)
from discviz.layout.style import SMALL, TITLE, Pen
from discviz.layout.text import Measure, elide

PILL_HEIGHT = 14.0
_PILL_LINE = 11.0
TITLE_HEIGHT = 38
SMALLEST_UNASKED = 0.72
"""The scale to which a wide scene shrinks by itself, before it scrolls sideways."""
_REACH = 4.0
"""How near the mouse must be to a line to point at it."""


def pill_width(text: str, edge: Edge, measure: Measure) -> float:
    return round(measure(text, edge.style.font)) + 10


def pill_size(text: str, edge: Edge, measure: Measure) -> Point:
    """The width and height of a label that may have several lines."""
    lines = text.split("\n")
    width = max(pill_width(each, edge, measure) for each in lines)
    return width, PILL_HEIGHT + _PILL_LINE * (len(lines) - 1)


def flag_shapes(flags: Flags, area: Area) -> Iterator[Shape]:
    """A dot on the right corner for what was corrected, a square on the left for a note."""
    if flags.corrected:
        yield Rect(Area.around((area.right - 2, area.top + 2), 7, 7), 4, "corrected", Pen("paper"))
    if flags.note:
        yield Rect(Area.around((area.left + 1, area.top + 2), 7, 7), 1, "note", Pen("paper"))


class Unit(NamedTuple):
    """An EDU's node or row, or a CDU's box."""

    ref: Ref
    bounds: Area
    handle: Area
    """The part that is clicked, and scrolled into sight: all of a node, or the name of a CDU."""
    outlines: tuple[Rect, ...]
    details: tuple[Shape, ...] = ()
    """Text and marks, which are drawn over the links' lines."""

    def holds(self, point: Point) -> bool:
        return any(outline.area.grown(1).holds(point) for outline in self.outlines)


def edu_unit(edu: Edu, outline: Rect, details: Iterable[Shape]) -> Unit:
    return Unit(Ref("edu", edu.id), outline.area, outline.area, (outline,), tuple(details))


class Route(NamedTuple):
    """A link with its label."""

    edge: Edge
    bounds: Area
    handle: Area
    """The label's pill."""
    text: str
    points: tuple[Point, ...]
    """From the source to the arrow's tip: corners or, if `curved`, Bézier control points."""
    curved: bool = False
    tag: TextLine | None = None
    """Names an end that is not drawn."""
    leader: Point | None = None
    """Set if the label had no room on its line: the point from which a thin line leads to it."""

    @property
    def ref(self) -> Ref:
        return self.edge.ref

    def path(self, pen: Pen) -> Path:
        """The line, which stops inside the arrowhead."""
        *points, tip = self.points
        points.append(towards(tip, points[-1], ARROW - 2))
        return spline(points, pen) if self.curved else rounded(points, pen)

    def grips(self) -> tuple[Point, Point]:
        """A point at each end, clear of the units."""
        first, second, *_ = self.points
        return towards(first, second, 3), towards(self.points[-1], self.points[-2], 3)

    def distance(self, point: Point) -> float:
        return distance_to(self.path(Pen("link")).points(), point)

    def line_shapes(self, bold: bool = False) -> Iterator[Shape]:
        pen = self.edge.style.pen
        if bold:
            pen = Pen(self.edge.style.text, pen.width + 0.9, pen.dash)
        yield self.path(pen)
        yield arrowhead(self.points[-2], self.points[-1], pen)
        if self.leader:
            yield line(self.leader, self.handle.centre, Pen(pen.ink, 0.7))
            yield Rect(Area.around(self.leader, 4, 4), 2, pen.ink)

    def halo(self, ink: str) -> Iterator[Shape]:
        yield self.path(Pen(ink, 6))
        yield Rect(self.handle.grown(2.5), 9, ink)

    def label_shapes(self, bold: bool = False) -> Iterator[Shape]:
        style, flags, area = self.edge.style, self.edge.flags, self.handle
        fill, ink = (style.text, "paper") if flags.pinned else (style.fill, style.text)
        yield Rect(area, style.radius, fill, Pen(style.text, 1.8) if bold else Pen(style.pen.ink))
        (x, y), lines = area.centre, self.text.split("\n")
        for number, text in enumerate(lines):
            below = _PILL_LINE * (number - (len(lines) - 1) / 2)
            yield TextLine(x, y + below, text, style.font, ink, centred=True)
        if style.struck:
            yield line((area.left + 3, y), (area.right - 3, y), Pen(ink, 0.8))
        if self.tag:
            yield Rect(area._replace(left=self.tag.x - 1, right=self.bounds.right), 3, "paper")
            yield self.tag
        yield from flag_shapes(flags, area)


PlacedItem = Unit | Route


class PlacedEdus:
    """A strip's EDUs. Each is made when first looked at: few of a long dialogue's ever are."""

    def __init__(
        self,
        dialogue: Dialogue,
        shown: range,
        heights: Sequence[tuple[float, float]],
        make: Callable[[int], Unit],
    ) -> None:
        """`heights` has the top and bottom of each EDU that is shown; `make` takes a position."""
        self._position, self._shown, self._heights = dialogue.position, shown, heights
        self._make = cache(make)

    def positions(self, top: float, bottom: float) -> list[int]:
        heights = zip(self._shown, self._heights, strict=False)
        return [edu for edu, (above, below) in heights if above < bottom and below > top]

    def between(self, top: float, bottom: float) -> list[Unit]:
        return [*map(self._make, self.positions(top, bottom))]

    def get(self, id_: str) -> Unit | None:
        position = self._position.get(id_, -1)
        return self._make(position) if position in self._shown else None


@dataclass(frozen=True, eq=False)
class Strip:
    """The text column or one lane, with its left edge at zero."""

    width: float
    edus: PlacedEdus
    boxes: Sequence[Unit] = ()
    """The CDUs, outer ones first."""
    routes: Sequence[Route] = ()

    @cached_property
    def _by_ref(self) -> dict[Ref, PlacedItem]:
        items: list[PlacedItem] = [*self.boxes, *self.routes]
        return {item.ref: item for item in items}

    def item(self, ref: Ref) -> PlacedItem | None:
        return self.edus.get(ref.id) if ref.kind == "edu" else self._by_ref.get(ref)

    def within(self, area: Area) -> tuple[list[Unit], list[Route]]:
        """The boxes and then the EDUs that meet the area, and the links."""
        units = [*self.boxes, *self.edus.between(area.top, area.bottom)]
        return (
            [unit for unit in units if area.meets(unit.bounds)],
            [route for route in self.routes if area.meets(route.bounds)],
        )

    def shapes(self, area: Area) -> Iterator[Shape]:
        """What meets the area, back to front: no line crosses a label or an EDU."""
        units, routes = self.within(area.grown(8))
        for unit in units:
            if unit.ref.kind != "edu":
                yield from unit.outlines
        for route in routes:
            if route.edge.flags.changed:
                yield from route.halo("glow")
        for route in sorted(routes, key=lambda route: route.edge.style.pen.ink != "faint"):
            yield from route.line_shapes()
        for unit in units:
            if unit.ref.kind == "edu":
                yield from unit.outlines
            yield from unit.details
        for route in routes:
            yield from route.label_shapes()

    def item_at(self, point: Point, links: bool = True) -> PlacedItem | None:
        units, routes = self.within(Area.around(point, 2 * _REACH, 2 * _REACH))
        routes = routes if links else []
        handles: list[PlacedItem] = [*routes, *reversed(units)]
        for item in handles:
            if item.handle.grown(1).holds(point):
                return item
        nearest = min(routes, key=lambda route: route.distance(point), default=None)
        if nearest and nearest.distance(point) <= _REACH:
            return nearest
        return next((unit for unit in reversed(units) if unit.holds(point)), None)


class Column(NamedTuple):
    """A strip at its place in the scene."""

    left: float
    width: float
    strip: Strip
    content: LaneContent | None = None
    """None for the transcript's text."""
    top: float = 0
    scale: float = 1
    frame: Area | None = None
    """The pane in which it scrolls, if it has one. Nothing of it is seen outside."""

    def placed(self, area: Area) -> Area:
        """An area of the strip, in the scene's coordinates."""
        return Area(*self.to_scene(area[:2]), *self.to_scene(area[2:]))

    def to_scene(self, point: Point) -> Point:
        return self.left + point[0] * self.scale, self.top + point[1] * self.scale

    def to_strip(self, point: Point) -> Point:
        return (point[0] - self.left) / self.scale, (point[1] - self.top) / self.scale

    def part(self, area: Area) -> Area | None:
        """The part of the strip that shows in an area of the scene, if any does."""
        reach = self.frame or area._replace(left=self.left, right=self.left + self.width - 1)
        if not area.meets(reach):
            return None
        if self.frame:
            area = Area(*map(max, area[:2], reach[:2]), *map(min, area[2:], reach[2:]))
        return Area(*self.to_strip(area[:2]), *self.to_strip(area[2:]))

    def holds(self, point: Point) -> bool:
        return self.frame.holds(point) if self.frame else 0 <= point[0] - self.left < self.width


@dataclass(frozen=True, eq=False)
class Trail:
    """A strip's size and the centres of its EDUs, which its pane follows as it scrolls."""

    size: Point
    edus: Sequence[Point]


@dataclass(frozen=True)
class Scene:
    """A picture once it is laid out."""

    columns: tuple[Column, ...] = ()
    height: float = 0
    steady_width: float = 0
    """The width that the window scales to fit. No prediction changes it."""
    bands: Sequence[tuple[float, float]] = ()
    """The top and bottom of every other turn."""
    trails: Sequence[Trail] = ()
    """A trail for each column, if the columns are to scroll in panes of their own."""

    @property
    def width(self) -> float:
        return max((column.left + column.width for column in self.columns), default=0)

    def shading(self, area: Area) -> Iterator[Shape]:
        for top, bottom in self.bands:
            if top < area.bottom and bottom > area.top:
                yield Rect(Area(area.left, top, area.right, bottom), fill="band")

    def rules(self, area: Area) -> Iterator[Shape]:
        for column in self.columns[1:]:
            if frame := column.frame:
                yield Rect(frame._replace(right=frame.left + 1), fill="rule")
            else:
                yield Rect(Area(column.left, area.top, column.left + 1, area.bottom), fill="rule")

    def item_at(self, point: Point, links: bool = True) -> tuple[Column, PlacedItem] | None:
        for column in self.columns:
            if not column.holds(point):
                continue
            x, y = column.to_strip(point)
            if column.content is None:
                # The text's column may be wider than its words, and a row reaches across it.
                x = min(x, column.strip.width - 1)
            if item := column.strip.item_at((x, y), links):
                return column, item
        return None

    def find(self, ref: Ref) -> list[tuple[Column, PlacedItem]]:
        """Each place where the thing is drawn, from left to right."""
        return [(column, item) for column in self.columns if (item := column.strip.item(ref))]


class SceneBuilder(ABC):
    """Lays out picture after picture in one view, and does again only what has changed."""

    def __init__(self, measure: Measure) -> None:
        self._measure = measure
        self._memo = Memo()

    @abstractmethod
    def steps(
        self, picture: Picture, options: Options, width: float | None = None, draft: bool = False
    ) -> Iterator[Scene | None]:
        """Yield None at each point where the work can pause, and then the scene.

        The scene is for a window of that width, or else as compact as a figure should be. A `draft`
        keeps the EDUs where the last whole scene had them.
        """

    def release(self) -> None:  # noqa: B027
        """Let the next picture's predictions move the EDUs, in a view where they can."""

    def scene(
        self, picture: Picture, options: Options, width: float | None = None, draft: bool = False
    ) -> Scene:
        return next(filter(None, self.steps(picture, options, width, draft)))


def headings(scene: Scene, dialogue: Dialogue, options: Options) -> list[tuple[str, str]]:
    """Each column's title and caption."""
    size = counted(len(dialogue.edus), "EDU")
    size += f", {counted(len(dialogue.cdus), 'CDU')}" if dialogue.cdus else ""
    if 0 < len(edus := shown_edus(dialogue, options)) < len(dialogue.edus):
        size = f"EDUs {edus.start + 1}–{edus.stop} of {len(dialogue.edus):,}"
    text = "Text" if dialogue.monologue else "Dialogue", size
    lanes = (column.content for column in scene.columns)
    return [(lane.title, lane.caption) if lane else text for lane in lanes]


def title_shapes(
    left: float, right: float, title: str, caption: str, measure: Measure
) -> Iterator[Shape]:
    if left > 0:
        yield Rect(Area(left, 0, left + 1, TITLE_HEIGHT), fill="rule")
    room = right - left - 15
    yield TextLine(left + 12, 12, elide(title, room, TITLE, measure), TITLE, "text")
    yield TextLine(left + 12, 27, elide(caption, room, SMALL, measure), SMALL, "quiet")
