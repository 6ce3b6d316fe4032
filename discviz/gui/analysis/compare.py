"""The tab that compares two systems or two annotators, and adjudicates between annotators."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QComboBox

from discviz.analysis.adjudication import take_cdu, take_link
from discviz.analysis.agreement import CDU
from discviz.analysis.breakdowns import TABLES
from discviz.analysis.tables import Hit
from discviz.base.errors import DiscvizError
from discviz.decoding.presets import preset, preset_names
from discviz.decoding.settings import DECODERS
from discviz.discourse.dialogue import Dialogue
from discviz.gui.analysis.lanes import Lanes, lane, with_lanes
from discviz.gui.analysis.page import Page, scope_of
from discviz.gui.common import choose
from discviz.gui.common.widgets import named, plain_label
from discviz.layout.picture import Picture, Prediction
from discviz.report.sides import Comparison, Side, compare_sides

if TYPE_CHECKING:
    from discviz.gui.window import MainWindow

CURRENT, GOLD, CORRECTED = "Current settings", "Gold as opened", "Corrected annotation"
KEEP = "Keep the current settings"
PREDICTIONS, ANNOTATION, FOLDER = (
    "Predictions in a file…",
    "Annotation in a file…",
    "Annotation in a folder…",
)


class ComparePage(Page):
    """The three boxes leave no room for a note, so notes and failures go to the bottom line."""

    title = "Compare"
    tip = "Two systems against gold, or two annotators"

    def __init__(self, window: MainWindow, lanes: Lanes) -> None:
        super().__init__(window)
        self._lanes = lanes
        self._added: dict[str, Side] = {}
        self._chosen = ["Preset paper", CURRENT]
        self.comparison: Comparison | None = None
        self._listed: Comparison | None = None
        self.boxes = []
        for index, name in enumerate("AB"):
            box = named(QComboBox(maxVisibleItems=25), f"Side {name}")
            box.setFixedWidth(self.fontMetrics().horizontalAdvance(CORRECTED) + 36)
            box.view().setMinimumWidth(2 * box.width())
            box.textActivated.connect(partial(self._pick, index))
            self.add_control(plain_label(name, wrap=False))
            self.add_control(box)
            self.boxes.append(box)
        self.choice = self.add_choice("Table", ["Summary", *TABLES])
        self.space.rows_replaced.connect(lambda: self.refresh_soon())
        self.space.opened.connect(self._offer)

    def _sides(self) -> dict[str, Side]:
        space, document = self.space, self.space.document
        sides = [Side(CURRENT, settings=space.settings, hand_tuned=space.hand_tuned)]
        for name in preset_names():
            # A damaged preset is reported where it is loaded, in the decoder panel.
            with suppress(DiscvizError):
                sides.append(Side(f"Preset {name}", settings=preset(name, space.distribution)))
        sides += [
            Side(f"Decoder {name}", settings=preset("best", space.distribution, name))
            for name in DECODERS
        ]
        if document:
            corpus, touched = document.original, tuple(document.touched.values())
            replaced = frozenset(o.id for d in touched for o in document.revision.originals(d))
            sides += Side(GOLD, True), Side(CORRECTED, True, corrections=touched, replaced=replaced)
            layers = [name for name in corpus.layers if name != "unannotated"]
            sides += [Side(f"Layer {name}", True, path=corpus.path, layer=name) for name in layers]
        return {side.title: side for side in sides} | self._added

    def _offer(self) -> None:
        titles = list(self._sides())
        for index, box in enumerate(self.boxes):
            if self._chosen[index] not in titles:
                self._chosen[index] = CURRENT
            box.clear()
            box.addItems(titles)
            box.insertSeparator(box.count())
            box.addItems([KEEP, PREDICTIONS, ANNOTATION, FOLDER])
            box.setCurrentText(self._chosen[index])

    def _pick(self, index: int, title: str) -> None:
        side = self._sides().get(title)
        if title == KEEP:
            name = f"Kept: {self.space.settings.describe()}"
            side = self._added[name] = replace(self._sides()[CURRENT], title=name)
        elif title in (PREDICTIONS, ANNOTATION, FOLDER):
            ask = choose.folder if title == FOLDER else partial(choose.existing, filters="")
            if path := ask(self, title.rstrip("…")):
                known = self._added.get(path.name)
                name = str(path) if known and known.path != path else path.name
                side = self._added[name] = Side(name, title != PREDICTIONS, path=path)
        if side:
            # Taking a side from a list made for other sides would edit by the wrong annotator.
            self.list_hits("", ())
            self.comparison = None
            self._chosen[index] = side.title
            other = self._sides().get(self._chosen[1 - index])
            # Another annotator is most likely meant to be set beside this corpus's.
            if side.annotation and side.path and other and other.settings:
                self._chosen[1 - index] = GOLD
        self._offer()
        if side:
            self._ask_again()

    @property
    def adjudicates(self) -> bool:
        return bool(self.comparison and all(side.annotation for side in self.comparison.sides))

    def _pair(self) -> list[Side]:
        sides = self._sides()
        return [sides.get(title, sides[CURRENT]) for title in self._chosen]

    def question(self) -> object:
        space = self.space
        chosen = self._pair(), self.choice.currentText()
        return space.parser, space.distribution, space.counting, space.shown, chosen

    def ask(self) -> None:
        self.wait()
        breakdown = TABLES.get(self.choice.currentText())
        self.run(compare_sides, scope_of(self.space), *self._pair(), breakdown, done=self._arrive)

    def fail(self, message: str) -> None:
        self.comparison = None
        super().fail("")
        self.show_table(None, [message])
        self._lanes.set("comparison", None)

    def _arrive(self, comparison: Comparison) -> None:
        before, self.comparison = self.comparison, comparison
        table = comparison.table
        self.show_table(replace(table, note=""), [*comparison.basis, table.note])
        self._show_lanes()
        titles = [[side.title for side in each.sides] for each in (before, comparison) if each]
        if self.adjudicates and titles[1:] != titles[:1]:
            self.grid.choose(0, -1)

    def _show_lanes(self) -> None:
        if self.comparison:
            rewrite = partial(_lanes, self.comparison, self.space.distribution, self.dialogues())
            self._lanes.set("comparison", rewrite)

    def list_hits(self, title: str, hits: Sequence[Hit]) -> None:
        self._listed = self.comparison
        super().list_hits(title, hits)

    def take(self, index: int, hit: Hit, ends: tuple[int, int] | None) -> None:
        """Make the annotation on screen agree with side A or B about a listed link or CDU."""
        space, dialogue = self.space, self.space.dialogue
        if not (self._listed and dialogue and ends):
            raise DiscvizError("Step to the disagreement first: its dialogue is not on screen.")
        if _texts(dialogue) != _texts(self.dialogues()[dialogue.id]):
            raise DiscvizError("This dialogue's EDUs have been edited; correct its links by hand.")
        side = self._listed.graphs[index].annotations[hit.dialogue]
        if CDU in hit.mark:
            settled = take_cdu(dialogue, side, ends)
        else:
            settled = take_link(dialogue, side, ends, space.distribution, space.inventory)
        space.edit(f"Take {'AB'[index]}'s side", settled)

    def showEvent(self, event: QShowEvent) -> None:
        self._offer()
        self._show_lanes()
        super().showEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self._lanes.set("comparison", None)


def _texts(dialogue: Dialogue) -> list[str]:
    return [edu.text for edu in dialogue.edus]


def _lanes(
    comparison: Comparison, distribution: str, opened: dict[str, Dialogue], picture: Picture
) -> Picture:
    id_ = picture.dialogue.id
    if picture.distribution != distribution:
        return picture
    same_edus = id_ in opened and _texts(opened[id_]) == _texts(picture.dialogue)
    sides = comparison.sides
    links = [graphs.links.get(id_) if same_edus else None for graphs in comparison.graphs]
    lanes = [lane(picture, "AB"[i], sides[i].title, links[i]) for i in (0, 1)]
    for own, other in ((0, 1), (1, 0)):
        if sides[own].annotation:
            continue
        if sides[other].title in (GOLD, CORRECTED) and _all_right(lanes[other]):
            # The distributed lane already draws that side.
            return with_lanes(picture, replace(lanes[own], title="Prediction"))
        if not sides[other].annotation and links[other] is not None:
            only = frozenset(links[own] or ()).difference(links[other] or ())
            lanes[own] = replace(lanes[own], added=only)
    return with_lanes(picture, *lanes)


def _all_right(drawn: Prediction) -> bool:
    return all(mark.verdict == "right" for mark in drawn.marks)
