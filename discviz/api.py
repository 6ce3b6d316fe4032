"""The library for scripts and notebooks. Its names are reached as `discviz.NAME`."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_args

from discviz import decoding, pipeline
from discviz.analysis.evaluation import evaluate
from discviz.base.errors import DiscvizError
from discviz.decoding import presets
from discviz.decoding.result import Result
from discviz.decoding.settings import Settings, Value
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue, Link, Pin
from discviz.discourse.labels import Inventory, inventory_for
from discviz.discourse.scores import ScoreTable
from discviz.layout.picture import Options, View
from discviz.project import storage
from discviz.project.storage import save
from discviz.structure import distribution as distributions
from discviz.structure.distribution import DependencyGraph, Distribution

__all__ = ["DiscvizError", "Pin", "evaluate", "save"]


def load(path: Path | str, *, layer: str | None = None, skip_bad: bool = False) -> Corpus:
    """Read a file, a folder, a zip or a project. Whatever is left out gives a warning."""
    corpus = storage.load(path, layer=layer)
    if not skip_bad:
        storage.require_whole(corpus, Path(path), "To go on without it: skip_bad=True.")
    for problem in corpus.problems:
        warnings.warn(str(problem), stacklevel=2)
    return corpus


def distribute(
    dialogue: Dialogue, distribution: Distribution = "head", *, inventory: Inventory | None = None
) -> DependencyGraph:
    """The annotation as links between EDU positions, each mapped to where it came from."""
    _check(distribution, Distribution)
    return distributions.distribute(dialogue, distribution, inventory or _inventory(dialogue))


def score(
    dialogue: Dialogue, distribution: Distribution = "head", *, model: str | Path = "default"
) -> ScoreTable:
    """The scores that came with the dialogue, or else the model's."""
    _check(distribution, Distribution)
    return pipeline.Parser(_inventory(dialogue), str(model)).scores(dialogue, distribution)


def decode(
    dialogue: Dialogue,
    scores: ScoreTable | None = None,
    *,
    distribution: Distribution = "head",
    preset: str = "best",
    pins: Sequence[Pin] = (),
    inventory: Inventory | None = None,
    **settings: Value,
) -> Result:
    """One dialogue's best graph. Keywords such as `decoder="mst"` or `max_out=3` are settings."""
    if stray := [end for p in pins for end in (p.source, p.target) if end not in dialogue.position]:
        raise DiscvizError(f"{dialogue.id}: a pin names {stray[0]!r}, which is no EDU's id")
    scores = scores or score(dialogue, distribution)
    chosen = _settings(preset, distribution, settings)
    inventory = inventory or inventory_for(scores.labels)
    return decoding.decode(dialogue, scores, chosen, inventory, pins=pins)


def parse(
    corpus: Corpus,
    *,
    distribution: Distribution = "head",
    preset: str = "best",
    model: str | Path = "default",
    cdus: bool = False,
    **settings: Value,
) -> Corpus:
    """The corpus with predictions in place of its annotation, ready to evaluate or save."""
    parser = pipeline.Parser(corpus.inventory, str(model))
    chosen = _settings(preset, distribution, settings)
    results = pipeline.Study(corpus, parser).results(distribution, chosen)
    return parser.predictions(corpus, results, distribution, chosen, cdus=cdus)


@dataclass(frozen=True)
class Figure:
    """An SVG picture, which Jupyter shows."""

    svg: str = field(repr=False)

    def _repr_svg_(self) -> str:
        return self.svg


def draw(
    dialogue: Dialogue,
    result: Result | None = None,
    *,
    distribution: Distribution = "head",
    view: View = "transcript",
    overlay: bool = False,
    inventory: Inventory | None = None,
) -> Figure:
    """The gold SDRS, its dependency graph and, given a result, the prediction against it."""
    from discviz.layout.figures import svg

    _check(distribution, Distribution)
    _check(view, View)
    if result and any(max(link.source, link.target) >= len(dialogue.edus) for link in result.links):
        raise DiscvizError(f"{dialogue.id}: the result is that of a longer dialogue")
    picture = pipeline.picture(dialogue, inventory or _inventory(dialogue), distribution, result)
    return Figure(svg(picture, Options(view, overlay)))


Dialogue.drawer = lambda dialogue: draw(dialogue).svg


def to_networkx(dialogue: Dialogue, links: Iterable[Link]) -> Any:
    """A `MultiDiGraph` over EDU positions, whose edge keys are labels."""
    import networkx

    graph = networkx.MultiDiGraph(id=dialogue.id)
    for position, edu in enumerate(dialogue.edus):
        graph.add_node(position, id=edu.id, speaker=edu.speaker, text=edu.text)
    graph.add_edges_from(
        (source, target, label, {"label": label}) for source, target, label in links
    )
    return graph


def _inventory(dialogue: Dialogue) -> Inventory:
    return inventory_for(relation.label for relation in dialogue.relations)


def _check(value: str, choices: Any) -> None:
    if value not in get_args(choices):
        raise DiscvizError(f"{value!r} is not one of {', '.join(get_args(choices))}")


def _settings(preset: str, distribution: Distribution, changes: dict[str, Value]) -> Settings:
    _check(distribution, Distribution)
    # As text, so that "off" and NumPy's numbers mean what they do under --set.
    texts = [f"{name}={value}" for name, value in changes.items()]
    decoder = str(changes.get("decoder") or "") or None
    settings = presets.preset(preset, distribution, decoder).with_text(texts)
    if idle := settings.unread(texts):
        warnings.warn(idle, stacklevel=3)
    return settings
