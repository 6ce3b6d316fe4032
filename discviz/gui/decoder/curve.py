"""What a control would do at each of its values, and the slider that draws it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from PySide6.QtCore import QEvent, QPointF, QRectF, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPalette, QPen, QPolygonF, QWheelEvent
from PySide6.QtWidgets import QLabel, QSlider, QWidget

from discviz.base.words import shortened
from discviz.decoding.records import Spec, Value
from discviz.gui.common.theme import ink
from discviz.gui.common.widgets import named, plain_label

BEST_INK, CHANGE_INK = "corrected", "mislabelled"
_HEIGHT, _MARGIN, _TOP, _TRACK = 31, 7, 4, 24
_FADED = 0.35
_LONGEST_TITLE = 13
_COLLAPSE = 0.25
"""A loss of F1 that takes the whole height."""
_SLIGHT = 0.004
_SLIGHT_LINKS = 3
"""A loss of F1 is slight up to `_SLIGHT`, or up to what this many links are worth."""


def gain_text(gain: float) -> str:
    """`+0.004` or `−0.012`, and `±0.000` for what rounds to nothing."""
    return f"{gain:+.3f}".replace("-", "−") if round(gain, 3) else "±0.000"


def gain_ink(gain: float) -> str:
    if not round(gain, 3):
        return "quiet"
    return BEST_INK if gain > 0 else "spurious"


@dataclass(frozen=True)
class Curve:
    """The corpus F1, and the graph on screen, at those values that have been tried."""

    present: Value = None
    f1: Mapping[Value, float] = field(default_factory=dict)
    """The F1 by value. The present value comes first, and then the loosest ones."""
    outdated: Mapping[Value, float] = field(default_factory=dict)
    """The F1 before the last change of another setting."""
    gold_links: int = 0
    impossible: Mapping[Value, int] = field(default_factory=dict)
    """The number of dialogues that have no valid graph."""
    graphs: Mapping[Value, int] = field(default_factory=dict)
    """A digest of the graph on screen, by value. Equal graphs have equal digests."""
    graphs_outdated: bool = False
    complete: bool = False
    """Whether `f1` has every value. Until then, `best` is only the best so far."""

    @cached_property
    def best(self) -> Value:
        """The first value whose gain is the highest, to the three decimals that are shown."""
        return max(self.f1, key=lambda value: round(self.gain(value) or 0, 3), default=self.present)

    def gain(self, value: Value) -> float | None:
        return _gain(self.f1, value, self.present)

    def latest_gain(self, value: Value) -> float | None:
        """The gain at this value or, until that is known, the outdated gain."""
        return _gain(self.f1 if value in self.f1 else self.outdated, value, self.present)

    def differ(self, one: Value, other: Value) -> bool:
        """Whether the dialogue on screen is known to differ between these values."""
        graphs = self.graphs
        return one in graphs and other in graphs and graphs[one] != graphs[other]

    def heights(self, f1: Mapping[Value, float]) -> dict[Value, float]:
        """From 1 at the highest F1 down to 0, on one scale for all curves.

        It is linear for slight losses and logarithmic beyond, so a collapse flattens nothing.
        In a small corpus a few links move F1 far, and that counts as slight too.
        """
        slight, top = max(_SLIGHT, _SLIGHT_LINKS / max(1, self.gold_links)), max(f1.values())
        whole = math.log1p(_COLLAPSE / slight)
        return {value: max(0, 1 - math.log1p((top - f1[value]) / slight) / whole) for value in f1}


def _gain(f1: Mapping[Value, float], value: Value, present: Value) -> float | None:
    return f1[value] - f1[present] if value in f1 and present in f1 else None


class CurveSlider(QSlider):
    """A slider over a setting's stops, under its curve. A limit's last stop is no limit."""

    chosen = Signal(object)

    def __init__(self, spec: Spec, parent: QWidget) -> None:
        super().__init__(Qt.Orientation.Horizontal, parent)
        self.setMouseTracking(True)
        named(self, spec.title)
        self._spec, self._stops = spec, spec.stops()
        self.readout = plain_label(wrap=False)
        """The value in words, for the slider's owner to place."""
        self.reading = QLabel(parent, textFormat=Qt.TextFormat.PlainText)
        """The value under the pointer, with its F1 and the change."""
        self.reading.hide()
        self.reading.setAutoFillBackground(True)
        self.reading.setContentsMargins(4, 0, 4, 0)
        self.reading.setBackgroundRole(QPalette.ColorRole.Highlight)
        self.reading.setForegroundRole(QPalette.ColorRole.HighlightedText)
        self.reading.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.curve = Curve()
        self._pointed: int | None = None
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMaximum(len(self._stops) - 1)
        self.setPageStep(max(1, len(self._stops) // 10))
        self.valueChanged.connect(lambda stop: self.chosen.emit(self._stops[stop]))

    def sizeHint(self) -> QSize:
        return QSize(160, _HEIGHT)

    def minimumSizeHint(self) -> QSize:
        return QSize(60, _HEIGHT)

    def text_of(self, value: Value) -> str:
        places = len(f"{self._spec.step:g}".partition(".")[2])
        return "no limit" if value is None else f"{value:.{places}f}"

    def show_value(self, value: Value) -> None:
        with QSignalBlocker(self):
            self.setValue(self._stop_of(value))
        self.readout.setText(self.text_of(value))

    def show_curve(self, curve: Curve) -> None:
        if curve != self.curve:
            self.curve = curve
            self._show_reading()

    def _show_reading(self) -> None:
        """The reading lies over the title above the slider, where it hides none of the curve."""
        self.update()
        self.reading.setVisible(self._pointed is not None)
        if self._pointed is None:
            return
        value = self._stops[self._pointed]
        text = f"{shortened(self._spec.title, _LONGEST_TITLE)} {self.text_of(value)}"
        if (gain := self.curve.gain(value)) is not None:
            text += f": F1 {self.curve.f1[value]:.3f}, {gain_text(gain)}"
        if impossible := self.curve.impossible.get(value):
            text += f", {impossible:,} impossible"
        self.reading.setText(text)
        height = self.fontMetrics().height()
        self.reading.setGeometry(0, self.y() - height, self.width(), height)
        self.reading.raise_()

    def x_of(self, stop: float) -> float:
        return _MARGIN + (self.width() - 2 * _MARGIN) * stop / self.maximum()

    def _stop_at(self, x: float) -> int:
        stop = round((x - _MARGIN) / (self.width() - 2 * _MARGIN) * self.maximum())
        return max(0, min(stop, self.maximum()))

    def _stop_of(self, value: Value) -> int:
        """The nearest stop, since a typed value may lie between stops or beyond them."""
        spec = self._spec
        if not isinstance(value, int | float):
            return self.maximum()
        nearest = round((value - spec.minimum) / spec.step)
        return max(0, min(nearest, self.maximum() - spec.may_be_none))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointed = self._stop_at(event.position().x())
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.setValue(self._pointed)
        self._show_reading()

    def leaveEvent(self, event: QEvent) -> None:
        self._pointed = None
        self._show_reading()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling the panel must not change a setting on the way."""
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            if self.curve.f1 or self.curve.outdated:
                painter.setBrush(ink("paper"))
                painter.drawRoundedRect(QRectF(1, 0, self.width() - 2, _TRACK), 3, 3)
                self._paint_curve(painter)
            painter.setOpacity(1 if self.isEnabled() else 0.4)
            self._paint_track(painter)
            if self._pointed is not None:
                x = self.x_of(self._pointed)
                painter.setPen(QPen(ink("text"), 1, Qt.PenStyle.DotLine))
                painter.drawLine(QPointF(x, 0), QPointF(x, _TRACK))

    def _places(self, f1: Mapping[Value, float]) -> dict[Value, QPointF]:
        heights = self.curve.heights(f1) if f1 else {}
        return {
            value: QPointF(self.x_of(self._stop_of(value)), _TRACK - (_TRACK - _TOP) * height)
            for value, height in heights.items()
        }

    def _paint_curve(self, painter: QPainter) -> None:
        fresh = self._places(self.curve.f1)
        outdated = self._places(self.curve.outdated)
        # Points come from one end, so those that are next to each other form one line.
        new: list[Value] = []
        old: list[Value] = []
        for left, right in pairwise(self._stops):
            stretch = new if left in fresh and right in fresh else old
            stretch += [left, right]
        for places, values, opacity in ((outdated, old, _FADED), (fresh, new, 1)):
            line = [places[value] for value in dict.fromkeys(values) if value in places]
            if line:
                feet = QPointF(line[-1].x(), _TRACK), QPointF(line[0].x(), _TRACK)
                painter.setOpacity(opacity)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(ink("selected"))
                painter.drawPolygon(QPolygonF([*line, *feet]))
                painter.setPen(QPen(ink("accent"), 1.4))
                painter.drawPolyline(QPolygonF(line))
        painter.setOpacity(1)
        painter.setPen(QPen(ink("quiet"), 1))
        handle = self.x_of(self.value())
        painter.drawLine(QPointF(handle, 1), QPointF(handle, _TRACK))
        if new and self.curve.best in fresh:
            painter.setOpacity(1 if self.curve.complete else _FADED)
            painter.setPen(QPen(ink("paper"), 1))
            painter.setBrush(ink(BEST_INK))
            painter.drawEllipse(fresh[self.curve.best], 3.6, 3.6)

    def _paint_track(self, painter: QPainter) -> None:
        painter.setPen(QPen(ink("faint"), 2, c=Qt.PenCapStyle.RoundCap))
        painter.drawLine(QPointF(2, _TRACK), QPointF(self.width() - 2, _TRACK))
        painter.save()
        painter.setOpacity(_FADED if self.curve.graphs_outdated else 1)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(ink(CHANGE_INK))
        for stop, pair in enumerate(pairwise(self._stops)):
            if self.curve.differ(*pair):
                x = self.x_of(stop + 0.5)
                corners = (x, _TRACK + 1), (x + 2.5, _TRACK + 6), (x - 2.5, _TRACK + 6)
                painter.drawPolygon(QPolygonF([QPointF(*corner) for corner in corners]))
        painter.restore()
        painter.setPen(QPen(ink("accent"), 1.6))
        painter.setBrush(ink("accent" if self.hasFocus() else "paper"))
        painter.drawEllipse(QPointF(self.x_of(self.value()), _TRACK), 5.5, 5.5)
