"""One control for each kind of decoder setting, made from its `Spec`."""

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QWidget

from discviz.analysis.significance import MEASURES
from discviz.decoding.records import Constraint, Spec, Value
from discviz.gui.common.boxes import NO_MARGINS, hbox
from discviz.gui.common.widgets import InkLabel, named, plain_label, tooltip
from discviz.gui.decoder.curve import BEST_INK, CHANGE_INK, Curve, CurveSlider, gain_ink, gain_text
from discviz.gui.workspace.workspace import Workspace

CHANGE_SIGN = "▲"
_ARROW_WIDTH = 22
_KEY = (
    "Each curve is the corpus's F1 at every value of its slider, with the other settings as they "
    "are. Link F1 asks only for the right ends, and labelled F1 for the right label too. The "
    "change from the preset and the list of dialogues use the same one.\n\n"
    f"{CHANGE_SIGN} marks where the graph on screen changes. Right-click a control for more."
)
_STATES = {
    "clashes": "It cannot hold together with the other marked settings or pins.",
    "lifted": "It clashes with a rule, so this dialogue is decoded without it.",
    "unused": "Only the expected objective reads it.",
    "no effect": "This function returns links, not scores. Only rules and pins change them.",
    "ignored": "This decoder cannot obey it. The ilp decoder obeys every rule.",
}
_HARMLESS = ("unused", "no effect")


class CurveKey(QWidget):
    """The choice of F1, and what the marks on the curves mean."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.measure = named(QComboBox(), "Which F1")
        self.measure.addItems([f"{measure} F1" for measure in MEASURES])
        self.measure.setCurrentIndex(MEASURES.index(workspace.measure))
        self.measure.activated.connect(lambda index: workspace.set_measure(MEASURES[index]))
        self._best = InkLabel("● best", BEST_INK)
        change = InkLabel(f"{CHANGE_SIGN} graph changes", CHANGE_INK)
        self.setToolTip(tooltip(_KEY))
        hbox(self.measure, (self._best, 2), (change, 5), owner=self, margins=NO_MARGINS)

    def show_scored(self, scored: bool) -> None:
        """Without gold there are no curves."""
        self._best.setVisible(scored)
        self.measure.setVisible(scored)


class Control(QWidget):
    """A title, an input, and a remark on what another value would gain or lose."""

    chosen = Signal(object)
    approached = Signal()
    """The pointer or the focus has entered the control."""

    def __init__(self, spec: Spec, title: QWidget) -> None:
        super().__init__()
        self.spec, self.title = spec, title
        self.state = ""
        self.curve = Curve()
        self.slider: CurveSlider | None = None
        self.remark, self.sign = InkLabel(), InkLabel()
        self.remark.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.sign.setFixedWidth(self.fontMetrics().horizontalAdvance(CHANGE_SIGN) + 1)
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setHorizontalSpacing(3)
        self._grid.setVerticalSpacing(0)
        self._grid.setColumnStretch(2, 1)
        for column, widget in enumerate((title, self.sign, self.remark)):
            self._grid.addWidget(widget, 0, column)
        for widget in (self, title):
            widget.installEventFilter(self)
        self._set_tooltips()

    def show_value(self, value: Value) -> None:
        raise NotImplementedError

    def command_line_hint(self) -> str:
        """How the command line names the setting."""
        return f"In --set: {self.spec.name}"

    def alternative(self) -> tuple[str, Value] | None:
        """The other value that the remark is about, with words for it: `("if off", False)`."""
        raise NotImplementedError

    def set_state(self, state: str) -> None:
        """`state` is a key of `_STATES`, or empty."""
        if state != self.state:
            self.state = state
            self._set_tooltips()
            self._show_remark()

    def show_curve(self, curve: Curve) -> None:
        self.curve = curve
        if self.slider:
            self.slider.show_curve(curve)
        self._show_remark()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Enter, QEvent.Type.FocusIn):
            self.approached.emit()
        return False

    def _add_slider(self, row: int) -> CurveSlider:
        slider = self.slider = CurveSlider(self.spec, self)
        slider.chosen.connect(self.chosen.emit)
        slider.installEventFilter(self)
        slider.readout.setContentsMargins(6, 0, 0, 0)
        self._grid.addWidget(slider.readout, 0, 3)
        self._grid.addWidget(slider, row, 0, 1, 4)
        return slider

    def _set_tooltips(self) -> None:
        """The slider gets no tooltip, which would cover the curves while they are read."""
        meaning = f"\n\n{self.state.capitalize()}: {_STATES[self.state]}" if self.state else ""
        for widget in (self.title, self.remark):
            widget.setToolTip(tooltip(f"{self.spec.help}{meaning}\n\n{self.command_line_hint()}"))

    def _show_remark(self) -> None:
        curve, other = self.curve, self.alternative()
        # A slider marks the changes of the graph along its track instead.
        changes = other and not self.slider and curve.differ(curve.present, other[1])
        self.sign.show_text(CHANGE_SIGN if changes else "", CHANGE_INK, faded=curve.graphs_outdated)
        gain = curve.latest_gain(other[1]) if other else None
        if self.state:
            self.remark.show_text(self.state, "quiet" if self.state in _HARMLESS else "spurious")
        elif other and gain is not None:
            text = f"{gain_text(gain)} {other[0]}"
            self.remark.show_text(text, gain_ink(gain), faded=not curve.complete)
        else:
            self.remark.show_text("")


class Choice(Control):
    """A list of names, each with what it would gain. The remark says "if on" or "if off"."""

    def __init__(self, spec: Spec) -> None:
        super().__init__(spec, plain_label(spec.title, wrap=False))
        self.input = named(QComboBox(), spec.title)
        self.input.addItems(spec.choices)
        # The gains in its list must not widen it.
        widest = max(map(self.fontMetrics().horizontalAdvance, spec.choices))
        self.input.setFixedWidth(widest + _ARROW_WIDTH)
        self.input.activated.connect(lambda index: self.chosen.emit(spec.choices[index]))
        self.input.installEventFilter(self)
        self._grid.addWidget(self.input, 0, 3)

    def show_value(self, value: Value) -> None:
        self.input.setCurrentIndex(self.spec.choices.index(str(value)))

    def alternative(self) -> tuple[str, Value] | None:
        if not isinstance(self.spec, Constraint):
            return None
        if self.curve.present != self.spec.lifted:
            return "if off", self.spec.lifted
        others = (choice for choice in self.spec.choices if choice != self.spec.lifted)
        known = {**self.curve.outdated, **self.curve.f1}
        return "if on", max(others, key=lambda choice: known.get(choice, 0))

    def show_curve(self, curve: Curve) -> None:
        super().show_curve(curve)
        for index, choice in enumerate(self.spec.choices):
            gain = None if choice == curve.present else curve.gain(choice)
            self.input.setItemText(index, choice if gain is None else f"{choice} {gain_text(gain)}")
        self.input.view().setMinimumWidth(self.input.view().sizeHintForColumn(0) + 8)


class Switch(Control):
    """A check box."""

    def __init__(self, spec: Spec) -> None:
        box = named(QCheckBox(spec.title), spec.title)
        super().__init__(spec, box)
        self.input = box
        box.clicked.connect(lambda: self.chosen.emit(box.isChecked()))

    def show_value(self, value: Value) -> None:
        self.input.setChecked(bool(value))

    def alternative(self) -> tuple[str, Value] | None:
        return ("if off", False) if self.curve.present else ("if on", True)


class Number(Control):
    """A slider. The remark names the best value, unless that is the present one."""

    def __init__(self, spec: Spec) -> None:
        super().__init__(spec, plain_label(spec.title, wrap=False))
        self.input = self._add_slider(row=1)
        self.remark.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)

    def show_value(self, value: Value) -> None:
        self.input.show_value(value)

    def alternative(self) -> tuple[str, Value] | None:
        best = self.curve.best
        return None if best == self.curve.present else (f"at {self.input.text_of(best)}", best)


def control_for(spec: Spec) -> Choice | Switch | Number:
    if spec.kind == "choice":
        return Choice(spec)
    return Switch(spec) if spec.kind == "switch" else Number(spec)
