import json
import shutil
import sys
from dataclasses import replace

from PySide6.QtCore import QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QMessageBox, QTextBrowser, QWidget

import discviz
from discviz.base.errors import DiscvizError
from discviz.base.paths import SAMPLE_DATA
from discviz.gui.common import choose as choosing
from discviz.gui.common import preferences
from discviz.gui.export.data_dialog import ExportDialog
from discviz.gui.export.figure_dialog import FigureDialog
from discviz.gui.shell.crash import report_exceptions
from tests.formats.parser_files import GOLD
from tests.gui.driving import choose, click, click_tool, drag_slider, message, panel, press
from tests.project.helpers import flat_file


def drop_a_relation(window):
    dialogue = window.workspace.dialogue
    window.workspace.edit("delete", replace(dialogue, relations=dialogue.relations[1:]))
    return window.workspace.dialogue


def answer(button):
    """Click a button of the message box that is about to block."""
    QTimer.singleShot(0, lambda: click(QApplication.activeModalWidget().button(button)))


def export_dialog(qtbot, window, path, **choices):
    click_tool(window, "file.export")
    dialog = window.findChild(ExportDialog)
    for name, text in choices.items():
        choose(getattr(dialog, name), text)
    dialog.path.setText(str(path))
    qtbot.waitUntil(dialog.export.isEnabled)
    return dialog


def test_reopening_brings_back_the_edits_the_settings_and_the_position(open_window):
    first = open_window(SAMPLE_DATA)
    press(first, "]")
    edited = drop_a_relation(first)
    click_tool(first, "view.full")
    drag_slider(panel(first, "decoder").controls["max_out"].input, 0.3)
    settings = first.workspace.settings
    first.close()
    space = open_window(SAMPLE_DATA).workspace
    assert (space.dialogue, space.distribution, space.settings) == (edited, "full", settings)
    assert preferences.recent() == [SAMPLE_DATA.resolve()]


def test_undo_goes_back_to_the_dialogue_that_it_changes(window):
    original = window.workspace.dialogue
    drop_a_relation(window)
    press(window, "]")
    press(window, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert window.workspace.dialogue == original
    assert not window.workspace.document.touched


def test_a_dropped_file_without_cdus_opens_and_says_so(qtbot, window, tmp_path):
    shutil.copy(GOLD, tmp_path / "flat.json")
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(tmp_path / "flat.json"))])
    buttons, keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    with qtbot.waitSignal(window.workspace.opened):
        window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, buttons, keys))
    assert "No CDUs" in window.findChild(QWidget, "header").note.text()
    assert not window.commands["view.full"].isEnabled()


def test_a_foreign_file_is_named_and_the_open_corpus_stays(qtbot, window, tmp_path):
    (tmp_path / "a&amp;b.json").write_text("[{")
    dialogue = window.workspace.dialogue
    window.files.open(tmp_path / "a&amp;b.json")
    assert "a&amp;b.json" in message(qtbot, window)
    assert window.workspace.dialogue is dialogue


def test_a_partly_read_corpus_says_so_beside_its_scores(open_window, settle, tmp_path):
    folder = shutil.copytree(SAMPLE_DATA, tmp_path / "corpus")
    next(folder.glob("game2/discourse/*/*.aa")).write_text("<annotations><unit")
    window = open_window(folder)
    settle(window)
    assert "left out" in window.banners.text("problems")
    assert "partly read" in panel(window, "decoder").scores.caption.text()


def test_closing_with_edits_that_cannot_be_stored_asks_first(window, monkeypatch, tmp_path):
    def full(*_):
        raise DiscvizError("the disk is full")

    monkeypatch.setattr(window.workspace.document.project.file._writer, "write", full)
    edited = drop_a_relation(window)
    assert "disk is full" in window.banners.text("storing")
    answer(QMessageBox.StandardButton.Cancel)
    assert not window.close()
    monkeypatch.setattr(choosing, "new", lambda *_: tmp_path / "kept.discviz")
    answer(QMessageBox.StandardButton.Save)
    assert window.close()
    assert discviz.load(tmp_path / "kept.discviz").dialogues[0] == edited


def test_flat_json_is_written_only_after_saying_that_it_flattens(qtbot, window, settle, tmp_path):
    drop_a_relation(window)
    dialog = export_dialog(qtbot, window, tmp_path / "o.json", which="Corrected", format="Flat")
    assert "CDU" in dialog.notice.text()
    click(dialog.export)
    settle(window)
    (written,) = discviz.load(tmp_path / "o.json").dialogues
    assert discviz.distribute(written).keys() == window.workspace.presenter.picture.graph.keys()


def test_an_existing_file_is_replaced_only_on_request(qtbot, window, settle, tmp_path):
    (tmp_path / "o.json").write_text("mine")
    dialog = export_dialog(qtbot, window, tmp_path / "o.json", format="Flat")
    answer(QMessageBox.StandardButton.No)
    click(dialog.export)
    settle(window)
    assert (tmp_path / "o.json").read_text() == "mine"


def test_exported_predictions_are_those_of_parse(qtbot, window, settle, tmp_path):
    dialog = export_dialog(
        qtbot, window, tmp_path / "p.json", what="The predictions", format="Flat"
    )
    click(dialog.export)
    settle(window)
    discviz.save(discviz.parse(discviz.load(SAMPLE_DATA)), tmp_path / "q.json")
    assert json.loads((tmp_path / "p.json").read_bytes()) == json.loads(
        (tmp_path / "q.json").read_bytes()
    )


def test_a_figure_holds_the_chosen_edus(window, settle, monkeypatch, tmp_path):
    window.commands["file.figure"].trigger()
    dialog = window.findChild(FigureDialog)
    dialog.last.setValue(2)
    choose(dialog.look, "As in the window")
    choose(dialog.kind, "SVG")
    monkeypatch.setattr(choosing, "new", lambda *_: tmp_path / "f.svg")
    click(dialog.save)
    window.commands["file.copy"].trigger()
    settle(window)
    assert QApplication.clipboard().image().width() > 500
    assert QApplication.clipboard().mimeData().data("image/svg+xml").startsWith(b"<svg")
    QApplication.clipboard().clear()
    svg, edus = (tmp_path / "f.svg").read_text(encoding="utf-8"), window.workspace.dialogue.edus
    assert [edu.text in svg for edu in edus[:3]] == [True, True, False]


def test_an_unexpected_error_is_shown_and_logged(qtbot, window, home, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    report_exceptions(window)
    sys.excepthook(KeyError, KeyError("lost"), None)
    assert "edits are stored" in message(qtbot, window)
    assert "KeyError: 'lost'" in (home / "discviz.log").read_text(encoding="utf-8")


def test_no_key_has_two_actions_and_the_sheet_lists_them_all(window):
    # The digits take a parent, or else while curating an annotator's answer.
    for idle in ("link.parent", "curation.take"):
        keys = [
            key.toString()
            for action_id in window.commands.records
            for key in set(window.commands[action_id].shortcuts())
            if action_id.rstrip("123456789") != idle
        ]
        assert len(keys) == len(set(keys))
    press(window, Qt.Key.Key_F1)
    sheet = window.findChild(QDialog, "help").findChild(QTextBrowser).toPlainText()
    for record in window.commands.records.values():
        unlisted = not record.keys or not window.commands[record.id].isVisible()
        assert unlisted or record.title.replace("&", "").rstrip("…") in sheet


def test_a_letter_typed_in_a_menu_does_not_annotate(qtbot, window):
    press(window, Qt.Key.Key_Down)
    press(window, Qt.Key.Key_Down)
    press(window, Qt.Key.Key_H, Qt.KeyboardModifier.AltModifier)
    qtbot.waitUntil(lambda: QApplication.activePopupWidget() is not None)
    menu = QApplication.activePopupWidget()
    QTest.keyClick(menu, Qt.Key.Key_R)
    menu.close()
    assert not window.workspace.document.touched


def test_taking_back_an_update_removes_the_banner_that_told_of_it(window, tmp_path):
    chat = flat_file(tmp_path / "chat.json", "A any ore for me?|B no, sorry", "0>1")
    window.files.open(chat)
    flat_file(chat, "A any ore for me?|B no, sorry|A a pity", "0>1")
    window.commands["file.update"].trigger()
    assert window.banners.text("updated")
    window.commands["edit.undo"].trigger()
    assert len(window.workspace.dialogue.edus) == 2
    assert not window.banners.text("updated")
