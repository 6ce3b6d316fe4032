"""Working out what further files add to a project's layers. Any thread may call."""

from collections.abc import Sequence
from dataclasses import replace

from discviz.discourse.aligner.anchoring import anchored
from discviz.discourse.aligner.versions import same_words
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import lines_in
from discviz.discourse.propagation import reworded
from discviz.formats.foreign_labels import with_labels_of
from discviz.project.sources.layers import with_done
from discviz.project.sources.rereading import extended
from discviz.project.sources.updating import Update
from discviz.project.sources.version import Version
from discviz.project.state import State, uniquely_named


def with_files(state: State, versions: Sequence[Version], recipient: str) -> Update:
    """Add each layer of the files to the layer of its name, and the first also to `recipient`."""
    known_before = len(state.text.transcripts)
    for version in versions:
        named = (layer for layer in version.layers if layer.opened.layer)
        taken = {recipient or state.first_layer.name: version.layers[0].opened}
        taken |= {layer.name: layer.opened for layer in named if layer.name in state.layers}
        for name, corpus in taken.items():
            state = _with_corpus(state, name, corpus)
        state = version.added_to(state, {corpus.layer for corpus in taken.values()})
    return Update(state, added=len(state.text.transcripts) - known_before)


def _with_corpus(state: State, name: str, corpus: Corpus) -> State:
    """Add to one layer those of the corpus's dialogues that it lacks."""
    layer = state.layers[name]
    corpus = with_labels_of(layer.opened, corpus, {})
    # Only the very same words count as a dialogue that the project has already.
    found = anchored(with_done(corpus.dialogues), state.known, state.text, same_words)
    there = lines_in((*layer.opened.dialogues, *layer.corrections)).keys()
    new = uniquely_named([d for d in found if there.isdisjoint(d.lines)], layer.corrected_by_id)
    if not new:
        return state
    state = replace(state, text=state.text.with_lines_of(new))
    opened = extended(layer.opened, new, corpus)
    added = reworded(opened.dialogues[len(layer.opened.dialogues) :], state.text.corrected_version)
    kept = sorted({*layer.origin.kept, *(id_ for each in new for id_ in each.covers)})
    more = replace(layer, opened=opened, origin=layer.origin._replace(kept=tuple(kept)))
    return state.with_layer(more.with_dialogues([*layer.dialogues, *added.dialogues]))
