"""Putting a Glozz export on disk: all of it or nothing."""

import os
import zipfile
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from itertools import islice
from pathlib import Path

from discviz.base.errors import DiscvizError
from discviz.base.files import atomic, file_name, scratch_in
from discviz.base.progress import Progress
from discviz.base.words import counted
from discviz.discourse.corpus import Corpus
from discviz.formats.disk import protect, walk
from discviz.formats.glozz import write

Tree = Iterable[tuple[Sequence[str], bytes]]


def save(corpus: Corpus, path: Path, layer: str, replace: bool, progress: Progress) -> None:
    if file_name(layer) != layer or layer.lower() == "unannotated":
        raise DiscvizError(f"{layer!r} cannot name a layer; use letters, digits, - and _")
    protect(corpus, path)
    tree = write.layout(corpus, layer, progress)
    if path.is_dir():
        _add_layer(corpus, path, layer, tree, replace)
    elif path.suffix.lower() == ".aa":
        document, *others = islice(write.documents(corpus), 2)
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


def _add_layer(corpus: Corpus, folder: Path, layer: str, tree: Tree, replace: bool) -> None:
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
        stale = sorted(set(folder.glob(f"*/discourse/{layer}/*.aa")) - set(moves))
        if stale and not replace:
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
