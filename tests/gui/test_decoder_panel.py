import threading
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QInputDialog, QMessageBox

import discviz
from discviz.analysis.significance import Difference
from discviz.analysis.tuning import tune
from discviz.base.errors import Cancelled
from discviz.base.paths import SAMPLE_DATA
from discviz.base.progress import stopped
from discviz.decoding.presets import preset
from discviz.decoding.settings import LIFTED_VALUES
from discviz.workbench import corpus_jobs
from tests.gui.driving import choose, click, click_tool, drag_slider, panel, predicted, press


@pytest.mark.threads
def test_dragging_the_threshold_redecodes_and_shows_what_changed(qtbot, window):
    before = predicted(qtbot, window)
    decoder = panel(window, "decoder")
    drag_slider(decoder.controls["threshold"].input, 0.05)
    after, space = predicted(qtbot, window), window.workspace
    assert space.settings.threshold < 0.1
    assert after == discviz.decode(space.dialogue, threshold=space.settings.threshold).links
    assert space.presenter.picture.predictions[0].added == set(after) - set(before) != set()
    assert "new" in decoder.status.text()
    assert decoder.scores.caption.text().startswith("Optimistic")
    assert "In-sample" in decoder.scores.caption.toolTip()


@pytest.mark.threads
def test_the_scores_are_those_of_evaluate(open_window, settle):
    window = open_window(SAMPLE_DATA)
    decoder, corpus = panel(window, "decoder"), discviz.load(SAMPLE_DATA)
    drag_slider(decoder.controls["threshold"].input, 0.2)
    settle(window)
    parsed = discviz.parse(corpus, threshold=window.workspace.settings.threshold)
    expected = discviz.evaluate(corpus, parsed)
    shown = decoder.scores.corpus.tally
    assert (shown.link, shown.labelled) == (expected.link, expected.labelled)


def test_a_setting_that_the_objective_does_not_read_says_so(window):
    decoder = panel(window, "decoder")
    choose(decoder.presets, "paper")
    assert decoder.controls["threshold"].remark.text() == "unused"


def test_the_constraints_and_the_score_fit_a_laptop_and_the_rest_is_under_more(qtbot, window):
    decoder = panel(window, "decoder")
    window.resize(1366, 720)
    drag_slider(decoder.controls["window"].input, 0.1)
    qtbot.waitUntil(lambda: window.workspace.totals.change is not None)
    for widget in (*map(decoder.controls.get, LIFTED_VALUES), decoder.scores):
        assert widget.visibleRegion().boundingRect() == widget.rect()
    further = [decoder.controls[name] for name in ("decoder", "objective", "time_limit")]
    assert not any(control.isVisible() for control in further)
    click(decoder.more)
    qtbot.waitUntil(lambda: not any(control.visibleRegion().isEmpty() for control in further))


def test_a_search_improves_on_a_poor_threshold(qtbot, window):
    decoder, space = panel(window, "decoder"), window.workspace
    drag_slider(decoder.controls["threshold"].input, 0.08)
    before = space.settings
    click(decoder.more)
    click(decoder.search)
    box = window.findChild(QMessageBox)
    assert "On unseen games (3 folds of 3 games)" in box.text()
    click(next(button for button in box.buttons() if button.text().startswith("Use")))
    assert space.settings != before
    assert space.baseline == preset("best", "head")


@pytest.mark.parametrize(
    ("tuned_f1", "p", "uses_them"), [(0.51, 0.6, False), (0.3, 0.001, False), (0.7, 0.001, True)]
)
def test_enter_takes_the_settings_of_a_search_only_if_they_clearly_gain(
    window, monkeypatch, tuned_f1, p, uses_them
):
    def found(run, progress):
        return replace(
            tune(run, only=["chain"]),
            settings=replace(run.settings, window=3),
            unseen={"link": Difference(0.5, tuned_f1, (-1, 1), p)},
        )

    monkeypatch.setattr(corpus_jobs, "tune", found)
    space = window.workspace
    before = space.settings
    window.commands["analysis.tune"].trigger()
    box = window.findChild(QMessageBox)
    assert ("no clear gain" not in box.text()) == uses_them
    QTest.keyClick(box, Qt.Key.Key_Return)
    assert not box.isVisible()
    assert (space.settings != before) == uses_them


def test_an_impossible_request_names_the_clash_and_draws_no_graph(qtbot, window):
    space = window.workspace
    space.set_settings(space.settings.with_text(["max_in=0"]))
    predicted(qtbot, window)
    prediction = space.presenter.picture.predictions[0]
    assert not prediction.marks
    assert "max_in" in prediction.message
    decoder = panel(window, "decoder")
    assert decoder.controls["max_in"].state == decoder.controls["single_root"].state == "clashes"
    assert decoder.scores.dialogue.tally is None


@pytest.mark.threads
def test_a_slow_solve_withdraws_the_old_graph_and_can_be_stopped(qtbot, window, monkeypatch):
    ended = threading.Event()

    def endless(*arguments, progress, **options):
        while not stopped(progress):
            ended.wait(0.005)
        ended.set()
        raise Cancelled

    monkeypatch.setattr("discviz.workbench.live.predict", endless)
    decoder, live = panel(window, "decoder"), window.workspace.presenter
    drag_slider(decoder.controls["threshold"].input, 0.1)
    qtbot.waitUntil(decoder.stop.isVisible)
    assert not live.picture.predictions[0].marks
    ended.clear()
    click(decoder.stop)
    assert ended.wait(10)
    assert "stopped" in live.picture.predictions[0].message


def test_a_preset_follows_the_distribution(qtbot, window):
    choose(panel(window, "decoder").presets, "paper")
    click_tool(window, "view.full")
    assert window.workspace.settings == preset("paper", "full")
    assert window.workspace.presenter.picture.graph == discviz.distribute(
        window.workspace.dialogue, "full"
    )


def test_each_decoder_can_be_chosen(qtbot, window):
    click(panel(window, "decoder").more)
    box = panel(window, "decoder").controls["decoder"].input
    for name in ("mst", "astar", "greedy", "local", "last"):
        choose(box, name)
        expected = discviz.decode(window.workspace.dialogue, decoder=name)
        assert predicted(qtbot, window) == expected.links


def test_a_saved_preset_loads_again_and_stays_in_sample(qtbot, window, monkeypatch):
    decoder, space = panel(window, "decoder"), window.workspace
    drag_slider(decoder.controls["max_out"].input, 0.2)
    mine = space.settings
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: ("tight", True))
    window.commands["preset.save"].trigger()
    choose(decoder.presets, "best")
    assert space.settings != mine
    choose(decoder.presets, "tight")
    assert space.settings == mine
    assert discviz.parse(discviz.load(SAMPLE_DATA), preset="tight").record["in_sample"]


def test_blind_mode_hides_predictions_and_scores(window):
    press(
        window,
        Qt.Key.Key_B,
        Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier,
    )
    assert window.workspace.presenter.picture.predictions == ()
    assert panel(window, "decoder").scores.dialogue.tally is None
