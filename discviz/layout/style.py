"""Inks, fonts and line styles, shared by the window and by every kind of figure."""

from typing import NamedTuple

# Each ink in the light and in the dark theme.
_INKS = {
    "black": ("#000000", "#ffffff"),
    "paper": ("#ffffff", "#1b1e24"),
    "band": ("#f5f6f9", "#22262e"),
    "rule": ("#e1e4ea", "#343a45"),
    "text": ("#1c212b", "#e6e9ef"),
    "quiet": ("#667085", "#99a2b3"),
    "link": ("#465064", "#b4bccb"),
    "faint": ("#b0b7c4", "#596273"),
    "accent": ("#1f6feb", "#6cabff"),
    "hover": ("#edf3fe", "#232d3d"),
    "selected": ("#dde9fd", "#24385a"),
    "halo": ("#b5d0fb", "#2f5288"),
    "glow": ("#ffeb99", "#5c501a"),
    "cdu": ("#7048c8", "#b69cf7"),
    "cdu_tint": ("#f2edfc", "#2e2946"),
    "cdu_inner": ("#e4dbf8", "#3b335c"),
    "model": ("#0b7a6e", "#52cdbd"),
    "model_tint": ("#e6f6f3", "#1b3534"),
    "spurious": ("#cb2333", "#ff8087"),
    "spurious_tint": ("#fdeced", "#41242a"),
    "missed": ("#0a68b4", "#68b8f7"),
    "missed_tint": ("#e8f3fc", "#1c3045"),
    "mislabelled": ("#a35a00", "#f2b24e"),
    "mislabelled_tint": ("#fff3dd", "#3c301a"),
    "corrected": ("#1a8f45", "#56d17f"),
    "note": ("#e3a008", "#f2c94c"),
    "speaker0": ("#17699e", "#7bbdea"),
    "speaker1": ("#a8501a", "#eda36f"),
    "speaker2": ("#2b7a3b", "#84cf93"),
    "speaker3": ("#a2358a", "#e796d3"),
    "speaker4": ("#5a54c4", "#aca8f5"),
    "speaker5": ("#756a00", "#d2c663"),
    "speaker6": ("#0b7680", "#6bccd4"),
    "speaker7": ("#b03a55", "#f294a8"),
}
SPEAKER_INKS = tuple(ink for ink in _INKS if ink.startswith("speaker"))


def colour(ink: str, dark: bool = False) -> str:
    """An ink as `#rrggbb`. One that is given in that form is the same in both themes."""
    return ink if ink.startswith("#") else _INKS[ink][dark]


class Font(NamedTuple):
    """A size and weight. The family is the painter's choice."""

    size: int
    """In pixels."""
    bold: bool = False
    italic: bool = False
    printed: bool = False
    """Whether it is set in Helvetica or a similar font, whatever the window's font is."""


BODY = Font(13)
EVENT = Font(12, italic=True)
SMALL = Font(11)
NAME = Font(11, bold=True)
TINY = Font(10)
LABEL = Font(10, bold=True)
TITLE = Font(13, bold=True)
PRINT = Font(10, printed=True)
"""The one font of figures for print: 7.5 points."""


class Pen(NamedTuple):
    """How a line is drawn. The theme gives the ink its colour."""

    ink: str
    width: float = 1.0
    dash: tuple[float, ...] = ()
    """Lengths of dashes and gaps, in pixels."""


class Style(NamedTuple):
    """How one kind of link or CDU looks. No two kinds in a lane differ by colour alone."""

    name: str
    meaning: str
    pen: Pen
    text: str
    """The ink of the label."""
    fill: str = "paper"
    sign: str = "{}"
    """A template for the label."""
    font: Font = LABEL
    radius: float = 7
    struck: bool = False
    """Whether the label is struck out. No room is made for such a link."""


def _tinted(name: str, meaning: str, pen: Pen, sign: str = "{}") -> Style:
    """A style whose label is in the line's ink, on a tint of that ink."""
    return Style(name, meaning, pen, pen.ink, f"{pen.ink}_tint", sign)


PLAIN = Style("annotated", "A link, from its source to its target", Pen("link", 1.2), "link")
COPIED = Style(
    "from a CDU", "Copied from a relation on a CDU", Pen("cdu", 1.2), "cdu", "cdu_tint", radius=1.5
)
UNCONFIRMED = _tinted(
    "unconfirmed",
    "Accepted from the model and not yet confirmed",
    Pen("model", 1.3, (2, 2)),
    "{} ?",
)
RIGHT = Style("right", "Predicted, and in the annotation", Pen("faint", 1.1), "quiet", font=TINY)
SPURIOUS = _tinted("spurious", "Predicted, but not in the annotation", Pen("spurious", 1.8), "+ {}")
MISSED = _tinted(
    "missed", "In the annotation, but not predicted", Pen("missed", 1.5, (5, 3)), "− {}"
)
MISLABELLED = _tinted(
    "wrong label",
    "The right link with the wrong label: the annotated one as the predicted one",
    Pen("mislabelled", 1.7, (1.7, 1.7)),
)
DROPPED = Style(
    "just dropped",
    "Predicted until the last change of settings",
    Pen("quiet", 1, (1, 3)),
    "quiet",
    font=TINY,
    struck=True,
)
FORBIDDEN = Style(
    "forbidden",
    "Forbidden: the decoder may not make this link",
    Pen("link", 1, (7, 2, 1, 2)),
    "link",
    "band",
    "× {}",
    radius=1.5,
)
AGREES = RIGHT._replace(name="agrees", meaning="All the annotators have this link")
DIFFERS = _tinted(
    "differs from another annotator",
    "Not all the annotators have this link",
    Pen("mislabelled", 1.8),
    "≠ {}",
)
GROUP = _tinted("CDU", "A complex discourse unit", Pen("cdu", 1.1))
VERDICT_STYLES = {
    "right": RIGHT,
    "spurious": SPURIOUS,
    "missed": MISSED,
    "mislabelled": MISLABELLED,
}
