"""What a figure for print is made of: named nodes, and the arrows between them."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from discviz.base.direction import MARKS, directed, is_rtl
from discviz.layout import style as styles
from discviz.layout.shapes import (
    Area,
    Path,
    Point,
    Rect,
    Shape,
    TextLine,
    barbs,
    bezier,
    shifted,
    spline,
    towards,
)
from discviz.layout.style import PRINT, Font, Pen, Style
from discviz.layout.text import Measure

LEADING = 11
INSET = 3
"""The gap between a node's outline and its text."""
TIP = 5.0
"""The length of an arrowhead."""
BOLD = PRINT._replace(bold=True)
OUTLINE = Pen("black", 0.6)


class Look(NamedTuple):
    """How one kind of link or CDU is printed. Its name is that of its TikZ style."""

    name: str
    pen: Pen
    font: Font = PRINT


PLAIN = Look("relation", Pen("black", 0.7))
MEMBER = Look("member", Pen("black", 0.6, (0.8, 1.6)))


def look_of(style: Style, mono: bool) -> Look:
    """The window's style with thinner lines. Print has no pills, so a copied link is in italics."""
    if style in (styles.PLAIN, styles.RIGHT):
        return PLAIN
    ink = "black" if mono or style is styles.GROUP else style.pen.ink
    width = 1.5 if style is styles.SPURIOUS else round(style.pen.width * 0.6, 1)
    font = PRINT._replace(italic=style is styles.COPIED)
    return Look(style.name, Pen(ink, width, style.pen.dash), font)


class PaperNode(NamedTuple):
    """An EDU as a `number` or with its `words`, a CDU's `box`, or text with no outline."""

    name: str
    kind: Literal["number", "words", "box", "plain", "heading"]
    area: Area
    lines: Sequence[str]
    look: Look = PLAIN

    @property
    def flush_right(self) -> bool:
        return self.kind != "box" and any(map(is_rtl, self.lines))

    def moved(self, x: float, y: float) -> "PaperNode":
        return self._replace(area=self.area.moved(x, y))

    def border(self, across: float, down: float) -> Point:
        """Where a ray from the centre leaves it."""
        (x, y), area = self.area.centre, self.area
        reach = max(abs(across) / area.width, abs(down) / area.height)
        if self.kind == "number":
            reach = (across**2 + down**2) ** 0.5 / area.width
        return x + across / (2 * reach), y + down / (2 * reach)

    def shapes(self, measure: Measure) -> Iterator[Shape]:
        area = self.area
        if self.kind == "number":
            yield Rect(area, area.width / 2, "paper", OUTLINE)
            yield TextLine(*area.centre, self.lines[0], PRINT, "black", True)
            return
        if self.kind == "words":
            yield Rect(area, 2, "paper", OUTLINE)
            area = area.grown(-INSET)
        elif self.kind == "box":
            yield Rect(area, 4, None, self.look.pen)
            area = area.moved(INSET, 1)
        rtl, font = self.flush_right, BOLD if self.kind == "heading" else PRINT
        for row, text in enumerate(self.lines):
            x, y = area.right if rtl else area.left, area.top + LEADING * (row + 0.5)
            if self.kind == "words" and not row:
                number, _, text = text.lstrip(MARKS).partition(" ")
                yield TextLine(x, y, number, BOLD, "black", flush_right=rtl)
                x += measure(f"{number} ", PRINT) * (-1 if rtl else 1)
                text = directed(text, rtl)
            yield TextLine(x, y, text, font, self.look.pen.ink, flush_right=rtl)


class Arrow(NamedTuple):
    """A link between two nodes, by name. It bends as TikZ's `to[bend left, distance]` does."""

    source: str
    target: str
    lines: Sequence[str]
    look: Look
    across: bool = False
    """Whether its relation coordinates."""
    bend: float = 0
    distance: float = 0
    curve: tuple[Point, ...] = ()
    at: float = 0.5
    """How far along the curve the label stands."""
    above: bool = False
    """Whether the label is over the line, rather than on it."""
    size: Point = 0, 0
    """The label's width and height."""

    @property
    def label(self) -> Area:
        x, y = bezier(self.curve, self.at)
        return Area.around((x, y - self.size[1] / 2 - 1 if self.above else y), *self.size)

    def moved(self, x: float, y: float) -> "Arrow":
        return self._replace(curve=shifted(self.curve, x, y))

    def line_shapes(self) -> Iterator[Shape]:
        pen, (*points, tip) = self.look.pen, self.curve
        if self.look == MEMBER:
            yield spline(self.curve, pen)
            return
        notch = towards(tip, points[-1], TIP * 0.7)
        left, right = barbs(points[-1], tip, TIP, 0.38)
        yield spline([*points, notch], pen)
        yield Path(tip, ((left,), (notch,), (right,), (tip,)), fill=pen.ink)

    def label_shapes(self) -> Iterator[Shape]:
        area = self.label
        if self.lines and not self.above:
            yield Rect(area, fill="paper")
        for row, text in enumerate(self.lines):
            y = area.top + LEADING * (row + 0.5)
            yield TextLine(area.centre[0], y, text, self.look.font, self.look.pen.ink, True)


def size_of(lines: Sequence[str], measure: Measure, font: Font = PRINT) -> Point:
    return max((measure(text, font) for text in lines), default=0) + 2, LEADING * len(lines)


class Panel(NamedTuple):
    """A graph, or any other part of the figure."""

    nodes: Sequence[PaperNode]
    arrows: Sequence[Arrow] = ()

    @property
    def bounds(self) -> Area:
        lines = [Area.of(spline(arrow.curve, OUTLINE).points()) for arrow in self.arrows]
        labels = [arrow.label for arrow in self.arrows]
        return Area.over([node.area for node in self.nodes] + lines + labels or [Area(0, 0, 0, 0)])

    def at(self, left: float, top: float) -> "Panel":
        bounds = self.bounds
        x, y = left - bounds.left, top - bounds.top
        return Panel([n.moved(x, y) for n in self.nodes], [a.moved(x, y) for a in self.arrows])

    @classmethod
    def of(cls, panels: Sequence["Panel"]) -> "Panel":
        nodes = [node for panel in panels for node in panel.nodes]
        return cls(nodes, [arrow for panel in panels for arrow in panel.arrows])

    def shapes(self, measure: Measure) -> list[Shape]:
        return [
            *(shape for arrow in self.arrows for shape in arrow.line_shapes()),
            *(shape for node in self.nodes for shape in node.shapes(measure)),
            *(shape for arrow in self.arrows for shape in arrow.label_shapes()),
        ]
