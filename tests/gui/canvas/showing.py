"""A canvas on screen, and pictures to show on it."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from discviz.gui.canvas.view import Canvas
from discviz.layout.picture import Options, Ref
from tests.layout.pictures import picture_of
from tests.notation import dialogue

LEFT = Qt.MouseButton.LeftButton
SMALL = picture_of(dialogue("ABBC", "x=1,2 0>x:QAP 1>2:Elab x>3"), "0>1:QAP 0>2 1>3:Ack")
CHAIN = dialogue("AB" * 30, "x= " + " ".join(f"{i}>{i + 1}" for i in range(59)), id="long")
LONG = picture_of(CHAIN, " ".join(f"{i}>{i + 1}" for i in range(59) if i != 49))
both_views = pytest.mark.parametrize("view", ["transcript", "graph"])


@pytest.fixture
def canvas(qtbot):
    canvas = Canvas()
    qtbot.addWidget(canvas)
    canvas.resize(880, 560)
    canvas.show()
    qtbot.waitExposed(canvas)
    QTest.mouseMove(canvas.windowHandle(), QPoint(1, 1))
    return canvas


@pytest.fixture
def show(canvas, qtbot):
    def show(picture, view="transcript", **options):
        canvas.show_picture(picture, Options(view, **options))
        qtbot.waitUntil(lambda: canvas.settled, timeout=30_000)

    return show


def heard(signal):
    calls = []
    signal.connect(lambda *arguments: calls.append(arguments))
    return calls


def edu(number):
    return Ref("edu", str(number))


def at(canvas, ref, lane=None):
    """In the coordinates of the window, to which the tests send their events."""
    return canvas.rect_of(ref, lane).center()


def pixels(canvas):
    return canvas.grab().toImage()


def bushy(size):
    """Its SDRS, with many CDUs, is much taller than its dependency graph."""
    cdus = [f"c{i}={i},{i + 1} {i}>{i + 1}:Cont {i // 2}>c{i}" for i in range(2, size - 1, 2)]
    return dialogue("AB" * (size // 2), " ".join(["0>1", *cdus]))
