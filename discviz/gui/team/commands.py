"""The Team menu. The work behind it, and its panel, are loaded when they are first needed."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import Qt

from discviz.gui.common.actions import Action
from discviz.gui.team import messages

if TYPE_CHECKING:
    from discviz.gui.team.tables import TeamPage, TeamPanel
    from discviz.gui.window import MainWindow


def install(window: MainWindow) -> None:
    space, commands = window.workspace, window.commands

    def hand_out() -> None:
        from discviz.gui.team.rounds import ask_to_hand_out

        ask_to_hand_out(window)

    def gather() -> None:
        from discviz.gui.team.rounds import ask_to_gather

        ask_to_gather(window)

    def update() -> None:
        from discviz.gui.team.rounds import ask_to_update

        ask_to_update(window)

    def drop(paths: list[Path]) -> None:
        from discviz.gui.team.rounds import take_dropped

        commands.attempt(partial(take_dropped, window, paths))

    def build() -> TeamPanel:
        from discviz.gui.team.tables import TeamPanel

        return TeamPanel(window)

    def page() -> TeamPage:
        return cast("TeamPanel", window.panel("team")).page

    def show_table(title: str) -> None:
        page().choice.setCurrentText(title)
        window.show_dock("team")
        window.make_tall_enough("team")
        page().refresh()

    def follow_dock(visible: bool) -> None:
        # Behind another dock's tab, widgets still count as visible, and would go on computing.
        if dock.widget():
            page().setVisible(visible)

    area = Qt.DockWidgetArea.BottomDockWidgetArea
    dock = window.add_dock("team", "Team", build, area, visible=False)
    dock.visibilityChanged.connect(follow_dock)
    window.returned.connect(drop)
    add = partial(Action, menu="Team", enabled=lambda: space.document and not space.blind)
    commands.add(
        add(
            "team.hand_out",
            "&Hand out…",
            hand_out,
            tip="Write one project for each annotator, with their dialogues and their work so far",
        ),
        add(
            "team.gather",
            "&Gather…",
            gather,
            tip="Take in the projects that came back, or other files of people's work",
        ),
        add(
            "annotator.update",
            "&Update from a new hand-out…",
            update,
            tip="Take in what the lead has sent since, and keep all your work",
            enabled=lambda: space.document,
        ),
    )
    messages.install(window)
    commands.add(
        add("team.progress", "Who has &done what", partial(show_table, "Work by person")),
        add("team.agreement", "&Agreement", partial(show_table, "Agreement by pair")),
    )
