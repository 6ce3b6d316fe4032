"""What reaches the terminal, and what is run on the user's system."""

import io
import os
import sys

import pytest

from discviz.base import qt_libraries
from discviz.base.paths import SAMPLE_DATA
from discviz.cli._shared import progress_bar, warn
from tests.cli.test_parse import run
from tests.formats.builders import flat, put

CONTROLS = "\x1b]0;title\x07\x9b2J\r"
SPELLED = r"\x1b]0;title\x07\x9b2J\x0d"


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "arguments",
    [["check", "c.json"], ["stats", f"{CONTROLS}.json"], ["stats", "c.json", f"x{CONTROLS}"]],
)
def test_control_characters_are_spelled_out(capsys, tmp_path, arguments):
    put(tmp_path / "c.json", [flat(f"a{CONTROLS}b", links=[(0, 1, "QAP"), (1, 0, "QAP")])])
    _, out, err = run(capsys, *arguments)
    assert r"\x1b]0;title\x07\x9b2J" in out + err
    assert set(out + err).isdisjoint("\x1b\x07\x9b\r")


def test_a_warning_beside_a_progress_bar_is_spelled_out_too(monkeypatch):
    terminal = Terminal()
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setattr(sys, "__stderr__", terminal)
    with progress_bar("Working"):
        warn(CONTROLS)
    assert SPELLED in terminal.getvalue()
    assert "\x1b[" in terminal.getvalue()


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("evalute a.json b.json", "did you mean `discviz evaluate`?"),
        ("prase --help", "did you mean `discviz parse`?"),
        ("stat", "did you mean `discviz stats`?"),
        ("lost.json", "see `discviz --help`"),
    ],
)
def test_a_mistyped_command_gets_a_suggestion(capsys, typed, advice):
    status, _, err = run(capsys, *typed.split())
    assert status == 2
    assert err == f"discviz: {typed.split()[0]}: no such file, folder or command; {advice}\n"


@pytest.fixture
def installed(monkeypatch):
    """The commands that a Debian without Qt's libraries is given, under start.py."""
    commands = []
    monkeypatch.setenv("DISCVIZ_OFFER_LIBRARIES", "1")
    monkeypatch.setattr(qt_libraries, "missing_libraries", lambda window: ["libEGL.so.1"])
    monkeypatch.setattr(qt_libraries.shutil, "which", lambda name: name)
    monkeypatch.setattr(qt_libraries.subprocess, "run", lambda words, **_: commands.append(words))
    monkeypatch.setattr(os, "geteuid", lambda: 0, raising=False)
    return commands


@pytest.mark.parametrize(
    ("user", "stdin", "programs"),
    [
        (1000, Terminal("y\n"), ["sudo", "sudo"]),
        (1000, Terminal("\n"), []),
        (1000, io.StringIO("y\n"), []),
        (0, Terminal("n\n"), []),
        (0, io.StringIO(), ["apt-get", "apt-get"]),
    ],
)
def test_libraries_are_installed_on_a_yes_or_by_root_with_no_terminal(
    installed, monkeypatch, user, stdin, programs
):
    monkeypatch.setattr(os, "geteuid", lambda: user)
    monkeypatch.setattr(sys, "stdin", stdin)
    qt_libraries.offer_to_install()
    assert [words[0] for words in installed] == programs


def test_libraries_are_offered_only_by_a_command_that_uses_qt(installed, qapp, capsys, monkeypatch):
    monkeypatch.setattr("discviz.gui.app.run", lambda path, layer, fields: 0)
    run(capsys, "stats", SAMPLE_DATA)
    assert installed == []
    run(capsys, "render", SAMPLE_DATA, "-o", "f.dot", "--lanes", "gold")
    assert installed[-1] == ["apt-get", "install", "-y", "libegl1"]
    installed.clear()
    run(capsys, SAMPLE_DATA)
    assert len(installed) == 2
