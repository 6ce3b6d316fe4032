"""A picture as a page of shapes, and that page as SVG. Neither needs Qt."""

from collections.abc import Iterator
from html import escape
from typing import NamedTuple

from discviz.layout.graph import Graphs
from discviz.layout.key import KEY_HEIGHT, entries, samples
from discviz.layout.picture import Options, Picture
from discviz.layout.scene import TITLE_HEIGHT, headings, title_shapes
from discviz.layout.shapes import Area, Path, Rect, Shape, Text
from discviz.layout.style import SMALL, Pen, colour
from discviz.layout.text import Measure, estimate, one_line, wrap
from discviz.layout.transcript import TranscriptLayout


class Part(NamedTuple):
    """Shapes, and where their origin is on the page."""

    x: float
    y: float
    shapes: list[Shape]


class Figure(NamedTuple):
    """A page of shapes."""

    title: str
    width: float
    height: float
    parts: list[Part]
    dark: bool


def figure(picture: Picture, options: Options, measure: Measure = estimate) -> Figure:
    """The scene under its titles and over its legend."""
    view = Graphs(measure) if options.view == "graph" else TranscriptLayout(measure)
    scene = view.scene(picture, options)
    key = samples(entries(scene), measure, scene.width)
    body = Area(0, 0, scene.width, scene.height)
    parts = [Part(0, TITLE_HEIGHT, [*scene.shading(body), *scene.rules(body)])]
    for column, words in zip(
        scene.columns, headings(scene, picture.dialogue, options), strict=True
    ):
        left, width, strip, content, *_ = column
        parts.append(Part(0, 0, [*title_shapes(left, left + width, *words, measure)]))
        shapes = [shape for shape in strip.shapes(body) if _shows(shape)]
        if content and content.message:
            lines = enumerate(wrap(content.message, width - 50, SMALL, measure))
            shapes += (Text(40, 16 + 14 * n, text, SMALL, "quiet") for n, text in lines)
        parts.append(Part(left, TITLE_HEIGHT, shapes))
    height = TITLE_HEIGHT + scene.height
    parts.append(Part(0, height, [shape for sample in key for shape in sample.shapes]))
    rules = [TITLE_HEIGHT, height] if key else [TITLE_HEIGHT]
    parts.append(Part(0, 0, [Rect(Area(0, y - 1, scene.width, y), fill="rule") for y in rules]))
    height += key[-1].area.centre[1] + KEY_HEIGHT / 2 if key else 0
    width = max([scene.width, *(sample.area.right + 4 for sample in key)])
    parts.insert(0, Part(0, 0, [Rect(Area(0, 0, width, height), fill="paper")]))
    return Figure(one_line(picture.dialogue.id), width, height, parts, options.dark)


def _shows(shape: Shape) -> bool:
    return bool(shape.text if isinstance(shape, Text) else shape.pen or shape.fill)


def number(value: float) -> str:
    return f"{value:.2f}".rstrip("0").rstrip(".")


def _paint(fill: str | None, pen: Pen | None, dark: bool) -> str:
    paint = f'fill="{colour(fill, dark) if fill else "none"}"'
    if pen:
        paint += f' stroke="{colour(pen.ink, dark)}" stroke-width="{number(pen.width)}"'
        paint += f' stroke-dasharray="{" ".join(map(number, pen.dash))}"' if pen.dash else ""
    return paint


def _element(shape: Shape, dark: bool) -> str:
    if isinstance(shape, Path):
        steps = [("M", (shape.start,)), *(("LC"[len(s) > 1], s) for s in shape.segments)]
        course = "".join(c + " ".join(f"{number(x)},{number(y)}" for x, y in s) for c, s in steps)
        return f'<path d="{course}" {_paint(shape.fill, shape.pen, dark)}/>'
    if isinstance(shape, Rect):
        area = shape.area
        x, y, width, height, rx = map(number, (*area[:2], area.width, area.height, shape.corner))
        place = f'x="{x}" y="{y}" width="{width}" height="{height}" rx="{rx}"'
        return f"<rect {place} {_paint(shape.fill, shape.pen, dark)}/>"
    looks = (
        ' font-weight="600"' * shape.font.bold
        + ' font-style="italic"' * shape.font.italic
        + ' text-anchor="middle"' * shape.centred
    )
    return (
        f'<text x="{number(shape.x)}" y="{number(shape.baseline)}" font-size="{shape.font.size}"'
        f'{looks} fill="{colour(shape.ink, dark)}">{escape(shape.text, quote=False)}</text>'
    )


def _lines(page: Figure, family: str) -> Iterator[str]:
    width, height = number(page.width), number(page.height)
    families = escape(", ".join(filter(None, [family, "Helvetica, Arial, sans-serif"])))
    yield (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="{families}" role="img">'
    )
    yield f"<title>{escape(page.title)}</title>"
    for x, y, shapes in page.parts:
        yield f'<g transform="translate({number(x)} {number(y)})">'
        yield from (_element(shape, page.dark) for shape in shapes)
        yield "</g>"
    yield "</svg>\n"


def svg(picture: Picture, options: Options, measure: Measure = estimate, family: str = "") -> str:
    """`family` is the font that `measure` measures, if it is a real one."""
    return "\n".join(_lines(figure(picture, options, measure), family))
