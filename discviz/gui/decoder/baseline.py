"""The corpus score's change from a baseline, and the way to the links that make it up."""

from PySide6.QtWidgets import QSizePolicy, QToolButton, QWidget

from discviz.analysis.baseline import ScoreChange
from discviz.gui.common.boxes import NO_MARGINS, vbox
from discviz.gui.common.widgets import InkLabel, tooltip
from discviz.gui.decoder.curve import gain_ink, gain_text
from discviz.gui.jobs.job import Job
from discviz.gui.workspace.workspace import Workspace
from discviz.workbench.corpus_jobs import list_changes


class ChangeView(QWidget):
    """`+0.004, 31 fixed, 22 broken` on a button that lists them, over a verdict on chance."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._space = workspace
        self.summary, self.verdict = QToolButton(), InkLabel()
        self.summary.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.summary.clicked.connect(self._list_links)
        vbox(self, self.summary, self.verdict, margins=NO_MARGINS, spacing=1)
        totals = workspace.totals
        for signal in (totals.changed, totals.compared, totals.progressed):
            signal.connect(self._show)
        self._show()

    def _list_links(self) -> None:
        space = self._space
        job = Job(lambda hits: space.links_found.emit("Changed from the baseline", hits))
        space.jobs.on_study(job, list_changes, space.lineup, space.baseline, space.measure)

    def _show(self) -> None:
        space, totals = self._space, self._space.totals
        has_score = bool(totals.score and totals.score.counts.link.gold)
        self.setVisible(has_score and space.lineup.steered == space.lineup.judged)
        origin = "your baseline" if space.own_baseline else "the preset"
        self.summary.setEnabled(bool(totals.change and totals.change.fixed + totals.change.broken))
        if not (change := totals.change):
            self.summary.setText("…" if space.comparing else f"No change from {origin}")
            self.verdict.show_text("")
            self.setToolTip("")
            return
        difference = change.difference
        self.summary.setText(
            f"{gain_text(difference.gain)}, {change.fixed:,} fixed, {change.broken:,} broken"
        )
        colour = gain_ink(difference.gain) if difference.significant else "quiet"
        self.verdict.show_text(_verdict(change, origin, space.measure), colour, faded=totals.busy)
        figures = (
            f"{space.measure.capitalize()} F1 was {difference.first:.3f} under {origin}, and is "
            f"{difference.second:.3f}. 95% interval of the change: {difference.interval_text}."
        )
        chance = f" p: {difference.p_text}." if difference.p else ""
        self.setToolTip(tooltip(f"{figures}{chance}\nClick to list the links."))


def _verdict(change: ScoreChange, origin: str, measure: str) -> str:
    difference = change.difference
    if not (change.fixed or change.broken):
        return f"The same {measure} errors as {origin}"
    if not difference.significant:
        return f"Against {origin}: could be chance"
    return f"{'Better' if difference.gain > 0 else 'Worse'} than {origin}, beyond chance"
