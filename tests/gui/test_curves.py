"""What the Decoder panel's controls say they would do, and the change from a baseline."""

import csv
import warnings

import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu, QPushButton

import discviz
from discviz.base.paths import SAMPLE_DATA
from discviz.decoding.rules import parse_rule
from discviz.gui.common import choose as dialogs
from discviz.gui.corpus.rows import CHANGE, F1
from discviz.gui.decoder.curve import Curve, gain_text
from discviz.gui.jobs.job import Job
from discviz.gui.shell.pointers import Pointer, point_out_once
from discviz.workbench.corpus_jobs import basis
from tests.gui.driving import choose, click, panel, press
from tests.gui.test_corpus_list import click_heading, listed


@pytest.fixture
def decoder(window):
    return panel(window, "decoder")


@pytest.fixture
def drawn(qtbot):
    """`drawn(window)` waits for every curve."""

    def wait(window):
        sweeps = panel(window, "decoder").sweeps
        qtbot.waitUntil(lambda: not (window.workspace.busy or sweeps.busy), timeout=120_000)

    return wait


def place_of(control, value):
    slider = control.slider
    return QPoint(round(slider.x_of(control.spec.stops().index(value))), 10)


def move(control, value):
    click(control.slider, place_of(control, value))


def evaluated(rules=(), **settings):
    gold = discviz.load(SAMPLE_DATA)
    with warnings.catch_warnings(action="ignore"):
        return discviz.evaluate(gold, discviz.parse(gold, rules=rules, **settings))


def choose_from_menu(control, text):
    event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, QPoint(), QPoint())
    QApplication.sendEvent(control, event)
    menu = next(each for each in control.findChildren(QMenu) if each.isVisible())
    action = next(each for each in menu.actions() if each.text().startswith(text))
    click(menu, menu.actionGeometry(action).center())


@pytest.mark.threads
def test_every_curve_has_the_scores_of_parse_and_evaluate(window, decoder, drawn):
    space, rule = window.workspace, "weigh(distance>2)"
    space.set_settings(space.settings.with_rules([parse_rule(f"{rule}=-1")]))
    move(decoder.controls["max_out"], 3)
    drawn(window)
    assert len(decoder.sweeps.corpus) == 11
    for name, sweep in decoder.sweeps.corpus.items():
        control = (decoder.controls | decoder.rules.controls)[name]
        assert control.curve.f1.keys() == set(control.spec.stops())
        for value in control.spec.stops():
            if name == rule:
                expected = evaluated([f"{rule}={value}"], max_out=3)
            else:
                expected = evaluated([f"{rule}=-1"], **{"max_out": 3, name: value})
            assert control.curve.f1[value] == expected.link.f1, (name, value)
            assert sweep.results[value].counts.labelled == expected.labelled


@pytest.mark.threads
def test_controls_say_what_another_value_would_gain_by_the_chosen_f1(window, decoder, drawn):
    threshold, chain = decoder.controls["threshold"], decoder.controls["chain"]
    for measure, title in (("link", "Link F1"), ("labelled", "Lab. F1")):
        choose(decoder.key.measure, measure)
        drawn(window)
        now, best, chained, narrow = (
            getattr(evaluated(**settings), measure).f1
            for settings in (
                {},
                {"threshold": threshold.curve.best},
                {"chain": True},
                {"window": 2},
            )
        )
        assert best == max(threshold.curve.f1.values()) > now
        assert threshold.remark.text() == f"{gain_text(best - now)} at {threshold.curve.best:.2f}"
        assert chain.remark.text() == f"{gain_text(chained - now)} if on"
        control = decoder.controls["window"]
        QTest.mouseMove(control.slider, place_of(control, 1))
        QTest.mouseMove(control.slider, place_of(control, 2))
        assert (
            control.slider.reading.text() == f"Window 2: F1 {narrow:.3f}, {gain_text(narrow - now)}"
        )
        assert panel(window, "corpus").table.title(F1) == title
    best = threshold.curve.best
    choose_from_menu(threshold, "Take the best")
    assert window.workspace.settings.threshold == best


@pytest.mark.threads
def test_marks_stand_where_the_dialogue_on_screen_changes(window, decoder, drawn):
    space = window.workspace
    for dialogue in space.document.dialogues[:2]:
        space.go(dialogue.id)
        drawn(window)
        graphs = {it: discviz.decode(dialogue, window=it).links for it in range(1, 8)}
        changes = [it for it in range(1, 7) if graphs[it] != graphs[it + 1]]
        curve = decoder.controls["window"].curve
        assert [it for it in range(1, 7) if curve.differ(it, it + 1)] == changes != []
        flipped = (
            discviz.decode(dialogue, single_root=False).links != discviz.decode(dialogue).links
        )
        assert bool(decoder.controls["single_root"].sign.text()) == flipped


@pytest.mark.threads
def test_a_move_keeps_its_own_curve_and_the_one_pointed_at_comes_first(window, decoder, drawn):
    drawn(window)
    sweeps, own, other = decoder.sweeps, decoder.controls["max_out"], decoder.controls["window"]
    own_before, other_before, seen = own.curve.f1, other.curve.f1, []

    def record():
        begun = [name for name, sweep in sweeps.corpus.items() if sweep.results]
        seen.append((own.curve, other.curve, begun))

    sweeps.changed.connect(record)
    move(own, 1)
    QApplication.sendEvent(other, QEvent(QEvent.Type.Enter))
    drawn(window)
    assert all(curve.f1 == own_before for curve, _, _ in seen)
    assert all(other_before in (curve.f1, curve.outdated) for _, curve, _ in seen)
    assert next(begun for *_, begun in seen if len(begun) > 1) == ["max_out", "window"]
    assert other.curve.f1 != other_before


@pytest.mark.threads
def test_a_curve_gives_way_to_any_other_job_and_goes_on_afterwards(qtbot, window, decoder, drawn):
    space = window.workspace
    qtbot.waitUntil(lambda: any(job.gives_way for job in space.jobs.running), timeout=60_000)
    space.jobs.on_study(Job(), basis, space.lineup)
    assert not any(job.gives_way for job in space.jobs.running)
    drawn(window)
    assert not any(sweep.waiting for sweep in decoder.sweeps.corpus.values())


@pytest.mark.threads
@pytest.mark.parametrize("action", ["panel.decoder", "panel.lanes", "view.blind", "view.annotate"])
def test_nothing_is_swept_out_of_sight(window, decoder, drawn, action):
    space, started = window.workspace, []
    window.commands[action].trigger()
    drawn(window)
    space.jobs.changed.connect(lambda job: started.append(job.gives_way))
    space.set_settings(space.settings.with_values({"window": 2}))
    drawn(window)
    assert not any(started)


@pytest.mark.threads
def test_without_gold_there_are_marks_and_no_curves(open_window, drawn, tmp_path):
    with warnings.catch_warnings(action="ignore"):
        discviz.save(discviz.parse(discviz.load(SAMPLE_DATA)), tmp_path / "parsed.json")
    window = open_window(tmp_path / "parsed.json")
    drawn(window)
    decoder = panel(window, "decoder")
    assert not decoder.sweeps.corpus
    assert not decoder.key.measure.isVisible()
    assert len(set(decoder.controls["threshold"].curve.graphs.values())) > 1


def test_a_collapse_does_not_flatten_a_curve_and_noise_is_not_blown_up():
    heights = Curve(gold_links=10_000).heights({0: 0.1, 1: 0.71, 2: 0.7199, 3: 0.72})
    assert (heights[0], heights[3]) == (0, 1)
    assert heights[1] < 0.75
    assert heights[2] > 0.99
    assert Curve(gold_links=50).heights({1: 0.71, 3: 0.72})[1] > 0.9


def test_among_equal_values_the_present_one_is_best_and_then_the_loosest():
    assert Curve(5, {5: 0.7, None: 0.7001}).best == 5
    assert Curve(2, {2: 0.6, None: 0.7, 9: 0.7002}).best is None


def test_limiting_the_window_shows_its_cost_and_a_click_a_link_that_it_breaks(
    window, decoder, settle
):
    space, view = window.workspace, decoder.scores.change
    settle(window)
    assert (view.summary.text(), view.summary.isEnabled()) == ("No change from the preset", False)
    move(decoder.controls["window"], 1)
    settle(window)
    gain = evaluated(window=1).link.f1 - evaluated().link.f1
    change = space.totals.change
    assert view.summary.text() == f"{gain_text(gain)}, {change.fixed} fixed, {change.broken} broken"
    assert view.verdict.text() == "Worse than the preset, beyond chance"
    click(view.summary)
    settle(window)
    links = panel(window, "analysis").links
    assert len(links.hits) == change.fixed + change.broken
    for hit in links.hits[:2]:
        assert (hit.note, hit.mark.verdict) == ("broken", "missed")
        assert (space.dialogue.id, space.selection[0].link) == (hit.dialogue, hit.mark.link)
        press(window, Qt.Key.Key_F8)
        settle(window)


def test_the_list_sorts_by_each_dialogues_change(window, decoder, settle):
    view = panel(window, "corpus").view
    settle(window)
    assert view.isColumnHidden(CHANGE)
    before = window.workspace.totals.score.f1["link"]
    move(decoder.controls["window"], 1)
    click_heading(window, CHANGE)
    settle(window)
    after = window.workspace.totals.score.f1["link"]
    gains = [after[each.id] - before[each.id] for each in listed(window)]
    assert gains == sorted(gains)
    assert view.model().index(0, CHANGE).data() == f"−{-gains[0]:.2f}"


def test_the_games_return_to_the_list_when_the_column_of_changes_goes(window, decoder, settle):
    corpus, slider = panel(window, "corpus"), decoder.controls["window"]
    before = list(corpus.table.entries)
    move(slider, 1)
    click_heading(window, CHANGE)
    settle(window)
    assert "game1" not in corpus.table.entries
    move(slider, None)
    settle(window)
    assert (corpus.view.isColumnHidden(CHANGE), corpus.table.entries) == (True, before)


def test_a_baseline_of_ones_own_is_kept_until_it_is_taken_back(
    window, decoder, open_window, settle
):
    assert not decoder.baseline.isVisible()
    move(decoder.controls["window"], 1)
    settle(window)
    click(decoder.baseline)
    settle(window)
    assert decoder.scores.change.summary.text() == "No change from your baseline"
    move(decoder.controls["window"], 3)
    window.close()
    window = open_window(SAMPLE_DATA)
    decoder, totals = panel(window, "decoder"), window.workspace.totals
    settle(window)
    assert totals.change.difference.first == pytest.approx(evaluated(window=1).link.f1)
    for _ in range(2):
        click(decoder.baseline)
    settle(window)
    assert totals.change.difference.first == pytest.approx(evaluated().link.f1)


@pytest.mark.threads
def test_a_controls_menu_checks_gold_and_exports_the_curve(
    window, decoder, drawn, tmp_path, monkeypatch
):
    drawn(window)
    choose_from_menu(decoder.controls["max_in"], "Does gold keep “Links in: 1”")
    drawn(window)
    graphs = [{link[:2] for link in discviz.distribute(it)} for it in listed(window)]
    breaking = sum(len({target for _, target in pairs}) < len(pairs) for pairs in graphs)
    assert f"in {breaking} dialogues" in window.banners.text("gold")
    click(next(it for it in window.banners.findChildren(QPushButton) if "reach" in it.text()))
    assert window.workspace.selection[0].kind == "relation"
    for name in ("curve.csv", "curve.svg"):
        monkeypatch.setattr(dialogs, "new", lambda *_, name=name: tmp_path / name)
        choose_from_menu(decoder.controls["window"], "Export")
        drawn(window)
    rows = list(csv.DictReader((tmp_path / "curve.csv").read_text("utf-8").splitlines()))
    assert float(rows[1]["Link F1"]) == pytest.approx(evaluated(window=2).link.f1, abs=1e-4)
    assert "Window: link scores" in (tmp_path / "curve.svg").read_text("utf-8")


def test_the_first_launch_alone_points_out_the_lanes_and_a_slider(qtbot, new_window):
    def pointers(window):
        return [each for each in window.findChildren(Pointer) if each.isVisible()]

    first = new_window()
    point_out_once(first)
    first.files.open(SAMPLE_DATA)
    qtbot.waitUntil(lambda: len(pointers(first)) == 4)
    move(panel(first, "decoder").controls["threshold"], 0.1)
    qtbot.waitUntil(lambda: not first.workspace.busy)
    assert first.workspace.presenter.live.added
    assert not pointers(first)
    second = new_window()
    point_out_once(second)
    assert not second.findChildren(Pointer)
