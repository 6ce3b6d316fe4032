"""The library's figures."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, get_args

from discviz.api.arguments import check, inventory_of
from discviz.base.errors import DiscvizError
from discviz.base.files import write_text
from discviz.decoding.result import Result
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.labels import Inventory
from discviz.layout.figures import Figure, as_svg, figure
from discviz.layout.picture import (
    Kind,
    Options,
    Paper,
    PaperLabels,
    PaperNodes,
    Prediction,
    View,
    printed_width,
)
from discviz.layout.tikz import tikz
from discviz.structure.distribution import Distribution
from discviz.workbench import pictures


@dataclass(frozen=True)
class Drawing:
    """A picture, which Jupyter shows."""

    _page: Figure = field(repr=False)

    @property
    def svg(self) -> str:
        return as_svg(self._page)

    @property
    def tikz(self) -> str:
        return tikz(self._page)

    def save(self, path: Path | str) -> None:
        """Write it as .svg or .tex."""
        check(path=path)
        if (suffix := Path(path).suffix.lower()) not in (".svg", ".tex"):
            raise DiscvizError(f"{path}: give .svg or .tex; `discviz render` writes PDF and PNG")
        write_text(Path(path), self.svg if suffix == ".svg" else self.tikz)

    def _repr_svg_(self) -> str:
        return self.svg


def draw(
    dialogue: Dialogue,
    result: Result | None = None,
    *,
    distribution: Distribution = "head",
    view: View | None = None,
    overlay: bool = False,
    inventory: Inventory | None = None,
    lanes: Sequence[Kind] = get_args(Kind),
    label_names: PaperLabels | None = None,
    style: Literal["screen", "paper"] = "screen",
    width: str | None = None,
    nodes: PaperNodes | None = None,
    mono: bool = False,
    titles: bool = False,
    legend: bool = False,
) -> Drawing:
    """The gold SDRS, its dependency graph and, given a result, the prediction against it.

    The keywords are the options of `discviz render`. A figure that does not fit gives a warning.
    """
    optional = {"result": result, "inventory": inventory, "view": view}
    check(optional, dialogue=dialogue, distribution=distribution, style=style, lanes=lanes)
    check({"nodes": nodes, "label_names": label_names})
    for name in lanes:
        check(lane=name)
    if not result and set(lanes) == {"prediction"}:
        raise DiscvizError("there is no prediction to draw; pass the result of discviz.decode")
    paper = None
    if style == "paper" or width or nodes or mono or titles or legend:
        paper = Paper(
            printed_width(str(width or "7.7cm")), nodes, label_names, mono, titles, legend
        )
    options = Options(view or ("graph" if paper else "transcript"), overlay, tuple(lanes))
    if result and any(max(link.source, link.target) >= len(dialogue.edus) for link in result.links):
        raise DiscvizError(f"{dialogue.id}: the result is that of a longer dialogue")
    picture = pictures.annotated(dialogue, inventory or inventory_of(dialogue), distribution)
    if result:
        lane = Prediction(message=result.message)
        if result.status != "impossible":
            lane = pictures.marked(picture, lane.title, "", result.links)
        picture = replace(picture, predictions=(lane,))
    page = figure(picture, replace(options, full_labels=label_names == "full", paper=paper))
    for note in page.notes:
        warnings.warn(note, stacklevel=2)
    return Drawing(page)


Dialogue.drawer = lambda dialogue: draw(dialogue).svg
