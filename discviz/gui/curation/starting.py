"""Making the gold layer, or bringing it up to date with the annotators' work."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialogButtonBox, QListWidget, QListWidgetItem, QRadioButton, QWidget

from discviz.base.errors import DiscvizError
from discviz.base.progress import Progress
from discviz.base.words import counted
from discviz.gui.common.boxes import vbox
from discviz.gui.common.widgets import Dialog, named, ok_and_cancel, plain_label
from discviz.gui.window import MainWindow
from discviz.project.project import Prepared
from discviz.project.state import Edit, State
from discviz.team.curation.consensus import Consensus, consensus
from discviz.team.curation.plan import Plan

_NOBODY = "No layer has a finished dialogue. Gather the annotators' projects first."
_KEPT = "What you have settled or edited is kept. The other dialogues start again."


class PlanDialog(Dialog):
    """Asks whose work counts, and how many must agree."""

    def __init__(self, parent: QWidget, plan: Plan, done: dict[str, int], again: bool) -> None:
        super().__init__(parent, "Curate")
        self._plan, self._names = plan, list(done)
        self.people = named(QListWidget(), "Annotators")
        for name, number in done.items():
            item = QListWidgetItem(f"{name} ({counted(number, 'dialogue')} done)", self.people)
            ticked = name not in plan.without
            item.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
        everyone = QRadioButton("what &all who did a dialogue agree on")
        self.majority = QRadioButton("what &more than half of them agree on")
        (self.majority if plan.majority else everyone).setChecked(True)
        buttons = ok_and_cancel(self)
        ok = buttons.button(QDialogButtonBox.StandardButton.Ok)
        self.people.itemChanged.connect(lambda: ok.setEnabled(len(self.plan.without) < len(done)))
        rule = plain_label(f"The layer {plan.gold} starts from")
        heading = plain_label("Whose work counts")
        column = vbox(self, heading, self.people, rule, everyone, self.majority)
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
    earlier, layers = Plan.of(space.document.project.state), space.layers
    plan = earlier or Plan.new(layers.values())
    people = plan._replace(without=()).people(layers)
    counts = {layer.name: sum(each.done for each in layer.dialogues) for layer in people}
    if not (done := {name: number for name, number in counts.items() if number}):
        raise DiscvizError(_NOBODY)
    dialog = PlanDialog(window, plan, done, bool(earlier))
    dialog.accepted.connect(lambda: _start(window, dialog.plan, then))
    dialog.open()


def _start(window: MainWindow, plan: Plan, then: Callable[[], object]) -> None:
    document = window.workspace.document
    assert document

    def work(state: State, progress: Progress) -> tuple[Prepared, Consensus]:
        found = consensus(state, plan, progress=progress)
        return document.project.prepare(Edit("curate", found.state), state), found

    def done(made: tuple[Prepared, Consensus]) -> None:
        document.commit(made[0], edited=plan.gold)
        show_gold(window, made[1])
        then()

    document.edit_in_background(work, done, "Comparing the annotators")


def show_gold(window: MainWindow, found: Consensus) -> None:
    space, plan = window.workspace, found.plan
    # Scores must count the corrections, or they would miss all that curation has settled.
    space.set_lineup(replace(space.lineup, reference=plan.gold, corrected=True))
    space.set_layout("annotate")
    window.say(f"{plan.gold}: {found}")
