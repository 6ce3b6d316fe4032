"""A figure as a LaTeX document that holds one TikZ picture."""

import unicodedata

from discviz.base.errors import DiscvizError
from discviz.layout.figures import Figure, number
from discviz.layout.shapes import Path, Point, Rect, Shape, Text
from discviz.layout.style import colour
from discviz.layout.text import one_line

_POINTS = 0.75
"""To a pixel."""
_LONGEST = 16_000 / _POINTS
"""TeX has no length past 16,383 points."""
_SIGNS = {
    "−": "-",
    "≠": r"\neq",
    "·": r"\cdot",
    "∅": r"\emptyset",
    "●": r"\bullet",
    "○": r"\circ",
    "◐": r"\odot",
    "π": r"\pi",
    "κ": r"\kappa",
    "δ": r"\delta",
    "η": r"\eta",
    "ₒ": "_o",
}
_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "#$%&_{}"},
        # A brace group stops these from joining their neighbours in a ligature or an option.
        **{character: f"{{{character}}}" for character in "-,[]"},
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "|": r"\textbar{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "`": r"\textasciigrave{}",
        "'": r"\textquotesingle{}",
        **{sign: f"${command}$" for sign, command in _SIGNS.items()},
    }
)
_PREAMBLE = r"""% Compile this as it is, or copy its tikzpicture into a paper.
\documentclass{article}
\usepackage{geometry,lmodern,tikz}
\usepackage[T1]{fontenc}
\pagestyle{empty}"""


def latex_text(text: str) -> str:
    """Any text, as pdfLaTeX will print it. A character that its fonts lack becomes `?`."""

    def is_known(character: str) -> bool:
        latin = character <= "ž" and character not in "ĦħĸĿŀŉŦŧ"
        return latin or character in "–—‘’“”…€→" or character in _SIGNS

    characters = unicodedata.normalize("NFC", one_line(text))
    return "".join(c if is_known(c) else "?" for c in characters).translate(_ESCAPES)


def _point(point: Point) -> str:
    return f"({number(point[0])},{number(point[1])})"


def _points(pixels: float) -> str:
    return f"{number(pixels * _POINTS)}pt"


def _ink(name: str) -> str:
    return "dv" + name.replace("_", "")


def _command(shape: Shape) -> str:
    if isinstance(shape, Text):
        size = _points(shape.font.size)
        font = rf"\sffamily\fontsize{{{size}}}{{{size}}}\selectfont"
        font += r"\bfseries" if shape.font.bold else ""
        font += r"\itshape" if shape.font.italic else ""
        anchor = "base" if shape.centred else "base west"
        text = latex_text(shape.text)
        options = f"anchor={anchor},text={_ink(shape.ink)},font={font}"
        return rf"\node[{options}] at {_point((shape.x, shape.baseline))} {{{text}}};"
    looks = [f"fill={_ink(shape.fill)}"] if shape.fill else []
    if pen := shape.pen:
        looks += f"draw={_ink(pen.ink)}", f"line width={_points(pen.width)}"
        if pen.dash:
            steps = (f"{('on', 'off')[i % 2]} {_points(n)}" for i, n in enumerate(pen.dash))
            looks.append(f"dash pattern={' '.join(steps)}")
    if isinstance(shape, Rect):
        area = shape.area
        if radius := shape.corner:
            looks.append(f"rounded corners={_points(radius)}")
        course = f"{_point(area[:2])} rectangle {_point(area[2:])}"
    else:
        course = _course(shape)
    return rf"\path[{','.join(looks)}] {course};"


def _course(path: Path) -> str:
    steps = (
        (" -- {}" if len(segment) == 1 else " .. controls {} and {} .. {}").format(
            *map(_point, segment)
        )
        for segment in path.segments
    )
    return _point(path.start) + "".join(steps)


def _inks(shape: Shape) -> list[str | None]:
    return [shape.ink] if isinstance(shape, Text) else [shape.fill, shape.pen and shape.pen.ink]


def tikz(page: Figure) -> str:
    if max(page.width, page.height) > _LONGEST:
        raise DiscvizError(f"{page.title}: too large for TeX; draw a range of its EDUs")
    body: list[str] = []
    for x, y, shapes in page.parts:
        body += (
            rf"\begin{{scope}}[shift={{{_point((x, y))}}}]",
            *map(_command, shapes),
            r"\end{scope}",
        )
    inks = {ink for part in page.parts for shape in part.shapes for ink in _inks(shape) if ink}
    paper = f"{_points(page.width + 2)},{_points(page.height + 2)}"
    lines = [
        _PREAMBLE,
        rf"\geometry{{papersize={{{paper}}},margin=0pt}}",
        r"\begin{document}\noindent",
        rf"\begin{{tikzpicture}}[x={_POINTS}pt,y=-{_POINTS}pt,inner sep=0pt]",
        *(
            rf"\definecolor{{{_ink(i)}}}{{HTML}}{{{colour(i, page.dark)[1:].upper()}}}"
            for i in sorted(inks)
        ),
        rf"\useasboundingbox (0,0) rectangle {_point((page.width, page.height))};",
        *body,
        r"\end{tikzpicture}",
        r"\end{document}",
    ]
    return "\n".join(lines) + "\n"
