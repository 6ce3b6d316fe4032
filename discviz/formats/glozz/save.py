"""Putting a Glozz export on disk: all of it or nothing, and over other work only if told to."""

import os
import zipfile
from collections.abc import Collection, Mapping
from itertools import islice
from pathlib import Path

from discviz.base.errors import DiscvizError
from discviz.base.files import atomic, file_name, naming, read_bytes
from discviz.base.progress import Progress, silent
from discviz.base.scratch import put_files
from discviz.discourse.corpus import Corpus
from discviz.formats.disk import files_at, refuse_overwriting_source
from discviz.formats.glozz import markup, write
from discviz.formats.glozz.markup import UNANNOTATED
from discviz.formats.glozz.overwrite_check import check_nothing_lost
from discviz.formats.glozz.read import documents_in
from discviz.formats.glozz.rebasing import are_similar, rebased

FileTree = Mapping[Path, bytes]
"""Files by the path that they are to have."""


def save(corpus: Corpus, path: Path, layer: str, replace: bool, progress: Progress) -> None:
    """Write a layer in a folder or a zip, or one document as an `.aa` and its `.ac`."""
    _check_name(layer)
    refuse_overwriting_source(corpus, path)
    if not any(dialogue.edus for dialogue in corpus.dialogues):
        raise DiscvizError(f"{path}: there is no dialogue with an EDU to write")
    if path.suffix.lower() == ".aa" and not path.is_dir():
        _save_pair(corpus, path, replace)
        return
    tree = {path.joinpath(*parts): data for parts, data in write.layout(corpus, layer, progress)}
    if path.is_dir():
        _save_in_folder(corpus, path, layer, tree, replace)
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


def add_layer(corpus: Corpus, layer: str, replace: bool, progress: Progress = silent) -> None:
    """Write a layer into the STAC corpus at `corpus.path`. No other file there changes."""
    _check_name(layer)
    if not (source := corpus.path) or source.suffix.lower() == ".zip":
        raise DiscvizError("a layer can be added only to a corpus in a folder")
    with files_at(source) as files:
        places = documents_in(files)
    for dialogue in corpus.dialogues:
        if dialogue.document not in places or not write.has_source(corpus, dialogue):
            raise DiscvizError(f"{source}: has no document in STAC's layout for {dialogue.id}")
    tree: dict[Path, bytes] = {}
    names = dict.fromkeys(dialogue.document for dialogue in corpus.dialogues if dialogue.edus)
    for name, written in zip(names, write.documents(corpus, progress), strict=True):
        game, stem = places[name].parent, places[name].name
        for stage, content in written.stages.items():
            if stage != UNANNOTATED:
                tree[game / stage / layer / f"{stem}.aa"] = content
                tree[game / stage / layer / f"{stem}.ac"] = written.text
        _rebase_on_shared_text(corpus, game / "discourse" / layer / f"{stem}.aa", tree)
    if not tree:
        raise DiscvizError(f"{source}: there is no dialogue to write")
    with naming(source):
        old = [path for path in tree if os.path.lexists(path)]
        if not replace:
            check_nothing_lost(corpus, source, _existing_files(old), tree)
        put_files(next(iter(tree)).parents[2], tree, old)


def _check_name(layer: str) -> None:
    if file_name(layer) != layer or layer.lower() == UNANNOTATED:
        raise DiscvizError(f"{layer!r} cannot name a layer; use letters, digits, - and _")


def _rebase_on_shared_text(corpus: Corpus, annotation: Path, tree: dict[Path, bytes]) -> None:
    """Move a document's files in the tree onto the text that its game has, if that differs."""
    game, layer, text = annotation.parents[2], annotation.parent.name, annotation.with_suffix(".ac")
    place = game / UNANNOTATED / text.name
    if not place.is_file() or (shared := read_bytes(place)) == (own := tree[text]):
        return
    files = [
        path for path in (annotation, game / "units" / layer / annotation.name) if path in tree
    ]
    same_chat = shared == corpus.sources.get(f"text/{text.name}") or are_similar(own, shared)
    for path in files:
        if not (same_chat and (moved := rebased(shared, own, tree[path]))):
            raise DiscvizError(
                f"{place}: a different text of the same name, which other layers rest on; "
                "choose another folder"
            )
        tree |= {path: moved, path.with_suffix(".ac"): shared}
    if place in tree:
        tree[place] = shared
        del tree[place.with_suffix(".aa")]


def _save_pair(corpus: Corpus, path: Path, replace: bool) -> None:
    document, *others = islice(write.documents(corpus), 2)
    if others:
        raise DiscvizError(f"{path}: there are several documents; give the name of a folder")
    refuse_overwriting_source(corpus, path.with_suffix(".ac"))
    content = document.stages["discourse"]
    if not replace:
        tree = {path: content, path.with_suffix(".ac"): document.text}
        check_nothing_lost(corpus, path, _existing_files(tree), tree)
    with atomic(path) as annotation, atomic(path.with_suffix(".ac")) as text:
        annotation.write_bytes(content)
        text.write_bytes(document.text)


def _save_zip(corpus: Corpus, path: Path, tree: FileTree, replace: bool) -> None:
    if path.exists() and not replace:
        with files_at(path) as files:
            old = {path / file.relative_to(files.root): files.read(file) for file in files.paths}
        check_nothing_lost(corpus, path, old, tree)
    with atomic(path) as scratch, zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as archive:
        for target, content in tree.items():
            archive.writestr(target.relative_to(path).as_posix(), content)


def _existing_files(paths: Collection[Path]) -> dict[Path, bytes]:
    return {path: read_bytes(path) for path in sorted(paths) if path.is_file()}


def _save_in_folder(
    corpus: Corpus, folder: Path, layer: str, tree: dict[Path, bytes], replace: bool
) -> None:
    """Write into a folder that exists. A text that other layers use is never changed."""
    written = {path for path in tree if path.parent.parts[-2:] == ("discourse", layer)}
    own: set[Path] = set()
    for path in {*written, *folder.glob(f"*/discourse/{layer}/*.aa")}:
        if path.suffix == ".aa":
            if path in tree and _is_in_other_layers(path):
                _rebase_on_shared_text(corpus, path, tree)
            own.update(_own_files(path, tree))
    new = {path: tree[path] for path in tree if path in own or not os.path.lexists(path)}
    old = [path for path in own if os.path.lexists(path)]
    for path in (*new, *old):
        refuse_overwriting_source(corpus, path.parent)
        refuse_overwriting_source(corpus, path, path.exists() and not path.is_symlink())
    if not replace:
        check_nothing_lost(corpus, folder, _existing_files(old), new)
    put_files(folder, new, old)


def _is_in_other_layers(annotation: Path) -> bool:
    """Whether another layer of the game has this document."""
    game, layer = annotation.parents[2], annotation.parent.name
    folders = (*game.glob("discourse/*"), *game.glob("units/*"))
    return any((one / annotation.name).exists() for one in folders if one.name != layer)


def _own_files(annotation: Path, tree: FileTree) -> list[Path]:
    """The files of a document that belong to this layer alone, and are replaced with its `.aa`."""
    game, layer = annotation.parents[2], annotation.parent.name
    own = [annotation, game / "units" / layer / annotation.name]
    unannotated = game / UNANNOTATED / annotation.name
    text = unannotated.with_suffix(".ac")
    differs = text in tree and text.is_file() and read_bytes(text) != tree[text]
    # An `unannotated` file that an export wrote for this layer alone can be replaced with it.
    both_exist = annotation.exists() and unannotated.is_file()
    is_exported = both_exist and markup.ORDER.encode() in read_bytes(unannotated)
    if differs or (is_exported and not _is_in_other_layers(annotation)):
        own.append(unannotated)
    return [*own, *(path.with_suffix(".ac") for path in own)]
