"""The graph view's EDU nodes, with as much of their text as there is room for."""

import math
from typing import Literal, NamedTuple

from discviz.discourse.dialogue import Edu
from discviz.layout.contents import Flags, speaker_inks
from discviz.layout.picture import Picture, Ref
from discviz.layout.scene import Unit, flag_shapes
from discviz.layout.shapes import Area, Rect, Text
from discviz.layout.style import BODY, LABEL, NAME, SMALL, Font, Pen
from discviz.layout.text import Measure, elide, wrap

Detail = Literal["whole", "brief", "number"]

_FONTS = {"whole": Font(12), "brief": SMALL, "number": SMALL}
_BRIEF_WIDTH = 50
_BRIEF_LINES = 3


class Card(NamedTuple):
    """The size and the wrapped text of one node."""

    width: int
    height: int
    heading: str
    lines: list[str]
    detail: Detail


def card(edu: Edu, position: int, detail: Detail, measure: Measure) -> Card:
    font, heading, lines = _FONTS[detail], str(position + 1), []
    if detail == "whole":
        # Long text gets a wider node, so that it is no tower.
        room = min(260, max(96, 6.5 * math.sqrt(measure(edu.text, font))))
        lines = wrap(edu.text, room, font, measure)
        heading = elide(f"{heading} {edu.speaker}", max(room, 140), LABEL, measure)
    elif detail == "brief":
        words = (elide(word, _BRIEF_WIDTH, font, measure) for word in edu.text.split())
        lines = wrap(" ".join(words), _BRIEF_WIDTH, font, measure)
        rest = " ".join(lines[_BRIEF_LINES - 1 :])
        lines[_BRIEF_LINES - 1 :] = [elide(rest, _BRIEF_WIDTH, font, measure)] if rest else []
        heading = elide(f"{heading} {edu.speaker}", _BRIEF_WIDTH, LABEL, measure)
    width = max([12, measure(heading, LABEL), *(measure(text, font) for text in lines)])
    height = 19 + (font.size + 2) * len(lines)
    return Card(math.ceil(width) + 10, height, heading, lines, detail)


def footnotes(
    picture: Picture, edus: range, top: float, width: float, measure: Measure
) -> list[Unit]:
    """The text that bare numbers stand for, down as many columns as fit the width."""
    columns, inks = max(1, int(width // 340)), speaker_inks(picture)
    room, each, notes = (width - 12) / columns, math.ceil(len(edus) / columns), list[Unit]()
    for index, position in enumerate(edus):
        edu, x = picture.dialogue.edus[position], 12 + room * (index // each)
        y = notes[-1].bounds.bottom if index % each else top
        name = elide(f"{position + 1} {edu.speaker}", room / 3, NAME, measure)
        indent = measure(name, NAME) + 6
        lines = wrap(edu.text, room - indent - 16, BODY, measure)
        details = (
            Text(x, y + 10, name, NAME, "quiet" if edu.event else inks[edu.speaker]),
            *(Text(x + indent, y + 9 + 17 * n, text, BODY, "text") for n, text in enumerate(lines)),
        )
        area = Area(x - 4, y, x + room - 8, y + 17 * len(lines) + 2)
        notes.append(Unit(Ref("edu", edu.id), area, area, (), details))
    return notes


def card_unit(edu: Edu, shown: Card, area: Area, ink: str, flags: Flags) -> Unit:
    """`ink` is the speaker's."""
    font, bare = _FONTS[shown.detail], shown.detail == "number"
    x, y = area.centre if bare else (area.left + 5, area.top + 9)
    details = (
        Text(x, y, shown.heading, LABEL, ink, centred=bare),
        *(
            Text(x, y + (font.size + 2) * number, text, font, "text")
            for number, text in enumerate(shown.lines, 1)
        ),
        *flag_shapes(flags, area),
    )
    radius, fill = (1, "band") if edu.event else (6, "paper")
    outline = Rect(area, radius, fill, Pen(ink, 1.4) if bare else Pen("quiet"))
    return Unit(Ref("edu", edu.id), area, area, (outline,), details)
