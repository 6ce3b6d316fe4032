"""A figure as a LaTeX document that holds one TikZ picture.

A figure for print has named nodes and styles, so that its author can edit it. Any other figure is
written shape by shape.
"""

import math
import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby

from discviz.base.direction import is_rtl
from discviz.base.errors import DiscvizError
from discviz.layout.figures import Figure, number
from discviz.layout.paper.sheet import (
    INSET,
    LEADING,
    MEMBER,
    OUTLINE,
    PLAIN,
    Arrow,
    Panel,
    PaperNode,
)
from discviz.layout.shapes import Path, Point, Rect, Shape, TextLine
from discviz.layout.style import PRINT, Font, Pen, colour
from discviz.layout.text import one_line

_POINTS = 0.75
"""Points to a pixel."""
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
        # A brace group stops these from being read as an option.
        **{character: f"{{{character}}}" for character in "[]"},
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
_OTHER_FONTS = (
    "Liberation Sans,DejaVu Sans,Noto Sans CJK SC,PingFang SC,Microsoft YaHei,FandolHei,"
    "Droid Sans Fallback,WenQuanYi Micro Hei,Noto Color Emoji"
)
_FOR_OTHER_SCRIPTS = rf"""% Some text is not Latin. Compile with lualatex, and copy these lines too.
% Each character is set in the first of these fonts that is installed and has it.
% The script setting joins Arabic letters, and leaves the others as they are.
\ifdefined\directlua
  \usepackage{{fontspec}}\usepackage[bidi=basic]{{babel}}\directlua{{dvfonts = {{}}}}
  \foreach \name in {{{_OTHER_FONTS}}}
    {{\IfFontExistsTF{{\name}}
      {{\directlua{{table.insert(dvfonts, "\name:mode=harf;script=arab")}}}}{{}}}}
  \directlua{{luaotfload.add_fallback("dv", dvfonts)}}
  \newfontfamily\dvfont{{Latin Modern Sans}}[RawFeature={{fallback=dv}}]
  % A line that runs from right to left. Without the box, Latin words in it are reversed.
  \babelprovide[import=he]{{dvrtl}}\newcommand{{\dvrtl}}[1]{{\foreignlanguage{{dvrtl}}{{\mbox{{#1}}}}}}
\fi"""
_OTHER_SCRIPT = (
    r"\providecommand{\dvfont}{}"
    r"\providecommand{\nonlatin}[1]{\ifdefined\directlua{\dvfont #1}\else?\fi}"
    r"\providecommand{\dvrtl}[1]{#1}"
)


def _is_latin(character: str) -> bool:
    latin = character <= "ž" and character not in "ĦħĸĿŀŉŦŧ"
    return latin or character in "–—‘’“”…€→" or character in _SIGNS


def latex_text(text: str, other: str = "?") -> str:
    """Any text, escaped. `other` is the template for a run that pdfLaTeX's fonts lack."""
    runs = groupby(unicodedata.normalize("NFC", one_line(text)), _is_latin)
    escaped = "".join(
        "".join(run).translate(_ESCAPES) if latin else other.format("".join(run))
        for latin, run in runs
    )
    # A kern keeps `--` and `,,` from becoming ligatures. Under LuaTeX, braces would not.
    escaped = re.sub(r"([-,])(?=\1)", r"\1\\kern0pt{}", escaped)
    # An apostrophe inside a word stays plain, which is easier to edit.
    return re.sub(r"(?<=\w)\\textquotesingle\{\}(?=\w)", "'", escaped)


def _text(*lines: str) -> str:
    def line(text: str) -> str:
        escaped = latex_text(text, r"\nonlatin{{{}}}")
        return rf"\dvrtl{{{escaped}}}" if is_rtl(text) else escaped

    return r"\\ ".join(map(line, lines))


def _point(point: Point) -> str:
    return f"({number(point[0])},{number(point[1])})"


def _points(pixels: float) -> str:
    return f"{number(pixels * _POINTS)}bp"


def _ink(name: str) -> str:
    return "dv" + name.replace("_", "").lstrip("#")


def _font(font: Font) -> str:
    looks = (r"\bfseries" if font.bold else "") + (r"\itshape" if font.italic else "")
    return rf"\sffamily\fontsize{{{_points(font.size)}}}{{{_points(LEADING)}}}\selectfont{looks}"


def _stroke(pen: Pen) -> list[str]:
    looks = [f"draw={_ink(pen.ink)}", f"line width={_points(pen.width)}"]
    steps = (f"{('on', 'off')[i % 2]} {_points(n)}" for i, n in enumerate(pen.dash))
    return [*looks, f"dash pattern={' '.join(steps)}"] if pen.dash else looks


def _command(shape: Shape) -> str:
    if isinstance(shape, TextLine):
        side = "base east" if shape.flush_right else "base west"
        anchor = "base" if shape.centred else side
        options = f"anchor={anchor},text={_ink(shape.ink)},font={_font(shape.font)}"
        return rf"\node[{options}] at {_point((shape.x, shape.baseline))} {{{_text(shape.text)}}};"
    looks = [f"fill={_ink(shape.fill)}"] if shape.fill else []
    looks += _stroke(shape.pen) if shape.pen else ()
    if isinstance(shape, Rect):
        area = shape.area
        if radius := shape.corner:
            looks.append(f"rounded corners={_points(radius)}")
        course = f"{_point(area[:2])} rectangle {_point(area[2:])}"
    else:
        course = _course(shape)
    return rf"\path[{','.join(looks)}] {course};"


def _course(path: Path) -> str:
    course = _point(path.start)
    for segment in path.segments:
        template = " -- {}" if len(segment) == 1 else " .. controls {} and {} .. {}"
        course += template.format(*map(_point, segment))
    return course


def _shapes(page: Figure) -> Iterator[str]:
    for x, y, shapes, upright in page.parts:
        turn = ",rotate=90,transform shape" if upright else ""
        yield rf"\begin{{scope}}[shift={{{_point((x, y))}}}{turn}]"
        yield from map(_command, shapes)
        yield r"\end{scope}"


def _styles(panel: Panel) -> dict[str, list[str]]:
    outline, line = _stroke(OUTLINE), ["text height=6bp", "text depth=0.6bp"]
    styles = {
        "number": ["circle", *outline, "minimum size=12bp"],
        "words": [*outline, "rounded corners=1.5bp", "align=left"],
        "box": ["rounded corners=3bp"],
        "name tag": ["anchor=north west", f"xshift={_points(INSET)}", "yshift=-1bp", *line],
        "plain": ["anchor=base west", "align=left"],
        "heading": ["plain", r"node font=\bfseries"],
        "over": ["above=2.4bp", "anchor=base", "align=center"],
        "upon": ["fill=white", "inner sep=1bp", "align=center"],
    }
    things: list[PaperNode | Arrow] = [*panel.nodes, *panel.arrows]
    for look in dict.fromkeys(thing.look for thing in things):
        styles[look.name] = [*_stroke(look.pen), f"text={_ink(look.pen.ink)}"]
        styles[look.name] += [r"node font=\itshape"] if look.font.italic else []
    return styles


def _node(node: PaperNode) -> str:
    area, text, place = node.area, _text(*node.lines), node.area.centre
    looks = [str(node.kind), *(["align=right"] if node.flush_right else [])]
    if node.kind in ("words", "box"):
        looks += f"minimum width={_points(area.width)}", f"minimum height={_points(area.height)}"
    if node.kind == "words":
        # Out of a box, babel would take the number and a Latin name for one run.
        bold = r"\\mbox{\\textbf{\g<0>}}" if node.flush_right else r"\\textbf{\g<0>}"
        text = re.sub(r"\d+", bold, text, count=1)
    elif node.kind == "box":
        name = rf"\node[name tag, text={_ink(node.look.pen.ink)}] at ({node.name}.north west)"
        return (
            rf"\node[{', '.join([*looks, node.look.name])}] ({node.name}) at {_point(place)} {{}};"
            f" {name} {{{text}}};"
        )
    elif node.kind != "number":
        x = area.right if node.flush_right else area.left
        place = x, area.bottom - LEADING / 2 + 0.36 * PRINT.size
        looks += ["anchor=base east"] if node.flush_right else []
        looks += [f"text={_ink(node.look.pen.ink)}"] if node.look != PLAIN else []
    return rf"\node[{', '.join(looks)}] ({node.name}) at {_point(place)} {{{text}}};"


def _arrow(arrow: Arrow) -> str:
    course = "--"
    if arrow.bend == math.inf:
        course = f"to[out=27, in=-27, distance={_points(arrow.distance)}]"
    elif arrow.bend:
        side = "left" if arrow.bend > 0 else "right"
        course = f"to[bend {side}={abs(arrow.bend)}, distance={_points(arrow.distance)}]"
    if arrow.lines:
        looks = "over" if arrow.above else "upon"
        looks += f", pos={arrow.at}" if arrow.at != 0.5 else ""
        course += rf" node[{looks}] {{{_text(*arrow.lines)}}}"
    looks = arrow.look.name if arrow.look == MEMBER else f"->, {arrow.look.name}"
    return rf"\draw[{looks}] ({arrow.source}) {course} ({arrow.target});"


def _editable(panel: Panel) -> Iterator[str]:
    """Arrows and their labels follow when a node is moved."""
    yield rf"\tikzset{{>=stealth, outer sep=0pt, font={_font(PRINT)},"
    yield from (f"  {name}/.style={{{', '.join(it)}}}," for name, it in _styles(panel).items())
    yield "}"
    yield from map(_node, panel.nodes)
    yield from map(_arrow, panel.arrows)


def _inks(shape: Shape) -> list[str | None]:
    return [shape.ink] if isinstance(shape, TextLine) else [shape.fill, shape.pen and shape.pen.ink]


def needs_lualatex(page: Figure) -> bool:
    text = " ".join(line.text for line in page.texts)
    return not all(map(_is_latin, unicodedata.normalize("NFC", text)))


def tikz(page: Figure) -> str:
    if max(page.width, page.height) > _LONGEST:
        raise DiscvizError(f"{page.title}: too large for TeX; draw a range of its EDUs")
    inks = {ink for part in page.parts for shape in part.shapes for ink in _inks(shape) if ink}
    paper, other = f"{_points(page.width)},{_points(page.height + 2)}", needs_lualatex(page)
    lines = [
        _PREAMBLE,
        *([_FOR_OTHER_SCRIPTS] if other else []),
        rf"\geometry{{papersize={{{paper}}},margin=0pt}}",
        r"\begin{document}\noindent",
        rf"\begin{{tikzpicture}}[x={_POINTS}bp,y=-{_POINTS}bp,inner sep=0pt]",
        *([_OTHER_SCRIPT] if other else []),
        *(
            rf"\definecolor{{{_ink(i)}}}{{HTML}}{{{colour(i, page.dark)[1:].upper()}}}"
            for i in sorted(inks | {"black"})
        ),
        rf"\useasboundingbox (0,0) rectangle {_point((page.width, page.height))};",
        *(_editable(page.panel) if page.panel else _shapes(page)),
        r"\end{tikzpicture}",
        r"\end{document}",
    ]
    return "\n".join(lines) + "\n"
