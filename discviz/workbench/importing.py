"""Making new layers for an open project. Any thread may call."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from discviz.analysis.labels import under_labels_of
from discviz.analysis.lineup import Lineup
from discviz.base.progress import Progress
from discviz.base.words import first_of
from discviz.discourse.corpus import Corpus
from discviz.discourse.layers import Layer
from discviz.project import Incoming, incoming, read_layers


class Added(NamedTuple):
    """Layers that are ready to be put into a project, and what the user must know of them."""

    layers: list[Incoming]
    notes: list[str]


def layers_in(
    path: Path, predicted: bool, known: Mapping[str, Layer], lineup: Lineup, progress: Progress
) -> Added:
    """Predictions are refused if the reference does not know their labels, as by `evaluate`."""
    found, notes = read_layers(path, list(known.values()), progress, predicted=predicted), []
    for corpus in (each.layer.opened for each in found):
        if corpus.predicted:
            notes += under_labels_of(known[lineup.reference].opened, corpus, {})[1]
        if corpus.problems:
            notes.append(first_of(corpus.problems))
    return Added(found, notes)


def empty_layer(author: str, text: Corpus, known: Sequence[Layer], progress: Progress) -> Incoming:
    """The same EDUs with no annotation. A Glozz export still finds its source documents."""
    dialogues = (replace(d.unannotated(), pins=(), scores=None) for d in text.dialogues)
    blank = replace(text, dialogues=tuple(dialogues), path=None, problems=(), record={})
    return incoming(author, blank, known, author)
