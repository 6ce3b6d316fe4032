"""The legend: a sample of each line style and mark that a scene uses."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from discviz.layout import style as styles
from discviz.layout.contents import NO_FLAGS, Edge, Flags
from discviz.layout.picture import Ref
from discviz.layout.scene import PILL_HEIGHT, Route, Scene, pill_width
from discviz.layout.shapes import Area, Shape
from discviz.layout.style import Style
from discviz.layout.text import Measure

LEGEND_HEIGHT = 22


class LegendEntry(NamedTuple):
    """What one style or mark stands for."""

    name: str
    meaning: str
    style: Style = styles.PLAIN
    flags: Flags = NO_FLAGS


def _entry(style: Style) -> LegendEntry:
    name = "gold label as predicted" if style is styles.MISLABELLED else style.name
    return LegendEntry(name, style.meaning, style)


_VERDICTS = [*map(_entry, styles.VERDICT_STYLES.values())]
_STYLES = [
    *map(_entry, (styles.COPIED, styles.UNCONFIRMED, styles.FORBIDDEN, styles.DROPPED)),
    *map(_entry, (styles.AGREES, styles.DIFFERS)),
]
_FLAGS = [
    LegendEntry("note", "Has a note", flags=Flags(note=True)),
    LegendEntry(
        "corrected", "Differs from the annotation as it was opened", flags=Flags(corrected=True)
    ),
    LegendEntry("pinned", "The decoder must make this link", flags=Flags(pinned=True)),
    LegendEntry(
        "differs",
        "Made or lost by the last change of settings, or not in the other prediction",
        flags=Flags(changed=True),
    ),
]
"""In the order of the fields of `Flags`."""
USUAL = [*_VERDICTS, _entry(styles.COPIED)]
"""What the window's legend shows before there is a scene."""


def entries(scene: Scene) -> list[LegendEntry]:
    used = set()
    for column in scene.columns:
        strip, content = column.strip, column.content
        boxes = {box.ref for box in strip.boxes}
        groups = [group for group in content.groups if group.ref in boxes] if content else []
        used |= {(group.style.name, group.flags) for group in groups}
        used |= {(route.edge.style.name, route.edge.flags) for route in strip.routes}
    names = {name for name, _ in used}
    found = _VERDICTS if names & {entry.style.name for entry in _VERDICTS} else []
    found = found + [entry for entry in _STYLES if entry.style.name in names]
    return found + [e for index, e in enumerate(_FLAGS) if any(flags[index] for _, flags in used)]


class DrawnEntry(NamedTuple):
    """An entry at its place in the legend."""

    entry: LegendEntry
    area: Area
    shapes: list[Shape]


def samples(
    wanted: Sequence[LegendEntry], measure: Measure, width: float = math.inf
) -> list[DrawnEntry]:
    """Each entry as a short link whose label is its name, in lines no longer than the width."""
    laid, left, y = [], 12.0, LEGEND_HEIGHT / 2 + 0.5
    for entry in wanted:
        text = entry.style.sign.format(entry.name)
        edge = Edge(Ref("edge"), "", "", text, entry.style, flags=entry.flags)
        lead = 0 if any(entry.flags) else 22
        length = lead + pill_width(text, edge, measure)
        if left + length > width:
            left, y = 12, y + LEGEND_HEIGHT
        area = Area(left, y - PILL_HEIGHT / 2, left + length, y + PILL_HEIGHT / 2)
        pill = area._replace(left=left + lead)
        route = Route(edge, area, pill, text, ((pill.left + 8, y), (left, y)))
        shapes = [*route.line_shapes()] if lead else []
        shapes += route.halo("glow") if entry.flags.changed else ()
        laid.append(DrawnEntry(entry, area, [*shapes, *route.label_shapes()]))
        left += length + 12
    return laid
