"""The Analysis menu. The panel and its modules are loaded when they are first needed."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import Qt

from discviz.gui.common.actions import Action
from discviz.gui.jobs.job import Job

if TYPE_CHECKING:
    from discviz.analysis.tables import Hit
    from discviz.gui.analysis.dock import AnalysisPanel
    from discviz.gui.window import MainWindow

_MENU = "Analysis"
_TIPS = {
    "Errors": "Where the judged lane fails, for the corpus or the current filter",
    "Weak spots": "The kinds of link where the judged lane fails most, or differs from another",
    "Heat map": "This dialogue's attachment scores, with gold and prediction marked",
    "Compare": "The ticked lanes against the reference, with p-values",
    "Doubtful gold": "The gold links that the judged lane doubts most",
    "Find": "The links of any lane that match a pattern",
}
"""The tooltip of each tab and of its menu entry, by title."""


def install(window: MainWindow) -> None:
    space, commands = window.workspace, window.commands

    def build() -> AnalysisPanel:
        from discviz.gui.analysis.dock import AnalysisPanel

        return AnalysisPanel(window, _TIPS)

    area = Qt.DockWidgetArea.BottomDockWidgetArea
    dock = window.add_dock("analysis", "Analysis", build, area, visible=False, keys=("F9",))

    def panel() -> AnalysisPanel:
        return cast("AnalysisPanel", window.panel("analysis"))

    def follow_dock(visible: bool) -> None:
        if dock.widget():
            # Behind another dock's tab, widgets still count as visible, and would go on computing.
            panel().body.setVisible(visible)
        if visible:
            window.make_tall_enough("analysis")
        commands.refresh()

    def show(title: str) -> None:
        panel().turn_to(title)
        window.show_dock("analysis")

    def step_through(title: str, hits: Sequence[Hit]) -> None:
        window.show_dock("analysis")
        panel().page.list_hits(title, hits)
        panel().links.step(1)

    def has_links() -> bool:
        return bool(dock.widget() and panel().links.hits)

    dock.visibilityChanged.connect(follow_dock)
    space.links_found.connect(step_through)
    commands.add(
        *(
            Action(
                f"analysis.{title.split()[0].lower()}", title, partial(show, title), _MENU, tip=tip
            )
            for title, tip in _TIPS.items()
        )
    )
    commands.add(
        Action(
            "analysis.next",
            "&Next listed link",
            lambda: panel().links.step(1),
            _MENU,
            ["F8"],
            enabled=has_links,
        ),
        Action(
            "analysis.previous",
            "&Previous listed link",
            lambda: panel().links.step(-1),
            _MENU,
            ["Shift+F8"],
            enabled=has_links,
        ),
        Action(
            "analysis.enlarge",
            "En&large the tables",
            lambda: panel().set_large(not panel().large),
            _MENU,
            ["Shift+F9"],
            "Give them the height of the window, until you step to a link",
            enabled=dock.isVisible,
            checked=lambda: bool(dock.widget() and panel().large),
        ),
    )
    commands.add(
        Action(
            "analysis.export",
            "&Export the table…",
            lambda: panel().page.export(),
            _MENU,
            tip="As CSV or LaTeX, or as a figure in PDF or SVG",
            enabled=lambda: dock.widget() and panel().page.table,
        ),
        Action(
            "analysis.report",
            "Write a &report…",
            partial(_report, window),
            _MENU,
            tip="One HTML page with the settings, tables, plots and worst dialogues",
            enabled=lambda: space.document and not space.blind,
        ),
    )


def _report(window: MainWindow) -> None:
    from discviz.report.page import write_report

    space = window.workspace
    name = f"{space.document.project.state.name} report.html" if space.document else ""
    if path := window.files.destination("Write a report", name, "Web page (*.html)"):
        job = Job(lambda _: window.say(f"Wrote {path}."), title="Report", lasting=True)
        space.jobs.on_study(job, write_report, space.scope(), path)
