"""Bringing several people's files together: one layer a person, with their latest work.

A *copy* is one person's layer as one file has it. A *campaign* is all the handouts of one project,
which share its ids. Copies are merged dialogue by dialogue, so their order does not matter.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from discviz import formats
from discviz.base.errors import DiscvizError, logged
from discviz.base.progress import Progress, silent, tracked
from discviz.base.words import counted, some
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.layers import Layer
from discviz.formats.disk import is_paperwork, walk
from discviz.formats.foreign_labels import with_labels_of
from discviz.formats.names import Namer
from discviz.project.codec import dialogue_data, dumps
from discviz.project.database import Database
from discviz.project.incoming import BEST, Incoming, Reading, as_layer, free_name, prepared
from discviz.project.project import Project, edit_key
from discviz.project.revision import Revision
from discviz.project.sources import absolute
from discviz.project.sqlite import SUFFIX, is_project, real
from discviz.project.storage import require_whole
from discviz.structure.pairing import tied

HANDOUT = "handout"
"""In the memory of a project that was handed out: its `identity`, and whether it is `blind`."""
_CAMPAIGN = "campaign "
_GOLD = "gold"


class Trace(NamedTuple):
    """What tells that two copies hold the same dialogue, and which is the later."""

    time: float
    """Of the last edit; 0 if there was none, or if the file does not say."""
    place: int
    """In the corpus's order."""
    keys: Sequence[str]
    """The dialogues that were handed out and that it came from. Empty for any other dialogue."""


class _Origin(IntEnum):
    """Of two copies that were edited at the same time, the one with the higher value is taken."""

    HANDOUT = 0
    GATHERED = 1
    """By another project."""
    HERE = 2
    """The project that gathers. It may have mended the words since."""
    FILE = 3
    """Any other file. It may have changed without saying when."""


@dataclass(frozen=True)
class Copy:
    """The layer has its dialogues as they now are, with no corrections."""

    layer: Layer
    identity: str
    origin: _Origin
    path: Path
    traces: Mapping[str, Trace]
    edited: Mapping[str, float]
    """The dialogues that were edited in this file, with the time that each had before."""
    follows: bool = False
    """It was neither handed out nor gathered, and its project keeps it up to date by itself."""

    @property
    def campaign(self) -> str:
        return campaign_of(self.identity)

    def keys(self, dialogue: Dialogue) -> Sequence[str]:
        if not self.campaign:
            return dialogue.covers
        # What the annotator added can have the same id as another dialogue in another file.
        return self.traces[dialogue.id].keys or [dumps([dialogue.id, dialogue.edus[0].text])]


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


def identity_in(campaign: str, name: str) -> str:
    return f"{_CAMPAIGN}{campaign} {name.casefold()}"


def campaign_of(identity: str) -> str:
    """Empty for a layer that was not handed out."""
    return identity.split()[1] if identity.startswith(_CAMPAIGN) else ""


def independent(layers: Iterable[Layer]) -> list[Layer]:
    """Without those that are made from the others: gold, and the best of each document."""
    layers = list(layers)
    names = {layer.opened.layer for layer in layers}

    def is_mixture(layer: Layer) -> bool:
        unedited = layer.opened.layer == BEST and not layer.corrections
        return unedited and not names.isdisjoint(layer.opened.layers)

    return [layer for layer in layers if not (layer.curated or is_mixture(layer))]


def annotators(layers: Iterable[Layer]) -> list[Layer]:
    """The people's layers: not the bare text, a parser's work, or what is made from the others."""

    def is_person(layer: Layer) -> bool:
        linked = any(not one.by_model for each in layer.dialogues for one in each.relations)
        return linked or bool(layer.author and not layer.opened.record)

    return list(filter(is_person, independent(layers)))


# Reading


def copies_of(project: Project) -> list[Copy]:
    revisions = list(project.revisions.values())
    return [_copy(each, project.memory, project.path, here=True) for each in revisions]


def _copy(revision: Revision, memory: Mapping[str, Any], path: Path, *, here: bool) -> Copy:
    reading, layer, corpus = revision.reading, revision.layer, revision.corrected()
    handed = memory.get(HANDOUT, {}).get("identity") == reading.identity
    stored = {id_: Trace(*trace) for id_, trace in (reading.traces or {}).items()}
    corrected = {each.id for each in layer.corrections}
    traces, edited = {}, {}
    for place, dialogue in enumerate(corpus.dialogues):
        before = [stored[each.id] for each in revision.originals(dialogue) if each.id in stored]
        time = max((trace.time for trace in before), default=0)
        # An annotator means it when they take an edit back. A slip that the lead undid is no news.
        counts = handed or layer.curated or dialogue.id in corrected
        if counts and (last := memory.get(edit_key(layer.name, dialogue.id))):
            edited[dialogue.id], time = time, max(time, last)
        keys = sorted({key for trace in before for key in trace.keys})
        traces[dialogue.id] = Trace(time, before[0].place if before else place, keys)
    # Gold that was exported into the corpus is a layer of those files like any other.
    is_gold = layer.curated and not corpus.path
    if is_gold:
        identity = _GOLD
    else:
        source = f"{corpus.path}\n{corpus.layer}" if here else f"{path}\n{layer.name}"
        identity = reading.identity or source
    if here:
        origin = _Origin.HERE
    elif handed:
        origin = _Origin.HANDOUT
    else:
        origin = _Origin.GATHERED if reading.identity or is_gold else _Origin.FILE
    if corpus.layer == BEST and corrected:
        corpus = replace(corpus, layer=layer.name)
    follows = here and not (reading.identity or is_gold)
    flat = Layer(layer.name, corpus, layer.author)
    return Copy(flat, identity, origin, path, traces, edited, follows)


def _plain(corpus: Corpus, path: Path) -> Copy:
    layer = as_layer(corpus)
    traces = {each.id: Trace(0, place, []) for place, each in enumerate(corpus.dialogues)}
    return Copy(layer, f"{path}\n{layer.opened.layer}", _Origin.FILE, path, traces, {})


def _read(path: Path, fields: Mapping[str, str] | None) -> list[Copy]:
    if is_project(path):
        with closing(Database(path)) as file:
            copies = [_copy(each, file.memory, path, here=False) for each in file.revisions()]
    else:
        corpora = formats.load_layers(path, fields=fields)
        require_whole(corpora[0], path, "Mend the file, or leave it out.")
        copies = [_plain(corpus, path) for corpus in corpora]
    if copies[1:] or copies[0].origin != _Origin.FILE:
        return copies
    # One person's file is not the corpus that the new project should follow.
    opened = replace(copies[0].layer.opened, path=None)
    layer = replace(copies[0].layer, opened=opened)
    return [
        replace(copies[0], layer=replace(layer, name=path.name if path.is_dir() else path.stem))
    ]


def _files(path: Path) -> list[Path]:
    """A folder of returned projects stands for them all."""
    files = [each for each in walk(path) if not is_paperwork(each)] if path.is_dir() else []
    projects = [each for each in files if each.suffix.lower() == SUFFIX]
    only = {each.suffix.lower() for each in files}.isdisjoint(formats.readable_suffixes())
    return projects if projects and (only or any(map(handout_of, projects))) else [path]


def handout_of(path: Path) -> str | None:
    """The identity of the person to whom the file was handed out, if it was."""
    with logged(DiscvizError):
        if is_project(path):
            with closing(Database(path)) as file:
                identity: str | None = file.memory.get(HANDOUT, {}).get("identity")
            return identity
    return None


def read_copies(
    sources: Iterable[Path | Corpus],
    progress: Progress = silent,
    but: Path | None = None,
    fields: Mapping[str, str] | None = None,
) -> list[list[Copy]]:
    """The copies in each file but one, in an order that does not depend on that of `sources`."""
    found, paths = [], dict[Path, Path]()
    for number, source in enumerate(sources, 1):
        if isinstance(source, Corpus):
            found.append([_plain(source, Path(str(number)))])
        else:
            paths |= {real(each): each for each in _files(absolute(source))}
    wanted = [paths[key] for key in paths if key != but]
    found += (_read(path, fields) for path in tracked(wanted, progress))

    def order(copies: list[Copy]) -> tuple[object, ...]:
        first = copies[0]
        # The lead's project goes first, since it gives the transcripts their ids, and the labels.
        leads = first.origin != _Origin.HANDOUT and any(each.campaign for each in copies)
        return not leads, -len(copies), first.layer.name, first.path

    return sorted(found, key=order)


# Merging


def gather(held: Sequence[Copy], files: Sequence[Sequence[Copy]]) -> Gathered:
    """`held` is what the project has, if there is one."""
    known, notes = list(held), list[str]()
    for copies in files:
        earlier = list(known)
        for copy in copies:
            if not any(_repeats(copy, other) for other in known):
                known.append(_fitted(copy, earlier, known))
                notes += map(str, copy.layer.opened.problems if copy.origin == _Origin.FILE else ())
    if not known:
        raise DiscvizError("there is nothing to gather; name some files")
    people = defaultdict(list)
    for copy in known:
        people[copy.identity, copy.follows and copy.layer.name].append(copy)
    layers: list[Layer] = []
    changed = []
    for copies in people.values():
        first = copies[0]
        if first.origin == _Origin.HERE and not copies[1:]:
            layers.append(first.layer)
            continue
        layer, traces, contested = _merged(copies)
        if contested:
            notes.append(
                f"{layer.name}: {counted(len(contested), 'dialogue')} changed both here and in a "
                f"file ({some(contested)}); "
                f"{'what was settled here' if layer.curated else 'the later edit'} was kept."
            )
        if first.origin != _Origin.HERE:
            layer = replace(layer, name=_name_for(first, layers))
            if layer.name != first.layer.name:
                notes.append(f"{first.path} has another {first.layer.name}, now {layer.name}.")
        layers.append(layer)
        same = (layer.dialogues, traces) == (first.layer.dialogues, first.traces)
        if first.origin != _Origin.HERE or not same:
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
    if not earlier and copy.origin != _Origin.HANDOUT:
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
        curated_here = copy.origin == _Origin.HERE and copy.layer.curated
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
        if here.origin == _Origin.HERE and own.id in here.edited:
            others = ((copies[n], each) for n in versions if n for each in versions[n])
            if any(d != own and it.traces[d.id].time > here.edited[own.id] for it, d in others):
                yield own.id
