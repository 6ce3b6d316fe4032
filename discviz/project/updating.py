"""Working out what a new version of the source makes of a project's layers.

A layer of the source takes the new version's dialogues, annotation included. Any other layer takes
only its words. Then the user's edits are carried over. Nothing here changes the project, so any
thread may call.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

from discviz.base.errors import DiscvizError
from discviz.base.progress import Progress, silent, tracked
from discviz.discourse.carrying import Conflict
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue
from discviz.project.following import left_behind, reworded, transcripts
from discviz.project.incoming import Reading
from discviz.project.planning import Outcome, Planner, Snapshot, extended
from discviz.project.revision import Revision
from discviz.project.sources import Version, differ
from discviz.structure.versions import Family, families


def _linked(dialogues: Sequence[Dialogue]) -> bool:
    return any(each.relations for each in dialogues)


def updated(
    snapshot: Snapshot, version: Version, progress: Progress = silent, *, unasked: bool = False
) -> Outcome:
    """Raises `DiscvizError` if the version is of another corpus.

    `unasked` is for a project that keeps up with its own files, as it then does from now on.
    """
    return _Update(snapshot, version, unasked).planned(progress)


class _Update(Planner):
    """For a new version of the source."""

    def __init__(self, snapshot: Snapshot, version: Version, unasked: bool) -> None:
        super().__init__(snapshot)
        self._version, source = version, snapshot.stamps.source
        self._sourced = [
            each
            for each in snapshot.revisions.values()
            if source and each.opened.path == source and not each.reading.identity
        ]
        self._unasked, self._elsewhere = unasked, version.path != source
        self._follows = unasked or any(each.reading.stamp for each in self._sourced)
        self._new: dict[str, tuple[Corpus, list[Family]]] = {}
        """For each layer that takes the new annotation too: its next version."""
        self._changes: list[Family] = []
        """How the text has changed, with each transcript in one family at most."""
        self._fresh: list[Dialogue] = []
        self._gone: dict[str, Dialogue] = {}
        """By transcript."""

    def planned(self, progress: Progress) -> Outcome:
        revisions = self.snapshot.revisions.values()
        for revision in tracked(self._sourced, progress):
            self._read(revision)
        self._compare()
        kept = self._kept()
        conflicts: dict[object, Conflict] = {}
        for revision in tracked(list(revisions), progress):
            follow = self._take_all if revision.name in self._new else self._take_words
            for each in follow(revision, kept):
                # The words are the same in every layer, and so is a conflict over them.
                key = each if each.kind == "words" else (each, revision.name, len(conflicts))
                conflicts.setdefault(key, each._replace(layer=revision.name))
        self.outcome.conflicts += conflicts.values()
        if self._follows:
            had = {"", *self.snapshot.stamps.removed, *(it.opened.layer for it in self._sourced)}
            # Gold that was exported into the corpus must not come back as another annotator.
            had.update(layer.name for layer in self.layers if layer.curated)
            self.gain(self._version.added(self.layers, frozenset(had)))
        if self._sourced and self._elsewhere:
            self.outcome.source = self._version.layers[0].opened
        return self.outcome

    def _read(self, revision: Revision) -> None:
        """Bare text is no reason to drop a layer's annotation, nor is gold to drop a parser's."""
        old, corpus = revision.as_read.opened, self._version.corpus_for(revision.layer)
        if not corpus or revision.layer.curated:
            return
        at_work = self._unasked and revision.changed_slots
        if at_work and not differ(old.dialogues, corpus.dialogues, corpus.inventory):
            # Files that were only touched, or are read by a newer discviz, leave the work alone.
            corpus = replace(old, fields=corpus.fields)
            self._new[revision.name] = corpus, [Family([each], [each]) for each in old.dialogues]
            return
        alike = _linked(corpus.dialogues) and corpus.predicted == old.predicted
        if alike or corpus.has_scores or not _linked(old.dialogues):
            found = families(old.dialogues, corpus.dialogues)
            corpus = self.tied(replace(corpus, layer=old.layer), found, self.known)
            by_id = {each.id: each for each in corpus.dialogues}
            found = [Family(each.old, [by_id[d.id] for d in each.new]) for each in found]
            self._new[revision.name] = corpus, found

    def _compare(self) -> None:
        """Find what has become of each transcript, by the first layer that has it."""
        seen, outcome = set[str](), self.outcome
        revisions = sorted(self.snapshot.revisions.values(), key=lambda it: it not in self._sourced)
        corpora = [corpus for corpus, _ in self._new.values()] or [self._version.layers[0].opened]
        rest = list({d.covers: d for each in reversed(corpora) for d in each.dialogues}.values())
        for revision in revisions:
            old = [d for d in revision.as_read.opened.dialogues if seen.isdisjoint(d.covers)]
            if revision.name in self._new:
                found = [
                    it for it in self._new[revision.name][1] if seen.isdisjoint(transcripts(it.old))
                ]
            else:
                found = families(old, rest) if old else []
            self._changes += found
            placed = transcripts(d for family in found for d in family.new)
            rest = [each for each in rest if placed.isdisjoint(each.covers)]
            seen |= transcripts(d for family in found for d in family.old)
            if revision in self._sourced or not self._sourced:
                self._gone |= {
                    id_: d for d in old for id_ in d.covers if id_ not in revision.reading.kept
                }
        self._gone = {id_: d for id_, d in self._gone.items() if id_ not in seen}
        if not self._new:
            rest = list(self.tied(replace(corpora[0], dialogues=tuple(rest)), (), ()).dialogues)
        self._fresh = rest
        outcome.carried, outcome.added = sum(len(each.new) for each in self._changes), len(rest)
        # Two corpora may share a few dialogues. Of two versions, one shares a quarter at least.
        unlike = 3 * outcome.carried < min(len(rest), len(self._gone))
        # The same files give quite another text when another field is chosen for it.
        rechosen = any(it.opened.fields != corpora[0].fields for it in self._sourced)
        if unlike and not (self._unasked or (rechosen and not self._elsewhere)):
            raise DiscvizError(
                f"{self._version.path}: is not a version of this project's text, so nothing was "
                "changed. To add its dialogues, use File ▸ Add files or `discviz update --add`."
            )
        self._changes = [it for it in self._changes if it.old != it.new]

    def _kept(self) -> set[str]:
        """The transcripts that stay although they have left the source."""
        worked: dict[str, str] = {}
        for revision in self.snapshot.revisions.values():
            layer, mirror = revision.layer, revision.name in self._new and self._follows
            own = () if mirror or layer.opened.predicted else layer.covering(self._gone)
            work = [*layer.corrections, *(each for each in own if each.relations or each.reviewed)]
            for id_ in sorted(transcripts(work) & self._gone.keys()):
                worked.setdefault(id_, revision.name)
        notices = (
            left_behind(self._gone[id_])._replace(layer=name) for id_, name in worked.items()
        )
        self.outcome.conflicts += {each.message: each for each in notices}.values()
        # Another path with under half of the text has a part of the corpus, not what is left of it.
        part = self._elsewhere and len(self._gone) > self.outcome.carried
        kept = set(self._gone if part else worked)
        self.outcome.removed = len({d.id for id_, d in self._gone.items() if id_ not in kept})
        return kept

    def _staying(self, dialogue: Dialogue, kept: Collection[str]) -> bool:
        return any(id_ in kept or id_ not in self._gone for id_ in dialogue.covers)

    def _reading(self, revision: Revision, kept: set[str], *, own: bool) -> Reading:
        reading = revision.reading._replace(kept=tuple(sorted(kept)))
        if revision not in self._sourced:
            return reading
        # A project that a command wrote goes on being updated only when that is asked for.
        stamp = self._version.stamp if self._follows else ""
        return reading._replace(stamp=stamp, own=own and bool(stamp))

    def _take_all(self, revision: Revision, kept: set[str]) -> Sequence[Conflict]:
        old, (corpus, found) = revision.as_read.opened, self._new[revision.name]
        matched = {d.id for family in found for d in family.old}
        lacking = [each for each in old.dialogues if each.id not in matched]
        edited = transcripts(revision.layer.corrections) | kept | set(revision.reading.kept)
        staying = [each for each in lacking if not edited.isdisjoint(each.covers)]
        # Unless it mirrors these very files, the layer's annotation may be nowhere else.
        precious = self._elsewhere or revision.reading.own or not self._follows
        bare = [it for it in found if precious and _linked(it.old) and not _linked(it.new)]
        carried, conflicts = reworded([d for family in bare for d in family.old], bare)
        places = {d.covers[0]: place for place, d in enumerate(corpus.dialogues)}
        dropped = {d.id for family in bare for d in family.new}
        corpus = replace(
            corpus, dialogues=tuple(d for d in corpus.dialogues if d.id not in dropped)
        )
        corpus = extended(corpus, [*carried, *staying], old)
        if bare:
            ordered = sorted(corpus.dialogues, key=lambda d: places.get(d.covers[0], len(places)))
            corpus = replace(corpus, dialogues=tuple(ordered))
        reading = self._reading(revision, transcripts(staying), own=bool(bare))
        return [*conflicts, *self.put(revision, corpus, reading)]

    def _take_words(self, revision: Revision, kept: set[str]) -> Sequence[Conflict]:
        old, layer = revision.as_read.opened, revision.layer
        staying = [each for each in old.dialogues if old.predicted or self._staying(each, kept)]
        dialogues, conflicts = reworded(staying, self._changes)
        # Where the user has been at work, what counts is what is lost of that.
        edited = transcripts([*layer.corrections, *(d for d in staying if d.id in layer.replaced)])
        present = revision.in_order(layer.covering(edited))
        conflicts = (
            *(each for each in conflicts if each.transcript not in edited),
            *reworded(present, self._changes).conflicts,
        )
        corpus = replace(old, dialogues=dialogues)
        if revision in self._sourced:
            corpus = replace(corpus, path=self._version.path)
        if revision.name == self.snapshot.taker or (revision in self._sourced and not self._new):
            fresh = (each for each in self._fresh if not layer.covering(each.covers))
            corpus = extended(corpus, [replace(d.unannotated(), document="") for d in fresh], old)
        ours = transcripts(dialogues) & {*kept, *revision.reading.kept}
        over_words = self.put(revision, corpus, self._reading(revision, ours, own=True))
        # A parser's links can be made again, so their loss is no conflict.
        lost = () if old.predicted else conflicts
        return [*lost, *(each for each in over_words if each.kind == "words")]
