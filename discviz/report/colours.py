"""The colours of shaded cells and curves, in the report and in the window."""

from discviz.analysis.tables import Cell

GOOD, BAD = "#2a7fc9", "#e0632b"
"""Shades that stay apart for colour-blind readers, on light and on dark."""
SERIES = (GOOD, BAD, "#009e73", "#1d2228", "#b0559a", "#a67c00", "#6f7887")
GREYS = ("#444444", "#ffffff", "#a0a0a0", "#000000", "#d8d8d8", "#707070")
"""The colours of a chart's series, and their stand-ins in black and white."""


def shade(cell: Cell) -> tuple[str, float]:
    """A colour, and an opacity that leaves the text readable."""
    return GOOD if cell.heat > 0 else BAD, 0.7 * min(abs(cell.heat), 1)
