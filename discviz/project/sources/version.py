"""The layers that some files hold at one time."""

import hashlib
import os
from collections.abc import Container, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from discviz import formats
from discviz.base.errors import DiscvizError, logged
from discviz.base.progress import Progress
from discviz.discourse.corpus import Corpus
from discviz.discourse.layers import Layer, Origin
from discviz.formats.disk import walk
from discviz.formats.foreign_labels import with_labels_of
from discviz.formats.predictions import as_lane, load_output
from discviz.project.exporting import corpus_of
from discviz.project.file.connection import SUFFIX, is_project
from discviz.project.file.reading import Reader
from discviz.project.sources.layers import BEST, as_layer, imported
from discviz.project.state import State, free_name

_PARTNER_SUFFIXES = (".aa", ".ac", ".conllu", ".rels")
"""A text and its annotation are read together."""


@dataclass(frozen=True)
class Version:
    """The layers as read, without lines yet. Each `opened.layer` is the files' own name for it."""

    path: Path | None
    stamp: str
    layers: Sequence[Layer]
    gold: Layer | None = None
    """If the files are a parser's output: the layer beside which they were read."""
    read_as: str | None = None
    """How the user said that a parser's links are numbered."""

    @classmethod
    def read(
        cls,
        path: Path,
        progress: Progress,
        wanted: Sequence[str] = (),
        gold: Layer | None = None,
        fields: Mapping[str, str] | None = None,
        read_as: str | None = None,
    ) -> "Version":
        """Read all layers. `wanted` may name some that are only read on request: `unannotated`."""
        # Taken first, so that a change during the reading is noticed later.
        stamp = stamp_of(path := absolute(path))
        if is_project(path):
            return cls(path, stamp, _layers_of_project(path), gold)
        if gold and (output := load_output(path, gold.opened, progress)):
            corpora = [output]
        else:
            corpora = formats.load_layers(
                path, progress=progress, predicted=bool(gold), fields=fields
            )
            unread = set(corpora[0].layers) - {corpus.layer for corpus in corpora}
            for name in sorted(unread):
                if name.casefold() in map(str.casefold, wanted):
                    corpora.append(formats.load(path, layer=name, progress=progress))
        if gold:
            corpora = [as_lane(gold.opened, corpus, read_as) for corpus in corpora]
        return cls(path, stamp, [as_layer(corpus) for corpus in corpora], gold, read_as)

    @classmethod
    def read_again(cls, path: Path, state: State, progress: Progress) -> "Version":
        """Read a path as its layers were read. If their gold is gone, the first layer stands in."""
        layers = [layer for layer in state.layers.values() if layer.opened.path == path]
        first, gold = layers[0], None
        if all(layer.origin.gold for layer in layers):
            gold = state.layers.get(first.origin.gold) or state.first_layer
        wanted = [layer.opened.layer for layer in layers]
        return cls.read(path, progress, wanted, gold, first.opened.fields, first.origin.read_as)

    @property
    def stamps(self) -> dict[str, str]:
        return {str(self.path): self.stamp} if self.stamp else {}

    def corpus_for(self, layer: Layer) -> Corpus | None:
        """This version of a layer that was read from these files. None if they now lack it."""
        name = layer.opened.layer
        default = self.layers[0].opened if name in ("", BEST) else None
        found = next((each.opened for each in self.layers if each.opened.layer == name), default)
        return found and replace(self._as_predictions(found, layer.origin.labels), layer=name)

    def _as_predictions(self, corpus: Corpus, labels: Mapping[str, str] | None) -> Corpus:
        """A parser's output with gold's label names, marked as a model's. Others are unchanged."""
        if not self.gold:
            return corpus
        return with_labels_of(self.gold.opened, corpus, labels or {}).as_predictions()

    def added_to(
        self, state: State, without: Container[str] = (), labels: Mapping[str, str] | None = None
    ) -> State:
        """The state with these layers added under free names, except those named in `without`."""
        origin = Origin(follows=bool(self.stamp))
        if self.gold:
            origin = origin._replace(gold=self.gold.name, labels=labels, read_as=self.read_as)
        for layer in self.layers:
            if layer.opened.layer in without:
                continue
            names = [layer.name]
            if self.path and self.path.stem != layer.name:
                names.append(f"{layer.name} ({self.path.stem})")
            corpus = self._as_predictions(layer.opened, labels)
            new = Layer(free_name(state.layers, *names), corpus, layer.author, origin)
            state = state.with_new_layer(imported(new, state))
        return state


def _layers_of_project(path: Path) -> list[Layer]:
    with closing(Reader(path)) as reader:
        state = reader.contents().state
    layers = []
    for name, layer in state.layers.items():
        corpus = corpus_of(state, name)
        dialogues = tuple(each.without_lines() for each in corpus.dialogues)
        corpus = replace(corpus, dialogues=dialogues, path=path, layer=name, left_out=())
        layers.append(Layer(name, corpus, layer.author))
    return layers


def absolute(path: Path) -> Path:
    """The path as readers give it. Symbolic links stay, since a link's folder names its layer."""
    return Path(os.path.normpath(path.absolute()))


def stamp_of(path: Path) -> str:
    """A digest of the files' names, sizes and times. Empty if there is nothing to read."""
    with logged(OSError, DiscvizError):
        if path.is_dir():
            # A project that is kept in its corpus's folder changes with every edit.
            files = [file for file in walk(path) if SUFFIX not in file.name.lower()]
        else:
            path.stat()
            files = [path, *map(path.with_suffix, _PARTNER_SUFFIXES)]
        # A newer discviz may read the same files better.
        facts = [_file_facts(file) for file in (*files, Path(formats.__file__))]
        return hashlib.sha256(ascii(facts).encode()).hexdigest()
    return ""


def _file_facts(file: Path) -> tuple[object, ...]:
    try:
        status = file.stat()
    except OSError:
        return ()
    return str(file), status.st_size, status.st_mtime_ns
