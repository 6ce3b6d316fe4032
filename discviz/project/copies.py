"""Reading people's layers out of the files that they come in.

A *copy* is one person's layer as one file has it. A *campaign* is all the handouts of one project,
which share its ids.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple

from discviz import formats
from discviz.base.errors import DiscvizError, logged
from discviz.base.progress import Progress, silent, tracked
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.layers import Layer
from discviz.formats.disk import is_paperwork, walk
from discviz.project.codec import dumps
from discviz.project.database import Database
from discviz.project.incoming import BEST, as_layer
from discviz.project.project import Project, edit_key
from discviz.project.revision import Revision
from discviz.project.sources import absolute
from discviz.project.sqlite import SUFFIX, is_project, real
from discviz.project.storage import require_whole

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


class Origin(IntEnum):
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
    origin: Origin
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
        origin = Origin.HERE
    elif handed:
        origin = Origin.HANDOUT
    else:
        origin = Origin.GATHERED if reading.identity or is_gold else Origin.FILE
    if corpus.layer == BEST and corrected:
        corpus = replace(corpus, layer=layer.name)
    follows = here and not (reading.identity or is_gold)
    flat = Layer(layer.name, corpus, layer.author)
    return Copy(flat, identity, origin, path, traces, edited, follows)


def _plain(corpus: Corpus, path: Path) -> Copy:
    layer = as_layer(corpus)
    traces = {each.id: Trace(0, place, []) for place, each in enumerate(corpus.dialogues)}
    return Copy(layer, f"{path}\n{layer.opened.layer}", Origin.FILE, path, traces, {})


def _read(path: Path, fields: Mapping[str, str] | None) -> list[Copy]:
    if is_project(path):
        with closing(Database(path)) as file:
            copies = [_copy(each, file.memory, path, here=False) for each in file.revisions()]
    else:
        corpora = formats.load_layers(path, fields=fields)
        require_whole(corpora[0], path, "Mend the file, or leave it out.")
        copies = [_plain(corpus, path) for corpus in corpora]
    if copies[1:] or copies[0].origin != Origin.FILE:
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
        leads = first.origin != Origin.HANDOUT and any(each.campaign for each in copies)
        return not leads, -len(copies), first.layer.name, first.path

    return sorted(found, key=order)
