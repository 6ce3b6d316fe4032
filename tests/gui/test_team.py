"""Handing out, gathering and the tables, in the window."""

import csv
import shutil
import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialogButtonBox, QToolButton

import discviz
from discviz.base.paths import SAMPLE_DATA
from discviz.gui.analysis.links import LinkList
from discviz.gui.common import choose as dialogs
from discviz.gui.team import rounds
from discviz.gui.team.dialog import GatherDialog, HandOutDialog
from discviz.gui.team.tables import TeamPage
from discviz.project import editing
from tests.gui.driving import choose, click, entries, panel, press
from tests.gui.editing.conftest import Desk

BUTTONS = QDialogButtonBox.StandardButton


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
        return window.panel("team").findChild(TeamPage)

    return run


def chain(path, place, label, done=True):
    """In a hand-out, link each EDU of one dialogue to the one before it."""
    with discviz.edit(path) as work:
        dialogue = work.dialogues[place]
        for at in range(1, len(dialogue.edus)):
            work.link(dialogue.id, at - 1, at, label)
        if done:
            work.review(dialogue.id)


def preview(window):
    (dialog,) = (each for each in window.findChildren(GatherDialog) if each.isVisible())
    return dialog


def answer_preview(window, button=BUTTONS.Ok):
    click(preview(window).findChild(QDialogButtonBox).button(button))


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
        chain(path, 2, label)
    monkeypatch.setattr(dialogs, "several", lambda *_: paths[:1])
    window.commands["team.gather"].trigger()
    answer_preview(window)
    window.dropped.emit(paths)
    answer_preview(window)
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


def test_gather_shows_the_counts_first_and_cancel_changes_nothing(window, hand_out, tmp_path):
    page, project = hand_out("ann"), window.workspace.document.project
    chain(path := tmp_path / "ann.discviz", 0, "Result")
    chain(path, 1, "Result", done=False)
    links = sum(len(each.edus) - 1 for each in window.workspace.document.dialogues[:2])
    before = project.state
    window.dropped.emit([path])
    grid = preview(window).grid
    shown = {grid.horizontalHeaderItem(n).text(): grid.item(0, n).text() for n in range(5)}
    assert shown == {
        "Person": "ann",
        "Added": str(links),
        "Changed": "0",
        "Removed": "0",
        "Newly done": "1",
    }
    assert project.state is before
    answer_preview(window, BUTTONS.Cancel)
    assert project.state is before
    assert entries(window) == ["hand out to ann"]
    assert not any(each.relations for each in discviz.load(project.path, layer="ann").dialogues)

    window.dropped.emit([path])
    answer_preview(window)
    assert sum(len(each.relations) for each in project.layers["ann"].dialogues) == links
    assert page.table.cell("ann", "Done").value == 1
    window.dropped.emit([path])
    assert window.banners.text("added") == "Nothing new in 1 file."
    assert entries(window) == ["hand out to ann", "gather the work of ann"]


def test_a_gathering_is_one_entry_that_ctrl_z_takes_back(qtbot, window, hand_out, tmp_path):
    hand_out("ann, bob", overlap=2)
    paths = [tmp_path / "ann.discviz", tmp_path / "bob.discviz"]
    for path in paths:
        chain(path, 0, "Result")
        chain(path, 1, "Comment")
    space = window.workspace
    before = {name: layer.dialogues for name, layer in space.layers.items()}
    window.dropped.emit(paths)
    answer_preview(window)
    assert entries(window)[1:] == ["gather the work of ann, bob"]
    assert space.layers["bob"].dialogues != before["bob"]
    Desk(window, qtbot).press("Ctrl+Z")
    assert {name: layer.dialogues for name, layer in space.layers.items()} == before
    window.dropped.emit(paths)
    answer_preview(window)
    assert space.layers["bob"].dialogues[1].relations[0].label == "Comment"


@pytest.mark.parametrize("change", ["mark", "cut"])
def test_work_that_is_in_none_of_the_counts_is_still_gathered(window, hand_out, tmp_path, change):
    hand_out("ann")
    chain(path := tmp_path / "ann.discviz", 0, "Result")
    window.dropped.emit([path])
    answer_preview(window)
    with discviz.edit(path) as work:
        if change == "mark":
            work.review(work.dialogues[0].id, False)
        else:
            work.split_dialogue(work.dialogues[1].id, len(work.dialogues[1].edus) - 1)
        theirs = [(each.id, each.done) for each in work.dialogues]
    window.dropped.emit([path])
    answer_preview(window)
    assert [(each.id, each.done) for each in window.workspace.layers["ann"].dialogues] == theirs


@pytest.fixture
def proposed(qtbot, window, hand_out, open_window, tmp_path):
    """The lead's desk, with gold, after ann has retyped one EDU and changed another's speaker."""
    hand_out("ann, bob", overlap=2)
    paths = [tmp_path / "ann.discviz", tmp_path / "bob.discviz"]
    for path in paths:
        chain(path, 0, "Result")
    lead = Desk(window, qtbot)
    window.dropped.emit(paths)
    answer_preview(window)
    window.commands["curation.start"].trigger()
    lead.press("Return")

    ann = Desk(open_window(paths[0]), qtbot)
    ann.press("Home E Ctrl+A")
    ann.type("something else")
    ann.press("Return End E Tab Ctrl+A")
    ann.type("zoe")
    ann.press("Return")
    ann.window.close()
    window.dropped.emit(paths)
    answer_preview(window)
    return lead


def corrected_in(space):
    """The layers that have ann's words, and those that have her speaker."""
    firsts = {name: layer.dialogues[0].edus for name, layer in space.layers.items()}
    return (
        {name for name, edus in firsts.items() if edus[0].text == "something else"},
        {name for name, edus in firsts.items() if edus[-1].speaker == "zoe"},
    )


@pytest.mark.parametrize("by", ["click", "key"])
@pytest.mark.parametrize(("title", "key"), [("Accept", "A"), ("Reject", "Del")])
def test_an_annotators_corrections_are_proposals_whose_answers_can_be_undone(
    proposed, title, key, by
):
    window, space, conflicts = proposed.window, proposed.space, panel(proposed.window, "conflicts")
    assert window.banners.text("conflicts") == "2 proposals to look at."
    assert corrected_in(space) == ({"ann"}, {"ann"})
    assert {"ann", "bob", space.document.project.state.curation["gold"]} < set(space.layers)
    links = {name: layer.dialogues[0].relations for name, layer in space.layers.items()}
    button = conflicts.take if title == "Accept" else conflicts.keep
    edited = space.document.project.edited
    proposed.press("Ctrl+Shift+U")
    assert (button.text(), space.document.project.edited) == (title, edited)
    for _ in range(2):
        if by == "click":
            click(button)
        else:
            proposed.press(key)
    everyone = set(space.layers) if title == "Accept" else set()
    assert corrected_in(space) == (everyone, everyone)
    assert (conflicts.shown, window.banners.text("conflicts")) == ([], "")
    assert {name: layer.dialogues[0].relations for name, layer in space.layers.items()} == links
    assert entries(window)[-2:] == [f"{title.lower()} 1 proposal of ann"] * 2
    proposed.press("Ctrl+Z Ctrl+Z")
    assert corrected_in(space) == ({"ann"}, {"ann"})
    assert [each.kind for each in conflicts.shown] == ["proposal"] * 2


@pytest.mark.threads
def test_a_slow_edit_that_ends_during_a_hand_out_follows_it(window, hand_out, settle, monkeypatch):
    document, writing = window.workspace.document, threading.Event()
    write = rounds.hand_out

    def work(state, _):
        assert writing.wait(10)
        return editing.add_empty_layer(state, document.project.edited, "late")

    def slowly(*arguments):
        done = write(*arguments)
        writing.set()
        while job.running:
            threading.Event().wait(0.01)
        return done

    monkeypatch.setattr(rounds, "hand_out", slowly)
    job = document.edit_in_background(work, document.commit)
    hand_out("ann")
    settle(window)
    assert entries(window) == ["hand out to ann", "add the layer late"]
