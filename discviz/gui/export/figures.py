"""Saving and copying figures. A long one takes seconds, so another process draws them."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from discviz.base.progress import Progress
from discviz.gui.export.drawing import figure_bytes, put_on_clipboard, write_figure
from discviz.gui.jobs.job import Job
from discviz.layout.picture import Options, Picture

if TYPE_CHECKING:
    from discviz.gui.window import MainWindow


def _write(picture: Picture, options: Options, path: Path, progress: Progress) -> str:
    write_figure(picture, options, path)
    return f"Saved {path}"


def _draw(picture: Picture, options: Options, progress: Progress) -> list[bytes]:
    return [figure_bytes(picture, options, suffix) for suffix in (".png", ".svg")]


def save(window: MainWindow, picture: Picture, options: Options, path: Path) -> None:
    job = Job(window.say, title="Drawing", lasting=True)
    window.workspace.jobs.in_process(job, _write, picture, options, path)


def copy(window: MainWindow, picture: Picture, options: Options) -> None:
    def finish(figures: list[bytes]) -> None:
        put_on_clipboard(*figures)
        window.say("The figure is on the clipboard.")

    window.workspace.jobs.in_process(Job(finish, title="Drawing"), _draw, picture, options)
