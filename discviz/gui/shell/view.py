"""The View menu: the layout, and how the dialogue is drawn."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtGui import QKeySequence

from discviz.gui.common.actions import Action
from discviz.gui.window import MainWindow
from discviz.structure.distribution import Distribution
from discviz.team.handouts import is_blind
from discviz.workbench.session import Layout

_DISTRIBUTIONS: dict[Distribution, str] = {
    "head": "A relation on a CDU goes to the CDU's head",
    "partial": "As full where the relation's label distributes, and as head elsewhere",
    "full": "A relation on a CDU goes to all its EDUs",
}


def install(window: MainWindow) -> None:
    space, canvas, keys = window.workspace, window.canvas, QKeySequence.StandardKey

    def analysing() -> bool:
        return space.layout == "analyse"

    def switch(
        name: str,
        title: str,
        key: str,
        tip: str,
        is_on: Callable[[], bool],
        turn: Callable[[bool], None],
        enabled: Callable[[], bool] | None = None,
    ) -> Action:
        return Action(
            f"view.{name}", title, lambda: turn(not is_on()), "View", [key], tip, enabled, is_on
        )

    def option(name: str, title: str, key: str, tip: str, field: str, value: Any = None) -> Action:
        """Sets a field of the picture's options to `value`; with none, turns it on and off."""

        def is_on() -> bool:
            return bool(getattr(space.options, field) == (value or True))

        def turn(on: bool) -> None:
            changes: dict[str, Any] = {field: value or on}
            space.set_options(replace(space.options, **changes))

        return switch(name, title, key, tip, is_on, turn, analysing if field == "overlay" else None)

    def layout(name: Layout, title: str, key: str, tip: str) -> Action:
        return switch(
            name, title, key, tip, lambda: space.layout == name, lambda _: space.set_layout(name)
        )

    def distribution(name: Distribution, key: str) -> Action:
        return Action(
            f"view.{name}",
            name.capitalize(),
            partial(space.set_distribution, name),
            "View/&Distribution",
            [key],
            _DISTRIBUTIONS[name],
            enabled=lambda: analysing() and space.document and space.document.has_cdus,
            checked=lambda: space.distribution == name,
        )

    window.commands.add(
        layout("analyse", "Anal&yse", "Ctrl+Shift+Y", "Predictions against gold, with sliders"),
        layout("annotate", "&Annotate", "Ctrl+Shift+A", "Your own lane, suggestions and checks"),
    )
    window.commands.add(
        option("transcript", "&Transcript", "Ctrl+1", "One row an EDU", "view", "transcript"),
        option(
            "graph", "&Graph", "Ctrl+2", "Subordination down, coordination across", "view", "graph"
        ),
        option("overlay", "&Overlay", "Ctrl+3", "Draw gold and prediction as one graph", "overlay"),
        option("labels", "Full label &names", "Ctrl+6", "In place of short ones", "full_labels"),
        switch(
            "focus",
            "&Focus",
            "Ctrl+4",
            "Show only the links of the selected unit",
            lambda: space.focus,
            space.set_focus,
        ),
        switch(
            "blind",
            "&Blind mode",
            "Ctrl+Shift+B",
            "Hide every lane but the edited one",
            lambda: space.blind,
            space.set_blind,
            enabled=lambda: not (space.document and is_blind(space.document.project)),
        ),
        switch(
            "predict_cdus",
            "Predict &CDUs",
            "Ctrl+5",
            "Show the prediction as a full SDRS",
            lambda: space.predict_cdus,
            space.set_predict_cdus,
        ),
    )
    window.commands.add(
        option(
            "own_layouts",
            "Own &layouts",
            "Ctrl+7",
            "In the graph view, place each lane's nodes by its own links",
            "own_layouts",
        ),
        Action(
            "view.again",
            "Lay out a&gain",
            canvas.lay_out_again,
            "View",
            ["Ctrl+8"],
            "Move the graphs' nodes to make room for what is predicted now",
            enabled=lambda: space.options.view == "graph",
        ),
    )
    window.commands.add(*map(distribution, _DISTRIBUTIONS, ("Alt+1", "Alt+2", "Alt+3")))
    window.commands.add(
        Action("view.zoom_in", "Zoom &in", canvas.zoom_in, "View", [keys.ZoomIn, "Ctrl+="]),
        Action("view.zoom_out", "Zoom o&ut", canvas.zoom_out, "View", [keys.ZoomOut]),
        Action("view.fit", "Fit", canvas.zoom_fit, "View", ["Ctrl+9"], "Fit the whole dialogue"),
        Action("view.actual", "Normal &size", canvas.zoom_reset, "View", ["Ctrl+0"]),
    )
