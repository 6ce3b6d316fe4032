"""Putting a Glozz export on disk: all of it or nothing, and over other work only if told to."""

import os
import zipfile
from collections.abc import Collection, Mapping
from contextlib import ExitStack
from itertools import islice
from pathlib import Path

from discviz.base.errors import DiscvizError
from discviz.base.files import atomic, file_name, read_bytes, scratch_in
from discviz.base.progress import Progress
from discviz.discourse.corpus import Corpus
from discviz.formats.disk import files_at, protect
from discviz.formats.glozz import markup, write
from discviz.formats.glozz.markup import UNANNOTATED
from discviz.formats.glozz.replacing import check_nothing_lost

Tree = Mapping[Path, bytes]
"""Files by the path that they are to have."""


def save(corpus: Corpus, path: Path, layer: str, replace: bool, progress: Progress) -> None:
    """Write a layer in a folder or a zip, or one document as an `.aa` and its `.ac`."""
    if file_name(layer) != layer or layer.lower() == UNANNOTATED:
        raise DiscvizError(f"{layer!r} cannot name a layer; use letters, digits, - and _")
    protect(corpus, path)
    if path.suffix.lower() == ".aa" and not path.is_dir():
        _save_pair(corpus, path, replace)
        return
    tree = {path.joinpath(*parts): data for parts, data in write.layout(corpus, layer, progress)}
    if path.is_dir():
        _add_layer(corpus, path, layer, tree, replace)
    elif path.suffix.lower() == ".zip":
        _save_zip(corpus, path, tree, replace)
    elif path.exists():
        raise DiscvizError(f"{path}: is a file; Glozz needs the name of a folder")
    else:
        with atomic(path) as scratch:
            for target, content in tree.items():
                file = scratch / target.relative_to(path)
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content)


def _save_pair(corpus: Corpus, path: Path, replace: bool) -> None:
    document, *others = islice(write.documents(corpus), 2)
    if others:
        raise DiscvizError(f"{path}: there are several documents; give the name of a folder")
    protect(corpus, path.with_suffix(".ac"))
    if not replace:
        tree = {path: document.discourse, path.with_suffix(".ac"): document.text}
        check_nothing_lost(corpus, path, _read(tree), tree)
    with atomic(path) as annotation, atomic(path.with_suffix(".ac")) as text:
        annotation.write_bytes(document.discourse)
        text.write_bytes(document.text)


def _save_zip(corpus: Corpus, path: Path, tree: Tree, replace: bool) -> None:
    if path.exists() and not replace:
        with files_at(path) as files:
            old = {path / file.relative_to(files.root): files.read(file) for file in files.paths}
        check_nothing_lost(corpus, path, old, tree)
    with atomic(path) as scratch, zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as archive:
        for target, content in tree.items():
            archive.writestr(target.relative_to(path).as_posix(), content)


def _read(paths: Collection[Path]) -> dict[Path, bytes]:
    return {path: read_bytes(path) for path in sorted(paths) if path.is_file()}


def _add_layer(corpus: Corpus, folder: Path, layer: str, tree: Tree, replace: bool) -> None:
    """Write into a folder that exists. What other layers rest on is never changed."""
    written = {path for path in tree if path.parent.parts[-2:] == ("discourse", layer)}
    own: set[Path] = set()
    for path in {*written, *folder.glob(f"*/discourse/{layer}/*.aa")}:
        if path.suffix == ".aa":
            own.update(_own_files(path, tree))
    new = {path: tree[path] for path in tree if path in own or not os.path.lexists(path)}
    old = [path for path in own if os.path.lexists(path)]
    for path in (*new, *old):
        protect(corpus, path.parent)
        protect(corpus, path, path.exists() and not path.is_symlink())
    if not replace:
        check_nothing_lost(corpus, folder, _read(old), new)
    with scratch_in(folder) as scratch, ExitStack() as undo:
        for number, content in enumerate(new.values()):
            (scratch / f"new{number}").write_bytes(content)
        for number, path in enumerate(old):
            if not path.is_dir():
                undo.callback(path.replace(scratch / f"old{number}").replace, path)
        for number, path in enumerate(new):
            for parent in reversed([one for one in path.parents[:3] if not one.exists()]):
                parent.mkdir()
                undo.callback(parent.rmdir)
            (scratch / f"new{number}").replace(path)
            undo.callback(path.unlink)
        undo.pop_all()


def _own_files(annotation: Path, tree: Tree) -> list[Path]:
    """The files of a document that go with this layer's `.aa`, and are replaced with it."""
    game, layer = annotation.parents[2], annotation.parent.name
    own = [annotation, game / "units" / layer / annotation.name]
    others = [
        path
        for folder in (*game.glob("discourse/*"), *game.glob("units/*"))
        if (path := folder / annotation.name) not in own and path.exists()
    ]
    bare = game / UNANNOTATED / annotation.name
    text = bare.with_suffix(".ac")
    differs = text in tree and text.is_file() and read_bytes(text) != tree[text]
    if differs and others:
        raise DiscvizError(
            f"{text}: a different text of the same name, which the layer "
            f"{others[0].parent.name} annotates; choose another folder"
        )
    # One that an export made up for this layer alone is nobody's source.
    made_up = annotation.exists() and bare.is_file() and markup.ORDER.encode() in read_bytes(bare)
    if differs or (made_up and not others):
        own.append(bare)
    return [*own, *(path.with_suffix(".ac") for path in own)]
