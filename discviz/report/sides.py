"""Comparing any two annotations or systems over the corpus in hand."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from discviz.analysis.agreement import agreement, named_links
from discviz.analysis.case import Case
from discviz.analysis.comparison import compare
from discviz.analysis.evaluation import IN_SAMPLE, caption, caveats, links_of
from discviz.analysis.run import Run
from discviz.analysis.tables import SCORE_COLUMNS, Table, hits_of, score_row
from discviz.base.errors import DiscvizError
from discviz.base.files import naming
from discviz.base.progress import Progress
from discviz.base.words import counted
from discviz.decoding.settings import Settings
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue, Link
from discviz.pipeline import Study
from discviz.project import storage
from discviz.report.scope import Scope
from discviz.structure.distribution import gold_graph
from discviz.structure.pairing import pair


@dataclass(frozen=True)
class Side:
    """A decoder setting, a file or layer, or else the corpus in hand with any corrections."""

    title: str
    annotation: bool = False
    """It is a person's work, not a system's."""
    settings: Settings | None = None
    hand_tuned: bool = False
    path: Path | None = None
    layer: str | None = None
    corrections: tuple[Dialogue, ...] = ()
    replaced: frozenset[str] = frozenset()
    """The opened dialogues whose place the corrections took."""


class Graphs(NamedTuple):
    """What one side says of each dialogue that it has, by the id of the opened one."""

    links: dict[str, tuple[Link, ...]]
    annotations: dict[str, Dialogue]
    notes: list[str]


class Comparison(NamedTuple):
    table: Table
    basis: list[str]
    sides: tuple[Side, Side]
    graphs: tuple[Graphs, Graphs]


@lru_cache(maxsize=2)
def _read(path: Path, layer: str | None, modified: int) -> Corpus:
    return storage.load(path, layer=layer)


def _decoded(
    study: Study, scope: Scope, side: Side, settings: Settings, progress: Progress
) -> Graphs:
    cases = study.cases(scope.distribution, settings, progress)
    cases = [case for case in cases if scope.covers(case.dialogue.id)]
    links = {case.dialogue.id: case.predicted for case in cases if case.predicted is not None}
    dialogues = [case.dialogue for case in cases]
    tuned = side.hand_tuned or study.parser.in_sample(dialogues, scope.distribution, settings)
    notes = [IN_SAMPLE] if tuned else []
    if impossible := len(cases) - len(links):
        notes.append(f"{counted(impossible, 'dialogue')} with no valid graph, counted as missed.")
    return Graphs(links, {}, notes)


def _graphs(study: Study, scope: Scope, side: Side, progress: Progress) -> Graphs:
    if side.settings:
        return _decoded(study, scope, side, side.settings, progress)
    opened, distribution, inventory = (
        study.corpus.dialogues,
        scope.distribution,
        study.corpus.inventory,
    )
    notes = []
    if side.path:
        with naming(side.path):
            corpus = _read(side.path, side.layer, side.path.stat().st_mtime_ns)
        pairing, partners = pair(opened, corpus.dialogues), {}
        if not pairing.partners:
            raise DiscvizError(f"{side.title} has no dialogue with the same EDUs as one here.")
        notes = caveats(corpus, 0, bool(corpus.record.get("in_sample")))
        made_for = corpus.record.get("distribution", distribution)
        if made_for != distribution:
            notes.append(f"It was made for the {made_for} distribution.")
    else:
        pairing = pair([d for d in opened if d.id in side.replaced], side.corrections)
        partners = {d.id: d for d in opened if d.id not in side.replaced}
    notes += pairing.notes("it", "left out" if side.annotation else "counted as missed")
    partners = {id_: d for id_, d in (partners | pairing.partners).items() if scope.covers(id_)}
    if not side.annotation:
        links = {id_: links_of(d, distribution, inventory) for id_, d in partners.items()}
        return Graphs(links, {}, notes)
    links = {
        id_: named_links(gold_graph(d, distribution, inventory), inventory)
        for id_, d in partners.items()
    }
    return Graphs(
        links, {id_: replace(d, id=id_, scores=None) for id_, d in partners.items()}, notes
    )


def compare_sides(
    study: Study,
    progress: Progress,
    scope: Scope,
    first: Side,
    second: Side,
    breakdown: Callable[[Run], Table] | None = None,
) -> Comparison:
    """Agreement for two annotations, a score for one of each, a test for two systems.

    A `breakdown` is of the last system, or of the second annotation against the first.
    """
    sides, inventory = (first, second), study.corpus.inventory
    graphs = _graphs(study, scope, first, progress), _graphs(study, scope, second, progress)
    judged = dict(zip("AB", graphs, strict=True))
    both = first.annotation and second.annotation
    if first.annotation or second.annotation:
        reference = first.title if first.annotation else second.title
        gold = list(judged.pop("A" if first.annotation else "B").annotations.values())
    else:
        reference = f"{study.corpus.name} as opened"
        gold = [dialogue for dialogue in study.corpus.dialogues if scope.covers(dialogue.id)]
    theirs = graphs[1].annotations
    if both:
        gold = [dialogue for dialogue in gold if dialogue.id in theirs]
        if not gold:
            raise DiscvizError(f"{first.title} and {second.title} have no dialogue in common.")
    usable = [d for d in gold if d.annotated and (not both or theirs[d.id].annotated)]
    wanted = [(d, gold_graph(d, scope.distribution, inventory)) for d in usable]
    if not any(graph for _, graph in wanted):
        raise DiscvizError(f"{reference} has no annotated dialogue to compare with.")
    cases = [
        [Case(dialogue, graph, each.links.get(dialogue.id)) for dialogue, graph in wanted]
        for each in judged.values()
    ]

    counting = "links" if both else scope.counting
    basis = caption(len(wanted), reference, scope.distribution, counting)
    name = list(judged)[-1]
    if breakdown:
        table = breakdown(Run(cases[-1], scope.settings, inventory, counting))
        basis = f"{name} alone: {basis}"
    elif both:
        pairs = [(dialogue, theirs[dialogue.id]) for dialogue in usable]
        table = agreement(pairs, scope.distribution, inventory).table()
    elif len(cases) == 2:
        table = compare(cases[0], cases[1], counting, [IN_SAMPLE in each.notes for each in graphs])
    else:
        row = score_row(name, hits_of(cases[0], counting))
        table = Table("A system against an annotation", ("", *SCORE_COLUMNS), [row])
    notes = [basis, *caveats(study.corpus, len(gold) - len(usable), False)]
    by_side = [(side, n) for side, each in zip("AB", graphs, strict=True) for n in each.notes]
    notes += (f"{side}: {n}" for side, n in sorted(by_side, key=lambda it: it[1] != IN_SAMPLE))
    return Comparison(table, notes, sides, graphs)
