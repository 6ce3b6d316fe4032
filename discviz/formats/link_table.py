"""A table with one row for each link."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from discviz.base.limits import MAX_EDUS
from discviz.base.progress import Progress
from discviz.discourse.corpus import Corpus
from discviz.discourse.dialogue import NOTE, Dialogue, Edu, Relation, feature
from discviz.discourse.labels import spelling_key
from discviz.formats.disk import Files
from discviz.formats.fields import as_flag, as_index
from discviz.formats.flat_json import flattened
from discviz.formats.format import Format
from discviz.formats.names import stac_game
from discviz.formats.reading import Fault, Reading, numbered_edu
from discviz.formats.spelling import Speller
from discviz.formats.tables import SUFFIXES, choose_tables, csv_text, role_table, unguarded
from discviz.structure.distribution import Distribution

_ENDS = ("source", "target")
_COLUMNS = (
    "dialogue",
    *_ENDS,
    "label",
    *(f"{end}_{part}" for end in _ENDS for part in ("speaker", "text")),
    "by_model",
    "note",
)
_ROLES = {column: spelling_key(column) for column in _COLUMNS}


def write(corpus: Corpus, distribution: Distribution) -> bytes:
    spell = Speller(corpus)

    def rows() -> Iterator[tuple[object, ...]]:
        yield _COLUMNS
        for dialogue in corpus.dialogues:
            for x, y, one in flattened(dialogue, distribution, corpus.inventory):
                source, target = dialogue.edus[x], dialogue.edus[y]
                ends = source.speaker, source.text, target.speaker, target.text
                marks = "yes" if one.by_model else "", feature(one.features, NOTE)
                yield dialogue.id, x, y, spell(one), *ends, *marks

    return csv_text(rows()).encode(errors="replace")


def _recognises(files: Files, path: Path) -> bool:
    if path.suffix.lower() not in SUFFIXES:
        return False
    return role_table(files.text(path), _ROLES).columns.keys() >= {*_ENDS, "label"}


def read(files: Files, path: Path, reading: Reading, progress: Progress) -> None:
    table = role_table(reading.counted_text(files, path), _ROLES)
    edus: defaultdict[str, dict[int, Edu]] = defaultdict(dict)
    relations: defaultdict[str, list[Relation]] = defaultdict(list)
    name = path.stem
    for line, cells in table.rows():
        cell = defaultdict(str, {role: unguarded(cells[i]) for role, i in table.columns.items()})
        # Spreadsheets name a dialogue on its first row only.
        name = cell["dialogue"].strip() or name
        if not (cell["label"] or cell["source_text"] or cell["target_text"]):
            raise Fault(f"line {line}: not a link: it has no label")
        ends = []
        for end in _ENDS:
            index = as_index(cell[end].strip(), f"line {line}: {end}", MAX_EDUS)
            edu = numbered_edu(name, index, cell[f"{end}_speaker"].strip(), cell[f"{end}_text"])
            ends.append(edus[name].setdefault(index, edu).id)
        relations[name].append(
            Relation(
                f"{name}:r{len(relations[name])}",
                ends[0],
                ends[1],
                cell["label"].strip(),
                features=((NOTE, cell["note"]),) if cell["note"].strip() else (),
                by_model=as_flag(cell["by_model"], f"line {line}: by_model"),
            )
        )
    # Every position up to the highest becomes an EDU, so a few rows could fill the memory.
    if sum(max(known) for known in edus.values()) > MAX_EDUS + 100 * sum(map(len, edus.values())):
        raise Fault("source and target are too far apart to be the positions of EDUs")
    reading.count_dialogues(path, len(edus))
    for name, known in edus.items():
        units = tuple(known.get(i) or numbered_edu(name, i, "", "") for i in range(max(known) + 1))
        game = stac_game(name) or name
        reading.add(path, Dialogue(name, units, (), tuple(relations[name]), name, game, name))
    lacks = "the EDUs that no link touches" if edus else "any row"
    reading.note(path, f"this table of links lacks {lacks}")


CSV = Format(
    "csv",
    "CSV table of links",
    SUFFIXES,
    read,
    _recognises,
    choose_tables,
    rank=2,
    write=write,
    holds=("model marks", "link notes"),
)
