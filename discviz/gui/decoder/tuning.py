"""What the curves do not show: a search over all settings, and how gold fares under one."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QPoint
from PySide6.QtWidgets import QMenu, QMessageBox

from discviz.analysis.constraints import ConstraintValue, GoldFit, constraints_to_study
from discviz.analysis.curves import curve_table, sliders, stops
from discviz.analysis.judgement import constraint_title
from discviz.analysis.lineup import Lane
from discviz.analysis.tuning import Tuning
from discviz.base.words import counted, shortened
from discviz.decoding.settings import spec_of
from discviz.gui.common.widgets import caption, message_box
from discviz.gui.decoder.controls import Control
from discviz.gui.decoder.sweeps import Sweeps
from discviz.gui.jobs.job import Job
from discviz.gui.window import MainWindow
from discviz.systems.system import System
from discviz.workbench import corpus_jobs


class Search(QObject):
    """The search for better settings, and the offer of what it found."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window, self._space = window, window.workspace
        self._job = Job()

    def start(self) -> None:
        self._job.cancel()
        self._job = Job(partial(self._offer, self._space.lineup.judged), title="Searching")
        self._space.jobs.on_study(self._job, corpus_jobs.search_settings, self._space.scope())

    def _offer(self, lane: str, found: tuple[Tuning, System, list[str]]) -> None:
        tuning, system, basis = found
        text = f"{tuning}\n\n{' '.join(basis)}"
        box = message_box(self._window, text, QMessageBox.Icon.Information)
        if tuning.changes:
            use = box.addButton("Use these settings", QMessageBox.ButtonRole.AcceptRole)
            use.clicked.connect(lambda: self.use(lane, system))
        close = box.addButton(QMessageBox.StandardButton.Close)
        if not tuning.has_clear_gain:
            box.setDefaultButton(close)
        box.open()

    def use(self, name: str, system: System) -> None:
        """Put the tuned system in this lane or, if the lane is a layer, in a new lane beside it."""
        lineup = self._space.lineup
        lane = lineup[name] if name in lineup.systems else Lane(lineup.free_name(f"{name}, tuned"))
        lane = replace(lane, system=replace(system, distribution=lineup.distribution))
        if system.layer in ("", *self._space.layers):
            # The tuned settings belong to no preset, and would otherwise be their own baseline.
            self._space.set_baseline(self._space.baseline)
            self._space.set_lineup(lineup.with_lane(lane).judging(lane.name))


def show_menu(window: MainWindow, sweeps: Sweeps, control: Control, position: QPoint) -> None:
    """Show a control's context menu. There is none without gold."""
    name, settings = control.spec.name, window.workspace.settings
    if name not in sweeps.corpus:
        return
    menu, best = QMenu(control), control.curve.best
    menu.aboutToHide.connect(menu.deleteLater)
    take = menu.addAction("Take the best value", lambda: control.chosen.emit(best))
    take.setEnabled(best != control.curve.present)
    for constraint in (each for each in constraints_to_study(settings) if each[0] == name):
        title = shortened(constraint_title(settings.with_values(dict([constraint])), name), 60)
        check = partial(_check_gold, window, sweeps, constraint, title)
        menu.addAction(caption(f"Does gold keep “{title}”?"), check)
    if name in sliders(settings):
        export = menu.addAction("Export the curve…", partial(_export, window, sweeps, name))
        export.setEnabled(sweeps.corpus[name].results.keys() >= set(control.spec.stops()))
    menu.popup(control.mapToGlobal(position))


def _check_gold(
    window: MainWindow, sweeps: Sweeps, constraint: ConstraintValue, title: str
) -> None:
    space = window.workspace

    def show(fit: GoldFit) -> None:
        text = (
            f"Gold breaks “{title}” in {counted(len(fit.dialogues), 'dialogue')}. "
            f"With perfect scores, recall under it is {'at least ' if fit.unsolved else ''}"
            f"{fit.best_recall:.3f}."
        )
        lists = {"involved": fit.breaches, "out of reach": fit.lost}
        buttons = {
            f"{counted(len(hits), 'link')} {words}": partial(space.links_found.emit, title, hits)
            for words, hits in lists.items()
            if hits
        }
        window.banners.post("gold", text, buttons)

    job = Job(show, title="Checking gold")
    space.jobs.on_study(job, corpus_jobs.check_gold, sweeps.lineup, constraint)


def _export(window: MainWindow, sweeps: Sweeps, name: str) -> None:
    from discviz.gui.export.figures import TABLE_FILES, save_table
    from discviz.report.chart import Chart

    space, spec, results = window.workspace, spec_of(name), sweeps.corpus[name].results
    points = [results[value] for value in spec.stops()]
    title = f"{shortened(spec.title, 45)}: {space.measure} scores"
    # A figure has room for fewer points than a table.
    few = [results[value] for value in stops(name)]
    chart = Chart(title, few, space.measure, space.settings.values[name])

    def save(path: Path, basis: list[str]) -> None:
        save_table(window, curve_table(name, points), basis, path, chart)

    if path := window.files.destination("Export the curve", name.partition("(")[0], TABLE_FILES):
        job = Job(partial(save, path), lasting=True)
        space.jobs.on_study(job, corpus_jobs.basis, sweeps.lineup)
