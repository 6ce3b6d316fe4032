import csv
from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QInputDialog, QToolButton

import discviz
from benchmarks.weak_spots import WAYS, with_errors
from discviz.analysis.breakdowns import TABLES
from discviz.analysis.lineup import Lineup
from discviz.base.paths import SAMPLE_DATA
from discviz.discourse.scores import ScoreTable
from discviz.gui.analysis.seeds import SeedsDialog
from discviz.gui.common import choose as dialogs
from tests.analysis.helpers import corpus
from tests.analysis.test_weak_spots import GOLD
from tests.gui.driving import click, panel, predicted, press


class Dock:
    """The analysis dock, used as a person would."""

    def __init__(self, qtbot, window):
        self.qtbot, self.window, self.space = qtbot, window, window.workspace
        press(window, Qt.Key.Key_F9)
        self.panel = panel(window, "analysis")
        self.links = self.panel.links

    def wait(self):
        def idle():
            return not (self.space.busy or self.panel.page.busy)

        self.qtbot.waitUntil(idle, timeout=120_000)

    def open(self, page):
        bar = self.panel.tabs.tabBar()
        click(bar, bar.tabRect(self.panel.tabs.indexOf(page)).center())
        self.wait()
        return page

    def click_cell(self, row, column):
        grid = self.panel.page.grid
        rows = [cells[0].text for cells in grid.table.rows]
        index = grid.model().index(rows.index(row), grid.table.header.index(column) - 1)
        grid.scrollTo(index)
        click(grid.viewport(), grid.visualRect(index).center())
        return grid.table.cell(row, column)

    def click_button(self, text, within=None):
        buttons = (within or self.panel).findChildren(QToolButton)
        click(next(button for button in buttons if button.text() == text and button.isVisible()))

    def key(self, key):
        press(self.window, key)
        self.wait()


@pytest.fixture
def dock(qtbot, window):
    return Dock(qtbot, window)


def pick(box, text):
    box.showPopup()
    index = box.model().index(box.findText(text), 0)
    box.view().setCurrentIndex(index)
    QTest.keyClick(box.view(), Qt.Key.Key_Return)


def count(dock, key):
    """Choose from the counting's menu by its letter."""
    menu = dock.panel.counting.menu()
    menu.popup(QPoint())
    QTest.keyClick(menu, key)
    dock.wait()


def test_the_dock_starts_hidden_and_computes_nothing(window):
    assert window.docks["analysis"].isHidden()
    assert not any(page.busy or page.table for page in panel(window, "analysis").pages)


@pytest.mark.threads
def test_from_a_number_to_its_links_their_cause_and_a_what_if(dock):
    space, why = dock.space, dock.panel.why
    dock.wait()
    assert dock.click_cell("All", "Missed").value == len(dock.links.hits) > 2
    dock.links.view.setFocus(Qt.FocusReason.TabFocusReason)
    assert not space.selection
    for hit in dock.links.hits[:3]:
        dock.key(Qt.Key.Key_F8)
        assert (space.dialogue.id, space.selection[0].link) == (hit.dialogue, hit.mark.link)
    assert "Why not" in why.heading.text()
    assert why.answer.explanation.reason in why.text.toPlainText()

    click(why.what_if)
    assert hit.mark.link in space.presenter.picture.predictions[1].added
    assert not space.document.project.history.done
    dock.key(Qt.Key.Key_F8)
    assert len(space.presenter.picture.predictions) == 1


def test_a_mix_up_of_labels_shows_the_features_of_both(dock):
    dock.wait()
    dock.click_cell("Right link, wrong label", "Commonest")
    dock.key(Qt.Key.Key_F8)
    assert dock.links.view.isColumnHidden(0)
    assert dock.panel.errors.table.cell("Right link, wrong label", "Commonest").text in (
        dock.links.heading.text()
    )
    for label in dock.links.current.mark[2:4]:
        assert (
            f"Features of {dock.space.inventory.full(label)}:" in dock.panel.why.text.toPlainText()
        )


def test_tab_goes_through_the_dock_from_left_to_right(dock):
    dock.wait()
    dock.click_cell("All", "Missed")
    dock.panel.tabs.tabBar().setFocus()
    names = []
    for _ in range(12):
        QTest.keyClick(dock.window.focusWidget(), Qt.Key.Key_Tab)
        names.append(dock.window.focusWidget().accessibleName() or dock.window.focusWidget().text())
    assert names[:3] == ["Breakdown", "Pattern", "Build the pattern in a form"]
    assert names[3:6] == ["Errors", "Listed links", "Next (F8)"]
    assert names[-4:] == ["Counting", "Enlarge", "Export table…", "Report…"]


def test_every_breakdown_arrives(dock):
    page = dock.panel.errors
    for title in TABLES:
        pick(page.choice, title)
        dock.wait()
        assert page.table.title == title


def test_figures_follow_the_filter_the_counting_and_blind_mode(dock):
    space, page = dock.space, dock.panel.errors
    pick(page.choice, "By link length")
    space.set_shown(frozenset({space.dialogue.id}))
    dock.wait()
    assert dock.click_cell("All", "Gold").value == len(space.presenter.picture.graph)
    assert "1 dialogue against model as opened (filtered)" in dock.panel.basis.text()
    count(dock, Qt.Key.Key_R)
    dock.wait()
    assert page.table.cell("Root links", "Gold").value >= 1

    space.set_blind(True)
    dock.wait()
    assert (page.table, dock.links.hits, page.note.text()) == (None, (), "Hidden in blind mode.")


def test_any_cell_of_the_heat_map_is_explained(qtbot, dock):
    grid = dock.open(dock.panel.heat_map).grid
    source, target, _ = predicted(qtbot, dock.window)[0]
    score = dock.space.presenter.live.decoded.scores.attachment(source, target)
    assert grid.table.rows[target][source + 1].text.endswith(f" {100 * score:.0f}")
    dock.click_cell(grid.table.rows[4][0].text, "1")
    dock.wait()
    assert dock.panel.why.answer.explanation.link[:2] == (0, 4)


@pytest.mark.threads
def test_an_analysis_can_be_cancelled_and_run_again(qtbot, dock):
    page = dock.panel.doubts
    dock.panel.tabs.setCurrentWidget(page)
    assert page.busy
    dock.space.jobs.cancel()
    qtbot.waitUntil(page.again.isVisible)
    click(page.again)
    dock.wait()
    dock.key(Qt.Key.Key_F8)
    assert dock.space.selection[0].kind == "relation"


@pytest.mark.threads
def test_stop_decoding_stops_the_analysis_too(qtbot, dock):
    page = dock.panel.doubts
    dock.panel.tabs.setCurrentWidget(page)
    assert page.busy
    dock.window.commands["parser.stop"].trigger()
    assert page.again.isVisible()


def test_the_list_goes_when_a_filter_hides_some_of_its_links(dock):
    dock.wait()
    dock.click_cell("All", "Missed")
    listed = frozenset(hit.dialogue for hit in dock.links.hits)
    dock.space.set_shown(listed)
    assert dock.links.hits
    dock.space.set_shown(listed - {min(listed)})
    assert not dock.links.hits


def test_a_selected_cell_does_not_pass_to_another_row_when_the_rows_change_places(dock):
    dock.wait()
    grid = dock.panel.page.grid
    dock.click_cell("All", "Missed")
    grid.show_table(replace(grid.table))
    assert grid.selectedIndexes()
    grid.show_table(replace(grid.table, rows=list(grid.table.rows)[::-1]))
    assert not grid.selectedIndexes()


def test_copies_of_a_copy_are_numbered_in_turn(window):
    for _ in range(2):
        window.commands["lanes.copy"].trigger()
    assert list(window.workspace.lineup.systems) == ["Prediction", "Prediction 2", "Prediction 3"]


def test_two_systems_are_compared_without_exporting_one(dock):
    space, page = dock.space, dock.open(dock.panel.compare)
    dock.window.commands["lanes.copy"].trigger()
    space.set_settings(replace(space.settings, decoder="last"))
    dock.wait()
    assert page.judged.currentText() == "Prediction 2"
    assert [row[1].best for row in page.table.rows] == [True, False]
    pick(page.choice, "Fixed and broken")
    dock.wait()
    assert dock.click_cell("Prediction", "Links broken").value == len(dock.links.hits) > 0
    first, second = space.presenter.picture.predictions
    a, b = ({(*m[:2], m.predicted) for m in it.marks if m.predicted} for it in (first, second))
    assert (first.added, second.added) == (a - b, b - a) != (set(), set())
    dock.open(dock.panel.doubts)
    assert not space.presenter.picture.predictions[0].added


def test_the_menu_leaves_backward_links_out_and_brings_them_back(dock):
    for counting in ("links,forward", "links"):
        count(dock, Qt.Key.Key_O)
        assert dock.space.lineup.counting == counting


def test_other_countings_reach_the_tables_and_the_live_scores(dock, monkeypatch):
    monkeypatch.setattr(QInputDialog, "getInt", lambda *_: (2, True))
    for key in (Qt.Key.Key_F, Qt.Key.Key_A, Qt.Key.Key_G):
        count(dock, key)
    assert dock.space.lineup.counting == "first,macro,longest=2"
    gold = discviz.load(SAMPLE_DATA)
    wanted = discviz.evaluate(gold, discviz.parse(gold), counting="first,macro,longest=2").labelled
    assert dock.space.totals.score.counts.labelled.f1 == pytest.approx(wanted.f1)
    pick(dock.panel.errors.choice, "By turn")
    dock.wait()
    assert dock.panel.errors.table.cell("All", "Labelled F1").value == pytest.approx(wanted.f1)
    assert "up to distance 2, macro-averaged" in dock.panel.basis.text()


def test_unticked_seeds_are_grouped_compared_and_remembered(dock, tmp_path, monkeypatch):
    space, gold, paths = dock.space, discviz.load(SAMPLE_DATA), []
    for number, decoder in enumerate(("last", "mst", "greedy")):
        paths.append(tmp_path / f"mine-seed{number}.json")
        discviz.save(discviz.parse(gold, decoder=decoder), paths[-1])
        monkeypatch.setattr(dialogs, "several", lambda *_: paths[-1:])
        dock.window.commands["lanes.predictions"].trigger()
        dock.wait()
    lanes = tuple(replace(it, shown="seed" not in it.name) for it in space.lineup.lanes)
    space.set_lineup(replace(space.lineup, lanes=lanes, judged="Prediction"))
    page = dock.open(dock.panel.compare)
    assert [row[0].text for row in page.table.rows] == ["Prediction"]
    click(page.seeds)
    dialog = page.findChild(SeedsDialog)
    click(dialog.guess)
    QTest.keyClick(dialog, Qt.Key.Key_Return)
    dock.wait()
    wanted = discviz.compare(gold, {"mine": paths}).systems[0]["link"]
    cell = dock.click_cell("mine", "Link F1")
    assert (cell.value, cell.deviation) == (wanted["f1"], wanted["sd"])
    assert dock.links.hits[0].note.endswith("of 3 seeds")
    assert len(space.presenter.picture.predictions) == 1
    assert Lineup.from_data(space.lineup.as_data()).compared == space.lineup.compared


def test_the_whole_confusion_matrix_fits_until_a_link_is_visited(dock, qtbot):
    page, links = dock.open(dock.panel.errors), dock.panel.links
    pick(page.choice, next(title for title in TABLES if "onfusion" in title))
    dock.wait()
    assert not links.isVisible()
    assert not dock.panel.why.isVisible()
    dock.click_button("Enlarge")
    bars = page.grid.verticalScrollBar(), page.grid.horizontalScrollBar()
    qtbot.waitUntil(lambda: not any(bar.maximum() for bar in bars))
    page.grid.choose(0, -1)
    links.step(1)
    qtbot.waitUntil(lambda: dock.window.canvas.height() > 300)
    assert links.isVisible()


def test_a_table_and_the_report_are_written(dock, tmp_path, monkeypatch):
    dock.wait()
    for text, name in (("Export table…", "t.csv"), ("Report…", "r.html")):
        monkeypatch.setattr(dialogs, "new", lambda *_, name=name: tmp_path / name)
        dock.click_button(text)
        dock.wait()
    rows = list(csv.reader((tmp_path / "t.csv").read_text("utf-8").splitlines()))
    assert rows[-1][2] == str(dock.panel.errors.table.cell("All", "Missed").value)
    assert "Kinds of error" in (tmp_path / "r.html").read_text("utf-8")


def test_compare_breaks_a_slice_down_for_every_lane_and_exports_it_as_a_chart(
    dock, tmp_path, monkeypatch
):
    page = dock.open(dock.panel.compare)
    assert not page.measure.isVisible()
    pick(page.choice, "By link length")
    pick(page.measure, "Missed")
    QTest.keyClicks(page.edit.line, "speaker=other")
    dock.qtbot.waitUntil(lambda: bool(page.table and "where" in page.table.title), timeout=60_000)
    assert page.table.title == "Missed by link length, where speaker=other"
    missed = dock.click_cell("All", page.table.header[-1]).value
    dock.wait()
    assert [hit.mark.verdict for hit in dock.links.hits] == ["missed"] * missed != []
    monkeypatch.setattr(dialogs, "new", lambda *_: tmp_path / "chart.svg")
    dock.click_button("Export table…")
    dock.qtbot.waitUntil((tmp_path / "chart.svg").exists, timeout=60_000)
    assert "Link length, where speaker=other" in (tmp_path / "chart.svg").read_text("utf-8")


def test_a_small_corpus_has_no_weak_spot_and_says_so(dock):
    page = dock.open(dock.panel.weak_spots)
    assert page.note.text().startswith("No weak spot holds.")
    assert not page.make_rule.isEnabled()


def test_a_weak_spot_leads_to_its_links_and_becomes_a_rule_once(dock, tmp_path):
    cases = with_errors(GOLD, 1, WAYS[:3], "target.words=sheep").cases
    tables = (ScoreTable.certain(len(case.dialogue.edus), case.predicted) for case in cases)
    scored = (replace(case.dialogue, scores=own) for case, own in zip(cases, tables, strict=True))
    discviz.save(corpus(*scored), tmp_path / "scored.json")
    dock.window.files.open(tmp_path / "scored.json", None)
    dock.qtbot.waitUntil(lambda: dock.space.dialogue.id == "d0", timeout=60_000)
    page, space = dock.open(dock.panel.weak_spots), dock.space
    for _ in range(2):
        dock.qtbot.waitUntil(lambda: bool(page.table), timeout=60_000)
        first = page.grid.model().index(0, 0)
        assert first.data().startswith("Gold links where the target has “sheep”:")
        click(page.grid.viewport(), page.grid.visualRect(first).center())
        assert len(dock.links.hits) == page.table.cell("target.words=sheep", "Links").value
        dock.key(Qt.Key.Key_F8)
        assert "sheep" in space.dialogue.edus[dock.links.current.mark.target].text
        click(page.make_rule)
        dock.wait()
        assert list(map(str, space.settings.rules)) == ["weigh(target.words=sheep)=1"]
