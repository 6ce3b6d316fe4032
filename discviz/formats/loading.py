"""Opening whatever is at a path."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from discviz.base.errors import DiscvizError, logged
from discviz.base.limits import MAX_FILE_BYTES, MAX_TEXT_BYTES
from discviz.base.progress import Progress, silent, tracked
from discviz.base.words import counted, first_few, first_of
from discviz.discourse.corpus import Corpus, Problem
from discviz.formats.account import reply_rows
from discviz.formats.chat_dialogues import add_chats, join_channels
from discviz.formats.cutting import Cutter, rules_in
from discviz.formats.disk import Files, files_at, is_readme
from discviz.formats.format import READABLE
from discviz.formats.glozz.markup import UNANNOTATED
from discviz.formats.names import Namer
from discviz.formats.options import DIALOGUES_BY, ENCODING, roles_in
from discviz.formats.parsers.shapes import shape_of
from discviz.formats.reading import NO_DIALOGUES, Fault, Reading
from discviz.formats.records.choice import RECORD_FORMATS
from discviz.formats.replies import REPLIES, replies_layer
from discviz.formats.spelling import usual_inventory, with_inventory

_FEWEST_LINKS_PER_EDU = 0.01
"""Fewer links are no annotation, but placeholders for a parser that needs at least one."""
_KINDS = "Glozz, JSON, DISRPT, a table of turns, captions or a chat"


def load(
    path: Path,
    *,
    layer: str | None = None,
    progress: Progress = silent,
    predicted: bool = False,
    fields: Mapping[str, str] | None = None,
) -> Corpus:
    """Read a file, a folder or a zip. What cannot be read is listed in `problems`."""
    with files_at(path, fields) as files:
        corpus = _read_layer(path, files, Reading(predicted=predicted), layer, progress)
    return corpus if layer else replace(corpus, layer="")


def load_layers(
    path: Path,
    *,
    progress: Progress = silent,
    predicted: bool = False,
    fields: Mapping[str, str] | None = None,
) -> list[Corpus]:
    """Every layer, each under its name, starting with the one that `load` gives."""
    reading = Reading(predicted=predicted)
    with files_at(path, fields) as files:
        first = _read_layer(path, files, reading, None, progress)
        others, unread = [], []
        for name in first.layers:
            if name in (first.layer, UNANNOTATED):
                continue
            if name == REPLIES and first.account:
                others.append(replies_layer(first))
                continue
            try:
                others.append(_read_layer(path, files, reading.fresh(), name, progress))
            except DiscvizError as error:
                unread.append(Problem(str(path), f"its layer {name} is left out: {error}"))
    return [replace(first, problems=(*first.problems, *unread)), *others]


def _read_layer(
    path: Path, files: Files, reading: Reading, layer: str | None, progress: Progress
) -> Corpus:
    cutter = Cutter(rules_in(files.fields.get(DIALOGUES_BY, "")))
    for format in READABLE.values():
        if format.read_folder and files.with_suffix(*format.suffixes):
            reading.format = format.name
            format.read_folder(files, reading, layer, progress)
            break
    else:
        for paths in _corpus_files(files, layer, reading):
            _read_files(files, paths, reading, cutter, progress)
            if _has_annotation(reading):
                break
    _note_unread(files, reading)
    if not reading.dialogues:
        raise _failure(path, reading)
    for note in _unused_options(files, reading, cutter):
        reading.note(path, note)
    if reply_rows(reading.account):
        reading.layers += (REPLIES,)
    corpus = replace(assembled(files.root, reading), fields=files.fields)
    # A chat's reader takes no layer: its only one, the replies, is made afterwards.
    if not layer or corpus.layer or not corpus.account:
        return corpus
    if layer.lower() == REPLIES and REPLIES in corpus.layers:
        return replies_layer(corpus)
    if layer.lower() == REPLIES or REPLIES in corpus.layers:
        has = f"has only {REPLIES}" if corpus.layers else "records no replies"
        raise DiscvizError(f"{path}: no layer {layer!r}; it {has}")
    return corpus


def _failure(path: Path, reading: Reading) -> DiscvizError:
    """Why no dialogue was read. If the user could be asked how to read it, the type says so."""
    if not reading.problems:
        return DiscvizError(f"{path}: holds no dialogues in {_KINDS}")
    error = reading.shared.choice_needed or DiscvizError()
    error.args = (first_of(sorted(reading.problems, key=lambda one: not one.skipped)),)
    return error


def _unused_options(files: Files, reading: Reading, cutter: Cutter) -> Iterator[str]:
    if roles_in(files.fields) and reading.format not in RECORD_FORMATS:
        yield f"the choice of fields has no effect on {reading.format}"
    if ENCODING in files.fields and reading.format == "glozz":
        yield "the choice of an encoding has no effect on glozz"
    if reading.account and not any(dialogue.relations for dialogue in reading.dialogues):
        yield from cutter.notes()
    elif cutter.rules:
        yield "its dialogues stay as they are: only chats without annotation are cut"


def assembled(path: Path, reading: Reading) -> Corpus:
    """The corpus that has been read, with unique ids and one name for each label."""
    record = _shared_record(path, reading)
    dialogues = tuple(reading.dialogues)
    if len({dialogue.id for dialogue in dialogues}) < len(dialogues):
        namer = Namer()
        dialogues = tuple(replace(dialogue, id=namer(dialogue.id)) for dialogue in dialogues)
    corpus = Corpus(
        dialogues,
        reading.inventory or usual_inventory(dialogues),
        name=path.name if path.is_dir() else path.stem,
        format=reading.format,
        path=path,
        layer=reading.layer,
        layers=reading.layers,
        sources=reading.sources,
        problems=tuple(reading.problems),
        record=record,
        account=dict(+reading.account),
    )
    return with_inventory(corpus, corpus.inventory)


def _note_unread(files: Files, reading: Reading) -> None:
    """Tell of the files that were passed over, but would open by themselves."""
    suffixes = [suffix for one in READABLE.values() if one.read for suffix in one.suffixes]
    tried = files.opened | {Path(problem.file) for problem in reading.problems}
    # The tables in a STAC game's `segmented` and `unsegmented` only repeat its text.
    others = [
        path.relative_to(files.root).as_posix()
        for path in files.with_suffix(*suffixes, ".zip", ".discviz")
        if path not in tried
        and not is_readme(path)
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


def _corpus_files(files: Files, layer: str | None, reading: Reading) -> Iterator[list[Path]]:
    """The files of each rank, without copies of earlier ones in another format.

    A lone file is tried whatever its suffix.
    """
    taken: set[Path] = set()
    for _, formats in groupby(READABLE.values(), lambda one: one.rank):
        paths: list[Path] = []
        for one in formats:
            if one.choose:
                paths += one.choose(files, layer, reading)
            else:
                paths += files.with_suffix(*one.suffixes)
        if paths := [path for path in dict.fromkeys(paths) if path.with_suffix("") not in taken]:
            taken.update(path.with_suffix("") for path in paths)
            yield paths
    if not taken and files.paths == [files.root]:
        yield files.paths


def _has_annotation(reading: Reading) -> bool:
    links = sum(len(dialogue.relations) for dialogue in reading.dialogues)
    return links > _FEWEST_LINKS_PER_EDU * sum(len(dialogue.edus) for dialogue in reading.dialogues)


def _is_prediction(part: Reading) -> bool:
    marks = {one.by_model for dialogue in part.dialogues for one in dialogue.relations}
    return False not in marks and bool(marks or part.records)


def _read_files(
    files: Files, paths: list[Path], whole: Reading, cutter: Cutter, progress: Progress
) -> None:
    for path in paths:
        with logged(OSError):
            whole.count(files.root, min(files.size(path), MAX_FILE_BYTES), "bytes", MAX_TEXT_BYTES)
    # Progress counts the files if there are several, and otherwise the work within the one.
    by_file, within = (progress, silent) if len(paths) > 1 else (silent, progress)
    parts = {}
    for path in tracked(paths, by_file):
        part = parts[path] = whole.fresh()
        with part.part(path):
            _read_file(files, path, part, within)
    join_channels(parts)
    for path in tracked(paths, by_file):
        add_chats(path, parts[path], cutter, within)
    _ignore_metadata_files(parts)
    _drop_predictions(parts)
    _combine(files.root, parts, whole)


def _drop_predictions(parts: dict[Path, Reading]) -> None:
    """Leave out predictions that were saved beside the annotation, whose dialogues they repeat."""
    if any(part.dialogues and not _is_prediction(part) for part in parts.values()):
        for path in [path for path, part in parts.items() if _is_prediction(part)]:
            parts[path] = Reading()
            parts[path].note(path, "not read: it holds predictions; open it by itself")


def _combine(root: Path, parts: Mapping[Path, Reading], whole: Reading) -> None:
    """Add the files' readings to the whole.

    Where there are several files, documents and repeated ids get their file's name as a prefix.
    """
    ids = Counter(dialogue.id for part in parts.values() for dialogue in part.dialogues)
    for path, part in parts.items():
        whole.problems += part.problems
        whole.records += part.records
        whole.account.update(part.account)
        if part.dialogues and not whole.dialogues:
            whole.format, whole.sources = part.format, part.sources
        if len(parts) == 1:
            whole.dialogues += part.dialogues
            continue
        name = path.relative_to(root).with_suffix("").as_posix()
        whole.dialogues += (
            replace(
                dialogue,
                id=dialogue.id if ids[dialogue.id] == 1 else f"{name}/{dialogue.id}",
                document=f"{name}/{dialogue.document}",
            )
            for dialogue in part.dialogues
        )


def _ignore_metadata_files(parts: Mapping[Path, Reading]) -> None:
    """Drop the warnings on an export's lists of people, channels and so on, which hold no chat."""
    patterns = dict(part.metadata_files for part in parts.values() if part.metadata_files)
    for path, part in parts.items():
        if re.fullmatch(patterns.get(path.parent, ""), path.name):
            part.problems = [it for it in part.problems if not it.message.startswith(NO_DIALOGUES)]


def _read_file(files: Files, path: Path, reading: Reading, progress: Progress) -> None:
    suffix = path.suffix.lower()
    if shape := shape_of(files.utf8(path)):
        raise Fault(
            f"holds {shape.title}, which is read beside its gold corpus: drop it on that corpus in "
            "the window, or use `discviz evaluate GOLD FILE` (in Python, `evaluate(gold, path)`)"
        )
    for one in READABLE.values():
        fits = one.recognises(files, path) if one.recognises else suffix in one.suffixes
        if fits and one.read:
            reading.format = one.name
            one.read(files, path, reading, progress)
            if files.contradicts_utf8(path):
                chosen = files.fields[ENCODING]
                reading.note(path, f"read as {chosen}, but it is UTF-8 too; check its letters")
            return
    advice = "; save it as CSV" if suffix in (".xlsx", ".xls", ".ods") else ""
    raise Fault(f"{suffix} files are not read, only {_KINDS}{advice}")
