"""DISRPT: tokens and EDU starts in `.conllu`, and relations between token ranges in `.rels`."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from pathlib import Path
from typing import NamedTuple

from discviz.base.errors import DiscvizError, logged
from discviz.base.files import file_name
from discviz.base.limits import MAX_LINES
from discviz.base.progress import Progress, tracked
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import Dialogue, Edu, Features, Relation, Token
from discviz.formats.disk import Files
from discviz.formats.disrpt_writing import EXACT_TEXTS, HEADER, tokens_of, written_pair
from discviz.formats.fields import as_string
from discviz.formats.format import Format
from discviz.formats.names import stac_game
from discviz.formats.reading import Fault, Reading, check_count, check_size, is_event, shown
from discviz.structure.distribution import Distribution

Ranges = tuple[tuple[int, int], ...]
"""A unit's tokens, as half-open ranges counted from 0 in its document."""

_COMMENT = re.compile(rf"#\s*(newdoc[ _]id|speaker|{EXACT_TEXTS})\s*=\s*(.*)")
_RANGE = re.compile(r"\s*([0-9]{1,9})(?:-([0-9]{1,9}))?\s*")
_NEEDED = ("doc", "unit1_toks", "unit2_toks", "dir")
LAST_COLUMN = "last column"
"""The name of the feature that holds a column which a system has added after `label`."""
_FRAMEWORK = re.compile(r"\b[a-z]{3}\.(sdrt|dep|e?rst|pdtb|iso)\.")
_CHILD_TO_PARENT = ("dep", "rst", "erst")
"""The frameworks whose arrows run the other way from SDRT's."""


class _Word(NamedTuple):
    columns: list[str]
    speaker: str
    head: int
    """The place of its syntactic head in the document; -1 for none."""


@dataclass
class _Text:
    """A document of a `.conllu` file."""

    words: list[_Word] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)
    """The position of each segment's first word."""
    exact: dict[str, str] = field(default_factory=dict)
    """The texts in the comment `EXACT_TEXTS`, by the EDU's position."""


class _Arrow(NamedTuple):
    """A row of a `.rels` file."""

    line: int
    source: Ranges
    target: Ranges
    label: str
    features: Features
    words: dict[Ranges, str]
    """The texts of the two ends."""


def _lines(text: str) -> list[str]:
    # Not `splitlines`: tokens may hold Unicode's other separators.
    return re.split(r"\r\n|\r|\n", text)


def _read_conllu(text: str, name: str) -> dict[str, _Text]:
    documents: defaultdict[str, _Text] = defaultdict(_Text)
    speaker, sentence = "", 0
    for number, line in enumerate(_lines(text), 1):
        if comment := _COMMENT.match(line.rstrip()):
            if comment[1] == "speaker":
                speaker = comment[2]
            elif comment[1] == EXACT_TEXTS:
                documents[name].exact = _exact_texts(comment[2], number)
            else:
                name, speaker = comment[2], ""
        elif line.strip() and not line.startswith("#"):
            columns = line.rstrip().split("\t")
            if len(columns) != 10:
                raise Fault(f"line {number}: {len(columns)} tab-separated columns, not 10")
            # Contractions (1-2) and empty nodes (1.1) are not counted.
            if columns[0].isdecimal():
                document = documents[name]
                place = len(document.words)
                if columns[0] == "1":
                    sentence = place
                if not place or "Seg=B-seg" in columns[9] or "BeginSeg=Yes" in columns[9]:
                    document.starts.append(place)
                head = int(columns[6]) if columns[6].isdecimal() and len(columns[6]) < 9 else 0
                document.words.append(_Word(columns, speaker, sentence + head - 1 if head else -1))
    if not documents:
        raise Fault("holds no tokens")
    return documents


def _exact_texts(written: str, line: int) -> dict[str, str]:
    try:
        return {key: as_string(text, "a text") for key, text in json.loads(written).items()}
    except (AttributeError, Fault, ValueError) as error:
        raise Fault(f"line {line}: {EXACT_TEXTS} is not a JSON object of texts") from error


def _ranges(cell: str, line: int) -> Ranges:
    found = [_RANGE.fullmatch(part) for part in cell.split(",")]
    ranges = sorted((int(m[1]) - 1, int(m[2] or m[1])) for m in found if m)
    if len(ranges) < len(found) or not all(0 <= start < end for start, end in ranges):
        raise Fault(f"line {line}: {shown(cell)} is not a range of tokens")
    return tuple(ranges)


def _arrow(header: list[str], cells: list[str], line: int, framework: str) -> _Arrow:
    row = dict(zip(header, cells, strict=False))
    if len(row) < len(set(header) - {""}) + ("" in header):
        raise Fault(f"line {line}: {len(cells)} tab-separated columns, not {len(header)}")
    if row["dir"] not in ("1>2", "1<2"):
        raise Fault(f"line {line}: dir is {shown(row['dir'])}, not 1>2 or 1<2")
    ends = [_ranges(row[f"unit{n}_toks"], line) for n in "12"]
    words = [row.get(f"unit{n}_txt", "").replace(" <*> ", " ") for n in "12"]
    first_is_parent = "1<2" if framework in _CHILD_TO_PARENT else "1>2"
    source, target = ends if row["dir"] == first_is_parent else ends[::-1]
    label = row.get("orig_label", "").strip("_") or row.get("label", "")
    others = (name for name in ("rel_type", "label") if row.get(name, label) not in (label, "none"))
    features = tuple((name, row[name]) for name in others)
    if cells[-1] and (len(cells) > len(header) or header[-1] not in HEADER):
        features += ((LAST_COLUMN, cells[-1]),)
    return _Arrow(line, source, target, label, features, dict(zip(ends, words, strict=True)))


def _read_rels(text: str, framework: str) -> dict[str, list[_Arrow]]:
    """Each document's arrows."""
    documents = defaultdict(list)
    header: list[str] = []
    for number, line in enumerate(_lines(text), 1):
        cells = [cell.strip() for cell in line.split("\t")]
        names = [cell.lower() for cell in cells]
        if all(name in names for name in _NEEDED):
            header = names
        elif header and any(cells):
            arrow = _arrow(header, cells, number, framework)
            documents[cells[header.index("doc")]].append(arrow)
    if not header:
        raise Fault(
            f"not a DISRPT table: no line has the tab-separated columns {', '.join(_NEEDED)}"
        )
    return documents


def _units(text: _Text, arrows: list[_Arrow]) -> list[Ranges]:
    """The units that relations name, and each segment that none of them covers."""
    size = len(text.words)
    for arrow in arrows:
        if (last := max(end for _, end in (*arrow.source, *arrow.target))) > size:
            raise Fault(f"line {arrow.line}: token {last} is past the document's {size} tokens")
    linked = {unit for arrow in arrows for unit in arrow.words}
    check_size(len(linked))
    # Units may overlap, and each gets its own copy of its tokens.
    tokens_in_units = sum(end - start for unit in linked for start, end in unit)
    check_count(tokens_in_units, "tokens in its units", MAX_LINES)
    covered = bytearray(size)
    for start, end in {piece for unit in linked for piece in unit}:
        covered[start:end] = b"\1" * (end - start)
    segments = pairwise([*text.starts, size])
    unlinked = [(segment,) for segment in segments if 1 not in covered[slice(*segment)]]
    check_size(len(linked) + len(unlinked))
    return sorted([*linked, *unlinked])


def _edus(name: str, text: _Text, arrows: list[_Arrow]) -> dict[Ranges, Edu]:
    words = text.words
    # Spans count characters in the tokens joined by spaces.
    offsets = list(accumulate((len(word.columns[1]) + 1 for word in words), initial=0))
    has_syntax = any(word.columns[2:8] != ["_"] * 6 for word in words)
    edus = {}
    for index, unit in enumerate(_units(text, arrows)):
        places = dict.fromkeys(place for piece in unit for place in range(*piece))
        tokens = tuple(
            Token(columns[1], columns[2], columns[3], columns[5], columns[7], head not in places)
            for columns, _, head in map(words.__getitem__, places)
        )
        speaker, forms = words[unit[0][0]].speaker, [token.form for token in tokens]
        said = text.exact.get(str(index))
        if said is None or tokens_of(said) != forms:  # The tokens may have been edited since.
            said = " ".join(forms)
        edus[unit] = Edu(
            f"{name}:{index}",
            speaker,
            said,
            tuple((offsets[start], offsets[end] - 1) for start, end in unit),
            event=is_event(speaker, said),
            tokens=tokens if has_syntax else (),
        )
    return edus


def _dialogue(name: str, text: _Text | None, arrows: list[_Arrow]) -> Dialogue:
    if text:
        edus = _edus(name, text, arrows)
    else:
        words = {unit: said for arrow in arrows for unit, said in arrow.words.items()}
        edus = {unit: Edu(f"{name}:{n}", "", words[unit]) for n, unit in enumerate(sorted(words))}
    relations = []
    for index, arrow in enumerate(arrows):
        ends = edus[arrow.source].id, edus[arrow.target].id
        relations.append(Relation(f"{name}:r{index}", *ends, arrow.label, features=arrow.features))
    game = stac_game(name) or name
    return Dialogue(name, tuple(edus.values()), (), tuple(relations), name, game, document=name)


def _pairs(files: Files) -> dict[Path, Path | None]:
    """Each `.rels` with the `.conllu` of its name, if any. A lone `.conllu` stands for itself."""
    asked = files.with_suffix(".rels", ".conllu")
    near = {
        (path.with_suffix(""), path.suffix.lower()): path
        for folder in {path.parent for path in asked}
        for path in files.beside(folder)
    }
    return {
        near.get((path.with_suffix(""), ".rels"), path): near.get((path.with_suffix(""), ".conllu"))
        for path in asked
    }


def _other_conllu(files: Files, path: Path, names: Collection[str]) -> Path | None:
    """A `.conllu` of another name, in the same folder, that holds these documents."""
    for other in files.beside(path.parent):
        if other.suffix.lower() == ".conllu":
            with logged(DiscvizError):
                if set(names) <= set(re.findall(r"newdoc[ _]id\s*=\s*(\S+)", files.text(other))):
                    return other
    return None


def _choose(files: Files, layer: str | None, reading: Reading) -> list[Path]:
    return list(reading.once(_pairs, lambda: _pairs(files)))


def _framework(path: Path) -> str:
    named = _FRAMEWORK.search(f"{path.name} {path.parent.name}".lower())
    return named[1] if named else ""


def _runs_backward(documents: Iterable[list[_Arrow]]) -> bool:
    backward = [arrow.source > arrow.target for arrows in documents for arrow in arrows]
    return sum(backward) * 2 > len(backward)


def read(files: Files, path: Path, reading: Reading, progress: Progress) -> None:
    conllu = reading.once(_pairs, lambda: _pairs(files))[path]
    framework = _framework(path)
    is_rels = path.suffix.lower() == ".rels"
    rels = _read_rels(reading.counted_text(files, path), framework) if is_rels else {}
    borrowed = _other_conllu(files, path, rels) if rels and not conllu else None
    if borrowed and {borrowed, borrowed.with_suffix(path.suffix)}.issubset(files.paths):
        reading.note(path, f"not read: it repeats the documents of {borrowed.stem}")
        return
    texts: dict[str, _Text] = {}
    if source := conllu or borrowed:
        try:
            texts = _read_conllu(reading.counted_text(files, source), source.stem)
        except Fault as error:
            raise Fault(str(error) if source == path else f"{source.name}: {error}") from error
    elif not rels:
        raise Fault(f"it has no relations, and {path.stem}.conllu is missing")
    else:
        lacks = "speakers, syntax and EDUs that no relation touches"
        reading.note(path, f"{path.stem}.conllu is missing, and with it {lacks}")
    if not framework and _runs_backward(rels.values()):
        advice = "if it is RST or dependencies, name it as DISRPT does: eng.rst.NAME, eng.dep.NAME"
        reading.note(path, f"read as SDRT, but most links run backward; {advice}")
    if borrowed:
        texts = {name: text for name, text in texts.items() if name in rels}
    reading.count_dialogues(path, len(texts or rels))
    for name in tracked(list(dict.fromkeys([*texts, *rels])), progress):
        with reading.part(path, f"document {name}"):
            if texts and name not in texts:
                raise Fault(f"line {rels[name][0].line}: it is not in the .conllu file")
            reading.add(path, _dialogue(name, texts.get(name), rels.get(name, [])))


def write(corpus: Corpus, distribution: Distribution, path: Path) -> dict[Path, bytes]:
    """`path` names one of the two files, or else a folder for them."""
    if path.suffix.lower() not in DISRPT.suffixes:
        path /= f"{file_name(path.absolute().name)}.rels"
    rels = path if path.suffix.lower() == ".rels" else path.with_suffix(".rels")
    return written_pair(corpus, distribution, rels, _framework(rels) in _CHILD_TO_PARENT)


DISRPT = Format(
    "disrpt",
    "DISRPT",
    (".rels", ".conllu"),
    read,
    choose=_choose,
    write_files=write,
    holds=("unlinked EDUs",),
)
