"""The Decoder panel's place in the window, and its actions."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog

from discviz.decoding.presets import SHIPPED_PRESETS
from discviz.decoding.rules import MAX_RULES
from discviz.gui.common.actions import Action
from discviz.gui.common.widgets import compact
from discviz.gui.decoder.panel import DecoderPanel
from discviz.gui.decoder.tuning import Search
from discviz.gui.jobs.job import Job
from discviz.gui.window import MainWindow
from discviz.systems.presets import delete_preset, save_preset
from discviz.systems.system import System


def install(window: MainWindow) -> None:
    space = window.workspace

    def save() -> None:
        system, lane = space.system, space.lineup.steered
        layer = space.layers.get(space.lineup.reference)
        own = "" if system.preset in SHIPPED_PRESETS else system.preset
        name, agreed = QInputDialog.getText(window, "Save a preset", "Name:", text=own)

        def write(progress: object) -> System:
            settled = system.settled(layer.opened.name, layer.dialogues) if layer else system
            save_preset(name.strip(), settled)
            return replace(settled, preset=name.strip(), start=None)

        def adopt(saved: System) -> None:
            if (space.lineup.steered, space.system) == (lane, system):
                space.set_system(saved)

        if agreed:
            space.jobs.on_thread(Job(adopt, lasting=True), write)

    def reset() -> None:
        start = space.system.start or space.settings
        space.set_system(replace(space.system, settings=start, start=None))

    def delete() -> None:
        delete_preset(space.system.preset)
        space.load_preset("best")

    def toggle_baseline() -> None:
        space.set_baseline(None if space.own_baseline == space.settings else space.settings)

    window.commands.add(
        Action(
            "preset.reset",
            "&Reset the settings",
            reset,
            "Parser",
            tip="Go back to the preset's values",
            enabled=lambda: space.system.start,
        ),
        Action(
            "rule.add",
            "Add a r&ule…",
            lambda: panel.rules.write(),
            "Parser",
            tip="Forbid, weigh or cap the links that match a pattern",
            enabled=lambda: (
                space.document and not space.blind and len(space.settings.rules) < MAX_RULES
            ),
        ),
        Action("preset.save", "Save the settings as a &preset…", save, "Parser"),
        Action(
            "preset.delete",
            "Delete this preset",
            delete,
            "Parser",
            enabled=lambda: space.system.preset not in ("", *SHIPPED_PRESETS),
        ),
    )
    window.commands.add(
        Action(
            "baseline.set",
            "These settings are the &baseline",
            toggle_baseline,
            "Parser",
            tip="Measure changes from the present settings. Untick it to measure from the preset",
            enabled=lambda: space.comparing or space.own_baseline,
            checked=lambda: space.own_baseline == space.settings,
        ),
        Action(
            "analysis.tune",
            "Searc&h for better settings",
            Search(window).start,
            "Parser",
            tip="Tune all the settings, and measure the gain on games that the search did not see",
            enabled=lambda: space.document and not space.blind,
        ),
    )
    panel = compact(DecoderPanel(window))
    panel.scores.corpus.clicked.connect(lambda: window.commands["analysis.errors"].trigger())
    dock = window.add_dock(
        "decoder", "Decoder", panel, Qt.DockWidgetArea.RightDockWidgetArea, keys=("F6",)
    )
    dock.visibilityChanged.connect(panel.sweeps.set_seen)
