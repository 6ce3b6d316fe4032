"""One new file adds a format everywhere."""

import sys

import pytest

from discviz import formats
from discviz.formats.format import discover
from tests.formats.builders import content, flat, put
from tests.formats.test_commands import run

TOY = """
from discviz.discourse.dialogue import Dialogue, Edu
from discviz.formats.format import Format


def read(files, path, reading, progress):
    lines = files.text(path).splitlines()
    edus = tuple(Edu(str(n), *line.split("|")) for n, line in enumerate(lines))
    reading.add(path, Dialogue(path.stem, edus))


def write(corpus, distribution):
    return "".join(f"{e.speaker}|{e.text}\\n" for d in corpus.dialogues for e in d.edus).encode()


TOY = Format("toy", "Toy lines", (".toy",), read, write=write, holds=("unlinked EDUs",))
"""


@pytest.fixture(autouse=True)
def toy(tmp_path):
    formats.__path__.append(str(put(tmp_path / "more/toy.py", TOY).parent))
    discover(formats.__name__)
    yield
    formats.__path__.pop()
    del sys.modules["discviz.formats.toy"]
    discover(formats.__name__)


@pytest.mark.parametrize("opened", ["in/a.TOY", "in"])
def test_it_is_read_by_its_suffix(tmp_path, opened):
    put(tmp_path / "in/a.TOY", "al|hi\nbo|ho\n")
    corpus = formats.load(tmp_path / opened)
    assert corpus.format == "toy"
    assert content(corpus.dialogues[0])[0] == [("al", "hi"), ("bo", "ho")]


@pytest.mark.parametrize("arguments", [["out", "--to", "toy"], ["out.toy"]])
def test_convert_writes_it_and_says_what_it_cannot_hold(capsys, tmp_path, arguments):
    out = tmp_path / arguments[0]
    result = run(capsys, "convert", put(tmp_path / "a.json", [flat(note="n")]), out, *arguments[1:])
    assert out.read_bytes() == b"A|any ore?\nB|no\n"
    assert "Left out: 1 note on EDUs and dialogues." in result.err
    assert "Toy lines" in run(capsys, "formats").out


def test_predictions_are_not_written_where_their_mark_would_be_lost(capsys, tmp_path):
    source = put(tmp_path / "a.json", [flat()])
    result = run(capsys, "parse", source, "-o", tmp_path / "out", "--to", "toy")
    assert "would pass for a person's" in result.err
    assert "toy" in run(capsys, "parse", source, "-o", tmp_path / "out", "--to", "other").err
    assert not (tmp_path / "out").exists()
