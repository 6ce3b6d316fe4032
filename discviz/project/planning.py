"""What an update or an addition of files starts from, and what it comes to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path, PurePosixPath

from discviz.base.words import counted
from discviz.discourse.carrying import Conflict
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.layers import Layer
from discviz.formats.names import Namer
from discviz.project.following import edits_carried, named, transcripts
from discviz.project.incoming import Incoming, Reading, prepared
from discviz.project.revision import Revision
from discviz.project.sources import Stamps, differ
from discviz.structure.pairing import pair, with_ties
from discviz.structure.versions import Family, families


@dataclass(frozen=True)
class Snapshot:
    """A project as it was at one moment."""

    revisions: Mapping[str, Revision]
    stamps: Stamps
    taker: str
    """The layer that gets new dialogues even if it is not the source's. Empty for none."""

    @property
    def layers(self) -> list[Layer]:
        return [revision.layer for revision in self.revisions.values()]


@dataclass
class Outcome:
    """What an update does to a project. Counts are of dialogues."""

    layers: dict[str, tuple[Incoming, Revision] | None] = field(default_factory=dict, repr=False)
    """Those that change. None removes one."""
    source: Corpus | None = field(default=None, repr=False)
    """What the project follows from now on, if that changes."""
    altered: set[str] = field(default_factory=set)
    """The layers whose dialogues change, and not only what is known of their files."""
    carried: int = 0
    changed: int = 0
    """Of those carried: with other words, speakers or annotation."""
    added: int = 0
    removed: int = 0
    """They have left the source, and held nobody's work."""
    conflicts: list[Conflict] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """In the files that were read."""
    copy: Path | None = None
    """Where the project is kept as it was before."""

    @property
    def news(self) -> bool:
        return bool(self.changed or self.added or self.removed)

    def __str__(self) -> str:
        text = f"{counted(self.added, 'dialogue')} added"
        if self.carried:
            text = f"{counted(self.carried, 'dialogue')} carried over ({self.changed:,} changed)"
            text += f", {self.added:,} added, {self.removed:,} removed"
            text += f"; {counted(len(self.conflicts), 'conflict')}"
        return f"{text}. The project as it was is kept as {self.copy}." if self.copy else f"{text}."


class Planner:
    """One update, as it is worked out."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot, self.outcome = snapshot, Outcome()
        self.known = [d for it in snapshot.layers for d in (*it.opened.dialogues, *it.corrections)]
        """Every dialogue that has transcripts so far."""
        self._changed: set[str] = set()

    def tied(self, corpus: Corpus, found: Sequence[Family], known: Sequence[Dialogue]) -> Corpus:
        """Over the transcripts of its families, or else of known dialogues that have its text."""
        ties = {each.id: family.old for family in found for each in family.new}
        used = transcripts(chain.from_iterable(ties.values()))
        others = {d.covers: d for d in reversed(known) if used.isdisjoint(d.covers)}
        if rest := [each for each in corpus.dialogues if each.id not in ties]:
            unique = [named(each, str(n)) for n, each in enumerate(others.values())]
            ties |= {d.id: family.old for family in families(unique, rest) for d in family.new}
        for family in found:
            if family.new[1:] and family.old[1:]:
                # Neighbours that have traded a line still are one transcript each.
                ties |= pair(family.old, family.new).ties
        corpus = with_ties(corpus, ties, transcripts(self.known))
        self.known += (each for each in corpus.dialogues if each.id not in ties)
        return corpus

    def put(self, edits: Revision, corpus: Corpus, reading: Reading) -> list[Conflict]:
        """Give a layer other opened dialogues."""
        # Imported scores take no part in comparing dialogues.
        if (corpus, reading) == (edits.as_read.opened, edits.reading) and not corpus.has_scores:
            return []
        incoming = prepared(replace(edits.as_read, opened=corpus), (), reading)
        revision, conflicts = edits_carried(edits, incoming.layer, reading)
        self.outcome.layers[edits.name] = incoming, revision
        if corpus.dialogues != edits.as_read.opened.dialogues:
            self.outcome.altered.add(edits.name)
            self._count_changes(edits.as_read.opened, corpus)
        return conflicts

    def _count_changes(self, old: Corpus, new: Corpus) -> None:
        for id_, now in new.by_transcript.items():
            before = old.by_transcript.get(id_, now)
            if id_ not in self._changed and before != now and differ(before, now, new.inventory):
                self._changed.add(id_)
        self.outcome.changed = len(self._changed)

    def gain(self, layers: Sequence[Incoming]) -> None:
        for each in layers:
            self.outcome.layers[each.layer.name] = each, Revision(each.layer, each.reading, {})

    @property
    def layers(self) -> list[Layer]:
        """As they will be."""
        changed = {name: it[1].layer for name, it in self.outcome.layers.items() if it}
        return list(({each.name: each for each in self.snapshot.layers} | changed).values())


def extended(corpus: Corpus, dialogues: Sequence[Dialogue], origin: Corpus) -> Corpus:
    """With some dialogues of another corpus, and the files that their export needs."""
    if not dialogues:
        return corpus
    namer, taken = Namer(d.id for d in corpus.dialogues), {d.document for d in corpus.dialogues}
    more = [
        named(replace(each, document="") if each.document in taken else each, namer(each.id))
        for each in dialogues
    ]
    needed = {name for each in more for name in (each.document, each.game)}
    sources = {
        key: data for key, data in origin.sources.items() if PurePosixPath(key).stem in needed
    }
    return replace(
        corpus, dialogues=(*corpus.dialogues, *more), sources={**sources, **corpus.sources}
    )
