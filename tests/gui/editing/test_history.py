"""The history in the window, and the edits that it must keep apart."""

import getpass
import json
import threading
import time

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QInputDialog, QMessageBox

import discviz
from discviz.decoding.rules import parse_rule
from discviz.gui.common import choose
from discviz.gui.files import updating
from tests.gui.driving import click, entries, message, panel
from tests.gui.editing.conftest import TURNS, Desk
from tests.gui.editing.test_labels import accept, editor, rename, select
from tests.gui.test_files import answer
from tests.project import helpers

LINES = ["ok", "anyone have wood", "no", "sheep then?", "ok"]


@pytest.fixture
def cut(open_window, qtbot, tmp_path):
    """A chat that was split before its last line, which has the same words as its first."""
    edus = [{"speaker": "AB"[place % 2], "text": text} for place, text in enumerate(LINES)]
    relations = [{"x": 1, "y": 2, "type": "Comment"}]
    path = tmp_path / "chat.json"
    path.write_text(json.dumps([{"id": "chat", "edus": edus, "relations": relations}]))
    desk = Desk(open_window(path), qtbot)
    desk.press("End")
    desk.window.commands["dialogue.split"].trigger()
    assert words(desk) == [LINES[:4], ["ok"]]
    return desk


def words(desk):
    """Those in the window, which must be those in the file."""
    document = desk.space.document
    shown, stored = (
        [[edu.text for edu in dialogue.edus] for dialogue in dialogues]
        for dialogues in (document.dialogues, discviz.load(document.project.path).dialogues)
    )
    assert shown == stored
    return shown


def retype(desk, text):
    desk.press("E Ctrl+A")
    desk.type(text)
    desk.press("Return")


def listed(desk):
    model = panel(desk.window, "history").view.model()
    columns = range(model.columnCount())
    return [[model.index(row, n).data() for n in columns] for row in range(model.rowCount())]


def reopened(desk, open_window, qtbot, path):
    desk.window.close()
    return Desk(open_window(path), qtbot)


def test_of_two_equal_lines_only_the_one_under_the_cursor_is_retyped_and_deleted(cut):
    cut.press("] Home")
    retype(cut, "okay then")
    assert words(cut) == [LINES[:4], ["okay then"]]
    cut.press("Shift+Del")
    assert words(cut) == [LINES[:4]]
    cut.press("Ctrl+Z Ctrl+Z")
    assert words(cut) == [LINES[:4], ["ok"]]
    cut.press("Home Shift+Del")
    assert words(cut) == [LINES[:4]]


@pytest.mark.parametrize("part", [0, 1])
def test_revert_on_one_part_of_a_cut_chat_leaves_the_other_and_is_one_entry(cut, part):
    cut.press("Home Down")
    retype(cut, "anyone have clay")
    cut.press("End 1 ] Home")
    retype(cut, "fine")
    before, earlier = list(cut.space.document.dialogues), entries(cut.window)
    assert len(before[0].relations) == 2
    cut.space.go(before[part].id)
    cut.window.commands["dialogue.revert"].trigger()
    after = cut.space.document.dialogues
    assert words(cut)[part] == [LINES[:4], ["ok"]][part]
    assert (len(after), after[1 - part]) == (2, before[1 - part])
    assert len(after[0].relations) == 1 + part
    assert entries(cut.window) == [*earlier, "revert"]
    cut.press("Ctrl+Z")
    assert cut.space.document.dialogues == before


def test_the_panel_lists_who_when_and_what_and_leads_there(desk, monkeypatch):
    start = time.strftime("%Y-%m-%d %H:%M:%S")
    desk.press("End 1")
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: ("Ann Lee", True))
    desk.window.commands["file.person"].trigger()
    desk.press("] Home")
    retype(desk, "any wool?")
    desk.press("Ctrl+Shift+H")
    view = panel(desk.window, "history").view
    assert view.isVisible()
    assert [row[1:] for row in listed(desk)] == [
        ["Ann Lee", "edit words", "chats", "begun"],
        [getpass.getuser(), "link", "chats", "raw"],
    ]
    assert all(start <= row[0] <= time.strftime("%Y-%m-%d %H:%M:%S") for row in listed(desk))
    click(view.viewport(), view.visualRect(view.model().index(1, 2)).center())
    assert desk.space.dialogue.id == "raw"
    desk.press("Ctrl+Z Ctrl+Z")
    assert (entries(desk.window), len(listed(desk))) == ([], 2)


def test_undo_and_redo_outlast_closing(desk, open_window, qtbot, chats):
    desk.press("End 1 ] Home")
    retype(desk, "any wool?")
    desk = reopened(desk, open_window, qtbot, chats)
    assert [row[2] for row in listed(desk)] == ["edit words", "link"]
    desk.press("Ctrl+Z")
    assert words(desk)[1][0] == TURNS[0][1]
    desk.press("Ctrl+Z")
    assert (desk.space.dialogue.id, desk.links, desk.space.document.touched) == ("raw", [], {})
    assert not desk.window.commands["edit.undo"].isEnabled()
    desk = reopened(desk, open_window, qtbot, chats)
    desk.press("Ctrl+Shift+Z Ctrl+Y")
    assert words(desk)[1][0] == "any wool?"
    assert len(desk.space.document.dialogues[0].relations) == 1


def test_an_update_is_one_entry_and_stays_taken_back(desk, chats, open_window, qtbot):
    desk.press("End 1")
    chats.write_text(chats.read_text().replace("not me", "not me, sorry"))
    desk.press("Ctrl+U")
    assert [each[1] for each in words(desk)] == ["not me, sorry"] * 2
    assert [row[2] for row in listed(desk)] == ["update from chats.json", "link"]
    desk.press("Ctrl+Z")
    desk = reopened(desk, open_window, qtbot, chats)
    assert [each[1] for each in words(desk)] == ["not me"] * 2
    assert entries(desk.window) == ["link"]


def test_a_renamed_label_takes_its_rules_along_when_undone_after_reopening(
    desk, chats, open_window, qtbot
):
    def named():
        label = desk.space.document.dialogues[1].relations[0].label
        return label, [str(rule) for rule in desk.space.settings.rules]

    desk.space.set_settings(desk.space.settings.with_rules([parse_rule("weigh(label=Result)=0.5")]))
    dialog = editor(desk.window)
    select(dialog, "Result")
    rename(dialog, "Effect")
    accept(dialog)
    desk = reopened(desk, open_window, qtbot, chats)
    assert named() == ("Effect", ["weigh(label=Effect)=0.5"])
    desk.press("Ctrl+Z")
    assert named() == ("Result", ["weigh(label=Result)=0.5"])
    desk = reopened(desk, open_window, qtbot, chats)
    desk.press("Ctrl+Y")
    assert named() == ("Effect", ["weigh(label=Effect)=0.5"])


def test_forgetting_keeps_the_work_and_leaves_no_deleted_word_in_the_file(
    cut, qtbot, open_window, tmp_path, monkeypatch
):
    window, path = cut.window, tmp_path / "mine.discviz"
    cut.press("Home Down Down Down Shift+Del")
    window.commands["edit.forget"].trigger()
    assert "under a name" in message(qtbot, window)
    monkeypatch.setattr(choose, "new", lambda *_: path)
    assert window.files.save_as()
    answer(QMessageBox.StandardButton.No)
    window.commands["edit.forget"].trigger()
    assert (len(listed(cut)), b"sheep" in path.read_bytes()) == (2, True)

    source = tmp_path / "chat.json"
    source.write_text(source.read_text().replace('"no"', '"nope"'))
    QApplication.sendEvent(window, QEvent(QEvent.Type.WindowActivate))
    assert window.banners.text("update")
    answer(QMessageBox.StandardButton.Yes)
    window.commands["edit.forget"].trigger()
    assert (listed(cut), window.commands["edit.undo"].isEnabled()) == ([], False)
    assert (words(cut), cut.links) == ([LINES[:3], ["ok"]], ["2 → 3 Comment"])
    assert not window.banners.text("update")
    assert not any(b"sheep" in each.read_bytes() for each in tmp_path.glob("mine.discviz*"))

    window.canvas.setFocus()
    cut.press("Home")
    retype(cut, "hello")
    desk = reopened(cut, open_window, qtbot, path)
    assert words(desk)[0][0] == "hello"
    desk.press("Ctrl+Z")
    assert (words(desk), entries(desk.window)) == ([LINES[:3], ["ok"]], [])


@pytest.mark.threads
@pytest.mark.parametrize("end", ["waiting", "cancelling", "opening another corpus"])
def test_a_slow_edit_starts_again_as_the_same_job(desk, qtbot, settle, tmp_path, end):
    document, states, results = desk.space.document, [], []
    gates = [threading.Event(), threading.Event()]

    def work(state, _):
        states.append(state)
        assert gates[len(states) - 1].wait(10)
        return state

    job = document.edit_in_background(work, results.append, "Working")
    desk.press("Ctrl+R")
    gates[0].set()
    qtbot.waitUntil(lambda: len(states) == 2)
    assert job.running
    if end == "cancelling":
        job.cancel()
    elif end == "opening another corpus":
        with qtbot.waitSignal(desk.space.opened):
            desk.window.files.open(helpers.chats(tmp_path / "other.json"))
    gates[1].set()
    job._thread.join(10)
    desk.wait()
    settle(desk.window)
    assert results == ([document.project.state] if end == "waiting" else [])


@pytest.mark.threads
def test_files_that_are_added_in_quick_succession_all_arrive(desk, settle, tmp_path, monkeypatch):
    for topic in ("wool", "clay"):
        path = helpers.chats(tmp_path / f"{topic}.json", [topic])
        monkeypatch.setattr(choose, "several", lambda *_, path=path: [path])
        desk.window.commands["file.add"].trigger()
    settle(desk.window)
    assert {each.id for each in desk.space.document.dialogues[2:]} == {"d-wool", "d-clay"}


@pytest.mark.threads
def test_changed_files_wait_while_words_are_being_typed(desk, qtbot, settle, chats):
    settle(desk.window)
    desk.press("Home Down E")
    chats.write_text(chats.read_text().replace("thanks", "thanks a lot"))
    desk.window.findChild(updating.Updating).check_files()
    settle(desk.window)
    assert words(desk)[0][-1] == "thanks"
    desk.press("Esc")
    desk.focused()
    qtbot.waitUntil(lambda: words(desk)[0][-1] == "thanks a lot")
