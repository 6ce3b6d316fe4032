"""Making the gold layer, or bringing it up to date with the annotators' work."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QListWidget,
    QListWidgetItem,
    QRadioButton,
    QVBoxLayout,
    QWidget,
)

from discviz.analysis.consensus import Consensus, gold_layer
from discviz.analysis.curation.plan import Plan
from discviz.base.errors import DiscvizError
from discviz.base.words import counted
from discviz.gui.common.widgets import named, plain_label
from discviz.gui.jobs.job import Job
from discviz.project import Incoming

if TYPE_CHECKING:
    from discviz.gui.window import MainWindow

_NOBODY = "No layer has a finished dialogue. Gather the annotators' projects first."
_KEPT = "What you have settled or edited is kept. The other dialogues start again."


class PlanDialog(QDialog):
    """Asks whose work counts, and how many must agree."""

    def __init__(self, parent: QWidget, plan: Plan, done: dict[str, int], again: bool) -> None:
        super().__init__(parent)
        self.setWindowTitle("Curate")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._plan, self._names = plan, list(done)
        self.people = named(QListWidget(), "Annotators")
        for name, number in done.items():
            item = QListWidgetItem(f"{name} ({counted(number, 'dialogue')} done)", self.people)
            ticked = name not in plan.without
            item.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
        everyone = QRadioButton("what &all who did a dialogue agree on")
        self.majority = QRadioButton("what &more than half of them agree on")
        (self.majority if plan.majority else everyone).setChecked(True)
        kinds = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.people.itemChanged.connect(
            lambda: buttons.button(kinds.Ok).setEnabled(len(self.plan.without) < len(done))
        )
        column = QVBoxLayout(self)
        rule = plain_label(f"The layer {plan.gold} starts from")
        for widget in (
            plain_label("Whose work counts"),
            self.people,
            rule,
            everyone,
            self.majority,
        ):
            column.addWidget(widget)
        if again:
            column.addWidget(plain_label(_KEPT, quiet=True))
        column.addWidget(buttons)
        self.resize(400, 340)

    @property
    def plan(self) -> Plan:
        states = (self.people.item(row).checkState() for row in range(len(self._names)))
        out = (n for n, s in zip(self._names, states, strict=True) if s != Qt.CheckState.Checked)
        return self._plan._replace(majority=self.majority.isChecked(), without=tuple(out))


def ask(window: MainWindow, then: Callable[[], object]) -> None:
    space = window.workspace
    assert space.document
    earlier, layers = Plan.of(space.document.project), space.layers
    plan = earlier or Plan.new(layers.values())
    people = plan._replace(without=()).people(layers)
    counts = {layer.name: sum(map(layer.done, layer.dialogues)) for layer in people}
    if not (done := {name: number for name, number in counts.items() if number}):
        raise DiscvizError(_NOBODY)
    dialog = PlanDialog(window, plan, done, bool(earlier))
    dialog.accepted.connect(lambda: start(window, dialog.plan, then))
    dialog.open()


def start(window: MainWindow, plan: Plan, then: Callable[[], object] = lambda: None) -> None:
    space, document = window.workspace, window.workspace.document
    assert document
    layers = space.layers

    def store(new: Incoming) -> None:
        with document.project.batch():
            document.project.put(new, over_edits=True)
            plan.store(document.project)
            document.project.set_edited(plan.gold)

    def arrive(made: tuple[Incoming, Consensus]) -> None:
        if space.layers != layers:
            # An edit was made in the meantime, and must not be written over.
            start(window, plan, then)
            return
        new, found = made
        if plan.gold in document.worked_on:
            space.undo_stack.clear()
            document.worked_on.clear()
        document.change(partial(store, new))
        # As it was first made, gold lacks all that has been settled since.
        space.set_lineup(replace(space.lineup, reference=plan.gold, corrected=True))
        space.set_layout("annotate")
        then()
        window.say(f"{plan.gold}: {found}")

    work = partial(gold_layer, plan, layers)
    space.jobs.on_thread(Job(arrive, title="Comparing the annotators"), work)
