"""Handing out, gathering and the tables, in the window."""

import csv
import shutil

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialogButtonBox, QToolButton

from discviz.base.paths import SAMPLE_DATA
from discviz.gui.analysis.links import LinkList
from discviz.gui.common import choose as dialogs
from discviz.gui.team.dialog import HandOutDialog
from discviz.gui.team.tables import TeamPage
from tests.gui.driving import choose, click, press
from tests.project.test_team import chained, edit


@pytest.fixture
def hand_out(qtbot, window, tmp_path, monkeypatch):
    monkeypatch.setattr(dialogs, "folder", lambda *_: tmp_path)

    def run(names, overlap=1, blind=False):
        window.commands["team.hand_out"].trigger()
        dialog = next(it for it in window.findChildren(HandOutDialog) if it.isVisible())
        dialog.activateWindow()
        qtbot.waitUntil(dialog.isActiveWindow)
        dialog.people.clear()
        go = dialog.buttons.button(QDialogButtonBox.StandardButton.Ok)
        assert not go.isEnabled()
        QTest.keyClicks(dialog.people, names)
        for _ in range(overlap - 1):
            QTest.keyClick(dialog.overlap, Qt.Key.Key_Up)
        if blind:
            QTest.keyClick(dialog.blind, Qt.Key.Key_Space)
        click(go)
        return window.findChild(TeamPage)

    return run


def click_cell(page, row, column):
    place = [each[0].text for each in page.table.rows].index(row), page.table.header.index(column)
    index = page.grid.model().index(place[0], place[1] - 1)
    page.grid.scrollTo(index)
    click(page.grid.viewport(), page.grid.visualRect(index).center())


def test_work_goes_out_comes_back_and_is_compared(window, hand_out, tmp_path, monkeypatch):
    page, space = hand_out("ann, bob", overlap=2), window.workspace
    assert page.table.cell("bob", "Not begun").value == len(space.document.dialogues)
    paths = [tmp_path / "ann.discviz", tmp_path / "bob.discviz"]
    for path, label in zip(paths, ("Result", "Comment"), strict=True):
        edit(path, 2, chained(label))
    monkeypatch.setattr(dialogs, "several", lambda *_: paths[:1])
    window.commands["team.gather"].trigger()
    window.dropped.emit(paths)
    assert window.banners.text("added") == "Gathered the work of bob."
    assert [page.table.cell(name, "Done").value for name in ("ann", "bob")] == [1, 1]

    choose(page.choice, "Agreement by pair")
    assert page.table.cell("ann, bob", "Link F1").value == 1
    click_cell(page, "ann, bob", "Labelled F1")
    links, third = window.docks["team"].findChild(LinkList), space.document.dialogues[2]
    assert len(links.hits) == len(third.edus) - 1
    click(links.view.viewport(), links.view.visualRect(links.view.model().index(0, 1)).center())
    assert space.dialogue == third

    choose(page.choice, "Work by dialogue")
    monkeypatch.setattr(dialogs, "new", lambda *_: tmp_path / "work.csv")
    click(next(it for it in page.findChildren(QToolButton) if it.text() == "Export table…"))
    rows = list(csv.DictReader((tmp_path / "work.csv").read_text("utf-8-sig").splitlines()))
    assert [row["ann"] for row in rows[1:3]] == ["handed out", "done"]


def test_only_the_filtered_dialogues_are_handed_out_and_then_the_rest(window, hand_out):
    space = window.workspace
    space.set_shown(frozenset(each.id for each in space.document.dialogues[:3]))
    hand_out("ann")
    space.set_shown(None)
    page = hand_out("bob")
    counts = [page.table.cell(name, "Handed out").value for name in ("ann", "bob")]
    assert counts == [3, len(space.document.dialogues) - 3]


def test_a_blind_handout_stays_blind(hand_out, open_window, tmp_path):
    hand_out("ann", blind=True)
    window = open_window(tmp_path / "ann.discviz")
    modifiers = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier
    press(window, Qt.Key.Key_B, modifiers)
    assert window.workspace.blind
    assert list(window.workspace.layers) == ["ann"]
    assert not window.commands["team.gather"].isEnabled()
    window.files.open(shutil.copytree(SAMPLE_DATA / "game1", tmp_path / "own"))
    assert not window.workspace.blind
