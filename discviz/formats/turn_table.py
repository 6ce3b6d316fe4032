"""A table with one row for each turn, which the importer for records reads."""

from pathlib import Path

from discviz.base.progress import Progress
from discviz.formats import chat
from discviz.formats.disk import Files
from discviz.formats.format import Format
from discviz.formats.options import roles_in
from discviz.formats.reading import Reading
from discviz.formats.records.choice import CUT, roles_to_find
from discviz.formats.records.finding import in_table
from discviz.formats.records.read import read_records
from discviz.formats.tables import SUFFIXES, choose_tables, role_table


def _recognises(files: Files, path: Path) -> bool:
    suffix = path.suffix.lower()
    if suffix in (*chat.SUFFIXES, ""):
        # Spreadsheets save tab-separated tables as .txt.
        roles = roles_in(files.fields)
        if roles and all(name.isdigit() for role, name in roles.items() if role != CUT):
            return True
        found = role_table(files.text(path), roles_to_find(roles)).columns
        return found.keys() >= ({"text"} if "text" in roles else {"speaker", "text"})
    return suffix in SUFFIXES


def read(files: Files, path: Path, reading: Reading, progress: Progress) -> None:
    found = in_table(reading.counted_text(files, path), roles_to_find(roles_in(files.fields)))
    read_records(files, path, reading, found, progress)


TURNS = Format(
    "turns", "Table of turns", SUFFIXES, read, _recognises, choose_tables, rank=2, catch_all=True
)
