"""Opening and saving in any format, the project file included."""

import dataclasses
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from discviz import formats
from discviz.base.errors import DiscvizError, WouldReplace, logged
from discviz.base.files import naming
from discviz.base.progress import Progress, silent
from discviz.base.words import first_of
from discviz.discourse.aligner.dialogues import pair, paired
from discviz.discourse.corpus import Corpus
from discviz.discourse.layers import Layer
from discviz.formats.disk import refuse_overwriting_source
from discviz.formats.glozz.markup import UNANNOTATED
from discviz.formats.options import DIALOGUES_BY
from discviz.formats.predictions import load_output
from discviz.formats.reading import with_note
from discviz.formats.replies import REPLIES, replies_layer
from discviz.project.exporting import read_corpus, without_past
from discviz.project.file.connection import SUFFIX, is_project
from discviz.project.file.reading import refuse_if_edited
from discviz.project.project import Project
from discviz.project.sources.layers import as_layer, imported
from discviz.project.state import State
from discviz.structure.distribution import DISTRIBUTIONS, Distribution, gold_graph


def format_of(path: Path) -> str | None:
    """The format that a name asks to be written in."""
    return "project" if path.suffix.lower() == SUFFIX else formats.format_of(path)


def load(
    path: Path | str,
    *,
    layer: str | None = None,
    progress: Progress = silent,
    fields: Mapping[str, str] | None = None,
) -> Corpus:
    """Read a file, a folder or a zip. A project gives a layer as corrected."""
    path = Path(path)
    if is_project(path):
        corpus = _of_project(path, layer)
        unused = "a project keeps its dialogues; `discviz update` reads its source another way"
        return with_note(corpus, unused) if DIALOGUES_BY in (fields or {}) else corpus
    return formats.load(path, layer=layer, progress=progress, fields=fields)


def _of_project(path: Path, layer: str | None) -> Corpus:
    """A layer of a project. The replies are made from its lines if it has no such layer."""
    if layer == REPLIES and REPLIES not in (main := read_corpus(path)).layers:
        replies = replies_layer(main)
        if any(each.relations for each in replies.dialogues):
            return replies
    return read_corpus(path, layer)


def load_predictions(
    path: Path,
    gold: Corpus,
    *,
    layer: str | None = None,
    progress: Progress = silent,
    part: Corpus | None = None,
) -> Corpus:
    """Read a parser's output of any shape. If that has no text, the gold's is taken."""
    if is_project(path):
        return read_corpus(path, layer)
    if output := load_output(path, gold, progress, part):
        return output
    best = formats.load(path, layer=layer, progress=progress, predicted=True)
    if layer or best.predicted or len(set(best.layers) - {UNANNOTATED}) < 2:
        return best
    # Where predictions were exported beside gold, the best layer is gold itself.
    layers = formats.load_layers(path, progress=progress, predicted=True)
    parsers = [each for each in layers if each.predicted]
    if len(parsers) > 1:
        names = ", ".join(each.layer for each in parsers)
        raise DiscvizError(f"{path}: has the predicted layers {names}; choose one, or export it")
    return parsers[0] if parsers else best


def require_whole(corpus: Corpus, path: Path, remedy: str) -> None:
    """Refuse a single file that lost a dialogue. A folder or zip goes on without its bad parts."""
    lost = [problem for problem in corpus.problems if problem.skipped]
    if lost and path.is_file() and path.suffix.lower() != ".zip" and not is_project(path):
        raise DiscvizError(f"{first_of(lost)}. {remedy}")


def format_for(path: Path, asked: str | None) -> str:
    """The format that is asked for, or that the name ends in, or else flat JSON."""
    return asked or format_of(path) or "json"


def save(
    corpus: Corpus,
    path: Path | str,
    format: str | None = None,
    *,
    distribution: Distribution = "head",
    layer: str = "discviz",
    replace: bool = False,
    progress: Progress = silent,
) -> None:
    """Write the corpus, by default in the format that the name ends in, or else as flat JSON.

    `distribution` applies to formats without CDUs, and `layer` to Glozz.
    """
    path = Path(path)
    format = format_for(path, format)
    if format != "glozz" and not replace:
        _check_nothing_lost(corpus, path)
    if format == "project":
        with naming(path):
            _check_replaceable(corpus, path)
        write_project(corpus, path)
    elif is_project(path):
        raise DiscvizError(f"{path}: the name of a project; choose another name for {format}")
    else:
        formats.save(
            corpus,
            path,
            format,
            distribution=distribution,
            layer=layer,
            replace=replace,
            progress=progress,
        )


def write_project(corpus: Corpus, path: Path) -> None:
    """Start a project whose one layer is this corpus. It is updated only when that is asked for."""
    # An edited corpus drops its path, or an update from those files would undo the edits.
    corpus = dataclasses.replace(without_past(corpus), path=None if corpus.edited else corpus.path)
    state = State(corpus.name, corpus.path)
    project = Project.new(path, state.with_new_layer(imported(as_layer(corpus), state)))
    with closing(project.file):
        project.write_out(path)


def _check_nothing_lost(corpus: Corpus, path: Path) -> None:
    """Refuse a file in which a person has annotated the same dialogues in another way."""
    old = None
    with naming(path):
        if path.is_file():
            refuse_overwriting_source(corpus, path)
            with logged(DiscvizError):
                old = load(path)
    if not old or old.predicted:
        return
    new = Layer("", paired(corpus, pair(old.dialogues, corpus.dialogues)))
    for theirs in filter(lambda dialogue: dialogue.annotated, old.dialogues):
        # The file may hold this very annotation, flattened by any distribution.
        if (ours := new.on(theirs)) and not any(
            gold_graph(theirs, each, corpus.inventory).keys()
            <= gold_graph(ours, each, corpus.inventory).keys()
            for each in DISTRIBUTIONS
        ):
            raise WouldReplace(path, theirs.id)


def _check_replaceable(corpus: Corpus, path: Path) -> None:
    if not path.exists():
        return
    refuse_overwriting_source(corpus, path)
    if not path.is_file():
        raise DiscvizError(f"{path}: is not a file; give the name of a file")
    refuse_if_edited(path)
