"""A table with one row for each turn, which the importer for records reads."""

from pathlib import Path

from discviz.base.progress import Progress
from discviz.formats import chat
from discviz.formats.disk import Files
from discviz.formats.format import Format
from discviz.formats.reading import Reading
from discviz.formats.records.choice import HEADINGS, roles_to_find
from discviz.formats.records.finding import in_table
from discviz.formats.records.read import read_records
from discviz.formats.tables import SUFFIXES, choose_sheets, read_sheet


def _recognises(files: Files, path: Path) -> bool:
    suffix = path.suffix.lower()
    # Spreadsheets save tab-separated tables as .txt.
    if suffix in (*chat.SUFFIXES, ""):
        return read_sheet(files.text(path), HEADINGS).headings.keys() >= {"speaker", "text"}
    return suffix in SUFFIXES


def read(files: Files, path: Path, reading: Reading, progress: Progress) -> None:
    text = files.text(path)
    reading.count_lines(path, text)
    read_records(files, path, reading, in_table(text, roles_to_find(reading.fields)), progress)


TURNS = Format(
    "turns", "Table of turns", SUFFIXES, read, _recognises, choose_sheets, rank=2, catch_all=True
)
