"""Saving and copying figures. A long one takes seconds, so another process draws them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from discviz.analysis.tables import Cell, Table
from discviz.base.direction import without_isolates
from discviz.base.progress import Progress
from discviz.gui.export.drawing import (
    page_bytes,
    page_of,
    put_on_clipboard,
    write_figure,
    write_page,
)
from discviz.gui.jobs.job import Job
from discviz.layout.figures import Figure
from discviz.layout.picture import Options, Paper, Picture
from discviz.report.chart import Chart
from discviz.report.grid import grid_figure
from discviz.report.plot import plot_figure
from discviz.report.tables import write_table

if TYPE_CHECKING:
    from discviz.gui.window import MainWindow

TABLE_FILES = "CSV (*.csv);;LaTeX (*.tex);;Figure as PDF (*.pdf);;Figure as SVG (*.svg)"


def _run(task: Callable[[], object], progress: Progress) -> object:
    return task()


def in_process(window: MainWindow, job: Job, task: Callable[[], object]) -> None:
    """Run a task that reports no progress in another process. It must be fit to pickle."""
    window.workspace.jobs.in_process(job, _run, task)


def _write(window: MainWindow, write: Callable[[Path], Sequence[str]], path: Path) -> None:
    def report(notes: Sequence[str]) -> None:
        window.say(" ".join([f"Saved {path}.", *notes]))

    in_process(window, Job(report, title="Drawing", lasting=True), partial(write, path))


def save(window: MainWindow, picture: Picture, options: Options, path: Path) -> None:
    _write(window, partial(write_figure, picture, options), path)


def _as_data(table: Table) -> Table:
    """The table without the invisible marks that set right-to-left text apart on screen."""

    def bare(cell: Cell) -> Cell:
        is_text = isinstance(cell.value, str)
        return cell._replace(value=without_isolates(cell.text)) if is_text else cell

    return replace(table, rows=[list(map(bare, row)) for row in table.rows])


def save_table(
    window: MainWindow, table: Table, basis: Sequence[str], path: Path, chart: Chart | None = None
) -> None:
    """Save it as one of `TABLE_FILES`. A figure shows the chart, if there is one."""
    if path.suffix.lower() in (".pdf", ".svg"):
        _save_chart(window, chart or table, path)
    else:
        job = Job(lambda _: window.say(f"Wrote {path}."), lasting=True)
        window.workspace.jobs.on_thread(job, lambda _: write_table(_as_data(table), path, basis))


def _save_chart(window: MainWindow, shown: Chart | Table, path: Path) -> None:
    """Curves and breakdowns fill one column, and another table is as wide as it needs."""

    def lay_out(progress: Progress) -> Figure:
        if isinstance(shown, Chart):
            return shown.printed(Paper())
        return (plot_figure if shown.plot else grid_figure)(shown, Paper(legend=True))

    def write(page: Figure) -> None:
        _write(window, partial(write_page, page), path)

    window.workspace.jobs.on_thread(Job(write, lasting=True), lay_out)


def _png_and_svg(picture: Picture, options: Options) -> list[bytes]:
    page = page_of(picture, options, ".svg")
    return [page_bytes(page, suffix) for suffix in (".png", ".svg")]


def copy(window: MainWindow, picture: Picture, options: Options) -> None:
    def finish(figures: list[bytes]) -> None:
        put_on_clipboard(*figures)
        window.say("The figure is on the clipboard.")

    in_process(window, Job(finish, title="Drawing"), partial(_png_and_svg, picture, options))
