"""The user's rules in the Decoder panel, and the dialog in which one is written."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialogButtonBox,
    QFormLayout,
    QToolButton,
    QWidget,
)

from discviz.analysis.match_counts import match_counts
from discviz.decoding.rules import KINDS, READS_ACTS, Rule
from discviz.decoding.settings import Value, applies, constraint_of
from discviz.gui.common.boxes import NO_MARGINS, hbox, vbox
from discviz.gui.common.pattern import PatternEdit
from discviz.gui.common.widgets import (
    Dialog,
    ElidedLabel,
    close_button,
    named,
    ok_and_cancel,
    plain_label,
)
from discviz.gui.decoder.controls import Control
from discviz.gui.jobs.job import Job
from discviz.gui.workspace.workspace import Workspace


class RuleControl(Control):
    """A check box for the rule, its pattern and, unless it forbids, a slider."""

    removed = Signal()

    def __init__(self, rule: Rule) -> None:
        self._record = constraint_of(rule.name)
        switch = named(QCheckBox(KINDS[rule.kind].title), self._record.title)
        super().__init__(self._record, switch)
        self.switch = switch
        self._when_on = self._record.usual[0]
        """The value that the check box brings back."""
        self.switch.clicked.connect(
            lambda on: self.chosen.emit(self._when_on if on else self._record.lifted)
        )
        self.edit = named(QToolButton(autoRaise=True), "Edit this rule")
        self.edit.setText("Edit…")
        self.remove = close_button("Remove this rule", self.removed.emit)
        pattern = ElidedLabel()
        pattern.setText(rule.pattern.text)
        line = hbox((pattern, 1), self.edit, self.remove, spacing=0)
        self._grid.addLayout(line, 1, 0, 1, 4)
        if self.spec.kind != "switch":
            self._add_slider(row=2)

    def command_line_hint(self) -> str:
        return f"In --rule: {self.spec.name}"

    def alternative(self) -> tuple[str, Value] | None:
        lifted = self._record.lifted
        return ("if on", self._when_on) if self.curve.present == lifted else ("if off", lifted)

    def show_value(self, value: Value) -> None:
        self.switch.setChecked(value != self._record.lifted)
        if self.switch.isChecked():
            self._when_on = value
        if self.slider:
            self.slider.show_value(value)


class RuleDialog(Dialog):
    """Asks for a kind and a pattern. The value is set afterwards, with the rule's slider."""

    written = Signal(object)

    def __init__(self, parent: QWidget, space: Workspace, old: Rule | None) -> None:
        super().__init__(parent, "Edit the rule" if old else "Add a rule")
        self._space, self._old = space, old
        corpus = space.layers[space.lineup.reference].opened
        self.kind = named(QComboBox(), "Kind of rule")
        for name, kind in KINDS.items():
            self.kind.addItem(kind.title, name)
        self.pattern = PatternEdit(
            lambda: corpus.inventory, for_rule=True, dialogues=lambda: corpus.dialogues
        )
        self.pattern.setMinimumWidth(460)
        self.matches, self.meaning = plain_label(), plain_label(quiet=True)
        self._counting = Job()
        self._count_soon = QTimer(self, singleShot=True, interval=200)
        self._count_soon.timeout.connect(self._count)
        self.pattern.changed.connect(lambda: self._forget_count())
        buttons = ok_and_cancel(self)
        self.ok = buttons.button(QDialogButtonBox.StandardButton.Ok)
        form = QFormLayout(self)
        form.setSizeConstraint(QFormLayout.SizeConstraint.SetFixedSize)
        form.addRow("&Kind", self.kind)
        form.addRow("&Pattern", self.pattern)
        form.addRow("", self.matches)
        form.addRow(self.meaning)
        form.addRow(buttons)
        if old:
            self.kind.setCurrentIndex(self.kind.findData(old.kind))
            self.pattern.set_text(old.pattern.text)
        self.kind.currentIndexChanged.connect(lambda: self._explain())
        self.pattern.changed.connect(lambda: self._explain())
        self.accepted.connect(lambda: self.written.emit(self._rule()))
        self.pattern.setFocus()
        self._explain()

    def _rule(self) -> Rule | None:
        kind, pattern, old = self.kind.currentData(), self.pattern.pattern, self._old
        value = old.value if old and old.kind == kind else KINDS[kind].usual[0]
        return Rule(kind, pattern, value) if pattern else None

    def _forget_count(self) -> None:
        self._counting.cancel()
        self.matches.setText("Counting…" if self.pattern.pattern else "")
        self._count_soon.start()

    def _count(self) -> None:
        """Count matches without the rule being edited, which may have removed them all."""
        space, pattern = self._space, self.pattern.pattern
        if pattern:
            others = tuple(rule for rule in space.settings.rules if rule != self._old)
            system = replace(space.system, settings=replace(space.settings, rules=others))
            self._counting = Job(self.matches.setText, self.matches.setText)
            lineup = space.lineup.with_system(system)
            space.jobs.on_study(self._counting, match_counts, lineup, pattern)

    def done(self, result: int) -> None:
        self._count_soon.stop()
        self._counting.cancel()
        super().done(result)

    def _explain(self) -> None:
        rule, settings = self._rule(), self._space.settings
        sentences = [KINDS[self.kind.currentData()].help]
        repeats = rule and rule.name in settings.values and rule != self._old
        if repeats:
            sentences.append("There is such a rule already.")
        if rule and rule.pattern.reads_acts:
            sentences.append(READS_ACTS)
        if rule and not applies(rule.name, settings):
            sentences.append(f"The {settings.decoder} decoder cannot obey it.")
        self.meaning.setText(" ".join(sentences))
        self.ok.setEnabled(bool(rule) and not repeats)


class RuleList(QWidget):
    """A control for each rule of the steered system."""

    created = Signal(QWidget)
    """Sends each new `RuleControl`, wherever its rule came from."""
    added = Signal(QWidget)
    """Sends the control of a rule that the user has just written."""

    def __init__(self, space: Workspace) -> None:
        super().__init__()
        self._space = space
        self.controls: dict[str, RuleControl] = {}
        self._column = vbox(self, margins=NO_MARGINS, spacing=2)

    def show_rules(self, rules: Sequence[Rule]) -> None:
        """The controls that stay are kept, as one of them may be being dragged."""
        for name in self.controls.keys() - {rule.name for rule in rules}:
            gone = self.controls.pop(name)
            self._column.removeWidget(gone)
            gone.hide()
            gone.deleteLater()
        for place, rule in enumerate(rules):
            if rule.name not in self.controls:
                self.controls[rule.name] = self._control(rule)
            if self._column.indexOf(self.controls[rule.name]) != place:
                self._column.insertWidget(place, self.controls[rule.name])
            self.controls[rule.name].show_value(rule.value)

    def _control(self, rule: Rule) -> RuleControl:
        control, name = RuleControl(rule), rule.name
        control.edit.clicked.connect(lambda: self.write(name))
        control.removed.connect(lambda: self._replace_rule(name, None))
        self.created.emit(control)
        return control

    def write(self, name: str = "") -> None:
        """Open the dialog on the rule of this name, or on a new one."""
        old = next((rule for rule in self._space.settings.rules if rule.name == name), None)
        dialog = RuleDialog(self.window(), self._space, old)
        dialog.written.connect(partial(self._replace_rule, name))
        dialog.open()

    def _replace_rule(self, name: str, new: Rule | None) -> None:
        """Put `new` in place of the rule of this name, or else at the end. None removes it."""
        settings = self._space.settings
        rules = {rule.name: rule for rule in settings.rules} | {name: new}
        self._space.set_settings(
            replace(settings, rules=()).with_rules(filter(None, rules.values()))
        )
        if new and (control := self.controls.get(new.name)):
            control.show()
            self._column.activate()
            self.added.emit(control)
