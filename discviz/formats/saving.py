"""Writing a corpus: all of it or nothing, and never over the files that it was read from."""

import os
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from discviz.base.errors import DiscvizError
from discviz.base.files import atomic, file_name, naming, scratch_in, write_bytes
from discviz.base.progress import Progress, silent
from discviz.base.words import counted
from discviz.discourse.corpus import Corpus
from discviz.formats import json_files, link_table
from discviz.formats.disk import walk
from discviz.formats.glozz import write as glozz
from discviz.structure.distribution import DISTRIBUTIONS, Distribution

Tree = Iterable[tuple[Sequence[str], bytes]]


class Format(NamedTuple):
    title: str
    suffix: str
    is_folder: bool = False
    has_cdus: bool = False


FORMATS: Mapping[str, Format] = {
    "glozz": Format("Glozz, in STAC's layout", "", is_folder=True, has_cdus=True),
    "json": Format("Flat JSON", ".json"),
    "jsonl": Format("JSON Lines", ".jsonl"),
    "stac-json": Format("STAC JSON, with CDUs", ".json", has_cdus=True),
    "csv": Format("CSV table of links", ".csv"),
}

_WRITERS = {
    "json": json_files.flat,
    "jsonl": json_files.lines,
    "stac-json": json_files.with_cdus,
    "csv": link_table.write,
}


def save(
    corpus: Corpus,
    path: Path,
    format: str,
    *,
    distribution: Distribution = "head",
    layer: str = "discviz",
    progress: Progress = silent,
) -> None:
    """`distribution` applies to the formats without CDUs, `layer` and `progress` to Glozz."""
    if format not in FORMATS:
        raise DiscvizError(f"no format {format!r}; choose from {', '.join(FORMATS)}")
    if distribution not in DISTRIBUTIONS:
        raise DiscvizError(
            f"no distribution {distribution!r}; choose from {', '.join(DISTRIBUTIONS)}"
        )
    if not corpus.dialogues:
        raise DiscvizError(f"{path}: there is no dialogue to write")
    with naming(path):
        if format == "glozz":
            _save_glozz(corpus, path, layer, progress)
        elif path.is_dir():
            raise DiscvizError(f"{path}: is a folder; give the name of a file")
        else:
            protect(corpus, path, path.exists())
            write_bytes(path, _WRITERS[format](corpus, distribution))


def protect(corpus: Corpus, path: Path, changes_it: bool = True) -> None:
    """Refuse a path that is, or is part of, what the corpus was read from."""
    if corpus.path is None or not changes_it:
        return
    opened, target = Path(os.path.realpath(corpus.path)), Path(os.path.realpath(path))
    # A text and its annotation are opened together.
    partner = target.suffix.lower() in (".aa", ".ac", ".conllu", ".rels") and (
        target.exists() and target.with_suffix(opened.suffix) == opened
    )
    if partner or target.is_relative_to(opened):
        raise DiscvizError(f"{path}: belongs to the opened corpus, which is never changed")


def _save_glozz(corpus: Corpus, path: Path, layer: str, progress: Progress) -> None:
    if file_name(layer) != layer or layer.lower() == "unannotated":
        raise DiscvizError(f"{layer!r} cannot name a layer; use letters, digits, - and _")
    protect(corpus, path)
    tree = glozz.layout(corpus, layer, progress)
    if path.is_dir():
        _add_layer(corpus, path, layer, tree)
    elif path.suffix.lower() == ".aa":
        document, *others = islice(glozz.documents(corpus), 2)
        if others:
            raise DiscvizError(f"{path}: there are several documents; give the name of a folder")
        protect(corpus, path.with_suffix(".ac"))
        with atomic(path) as annotation, atomic(path.with_suffix(".ac")) as text:
            annotation.write_bytes(document.discourse)
            text.write_bytes(document.text)
    elif path.suffix.lower() == ".zip":
        with (
            atomic(path) as scratch,
            zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as archive,
        ):
            for parts, content in tree:
                archive.writestr("/".join(parts), content)
    elif path.exists():
        raise DiscvizError(f"{path}: is a file; Glozz needs the name of a folder")
    else:
        with atomic(path) as scratch:
            _write_tree(scratch, tree)


def _write_tree(root: Path, tree: Tree) -> None:
    for parts, content in tree:
        file = root.joinpath(*parts)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)


def _add_layer(corpus: Corpus, folder: Path, layer: str, tree: Tree) -> None:
    """Write into a folder that exists. Only this layer's own files are ever replaced."""
    with scratch_in(folder) as scratch:
        _write_tree(scratch, tree)
        moves = {}
        for file in walk(scratch):
            parts = file.relative_to(scratch).parts
            target = folder.joinpath(*parts)
            if parts[2:-1] == (layer,) or not os.path.lexists(target):
                protect(corpus, target.parent)
                protect(corpus, target, target.exists() and not target.is_symlink())
                moves[target] = file
        if stale := sorted(set(folder.glob(f"*/discourse/{layer}/*.aa")) - set(moves)):
            raise DiscvizError(
                f"{folder}: its layer {layer} has {counted(len(stale), 'other document')}, such as "
                f"{stale[0].name}; choose another folder or another name for the layer"
            )
        with ExitStack() as undo:
            for number, (target, file) in enumerate(moves.items()):
                for parent in reversed([p for p in target.parents[:3] if not p.exists()]):
                    parent.mkdir()
                    undo.callback(parent.rmdir)
                if target.is_file() or target.is_symlink():
                    undo.callback(target.replace(scratch / f".{number}").replace, target)
                file.replace(target)
                undo.callback(target.unlink)
            undo.pop_all()
