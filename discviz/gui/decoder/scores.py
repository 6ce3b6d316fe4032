"""Live precision, recall and F1 for the dialogue and the corpus, each with what it counts."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from discviz.analysis.counting import convention
from discviz.analysis.judgement import IN_SAMPLE
from discviz.analysis.marks import match
from discviz.analysis.matching import Tally
from discviz.discourse.dialogue import Link
from discviz.discourse.flaws import flaws_of
from discviz.discourse.genres import GENERAL
from discviz.discourse.layers import Layer
from discviz.gui.common.boxes import NO_MARGINS, vbox
from discviz.gui.common.widgets import InkLabel, bold, plain_label, tooltip
from discviz.gui.decoder.baseline import ChangeView
from discviz.gui.workspace.workspace import Workspace
from discviz.structure.distribution import confirmed
from discviz.workbench.pictures import drawable


class ScoreBlock(QWidget):
    """A heading, a row for links and a row for labelled links."""

    clicked = Signal()

    def __init__(self, title: str, tip: str) -> None:
        super().__init__()
        self.setToolTip(tooltip(tip))
        self.tally: Tally | None = None
        self._title = title
        self._heading = bold(plain_label(title, wrap=False))
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(0)
        grid.setColumnStretch(0, 1)
        grid.addWidget(self._heading, 0, 0)
        grid.addWidget(plain_label("link", wrap=False), 1, 0)
        grid.addWidget(plain_label("labelled", wrap=False), 2, 0)
        self._cells: list[QLabel] = []
        for row in range(3):
            for column, name in enumerate(("P", "R", "F1"), 1):
                cell = plain_label("" if row else name, wrap=False, quiet=not row)
                cell.setAlignment(Qt.AlignmentFlag.AlignRight)
                cell.setFixedWidth(self.fontMetrics().horizontalAdvance(" 0.000 "))
                grid.addWidget(cell, row, column)
                if row:
                    self._cells.append(cell)

    def show_tally(self, counts: Tally | None) -> None:
        self.tally = counts
        rows = (counts.link, counts.labelled) if counts else ()
        texts = [f"{x:.3f}" for row in rows for x in (row.precision, row.recall, row.f1)]
        for cell, text in zip(self._cells, texts or "–" * 6, strict=True):
            cell.setText(text)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit()

    def show_remark(self, remark: str) -> None:
        self._heading.setText(f"{self._title} {remark}")


class ScoresView(QWidget):
    """The judged lane against the reference, with the words that must go with the figures."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.dialogue = ScoreBlock("Dialogue", "The judged lane on this dialogue.")
        self.corpus = ScoreBlock(
            "Corpus",
            "The judged lane on every annotated dialogue, without pins. Click for its errors.",
        )
        self.corpus.setCursor(Qt.CursorShape.PointingHandCursor)
        self.corrected = plain_label()
        self.change = ChangeView(workspace)
        self.caption = InkLabel()
        self._corrected: Tally | None = None
        self._pins = ""
        vbox(
            self,
            self.dialogue,
            self.corpus,
            self.change,
            self.caption,
            self.corrected,
            margins=NO_MARGINS,
            spacing=4,
        )
        workspace.presenter.predicted.connect(self._show_dialogue)
        workspace.totals.changed.connect(self._show_corpus)
        workspace.totals.progressed.connect(self._show_progress)
        self._show_corpus()

    def _tally_against(self, reference: Layer, links: Sequence[Link]) -> Tally | None:
        space, picture = self._workspace, self._workspace.presenter.picture
        own = picture and reference.on(picture.dialogue)
        if not (picture and own and own.annotated):
            return None
        gold = picture.gold
        if reference is not space.layers[reference.name]:
            gold = drawable(confirmed(own), space.distribution, space.inventory) or {}
        lane, dialogue = space.lineup[space.lineup.judged], picture.dialogue
        judged = [] if lane.system else space.layers[lane.name].covering(dialogue.covers)
        marks = match(gold, links, len(own.edus), space.lineup.counting, flaws_of(judged, dialogue))
        return marks.tally if gold else None

    def _show_dialogue(self) -> None:
        space, lineup, dialogue = self._workspace, self._workspace.lineup, self._workspace.dialogue
        decoded = space.presenter.decoded(lineup.judged)
        counts = self._corrected = None
        # The pins are read from the prediction in sight, which may lag behind the dialogue.
        self._pins = " with pins" if decoded and decoded.request.dialogue.pins else ""
        if dialogue and decoded and (links := decoded.result.graph) is not None:
            layer = space.layers[lineup.reference]
            counts = self._tally_against(layer if lineup.corrected else layer.as_opened, links)
            covers = dialogue.covers
            if not lineup.corrected and layer.covering(covers) != layer.as_opened.covering(covers):
                self._corrected = self._tally_against(layer, links)
        self.dialogue.show_tally(counts)
        self.dialogue.show_remark(
            "for now" if decoded and decoded.provisional else self._pins.strip()
        )
        self._show_notes()

    def _show_corpus(self) -> None:
        score = self._workspace.totals.score
        self.corpus.show_tally(score.counts if score and score.counts.link.gold else None)
        self._show_progress()

    def _show_progress(self) -> None:
        totals = self._workspace.totals
        waiting = "…" if totals.scoring else ""
        self.corpus.show_remark(f"{totals.percent}%" if totals.percent else waiting)
        self._show_notes()

    def _show_caption(self) -> None:
        """One line with the main caveats about the figures. Its tooltip has them all."""
        space, score = self._workspace, self._workspace.totals.score
        lineup, system = space.lineup, space.lineup[space.lineup.judged].system
        decoded = space.presenter.decoded(lineup.judged) if system else None
        counting = convention(lineup.counting).description
        notes = [note for note in score.notes if note != IN_SAMPLE] if score else []
        brief = [note.partition(": ")[0].rstrip(".") for note in notes]
        if decoded and decoded.chosen == GENERAL:
            brief.insert(0, "No model fits this text")
        if lineup.counting != "links":
            brief.insert(0, counting.capitalize())
        if (system and system.hand_tuned) or (score and score.in_sample):
            brief.insert(0, "Optimistic: settings chosen on this data")
            notes.insert(0, IN_SAMPLE)
        scope = f"{lineup.judged} against {lineup.reference}"
        if not brief:
            has_choice = len(lineup.lanes) > 2
            brief = [scope if has_choice else "Scored against the annotation"]
        line = space.totals.message or ". ".join(brief)
        self.caption.setText(line if space.document else "")
        version = "corrected" if lineup.corrected else "opened"
        whole = [
            space.totals.message,
            f"{scope} as {version}, {lineup.distribution} distribution, {counting}.",
            *notes,
            decoded.scores.origin if decoded else "",
        ]
        self.caption.setToolTip(tooltip("\n\n".join(filter(None, whole))))

    def _show_notes(self) -> None:
        self._show_caption()
        score = self._workspace.totals.score
        corrected = {f"dialogue{self._pins}": self._corrected, "corpus": score and score.corrected}
        lines = [
            f"{name} {counts.link.f1:.3f} / {counts.labelled.f1:.3f}"
            for name, counts in corrected.items()
            if counts and counts.link.gold
        ]
        self.corrected.setText("\n".join(["F1 against corrected gold:", *lines]))
        self.corrected.setVisible(bool(lines))
