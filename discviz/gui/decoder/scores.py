"""Live precision, recall and F1 for the dialogue and the corpus, each with what it counts."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QGridLayout, QLabel, QVBoxLayout, QWidget

from discviz.analysis.matching import Tally, match, tally
from discviz.base.words import counted
from discviz.discourse.dialogue import Dialogue
from discviz.gui.common.widgets import bold, plain_label, tooltip
from discviz.gui.workspace.workspace import Workspace
from discviz.structure.distribution import gold_graph


class Block(QWidget):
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
                self._cells += [cell] if row else []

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


class Scores(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        opened = "against the annotation as it was opened"
        self.dialogue = Block("Dialogue", f"This dialogue's prediction, {opened}.")
        self.corpus = Block(
            "Corpus", f"Every annotated dialogue, without pins, {opened}. Click for its errors."
        )
        self.corpus.setCursor(Qt.CursorShape.PointingHandCursor)
        self.corrected = plain_label()
        self.caption = plain_label(quiet=True)
        self._corrected: Tally | None = None
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(4)
        for widget in (self.dialogue, self.corpus, self.caption, self.corrected):
            column.addWidget(widget)
        workspace.live.picture_changed.connect(self._show_dialogue)
        workspace.totals.changed.connect(self._show_corpus)
        workspace.totals.progressed.connect(self._show_progress)
        self._show_corpus()

    @property
    def _pins(self) -> str:
        """Those of the prediction in sight, which may lag behind the dialogue's."""
        decoded = self._workspace.live.decoded
        return " with pins" if decoded and decoded.request.dialogue.pins else ""

    def _against(self, reference: Dialogue) -> Tally | None:
        space, decoded = self._workspace, self._workspace.live.decoded
        if not decoded or decoded.result.status == "impossible" or not reference.annotated:
            return None
        gold = gold_graph(reference, space.distribution, space.inventory)
        counts = tally(match(gold, decoded.result.links, len(reference.edus), space.counting))
        return counts if counts.link.gold else None

    def _show_dialogue(self) -> None:
        space, dialogue = self._workspace, self._workspace.dialogue
        opened = self._corrected = None
        if space.document and dialogue:
            originals = space.document.revision.originals(dialogue)
            if [_texts(original) for original in originals] == [_texts(dialogue)]:
                opened = self._against(originals[0])
            if dialogue.id in space.document.touched:
                self._corrected = self._against(dialogue)
        self.dialogue.show_tally(opened)
        self.dialogue.show_remark(self._pins.strip())
        self._show_words()

    def _show_corpus(self) -> None:
        score = self._workspace.totals.score
        self.corpus.show_tally(score.opened if score and score.opened.link.gold else None)
        self._show_progress()

    def _show_progress(self) -> None:
        totals = self._workspace.totals
        self.corpus.show_remark(f"{totals.percent}%" if totals.percent else "…" * totals.busy)
        self._show_words()

    def _show_words(self) -> None:
        space, score = self._workspace, self._workspace.totals.score
        notes = [
            f"{space.distribution} distribution",
            f"{space.counting} counting",
            "gold as opened",
        ]
        if space.hand_tuned or (score and score.in_sample):
            notes.append("in-sample settings")
        if space.document and space.document.original.partly_read:
            notes.append("corpus only partly read")
        if score:
            remarks = {
                "unannotated and left out": score.unannotated,
                "impossible, so all missed": score.impossible,
                "stopped at the time limit": score.unproven,
            }
            notes += (f"{counted(n, 'dialogue')} {text}" for text, n in remarks.items() if n)
        self.caption.setText(space.totals.message or ", ".join(notes))

        corrected = {f"dialogue{self._pins}": self._corrected, "corpus": score and score.corrected}
        lines = [
            f"{name} {counts.link.f1:.3f} / {counts.labelled.f1:.3f}"
            for name, counts in corrected.items()
            if counts and counts.link.gold
        ]
        self.corrected.setText("\n".join(["F1 against corrected gold:", *lines]))
        self.corrected.setVisible(bool(lines))


def _texts(dialogue: Dialogue) -> list[str]:
    return [edu.text for edu in dialogue.edus]
