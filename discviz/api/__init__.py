"""The library for scripts and notebooks. Its names are reached as `discviz.NAME`."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from discviz import decoding
from discviz.analysis.find_links import find_links
from discviz.analysis.lineup import Lineup
from discviz.api.arguments import check, inventory_of
from discviz.api.drawing import draw
from discviz.api.editing import edit
from discviz.api.evaluating import compare, errors, evaluate, slices
from discviz.api.inputs import DialogueLike, Gold, dialogue_of, gold_of, load, scorer_of, system_of
from discviz.api.results import Parse, Records, as_kind
from discviz.api.teams import agree, hand_out, merge, progress
from discviz.base.errors import DiscvizError
from discviz.decoding.result import Result
from discviz.decoding.settings import Value
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue, Link, Pin
from discviz.discourse.labels import Inventory, inventory_for
from discviz.discourse.layers import Layer
from discviz.discourse.scores import ScoreTable
from discviz.formats import losses
from discviz.formats.glozz import save as glozz
from discviz.formats.values import LabelOrder
from discviz.project import any_format
from discviz.project.sources.updating import Update
from discviz.structure import distribution as distributions
from discviz.structure.distribution import DependencyGraph, Distribution
from discviz.structure.patterns import parse_pattern
from discviz.structure.units import Units
from discviz.systems import parsing
from discviz.systems.functions.calling import Scoring
from discviz.systems.functions.function import table_for
from discviz.systems.system import System
from discviz.team.updating import update_project

__all__ = [
    "DiscvizError",
    "Pin",
    "agree",
    "compare",
    "draw",
    "edit",
    "errors",
    "evaluate",
    "hand_out",
    "load",
    "merge",
    "progress",
    "slices",
]


def save(
    corpus: Corpus | list[Mapping[str, Any]],
    path: Path | str,
    format: str | None = None,
    *,
    distribution: Distribution = "head",
    layer: str = "discviz",
    replace: bool = False,
) -> None:
    """Write the corpus, by default in the format that the name ends in, or else as flat JSON.

    Whatever that format cannot hold gives a warning.
    """
    # Dialogues without their corpus are refused: it knows which files must not be written over.
    if not (isinstance(corpus, list) and all(isinstance(entry, Mapping) for entry in corpus)):
        check(corpus=corpus)
    check({"format": format}, path=path, distribution=distribution, layer=layer)
    corpus = gold_of(corpus)
    kind = any_format.format_for(Path(path), format)
    for sentence in losses(corpus, kind, distribution, Path(path)):
        warnings.warn(sentence, stacklevel=2)
    any_format.save(corpus, path, format, distribution=distribution, layer=layer, replace=replace)


def add_layer(corpus: Corpus, name: str, *, replace: bool = False) -> None:
    """Write the corpus as a layer of the STAC corpus that it was read from, beside the others."""
    check(corpus=corpus, layer=name)
    for sentence in losses(corpus, "glozz", into=corpus.path):
        warnings.warn(sentence, stacklevel=2)
    glozz.add_layer(corpus, name, replace)


def update(project: Path | str, source: Path | str, *, add: bool = False) -> Update:
    """Take a new version of its corpus into a project, or with `add` further dialogues.

    The result has `carried`, `changed`, `added`, `removed` and `conflicts`.
    """
    for path in (project, source):
        check(path=path)
    outcome = update_project(Path(project), Path(source), add=add)
    for problem in outcome.problems:
        warnings.warn(problem, stacklevel=2)
    return outcome


def distribute(
    dialogue: DialogueLike,
    distribution: Distribution = "head",
    *,
    inventory: Inventory | None = None,
) -> DependencyGraph:
    """The annotation as links between EDU positions, each mapped to where it came from.

    An origin has `relations` (ids) and `from_cdu`.
    """
    check({"inventory": inventory}, distribution=distribution)
    dialogue = dialogue_of(dialogue)
    return distributions.distribute(dialogue, distribution, inventory or inventory_of(dialogue))


def score(
    dialogue: DialogueLike,
    distribution: Distribution = "head",
    *,
    model: str | Path | Scoring = "default",
) -> ScoreTable:
    """The scores that came with the dialogue, or else the model's. A function is always called.

    They have `matrix()`, `attachment(i, j)`, `ranked_parents(j)` and `ranked_labels(i, j)`.
    """
    check(distribution=distribution, model=model)
    dialogue = dialogue_of(dialogue)
    system = System.shipped().with_model(scorer_of(model))
    if dialogue.scores and not system.function:
        return dialogue.scores
    return system.fetched().scorer({}).table(dialogue, distribution)


def decode(
    dialogue: DialogueLike,
    scores: object = None,
    *,
    labels: LabelOrder = None,
    distribution: Distribution | None = None,
    preset: str = "best",
    pins: Sequence[Pin] = (),
    rules: Sequence[str] = (),
    inventory: Inventory | None = None,
    **settings: Value,
) -> Parse:
    """One dialogue's best graph. Keywords such as `decoder="mst"` or `max_out=3` are settings.

    `labels` names the last axis of an array of sources by targets by labels.

    The result has `links`, `status`, `objective`, `gap` and `message`.
    """
    check({"inventory": inventory, "labels": labels})
    dialogue = dialogue_of(dialogue)
    pins = _pins(dialogue, pins)
    system = system_of(preset, distribution, None if scores is None else "default", settings, rules)
    if scores is None:
        scores = score(dialogue, system.distribution, model=system.model)
    elif not isinstance(scores, ScoreTable):
        scores = table_for(dialogue, scores, inventory, labels)
    inventory = inventory or inventory_for(scores.labels)
    for rule in system.settings.rules:
        rule.pattern.check(inventory, scores.labels)
    result = decoding.predict(dialogue, scores, system.settings, inventory, pins=pins)
    record = {
        "distribution": system.distribution,
        "pins": len(set(pins)),
        "in_sample": system.was_tuned_on([dialogue]),
        "reads_acts": system.settings.reads_acts,
    }
    return as_kind(Parse, result, record=record)


def parse(
    corpus: Gold,
    *,
    distribution: Distribution | None = None,
    preset: str = "best",
    model: str | Path | Scoring | None = None,
    cdus: bool = False,
    pins: Mapping[str, Sequence[Pin]] | None = None,
    rules: Sequence[str] = (),
    **settings: Value,
) -> Corpus:
    """The corpus with predictions in place of its annotation, ready to evaluate or save.

    `pins` has a list of `Pin` for each dialogue's id.
    """
    check({"pins by id": pins})
    corpus = gold_of(corpus)
    if stray := [id_ for id_ in pins or {} if id_ not in corpus]:
        raise DiscvizError(f"pins are given for {stray[0]!r}, which is no dialogue's id")
    pins = {id_: _pins(corpus[id_], own) for id_, own in (pins or {}).items()}
    layer = Layer(corpus.name or "the corpus", corpus)
    system = Lineup.of(layer, system_of(preset, distribution, model, settings, rules)).system
    scorer = system.scorer({layer.name: layer})
    parsing.check_rules(system, scorer, corpus)
    parsed = parsing.parse(corpus, system, scorer, cdus, pins=pins)
    if parsed.note:
        warnings.warn(parsed.note, stacklevel=2)
    return parsed.corpus


def find(corpus: Gold, pattern: str, *, distribution: Distribution | None = None) -> Records:
    """A record for each relation or chain that matches or, given a distribution, for each link.

    Its keys are those of `discviz find --json`.
    """
    check({"distribution": distribution})
    corpus, asked = gold_of(corpus), parse_pattern(pattern)
    asked.check_on(corpus.inventory, corpus.dialogues)
    found = find_links(corpus.dialogues, asked, corpus.inventory, distribution)
    return Records(link.as_data() for link in found)


def to_networkx(
    dialogue: DialogueLike, links: Result | Iterable[Link] | None = None, *, cdus: bool = False
) -> Any:
    """A `MultiDiGraph` over EDU positions, whose edge keys are labels.

    Without `links` it has the dialogue's own, between heads. With `cdus`, each CDU is a node under
    its id, with its `members` and `head`, and relations keep their ends.
    """
    import networkx

    dialogue = dialogue_of(dialogue)
    if cdus and links is not None:
        raise DiscvizError("links join EDUs only; for CDUs, pass a dialogue that has them alone")
    graph = networkx.MultiDiGraph(id=dialogue.id)
    for position, edu in enumerate(dialogue.edus):
        graph.add_node(position, kind="edu", id=edu.id, speaker=edu.speaker, text=edu.text)
    edges: Any = links.links if isinstance(links, Result) else links
    if cdus:
        nodes = {id_: id_ for id_ in dialogue.cdu_by_id} | dialogue.position
        units = Units(dialogue)
        for cdu in dialogue.cdus:
            members = [nodes[member] for member in cdu.members if member in nodes]
            graph.add_node(cdu.id, kind="cdu", id=cdu.id, members=members, head=units.head(cdu.id))
        inside = (one for one in dialogue.relations if one.source in nodes and one.target in nodes)
        edges = [(nodes[one.source], nodes[one.target], one.label) for one in inside]
    elif links is None:
        edges = distribute(dialogue)
    check(links=edges)
    for edge in edges:
        check(link=edge if not isinstance(edge, Sequence) or len(edge) == 3 else None)
        graph.add_edge(*edge, label=edge[2])
    return graph


def _pins(dialogue: Dialogue, pins: Iterable[Pin]) -> list[Pin]:
    check(pins=pins)
    for pin in (pins := list(pins)):
        check(pin=pin)
        if stray := [end for end in pin[:2] if end not in dialogue.position]:
            raise DiscvizError(f"{dialogue.id}: a pin names {stray[0]!r}, which is no EDU's id")
    return pins
