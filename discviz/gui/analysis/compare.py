"""The tab that compares systems, and adjudicates between annotators."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QToolButton

from discviz.analysis.adjudication import agreed, take_cdu, take_link
from discviz.analysis.agreement import CDU
from discviz.analysis.comparison_tables import TABLES
from discviz.analysis.sides import Shown, annotators, compare_lanes, compare_people, links_behind
from discviz.analysis.study import Study
from discviz.analysis.tables import Hit
from discviz.base.errors import DiscvizError
from discviz.base.words import counted
from discviz.discourse.dialogue import Dialogue
from discviz.discourse.layers import Layer
from discviz.gui.analysis.page import Page
from discviz.gui.analysis.seeds import SeedsDialog
from discviz.gui.common.widgets import narrow_box, plain_label, wait_for
from discviz.workbench.pictures import contrasted

if TYPE_CHECKING:
    from discviz.gui.window import MainWindow


class ComparePage(Page):
    """The judged lane is the subject among systems, or side B beside another person's layer."""

    title = "Compare"
    tip = "The ticked lanes against the reference, with p-values; or two annotators"

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._picked = ""
        self._texts: dict[str, Dialogue] | None = None
        self._sides: tuple[Layer, Layer] | None = None
        """The two annotations of the table, if both sides are people's."""
        self._listed: tuple[Layer, Layer] | None = None
        """The same for the list, which stays as it is while its disagreements are settled."""
        self.other, self.judged = narrow_box("Side A"), narrow_box("Side B")
        self._titles = plain_label("A", wrap=False), plain_label("B", wrap=False)
        for title, box in zip(self._titles, (self.other, self.judged), strict=True):
            box.setFixedWidth(20 * self.fontMetrics().averageCharWidth())
            self.add_control(title)
            self.add_control(box)
        self.choice = self.add_choice("Table", [title for title, _ in TABLES.values()])
        self.seeds = QToolButton()
        self.seeds.setText("Seeds…")
        self.seeds.setToolTip("Group lanes as the seeds of a system, and compare unticked ones")
        self.seeds.clicked.connect(self._group)
        self.add_control(self.seeds)
        self._shown = self.space.lineup, ""
        """The lanes and the name of the table that was last asked for."""
        self.grid.chosen.disconnect(self.list_hits)
        self.grid.chosen.connect(self._choose)
        self.other.textActivated.connect(self._pick)
        self.judged.textActivated.connect(
            lambda name: self.space.set_lineup(self.space.lineup.judging(name))
        )
        self.space.lineup_changed.connect(self._offer)

    @property
    def adjudicates(self) -> bool:
        return self._sides is not None

    def _side_a(self) -> str:
        """The user's choice; or else a lane in sight of the judged one's kind, or the reference."""
        lineup, study = self.space.lineup, Study(*self.space.jobs.layers)
        person = bool(study.layers) and study.is_person(lineup[lineup.judged])
        if person and self._picked in lineup.names:
            return self._picked
        others = (
            it for it in lineup.lanes if it.shown and it.name != lineup.judged and study.layers
        )
        return next((it.name for it in others if study.is_person(it) == person), lineup.reference)

    def _offer(self) -> None:
        lineup = self.space.lineup
        for box, name in ((self.other, self._side_a()), (self.judged, lineup.judged)):
            if [box.itemText(index) for index in range(box.count())] != lineup.names:
                box.clear()
                box.addItems(lineup.names)
            box.setCurrentText(name)
        study, people = Study(*self.space.jobs.layers), self._annotators() is not None
        person = bool(study.layers) and study.is_person(lineup[lineup.judged])
        self._titles[1].setText("B" if person else "Subject")
        for widget in (self._titles[0], self.other):
            widget.setVisible(person)
        for control in (self.choice, self.seeds):
            control.setVisible(not people)

    def _pick(self, name: str) -> None:
        self._picked = name
        self.space.set_lineup(self.space.lineup.showing(name))
        self._offer()
        self.refresh()

    def _group(self) -> None:
        space = self.space
        files = [name for name, layer in space.layers.items() if layer.opened.predicted]
        dialog = SeedsDialog(self, space.lineup, files)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.accepted.connect(lambda: space.set_lineup(dialog.grouped(space.lineup)))
        dialog.open()

    def _annotators(self) -> tuple[Layer, Layer] | None:
        study = Study(*self.space.jobs.layers)
        return annotators(study, self.space.lineup, self._side_a()) if study.layers else None

    def question(self) -> object:
        if self._annotators():
            return super().question(), self.depends_on(self._side_a())
        systems = self.space.lineup.compared
        lanes = [self.depends_on(name) for names in systems.values() for name in names]
        return super().question(), systems, lanes, self.choice.currentIndex()

    def ask(self) -> None:
        space, other, sides = self.space, self._side_a(), self._annotators()
        if _names(sides) != _names(self._sides):
            # Taking a side from a list made for other sides would edit by the wrong annotator.
            self._sides = None
            self.list_hits("", ())
        self.wait()
        space.stage.rewrite("contrast", partial(contrasted, other, space.lineup.judged))
        self._shown = space.scope(), list(TABLES)[self.choice.currentIndex()]
        if sides:
            self.run(compare_people, space.scope(), other, done=lambda it: self._arrive(sides, *it))
        else:
            self.run(compare_lanes, *self._shown, done=partial(self._arrive, None))

    def _choose(self, title: str, hits: Sequence[Hit]) -> None:
        """A comparison of systems comes without its links, so those of one cell are fetched."""
        if self._sides:
            self.list_hits(title, hits)
        else:
            self._stop()
            self.run(
                links_behind, *self._shown, *self.grid.place, done=partial(self.list_hits, title)
            )

    def fail(self, message: str) -> None:
        self._sides = None
        super().fail("")
        self.show_table(None, [message])

    def _arrive(
        self,
        sides: tuple[Layer, Layer] | None,
        comparison: Shown,
        texts: dict[str, Dialogue] | None = None,
    ) -> None:
        fresh, self._sides, self._texts = self._sides is None, sides, texts
        # The boxes leave no room for a note, so it goes to the bottom line.
        table, (scope, *notes) = comparison
        self.show_table(replace(table, note=""), [f"{scope} {table.note}".strip(), *notes])
        if sides and fresh:
            self.grid.choose(0, -1)

    def dialogues(self) -> dict[str, Dialogue]:
        return self._texts or super().dialogues()

    def list_hits(self, title: str, hits: Sequence[Hit]) -> None:
        self._listed = self._sides
        super().list_hits(title, hits)

    def take(self, index: int, hit: Hit, ends: tuple[int, int] | None) -> None:
        """Make the annotation on screen agree with side A or B about a listed link or CDU."""
        space, title = self.space, f"take {'AB'[index]}'s side"
        side = self._listed and space.dialogue and self._listed[index].on(space.dialogue)
        if not (side and ends and space.dialogue):
            raise DiscvizError("Step to the disagreement first: its dialogue is not on screen.")
        if self._is_blank(space.dialogue):
            self.start_from_agreement()
        if CDU in hit.mark:
            space.edit(title, take_cdu(space.dialogue, side, ends))
        else:
            space.edit(
                title, take_link(space.dialogue, side, ends, space.distribution, space.inventory)
            )

    def _is_blank(self, dialogue: Dialogue) -> bool:
        document = self.space.document
        return bool(document and not dialogue.relations and dialogue.id not in document.touched)

    def start_from_agreement(self) -> None:
        """Only disagreements are listed, so an empty layer must first be given all the rest."""
        space, document, sides = self.space, self.space.document, self._sides
        assert document
        assert sides
        blank, filled = list(filter(self._is_blank, document.dialogues)), []
        distribution, inventory, here = space.distribution, space.inventory, space.dialogue

        def fill() -> None:
            for dialogue in blank:
                one, two = (side.on(dialogue) for side in sides)
                if one and two and one.annotated and two.annotated:
                    filled.append(agreed(dialogue, one, two, distribution, inventory))

        wait_for(self.main, "Copying what both agree on…", fill)
        if filled and here:
            filled.sort(key=lambda dialogue: dialogue.id == here.id)
            document.replace_each("start from agreement", filled)
            space.go(here.id)
        self.main.say(f"Copied what both agree on into {counted(len(filled), 'empty dialogue')}.")

    def showEvent(self, event: QShowEvent) -> None:
        self._offer()
        self.space.stage.rewrite(
            "contrast", partial(contrasted, self._side_a(), self.space.lineup.judged)
        )
        super().showEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self.space.stage.rewrite("contrast", None)


def _names(sides: tuple[Layer, Layer] | None) -> list[str]:
    return [layer.name for layer in sides or ()]
