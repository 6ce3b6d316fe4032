"""Saving and copying figures. A long one takes seconds, so another process draws them."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from discviz.base.progress import Progress
from discviz.gui.export.drawing import figure_bytes, put_on_clipboard, write_figure
from discviz.layout.picture import Options, Picture
from discviz.pipeline import Study

if TYPE_CHECKING:
    from discviz.gui.window import MainWindow


def _write(study: Study, progress: Progress, picture: Picture, options: Options, path: Path) -> str:
    write_figure(picture, options, path)
    return f"Saved {path}"


def _draw(study: Study, progress: Progress, picture: Picture, options: Options) -> list[bytes]:
    return [figure_bytes(picture, options, suffix) for suffix in (".png", ".svg")]


def save(window: MainWindow, picture: Picture, options: Options, path: Path) -> None:
    jobs, channel = window.workspace.long_jobs, f"export {path}"
    window.activity.track("Drawing", jobs, channel)
    jobs.run(channel, _write, picture, options, path, done=window.say)


def copy(window: MainWindow, picture: Picture, options: Options) -> None:
    def finish(figures: list[bytes]) -> None:
        put_on_clipboard(*figures)
        window.say("The figure is on the clipboard.")

    jobs = window.workspace.long_jobs
    window.activity.track("Drawing", jobs, "copy")
    jobs.run("copy", _draw, picture, options, done=finish)
