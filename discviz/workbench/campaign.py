"""Handing out and merging as whole steps from file to file, for commands and scripts."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from math import inf
from pathlib import Path
from typing import NamedTuple

from discviz.analysis.consensus import consensus
from discviz.analysis.curation.plan import Plan
from discviz.analysis.find import Query
from discviz.analysis.workload import not_handed_out
from discviz.base.errors import DiscvizError
from discviz.base.progress import Progress, silent
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.layers import Layer
from discviz.project import SUFFIX, Project, handouts, open_project
from discviz.project.claiming import claim
from discviz.project.copies import HANDOUT, Trace, annotators, campaign_of, copies_of, read_copies
from discviz.project.gathering import Gathered, gather
from discviz.project.incoming import Reading, prepared
from discviz.project.revision import layer_called
from discviz.project.sqlite import gone


class Merged(NamedTuple):
    """What `merge` gives, under the keys of `discviz merge --json`."""

    agreed: int
    """The relations that gold holds."""
    open: int
    """The questions that are left to the curator."""
    alone: int
    """The dialogues that only one person has done."""
    people: list[str]
    gold: str
    """The name of that layer."""
    notes: list[str]


def merge(
    paths: Sequence[Path],
    output: Path,
    majority: bool = False,
    progress: Progress = silent,
    fields: Mapping[str, str] | None = None,
) -> Merged:
    """Gather into `output`, which may exist, and bring its gold up to date, in one write."""
    if output.suffix.lower() != SUFFIX:
        raise DiscvizError(f"{output}: the name of a project must end in {SUFFIX}")
    with ExitStack() as stack:
        project = None if gone(output) else stack.enter_context(closing(claim(output)))
        if project and project.recall(HANDOUT):
            raise DiscvizError(f"{output}: is an annotator's project; choose another name")
        files = read_copies(paths, progress, but=project.path if project else None, fields=fields)
        layers, changed, notes = gather(copies_of(project) if project else (), files)
        named = {layer.name: layer for layer in layers}
        plan = ((project and Plan.of(project)) or Plan.new(layers))._replace(majority=majority)
        voices, earlier = plan.people(named), named.get(plan.gold)
        if not (voices or earlier):
            raise DiscvizError(f"{paths[0]}: holds only a parser's work; name people's files too")
        found = consensus(voices, majority, earlier, progress)
        readings = dict(project.stamps.readings) if project else {}
        readings |= {each.layer.name: each.reading for each in changed}
        dialogues = _in_order(found.corpus.dialogues, voices, readings)
        gold = Layer(plan.gold, replace(found.corpus, dialogues=dialogues, layer=plan.gold))
        if not (earlier and earlier.dialogues == dialogues):
            changed = [each for each in changed if each.layer.name != gold.name]
            changed.append(prepared(gold, (), readings.get(gold.name, Reading())))
        if not project:
            project, changed = Project.new(output, changed, {}), []
            stack.callback(project.store.close)
        with project.batch():
            Gathered(layers, changed, notes).store(project)
            plan.store(project)
            project.set_edited(gold.name)
        project.flush()
    people = [layer.name for layer in annotators(voices)]
    return Merged(found.agreed, found.open, found.alone, people, gold.name, notes)


def _in_order(
    gold: Sequence[Dialogue], layers: Sequence[Layer], readings: Mapping[str, Reading]
) -> tuple[Dialogue, ...]:
    """Where there are only handouts, no layer has the whole corpus's order, but their traces do."""
    places: dict[str, int] = {}
    for layer in layers:
        reading = readings[layer.name]
        if not campaign_of(reading.identity):
            return tuple(gold)
        traces = {id_: Trace(*trace) for id_, trace in (reading.traces or {}).items()}
        handed = (each for each in layer.dialogues if each.id in traces and traces[each.id].keys)
        places |= {each.covers[0]: traces[each.id].place for each in handed}
    return tuple(sorted(gold, key=lambda each: places.get(each.covers[0], inf)))


def hand_out(
    path: Path,
    assignment: handouts.Assignment,
    folder: Path,
    names: Collection[str] | None = None,
    new: bool = False,
    layer: str | None = None,
    progress: Progress = silent,
    fields: Mapping[str, str] | None = None,
) -> tuple[handouts.HandedOut, Path]:
    """From a project, or from the project of a corpus. Also gives where that project lies.

    `names` are of the games or dialogues to hand out, and `new` leaves out what anyone has got.
    """
    with closing(open_project(path, None, progress, fields)) as project:
        name = layer_called(layer or project.main, project.revisions, path)
        text = project.revisions[name].corrected()
        chosen = list(text.dialogues)
        if names is not None:
            chosen = list(filter(Query(names=frozenset(names)).lists, chosen)) if names else []
        if new:
            chosen = not_handed_out(chosen, handouts.handed_to(project))
        if not chosen:
            raise DiscvizError(f"{path}: none of its dialogues is left to hand out")
        done = handouts.hand_out(assignment, text, chosen, copies_of(project), folder, progress)
        done.gathered.store(project)
        project.flush()
        return done, project.path
