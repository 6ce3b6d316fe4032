"""One control for each kind of decoder setting, made from its `Spec`."""

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPalette, QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QGridLayout,
    QSlider,
    QStyle,
    QStyleOptionSlider,
    QWidget,
)

from discviz.decoding.settings import Spec, Value
from discviz.gui.common.widgets import named, plain_label, tooltip

_STATES = {
    "binds": "It shapes this dialogue's graph, alone or with another marked setting.",
    "slack": "This dialogue's graph would be the same without it. Others may differ.",
    "clashes": "It cannot hold together with the other marked settings or pins.",
    "lifted": "It clashes with a rule, so this dialogue is decoded without it.",
    "unused": "Only the expected objective reads it.",
    "ignored": "This decoder cannot obey it. The ilp decoder obeys every rule.",
}
_SIGNS = {"binds": "●", "clashes": "✕", "lifted": "!", "ignored": "!"}


class Control(QWidget):
    """A title, a mark that says whether the setting binds, and an input."""

    chosen = Signal(object)

    def __init__(self, spec: Spec) -> None:
        super().__init__()
        self.spec = spec
        self.state = ""
        self._mark = plain_label(wrap=False)
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setVerticalSpacing(0)
        self._grid.setColumnStretch(1, 1)
        self._grid.addWidget(self._mark, 0, 1)
        self.set_state("")

    def show_value(self, value: Value) -> None:
        raise NotImplementedError

    def typed(self) -> str:
        """How the command line names it."""
        return f"In --set: {self.spec.name}"

    def set_state(self, state: str) -> None:
        """A key of `_STATES`, or nothing."""
        if state == self.state and self.toolTip():
            return
        self.state = state
        strong = state in _SIGNS
        self._mark.setText(f"{_SIGNS.get(state, '○')} {state}" if state else "")
        role = QPalette.ColorRole
        self._mark.setForegroundRole(role.Link if strong else role.PlaceholderText)
        meaning = f"\n\n{state.capitalize()}: {_STATES[state]}" if state else ""
        self.setToolTip(tooltip(f"{self.spec.help}{meaning}\n\n{self.typed()}"))


class Choice(Control):
    """A list of names."""

    def __init__(self, spec: Spec) -> None:
        super().__init__(spec)
        self.input = named(QComboBox(), spec.title)
        self.input.addItems(spec.choices)
        self.input.textActivated.connect(self.chosen.emit)
        self._grid.addWidget(plain_label(spec.title, wrap=False), 0, 0)
        self._grid.addWidget(self.input, 0, 2)

    def show_value(self, value: Value) -> None:
        self.input.setCurrentText(str(value))


class Switch(Control):
    """A check box."""

    def __init__(self, spec: Spec) -> None:
        super().__init__(spec)
        self.input = named(QCheckBox(spec.title), spec.title)
        self.input.clicked.connect(lambda: self.chosen.emit(self.input.isChecked()))
        self._grid.addWidget(self.input, 0, 0)

    def show_value(self, value: Value) -> None:
        self.input.setChecked(bool(value))


class StopSlider(QSlider):
    """A slider over a setting's stops. Where the setting is a limit, its last stop is no limit."""

    chosen = Signal(object)

    def __init__(self, spec: Spec) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        named(self, spec.title)
        self._spec, stops = spec, spec.stops()
        self.readout = plain_label(wrap=False)
        """The value in words, for the slider's owner to place."""
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMaximum(len(stops) - 1)
        self.setPageStep(max(1, len(stops) // 10))
        self.valueChanged.connect(lambda stop: self.chosen.emit(stops[stop]))

    def show_value(self, value: Value) -> None:
        spec, stop = self._spec, self.maximum()
        if isinstance(value, int | float):
            nearest = round((value - spec.minimum) / spec.step)
            stop = max(0, min(nearest, stop - spec.may_be_none))
        with QSignalBlocker(self):
            self.setValue(stop)
        places = len(f"{spec.step:g}".partition(".")[2])
        self.readout.setText("no limit" if value is None else f"{value:.{places}f}")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """A press on the groove brings the handle there, ready to be dragged."""
        option = QStyleOptionSlider()
        self.initStyleOption(option)
        parts = QStyle.ComplexControl.CC_Slider, option, QStyle.SubControl.SC_SliderHandle
        handle, place = self.style().subControlRect(*parts, self), event.position().toPoint()
        if event.button() == Qt.MouseButton.LeftButton and not handle.contains(place):
            along, span = place.x() - handle.width() // 2, self.width() - handle.width()
            self.setValue(QStyle.sliderValueFromPosition(0, self.maximum(), along, span))
        super().mousePressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling the panel must not change a setting on the way."""
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()


class Number(Control):
    """A slider."""

    def __init__(self, spec: Spec) -> None:
        super().__init__(spec)
        self.input = StopSlider(spec)
        self.input.chosen.connect(self.chosen.emit)
        self._grid.addWidget(plain_label(spec.title, wrap=False), 0, 0)
        self._grid.addWidget(self.input.readout, 0, 2)
        self._grid.addWidget(self.input, 1, 0, 1, 3)

    def show_value(self, value: Value) -> None:
        self.input.show_value(value)


def control_for(spec: Spec) -> Choice | Switch | Number:
    if spec.kind == "choice":
        return Choice(spec)
    return Switch(spec) if spec.kind == "switch" else Number(spec)
