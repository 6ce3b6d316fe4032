"""What is to be drawn, and how the things in it are named."""

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from discviz.analysis.matching import Mark
from discviz.base.errors import DiscvizError
from discviz.discourse.dialogue import Dialogue, Link, Pin
from discviz.discourse.labels import Inventory
from discviz.layout import style as styles
from discviz.layout.style import Style
from discviz.structure.distribution import DependencyGraph, Distribution

View = Literal["transcript", "graph"]
LaneKind = Literal["gold", "distributed", "prediction"]
"""What a lane shows: the edited SDRS, its dependency graph, or any other layer or system."""
AWAITED = "…"
"""The message of a lane whose answer is expected in a moment."""


class Ref(NamedTuple):
    """A thing in the picture that can be pointed at or selected."""

    kind: Literal["edu", "cdu", "relation", "edge", "predicted", "predicted_cdu"]
    """An `edge` is in the distributed lane; a `predicted` is any mark, a missed link included."""
    id: str = ""
    """Set for EDUs, CDUs, relations and predicted CDUs."""
    link: Link | None = None
    """Set for edges, and for marks (`Mark.link`)."""
    prediction: int = 0
    """Which of the picture's predictions it belongs to."""


@dataclass(frozen=True)
class Prediction:
    """A lane other than the edited layer's, marked against the reference."""

    title: str = "Prediction"
    caption: str = ""
    marks: tuple[Mark, ...] = ()
    judged: bool = True
    """False where there is no annotation to compare with: links are then drawn plainly."""
    message: str = ""
    """Shown in place of a graph, while there is none or none is possible."""
    added: frozenset[Link] = frozenset()
    removed: frozenset[Link] = frozenset()
    """The links that the last change of settings added, and those that it removed."""
    novelty: str = "Added by the last change of settings"
    """What the tooltip says of a link in `added`."""
    sdrs: Dialogue | None = None
    """The prediction with CDUs, drawn instead of the marks and compared with the gold SDRS."""
    pins: tuple[Pin, ...] = ()
    shared_cdus: frozenset[tuple[int, ...]] | None = None
    """Set for an annotator among others, whose links and CDUs agree or differ but are not wrong.

    It holds the EDUs of each CDU that all the annotators have. In such a lane, a mark has a gold
    label if all the annotators have its link.
    """

    def style(self, mark: Mark) -> Style:
        if self.shared_cdus is not None:
            return styles.AGREES if mark.gold else styles.DIFFERS
        return styles.VERDICT_STYLES[mark.verdict] if self.judged else styles.PLAIN


@dataclass(frozen=True)
class Picture:
    """A dialogue of the edited layer, and the other lanes beside it."""

    dialogue: Dialogue
    inventory: Inventory
    distribution: Distribution
    graph: DependencyGraph
    """The dialogue's annotation, distributed."""
    predictions: tuple[Prediction, ...] = ()
    """Empty in blind mode."""
    corrected: frozenset[str] = frozenset()
    """Ids of the units and relations that differ from the annotation as it was opened."""
    gold: DependencyGraph = field(default_factory=dict)
    """The reference's graph over the same EDUs."""
    is_reference: bool = True
    """Whether the edited layer is itself the reference."""
    title: str = "Gold SDRS"
    caption: str = "the annotation"
    message: str = ""
    """Shown in place of a dependency graph that is too large."""
    place: int | None = 0
    """How many of the predictions stand before the dialogue's own lanes; None hides its own."""
    speakers: tuple[str, ...] = ()
    """The speakers of the dialogue's whole game, so that each keeps one colour throughout."""


CM = 96 / 2.54
"""A centimetre in pixels."""
_UNITS = {"cm": CM, "mm": CM / 10, "in": 96, "pt": 96 / 72.27, "bp": 96 / 72}
PaperNodes = Literal["text", "numbers"]
PaperLabels = Literal["full", "short"]


def printed_width(text: str) -> float:
    """A length as TeX writes it, in pixels. A bare number counts centimetres."""
    found = re.fullmatch(r"(\d*[.,]?\d+)\s*(cm|mm|in|pt|bp)?", text.strip().lower())
    width = float(found[1].replace(",", ".")) * _UNITS[found[2] or "cm"] if found else 0
    if not 3 * CM <= width <= 60 * CM:
        raise DiscvizError(f"width {text}: give 3 to 60 cm, as in 7.7cm, 77mm, 3in or 219pt")
    return width


@dataclass(frozen=True)
class Paper:
    """How a figure for print is set. Nodes and labels that are None are chosen to fit."""

    width: float = 7.7 * CM
    nodes: PaperNodes | None = None
    labels: PaperLabels | None = None
    mono: bool = False
    titles: bool = False
    legend: bool = False


@dataclass(frozen=True)
class Options:
    """How a picture is drawn."""

    view: View = "transcript"
    overlay: bool = False
    lanes: tuple[LaneKind, ...] = ("gold", "distributed", "prediction")
    edus: range | None = None
    """Draw only these EDU positions."""
    focus: str | None = None
    """Draw only the links of the unit with this id."""
    dark: bool = False
    own_layouts: bool = False
    """In the graph view, place each lane's nodes by its own links, and not alike in all lanes."""
    full_labels: bool = False
    """Write the labels' names in place of their abbreviations."""
    paper: Paper | None = None
    """Lay a figure out for print, rather than as the window does."""


def figure_options(
    *,
    style: Literal["screen", "paper"] | None,
    view: View | None,
    width: str | None,
    nodes: PaperNodes | None,
    label_names: PaperLabels | None,
    mono: bool,
    titles: bool,
    legend: bool,
) -> Options:
    """The options that `render` and `draw` share. Any option for print implies the paper style."""

    paper = None
    if style == "paper" or width or nodes or mono or titles or legend:
        paper = Paper(printed_width(width or "7.7cm"), nodes, label_names, mono, titles, legend)
    view = view or ("graph" if paper else "transcript")
    return Options(view, full_labels=label_names == "full", paper=paper)
