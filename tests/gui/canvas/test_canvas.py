"""What the canvas shows as it scrolls, zooms and changes."""

from dataclasses import replace
from itertools import combinations

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from discviz.discourse.dialogue import Link
from discviz.gui.canvas.legend import Legend
from discviz.layout.picture import Ref
from discviz.layout.style import colour
from tests.gui.canvas import showing
from tests.gui.canvas.showing import CHAIN, LEFT, LONG, SMALL, at, both_views, bushy, edu, pixels
from tests.layout.pictures import picture_of, with_text
from tests.notation import dialogue

canvas, show = showing.canvas, showing.show


def in_sight(canvas, ref):
    """For the text and each lane, whether the thing is whole inside its pane."""
    surface = canvas.scene_area(canvas.surface.rect())
    places = [(c.frame, c.placed(item.handle)) for c, item in canvas.scene.find(ref)]
    return [
        all(room.grown(1).holds(corner) for room in (frame, surface) for corner in (a[:2], a[2:]))
        for frame, a in places
    ]


@pytest.mark.parametrize("lanes", [2, 3, 4, 5, 6])
def test_every_lane_and_the_text_show_the_edu_that_is_revealed(canvas, show, lanes):
    canvas.resize(822, 649)
    picture = picture_of(bushy(40), " ".join(f"{i}>{i + 1}" for i in range(39)))
    show(replace(picture, predictions=picture.predictions * (lanes - 2)), "graph")
    for number in (39, 0, 17, 18, 30):
        canvas.reveal(edu(number))
        assert in_sight(canvas, edu(number)) == [True] * (lanes + 1)


def test_the_wheel_takes_every_pane_through_the_dialogue_together(canvas, show):
    show(picture_of(bushy(40), "0>1"), "graph")
    bar, together = canvas.verticalScrollBar(), set()
    position = QPointF(400, 200)
    turn = QPoint(), QPoint(0, -120), Qt.NoButton, Qt.NoModifier, Qt.NoScrollPhase, False

    def level(number):
        places = canvas.scene.find(edu(number))
        return all(c.frame.top < c.placed(it.handle).centre[1] < c.frame.bottom for c, it in places)

    while bar.value() < bar.maximum():
        together.update(filter(level, range(40)))
        QApplication.sendEvent(canvas.surface, QWheelEvent(position, position, *turn))
    assert together | {*filter(level, range(40))} == set(range(40))


def test_nodes_have_as_many_words_as_their_pane_has_room_for(canvas, show):
    picture, texts = picture_of(with_text(SMALL.dialogue, "one two three four five"), "0>1"), []
    for options in ({}, {"lanes": ("gold", "prediction")}, {"overlay": True}):
        show(picture, "graph", **options)
        _, *words = canvas.scene.columns[-1].strip.item(edu(0)).details
        texts.append(" ".join(shape.text for shape in words))
    assert (texts[0], texts[1][:7], texts[2]) == ("", "one two", "one two three four five")


def test_nodes_stay_under_a_slider_until_a_new_layout_is_asked_for(canvas, show, qtbot):
    flat = dialogue("ABCD", "0>1 0>2 0>3")
    show(picture_of(flat, "0>1"), "graph")
    before = at(canvas, edu(3), "prediction")
    show(picture_of(flat, "", message="Decoding…"), "graph")
    show(picture_of(flat, "0>1 1>2 2>3"), "graph")
    assert at(canvas, edu(3), "prediction") == before
    canvas.lay_out_again()
    qtbot.waitUntil(lambda: canvas.settled)
    assert at(canvas, edu(3), "prediction").y() > at(canvas, edu(2), "prediction").y() > before.y()


@both_views
def test_the_wheel_with_control_zooms_about_the_pointer(canvas, show, view):
    show(LONG, view)
    canvas.reveal(edu(30))
    before = canvas.rect_of(edu(28))
    position = QPointF(before.center() - canvas.surface.pos())
    turn = QPoint(), QPoint(0, 360), Qt.NoButton, Qt.ControlModifier, Qt.NoScrollPhase, False
    QApplication.sendEvent(canvas.surface, QWheelEvent(position, position, *turn))
    after = canvas.rect_of(edu(28))
    assert after.width() > 1.5 * before.width()
    assert (after.center() - before.center()).manhattanLength() <= 3


@both_views
def test_fit_shows_the_whole_dialogue(canvas, show, view):
    show(LONG, view)
    canvas.zoom_fit()
    for ref, lane in ((edu(0), "gold"), (edu(59), "prediction")):
        assert canvas.surface.geometry().contains(canvas.rect_of(ref, lane))


def test_scroll_is_kept_for_the_same_dialogue_only(canvas, show):
    show(LONG)
    canvas.reveal(edu(40))
    before = canvas.rect_of(edu(40))
    show(picture_of(CHAIN, "0>40 3>40 7>40"))
    assert canvas.rect_of(edu(40)) == before
    assert canvas.surface.geometry().contains(before)
    show(picture_of(replace(CHAIN, id="other"), ""))
    assert canvas.verticalScrollBar().value() == 0


@pytest.mark.parametrize("options", [{"overlay": True}, {"view": "graph"}])
def test_another_view_keeps_the_edu_that_was_being_read(canvas, show, options):
    show(LONG)
    canvas.scroll_by(0, at(canvas, edu(30)).y() - canvas.surface.geometry().center().y())
    before = at(canvas, edu(30)).y()
    show(LONG, **options)
    assert abs(at(canvas, edu(30)).y() - before) <= 2


def test_the_overview_marks_an_error_and_leads_to_it(canvas, show):
    show(LONG)
    strip = canvas.overview.grab().toImage()
    ys = [y for y in range(strip.height()) if strip.pixelColor(6, y).name() == colour("missed")]
    QTest.mouseClick(canvas.overview, LEFT, pos=QPoint(6, ys[0]))
    missed = canvas.rect_of(Ref("predicted", link=Link(49, 50, "Comment")))
    assert abs(missed.center().y() - canvas.surface.geometry().center().y()) < 30


@both_views
def test_hints_on_a_cdu_and_its_head_stand_clear(canvas, show, view):
    show(SMALL, view)
    plain = pixels(canvas)
    canvas.set_hints({"x": "1  QAP 82%", "1": "2  Comm 9%"})
    badges = dict(canvas.marks.badges(canvas.scene))
    assert badges.keys() >= {"1  QAP 82%", "2  Comm 9%"}
    assert not any(first.meets(second) for first, second in combinations(badges.values(), 2))
    assert pixels(canvas) != plain


@both_views
def test_the_screen_after_small_repaints_equals_a_full_one(canvas, show, view):
    def screen():
        QApplication.processEvents()
        return canvas.screen().grabWindow(canvas.winId()).toImage()

    show(LONG, view)
    screen()
    canvas.scroll_by(0, 37)
    screen()
    show(picture_of(CHAIN, "0>5 2>7:QAP"), view)
    patched = screen()
    canvas.update()
    canvas.surface.update()
    assert not patched.isNull()
    assert screen() == patched


def test_the_legend_explains_what_is_on_show(canvas, show):
    legend = Legend(canvas)
    show(picture_of(SMALL.dialogue))
    assert "from a CDU" in legend.accessibleDescription()
    assert "spurious" not in legend.accessibleDescription()
    show(SMALL)
    assert "spurious" in legend.accessibleDescription()
