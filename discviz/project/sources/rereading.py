"""Giving one layer the next version of its opened dialogues, with the user's edits on top."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from discviz.discourse.aligner.anchoring import anchored
from discviz.discourse.aligner.versions import successors
from discviz.discourse.conflicts import Conflict
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue, identical, lines_in
from discviz.discourse.layers import Layer
from discviz.discourse.lines import Line
from discviz.discourse.merging import merged
from discviz.discourse.propagation import reworded
from discviz.project.sources.layers import with_done
from discviz.project.state import State, uniquely_named


def next_version(
    state: State, layer: Layer, corpus: Corpus, *read_already: Sequence[Dialogue]
) -> list[Dialogue]:
    """The dialogues of a layer's changed files, placed on the project's lines.

    Lines are sought in the layer itself, then in the new versions of other layers that are
    `read_already`, and then in the rest of the project.
    """
    old = layer.opened
    known = [old.dialogues, *read_already, *state.known]
    dialogues = anchored(with_done(state.labelled(corpus).dialogues), known, state.text, successors)

    def with_done_mark(new: Dialogue) -> Dialogue:
        """A dialogue that has grown, or was not done, counts as done only if it gained links."""
        was = [each for id_ in new.covers for each in old.by_transcript.get(id_, ())]
        was = [each for each in was if not new.lines.keys().isdisjoint(each.lines)]
        if was and len(new.relations) <= sum(len(each.relations) for each in was):
            grown = not new.lines.keys() <= lines_in(was).keys()
            if new.came_done and (grown or not all(each.done for each in was)):
                new = replace(new, came_done=False)
        return next((each for each in was if identical(each, new)), new)

    return list(map(with_done_mark, dialogues))


def with_next_version(
    state: State,
    layer: Layer,
    opened: Corpus,
    version: Callable[[Line], Line],
    replaced: Sequence[Dialogue],
) -> tuple[Layer, list[Conflict]]:
    """Give a layer other opened dialogues, and merge the user's edits into them.

    `version` gives the layer's next version of each line, and `state` has the next text. `replaced`
    are the earlier opened dialogues whose annotation the files may remove.
    """
    before = layer.opened.dialogues
    ours, losses = reworded(layer.dialogues, version, replaced)
    new = reworded(opened.dialogues, version).dialogues
    base = _merge_base(layer, opened, version, ours, new)
    dialogues, conflicts = merged(base, ours, new, state.text)
    same = len(before) == len(opened.dialogues) and all(map(identical, before, opened.dialogues))
    if same and opened == layer.opened:
        opened = layer.opened
    # A parser's links can be made again, so their loss is no conflict.
    conflicts = [] if opened.predicted and not layer.has_edits else [*losses, *conflicts]
    dialogues = [state.text.with_first_words(each) for each in uniquely_named(dialogues)]
    by_id = {each.id: each for each in dialogues}
    if layer.order is None and by_id.keys() == opened.by_id.keys():
        # Threads that were interleaved come out of the merge in no useful order.
        dialogues = [by_id[id_] for id_ in opened.by_id]
    result = replace(layer, opened=opened).with_dialogues(dialogues)
    return result, [conflict._replace(layer=layer.name) for conflict in conflicts]


def _merge_base(
    layer: Layer,
    opened: Corpus,
    version: Callable[[Line], Line],
    ours: Sequence[Dialogue],
    new: Sequence[Dialogue],
) -> list[Dialogue]:
    """The layer as it was opened, on the next lines.

    Rewording may give an EDU a new id, which must not look like a change. So a dialogue that the
    user or the files have left alone is taken from that side, and not reworded again.
    """
    before = layer.opened.dialogues
    edited = [each for each in before if each.id in layer.replaced]
    unchanged = {
        it.id for it in edited if it.id in opened.by_id and identical(it, opened.by_id[it.id])
    }
    from_files = {each.id: each for each in new if each.id in unchanged}
    base = [from_files.get(each.id, each) for each in reworded(edited, version).dialogues]
    places = {each.id: place for place, each in enumerate(before)}
    base += (each for each in ours if each.id in places and each.id not in layer.replaced)
    return sorted(base, key=lambda each: places[each.id])


def from_own_files(state: State, layer: Layer, corpus: Corpus) -> tuple[State, list[Conflict]]:
    """Update a layer that was added from files of its own. Other layers' words stay as they are."""
    dialogues = next_version(state, layer, corpus)
    state = replace(state, text=state.text.with_lines_of(dialogues))
    opened = replace(state.labelled(corpus), dialogues=tuple(dialogues))
    kept = [each for each in layer.opened.dialogues if set(each.covers) & set(layer.origin.kept)]
    theirs = lines_in(dialogues)

    def version(line: Line) -> Line:
        if line.id in theirs:
            return state.text.corrected_version(theirs[line.id])
        return state.text.now(line)

    kept = [each for each in kept if theirs.keys().isdisjoint(each.lines)]
    opened = extended(opened, kept, layer.opened)
    layer, conflicts = with_next_version(state, layer, opened, version, layer.opened.dialogues)
    return state.with_layer(layer), conflicts


def extended(corpus: Corpus, dialogues: Sequence[Dialogue], origin: Corpus) -> Corpus:
    """The corpus with some dialogues of `origin` added, and the files that their export needs."""
    if not dialogues:
        return corpus
    taken = {each.document for each in corpus.dialogues}
    more = [replace(each, document="") if each.document in taken else each for each in dialogues]
    needed = {name for each in more for name in (each.document, each.game)}
    sources = {
        key: data for key, data in origin.sources.items() if PurePosixPath(key).stem in needed
    }
    dialogues = (*corpus.dialogues, *uniquely_named(more, corpus.by_id))
    return replace(corpus, dialogues=dialogues, sources={**sources, **corpus.sources})
