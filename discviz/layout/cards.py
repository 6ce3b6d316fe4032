"""The graph view's EDU nodes, with as much of their text as there is room for."""

import math
from itertools import accumulate, pairwise
from typing import Literal, NamedTuple

from discviz.base.direction import directed, is_rtl
from discviz.discourse.dialogue import Edu
from discviz.layout.contents import Flags, speaker_inks
from discviz.layout.picture import Picture
from discviz.layout.scene import PlacedEdus, Strip, Trail, Unit, edu_unit, flag_shapes
from discviz.layout.shapes import Area, Rect, Shape, TextLine
from discviz.layout.style import EVENT, LABEL, NAME, SMALL, Font, Pen
from discviz.layout.text import Measure, elide, wrap

Detail = Literal["whole", "brief", "number"]

_FONTS = {"whole": Font(12), "brief": SMALL, "number": SMALL}
_BRIEF_WIDTH = 78
_LINE = 15


class Card(NamedTuple):
    """The size and the wrapped text of one node."""

    width: int
    height: int
    heading: str
    lines: list[str]
    detail: Detail
    indent: float = 0
    """Set where the text stands beside the heading, and not under it."""


def card(edu: Edu, position: int, detail: Detail, measure: Measure) -> Card:
    font, heading, lines = _FONTS[detail], str(position + 1), []
    if detail == "whole":
        # Long text gets a wider node, so that the node is not too tall.
        room = min(260, max(96, 6.5 * math.sqrt(measure(edu.text, font))))
        lines = wrap(edu.text, room, font, measure)
        heading = directed(f"{heading} {edu.speaker}", is_rtl(edu.text))
        heading = elide(heading, max(room, 140), LABEL, measure)
    elif detail == "brief":
        words = elide(edu.text, _BRIEF_WIDTH, font, measure)
        indent = measure(heading, LABEL) + 4
        width = indent + measure(words, font)
        return Card(math.ceil(width) + 10, 19, heading, [words], detail, indent)
    width = max([12, measure(heading, LABEL), *(measure(text, font) for text in lines)])
    height = 19 + (font.size + 2) * len(lines)
    return Card(math.ceil(width) + 10, height, heading, lines, detail)


def text_list(picture: Picture, edus: range, width: float, measure: Measure) -> tuple[Strip, Trail]:
    """The dialogue's text, numbered as the nodes are, to be read beside the graphs."""
    dialogue, inks = picture.dialogue, speaker_inks(picture)
    left = measure(str(edus.stop), NAME) + 14
    room, shown = width - left - 6, dialogue.edus[edus.start : edus.stop]
    lines = [wrap(edu.text, room, _font(edu), measure) for edu in shown]
    speakers = ["", *(edu.speaker for edu in shown)]
    names = [name if name != before else "" for before, name in pairwise(speakers)]
    sizes = (_LINE * (len(own) + bool(name)) + 5 for own, name in zip(lines, names, strict=True))
    heights = list(pairwise(accumulate(sizes, initial=3.0)))

    def row(position: int) -> Unit:
        edu, index = dialogue.edus[position], position - edus.start
        top, bottom = heights[index]
        ink, y = "quiet" if edu.event else inks[edu.speaker], top + 10
        details, rtl = [], is_rtl(edu.text)
        x = left + room if rtl else left
        if names[index]:
            name = elide(names[index], room, NAME, measure)
            details.append(TextLine(x, y, name, NAME, ink, flush_right=rtl))
            y += _LINE
        details.append(TextLine(left / 2 + 1, y, str(position + 1), NAME, ink, centred=True))
        for number, text in enumerate(lines[index]):
            details.append(
                TextLine(x, y + _LINE * number, text, _font(edu), "text", flush_right=rtl)
            )
        return edu_unit(edu, Rect(Area(0, top, width, bottom)), details)

    centres = [(width / 2, (top + bottom) / 2) for top, bottom in heights]
    trail = Trail((width, heights[-1][1] + 6 if heights else 0), centres)
    return Strip(width, PlacedEdus(dialogue, edus, heights, row)), trail


def _font(edu: Edu) -> Font:
    return EVENT if edu.event else _FONTS["whole"]


def card_unit(edu: Edu, shown: Card, area: Area, ink: str, flags: Flags) -> Unit:
    """`ink` is the speaker's."""
    font, bare = _FONTS[shown.detail], shown.detail == "number"
    rtl = not bare and is_rtl(edu.text)
    start = area.right - 5 if rtl else area.left + 5
    x, y = area.centre if bare else (start, area.top + 9)
    details: list[Shape] = [TextLine(x, y, shown.heading, LABEL, ink, bare, rtl)]
    x += -shown.indent if rtl else shown.indent
    if not shown.indent:
        y += font.size + 2
    for number, text in enumerate(shown.lines):
        details.append(
            TextLine(x, y + (font.size + 2) * number, text, font, "text", flush_right=rtl)
        )
    details += flag_shapes(flags, area)
    radius, fill = (1, "band") if edu.event else (6, "paper")
    outline = Rect(area, radius, fill, Pen("quiet") if shown.detail == "whole" else Pen(ink, 1.4))
    return edu_unit(edu, outline, details)
