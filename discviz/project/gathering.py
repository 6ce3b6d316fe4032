"""Bringing several people's files together: one layer a person, with their latest work.

Copies are merged dialogue by dialogue, so their order does not matter.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from discviz.base.errors import DiscvizError
from discviz.base.words import counted, some
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.layers import Layer
from discviz.formats.foreign_labels import with_labels_of
from discviz.formats.names import Namer
from discviz.project.codec import dialogue_data, dumps
from discviz.project.copies import (
    Copy,
    Origin,
    Trace,
)
from discviz.project.incoming import Incoming, Reading, free_name, prepared
from discviz.project.project import Project
from discviz.structure.pairing import tied


class Gathered(NamedTuple):
    """What `gather` gives."""

    layers: list[Layer]
    """All of them, those that the project had first."""
    changed: list[Incoming]
    """Those that are new or different. They include the project's edits."""
    notes: list[str]

    def store(self, project: Project) -> None:
        with project.batch():
            for each in self.changed:
                project.put(each, over_edits=True)


def gather(held: Sequence[Copy], files: Sequence[Sequence[Copy]]) -> Gathered:
    """`held` is what the project has, if there is one."""
    known, notes = list(held), list[str]()
    for copies in files:
        earlier = list(known)
        for copy in copies:
            if not any(_repeats(copy, other) for other in known):
                known.append(_fitted(copy, earlier, known))
                notes += map(str, copy.layer.opened.problems if copy.origin == Origin.FILE else ())
    if not known:
        raise DiscvizError("there is nothing to gather; name some files")
    people = defaultdict(list)
    for copy in known:
        people[copy.identity, copy.follows and copy.layer.name].append(copy)
    layers: list[Layer] = []
    changed = []
    for copies in people.values():
        first = copies[0]
        if first.origin == Origin.HERE and not copies[1:]:
            layers.append(first.layer)
            continue
        layer, traces, contested = _merged(copies)
        if contested:
            notes.append(
                f"{layer.name}: {counted(len(contested), 'dialogue')} changed both here and in a "
                f"file ({some(contested)}); "
                f"{'what was settled here' if layer.curated else 'the later edit'} was kept."
            )
        if first.origin != Origin.HERE:
            layer = replace(layer, name=_name_for(first, layers))
            if layer.name != first.layer.name:
                notes.append(f"{first.path} has another {first.layer.name}, now {layer.name}.")
        layers.append(layer)
        same = (layer.dialogues, traces) == (first.layer.dialogues, first.traces)
        if first.origin != Origin.HERE or not same:
            changed.append(prepared(layer, (), Reading(identity=first.identity, traces=traces)))
    return Gathered(layers, changed, list(dict.fromkeys(notes)))


def _repeats(copy: Copy, other: Copy) -> bool:
    """Whether it is a layer of the project's own corpus, or the same layer by another path."""
    if copy.identity == other.identity:
        return other.follows
    if copy.campaign or copy.layer.name != other.layer.name:
        return False
    ours, theirs = ([d.over([d.id]) for d in each.layer.dialogues] for each in (copy, other))
    return ours == theirs


def _name_for(copy: Copy, taken: Sequence[Layer]) -> str:
    name, path = copy.layer.name, copy.path
    where = path.parent.name if path.stem == name else path.stem
    return free_name(taken, name, *([f"{name} ({where})"] if where else []))


def _fitted(copy: Copy, earlier: Sequence[Copy], known: Sequence[Copy]) -> Copy:
    """With the transcripts and the labels of what is known. `earlier` came from other files."""
    if not earlier and copy.origin != Origin.HANDOUT:
        return copy
    fellows = [each for each in earlier if copy.campaign and each.campaign == copy.campaign]
    alone = all(each.campaign == copy.campaign or each.layer.curated for each in earlier)
    covers: dict[str, tuple[str, ...]] = {}
    for fellow in reversed(fellows):
        dialogues = fellow.layer.dialogues
        covers |= {key: each.covers for each in dialogues for key in fellow.traces[each.id].keys}
    # Ids are surer than text, which a corpus may repeat and an annotator may have mended.
    placed = {}
    for dialogue in copy.layer.dialogues:
        keys = copy.traces[dialogue.id].keys
        found = [id_ for key in keys for id_ in covers.get(key, ())]
        if keys and covers.keys() >= set(keys):
            # A fellow who has joined dialogues gives more transcripts than this one has.
            fitting = (each for each in (keys, dialogue.covers) if set(each) <= set(found))
            placed[dialogue.id] = dialogue.over(next(fitting, found))
        elif keys and alone:
            # The parts of a chat that the lead had split become transcripts of their own.
            placed[dialogue.id] = dialogue.over(keys)
    corpus = copy.layer.opened
    if others := tuple(each for each in corpus.dialogues if each.id not in placed):
        nearest = sorted(known, key=lambda each: each.identity != copy.identity)
        by_text = tied(replace(corpus, dialogues=others), *(it.layer.dialogues for it in nearest))
        placed |= {each.id: each for each in by_text.dialogues}
    corpus = replace(corpus, dialogues=tuple(placed[each.id] for each in corpus.dialogues))
    if earlier:
        corpus = with_labels_of(earlier[0].layer.opened, corpus, {})
    return replace(copy, layer=replace(copy.layer, opened=corpus))


def _merged(copies: Sequence[Copy]) -> tuple[Layer, dict[str, Trace], list[str]]:
    """One person's layer, its traces, and the dialogues that changed both here and elsewhere."""
    rivals: defaultdict[str, dict[int, list[Dialogue]]] = defaultdict(dict)
    for number, copy in enumerate(copies):
        for dialogue in copy.layer.dialogues:
            for key in copy.keys(dialogue):
                rivals[key].setdefault(number, []).append(dialogue)
    kept: dict[tuple[int, str], Dialogue] = {}
    contested: list[str] = []
    for versions in rivals.values():
        winner = _latest(copies, versions)
        kept |= {(winner, each.id): each for each in versions[winner]}
        contested += _contested(copies, versions)

    def order(entry: tuple[tuple[int, str], Dialogue]) -> tuple[object, ...]:
        (number, id_), dialogue = entry
        return copies[number].traces[id_].place, copies[number].keys(dialogue)

    namer, dialogues, traces = Namer(), [], {}
    for (number, id_), dialogue in sorted(kept.items(), key=order):
        name = namer(id_)
        dialogues.append(
            dialogue if name == id_ else replace(dialogue, id=name).over(dialogue.covers)
        )
        traces[name] = copies[number].traces[id_]
    layer = copies[0].layer
    ranked = sorted(copies, key=lambda copy: copy.origin)
    sources = dict(chain.from_iterable(copy.layer.opened.sources.items() for copy in ranked))
    corpus = replace(layer.opened, dialogues=tuple(dialogues), sources=sources)
    return replace(layer, opened=corpus), traces, list(dict.fromkeys(contested))


def _latest(copies: Sequence[Copy], versions: Mapping[int, Sequence[Dialogue]]) -> int:
    """Which copy has the version to keep."""

    def rank(number: int) -> tuple[object, ...]:
        copy, dialogues = copies[number], versions[number]
        curated_here = copy.origin == Origin.HERE and copy.layer.curated
        settled = curated_here and any(each.id in copy.edited for each in dialogues)
        time = max(copy.traces[each.id].time for each in dialogues)
        return settled, time, any(each.relations for each in dialogues), copy.origin

    ranks = {number: rank(number) for number in versions}
    best = [number for number in ranks if ranks[number] == max(ranks.values())]
    if not best[1:]:
        return best[0]
    return max(best, key=lambda number: dumps(list(map(dialogue_data, versions[number]))))


def _contested(copies: Sequence[Copy], versions: Mapping[int, Sequence[Dialogue]]) -> Iterator[str]:
    here = copies[0]
    for own in versions.get(0, ()):
        if here.origin == Origin.HERE and own.id in here.edited:
            others = ((copies[n], each) for n in versions if n for each in versions[n])
            if any(d != own and it.traces[d.id].time > here.edited[own.id] for it, d in others):
                yield own.id
