"""What is drawn over the picture and never exported: selection, cursor, hover and hints."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from discviz.gui.canvas.painter import measure
from discviz.layout.picture import Ref
from discviz.layout.scene import Column, PlacedItem, Route, Scene, Unit
from discviz.layout.shapes import Area, Point, Rect, Shape, TextLine
from discviz.layout.style import LABEL, Pen
from discviz.layout.text import elide

_LEFTWARDS, _UPWARDS = (-4, 0), (0, -17)
_NUMBERS = 30
"""The width of the EDUs' numbers, at the left of the graph view's text."""


def _width(hint: str) -> float:
    return measure(hint, LABEL) + 14


def _ring(unit: Unit, pen: Pen, gap: float = 0) -> Iterator[Shape]:
    for outline in unit.outlines:
        yield Rect(outline.area.grown(gap), outline.radius + gap, pen=pen)


def _shortest_line(row: PlacedItem) -> float:
    """The `y` of the row's shortest line, where a hint hides least."""
    assert isinstance(row, Unit)
    lengths = {t.y: measure(t.text, t.font) for t in row.details if isinstance(t, TextLine)}
    return min(lengths, key=lengths.__getitem__)


def _in_bold(routes: list[Route], column: Column, area: Area) -> Iterator[Shape]:
    """The lines, and over them again the nodes and labels that they would hide."""
    for route in routes:
        yield from route.line_shapes(bold=True)
    units, others = column.strip.within(area)
    for unit in units:
        if unit.ref.kind == "edu" and any(route.bounds.meets(unit.bounds) for route in routes):
            yield from (*unit.outlines, *unit.details)
    for other in others:
        if any(route.bounds.meets(other.handle) for route in routes):
            yield from other.label_shapes(bold=other in routes)


def _items(column: Column, refs: Iterable[Ref], area: Area) -> list[PlacedItem]:
    items = (column.strip.item(ref) for ref in refs)
    return [item for item in items if item and item.bounds.grown(8).meets(area)]


@dataclass(frozen=True)
class Highlights:
    """What is selected, lit and hinted at."""

    selection: tuple[Ref, ...] = ()
    cursor: Ref | None = None
    lit: set[Ref] = field(default_factory=set)
    """What the mouse points at, and its counterparts in the other lanes."""
    hints: Mapping[str, str] = field(default_factory=dict)
    """The text of each hint, by its unit's id."""

    def backgrounds(self, scene: Scene, area: Area) -> Iterator[Shape]:
        """A tint behind each row of text that is lit or selected, across the transcript's lanes."""
        for column in scene.columns[:1]:
            right = column.frame.right if column.frame else area.right
            rows = area._replace(left=0).moved(0, -column.top)
            lit = "selected" if column.frame else "hover"
            for refs, fill in ((self.lit, lit), (self.selection, "selected")):
                for row in _items(column, refs, rows):
                    yield Rect(column.placed(row.bounds)._replace(right=right), fill=fill)

    def below(self, column: Column, area: Area) -> Iterator[Shape]:
        for item in _items(column, self.selection, area):
            if isinstance(item, Route):
                yield from item.halo("halo")

    def uncovered(self, scene: Scene, shapes: Iterable[Shape]) -> Iterator[Shape]:
        """The shapes of the text, with each line cut short of any hint on it.

        A line that starts at the right moves aside first, or the hint would hide its first words.
        """
        text = scene.columns[0]
        badges = [b.moved(0, -text.top) for _, b in self.badges(scene) if b.left < text.width]
        for shape in shapes:
            if isinstance(shape, TextLine) and (
                lefts := [badge.left for badge in badges if badge.top < shape.y < badge.bottom]
            ):
                x, room = shape.x, min(lefts) - 4 - shape.x
                if shape.flush_right:
                    x -= text.strip.width - min(lefts)
                    room = x - _NUMBERS if text.frame else x - 4
                yield shape._replace(x=x, text=elide(shape.text, room, shape.font, measure))
            else:
                yield shape

    def above(self, column: Column, area: Area) -> Iterator[Shape]:
        cursor = _items(column, (self.cursor,) if self.cursor else (), area)
        if column.content is None:
            for row in cursor:
                yield Rect(row.bounds._replace(right=3), fill="accent")
            return
        selected = _items(column, self.selection, area)
        items = [*_items(column, self.lit, area), *selected]
        routes = [item for item in items if isinstance(item, Route)]
        if routes:
            yield from _in_bold(routes, column, area)
        for item in items:
            if isinstance(item, Unit):
                yield from _ring(item, Pen("accent", 2.4 if item in selected else 1.5))
        for route in routes:
            if self.selection == (route.ref,) and route.ref.kind == "relation":
                for point in route.grips():
                    yield Rect(Area.around(point, 8, 8), 4, "paper", Pen("accent", 2))
        for item in cursor:
            pen = Pen("accent", 1.2, (3, 2))
            if isinstance(item, Unit):
                yield from _ring(item, pen, 3)
            else:
                yield Rect(item.handle.grown(3), 10, pen=pen)

    def grips(self, scene: Scene) -> dict[str, Point]:
        """The two ends of the selected relation, by which it can be dragged."""
        if len(self.selection) == 1 and self.selection[0].kind == "relation":
            for column, route in scene.find(self.selection[0]):
                assert isinstance(route, Route)
                source, target = map(column.to_scene, route.grips())
                return {"source": source, "target": target}
        return {}

    def topmost(self, scene: Scene) -> Iterator[Shape]:
        for text, badge in self.badges(scene):
            yield Rect(badge, 8, "accent", Pen("paper"))
            yield TextLine(*badge.centre, text, LABEL, "paper", True)

    def badges(self, scene: Scene) -> list[tuple[str, Area]]:
        """Each hint's place: by its unit's text or node, and clear of the others."""
        badges: list[tuple[str, Area]] = []

        def add(text: str, x: float, y: float, step: Point) -> None:
            badge = Area.around((x, y), _width(text), 16)
            while any(badge.meets(other) for _, other in badges):
                badge = badge.moved(*step)
            badges.append((text, badge))

        for unit, text in self.hints.items():
            places = scene.find(Ref("edu", unit)) or scene.find(Ref("cdu", unit))
            for column, item in [place for place in places if place[0].content][:1]:
                width, handle = _width(text), column.placed(item.handle)
                is_cdu, (x, y) = item.ref.kind == "cdu", handle.centre
                if not column.frame:
                    add(text, column.left - 4 - width / 2, y if is_cdu else y - 17, _LEFTWARDS)
                elif is_cdu and column.holds((x, y)):
                    add(text, handle.left + width / 2, y - 16, _UPWARDS)
                elif not is_cdu:
                    # Among the nodes there is room for the key alone.
                    words, row = places[0]
                    add(
                        text,
                        words.width - 4 - width / 2,
                        words.top + _shortest_line(row),
                        _LEFTWARDS,
                    )
                    if column.holds((x, y)):
                        add(text.split()[0], handle.right - 7, handle.top - 6, _UPWARDS)
        return badges
