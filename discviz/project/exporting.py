"""What leaves a project: its present state alone, without history or deleted words."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.layers import Layer
from discviz.discourse.overlap import uncovered
from discviz.discourse.propagation import reworded
from discviz.formats.glozz.write import has_source, with_present_sources
from discviz.project.file.reading import Reader
from discviz.project.project import person_of
from discviz.project.renaming import with_public_ids
from discviz.project.state import State, layer_called


def corpus_of(state: State, name: str, person: str = "") -> Corpus:
    """A layer as it now is, with all that a writer needs to know of the corrections."""
    layer = state.layers[name]
    edited = layer.has_edits or layer not in state.source_layers
    rest = tuple(_rest_of_documents(state, layer)) if state.text.corrected else ()
    return replace(
        layer.corpus,
        person=person,
        edited=edited,
        reworded=bool(state.text.corrected),
        left_out=rest,
    )


def _rest_of_documents(state: State, layer: Layer) -> Iterator[Dialogue]:
    """The corrected text that the layer's Glozz documents have outside its own EDUs."""
    documents = {it.document for it in layer.dialogues if has_source(layer.opened, it)}
    if not documents:
        return
    seen = set[int]()
    for opened in (
        it for other in (layer, *state.layers.values()) for it in other.opened.dialogues
    ):
        if opened.document not in documents or not seen.isdisjoint(opened.lines):
            continue
        seen.update(opened.lines)
        if edus := tuple(uncovered(opened.edus, layer.covering(opened.covers))):
            lacking = replace(opened.unannotated(), edus=edus)
            left = reworded([lacking], state.text.corrected_version).dialogues
            # A dialogue with no EDU tells the writer that all its words were deleted.
            yield left[0] if left else replace(lacking, edus=())


def read_corpus(path: Path, layer: str | None = None) -> Corpus:
    """A layer as corrected, by default the main one. A window may have the project open."""
    with closing(Reader(path)) as reader:
        summary = reader.summary
        name = layer_called(layer, summary.layers, path) if layer else summary.main
        state = reader.state(name)
    corpus = corpus_of(state, name, person_of(state.layers[name], reader.memory))
    corpus = with_public_ids(corpus, state)
    return replace(
        corpus,
        dialogues=tuple(map(Dialogue.without_lines, corpus.dialogues)),
        layer=name,
        layers=tuple(summary.layers),
        path=corpus.path or state.source,
    )


def without_past(corpus: Corpus) -> Corpus:
    """An exported layer with every trace of how it was first opened removed."""
    if not corpus.edited:
        return corpus
    return replace(
        with_present_sources(corpus),
        layers=(),
        problems=(),
        left_out=(),
        edited=False,
        reworded=False,
    )
