"""Making new layers for an open project. Any thread may call."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Literal, NamedTuple

from discviz.analysis.notes import file_notes, problem_notes
from discviz.base.errors import DiscvizError
from discviz.base.progress import Progress
from discviz.base.words import some
from discviz.discourse.corpus import Corpus
from discviz.discourse.flaws import flaws_of
from discviz.discourse.labels import spelling_key
from discviz.discourse.layers import Layer
from discviz.formats.foreign_labels import labels_of, unknown_labels
from discviz.formats.parsers.numbering import Numbering, OtherNumbering
from discviz.formats.records.choice import FieldsNeeded
from discviz.project.sources.version import Version, absolute
from discviz.project.state import State

FileKind = Literal["predictions", "annotation", "unsure", "foreign"]
"""`unsure` could be either of the first two. `foreign` has none of the project's text."""


class Added(NamedTuple):
    """New layers, and what the user must know of them."""

    kind: FileKind
    state: State
    """The project's state with the new layers."""
    layers: list[Layer]
    notes: list[str]
    unknown: dict[str, int]
    """A parser's labels that need mapping, as its file spells them, and how often each occurs."""
    stamps: Mapping[str, str] = MappingProxyType({})
    likely: Numbering | None = None
    """How the file seems to number its links. No layer is made until the user has chosen."""


def replaced_by(path: Path, layers: Mapping[str, Layer], in_use: Collection[str]) -> list[str]:
    """The layers that adding this file again replaces: its predictions, unless used or edited."""
    return [
        name
        for name, layer in layers.items()
        if layer.opened.path == absolute(path)
        and layer.origin.gold
        and name not in in_use
        and not layer.has_edits
    ]


def imported_layers(
    path: Path,
    kind: FileKind,
    state: State,
    reference: Layer,
    names: Mapping[str, str],
    read_as: str | None,
    progress: Progress,
) -> Added:
    """Read a file's layers. An `unsure` kind is settled by the content, where that is clear.

    `names` has the reference's names for unknown labels, by their `spelling_key`.
    """
    gold = reference.opened
    try:
        beside = None if kind == "annotation" else reference
        version = Version.read(path, progress, gold=beside, read_as=read_as)
    except OtherNumbering as error:
        return Added(kind, state, [], [], {}, likely=error.likely)
    except FieldsNeeded:
        if kind == "unsure":
            return Added("foreign", state, [], [], {})
        raise
    corpora = [layer.opened for layer in version.layers]
    unknown = unknown_labels(gold, corpora[0]) if version.gold else {}
    usable = labels_of(gold).values()
    mapped = {s: names[key] for s in unknown if names.get(key := spelling_key(s)) in usable}
    after = version.added_to(state, labels={spelling_key(s): name for s, name in mapped.items()})
    found = [layer for name, layer in after.layers.items() if name not in state.layers]
    if not _share_text(found, state):
        if kind != "unsure":
            raise DiscvizError(
                f"{path}: has no text in common with this project; open it by itself"
            )
        kind = "foreign"
    elif kind == "unsure" and all(map(_is_parser_output, corpora)):
        kind = "predictions"
    notes = notes_on(found, gold)
    if mapped:
        pairs = [f"{theirs} as {gold.inventory.full(ours)}" for theirs, ours in mapped.items()]
        notes.append(f"Labels of {path.name} were read as mapped: {some(pairs)}.")
    return Added(kind, after, found, notes, dict(unknown), version.stamps)


def notes_on(found: Sequence[Layer], gold: Corpus) -> list[str]:
    notes = []
    for corpus in (each.opened for each in found):
        notes += file_notes(gold, corpus) if corpus.predicted else problem_notes(corpus)
    return notes


def _share_text(found: Sequence[Layer], state: State) -> bool:
    transcripts = {id_ for layer in found for id_ in layer.opened.by_transcript}
    return any(layer.covering(transcripts) for layer in state.layers.values())


def _is_parser_output(corpus: Corpus) -> bool:
    flawed = (any(flaws_of([dialogue], dialogue)) for dialogue in corpus.dialogues)
    return corpus.predicted or corpus.has_scores or any(flawed)
