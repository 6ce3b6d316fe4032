"""Drafts, prepared scenes, and Graphviz's process."""

import gc
import subprocess
import sys
import weakref
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from discviz.gui.canvas.placer import Placer
from discviz.layout import graphviz
from discviz.layout.graphviz import DotArc, Node, Request
from discviz.layout.picture import Options, Ref
from tests.gui.canvas import showing
from tests.gui.canvas.showing import (
    SMALL,
    at,
    both_views,
    bushy,
    edu,
    pixels,
)
from tests.layout.pictures import picture_of
from tests.notation import dialogue

canvas, show = showing.canvas, showing.show


@both_views
def test_a_change_is_drawn_at_once_where_it_is_seen_and_soon_everywhere(canvas, show, qtbot, view):
    chain = " ".join(f"{i}>{i + 1}" for i in range(119))
    show(picture_of(dialogue("AB" * 60, chain), chain), view)
    canvas.reveal(edu(60))
    node, added = canvas.rect_of(edu(60)), "58>60:QAP 110>115:QAP"
    canvas.show_picture(picture_of(dialogue("AB" * 60, f"{chain} {added}"), chain), Options(view))
    near, far = Ref("relation", "r119"), Ref("relation", "r120")
    assert (canvas.busy, canvas.rect_of(edu(60))) == (False, node)
    assert canvas.ref_at(at(canvas, near) - canvas.surface.pos()) == near
    canvas.reveal(far)
    qtbot.waitUntil(lambda: canvas.settled, timeout=30_000)
    assert canvas.surface.geometry().contains(canvas.rect_of(far))
    assert [len(column.strip.routes) for column in canvas.scene.columns] == [0, 121, 121]


def test_a_prepared_graph_is_drawn_without_waiting_for_graphviz(canvas, show, qtbot, monkeypatch):
    show(SMALL, "graph")
    following = picture_of(replace(bushy(60), id="next"), "0>1")
    canvas.prepare(following, Options("graph"))
    qtbot.waitUntil(lambda: not canvas.preparing, timeout=30_000)
    monkeypatch.setattr(graphviz, "remember", lambda *_: pytest.fail("Graphviz was asked"))
    show(following, "graph")
    assert canvas.rect_of(edu(59)).isValid()


def test_a_graph_that_is_asked_for_last_is_the_one_shown(canvas, show):
    canvas.show_picture(picture_of(dialogue("ABC" * 99, id="stale")), Options("graph"))
    canvas.reveal(edu(200))
    show(picture_of(dialogue("ABABA", "0>4:Narr", id="fresh")), "graph")
    assert canvas.rect_of(Ref("relation", "r0")).isValid()
    assert canvas.rect_of(edu(200)).isNull()


def test_a_very_long_transcript_ends_at_the_unit_asked_for(canvas, qtbot):
    links = " ".join(f"{i}>{i + 2}" for i in range(1498))
    canvas.show_picture(picture_of(dialogue("ABC" * 500, links), links), Options())
    canvas.reveal(edu(1400))
    qtbot.waitUntil(lambda: not canvas.busy)
    assert canvas.surface.geometry().contains(canvas.rect_of(edu(1400), "prediction"))


def test_the_window_outlives_graphviz(canvas, show, qtbot):
    canvas.show_picture(picture_of(dialogue("AC" * 150, id="doomed")), Options("graph"))
    placer = canvas.findChild(Placer)
    qtbot.waitUntil(lambda: placer._child is not None)
    placer._child.end()
    qtbot.waitUntil(lambda: not canvas.busy)
    assert canvas.rect_of(edu(0)).isNull()
    show(picture_of(dialogue("ACACAC", "0>5")), "graph")
    assert canvas.rect_of(edu(0)).isValid()


def complete(size):
    """With 50 nodes, Graphviz does not finish this."""
    arcs = (DotArc(*pair, False, (48, 14)) for pair in combinations(range(size), 2))
    return Request((Node(90, 30, -1),) * size, tuple(arcs), 700)


def test_a_graph_past_the_limit_is_explained_and_the_next_is_drawn(canvas, show):
    links = " ".join(f"{i}>{j}" for i, j in combinations(range(50), 2))
    show(picture_of(dialogue("AB" * 25, links)), "graph")
    ((_, message),) = canvas._messages()
    assert "1,225 links among 50 EDUs" in message
    show(SMALL, "graph")
    assert canvas.rect_of(edu(0)).isValid()


def test_a_layout_that_is_no_longer_wanted_gives_way(canvas, qtbot):
    placer = Placer(canvas)
    assert placer.ask(complete(50)) is None
    placer.abandon()
    qtbot.waitUntil(lambda: placer.ask(complete(3)) is not None, timeout=30_000)
    placer.close()


def hold_graphviz():
    """A window's part in the next test. It prints the id of its busy Graphviz process."""
    application = QApplication([])
    placer = Placer(application)
    while placer.ask(complete(2)) is None:
        QTest.qWait(10)
    placer.ask(complete(50))
    QTest.qWait(100)
    print(placer._child.pid, flush=True)
    application.exec()


@pytest.mark.skipif(sys.platform != "linux", reason="reads the state of a process from /proc")
def test_a_busy_graphviz_dies_with_a_killed_window(qtbot):
    code = "from tests.gui.canvas.test_background_layout import hold_graphviz; hold_graphviz()"
    root = Path(__file__).parents[3]
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE, cwd=root) as window:
        command_line = Path(f"/proc/{int(window.stdout.readline())}/cmdline")

        def running():
            try:
                return b"child_main" in command_line.read_bytes()
            except OSError:
                return False

        was_running = running()
        window.kill()
    assert was_running
    qtbot.waitUntil(lambda: not running())


def test_a_dialogue_that_is_left_is_let_go(canvas, show):
    picture = picture_of(dialogue("ABC", "0>1"), "1>2")
    show(picture)
    pixels(canvas)
    left = weakref.ref(picture.dialogue)
    del picture
    show(SMALL)
    pixels(canvas)
    gc.collect()
    assert left() is None
