"""The keys and the panel of curation."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt

from discviz.gui.common.actions import Action
from discviz.gui.curation import starting
from discviz.gui.curation.curator import Curator
from discviz.gui.curation.panel import CurationPanel
from discviz.gui.window import MainWindow


def install(window: MainWindow) -> None:
    space, commands = window.workspace, window.commands
    curator = Curator(space)
    act = partial(Action, on_canvas=True, enabled=lambda: curator.plan)

    def by_number(take: Callable[[str], None], number: int) -> None:
        people = list(curator.ballot.work) if curator.ballot else []
        if number <= len(people):
            take(people[number - 1])

    def begin() -> None:
        window.show_dock("curation")
        window.canvas.setFocus()
        curator.step(1)

    def digits(
        name: str, title: str, take: Callable[[str], None], prefix: str = ""
    ) -> list[Action]:
        return [
            act(f"curation.{name}{n}", title, partial(by_number, take, n), keys=[f"{prefix}{n}"])
            for n in range(1, 10)
        ]

    settling = [
        *digits("take", "Curating: take this annotator's answer", curator.take),
        *digits("take_all", "Curating: take their whole dialogue", curator.take_all, "W, "),
        act(
            "curation.keep",
            "&Keep gold's answer",
            partial(curator.take, None),
            "Team",
            ["K"],
            "Settle the question as gold now has it",
        ),
        act(
            "curation.keep_all",
            "Keep gold's &whole dialogue",
            partial(curator.take_all, None),
            "Team",
            ["Shift+K"],
        ),
    ]
    commands.add(
        Action(
            "curation.start",
            "&Curate…",
            partial(starting.ask, window, begin),
            "Team",
            tip="Start gold from what the annotators agree on, and settle the rest",
            enabled=lambda: space.document and not space.blind,
        ),
        act("curation.next", "&Next question", partial(curator.step, 1), "Team", ["Q"]),
        act("curation.back", "&Previous question", partial(curator.step, -1), "Team", ["Shift+Q"]),
        *settling,
    )
    # A key that is held down must not settle a whole corpus.
    for action in settling:
        commands[action.id].setAutoRepeat(False)
    buttons = [("keep", "Keep gold (K)"), ("next", "Next (Q)")]
    panel = CurationPanel(
        space, curator, [commands.button(f"curation.{name}", text) for name, text in buttons]
    )
    area = Qt.DockWidgetArea.RightDockWidgetArea
    dock = window.add_dock("curation", "Curation", panel, area, visible=False)

    def follow() -> None:
        commands.refresh()
        if curator.plan:
            window.show_dock("curation")
        else:
            dock.hide()

    curator.switched.connect(follow, Qt.ConnectionType.QueuedConnection)
