"""The decoder's preset, settings and status, above the scores that they give."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QFrame, QLayout, QScrollArea, QToolButton, QWidget

from discviz.decoding.presets import SHIPPED_PRESETS
from discviz.decoding.result import Result
from discviz.decoding.settings import LIFTED_VALUES, SPECS, Value, applies
from discviz.gui.common.boxes import hbox, vbox
from discviz.gui.common.widgets import ElidedLabel, bold, named, plain_label, tooltip
from discviz.gui.decoder.controls import Control, CurveKey, control_for
from discviz.gui.decoder.rules import RuleList
from discviz.gui.decoder.scores import ScoresView
from discviz.gui.decoder.sweeps import Sweeps
from discviz.gui.decoder.tuning import show_menu
from discviz.gui.window import MainWindow
from discviz.systems.presets import preset_names

_STATUS = {
    "optimal": "Proven optimal",
    "limit": "Best found in time",
    "heuristic": "Heuristic",
    "impossible": "Impossible",
}


class _Presets(QComboBox):
    def list_names(self, current: str) -> None:
        self.clear()
        self.addItems(preset_names())
        self.setCurrentIndex(self.findText(current))

    def showPopup(self) -> None:
        # The command tune, or another window, may have saved one.
        self.list_names(self.currentText())
        super().showPopup()


class DecoderPanel(QWidget):
    """The controls of the judged system or, while a layer is judged, of the first system."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__()
        workspace, commands = window.workspace, window.commands
        self._window, self._workspace = window, workspace
        self.sweeps = Sweeps(workspace, self)
        self.lane = bold(ElidedLabel())
        """Names the system that the controls move, once there is a choice."""
        self.presets = named(_Presets(placeholderText="tuned"), "Preset")
        self.presets.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.presets.setToolTip(tooltip("best: tuned on STAC. paper: as in Perret et al. 2016."))
        self.presets.textActivated.connect(
            lambda name: commands.attempt(
                lambda: workspace.load_preset(name, self._decoder_to_keep(name))
            )
        )
        top = hbox(plain_label("Preset", wrap=False), (self.presets, 1))
        for action_id, text in (("preset.reset", "Reset"), ("preset.save", "Save…")):
            top.addWidget(commands.button(action_id, text))

        self.key = CurveKey(workspace)
        self.controls = {spec.name: control_for(spec) for spec in SPECS}
        self.rules = RuleList(workspace)
        self.rules.created.connect(self._connect)
        self.add_rule = commands.button("rule.add", "Add a rule…")
        self.baseline = commands.button("baseline.set", "Set as baseline")
        self.search = commands.button("analysis.tune", "Search for better settings")
        self.more = QToolButton()
        self.more.setText("More")
        self.more.setCheckable(True)
        self.more.setToolTip(tooltip("The decoder, its objective, its time limit and a search"))
        buttons = hbox(self.add_rule, self.baseline)
        buttons.addStretch()
        buttons.addWidget(self.more)

        self.status = ElidedLabel()
        self.stop = commands.button("parser.stop", "Stop")
        self.stop.hide()
        commands["parser.stop"].triggered.connect(self.sweeps.stop)
        status = hbox((self.status, 1), self.stop)
        self.detail = plain_label()
        self.scores = ScoresView(workspace)

        vbox(
            self,
            self.lane,
            top,
            self.key,
            (self._stack_controls(), 1),
            buttons,
            QFrame(frameShape=QFrame.Shape.HLine, frameShadow=QFrame.Shadow.Sunken),
            status,
            self.detail,
            self.scores,
            margins=(8, 6, 8, 4),
            spacing=3,
        )

        workspace.lineup_changed.connect(self._show_settings)
        workspace.view_changed.connect(lambda: self.setEnabled(not workspace.blind))
        workspace.presenter.predicted.connect(self._show_result)
        self.sweeps.changed.connect(self._show_curve)
        for signal in (workspace.totals.progressed, workspace.totals.changed):
            signal.connect(self._offer_stop)
        self._show_settings()

    @property
    def _all_controls(self) -> dict[str, Control]:
        return {**self.controls, **self.rules.controls}

    def _stack_controls(self) -> QScrollArea:
        """The threshold, the constraints and the rules, and then what *More* shows."""
        settings, further = QWidget(), QWidget(visible=False)
        stack = vbox(settings, margins=(0, 0, 3, 0), spacing=1)
        further_stack = vbox(further, margins=(0, 6, 0, 0), spacing=2)
        stack.setSizeConstraint(QLayout.SizeConstraint.SetMinimumSize)
        for name, control in self.controls.items():
            self._connect(control)
            (stack if name in ("threshold", *LIFTED_VALUES) else further_stack).addWidget(control)
        further_stack.addWidget(self.search)
        stack.addWidget(self.rules)
        stack.addWidget(further)
        stack.addStretch()
        scroll = QScrollArea(widgetResizable=True)
        scroll.setFrameShape(QFrame.Shape.NoFrame)
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroll.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroll.setWidget(settings)

        def reveal(widget: QWidget) -> None:
            # The widget has a position only once the settings have been laid out again.
            stack.activate()
            scroll.ensureWidgetVisible(widget, 0, 0)

        self.rules.added.connect(reveal)
        self.more.toggled.connect(further.setVisible)
        self.more.toggled.connect(lambda shown: reveal(further) if shown else None)
        return scroll

    def _connect(self, control: Control) -> None:
        name = control.spec.name
        control.chosen.connect(partial(self._choose, name))
        control.approached.connect(partial(self.sweeps.put_first, name))
        control.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        control.customContextMenuRequested.connect(
            partial(show_menu, self._window, self.sweeps, control)
        )

    def _decoder_to_keep(self, preset_name: str) -> str | None:
        """A shipped preset has values for every decoder; a saved one names its own."""
        return self._workspace.settings.decoder if preset_name in SHIPPED_PRESETS else None

    def _choose(self, name: str, value: Value) -> None:
        space = self._workspace
        self.sweeps.put_first(name)
        if name == "decoder" and space.system.preset in SHIPPED_PRESETS and not space.system.start:
            space.load_preset(space.system.preset, str(value))
        else:
            space.set_settings(space.settings.with_values({name: value}))

    def _show_settings(self) -> None:
        space = self._workspace
        lineup = space.lineup
        lane = lineup[lineup.steered]
        seeds = f"all seeds of {lane.compared_as}" if lineup.other_seeds(lane) else ""
        self.lane.setText(f"Settings of {seeds or lane.name}")
        self.lane.setVisible(len(lineup.systems) > 1 or lineup.steered != lineup.judged)
        if self.presets.currentText() != space.system.preset:
            self.presets.list_names(space.system.preset)
        for name, control in self.controls.items():
            control.setVisible(space.settings.decoder in control.spec.decoders)
            control.show_value(getattr(space.settings, name))
        self._enable_controls()
        self.rules.show_rules(space.settings.rules)
        # Until something has moved, a newcomer needs no word of baselines.
        self.baseline.setVisible(space.comparing or bool(space.own_baseline))

    @property
    def _links_are_stated(self) -> bool:
        """Whether the scorer gives a finished graph, so that no setting has any effect."""
        decoded = self._workspace.presenter.live.decoded
        return decoded is not None and decoded.scores.stated is not None

    def _enable_controls(self) -> None:
        for name, control in self.controls.items():
            control.setEnabled(
                applies(name, self._workspace.settings) and not self._links_are_stated
            )

    def _show_curve(self, name: str) -> None:
        if control := self._all_controls.get(name):
            control.show_curve(self.sweeps.curve(name))
        self.key.show_scored(bool(self.sweeps.corpus))

    def _show_result(self) -> None:
        live, lineup = self._workspace.presenter.live, self._workspace.lineup
        result = live.decoded.result if live.decoded else None
        status = "Hidden in blind mode" if self._workspace.blind else live.message
        if result:
            status = _STATUS[result.status]
            status += f", gap {result.gap:.1%}" if result.status == "limit" else ""
            if live.added or live.removed:
                status += f" · {len(live.added)} new, {len(live.removed)} gone"
        if lineup.steered != lineup.judged:
            # The scores underneath are another lane's, and must not seem to come from this model.
            status = f"{lineup.steered}: {status}"
        self.status.setText(status)
        self.status.setToolTip(tooltip(status))
        self.detail.setText(result.message if result else "")
        self.detail.setVisible(bool(self.detail.text()))
        self._offer_stop()
        self._show_states(result)

    def _offer_stop(self) -> None:
        space = self._workspace
        slow = space.presenter.live.solving and space.presenter.live.message
        self.stop.setVisible(bool(slow or space.totals.percent))

    def _show_states(self, result: Result | None) -> None:
        settings = self._workspace.settings
        states = {name: "ignored" for name in self.rules.controls if not applies(name, settings)}
        if result:
            states |= dict.fromkeys(result.clash, "clashes")
            states |= dict.fromkeys(result.lifted, "lifted")
        if not applies("threshold", settings):
            states["threshold"] = "unused"
        if self._links_are_stated:
            states |= dict.fromkeys(self.controls, "no effect")
        self._enable_controls()
        for name, control in self._all_controls.items():
            control.set_state(states.get(name, ""))
