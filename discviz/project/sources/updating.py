"""Working out what a new version of the source makes of a project. Any thread may call.

The aligner turns the new version into changes of lines. Every layer follows those. A layer that
was read from the source takes its new annotation too, with the user's edits on top.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from discviz.base.collections import grouped
from discviz.base.errors import DiscvizError
from discviz.base.progress import Progress, silent, tracked
from discviz.base.words import counted
from discviz.discourse.aligner.anchoring import anchored
from discviz.discourse.aligner.versions import successors
from discviz.discourse.conflicts import Conflict, quoted_line
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue, lines_in
from discviz.discourse.layers import Layer
from discviz.discourse.line_versions import Versions, merged_line
from discviz.discourse.lines import Line
from discviz.discourse.propagation import line_changes, reworded, with_new_edus
from discviz.project.sources.cuts import check_may_cut, with_earlier_cuts
from discviz.project.sources.layers import differ
from discviz.project.sources.rereading import extended, next_version, with_next_version
from discviz.project.sources.version import Version
from discviz.project.state import State


@dataclass
class Update:
    """What changed or further files make of a project. Counts are of dialogues."""

    state: State = field(repr=False)
    stamps: dict[str, str] = field(default_factory=dict, repr=False)
    """The stamps of the files that were read."""
    carried: int = 0
    changed: int = 0
    """How many of the carried ones have other words, speakers or annotation."""
    added: int = 0
    removed: int = 0
    """How many have left the source, and held nobody's work."""
    conflicts: list[Conflict] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """The problems in the files that were read."""

    @property
    def has_changes(self) -> bool:
        return bool(self.changed or self.added or self.removed)

    def __str__(self) -> str:
        if not self.carried:
            return f"{counted(self.added, 'dialogue')} added."
        return (
            f"{counted(self.carried, 'dialogue')} carried over ({self.changed:,} changed), "
            f"{self.added:,} added, {self.removed:,} removed; "
            f"{counted(len(self.conflicts), 'conflict')}."
        )


def updated(
    state: State,
    version: Version,
    recipient: str,
    progress: Progress = silent,
    *,
    unasked: bool = False,
) -> Update:
    """What a new version of the source makes of a project. Another corpus is refused.

    `recipient` is a layer that gets the new dialogues even if it is not the source's. `unasked` is
    for a project that keeps up with its own files, as it then does from now on.
    """
    return _Updating(state, version, recipient, unasked).result(progress)


def _line_ids(dialogues: Sequence[Dialogue]) -> set[int]:
    return set(lines_in(dialogues))


def _has_links(dialogues: Sequence[Dialogue]) -> bool:
    return any(each.relations for each in dialogues)


def _without_repeats(layers: Iterable[Sequence[Dialogue]]) -> Iterator[Dialogue]:
    """The dialogues of several layers, except those that share a line with an earlier layer."""
    seen = set[int]()
    for dialogues in layers:
        yield from (each for each in dialogues if seen.isdisjoint(each.lines))
        seen |= _line_ids(dialogues)


def _with_own_wording(base: Line, own: Line, new: Line) -> Line:
    """A layer's own wording outlasts an update, unless the line has gone."""
    return new if new.deleted else merged_line(base, own, new)[0]


class _Updating:
    """The steps of one update."""

    def __init__(self, state: State, version: Version, recipient: str, unasked: bool) -> None:
        self._before = self._state = state
        self._version, self._recipient, self._unasked = version, recipient, unasked
        self._source_layers = {layer.name: layer for layer in state.source_layers}
        self._from_other_path = version.path != state.source
        self._follows = unasked or any(it.origin.follows for it in self._source_layers.values())
        self._update = Update(state)
        self._kept_before = {id_ for layer in state.layers.values() for id_ in layer.origin.kept}
        """The transcripts that the source lacked before this update already."""
        self._corpora: dict[str, Corpus] = {}
        """The new version of each of the source's layers."""
        self._pairs: list[tuple[Sequence[Dialogue], Sequence[Dialogue]]] = []
        """The old and the new dialogues of each of those layers, on the same lines."""
        self._in_source: Versions = {}
        """The new versions of the lines that have changed in the source."""
        self._in_text: Versions = {}
        """The same lines, with the user's corrections."""
        self._disputed: set[int] = set()
        """The ids of the lines in which the user's words have stayed in place of the source's."""

    def result(self, progress: Progress) -> Update:
        for layer in tracked(list(self._source_layers.values()), progress):
            self._read(layer)
        if not self._pairs:
            self._read_words_only()
        self._new = [each for _, new in self._pairs for each in new]
        self._old_lines, self._new_lines = self._before.text.opened.keys(), _line_ids(self._new)
        gone = self._count()
        self._kept_lines = _line_ids(self._staying(gone))
        self._update.removed = sum(self._kept_lines.isdisjoint(each.lines) for each in gone)
        self._change_text()
        changed: set[str] = set()
        for layer in tracked(list(self._before.layers.values()), progress):
            opened = self._carry_over(layer).opened
            if opened is layer.opened:
                continue
            for id_, now in opened.by_transcript.items():
                was = layer.opened.by_transcript.get(id_, now)
                if id_ not in changed and differ(was, now, opened.inventory):
                    changed.add(id_)
        self._update.changed = len(changed)
        return self._finished()

    def _read(self, layer: Layer) -> None:
        """Put the new version of one of the source's layers on the project's lines."""
        old, corpus = layer.opened, self._version.corpus_for(layer)
        if not corpus or layer.curated:
            return
        corpus = self._state.labelled(corpus)
        check_may_cut(self._state, old, corpus)
        at_work = self._unasked and layer.has_edits
        if at_work and not differ(old.dialogues, corpus.dialogues, corpus.inventory):
            # Files that were only touched, or are read by a newer discviz, leave the work alone.
            corpus = replace(old, path=corpus.path, fields=corpus.fields, account=corpus.account)
        else:
            earlier = (new for _, new in self._pairs)
            dialogues = next_version(self._state, layer, corpus, *earlier)
            corpus = with_earlier_cuts(old, replace(corpus, dialogues=tuple(dialogues)))
        self._corpora[layer.name] = corpus
        self._add_pair(old.dialogues, corpus.dialogues)

    def _read_words_only(self) -> None:
        """Compare the files with the text as opened, when no layer was read from them."""
        text, seen, old = self._before.text, set[int](), list[Dialogue]()
        for layer in self._before.layers.values():
            own = [each for each in layer.opened.dialogues if seen.isdisjoint(each.lines)]
            seen |= _line_ids(own)
            old += reworded(own, lambda line: text.opened[line.id]).dialogues
        numbered = [replace(each, id=str(number)) for number, each in enumerate(old)]
        corpus = self._version.layers[0].opened
        self._add_pair(old, anchored(corpus.dialogues, [numbered], text, successors))

    def _add_pair(self, old: Sequence[Dialogue], new: Sequence[Dialogue]) -> None:
        text = self._state.text.with_lines_of(new, reorder=not self._pairs)
        self._state = replace(self._state, text=text)
        self._pairs.append((old, new))

    def _count(self) -> list[Dialogue]:
        """Count the carried and added dialogues, and give those that have left the source."""
        in_source = list(_without_repeats(new for _, new in self._pairs))
        known = [each for each in in_source if not self._old_lines.isdisjoint(each.lines)]
        self._added = [each for each in in_source if self._old_lines.isdisjoint(each.lines)]
        gone = [
            each
            for each in _without_repeats(old for old, _ in self._pairs)
            if self._new_lines.isdisjoint(each.lines) and self._kept_before.isdisjoint(each.covers)
        ]
        self._update.carried, self._update.added = len(known), len(self._added)
        # Two corpora may share a few dialogues. Of two versions, one shares a quarter at least.
        unlike = 3 * len(known) < min(len(self._added), len(gone))
        # The same files give quite another text when another field is chosen for it.
        fields = self._version.layers[0].opened.fields
        rechosen = any(layer.opened.fields != fields for layer in self._source_layers.values())
        if unlike and not (self._unasked or (rechosen and not self._from_other_path)):
            raise DiscvizError(
                f"{self._version.path}: is not a version of this project's text, so nothing was "
                "changed. To add its dialogues, use File ▸ Add files or `discviz update --add`."
            )
        return gone

    def _staying(self, gone: Sequence[Dialogue]) -> list[Dialogue]:
        """The dialogues that stay although they have left the source."""
        old = (each for dialogues, _ in self._pairs for each in dialogues)
        staying = [each for each in old if self._kept_before.intersection(each.covers)]
        for dialogue in gone:
            if worker := next(self._workers_on(dialogue), None):
                message = f"{dialogue.id} has left the source. It is kept here, with its work."
                conflict = Conflict.at(dialogue, dialogue.edus[0], "words", message)
                self._update.conflicts.append(conflict._replace(layer=worker))
                staying.append(dialogue)
        # Files at another path with under half of the text are an excerpt, so nothing is removed.
        if self._from_other_path and len(gone) > self._update.carried:
            staying += gone
        return [each for each in staying if self._new_lines.isdisjoint(each.lines)]

    def _workers_on(self, dialogue: Dialogue) -> Iterator[str]:
        """The layers that have work on the dialogue which no files could bring back."""
        for name, layer in self._before.layers.items():
            is_copy = layer.opened.predicted or (name in self._corpora and self._follows)
            for part in layer.parts_of(dialogue):
                own = not is_copy and (part.relations or part.reviewed)
                if own or part.id in layer.corrected_by_id:
                    yield name

    def _change_text(self) -> None:
        """Give the text the source's new words, with the user's corrections merged in."""
        text, decided = self._state.text, set(self._kept_lines)
        for old, new in self._pairs:
            # A line that one layer has dropped has not gone while another still has it.
            elsewhere = self._new_lines - _line_ids(new)
            for was, now in grouped([old, new], lambda dialogue: dialogue.covers):
                for id_, (old_line, new_line) in line_changes(was, now).items():
                    if id_ in decided or id_ in elsewhere:
                        continue
                    if not new_line.deleted:
                        new_line = merged_line(old_line, new_line, text.opened[id_])[0]
                    self._in_source[id_] = new_line
            decided |= _line_ids(new)
        for id_, new_line in self._in_source.items():
            opened, present = text.opened[id_], text.now(new_line)
            self._in_text[id_] = _with_own_wording(opened, present, new_line)
            _, clash = merged_line(opened, present, new_line)
            if clash and not (present.deleted and new_line.deleted):
                self._dispute_words(present, new_line)
        text = text.with_sources(self._in_source).with_corrections(self._in_text)
        self._state = replace(self._state, text=text)

    def _dispute_words(self, present: Line, new: Line) -> None:
        layers = self._before.layers.values()
        layer = next(
            (it for it in layers if it.covering([new.transcript])), self._before.first_layer
        )
        dialogue = next((it.id for it in layer.covering([new.transcript])), "")
        message = (
            f"A line is {quoted_line(present)} here, and {quoted_line(new)} in the new version."
        )
        answer = () if new.deleted or present.deleted else ((self._in_text[new.id], new),)
        conflict = Conflict(
            "words", message, dialogue, (new.id, ()), present.words, layer.name, answer
        )
        self._update.conflicts.append(conflict)
        if answer:
            self._disputed.add(new.id)

    def _carry_over(self, layer: Layer) -> Layer:
        """Put one layer on the new text, with its new annotation if the files have some."""
        old, text = layer.opened, self._before.text
        corpus = self._corpora.get(layer.name)
        taken, replaced = self._annotation_to_take(layer, corpus) if corpus else ([], [])
        replaced_ids = {each.id for each in replaced}
        own = self._with_new_words([each for each in old.dialogues if each.id not in replaced_ids])
        if corpus and taken:
            opened = _in_order_of(corpus, taken, own, old)
        else:
            opened = self._without_new_annotation(layer, own)
        theirs, present = lines_in(taken), lines_in(layer.dialogues)

        def version(line: Line) -> Line:
            if line.id in theirs:
                return self._state.text.corrected_version(theirs[line.id])
            if line.id in present and line.id in self._in_text:
                return _with_own_wording(text.now(line), present[line.id], self._in_text[line.id])
            return present.get(line.id) or self._state.text.now(line)

        result, conflicts = with_next_version(self._state, layer, opened, version, replaced)
        self._update.conflicts += conflicts
        if layer.name in self._source_layers:
            kept = {
                id_ for d in own if not self._kept_lines.isdisjoint(d.lines) for id_ in d.covers
            }
            # A project that a command wrote goes on being updated only when that is asked for.
            has_own = self._follows and _has_links([d for d in own if kept.isdisjoint(d.covers)])
            origin = layer.origin._replace(
                follows=self._follows, kept=tuple(sorted(kept)), own=has_own
            )
            result = replace(result, origin=origin)
        self._state = self._state.with_layer(result)
        return result

    def _without_new_annotation(self, layer: Layer, own: Sequence[Dialogue]) -> Corpus:
        """The layer's next opened corpus, where the files bring it no annotation."""
        old = layer.opened
        path = self._version.path if layer.name in self._source_layers else old.path
        opened = replace(old, dialogues=tuple(own), path=path)
        if layer.name == self._recipient or layer.name in self._corpora:
            bare = [replace(each.unannotated(), document="") for each in self._added]
            return extended(opened, bare, old)
        return opened

    def _annotation_to_take(
        self, layer: Layer, corpus: Corpus
    ) -> tuple[list[Dialogue], list[Dialogue]]:
        """The new dialogues whose annotation the layer takes, and the old ones that they replace.

        Files without links do not replace a layer's annotation, nor does gold replace a parser's.
        """
        old = layer.opened
        alike = _has_links(corpus.dialogues) and corpus.predicted == old.predicted
        if _has_links(old.dialogues) and not (alike or corpus.has_scores):
            return [], []
        # Unless the layer follows these very files, it may hold the only copy of its annotation.
        only_copy = self._from_other_path or layer.origin.own or not self._follows
        bare, replaced = set[str](), list[Dialogue]()
        for was, now in grouped([old.dialogues, corpus.dialogues], lambda it: it.lines):
            if not now and not self._kept_lines.isdisjoint(_line_ids(was)):
                continue
            if now and only_copy and _has_links(was) and not _has_links(now):
                bare.update(each.id for each in now)
            else:
                replaced += was
        return [each for each in corpus.dialogues if each.id not in bare], replaced

    def _with_new_words(self, dialogues: Sequence[Dialogue]) -> list[Dialogue]:
        """Some opened dialogues, with the source's new words, lines and order of lines."""
        text = self._before.text

        def version(line: Line) -> Line:
            new = None if line.id in self._disputed else self._in_source.get(line.id)
            return _with_own_wording(text.opened[line.id], line, new) if new else line

        result: dict[str, Dialogue] = {}
        found = reworded(dialogues, version).dialogues
        for own, sources in grouped([found, self._new], lambda it: it.covers):
            if not own:
                continue
            for source in sources:
                if new := [e for e in source.edus if e.pieces[0].line.id not in self._old_lines]:
                    own = with_new_edus(own, source, new)
            result |= {each.id: self._in_text_order(each) for each in own}
        return [result[each.id] for each in found]

    def _in_text_order(self, dialogue: Dialogue) -> Dialogue:
        """Sort the EDUs if the source has moved lines. Otherwise a layer keeps its own order."""
        before, now = self._before.text, self._state.text
        for name in dialogue.covers:
            was = [line.id for line in before.transcripts.get(name, ())]
            if was != [it.id for it in now.transcripts[name] if it.id in self._old_lines]:
                edus = sorted(dialogue.edus, key=now.place)
                places = {dialogue.position[edu.id]: place for place, edu in enumerate(edus)}
                scores = dialogue.scores and dialogue.scores.moved(places, len(edus))
                return replace(dialogue, edus=tuple(edus), scores=scores)
        return dialogue

    def _finished(self) -> Update:
        state, first = self._state, self._version.layers[0].opened
        if self._follows:
            had = {
                "",
                *state.removed,
                *(layer.opened.layer for layer in self._source_layers.values()),
            }
            # Gold that was exported into the corpus must not come back as another annotator.
            had.update(layer.name for layer in state.layers.values() if layer.curated)
            state = self._version.added_to(state, had)
            self._update.stamps = self._version.stamps
        if self._source_layers and self._from_other_path:
            state = replace(state, name=first.name, source=first.path)
        self._update.state = state.with_conflicts(self._update.conflicts)
        return self._update


def _in_order_of(
    files: Corpus, taken: Sequence[Dialogue], own: Sequence[Dialogue], old: Corpus
) -> Corpus:
    """The dialogues taken from the files and the layer's own, in the files' order."""
    opened = extended(replace(files, dialogues=tuple(taken)), own, old)
    if not own:
        # After a cut by thread, the transcripts no longer tell the files' order.
        return replace(opened, dialogues=tuple(taken))
    places = {it: place for place, d in enumerate(files.dialogues) for it in d.covers}
    ordered = sorted(opened.dialogues, key=lambda d: places.get(d.covers[0], len(places)))
    return replace(opened, dialogues=tuple(ordered))
