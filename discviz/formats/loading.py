"""Opening whatever is at a path."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from discviz.base.errors import Cancelled, DiscvizError
from discviz.base.progress import Progress, silent, tracked
from discviz.base.words import counted, first_few, first_of
from discviz.discourse.corpus import Corpus, Problem
from discviz.discourse.labels import inventory_for
from discviz.formats import chat, disrpt, json_files, link_table, turn_table
from discviz.formats.disk import Files, files_at
from discviz.formats.glozz import read as glozz
from discviz.formats.names import Namer
from discviz.formats.reading import Fault, Reading
from discviz.formats.spelling import spellings, with_inventory
from discviz.formats.tables import read_table

_JSON = (".json", ".jsonl", ".ndjson")
_TABLES = (".csv", ".tsv")
_CHAT = (".txt", ".log", ".chat")
_JSON_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*)?\{\s*"')
_KINDS = "Glozz, JSON, DISRPT, a table of turns or a chat"
_PAPERWORK = re.compile("readme|licen[cs]e|copying|notice", re.IGNORECASE)


def load(path: Path, *, layer: str | None = None, progress: Progress = silent) -> Corpus:
    """Read a file, a folder or a zip. What cannot be read is listed in `problems`."""
    with files_at(path) as files:
        corpus = _read_layer(path, files, Reading(), layer, progress)
    return corpus if layer else replace(corpus, layer="")


def load_layers(
    path: Path, *, layer: str | None = None, progress: Progress = silent
) -> list[Corpus]:
    """Every layer, each under its name, starting with the one that `load` gives."""
    parsed: dict[object, object] = {}
    with files_at(path) as files:
        first = _read_layer(path, files, Reading(parsed=parsed), layer, progress)
        others, unread = [], []
        for name in first.layers:
            if name in (first.layer, glozz.UNANNOTATED):
                continue
            try:
                others.append(_read_layer(path, files, Reading(parsed=parsed), name, progress))
            except Cancelled:
                raise
            except DiscvizError as error:
                unread.append(Problem(str(path), f"its layer {name} is left out: {error}"))
    return [replace(first, problems=(*first.problems, *unread)), *others]


def _read_layer(
    path: Path, files: Files, reading: Reading, layer: str | None, progress: Progress
) -> Corpus:
    if files.with_suffix(".aa", ".ac"):
        glozz.read(files, reading, layer, progress)
        tried = []
    else:
        tried = _read_files(files, reading, progress)
    _note_unread(files, set(tried), reading)
    if not reading.dialogues:
        if not reading.problems:
            raise DiscvizError(f"{path}: holds no dialogues in {_KINDS}")
        raise DiscvizError(first_of(sorted(reading.problems, key=lambda one: not one.skipped)))
    record = _shared_record(files.root, reading)
    dialogues = tuple(reading.dialogues)
    if len({dialogue.id for dialogue in dialogues}) < len(dialogues):
        namer = Namer()
        dialogues = tuple(replace(dialogue, id=namer(dialogue.id)) for dialogue in dialogues)
    corpus = Corpus(
        dialogues,
        inventory_for(spellings(dialogues)),
        name=files.root.name if path.is_dir() else files.root.stem,
        format=reading.format,
        path=files.root,
        layer=reading.layer,
        layers=reading.layers,
        sources=reading.sources,
        problems=tuple(reading.problems),
        record=record,
    )
    return with_inventory(corpus, corpus.inventory)


def _note_unread(files: Files, tried: set[Path], reading: Reading) -> None:
    """Name the files that would open by themselves. A STAC game's own tables repeat its text."""
    others = [
        path.relative_to(files.root).as_posix()
        for path in files.with_suffix(*_JSON, ".rels", *_TABLES, *_CHAT, ".zip", ".discviz")
        if path not in tried
        and not _PAPERWORK.match(path.name)
        and path.parent.name not in ("segmented", "unsegmented")
    ]
    if others:
        message = f"{counted(len(others), 'file')} of another kind not read; open each by itself"
        reading.note(files.root, f"{message}: {first_few(others)}")


def _shared_record(path: Path, reading: Reading) -> dict[str, object]:
    """What the records of all the predicted dialogues agree on."""
    first, *rest = reading.records or [{}]
    shared = {key: value for key, value in first.items() if all(r.get(key) == value for r in rest)}
    if differing := [key for key in first if key not in shared]:
        reading.note(path, f"its predictions differ in their {' and '.join(differing)}")
    return shared


def _corpus_files(files: Files, pairs: Iterable[Path]) -> list[Path]:
    """In a folder, annotated files come before tables of turns, and those before chats."""
    if annotated := [*files.with_suffix(*_JSON), *pairs]:
        return annotated
    if files.paths == [files.root]:
        return files.paths
    sheets = files.with_suffix(*_TABLES)
    segmented = [path for path in sheets if path.parent.name == "segmented"]
    chats = [path for path in files.with_suffix(*_CHAT) if not _PAPERWORK.match(path.name)]
    return segmented or sheets or chats


def _read_files(files: Files, whole: Reading, progress: Progress) -> list[Path]:
    """Returns the files that were tried."""
    pairs = disrpt.pairs(files)
    paths = _corpus_files(files, pairs)
    within = progress if len(paths) == 1 else silent
    parts = {}
    for path in tracked(paths, progress if len(paths) > 1 else silent):
        part = parts[path] = Reading()
        with part.part(path):
            if path in pairs:
                disrpt.read(files, path, pairs[path], part, within)
            else:
                _read_file(files, path, part, within)
    if any(part.dialogues and not part.records for part in parts.values()):
        # Predictions saved beside the annotation would otherwise become part of the reference.
        for path in [path for path, part in parts.items() if part.records]:
            parts[path] = Reading()
            parts[path].note(path, "not read: it holds predictions; open it by itself")
    ids = Counter(dialogue.id for part in parts.values() for dialogue in part.dialogues)
    for path, part in parts.items():
        whole.problems += part.problems
        whole.records += part.records
        if part.dialogues and not whole.dialogues:
            whole.format, whole.sources = part.format, part.sources
        if len(paths) == 1:
            whole.dialogues = part.dialogues
            continue
        name = path.relative_to(files.root).with_suffix("").as_posix()
        whole.dialogues += (
            replace(
                dialogue,
                id=dialogue.id if ids[dialogue.id] == 1 else f"{name}/{dialogue.id}",
                document=f"{name}/{dialogue.document}",
            )
            for dialogue in part.dialogues
        )
    return paths


def _read_file(files: Files, path: Path, reading: Reading, progress: Progress) -> None:
    suffix = path.suffix.lower()
    if suffix in _JSON or _JSON_START.match(files.read(path)):
        json_files.read(path, files.text(path), reading, progress)
    elif suffix in _TABLES:
        text = files.text(path)
        links = read_table(text, link_table.ROLES)
        if links.headings.keys() >= {"source", "target", "label"}:
            link_table.read(path, links, reading)
        else:
            turn_table.read(path, read_table(text, turn_table.ROLES), reading)
    elif suffix in (*_CHAT, ""):
        text = files.text(path)
        # Spreadsheets save tab-separated tables as .txt.
        table = read_table(text, turn_table.ROLES)
        if table.headings.keys() >= {"speaker", "text"}:
            turn_table.read(path, table, reading)
        else:
            chat.read(path, text, reading)
    else:
        advice = "; save it as CSV" if suffix in (".xlsx", ".xls", ".ods") else ""
        raise Fault(f"{suffix} files are not read, only {_KINDS}{advice}")
