"""The library's figures."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, get_args

from discviz.analysis.evaluation import Evaluation, trial
from discviz.api.arguments import PATH, check, inventory_of
from discviz.api.inputs import DialogueLike, dialogue_of, predictions_of
from discviz.base.errors import DiscvizError
from discviz.base.files import write_text
from discviz.decoding import predict
from discviz.decoding.presets import preset
from discviz.decoding.result import Result
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.labels import Inventory
from discviz.formats.values import LabelOrder
from discviz.layout.figures import Figure, as_svg, figure
from discviz.layout.picture import (
    LaneKind,
    PaperLabels,
    PaperNodes,
    Picture,
    Prediction,
    View,
    figure_options,
)
from discviz.layout.tikz import tikz
from discviz.structure.distribution import Distribution
from discviz.systems.functions.function import table_for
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
    dialogue: DialogueLike,
    result: object = None,
    *,
    labels: LabelOrder = None,
    distribution: Distribution = "head",
    view: View | None = None,
    overlay: bool = False,
    inventory: Inventory | None = None,
    lanes: Sequence[LaneKind] = get_args(LaneKind),
    label_names: PaperLabels | None = None,
    style: Literal["screen", "paper"] = "screen",
    width: str | None = None,
    nodes: PaperNodes | None = None,
    mono: bool = False,
    titles: bool = False,
    legend: bool = False,
) -> Drawing:
    """The gold SDRS, its dependency graph and any prediction against it.

    `result` is an answer for this dialogue, or an evaluation, a corpus or a file that has one.
    `labels` names the last axis of an array of scores.
    The keywords are the options of `discviz render`. A figure that does not fit gives a warning.
    """
    optional = {"inventory": inventory, "view": view, "labels": labels}
    dialogue = dialogue_of(dialogue)
    check(optional, distribution=distribution, style=style, lanes=lanes)
    check({"nodes": nodes, "label_names": label_names})
    for name in lanes:
        check(lane=name)
    if result is None and set(lanes) == {"prediction"}:
        raise DiscvizError("there is no prediction to draw; pass the result of discviz.decode")
    options = figure_options(
        style=style,
        view=view,
        width=str(width or ""),
        nodes=nodes,
        label_names=label_names,
        mono=mono,
        titles=titles,
        legend=legend,
    )
    picture = pictures.annotated(dialogue, inventory or inventory_of(dialogue), distribution)
    if result is not None:
        picture = replace(picture, predictions=(_lane(picture, result, labels),))
    page = figure(picture, replace(options, overlay=overlay, lanes=tuple(lanes)))
    for note in page.notes:
        warnings.warn(note, stacklevel=2)
    return Drawing(page)


def _lane(picture: Picture, given: object, labels: LabelOrder) -> Prediction:
    """The lane of what `draw` got as its result. Scores are decoded under the preset `best`."""
    dialogue, inventory, distribution = picture.dialogue, picture.inventory, picture.distribution
    title = Prediction.title
    if isinstance(given, (Corpus, Dialogue, *PATH)):
        gold = Corpus((dialogue,), inventory, dialogue.id)
        source: Any = [given] if isinstance(given, Dialogue) else given
        study, lineup, *_ = trial(gold, predictions_of(source, gold), distribution)
        (lane,) = pictures.decoded_picture(dialogue, lineup, study.layers).predictions
        return replace(lane, title=title, caption="")
    if isinstance(given, Evaluation):
        # A dialogue that came as a dict may have got another id than it has in its list.
        same = [it for it in given.run.cases if _words(it.dialogue) == _words(dialogue)]
        case = min(same, key=lambda it: it.dialogue.id != dialogue.id, default=None)
        if not case or case.predicted is None:
            raise DiscvizError(f"{dialogue.id}: the evaluation has no prediction for it")
        return pictures.marked(picture, title, "", case.predicted)
    if not isinstance(given, Result):
        scores = table_for(dialogue, given, inventory, labels)
        given = predict(dialogue, scores, preset("best", distribution), inventory)
    if any(max(link.source, link.target) >= len(dialogue.edus) for link in given.links):
        raise DiscvizError(f"{dialogue.id}: the result is that of a longer dialogue")
    if given.status == "impossible":
        return Prediction(message=given.message)
    return pictures.marked(picture, title, "", given.links)


def _words(dialogue: Dialogue) -> list[tuple[str, str]]:
    return [(edu.speaker, edu.text) for edu in dialogue.edus]


Dialogue.drawer = lambda dialogue: draw(dialogue).svg
