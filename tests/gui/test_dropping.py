"""Dropping parsers' files on an open corpus."""

import json
import shutil

import pytest
from PySide6.QtCore import QEvent, QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialogButtonBox, QPushButton

from discviz.gui.common import choose as dialogs
from tests.formats import parser_files as write
from tests.formats.parser_files import GOLD, NUMBERS, PARSERS
from tests.gui.driving import choose, click, drag_slider, message, panel
from tests.gui.test_analysis import Dock


@pytest.fixture
def window(open_window):
    return open_window(GOLD)


@pytest.fixture
def answer():
    """`answer(act)` works the next dialog. An unexpected one is closed, and fails the test."""
    acts, unexpected, timer = [], [], QTimer(interval=10)

    def look():
        if dialog := QApplication.activeModalWidget():
            try:
                acts.pop(0)(dialog)
            except Exception as error:
                unexpected.append((dialog.windowTitle(), error))
                dialog.reject()

    timer.timeout.connect(look)
    timer.start()
    yield acts.append
    timer.stop()
    assert (acts, unexpected) == ([], [])


def drop(window, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    rest = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    window.dropEvent(QDropEvent(QPointF(), *rest))


def button(title):
    def act(parent):
        buttons = parent.findChildren(QPushButton)
        click(next(b for b in buttons if b.text().replace("&", "") == title and b.isVisible()))

    return act


def accept(dialog):
    click(dialog.buttons.button(QDialogButtonBox.StandardButton.Ok))


def map_numbers(dialog):
    for label, number in json.loads(NUMBERS.read_bytes()).items():
        if box := dialog.boxes.get(str(number)):
            choose(box, label)
    accept(dialog)


def figures(window):
    while window.workspace.busy:
        QTest.qWait(5)
    counts = panel(window, "decoder").scores.corpus.tally
    return round(counts.link.f1, 3), round(counts.labelled.f1, 3)


def first_label(window):
    return window.workspace.layers["triples"].dialogues[0].relations[0].label


def test_several_files_become_lanes_with_no_question(window, answer):
    drop(window, *(PARSERS / name for name in ("links-only.json", "seq2seq.jsonl", "llamipa.txt")))
    lineup = window.workspace.lineup
    assert [lane.name for lane in lineup.lanes[2:] if lane.shown] == [
        "links-only",
        "seq2seq",
        "llamipa",
    ]
    assert (lineup.judged, figures(window)) == ("llamipa", (0.714, 0.571))


def test_an_invented_link_is_counted_listed_and_said(qtbot, window):
    drop(window, PARSERS / "invented-edu.json")
    scores = panel(window, "decoder").scores
    assert (figures(window), scores.dialogue.tally.link.predicted) == ((0.667, 0.533), 5)
    assert "1 link to an EDU that does not exist" in scores.caption.text()
    dock = Dock(qtbot, window)
    dock.wait()
    dock.click_cell("Invented EDU", "Spurious")
    dock.key(Qt.Key.Key_F8)
    assert dock.panel.links.view.model().index(0, 1).data() == "(invented EDU) → lovely"
    assert {ref.id for ref in window.workspace.selection} == {"harbour:4"}


@pytest.mark.parametrize(("title", "predicted"), [("Predictions", True), ("An annotation", False)])
def test_a_file_that_may_be_a_persons_asks(window, answer, title, predicted):
    answer(button(title))
    drop(window, PARSERS / "root-minus-one.json")
    assert window.workspace.layers["root-minus-one"].opened.predicted == predicted
    assert figures(window) == (0.714, 0.571)


@pytest.mark.parametrize(
    ("title", "layers"), [("Cancel", "gold"), ("Open by itself", "seq2seq-gold")]
)
def test_such_a_file_need_not_be_added(window, answer, title, layers):
    answer(button(title))
    drop(window, PARSERS / "seq2seq-gold.jsonl")
    assert list(window.workspace.layers) == [layers]


@pytest.mark.parametrize(
    ("title", "wanted"), [("That way", (0.714, 0.571)), ("As it stands", (0.429, 0))]
)
def test_a_file_that_seems_to_count_from_one_asks_once(
    open_window, window, answer, tmp_path, title, wanted
):
    path = shutil.copy(PARSERS / "from-one.jsonl", tmp_path / "from-one.jsonl")
    answer(button(title))
    drop(window, path)
    assert figures(window) == wanted
    window.close()
    path.write_text(path.read_text("utf-8").replace("Continuation", "Result"), "utf-8")
    window = open_window(GOLD)
    assert figures(window)[0] == wanted[0]
    assert window.workspace.layers["from-one"].dialogues[1].relations[0].label == "Result"


def test_the_numbering_is_asked_again_after_the_reading_was_cancelled(window, answer, monkeypatch):
    def answer_and_cancel(box):
        document = window.workspace.document
        monkeypatch.setattr(
            document, "edit_in_background", lambda *_, failed, cancelled: cancelled()
        )
        button("As it stands")(box)

    answer(answer_and_cancel)
    drop(window, PARSERS / "from-one.jsonl")
    monkeypatch.delattr(window.workspace.document, "edit_in_background")
    answer(button("That way"))
    drop(window, PARSERS / "from-one.jsonl")
    assert figures(window) == (0.714, 0.571)


def test_triples_with_root_links_need_only_their_labels(window, answer):
    answer(map_numbers)
    drop(window, PARSERS / "triples-from-one.json")
    assert figures(window) == (0.714, 0.571)


def test_the_sliders_decode_a_file_of_scores(window, tmp_path):
    scores = json.loads(write.scores(json.loads((PARSERS / "links-only.json").read_bytes())))
    scores[0]["scores"].append({"x": 0, "y": 3, "attach": 0.2})
    (tmp_path / "scores.json").write_text(json.dumps(scores))
    drop(window, tmp_path / "scores.json")
    assert (window.workspace.lineup.steered, figures(window)) == ("scores", (0.714, 0.571))
    drag_slider(panel(window, "decoder").controls["threshold"].input, 0.05)
    assert figures(window) == (0.8, 0.667)


def test_a_map_of_labels_outlasts_changes_reopening_and_the_next_file(
    open_window, window, answer, tmp_path
):
    path = shutil.copy(PARSERS / "triples.json", tmp_path / "triples.json")
    answer(map_numbers)
    drop(window, path)
    assert (first_label(window), figures(window)) == ("Question-answer_pair", (0.714, 0.571))
    drop(window, shutil.copy(path, tmp_path / "seed2.json"))
    assert (window.workspace.lineup.judged, figures(window)) == ("seed2", (0.714, 0.571))
    path.write_text(path.read_text().replace("[0, 1, 0]", "[0, 1,  1]"))
    QApplication.sendEvent(window, QEvent(QEvent.Type.WindowActivate))
    assert first_label(window) == "Acknowledgement"
    window.close()
    path.write_text(path.read_text().replace("[0, 1,  1]", "[0, 1, 5]"))
    assert first_label(open_window(GOLD)) == "Elaboration"


def test_a_map_can_be_changed_and_taken_from_a_file(window, answer, monkeypatch):
    answer(accept)
    drop(window, PARSERS / "triples.json")
    assert figures(window) == (0.714, 0)
    assert "counted as wrong" in window.banners.text("added")
    monkeypatch.setattr(dialogs, "existing", lambda *_: NUMBERS)
    answer(lambda dialog: (click(dialog.from_file), accept(dialog)))
    QApplication.processEvents()
    button("Map the labels…")(window.banners)
    assert (list(window.workspace.layers), figures(window)) == (["gold", "triples"], (0.714, 0.571))


def test_a_bad_file_is_named_and_the_next_is_still_added(qtbot, window, tmp_path):
    (tmp_path / "short.json").write_text("[[[0, 1, 0]]]")
    drop(window, tmp_path / "short.json", PARSERS / "links-only.json")
    assert "it has 1 dialogue and gold has 2" in message(qtbot, window)
    assert window.workspace.lineup.judged == "links-only"


def test_one_answer_may_serve_all_files_and_the_judged_lane_is_in_sight(window, answer, tmp_path):
    paths = [shutil.copy(PARSERS / "root-minus-one.json", tmp_path / f"{n}.json") for n in "abcdef"]

    def for_all(box):
        box.checkBox().click()
        button("Predictions")(box)

    answer(for_all)
    drop(window, *paths)
    assert all(window.workspace.layers[name].opened.predicted for name in "abcdef")
    figures(window)
    canvas = window.canvas
    assert canvas.scene.columns[-1].content.title == "f"
    assert canvas.scene_area(canvas.surface.rect()).right > canvas.scene.columns[-1].left + 50


def test_how_a_file_was_paired_stands_with_its_figures(qtbot, window, answer):
    answer(map_numbers)
    drop(window, PARSERS / "triples.json")
    window.show_dock("analysis")
    qtbot.waitUntil(lambda: "by order" in panel(window, "analysis").basis.text())
    assert "Model" not in panel(window, "decoder").scores.caption.toolTip()
