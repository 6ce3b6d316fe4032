"""Clicking, dragging and pointing."""

import pytest
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QContextMenuEvent, QHelpEvent, QTextDocumentFragment
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolTip

from discviz.discourse.dialogue import Link
from discviz.layout.picture import Ref
from tests.gui.canvas import showing
from tests.gui.canvas.showing import LEFT, LONG, SMALL, at, both_views, edu, heard, pixels
from tests.layout.pictures import MARKUP, picture_of, with_text

canvas, show = showing.canvas, showing.show


def drag(canvas, start, end, *, release=True):
    window = canvas.windowHandle()
    QTest.mousePress(window, LEFT, pos=start)
    QTest.mouseMove(window, (start + end) / 2)
    QTest.mouseMove(window, end)
    if release:
        QTest.mouseRelease(window, LEFT, pos=end)


@both_views
def test_a_click_names_what_is_under_it(canvas, show, view):
    show(SMALL, view)
    clicks, link = heard(canvas.clicked), Link(0, 2, "Comment")
    refs = [edu(1), Ref("cdu", "x"), Ref("relation", "r2"), Ref("predicted", link=link)]
    for ref in refs:
        QTest.mouseClick(canvas.windowHandle(), LEFT, Qt.ShiftModifier, at(canvas, ref))
    QTest.mouseClick(canvas.windowHandle(), LEFT, Qt.ShiftModifier, QPoint(300, 540))
    assert clicks == [(ref, Qt.ShiftModifier) for ref in [*refs, None]]


def test_a_double_click_activates_and_a_right_click_asks_for_a_menu(canvas, show):
    show(SMALL)
    activated, menus, ref = heard(canvas.activated), heard(canvas.menu_requested), Ref("cdu", "x")
    QTest.mouseDClick(canvas.windowHandle(), LEFT, pos=at(canvas, ref))
    position = at(canvas, ref) - canvas.surface.pos()
    event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, position, QPoint(5, 6))
    QApplication.sendEvent(canvas.surface, event)
    assert (activated, menus) == ([(ref,)], [(ref, QPoint(5, 6))])


@both_views
def test_dragging_between_units_links_them(canvas, show, view):
    show(SMALL, view)
    links, clicks = heard(canvas.link_drawn), heard(canvas.clicked)
    drag(canvas, at(canvas, edu(3)), at(canvas, Ref("cdu", "x")))
    drag(canvas, at(canvas, Ref("cdu", "x")), at(canvas, edu(0)))
    drag(canvas, at(canvas, edu(0), "prediction"), at(canvas, edu(2), "prediction"))
    assert (links, clicks) == ([("3", "x"), ("x", "0"), ("0", "2")], [])


def test_a_drag_is_given_up_on_nothing_or_by_escape(canvas, show):
    show(SMALL)
    links = heard(canvas.link_drawn)
    drag(canvas, at(canvas, edu(0)), QPoint(300, 500))
    drag(canvas, at(canvas, edu(0)), at(canvas, edu(3)), release=False)
    QTest.keyClick(canvas, Qt.Key.Key_Escape)
    QTest.mouseRelease(canvas.windowHandle(), LEFT, pos=at(canvas, edu(3)))
    assert links == []


def test_a_drag_survives_the_arrival_of_a_prediction(canvas, show):
    show(SMALL)
    links = heard(canvas.link_drawn)
    drag(canvas, at(canvas, edu(0)), at(canvas, edu(3)), release=False)
    show(picture_of(SMALL.dialogue, "0>3"))
    QTest.mouseRelease(canvas.windowHandle(), LEFT, pos=at(canvas, edu(3)))
    assert links == [("0", "3")]


@both_views
def test_a_drag_to_the_rim_scrolls_to_a_far_target(canvas, show, qtbot, view):
    show(LONG, view)
    links, start = heard(canvas.link_drawn), at(canvas, edu(0))
    drag(canvas, start, QPoint(start.x(), 640), release=False)
    qtbot.waitUntil(lambda: at(canvas, edu(25)).y() < 500, timeout=20_000)
    QTest.mouseMove(canvas.windowHandle(), QPoint(start.x(), 300))
    canvas.reveal(edu(25))
    QTest.mouseRelease(canvas.windowHandle(), LEFT, pos=at(canvas, edu(25)))
    assert links == [("0", "25")]


@both_views
@pytest.mark.parametrize("end", ["source", "target"])
def test_either_end_of_the_selected_relation_can_be_dragged(canvas, show, view, end):
    show(SMALL, view)
    moves = heard(canvas.end_moved)
    canvas.set_selection([Ref("relation", "r1")])
    column, route = canvas.scene.find(Ref("relation", "r1"))[0]
    point = column.to_scene(route.points[0 if end == "source" else -1])
    grip = canvas.transform().map(QPointF(*point)).toPoint() + canvas.surface.pos()
    drag(canvas, grip, at(canvas, edu(3)))
    assert moves == [("r1", end, "3")]


def test_dragging_the_background_pans_and_the_titles_stay(canvas, show):
    show(LONG)
    titles, before = canvas.titles.grab().toImage(), at(canvas, edu(9))
    drag(canvas, QPoint(800, 400), QPoint(800, 250))
    assert before - at(canvas, edu(9)) == QPoint(0, 150)
    assert canvas.titles.grab().toImage() == titles


@both_views
def test_pointing_at_a_relation_lights_it_in_every_lane(canvas, show, view):
    show(SMALL, view)
    before = pixels(canvas)
    link, relation = Link(1, 2, "Elaboration"), Ref("relation", "r1")
    QTest.mouseMove(canvas.windowHandle(), at(canvas, relation))
    after = pixels(canvas)
    refs = [relation, Ref("edge", link=link), Ref("predicted", link=link)]
    assert all(before.copy(r) != after.copy(r) for r in map(canvas.rect_of, refs))


def test_pointing_at_a_node_lights_its_line_which_can_be_clicked(canvas, show):
    show(SMALL, "graph")
    clicks, (column, row) = heard(canvas.clicked), canvas.scene.find(edu(3))[0]
    line = canvas.to_surface(column.placed(row.bounds)).translated(canvas.surface.pos())
    before = pixels(canvas).copy(line)
    QTest.mouseMove(canvas.windowHandle(), at(canvas, edu(3), "prediction"))
    assert pixels(canvas).copy(line) != before
    QTest.mouseClick(canvas.windowHandle(), LEFT, pos=line.center())
    assert [shape.text for shape in row.details] == ["C", "4", "words 3"]
    assert clicks[0][0] == edu(3)


def test_a_tooltip_shows_markup_as_text(canvas, show):
    show(picture_of(with_text(SMALL.dialogue, MARKUP)))
    position = at(canvas, Ref("relation", "r1")) - canvas.surface.pos()
    QApplication.sendEvent(canvas.surface, QHelpEvent(QEvent.Type.ToolTip, position, position))
    assert QTextDocumentFragment.fromHtml(QToolTip.text()).toPlainText().count(MARKUP) == 3
    QToolTip.hideText()
