"""A picture as a page of shapes, and that page as SVG. Neither needs Qt."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from discviz.base.direction import is_rtl
from discviz.layout.graph import GraphBuilder
from discviz.layout.legend import LEGEND_HEIGHT, entries, samples
from discviz.layout.paper.page import advice, typeset
from discviz.layout.paper.sheet import Panel
from discviz.layout.picture import CM, Options, Paper, Picture
from discviz.layout.scene import TITLE_HEIGHT, headings, title_shapes
from discviz.layout.shapes import Area, Path, Point, Rect, Shape, TextLine
from discviz.layout.style import SMALL, Pen, colour
from discviz.layout.text import Measure, estimate, one_line, wrap
from discviz.layout.transcript import TranscriptBuilder


class FigurePart(NamedTuple):
    """Shapes, and where their origin is on the page."""

    x: float
    y: float
    shapes: list[Shape]
    upright: bool = False
    """Turned by a quarter, to be read from the bottom up."""


class Figure(NamedTuple):
    """A page of shapes."""

    title: str
    width: float
    height: float
    parts: list[FigurePart]
    dark: bool = False
    panel: Panel | None = None
    """Set in a figure for print: the nodes and arrows that the shapes show."""
    notes: tuple[str, ...] = ()
    """Warnings for the author, such as why the figure does not fit."""

    @property
    def texts(self) -> list[TextLine]:
        return [it for part in self.parts for it in part.shapes if isinstance(it, TextLine)]


def on_paper(title: str, width: float, height: float, parts: list[FigurePart]) -> Figure:
    blank = FigurePart(0, 0, [Rect(Area(0, 0, width, height), fill="paper")])
    return Figure(one_line(title), width, height, [blank, *parts])


def with_width_note(page: Figure, paper: Paper) -> Figure:
    """A chart, with a note if it is wider than was asked."""
    if page.width <= paper.width:
        return page
    note = f"{page.title} needs {page.width / CM:.1f} cm for type of 7.5 pt, and has that width."
    return page._replace(notes=(f"{note} Give it that much room: scaled down, the type shrinks.",))


def figure(picture: Picture, options: Options, measure: Measure = estimate) -> Figure:
    """A figure for print, or else the scene with its titles above and its legend below."""
    if options.paper:
        sheet = typeset(picture, options, options.paper, measure)
        parts = [FigurePart(0, 0, sheet.panel.shapes(measure))]
        page = on_paper(picture.dialogue.id, sheet.width, sheet.height, parts)
        return page._replace(panel=sheet.panel, notes=(*advice(sheet, options.paper, page.title),))
    view = GraphBuilder(measure) if options.view == "graph" else TranscriptBuilder(measure)
    scene = view.scene(picture, options)
    legend = samples(entries(scene), measure, scene.width)
    body = Area(0, 0, scene.width, scene.height)
    parts = [FigurePart(0, TITLE_HEIGHT, [*scene.shading(body), *scene.rules(body)])]
    for column, words in zip(
        scene.columns, headings(scene, picture.dialogue, options), strict=True
    ):
        left, width, strip, content, *_ = column
        parts.append(FigurePart(0, 0, [*title_shapes(left, left + width, *words, measure)]))
        shapes = [shape for shape in strip.shapes(body) if _shows(shape)]
        if content and content.message:
            lines = enumerate(wrap(content.message, width - 50, SMALL, measure))
            shapes += (TextLine(40, 16 + 14 * n, text, SMALL, "quiet") for n, text in lines)
        parts.append(FigurePart(left, TITLE_HEIGHT, shapes))
    height = TITLE_HEIGHT + scene.height
    parts.append(FigurePart(0, height, [shape for sample in legend for shape in sample.shapes]))
    rules = [TITLE_HEIGHT, height] if legend else [TITLE_HEIGHT]
    parts.append(
        FigurePart(0, 0, [Rect(Area(0, y - 1, scene.width, y), fill="rule") for y in rules])
    )
    height += legend[-1].area.centre[1] + LEGEND_HEIGHT / 2 if legend else 0
    width = max([scene.width, *(sample.area.right + 4 for sample in legend)])
    return on_paper(picture.dialogue.id, width, height, parts)._replace(dark=options.dark)


def _shows(shape: Shape) -> bool:
    return bool(shape.text if isinstance(shape, TextLine) else shape.pen or shape.fill)


def number(value: float) -> str:
    return f"{value:.2f}".rstrip("0").rstrip(".")


def _paint(fill: str | None, pen: Pen | None, dark: bool) -> str:
    paint = f'fill="{colour(fill, dark) if fill else "none"}"'
    if pen:
        paint += f' stroke="{colour(pen.ink, dark)}" stroke-width="{number(pen.width)}"'
        paint += f' stroke-dasharray="{" ".join(map(number, pen.dash))}"' if pen.dash else ""
    return paint


def _points(points: Sequence[Point]) -> str:
    return " ".join(f"{number(x)},{number(y)}" for x, y in points)


def _element(shape: Shape, dark: bool) -> str:
    if isinstance(shape, Path):
        course = f"M{_points([shape.start])}"
        for segment in shape.segments:
            course += ("C" if len(segment) > 1 else "L") + _points(segment)
        return f'<path d="{course}" {_paint(shape.fill, shape.pen, dark)}/>'
    if isinstance(shape, Rect):
        area = shape.area
        x, y, width, height, rx = map(number, (*area[:2], area.width, area.height, shape.corner))
        place = f'x="{x}" y="{y}" width="{width}" height="{height}" rx="{rx}"'
        return f"<rect {place} {_paint(shape.fill, shape.pen, dark)}/>"
    rtl = is_rtl(shape.text)
    looks = ' font-weight="600"' if shape.font.bold else ""
    looks += ' font-style="italic"' if shape.font.italic else ""
    looks += ' direction="rtl"' if rtl else ""
    if shape.centred:
        looks += ' text-anchor="middle"'
    elif shape.flush_right != rtl:
        looks += ' text-anchor="end"'
    return (
        f'<text x="{number(shape.x)}" y="{number(shape.baseline)}" font-size="{shape.font.size}"'
        f'{looks} fill="{colour(shape.ink, dark)}">{escape(shape.text, quote=False)}</text>'
    )


def as_svg(page: Figure, family: str = "") -> str:
    """`family` is the font that the page was measured with, if it is a real one."""
    width, height = number(page.width), number(page.height)
    families = escape(", ".join(filter(None, [family, "Helvetica, Arial, sans-serif"])))
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="{families}" role="img">',
        f"<title>{escape(page.title)}</title>",
    ]
    for x, y, shapes, upright in page.parts:
        turn = " rotate(-90)" if upright else ""
        lines.append(f'<g transform="translate({number(x)} {number(y)}){turn}">')
        lines += (_element(shape, page.dark) for shape in shapes)
        lines.append("</g>")
    return "\n".join([*lines, "</svg>\n"])


def svg(picture: Picture, options: Options) -> str:
    return as_svg(figure(picture, options))
